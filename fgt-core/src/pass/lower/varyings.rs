//! Inputs and outputs for targets that want one scalar or vector at each location, and the same
//! interpolation on both sides.
//!
//! A matrix, array or struct becomes a private variable, which the entry point copies from or to one
//! variable for each location. Push constants that are reached as words are copied in the same way.

use super::{Rewrite, add_global};
use crate::analysis::Uses;
use crate::base::intern::Interner;
use crate::base::mapped::Mapped;
use crate::base::stage::Stage;
use crate::ir::{EntryPoint, Flags, Function, Global, GlobalId, Module, Op, Qualifiers, Value};
use crate::pass::edit::Editor;
use crate::types::{Space, Type, Types};

const INTERPOLATION: Flags =
    Flags::FLAT.with(Flags::NOPERSPECTIVE).with(Flags::CENTROID).with(Flags::SAMPLE);

pub fn split(module: &mut Module, globals: &[u32], plan: &mut [Rewrite]) {
    for &id in globals {
        let global = module.globals[id as usize].clone();
        let (Some(mut location), None) = (global.qualifiers.location, global.builtin) else {
            continue;
        };

        plan[id as usize] = Rewrite::Copy(GlobalId(module.globals.len() as u32));
        let mut types = Vec::new();
        leaves(&module.types, global.ty, &mut types);
        for (position, ty) in types.into_iter().enumerate() {
            let name = match module.names.text(global.name) {
                whole if ty == global.ty => whole.to_owned(),
                whole => format!("{whole}_{position}"),
            };
            let qualifiers = Qualifiers { location: Some(location), ..global.qualifiers };
            let name = module.names.intern(&name);
            add_global(module, Global { name, ty, qualifiers, ..global });
            location += 1;
        }
        let (qualifiers, mut name) = (Qualifiers::default(), global.name);
        if global.ty.is_scalar_or_vector() {
            name = module.names.intern(&format!("{}_copy", module.names.text(name)));
        }
        module.globals[id as usize] = Global { name, space: Space::Private, qualifiers, ..global };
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

/// In Vulkan the fragment stage alone says how to interpolate. This makes the stages before it agree.
///
/// A file can hold several pipelines. So a variable follows the input at its place in the fragment
/// block of its own name, or else one of the same name, or else one that may have no other producer.
pub fn match_interpolation(module: &mut Module, uses: &Uses) {
    let is_fragment = |entry: &EntryPoint| entry.stage == Stage::Fragment;
    let block_number = |entry: &EntryPoint| entry.name.map_or(0, |name| name.0 as usize + 1);
    if module.entry_points.len() == 1 {
        return;
    }
    let mut has_vertex = vec![false; module.names.count() + 1];
    for entry in module.entry_points.iter().filter(|entry| entry.stage == Stage::Vertex) {
        has_vertex[block_number(entry)] = true;
    }
    let (mut keys, mut wanted) = (Interner::default(), Vec::new());
    for are_inputs in [true, false] {
        for (entry, used) in module.entry_points.paired(&uses.entries) {
            for used in used.globals.iter().filter(|_| is_fragment(entry) == are_inputs) {
                let global = &mut module.globals[used.global.0 as usize];
                let Qualifiers { location, component, flags, .. } = &mut global.qualifiers;
                let is_passed = match global.space {
                    Space::Input => entry.stage != Stage::Vertex,
                    space => space == Space::Output && !are_inputs,
                };
                let (Some(location), None, true) = (*location, global.builtin, is_passed) else {
                    continue;
                };
                let (place, block) =
                    (format!("{location} {}", component.unwrap_or(0)), block_number(entry));
                let all =
                    [format!("{place} in {block}"), format!("{place} as {}", global.name.0), place];
                if are_inputs {
                    for key in &all[..if has_vertex[block] { 2 } else { 3 }] {
                        if keys.insert(key) {
                            wanted.push(flags.without(Flags::ALL.without(INTERPOLATION)));
                        }
                    }
                } else if let Some(key) = all.iter().find_map(|key| keys.find(key))
                    && !flags.has(Flags::PATCH)
                {
                    *flags = flags.without(INTERPOLATION).with(wanted[key.0 as usize]);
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
                    let parts = editor.parts(block);
                    let value = editor.add(Op::Construct, ty, &parts);
                    editor.store(words, value);
                }
                _ => {}
            }
        }
        editor.function.region_mut(Function::BODY).body.extend_from_slice(&body);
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
