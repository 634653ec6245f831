//! The digits of scalar `float` constants. glslang holds them as doubles until they are used, so
//! shaders count on `H * H / (K * K)` not underflowing, and on `double(0.1)` being a tenth.
//!
//! The IR has each constant rounded. An operation is done as `double` only if the digits of all its
//! operands are known, or if `float` lacks the range: a rounded 0.7 times 10 would be less than 7,
//! which neither way gives.

use super::ast::CExpr;
use crate::base::hash::NumberMap;
use crate::builtin::{self, Form};
use crate::ir::{Operator, Rvalue, Value, eval};
use crate::sema::ast::{ExprId, ExprKind};
use crate::sema::call::Arguments;
use crate::sema::scope::Meaning;
use crate::sema::{Checker, Operand};
use crate::types::{Number, Scalar, Type};

/// The values of operations and calls, by their last operands, and of names, by their bindings inverted.
#[derive(Default)]
pub struct Unrounded {
    positions: NumberMap,
    values: Vec<f64>,
    pub has_narrow_literals: bool,
}

impl Unrounded {
    fn keep(&mut self, key: u32, value: Option<f64>) {
        *self.positions.entry(key) = value.map(|_| self.values.len() as u32);
        self.values.extend(value);
    }

    fn get(&mut self, key: u32) -> Option<f64> {
        Some(self.values[(*self.positions.entry(key))? as usize])
    }
}

/// Whether a `float` holds the number with all of its own precision.
fn is_in_range(number: Number) -> bool {
    number.as_float() == 0.0 || (number.as_float() as f32).is_normal()
}

impl Checker<'_> {
    /// `operand`, the value of `expr`, if it is a known `float`, `int` or `uint`; and whether that
    /// is all its digits.
    fn digits(&mut self, operand: Operand, mut expr: ExprId) -> Option<(f64, bool)> {
        let Operand::Value(value @ Rvalue { ty: Type::F32 | Type::I32 | Type::U32, .. }) = operand
        else {
            return None;
        };
        let rounded = match self.builder.number(value).filter(|_| self.is_c())? {
            Number::Float(rounded) => rounded,
            integer => return Some((integer.as_float(), true)),
        };
        while let ExprKind::Negate(inner) | ExprKind::C(CExpr::Plus(inner)) = self.expr(expr).kind {
            expr = inner;
        }
        let kept = match &self.expr(expr).kind {
            ExprKind::C(CExpr::Number(..))
                if self.c.unrounded.has_narrow_literals && !(rounded as f32).is_normal() =>
            {
                Some(rounded)
            }
            ExprKind::C(CExpr::Number(scalar, digits)) => Some(digits.value(*scalar).as_float()),
            ExprKind::Binary(_, _, right) => self.c.unrounded.get(right.0),
            ExprKind::Call(_, arguments) if let [.., last] = &arguments[..] => {
                self.c.unrounded.get(last.value.0)
            }
            ExprKind::Name(name) if let Some(at) = self.find(name.symbol) => {
                match self.bindings[at as usize].meaning {
                    // Only a `float` replaces what an earlier binding has left at its position.
                    Meaning::Operand(Operand::Value(own)) if own.ty != Type::F32 => {
                        self.builder.number(own).map(Number::as_float)
                    }
                    _ => self.c.unrounded.get(!at),
                }
            }
            _ => None,
        };
        Some(match kept {
            Some(kept) if kept.copysign(rounded) as f32 == rounded as f32 => {
                (kept.copysign(rounded), true)
            }
            _ => (rounded, false),
        })
    }

    /// The same, only if it has all its digits.
    fn unrounded(&mut self, operand: Operand, expr: ExprId) -> Option<f64> {
        let (value, true) = self.digits(operand, expr)? else { return None };
        Some(value)
    }

    /// Keeps the digits of the constant that is bound next, whose `value` is that of `expr`.
    pub(super) fn keep_digits(&mut self, value: Rvalue, expr: ExprId) {
        if value.ty == Type::F32 {
            let kept = self.unrounded(Operand::Value(value), expr);
            self.c.unrounded.keep(!(self.bindings.len() as u32), kept);
        }
    }

    /// The result of arithmetic on two such constants, or of comparing them, if one is a `float`.
    #[inline(always)]
    pub(in crate::sema) fn folded(
        &mut self,
        operator: Operator,
        left: (Operand, ExprId),
        right: (Operand, ExprId),
    ) -> Option<Operand> {
        let (
            Operand::Value(Rvalue { value: Value::Const(_), ty: first, .. }),
            Operand::Value(Rvalue { value: Value::Const(_), ty: second, .. }),
        ) = (left.0, right.0)
        else {
            return None;
        };
        if first != Type::F32 && second != Type::F32 || operator == Operator::Remainder {
            return None;
        }
        let ((x, is_x_whole), (y, is_y_whole)) =
            (self.digits(left.0, left.1)?, self.digits(right.0, right.1)?);
        let (x, y) = (Number::Float(x), Number::Float(y));
        let result = eval::binary(operator.on_scalars(), x, y)?;
        let is_for_float = !(is_x_whole && is_y_whole) && is_in_range(x) && is_in_range(y);
        self.double_result(result, right.1, is_for_float)
    }

    /// The result of a built-in function that takes such constants as `float`s and gives one.
    pub(super) fn folded_call(&mut self, form: Form, arguments: &Arguments) -> Option<Operand> {
        let (mut inputs, mut is_whole, mut fits) = (Vec::new(), true, true);
        for at in 0..arguments.written.len() {
            let (value, is_all) =
                self.digits(arguments.operands[at], arguments.written[at].value)?;
            inputs.push(vec![Number::Float(value)]);
            (is_whole, fits) = (is_whole && is_all, fits && is_in_range(Number::Float(value)));
        }
        let [result @ Number::Float(_)] = builtin::fold(form, Type::F64, &inputs)?[..] else {
            return None;
        };
        self.double_result(result, arguments.written.last()?.value, !is_whole && fits)
    }

    /// The `result` of an operation whose `last` operand that is, unless it is undefined, or the
    /// operands are for `float` arithmetic and it is too.
    fn double_result(
        &mut self,
        result: Number,
        last: ExprId,
        is_for_float: bool,
    ) -> Option<Operand> {
        let ty = match result {
            _ if is_for_float && is_in_range(result) => return None,
            Number::Float(value) if !value.is_finite() => return None,
            Number::Float(value) => {
                self.c.unrounded.keep(last.0, Some(value));
                Type::F32
            }
            _ => Type::BOOL,
        };
        Some(Operand::Value(self.builder.filled(ty, result)))
    }

    /// `operand`, the value of `expr`, on its way to becoming a `ty` or meeting one.
    #[inline(always)]
    pub(in crate::sema) fn widened(
        &mut self,
        operand: Operand,
        expr: ExprId,
        ty: Option<Type>,
    ) -> Operand {
        match ty {
            Some(ty) if ty.is_numeric() && ty.component().0 == Type::F64.0 => {
                self.with_all_digits(operand, expr, ty)
            }
            _ => operand,
        }
    }

    /// `operand`, the value of `expr`, as an argument of a constructor of `ty`.
    #[inline(always)]
    pub(in crate::sema) fn with_all_digits(
        &mut self,
        operand: Operand,
        expr: ExprId,
        ty: Type,
    ) -> Operand {
        let Operand::Value(Rvalue { value: Value::Const(_), ty: from, .. }) = operand else {
            return operand;
        };
        if ty == Type::F32
            && let Some(kept) = self.unrounded(operand, expr)
        {
            self.c.unrounded.keep(expr.0, Some(kept));
        } else if let (Type::F32, Some(to)) = (from, ty.scalar())
            && (!to.is_float() || to == Scalar::F64)
            && let Some(kept) = self.unrounded(operand, expr)
            && let Some(number) = eval::convertible(Number::Float(kept), to)
        {
            return Operand::Value(self.builder.filled(Type::of(to), number));
        }
        operand
    }
}
