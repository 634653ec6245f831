//! Zeroes the outputs of a mesh stage, which exist only once `set_mesh_outputs` has counted them.
//!
//! The invocations share the work and then meet at a barrier. Positions and indices are always zeroed,
//! so a vertex or primitive that is never assigned draws nothing. That leaves no way to see a zero in
//! an output that is assigned wherever they are, and such an output is left out.

use spirv::BuiltIn;

use super::store_zero;
use crate::analysis::Uses;
use crate::base::sort::sort;
use crate::builtin::Lowering;
use crate::ir::{BinaryOp, Flags, Function, FunctionId, GlobalId, Inst, Mode, Module, Op, Value};
use crate::pass::edit::{Editor, may_have};

/// `lane` is `gl_local_invocation_index`.
pub(super) fn zero(
    module: &mut Module,
    uses: &Uses,
    position: usize,
    outputs: &[GlobalId],
    lane: GlobalId,
) {
    let mut functions = uses.entries[position].functions.clone();
    let mut by_rate = [Vec::new(), Vec::new()];
    let accompanying = accompanying(module, &functions, outputs);
    for (bit, &output) in outputs.iter().enumerate() {
        let rate = rate(module, output);
        if bit >= 64 || accompanying[rate] >> bit & 1 == 0 || is_anchor(module, output) {
            by_rate[rate].push(output);
        }
    }
    let is_in = |id: &FunctionId| {
        let function = module.function(*id);
        uses.function(*id).builtins.iter().any(|&inst| sets_counts(function.inst(inst)))
    };
    if uses.entries.len() > 1 && functions[..functions.len() - 1].iter().any(is_in) {
        unshare(module, &mut functions);
    }
    // An extent that the host may change counts as 1, which only repeats some stores.
    let (entry, mut stride) = (&module.entry_points[position], 1u32);
    if let Some((size, _)) = &entry.workgroup_size {
        for &extent in size {
            stride =
                stride.saturating_mul(module.integer(Value::Const(extent)).unwrap_or(1) as u32);
        }
    }
    let most =
        [entry.mode(Mode::MaxVertices).unwrap_or(0), entry.mode(Mode::MaxPrimitives).unwrap_or(0)];
    for function in functions {
        if !may_have(module.function(function), sets_counts) {
            continue;
        }
        let mut editor = Editor::new(module, function);
        editor.each(&mut |editor, id, inst| {
            if !sets_counts(&inst) {
                return true;
            }
            editor.function.region_mut(editor.region).body.push(id);
            for rate in (0..2).filter(|&rate| !by_rate[rate].is_empty()) {
                let count = editor.function.operand(&inst, rate as u32);
                let first = editor.load(Value::Global(lane));
                let rounds = editor.u32(most[rate].div_ceil(stride));
                editor.repeat(rounds, &mut |editor, round| {
                    let offset = editor.with(BinaryOp::Multiply, round, stride.into());
                    let index = editor.binary(BinaryOp::Add, first, offset);
                    let is_past = editor.binary(BinaryOp::GreaterEqual, index, count);
                    editor.exit_if(is_past, Op::Break);
                    for &output in &by_rate[rate] {
                        store_zero(editor, output, Some(index));
                    }
                });
            }
            editor.call("barrier", &[]);
            false
        });
        editor.finish();
    }
}

fn sets_counts(inst: &Inst) -> bool {
    matches!(inst.op, Op::Builtin(form)
        if matches!(form.lowering(), Lowering::Spirv(spirv::Op::SetMeshOutputsEXT)))
}

/// 0 for an output of vertices, 1 for one of primitives.
fn rate(module: &Module, output: GlobalId) -> usize {
    module.global(output).qualifiers.flags.has(Flags::PER_PRIMITIVE).into()
}

fn is_anchor(module: &Module, output: GlobalId) -> bool {
    use BuiltIn::*;
    matches!(
        module.global(output).spirv_builtin(),
        Some(
            Position
                | PrimitivePointIndicesEXT
                | PrimitiveLineIndicesEXT
                | PrimitiveTriangleIndicesEXT
        )
    )
}

/// For each rate, a bit for each of `outputs` whose element is stored whole in every run of
/// instructions that stores to the same element of the positions or indices.
fn accompanying(module: &Module, functions: &[FunctionId], outputs: &[GlobalId]) -> [u64; 2] {
    let mut accompanying = [None; 2];
    // The stores of one run: the index, the output's position, and whether the store is whole.
    let mut stores: Vec<u128> = Vec::new();
    for &id in functions {
        let function = module.function(id);
        for region in &function.regions {
            for &inst in &region.body {
                let inst = function.inst(inst);
                if let Some((index, output, is_whole)) = element_store(module, function, inst)
                    && let Ok(bit) = outputs.binary_search_by_key(&output.0, |output| output.0)
                {
                    stores.push((index as u128) << 64 | (bit as u128) << 1 | is_whole as u128);
                }
                if inst.op.control().is_some() || inst.op.is_terminator() {
                    end_run(module, outputs, &mut stores, &mut accompanying);
                }
            }
        }
    }
    [accompanying[0].unwrap_or(0), accompanying[1].unwrap_or(0)]
}

fn end_run(
    module: &Module,
    outputs: &[GlobalId],
    stores: &mut Vec<u128>,
    accompanying: &mut [Option<u64>; 2],
) {
    sort(stores);
    let bit = |store: u128| (store as u32 >> 1) as usize;
    for element in stores.chunk_by(|one, other| one >> 64 == other >> 64) {
        let mut whole = 0;
        for &store in element {
            if store & 1 == 1 && bit(store) < 64 {
                whole |= 1 << bit(store);
            }
        }
        for &store in element {
            if is_anchor(module, outputs[bit(store)]) {
                *accompanying[rate(module, outputs[bit(store)])].get_or_insert(!0) &= whole;
            }
        }
    }
    stores.clear();
}

/// For a store into an element of a global: a number for the index, the global, and whether the
/// store covers the element.
fn element_store(
    module: &Module,
    function: &Function,
    inst: &Inst,
) -> Option<(u64, GlobalId, bool)> {
    let Op::Store = inst.op else { return None };
    let pointer = function.operand(inst, 0);
    let (root @ Value::Global(global), Value::Inst(access)) = (function.root(pointer), pointer)
    else {
        return None;
    };
    let is_whole = function.operand(function.inst(access), 0) == root;
    let index = function.first_index(pointer)?;
    // Each mention of this variable is a load of its own.
    let is_own = module.is_builtin(function, index, BuiltIn::LocalInvocationIndex);
    Some((if is_own { !0 } else { index.key() }, global, is_whole))
}

/// Gives an entry point, the last of `functions`, copies of the others, which other stages may call.
fn unshare(module: &mut Module, functions: &mut [FunctionId]) {
    // Each original with its copy, by rising id. A copy's id is in the low half.
    let (mut copies, last) = (Vec::new(), functions.len() - 1);
    for id in &mut functions[..last] {
        copies.push((id.0 as u128) << 32 | module.functions.len() as u128);
        module.functions.push(module.function(*id).clone());
        *id = FunctionId(module.functions.len() as u32 - 1);
    }
    sort(&mut copies);
    for id in functions {
        for inst in &mut module.functions[id.0 as usize].insts {
            if let Op::Call(callee) = &mut inst.op
                && let Ok(at) = copies.binary_search_by_key(&callee.0, |pair| (pair >> 32) as u32)
            {
                callee.0 = copies[at] as u32;
            }
        }
    }
}
