//! Numbers with no suffix, which have no type until they meet one.

use super::Term;
use crate::base::source::Span;
use crate::ir::{Operator, Rvalue, eval};
use crate::sema::{Checker, Outcome};
use crate::types::{Number, Type};

/// `condition ? 1 : 2`, which is as open as its numbers.
#[derive(Clone, Copy)]
pub struct Either {
    condition: Rvalue,
    numbers: [Number; 2],
}

/// The type of a literal that meets no other.
pub fn natural_type(number: Number) -> Type {
    match number {
        Number::Int(-0x8000_0000..0x8000_0000) => Type::I32,
        Number::Int(0..=0xFFFF_FFFF) => Type::U32,
        Number::Int(0x8000_0000_0000_0000..) => Type::U64,
        Number::Int(_) => Type::I64,
        Number::Float(_) => Type::F32,
        Number::Bool(_) => Type::BOOL,
    }
}

/// Whether cutting it to 32 bits loses more than the sign, which is all that `~0x80000000` loses.
pub fn is_long(number: Number) -> bool {
    matches!(number, Number::Int(value) if !(-1 << 32..1 << 32).contains(&value))
}

/// An operator on two literals, exactly, if the result is well within range.
fn fold(operator: Operator, left: Number, right: Number) -> Option<Number> {
    let is_small = |value: i128| value.unsigned_abs() <= u64::MAX as u128;
    match (left, right) {
        (Number::Int(first), Number::Int(second)) => {
            let is_safe = match operator {
                Operator::Multiply => first.checked_mul(second).is_some(),
                _ => !operator.is_shift() || (0..63).contains(&second),
            };
            is_safe
                .then(|| eval::binary(operator.on_scalars(), left, right))?
                .filter(|result| is_small(result.as_int()))
        }
        _ => eval::binary(
            operator.on_scalars(),
            Number::Float(left.as_float()),
            Number::Float(right.as_float()),
        ),
    }
}

impl Checker<'_> {
    /// The first number if a scalar `condition` holds, and else the second.
    pub(super) fn either(&mut self, condition: Rvalue, mut numbers: [Number; 2]) -> Term {
        if let [Number::Float(_), _] | [_, Number::Float(_)] = numbers {
            numbers = numbers.map(|number| Number::Float(number.as_float()));
        }
        if let Some(known) = self.builder.number(condition) {
            return Term::Literal(numbers[usize::from(known.as_int() == 0)]);
        }
        self.hlsl.eithers.push(Either { condition, numbers });
        Term::Either(self.hlsl.eithers.len() as u32 - 1)
    }

    /// `left operator right` exactly, if both are literals, or one is and the other is a choice of two.
    pub(super) fn on_literals(
        &mut self,
        operator: Operator,
        left: Term,
        right: Term,
        span: Span,
    ) -> Outcome<Option<Term>> {
        let (at, operands) = match (left, right) {
            (Term::Literal(first), Term::Literal(second)) => {
                return Ok(fold(operator, first, second).map(|result| match result {
                    Number::Bool(holds) => Term::Value(self.builder.bool(holds)),
                    _ => Term::Literal(result),
                }));
            }
            (Term::Either(at), Term::Literal(second)) => {
                (at, self.hlsl.eithers[at as usize].numbers.map(|first| (first, second)))
            }
            (Term::Literal(first), Term::Either(at)) => {
                (at, self.hlsl.eithers[at as usize].numbers.map(|second| (first, second)))
            }
            _ => return Ok(None),
        };
        let [Some(first), Some(second)] =
            operands.map(|(first, second)| fold(operator, first, second))
        else {
            return Ok(None);
        };
        let result = self.either(self.hlsl.eithers[at as usize].condition, [first, second]);
        Ok(Some(match first {
            Number::Bool(_) => Term::Value(self.fetch(result, span)?),
            _ => result,
        }))
    }

    /// `-` or `~` of a literal or of a choice of two.
    pub(super) fn prefix_on_literal(&mut self, symbol: char, term: Term) -> Option<Term> {
        let apply = |number| match (symbol, number) {
            ('-', Number::Float(value)) => Some(Number::Float(-value)),
            ('-', Number::Int(value)) => Some(Number::Int(-value)),
            ('~', Number::Int(value)) => Some(Number::Int(!value)),
            _ => None,
        };
        match term {
            Term::Literal(number) => apply(number).map(Term::Literal),
            Term::Either(at) => {
                let Either { condition, numbers: [first, second] } = self.hlsl.eithers[at as usize];
                Some(self.either(condition, [apply(first)?, apply(second)?]))
            }
            _ => None,
        }
    }

    /// The intrinsic function `name` of literals that meet as a `ty`, if that can be worked out now in 64 bits.
    pub(super) fn call_on_literals(
        &mut self,
        name: &str,
        row: &str,
        terms: &[Term],
        ty: Type,
        span: Span,
    ) -> Option<Term> {
        let wide = match ty {
            Type::F32 => Type::F64,
            Type::U64 => Type::U64,
            _ => Type::I64,
        };
        let mut values = Vec::new();
        for term in terms {
            let &Term::Literal(number) = term else { return None };
            values.push(self.builder.filled(wide, number));
        }
        let before = std::mem::replace(&mut self.builder.constants_only, true);
        let result = self.formula(name, row, &values, span);
        self.builder.constants_only = before;
        match result {
            Ok(Term::Value(value)) if value.ty == wide => {
                self.builder.number(value).map(Term::Literal)
            }
            _ => None,
        }
    }

    /// Of its two numbers, the one that needs the wider type.
    pub(super) fn wider_of(&self, either: u32) -> Number {
        let [first, second] = self.hlsl.eithers[either as usize].numbers;
        let [own, other] =
            [first, second].map(|it| natural_type(it).scalar().map(super::convert::rank));
        if own < other { second } else { first }
    }

    pub(super) fn either_as(&mut self, either: u32, ty: Type, span: Span) -> Outcome<Rvalue> {
        let Either { condition, numbers } = self.hlsl.eithers[either as usize];
        let [first, second] = numbers.map(|number| self.builder.filled(ty, number));
        Ok(self.builder.select(condition, first, second, span)?)
    }
}
