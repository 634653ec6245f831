//! Tests of the front end alone. The wording of its errors has snapshots under tests/errors/.

mod files;
mod limits;
mod print;
mod syntax;

use std::path::{Path, PathBuf};

use super::load;
use crate::base::diagnostic::{Diagnostic, Report};
use crate::base::intern::Interner;
use crate::base::loader::Loader;
use crate::base::source::SourceMap;
use crate::config::Options;
use crate::front::files::Files;
use crate::sema::ast::Program;

/// Every part of the syntax.
const SAMPLE: &str = include_str!("sample.fgt");

struct Loaded {
    program: Option<Program>,
    sources: SourceMap,
    read: Vec<PathBuf>,
    missing: Vec<PathBuf>,
}

struct Parsed {
    loaded: Loaded,
    names: Interner,
    errors: Vec<Diagnostic>,
}

impl Parsed {
    fn new(
        path: &str,
        bytes: Option<&[u8]>,
        loader: Option<&dyn Loader>,
        options: &Options,
    ) -> Self {
        let (mut names, mut report) = (Interner::default(), Report::default());
        let mut files = Files::new(loader, &options.include);
        let program = match files.add_root(Path::new(path), bytes) {
            Ok(()) => load(&mut files, options, &mut names, &mut report),
            Err(error) => {
                report.add(error);
                None
            }
        };
        let loaded =
            Loaded { program, sources: files.sources, read: files.read, missing: files.missing };
        assert_eq!(loaded.program.is_none(), report.errors > 0);
        Parsed { loaded, names, errors: report.list }
    }

    fn program(&self) -> &Program {
        self.loaded.program.as_ref().unwrap_or_else(|| panic!("{:#?}", self.errors))
    }

    fn sources(&self) -> &SourceMap {
        &self.loaded.sources
    }

    fn printed(&self) -> String {
        print::Printer { program: self.program(), names: &self.names }.program()
    }

    fn messages(&self) -> Vec<&str> {
        self.errors.iter().map(|error| error.message.as_str()).collect()
    }
}

fn parse(text: impl AsRef<[u8]>) -> Parsed {
    Parsed::new("a.fgt", Some(text.as_ref()), None, &Options::default())
}
