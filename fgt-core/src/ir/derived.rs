//! Constants that follow from specialization constants, where GLSL uses more than scalars.
//!
//! Every derived vector of integers or `bool`s is made a `Construct` of scalars. So a component of
//! one can be a length, and the whole can be a texel offset.

use super::{ConstId, ConstantKind, Function, Module, Op, Value, eval};
use crate::types::Type;

/// The most instructions that are traced back for one operand.
const MOST_STEPS: u32 = 256;

impl Module {
    /// The result of an operation on scalars and vectors of integers or `bool`s, lane by lane.
    pub fn derive_by_lanes(&mut self, op: Op, ty: Type, operands: &[ConstId]) -> Option<ConstId> {
        if !ty.is_scalar_or_vector() || ty.is_float() {
            return None;
        }
        let (mut given, rows, mut lanes) = (Vec::new(), ty.rows() as usize, Vec::new());
        for &operand in operands {
            let constant = self.constants.get(operand);
            match &constant.kind {
                _ if !constant.ty.is_scalar_or_vector() || constant.ty.is_float() => return None,
                _ if constant.ty.is_scalar() => given.push(operand),
                ConstantKind::Composite(parts) | ConstantKind::Derived(Op::Construct, parts)
                    if parts.len() as u32 == constant.ty.rows() =>
                {
                    given.extend_from_slice(parts)
                }
                _ => return None,
            }
        }
        for row in 0..rows {
            lanes.push(match op {
                Op::Construct => given[row],
                Op::Extract(position) => given[position as usize],
                Op::Shuffle(swizzle) => given[swizzle[row] as usize],
                Op::Negate | Op::Not | Op::Convert | Op::Select | Op::Binary(_) => {
                    let parts: Vec<_> = given[row..].iter().step_by(rows).copied().collect();
                    self.derive(op, ty.component(), &parts)?
                }
                _ => return None,
            });
        }
        if rows == 1 { Some(lanes[0]) } else { self.derive(Op::Construct, ty, &lanes) }
    }

    fn derive(&mut self, op: Op, ty: Type, parts: &[ConstId]) -> Option<ConstId> {
        if parts.iter().all(|&part| self.constants.is_known(part)) {
            return eval::fold(self, op, ty, parts);
        }
        Some(self.constants.intern(ty, ConstantKind::Derived(op, parts.into())))
    }

    /// `value` as a constant, if `function` computes it from constant integers alone.
    pub fn as_constant(&mut self, function: &Function, value: Value) -> Value {
        self.traced(function, value, &mut { MOST_STEPS }).map_or(value, Value::Const)
    }

    fn traced(&mut self, function: &Function, value: Value, steps: &mut u32) -> Option<ConstId> {
        let inst = match value {
            Value::Const(id) => return Some(id),
            Value::Inst(id) => function.inst(id),
            Value::Global(_) => return None,
        };
        *steps = steps.checked_sub(1)?;
        let mut operands = Vec::new();
        for &operand in function.operands(inst) {
            operands.push(self.traced(function, operand, steps)?);
        }
        operands.first()?;
        self.derive_by_lanes(inst.op, inst.ty, &operands)
    }
}
