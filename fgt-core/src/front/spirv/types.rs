//! Declares the logical twin of each type.
//!
//! Compilers declare a struct once for each layout. Those with the same names and members become one
//! type here, so most copies between layouts cost nothing.

use spirv::{Dim, Op as Opcode, StorageClass};

use super::binary::Instruction;
use super::{Id, Reader};
use crate::base::diagnostic::Fallible;
use crate::base::hash::{HashIndex, mix};
use crate::base::intern::Symbol;
use crate::ir::Value;
use crate::types::{Array, Dimension, Image, Length, Member, Scalar, Struct, Type, TypeKind};

/// The one member that an empty struct is given.
const PLACEHOLDER: &str = "empty_struct_member";

#[derive(Default)]
pub struct Aggregates {
    /// The `Type::index` of each struct, by its names and members.
    structs: HashIndex,
    /// By `Type::index`, the IR's position of each member of a struct; empty if they are SPIR-V's.
    /// The IR has members in the order of their offsets.
    orders: Vec<Vec<u32>>,
    /// Whether any cooperative matrix is declared.
    pub has_cooperative: bool,
}

impl<'a> Reader<'a> {
    pub(super) fn declare_type(&mut self, instruction: &Instruction) -> Fallible<()> {
        let operands = instruction.operands;
        let ty = match instruction.opcode {
            Opcode::TypeVoid => Type::VOID,
            Opcode::TypeBool => Type::BOOL,
            Opcode::TypeInt => match Scalar::integer(operands[0], operands[1] != 0) {
                Some(scalar) => Type::of(scalar),
                None => return Err(self.unsupported("an integer of this width")),
            },
            Opcode::TypeFloat => match operands {
                [16] => Type::F16,
                [32] => Type::F32,
                [64] => Type::F64,
                _ => return Err(self.unsupported("a float of this width or encoding")),
            },
            Opcode::TypeVector | Opcode::TypeMatrix => self.numeric_type(instruction)?,
            Opcode::TypeArray | Opcode::TypeRuntimeArray => {
                let element = self.ty(operands[0])?;
                let length = operands.get(1).map_or(Ok(Length::Runtime), |&id| self.length(id))?;
                self.module.types.array(Array { element, length, stride: None }, self.span)?
            }
            Opcode::TypeStruct => self.struct_type(instruction)?,
            Opcode::TypeCooperativeMatrixKHR => self.cooperative_type(operands)?,
            Opcode::TypePointer => {
                // One that was declared forward may have its address type already.
                if let Id::Undefined = self.id(instruction.id)? {
                    self.define(instruction, Id::PointerType);
                }
                return Ok(());
            }
            Opcode::TypeForwardPointer => {
                let pointer = self.definition(operands[0])?;
                if let (Opcode::TypePointer, Id::Undefined) = (pointer.opcode, self.id(pointer.id)?)
                {
                    self.define(pointer, Id::PointerType);
                }
                return Ok(());
            }
            _ => {
                let kind = self.opaque_kind(instruction)?;
                self.module.types.opaque(kind)
            }
        };
        self.define(instruction, Id::Type(ty));
        Ok(())
    }

    fn numeric_type(&mut self, instruction: &Instruction) -> Fallible<Type> {
        let (part, count) = (self.ty(instruction.operands[0])?, instruction.operands[1]);
        match (instruction.opcode, part.scalar(), count) {
            (Opcode::TypeVector, _, 2..=4) if part.is_scalar() => Ok(part.with_rows(count)),
            (Opcode::TypeMatrix, Some(scalar), 2..=4) if part.is_vector() && part.is_float() => {
                Ok(Type::numeric(scalar, count, part.rows()))
            }
            (Opcode::TypeVector, _, 5..) => {
                Err(self.unsupported("a vector of more than 4 components"))
            }
            _ => Err(self.malformed("a vector has 2 to 4 scalars, and a matrix as many columns")),
        }
    }

    fn opaque_kind(&mut self, instruction: &Instruction) -> Fallible<TypeKind> {
        Ok(match instruction.opcode {
            Opcode::TypeImage => TypeKind::Image(self.image_type(instruction.operands)?),
            Opcode::TypeSampledImage => {
                let (id, ty) = (instruction.operands[0], self.ty(instruction.operands[0])?);
                match *self.module.types.kind(ty) {
                    TypeKind::Image(image) if image.exists(true) => {
                        let says_depth = self.definition(id)?.operands[2] == 1;
                        let shadow = says_depth && Image { shadow: true, ..image }.exists(true);
                        TypeKind::SampledImage(Image { shadow, ..image })
                    }
                    _ => return Err(self.expected(id, "the type of a texture")),
                }
            }
            Opcode::TypeSampler => TypeKind::Sampler { comparison: false },
            Opcode::TypeAccelerationStructureKHR => TypeKind::AccelerationStructure,
            Opcode::TypeRayQueryKHR => TypeKind::RayQuery,
            _ => return Err(self.unsupported("this declaration")),
        })
    }

    fn image_type(&mut self, operands: &[u32]) -> Fallible<Image> {
        let dimension = match Dim::from_u32(operands[1]) {
            Some(Dim::Dim1D) => Dimension::D1,
            Some(Dim::Dim2D) => Dimension::D2,
            Some(Dim::Dim3D) => Dimension::D3,
            Some(Dim::DimCube) => Dimension::Cube,
            Some(Dim::DimRect) => Dimension::Rect,
            Some(Dim::DimBuffer) => Dimension::Buffer,
            Some(Dim::DimSubpassData) => Dimension::Subpass,
            _ => return Err(self.unsupported("an image of this dimension")),
        };
        let image = Image {
            texel: self.ty(operands[0])?.scalar().unwrap_or(Scalar::Bool),
            dimension,
            arrayed: operands[3] != 0,
            multisampled: operands[4] != 0,
            shadow: false,
            storage: operands[5] == 2 && dimension != Dimension::Subpass,
        };
        if image.exists(false) { Ok(image) } else { Err(self.unsupported("this type of image")) }
    }

    pub(super) fn length(&mut self, id: u32) -> Fallible<Length> {
        let Value::Const(constant) = self.integer(id)? else {
            return Err(self.expected(id, "a constant"));
        };
        match self.module.constants.number(constant).map(|count| count.as_int().try_into()) {
            Some(Ok(count)) => Ok(Length::Fixed(count)),
            Some(Err(_)) => Err(self.expected(id, "a length")),
            None => {
                let size = self.size(id)?;
                self.module.length(size, self.span)
            }
        }
    }

    fn struct_type(&mut self, instruction: &Instruction) -> Fallible<Type> {
        let name = self.name_or(instruction, "Struct");
        let count = instruction.operands.len();
        let (mut members, mut offsets) =
            (Vec::<Member>::with_capacity(count), Vec::with_capacity(count));
        let (mut hash, mut names) = (mix(8, name.0 as u64), HashIndex::with_room(count));
        for (position, &id) in instruction.operands.iter().enumerate() {
            let given = self.decorations.of_member(instruction, position);
            offsets.extend(given.offset.map(|offset| (offset, position)));
            let relaxed = given.is_relaxed();
            let mut name = match given.name {
                Some(name) => name,
                None => self.module.names.intern(&format!("field{position}")),
            };
            let key = |name: Symbol| mix(9, name.0 as u64);
            while names.find(key(name), |known| known == name.0).is_some() {
                let text = format!("{}_{position}", self.module.names.text(name));
                name = self.module.names.intern(&text);
            }
            names.insert(key(name), name.0);
            let ty = self.ty(id)?;
            hash = mix(mix(hash, name.0 as u64), ty.index() as u64);
            members.push(Member { relaxed, ..Member::new(Some(name), ty, self.span) });
        }
        if members.is_empty() {
            // The IR has no empty structs.
            members.push(Member::new(
                Some(self.module.names.intern(PLACEHOLDER)),
                Type::U32,
                self.span,
            ));
        }
        if offsets.len() == members.len() && !offsets.is_sorted() {
            return self.reordered_struct(name, &members, offsets);
        }

        let types = &mut self.module.types;
        let same = |index: u32| {
            types.as_struct(types.at(index as usize)).is_some_and(|known| {
                let key = |member: &Member| (member.name, member.ty, member.relaxed);
                known.name == Some(name)
                    && known.members.iter().map(key).eq(members.iter().map(key))
            })
        };
        if let Some(known) = self.aggregates.structs.find(hash, same) {
            return Ok(types.at(known as usize));
        }
        let ty = types.add_struct(Struct::new(Some(name), members, self.span))?;
        self.aggregates.structs.insert(hash, ty.index() as u32);
        Ok(ty)
    }

    /// `offsets` has each member's offset and position.
    fn reordered_struct(
        &mut self,
        name: Symbol,
        members: &[Member],
        mut offsets: Vec<(u32, usize)>,
    ) -> Fallible<Type> {
        offsets.sort_unstable();
        let (mut sorted, mut order) = (Vec::new(), vec![0; members.len()]);
        for (_, position) in offsets {
            order[position] = sorted.len() as u32;
            sorted.push(members[position].clone());
        }
        let ty = self.module.types.add_struct(Struct::new(Some(name), sorted, self.span))?;
        self.aggregates.orders.resize(ty.index(), Vec::new());
        self.aggregates.orders.push(order);
        Ok(ty)
    }

    /// The IR's position and the type of what SPIR-V counts as this part of a logical type.
    pub(super) fn part(&self, ty: Type, position: u32) -> Fallible<(u32, Type)> {
        let order = self.aggregates.orders.get(ty.index());
        let position = *order.and_then(|order| order.get(position as usize)).unwrap_or(&position);
        match self.module.types.part(ty, position) {
            Some(part) => Ok((position, part)),
            None => {
                let name = self.module.type_name(ty);
                Err(self.malformed(&format!("`{name}` has no part {position}")))
            }
        }
    }

    pub(super) fn is_empty_struct(&self, ty: Type) -> bool {
        let name =
            self.module.types.as_struct(ty).and_then(|definition| definition.members[0].name);
        name.is_some_and(|name| self.module.names.text(name) == PLACEHOLDER)
    }

    /// The type of the values that have the type `id`.
    #[inline(always)]
    pub(super) fn ty(&mut self, id: u32) -> Fallible<Type> {
        match self.id(id)? {
            Id::Type(ty) => Ok(ty),
            Id::PointerType if self.is_physical(id) => self.address_type(id),
            Id::PointerType => Err(self.unsupported("a pointer as a value")),
            Id::HolderType => Err(self.unsupported("this use of a struct that holds a sampler")),
            _ => Err(self.expected(id, "a type")),
        }
    }

    /// The same, for a scalar or vector type, with its scalar.
    pub(super) fn number_type(&mut self, id: u32) -> Fallible<(Type, Scalar)> {
        match self.ty(id)? {
            ty if let (true, Some(scalar)) = (ty.is_scalar_or_vector(), ty.scalar()) => {
                Ok((ty, scalar))
            }
            _ => Err(self.expected(id, "a scalar or vector type")),
        }
    }

    /// Whether `id` is the type of a buffer address.
    pub(super) fn is_physical(&self, id: u32) -> bool {
        matches!(self.definition(id), Ok(Instruction { opcode: Opcode::TypePointer, operands, .. })
            if operands[0] == StorageClass::PhysicalStorageBuffer as u32)
    }

    /// The declaration of what the pointer type `id` points to, and its logical twin.
    pub(super) fn pointee(&mut self, id: u32) -> Fallible<(&'a Instruction<'a>, Type)> {
        match self.definition(id)? {
            Instruction { opcode: Opcode::TypePointer, operands, .. } => {
                Ok((self.definition(operands[1])?, self.ty(operands[1])?))
            }
            _ => Err(self.expected(id, "a pointer type")),
        }
    }

    /// The declaration of an array type's element.
    pub(super) fn element(&self, ty: &Instruction) -> Option<&'a Instruction<'a>> {
        let is_array = matches!(ty.opcode, Opcode::TypeArray | Opcode::TypeRuntimeArray);
        if is_array { self.definition(ty.operands[0]).ok() } else { None }
    }
}
