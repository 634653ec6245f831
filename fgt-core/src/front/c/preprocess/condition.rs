//! The integer expressions of `#if`, `#elif` and `#line`.

use super::directive::expected;
use super::{Meaning, Preprocessor};
use crate::base::diagnostic::Fallible;
use crate::base::intern::Interner;
use crate::base::limit;
use crate::base::source::Span;
use crate::error;
use crate::front::c::literal;
use crate::front::c::token::{Kind, Token, operator, precedence};
use crate::ir::eval;
use crate::types::Number;

struct Evaluator<'a, 't> {
    names: &'a Interner,
    tokens: &'t [Token],
    head: Span,
    depth: usize,
    /// In C++, `true` is 1 and integers have 64 bits. In GLSL they have 32.
    is_like_cpp: bool,
}

impl Preprocessor<'_, '_> {
    /// The value of a whole line's expression.
    pub(super) fn evaluate(&mut self, tokens: &[Token], head: Span) -> Fallible<i64> {
        let resolved = self.resolve_defined(tokens, head)?;
        self.is_in_condition = true;
        let expanded = self.expand_all(&resolved, head);
        self.is_in_condition = false;
        // A macro may expand to a `defined`.
        let tokens = self.resolve_defined(&expanded?, head)?;
        match self.evaluate_prefix(&tokens, head)? {
            (value, []) => Ok(value),
            (_, rest) => Err(expected("an operator", rest, head, self.names)),
        }
    }

    /// The value of the expression that `tokens` start with, and the tokens after it.
    pub(super) fn evaluate_prefix<'t>(
        &self,
        tokens: &'t [Token],
        head: Span,
    ) -> Fallible<(i64, &'t [Token])> {
        let is_like_cpp = self.dialect.is_like_cpp();
        let mut evaluator = Evaluator { names: self.names, tokens, head, depth: 0, is_like_cpp };
        Ok((evaluator.conditional(true)?, evaluator.tokens))
    }

    fn resolve_defined(&mut self, mut tokens: &[Token], head: Span) -> Fallible<Vec<Token>> {
        use Kind::{CloseParen, Name, OpenParen};
        let mut resolved = Vec::with_capacity(tokens.len());
        while let [token, rest @ ..] = tokens {
            tokens = rest;
            if let (Name, [Token { kind: OpenParen, .. }, rest @ ..]) = (token.kind, rest)
                && let Meaning::HasInclude = self.meaning(token.symbol)
            {
                let end = rest
                    .iter()
                    .position(|token| token.is(CloseParen))
                    .ok_or_else(|| expected("`)`", &[], head, self.names))?;
                let value = match self.included(&rest[..end], head) {
                    Err(error) if error.code != crate::Code::ImportNotFound => return Err(error),
                    found => {
                        if found.is_ok() {
                            "1"
                        } else {
                            "0"
                        }
                    }
                };
                self.spend(super::INCLUDE_COST, head)?;
                resolved.push(self.made(Kind::Number, value, token.span));
                tokens = &rest[end + 1..];
                continue;
            }
            if token.text(self.names) != "defined" {
                resolved.push(*token);
                continue;
            }
            let name;
            (name, tokens) = match rest {
                [
                    Token { kind: OpenParen, .. },
                    name @ Token { kind: Name, .. },
                    Token { kind: CloseParen, .. },
                    rest @ ..,
                ] => (*name, rest),
                [name @ Token { kind: Name, .. }, rest @ ..] => (*name, rest),
                _ => return Err(expected("the name of a macro", rest, head, self.names)),
            };
            let value = if self.is_defined(name) { "1" } else { "0" };
            resolved.push(self.made(Kind::Number, value, name.span));
        }
        Ok(resolved)
    }
}

// `is_live` is false where `&&`, `||` or `?:` has made the value moot, and no division can fail.
impl Evaluator<'_, '_> {
    fn wrapped(&self, value: i128) -> i64 {
        if self.is_like_cpp { value as i64 } else { (value as i32).into() }
    }

    fn eat(&mut self, kind: Kind) -> bool {
        self.tokens.first().is_some_and(|token| token.is(kind))
            && self.tokens.split_off_first().is_some()
    }

    fn expect(&mut self, kind: Kind) -> Fallible<()> {
        if self.eat(kind) {
            Ok(())
        } else {
            Err(expected(&format!("`{}`", kind.text()), self.tokens, self.head, self.names))
        }
    }

    fn nested(
        &mut self,
        inner: fn(&mut Self, bool) -> Fallible<i64>,
        is_live: bool,
    ) -> Fallible<i64> {
        if self.depth == limit::NESTING {
            return Err(error!(
                NestingTooDeep,
                self.head,
                "this condition is nested more than {} deep",
                limit::NESTING
            ));
        }
        self.depth += 1;
        let value = inner(self, is_live);
        self.depth -= 1;
        value
    }

    fn conditional(&mut self, is_live: bool) -> Fallible<i64> {
        let condition = self.binary(1, is_live)?;
        if !self.eat(Kind::Question) {
            return Ok(condition);
        }
        let first = self.nested(Self::conditional, is_live && condition != 0)?;
        self.expect(Kind::Colon)?;
        let second = self.nested(Self::conditional, is_live && condition == 0)?;
        Ok(if condition != 0 { first } else { second })
    }

    fn binary(&mut self, loosest: u8, is_live: bool) -> Fallible<i64> {
        let mut left = self.unary(is_live)?;
        while let [token, rest @ ..] = self.tokens
            && precedence(token.kind) >= loosest
            && let Some(operator) = operator(token.kind)
        {
            self.tokens = rest;
            let is_decided =
                token.is(Kind::AmpAmp) && left == 0 || token.is(Kind::PipePipe) && left != 0;
            let right = self.binary(precedence(token.kind) + 1, is_live && !is_decided)?;
            let is_logical = matches!(token.kind, Kind::AmpAmp | Kind::PipePipe | Kind::CaretCaret);
            let number = |value: i64| {
                if is_logical { Number::Bool(value != 0) } else { Number::Int(value.into()) }
            };
            left = match eval::binary(operator.on_scalars(), number(left), number(right)) {
                Some(result) => self.wrapped(result.as_int()),
                None if is_live => {
                    return Err(error!(
                        UndefinedArithmetic,
                        token.span, "this has no defined value"
                    ));
                }
                None => 0,
            };
        }
        Ok(left)
    }

    fn unary(&mut self, is_live: bool) -> Fallible<i64> {
        let before = self.tokens;
        let Some(token) = self.tokens.split_off_first() else {
            return Err(expected("a value", before, self.head, self.names));
        };
        Ok(match token.kind {
            Kind::Plus => self.nested(Self::unary, is_live)?,
            Kind::Minus => self.nested(Self::unary, is_live)?.wrapping_neg(),
            Kind::Tilde => !self.nested(Self::unary, is_live)?,
            Kind::Bang => i64::from(self.nested(Self::unary, is_live)? == 0),
            Kind::OpenParen => {
                let value = self.nested(Self::conditional, is_live)?;
                self.expect(Kind::CloseParen)?;
                value
            }
            // As in C, a name that is no macro counts as 0.
            Kind::Name => i64::from(self.is_like_cpp && token.text(self.names) == "true"),
            Kind::Number
                if let (_, Number::Int(value)) =
                    literal::number(token.text(self.names), token.span)? =>
            {
                self.wrapped(value)
            }
            _ => return Err(expected("an integer", before, self.head, self.names)),
        })
    }
}
