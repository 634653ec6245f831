//! Compiles a folder of shaders to SPIR-V from a build script.
//!
//! ```no_run
//! // In `main` of build.rs:
//! fgt_build::compile_dir("shaders");
//! ```
//!
//! `fgt_macro::include_shaders!()` then gives a module `shaders`, in which the compute shader of
//! `shaders/post/blur.fgt` is `shaders::post::blur::COMPUTE`. [`Build`] has the options.

#[doc(hidden)]
pub mod batch;
mod builder;
mod cache;
mod module_tree;
mod out_dir;
mod rerun;
mod run;
mod stage_names;

pub use builder::{Build, Error, Output};
pub use fgt_core::{
    DebugInfo, GlslOptions, GlslVersion, HlslLayout, Limits, Message, Options, Precision,
    SpirvVersion, Target,
};

/// Compiles every shader in a folder, and in the folders below it, with the default options.
///
/// The path is relative to the crate's `Cargo.toml`. See [`Build::compile`].
pub fn compile_dir(folder: impl AsRef<std::path::Path>) {
    Build::new().dir(folder).compile();
}
