//! Resources and the other variables that all entry points share.

use spirv::{Op as Opcode, StorageClass};

use super::binary::Instruction;
use super::place::{Place, Root};
use super::{Id, Reader};
use crate::base::diagnostic::Fallible;
use crate::ir::{Flags, Global, GlobalId, Qualifiers, Value};
use crate::types::{Array, Format, Image, Space, Type, TypeKind};

const MEMORY: Flags = Flags::READONLY
    .with(Flags::WRITEONLY)
    .with(Flags::COHERENT)
    .with(Flags::VOLATILE)
    .with(Flags::RESTRICT)
    .with(Flags::ALIASED);

#[derive(Default)]
pub struct Variables {
    /// By `GlobalId`, for a sampler that has been used: itself, or its twin that compares if it does
    /// not, and the reverse.
    samplers: Vec<Option<GlobalId>>,
    /// The ids of the variables whose first values each entry point must store, and of those values.
    pub initialized: Vec<(u32, u32)>,
    /// The space, the location and the id of each variable that NVIDIA's instructions name by location.
    pub payloads: Vec<(Space, u32, u32)>,
    /// Each view of a descriptor heap, with the id of the type that it is for.
    pub views: Vec<(u32, GlobalId)>,
}

impl Reader<'_> {
    pub(super) fn global(&mut self, instruction: &Instruction) -> Fallible<()> {
        let (declared, ty) = self.pointee(instruction.ty)?;
        let inner = self.element(declared).unwrap_or(declared);
        let space = match self.space(instruction.operands[0])? {
            Space::Uniform if self.decorations.of(inner).is_buffer_block => Space::Storage,
            space => space,
        };
        if let Space::Input | Space::Output = space {
            let root = Root::Interface(instruction.position);
            self.define(instruction, Id::Pointer(Place::whole(root, ty)));
            return Ok(());
        }

        let mut given = *self.decorations.of(instruction);
        if let Some(builtin) = given.builtin {
            return Err(self.unsupported_value("built-in", Some(&builtin), 0));
        }
        // GLSL's blocks need no instance name.
        let name = match given.name.or(self.decorations.of(inner).name) {
            Some(name) => name,
            None => self.name_or(instruction, "global"),
        };
        let mut global = Global::new(name, space, ty, self.span);
        if space.is_laid_out() {
            global.ty = self.block(inner, space)?;
            if let Some(array) = self.module.types.as_array(ty) {
                global.ty =
                    self.module.types.array(Array { element: global.ty, ..array }, self.span)?;
            }
            given.qualifiers.flags = given.qualifiers.flags.with(self.member_flags(inner));
        }
        if space == Space::Workgroup && self.decorations.of(declared).is_block {
            (global.ty, global.qualifiers.flags) = (self.block(declared, space)?, Flags::ALIASED);
        }
        if let Space::Handle | Space::Uniform | Space::Storage = space {
            global.qualifiers = self.resource_qualifiers(&global, inner, given.qualifiers)?;
            self.loose.has_unbound |= given.qualifiers.binding.is_none();
        }
        if given.is_relaxed() && !space.is_laid_out() {
            global.qualifiers.flags = global.qualifiers.flags.with(Flags::RELAXED);
        }
        if let Some(location) = given.qualifiers.location {
            self.variables.payloads.push((space, location, instruction.id));
        }
        if let Some(&value) = instruction.operands.get(1) {
            match self.value_as(value, ty)? {
                Value::Const(id)
                    if space == Space::Workgroup && self.module.constants.is_zero(id) =>
                {
                    global.initializer = Some(id)
                }
                _ if space != Space::Private => {
                    return Err(self.unsupported("a first value for this kind of variable"));
                }
                Value::Const(id) if self.module.constants.is_known(id) => {
                    global.initializer = Some(id)
                }
                _ => self.variables.initialized.push((instruction.id, value)),
            }
        }
        let root = Root::Pointer(Value::Global(self.add_global(global)));
        self.define(instruction, Id::Pointer(Place::whole(root, ty)));
        Ok(())
    }

    pub(super) fn add_global(&mut self, global: Global) -> GlobalId {
        self.module.globals.push(global);
        GlobalId(self.module.globals.len() as u32 - 1)
    }

    pub(super) fn space(&self, number: u32) -> Fallible<Space> {
        let class = StorageClass::from_u32(number);
        match Space::ALL.into_iter().find(|space| Some(space.spirv()) == class) {
            Some(space) if space != Space::Physical => Ok(space),
            _ => {
                Err(self.unsupported_value("storage class", class.as_ref().map(|c| c as _), number))
            }
        }
    }

    /// The IR has memory qualifiers for a whole buffer: those that every member has, and those that
    /// only forbid shortcuts if any has.
    pub(super) fn member_flags(&self, block: &Instruction) -> Flags {
        let (mut all, mut any) = (MEMORY, Flags::NONE);
        for member in 0..block.operands.len() {
            let flags = self.decorations.of_member(block, member).qualifiers.flags;
            (all, any) = (all.without(Flags::ALL.without(flags)), any.with(flags));
        }
        all.with(any.without(
            Flags::ALL.without(Flags::COHERENT.with(Flags::VOLATILE).with(Flags::ALIASED)),
        ))
    }

    /// Whether it is a storage buffer or a storage image, or an array of them.
    pub(super) fn has_memory_flags(&self, global: &Global) -> bool {
        let types = &self.module.types;
        let inner = types.as_array(global.ty).map_or(global.ty, |array| array.element);
        global.space == Space::Storage
            || matches!(types.kind(inner), TypeKind::Image(Image { storage: true, .. }))
    }

    /// Those of the `given` qualifiers that mean something for a resource of the type `inner`.
    pub(super) fn resource_qualifiers(
        &self,
        global: &Global,
        inner: &Instruction,
        given: Qualifiers,
    ) -> Fallible<Qualifiers> {
        let Qualifiers { set, binding, input_attachment_index, flags, .. } = given;
        let mut kept = Qualifiers { set, binding, input_attachment_index, ..Qualifiers::default() };
        if !self.has_memory_flags(global) {
            kept.flags = flags.without(Flags::ALL.without(Flags::ALIASED));
            return Ok(kept);
        }
        kept.flags = flags.without(Flags::ALL.without(MEMORY));
        if let (Opcode::TypeImage, Some(&number @ 1..)) = (inner.opcode, inner.operands.get(6)) {
            let Some(name) = Format::names().get(number as usize - 1) else {
                return Err(self.unsupported_value("image format", None, number));
            };
            kept.format = Format::from_name(name);
        }
        Ok(kept)
    }

    /// Loads a texture, a sampler or the like. In SPIR-V it is the instruction that says whether a
    /// sampler `compares`, so its first use settles its type, and a twin serves the other kind.
    pub(super) fn resource(&mut self, id: u32, compares: Option<bool>) -> Fallible<Value> {
        match self.id(id)? {
            Id::Resource(place) => self.resource_at(place, compares),
            _ => Err(self.expected(id, "a resource")),
        }
    }

    pub(super) fn resource_at(
        &mut self,
        mut place: Place,
        compares: Option<bool>,
    ) -> Fallible<Value> {
        let Root::Pointer(Value::Global(mut id)) = place.root else {
            return Err(self.unsupported("a resource in a local variable"));
        };
        self.variables.samplers.resize(self.module.globals.len(), None);
        let known = self.variables.samplers[id.0 as usize].replace(id);
        let wanted = self.comparing(self.module.global(id).ty, compares)?;
        match known {
            None => self.module.globals[id.0 as usize].ty = wanted,
            Some(twin) if wanted == self.module.global(id).ty => {
                self.variables.samplers[id.0 as usize] = Some(twin);
            }
            Some(mut twin) => {
                if twin == id {
                    twin = self.add_global(Global { ty: wanted, ..self.module.global(id).clone() });
                }
                self.variables.samplers[id.0 as usize] = Some(twin);
                id = twin;
            }
        }
        place.root = Root::Pointer(Value::Global(id));
        let pointer = self.pointer(place)?;
        self.emit(crate::ir::Op::Load, self.type_of(pointer).pointee(), &[pointer])
    }

    /// The type of samplers that compare or do not, if `ty` is one of samplers.
    fn comparing(&mut self, ty: Type, compares: Option<bool>) -> Fallible<Type> {
        let Some(shadow) = compares else { return Ok(ty) };
        let kind = match *self.module.types.kind(ty) {
            TypeKind::Array(array) => {
                let element = self.comparing(array.element, compares)?;
                return self.module.types.array(Array { element, ..array }, self.span);
            }
            TypeKind::Sampler { .. } => TypeKind::Sampler { comparison: shadow },
            TypeKind::SampledImage(image) => return self.combined_type(image, shadow),
            _ => return Ok(ty),
        };
        Ok(self.module.types.opaque(kind))
    }

    pub(super) fn combined_type(&mut self, image: Image, shadow: bool) -> Fallible<Type> {
        let image = Image { shadow, ..image };
        if !image.exists(true) {
            return Err(self.malformed("this type of image cannot be sampled so"));
        }
        Ok(self.module.types.opaque(TypeKind::SampledImage(image)))
    }
}
