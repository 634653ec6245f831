//! Spells out the operations that naga or one of its writers lacks, or gets wrong.

use crate::ir::BinaryOp::{self, *};
use crate::ir::eval::fold;
use crate::ir::{ConstId, Constant, ConstantKind, Constants, Inst, Op, Value};
use crate::pass::edit::Editor;
use crate::types::{Number, Scalar, Type};

/// naga's text writers recurse over an expression, and overflow the stack on a deep one.
const EXPRESSION_DEPTH: u8 = 32;

pub fn rewrite(editor: &mut Editor) {
    editor.each(&mut |editor, id, inst| {
        for position in 0..inst.operand_count {
            if let Value::Const(constant) = editor.function.operand(&inst, position) {
                let value = operand(editor, &inst, position, constant);
                editor.function.operands[(inst.first_operand + position) as usize] = value;
            }
        }
        let operands = editor.function.operands(&inst).to_vec();
        let replacement = match (inst.op, operands.as_slice()) {
            (Op::Binary(operator), &[left, right]) => binary(editor, operator, left, right),
            (Op::Builtin(form), [_, ..]) => builtin(editor, form.builtin.name(), &inst, &operands),
            (Op::Bitcast, &[value]) => regroup(editor, value, inst.ty),
            _ => None,
        };
        if replacement.is_some() {
            editor.take_over(id);
        }
        true
    });
    hide_constants(editor);
    cut_deep_expressions(editor);
}

/// Leaves naga nothing to fold: it makes invalid modules of some operations on constants, above all
/// when it specializes.
fn hide_constants(editor: &mut Editor) {
    editor.each(&mut |editor, _, inst| {
        let is_constant = |operand: &Value| matches!(operand, Value::Const(_));
        let is_foldable = inst.ty != Type::VOID
            && !matches!(inst.op, Op::Call(_))
            && editor.function.operands(&inst).iter().all(is_constant);
        let is_taken_apart = matches!(inst.op, Op::ExtractDynamic | Op::Insert(_) | Op::Shuffle(_));
        for position in 0..inst.operand_count {
            let value @ Value::Const(constant) = editor.function.operand(&inst, position) else {
                continue;
            };
            if is_foldable && position == 0
                || is_taken_apart && !editor.type_of(value).is_scalar()
                || !editor.module.constants.is_known(constant)
            {
                editor.function.operands[(inst.first_operand + position) as usize] =
                    hidden(editor, value);
            }
        }
        true
    });
}

fn cut_deep_expressions(editor: &mut Editor) {
    let mut depths = vec![0u8; editor.function.insts.len()];
    editor.each(&mut |editor, id, inst| {
        let operands = editor.function.operands(&inst).to_vec();
        let mut depth = 0;
        for &operand in &operands {
            if let Value::Inst(operand) = operand {
                depth = depth.max(depths[operand.0 as usize].saturating_add(1));
            }
        }
        if depth > EXPRESSION_DEPTH && inst.ty.is_numeric() {
            let value = editor.add(inst.op, inst.ty, &operands);
            hidden(editor, value);
            editor.take_over(id);
            depth = 0;
        }
        depths[id.0 as usize] = depth;
        true
    });
}

/// Whether `test` holds for some scalar of a constant.
pub fn any(constants: &Constants, constant: ConstId, test: &dyn Fn(Number) -> bool) -> bool {
    match &constants.get(constant).kind {
        ConstantKind::Composite(parts) => parts.iter().any(|&part| any(constants, part, test)),
        _ => constants.number(constant).is_some_and(test),
    }
}

pub fn is_not_finite(number: Number) -> bool {
    !number.as_float().is_finite()
}

/// naga refuses a constant that makes an operation undefined, even in code that never runs.
fn operand(editor: &mut Editor, inst: &Inst, position: u32, constant: ConstId) -> Value {
    let (value, first) = (Value::Const(constant), editor.type_of(editor.function.operand(inst, 0)));
    let bound = match inst.op {
        _ if position != 1 => None,
        Op::Access | Op::ExtractDynamic => {
            Some(editor.module.types.part_count(first.pointee()).unwrap_or(i32::MAX as u32))
        }
        Op::Binary(ShiftLeft | ShiftRight) => first.scalar().map(Scalar::bits),
        _ => None,
    };
    let is_divisor = position == 1 && matches!(inst.op, Op::Binary(Divide | Remainder | Modulo));
    let is_undefined = |number: Number| {
        bound.is_some_and(|bound| !(0..bound as i128).contains(&number.as_int()))
            || is_divisor && number.as_float() == 0.0
    };
    if (is_divisor || bound.is_some()) && any(&editor.module.constants, constant, &is_undefined) {
        return hidden(editor, value);
    }
    finite(editor, constant)
}

/// A value as one that naga knows nothing of, if a variable can hold it.
fn hidden(editor: &mut Editor, value: Value) -> Value {
    let ty = editor.type_of(value);
    if editor.module.types.logical(ty) != ty {
        return value;
    }
    let variable = editor.local(ty);
    editor.store(variable, value);
    editor.load(variable)
}

/// A constant with its infinities and NaNs, for which WGSL has no literals, made from their bits.
fn finite(editor: &mut Editor, constant: ConstId) -> Value {
    if !any(&editor.module.constants, constant, &is_not_finite) {
        return Value::Const(constant);
    }
    let Constant { ty, kind } = editor.module.constants.get(constant).clone();
    if let ConstantKind::Composite(parts) = kind {
        let parts: Vec<Value> = parts.iter().map(|&part| finite(editor, part)).collect();
        return editor.add(Op::Construct, ty, &parts);
    }
    let bits = match (kind, editor.module.constants.number(constant)) {
        (ConstantKind::Scalar(bits), _) if ty == Type::F32 => bits,
        (_, number) => Scalar::F32.encode(number.unwrap_or(Number::Int(0))),
    };
    let bits = editor.u32(bits as u32);
    let bits = hidden(editor, bits);
    let single = editor.cast(Op::Bitcast, bits, Scalar::F32);
    editor.cast(Op::Convert, single, ty.scalar().unwrap_or(Scalar::F32))
}

/// Here and below, a replacement is the last instruction added.
fn binary(editor: &mut Editor, operator: BinaryOp, left: Value, right: Value) -> Option<Value> {
    let ty = editor.type_of(left);
    Some(match operator {
        // naga's `!=` is false for a NaN.
        NotEqual if ty.is_float() => {
            let equal = editor.binary(Equal, left, right);
            editor.add(Op::Not, editor.type_of(equal), &[equal])
        }
        // It would write `&&` and `||`, which take no vectors.
        And if ty.is_bool() && ty.is_vector() => editor.select(left, right, left),
        Or if ty.is_bool() && ty.is_vector() => editor.select(left, left, right),
        ShiftLeft | ShiftRight if editor.type_of(right).scalar()?.bits() != 32 => {
            let known = match right {
                Value::Const(it) => {
                    fold(editor.module, Op::Convert, ty.with_scalar(Scalar::U32), &[it])
                }
                _ => None,
            };
            let amount =
                known.map_or_else(|| editor.cast(Op::Convert, right, Scalar::U32), Value::Const);
            editor.binary(operator, left, amount)
        }
        _ => return None,
    })
}

/// A bitcast between one wide scalar and two of half its width, which HLSL lacks.
fn regroup(editor: &mut Editor, value: Value, to: Type) -> Option<Value> {
    let (from, scalar) = (editor.type_of(value), to.scalar()?);
    let bits = match (from.scalar()?, from.rows(), scalar, to.rows()) {
        (Scalar::F16, 2, _, 1) => {
            let singles = editor.cast(Op::Convert, value, Scalar::F32);
            editor.call("pack_half2x16", &[singles])
        }
        (_, 1, Scalar::F16, 2) => {
            let bits = editor.cast(Op::Bitcast, value, Scalar::U32);
            let singles = editor.call("unpack_half2x16", &[bits]);
            return Some(editor.cast(Op::Convert, singles, scalar));
        }
        (_, 2, _, 1) if scalar.bits() == 64 => {
            let halves = editor.cast(Op::Bitcast, value, Scalar::U32);
            let halves = editor.cast(Op::Convert, halves, Scalar::U64);
            let (low, high, shift) =
                (editor.extract(halves, 0), editor.extract(halves, 1), editor.u32(32));
            let high = editor.binary(ShiftLeft, high, shift);
            editor.binary(Or, high, low)
        }
        (_, 1, _, 2) if scalar.bits() == 32 => {
            let (low, shift) = (editor.cast(Op::Bitcast, value, Scalar::U64), editor.u32(32));
            let high = editor.binary(ShiftRight, low, shift);
            let halves = editor.add(Op::Construct, Type::U64.with_rows(2), &[low, high]);
            editor.cast(Op::Convert, halves, Scalar::U32)
        }
        _ => return None,
    };
    Some(editor.cast(Op::Bitcast, bits, scalar))
}

pub fn builtin(editor: &mut Editor, name: &str, inst: &Inst, operands: &[Value]) -> Option<Value> {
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
    let old: Vec<Value> = (0..size).map(|column| editor.extract(matrix, column)).collect();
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
