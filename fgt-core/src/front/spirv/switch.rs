//! Switches.
//!
//! The IR's arms do not fall through. Where cases do, a first switch only says which case to start
//! at. Then each stands in an `If` of its own, in order, inside a switch that `break` can leave.

use super::Reader;
use super::control::{Kind, Step};
use crate::base::diagnostic::Fallible;
use crate::base::hash::{HashIndex, mix};
use crate::ir::{BinaryOp, Op, Value};
use crate::types::{Number, Scalar, Type};

/// The first blocks of a switch's arms, with the default last.
#[derive(Default)]
struct Arms {
    blocks: Vec<usize>,
    index: HashIndex,
}

impl Arms {
    fn find(&self, block: usize) -> Option<u32> {
        self.index.find(mix(14, block as u64), |at| self.blocks[at as usize] == block)
    }

    fn add(&mut self, block: usize) -> u32 {
        self.find(block).unwrap_or_else(|| {
            self.index.insert(mix(14, block as u64), self.blocks.len() as u32);
            self.blocks.push(block);
            self.blocks.len() as u32 - 1
        })
    }
}

impl Reader<'_> {
    pub(super) fn switch(&mut self, here: usize) -> Fallible<Step> {
        let operands = self.instructions[self.graph.blocks[here].end].operands;
        let (Some(merge), None) = (self.merge_block(here)?, self.loop_merge(here)) else {
            return Err(self.malformed("a switch needs an `OpSelectionMerge`"));
        };
        let (given, default) = (self.integer(operands[0])?, self.label(operands[1])?);
        let scalar = self.type_of(given).scalar().unwrap_or(Scalar::U32);
        let mut selector = match scalar.bits() {
            64 => self.u32(0),
            _ => self.convert(given, if scalar.is_signed() { Scalar::I32 } else { Scalar::U32 })?,
        };
        let (mut arms, mut cases) = (Arms::default(), Vec::new());
        for case in self.cases(operands)? {
            let (mut value, block) = (case[0], self.label(case[case.len() - 1])?);
            if block == default {
                continue;
            }
            // The IR switches on 32 bits, so comparisons number the cases of a wider selector.
            if let [low, high, _] = *case {
                let bits = Number::Int((high as i128) << 32 | low as i128);
                let wide = Value::Const(self.module.constants.scalar(scalar, bits));
                value = cases.len() as u32 + 1;
                let choice =
                    [self.binary(BinaryOp::Equal, given, wide)?, self.u32(value), selector];
                selector = self.emit(Op::Select, Type::U32, &choice)?;
            }
            cases.push((value, arms.add(block)));
        }
        arms.add(default);

        let Some(order) = self.fall_through_order(&arms, merge)? else {
            let control = self.open(Kind::Switch, here, Some(merge), &[selector], arms.blocks)?;
            self.body.function.control_mut(control).cases = cases;
            return Ok(Step::Ended);
        };
        let parent = self.body.region;
        let control = self.control(Op::Switch, &[selector], order.len(), &[Type::U32])?;
        for (position, &arm) in order.iter().enumerate() {
            self.enter_region(control, arm);
            let position = self.u32(position as u32);
            self.end_region(Op::Yield, &[position])?;
        }
        self.body.region = parent;
        let numbering = self.body.function.control_mut(control);
        numbering.cases = cases;
        let (start, zero) = (Value::Inst(numbering.results[0]), self.u32(0));
        let blocks: Vec<usize> = order.iter().map(|&arm| arms.blocks[arm]).collect();
        let first = blocks[0];
        let control = self.open(Kind::Cases(start), here, Some(merge), &[zero], blocks)?;
        self.enter_region(control, 0);
        let values = self.passed(here, first)?;
        self.next_case(values)
    }

    /// Begins the next case of a `Kind::Cases`, whose phis take `values`. Every case before it has
    /// been skipped or has fallen through, so it runs unless the switch starts later still.
    pub(super) fn next_case(&mut self, values: Vec<Value>) -> Fallible<Step> {
        let at = self.frames.len() - 1;
        let frame = &mut self.frames[at];
        let (header, position, block) = (frame.header, frame.begun, frame.arms[frame.begun]);
        frame.begun += 1;
        if let (Kind::Cases(start), Some(&next)) = (frame.kind, frame.arms.get(position + 1)) {
            let position = self.u32(position as u32);
            let runs = self.binary(BinaryOp::LessEqual, start, position)?;
            let control = self.open(Kind::Case, header, Some(next), &[runs], vec![block, next])?;
            self.frames[at + 1].begun = 1;
            self.enter_region(control, 0);
        }
        Ok(Step::Enter(block, values))
    }

    /// The arms, each straight before the one that it falls into, unless none falls.
    fn fall_through_order(&mut self, arms: &Arms, merge: usize) -> Fallible<Option<Vec<usize>>> {
        let is_case = |reader: &Self, block| block != merge && reader.exit(block).is_none();
        let is_shared =
            |&block: &usize| self.graph.blocks[block].predecessors > 1 && is_case(self, block);
        if !arms.blocks.iter().any(is_shared) {
            return Ok(None);
        }
        let count = arms.blocks.len();
        let (mut falls_into, mut is_fallen_into) = (vec![None; count], vec![false; count]);
        for (arm, &first) in arms.blocks.iter().enumerate() {
            // A case can only fall from outside the constructs in it, so the path skips those.
            let mut pending = if is_case(self, first) { vec![first] } else { Vec::new() };
            while let Some(block) = pending.pop() {
                self.spend(1)?;
                let mut targets = Vec::from_iter(self.merge_block(block)?);
                if targets.is_empty() {
                    self.targets(block, &mut targets)?;
                }
                for target in targets {
                    match arms.find(target) {
                        _ if !is_case(self, target) || pending.last() == Some(&target) => {}
                        Some(next) => {
                            falls_into[arm] = Some(next as usize);
                            is_fallen_into[next as usize] = true;
                        }
                        None => pending.push(target),
                    }
                }
            }
        }
        if !is_fallen_into.contains(&true) {
            return Ok(None);
        }
        let (mut order, mut is_placed) = (Vec::new(), vec![false; count]);
        for first in (0..count).filter(|&arm| !is_fallen_into[arm]) {
            for arm in std::iter::successors(Some(first), |&arm| falls_into[arm]) {
                if std::mem::replace(&mut is_placed[arm], true) {
                    return Err(self.malformed("two cases fall into one"));
                }
                order.push(arm);
            }
        }
        if order.len() < count {
            Err(self.malformed("cases fall into each other"))
        } else {
            Ok(Some(order))
        }
    }
}
