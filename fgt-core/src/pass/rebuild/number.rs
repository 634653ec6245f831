//! Value numbering: an operation that has been done on every path to here is not done again.

use super::{Pass, Rebuilder};
use crate::base::hash::mix;
use crate::ir::{BinaryOp, InstId, Op, Value};
use crate::types::Type;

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
        let (mut hash, mut rest) = (mix(op.key() << 24, ty.index() as u64), operands);
        if commutes && let [left, right] = *operands {
            (hash, rest) = (mix(hash, left.key()) ^ mix(hash, right.key()), &[]);
            hash = mix(hash, left.key() + right.key());
        }
        while let [operand, after @ ..] = rest {
            (hash, rest) = (mix(hash, operand.key()), after);
        }
        let found = self.index.find(hash, |at| {
            self.is_same(self.numbered.as_slice()[at as usize], op, ty, operands, commutes)
        });
        let Some(at) = found else {
            let id = self.append(op, ty, operands);
            self.index.insert(hash, self.numbered.len() as u32);
            self.numbered.push(id);
            return Value::Inst(id);
        };
        // Taking the old one's place keeps one entry for each operation, however many branches do it.
        let known = self.numbered[at as usize];
        if known.0 < first || !self.dominates(known) {
            self.numbered[at as usize] = self.append(op, ty, operands);
        }
        Value::Inst(self.numbered[at as usize])
    }

    fn is_same(&self, id: InstId, op: Op, ty: Type, operands: &[Value], commutes: bool) -> bool {
        let inst = self.out.inst(id);
        let known = self.out.operands(inst);
        inst.op == op
            && inst.ty == ty
            && inst.flags == self.flags
            && (known == operands || commutes && known == [operands[1], operands[0]])
    }
}

#[inline(always)]
pub fn commutes(operator: BinaryOp) -> bool {
    use BinaryOp::*;
    matches!(operator, Add | Multiply | And | Or | Xor | Equal | NotEqual)
}
