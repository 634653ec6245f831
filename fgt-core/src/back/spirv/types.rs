//! Declares types, with their layout and the capabilities that they need.

use spirv::{Capability, Decoration, Dim, Op as Opcode, StorageClass};

use super::Writer;
use super::words::Section;
use crate::config::Target;
use crate::config::capability::Extension;
use crate::ir::{ConstId, Global};
use crate::types::{
    Array, Dimension, Format, Image, Length, Role, Scalar, Space, Struct, Type, TypeKind,
};

const fn bit(scalar: Scalar) -> u16 {
    1 << scalar as u16
}

/// Sets of scalars, as `Facts::scalar_set` has them.
pub const INT_8: u16 = bit(Scalar::I8) | bit(Scalar::U8);
const INT_16: u16 = bit(Scalar::I16) | bit(Scalar::U16);
pub const ANY_16: u16 = INT_16 | bit(Scalar::F16);
/// What can be interpolated.
pub const SMOOTH: u16 = bit(Scalar::F16) | bit(Scalar::F32) | bit(Scalar::Bool);

impl Writer<'_> {
    #[inline(always)]
    pub(super) fn type_id(&mut self, ty: Type) -> u32 {
        let known = self.type_ids[ty.index()];
        if known != 0 && !ty.is_pointer() { known } else { self.declare_outermost(ty) }
    }

    fn declare_outermost(&mut self, ty: Type) -> u32 {
        let is_outermost = !std::mem::replace(&mut self.declaring_type, true);
        let id = self.declare_type(ty);
        if is_outermost {
            self.complete_addresses();
            self.declaring_type = false;
        }
        id
    }

    fn declare_type(&mut self, ty: Type) -> u32 {
        if let Some(space) = ty.space() {
            let pointee = self.type_id(ty.pointee());
            return self.pointer_type(space, pointee);
        }
        let id = match self.module.types.kind(ty) {
            TypeKind::Plain => self.plain_type(ty),
            TypeKind::Array(array) => {
                let element = self.type_id(array.element);
                self.array_type(array, element)
            }
            TypeKind::Struct(definition) => self.struct_type(definition),
            TypeKind::Image(image) => self.image_type(image, None),
            TypeKind::SampledImage(image) if self.is_bare(image) => self.image_type(image, None),
            TypeKind::SampledImage(image) => {
                let image = self.image_type(image, None);
                self.words.intern(Opcode::TypeSampledImage, 0, &[image])
            }
            TypeKind::Sampler { .. } => self.words.intern(Opcode::TypeSampler, 0, &[]),
            TypeKind::AccelerationStructure => {
                // A stage of a ray tracing pipeline has declared the other capability that has it.
                if !self.capabilities.contains(&Capability::RayTracingKHR) {
                    self.require(Capability::RayQueryKHR);
                }
                self.words.intern(Opcode::TypeAccelerationStructureKHR, 0, &[])
            }
            TypeKind::RayQuery => {
                self.require(Capability::RayQueryKHR);
                self.words.intern(Opcode::TypeRayQueryKHR, 0, &[])
            }
            TypeKind::Address(_) => {
                self.require(Capability::PhysicalStorageBufferAddresses);
                let id = self.words.id();
                let operands = [id, StorageClass::PhysicalStorageBuffer as u32];
                self.words.put(Section::Declarations, Opcode::TypeForwardPointer, 0, 0, &operands);
                self.forward.push(ty);
                id
            }
            TypeKind::Text => self.type_id(Type::VOID),
            TypeKind::Cooperative(matrix) => {
                self.require(Capability::CooperativeMatrixKHR);
                self.needed.memory_model = true;
                let mut operands = [self.type_id(matrix.component); 5];
                for position in 0..4 {
                    operands[position + 1] = self.constant(ConstId(matrix.shape[position]));
                }
                self.compute_with(ty);
                self.words.intern(Opcode::TypeCooperativeMatrixKHR, 0, &operands)
            }
        };
        self.type_ids[ty.index()] = id;
        id
    }

    /// Defines the address types that are declared forward. They wait until no other type is half
    /// declared, so pointees can form cycles, and chains of any length.
    fn complete_addresses(&mut self) {
        while let Some(ty) = self.forward.pop() {
            let TypeKind::Address(address) = self.module.types.kind(ty) else { continue };
            let block = self.block_type(address.block, false);
            self.store_narrow(address.block, Space::Physical);
            if (address.coherent || address.volatile) && !self.memory_model {
                for member in 0..self.module.types.part_count(address.block).unwrap_or(0) {
                    let operands = [block, member, Decoration::Coherent as u32];
                    self.words.put(Section::Decorations, Opcode::MemberDecorate, 0, 0, &operands);
                }
            }
            let (id, class) = (self.type_ids[ty.index()], StorageClass::PhysicalStorageBuffer);
            self.words.put(
                Section::Declarations,
                Opcode::TypePointer,
                0,
                id,
                &[class as u32, block],
            );
        }
    }

    fn plain_type(&mut self, ty: Type) -> u32 {
        let Some(scalar) = ty.scalar() else {
            return self.words.intern(Opcode::TypeVoid, 0, &[]);
        };
        let bits = scalar.bits();
        if matches!(scalar, Scalar::StoredBool) {
            return self.type_id(ty.with_scalar(Scalar::U32));
        }
        let (opcode, operands): (Opcode, &[u32]) = if ty.is_matrix() {
            (Opcode::TypeMatrix, &[self.type_id(ty.column()), ty.columns()])
        } else if ty.is_vector() {
            (Opcode::TypeVector, &[self.type_id(ty.component()), ty.rows()])
        } else if scalar.is_float() {
            (Opcode::TypeFloat, &[bits])
        } else if scalar.is_integer() {
            (Opcode::TypeInt, &[bits, scalar.is_signed() as u32])
        } else {
            (Opcode::TypeBool, &[])
        };
        if bits == 64 {
            self.require(if scalar.is_float() { Capability::Float64 } else { Capability::Int64 });
        } else if bits < 32 {
            self.narrow_declared |= bit(scalar);
        }
        let id = self.words.id();
        self.words.put(Section::Declarations, opcode, 0, id, operands);
        id
    }

    /// Declares what it takes to compute with the 8- and 16-bit scalars of a set. Loading, storing
    /// and widening them takes only the storage capabilities, which more devices have.
    pub(super) fn compute_narrow(&mut self, scalars: u16) {
        if scalars & INT_8 != 0 {
            self.require(Capability::Int8);
        }
        if scalars & INT_16 != 0 {
            self.require(Capability::Int16);
        }
        if scalars & bit(Scalar::F16) != 0 {
            self.require(Capability::Float16);
        }
    }

    /// Notes that a value of this type, whose id is declared, is computed with.
    #[inline(always)]
    pub(super) fn compute_with(&mut self, ty: Type) {
        if self.narrow_declared != 0 {
            self.compute_narrow(self.module.types.facts(ty).scalar_set);
        }
    }

    /// Declares what it takes to keep the 8- and 16-bit scalars of `ty` in `space`.
    pub(super) fn store_narrow(&mut self, ty: Type, space: Space) {
        use Capability::*;
        let scalars = self.module.types.facts(ty).scalar_set & (INT_8 | ANY_16);
        if scalars == 0 {
            return;
        }
        let (for_8, for_16) = match space {
            Space::Storage if !self.storage_class => {
                // Only uniform buffers' capability, which fewer devices have, covers `BufferBlock`.
                self.needed.storage_class |= scalars & INT_8 != 0;
                (UniformAndStorageBuffer8BitAccess, StorageBuffer16BitAccess)
            }
            Space::Storage | Space::Physical => (StorageBuffer8BitAccess, StorageBuffer16BitAccess),
            Space::Uniform => {
                (UniformAndStorageBuffer8BitAccess, UniformAndStorageBuffer16BitAccess)
            }
            Space::PushConstant => (StoragePushConstant8, StoragePushConstant16),
            Space::Input | Space::Output => (Int8, StorageInputOutput16),
            _ => return self.compute_narrow(scalars),
        };
        if scalars & INT_8 != 0 {
            self.require(for_8);
        }
        if scalars & ANY_16 != 0 {
            self.require(for_16);
        }
        self.narrow_stored |= scalars;
    }

    fn array_type(&mut self, array: &Array, element: u32) -> u32 {
        let (opcode, operands): (Opcode, &[u32]) = match array.length {
            Length::Fixed(count) => (Opcode::TypeArray, &[element, self.u32(count)]),
            Length::Specialized(count) => {
                (Opcode::TypeArray, &[element, self.constant(ConstId(count))])
            }
            Length::Runtime => (Opcode::TypeRuntimeArray, &[element]),
        };
        let Some(stride) = array.stride else {
            return self.words.intern(opcode, 0, operands);
        };
        let id = self.words.id();
        self.words.put(Section::Declarations, opcode, 0, id, operands);
        self.decorate(id, Decoration::ArrayStride, &[stride]);
        id
    }

    fn struct_type(&mut self, definition: &Struct) -> u32 {
        let first = self.stack.len();
        for member in &definition.members {
            let ty = self.type_id(member.ty);
            self.stack.push(ty);
        }
        let id = self.words.id();
        self.words.put(Section::Declarations, Opcode::TypeStruct, 0, id, &self.stack[first..]);
        self.stack.truncate(first);
        self.name_struct(id, definition);

        for (position, member) in definition.members.iter().enumerate() {
            let mut decorate = |operands: &[u32]| {
                self.words.put(Section::Decorations, Opcode::MemberDecorate, 0, 0, operands)
            };
            let (position, stride) = (position as u32, member.matrix_stride);
            if member.relaxed {
                decorate(&[id, position, Decoration::RelaxedPrecision as u32]);
            }
            if definition.layout.is_none() {
                continue;
            }
            decorate(&[id, position, Decoration::Offset as u32, member.offset.unwrap_or(0)]);
            if stride != 0 {
                let order =
                    if member.row_major { Decoration::RowMajor } else { Decoration::ColMajor };
                decorate(&[id, position, order as u32]);
                decorate(&[id, position, Decoration::MatrixStride as u32, stride]);
            }
        }
        id
    }

    /// A block type with its decoration. One that is needed with both is declared twice.
    fn block_type(&mut self, ty: Type, is_buffer_block: bool) -> u32 {
        let slot = ty.index() * 2 + is_buffer_block as usize;
        if self.block_ids[slot] == 0 {
            let mut id = self.type_id(ty);
            // Declaring it may have come back here, through an address inside it.
            if self.block_ids[slot] != 0 {
                return self.block_ids[slot];
            }
            if self.block_ids[slot ^ 1] != 0
                && let Some(definition) = self.module.types.as_struct(ty)
            {
                id = self.struct_type(definition);
            }
            self.block_ids[slot] = id;
            let decoration =
                if is_buffer_block { Decoration::BufferBlock } else { Decoration::Block };
            self.decorate(id, decoration, &[]);
        }
        self.block_ids[slot]
    }

    /// `ty` as the whole of `global`, or as an element of its outer arrays, where the variable adds
    /// to what the type says: a format, a block's decoration, an array's length.
    pub(super) fn type_in(&mut self, global: &Global, ty: Type) -> u32 {
        match self.module.types.kind(ty) {
            TypeKind::Image(image) => self.image_type(image, global.qualifiers.format),
            TypeKind::Struct(Struct { role: Role::Block | Role::Wrapper, .. }) => {
                self.block_type(ty, matches!(global.space, Space::Storage) && !self.storage_class)
            }
            TypeKind::Array(array) if array.stride.is_none() => {
                let (mut array, element) = (*array, self.type_in(global, array.element));
                if matches!(array.length, Length::Runtime) {
                    match global.space {
                        Space::Input | Space::Output => {
                            array.length = Length::Fixed(self.interface_length(global, ty));
                        }
                        _ => self.require(Capability::RuntimeDescriptorArray),
                    }
                }
                self.array_type(&array, element)
            }
            _ => self.type_id(ty),
        }
    }

    /// The length of `ty`, an array without one in an input or output.
    pub(super) fn interface_length(&self, global: &Global, ty: Type) -> u32 {
        let per_vertex = if ty == global.ty { self.entry.vertex_count(global) } else { None };
        per_vertex.unwrap_or(global.implicit_length).max(1)
    }

    /// Whether a combined sampler is written as its image alone, as Vulkan binds a texel buffer.
    /// SPIR-V 1.6 allows nothing else.
    pub(super) fn is_bare(&self, image: &Image) -> bool {
        matches!(image.dimension, Dimension::Buffer) && self.options.target != Target::OpenGl45
    }

    pub(super) fn image_type(&mut self, image: &Image, format: Option<Format>) -> u32 {
        use Capability::*;
        let &Image { texel, dimension, arrayed, multisampled, shadow, storage } = image;
        let (dim, for_texture, for_image) = match dimension {
            Dimension::D1 => (Dim::Dim1D, Sampled1D, Image1D),
            Dimension::D2 if multisampled => (Dim::Dim2D, Shader, StorageImageMultisample),
            Dimension::D2 => (Dim::Dim2D, Shader, Shader),
            Dimension::D3 => (Dim::Dim3D, Shader, Shader),
            Dimension::Cube if arrayed => (Dim::DimCube, SampledCubeArray, ImageCubeArray),
            Dimension::Cube => (Dim::DimCube, Shader, Shader),
            #[cfg(feature = "ir-extensions")]
            Dimension::Rect if self.is_plain_rectangle(image) => (Dim::Dim2D, Shader, Shader),
            Dimension::Rect => (Dim::DimRect, SampledRect, ImageRect),
            Dimension::Buffer => (Dim::DimBuffer, SampledBuffer, ImageBuffer),
            Dimension::Subpass => (Dim::DimSubpassData, InputAttachment, InputAttachment),
        };
        self.require(if storage { for_image } else { for_texture });
        if storage && multisampled && arrayed {
            self.require(ImageMSArray);
        }
        if texel.bits() == 64 {
            self.require(Int64ImageEXT);
        }
        let format = format.map_or(0, Format::spirv);
        if matches!(format, 6..=20 | 25..=29 | 34..=39) {
            self.require(StorageImageExtendedFormats);
        }
        let texel = self.type_id(Type::of(texel));
        let sampled = 1 + (storage || matches!(dimension, Dimension::Subpass)) as u32;
        let operands = [
            texel,
            dim as u32,
            shadow as u32,
            arrayed as u32,
            multisampled as u32,
            sampled,
            format,
        ];
        self.words.intern(Opcode::TypeImage, 0, &operands)
    }

    pub(super) fn pointer_type(&mut self, space: Space, pointee: u32) -> u32 {
        let class = self.class(space);
        self.words.intern(Opcode::TypePointer, 0, &[class, pointee])
    }

    pub(super) fn class(&mut self, space: Space) -> u32 {
        match space {
            Space::Storage if self.storage_class => self.extension(Extension::STORAGE_CLASS),
            Space::Storage => return StorageClass::Uniform as u32,
            _ => {}
        }
        space.spirv() as u32
    }

    /// `ty` without the arrays around it.
    pub(super) fn innermost(&self, mut ty: Type) -> Type {
        while let TypeKind::Array(array) = self.module.types.kind(ty) {
            ty = array.element;
        }
        ty
    }

    /// Says of a variable or parameter that holds addresses that they may point to the same memory.
    pub(super) fn mark_aliased(&mut self, id: u32, ty: Type) {
        if ty.index() >= Type::FIRST_IN_TABLE
            && let TypeKind::Address(_) = self.module.types.kind(self.innermost(ty.pointee()))
        {
            let aliased =
                if ty.is_pointer() { Decoration::AliasedPointer } else { Decoration::Aliased };
            self.decorate(id, aliased, &[]);
        }
    }

    /// Says that 16 bits are enough for a value or variable, if it holds 32-bit numbers.
    pub(super) fn relax(&mut self, id: u32, ty: Type) {
        let ty = self.innermost(ty.pointee());
        if matches!(ty.scalar(), Some(Scalar::F32 | Scalar::I32 | Scalar::U32)) {
            self.decorate(id, Decoration::RelaxedPrecision, &[]);
        }
    }

    /// `extra` is at most one word.
    pub(super) fn decorate(&mut self, id: u32, decoration: Decoration, extra: &[u32]) {
        let operands: &[u32] = match *extra {
            [word] => &[id, decoration as u32, word],
            _ => &[id, decoration as u32],
        };
        self.words.put(Section::Decorations, Opcode::Decorate, 0, 0, operands);
    }
}
