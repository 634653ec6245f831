//! Reaches a buffer as an array of words, for a target that cannot describe its layout. Each access
//! works out its own offset, so the bytes, and the host's code, stay as they are.

use super::{Rewrite, rewrite_of};
use crate::base::diagnostic::Fallible;
use crate::error;
use crate::ir::{BinaryOp, Global, Inst, InstId, Op, Value};
use crate::pass::edit::Editor;
use crate::types::{Array, Layout, Length, Scalar, Space, Type, TypeKind, Types};

/// The most scalars that one load or store is split into.
const SPLIT_SCALARS: u64 = 4096;

/// Whether each scalar of a type is one word.
pub fn is_made_of_words(types: &Types, ty: Type) -> bool {
    let facts = types.facts(ty);
    let is_other =
        |&scalar: &Scalar| scalar.bits() != 32 && facts.scalar_set & 1 << scalar as u16 != 0;
    !facts.has_address && !Scalar::ALL.iter().any(is_other)
}

/// The variable whose words stand for `global`. Unless it is a storage buffer, it has `bytes`.
pub fn words_for(types: &mut Types, global: &Global, bytes: u32) -> Fallible<Global> {
    let (element, length, layout) = match global.space {
        Space::Storage => (Type::U32, Length::Runtime, Layout::Std430),
        Space::Uniform => {
            (Type::U32.with_rows(4), Length::Fixed(bytes.div_ceil(16)), Layout::Std140)
        }
        _ => (Type::U32, Length::Fixed(bytes / 4), Layout::Std430),
    };
    let words = types.array(Array { element, length, stride: None }, global.span)?;
    Ok(Global { ty: types.block(words, layout, false, 0, global.span)?, ..*global })
}

/// Carries out what `plan` says of loads and stores. `target` is its name in messages.
pub fn rewrite(editor: &mut Editor, plan: &[Rewrite], target: &str) -> Fallible<()> {
    let mut result = Ok(());
    editor.each(&mut |editor, id, inst| {
        access(editor, plan, id, inst, target).unwrap_or_else(|error| {
            result = Err(error);
            true
        })
    });
    // The old paths were needed until now, for their offsets.
    editor.each(&mut |editor, id, inst| match rewrite_of(editor, plan, Value::Inst(id)) {
        Rewrite::Words(_) => false,
        Rewrite::Copy(_) => {
            editor.function.inst_mut(id).ty = inst.ty.pointee().pointer(Space::Private);
            true
        }
        _ => true,
    });
    result
}

/// Says whether the instruction stays.
fn access(
    editor: &mut Editor,
    plan: &[Rewrite],
    id: InstId,
    inst: Inst,
    target: &str,
) -> Fallible<bool> {
    if inst.operand_count == 0 || inst.op == Op::Access {
        return Ok(true);
    }
    let pointer = editor.function.operand(&inst, 0);
    let ty = editor.type_of(pointer).pointee();
    let words = match rewrite_of(editor, plan, pointer) {
        Rewrite::Words(words) => Some(Value::Global(words)),
        Rewrite::Atomic if !ty.is_numeric() && inst.op != Op::ArrayLength => None,
        _ => return Ok(true),
    };
    let lacks = |what: &str, help: &str| {
        Err(error!(UnsupportedByTarget, inst.span, "{target} does not have {what}").help(help))
    };
    if editor.module.types.facts(ty).scalars > SPLIT_SCALARS && inst.op != Op::ArrayLength {
        return lacks("a way to copy this in one piece", "copy its parts in a loop");
    }
    match (inst.op, words) {
        (Op::Load, _) => {
            load(editor, pointer, words);
            editor.take_over(id);
        }
        (Op::Store, _) => {
            store(editor, pointer, editor.function.operand(&inst, 1), words);
            return Ok(false);
        }
        (Op::ArrayLength, Some(words)) => {
            let stride = editor.module.types.as_array(ty).and_then(|array| array.stride);
            let (start, zero) = (place(editor, pointer).words, editor.u32(0));
            let all = editor.access(words, 0, zero);
            let all = editor.add(Op::ArrayLength, Type::U32, &[all]);
            let rest = editor.with(BinaryOp::Subtract, all, start as i128);
            editor.with(BinaryOp::Divide, rest, stride.unwrap_or(4) as i128 / 4);
            editor.take_over(id);
        }
        (_, Some(words)) if ty == Type::U32 => {
            editor.function.operands[inst.first_operand as usize] = word(editor, pointer, words);
        }
        _ => {
            let help = format!("make it a `u32`, or move it to a buffer whose layout {target} has");
            return lacks("this atomic operation under this layout", &help);
        }
    }
    Ok(true)
}

/// The parts that an access to `ty` is split into, if it is.
fn parts(editor: &Editor, ty: Type, words: Option<Value>) -> Option<u32> {
    if words.is_none() && ty.is_numeric() { None } else { editor.module.types.part_count(ty) }
}

/// The result is the last instruction added.
fn load(editor: &mut Editor, pointer: Value, words: Option<Value>) -> Value {
    let ty = editor.type_of(pointer).pointee();
    if let Some(count) = parts(editor, ty, words) {
        let mut values = Vec::new();
        for position in 0..count {
            let index = editor.u32(position);
            let part = editor.access(pointer, position, index);
            values.push(load(editor, part, words));
        }
        return editor.add(Op::Construct, ty, &values);
    }
    let Some(words) = words else { return editor.load(pointer) };
    let word = word(editor, pointer, words);
    let bits = editor.load(word);
    editor.cast(reinterpretation(ty), bits, ty.scalar().unwrap_or(Scalar::U32))
}

fn store(editor: &mut Editor, pointer: Value, value: Value, words: Option<Value>) {
    let ty = editor.type_of(value);
    if let Some(count) = parts(editor, ty, words) {
        for position in 0..count {
            let index = editor.u32(position);
            let (part, value) =
                (editor.access(pointer, position, index), editor.extract(value, position));
            store(editor, part, value, words);
        }
        return;
    }
    let Some(words) = words else { return editor.store(pointer, value) };
    let (word, bits) =
        (word(editor, pointer, words), editor.cast(reinterpretation(ty), value, Scalar::U32));
    editor.store(word, bits);
}

fn reinterpretation(ty: Type) -> Op {
    if ty == Type::of(Scalar::StoredBool) { Op::Convert } else { Op::Bitcast }
}

/// Where a pointer points, in words from the start of its buffer.
#[derive(Default)]
struct Place {
    words: u32,
    /// What variable indices add to that.
    more: Option<Value>,
    /// The words between the columns of a matrix here, and between the components of a vector.
    strides: (u32, u32),
}

fn place(editor: &mut Editor, pointer: Value) -> Place {
    let Value::Inst(id) = pointer else { return Place::default() };
    let inst = editor.function.inst(id);
    let (base, index) = (editor.function.operand(inst, 0), editor.function.operand(inst, 1));
    let (mut place, ty) = (place(editor, base), editor.type_of(base).pointee());
    let known = match index {
        Value::Const(index) => editor.module.constants.number(index).map(|it| it.as_int() as u32),
        _ => None,
    };
    let stride = match editor.module.types.kind(ty) {
        TypeKind::Struct(definition) => {
            let member = &definition.members[known.unwrap_or(0) as usize];
            let line = member.matrix_stride / 4;
            place.words = place.words.wrapping_add(member.offset.unwrap_or(0) / 4);
            place.strides = if member.row_major { (1, line) } else { (line, 1) };
            return place;
        }
        TypeKind::Array(array) => array.stride.unwrap_or(0) / 4,
        _ if ty.is_matrix() => place.strides.0,
        _ => place.strides.1,
    };
    if let Some(known) = known {
        place.words = place.words.wrapping_add(known.wrapping_mul(stride));
        return place;
    }
    let index = editor.cast(Op::Convert, index, Scalar::U32);
    let step = editor.with(BinaryOp::Multiply, index, stride as i128);
    place.more = Some(place.more.map_or(step, |more| editor.binary(BinaryOp::Add, more, step)));
    place
}

/// A pointer into `words` for one to a scalar of the buffer that they stand for.
pub fn word(editor: &mut Editor, pointer: Value, mut words: Value) -> Value {
    let (place, space) = (place(editor, pointer), editor.type_of(words).space());
    let exact = place.more.map(|more| editor.with(BinaryOp::Add, more, place.words as i128));
    if space != Some(Space::Private) {
        let zero = editor.u32(0);
        words = editor.access(words, 0, zero);
    }
    let mut index = exact.unwrap_or(editor.u32(place.words));
    if space == Some(Space::Uniform) {
        let mut vector = editor.u32(place.words / 4);
        index = editor.u32(place.words % 4);
        if let Some(exact) = exact {
            (vector, index) =
                (editor.with(BinaryOp::ShiftRight, exact, 2), editor.with(BinaryOp::And, exact, 3));
        }
        words = editor.access(words, 0, vector);
    }
    editor.access(words, 0, index)
}
