//! The input and output of a subcommand that reads one file and writes one, as in a pipe.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use clap::{Arg, ArgMatches, value_parser};
use fgt_build::batch::message;
use fgt_core::host::Selection;
use fgt_core::{Compilation, Failure, FileName, FileSystem, Options, Source};

use crate::arguments::{read_options, read_selection};
use crate::console::{Console, Stop};
use crate::session::{STDIN_BYTES, STDIN_NAME, read_stdin};
use crate::tips::cannot_read;

pub struct SingleFile<'a> {
    console: &'a Console,
    pub output: &'a Path,
    disk: FileSystem,
    pub selection: Selection,
    /// What messages call the input.
    pub name: &'a Path,
    pub bytes: Vec<u8>,
    pub options: Options,
}

impl<'a> SingleFile<'a> {
    pub fn input(what: &str) -> Arg {
        let input = Arg::new("input").value_name("FILE").required(true);
        input.value_parser(value_parser!(PathBuf)).help(format!("{what}, or `-` for stdin"))
    }

    pub fn output() -> Arg {
        let output = Arg::new("output").short('o').long("output").value_name("OUT");
        let output = output.value_parser(value_parser!(PathBuf)).default_value("-");
        output.help("The file to write, or `-` for stdout")
    }

    pub fn new(matches: &'a ArgMatches, console: &'a Console) -> Result<SingleFile<'a>, Stop> {
        let path = |id| matches.get_one::<PathBuf>(id).expect("it is required or has a default");
        let (mut name, output) = (path("input").as_path(), path("output"));
        let (options, mut bytes) = (read_options(matches)?, Vec::new());
        if name == "-" {
            (name, bytes) = (Path::new(STDIN_NAME), read_stdin()?);
        } else {
            File::open(name)
                .and_then(|file| file.take(STDIN_BYTES).read_to_end(&mut bytes))
                .map_err(|reason| cannot_read(name, &reason))?;
        }
        let disk = FileSystem::new(Path::new(""));
        let selection = read_selection(matches)?;
        Ok(SingleFile { console, output, disk, selection, name, bytes, options })
    }

    /// The input as a shader, which imports from the disk.
    pub fn source(&self) -> Source<'_> {
        self.selection.apply(
            Source::text(self.name, &self.bytes).loader(&self.disk),
            self.name,
            true,
        )
    }

    /// Compiles it and reports. A header, which gives no module, is an error.
    pub fn compile(&self) -> Result<Compilation, Stop> {
        let compilation = self.check(fgt_core::compile(self.source(), &self.options))?;
        let mut messages = compilation.warnings.messages();
        if compilation.shaders.is_empty() {
            messages.extend(self.selection.no_stage(self.name).map(|error| message(&error)));
        }
        self.console.report(&messages)?;
        Ok(compilation)
    }

    /// What the names of its modules start with.
    pub fn stem(&self) -> String {
        if let Some(name) = FileName::of(self.name) {
            return name.stem.to_owned();
        }
        let stem = self.name.file_stem().filter(|_| self.name != STDIN_NAME);
        stem.map_or("stdin".into(), |stem| stem.to_string_lossy().into_owned())
    }

    /// Reports a failure.
    pub fn check<T>(&self, result: Result<T, Failure>) -> Result<T, Stop> {
        result.or_else(|failure| {
            self.console.report(&failure.diagnostics.messages())?;
            Err(Stop::Failed)
        })
    }

    pub fn write(&self, bytes: &[u8]) -> Result<(), Stop> {
        self.console.write_output(self.output, bytes)
    }
}
