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

/// An operator on two literals, exactly, if the result is well within range.
pub fn fold(operator: Operator, left: Number, right: Number) -> Option<Number> {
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
