//! Finds the *sure* values: all of each reaches the result on every path, so a NaN there is one in the
//! result too. Reverse mode need not guard their adjoints against being dropped.

use std::ops::Range;

use super::flat::{Flat, Loop, Step};
use super::rules;
use crate::ir::{Inst, InstId, Op, Value};

struct Walk<'a> {
    flat: &'a Flat,
    active: &'a [bool],
    /// By `InstId`. For a variable, it speaks of what that holds at the step being walked.
    is_sure: Vec<bool>,
    /// The values that have been marked, in order.
    marked: Vec<InstId>,
    /// Values in fewer loops than this are outside one that may have no pass.
    least_depth: u32,
}

/// The answer is by `InstId`.
pub fn find(flat: &Flat, active: &[bool], is_result_sure: bool) -> Vec<bool> {
    let is_sure = vec![false; active.len()];
    let mut walk = Walk { flat, active, is_sure, marked: Vec::new(), least_depth: 0 };
    if let Some(result) = flat.result.filter(|_| is_result_sure) {
        walk.mark(result);
        walk.steps(&flat.body.steps);
    }
    walk.is_sure
}

/// Whether every component of its operands goes into its result.
fn keeps_operands(inst: &Inst) -> bool {
    let rule = rules::find(inst.op, inst.operand_count as usize);
    inst.op == Op::Construct || rule.is_some_and(|rule| !rule.chooses)
}

impl Walk<'_> {
    fn mark(&mut self, value: Value) {
        if let Value::Inst(id) = value
            && self.active[id.0 as usize]
            && self.flat.home(id).depth >= self.least_depth
            && !std::mem::replace(&mut self.is_sure[id.0 as usize], true)
        {
            self.marked.push(id);
        }
    }

    /// The variable that a load or store is of, if it stands for a parameter or result of a region.
    /// Those are only ever used whole.
    fn carrier(&self, inst: &Inst) -> Option<usize> {
        let (Op::Load | Op::Store, [Value::Inst(id), ..]) =
            (inst.op, self.flat.function.operands(inst))
        else {
            return None;
        };
        (id.0 >= self.flat.first_made).then_some(id.0 as usize)
    }

    /// Those that this part of `Flat::order` stores.
    fn stored(&self, order: &Range<usize>) -> Vec<usize> {
        let insts = self.flat.order[order.clone()].iter().map(|&id| self.flat.function.inst(id));
        insts.filter(|inst| inst.op == Op::Store).filter_map(|inst| self.carrier(inst)).collect()
    }

    fn steps(&mut self, steps: &[Step]) {
        for step in steps.iter().rev() {
            match step {
                Step::Plain(id) if self.active[id.0 as usize] => self.plain(*id),
                Step::Plain(_) => {}
                Step::Branch(branch) => {
                    for variable in self.stored(&branch.order) {
                        self.is_sure[variable] = false;
                    }
                }
                Step::Loop(inner) => self.repeat(inner),
            }
        }
    }

    fn plain(&mut self, id: InstId) {
        let inst = self.flat.function.inst(id);
        let (operands, is_sure) = (self.flat.function.operands(inst), self.is_sure[id.0 as usize]);
        match self.carrier(inst) {
            Some(variable) if inst.op == Op::Load => self.is_sure[variable] |= is_sure,
            Some(variable) if std::mem::take(&mut self.is_sure[variable]) => self.mark(operands[1]),
            None if is_sure && keeps_operands(inst) => {
                operands.iter().for_each(|&it| self.mark(it))
            }
            _ => {}
        }
    }

    /// What is sure of the last pass is so of all, if each needs what the one before gave it.
    fn repeat(&mut self, of: &Loop) {
        let stored = self.stored(&of.order);
        let after: Vec<bool> = stored.iter().map(|&variable| self.is_sure[variable]).collect();
        let (first_marked, least_depth) = (self.marked.len(), self.least_depth);
        if of.can_stop() {
            self.least_depth = of.depth;
        }
        if !of.has_jumps {
            self.steps(&of.body.steps);
        }
        self.least_depth = least_depth;
        let is_kept = |(&variable, &was_sure): (&usize, &bool)| !was_sure || self.is_sure[variable];
        let holds = !of.has_jumps && stored.iter().zip(&after).all(is_kept);
        if !holds {
            for id in self.marked.drain(first_marked..) {
                self.is_sure[id.0 as usize] = false;
            }
        }
        for (variable, was_sure) in stored.into_iter().zip(after) {
            self.is_sure[variable] = was_sure && holds;
        }
    }
}
