//! The types that each operation takes and gives, for instructions and derived constants alike.

use super::broken;
use crate::base::diagnostic::Diagnostic;
use crate::base::limit;
use crate::base::source::Span;
use crate::ir::{BinaryOp, Module, Op, Swizzle};
use crate::types::{Image, Length, Scalar, Space, Type, TypeKind, Types};

/// Whether `op` gives `ty` from these operands. It is false for an operation whose types depend on
/// more than that, as those of `Access`, calls and control flow do.
#[inline]
pub fn fits(types: &Types, op: Op, ty: Type, operands: &[Type]) -> bool {
    // These three are most instructions, and are worth having in the caller's loop.
    match (op, operands) {
        (Op::Binary(operator), &[left, right]) => binary(operator, ty, left, right),
        (Op::Load, &[pointer]) => {
            pointer.is_pointer() && pointer.pointee().0 == ty.0 && is_value(types, ty)
        }
        (Op::Store, &[pointer, value]) => {
            matches!(pointer.space(), Some(space) if !space.is_read_only())
                && ty.0 == Type::VOID.0
                && pointer.pointee().0 == value.0
                && is_data(types, value)
        }
        _ => other_fits(types, op, ty, operands),
    }
}

fn other_fits(types: &Types, op: Op, ty: Type, operands: &[Type]) -> bool {
    match (op, operands) {
        (Op::ArrayLength, &[pointer]) => {
            let Some(array) = types.as_array(pointer.pointee()) else { return false };
            let counted = match pointer.space() {
                Some(Space::Storage) => array.stride.is_some(),
                space => matches!(space, Some(Space::Input | Space::Output)),
            };
            let is_specialized =
                pointer.is_pointer() && matches!(array.length, Length::Specialized(_));
            (is_specialized || counted && array.length == Length::Runtime) && ty == Type::U32
        }
        (Op::Dereference, &[address]) => {
            matches!(types.kind(address), TypeKind::Address(a) if a.block.pointer(Space::Physical) == ty)
        }
        (Op::Negate, &[value]) => value.0 == ty.0 && is_number(ty),
        (Op::Not, &[value]) => value.0 == ty.0 && (ty.is_integer() || ty.is_bool()),
        (Op::Convert, &[value]) => value.0 != ty.0 && same_length(value, ty),
        (Op::Bitcast, &[value]) => value != ty && bitcast(types, value, ty),
        (Op::Relayout, &[value]) => {
            value != ty
                && !ty.is_numeric()
                && is_data(types, ty)
                && is_data(types, value)
                && types.logical(value) == types.logical(ty)
        }
        (Op::NonUniform, &[value]) => value == ty && is_data(types, ty),
        (Op::Select, &[condition, if_true, if_false]) => {
            condition.is_bool()
                && same_length(condition, ty)
                && if_true.0 == ty.0
                && if_false.0 == ty.0
        }
        (Op::Construct, _) => construct(types, ty, operands),
        (Op::Extract(position), &[whole]) => is_part(types, whole, position, ty),
        (Op::Insert(position), &[whole, part]) => {
            whole.0 == ty.0 && is_part(types, whole, position, part)
        }
        (Op::ExtractDynamic, &[vector, index]) => {
            vector.is_vector() && vector.component().0 == ty.0 && is_index(index)
        }
        (Op::Shuffle(swizzle), &[first, second]) => shuffle(swizzle, ty, first, second),
        (Op::Builtin(form), _) => crate::builtin::check(types, form, operands, ty),
        _ => false,
    }
}

/// The error for operands that do not fit.
pub fn misfit(module: &Module, op: Op, ty: Type, operands: &[Type], span: Span) -> Box<Diagnostic> {
    let mut message = format!("`{}` cannot give {} from ", op.name(), describe(module, ty));
    for (position, &operand) in operands.iter().enumerate() {
        if position == 8 {
            message += ", …";
            break;
        }
        message += if position == 0 { "" } else { ", " };
        message += &describe(module, operand);
    }
    if operands.is_empty() {
        message += "no operands";
    }
    broken(span, &message).note(rule(op))
}

/// A type in a message. Unlike `Module::type_name`, it shows what only the IR tells apart.
pub fn describe(module: &Module, ty: Type) -> String {
    if ty == Type::VOID {
        return "nothing".into();
    }
    let pointer = if ty.is_pointer() { "a pointer to " } else { "" };
    let laid_out =
        if module.types.logical(ty.pointee()) == ty.pointee() { "" } else { "laid-out " };
    format!("{pointer}{laid_out}`{}`", module.type_name(ty))
}

fn rule(op: Op) -> &'static str {
    use BinaryOp::*;
    match op {
        Op::Load => "it takes a pointer to sized data or to one resource, and gives that",
        Op::Store => "it takes a pointer to writable memory, and data of exactly that type",
        Op::Access => {
            "it takes a pointer and an `i32` or `u32`, for a struct a known constant, and gives a \
             pointer to that part"
        }
        Op::ArrayLength => "it takes a pointer to a `[T]` in a buffer, input or output",
        Op::Dereference => "it takes an address, and gives a physical pointer to its block",
        Op::Negate => "it keeps the type of a scalar or vector of numbers",
        Op::Not | Op::Binary(And | Or | Xor) => "it keeps one type of integers or `bool`",
        Op::Binary(Add | Subtract | Multiply | Divide) => {
            "it keeps one type, a scalar or vector of numbers"
        }
        Op::Binary(Remainder) => "it keeps one type of unsigned integers or floats",
        Op::Binary(Modulo) => "it keeps one type of signed integers",
        Op::Binary(ShiftLeft | ShiftRight) => "it takes integers, and an integer amount for each",
        Op::Binary(Scale) => "it takes a vector or matrix of floats, and its scalar",
        Op::Binary(MatrixProduct) => "it multiplies matrices and vectors of floats whose sizes fit",
        Op::Binary(_) => "it compares scalars or vectors of one type, giving a `bool` for each",
        Op::Convert => "it gives a scalar or vector of the same length, with another scalar",
        Op::Bitcast => "it gives another type of numbers or addresses with as many bits",
        Op::Relayout => "it gives the same array or struct under another layout",
        Op::NonUniform => "it keeps the type of its data",
        Op::Select => "it takes a `bool` for each component, and two values of the result's type",
        Op::Construct => "it takes each part of the result, in order",
        Op::Extract(_) | Op::Insert(_) => "the part must exist, and have exactly that type",
        Op::ExtractDynamic => "it takes a vector and an `i32` or `u32`",
        Op::Shuffle(_) => "it picks components that exist from two vectors of the result's scalar",
        Op::Call(_) => "the arguments and the result have exactly the types that the function has",
        Op::Builtin(_) => "the arguments and the result have the types of the signature named",
        Op::If(_) => "it takes a `bool`",
        Op::Switch(_) => "it takes an `i32` or `u32`",
        Op::Loop(_) => "it takes the first value of each parameter of its body",
        _ => "it takes one value for each result or parameter of the place that it goes to",
    }
}

/// Sized data, which an array of buffers is not: that is an array of descriptors.
#[inline(always)]
pub fn is_data(types: &Types, ty: Type) -> bool {
    ty.is_numeric() || types.is_data(ty) && !is_buffer_array(types, ty)
}

pub fn is_buffer_array(types: &Types, ty: Type) -> bool {
    let TypeKind::Array(array) = types.kind(ty) else { return false };
    array.stride.is_none() && types.logical(ty) != ty
}

/// Data, or one resource.
#[inline(always)]
pub fn is_value(types: &Types, ty: Type) -> bool {
    is_data(types, ty) || types.is_handle(ty)
}

#[inline(always)]
pub fn is_index(ty: Type) -> bool {
    ty.0 == Type::U32.0 || ty.0 == Type::I32.0
}

#[inline(always)]
fn is_number(ty: Type) -> bool {
    ty.is_scalar_or_vector() && (ty.is_float() || ty.is_integer())
}

#[inline(always)]
fn same_length(a: Type, b: Type) -> bool {
    a.is_scalar_or_vector() && b.is_scalar_or_vector() && a.rows() == b.rows()
}

#[inline(always)]
pub fn is_part(types: &Types, whole: Type, position: u32, part: Type) -> bool {
    if whole.is_vector() {
        return position < whole.rows() && whole.component().0 == part.0;
    }
    matches!(types.part(whole, position), Some(found) if found.0 == part.0)
}

fn binary(operator: BinaryOp, ty: Type, left: Type, right: Type) -> bool {
    use BinaryOp::*;
    let kept = left.0 == ty.0 && right.0 == ty.0;
    match operator {
        Add | Subtract | Multiply | Divide => kept && is_number(ty),
        Remainder => kept && is_number(ty) && !ty.is_signed(),
        Modulo => kept && ty.is_signed(),
        And | Or | Xor => kept && (ty.is_integer() || ty.is_bool()),
        ShiftLeft | ShiftRight => {
            left.0 == ty.0 && ty.is_integer() && right.is_integer() && right.rows() == ty.rows()
        }
        Scale => left.0 == ty.0 && ty.is_float() && !ty.is_scalar() && right.0 == ty.component().0,
        MatrixProduct => {
            let Some(scalar) = left.scalar() else { return false };
            let shape = match (left.is_matrix(), right.is_matrix()) {
                (true, _) if left.columns() == right.rows() => (right.columns(), left.rows()),
                (false, true) if left.rows() == right.rows() => (1, right.columns()),
                _ => return false,
            };
            right.is_float()
                && left.component().0 == right.component().0
                && ty.0 == Type::numeric(scalar, shape.0, shape.1).0
        }
        Equal | NotEqual | Less | LessEqual | Greater | GreaterEqual => {
            (is_number(left) || left.is_bool() && matches!(operator, Equal | NotEqual))
                && left.0 == right.0
                && ty.0 == left.with_scalar(Scalar::Bool).0
        }
    }
}

fn bitcast(types: &Types, from: Type, to: Type) -> bool {
    let is_address = |ty| matches!(types.kind(ty), TypeKind::Address(_));
    if is_address(from) || is_address(to) {
        let holds = |ty| is_address(ty) || ty == Type::U64 || ty == Type::U32.with_rows(2);
        return holds(from) && holds(to);
    }
    let (Some(a), Some(b)) = (from.scalar(), to.scalar()) else { return false };
    is_number(from) && is_number(to) && a.bits() * from.rows() == b.bits() * to.rows()
}

fn construct(types: &Types, ty: Type, mut parts: &[Type]) -> bool {
    let count = parts.len();
    if let (TypeKind::SampledImage(combined), &[texture, sampler]) = (types.kind(ty), parts) {
        let plain = Image { shadow: false, ..*combined };
        return matches!(types.kind(texture), TypeKind::Image(image) if *image == plain)
            && matches!(types.kind(sampler), TypeKind::Sampler { .. });
    }
    let mut position = 0;
    while let [part, rest @ ..] = parts {
        if !ty.is_vector() && is_part(types, ty, position, *part) {
            position += 1;
        } else if ty.is_vector() && part.is_scalar_or_vector() && part.component().0 == ty.0 & 15 {
            position += part.rows();
        } else {
            return false;
        }
        parts = rest;
    }
    if ty.is_vector() {
        return count > 1 && position == ty.rows();
    }
    is_data(types, ty) && count <= limit::COMPOSITE_PARTS && types.part_count(ty) == Some(position)
}

fn shuffle([x, y, z, w]: Swizzle, ty: Type, first: Type, second: Type) -> bool {
    let (scalar, rows) = (ty.component().0, ty.rows());
    let end = (first.rows() + second.rows()) as u8;
    (ty.is_vector() && first.is_vector() && second.is_vector())
        && (first.component().0 == scalar && second.component().0 == scalar)
        && (x < end && y < end)
        && z < if rows > 2 { end } else { 1 }
        && w < if rows > 3 { end } else { 1 }
}
