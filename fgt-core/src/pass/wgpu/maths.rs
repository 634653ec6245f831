//! Spells out the operations that naga or one of its writers lacks, or gets wrong.

use crate::base::mapped::Mapped;
use crate::ir::BinaryOp::{self, *};
use crate::ir::eval::fold;
use crate::ir::{ConstId, Constant, ConstantKind, Constants, Inst, Op, Value};
use crate::pass::edit::Editor;
use crate::pass::lower::functions::spell_out;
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
            (Op::Builtin(form), [_, ..]) => {
                spell_out(editor, form.builtin.name(), &inst, &operands)
            }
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
        let parts: Vec<Value> = parts.mapped(|&part| finite(editor, part));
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
