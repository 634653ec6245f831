//! Writes built-in functions and variables from their rows of the table.

use spirv::BuiltIn;

use super::Writer;
use crate::builtin::{Form, Variable};
use crate::error;
use crate::ir::Inst;

impl Writer<'_> {
    /// Gives the id of the result, or 0 if there is none.
    pub(super) fn builtin(&mut self, _form: Form, inst: &Inst) -> u32 {
        self.fail(error!(InvalidIr, inst.span, "the table has no such built-in function"));
        self.words.id()
    }

    /// Declares the capabilities that the variable needs in this stage.
    pub(super) fn builtin_variable(&mut self, _variable: Variable) -> BuiltIn {
        self.fail(error!(InvalidIr, self.span, "the table has no such built-in variable"));
        BuiltIn::Position
    }
}
