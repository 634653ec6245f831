//! Reverse mode: walks backwards over blocks that have been copied, and gives each instruction's
//! adjoint to its operands. It takes the branches that the copy took.

use super::flat::{Block, Step};
use super::sweep::Sweep;
use crate::base::diagnostic::Fallible;
use crate::ir::{BinaryOp, FunctionId, Inst, InstId, Op, Value};
use crate::types::{Number, Scalar};

impl Sweep<'_, '_> {
    pub fn reverse_block(&mut self, block: &Block) -> Fallible<()> {
        let outer = std::mem::replace(&mut self.block, block.id);
        for step in block.steps.iter().rev() {
            match step {
                Step::Plain(id) if self.active[id.0 as usize] => self.reverse(*id)?,
                Step::Loop(inner) => self.reverse_loop(inner)?,
                Step::Branch(branch) if self.is_active(&branch.order) => {
                    let mut regions = Vec::new();
                    for arm in &branch.arms {
                        let outside = self.out.enter();
                        self.reverse_block(arm)?;
                        regions.push(self.out.leave(outside, Op::Yield));
                    }
                    self.branch(branch, regions);
                }
                _ => {}
            }
        }
        self.block = outer;
        Ok(())
    }

    /// Whether the adjoint can be summed as a value: no branch or loop lies between here and there.
    fn is_near(&self, id: InstId) -> bool {
        self.flat.home(id).block == self.block && self.flat.function.inst(id).ty.is_numeric()
    }

    /// Adds to the adjoint of a value of the source.
    pub fn give(&mut self, value: Value, adjoint: Value) -> Fallible<()> {
        let Some(id) = self.varying(value) else { return Ok(()) };
        let ty = self.type_of(value);
        let sum = match self.entries[id.0 as usize].change {
            None if self.flat.home(id).block == self.block => adjoint,
            Some(before) if self.is_near(id) => {
                self.out.by_columns(BinaryOp::Add, before.value, adjoint)
            }
            _ => {
                let shadow = self.shadow(id)?;
                self.out.accumulate(shadow, ty, adjoint);
                return Ok(());
            }
        };
        self.entry(id).change = Some(self.out.hold(sum));
        Ok(())
    }

    /// Adds to one part of it.
    fn give_part(&mut self, value: Value, position: u32, mut adjoint: Value) -> Fallible<()> {
        let Some(id) = self.varying(value) else { return Ok(()) };
        let ty = self.type_of(value);
        if !self.is_near(id) {
            let (shadow, index) = (self.shadow(id)?, self.out.u32(position));
            let place = self.out.access(shadow, position, index);
            self.out.accumulate(place, self.out.part(ty, position), adjoint);
            return Ok(());
        }
        let mut whole = self.out.filled(ty, 0);
        if let Some(before) = self.entry(id).change {
            let part = self.out.extract(before.value, position);
            (whole, adjoint) = (before.value, self.out.by_columns(BinaryOp::Add, part, adjoint));
        }
        let whole = self.out.add(Op::Insert(position), ty, &[whole, adjoint]);
        self.entry(id).change = Some(self.out.hold(whole));
        Ok(())
    }

    /// The whole adjoint, once every use has been walked over. `None` stands for zero.
    fn adjoint(&mut self, id: InstId) -> Fallible<Option<Value>> {
        self.give_gathered(id)?;
        let (ty, near) = (self.flat.function.inst(id).ty, self.entry(id).change.map(|it| it.value));
        let Some(shadow) = self.entry(id).shadow else { return Ok(near) };
        if let Some(near) = near {
            self.out.accumulate(shadow, ty, near);
        }
        Ok(Some(self.out.load(shadow)))
    }

    pub fn adjoint_or_zero(&mut self, id: InstId) -> Fallible<Value> {
        self.adjoint(id)?.map_or_else(|| self.out.zero(self.flat.function.inst(id).ty), Ok)
    }

    fn reverse(&mut self, id: InstId) -> Fallible<()> {
        let inst = self.flat.function.inst(id);
        let operands = self.flat.function.operands(inst);
        self.out.span = inst.span;
        if let Op::Call(callee) = inst.op {
            return self.reverse_call(id, inst, callee);
        }
        if inst.op == Op::Store {
            let place = self.shadow_place(operands[0])?;
            let (adjoint, zero) = (self.out.load(place), self.out.zero(self.type_of(operands[1]))?);
            self.out.store(place, zero);
            return self.give(operands[1], adjoint);
        }
        let Some(mut adjoint) = self.adjoint(id)? else { return Ok(()) };
        let Some(formulas) = self.formulas(id) else { return self.reverse_move(inst, adjoint) };
        if !inst.ty.is_numeric() {
            adjoint = self.out.extract(adjoint, 0);
        }
        for (position, &operand) in operands.iter().enumerate() {
            if self.varying(operand).is_none() || !formulas.uses(position) {
                continue;
            }
            if !self.gather(id, position, adjoint) {
                let share = formulas.pull(&mut self.out, position, adjoint);
                self.give(operand, share)?;
            } else if operands[0] == operands[1] {
                break;
            }
        }
        Ok(())
    }

    /// An instruction that only moves values about.
    fn reverse_move(&mut self, inst: &Inst, adjoint: Value) -> Fallible<()> {
        let operands = self.flat.function.operands(inst);
        let first = self.type_of(operands[0]);
        match inst.op {
            Op::Load => {
                let place = self.shadow_place(operands[0])?;
                self.out.accumulate(place, inst.ty, adjoint);
            }
            Op::Extract(position) => self.give_part(operands[0], position, adjoint)?,
            Op::Insert(position) => {
                let (part, zero) = (
                    self.out.extract(adjoint, position),
                    self.out.zero(self.type_of(operands[1]))?,
                );
                let ty = self.out.type_of(adjoint);
                let rest = self.out.add(inst.op, ty, &[adjoint, zero]);
                self.give(operands[0], rest)?;
                self.give(operands[1], part)?;
            }
            Op::Construct => {
                let mut position = 0;
                for &operand in operands {
                    let ty = self.type_of(operand);
                    let width = if inst.ty.is_vector() { ty.rows() } else { 1 };
                    if self.varying(operand).is_some() {
                        let lanes = [0, 1, 2, 3]
                            .map(|lane| if lane < width { (position + lane) as u8 } else { 0 });
                        let part = match width {
                            1 => self.out.extract(adjoint, position),
                            _ => self.out.add(Op::Shuffle(lanes), ty, &[adjoint, adjoint]),
                        };
                        self.give(operand, part)?;
                    }
                    position += width;
                }
            }
            Op::Shuffle(lanes) => {
                for position in 0..inst.ty.rows() {
                    let (lane, part) =
                        (lanes[position as usize] as u32, self.out.extract(adjoint, position));
                    match lane.checked_sub(first.rows()) {
                        None => self.give_part(operands[0], lane, part)?,
                        Some(lane) => self.give_part(operands[1], lane, part)?,
                    }
                }
            }
            Op::ExtractDynamic => {
                let (index, constants) = (self.value(operands[1]), &mut self.out.module.constants);
                let all = [0, 1, 2, 3].map(|lane| constants.scalar(Scalar::U32, Number::Int(lane)));
                let all = constants
                    .composite(first.with_scalar(Scalar::U32), &all[..first.rows() as usize]);
                let mut values =
                    [self.out.cast(Op::Convert, index, Scalar::U32), Value::Const(all), adjoint];
                self.out.broadcast(&mut values);
                let is_picked = self.out.binary(BinaryOp::Equal, values[0], values[1]);
                let share = self.out.keep(is_picked, values[2]);
                self.give(operands[0], share)?;
            }
            Op::Select => {
                let (condition, zero) = (self.value(operands[0]), self.out.filled(inst.ty, 0));
                let if_true = self.out.select(condition, adjoint, zero);
                let if_false = self.out.select(condition, zero, adjoint);
                self.give(operands[1], if_true)?;
                self.give(operands[2], if_false)?;
            }
            Op::Convert => {
                let share = self.out.add(Op::Convert, first, &[adjoint]);
                self.give(operands[0], share)?;
            }
            _ => self.give(operands[0], adjoint)?,
        }
        Ok(())
    }

    fn reverse_call(&mut self, id: InstId, inst: &Inst, callee: FunctionId) -> Fallible<()> {
        let operands = self.flat.function.operands(inst);
        let mut snapshots = std::mem::take(&mut self.snapshots[id.0 as usize]).into_iter();
        let mut seed = None;
        if self.out.module.has_floats(inst.ty) {
            seed = Some(self.adjoint_or_zero(id)?);
        }
        if let (Some(own), Some(seed)) = (self.out.module.derivatives.own(callee), seed) {
            let mut share = self.own_derivative(inst, own, seed)?;
            if self.may_be_dropped(id) {
                let primals = [inst.ty, self.type_of(operands[0])];
                share = self.out.drop_unless_seeded(seed, share, primals)?;
            }
            return self.give(operands[0], share);
        }
        let mut arguments = self.values(inst);
        for (argument, &operand) in arguments.iter_mut().zip(operands) {
            if self.flat.variable(self.out.module, operand).is_some()
                && let Some(mut before) = snapshots.next()
            {
                let before = self.out.fetch(&mut before);
                *argument = self.out.variable(before);
            }
        }
        let (mut key, mut shares) = (self.callee_key(id, callee), Vec::new());
        let variant = self.variants.get(self.out.module, &mut key);
        for (&operand, &varies) in operands.iter().zip(&key.varied) {
            let ty = self.type_of(operand);
            if !varies || !self.out.module.has_floats(ty) {
                continue;
            }
            if ty.is_pointer() {
                arguments.push(self.shadow_argument(operand)?);
                continue;
            }
            let zero = self.out.zero(ty)?;
            let place = self.out.variable(zero);
            arguments.push(place);
            shares.push((operand, place));
        }
        arguments.extend(seed);
        self.out.call_function(variant, &arguments);
        for (operand, place) in shares {
            let share = self.out.load(place);
            self.give(operand, share)?;
        }
        Ok(())
    }
}
