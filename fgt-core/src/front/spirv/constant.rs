//! Constants, specialization constants and what derives from them.

use spirv::{BuiltIn, Op as Opcode};

use super::binary::{self, Instruction};
use super::{Id, Reader};
use crate::base::diagnostic::Fallible;
use crate::ir::{ConstId, ConstantKind, SpecConstant, Value};
use crate::types::{Number, Scalar, Type};

impl Reader<'_> {
    pub(super) fn constant(&mut self, instruction: &Instruction) -> Fallible<()> {
        use Opcode::*;
        match instruction.opcode {
            // An undefined pointer or resource is an error only where it is used.
            Undef if !self.is_data(instruction.ty)? => return Ok(()),
            Undef | ConstantNull => {
                let ty = self.ty(instruction.ty)?;
                let zero = self.zero(ty)?;
                self.define(instruction, Id::Value(zero));
            }
            ConstantComposite
            | SpecConstantComposite
            | ConstantCompositeReplicateEXT
            | SpecConstantCompositeReplicateEXT
                if self.is_cooperative(instruction.ty) =>
            {
                self.define(instruction, Id::Deferred(instruction.position));
            }
            ConstantComposite | SpecConstantComposite => {
                self.operation(&Instruction { opcode: CompositeConstruct, ..*instruction })?;
            }
            ConstantCompositeReplicateEXT | SpecConstantCompositeReplicateEXT => {
                self.operation(&Instruction {
                    opcode: CompositeConstructReplicateEXT,
                    ..*instruction
                })?;
            }
            SpecConstantOp => self.derive_constant(instruction)?,
            _ => self.scalar_constant(instruction)?,
        }
        if self.decorations.of(instruction).builtin == Some(BuiltIn::WorkgroupSize) {
            self.entries.workgroup_size = Some(instruction.position);
        }
        Ok(())
    }

    fn is_data(&mut self, id: u32) -> Fallible<bool> {
        if matches!(self.id(id)?, Id::PointerType) {
            return Ok(self.is_physical(id));
        }
        let ty = self.ty(id)?;
        Ok(self.module.types.is_data(ty))
    }

    fn scalar_constant(&mut self, instruction: &Instruction) -> Fallible<()> {
        use Opcode::*;
        let (ty, scalar) = self.number_type(instruction.ty)?;
        let bits = match (instruction.opcode, instruction.operands, scalar.bits()) {
            (ConstantTrue | SpecConstantTrue, ..) if ty == Type::BOOL => 1,
            (ConstantFalse | SpecConstantFalse, ..) if ty == Type::BOOL => 0,
            (_, &[low], width @ ..=32) if ty.is_scalar() && !ty.is_bool() => {
                (low & u32::MAX >> (32 - width)) as u64
            }
            (_, &[low, high], 64) if ty.is_scalar() => (high as u64) << 32 | low as u64,
            _ => return Err(self.malformed("this value does not suit its type")),
        };
        let mut constant = self.module.constants.intern(ty, ConstantKind::Scalar(bits));
        if let (SpecConstant | SpecConstantTrue | SpecConstantFalse, Some(id)) =
            (instruction.opcode, self.decorations.of(instruction).specialization)
        {
            let (name, span) = (self.name_or(instruction, "constant"), self.span);
            let declared =
                self::SpecConstant { id, name, default: constant, span, doc: None, entry: None };
            constant = self.module.constants.specialize(declared);
        }
        self.define(instruction, Id::Value(Value::Const(constant)));
        Ok(())
    }

    fn derive_constant(&mut self, instruction: &Instruction) -> Fallible<()> {
        let (number, operands) = (instruction.operands[0], &instruction.operands[1..]);
        match binary::shapes().get(number as usize) {
            Some(Some(shape)) if shape.has_type && shape.takes(operands.len()) => {
                self.operation(&Instruction { opcode: shape.opcode, operands, ..*instruction })
            }
            _ => Err(self.malformed("these operands make no operation")),
        }
    }

    pub(super) fn zero(&mut self, ty: Type) -> Fallible<Value> {
        if !self.module.types.is_data(ty) {
            return Err(self.malformed(&format!("`{}` has no zero", self.module.type_name(ty))));
        }
        Ok(Value::Const(self.module.constants.zero(ty)))
    }

    /// A scalar or vector with `number` in every component.
    pub(super) fn filled(&mut self, ty: Type, number: i128) -> Value {
        Value::Const(self.module.constants.filled(ty, Number::Int(number)))
    }

    #[inline(always)]
    pub(super) fn u32(&mut self, number: u32) -> Value {
        Value::Const(self.module.constants.u32(number))
    }

    /// The value of an operand that must be a known integer.
    pub(super) fn known_integer(&mut self, id: u32) -> Fallible<u32> {
        let value = self.integer(id)?;
        match self.module.integer(value) {
            Some(number) => Ok(number as u32),
            None => Err(self.expected(id, "a known constant")),
        }
    }

    /// An integer constant, known or not, as a `u32`.
    pub(super) fn size(&mut self, id: u32) -> Fallible<ConstId> {
        let value = self.integer(id)?;
        self.as_size(value)
    }

    pub(super) fn as_size(&mut self, value: Value) -> Fallible<ConstId> {
        match self.convert(value, Scalar::U32)? {
            Value::Const(size) if self.module.constants.get(size).ty == Type::U32 => Ok(size),
            _ => Err(self.malformed("a size must be a scalar constant")),
        }
    }
}
