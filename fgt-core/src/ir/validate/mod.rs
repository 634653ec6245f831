//! Checks every rule that the other files of `ir` state, in one walk.
//!
//! IR that passes here, and passes `analysis::check`, can be written as a valid module. Handles are
//! trusted to be in range: the builder and the text parser make no others.

mod declaration;
mod structure;
mod typing;

#[cfg(any(test, feature = "ir-text"))]
pub use {declaration::check_constant, typing::describe};

#[cfg(feature = "spirv-in")]
pub use typing::{fits, misfit};

use super::Module;
use crate::base::diagnostic::{Diagnostic, Fallible};
use crate::base::source::Span;
use crate::error;

/// The first rule that `module` breaks, if any.
pub fn validate(module: &Module) -> Fallible<()> {
    declaration::check(module)?;
    structure::check(module)
}

// Out of line, so that the frames of the recursive walk stay small.
fn broken(span: Span, message: &str) -> Box<Diagnostic> {
    error!(InvalidIr, span, "{message}")
}
