//! Value numbering: an operation that has been done on every path to here is not done again.

use super::{Pass, Rebuilder};
use crate::base::hash::mix;
use crate::ir::{BinaryOp, InstId, Op, Value};
use crate::types::Type;

/// Ends a chain.
pub const LAST: InstId = InstId(u32::MAX);

/// So many operations are chained to their newest operand, which is still in the processor's cache.
/// Only the rest are hashed.
const FEW: u32 = 4;

impl Rebuilder<'_> {
    /// Notes that the invocations that run together, or memory, may have changed.
    #[inline(always)]
    pub(super) fn disturb(&mut self) {
        self.undisturbed = self.out.insts.len() as u32;
    }

    /// The value of a pure operation, as it is given.
    #[inline(always)]
    pub(super) fn number(&mut self, op: Op, ty: Type, operands: &[Value]) -> Value {
        self.number_since(0, op, ty, operands)
    }

    /// As `number`, but no instruction before `first` will do.
    pub(super) fn number_since(
        &mut self,
        first: u32,
        op: Op,
        ty: Type,
        operands: &[Value],
    ) -> Value {
        if !self.passes.has(Pass::Number) {
            return Value::Inst(self.append(op, ty, operands));
        }
        let commutes = matches!(op, Op::Binary(operator) if commutes(operator));
        if let Some(InstId(newest)) = newest(operands) {
            let latest = self.standings.as_slice()[newest as usize].latest_user;
            let (mut known, mut count) = (latest, 0);
            while known.0 != LAST.0 {
                if self.is_same(known, op, ty, operands, commutes)
                    && known.0 >= first
                    && self.dominates(known)
                {
                    return Value::Inst(known);
                }
                (known, count) = (self.standings.as_slice()[known.0 as usize].next, count + 1);
            }
            if count < FEW {
                let (id, standings) =
                    (self.append(op, ty, operands), self.standings.as_mut_slice());
                (standings[id.0 as usize].next, standings[newest as usize].latest_user) =
                    (latest, id);
                return Value::Inst(id);
            }
        }
        let (mut hash, mut rest) = (mix(op.key() << 24, ty.index() as u64), operands);
        if commutes && let [left, right] = *operands {
            (hash, rest) = (mix(hash, left.key()) ^ mix(hash, right.key()), &[]);
            hash = mix(hash, left.key() + right.key());
        }
        while let [operand, after @ ..] = rest {
            (hash, rest) = (mix(hash, operand.key()), after);
        }
        if self.standings.len() > 8 * self.buckets.len() {
            // Only splitting makes a copy so much larger than its source. Forgetting is safe.
            self.buckets = vec![LAST; 8 * self.buckets.len()];
        }
        let bucket = hash as usize & (self.buckets.len() - 1);
        let (mut before, mut known) = (LAST, self.buckets.as_slice()[bucket]);
        while known.0 != LAST.0 {
            let next = self.standings.as_slice()[known.0 as usize].next;
            if self.is_same(known, op, ty, operands, commutes) {
                if known.0 >= first && self.dominates(known) {
                    return Value::Inst(known);
                }
                // Dropping it keeps one entry for each operation, however many branches do it.
                match before.0 == LAST.0 {
                    true => self.buckets[bucket] = next,
                    false => self.standings[before.0 as usize].next = next,
                }
                break;
            }
            (before, known) = (known, next);
        }
        let id = self.append(op, ty, operands);
        let latest = &mut self.buckets.as_mut_slice()[bucket];
        (self.standings.as_mut_slice()[id.0 as usize].next, *latest) = (*latest, id);
        Value::Inst(id)
    }

    fn is_same(&self, id: InstId, op: Op, ty: Type, operands: &[Value], commutes: bool) -> bool {
        let inst = self.out.inst(id);
        // Most others in a bucket differ here, where it is quickest to see.
        if inst.ty.0 != ty.0 || inst.op.key() != op.key() {
            return false;
        }
        let known = self.out.operands(inst);
        (known == operands || commutes && known == [operands[1], operands[0]])
            && inst.op == op
            && inst.flags == self.flags
    }
}

#[inline(always)]
fn newest(mut operands: &[Value]) -> Option<InstId> {
    let mut newest = None;
    while let [operand, rest @ ..] = operands {
        match (*operand, newest) {
            (Value::Inst(id), Some(InstId(other))) if id.0 <= other => {}
            (Value::Inst(id), _) => newest = Some(id),
            _ => {}
        }
        operands = rest;
    }
    newest
}

#[inline(always)]
pub fn commutes(operator: BinaryOp) -> bool {
    use BinaryOp::*;
    matches!(operator, Add | Multiply | And | Or | Xor | Equal | NotEqual)
}
