//! The digits of scalar `float` constants. glslang holds them as doubles until they are used, so
//! shaders count on `H * H / (K * K)` not underflowing, and on `double(0.1)` being a tenth.
//!
//! The IR has each constant rounded. Arithmetic is done as `double` only if the digits of both
//! operands are known: a rounded 0.7 times 10 would be less than 7, which neither way gives.

use super::ast::CExpr;
use crate::base::hash::NumberMap;
use crate::ir::{Operator, Rvalue, Value, eval};
use crate::sema::ast::{ExprId, ExprKind};
use crate::sema::{Checker, Operand};
use crate::types::{Number, Scalar, Type};

/// The values of operations, by their right operands, and of names, by their bindings inverted.
#[derive(Default)]
pub struct Unrounded {
    positions: NumberMap,
    values: Vec<f64>,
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

impl Checker<'_> {
    /// `operand`, the value of `expr`, if it is a `float` whose digits are known, or an integer.
    fn unrounded(&mut self, operand: Operand, mut expr: ExprId) -> Option<f64> {
        let Operand::Value(value @ Rvalue { ty: Type::F32 | Type::I32 | Type::U32, .. }) = operand
        else {
            return None;
        };
        let rounded = match self.builder.number(value).filter(|_| self.is_c())? {
            Number::Float(rounded) => rounded,
            integer => return Some(integer.as_float()),
        };
        while let ExprKind::Negate(inner) = self.expr(expr).kind {
            expr = inner;
        }
        let kept = match self.expr(expr).kind {
            ExprKind::C(CExpr::Number(scalar, digits)) => Some(digits.value(scalar).as_float()),
            ExprKind::Binary(_, _, right) => self.c.unrounded.get(right.0),
            ExprKind::Name(name) => self.find(name.symbol).and_then(|at| self.c.unrounded.get(!at)),
            _ => None,
        };
        kept.map(|kept| kept.copysign(rounded)).filter(|&kept| kept as f32 == rounded as f32)
    }

    /// Keeps the digits of the constant that is bound next, whose `value` is that of `expr`.
    pub(super) fn keep_digits(&mut self, value: Rvalue, expr: ExprId) {
        if value.ty == Type::F32 {
            let kept = self.unrounded(Operand::Value(value), expr);
            self.c.unrounded.keep(!(self.bindings.len() as u32), kept);
        }
    }

    /// The result of arithmetic on two such constants, if it is a `float` and is defined.
    #[inline(always)]
    pub(in crate::sema) fn folded(
        &mut self,
        operator: Operator,
        left: (Operand, ExprId),
        right: (Operand, ExprId),
    ) -> Option<Operand> {
        use Operator::{Add, Divide, Multiply, Subtract};
        let (
            Operand::Value(Rvalue { value: Value::Const(_), ty: first, .. }),
            Operand::Value(Rvalue { value: Value::Const(_), ty: second, .. }),
            Add | Subtract | Multiply | Divide,
        ) = (left.0, right.0, operator)
        else {
            return None;
        };
        if first != Type::F32 && second != Type::F32 {
            return None;
        }
        let (x, y) = (self.unrounded(left.0, left.1)?, self.unrounded(right.0, right.1)?);
        let result = eval::binary(operator.on_scalars(), Number::Float(x), Number::Float(y))
            .filter(|result| result.as_float().is_finite())?;
        self.c.unrounded.keep(right.1.0, Some(result.as_float()));
        Some(Operand::Value(self.builder.filled(Type::F32, result)))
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
        if let Operand::Value(Rvalue { value: Value::Const(_), ty: Type::F32, .. }) = operand
            && let Some(to) = ty.scalar().filter(|&to| to.is_integer() || to == Scalar::F64)
            && let Some(kept) = self.unrounded(operand, expr)
            && let Some(number) = eval::convertible(Number::Float(kept), to)
        {
            return Operand::Value(self.builder.filled(Type::of(to), number));
        }
        operand
    }
}
