//! Inputs and outputs as wgpu has them: one scalar or vector at each location, and interpolated
//! alike on both sides.
//!
//! A matrix, array or struct becomes a private variable, which the entry point copies from or to one
//! variable for each location. Push constants that are reached as words are copied in the same way.

use super::{Rewrite, add_global};
use crate::analysis::Uses;
use crate::base::stage::Stage;
use crate::ir::{Flags, Function, Global, GlobalId, Module, Op, Qualifiers, Value};
use crate::pass::edit::Editor;
use crate::types::{Space, Type, Types};

const INTERPOLATION: [Flags; 4] =
    [Flags::FLAT, Flags::NOPERSPECTIVE, Flags::CENTROID, Flags::SAMPLE];

pub fn split(module: &mut Module, globals: &[u32], plan: &mut [Rewrite]) {
    for &id in globals {
        let global = module.globals[id as usize].clone();
        let (Some(mut location), None) = (global.qualifiers.location, global.builtin) else {
            continue;
        };
        if global.ty.is_scalar_or_vector() {
            continue;
        }
        plan[id as usize] = Rewrite::Copy(GlobalId(module.globals.len() as u32));
        let mut types = Vec::new();
        leaves(&module.types, global.ty, &mut types);
        for (position, ty) in types.into_iter().enumerate() {
            let name = format!("{}_{position}", module.names.text(global.name));
            let qualifiers = Qualifiers { location: Some(location), ..global.qualifiers };
            let name = module.names.intern(&name);
            add_global(module, Global { name, ty, qualifiers, ..global });
            location += 1;
        }
        let qualifiers = Qualifiers::default();
        module.globals[id as usize] = Global { space: Space::Private, qualifiers, ..global };
    }
}

fn leaves(types: &Types, ty: Type, found: &mut Vec<Type>) {
    if ty.is_scalar_or_vector() {
        return found.push(ty);
    }
    for position in 0..types.part_count(ty).unwrap_or(0) {
        leaves(types, types.part(ty, position).unwrap_or(Type::VOID), found);
    }
}

/// In Vulkan the fragment stage alone says how to interpolate. wgpu wants the vertex stage to agree.
pub fn match_interpolation(module: &mut Module, uses: &Uses) {
    // By the symbol of an input's name.
    let mut wanted = vec![None; module.names.count()];
    for (stage, space) in [(Stage::Fragment, Space::Input), (Stage::Vertex, Space::Output)] {
        for (entry, used) in module.entry_points.iter().zip(&uses.entries) {
            for used in used.globals.iter().filter(|_| entry.stage == stage) {
                let global = &mut module.globals[used.global.0 as usize];
                let (flags, wanted) =
                    (&mut global.qualifiers.flags, &mut wanted[global.name.0 as usize]);
                match *wanted {
                    _ if global.space != space || global.builtin.is_some() => {}
                    None if space == Space::Input => *wanted = Some(*flags),
                    Some(theirs) if space == Space::Output => {
                        let kept = INTERPOLATION.into_iter().filter(|&flag| theirs.has(flag));
                        *flags = kept.fold(Flags::NONE, Flags::with);
                    }
                    _ => {}
                }
            }
        }
    }
}

pub fn add_copies(module: &mut Module, uses: &Uses, plan: &[Rewrite]) {
    for (position, used) in uses.entries.iter().enumerate() {
        let mut editor = Editor::new(module, module.entry_points[position].function);
        let body = std::mem::take(&mut editor.function.region_mut(Function::BODY).body);
        let mut outputs = Vec::new();
        for used in &used.globals {
            let old = Value::Global(used.global);
            match plan[used.global.0 as usize] {
                Rewrite::Copy(first) if editor.module.global(first).space == Space::Output => {
                    outputs.push((old, first));
                }
                Rewrite::Copy(mut next) => copy(&mut editor, old, &mut next),
                Rewrite::Words(words) if editor.module.global(words).space == Space::Private => {
                    let block = editor.load(Value::Global(GlobalId(words.0 - 1)));
                    let (ty, words) = (editor.module.global(words).ty, Value::Global(words));
                    let count = editor.module.types.part_count(ty).unwrap_or(0);
                    let parts: Vec<_> = (0..count).map(|at| editor.extract(block, at)).collect();
                    let value = editor.add(Op::Construct, ty, &parts);
                    editor.store(words, value);
                }
                _ => {}
            }
        }
        editor.function.region_mut(Function::BODY).body.extend(body);
        editor.each(&mut |editor, _, inst| {
            for &(private, mut next) in outputs.iter().filter(|_| inst.op == Op::Return) {
                copy(editor, private, &mut next);
            }
            true
        });
        editor.finish();
    }
}

/// Copies between `private` and the inputs or outputs from `next` on.
fn copy(editor: &mut Editor, private: Value, next: &mut GlobalId) {
    let ty = editor.type_of(private).pointee();
    if !ty.is_scalar_or_vector() {
        for position in 0..editor.module.types.part_count(ty).unwrap_or(0) {
            let index = editor.u32(position);
            let part = editor.access(private, position, index);
            copy(editor, part, next);
        }
        return;
    }
    let (from, to) = match editor.module.global(*next).space {
        Space::Input => (Value::Global(*next), private),
        _ => (private, Value::Global(*next)),
    };
    let value = editor.load(from);
    editor.store(to, value);
    next.0 += 1;
}
