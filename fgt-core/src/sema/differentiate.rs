//! What the checker does with derivatives when the feature is on.

use super::ast::{Argument as Written, ExprKind, Modifier, Name};
use super::scope::{Meaning, Predefined};
use super::{Checker, Operand, Outcome, REPORTED, fail};
use crate::base::source::Span;
use crate::error;
use crate::ir::Derivative::{self, Backward, Grad, Jvp, ValueAndGrad, Vjp};
use crate::ir::{Callee, Lvalue};

const KINDS: [Derivative; 5] = [Jvp, Vjp, Grad, ValueAndGrad, Backward];

impl<'a> Checker<'a> {
    /// `word(inner)(written)`, where the word is that of `KINDS[kind]`.
    pub(super) fn differentiate(
        &mut self,
        kind: usize,
        head: Span,
        inner: &[Written],
        written: &'a [Written],
        at: Span,
    ) -> Outcome<Operand> {
        let kind = KINDS[kind];
        let found = match inner {
            [Written { label: None, value }] => self.named_function(*value),
            _ => fail(error!(NoMatchingCall, head, "`{}` takes one function", kind.name())),
        };
        let Some((name, last)) = self.recover(found) else {
            return self.arguments(None, written, false).and(Err(REPORTED));
        };
        // With the first argument apart, the seed stands in its place and the rest in theirs.
        let has_seed = matches!(kind, Jvp | Vjp);
        if has_seed && written.len() < 2 {
            let (word, seed) = (kind.name(), if kind == Jvp { "dx" } else { "dy" });
            let error = error!(NoMatchingCall, at, "`{word}` needs a point and a direction");
            let name = self.text(name.symbol);
            return fail(error.help(&format!("write `{word}({name})(x, {seed})`")));
        }
        let (first, rest) = written.split_at(if has_seed { 1 } else { 0 });
        let first = self.arguments(None, first, false);
        let mut arguments = self.arguments(Some(name), rest, false)?;
        let seed = first?.operands.pop().map(|x| std::mem::replace(&mut arguments.operands[0], x));
        let Some((_, function)) = self.choose_overload(name, last, &arguments)? else {
            let mut passed = written.to_vec();
            if has_seed {
                passed.remove(1);
            }
            arguments.written = &passed;
            return Err(self.no_overload(name, last, &arguments, at));
        };
        if let Some(seed) = seed {
            arguments.operands.insert(1, seed);
            arguments.snapshots.iter_mut().for_each(|snapshot| snapshot.0 += 1);
            arguments.written = written;
        }
        let derivative = self.builder.derivative(kind, function, head)?;
        self.call_function(derivative, &arguments, at)?.ok_or(REPORTED)
    }

    /// The name that `expr` is, and the last of the user's functions that have it.
    fn named_function(&mut self, expr: super::ast::ExprId) -> Outcome<(Name, u32)> {
        let error = error!(WrongKindOfName, self.span(expr), "expected the name of a function");
        let ExprKind::Name(name) = self.expr(expr).kind else {
            return fail(error.help("put this in a function of your own, and name that"));
        };
        match self.find_item(name.symbol).map(|item| self.binding(item).meaning) {
            Some(Meaning::Function(last))
                if self.overloads_from(last).any(|overload| self.sees(overload.file)) =>
            {
                Ok((name, last))
            }
            _ if matches!(self.predefined(name.symbol), Predefined::Nothing) => {
                Err(self.unknown_function(name))
            }
            _ => fail(
                error
                    .label("this is built in")
                    .help("call it in a function of your own, and name that"),
            ),
        }
    }

    /// `jvp(rule)` or `vjp(rule)` after the signature of `function`.
    pub(super) fn own_derivative(&mut self, function: Callee, modifier: &Modifier) -> Outcome<()> {
        let kind = if self.text(modifier.name.symbol) == "jvp" { Jvp } else { Vjp };
        let (name, mut position) = self.named_function(self.modifier_argument(modifier)?)?;
        let mut outcome = Err(REPORTED);
        while let (Some(overload), Err(_)) = (self.overloads.get(position as usize), &outcome) {
            position = overload.previous;
            if let Some(rule) = overload.callee.filter(|_| self.sees(overload.file)) {
                let set = self.builder.set_derivative(kind, function, rule, name.span);
                outcome = set.map_err(Into::into);
            }
        }
        outcome
    }

    /// `gradient(other)` on the buffer `parameters`.
    pub(super) fn gradient(&mut self, parameters: Lvalue, modifier: &Modifier) -> Outcome<()> {
        let argument = self.modifier_argument(modifier)?;
        let at = self.span(argument);
        match self.operand(argument)? {
            Operand::Place(gradient) => Ok(self.builder.set_gradient(parameters, gradient, at)?),
            _ => fail(error!(InvalidModifier, at, "`gradient` needs a whole `buffer`")),
        }
    }
}
