//! The instructions that move values: in and out of memory, and in and out of composites.

use spirv::Op as Opcode;

use super::binary::Instruction;
use super::{Id, Reader};
use crate::base::diagnostic::Fallible;
use crate::ir::{BinaryOp, ConstId, Op, Value};
use crate::types::{Scalar, Type};

impl Reader<'_> {
    /// Any instruction of a block but its terminator.
    #[inline]
    pub(super) fn instruction(&mut self, instruction: &Instruction) -> Fallible<()> {
        use Opcode::*;
        let operands = instruction.operands;
        match instruction.opcode {
            Nop | Line | NoLine | Label | Phi | SelectionMerge | LoopMerge | AssumeTrueKHR => {}
            Undef => self.constant(instruction)?,
            Variable => self.local(instruction)?,
            FunctionCall => self.call(instruction)?,
            AccessChain | InBoundsAccessChain | PtrAccessChain | InBoundsPtrAccessChain => {
                self.access_chain(instruction)?;
            }
            UntypedAccessChainKHR | UntypedInBoundsAccessChainKHR | BufferPointerEXT => {
                self.heap_access(instruction)?
            }
            Load if let &[id] = operands
                && let Some((pointer, ty)) = self.plain_variable(id) =>
            {
                let value = self.append(Op::Load, ty, &[pointer])?;
                self.result(instruction, value)?;
            }
            Store
                if let &[id, value] = operands
                    && let Some((pointer, ty)) = self.plain_variable(id) =>
            {
                let value = self.value_as(value, ty)?;
                self.append(Op::Store, Type::VOID, &[pointer, value])?;
            }
            Load => {
                let mut place = self.accessed(operands[0], &operands[1..])?;
                if place.ty.is_numeric() || !self.module.types.facts(place.ty).is_opaque {
                    let value = self.load(place)?;
                    return self.result(instruction, value);
                }
                place.is_non_uniform |= self.decorations.of(instruction).is_non_uniform;
                self.define(instruction, Id::Resource(place));
            }
            Store => {
                let (place, value) =
                    (self.accessed(operands[0], &operands[2..])?, self.value(operands[1])?);
                self.store(place, value)?;
            }
            CopyMemory => {
                let source = self.accessed(operands[1], &operands[2..])?;
                let (place, value) =
                    (self.accessed(operands[0], &operands[2..])?, self.load(source)?);
                self.store(place, value)?;
            }
            ArrayLength => {
                let block = self.place(operands[0])?;
                let array = self.part_of(block, operands[1])?;
                let pointer = self.pointer(array)?;
                let length = self.emit(Op::ArrayLength, Type::U32, &[pointer])?;
                self.result(instruction, length)?;
            }
            SampledImage | ImageTexelPointer | ConvertUToAccelerationStructureKHR => {
                self.define(instruction, Id::Deferred(instruction.position))
            }
            Image => self.define(
                instruction,
                match self.id(operands[0])? {
                    _ if let Some([texture, _]) = self.combination(operands[0])? => {
                        self.id(texture)?
                    }
                    resource @ Id::Resource(_) => resource,
                    _ => return Err(self.expected(operands[0], "a sampled image")),
                },
            ),
            CopyObject
                if let meaning @ (Id::Pointer(_) | Id::Resource(_) | Id::Deferred(_)) =
                    self.id(operands[0])? =>
            {
                self.define(instruction, meaning);
            }
            CompositeExtract if let Id::Resource(mut place) = self.id(operands[0])? => {
                for &position in &operands[1..] {
                    place = self.part_of(place, position)?;
                }
                self.define(instruction, Id::Resource(place));
            }
            CompositeExtract if let Some(component) = self.component(instruction)? => {
                self.define(instruction, component);
            }
            _ => {
                let first = self.body.function.insts.len();
                self.operation(instruction)?;
                if self.decorations.of(instruction).is_precise {
                    for inst in &mut self.body.function.insts[first..] {
                        inst.flags.precise = true;
                    }
                }
            }
        }
        Ok(())
    }

    /// An instruction that may also stand in an `OpSpecConstantOp`, or a built-in.
    pub(super) fn operation(&mut self, instruction: &Instruction) -> Fallible<()> {
        use Opcode::*;
        let operands = instruction.operands;
        let value = match instruction.opcode {
            _ if let Some(value) = self.extension(instruction)? => value,
            CopyObject | CopyLogical | ExpectKHR => {
                let ty = self.ty(instruction.ty)?;
                self.value_as(operands[0], ty)?
            }
            CompositeConstruct => self.composite(instruction)?,
            CompositeConstructReplicateEXT => {
                let ty = self.ty(instruction.ty)?;
                let count = self.module.types.part_count(ty).unwrap_or(0) as usize;
                self.spend(count)?;
                self.composite(&Instruction {
                    operands: &vec![operands[0]; count],
                    ..*instruction
                })?
            }
            CompositeExtract => {
                let mut value = self.value(operands[0])?;
                for &position in &operands[1..] {
                    value = self.extract(value, position)?;
                }
                value
            }
            CompositeInsert => {
                let whole = self.value(operands[1])?;
                self.insert(whole, &operands[2..], operands[0])?
            }
            VectorShuffle => self.shuffle(instruction)?,
            VectorExtractDynamic => {
                let (vector, index) = (self.number(operands[0])?, self.index(operands[1])?);
                self.emit(Op::ExtractDynamic, self.type_of(vector).component(), &[vector, index])?
            }
            VectorInsertDynamic => self.insert_dynamic(operands)?,
            Select => self.select(instruction)?,
            _ => match self.arithmetic(instruction)? {
                Some(value) => value,
                None => return self.builtin(instruction),
            },
        };
        if instruction.id == 0 { Ok(()) } else { self.result(instruction, value) }
    }

    fn composite(&mut self, instruction: &Instruction) -> Fallible<Value> {
        let (ty, operands) = (self.ty(instruction.ty)?, instruction.operands);
        self.spend(operands.len())?;
        if ty.is_vector() {
            return self.vector(ty, operands);
        }
        let mut parts = Vec::with_capacity(operands.len());
        for (position, &id) in operands.iter().enumerate() {
            parts.push(self.value_as(id, self.part(ty, position as u32)?.1)?);
        }
        self.construct(ty, &parts)
    }

    /// What an `OpCompositeExtract` stands for, if it takes a vector apart for a constructor.
    fn component(&mut self, instruction: &Instruction) -> Fallible<Option<Id>> {
        let (&[whole, position], None) =
            (instruction.operands, self.decorations.of(instruction).name)
        else {
            return Ok(None);
        };
        let Id::Value(vector) = self.id(whole)? else { return Ok(None) };
        // A matrix has at most 16 components, and they are all extracted first.
        let mut next = self.instructions[instruction.position as usize..].iter().take(17);
        let user = next.find(|next| next.opcode != Opcode::CompositeExtract);
        let ty = self.type_of(vector);
        let fits = user.is_some_and(|user| user.opcode == Opcode::CompositeConstruct)
            && ty.is_vector()
            && position < ty.rows()
            && self.ty(instruction.ty)? == ty.component();
        Ok(fits.then_some(Id::Component(vector, position)))
    }

    /// Compilers write `vec4(a.xyz, b)` with four scalars. Components of one vector come together again.
    fn vector(&mut self, ty: Type, mut ids: &[u32]) -> Fallible<Value> {
        let (mut parts, mut count, mut last) = ([Value::Const(ConstId(0)); 4], 0, None);
        if ids.len() > parts.len() {
            return Err(self.malformed("a vector has at most 4 parts"));
        }
        while let [id, rest @ ..] = ids {
            ids = rest;
            parts[count] = match self.id(*id)? {
                _ if last == Some(*id) => parts[count - 1],
                Id::Component(vector, position) if rest.first() != Some(id) => {
                    let (mut swizzle, mut rows) = ([position as u8; 4], 1);
                    while let [next, after @ ..] = ids
                        && let Id::Component(other, position) = self.id(*next)?
                        && other == vector
                    {
                        (swizzle[rows], ids) = (position as u8, after);
                        rows += 1;
                    }
                    last = None;
                    self.components(vector, &swizzle[..rows], *id)?
                }
                _ => {
                    last = Some(*id);
                    self.number(*id)?
                }
            };
            count += 1;
        }
        match &parts[..count] {
            [only] => Ok(*only),
            parts if let Some(vector) = self.known_vector(ty, parts) => Ok(vector),
            parts => self.emit(Op::Construct, ty, parts),
        }
    }

    /// Some components of a vector, as precise as the first, which `id` stands for.
    pub(super) fn components(
        &mut self,
        vector: Value,
        positions: &[u8],
        id: u32,
    ) -> Fallible<Value> {
        let (vector, rows) = (self.reach(vector)?, positions.len());
        let (ty, mut swizzle) = (self.type_of(vector), [0; 4]);
        swizzle[..rows].copy_from_slice(positions);
        let value = match *positions {
            [position] => self.extract(vector, position.into())?,
            _ if *positions == [0, 1, 2, 3][..ty.rows() as usize] => return Ok(vector),
            _ => self.emit(Op::Shuffle(swizzle), ty.with_rows(rows as u32), &[vector; 2])?,
        };
        if let Value::Inst(made) = value {
            self.decorations.apply(self.definition(id)?, self.body.function.inst_mut(made));
        }
        Ok(value)
    }

    /// A composite from one value for each part, in SPIR-V's order.
    pub(super) fn construct(&mut self, ty: Type, parts: &[Value]) -> Fallible<Value> {
        if parts.is_empty() && self.is_empty_struct(ty) {
            return self.zero(ty);
        }
        if self.module.types.part_count(ty) != Some(parts.len() as u32) {
            let name = self.module.type_name(ty);
            return Err(self.malformed(&format!("`{name}` does not have {} parts", parts.len())));
        }
        if ty.is_numeric() {
            return self.emit(Op::Construct, ty, parts);
        }
        let mut sorted = parts.to_vec();
        for (position, &part) in parts.iter().enumerate() {
            sorted[self.part(ty, position as u32)?.0 as usize] = part;
        }
        self.emit(Op::Construct, ty, &sorted)
    }

    pub(super) fn extract(&mut self, whole: Value, position: u32) -> Fallible<Value> {
        let (position, ty) = self.part(self.type_of(whole), position)?;
        self.emit(Op::Extract(position), ty, &[whole])
    }

    /// `whole` with the value `id` at the end of `path`. Types nest only so deep.
    fn insert(&mut self, whole: Value, path: &[u32], id: u32) -> Fallible<Value> {
        let ty = self.type_of(whole);
        let [first, rest @ ..] = path else { return self.value_as(id, ty) };
        let (position, part) = self.part(ty, *first)?;
        let part = if rest.is_empty() {
            self.value_as(id, part)?
        } else {
            let inner = self.extract(whole, *first)?;
            self.insert(inner, rest, id)?
        };
        self.emit(Op::Insert(position), ty, &[whole, part])
    }

    fn shuffle(&mut self, instruction: &Instruction) -> Fallible<Value> {
        let (ty, mut swizzle) = (self.number_type(instruction.ty)?.0, [0; 4]);
        let (operands, components) = instruction.operands.split_at(2);
        if components.len() != ty.rows() as usize {
            return Err(self.malformed("this needs one number for each component of its result"));
        }
        for (slot, &component) in swizzle.iter_mut().zip(components) {
            // All ones leave the component undefined.
            *slot = if component == u32::MAX { 0 } else { component.min(8) as u8 };
        }
        let first = self.number(operands[0])?;
        let second = if operands[0] == operands[1] { first } else { self.number(operands[1])? };
        self.emit(Op::Shuffle(swizzle), ty, &[first, second])
    }

    fn insert_dynamic(&mut self, operands: &[u32]) -> Fallible<Value> {
        let (vector, index) = (self.number(operands[0])?, self.index(operands[2])?);
        let ty = self.type_of(vector);
        let positions = [0, 1, 2, 3].map(|position| self.u32(position));
        let positions = self.derive(
            Op::Construct,
            ty.with_scalar(Scalar::U32),
            &positions[..ty.rows() as usize],
        )?;
        let (index, part) =
            (self.with_sign(index, false)?, self.value_as(operands[1], ty.component())?);
        let (index, part) = (self.resize(index, ty.rows())?, self.resize(part, ty.rows())?);
        let is_chosen = self.binary(BinaryOp::Equal, index, positions)?;
        self.emit(Op::Select, ty, &[is_chosen, part, vector])
    }

    /// A scalar or vector cut to `rows` components, or with its last repeated.
    pub(super) fn resize(&mut self, value: Value, rows: u32) -> Fallible<Value> {
        let ty = self.type_of(value);
        match (ty.rows(), rows) {
            _ if !ty.is_scalar_or_vector() => Err(self.mismatch(ty, Type::F32.with_rows(rows))),
            (from, _) if from == rows => Ok(value),
            (1, _) => self.emit(Op::Construct, ty.with_rows(rows), &[value; 4][..rows as usize]),
            (_, 1) => self.extract(value, 0),
            (from, _) => {
                let swizzle =
                    [0, 1, 2, 3].map(|at| if at < rows { at.min(from - 1) as u8 } else { 0 });
                self.emit(Op::Shuffle(swizzle), ty.with_rows(rows), &[value, value])
            }
        }
    }

    fn select(&mut self, instruction: &Instruction) -> Fallible<Value> {
        let (ty, operands) = (self.ty(instruction.ty)?, instruction.operands);
        let condition = self.number(operands[0])?;
        let values = [self.value_as(operands[1], ty)?, self.value_as(operands[2], ty)?];
        if ty.is_scalar_or_vector() {
            let condition = self.resize(condition, ty.rows())?;
            return self.emit(Op::Select, ty, &[condition, values[0], values[1]]);
        }
        if !self.body.is_open {
            return Err(self.unsupported("a choice between composite constants"));
        }
        let (parent, control) = (self.body.region, self.control(Op::If, &[condition], 2, &[ty])?);
        for (side, value) in values.into_iter().enumerate() {
            self.enter_region(control, side);
            self.end_region(Op::Yield, &[value])?;
        }
        self.body.region = parent;
        Ok(Value::Inst(self.body.function.control(control).results[0]))
    }
}
