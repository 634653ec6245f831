//! Makes outputs start as zero, with stores at the top of each entry point.
//!
//! Where invocations share outputs, no zero may land on top of another invocation's value. So a
//! tessellation control invocation zeroes only its own vertex, and a barrier follows any other store.

mod assigned;
mod mesh;

use super::edit::Editor;
use super::lower::builtin_input;
use crate::analysis::Uses;
use crate::base::stage::Stage;
use crate::ir::{Function, GlobalId, Module, Value};
use crate::types::Space;

/// Afterwards `uses` is out of date.
pub fn zero_outputs(module: &mut Module, uses: &Uses) {
    let (mut lane, mut vertex) = (None, None);
    for (position, reached) in uses.entries.iter().enumerate() {
        let mut outputs = Vec::new();
        let mut globals = reached.globals.as_slice();
        while let [used, rest @ ..] = globals {
            if let Space::Output = module.global(used.global).space {
                outputs.push(used.global);
            }
            globals = rest;
        }
        let stage = module.entry_points[position].stage;
        if stage != Stage::Mesh && !outputs.is_empty() {
            outputs = assigned::maybe_unassigned(module, uses, position, &outputs);
        }
        match stage {
            _ if outputs.is_empty() => {}
            Stage::Mesh => {
                let own =
                    *lane.get_or_insert_with(|| builtin_input(module, "gl_local_invocation_index"));
                mesh::zero(module, uses, position, &outputs, own);
            }
            Stage::TessControl => {
                let own = *vertex.get_or_insert_with(|| builtin_input(module, "gl_invocation_id"));
                zero_at_start(module, position, &outputs, Some(own));
            }
            _ => zero_at_start(module, position, &outputs, None),
        }
    }
}

/// In a tessellation control stage, `vertex` says which vertex is the invocation's own.
fn zero_at_start(
    module: &mut Module,
    position: usize,
    outputs: &[GlobalId],
    vertex: Option<GlobalId>,
) {
    let entry = module.entry_points[position].clone();
    let mut editor = Editor::new(module, entry.function);
    let rest = std::mem::take(&mut editor.function.region_mut(Function::BODY).body);
    let mut is_shared = false;
    for &output in outputs {
        let is_own = entry.is_arrayed(editor.module.global(output));
        let element = vertex.filter(|_| is_own).map(|vertex| editor.load(Value::Global(vertex)));
        store_zero(&mut editor, output, element);
        is_shared |= vertex.is_some() && !is_own;
    }
    if is_shared {
        editor.call("barrier", &[]);
    }
    editor.function.region_mut(Function::BODY).body.extend_from_slice(&rest);
    editor.finish();
}

/// Stores zero in an output, or in one element of it.
fn store_zero(editor: &mut Editor, output: GlobalId, element: Option<Value>) {
    let mut pointer = Value::Global(output);
    if let Some(index) = element {
        pointer = editor.access(pointer, 0, index);
    }
    let store = |editor: &mut Editor, pointer| {
        let ty = editor.type_of(pointer).pointee();
        let zero = editor.module.constants.zero(ty);
        editor.store(pointer, Value::Const(zero));
    };
    if editor.module.types.is_data(editor.type_of(pointer).pointee()) {
        return store(editor, pointer);
    }
    // The clip and cull distances have no length in their type.
    for position in 0..editor.module.global(output).implicit_length {
        let index = editor.u32(position);
        let part = editor.access(pointer, position, index);
        store(editor, part);
    }
}
