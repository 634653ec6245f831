//! Picks stage blocks by their stage and name.

use crate::base::stage::Stage;
use crate::config::UnknownValue;

/// Which stage blocks are wanted. By default, all.
#[derive(Clone, Default)]
pub struct Selection {
    stage: Option<Stage>,
    entry: Option<String>,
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

/// A stage block as its source starts it, in backticks.
pub fn describe(stage: Stage, name: Option<&str>) -> String {
    stage.describe(name)
}
