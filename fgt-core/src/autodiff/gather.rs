//! Takes a factor that is the same in every pass out of an adjoint's sum, as in the gradient of
//! `dot(p - points[i], k)` or of a squared distance. The loop adds up what it would multiply, and
//! the product is made once.

use super::sweep::Sweep;
use crate::base::diagnostic::Fallible;
use crate::ir::{BinaryOp, InstId, Op, Value};

/// The most sums for one value, since each takes registers.
const MOST_SUMS: usize = 4;
/// How many additions a share is followed through.
const STEPS: u32 = 4;

/// A part of an adjoint: a value of the source, times what a variable holds.
#[derive(Clone, Copy)]
pub struct Gathered {
    factor: Value,
    sum: Value,
}

impl Sweep<'_, '_> {
    /// Tells whether it has seen to all that the product `id` gives its operand at `position`: to
    /// both shares, if it is a square.
    pub fn gather(&mut self, id: InstId, position: usize, mut adjoint: Value) -> bool {
        let inst = self.flat.function.inst(id);
        let is_product = match inst.op {
            Op::Binary(BinaryOp::Multiply) => true,
            Op::Binary(BinaryOp::Scale) => position == 0,
            Op::Builtin(form) => form.builtin.name() == "dot",
            _ => false,
        };
        if !is_product
            || self.may_be_dropped(id)
            || self.is_steep[id.0 as usize]
            || inst.ty.is_matrix()
        {
            return false;
        }
        let operands = self.flat.function.operands(inst);
        let (operand, mut factor) = (operands[position], operands[1 - position]);
        let Some((target, operator)) = self.outside_of_loop(operand, self.flat.home(id).depth)
        else {
            return false;
        };
        let (depth, is_square) = (self.flat.home(target).depth, factor == operand);
        if self.gathered[target.0 as usize].len() >= MOST_SUMS {
            return false;
        }
        if is_square {
            let value = self.value(operand);
            adjoint = self.out.times(value, adjoint);
            factor = self.out.filled(inst.ty.component(), 2);
        } else if matches!(factor, Value::Inst(id) if self.flat.home(id).depth > depth) {
            return false;
        }
        let (ty, out) = (self.out.type_of(adjoint), &mut self.out);
        let sums = &mut self.gathered[target.0 as usize];
        let known =
            sums.iter().find(|it| it.factor == factor && out.type_of(it.sum).pointee() == ty);
        let sum = known.map(|it| it.sum).unwrap_or_else(|| {
            let sum = out.cleared(ty, depth as usize);
            sums.push(Gathered { factor, sum });
            sum
        });
        let before = out.load(sum);
        let after = out.by_columns(operator, before, adjoint);
        out.store(sum, after);
        true
    }

    /// The value from outside the loop at `depth` that `value` is, but for terms that do not vary,
    /// and whether it is added or subtracted.
    fn outside_of_loop(&self, mut value: Value, depth: u32) -> Option<(InstId, BinaryOp)> {
        use BinaryOp::{Add, Subtract};
        let (function, mut is_negated) = (&self.flat.function, false);
        for _ in 0..=STEPS {
            let id = self.varying(value)?;
            if self.flat.home(id).depth < depth {
                return Some((id, if is_negated { Subtract } else { Add }));
            }
            let inst = function.inst(id);
            let (Op::Binary(operator @ (Add | Subtract)), &[left, right]) =
                (inst.op, function.operands(inst))
            else {
                return None;
            };
            value = match (self.varying(left), self.varying(right)) {
                (_, None) => left,
                (None, _) => right,
                _ => return None,
            };
            is_negated ^= operator == Subtract && value == right;
        }
        None
    }

    /// Adds the products to the adjoint, once every use has been walked over.
    pub fn give_gathered(&mut self, id: InstId) -> Fallible<()> {
        for Gathered { factor, sum } in std::mem::take(&mut self.gathered[id.0 as usize]) {
            // The sum is zero after a loop of no passes, and the factor may then be a NaN.
            let is_guarded = matches!(factor, Value::Inst(id) if self.may_be_dropped(id));
            let (factor, sum) = (self.value(factor), self.out.load(sum));
            let mut share = match self.out.type_of(sum).is_scalar() {
                true => self.out.times(factor, sum),
                false => self.out.times(sum, factor),
            };
            if is_guarded {
                share = self.out.drop_unless(sum, share, true);
            }
            self.give(Value::Inst(id), share)?;
        }
        Ok(())
    }
}
