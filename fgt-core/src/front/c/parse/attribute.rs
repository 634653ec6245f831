//! GLSL's attributes, as in `[[unroll]]`. One that nobody knows is ignored.

use super::Parser;
use crate::base::diagnostic::Fallible;
use crate::error;
use crate::front::c::token::Kind;
use crate::ir::{Hint, Mode};
use crate::sema::ast::{Argument, ExprKind, Name};
use crate::sema::c::ast::{CExpr, External, Pragma};

impl Parser<'_> {
    /// Reads any `[[...]]`, and returns the advice about a loop among them.
    pub(super) fn attributes(&mut self) -> Fallible<Option<Hint>> {
        #[cfg(feature = "hlsl")]
        if self.hlsl.is_on {
            return self.hlsl_hint();
        }
        let (mut hint, mut inlining) = (None, None);
        while self.is(Kind::OpenBracket) && self.look(1).is(Kind::OpenBracket) {
            self.at += 2;
            loop {
                let name = self.name("an attribute")?;
                if self.is(Kind::OpenParen) {
                    let arguments = self.arguments(&mut 0)?;
                    self.check_distance(name, &arguments)?;
                }
                let mode = |mode| External::Pragma(Pragma::Mode(mode, name.span));
                match self.names.text(name.symbol) {
                    "unroll" => hint = Some(Hint::Unroll),
                    "dont_unroll" | "loop" => hint = Some(Hint::DontUnroll),
                    "maximally_reconverges" => self.hoisted.push(mode(Mode::MaximalReconvergence)),
                    "subgroup_uniform_control_flow" => {
                        self.hoisted.push(mode(Mode::UniformControlFlow))
                    }
                    "inline" | "noinline"
                        if *inlining.get_or_insert(name.symbol) != name.symbol =>
                    {
                        return Err(error!(
                            InvalidModifier,
                            name.span, "a function cannot be both `inline` and `noinline`"
                        ));
                    }
                    _ => {}
                }
                if !self.eat(Kind::Comma) {
                    break;
                }
            }
            self.expect(Kind::CloseBracket)?;
            self.expect(Kind::CloseBracket)?;
        }
        Ok(hint)
    }

    /// The hint is dropped, so only a length that is plainly wrong is reported.
    fn check_distance(&self, name: Name, arguments: &[Argument]) -> Fallible<()> {
        let ([only], "dependency_length") = (arguments, self.names.text(name.symbol)) else {
            return Ok(());
        };
        let expr = &self.exprs[only.value.0 as usize];
        let is_wrong = match &expr.kind {
            &ExprKind::C(CExpr::Number(scalar, digits)) => digits.value(scalar).as_int() <= 0,
            ExprKind::Negate(inner) => {
                matches!(self.exprs[inner.0 as usize].kind, ExprKind::C(CExpr::Number(..)))
            }
            _ => false,
        };
        if is_wrong {
            Err(error!(InvalidModifier, expr.span, "a `dependency_length` must be at least 1"))
        } else {
            Ok(())
        }
    }
}
