//! Picks stage blocks by their stage and name, and says what a file's name leaves open.

use std::path::Path;

use crate::base::stage::Stage;
use crate::config::{FileName, Language, UnknownValue};
use crate::{Diagnostic, Source, Span, error};

/// Which stage blocks are wanted. By default, all.
#[derive(Clone, Default)]
pub struct Selection {
    stage: Option<Stage>,
    entry: Option<String>,
    /// The language of the files named, whatever their extension.
    pub language: Option<Language>,
    /// Whether the stage overrules that in a file's name.
    pub forces_stage: bool,
}

impl Selection {
    /// Wants only the stage with this name, keyword or file extension.
    pub fn set_stage(&mut self, name: &str) -> Result<(), UnknownValue> {
        self.stage = Stage::from_name(name.strip_suffix("_shader").unwrap_or(name));
        if self.stage.is_some() {
            return Ok(());
        }
        let expected = Stage::ALL.map(Stage::name).to_vec();
        Err(UnknownValue { what: "stage", found: name.to_owned(), expected })
    }

    /// Wants only blocks with this name. A block with no name answers to `main`.
    pub fn set_entry(&mut self, name: &str) {
        self.entry = Some(name.to_owned());
    }

    /// Tells the source at `path` its language, stage and entry point. A file that was only found in
    /// a folder keeps its own language and stage, or each header would be compiled.
    pub fn apply<'a>(&'a self, mut source: Source<'a>, path: &Path, is_named: bool) -> Source<'a> {
        if let Some(entry) = &self.entry {
            source = source.entry(entry);
        }
        if let Some(language) = self.language.filter(|_| is_named) {
            source = source.language(language);
        }
        let is_open = self.forces_stage || FileName::of(path).and_then(|name| name.stage).is_none();
        match self.stage {
            Some(stage) if is_named && is_open => source.stage(stage),
            _ => source,
        }
    }

    /// The error for a file that was named by itself and gave no module, unless it is a `.fgt` library.
    pub fn no_stage(&self, path: &Path) -> Option<Box<Diagnostic>> {
        let language = self.language.or(FileName::of(path).map(|name| name.language));
        let extension = match language? {
            Language::Glsl => "frag",
            Language::Hlsl => "frag.hlsl",
            _ => return None,
        };
        let error = error!(NoSuchShader, Span::NONE, "`{}` names no stage", path.display());
        Some(error.note("a file with no stage is a header, for others to include").help(&format!(
            "end its name as in `.{extension}`, or write `#pragma shader_stage(fragment)` in it"
        )))
    }

    /// Whether every block is wanted.
    pub fn is_all(&self) -> bool {
        self.stage.is_none() && self.entry.is_none()
    }

    /// Whether a block is wanted.
    pub fn wants(&self, stage: Stage, name: Option<&str>) -> bool {
        let is_named = self.entry.is_none() || self.entry.as_deref() == name.or(Some("main"));
        is_named && self.stage.unwrap_or(stage) == stage
    }
}

impl std::fmt::Display for Selection {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self.stage {
            Some(stage) => write!(out, "`{}_shader` block", stage.name())?,
            None => out.write_str("stage block")?,
        }
        match &self.entry {
            Some(name) => write!(out, " named {name:?}"),
            None => Ok(()),
        }
    }
}
