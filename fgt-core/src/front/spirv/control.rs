//! Turns structured blocks into regions, and phis into their results and parameters.
//!
//! One walk follows the branches, with the open constructs on a stack of its own. A branch to a
//! construct's merge block, continue target or header ends the region; any other goes on in it. Each
//! block is read once, so control flow that is not structured is found when one is reached twice.

use spirv::{LoopControl, Op as Opcode};

use super::Reader;
use super::binary::Instruction;
use crate::base::diagnostic::Fallible;
use crate::base::limit;
use crate::error;
use crate::ir::{Control, ControlId, Hint, InstId, Op, RegionId, Value};
use crate::types::Type;

/// An open construct.
pub struct Frame {
    pub kind: Kind,
    pub header: usize,
    merge: Option<usize>,
    control: ControlId,
    /// The region that it stands in.
    parent: RegionId,
    /// The first block of each region, and how many of them have been begun.
    pub arms: Vec<usize>,
    pub begun: usize,
    /// Whether anything branches to its merge block.
    is_left: bool,
    /// What `Body::note_loop` gave, if it is such a loop.
    noted: Option<u32>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    If,
    Switch,
    /// A switch whose cases fall through, with the position in `arms` of the first case to run.
    Cases(Value),
    /// The `If` around one of those, whose merge block is the next.
    Case,
    Loop {
        next: usize,
        form: LoopForm,
        is_continued: bool,
    },
}

/// Nothing can leave the IR's continuing region, so a test at the end of a loop must move.
#[derive(Clone, Copy, PartialEq)]
pub enum LoopForm {
    Plain,
    /// The continue construct is part of the body, since only one branch goes there.
    Merged,
    /// The continuing region passes the test, and the loop's results, to the top of the body.
    Flagged,
}

/// What the walk does next.
pub enum Step {
    /// Goes to a block, whose phis take these values.
    Enter(usize, Vec<Value>),
    /// The region has ended.
    Ended,
}

impl Reader<'_> {
    pub(super) fn control_flow(&mut self) -> Fallible<()> {
        self.body.function.regions.reserve(self.graph.blocks.len() - 1);
        let mut step = Step::Enter(0, Vec::new());
        loop {
            step = match step {
                Step::Enter(block, values) => match self.exit(block) {
                    Some(exit) => self.leave(exit, &values)?,
                    None => self.read_block(block, values)?,
                },
                Step::Ended if self.frames.is_empty() => return Ok(()),
                Step::Ended => self.next_region()?,
            };
        }
    }

    pub(super) fn branch(&mut self, from: usize, to: usize) -> Fallible<Step> {
        Ok(Step::Enter(to, self.passed(from, to)?))
    }

    /// The terminator that a branch to `target` is, if any, with the position of its construct.
    pub(super) fn exit(&self, target: usize) -> Option<(Op, usize)> {
        let mut in_switch = false;
        for (at, frame) in self.frames.iter().enumerate().rev() {
            let (is_merge, is_innermost) =
                (frame.merge == Some(target), at + 1 == self.frames.len());
            let op = match frame.kind {
                Kind::Loop { .. } if is_merge => Op::Break,
                Kind::Loop { .. } if frame.begun == 2 && target == frame.header => Op::Repeat,
                Kind::Loop { next, .. } if frame.begun == 1 && target == next => Op::Continue,
                Kind::Loop { .. } => return None,
                _ if is_merge && is_innermost => Op::Yield,
                Kind::Switch | Kind::Cases(_) if is_merge && !in_switch => Op::BreakSwitch,
                kind => {
                    in_switch |= matches!(kind, Kind::Switch | Kind::Cases(_));
                    continue;
                }
            };
            return Some((op, at));
        }
        None
    }

    fn leave(&mut self, (op, at): (Op, usize), values: &[Value]) -> Fallible<Step> {
        match (op, &mut self.frames[at]) {
            (Op::Continue, Frame { kind: Kind::Loop { is_continued, .. }, .. }) => {
                *is_continued = true
            }
            (Op::Repeat, _) => {}
            (_, frame) => frame.is_left = true,
        }
        let step = self.end_region(op, values)?;
        if let (Op::Break, Some(noted)) = (op, self.frames[at].noted) {
            self.body.note_exit(noted);
        }
        Ok(step)
    }

    pub(super) fn end_region(&mut self, op: Op, values: &[Value]) -> Fallible<Step> {
        self.emit(op, Type::VOID, values)?;
        self.body.ended[self.body.region.0 as usize] = true;
        Ok(Step::Ended)
    }

    fn read_block(&mut self, here: usize, mut values: Vec<Value>) -> Fallible<Step> {
        let block = self.graph.blocks[here];
        if std::mem::replace(&mut self.graph.blocks[here].is_read, true) {
            let label = self.instructions[block.start].span;
            return Err(self.malformed("this control flow is not structured").related(
                label,
                "reached in two ways, and the merge block of no construct around both",
            ));
        }
        if let Some(merge) = self.loop_merge(here) {
            values = self.open_loop(here, merge, values)?;
        }
        for (position, value) in values.into_iter().enumerate() {
            if let Some(phi) = self.phi(here, position) {
                self.bind(phi, value);
            }
        }
        self.body.function.region_mut(self.body.region).body.reserve(block.end - block.start + 1);
        for instruction in &self.instructions[block.start..block.end] {
            self.span = instruction.span;
            self.instruction(instruction)?;
            // These end the invocation without ending their block.
            if let Opcode::IgnoreIntersectionNV | Opcode::TerminateRayNV = instruction.opcode {
                return self.end_region(Op::Unreachable, &[]);
            }
        }
        self.terminator(here, &self.instructions[block.end])
    }

    fn terminator(&mut self, here: usize, instruction: &Instruction) -> Fallible<Step> {
        use Opcode::*;
        self.span = instruction.span;
        match instruction.opcode {
            Branch => self.branch(here, self.label(instruction.operands[0])?),
            BranchConditional => self.conditional(here, instruction.operands),
            Switch => self.switch(here),
            Return => self.end_region(Op::Return, &[]),
            ReturnValue => {
                let value = self.value_as(instruction.operands[0], self.body.function.result)?;
                self.end_region(Op::Return, &[value])
            }
            Kill | TerminateInvocation => self.end_region(Op::Discard, &[]),
            Unreachable => self.end_region(Op::Unreachable, &[]),
            IgnoreIntersectionKHR | TerminateRayKHR | EmitMeshTasksEXT => {
                // The IR finds the payload of a task stage by itself.
                let operands = &instruction.operands[..instruction.operands.len().min(3)];
                self.operation(&Instruction { operands, ..*instruction })?;
                self.end_region(Op::Unreachable, &[])
            }
            _ => Err(self.malformed("the block ends here without saying where control goes")),
        }
    }

    fn conditional(&mut self, here: usize, operands: &[u32]) -> Fallible<Step> {
        let condition = self.value_as(operands[0], Type::BOOL)?;
        let arms = [self.label(operands[1])?, self.label(operands[2])?];
        let own = if self.loop_merge(here).is_some() { None } else { self.merge_block(here)? };
        if arms[0] == arms[1] {
            return self.only_branch(here, arms[0], own);
        }
        let mut merge = own;
        if own.is_none() {
            let exits = arms.map(|arm| self.exit(arm));
            if let Some(side) = exits.iter().position(|exit| matches!(exit, Some((Op::Repeat, _))))
            {
                return self.test_last(here, condition, side == 1, [arms[side], arms[1 - side]]);
            }
            for wanted in [Op::Break, Op::Continue, Op::BreakSwitch, Op::Yield] {
                for side in [0, 1] {
                    let Some((mut op, at)) = exits[side].filter(|exit| exit.0 == wanted) else {
                        continue;
                    };
                    match (op, self.frames[at].kind) {
                        (Op::Yield, Kind::If | Kind::Case) => continue,
                        (Op::Yield, _) => op = Op::BreakSwitch,
                        _ => {}
                    }
                    let parent = self.begin_guard(condition, side)?;
                    let values = self.passed(here, arms[side])?;
                    self.leave((op, at), &values)?;
                    self.body.region = parent;
                    return self.branch(here, arms[1 - side]);
                }
            }
            // A branch out of an `If` skips the rest of it, so the rest becomes the other arm.
            let around =
                self.frames.last().filter(|frame| matches!(frame.kind, Kind::If | Kind::Case));
            merge = around.and_then(|frame| frame.merge);
        }
        self.open(Kind::If, here, merge, &[condition], arms.to_vec())?;
        Ok(Step::Ended)
    }

    /// A conditional branch whose two targets are one.
    fn only_branch(&mut self, here: usize, target: usize, merge: Option<usize>) -> Fallible<Step> {
        let Some(merge) = merge else { return self.branch(here, target) };
        let always = self.filled(Type::BOOL, 1);
        let control = self.open(Kind::If, here, Some(merge), &[always], vec![target])?;
        let mut zeros = Vec::new();
        for ty in self.phi_types(merge)? {
            zeros.push(self.zero(ty)?);
        }
        self.enter_region(control, 1);
        self.end_region(Op::Yield, &zeros)
    }

    /// Writes an `If` whose one arm does nothing, and moves into the other: the first if `side` is 0.
    /// Gives the region to come back to.
    pub(super) fn begin_guard(&mut self, condition: Value, side: usize) -> Fallible<RegionId> {
        let (parent, control) = (self.body.region, self.control(Op::If, &[condition], 2, &[])?);
        self.enter_region(control, 1 - side);
        self.end_region(Op::Yield, &[])?;
        self.enter_region(control, side);
        Ok(parent)
    }

    /// The back edge of a `Flagged` loop, which goes to `targets[0]` or leaves for `targets[1]`.
    fn test_last(
        &mut self,
        here: usize,
        condition: Value,
        leaves_if_true: bool,
        targets: [usize; 2],
    ) -> Fallible<Step> {
        if !matches!(self.exit(targets[1]), Some((Op::Break, _))) {
            return Err(self.malformed("a back edge can only repeat its loop or leave it"));
        }
        let mut values = self.passed(here, targets[0])?;
        values.push(match leaves_if_true {
            true => condition,
            false => self.emit(Op::Not, Type::BOOL, &[condition])?,
        });
        values.append(&mut self.passed(here, targets[1])?);
        self.end_region(Op::Repeat, &values)
    }

    /// Writes a control instruction with empty regions.
    pub(super) fn control(
        &mut self,
        op: fn(ControlId) -> Op,
        operands: &[Value],
        regions: usize,
        results: &[Type],
    ) -> Fallible<ControlId> {
        let mut control = Control { results: self.add_parameters(results), ..Control::default() };
        for _ in 0..regions {
            control.regions.push(self.body.function.add_region());
            self.body.ended.push(false);
        }
        let results = control.results.clone();
        let id = self.body.function.add_control(control);
        self.emit(op(id), Type::VOID, operands)?;
        for result in results {
            self.body.settle(result, self.body.region);
        }
        Ok(id)
    }

    pub(super) fn add_parameters(&mut self, types: &[Type]) -> Vec<InstId> {
        let function = &mut self.body.function;
        types.iter().map(|&ty| function.add_inst(Op::Parameter, ty, &[], self.span)).collect()
    }

    /// Says that the first of `parameters` stand for the phis of `block`.
    fn locate_phis(&mut self, parameters: &[InstId], block: usize) {
        for (position, &parameter) in parameters.iter().enumerate() {
            if let Some(phi) = self.phi(block, position) {
                self.body.function.inst_mut(parameter).span = phi.span;
            }
        }
    }

    pub(super) fn enter_region(&mut self, control: ControlId, position: usize) -> RegionId {
        self.body.region = self.body.function.control(control).regions[position];
        self.body.region
    }

    /// Opens a construct, whose results are the phis of its merge block.
    pub(super) fn open(
        &mut self,
        kind: Kind,
        header: usize,
        merge: Option<usize>,
        operands: &[Value],
        arms: Vec<usize>,
    ) -> Fallible<ControlId> {
        if self.frames.len() >= limit::REGION_DEPTH {
            let most = limit::REGION_DEPTH;
            return Err(error!(
                NestingTooDeep,
                self.span, "control flow is nested more than {most} deep"
            ));
        }
        let (op, regions): (fn(ControlId) -> Op, _) = match kind {
            Kind::If | Kind::Case => (Op::If, 2),
            Kind::Switch => (Op::Switch, arms.len()),
            Kind::Cases(_) => (Op::Switch, 1),
            Kind::Loop { .. } => (Op::Loop, 2),
        };
        let results = merge.map_or(Ok(Vec::new()), |merge| self.phi_types(merge))?;
        let (parent, control) = (self.body.region, self.control(op, operands, regions, &results)?);
        if let Some(merge) = merge {
            self.locate_phis(&self.body.function.control(control).results.clone(), merge);
        }
        let (begun, is_left) = (0, false);
        self.frames.push(Frame {
            kind,
            header,
            merge,
            control,
            parent,
            arms,
            begun,
            is_left,
            noted: None,
        });
        Ok(control)
    }

    /// Opens a loop with these first values, and gives the parameters that its header's phis are.
    fn open_loop(
        &mut self,
        header: usize,
        instruction: &Instruction,
        mut values: Vec<Value>,
    ) -> Fallible<Vec<Value>> {
        self.span = instruction.span;
        let (merge, target) =
            (self.label(instruction.operands[0])?, self.label(instruction.operands[1])?);
        let (form, next) = match (self.graph.blocks[header].tests_last, self.graph.blocks[target]) {
            _ if target == header => (LoopForm::Merged, header),
            (true, block) if block.predecessors == 1 => (LoopForm::Merged, header),
            (true, _) => (LoopForm::Flagged, target),
            (false, _) => (LoopForm::Plain, target),
        };
        let mut types = self.phi_types(header)?;
        let count = types.len();
        if form == LoopForm::Flagged {
            types.push(Type::BOOL);
            types.append(&mut self.phi_types(merge)?);
            for &ty in &types[count..] {
                values.push(self.zero(ty)?);
            }
        }
        let kind = Kind::Loop { next, form, is_continued: false };
        let control = self.open(kind, header, Some(merge), &values, Vec::new())?;
        let hints = LoopControl::from_bits_retain(instruction.operands[2]);
        self.body.function.control_mut(control).hint = match hints {
            _ if hints.contains(LoopControl::UNROLL) => Some(Hint::Unroll),
            _ => hints.contains(LoopControl::DONT_UNROLL).then_some(Hint::DontUnroll),
        };

        let (continuing, body) = (self.enter_region(control, 1), self.enter_region(control, 0));
        let parameters = self.add_parameters(&types);
        self.locate_phis(&parameters, header);
        let (mut values, at) = (as_values(&parameters), self.frames.len() - 1);
        self.frames[at].begun = 1;
        if form == LoopForm::Flagged {
            self.begin_guard(values[count], 0)?;
            self.leave((Op::Break, at), &values[count + 1..])?;
            self.body.region = body;
        }
        // After the guard: code after the loop sees the phis of the last whole pass.
        for &parameter in &parameters {
            self.body.settle(parameter, continuing);
        }
        if form != LoopForm::Flagged && count > 0 {
            self.frames[at].noted =
                Some(self.body.note_loop(control, self.frames[at].parent, &parameters));
        }
        self.body.function.region_mut(body).parameters = parameters;
        values.truncate(count);
        Ok(values)
    }

    /// In an arm of the `If` that ends `parent`, its condition is known. Compilers pass that to the
    /// phi of `a && b` and `a || b`, which with a constant there can be written so again.
    fn know_condition(&mut self, parent: RegionId, mut holds: bool, values: &mut [Value]) {
        let function = &self.body.function;
        let (Some(&branch), false) = (function.region(parent).body.last(), values.is_empty())
        else {
            return;
        };
        let mut condition = function.operand(function.inst(branch), 0);
        if let Value::Inst(id) = condition
            && function.inst(id).op == Op::Not
        {
            (condition, holds) = (function.operand(function.inst(id), 0), !holds);
        }
        for value in values.iter_mut().filter(|value| **value == condition) {
            *value = self.filled(Type::BOOL, holds.into());
        }
    }

    /// Begins the next region of the innermost construct, or closes it.
    fn next_region(&mut self) -> Fallible<Step> {
        let at = self.frames.len() - 1;
        let frame = &mut self.frames[at];
        let Frame { kind, header, merge, control, parent, begun, is_left, .. } = *frame;
        frame.begun += 1;
        match (kind, frame.arms.get(begun).copied()) {
            (Kind::Loop { next, form, is_continued }, _) if begun == 1 => {
                let body = self.enter_region(control, 0);
                let (continuing, types) = (self.enter_region(control, 1), self.phi_types(next)?);
                let parameters = self.add_parameters(&types);
                for &parameter in &parameters {
                    self.body.settle(parameter, continuing);
                }
                self.locate_phis(&parameters, next);
                let values = as_values(&parameters);
                self.body.function.region_mut(continuing).parameters = parameters;
                if is_continued || form == LoopForm::Merged {
                    return Ok(Step::Enter(next, values));
                }
                return self.end_region(
                    Op::Repeat,
                    &as_values(&self.body.function.region(body).parameters),
                );
            }
            (Kind::If | Kind::Switch | Kind::Case, Some(arm)) => {
                self.enter_region(control, begun);
                let mut values = self.passed(header, arm)?;
                if kind == Kind::If {
                    self.know_condition(parent, begun == 0, &mut values);
                }
                return Ok(Step::Enter(arm, values));
            }
            _ => {}
        }
        self.frames.pop();
        self.body.region = parent;
        let results = as_values(&self.body.function.control(control).results);
        match merge {
            _ if kind == Kind::Case => self.next_case(results),
            Some(merge) if is_left => Ok(Step::Enter(merge, results)),
            // A continuing region must seem to reach its end, even through a loop that has none.
            Some(merge)
                if self
                    .frames
                    .iter()
                    .any(|frame| matches!(frame.kind, Kind::Loop { .. }) && frame.begun == 2) =>
            {
                Ok(Step::Enter(merge, results))
            }
            _ => self.end_region(Op::Unreachable, &[]),
        }
    }
}

pub fn as_values(ids: &[InstId]) -> Vec<Value> {
    ids.iter().map(|&id| Value::Inst(id)).collect()
}
