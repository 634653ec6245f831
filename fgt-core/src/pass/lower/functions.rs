//! Spells out the built-in functions that naga or an older GLSL lacks, or that naga gets wrong.

use crate::ir::BinaryOp::*;
use crate::ir::{Inst, Op, Value};
use crate::pass::edit::Editor;
use crate::types::{Number, Scalar, Type};

/// The replacement is the last instruction added.
pub fn spell_out(
    editor: &mut Editor,
    name: &str,
    inst: &Inst,
    operands: &[Value],
) -> Option<Value> {
    let (x, y) = (operands[0], operands[1.min(operands.len() - 1)]);
    let ty = editor.type_of(x);
    let scalar = ty.scalar()?;
    let pair = match name {
        "inverse" => return Some(inverse(editor, x)),
        "subgroup_broadcast" if !matches!(y, Value::Const(it) if editor.module.constants.is_known(it)) =>
        {
            return Some(editor.call("subgroup_shuffle", operands));
        }
        "outer_product" => {
            let mut columns = Vec::new();
            for column in 0..inst.ty.columns() {
                let factor = editor.extract(y, column);
                columns.push(editor.binary(Scale, x, factor));
            }
            return Some(editor.add(Op::Construct, inst.ty, &columns));
        }
        "isinf" if scalar == Scalar::F64 => {
            let size = editor.call("abs", &[x]);
            let greatest =
                Value::Const(editor.module.constants.filled(ty, Number::Float(f64::MAX)));
            return Some(editor.binary(Greater, size, greatest));
        }
        "isnan" | "isinf" => {
            let single = editor.cast(Op::Convert, x, Scalar::F32);
            let bits = editor.cast(Op::Bitcast, single, Scalar::U32);
            let size = editor.with(And, bits, 0x7FFF_FFFF);
            return Some(editor.with(
                if name == "isnan" { Greater } else { Equal },
                size,
                0x7F80_0000,
            ));
        }
        // naga gives these the type of their operand.
        "bit_count" | "find_lsb" | "find_msb" if !scalar.is_signed() => {
            let signed = editor.cast(Op::Bitcast, x, Scalar::I32);
            let result = editor.call(name, &[signed]);
            if name != "find_msb" {
                return Some(result);
            }
            let (has_top_bit, top) = (editor.with(Less, signed, 0), editor.filled(inst.ty, 31));
            return Some(editor.select(has_top_bit, top, result));
        }
        // It has these for vectors alone.
        "normalize" | "reflect" | "refract" | "faceforward" if ty.is_scalar() => {
            let (mut widened, zero) = (operands.to_vec(), editor.filled(ty, 0));
            for operand in widened.iter_mut().take(if name == "refract" { 2 } else { 3 }) {
                *operand = editor.add(Op::Construct, ty.with_rows(2), &[*operand, zero]);
            }
            let result = editor.call(name, &widened);
            return Some(editor.extract(result, 0));
        }
        "modf" => {
            let whole = editor.call("trunc", &[x]);
            // An infinity has no fraction.
            let (is_whole, zero) = (editor.binary(Equal, x, whole), editor.filled(ty, 0));
            let fraction = editor.binary(Subtract, x, whole);
            [editor.select(is_whole, zero, fraction), whole]
        }
        "frexp" => frexp(editor, x, scalar),
        "uadd_carry" | "usub_borrow" => {
            let is_sum = name == "uadd_carry";
            let result = editor.binary(if is_sum { Add } else { Subtract }, x, y);
            let wrapped = editor.binary(if is_sum { Less } else { Greater }, result, x);
            [result, editor.cast(Op::Convert, wrapped, Scalar::U32)]
        }
        "umul_extended" | "imul_extended" => {
            [high_product(editor, x, y), editor.binary(Multiply, x, y)]
        }
        _ => return None,
    };
    Some(editor.add(Op::Construct, inst.ty, &pair))
}

/// The transposed cofactors, over the determinant.
fn inverse(editor: &mut Editor, matrix: Value) -> Value {
    let (ty, size) = (editor.type_of(matrix), editor.type_of(matrix).rows());
    let smaller = Type::numeric(ty.scalar().unwrap_or(Scalar::F32), size - 1, size - 1);
    let old = editor.parts(matrix);
    let mut columns = Vec::new();
    for left_out in 0..size {
        let rows = [0, 1, 2, 3]
            .map(|at| if at + 1 < size { at + (at >= left_out) as u32 } else { 0 } as u8);
        let op = if size == 2 { Op::Extract(rows[0] as u32) } else { Op::Shuffle(rows) };
        let mut shortened = Vec::new();
        for &column in &old {
            shortened.push(editor.add(
                op,
                smaller.column(),
                &[column; 2][..1 + (size > 2) as usize],
            ));
        }
        let mut cofactors = Vec::new();
        for column in 0..size {
            let mut kept = shortened.clone();
            kept.remove(column as usize);
            let mut minor = kept[0];
            if size > 2 {
                minor = editor.add(Op::Construct, smaller, &kept);
                minor = editor.call("determinant", &[minor]);
            }
            if (column + left_out) % 2 == 1 {
                minor = editor.add(Op::Negate, ty.component(), &[minor]);
            }
            cofactors.push(minor);
        }
        columns.push(editor.add(Op::Construct, ty.column(), &cofactors));
    }
    let (adjugate, one) =
        (editor.add(Op::Construct, ty, &columns), editor.filled(ty.component(), 1));
    let determinant = editor.call("determinant", &[matrix]);
    let factor = editor.binary(Divide, one, determinant);
    editor.binary(Scale, adjugate, factor)
}

/// Of an `f32` or `f16`. A denormal `f32` counts as zero, as devices may take it.
fn frexp(editor: &mut Editor, x: Value, scalar: Scalar) -> [Value; 2] {
    let single = editor.cast(Op::Convert, x, Scalar::F32);
    let bits = editor.cast(Op::Bitcast, single, Scalar::I32);
    let shifted = editor.with(ShiftRight, bits, 23);
    let biased = editor.with(And, shifted, 0xFF);
    let (is_zero, exponent) = (editor.with(Equal, biased, 0), editor.with(Subtract, biased, 126));
    let digits = editor.with(And, bits, !0x7F80_0000);
    let significand = editor.with(Or, digits, 126 << 23);
    let significand = editor.cast(Op::Bitcast, significand, Scalar::F32);
    let significand = editor.cast(Op::Convert, significand, scalar);
    [editor.select(is_zero, x, significand), editor.select(is_zero, biased, exponent)]
}

/// The high 32 bits of a product, by long multiplication of 16-bit halves. The same steps serve for
/// signed factors, whose shifts are arithmetic, if the product of the low halves counts as unsigned.
fn high_product(editor: &mut Editor, x: Value, y: Value) -> Value {
    let (x_low, y_low) = (editor.with(And, x, 0xFFFF), editor.with(And, y, 0xFFFF));
    let (x_high, y_high) = (editor.with(ShiftRight, x, 16), editor.with(ShiftRight, y, 16));
    let low = editor.binary(Multiply, x_low, y_low);
    let carry = editor.with(ShiftRight, low, 16);
    let (mut carry, mut high) =
        (editor.with(And, carry, 0xFFFF), editor.binary(Multiply, x_high, y_high));
    for (left, right) in [(x_high, y_low), (x_low, y_high)] {
        let product = editor.binary(Multiply, left, right);
        let middle = editor.binary(Add, product, carry);
        let overflow = editor.with(ShiftRight, middle, 16);
        (carry, high) = (editor.with(And, middle, 0xFFFF), editor.binary(Add, high, overflow));
    }
    high
}
