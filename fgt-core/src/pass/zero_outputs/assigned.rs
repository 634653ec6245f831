//! Finds the outputs that something may see before the entry point's own function has assigned them.
//!
//! Each output has a bit for each of its parts if they are few, else one for the whole.

use crate::analysis::{Usage, Uses};
use crate::base::stage::Stage;
use crate::builtin::{Effect, Lowering};
use crate::ir::{EntryPoint, Function, FunctionId, GlobalId, Inst, Module, Op, RegionId, Value};

/// A set of parts. What is assigned at a point that nothing reaches is everything.
type Parts = u128;

struct Search<'a> {
    module: &'a Module,
    entry: &'a EntryPoint,
    function: &'a Function,
    /// Each output that has bits, with its first and all of them.
    outputs: Vec<(GlobalId, u32, Parts)>,
    /// What any call may see.
    seen_by_calls: Parts,
    /// What may be seen unassigned.
    exposed: Parts,
    /// What is assigned at every jump so far out of the innermost `Loop`, and `Switch`.
    at_break: Parts,
    at_switch_break: Parts,
}

pub(super) fn maybe_unassigned(
    module: &Module,
    uses: &Uses,
    position: usize,
    outputs: &[GlobalId],
) -> Vec<GlobalId> {
    let entry = &module.entry_points[position];
    let mut search = Search {
        module,
        entry,
        function: module.function(entry.function),
        outputs: Vec::new(),
        seen_by_calls: 0,
        exposed: 0,
        at_break: !0,
        at_switch_break: !0,
    };
    let (mut unassigned, mut first) = (Vec::new(), 0);
    for &output in outputs {
        let count = search.part_count(output);
        if first + count > Parts::BITS {
            unassigned.push(output);
            continue;
        }
        search.outputs.push((output, first, ((1 << count) - 1) << first));
        first += count;
    }
    if let [callees @ .., _] = uses.entries[position].functions.as_slice() {
        for &callee in callees {
            search.callee(uses, callee);
        }
    }
    search.region(Function::BODY, 0);
    for &(output, _, parts) in &search.outputs {
        if parts & search.exposed != 0 {
            unassigned.push(output);
        }
    }
    unassigned
}

/// Whether the instruction hands the outputs to the next stage or to other invocations.
fn publishes(inst: &Inst) -> bool {
    use spirv::Op::{EmitStreamVertex, EmitVertex};
    matches!(inst.op, Op::Builtin(form) if matches!(form.effect(), Effect::Barrier)
        || matches!(form.lowering(), Lowering::Spirv(EmitVertex | EmitStreamVertex)))
}

impl Search<'_> {
    fn part_count(&self, output: GlobalId) -> u32 {
        let (global, types) = (self.module.global(output), &self.module.types);
        let mut ty = global.ty;
        if self.entry.is_arrayed(global) {
            ty = types.part(ty, 0).unwrap_or(ty);
        }
        match types.part_count(ty).unwrap_or(global.implicit_length) {
            count @ 1..=8 => count,
            _ => 1,
        }
    }

    fn callee(&mut self, uses: &Uses, id: FunctionId) {
        let (function, uses) = (self.module.function(id), uses.function(id));
        let mut touches = uses.touches.as_slice();
        while let [touch, rest @ ..] = touches {
            if touch.usage.has(Usage::READ) {
                self.seen_by_calls |= self.output(touch.global).1;
            }
            touches = rest;
        }
        if !matches!(self.entry.stage, Stage::Geometry | Stage::TessControl) {
            return;
        }
        if uses.builtins.iter().any(|&inst| publishes(function.inst(inst))) {
            self.seen_by_calls = !0;
        }
    }

    /// The first bit of an output and all its bits. Any other variable has none.
    fn output(&self, global: GlobalId) -> (u32, Parts) {
        let mut outputs = self.outputs.as_slice();
        while let [output, rest @ ..] = outputs {
            if output.0.0 == global.0 {
                return (output.1, output.2);
            }
            outputs = rest;
        }
        (0, 0)
    }

    /// What is assigned at the `Yield` of a region, given what is at its start.
    fn region(&mut self, id: RegionId, mut assigned: Parts) -> Parts {
        let mut body = self.function.region(id).body.as_slice();
        while let [inst, rest @ ..] = body {
            body = rest;
            let inst = self.function.inst(*inst);
            match inst.op {
                Op::Store => assigned |= self.reached(inst).1,
                Op::Load => self.exposed |= self.reached(inst).0 & !assigned,
                Op::Call(_) => self.exposed |= self.seen_by_calls & !assigned,
                Op::Builtin(_) if publishes(inst) => self.exposed |= !assigned,
                Op::Return => self.exposed |= !assigned,
                Op::Break => self.at_break &= assigned,
                Op::BreakSwitch => self.at_switch_break &= assigned,
                Op::Yield => return assigned,
                Op::If(control) | Op::Switch(control) | Op::Loop(control) => {
                    let outer = (self.at_break, self.at_switch_break);
                    match inst.op {
                        Op::Loop(_) => self.at_break = !0,
                        Op::Switch(_) => self.at_switch_break = !0,
                        _ => {}
                    }
                    let mut after = !0;
                    for &region in &self.function.control(control).regions {
                        after &= self.region(region, assigned);
                    }
                    assigned = match inst.op {
                        Op::Loop(_) => std::mem::replace(&mut self.at_break, outer.0),
                        Op::Switch(_) => {
                            after & std::mem::replace(&mut self.at_switch_break, outer.1)
                        }
                        _ => after,
                    };
                }
                _ => {}
            }
        }
        !0
    }

    /// The parts that a load or store may touch, and those that it covers whole.
    fn reached(&self, inst: &Inst) -> (Parts, Parts) {
        let mut pointer = self.function.operand(inst, 0);
        // The chain's length, and its first two indices.
        let (mut depth, mut first, mut second) = (0, pointer, pointer);
        while let Value::Inst(id) = pointer
            && let access @ Inst { op: Op::Access, .. } = self.function.inst(id)
        {
            (depth, first, second) = (depth + 1, self.function.operand(access, 1), first);
            pointer = self.function.operand(access, 0);
        }
        let Value::Global(global) = pointer else { return (0, 0) };
        let (start, all @ 1..) = self.output(global) else { return (0, 0) };
        // A store is to the invocation's own vertex. Another's is only defined after a barrier.
        if self.entry.is_arrayed(self.module.global(global)) {
            (depth, first) = (depth - 1, second);
        }
        match self.module.integer(first) {
            _ if depth == 0 => (all, all),
            Some(part @ 0..8) if all.count_ones() > 1 => {
                let part = 1 << start << part & all;
                (part, if depth == 1 { part } else { 0 })
            }
            _ => (all, 0),
        }
    }
}
