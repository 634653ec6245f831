//! The builder's way out: the same pipeline that source text goes through.

use super::pipeline::Pipeline;
use super::{Compilation, Failure};
use crate::base::diagnostic::{Diagnostic, Diagnostics};
use crate::config::Options;
use crate::ir::Builder;

impl Builder {
    /// An error from one of the other methods with the sources that it points into, ready to print.
    #[expect(clippy::boxed_local, reason = "diagnostics travel boxed")]
    pub fn failure(&self, error: Box<Diagnostic>) -> Failure {
        let diagnostics = Diagnostics { list: vec![*error], sources: self.sources.clone().into() };
        Failure { diagnostics, ..Failure::default() }
    }

    /// Checks, optimises and writes what has been built: a module for each entry point. It can be
    /// called again, with other options or after building more.
    pub fn emit_spirv(&self, options: &Options) -> Result<Compilation, Failure> {
        let mut pipeline = Pipeline::new(options);
        pipeline.sources = self.sources.clone();
        let module = self.finished_module().map_err(|error| pipeline.report.add(error));
        pipeline.finish(module.ok().cloned(), true)
    }

    /// As [`emit_spirv`](Builder::emit_spirv), but each shader has [GLSL](crate::Shader::glsl) of this
    /// version and no words.
    #[cfg(feature = "glsl-out")]
    pub fn emit_glsl(
        &self,
        version: crate::GlslVersion,
        options: &Options,
    ) -> Result<Compilation, Failure> {
        let mut options = options.clone();
        (options.glsl.version, options.glsl.only) = (Some(version), true);
        self.emit_spirv(&options)
    }
}
