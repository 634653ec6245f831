//! Calls of built-in functions.

use super::{Argument, Builder, Rvalue};
use crate::base::diagnostic::Fallible;
use crate::base::source::Span;
use crate::builtin::{Builtin, Form};
use crate::ir::{ConstId, Module};
use crate::types::Type;

impl Builder {
    /// `spans` has the place of each argument, or is empty. A place given where a value is needed is
    /// loaded. `compute`, `perform`, `pointer`, `load`, `store`, `splat`, `extract`, `by_columns` and `leave_function`
    /// are the tools.
    pub(crate) fn call_builtin(
        &mut self,
        builtin: Builtin,
        arguments: &[Argument],
        spans: &[Span],
        at: Span,
    ) -> Fallible<Option<Rvalue>> {
        let _ = (builtin, arguments, spans);
        Err(super::misuse("no built-in functions", at))
    }
}

/// The `Op::Builtin` case of `eval::fold`.
pub(crate) fn fold_builtin(_: &mut Module, _: Form, _: Type, _: &[ConstId]) -> Option<ConstId> {
    None
}
