//! Which values and branches may differ between the invocations of a group.
//!
//! The group is Vulkan's invocation group: a workgroup where there is one, else a whole draw. A value
//! is uniform if it is the same for all of them that reach one dynamic instance of its instruction.
//!
//! Each function becomes a graph of what depends on what, callees first. Solving it gives each node
//! its `Sources`, which are also the function's summary for its callers. A second pass, callers
//! first, finds which sources do differ. Both are linear, as a node changes once for each source.

mod graph;
mod walk;

use super::Uses;
use crate::base::limit::DIAGNOSTICS;
use crate::base::source::Span;
use crate::builtin::{Effect, Lowering};
use crate::ir::{Function, FunctionId, Inst, InstId, Module, Op, Value};
use graph::{Graph, Node};

/// What to make of the things that the shader alone does not settle, such as writable memory.
#[derive(Clone, Copy, PartialEq)]
pub enum Doubt {
    /// They may differ: what is left is proved uniform.
    Varies,
    /// They do not: what is left is likely to differ.
    Agrees,
}

/// A set of reasons for which a node may differ.
type Sources = u64;
/// It differs whoever calls the function.
const ALWAYS: Sources = 1;
/// It follows the invocation's place along x in its workgroup. The next two bits are y and z.
const AXIS: Sources = 2;
/// The sources that mean the same in every function.
const COMMON: Sources = 15;

/// It follows a parameter. The last bit stands for all those that are left.
fn parameter(position: usize) -> Sources {
    1 << (position + 4).min(63)
}

/// Whether all the invocations of a workgroup or patch must reach this instruction together.
pub fn must_be_uniform(module: &Module, function: &Function, inst: &Inst) -> bool {
    let Op::Builtin(form) = inst.op else { return false };
    let workgroup = spirv::Scope::Workgroup as u8;
    match form.lowering() {
        Lowering::Fence(waits_for, ..) => waits_for == workgroup,
        Lowering::ScopedFence if form.effect() == Effect::Barrier => {
            module.integer(function.operand(inst, 0)) == Some(workgroup.into())
        }
        Lowering::Spirv(spirv::Op::SetMeshOutputsEXT | spirv::Op::EmitMeshTasksEXT) => true,
        _ => false,
    }
}

struct Solved {
    graph: Graph,
    sources: Vec<Sources>,
    /// Whether the invocations that start the function together part on the way to an instruction,
    /// for each call and each built-in that synchronises.
    flows: Vec<(InstId, Node)>,
    result: Sources,
    /// The sources that differ at some call of it.
    varying: Sources,
}

pub struct Uniformity {
    /// By `FunctionId`, for those that an entry point reaches.
    functions: Vec<Option<Solved>>,
}

/// Why invocations part.
pub struct Divergence {
    /// The condition, nearest to the instruction, on which they do.
    pub branch: Span,
    /// The value that it follows from.
    pub origin: Span,
}

impl Uniformity {
    pub fn new(module: &Module, uses: &Uses, doubt: Doubt) -> Uniformity {
        let mut functions = Vec::new();
        functions.resize_with(module.functions.len(), || None);
        let written = walk::written_globals(module, uses);
        for entry in &uses.entries {
            for &id in &entry.functions {
                if functions[id.0 as usize].is_none() {
                    functions[id.0 as usize] =
                        Some(walk::solve(module, id, &functions, &written, doubt));
                }
            }
        }
        for entry in &module.entry_points {
            let Some(solved) = &mut functions[entry.function.0 as usize] else { continue };
            solved.varying = ALWAYS;
            let Some((size, _)) = &entry.workgroup_size else { continue };
            for (axis, &extent) in size.iter().enumerate() {
                if module.integer(Value::Const(extent)) != Some(1) {
                    solved.varying |= AXIS << axis;
                }
            }
        }
        let mut uniformity = Uniformity { functions };
        for &caller in uses.order.iter().rev() {
            let Some(Solved { varying: inherited, .. }) = uniformity.functions[caller.0 as usize]
            else {
                continue;
            };
            let function = module.function(caller);
            for &(callee, call) in &uses.function(caller).calls {
                let mut varying = inherited & COMMON;
                for (position, argument) in
                    function.operands(function.inst(call)).iter().enumerate()
                {
                    if let Value::Inst(argument) = *argument
                        && uniformity.varies(caller, argument)
                    {
                        varying |= parameter(position);
                    }
                }
                if let Some(solved) = &mut uniformity.functions[callee.0 as usize] {
                    solved.varying |= varying;
                }
            }
        }
        uniformity
    }

    /// Whether a value may differ, in any entry point and at any call.
    pub fn varies(&self, function: FunctionId, value: InstId) -> bool {
        let Some(solved) = &self.functions[function.0 as usize] else { return false };
        solved.sources[value.0 as usize] & solved.varying != 0
    }

    /// The calls and synchronising built-ins that only some of the invocations which run the function
    /// together may reach, if `matters` holds for them.
    pub fn divergent(
        &self,
        module: &Module,
        id: FunctionId,
        matters: &dyn Fn(InstId) -> bool,
    ) -> Vec<(InstId, Divergence)> {
        let Some(solved) = &self.functions[id.0 as usize] else { return Vec::new() };
        let (function, mut causes, mut found) = (module.function(id), None, Vec::new());
        for &(inst, flow) in &solved.flows {
            if solved.sources[flow as usize] & solved.varying == 0 || !matters(inst) {
                continue;
            }
            let causes = causes.get_or_insert_with(|| solved.graph.solve(solved.varying).1);
            let mut why = Divergence { branch: Span::NONE, origin: Span::NONE };
            let (mut node, mut is_condition) = (flow, false);
            loop {
                if let Some(step) = function.insts.get(node as usize) {
                    if is_condition && why.branch.is_none() {
                        why.branch = step.span;
                    }
                    is_condition = matches!(step.op, Op::If(_) | Op::Switch(_));
                    why.origin = step.span;
                }
                if causes[node as usize] == node {
                    break;
                }
                node = causes[node as usize];
            }
            found.push((inst, why));
            if found.len() == DIAGNOSTICS {
                break;
            }
        }
        found
    }
}
