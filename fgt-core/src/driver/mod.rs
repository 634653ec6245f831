//! The pipeline from source to SPIR-V, and the types that go in and come out.

mod file_system;
mod output;
mod source;

pub use file_system::FileSystem;
pub use output::{Compilation, Failure, FilesRead, Phase, Shader};
pub use source::Source;

use crate::config::Options;

/// Compiles one file, with all that it imports, to a module for each of its stage blocks.
pub fn compile<'a>(
    source: impl Into<Source<'a>>,
    options: &Options,
) -> Result<Compilation, Failure> {
    let _ = (source.into(), options);
    Err(Failure::default())
}
