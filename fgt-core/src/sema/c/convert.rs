//! Implicit conversions, and the operators whose meaning differs from `.fgt`'s.

use crate::base::mapped::Mapped;
use crate::base::source::Span;
use crate::builtin::Builtin;
use crate::error;
use crate::ir::{Argument, BinaryOp, Op, Operator, Rvalue};

use crate::sema::{Checker, Operand, Outcome, fail};
use crate::types::{Number, Scalar, Type, TypeKind};

/// How far `from` is from `to`, if it converts by itself. Overloads are chosen by the least sum.
pub fn scalar_distance(from: Scalar, to: Scalar) -> Option<u32> {
    let (narrow, wide) = (from.bits(), to.bits());
    let steps = wide.ilog2().checked_sub(narrow.ilog2())?;
    match (from.is_integer(), to.is_integer()) {
        _ if from == to => Some(0),
        _ if from == Scalar::Bool || to == Scalar::Bool => None,
        // Small integers are promoted to `int`, and `float` to `double`, before anything else.
        (true, true) if to == Scalar::I32 && steps > 0 => Some(1),
        (true, true) if from.is_signed() == to.is_signed() => Some(2 + steps),
        (true, true) if from.is_signed() || steps > 0 => Some(8 + steps),
        (true, false) => Some(16 + steps),
        (false, false) => Some(steps),
        _ => None,
    }
}

pub fn distance(from: Type, to: Type) -> Option<u32> {
    let (first, second) = (from.scalar()?, to.scalar()?);
    (from.with_scalar(second) == to).then(|| scalar_distance(first, second))?
}

/// The scalar that two operands are both converted to.
pub fn common_scalar(left: Type, right: Type) -> Option<Scalar> {
    let (left, right) = (left.scalar()?, right.scalar()?);
    [left, right, Scalar::F32, Scalar::F64]
        .into_iter()
        .find(|&to| scalar_distance(left, to).is_some() && scalar_distance(right, to).is_some())
}

impl Checker<'_> {
    pub(in crate::sema) fn c_binary(
        &mut self,
        operator: Operator,
        mut left: Rvalue,
        mut right: Rvalue,
        span: Span,
    ) -> Outcome<Rvalue> {
        use Operator::*;
        if !left.ty.is_numeric() || !right.ty.is_numeric() {
            let types = &self.builder.module.types;
            match (types.kind(left.ty), types.kind(right.ty)) {
                (TypeKind::Cooperative(_), _) | (_, TypeKind::Cooperative(_)) => {
                    return self.cooperative_binary(operator, left, right, span);
                }
                (TypeKind::Address(_), _) => {
                    return self.offset_address(operator, left, right, span);
                }
                (_, TypeKind::Address(_)) if operator == Add => {
                    return self.offset_address(operator, right, left, span);
                }
                _ => {}
            }
        }
        if left.ty.component().0 != right.ty.component().0
            && !operator.is_shift()
            && let Some(scalar) = common_scalar(left.ty, right.ty)
        {
            left = self.builder.convert(left, left.ty.with_scalar(scalar), span)?;
            right = self.builder.convert(right, right.ty.with_scalar(scalar), span)?;
        }
        let help = match operator {
            ShiftLeft | ShiftRight if left.ty.is_scalar() && right.ty.is_vector() => {
                "a scalar can only be shifted by a scalar"
            }
            Add | Subtract | Multiply | Divide | ShiftLeft | ShiftRight | And | Or => "",
            Equal | NotEqual if left.ty != right.ty => "both sides need the same shape",
            Equal | NotEqual if left.ty.is_vector() => {
                let each = self.builder.binary(operator, left, right, span)?;
                return self.call_named(
                    if operator == Equal { "all" } else { "any" },
                    &[each],
                    span,
                );
            }
            Less | LessEqual | Greater | GreaterEqual
                if !left.ty.is_scalar() || !right.ty.is_scalar() =>
            {
                "compare vectors with `lessThan` and its like"
            }
            Remainder if left.ty.is_float() => "for floats, write `mod(x, y)`",
            // glslang folds constants as C does, and leaves the rest to `OpSMod`.
            Remainder
                if left.ty.is_signed()
                    && right.ty.component() == left.ty.component()
                    && self.builder.known(left).and(self.builder.known(right)).is_none() =>
            {
                let (first, second) = (
                    self.builder.splat(left, right.ty.rows(), span)?,
                    self.builder.splat(right, left.ty.rows(), span)?,
                );
                if first.ty == second.ty {
                    return Ok(self.builder.compute(
                        Op::Binary(BinaryOp::Modulo),
                        first.ty,
                        &[first, second],
                        span,
                    )?);
                }
                ""
            }
            BitAnd | BitOr | BitXor if left.ty.is_bool() => "for `bool`, write `&&`, `||` or `^^`",
            _ => "",
        };
        if !help.is_empty() {
            return fail(
                error!(InvalidOperands, span, "cannot apply `{}` here", operator.symbol())
                    .help(help),
            );
        }
        Ok(self.builder.binary(operator, left, right, span)?)
    }

    /// Gives the arms of an open `?:` their common type, each inside its own branch.
    pub(in crate::sema) fn convert_arms(&mut self, arms: &mut [Option<(Operand, Span)>]) {
        let types = arms.iter().flatten().filter_map(|arm| arm.0.ty());
        let common = types.reduce(|first, next| {
            common_scalar(first, next).map_or(first, |scalar| first.with_scalar(scalar))
        });
        for (back, arm) in arms.iter_mut().rev().enumerate().skip(1) {
            if let (&mut Some((Operand::Value(value), span)), Some(ty)) = (&mut *arm, common)
                && value.ty != ty
                && distance(value.ty, ty).is_some()
            {
                let converted = self.builder.convert_in_branch(back, value, ty, span);
                *arm = self
                    .recover(converted.map_err(Into::into))
                    .map(|value| (Operand::Value(value), span));
            }
        }
    }

    /// Calls the built-in function that `.fgt` calls `name`.
    pub(super) fn call_named(
        &mut self,
        name: &str,
        arguments: &[Rvalue],
        span: Span,
    ) -> Outcome<Rvalue> {
        let result = match Builtin::find(name) {
            Some(builtin) => {
                let arguments: Vec<_> = arguments.mapped(|&value| Argument::Value(value));
                self.builder.call_builtin(builtin, &arguments, &[], span)?
            }
            None => None,
        };
        result.ok_or(crate::sema::REPORTED)
    }

    /// `reference + count`, which counts in whole blocks, each padded to the reference's alignment.
    pub(in crate::sema) fn offset_address(
        &mut self,
        operator: Operator,
        address: Rvalue,
        count: Rvalue,
        span: Span,
    ) -> Outcome<Rvalue> {
        let types = &mut self.builder.module.types;
        let is_offset = matches!(operator, Operator::Add | Operator::Subtract)
            && count.ty.is_scalar()
            && count.ty.is_integer();
        let is_distance = operator == Operator::Subtract && count.ty == address.ty;
        let (&TypeKind::Address(target), true) = (types.kind(address.ty), is_offset || is_distance)
        else {
            return fail(error!(
                InvalidOperands,
                span, "only an integer can be added to a buffer reference, or subtracted from it"
            ));
        };
        if target.block == Type::VOID || types.facts(target.block).is_unsized {
            return fail(error!(
                InvalidOperands,
                span, "the block that this points to has no fixed size"
            ));
        }
        let size = types.lay_out(types.logical(target.block), target.layout, false, span)?;
        let end = types.as_struct(size.ty).and_then(|block| block.members.last().cloned());
        let used = match end {
            Some(last) => {
                last.offset.unwrap_or(0)
                    + types.lay_out(last.ty, target.layout, last.row_major, span)?.size
            }
            None => size.size,
        };
        let stride = self
            .builder
            .filled(Type::U64, Number::Int(used.next_multiple_of(target.alignment.max(1)).into()));
        if is_distance {
            let (end, start) = (
                self.builder.bitcast(address, Type::U64, span)?,
                self.builder.bitcast(count, Type::U64, span)?,
            );
            let bytes = self.builder.binary(operator, end, start, span)?;
            let (bytes, stride) = (
                self.builder.convert(bytes, Type::I64, span)?,
                self.builder.convert(stride, Type::I64, span)?,
            );
            return Ok(self.builder.binary(Operator::Divide, bytes, stride, span)?);
        }
        let (count, start) = (
            self.builder.convert(count, Type::U64, span)?,
            self.builder.bitcast(address, Type::U64, span)?,
        );
        let bytes = self.builder.binary(Operator::Multiply, count, stride, span)?;
        let moved = self.builder.binary(operator, start, bytes, span)?;
        Ok(self.builder.bitcast(moved, address.ty, span)?)
    }
}
