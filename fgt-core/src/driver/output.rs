//! What a compile gives back.

use std::path::PathBuf;
use std::time::Duration;

use crate::analysis::reflect::{Glsl, Reflection};
use crate::base::diagnostic::Diagnostics;
use crate::base::source::Span;
use crate::base::stage::Stage;

/// A compile that succeeded.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Compilation {
    /// One for each stage block, in source order. A library has none.
    pub shaders: Vec<Shader>,
    /// What a host needs to know to use them.
    pub reflection: Reflection,
    /// The warnings.
    pub warnings: Diagnostics,
    /// What the result depends on.
    pub files: FilesRead,
    /// How long each phase took, in order.
    pub timings: Vec<Phase>,
}

/// One SPIR-V module. Its entry point is `main`, unless it was read from SPIR-V with a `name`.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Shader {
    /// The stage.
    pub stage: Stage,
    /// The stage block's name, if it has one.
    pub name: Option<String>,
    /// The stage block's keyword, in the sources of [`Compilation::warnings`].
    pub span: Span,
    /// The module. It is empty if the options ask for GLSL alone.
    pub words: Vec<u32>,
    /// The same as GLSL, if the options ask for a version of it.
    pub glsl: Option<Glsl>,
}

impl Shader {
    /// The module as the contents of a `.spv` file.
    pub fn to_bytes(&self) -> Vec<u8> {
        // Spelled out, since a chain of iterators is ten times slower at opt-level 0.
        let mut bytes = vec![0; self.words.len() * 4];
        let (mut words, mut room) = (self.words.as_slice(), bytes.as_mut_slice());
        while let ([word, rest @ ..], [a, b, c, d, after @ ..]) = (words, room) {
            (*a, *b, *c, *d) =
                (*word as u8, (*word >> 8) as u8, (*word >> 16) as u8, (*word >> 24) as u8);
            (words, room) = (rest, after);
        }
        bytes
    }
}

/// A compile that failed.
#[derive(Clone, Default)]
#[non_exhaustive]
pub struct Failure {
    /// The errors, and any warnings.
    pub diagnostics: Diagnostics,
    /// What the result depends on.
    pub files: FilesRead,
}

impl std::fmt::Display for Failure {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(out, "{}", self.diagnostics)
    }
}

/// `unwrap` and `?` in `main` print this, so it is the readable text too.
impl std::fmt::Debug for Failure {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(out, "\n{}", self.diagnostics)
    }
}

impl std::error::Error for Failure {}

/// What a result depends on. Paths are as the loader was given them.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct FilesRead {
    /// The files that the loader supplied.
    pub read: Vec<PathBuf>,
    /// The paths where a file was looked for in vain. One that appears there changes the result.
    pub missing: Vec<PathBuf>,
    /// The names of the defines that matched a constant.
    pub defines: Vec<String>,
}

/// One phase of a compile.
#[derive(Clone, Copy, Debug)]
pub struct Phase {
    /// Such as `parse`.
    pub name: &'static str,
    /// The wall-clock time that it took.
    pub time: Duration,
}
