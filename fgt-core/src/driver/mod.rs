//! The pipeline from source to SPIR-V, and the types that go in and come out.

mod builder;
mod file_system;
mod glsl;
mod output;
mod pipeline;
mod source;
mod spirv_val;
#[cfg(feature = "ir-text")]
pub mod steps;

pub use file_system::FileSystem;
pub use output::{Compilation, Failure, FilesRead, Phase, Shader};
pub use source::Source;

use crate::config::Options;
use pipeline::Pipeline;

/// Compiles one file, with all that it imports, to a module for each of its stage blocks.
///
/// ```
/// let source = "compute_shader workgroup_size(64) {
///     buffer data binding(0) : [f32]
///     data[gl_global_invocation_id.x] *= 2.0
/// }";
/// let compiled = fgt_core::compile(source, &fgt_core::Options::default())?;
/// assert_eq!(compiled.shaders[0].stage, fgt_core::Stage::Compute);
/// # Ok::<(), fgt_core::Failure>(())
/// ```
pub fn compile<'a>(
    source: impl Into<Source<'a>>,
    options: &Options,
) -> Result<Compilation, Failure> {
    compile_source(&source.into(), options)
}

/// The warning for a define that matches no constant.
pub fn unused_define(name: &str) -> Box<crate::Diagnostic> {
    crate::error!(UnusedDefine, crate::Span::NONE, "the define `{name}` matches no constant")
        .help(&format!("a define replaces the value of a `const {name} = ...`"))
        .warning()
}

// Not generic, so that callers' crates do not each compile it again.
fn compile_source(source: &Source, options: &Options) -> Result<Compilation, Failure> {
    let mut pipeline = Pipeline::new(options);
    let module = pipeline.read(source);
    pipeline.finish(module, true)
}
