//! A shader compiler in pure Rust: `.fgt` source in, validated SPIR-V out.

// Imports point down this list, never up: see docs/architecture.md.
#[cfg(feature = "watch")]
mod watch;

#[doc(hidden)]
pub mod host;

mod driver;

mod front;

mod back;

mod sema;

#[cfg(feature = "autodiff")]
mod autodiff;

mod pass;

mod analysis;

pub mod ir;

mod builtin;

mod types;

mod config;

mod render;

mod base;

pub use analysis::reflect;
pub use analysis::reflect::{Misfit, Reflection};
/// The version of this crate.
pub const VERSION: &str = env!("CARGO_PKG_VERSION");

pub use base::code::Code;
pub use base::diagnostic::{Diagnostic, Diagnostics, Label, Severity, Suggestion};
pub use base::loader::Loader;
pub use base::source::{Location, SourceFile, SourceMap, Span};
pub use base::stage::{Stage, Stages};
pub use config::{
    DebugInfo, FileName, GlslOptions, GlslVersion, HlslLayout, Language, Limits, Options,
    Precision, Shift, SpirvVersion, Target, UnknownValue,
};
#[cfg(feature = "ir-text")]
pub use driver::steps;
pub use driver::{Compilation, Failure, FileSystem, FilesRead, Phase, Shader, Source, compile};
pub use pass::Pass;
pub use render::{Message, Place, Style};
#[cfg(feature = "watch")]
pub use watch::{Change, FileId, HotReload};
