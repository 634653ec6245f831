//! Buffers as wgpu has them.
//!
//! naga knows one layout, WGSL's. It refuses some others and misreads the rest, so a buffer with any
//! other layout is reached as words.

use super::lacks;
use crate::analysis::{Usage, Uses};
use crate::base::diagnostic::{Fallible, Report};
use crate::ir::{Flags, Global, Module, Qualifiers};
use crate::pass::lower::words::{is_made_of_words, words_for};
use crate::pass::lower::{Rewrite, add_global};
use crate::types::{Array, Layout, Length, Member, Space, Struct, Type, TypeKind, Types};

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
    for entry in &uses.entries {
        for used in &entry.globals {
            if used.usage.has(Usage::ATOMIC) {
                plan[used.global.0 as usize] = Rewrite::Atomic;
            }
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
            match stand_in(module, &global, bytes) {
                Ok(words) => plan[id as usize] = Rewrite::Words(add_global(module, words)),
                Err(refusal) => report.add(refusal),
            }
        }
    }
    let mut foreign = Vec::new();
    for (index, shape) in table.iter().enumerate() {
        if shape.fits == 0 {
            foreign.push(module.types.at(index));
        }
    }
    Ok(foreign)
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
fn stand_in(module: &mut Module, global: &Global, bytes: u32) -> Fallible<Global> {
    let (types, span) = (&mut module.types, global.span);
    if !is_made_of_words(types, global.ty) {
        let help = "order the fields so that WGSL's rules give them the same offsets and strides";
        return Err(lacks(span, "this layout with 16- or 64-bit values", help));
    }
    if global.space != Space::PushConstant {
        return words_for(types, global, bytes);
    }
    if bytes > PUSH_CONSTANT_BYTES {
        return Err(lacks(span, "push constants of this size", "use a uniform buffer"));
    }
    // Push constants cannot hold an array, so a private one holds a copy of the variable before it.
    let members = vec![Member::new(None, Type::U32, span); bytes as usize / 4];
    let fields = types.add_struct(Struct::new(None, members, span))?;
    let block = types.block(fields, Layout::Std430, false, 0, span)?;
    let words = Array { element: Type::U32, length: Length::Fixed(bytes / 4), stride: None };
    let ty = types.array(words, span)?;
    add_global(module, Global { ty: block, ..*global });
    Ok(Global { space: Space::Private, ty, qualifiers: Qualifiers::default(), ..*global })
}
