//! Buffers as GLSL has them.
//!
//! One whose layout GLSL cannot describe becomes an array of words, so that its bytes stay where
//! they are. A block is no value, so it is read and written member by member. And OpenGL has no
//! scopes for atomics and barriers.

use spirv::Op as Opcode;

use crate::analysis::Packing;
use crate::analysis::reflect::Origin;

use crate::base::diagnostic::Fallible;
use crate::builtin::{Form, Lowering, Slot};
use crate::config::glsl_feature::BLOCK_NAMES;
use crate::config::{GlslVersion, Language};
use crate::ir::{Global, GlobalId, Inst, InstId, Module, Op, Value};
use crate::pass::edit::{Editor, may_have};
use crate::pass::lower::words::{is_made_of_words, words_for};
use crate::pass::lower::{Rewrite, add_global};
use crate::types::{Role, Scalar, Space, Type, TypeKind, Types};

/// Lets the uniforms that OpenGL's SPIR-V has outside blocks stand alone again, as push constants do.
/// Each stage has gathered other ones, so their blocks would not link.
pub fn loosen(module: &mut Module, version: GlslVersion, origins: &mut [Origin]) {
    // Of SPIR-V's buffers, only that block has first values.
    let is_gathered =
        |global: &Global| global.initializer.is_some() && global.space == Space::Uniform;
    let (Language::Spirv, false, Some(id)) =
        (module.language, version.is_vulkan(), module.globals.iter().position(is_gathered))
    else {
        return;
    };
    let global = &mut module.globals[id];
    (global.space, global.qualifiers.binding) = (Space::PushConstant, None);
    origins[id].defaults = global.initializer.take();
    for function in &mut module.functions {
        for at in 0..function.insts.len() {
            let ty = function.insts[at].ty;
            if ty.space() == Some(Space::Uniform)
                && function.root(Value::Inst(InstId(at as u32)))
                    == Value::Global(GlobalId(id as u32))
            {
                function.insts[at].ty = ty.pointee().pointer(Space::PushConstant);
            }
        }
    }
}

pub fn choose(
    module: &mut Module,
    globals: &[u32],
    version: GlslVersion,
    plan: &mut [Rewrite],
    origins: &mut Vec<Origin>,
) -> Fallible<()> {
    let mut packing = Packing::default();
    for &id in globals {
        let (global, types) = (&module.globals[id as usize], &mut module.types);
        let is_block = match global.space {
            Space::Uniform => version.has(&BLOCK_NAMES),
            Space::PushConstant => version.is_vulkan(),
            space => space == Space::Storage,
        };
        // The back end refuses what is left.
        let (true, Some(block)) = (is_block, types.as_struct(global.ty)) else { continue };
        if packing.rules(types, block, global.space, version).is_some()
            || !is_made_of_words(types, global.ty)
        {
            continue;
        }
        let words = words_for(types, global, end_of(types, global.ty, 0))?;
        plan[id as usize] = Rewrite::Words(add_global(module, words));
        origins.push(origins[id as usize]);
    }
    Ok(())
}

/// Where the last word of a type ends. A matrix counts with all its lines at full stride.
fn end_of(types: &Types, ty: Type, matrix_bytes: u32) -> u32 {
    match types.kind(ty) {
        TypeKind::Array(array) => {
            let before = array.stride.unwrap_or(0) * (types.part_count(ty).unwrap_or(1) - 1);
            before + end_of(types, array.element, matrix_bytes)
        }
        TypeKind::Struct(definition) => definition.members.last().map_or(0, |last| {
            let mut matrix = last.ty;
            while let Some(array) = types.as_array(matrix) {
                matrix = array.element;
            }
            let (lines, length) = match last.row_major {
                true => (matrix.rows(), matrix.columns()),
                false => (matrix.columns(), matrix.rows()),
            };
            let bytes = last.matrix_stride * (lines - 1) + 4 * length;
            last.offset.unwrap_or(0) + end_of(types, last.ty, bytes)
        }),
        _ if ty.is_matrix() => matrix_bytes,
        _ => 4 * ty.rows(),
    }
}

pub fn rewrite(editor: &mut Editor, version: GlslVersion) -> Fallible<()> {
    let (module, function) = (&*editor.module, &editor.function);
    let is_block = |ty| module.types.as_struct(ty).is_some_and(|it| it.role != Role::Plain);
    let is_wanted = |inst: &Inst| match inst.op {
        Op::Load => {
            !inst.ty.is_numeric() && (is_block(inst.ty) || has_bools(&module.types, inst.ty))
        }
        Op::Store => is_block(module.type_of(function, function.operand(inst, 1))),
        Op::Builtin(form) => {
            matches!(form.lowering(), Lowering::Atomic(..) | Lowering::ScopedFence)
        }
        _ => false,
    };
    if !may_have(&editor.function, is_wanted) {
        return Ok(());
    }
    let mut result = Ok(());
    editor.each(&mut |editor, id, inst| match inst.op {
        Op::Load | Op::Store => whole_block(editor, id, &inst),
        Op::Builtin(form)
            if version.is_vulkan() && matches!(form.lowering(), Lowering::ScopedFence) =>
        {
            plain_scopes(editor, &inst, form);
            true
        }
        Op::Builtin(form) if matches!(form.lowering(), Lowering::ScopedFence) => {
            fence(editor, &inst, version).map_err(|e| result = Err(e)).is_err()
        }
        Op::Builtin(form) if form.is_atomic() => atomic(editor, id, &inst, form, version),
        _ => true,
    });
    result
}

/// Here and below, the answer is whether the instruction stays.
fn whole_block(editor: &mut Editor, id: InstId, inst: &Inst) -> bool {
    let pointer = editor.function.operand(inst, 0);
    let (types, ty) = (&editor.module.types, editor.type_of(pointer));
    let count = match types.as_struct(ty.pointee()) {
        Some(block) if block.role != Role::Plain && ty.space().is_some_and(Space::is_laid_out) => {
            block.members.len() as u32
        }
        _ => {
            hold_bools(editor, Value::Inst(id));
            return true;
        }
    };
    let mut parts = Vec::new();
    for position in 0..count {
        let index = editor.u32(position);
        let member = editor.access(pointer, position, index);
        if inst.op == Op::Load {
            let part = editor.load(member);
            hold_bools(editor, part);
            parts.push(part);
        } else {
            let part = editor.extract(editor.function.operand(inst, 1), position);
            editor.store(member, part);
        }
    }
    if inst.op == Op::Load {
        editor.add(Op::Construct, inst.ty, &parts);
        editor.take_over(id);
    }
    inst.op == Op::Load
}

fn has_bools(types: &Types, ty: Type) -> bool {
    types.facts(ty).scalar_set >> Scalar::StoredBool as u16 & 1 != 0
}

/// Gives a variable to a loaded array or struct with `bool`s, which glslang converts only on assignment.
fn hold_bools(editor: &mut Editor, value: Value) {
    let ty = editor.type_of(value);
    if let Value::Inst(id) = value
        && !ty.is_numeric()
        && has_bools(&editor.module.types, ty)
    {
        let name = editor.module.names.intern("copy");
        editor.function.inst_mut(id).name.offer(name);
    }
}

/// As in SPIR-V, the device stands for the queue family, and where nothing is ordered no memory is named.
fn plain_scopes(editor: &mut Editor, inst: &Inst, form: Form) {
    for (position, slot) in (0..).zip(form.slots()) {
        let known = |at| editor.module.integer(editor.function.operand(inst, at));
        let value = match slot {
            Slot::Scope if known(position) == Some(5) && !editor.module.vulkan_memory_model => 1,
            Slot::Storage if known(position + 1) == Some(0) => 0,
            _ => continue,
        };
        editor.function.operands[(inst.first_operand + position) as usize] =
            editor.filled(Type::I32, value);
    }
}

fn fence(editor: &mut Editor, inst: &Inst, version: GlslVersion) -> Fallible<()> {
    let operands = editor.function.operands(inst).to_vec();
    if editor.module.integer(operands[operands.len() - 1]) != Some(0) {
        editor.call("memory_barrier", &[]);
    }
    match (operands.len(), editor.module.integer(operands[0])) {
        (3, _) => {}
        (_, Some(2)) => _ = editor.call("barrier", &[]),
        (_, Some(3)) => _ = editor.call("subgroup_barrier", &[]),
        _ => return Err(version.cannot_have("a barrier with this scope", inst.span)),
    }
    Ok(())
}

/// GLSL has `atomicLoad` and `atomicStore` only with a scope, and OpenGL has neither.
fn atomic(editor: &mut Editor, id: InstId, inst: &Inst, form: Form, version: GlslVersion) -> bool {
    let (mut operands, mut name) = (editor.function.operands(inst).to_vec(), form.builtin.name());
    let scope = form.slots().iter().position(|slot| matches!(slot, Slot::Scope));
    let Lowering::Atomic(opcode, ..) = form.lowering() else { return true };
    let (target, zero) = (editor.type_of(operands[0]), editor.filled(Type::I32, 0));
    let is_plain = !matches!(opcode, Opcode::AtomicLoad | Opcode::AtomicStore);
    if version.is_vulkan() {
        plain_scopes(editor, inst, form);
        if scope.is_none() && !is_plain {
            let is_shared = target.space() == Some(Space::Workgroup);
            operands.extend([editor.filled(Type::I32, 1 + is_shared as i128), zero, zero]);
            editor.call(name, &operands);
            editor.take_over(id);
        }
        return true;
    }
    let is_ordered = scope.is_some_and(|at| editor.module.integer(operands[at + 2]) != Some(0));
    operands.truncate(scope.unwrap_or(operands.len()));
    if opcode == Opcode::AtomicLoad {
        operands.push(editor.filled(inst.ty, 0));
        name = if target.is_pointer() { "atomic_add" } else { "image_atomic_add" };
    } else if opcode == Opcode::AtomicStore {
        name = if target.is_pointer() { "atomic_exchange" } else { "image_atomic_exchange" };
    }
    if is_ordered {
        editor.call("memory_barrier", &[]);
    }
    editor.call(name, &operands);
    if opcode != Opcode::AtomicStore {
        editor.take_over(id);
        editor.function.region_mut(editor.region).body.push(id);
    }
    if is_ordered {
        editor.call("memory_barrier", &[]);
    }
    false
}
