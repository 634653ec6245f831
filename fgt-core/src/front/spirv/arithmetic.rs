//! Operators and conversions.
//!
//! In SPIR-V the instruction says whether integers are signed, and in the IR their type does. So the
//! operands are converted to what the instruction means, and the result back to what it declares.

use spirv::Op as Opcode;

use super::Reader;
use super::binary::Instruction;
use super::meaning::{self, Candidate, Meaning};
use crate::base::diagnostic::Fallible;
use crate::builtin::Builtin;
use crate::ir::{BinaryOp, Op, Value};
use crate::types::{Number, Scalar, Type};

impl Reader<'_> {
    /// The result, if the instruction is one of these.
    pub(super) fn arithmetic(&mut self, instruction: &Instruction) -> Fallible<Option<Value>> {
        use Opcode::*;
        let (opcode, operands) = (instruction.opcode, instruction.operands);
        Ok(Some(match opcode {
            FNegate | SNegate | Not | LogicalNot => {
                let mut value = self.number(operands[0])?;
                if let SNegate = opcode {
                    value = self.with_sign(value, true)?;
                }
                let op = if matches!(opcode, Not | LogicalNot) { Op::Not } else { Op::Negate };
                self.emit(op, self.type_of(value), &[value])?
            }
            ConvertFToU | ConvertFToS | ConvertSToF | ConvertUToF | UConvert | SConvert
            | FConvert => {
                let (ty, value) = (self.number_type(instruction.ty)?.0, self.number(operands[0])?);
                let signed = matches!(opcode, ConvertFToS | ConvertSToF | SConvert);
                let (ty, value) =
                    (super::value::with_sign(ty, signed), self.with_sign(value, signed)?);
                self.convert(value, ty.scalar().unwrap_or(Scalar::U32))?
            }
            Bitcast | ConvertPtrToU | ConvertUToPtr => self.bitcast(instruction)?,
            QuantizeToF16 => self.quantize(operands[0])?,
            VectorTimesScalar | MatrixTimesScalar | VectorTimesMatrix | MatrixTimesVector
            | MatrixTimesMatrix => {
                let scales = matches!(opcode, VectorTimesScalar | MatrixTimesScalar);
                let operator = if scales { BinaryOp::Scale } else { BinaryOp::MatrixProduct };
                let (ty, left) = (self.ty(instruction.ty)?, self.value(operands[0])?);
                let right = self.value(operands[1])?;
                self.emit(Op::Binary(operator), ty, &[left, right])?
            }
            SRem => self.signed_remainder(instruction)?,
            FOrdNotEqual
            | FUnordEqual
            | FUnordLessThan
            | FUnordLessThanEqual
            | FUnordGreaterThan
            | FUnordGreaterThanEqual => self.other_comparison(instruction)?,
            _ => match meaning::of(opcode) {
                &[Candidate { meaning: Meaning::Operator(operator), signed, .. }, ..] => {
                    self.operator(operator, signed, instruction)?
                }
                _ => return Ok(None),
            },
        }))
    }

    fn operator(
        &mut self,
        operator: BinaryOp,
        signed: Option<bool>,
        instruction: &Instruction,
    ) -> Fallible<Value> {
        let (mut left, mut right) =
            (self.number(instruction.operands[0])?, self.number(instruction.operands[1])?);
        let ty = self.type_of(left);
        if ty.is_integer() {
            let like = if operator.is_comparison() { ty } else { self.ty(instruction.ty)? };
            let signed = signed.unwrap_or(like.is_signed());
            left = self.with_sign(left, signed)?;
            if !matches!(operator, BinaryOp::ShiftLeft | BinaryOp::ShiftRight) {
                right = self.with_sign(right, signed)?;
            }
        }
        self.binary(operator, left, right)
    }

    /// The remainder with the sign of the dividend.
    fn signed_remainder(&mut self, instruction: &Instruction) -> Fallible<Value> {
        use BinaryOp::*;
        let (left, right) =
            (self.number(instruction.operands[0])?, self.number(instruction.operands[1])?);
        let (left, right) = (self.with_sign(left, true)?, self.with_sign(right, true)?);
        let quotient = self.binary(Divide, left, right)?;
        let whole = self.binary(Multiply, right, quotient)?;
        self.binary(Subtract, left, whole)
    }

    /// The comparisons that treat a NaN otherwise than the IR's do.
    fn other_comparison(&mut self, instruction: &Instruction) -> Fallible<Value> {
        use BinaryOp::*;
        let (left, right) =
            (self.number(instruction.operands[0])?, self.number(instruction.operands[1])?);
        let ordered = match instruction.opcode {
            Opcode::FUnordLessThan => self.binary(GreaterEqual, left, right)?,
            Opcode::FUnordLessThanEqual => self.binary(Greater, left, right)?,
            Opcode::FUnordGreaterThan => self.binary(LessEqual, left, right)?,
            Opcode::FUnordGreaterThanEqual => self.binary(Less, left, right)?,
            _ => {
                let (below, above) =
                    (self.binary(Less, left, right)?, self.binary(Greater, left, right)?);
                self.binary(Or, below, above)?
            }
        };
        match instruction.opcode {
            Opcode::FOrdNotEqual => Ok(ordered),
            _ => self.emit(Op::Not, self.type_of(ordered), &[ordered]),
        }
    }

    pub(super) fn bitcast(&mut self, instruction: &Instruction) -> Fallible<Value> {
        let (ty, mut value) = (self.ty(instruction.ty)?, self.value(instruction.operands[0])?);
        // An address is cast only to and from unsigned integers.
        let bits = |ty: Type| if ty.is_scalar() { Scalar::U64 } else { Scalar::U32 };
        match self.type_of(value) {
            from if from == ty => return Ok(value),
            from if super::value::with_sign(from, ty.is_signed()) == ty => {
                return self.coerce(value, ty);
            }
            from if from.is_integer() && !ty.is_numeric() => {
                value = self.with_sign(value, false)?;
                value = self.convert(value, bits(from))?;
            }
            from if !from.is_numeric()
                && let (true, Some(scalar)) = (ty.is_integer(), ty.scalar()) =>
            {
                value = self.emit(Op::Bitcast, ty.with_scalar(bits(ty)), &[value])?;
                return self.convert(value, scalar);
            }
            _ => {}
        }
        self.emit(Op::Bitcast, ty, &[value])
    }

    /// Rounds each `f32` to an `f16`, and what would be subnormal there to zero.
    fn quantize(&mut self, id: u32) -> Fallible<Value> {
        let (value, mut parts) = (self.number(id)?, Vec::new());
        let ty = self.type_of(value);
        let least =
            Value::Const(self.module.constants.scalar(Scalar::F32, Number::Float(1.0 / 16384.0)));
        for position in 0..ty.rows() {
            let part = if ty.is_scalar() { value } else { self.extract(value, position)? };
            let pair = self.resize(part, 2)?;
            let bits = self.call_named(Builtin::find("pack_half2x16"), &[pair])?;
            let pair = self.call_named(Builtin::find("unpack_half2x16"), &[bits])?;
            let (rounded, zero) = (self.extract(pair, 0)?, self.filled(Type::F32, 0));
            let size = self.call_named(Builtin::find("abs"), &[rounded])?;
            let choice = [self.binary(BinaryOp::Less, size, least)?, zero, rounded];
            parts.push(self.emit(Op::Select, Type::F32, &choice)?);
        }
        if ty.is_scalar() { Ok(parts[0]) } else { self.emit(Op::Construct, ty, &parts) }
    }
}
