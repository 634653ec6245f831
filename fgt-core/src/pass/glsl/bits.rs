//! Spells out the bit and packing functions with shifts and masks, for GLSL before 400 and 310 es.

use super::maths::float;
use crate::ir::BinaryOp::*;
use crate::ir::{Inst, Op, Value};
use crate::pass::edit::Editor;
use crate::types::{Scalar, Type};

/// Each is the low halves of the groups of 2, 4, 8, 16 and 32 bits.
const HALVES: [i128; 5] = [0x5555_5555, 0x3333_3333, 0x0F0F_0F0F, 0x00FF_00FF, 0xFFFF];

/// The replacement is the last instruction added.
pub fn function(editor: &mut Editor, name: &str, inst: &Inst, operands: &[Value]) -> Option<Value> {
    let (x, ty) = (operands[0], editor.type_of(operands[0]));
    let scalar = ty.scalar()?;
    Some(match name {
        "bit_count" | "bitfield_reverse" => {
            let mut bits = editor.cast(Op::Bitcast, x, Scalar::U32);
            for (step, mask) in HALVES.into_iter().enumerate() {
                let high = editor.with(ShiftRight, bits, 1 << step);
                let (high, mut low) = (editor.with(And, high, mask), editor.with(And, bits, mask));
                if name == "bitfield_reverse" {
                    low = editor.with(ShiftLeft, low, 1 << step);
                }
                bits = editor.binary(Add, high, low);
            }
            editor.cast(Op::Bitcast, bits, inst.ty.scalar()?)
        }
        "find_lsb" => {
            let bits = editor.cast(Op::Bitcast, x, Scalar::U32);
            let negated = editor.add(Op::Negate, editor.type_of(bits), &[bits]);
            let lowest = editor.binary(And, bits, negated);
            editor.call("find_msb", &[lowest])
        }
        "find_msb" => {
            let mut bits = x;
            if scalar.is_signed() {
                let sign = editor.with(ShiftRight, x, 31);
                bits = editor.binary(Xor, x, sign);
            }
            for step in 0..5 {
                let moved = editor.with(ShiftRight, bits, 1 << step);
                bits = editor.binary(Or, bits, moved);
            }
            let count = editor.call("bit_count", &[bits]);
            editor.with(Subtract, count, 1)
        }
        "bitfield_extract" => {
            let [offset, count] = [1, 2].map(|at| splat(editor, operands[at], ty.rows()));
            let width = editor.filled(editor.type_of(count), 32);
            let unused = editor.binary(Subtract, width, count);
            let above = editor.binary(Subtract, unused, offset);
            let raised = editor.binary(ShiftLeft, x, above);
            let field = editor.binary(ShiftRight, raised, unused);
            let (is_empty, zero) = (editor.with(Equal, count, 0), editor.filled(ty, 0));
            editor.select(is_empty, zero, field)
        }
        "bitfield_insert" => {
            let (all, zero) = (editor.filled(Type::U32, -1), editor.filled(Type::I32, 0));
            let mask = editor.call("bitfield_extract", &[all, zero, operands[3]]);
            let mask = editor.binary(ShiftLeft, mask, operands[2]);
            let mask = editor.cast(Op::Bitcast, mask, scalar);
            let [mask, offset] = [mask, operands[2]].map(|it| splat(editor, it, ty.rows()));
            let moved = editor.binary(ShiftLeft, operands[1], offset);
            let differing = editor.binary(Xor, x, moved);
            let differing = editor.binary(And, differing, mask);
            editor.binary(Xor, x, differing)
        }
        "ldexp" => {
            // Two factors, since one power of two cannot span all that a float can.
            let bounds = [-252, 254].map(|it| editor.filled(editor.type_of(operands[1]), it));
            let exponent = editor.call("clamp", &[operands[1], bounds[0], bounds[1]]);
            let half = editor.with(ShiftRight, exponent, 1);
            let mut product = x;
            for part in [half, editor.binary(Subtract, exponent, half)] {
                let biased = editor.with(Add, part, 127);
                let bits = editor.with(ShiftLeft, biased, 23);
                let factor = editor.cast(Op::Bitcast, bits, Scalar::F32);
                product = editor.binary(Multiply, product, factor);
            }
            product
        }
        _ if name.starts_with("pack_") => pack(editor, x, name.contains("snorm")),
        _ if name.starts_with("unpack_") => unpack(editor, x, inst.ty, name.contains("snorm")),
        _ => return None,
    })
}

fn splat(editor: &mut Editor, value: Value, rows: u32) -> Value {
    if rows == 1 {
        return value;
    }
    editor.add(Op::Construct, editor.type_of(value).with_rows(rows), &[value; 4][..rows as usize])
}

/// What 1.0 is stored as in each component of `ty`.
fn scale(editor: &mut Editor, ty: Type, is_signed: bool) -> Value {
    let bits = 32 / ty.rows();
    float(editor, ty, ((1 << if is_signed { bits - 1 } else { bits }) - 1).into())
}

fn pack(editor: &mut Editor, value: Value, is_signed: bool) -> Value {
    let ty = editor.type_of(value);
    let (width, scale) = (32 / ty.rows(), scale(editor, ty, is_signed));
    let bounds = [if is_signed { -1 } else { 0 }, 1].map(|bound| editor.filled(ty, bound));
    let clamped = editor.call("clamp", &[value, bounds[0], bounds[1]]);
    let scaled = editor.binary(Multiply, clamped, scale);
    let rounded = editor.call("round_even", &[scaled]);
    let whole = editor.cast(Op::Convert, rounded, Scalar::I32);
    let bits = editor.cast(Op::Bitcast, whole, Scalar::U32);
    let fields = editor.with(And, bits, (1 << width) - 1);
    let mut word = editor.extract(fields, 0);
    for row in 1..ty.rows() {
        let field = editor.extract(fields, row);
        let moved = editor.with(ShiftLeft, field, (row * width).into());
        word = editor.binary(Or, word, moved);
    }
    word
}

fn unpack(editor: &mut Editor, word: Value, ty: Type, is_signed: bool) -> Value {
    let (width, scalar) = (32 / ty.rows(), if is_signed { Scalar::I32 } else { Scalar::U32 });
    let (word, mut raised) = (editor.cast(Op::Bitcast, word, scalar), Vec::new());
    for row in 1..=ty.rows() {
        raised.push(editor.with(ShiftLeft, word, (32 - row * width).into()));
    }
    let raised = editor.add(Op::Construct, ty.with_scalar(scalar), &raised);
    let fields = editor.with(ShiftRight, raised, (32 - width).into());
    let (numbers, scale) =
        (editor.cast(Op::Convert, fields, Scalar::F32), scale(editor, ty, is_signed));
    let value = editor.binary(Divide, numbers, scale);
    if !is_signed {
        return value;
    }
    let least = editor.filled(ty, -1);
    editor.call("max", &[value, least])
}
