//! The instructions whose rows have no signature: clocks, integer dot products, image processing and
//! cooperative matrices.

use spirv::{CooperativeMatrixOperands, Op as Opcode, Scope};

use super::binary::Instruction;
use super::meaning::{self, Meaning};
use super::value::with_sign;
use super::{Id, Reader};
use crate::base::diagnostic::Fallible;
use crate::builtin::{self, Lowering, extension};
use crate::ir::{Op, Value};
use crate::types::{Cooperative, Scalar, Type, TypeKind};

impl Reader<'_> {
    pub(super) fn cooperative_type(&mut self, operands: &[u32]) -> Fallible<Type> {
        let mut matrix = Cooperative { component: self.number_type(operands[0])?.0, shape: [0; 4] };
        for (slot, &id) in matrix.shape.iter_mut().zip(&operands[1..]) {
            *slot = self.size(id)?.0;
        }
        self.aggregates.has_cooperative = true;
        Ok(self.module.types.cooperative(matrix))
    }

    #[inline(always)]
    pub(super) fn is_cooperative(&self, id: u32) -> bool {
        self.aggregates.has_cooperative
            && id != 0
            && matches!(self.id(id), Ok(Id::Type(ty))
                if matches!(self.module.types.kind(ty), TypeKind::Cooperative(_)))
    }

    /// The value of an `Id::Deferred` that the IR writes at each use.
    pub(super) fn deferred_value(&mut self, position: u32) -> Fallible<Option<Value>> {
        let instruction = &self.instructions[position as usize];
        let opcode = match instruction.opcode {
            _ if self.is_cooperative(instruction.ty) => Opcode::CompositeConstruct,
            opcode @ Opcode::ConvertUToAccelerationStructureKHR => opcode,
            _ => return Ok(None),
        };
        let operand = instruction.operands.first().copied().unwrap_or(0);
        let Ok(Id::Value(_) | Id::Component(..)) = self.id(operand) else {
            return Err(self.expected(instruction.id, "made of a number"));
        };
        let (ty, mut value) = (self.ty(instruction.ty)?, self.value(operand)?);
        if opcode != Opcode::CompositeConstruct {
            value = self.with_sign(value, false)?;
        }
        self.call_extension(opcode, 0, ty, &[value]).map(Some)
    }

    /// The result, if the instruction is one of these.
    pub(super) fn extension(&mut self, instruction: &Instruction) -> Fallible<Option<Value>> {
        use Opcode::*;
        let (opcode, operands) = (instruction.opcode, instruction.operands);
        Ok(Some(match opcode {
            ReadClockKHR => {
                let ty = self.ty(instruction.ty)?;
                // The subgroup's clock has the first row.
                let is_device = self.known_integer(operands[0])? == Scope::Device as u32;
                self.call_extension(opcode, is_device as usize, ty, &[])?
            }
            SDot | UDot | SUDot | SDotAccSat | UDotAccSat | SUDotAccSat => self.dot(instruction)?,
            ImageSampleWeightedQCOM
            | ImageBoxFilterQCOM
            | ImageBlockMatchSADQCOM
            | ImageBlockMatchSSDQCOM => self.process_image(instruction)?,
            CooperativeMatrixLengthKHR => {
                let ty = self.ty(operands[0])?;
                let matrix = self.zero(ty)?;
                self.call_extension(opcode, 0, Type::U32, &[matrix])?
            }
            CooperativeMatrixLoadKHR | CooperativeMatrixStoreKHR => self.transfer(instruction)?,
            CooperativeMatrixMulAddKHR => self.multiply_add(instruction)?,
            CopyObject | CompositeExtract | CompositeInsert | Select => return Ok(None),
            _ if self.is_cooperative(instruction.ty) => self.by_components(instruction)?,
            _ => return Ok(None),
        }))
    }

    /// Calls a row for `opcode` that has these types, after skipping some that do.
    fn call_extension(
        &mut self,
        opcode: Opcode,
        skipped: usize,
        ty: Type,
        values: &[Value],
    ) -> Fallible<Value> {
        let types: Vec<Type> = values.iter().map(|&value| self.type_of(value)).collect();
        let mut forms =
            meaning::of(opcode).iter().filter_map(|candidate| match candidate.meaning {
                Meaning::Builtin(form) if matches!(form.lowering(), Lowering::Extension(_)) => {
                    // The two widths of a clock have the same operands.
                    let is_pair = form.builtin.name().contains("2x32");
                    let fits = builtin::check(&self.module.types, form, &types, ty);
                    (fits && is_pair == (opcode == Opcode::ReadClockKHR && ty.is_vector()))
                        .then_some(form)
                }
                _ => None,
            });
        match forms.nth(skipped) {
            Some(form) if self.body.is_open => self.emit(Op::Builtin(form), ty, values),
            _ => Err(self.unsupported("this instruction with these operands")),
        }
    }

    fn process_image(&mut self, instruction: &Instruction) -> Fallible<Value> {
        let mut values = Vec::new();
        for &id in instruction.operands {
            values.push(match self.id(id)? {
                Id::Resource(_) | Id::Deferred(_) => self.image_operand(id, Some(false))?,
                _ => {
                    let value = self.number(id)?;
                    self.with_sign(value, false)?
                }
            });
        }
        self.call_extension(instruction.opcode, 0, Type::VEC4, &values)
    }

    fn dot(&mut self, instruction: &Instruction) -> Fallible<Value> {
        use Opcode::*;
        let (opcode, (ty, scalar)) = (instruction.opcode, self.number_type(instruction.ty)?);
        let (x, y) = (self.number(instruction.operands[0])?, self.number(instruction.operands[1])?);
        let signed = !matches!(opcode, UDot | UDotAccSat);
        let mut values = vec![
            self.with_sign(x, signed)?,
            self.with_sign(y, matches!(opcode, SDot | SDotAccSat))?,
        ];
        let (x, y) = (self.type_of(values[0]), self.type_of(values[1]));
        let bits = |ty: Type| ty.scalar().map_or(0, Scalar::bits);
        let Some(product) = extension::dot(x, y).filter(|&product| bits(product) >= bits(ty))
        else {
            return Err(self.unsupported("a dot product of these types"));
        };
        if let SDot | UDot | SUDot = opcode {
            let value =
                self.call_extension(if x.is_vector() { SDot } else { UDot }, 0, product, &values)?;
            return self.convert(value, scalar);
        }
        values.push(self.value_as(instruction.operands[2], with_sign(ty, signed))?);
        self.call_extension(
            if x.is_vector() { SDotAccSat } else { UDotAccSat },
            0,
            product,
            &values,
        )
    }

    /// Loads or stores a cooperative matrix.
    fn transfer(&mut self, instruction: &Instruction) -> Fallible<Value> {
        let is_store = instruction.opcode == Opcode::CooperativeMatrixStoreKHR;
        let (first, rest) = instruction.operands.split_at(if is_store { 2 } else { 1 });
        let [layout, stride, memory @ ..] = rest else {
            return Err(self.unsupported("a cooperative matrix in memory without a stride"));
        };
        let place = self.accessed(first[0], memory)?;
        let mut values = vec![self.pointer(place)?];
        values.extend(first.get(1).map(|&id| self.value(id)).transpose()?);
        let (layout, stride) = (self.known_integer(*layout)?, self.integer(*stride)?);
        values.extend([self.filled(Type::I32, layout as i128), self.convert(stride, Scalar::U32)?]);
        let ty = if is_store { Type::VOID } else { self.ty(instruction.ty)? };
        self.call_extension(instruction.opcode, 0, ty, &values)
    }

    fn multiply_add(&mut self, instruction: &Instruction) -> Fallible<Value> {
        let (ty, flags) =
            (self.ty(instruction.ty)?, instruction.operands.get(3).copied().unwrap_or(0));
        let mut values = Vec::new();
        for (position, &id) in instruction.operands[..3].iter().enumerate() {
            let matrix = self.value(id)?;
            values.push(self.matrix_with_sign(matrix, flags >> position & 1 != 0)?);
        }
        let saturates = flags & CooperativeMatrixOperands::SATURATING_ACCUMULATION_KHR.bits();
        values.push(self.filled(Type::I32, saturates as i128));
        let sum = self.call_extension(instruction.opcode, 0, self.type_of(values[2]), &values)?;
        self.convert_matrix(sum, ty)
    }

    /// Arithmetic or a conversion whose result is a cooperative matrix.
    fn by_components(&mut self, instruction: &Instruction) -> Fallible<Value> {
        use Opcode::*;
        let (opcode, signed) = match instruction.opcode {
            SNegate => (FNegate, None),
            IAdd => (FAdd, None),
            ISub => (FSub, None),
            IMul => (FMul, None),
            SDiv | UDiv => (FDiv, Some(instruction.opcode == SDiv)),
            SConvert | ConvertSToF => (CompositeConstruct, Some(true)),
            UConvert | ConvertUToF => (CompositeConstruct, Some(false)),
            FConvert | ConvertFToS | ConvertFToU | CompositeConstructReplicateEXT => {
                (CompositeConstruct, None)
            }
            opcode => (opcode, None),
        };
        let (ty, mut values) = (self.ty(instruction.ty)?, Vec::new());
        for &id in instruction.operands.iter().take(3) {
            let value = self.value(id)?;
            values.push(signed.map_or(Ok(value), |signed| self.matrix_with_sign(value, signed))?);
        }
        let result = match (opcode, &values[..]) {
            (Bitcast, &[matrix]) => {
                let is_signed = self.part(ty, 0)?.1.is_signed();
                let matrix = self.matrix_with_sign(matrix, is_signed)?;
                return self.coerce(matrix, ty);
            }
            (CompositeConstruct, &[matrix]) => matrix,
            (_, &[first, ..]) => self.call_extension(opcode, 0, self.type_of(first), &values)?,
            _ => return Err(self.unsupported("this instruction")),
        };
        self.convert_matrix(result, ty)
    }

    fn matrix_with_sign(&mut self, value: Value, signed: bool) -> Fallible<Value> {
        let TypeKind::Cooperative(matrix) = *self.module.types.kind(self.type_of(value)) else {
            return Err(self.malformed("expected a cooperative matrix"));
        };
        let component = with_sign(matrix.component, signed);
        let ty = self.module.types.cooperative(Cooperative { component, ..matrix });
        self.convert_matrix(value, ty)
    }

    fn convert_matrix(&mut self, value: Value, ty: Type) -> Fallible<Value> {
        if self.type_of(value) == ty {
            return Ok(value);
        }
        self.call_extension(Opcode::CompositeConstruct, 0, ty, &[value])
    }
}
