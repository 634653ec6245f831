//! Implicit conversions, and the operators whose meaning differs from `.fgt`'s.

use crate::base::source::Span;
use crate::builtin::Builtin;
use crate::error;
use crate::ir::{Argument, Operator, Rvalue};
use crate::sema::{Checker, Outcome, fail};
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
        if left.ty.0 != right.ty.0 && !operator.is_shift() {
            if let TypeKind::Address(_) = self.builder.module.types.kind(left.ty) {
                return self.offset_address(operator, left, right, span);
            }
            if left.ty.component().0 != right.ty.component().0
                && let Some(scalar) = common_scalar(left.ty, right.ty)
            {
                left = self.builder.convert(left, left.ty.with_scalar(scalar), span)?;
                right = self.builder.convert(right, right.ty.with_scalar(scalar), span)?;
            }
        }
        let help = match operator {
            Add | Subtract | Multiply | Divide | ShiftLeft | ShiftRight | And | Or => "",
            Equal | NotEqual if left.ty != right.ty => "both sides need the same shape",
            Equal | NotEqual if left.ty.is_vector() => {
                let each = self.builder.binary(operator, left, right, span)?;
                return self.call_named(if operator == Equal { "all" } else { "any" }, each, span);
            }
            Less | LessEqual | Greater | GreaterEqual
                if !left.ty.is_scalar() || !right.ty.is_scalar() =>
            {
                "compare vectors with `lessThan` and its like"
            }
            Remainder if left.ty.is_float() => "for floats, write `mod(x, y)`",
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

    /// Calls the built-in function that `.fgt` calls `name`.
    pub(super) fn call_named(
        &mut self,
        name: &str,
        argument: Rvalue,
        span: Span,
    ) -> Outcome<Rvalue> {
        let result = match Builtin::find(name) {
            Some(builtin) => {
                self.builder.call_builtin(builtin, &[Argument::Value(argument)], &[], span)?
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
        let alignment =
            self.c.references.iter().find(|known| known.0 == address.ty).map(|known| known.1);
        let is_offset = matches!(operator, Operator::Add | Operator::Subtract)
            && count.ty.is_scalar()
            && count.ty.is_integer();
        let (&TypeKind::Address(target), Some(alignment), true) =
            (types.kind(address.ty), alignment, is_offset)
        else {
            return fail(error!(
                InvalidOperands,
                span, "only an integer can be added to a buffer reference, or subtracted from it"
            ));
        };
        if types.facts(target.block).is_unsized {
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
        let stride =
            self.builder.filled(Type::U64, Number::Int(used.next_multiple_of(alignment).into()));
        let (count, start) = (
            self.builder.convert(count, Type::U64, span)?,
            self.builder.bitcast(address, Type::U64, span)?,
        );
        let bytes = self.builder.binary(Operator::Multiply, count, stride, span)?;
        let moved = self.builder.binary(operator, start, bytes, span)?;
        Ok(self.builder.bitcast(moved, address.ty, span)?)
    }
}
