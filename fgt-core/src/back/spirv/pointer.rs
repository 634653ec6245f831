//! Pointers, textures and samplers, which are written where they are used.
//!
//! So a path of any length is one `OpAccessChain`, an unused one costs nothing, `OpSampledImage`
//! stands in its consumer's block, and `NonUniform` lands on the operand that the access consumes.

use spirv::{Capability, Decoration, Op as Opcode, StorageClass};

use super::Writer;
use crate::config::Target;
use crate::ir::{ConstantKind, Global, Inst, InstId, Op, Value};
use crate::types::{Dimension, Image, Length, Space, Type, TypeKind};

/// A lazy instruction, as it was last written.
#[derive(Clone, Copy)]
pub struct Chain {
    pub block: u32,
    pub id: u32,
    /// With `NonUniform`.
    pub is_decorated: bool,
}

impl<'a> Writer<'a> {
    #[inline(always)]
    pub(super) fn is_lazy(&self, inst: &Inst) -> bool {
        match inst.op {
            Op::Access | Op::Dereference => true,
            Op::Load | Op::Construct => {
                !inst.ty.is_numeric() && self.module.types.facts(inst.ty).is_opaque
            }
            _ => false,
        }
    }

    /// A lazy instruction as the operand of an access to memory.
    pub(super) fn consumed(&mut self, inst: InstId) -> u32 {
        let id = self.undecorated(Value::Inst(inst));
        let number = self.chain_numbers[inst.0 as usize] as usize;
        if !self.chains.as_slice()[number].is_decorated && self.is_non_uniform(Value::Inst(inst)) {
            self.chains[number].is_decorated = true;
            self.decorate(id, Decoration::NonUniform, &[]);
        }
        id
    }

    fn undecorated(&mut self, value: Value) -> u32 {
        let handle = match value {
            Value::Inst(handle) if self.ids[handle.0 as usize] == 0 => handle,
            _ => return self.value(value),
        };
        let last = self.chains.as_slice()[self.chain_numbers[handle.0 as usize] as usize];
        if last.block == self.block {
            return last.id;
        }
        let inst = self.function.inst(handle);
        let source = self.function.operand(inst, 0);
        let id = match inst.op {
            Op::Access => self.chain(inst),
            Op::Load => {
                let (pointer, ty) = (self.undecorated(source), self.type_at(source, inst.ty));
                self.op_typed(Opcode::Load, ty, &[pointer])
            }
            Op::Construct => {
                let texture = self.undecorated(source);
                let sampler = self.undecorated(self.function.operand(inst, 1));
                // The texture's own type, which never says `shadow`: the instruction that samples does.
                let image = self.type_id(self.type_of(source));
                let ty = self.words.intern(Opcode::TypeSampledImage, 0, &[image]);
                self.op_typed(Opcode::SampledImage, ty, &[texture, sampler])
            }
            _ => self.value(source),
        };
        self.chain_numbers[handle.0 as usize] = self.chains.len() as u32;
        self.chains.push(Chain { block: self.block, id, is_decorated: false });
        id
    }

    /// The global that a pointer or a loaded opaque value comes from.
    pub(super) fn origin(&self, mut value: Value) -> Option<&'a Global> {
        loop {
            match value {
                Value::Global(global) => return Some(self.module.global(global)),
                Value::Inst(id) => match self.function.inst(id) {
                    inst @ Inst { op: Op::Access | Op::Load, .. } => {
                        value = self.function.operand(inst, 0);
                    }
                    _ => return None,
                },
                Value::Const(_) => return None,
            }
        }
    }

    /// The id of `ty`, which `pointer` points to.
    #[inline(always)]
    fn type_at(&mut self, pointer: Value, ty: Type) -> u32 {
        if !ty.is_numeric()
            && let Some(global) = self.origin(pointer)
        {
            return self.type_in(global, ty);
        }
        self.type_id(ty)
    }

    fn is_non_uniform(&self, value: Value) -> bool {
        let Value::Inst(id) = value else { return false };
        let inst = self.function.inst(id);
        let from = |position| self.is_non_uniform(self.function.operand(inst, position));
        match inst.op {
            // wgpu works this out itself, and refuses the capabilities.
            _ if matches!(self.options.target, Target::Wgpu) => false,
            Op::Access => inst.flags.non_uniform || from(0),
            Op::Load => from(0),
            Op::Construct => from(0) || from(1),
            _ => false,
        }
    }

    fn chain(&mut self, inst: &Inst) -> u32 {
        let first = self.stack.len();
        self.push_path(inst);
        // An element of a descriptor heap is a pointer already.
        if self.stack.len() == first + 1 {
            return self.stack.remove(first);
        }
        let pointee = self.type_at(self.function.operand(inst, 0), inst.ty.pointee());
        let ty = self.pointer_type(inst.ty.space().unwrap_or(Space::Function), pointee);
        self.op_from_stack(Opcode::AccessChain, ty, first)
    }

    /// Pushes the root of an `Access`, then every index down to its own.
    fn push_path(&mut self, inst: &Inst) {
        let (base, index) = (self.function.operand(inst, 0), self.function.operand(inst, 1));
        #[cfg(feature = "ir-extensions")]
        if let Value::Global(view) = base
            && self.module.global(view).qualifiers.flags.has(crate::ir::Flags::HEAP)
        {
            let element = self.heap_element(view, inst);
            return self.stack.push(element);
        }
        if let Value::Inst(id) = base
            && let outer @ Inst { op: Op::Access, .. } = self.function.inst(id)
        {
            self.push_path(outer);
        } else {
            let root = self.undecorated(base);
            self.stack.push(root);
        }
        let id = match index {
            // One constant serves for both types of index.
            Value::Const(constant) => match self.module.constants.get(constant).kind {
                ConstantKind::Scalar(bits)
                    if self.module.constants.get(constant).ty.0 == Type::I32.0 =>
                {
                    self.u32(bits as u32)
                }
                _ => self.constant(constant),
            },
            _ => self.value(index),
        };
        self.stack.push(id);
        if inst.flags.non_uniform || !matches!(index, Value::Const(_)) {
            self.index_descriptors(self.type_of(base), inst.flags.non_uniform);
        }
    }

    /// Declares what a variable index into `array` needs, if that points to descriptors.
    pub(super) fn index_descriptors(&mut self, array: Type, non_uniform: bool) {
        use Capability::*;
        let types = &self.module.types;
        if !matches!(types.kind(array.pointee()), TypeKind::Array(array) if array.stride.is_none())
            || matches!(self.options.target, Target::Wgpu)
        {
            return;
        }
        let element = types.kind(self.innermost(array.pointee()));
        let (dimension, storage) = match element {
            TypeKind::Image(image) | TypeKind::SampledImage(image) => {
                (image.dimension, image.storage)
            }
            _ => (Dimension::D2, false),
        };
        let (dynamic, divergent) = match (array.space(), dimension, storage) {
            (Some(Space::Uniform), ..) => {
                (UniformBufferArrayDynamicIndexing, UniformBufferArrayNonUniformIndexing)
            }
            (Some(Space::Storage), ..) => {
                (StorageBufferArrayDynamicIndexing, StorageBufferArrayNonUniformIndexing)
            }
            _ if matches!(element, TypeKind::AccelerationStructure) => (Shader, Shader),
            (_, Dimension::Subpass, _) => {
                (InputAttachmentArrayDynamicIndexing, InputAttachmentArrayNonUniformIndexing)
            }
            (_, Dimension::Buffer, false) => {
                (UniformTexelBufferArrayDynamicIndexing, UniformTexelBufferArrayNonUniformIndexing)
            }
            (_, Dimension::Buffer, true) => {
                (StorageTexelBufferArrayDynamicIndexing, StorageTexelBufferArrayNonUniformIndexing)
            }
            (_, _, true) => (StorageImageArrayDynamicIndexing, StorageImageArrayNonUniformIndexing),
            (Some(Space::Handle), ..) => {
                (SampledImageArrayDynamicIndexing, SampledImageArrayNonUniformIndexing)
            }
            _ => return,
        };
        self.require(dynamic);
        if non_uniform {
            self.require(ShaderNonUniform);
            self.require(divergent);
        }
    }

    pub(super) fn load(&mut self, pointer: Value, ty: Type) -> u32 {
        let (source, stored) = (self.value(pointer), self.type_at(pointer, ty));
        let id = if self.is_plain(pointer) {
            self.op_typed(Opcode::Load, stored, &[source])
        } else {
            let operands = self.memory_operands(&[source], pointer, false);
            self.op_typed(Opcode::Load, stored, &operands)
        };
        let wanted = self.type_id(ty);
        if stored == wanted { id } else { self.rebuild(id, ty, wanted) }
    }

    pub(super) fn store(&mut self, pointer: Value, value: Value) -> u32 {
        let (ty, mut id, place) = (self.type_of(value), self.value(value), self.value(pointer));
        let stored = self.type_at(pointer, ty);
        if stored != self.type_id(ty) {
            id = self.rebuild(id, ty, stored);
        }
        if self.is_plain(pointer) {
            self.statement(Opcode::Store, &[place, id]);
        } else {
            let operands = self.memory_operands(&[place, id], pointer, true);
            self.statement(Opcode::Store, &operands);
        }
        0
    }

    /// Moves a block's value between the two declarations of its type.
    fn rebuild(&mut self, value: u32, ty: Type, wanted: u32) -> u32 {
        let (first, mut position) = (self.stack.len(), 0);
        while let Some(part) = self.module.types.part(ty, position) {
            let part = self.op(Opcode::CompositeExtract, part, &[value, position]);
            self.stack.push(part);
            position += 1;
        }
        self.op_from_stack(Opcode::CompositeConstruct, wanted, first)
    }

    pub(super) fn array_length(&mut self, pointer: Value) -> u32 {
        if let Some(array) = self.module.types.as_array(self.type_of(pointer).pointee())
            && let Length::Specialized(id) = array.length
        {
            let (ty, id) = (
                self.module.constants.get(crate::ir::ConstId(id)).ty,
                self.constant(crate::ir::ConstId(id)),
            );
            return self.convert(id, ty, Type::U32);
        }
        if let Some(global @ Global { space: Space::Input | Space::Output, .. }) =
            self.origin(pointer)
        {
            return self.u32(self.interface_length(global, self.type_of(pointer).pointee()));
        }
        // Anywhere else the array is the last member of a block.
        let Value::Inst(access) = pointer else { return self.u32(0) };
        let block = self.function.operand(self.function.inst(access), 0);
        let members = self.module.types.part_count(self.type_of(block).pointee()).unwrap_or(1);
        let block = self.value(block);
        self.op(Opcode::ArrayLength, Type::U32, &[block, members - 1])
    }

    /// The image of a texture, an image or a combined sampler, for an access without a sampler.
    pub(super) fn image(&mut self, value: Value) -> u32 {
        let TypeKind::SampledImage(image) = self.module.types.kind(self.type_of(value)) else {
            return self.value(value);
        };
        if let Value::Inst(id) = value
            && let inst @ Inst { op: Op::Construct, .. } = self.function.inst(id)
        {
            return self.value(self.function.operand(inst, 0));
        }
        if self.is_bare(image) {
            return self.value(value);
        }
        let (combined, ty) = (self.undecorated(value), self.image_type(image, None));
        let id = self.op_typed(Opcode::Image, ty, &[combined]);
        self.decorate_if_non_uniform(id, value)
    }

    /// A pointer to a texel of a storage image, for an atomic operation.
    pub(super) fn texel_pointer(&mut self, image: Value, coordinate: u32, sample: u32) -> u32 {
        let variable = match image {
            Value::Inst(id) if matches!(self.function.inst(id).op, Op::Load) => {
                self.function.operand(self.function.inst(id), 0)
            }
            _ => image,
        };
        let texel = match self.module.types.kind(self.type_of(variable).pointee()) {
            TypeKind::Image(Image { texel, .. }) => Type::of(*texel),
            _ => Type::U32,
        };
        if let Some(view) =
            self.origin(image).filter(|view| view.qualifiers.flags.has(crate::ir::Flags::HEAP))
        {
            let operands = [
                self.type_in(view, self.type_of(image)),
                self.undecorated(variable),
                coordinate,
                sample,
            ];
            let ty =
                self.words.intern(Opcode::TypeUntypedPointerKHR, 0, &[StorageClass::Image as u32]);
            return self.op_typed(Opcode::UntypedImageTexelPointerEXT, ty, &operands);
        }
        let (variable, texel) = (self.undecorated(variable), self.type_id(texel));
        let ty = self.words.intern(Opcode::TypePointer, 0, &[StorageClass::Image as u32, texel]);
        let id = self.op_typed(Opcode::ImageTexelPointer, ty, &[variable, coordinate, sample]);
        self.decorate_if_non_uniform(id, image)
    }

    fn decorate_if_non_uniform(&mut self, id: u32, source: Value) -> u32 {
        if self.is_non_uniform(source) {
            self.decorate(id, Decoration::NonUniform, &[]);
        }
        id
    }

    /// Declares `capability` if `image` is a storage image without a format.
    pub(super) fn require_format(&mut self, image: Value, capability: Capability) {
        let kind = self.module.types.kind(self.type_of(image).pointee());
        if matches!(kind, TypeKind::Image(Image { storage: true, .. }))
            && self.origin(image).is_none_or(|global| global.qualifiers.format.is_none())
        {
            self.require(capability);
        }
    }
}
