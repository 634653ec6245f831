//! Inputs and outputs, which each entry point has to itself.
//!
//! Each member of a block becomes a variable, which Vulkan matches just the same. A built-in is
//! declared only if it is used, since compilers list some that need a device feature.

use spirv::{BuiltIn, Op as Opcode};

use super::Reader;
use super::binary::Instruction;
use super::decoration::Decorations;
use super::place::Place;
use crate::base::diagnostic::Fallible;
use crate::base::hash::{HashIndex, mix};
use crate::builtin::Variable;
use crate::ir::{EntryPoint, Flags, Global, GlobalId, Qualifiers};
use crate::types::{Array, Length, Space, Type};

/// Those of the entry point being read.
#[derive(Default)]
pub struct Interface {
    variables: Vec<Varying>,
    index: HashIndex,
    parts: Vec<Part>,
}

#[derive(Clone, Copy)]
struct Varying {
    /// The position of its `OpVariable`.
    position: u32,
    /// Where its parts start in `Interface::parts`.
    first: usize,
    /// If it is a block, which of a place's indices picks the member.
    member_index: Option<u32>,
}

enum Part {
    Declared(GlobalId),
    Unused(BuiltIn, Global),
}

impl Reader<'_> {
    /// The variable that a place in an input or output is part of, with `Varying::member_index`.
    pub(super) fn varying(
        &mut self,
        position: u32,
        place: Place,
    ) -> Fallible<Option<(GlobalId, Option<u32>)>> {
        let Varying { mut first, member_index, .. } = self.declare_varying(position)?;
        if let Some(at) = member_index {
            if at >= place.count {
                return Ok(None);
            }
            let member = self.indices[(place.first + at) as usize];
            first += self.module.integer(member).unwrap_or(0) as usize;
        }
        let id = match &self.interface.parts[first] {
            Part::Declared(id) => *id,
            Part::Unused(builtin, global) => self.builtin_variable(*builtin, global.clone())?,
        };
        self.interface.parts[first] = Part::Declared(id);
        Ok(Some((id, member_index)))
    }

    /// Declares an input or output that the entry point lists.
    pub(super) fn list_varying(&mut self, position: u32) -> Fallible<()> {
        let ty = self.pointee(self.instructions[position as usize].ty)?.1;
        if self.is_empty_struct(ty) { Ok(()) } else { self.declare_varying(position).map(drop) }
    }

    fn declare_varying(&mut self, position: u32) -> Fallible<Varying> {
        let (hash, Interface { variables, index, parts }) =
            (mix(12, position as u64), &self.interface);
        if let Some(at) = index.find(hash, |at| variables[at as usize].position == position) {
            return Ok(variables[at as usize]);
        }
        let mut varying = Varying { position, first: parts.len(), member_index: None };
        let variable = &self.instructions[position as usize];
        let ((declared, ty), mut given) =
            (self.pointee(variable.ty)?, *self.decorations.of(variable));
        let (name, space) = (self.name_or(variable, "varying"), self.space(variable.operands[0])?);
        let mut global = Global::new(name, space, ty, variable.span);

        let (mut inner, mut dimensions) = (declared, 0);
        while let Some(element) = self.element(inner) {
            (inner, dimensions) = (element, dimensions + 1);
        }
        if inner.opcode == Opcode::TypeStruct {
            let first = *self.decorations.of_member(inner, 0);
            global.qualifiers = inherit(first.qualifiers, given.qualifiers);
            let is_arrayed = dimensions > 0 && self.entry().is_arrayed(&global);
            let is_block = self.decorations.of(inner).is_block || first.builtin.is_some();
            if is_block && !inner.operands.is_empty() && dimensions == is_arrayed as u32 {
                varying.member_index = Some(dimensions);
                self.split_block(inner, &global, given.qualifiers, is_arrayed)?;
            } else {
                given.qualifiers = self.common_qualifiers(inner, global.qualifiers)?;
                given.offset = given.offset.or(first.offset);
            }
        }
        if varying.member_index.is_none() {
            self.add_part(global, &given)?;
        }
        self.interface.index.insert(hash, self.interface.variables.len() as u32);
        self.interface.variables.push(varying);
        Ok(varying)
    }

    /// The qualifiers of a struct that stays whole, whose members must agree with its first.
    fn common_qualifiers(&mut self, ty: &Instruction, whole: Qualifiers) -> Fallible<Qualifiers> {
        let (first, mut next) =
            (self.decorations.of_member(ty, 0).qualifiers.flags, whole.location);
        for (position, &id) in ty.operands.iter().enumerate() {
            let (member, given) =
                (self.ty(id)?, self.decorations.of_member(ty, position).qualifiers);
            if given.flags.with(Flags::RELAXED) != first.with(Flags::RELAXED)
                || given.location.or(next) != next
                || given.component.is_some()
            {
                return Err(self.unsupported("an array of blocks whose members' qualifiers differ"));
            }
            next =
                next.map(|location| location.saturating_add(self.module.types.locations(member)));
        }
        Ok(Qualifiers { flags: whole.flags.without(Flags::RELAXED), ..whole })
    }

    fn split_block(
        &mut self,
        block: &Instruction,
        whole: &Global,
        mut inherited: Qualifiers,
        is_arrayed: bool,
    ) -> Fallible<()> {
        let logical = self.ty(block.id)?;
        let prefix = self.decorations.of(block).name.unwrap_or(whole.name);
        let mut parts = Vec::new();
        for (position, &id) in block.operands.iter().enumerate() {
            let (mut ty, mut given) = (self.ty(id)?, *self.decorations.of_member(block, position));
            given.qualifiers = inherit(given.qualifiers, inherited);
            let types = &mut self.module.types;
            inherited.location =
                given.qualifiers.location.map(|first| first.saturating_add(types.locations(ty)));
            if is_arrayed {
                ty = types.array(
                    Array { element: ty, length: Length::Runtime, stride: None },
                    whole.span,
                )?;
            }
            let at = self.part(logical, position as u32)?.0 as usize;
            let (types, names) = (&self.module.types, &mut self.module.names);
            let member =
                types.as_struct(logical).and_then(|definition| definition.members[at].name);
            let name = format!("{}.{}", names.text(prefix), names.text(member.unwrap_or(prefix)));
            parts.push((at, Global::new(names.intern(&name), whole.space, ty, whole.span), given));
        }
        parts.sort_by_key(|part| part.0);
        for (_, global, given) in parts {
            self.add_part(global, &given)?;
        }
        Ok(())
    }

    fn add_part(&mut self, mut global: Global, given: &Decorations) -> Fallible<()> {
        self.spend(1)?;
        let Qualifiers {
            location,
            component,
            index,
            stream,
            xfb_buffer,
            xfb_stride,
            mut flags,
            ..
        } = given.qualifiers;
        flags = flags.without(Flags::VOLATILE.with(Flags::READONLY).with(Flags::WRITEONLY));
        if flags.has(Flags::FLAT.with(Flags::PER_VERTEX)) {
            flags = flags.without(Flags::NOPERSPECTIVE);
        }
        global.qualifiers = Qualifiers { stream, flags, ..Qualifiers::default() };
        if let (Some(_), xfb_offset @ Some(_)) = (xfb_buffer, given.offset) {
            global.qualifiers =
                Qualifiers { xfb_buffer, xfb_stride, xfb_offset, ..global.qualifiers };
        }
        if let Some(builtin) = given.builtin {
            self.interface.parts.push(Part::Unused(builtin, global));
            return Ok(());
        }
        global.qualifiers = Qualifiers { location, component, index, ..global.qualifiers };
        global.entry = Some(self.module.entry_points.len() as u32 - 1);
        if let (true, Some(array)) =
            (self.entry().is_arrayed(&global), self.module.types.as_array(global.ty))
        {
            let open = Array { length: Length::Runtime, ..array };
            global.ty = self.module.types.array(open, global.span)?;
        }
        let id = self.add_global(global);
        self.interface.parts.push(Part::Declared(id));
        Ok(())
    }

    /// Declares a built-in with the table's type. `global` has the module's.
    fn builtin_variable(&mut self, builtin: BuiltIn, mut global: Global) -> Fallible<GlobalId> {
        let stage = self.entry().stage;
        let wanted = if builtin == BuiltIn::HitTNV { BuiltIn::RayTmaxKHR } else { builtin };
        let fits = |variable: &Variable| {
            let is_input = global.space == Space::Input;
            let stages = if is_input { variable.input_stages() } else { variable.output_stages() };
            let means = |opengl| {
                variable.spirv(stage, opengl) == wanted
                    && variable.base_instances(stage, opengl) == 0
            };
            stages.contains(stage) && (means(false) || means(true))
        };
        let Some(variable) = Variable::with_extensions().find(fits) else {
            let what = format!("the built-in `{builtin:?}` in this stage");
            return Err(self.unsupported(&what).related(global.span, "declared here"));
        };

        let types = &mut self.module.types;
        let inner = |ty: Type, types: &crate::types::Types| match variable.is_per_vertex() {
            true => types.part(ty, 0).unwrap_or(ty),
            false => ty,
        };
        let (declared, ty) = (inner(global.ty, types), variable.ty(types));
        if types.facts(inner(ty, types)).is_unsized {
            global.implicit_length = types.part_count(declared).unwrap_or(1);
        }
        let flags = &mut global.qualifiers.flags;
        *flags = flags.without(Flags::FLAT.with(Flags::PATCH));
        if variable.is_patch() {
            *flags = flags.with(Flags::PATCH);
        } else if variable.is_per_primitive() {
            *flags = flags.with(Flags::PER_PRIMITIVE);
        }
        let name = self.module.names.intern(variable.name());
        Ok(self.add_global(Global { name, ty, builtin: Some(variable), ..global }))
    }

    /// The entry point being read.
    pub(super) fn entry(&self) -> &EntryPoint {
        &self.module.entry_points[self.module.entry_points.len() - 1]
    }
}

/// A member's qualifiers, with what it takes from its block.
fn inherit(member: Qualifiers, block: Qualifiers) -> Qualifiers {
    let (location, stream) = (member.location.or(block.location), member.stream.or(block.stream));
    let (xfb_buffer, xfb_stride) =
        (member.xfb_buffer.or(block.xfb_buffer), member.xfb_stride.or(block.xfb_stride));
    Qualifiers {
        location,
        stream,
        xfb_buffer,
        xfb_stride,
        flags: member.flags.with(block.flags),
        ..member
    }
}
