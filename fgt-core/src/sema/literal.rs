//! Literals, and expressions of them alone: exact numbers that take the type their context needs.

use super::ast::Operator;
use super::{Checker, Operand, Outcome, fail};
use crate::base::mapped::Mapped;
use crate::base::source::Span;
use crate::error;
use crate::ir::builder::{MOST_WRITTEN_OUT, mismatch};
use crate::ir::{Rvalue, Value, eval};
use crate::types::{Number, Type};

#[derive(Clone, Copy)]
pub enum Literal {
    /// With the place of a division inside it that dropped a remainder, if there is one.
    Int(i128, Span),
    Float(f64),
    /// A position in `Checker::deferred`.
    Deferred(u32),
}

/// An operation on literals whose result depends on the type, so that it waits for one: `!3` and
/// `1 << n` must serve as a `u32` as well as an `i32`.
pub struct Deferred {
    operation: Operation,
    span: Span,
    is_float: bool,
    is_constant: bool,
    /// Its length, if it is an array.
    length: Option<u32>,
    height: u32,
    /// A division of integers inside it, which may drop a remainder.
    division: Span,
    /// What a constant one came to for each type, in code that cannot run and in code that can.
    /// Constants share their parts, so without this the time could double with each.
    made: [Vec<Rvalue>; 2],
}

#[derive(Clone)]
pub enum Operation {
    Negate(Literal),
    Not(Literal),
    Binary(Operator, Literal, Literal),
    Shift(Operator, Literal, Rvalue),
    Select(Rvalue, Literal, Literal),
    Array(Vec<(Literal, Span)>),
    Repeat(Literal, u32),
}

/// A taller tree takes its default type, which bounds the recursion.
const TALLEST: u32 = 64;

impl Literal {
    pub fn from_number(number: Number) -> Option<Literal> {
        match number {
            Number::Int(value) => Some(Literal::Int(value, Span::NONE)),
            Number::Float(value) => Some(Literal::Float(value)),
            Number::Bool(_) => None,
        }
    }
}

impl Checker<'_> {
    fn deferred(&self, literal: Literal) -> Option<&Deferred> {
        if let Literal::Deferred(position) = literal {
            self.deferred.get(position as usize)
        } else {
            None
        }
    }

    /// The place of a division inside it that drops a remainder, or may.
    pub(super) fn division(&self, literal: Literal) -> Span {
        match literal {
            Literal::Int(_, division) => division,
            _ => self.deferred(literal).map_or(Span::NONE, |deferred| deferred.division),
        }
    }

    /// The same number, with any dropped remainder forgiven.
    pub(super) fn exact(&mut self, literal: Literal) -> Literal {
        match literal {
            Literal::Int(value, _) => return Literal::Int(value, Span::NONE),
            Literal::Deferred(position) => self.deferred[position as usize].division = Span::NONE,
            Literal::Float(_) => {}
        }
        literal
    }

    pub(super) fn is_float(&self, literal: Literal) -> bool {
        matches!(literal, Literal::Float(_))
            || self.deferred(literal).is_some_and(|deferred| deferred.is_float)
    }

    pub(super) fn is_constant(&self, literal: Literal) -> bool {
        self.deferred(literal).is_none_or(|deferred| deferred.is_constant)
    }

    /// The length of an array; `None` for a scalar.
    pub(super) fn shape(&self, literal: Literal) -> Option<u32> {
        self.deferred(literal)?.length
    }

    /// An element of a literal array at a known index, which is a literal too.
    pub(super) fn literal_element(&self, array: Literal, index: Rvalue) -> Option<Literal> {
        let (deferred, position) =
            (self.deferred(array)?, usize::try_from(self.builder.number(index)?.as_int()).ok()?);
        let element = match &deferred.operation {
            Operation::Array(elements) => elements.get(position)?.0,
            Operation::Repeat(element, count) if position < *count as usize => *element,
            _ => return None,
        };
        (self.is_float(element) == deferred.is_float).then_some(element)
    }

    /// Whether the literal is of a kind that can have this type. It may still be out of range.
    pub(super) fn suits(&self, literal: Literal, ty: Type) -> bool {
        let Some(deferred) = self.deferred(literal).filter(|deferred| deferred.length.is_some())
        else {
            return ty.is_scalar() && (ty.is_float() || ty.is_integer() && !self.is_float(literal));
        };
        let types = &self.builder.module.types;
        let Some(array) = types.as_array(ty).filter(|_| types.part_count(ty) == deferred.length)
        else {
            return false;
        };
        let first = match &deferred.operation {
            Operation::Array(elements) => elements[0].0,
            Operation::Repeat(element, _) => *element,
            _ => return false,
        };
        self.suits(first, array.element)
            && (!deferred.is_float
                || types.facts(ty).scalar_set >> crate::types::Scalar::F16 as u16 != 0)
    }

    pub(super) fn describe_literal(&self, literal: Literal) -> &'static str {
        match (self.shape(literal), self.is_float(literal)) {
            (None, false) => "an integer",
            (None, true) => "a float",
            (Some(_), false) => "an array of integers",
            (Some(_), true) => "an array of floats",
        }
    }

    /// The type that it has with no context.
    pub(super) fn default_type(&mut self, literal: Literal, span: Span) -> Outcome<Type> {
        let scalar = if self.is_float(literal) { Type::F32 } else { Type::I32 };
        self.array_of(literal, scalar, span)
    }

    fn array_of(&mut self, literal: Literal, scalar: Type, span: Span) -> Outcome<Type> {
        let (first, length) = match self.deferred(literal).map(|deferred| &deferred.operation) {
            Some(Operation::Array(elements)) => (elements[0].0, elements.len() as u32),
            Some(&Operation::Repeat(element, length)) => (element, length),
            _ => return Ok(scalar),
        };
        let element = self.array_of(first, scalar, span)?;
        Ok(self.builder.array_type(element, length, span)?)
    }

    /// An integer or float literal as a float.
    pub(super) fn float_value(&self, literal: Literal) -> Outcome<f64> {
        match literal {
            Literal::Int(_, division) if !division.is_none() => {
                let error = error!(
                    InexactDivision,
                    division, "this divides integers, but a float is needed"
                )
                .label("the remainder would be dropped");
                let text = self.sources.text(division);
                let first = text.len() - text.trim_start_matches(['(', '-', ' ']).len();
                let (mut count, mut is_decimal) = (0, true);
                while let Some(&byte) = text.as_bytes().get(first + count)
                    && (byte.is_ascii_alphanumeric() || byte == b'_')
                {
                    (count, is_decimal) = (count + 1, is_decimal && byte.is_ascii_digit());
                }
                let has_bits = text.contains(['<', '>', '&', '|', '^', '!']);
                fail(if count > 0 && is_decimal && !has_bits && text.len() < 80 {
                    error.suggest(
                        "divide floats",
                        division,
                        &format!("{}.0{}", &text[..first + count], &text[first + count..]),
                    )
                } else {
                    error.help("convert an operand to divide floats, as in `f32(a) / b`")
                })
            }
            Literal::Int(value, _) => Ok(value as f64),
            Literal::Float(value) => Ok(value),
            Literal::Deferred(_) => Err(super::REPORTED),
        }
    }

    /// The literal as a value of type `ty`.
    pub(super) fn materialize(
        &mut self,
        literal: Literal,
        ty: Type,
        span: Span,
    ) -> Outcome<Rvalue> {
        let number = match literal {
            Literal::Float(value) if ty.is_scalar() && ty.is_float() => Number::Float(value),
            Literal::Int(value, _) if self.suits(literal, ty) => {
                if ty.is_float() {
                    self.float_value(literal)?;
                }
                Number::Int(value)
            }
            Literal::Deferred(position) if self.suits(literal, ty) => {
                return self.materialize_deferred(position as usize, ty);
            }
            _ => {
                let found = match self.shape(literal) {
                    Some(length) => {
                        format!("{}, of length {length}", self.describe_literal(literal))
                    }
                    None => self.describe_literal(literal).to_owned(),
                };
                let error = mismatch(&self.builder.quote(ty), &found, span);
                return fail(if self.shape(literal).is_none() {
                    self.suggest_conversion(error, Type::F32, ty, span)
                } else {
                    error
                });
            }
        };
        Ok(self.builder.constant(ty, number, span)?)
    }

    fn materialize_deferred(&mut self, position: usize, ty: Type) -> Outcome<Rvalue> {
        let reachable = usize::from(self.builder.is_reachable());
        let Deferred { is_constant, ref made, .. } = self.deferred[position];
        if let Some(&made) = made[reachable].iter().find(|made| made.ty == ty) {
            return Ok(made);
        }
        // A constant stays one, so that it is good in any block.
        let before = self.builder.constants_only;
        self.builder.constants_only |= is_constant;
        let value = self.perform_deferred(position, ty);
        self.builder.constants_only = before;
        if let Ok(value @ Rvalue { value: Value::Const(_), .. }) = value {
            self.deferred[position].made[reachable].push(value);
        }
        value
    }

    fn perform_deferred(&mut self, position: usize, ty: Type) -> Outcome<Rvalue> {
        let Deferred { span, is_float, length, division, .. } = self.deferred[position];
        let element = self.builder.module.types.part(ty, 0).unwrap_or(ty);
        Ok(match self.deferred[position].operation.clone() {
            Operation::Select(condition, first, second) => {
                let (first, second) =
                    (self.materialize(first, ty, span)?, self.materialize(second, ty, span)?);
                self.builder.select(condition, first, second, span)?
            }
            // Integers are computed as integers, and only then become a float.
            _ if ty.is_float() && !is_float && length.is_none() => {
                self.float_value(Literal::Int(0, division))?;
                let whole = self.materialize_deferred(position, Type::I32)?;
                self.builder.convert(whole, ty, span)?
            }
            Operation::Negate(operand) => {
                let operand = self.materialize(operand, ty, span)?;
                self.builder.negate(operand, span)?
            }
            Operation::Not(operand) => {
                let operand = self.materialize(operand, ty, span)?;
                self.builder.not(operand, span)?
            }
            Operation::Binary(operator, left, right) => {
                let (left, right) =
                    (self.materialize(left, ty, span)?, self.materialize(right, ty, span)?);
                self.builder.binary(operator, left, right, span)?
            }
            Operation::Shift(operator, left, amount) => {
                let left = self.materialize(left, ty, span)?;
                self.builder.binary(operator, left, amount, span)?
            }
            Operation::Array(elements) => {
                let mut parts = Vec::with_capacity(elements.len());
                for (literal, span) in elements {
                    parts.push(self.materialize(literal, element, span)?);
                }
                self.builder.construct(ty, &parts, span)?
            }
            Operation::Repeat(literal, count) => {
                let element = self.materialize(literal, element, span)?;
                self.builder.repeat(element, count, span)?
            }
        })
    }

    pub(super) fn defer(&mut self, operation: Operation, span: Span) -> Outcome<Operand> {
        let (parts, typed, length) = match operation {
            Operation::Negate(operand) | Operation::Not(operand) => (vec![operand], None, None),
            Operation::Binary(_, left, right) => (vec![left, right], None, None),
            Operation::Shift(_, left, amount) => (vec![left], Some(amount), None),
            Operation::Select(condition, first, second) => {
                (vec![first, second], Some(condition), None)
            }
            Operation::Array(ref elements) => {
                (elements.mapped(|element| element.0), None, Some(elements.len() as u32))
            }
            Operation::Repeat(element, count) => (vec![element], None, Some(count)),
        };
        let (mut is_float, mut is_constant, mut height, mut has_array) = (false, true, 0, false);
        let mut division =
            if let Operation::Binary(Operator::Divide, ..) = operation { span } else { Span::NONE };
        for literal in parts {
            if division.is_none() {
                division = self.division(literal);
            }
            is_float |= self.is_float(literal);
            is_constant &= self.is_constant(literal);
            has_array |= self.shape(literal).is_some();
            height = height.max(self.deferred(literal).map_or(0, |deferred| deferred.height + 1));
        }
        if has_array && length.is_none() {
            return fail(error!(InvalidOperands, span, "this operation takes scalars, not arrays"));
        }
        // In a function, a long repeat is left to a loop.
        is_constant &= self.builder.constants_only
            || !matches!(operation, Operation::Repeat(_, count) if count > MOST_WRITTEN_OUT);
        is_constant &= typed.is_none_or(|typed| matches!(typed.value, Value::Const(_)));
        let literal = Literal::Deferred(self.deferred.len() as u32);
        self.deferred.push(Deferred {
            operation,
            span,
            is_float,
            is_constant,
            length,
            height,
            division,
            made: [Vec::new(), Vec::new()],
        });
        if height >= TALLEST {
            return self.value_of(Operand::Literal(literal), span).map(Operand::Value);
        }
        Ok(Operand::Literal(literal))
    }

    /// `left operator right` for two literals.
    pub(super) fn literal_binary(
        &mut self,
        operator: Operator,
        left: Literal,
        right: Literal,
        span: Span,
    ) -> Outcome<Operand> {
        let op = operator.on_scalars();
        let (result, division) = match (left, right) {
            (Literal::Deferred(_), _) | (_, Literal::Deferred(_)) => {
                return self.deferred_binary(operator, left, right, span);
            }
            (Literal::Int(a, first), Literal::Int(b, second)) => {
                let is_inexact = operator == Operator::Divide && b != 0 && a % b != 0;
                let division = [first, second, if is_inexact { span } else { Span::NONE }]
                    .into_iter()
                    .find(|span| !span.is_none());
                (Some(Number::Int(self.integer_binary(operator, a, b, span)?)), division)
            }
            _ => (
                eval::binary(
                    op,
                    Number::Float(self.float_value(left)?),
                    Number::Float(self.float_value(right)?),
                ),
                None,
            ),
        };
        match result {
            Some(truth) if op.is_comparison() => {
                Ok(Operand::Value(self.builder.bool(truth.as_int() != 0)))
            }
            // Only a division by zero asks for an infinity.
            Some(Number::Float(value))
                if value.is_infinite()
                    && self.builder.is_reachable()
                    && self.float_value(left)?.is_finite()
                    && self.float_value(right)?.is_normal() =>
            {
                fail(error!(LiteralOutOfRange, span, "this float is too large for any type"))
            }
            Some(Number::Float(value)) => Ok(Operand::Literal(Literal::Float(value))),
            Some(number) => {
                Ok(Operand::Literal(Literal::Int(number.as_int(), division.unwrap_or(Span::NONE))))
            }
            None => fail(error!(
                InvalidOperands,
                span,
                "cannot apply `{}` to a float",
                operator.symbol()
            )),
        }
    }

    fn integer_binary(
        &self,
        operator: Operator,
        left: i128,
        right: i128,
        span: Span,
    ) -> Outcome<i128> {
        /// Far past every type, and small enough that no sum or difference overflows.
        const LARGEST: f64 = (1u128 << 120) as f64;
        let size = match operator {
            Operator::Multiply => left as f64 * right as f64,
            Operator::ShiftLeft => left as f64 * (1u128 << right.clamp(0, 127)) as f64,
            _ => 0.0,
        };
        match eval::binary(operator.on_scalars(), Number::Int(left), Number::Int(right))
            .map(Number::as_int)
        {
            Some(result) if size.abs() <= LARGEST && (result as f64).abs() <= LARGEST => Ok(result),
            _ if !self.builder.is_reachable() => Ok(1),
            Some(_) => {
                fail(error!(LiteralOutOfRange, span, "this integer is too large for any type"))
            }
            None if operator.is_shift() => {
                fail(error!(UndefinedArithmetic, span, "this shift is out of range"))
            }
            None => fail(error!(UndefinedArithmetic, span, "this divides by zero")),
        }
    }

    fn deferred_binary(
        &mut self,
        operator: Operator,
        left: Literal,
        right: Literal,
        span: Span,
    ) -> Outcome<Operand> {
        if operator.is_shift() {
            let amount = self.value_of(Operand::Literal(right), span)?;
            return self.defer(Operation::Shift(operator, left, amount), span);
        }
        if !operator.on_scalars().is_comparison() {
            return self.defer(Operation::Binary(operator, left, right), span);
        }
        let ty = self.default_type(if self.is_float(right) { right } else { left }, span)?;
        let (left, right) = (self.materialize(left, ty, span)?, self.materialize(right, ty, span)?);
        Ok(Operand::Value(self.builder.binary(operator, left, right, span)?))
    }
}
