//! Forward mode: each active instruction is followed by its tangent.

use super::sweep::Sweep;
use crate::base::diagnostic::Fallible;
use crate::ir::{BinaryOp, FunctionId, Inst, InstId, Op, Value};

impl Sweep<'_, '_> {
    /// `None` stands for zero.
    fn tangent(&mut self, value: Value) -> Option<Value> {
        let id = self.varying(value)?;
        Some(self.out.fetch(self.entries[id.0 as usize].change.as_mut()?))
    }

    pub fn tangent_or_zero(&mut self, value: Value) -> Fallible<Value> {
        self.tangent(value).map_or_else(|| self.out.zero(self.type_of(value)), Ok)
    }

    pub fn forward(&mut self, id: InstId, inst: &Inst) -> Fallible<()> {
        let operands = self.flat.function.operands(inst);
        if inst.op == Op::Store {
            let (place, tangent) =
                (self.shadow_place(operands[0])?, self.tangent_or_zero(operands[1])?);
            self.out.store(place, tangent);
            return Ok(());
        }
        if self.varying(Value::Inst(id)).is_none() {
            return Ok(());
        }
        let ty = self.out.module.tangent(inst.ty)?;
        let tangent = if inst.op == Op::Load {
            let place = self.shadow_place(operands[0])?;
            self.out.load(place)
        } else if let Some(formulas) = self.formulas(id) {
            let mut sum = None;
            for (position, &operand) in operands.iter().enumerate() {
                let Some(change) = self.tangent(operand).filter(|_| formulas.uses(position)) else {
                    continue;
                };
                let term = formulas.push(&mut self.out, position, change);
                sum = Some(sum.map_or(term, |sum| self.out.by_columns(BinaryOp::Add, sum, term)));
            }
            let Some(sum) = sum else { return Ok(()) };
            let zero = self.out.filled(ty, 0);
            if ty.is_numeric() { sum } else { self.out.add(Op::Insert(0), ty, &[zero, sum]) }
        } else {
            // What only moves values about does the same to their tangents.
            let mut changes = Vec::new();
            for (position, &operand) in operands.iter().enumerate() {
                changes.push(match (inst.op, position) {
                    (Op::Select, 0) | (Op::ExtractDynamic, 1) => self.value(operand),
                    _ => self.tangent_or_zero(operand)?,
                });
            }
            self.out.add(inst.op, ty, &changes)
        };
        self.entry(id).change = Some(self.out.hold(tangent));
        Ok(())
    }

    pub fn forward_call(&mut self, id: InstId, inst: &Inst, callee: FunctionId) -> Fallible<()> {
        let (operands, mut arguments) = (self.flat.function.operands(inst), self.values(inst));
        if let Some(own) = self.out.module.derivatives.own(callee) {
            let value = self.out.call_function(callee, &arguments);
            self.set(id, value);
            let seed = self.tangent_or_zero(operands[0])?;
            let tangent = self.own_derivative(inst, own, seed)?;
            let primals = [inst.ty, self.type_of(operands[0])];
            let tangent = self.out.drop_unless_seeded(seed, tangent, primals)?;
            self.entry(id).change = Some(self.out.hold(tangent));
            return Ok(());
        }
        let mut key = self.callee_key(id, callee);
        let variant = self.variants.get(self.out.module, &mut key);
        for (&operand, &varies) in operands.iter().zip(&key.varied) {
            let ty = self.type_of(operand);
            if varies && self.out.module.has_floats(ty) {
                let change = if ty.is_pointer() {
                    self.shadow_argument(operand)
                } else {
                    self.tangent_or_zero(operand)
                };
                arguments.push(change?);
            }
        }
        let mut place = None;
        if self.out.module.has_floats(inst.ty) {
            let zero = self.out.zero(inst.ty)?;
            place = Some(self.out.variable(zero));
            arguments.extend(place);
        }
        let value = self.out.call_function(variant, &arguments);
        self.set(id, value);
        if let Some(place) = place {
            let tangent = self.out.load(place);
            self.entry(id).change = Some(self.out.hold(tangent));
        }
        Ok(())
    }

    /// The derivative of a variable, for a callee that takes one whether or not it is active here.
    pub fn shadow_argument(&mut self, variable: Value) -> Fallible<Value> {
        if let Some(id) = self.varying(variable) {
            return self.shadow(id);
        }
        let zero = self.out.zero(self.type_of(variable).pointee())?;
        Ok(self.out.variable(zero))
    }
}
