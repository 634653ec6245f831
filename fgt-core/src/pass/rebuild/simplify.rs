//! Folding, and identities that hold for every input. For floats that leaves few: `x + 0.0` differs
//! from `x` at `-0.0`, `x * 0.0` and `x - x` at a NaN, and any regrouping in its rounding.

use super::number::commutes;
use super::{Pass, Rebuilder};
use crate::ir::{BinaryOp, ConstId, ConstantKind, InstId, Op, Value, eval};
use crate::types::{Number, Type};

/// Stands for an operand that an instruction does not have.
const ABSENT: Value = Value::Inst(InstId(u32::MAX));

impl Rebuilder<'_> {
    /// The value of a pure operation, in the simplest form known.
    pub(super) fn emit(&mut self, op: Op, ty: Type, operands: &[Value]) -> Value {
        if let [Value::Const(_), ..] = operands
            && self.passes.has(Pass::Fold)
            && let Some(constant) = self.fold(op, ty, operands)
        {
            return Value::Const(constant);
        }
        if self.passes.has(Pass::Simplify)
            && let Some(simpler) = self.simplify(op, ty, operands)
        {
            return simpler;
        }
        self.number(op, ty, operands)
    }

    fn fold(&mut self, op: Op, ty: Type, operands: &[Value]) -> Option<ConstId> {
        let mut constants = Vec::new();
        for &operand in operands {
            constants.push(self.known(operand)?);
        }
        eval::fold(self.module, op, ty, &constants)
    }

    /// The constant that this is, unless the host may specialize it.
    #[inline(always)]
    pub(super) fn known(&self, value: Value) -> Option<ConstId> {
        match value {
            Value::Const(id) if self.module.constants.is_known(id) => Some(id),
            _ => None,
        }
    }

    /// The bits of a known scalar, or of every component of a known vector.
    pub(super) fn bits(&self, value: Value) -> Option<u64> {
        let Value::Const(id) = value else { return None };
        match self.module.constants.get(id).kind {
            ConstantKind::Scalar(bits) => Some(bits),
            _ => self.bits(self.splatted(value)?),
        }
    }

    /// The scalar that is in every component of a vector.
    fn splatted(&self, vector: Value) -> Option<Value> {
        match vector {
            Value::Const(id) => {
                let constant = self.module.constants.get(id);
                let ConstantKind::Composite(parts) = &constant.kind else { return None };
                let is_splat =
                    constant.ty.is_vector() && parts.iter().all(|&part| part == parts[0]);
                is_splat.then_some(Value::Const(parts[0]))
            }
            Value::Inst(id) if matches!(self.out.inst(id).op, Op::Construct) => {
                let inst = self.out.inst(id);
                let parts = self.out.operands(inst);
                let is_splat = parts.len() as u32 == inst.ty.rows()
                    && parts.iter().all(|&part| part == parts[0]);
                is_splat.then_some(parts[0])
            }
            _ => None,
        }
    }

    /// The operation that gives a value of the copy, and its first operands.
    pub(super) fn definition(&self, value: Value) -> (Op, [Value; 3]) {
        let mut operands = [ABSENT; 3];
        let Value::Inst(id) = value else { return (Op::Parameter, operands) };
        let (inst, mut at) = (self.out.inst(id), 0);
        while at < inst.operand_count && at < 3 {
            operands[at as usize] = self.out.operand(inst, at);
            at += 1;
        }
        (inst.op, operands)
    }

    fn filled(&mut self, ty: Type, number: i128) -> Value {
        Value::Const(self.module.constants.filled(ty, Number::Int(number)))
    }

    fn simplify(&mut self, op: Op, ty: Type, operands: &[Value]) -> Option<Value> {
        match (op, operands) {
            (Op::Binary(operator), &[left, right]) => self.binary(operator, ty, left, right),
            (Op::Extract(position), &[composite]) => self.extract(ty, composite, position),
            (Op::Construct | Op::Insert(_) | Op::Shuffle(_), _) if ty.is_vector() => {
                self.rearrange(op, ty, operands)
            }
            (Op::Construct, _) => self.reassembled(ty, operands),
            (Op::Insert(position), &[composite, part]) => {
                let (inner, [source, ..]) = self.definition(part);
                (inner == Op::Extract(position) && source == composite).then_some(composite)
            }
            (Op::ExtractDynamic, &[vector, index]) => {
                let position = self.bits(index)?;
                let is_in_range = position < self.type_of(vector).rows() as u64;
                is_in_range.then(|| self.emit(Op::Extract(position as u32), ty, &[vector]))
            }
            (Op::Select, &[condition, if_true, if_false]) => {
                self.selection(ty, condition, if_true, if_false)
            }
            (Op::Negate | Op::Not | Op::Convert | Op::Bitcast | Op::Relayout, &[value]) => {
                self.unary(op, ty, value)
            }
            _ => None,
        }
    }

    fn unary(&mut self, op: Op, ty: Type, value: Value) -> Option<Value> {
        let (inner, [first, second, _]) = self.definition(value);
        match (op, inner) {
            (Op::Negate, Op::Negate) | (Op::Not, Op::Not) => Some(first),
            (Op::Bitcast, Op::Bitcast) | (Op::Relayout, Op::Relayout) => {
                (self.type_of(first) == ty).then_some(first)
            }
            // There and back, through a type that loses nothing.
            (Op::Convert, Op::Convert) if self.type_of(first) == ty => {
                let between = self.type_of(value);
                let is_wide = between.scalar()?.bits() >= ty.scalar()?.bits();
                (ty.is_bool() || ty.is_integer() && between.is_integer() && is_wide)
                    .then_some(first)
            }
            (Op::Not, Op::Binary(comparison)) => {
                use BinaryOp::*;
                let inverse = match comparison {
                    Equal => NotEqual,
                    NotEqual => Equal,
                    _ if self.type_of(first).is_float() => return None,
                    Less => GreaterEqual,
                    LessEqual => Greater,
                    Greater => LessEqual,
                    GreaterEqual => Less,
                    _ => return None,
                };
                Some(self.emit(Op::Binary(inverse), ty, &[first, second]))
            }
            _ => None,
        }
    }

    fn binary(&mut self, operator: BinaryOp, ty: Type, left: Value, right: Value) -> Option<Value> {
        if self.flags.hinted && operator == BinaryOp::Add {
            match (self.bits(left), self.bits(right)) {
                (Some(0), _) => return Some(right),
                (_, Some(0)) => return Some(left),
                _ => {}
            }
        }
        use BinaryOp::*;
        let (left, right) = match left {
            Value::Const(_) if commutes(operator) && self.known(left).is_some() => (right, left),
            _ => (left, right),
        };
        if let Some(bits) = self.bits(right)
            && let Some(simpler) = self.with_constant(operator, ty, left, right, bits)
        {
            return Some(simpler);
        }
        if ty.is_float() {
            if !matches!(operator, Multiply) || !ty.is_vector() {
                return None;
            }
            let operands = match self.splatted(right) {
                Some(scalar) => [left, scalar],
                None => [right, self.splatted(left)?],
            };
            return Some(self.emit(Op::Binary(Scale), ty, &operands));
        }
        if left != right || self.type_of(left).is_float() {
            return None;
        }
        match operator {
            And | Or => Some(left),
            Subtract | Xor | NotEqual | Less | Greater => Some(self.filled(ty, 0)),
            Equal | LessEqual | GreaterEqual => Some(self.filled(ty, 1)),
            _ => None,
        }
    }

    /// `right` has `bits` in every component.
    fn with_constant(
        &mut self,
        operator: BinaryOp,
        ty: Type,
        left: Value,
        right: Value,
        bits: u64,
    ) -> Option<Value> {
        use BinaryOp::*;
        let scalar = self.type_of(right).scalar()?;
        if scalar.is_float() {
            let identity = match operator {
                Multiply | Scale | Divide => 1.0,
                Add => -0.0,
                Subtract => 0.0,
                _ => return None,
            };
            return (bits == scalar.encode(Number::Float(identity))).then_some(left);
        }
        let is_full = bits == scalar.encode(Number::Int(-1));
        let is_bool = self.type_of(right).is_bool();
        match (operator, bits) {
            (Add | Subtract | Or | Xor | ShiftLeft | ShiftRight, 0) | (Multiply | Divide, 1) => {
                Some(left)
            }
            (Multiply | And, 0) => Some(right),
            (Remainder | Modulo, 1) => Some(self.filled(ty, 0)),
            (And, _) if is_full => Some(left),
            (Or, _) if is_full => Some(right),
            (Xor, _) if is_full => Some(self.emit(Op::Not, ty, &[left])),
            (Equal, 1) | (NotEqual, 0) if is_bool => Some(left),
            (Equal, 0) | (NotEqual, 1) if is_bool => Some(self.emit(Op::Not, ty, &[left])),
            // Integers wrap, so regrouping them changes nothing.
            (Add | Multiply | And | Or | Xor, _) => {
                let (op, (inner, [first, second, _])) =
                    (Op::Binary(operator), self.definition(left));
                if inner != op || !self.passes.has(Pass::Fold) {
                    return None;
                }
                let (first, second) =
                    if self.known(first).is_some() { (second, first) } else { (first, second) };
                let both = Value::Const(self.fold(op, ty, &[second, right])?);
                Some(self.emit(op, ty, &[first, both]))
            }
            _ => None,
        }
    }

    fn selection(
        &mut self,
        ty: Type,
        condition: Value,
        if_true: Value,
        if_false: Value,
    ) -> Option<Value> {
        if let Some(bits) = self.bits(condition) {
            return Some(if bits == 0 { if_false } else { if_true });
        }
        if if_true == if_false {
            return Some(if_true);
        }
        if let (Op::Not, [inverse, ..]) = self.definition(condition) {
            return Some(self.emit(Op::Select, ty, &[inverse, if_false, if_true]));
        }
        if !ty.is_bool() {
            return None;
        }
        let (operator, other) = match (self.bits(if_true), self.bits(if_false)) {
            (Some(0), Some(1)) => return Some(self.emit(Op::Not, ty, &[condition])),
            (Some(1), _) => (BinaryOp::Or, if_false),
            (_, Some(0)) => (BinaryOp::And, if_true),
            _ if if_true == condition => (BinaryOp::Or, if_false),
            _ if if_false == condition => (BinaryOp::And, if_true),
            _ => return None,
        };
        Some(self.emit(Op::Binary(operator), ty, &[condition, other]))
    }
}
