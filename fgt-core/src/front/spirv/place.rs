//! Pointers, as a root and a list of indices, and the loads and stores through them.
//!
//! The IR's accesses are written at each use. So no pointer has to leave a region, and one into a
//! block of inputs or outputs can go to the variable that its member has become.

use spirv::{MemoryAccess, Op as Opcode, Scope};

use super::binary::Instruction;
use super::{Id, Reader};
use crate::base::diagnostic::Fallible;
use crate::builtin::Builtin;
use crate::ir::{BinaryOp, Flags, Op, Value};
use crate::types::{Scalar, Space, Type, TypeKind};

const ADDRESS_BITS: Type = Type::U32.with_rows(2);

#[derive(Clone, Copy)]
pub struct Place {
    pub root: Root,
    /// Where its indices are in `Reader::indices`.
    pub first: u32,
    pub count: u32,
    /// The logical type that the module gives it.
    pub ty: Type,
    pub is_non_uniform: bool,
}

#[derive(Clone, Copy)]
pub enum Root {
    /// A variable or a parameter.
    Pointer(Value),
    /// What a buffer address points to.
    Address(Value),
    /// An input or output, by the position of its `OpVariable`.
    Interface(u32),
}

impl Place {
    pub fn whole(root: Root, ty: Type) -> Place {
        Place { root, first: 0, count: 0, ty, is_non_uniform: false }
    }
}

impl Reader<'_> {
    #[inline]
    pub(super) fn place(&mut self, id: u32) -> Fallible<Place> {
        match self.meanings.as_slice()[self.position(id)?] {
            Id::Pointer(place) => Ok(place),
            _ => self.place_at_address(id),
        }
    }

    fn place_at_address(&mut self, id: u32) -> Fallible<Place> {
        match self.id(id)? {
            Id::Value(address) if self.is_physical(self.definition(id)?.ty) => {
                let pointer = self.definition(id)?.ty;
                let (ty, found) = (self.ty(pointer)?, self.type_of(address));
                if found != ty {
                    return Err(self.mismatch(found, ty));
                }
                Ok(Place::whole(Root::Address(address), self.pointee(pointer)?.1))
            }
            Id::Holder(_) => Err(self.unsupported("this use of a struct that holds a sampler")),
            _ => Err(self.expected(id, "a pointer")),
        }
    }

    pub(super) fn access_chain(&mut self, instruction: &Instruction) -> Fallible<()> {
        let (base, mut indices) = (instruction.operands[0], &instruction.operands[1..]);
        if let Id::Holder(part) = self.id(base)? {
            return match self.enter_holder(instruction, part as usize, indices)? {
                Some((place, indices)) => self.follow(instruction, place, &indices),
                None => Ok(()),
            };
        }
        let mut place = self.place(base)?;
        if let Opcode::PtrAccessChain | Opcode::InBoundsPtrAccessChain = instruction.opcode {
            place = self.step_address(base, place, indices[0])?;
            indices = &indices[1..];
        }
        self.follow(instruction, place, indices)
    }

    fn follow(
        &mut self,
        instruction: &Instruction,
        mut place: Place,
        indices: &[u32],
    ) -> Fallible<()> {
        for &id in indices {
            let index = self.index(id)?;
            place = match (self.module.types.kind(place.ty), self.module.integer(index)) {
                (TypeKind::Struct(_), None) => return Err(self.expected(id, "a known constant")),
                (TypeKind::Struct(_), Some(position)) => self.part_of(place, position as u32)?,
                _ => self.extend(place, index, self.part(place.ty, 0)?.1),
            };
        }
        place.is_non_uniform |= self.decorations.of(instruction).is_non_uniform;
        self.define(instruction, Id::Pointer(place));
        Ok(())
    }

    /// The part of a place that SPIR-V counts as `position`.
    pub(super) fn part_of(&mut self, place: Place, position: u32) -> Fallible<Place> {
        let (position, ty) = self.part(place.ty, position)?;
        let index = self.u32(position);
        Ok(self.extend(place, index, ty))
    }

    /// Types nest only so deep, and so a place has only so many indices.
    pub(super) fn extend(&mut self, mut place: Place, index: Value, ty: Type) -> Place {
        let (first, end) = (place.first as usize, (place.first + place.count) as usize);
        if end != self.indices.len() {
            place.first = self.indices.len() as u32;
            self.indices.extend_from_within(first..end);
        }
        self.indices.push(index);
        Place { count: place.count + 1, ty, ..place }
    }

    /// The IR's pointer, unless the place is several variables there.
    fn try_pointer(&mut self, place: Place) -> Fallible<Option<Value>> {
        let mut skipped = None;
        let mut pointer = match place.root {
            Root::Pointer(pointer) => pointer,
            Root::Address(address) => self.dereference(address, place)?,
            Root::Interface(variable) => match self.varying(variable, place)? {
                Some((global, member_index)) => {
                    skipped = member_index;
                    Value::Global(global)
                }
                None => return Ok(None),
            },
        };
        for at in 0..place.count {
            if skipped != Some(at) {
                let index = self.reach(self.indices[(place.first + at) as usize])?;
                let is_non_uniform = place.is_non_uniform && self.is_descriptor_array(pointer);
                pointer = self.access(pointer, index)?;
                if let (true, Value::Inst(id), Value::Inst(_)) = (is_non_uniform, pointer, index) {
                    self.body.function.inst_mut(id).flags.non_uniform = true;
                }
            }
        }
        Ok(Some(pointer))
    }

    pub(super) fn pointer(&mut self, place: Place) -> Fallible<Value> {
        self.try_pointer(place)?.ok_or_else(|| self.unsupported("this use of a whole block"))
    }

    fn is_descriptor_array(&self, pointer: Value) -> bool {
        let Value::Global(id) = pointer else { return false };
        let global = self.module.global(id);
        global.qualifiers.binding.is_some() && self.module.types.as_array(global.ty).is_some()
    }

    fn access(&mut self, pointer: Value, index: Value) -> Fallible<Value> {
        let (ty, types) = (self.type_of(pointer), &self.module.types);
        let position = match types.kind(ty.pointee()) {
            TypeKind::Struct(_) => self.module.integer(index).unwrap_or(-1) as u32,
            _ => 0,
        };
        match (types.part(ty.pointee(), position), ty.space()) {
            (Some(part), Some(space)) => {
                self.emit(Op::Access, part.pointer(space), &[pointer, index])
            }
            _ => Err(self.malformed("an index goes into something that has no such part")),
        }
    }

    /// The pointer to what `address`, the root of `place`, points to.
    fn dereference(&mut self, address: Value, place: Place) -> Fallible<Value> {
        self.complete_addresses()?;
        let address = self.reach(address)?;
        let TypeKind::Address(target) = *self.module.types.kind(self.type_of(address)) else {
            return Err(self.mismatch(self.type_of(address), place.ty));
        };
        let mut pointer =
            self.emit(Op::Dereference, target.block.pointer(Space::Physical), &[address])?;
        // Anything but a struct stands in a wrapper, as the first of an array unless it is one.
        for _ in 0..self.layouts.wrapping(target.block) {
            let first = self.u32(0);
            pointer = self.access(pointer, first)?;
        }
        Ok(pointer)
    }

    /// The memory that an address reaches `element` strides on.
    fn step_address(&mut self, base: u32, place: Place, element: u32) -> Fallible<Place> {
        let (pointer, element) =
            (self.definition(self.definition(base)?.ty)?, self.integer(element)?);
        if self.module.integer(element) == Some(0) {
            return Ok(place);
        }
        let stride = self.decorations.of(pointer).stride;
        if !self.is_physical(pointer.id) || stride == 0 {
            return Err(self.unsupported("arithmetic on a pointer that is not a buffer address"));
        }
        let (ty, bits) = (self.ty(pointer.id)?, self.address_of(place)?);
        let bits = self.advance(bits, element, stride)?;
        Ok(Place::whole(Root::Address(self.emit(Op::Bitcast, ty, &[bits])?), place.ty))
    }

    /// The address of a place behind an address, as two words, which need no 64-bit integers.
    pub(super) fn address_of(&mut self, place: Place) -> Fallible<Value> {
        let Root::Address(address) = place.root else {
            return Err(self.malformed("this pointer is not into a buffer address"));
        };
        let address = self.reach(address)?;
        let mut bits = self.emit(Op::Bitcast, ADDRESS_BITS, &[address])?;
        if place.count == 0 {
            return Ok(bits);
        }
        let pointer = self.dereference(address, place)?;
        let (mut ty, mut matrix) = (self.type_of(pointer).pointee(), (0, false));
        for at in place.first..place.first + place.count {
            let mut index = self.reach(self.indices[at as usize])?;
            let mut position = 0;
            let stride = match self.module.types.kind(ty) {
                TypeKind::Struct(definition) => {
                    position = self.module.integer(index).unwrap_or(0) as u32;
                    let member = &definition.members[position as usize];
                    let offset = member.offset.unwrap_or(0);
                    matrix = (member.matrix_stride, member.row_major);
                    index = self.u32(1);
                    offset
                }
                TypeKind::Array(array) => array.stride.unwrap_or(0),
                _ if matrix.1 => return Err(self.unsupported("an address in a row-major matrix")),
                _ if ty.is_matrix() => matrix.0,
                _ => ty.scalar().map_or(0, Scalar::bits) / 8,
            };
            bits = self.advance(bits, index, stride)?;
            ty = self.part(ty, position)?.1;
        }
        Ok(bits)
    }

    /// `bits + index * stride`, where the index is signed.
    fn advance(&mut self, bits: Value, index: Value, stride: u32) -> Fallible<Value> {
        let index = self.with_sign(index, true)?;
        if self.type_of(index) == Type::I64 {
            let stride = self.filled(Type::I64, stride as i128);
            let bytes = self.binary(BinaryOp::Multiply, index, stride)?;
            let whole = self.emit(Op::Bitcast, Type::I64, &[bits])?;
            let sum = self.binary(BinaryOp::Add, whole, bytes)?;
            return self.emit(Op::Bitcast, ADDRESS_BITS, &[sum]);
        }
        let factors = [self.convert(index, Scalar::I32)?, self.filled(Type::I32, stride as i128)];
        let product = self.call_named(Builtin::find("imul_extended"), &factors)?;
        let (high, low) = (self.extract(product, 0)?, self.extract(product, 1)?);
        let terms = [self.extract(bits, 0)?, self.with_sign(low, false)?];
        let sum = self.call_named(Builtin::find("uadd_carry"), &terms)?;
        let (low, mut upper) = (self.extract(sum, 0)?, self.extract(bits, 1)?);
        for term in [self.with_sign(high, false)?, self.extract(sum, 1)?] {
            upper = self.binary(BinaryOp::Add, upper, term)?;
        }
        self.emit(Op::Construct, ADDRESS_BITS, &[low, upper])
    }

    /// The pointer and type of an operand that is a whole variable of numbers, as most are. Those
    /// need no conversion, and no indices.
    #[inline(always)]
    pub(super) fn plain_variable(&self, id: u32) -> Option<(Value, Type)> {
        match self.meanings.as_slice()[self.position(id).ok()?] {
            Id::Pointer(Place { root: Root::Pointer(pointer), count: 0, ty, .. })
                if ty.is_numeric() =>
            {
                Some((pointer, ty))
            }
            _ => None,
        }
    }

    /// The pointer, if the place is one sized piece of one variable.
    fn whole_pointer(&mut self, place: Place) -> Fallible<Option<Value>> {
        let pointer = self.try_pointer(place)?;
        let is_open = |pointer| {
            matches!(place.root, Root::Interface(_))
                && self.module.types.facts(self.type_of(pointer)).is_unsized
        };
        Ok(pointer.filter(|&pointer| !is_open(pointer)))
    }

    fn part_count(&self, place: Place) -> Fallible<u32> {
        let count = self.module.types.part_count(place.ty);
        count.ok_or_else(|| self.unsupported("a copy of an array that has no fixed length"))
    }

    pub(super) fn load(&mut self, place: Place) -> Fallible<Value> {
        let Some(pointer) = self.whole_pointer(place)? else {
            let mut parts = Vec::new();
            for position in 0..self.part_count(place)? {
                let part = self.part_of(place, position)?;
                parts.push(self.load(part)?);
            }
            return self.construct(place.ty, &parts);
        };
        // SPIR-V's validator lets a module read a buffer that it says it only writes. GLSL does not.
        if let Root::Pointer(Value::Global(id)) = place.root {
            let flags = &mut self.module.globals[id.0 as usize].qualifiers.flags;
            *flags = flags.without(Flags::WRITEONLY);
        }
        let stored = self.type_of(pointer).pointee();
        let value = self.emit(Op::Load, stored, &[pointer])?;
        let value = self.relayout(value, self.module.types.logical(stored))?;
        self.coerce(value, place.ty)
    }

    pub(super) fn store(&mut self, place: Place, value: Value) -> Fallible<()> {
        let Some(pointer) = self.whole_pointer(place)? else {
            for position in 0..self.part_count(place)? {
                let (part, value) =
                    (self.part_of(place, position)?, self.extract(value, position)?);
                self.store(part, value)?;
            }
            return Ok(());
        };
        let stored = self.type_of(pointer).pointee();
        let value = self.coerce(value, self.module.types.logical(stored))?;
        let value = self.relayout(value, stored)?;
        self.emit(Op::Store, Type::VOID, &[pointer, value]).map(drop)
    }

    fn relayout(&mut self, value: Value, ty: Type) -> Fallible<Value> {
        if self.type_of(value).0 == ty.0 {
            Ok(value)
        } else {
            // The only numbers with a twin are the bools of uniforms outside blocks.
            self.emit(if ty.is_numeric() { Op::Convert } else { Op::Relayout }, ty, &[value])
        }
    }

    /// The place of a load or store, given the memory operands that follow.
    pub(super) fn accessed(&mut self, id: u32, operands: &[u32]) -> Fallible<Place> {
        let place = self.place(id)?;
        if let Some(&mask @ 1..) = operands.first() {
            let mask = MemoryAccess::from_bits_retain(mask);
            let is_scoped = mask.intersects(
                MemoryAccess::MAKE_POINTER_AVAILABLE | MemoryAccess::MAKE_POINTER_VISIBLE,
            );
            let scope = operands
                .get(if mask.contains(MemoryAccess::ALIGNED) { 2 } else { 1 })
                .filter(|_| is_scoped);
            let is_coherent = mask.contains(MemoryAccess::NON_PRIVATE_POINTER);
            self.order_memory(place, is_coherent, mask.contains(MemoryAccess::VOLATILE), scope)?;
        }
        Ok(place)
    }

    /// The Vulkan memory model says of each access what the IR says of a whole variable or address.
    pub(super) fn order_memory(
        &mut self,
        place: Place,
        coherent: bool,
        volatile: bool,
        scope: Option<&u32>,
    ) -> Fallible<()> {
        let is_for_device =
            scope.map(|&id| self.known_integer(id)).transpose()? == Some(Scope::Device as u32);
        match place.root {
            Root::Address(address)
                if let Some(address) = self.module.types.address_mut(self.type_of(address)) =>
            {
                address.coherent |= coherent;
                address.volatile |= volatile;
            }
            Root::Pointer(Value::Global(id)) if self.has_memory_flags(self.module.global(id)) => {
                let flags = &mut self.module.globals[id.0 as usize].qualifiers.flags;
                for (flag, is_set) in [
                    (Flags::COHERENT, coherent),
                    (Flags::VOLATILE, volatile),
                    (Flags::DEVICE, is_for_device),
                ] {
                    if is_set {
                        *flags = flags.with(flag);
                    }
                }
            }
            _ => {}
        }
        Ok(())
    }
}
