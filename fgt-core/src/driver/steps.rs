//! A compile in three steps, with the IR as text between them. It needs the feature `ir-text`.
//!
//! ```
//! use fgt_core::{Options, Pass, steps};
//!
//! let options = Options::default();
//! let source = "fragment_shader { out color location(0) : vec4  color = vec4(0.5) }";
//! let parsed = steps::parse(source.into(), &options)?;
//! assert!(parsed.text.contains("shader_entry execution_model(fragment)"));
//! let optimized = steps::optimize("a.ir".as_ref(), parsed.text.as_bytes(), Pass::ALL, &options)?;
//! let compiled = steps::translate("a.ir".as_ref(), optimized.text.as_bytes(), &options)?;
//! assert_eq!(compiled.shaders.len(), 1);
//! # Ok::<(), fgt_core::Failure>(())
//! ```

use std::path::Path;

use super::pipeline::Pipeline;
use super::{Compilation, Failure, Source};
use crate::analysis::Uses;
use crate::base::diagnostic::{Diagnostics, Fallible};
use crate::config::{Options, Target};
use crate::ir::{self, Module, text};
use crate::pass::{self, Pass};

/// The IR of a file.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Ir {
    /// The IR as text.
    pub text: String,
    /// The warnings.
    pub warnings: Diagnostics,
}

/// The text of a GLSL or HLSL file after its preprocessor, and the warnings.
#[cfg(feature = "c-family")]
pub fn preprocess(source: Source, options: &Options) -> Result<(String, Diagnostics), Failure> {
    use crate::front::{self, c::preprocess::expanded_text};
    let (mut pipeline, mut text) = (Pipeline::new(options), String::new());
    if let Some(mut files) = pipeline.open(&source) {
        let mut expand = |dialect: &mut dyn front::c::preprocess::Dialect| {
            expanded_text(dialect, &mut files, &options.define, &mut pipeline.report)
        };
        let expanded = match source.kind() {
            #[cfg(feature = "glsl")]
            (crate::Language::Glsl, stage) => {
                front::glsl::Directives::new(stage, options).and_then(|mut it| expand(&mut it))
            }
            #[cfg(feature = "hlsl")]
            (crate::Language::Hlsl, stage) => {
                expand(&mut front::hlsl::Directives::new(stage, options))
            }
            _ => Err(crate::error!(
                InvalidOption,
                crate::Span::NONE,
                "only GLSL and HLSL have a preprocessor"
            )),
        };
        match expanded {
            Ok(expanded) => text = expanded,
            Err(error) => pipeline.report.add(error),
        }
        pipeline.close(files);
    }
    Ok((text, pipeline.finish(None, false)?.warnings))
}

/// Checks a shader as [`compile`](crate::compile) does, and gives its IR before any pass.
pub fn parse(source: Source, options: &Options) -> Result<Ir, Failure> {
    let mut pipeline = Pipeline::new(options);
    let module = pipeline.read(&source);
    print(pipeline, module, &|module, pipeline| pipeline.analyse(module, true).map(drop))
}

/// Runs `passes` on IR text, which diagnostics call `path`, with those that every compile needs.
/// The result suits any target, so of `options` only `relaxed_offsets` matters.
pub fn optimize(path: &Path, ir: &[u8], passes: &[Pass], options: &Options) -> Result<Ir, Failure> {
    let widest = Options { target: Target::Vulkan14, ..Options::default() };
    let mut pipeline = Pipeline::new(&widest);
    let module = read(&mut pipeline, path, ir, options);
    print(pipeline, module, &|module, _| {
        // This refuses recursion, which no pass expects.
        Uses::new(module)?;
        // The widest target refuses nothing.
        pass::run_chosen(module, &widest, passes, &mut Default::default())
    })
}

/// Reads IR text, which diagnostics call `path`, and prints it as `parse` would have.
pub fn reprint(path: &Path, ir: &[u8], options: &Options) -> Result<Ir, Failure> {
    let mut pipeline = Pipeline::new(options);
    let module = read(&mut pipeline, path, ir, options);
    print(pipeline, module, &|_, _| Ok(()))
}

/// Compiles IR text, which diagnostics call `path`, to a module for each of its entry points.
pub fn translate(path: &Path, ir: &[u8], options: &Options) -> Result<Compilation, Failure> {
    let mut pipeline = Pipeline::new(options);
    let module = read(&mut pipeline, path, ir, options);
    pipeline.finish(module, false)
}

fn read(pipeline: &mut Pipeline, path: &Path, ir: &[u8], options: &Options) -> Option<Module> {
    let module = text::parse(pipeline.sources.add(path.into(), ir), options.relaxed_offsets);
    pipeline.end_phase("parse");
    module.map_err(|error| pipeline.report.add(error)).ok()
}

/// Prints a module once `step` has changed it, unless there are errors.
fn print(
    mut pipeline: Pipeline,
    module: Option<Module>,
    step: &dyn Fn(&mut Module, &mut Pipeline) -> Fallible<()>,
) -> Result<Ir, Failure> {
    let mut text = String::new();
    if let Some(mut module) = module.filter(|_| pipeline.report.errors == 0) {
        match step(&mut module, &mut pipeline).and_then(|()| ir::validate(&module)) {
            Ok(()) => text = text::print(&module),
            Err(error) => pipeline.report.add(error),
        }
    }
    Ok(Ir { text, warnings: pipeline.finish(None, false)?.warnings })
}
