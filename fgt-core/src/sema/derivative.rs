//! `grad(f)(x)` and its kin, `stop_gradient`, and the modifiers that go with them.

use super::ast::{Argument as Written, ExprId, ExprKind, Modifier, Name};
use super::{Checker, Operand, Outcome, fail};
use crate::base::source::Span;
use crate::error;
use crate::ir::Callee;

/// In the order of `Derivative`.
const WORDS: [&str; 5] = ["jvp", "vjp", "grad", "value_and_grad", "backward"];

impl<'a> Checker<'a> {
    pub(super) fn is_derivative_word(&self, name: Name) -> bool {
        let text = self.text(name.symbol);
        !self.is_c() && (text == "stop_gradient" || WORDS.contains(&text))
    }

    /// Fails unless derivatives are compiled in.
    pub(super) fn require_derivatives(&self, name: Name) -> Outcome<()> {
        if cfg!(feature = "autodiff") {
            return Ok(());
        }
        let word = self.text(name.symbol);
        fail(
            error!(MissingFeature, name.span, "`{word}` needs the Cargo feature `autodiff`")
                .help("add `features = [\"autodiff\"]` to the fgt crates in Cargo.toml"),
        )
    }

    /// The modifiers after a function's signature.
    pub(super) fn own_derivatives(
        &mut self,
        _function: Callee,
        modifiers: &[Modifier],
    ) -> Outcome<()> {
        for modifier in modifiers {
            self.check_repeats(modifier, modifiers)?;
            if !WORDS[..2].contains(&self.text(modifier.name.symbol)) {
                return Err(self.unknown_modifier(modifier, "a function", &WORDS[..2]));
            }
            self.require_derivatives(modifier.name)?;
            #[cfg(feature = "autodiff")]
            self.own_derivative(_function, modifier)?;
        }
        Ok(())
    }

    /// One of the words, called like a function.
    pub(super) fn derivative_word(
        &mut self,
        name: Name,
        _written: &[Written],
        at: Span,
    ) -> Outcome<Operand> {
        self.require_derivatives(name)?;
        #[cfg(feature = "autodiff")]
        if let ("stop_gradient", &[Written { label: None, value }]) =
            (self.text(name.symbol), _written)
        {
            return Ok(match self.loaded(value)? {
                Operand::Value(value) => Operand::Value(self.builder.stop_gradient(value, at)?),
                literal => literal,
            });
        }
        let word = self.text(name.symbol);
        let error = error!(NoMatchingCall, at, "`{word}` is not called this way");
        fail(error.help(&match word {
            "stop_gradient" => "give it one value: `stop_gradient(x)`".to_owned(),
            "jvp" => "name a function, and call the result: `jvp(f)(x, dx)`".to_owned(),
            "vjp" => "name a function, and call the result: `vjp(f)(x, dy)`".to_owned(),
            _ => format!("name a function, and call the result: `{word}(f)(x)`"),
        }))
    }

    /// `head(arguments)`, where `head` is itself a call.
    pub(super) fn call_result(
        &mut self,
        head: ExprId,
        _written: &'a [Written],
        _at: Span,
    ) -> Outcome<Operand> {
        if let ExprKind::Call(word, _inner) = &self.expr(head).kind
            && let Some(_kind) = WORDS.iter().position(|&it| it == self.text(word.symbol))
        {
            self.require_derivatives(*word)?;
            #[cfg(feature = "autodiff")]
            return self.differentiate(_kind, self.span(head), _inner, _written, _at);
        }
        fail(
            error!(WrongKindOfName, self.span(head), "the value of this call cannot be called")
                .note("line breaks mean nothing, so no statement starts with `(`")
                .help(&format!("only `{}` give functions", WORDS.join("`, `"))),
        )
    }
}
