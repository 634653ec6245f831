//! The planner's first walk: how often each value is mentioned, where each variable can be
//! declared, and which of a loop's values can share a variable.

use super::{NONE, Planner, is_path, loop_test};
use crate::builtin::Effect;
use crate::ir::{Control, Flags, Inst, Module, Op, RegionId, Value};
use crate::types::Space;

impl Planner<'_> {
    /// Counts uses from the end backwards, so that what only dead values use is dead too.
    pub(super) fn count(&mut self, region: RegionId) {
        let (function, start) = (self.function, self.time + 1);
        let mut body = function.region(region).body.as_slice();
        while let [rest @ .., id] = body {
            body = rest;
            self.time += 1;
            let (inst, uses) = (function.inst(*id), self.facts[id.0 as usize].uses);
            if let Some(control) = inst.op.control() {
                self.facts[id.0 as usize].end = self.time;
                self.count_control(inst.op, function.control(control));
            } else if uses == 0 && !self.must_run(inst) {
                self.facts[id.0 as usize].is_inline = true;
                continue;
            }
            let (mut position, each) = (0, if is_path(self.module, inst) { uses } else { 1 });
            while position < inst.operand_count {
                if let Value::Inst(used) = function.operand(inst, position) {
                    let times = match inst.op {
                        Op::Shuffle(_) | Op::Construct => self.mentions(inst, position),
                        _ => each,
                    };
                    let facts = &mut self.facts[used.0 as usize];
                    facts.uses = facts.uses.saturating_add(times);
                    if matches!(function.inst(used).op, Op::Variable) {
                        facts.end = if facts.end == 0 { self.time } else { facts.end };
                        let declares = matches!(inst.op, Op::Store) && facts.end >= start;
                        facts.source = if declares { id.0 } else { NONE };
                        if let Op::Call(callee) = inst.op {
                            facts.is_argument = is_temporary(self.module, function.inst(used))
                                && !self.summaries[callee.0 as usize].written[position as usize];
                        }
                    }
                }
                position += 1;
            }
        }
    }

    /// How often the text of a shuffle or a constructor has this operand.
    fn mentions(&self, inst: &Inst, position: u32) -> u32 {
        let first = self.function.operand(inst, 0);
        match inst.op {
            Op::Shuffle(swizzle) if first != self.function.operand(inst, 1) => {
                let width = self.module.type_of(self.function, first).rows() as u8;
                let is_own = |at: usize| (swizzle[at] >= width) == (position == 1);
                let starts = |&at: &usize| is_own(at) && (at == 0 || !is_own(at - 1));
                (0..inst.ty.rows() as usize).filter(starts).count() as u32
            }
            Op::Shuffle(_) => 1 - position,
            _ if position > 0 && self.function.is_splat(inst) => 0,
            // A combined sampler is written again for each of its uses.
            _ if is_path(self.module, inst) => 2,
            _ => 1,
        }
    }

    fn count_control(&mut self, op: Op, control: &Control) {
        let function = self.function;
        let Op::Loop(_) = op else {
            return control.regions.iter().rev().for_each(|&arm| self.count(arm));
        };
        let (body, continuing) = (control.regions[0], function.region(control.regions[1]));
        self.count(control.regions[1]);
        // What the body only passes on through the continuing region goes straight to its parameter.
        let carried = &function.region(body).parameters;
        let repeat = function.inst(continuing.body[continuing.body.len() - 1]);
        for (&next, &parameter) in function.operands(repeat).iter().zip(carried) {
            if let Value::Inst(next) = next
                && (self.facts[next.0 as usize].uses, self.facts[parameter.0 as usize].uses)
                    == (1, 0)
                && continuing.parameters.contains(&next)
            {
                self.facts[next.0 as usize].home = parameter.0;
            }
        }
        self.count(body);
        // And a parameter that the test leaves with is the result.
        let Some((position, arm)) = loop_test(function, body) else { return };
        let Op::If(test) = function.inst(function.region(body).body[position]).op else { return };
        let exit = function.inst(function.region(function.control(test).regions[arm]).body[0]);
        for (&value, &result) in function.operands(exit).iter().zip(&control.results) {
            if let Value::Inst(value) = value
                && !self.facts[value.0 as usize].is_special
                && carried.contains(&value)
            {
                self.facts[value.0 as usize].is_special = true;
                self.facts[result.0 as usize].home = value.0;
            }
        }
    }

    fn must_run(&self, inst: &Inst) -> bool {
        match inst.op {
            Op::Store | Op::Call(_) => true,
            Op::Builtin(form) => form.effect() as u8 > Effect::Reads as u8,
            Op::Load => self.is_volatile(inst),
            op => op.is_terminator(),
        }
    }

    /// Whether a load must happen once, in its place. Reading an input of one sample has an effect.
    pub(super) fn is_volatile(&self, load: &Inst) -> bool {
        let root = self.function.root(self.function.operand(load, 0));
        let Value::Global(id) = root else { return false };
        let global = self.module.global(id);
        match global.builtin {
            Some(_) => matches!(
                global.spirv_builtin(),
                Some(spirv::BuiltIn::SampleId | spirv::BuiltIn::SamplePosition)
            ),
            None => global.qualifiers.flags.has(Flags::VOLATILE) && global.space != Space::Handle,
        }
    }
}

/// Whether a variable has no name, or the one that glslang or DXC gives the copy of an argument.
fn is_temporary(module: &Module, variable: &Inst) -> bool {
    let name = variable.name.get().map_or("param", |name| module.names.text(name));
    name == "param" || name.starts_with("param.var.")
}
