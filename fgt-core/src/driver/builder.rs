//! The builder's way out: the same pipeline that source text goes through.

use super::pipeline::Pipeline;
use super::{Compilation, Failure};
use crate::config::Options;
use crate::ir::Builder;

impl Builder {
    /// Checks, optimises and writes what has been built: a module for each entry point. It can be
    /// called again, with other options or after building more.
    pub fn emit_spirv(&self, options: &Options) -> Result<Compilation, Failure> {
        let mut pipeline = Pipeline::new(options);
        pipeline.sources = self.sources.clone();
        let module = self.finished_module().map_err(|error| pipeline.report.add(error));
        pipeline.finish(module.ok().cloned(), true)
    }
}
