//! Buffers as wgpu has them.
//!
//! naga knows one layout, WGSL's. It refuses some others and misreads the rest, so a buffer with any
//! other layout becomes an array of words, and each access works out its own offset. The bytes, and
//! so the host's code, stay as they are.

use super::{Rewrite, add_global, lacks, rewrite_of};
use crate::analysis::{Usage, Uses};
use crate::base::diagnostic::{Fallible, Report};
use crate::ir::{BinaryOp, Flags, Global, Inst, InstId, Module, Op, Qualifiers, Value};
use crate::pass::edit::Editor;
use crate::types::{Array, Layout, Length, Member, Scalar, Space, Struct, Type, TypeKind, Types};

/// The most scalars that one load or store is split into.
const SPLIT_SCALARS: u64 = 4096;
/// More than any device's push constants.
const PUSH_CONSTANT_BYTES: u32 = 4096;

/// A type under WGSL's rules, and under its own.
#[derive(Clone, Copy)]
struct Shape {
    size: u32,
    alignment: u32,
    /// Bit `1 << space` for each space where WGSL can have it, and puts every part where it is.
    fits: u32,
    /// Where its last part really ends.
    end: u32,
}

const fn bit(space: Space) -> u32 {
    1 << space as u32
}

/// `table` has the shapes of the table's types up to this one. `member` holds a matrix's layout.
fn shape(types: &Types, table: &[Shape], ty: Type, member: Option<&Member>) -> Shape {
    let mut shape = Shape { size: 0, alignment: 1, fits: !0, end: 0 };
    match types.kind(ty) {
        TypeKind::Array(array) => {
            let element = self::shape(types, table, array.element, member);
            let (count, stride) = (types.part_count(ty).unwrap_or(1), array.stride.unwrap_or(0));
            let size = stride.saturating_mul(count);
            let end = (size - stride).saturating_add(element.end);
            shape = Shape { size, end, fits: element.fits & !bit(Space::PushConstant), ..element };
            if stride != element.size.next_multiple_of(element.alignment) {
                shape.fits = 0;
            } else if stride % 16 != 0 {
                shape.fits &= !bit(Space::Uniform);
            }
        }
        TypeKind::Struct(_) if ty.index() < table.len() => return table[ty.index()],
        TypeKind::Struct(definition @ Struct { layout: Some(_), .. }) => {
            let mut uniform_end = 0;
            for member in &definition.members {
                let (part, offset) = (
                    self::shape(types, table, member.ty, Some(member)),
                    member.offset.unwrap_or(0),
                );
                let grain = if member.ty.is_numeric() { 1 } else { 16 };
                if offset != shape.size.next_multiple_of(part.alignment) {
                    shape.fits = 0;
                } else if offset % grain != 0 || offset < uniform_end {
                    shape.fits &= !bit(Space::Uniform);
                }
                (shape.size, shape.end) = (offset + part.size, offset + part.end);
                (shape.alignment, shape.fits) =
                    (shape.alignment.max(part.alignment), shape.fits & part.fits);
                uniform_end = shape.size.next_multiple_of(grain);
            }
            shape.size = shape.size.next_multiple_of(shape.alignment);
        }
        _ => {
            let bytes = ty.scalar().map_or(4, |scalar| scalar.bits() / 8);
            shape.alignment = bytes * ty.rows().next_power_of_two();
            shape.end = bytes * ty.rows();
            shape.size = if ty.is_matrix() { shape.alignment * ty.columns() } else { shape.end };
            if let (true, Some(&Member { matrix_stride, row_major, .. })) = (ty.is_matrix(), member)
            {
                let (lines, length) =
                    if row_major { (ty.rows(), ty.columns()) } else { (ty.columns(), ty.rows()) };
                shape.end = matrix_stride * (lines - 1) + bytes * length;
                if row_major || matrix_stride != shape.alignment {
                    shape.fits = 0;
                }
            }
        }
    }
    shape
}

/// Gives the laid-out types that WGSL can have nowhere.
pub fn choose(
    module: &mut Module,
    uses: &Uses,
    globals: &[u32],
    plan: &mut [Rewrite],
    report: &mut Report,
) -> Fallible<Vec<Type>> {
    for used in uses.entries.iter().flat_map(|entry| &entry.globals) {
        if used.usage.has(Usage::ATOMIC) {
            plan[used.global.0 as usize] = Rewrite::Atomic;
        }
    }
    let mut table = Vec::new();
    for index in 0..module.types.index_bound() {
        let ty = if index < Type::FIRST_IN_TABLE { Type::U32 } else { module.types.at(index) };
        table.push(shape(&module.types, &table, ty, None));
    }
    for &id in globals {
        let global = &mut module.globals[id as usize];
        let flags = &mut global.qualifiers.flags;
        match global.space {
            Space::Storage => *flags = flags.without(Flags::WRITEONLY),
            Space::Handle => *flags = flags.without(Flags::COHERENT.with(Flags::VOLATILE)),
            _ => {}
        }
        if global.space.is_laid_out() && table[global.ty.index()].fits & bit(global.space) == 0 {
            let (bytes, global) = (table[global.ty.index()].end, global.clone());
            match words_for(module, &global, bytes) {
                Ok(words) => plan[id as usize] = Rewrite::Words(add_global(module, words)),
                Err(refusal) => report.add(refusal),
            }
        }
    }
    let foreign = (0..table.len()).filter(|&index| table[index].fits == 0);
    Ok(foreign.map(|index| module.types.at(index)).collect())
}

/// Takes the layout from `foreign` types, which values may still have, and so from the buffers
/// that had them and that nothing uses now.
pub fn forget(module: &mut Module, foreign: &[Type]) {
    for global in &mut module.globals {
        if global.space.is_laid_out()
            && foreign.binary_search_by_key(&global.ty.index(), |ty| ty.index()).is_ok()
        {
            (global.space, global.ty, global.qualifiers) =
                (Space::Private, Type::U32, Qualifiers::default());
        }
    }
    for &ty in foreign {
        module.types.forget_layout(ty);
    }
}

/// The variable whose words stand for `global`.
pub fn words_for(module: &mut Module, global: &Global, bytes: u32) -> Fallible<Global> {
    let (types, span) = (&mut module.types, global.span);
    let scalars = types.facts(global.ty).scalar_set;
    if Scalar::ALL.iter().any(|&scalar| scalar.bits() != 32 && scalars & 1 << scalar as u16 != 0) {
        let help = "order the fields so that WGSL's rules give them the same offsets and strides";
        return Err(lacks(span, "this layout with 16- or 64-bit values", help));
    }
    let array = |element, length| Array { element, length, stride: None };
    let (words, layout) = match global.space {
        Space::Storage => (array(Type::U32, Length::Runtime), Layout::Std430),
        Space::Uniform => {
            (array(Type::U32.with_rows(4), Length::Fixed(bytes.div_ceil(16))), Layout::Std140)
        }
        _ if bytes > PUSH_CONSTANT_BYTES => {
            return Err(lacks(span, "push constants of this size", "use a uniform buffer"));
        }
        _ => {
            // Push constants cannot hold an array, so a private one holds a copy of the
            // variable before it.
            let members = vec![Member::new(None, Type::U32, span); bytes as usize / 4];
            let fields = types.add_struct(Struct::new(None, members, span))?;
            let block = types.block(fields, Layout::Std430, false, 0, span)?;
            let ty = types.array(array(Type::U32, Length::Fixed(bytes / 4)), span)?;
            add_global(module, Global { ty: block, ..*global });
            return Ok(Global {
                space: Space::Private,
                ty,
                qualifiers: Qualifiers::default(),
                ..*global
            });
        }
    };
    let words = types.array(words, span)?;
    Ok(Global { ty: types.block(words, layout, false, 0, span)?, ..*global })
}

pub fn rewrite(editor: &mut Editor, plan: &[Rewrite]) -> Fallible<()> {
    let mut result = Ok(());
    editor.each(&mut |editor, id, inst| {
        access(editor, plan, id, inst).unwrap_or_else(|error| {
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
fn access(editor: &mut Editor, plan: &[Rewrite], id: InstId, inst: Inst) -> Fallible<bool> {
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
    if editor.module.types.facts(ty).scalars > SPLIT_SCALARS && inst.op != Op::ArrayLength {
        return Err(lacks(
            inst.span,
            "a way to copy this in one piece",
            "copy its parts in a loop",
        ));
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
            let help = "make it a `u32`, or move it to a buffer that WGSL's rules lay out alike";
            return Err(lacks(inst.span, "this atomic operation under this layout", help));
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
