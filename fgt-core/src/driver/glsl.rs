//! The steps from a checked module to GLSL.

use super::pipeline::Pipeline;
use crate::analysis::Uses;
use crate::analysis::reflect::Glsl;
use crate::base::diagnostic::Fallible;
use crate::config::{GlslVersion, Options};
use crate::ir::Module;

impl Pipeline<'_> {
    /// Gives the text of each entry point, unless errors are reported.
    #[cfg(feature = "glsl-out")]
    pub(super) fn write_glsl(
        &mut self,
        module: &mut Module,
        mut uses: Uses,
        options: &Options,
        version: GlslVersion,
    ) -> Fallible<Vec<Glsl>> {
        let legal = crate::pass::glsl::legalize(module, &mut uses, options, version)?;
        // The reader of SPIR-V has validated what it gave. Debug builds look again all the same.
        if legal.is_rewritten || !self.is_binary() || cfg!(debug_assertions) {
            crate::ir::validate(module)?;
        }
        self.end_phase("legalise for GLSL");
        let (origins, mut texts) = (legal.origins, Vec::new());
        let mut writer =
            crate::back::glsl::Writer::new(module, &uses, &origins, &options.glsl, version);
        for position in 0..module.entry_points.len() {
            match writer.write(position) {
                Ok(glsl) => texts.push(glsl),
                Err(error) => self.report.add(error),
            }
        }
        self.end_phase("write GLSL");
        Ok(texts)
    }

    #[cfg(not(feature = "glsl-out"))]
    pub(super) fn write_glsl(
        &mut self,
        _: &mut Module,
        _: Uses,
        _: &Options,
        _: GlslVersion,
    ) -> Fallible<Vec<Glsl>> {
        let message = "writing GLSL needs the Cargo feature `glsl-out`";
        Err(crate::error!(MissingFeature, crate::Span::NONE, "{message}")
            .help("add `features = [\"glsl-out\"]` to the fgt crates in Cargo.toml"))
    }
}
