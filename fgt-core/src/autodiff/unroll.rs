//! Writes out short, straight loops before reverse mode sees them. Their values then stay at hand
//! for the way back, which needs no tape and runs no pass again.

use super::counting;
use crate::ir::{Function, Hint, Inst, InstId, Module, Op, RegionId, Value};

const MOST_PASSES: u32 = 8;
const MOST_INSTRUCTIONS: usize = 256;

struct Unroller<'a> {
    function: &'a mut Function,
    /// By `InstId`: what stands for a value of a loop that is gone.
    copies: Vec<Option<Value>>,
    region: RegionId,
}

pub fn unroll(module: &Module, function: &mut Function) {
    let copies = vec![None; function.insts.len()];
    let mut this = Unroller { function, copies, region: Function::BODY };
    // Outer regions come first, so that whatever a loop uses has its final value.
    let mut regions = vec![Function::BODY];
    while let Some(region) = regions.pop() {
        this.region = region;
        for id in std::mem::take(&mut this.function.region_mut(region).body) {
            let inst = *this.function.inst(id);
            if let Some((passes, exit)) = short_loop(module, this.function, &inst) {
                this.write_out(&inst, passes, &exit);
                continue;
            }
            if let Some(control) = inst.op.control() {
                regions.extend_from_slice(&this.function.control(control).regions);
            }
            this.function.region_mut(region).body.push(id);
        }
    }
    for at in 0..this.function.operands.len() {
        this.function.operands[at] = this.copy_of(this.function.operands[at]);
    }
}

/// Its passes and its `Break`, if it is a loop to write out.
fn short_loop(module: &Module, function: &Function, inst: &Inst) -> Option<(u32, Inst)> {
    let Op::Loop(control) = inst.op else { return None };
    let control = function.control(control);
    let [body, continuing] = [0, 1].map(|at| &function.region(control.regions[at]).body);
    let is_plain = |&id: &InstId| function.inst(id).op.control().is_none();
    if control.hint == Some(Hint::DontUnroll)
        || function.inst(body[body.len() - 1]).op != Op::Continue
        || !body.iter().skip(2).chain(continuing).all(is_plain)
    {
        return None;
    }
    let counters = counting::counters(module, function, inst, control, false);
    let (passes, exit) = counting::test(module, function, control, &counters)?;
    let size = passes as usize * (body.len() + continuing.len());
    (passes <= MOST_PASSES && size <= MOST_INSTRUCTIONS).then_some((passes, exit))
}

impl Unroller<'_> {
    fn copy_of(&self, value: Value) -> Value {
        let Value::Inst(id) = value else { return value };
        self.copies.get(id.0 as usize).copied().flatten().unwrap_or(value)
    }

    fn operands(&self, inst: &Inst) -> Vec<Value> {
        self.function.operands(inst).iter().map(|&operand| self.copy_of(operand)).collect()
    }

    /// Gives the operands of `jump` to `parameters`.
    fn pass(&mut self, jump: &Inst, parameters: &[InstId]) {
        for (parameter, value) in parameters.iter().zip(self.operands(jump)) {
            self.copies[parameter.0 as usize] = Some(value);
        }
    }

    fn write_out(&mut self, repeat: &Inst, passes: u32, exit: &Inst) {
        let Op::Loop(control) = repeat.op else { return };
        let control = self.function.control(control).clone();
        let [body, continuing] = [0, 1].map(|at| self.function.region(control.regions[at]).clone());
        self.pass(repeat, &body.parameters);
        for _ in 0..passes {
            for &id in body.body.iter().chain(&continuing.body) {
                let inst = *self.function.inst(id);
                match inst.op {
                    // The test, which does not leave yet.
                    Op::If(_) => {}
                    Op::Continue => self.pass(&inst, &continuing.parameters),
                    Op::Repeat => self.pass(&inst, &body.parameters),
                    op => {
                        let operands = self.operands(&inst);
                        let new =
                            self.function.append(self.region, op, inst.ty, &operands, inst.span);
                        self.function.inst_mut(new).flags = inst.flags;
                        self.copies[id.0 as usize] = Some(Value::Inst(new));
                    }
                }
            }
        }
        self.pass(exit, &control.results);
    }
}
