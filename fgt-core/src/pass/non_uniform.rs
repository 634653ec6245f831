//! Deals with each index that Vulkan needs to be dynamically uniform, and that is not proved so.
//!
//! An index into an array of descriptors is marked. Push constants have no such mark, so a load from
//! an array of them becomes a switch over its elements. This runs last, so that no pass can undo
//! either, and never removes a mark that a front end set.

use super::edit::Editor;
use crate::analysis::{Doubt, Uniformity, Uses};
use crate::base::diagnostic::Fallible;
use crate::ir::{Control, FunctionId, Inst, InstId, Module, Op, Value};
use crate::types::{Space, Type, TypeKind};

pub fn non_uniform(module: &mut Module) -> Fallible<()> {
    let accesses = variable_indices(module);
    if accesses.is_empty() {
        return Ok(());
    }
    let uniformity = Uniformity::new(module, &Uses::new(module)?, Doubt::Varies);
    for accesses in accesses.chunk_by(|one, other| one.0 == other.0) {
        let id = accesses[0].0;
        let (mut editor, mut pushed) = (Editor::new(module, id), Vec::new());
        for &(_, access, index) in accesses {
            let inst = editor.function.inst_mut(access);
            match inst.ty.space() {
                _ if !uniformity.varies(id, index) => {}
                Some(Space::PushConstant) => pushed.push(access.0),
                _ => inst.flags.non_uniform = true,
            }
        }
        if !pushed.is_empty() {
            editor.each(&mut |editor, id, inst| !split_load(editor, id, &inst, &pushed));
        }
        editor.finish();
    }
    Ok(())
}

/// Each `Access` into an array of descriptors or of push constants whose index is no constant, with
/// that index, in the order of their ids.
fn variable_indices(module: &Module) -> Vec<(FunctionId, InstId, InstId)> {
    let (mut globals, mut accesses) = (module.globals.as_slice(), Vec::new());
    while let [global, rest @ ..] = globals {
        match (global.space, module.types.kind(global.ty)) {
            (Space::Handle | Space::Uniform | Space::Storage, TypeKind::Array(_)) => break,
            (Space::PushConstant, _) if module.types.facts(global.ty).depth > 1 => break,
            _ => globals = rest,
        }
    }
    if globals.is_empty() {
        return accesses;
    }
    for (id, function) in module.functions.iter().enumerate() {
        let (insts, mut position) = (function.insts.as_slice(), 0);
        while position < insts.len() {
            if let inst @ Inst { op: Op::Access, .. } = &insts[position]
                && let Value::Inst(index) = function.operand(inst, 1)
                && match (inst.ty.space(), function.operand(inst, 0)) {
                    // A block's own index is a constant, so this is an array of descriptors.
                    (Some(Space::Handle | Space::Uniform | Space::Storage), Value::Global(_)) => {
                        true
                    }
                    (Some(Space::PushConstant), base) => {
                        !module.type_of(function, base).pointee().is_numeric()
                    }
                    _ => false,
                }
            {
                accesses.push((FunctionId(id as u32), InstId(position as u32), index));
            }
            position += 1;
        }
    }
    accesses
}

/// Replaces a load through any of the `varying` accesses, and says whether it did.
fn split_load(editor: &mut Editor, id: InstId, inst: &Inst, varying: &[u32]) -> bool {
    let Op::Load = inst.op else { return false };
    // Each index from the last to the first, and whether it varies.
    let (mut pointer, mut indices) = (editor.function.operand(inst, 0), Vec::new());
    while let Value::Inst(step) = pointer
        && let access @ Inst { op: Op::Access, .. } = editor.function.inst(step)
    {
        indices.push((editor.function.operand(access, 1), varying.binary_search(&step.0).is_ok()));
        pointer = editor.function.operand(access, 0);
    }
    if !indices.iter().any(|index| index.1) {
        return false;
    }
    *editor.function.inst_mut(id) = Inst { op: Op::Parameter, operand_count: 0, ..*inst };
    load_by_cases(editor, pointer, &indices, id);
    true
}

/// Loads through `indices`, last first. If one varies, `result` becomes the result of its switch.
fn load_by_cases(
    editor: &mut Editor,
    pointer: Value,
    indices: &[(Value, bool)],
    result: InstId,
) -> Value {
    let [rest @ .., (index, varies)] = indices else { return editor.load(pointer) };
    if !varies {
        let position = editor.module.integer(*index).unwrap_or(0);
        let part = editor.access(pointer, position as u32, *index);
        return load_by_cases(editor, part, rest, result);
    }
    let count = editor.module.types.part_count(editor.type_of(pointer).pointee()).unwrap_or(1);
    let (outer, mut control) =
        (editor.region, Control { results: vec![result], ..Control::default() });
    for position in 0..count {
        editor.region = editor.function.add_region();
        control.regions.push(editor.region);
        // The last element is the default.
        if position + 1 < count {
            control.cases.push((position, position));
        }
        let (element, inner) =
            (editor.u32(position), editor.parameter(editor.function.inst(result).ty));
        let part = editor.access(pointer, position, element);
        let value = load_by_cases(editor, part, rest, inner);
        editor.add(Op::Yield, Type::VOID, &[value]);
    }
    editor.region = outer;
    let control = editor.function.add_control(control);
    editor.add(Op::Switch(control), Type::VOID, &[*index]);
    Value::Inst(result)
}
