//! What both dialects do with the definition of a function, and with code that stands in none.

use crate::base::diagnostic::Diagnostic;
use crate::base::intern::Symbol;
use crate::base::source::Span;
use crate::error;
use crate::ir::{Callee, FunctionType};
use crate::sema::ast::{Block, Name};
use crate::sema::{Checker, Outcome};
use crate::types::{Number, Type};

impl Checker<'_> {
    pub(super) fn defined_twice(&self, name: Name, first: Span) -> Box<Diagnostic> {
        error!(DuplicateName, name.span, "`{}` is defined twice", self.text(name.symbol))
            .related(first, "first defined here")
    }

    /// The error for a call of a function that has only its `prototype`.
    pub(super) fn never_defined(&self, prototype: Name, call: Span) -> Box<Diagnostic> {
        let text = self.text(prototype.symbol);
        error!(UnknownName, call, "`{text}` is declared but never defined")
            .related(prototype.span, "declared here")
    }

    /// A function that has some `return` may let another path run off the end, with an undefined value.
    pub(super) fn finish_c_body(&mut self, body: &Block, result: Type, has_return: bool) {
        if has_return && result != Type::VOID && self.builder.is_reachable() {
            let zero = self.builder.filled(result, Number::Int(0));
            let returned = self.builder.return_with(Some(zero), body.span);
            self.recover(returned.map_err(Into::into));
        }
        self.finish_body(body);
    }

    /// Begins a function that takes and gives nothing, for the initial values of globals.
    pub(super) fn begin_initializer(&mut self, name: Symbol, span: Span) -> Outcome<Callee> {
        let signature = FunctionType { parameters: Vec::new(), result: Type::VOID };
        let callee = self.builder.declare_named(name, signature, span)?;
        self.builder.begin_function(callee)?;
        Ok(callee)
    }

    /// It fails only after an error in a value, which has been reported.
    pub(super) fn end_initializer(&mut self, span: Span) {
        if self.builder.end_function(span).is_err() {
            self.builder.abandon_function();
        }
    }
}
