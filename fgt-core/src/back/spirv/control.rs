//! Turns regions into blocks, and their results into `OpPhi`.
//!
//! Code that control cannot reach is not written, except for the merge and continue blocks that
//! SPIR-V's structure demands.

use spirv::{LoopControl, Op as Opcode};

use super::Writer;
use super::words::Section;
use crate::base::mapped::Mapped;
use crate::config::SpirvVersion;
use crate::ir::{Control, Hint, Inst, InstId, Op, RegionId};

/// A block that regions end in.
pub struct Exit {
    /// The terminator that goes there.
    by: Op,
    label: u32,
    /// For each branch to it: the block that branches, then the values that it gives.
    edges: Vec<u32>,
}

/// A region's terminator, which is not written yet, or `None` if control cannot reach it.
type End<'a> = Option<&'a Inst>;

impl<'a> Writer<'a> {
    pub(super) fn open(&mut self, label: u32) {
        self.words.put(Section::Code, Opcode::Label, 0, label, &[]);
        (self.block, self.line) = (label, (0, 0));
    }

    /// Ends the block with a branch that may be a loop header's.
    fn branch(&mut self, opcode: Opcode, operands: &[u32]) {
        if let Some(merge) = self.loop_merge {
            self.loop_merge = None;
            self.statement(Opcode::LoopMerge, &merge);
        }
        self.statement(opcode, operands);
        self.block = 0;
    }

    /// Moves on to a new block if the open one is a loop header, which must end in a plain branch.
    fn leave_header(&mut self) {
        if self.loop_merge.is_some() {
            let next = self.words.id();
            self.branch(Opcode::Branch, &[next]);
            self.open(next);
        }
    }

    /// Ends the block with an instruction that goes to no other.
    pub(super) fn terminate(&mut self, opcode: Opcode, operands: &[u32]) {
        self.leave_header();
        self.branch(opcode, operands);
    }

    /// Writes all of a region but its terminator.
    pub(super) fn region(&mut self, region: RegionId) -> End<'a> {
        let function = self.function;
        let mut body = function.region(region).body.as_slice();
        while let [id, rest @ ..] = body {
            let inst = function.inst(*id);
            if !inst.span.is_none() {
                self.span = inst.span;
            }
            if rest.is_empty() {
                return if self.block == 0 { None } else { Some(inst) };
            }
            let goes_on = match inst.op {
                Op::If(control) => self.write_if(inst, function.control(control)),
                Op::Switch(control) => self.write_switch(inst, function.control(control)),
                Op::Loop(control) => self.write_loop(inst, function.control(control)),
                _ => self.instruction(*id, inst),
            };
            if !goes_on {
                break;
            }
            body = rest;
        }
        None
    }

    /// Writes a region's terminator.
    pub(super) fn leave(&mut self, end: End) {
        let Some(end) = end else {
            if self.block != 0 {
                self.terminate(Opcode::Unreachable, &[]);
            }
            return;
        };
        match end.op {
            Op::Return | Op::Discard => self.mark_line(),
            Op::Unreachable => return self.terminate(Opcode::Unreachable, &[]),
            _ => {
                let label = self.edge(end);
                return self.branch(Opcode::Branch, &[label]);
            }
        }
        match end.op {
            Op::Return if end.operand_count == 0 => self.terminate(Opcode::Return, &[]),
            Op::Return => {
                let value = self.value(self.function.operand(end, 0));
                self.terminate(Opcode::ReturnValue, &[value]);
            }
            _ if self.version < SpirvVersion::V1_6 => self.terminate(Opcode::Kill, &[]),
            _ => self.terminate(Opcode::TerminateInvocation, &[]),
        }
    }

    /// Notes that the open block will branch as `end` says, and gives the label that it goes to.
    fn edge(&mut self, end: &Inst) -> u32 {
        let first = self.push_values(end);
        let mut exits = self.exits.as_mut_slice();
        while let [outer @ .., exit] = exits {
            // A region's own `If` or `Switch` is always the innermost.
            if matches!(end.op, Op::Yield) || exit.by == end.op {
                exit.edges.push(self.block);
                exit.edges.extend_from_slice(&self.stack[first..]);
                self.stack.truncate(first);
                return exit.label;
            }
            exits = outer;
        }
        unreachable!("valid IR leaves only the constructs that it is in")
    }

    fn add_exit(&mut self, by: Op) -> u32 {
        let label = self.words.id();
        self.exits.push(Exit { by, label, edges: Vec::new() });
        label
    }

    /// Opens the innermost exit, with a phi for each of `results`. Says whether control reaches it.
    fn enter_exit(&mut self, results: &[InstId]) -> bool {
        let Some(Exit { label, edges, .. }) = self.exits.pop() else { return false };
        self.open(label);
        if edges.is_empty() {
            return false;
        }
        for (position, &result) in results.iter().enumerate() {
            let (first, mut differ) = (self.stack.len(), false);
            for edge in edges.chunks(results.len() + 1) {
                differ |= edge[position + 1] != edges[position + 1];
                self.stack.extend_from_slice(&[edge[position + 1], edge[0]]);
            }
            self.ids[result.0 as usize] = edges[position + 1];
            if differ {
                self.phi(result, first);
            }
            self.stack.truncate(first);
        }
        true
    }

    fn phi(&mut self, result: InstId, first: usize) {
        let inst = self.function.inst(result);
        let ty = self.type_id(inst.ty);
        self.compute_with(inst.ty);
        self.ids[result.0 as usize] = self.op_from_stack(Opcode::Phi, ty, first);
        self.name_value(result);
    }

    /// The terminator of a region that holds nothing else.
    fn bare(&self, region: RegionId) -> End<'a> {
        match *self.function.region(region).body.as_slice() {
            [only] => Some(self.function.inst(only)),
            _ => None,
        }
    }

    /// The label where an arm starts. One that only yields needs no block, if it may go `direct`.
    fn arm_label(&mut self, region: RegionId, direct: bool) -> u32 {
        match self.bare(region) {
            Some(end @ Inst { op: Op::Yield, .. }) if direct => self.edge(end),
            _ => self.words.id(),
        }
    }

    fn write_arm(&mut self, region: RegionId, label: u32, merge: u32) {
        if label != merge {
            self.open(label);
            let end = self.region(region);
            self.leave(end);
        }
    }

    fn write_if(&mut self, inst: &Inst, control: &Control) -> bool {
        self.mark_line();
        let condition = self.value(self.function.operand(inst, 0));
        let arms = [control.regions[0], control.regions[1]];
        for side in [1, 0] {
            if let Some(end @ Inst { op: Op::Break | Op::BreakSwitch | Op::Continue, .. }) =
                self.bare(arms[side])
            {
                let (exit, next) = (self.edge(end), self.words.id());
                let labels = if side == 0 { [exit, next] } else { [next, exit] };
                self.branch(Opcode::BranchConditional, &[condition, labels[0], labels[1]]);
                self.open(next);
                return self.write_inline(arms[1 - side], &control.results);
            }
        }
        self.leave_header();
        let merge = self.add_exit(Op::Yield);
        let if_false = self.arm_label(arms[1], true);
        let if_true = self.arm_label(arms[0], if_false != merge);
        self.statement(Opcode::SelectionMerge, &[merge, 0]);
        self.branch(Opcode::BranchConditional, &[condition, if_true, if_false]);
        self.write_arm(arms[0], if_true, merge);
        self.write_arm(arms[1], if_false, merge);
        self.enter_exit(&control.results)
    }

    /// Writes the one arm of an `If` that can yield, as part of the region around it.
    fn write_inline(&mut self, arm: RegionId, results: &[InstId]) -> bool {
        match self.region(arm) {
            Some(end @ Inst { op: Op::Yield, .. }) => {
                for (position, result) in results.iter().enumerate() {
                    let value = self.value(self.function.operand(end, position as u32));
                    self.ids[result.0 as usize] = value;
                }
                true
            }
            end => {
                self.leave(end);
                false
            }
        }
    }

    fn write_switch(&mut self, inst: &Inst, control: &Control) -> bool {
        self.leave_header();
        self.mark_line();
        let selector = self.value(self.function.operand(inst, 0));
        let merge = self.add_exit(Op::BreakSwitch);
        let default = control.regions.len() - 1;
        let mut labels = vec![0; default + 1];
        labels[default] = self.arm_label(control.regions[default], true);
        let mut operands = vec![selector, labels[default]];
        for &(value, arm) in &control.cases {
            let arm = arm as usize;
            if labels[arm] == 0 {
                labels[arm] = self.words.id();
            }
            operands.extend_from_slice(&[value, labels[arm]]);
        }
        self.statement(Opcode::SelectionMerge, &[merge, 0]);
        self.branch(Opcode::Switch, &operands);
        for (&arm, &label) in control.regions.paired(&labels) {
            if label != 0 {
                self.write_arm(arm, label, merge);
            }
        }
        self.enter_exit(&control.results)
    }

    fn write_loop(&mut self, inst: &Inst, control: &Control) -> bool {
        let (body, continuing) = (control.regions[0], control.regions[1]);
        let (header, phis) = self.open_loop(inst, control);
        let end = self.region(body);
        self.leave(end);
        let is_reached = self.enter_exit(&self.function.region(continuing).parameters);
        let is_in_continuing = std::mem::replace(&mut self.is_in_continuing, true);
        let end = if is_reached { self.region(continuing) } else { None };
        self.is_in_continuing = is_in_continuing;
        // Structure demands a back edge even where control never comes. It keeps the first values.
        let first = self.push_values(end.unwrap_or(inst));
        let code = self.words.section(Section::Code);
        for (position, &value) in self.stack[first..].iter().enumerate() {
            let back_edge = phis + position * 7 + 5;
            (code[back_edge], code[back_edge + 1]) = (value, self.block);
        }
        self.stack.truncate(first);
        self.branch(Opcode::Branch, &[header]);
        let is_left = self.enter_exit(&control.results);
        // A continue construct must lead to its back edge, even from the merge of an endless loop.
        for &result in control.results.iter().filter(|_| !is_left && is_in_continuing) {
            let ty = self.type_id(self.function.inst(result).ty);
            self.ids[result.0 as usize] = self.op_from_stack(Opcode::Undef, ty, self.stack.len());
        }
        is_left || is_in_continuing
    }

    /// Opens a loop's header. Gives its label and the position of its phis, which lack the back edge.
    fn open_loop(&mut self, inst: &Inst, control: &Control) -> (u32, usize) {
        self.mark_line();
        let first = self.push_values(inst);
        let (before, header) = (self.block, self.words.id());
        self.branch(Opcode::Branch, &[header]);
        self.open(header);
        let phis = self.words.section(Section::Code).len();
        let parameters = &self.function.region(control.regions[0]).parameters;
        for (position, &parameter) in parameters.iter().enumerate() {
            self.stack.extend_from_slice(&[self.stack[first + position], before, 0, 0]);
            self.phi(parameter, first + parameters.len());
        }
        self.stack.truncate(first);
        let hint = match control.hint {
            None => LoopControl::NONE,
            Some(Hint::Unroll) => LoopControl::UNROLL,
            Some(Hint::DontUnroll) => LoopControl::DONT_UNROLL,
        };
        // The body starts in the header, so a test at its top costs no block of its own.
        self.loop_merge =
            Some([self.add_exit(Op::Break), self.add_exit(Op::Continue), hint.bits()]);
        (header, phis)
    }
}
