//! What every other layer stands on: source text, names, diagnostics and stages.

pub mod code;
pub mod diagnostic;
pub mod hash;
pub mod intern;
pub mod limit;
pub mod loader;
pub mod mapped;
pub mod rust_text;
pub mod sort;
pub mod source;
pub mod spelling;
pub mod stage;
