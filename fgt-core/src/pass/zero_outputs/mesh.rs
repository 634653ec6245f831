//! Zeroes the outputs of a mesh stage, which exist only once `set_mesh_outputs` has counted them.
//!
//! The invocations share the work and then meet at a barrier. Positions and indices are always zeroed,
//! so a vertex or primitive that is never assigned draws nothing. That leaves no way to see a zero in
//! an output that is assigned wherever they are, and such an output is left out.

use spirv::BuiltIn;

use super::Code;
use crate::analysis::Uses;
use crate::builtin::Lowering;
use crate::ir::{
    BinaryOp, Control, ControlId, Flags, Function, FunctionId, GlobalId, Inst, Module, Op,
    RegionId, Value,
};
use crate::types::Type;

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
    let extents = module.entry_points[position].workgroup_size.iter().flat_map(|size| size.0);
    let known = extents.filter_map(|extent| module.integer(Value::Const(extent)));
    let stride = known.fold(1u32, |product, extent| product.saturating_mul(extent as u32));
    let stride = Value::Const(module.constants.u32(stride.min(1 << 16)));
    for function in functions {
        for region in 0..module.function(function).regions.len() {
            let holder = module.function(function);
            let body = &holder.regions[region].body;
            let Some(at) = body.iter().position(|&inst| sets_counts(holder.inst(inst))) else {
                continue;
            };
            let call = *holder.inst(body[at]);
            let counts = [holder.operand(&call, 0), holder.operand(&call, 1)];
            let mut code = Code { module, function, span: call.span, body: Vec::new() };
            for (outputs, count) in by_rate.iter().zip(counts) {
                if !outputs.is_empty() {
                    let first = code.load(lane);
                    code.zero_elements(outputs, first, count, stride);
                }
            }
            code.barrier();
            code.insert(region, at + 1);
        }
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
    for function in functions.iter().map(|&id| module.function(id)) {
        for inst in function.regions.iter().flat_map(|region| &region.body) {
            let inst = function.inst(*inst);
            if let Some((index, output, is_whole)) = element_store(module, function, inst)
                && let Ok(bit) = outputs.binary_search_by_key(&output.0, |output| output.0)
            {
                stores.push((index as u128) << 64 | (bit as u128) << 1 | is_whole as u128);
            }
            if inst.op.control().is_none() && !inst.op.is_terminator() {
                continue;
            }
            stores.sort_unstable();
            for element in stores.chunk_by(|one, other| one >> 64 == other >> 64) {
                let bit = |store: &u128| (*store as u32 >> 1) as usize;
                let whole = element.iter().filter(|&store| store & 1 == 1 && bit(store) < 64);
                let whole = whole.fold(0, |set, store| set | 1 << bit(store));
                for output in element.iter().map(|store| outputs[bit(store)]) {
                    if is_anchor(module, output) {
                        *accompanying[rate(module, output)].get_or_insert(!0) &= whole;
                    }
                }
            }
            stores.clear();
        }
    }
    accompanying.map(|set| set.unwrap_or(0))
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
    copies.sort_unstable();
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

impl Code<'_> {
    /// Adds a loop that zeroes every `stride`th element from `first` up to `count`.
    fn zero_elements(&mut self, outputs: &[GlobalId], first: Value, count: Value, stride: Value) {
        let outer = std::mem::take(&mut self.body);
        let (span, function) = (self.span, self.function());
        let parameter = function.add_inst(Op::Parameter, Type::U32, &[], span);
        let index = Value::Inst(parameter);
        let [inside, past] = [Op::Yield, Op::Break].map(|end| {
            self.add(end, Type::VOID, &[]);
            self.region()
        });
        let is_inside = self.add(Op::Binary(BinaryOp::Less), Type::BOOL, &[index, count]);
        let test = self.control(inside, past);
        self.add(Op::If(test), Type::VOID, &[is_inside]);
        for &output in outputs {
            self.zero(output, Some(index));
        }
        self.add(Op::Continue, Type::VOID, &[]);
        let body = self.region();
        self.function().region_mut(body).parameters.push(parameter);
        let next = self.add(Op::Binary(BinaryOp::Add), Type::U32, &[index, stride]);
        self.add(Op::Repeat, Type::VOID, &[next]);
        let continuing = self.region();
        let repetition = self.control(body, continuing);
        self.body = outer;
        self.add(Op::Loop(repetition), Type::VOID, &[first]);
    }

    /// Makes a region of the instructions so far.
    fn region(&mut self) -> RegionId {
        let region = self.function().add_region();
        self.insert(region.0 as usize, 0);
        region
    }

    fn control(&mut self, first: RegionId, second: RegionId) -> ControlId {
        self.function().add_control(Control { regions: vec![first, second], ..Control::default() })
    }
}
