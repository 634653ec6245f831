//! Interface blocks: buffers, buffer references, and groups of inputs or outputs.

use super::Special;
use super::ast::{Dimension, Interface, Word};
use super::layout::Settings;
use crate::error;
use crate::ir::{Flags, Lvalue};
use crate::sema::ast::Name;
use crate::sema::scope::{Meaning, Origin};
use crate::sema::{Checker, Operand, Outcome, REPORTED, fail};
use crate::types::{Layout, Member, Space, Struct, Type, TypeKind};

/// A block's members, and what the qualifiers say of each.
#[derive(Default)]
struct Members {
    list: Vec<Member>,
    settings: Vec<Settings>,
}

/// What each member of a block stands for.
enum Made {
    /// A part of this place.
    Whole(Lvalue),
    /// A variable of its own.
    Apart(Vec<(crate::base::intern::Symbol, Operand)>),
    /// Nothing new: the block declares a type, or built-in variables.
    Nothing,
    /// An array of descriptors.
    Array(Meaning),
}

impl Checker<'_> {
    pub(super) fn interface(&mut self, block: &Interface) -> Outcome<()> {
        let made = self.make_interface(block);
        let made = self.recover(made);
        if let Some(Made::Nothing) = made {
            return Ok(());
        }
        if let Some(instance) = &block.instance {
            let meaning = match made {
                Some(Made::Whole(place)) => Meaning::Operand(Operand::Place(place)),
                Some(Made::Array(meaning)) => meaning,
                Some(Made::Apart(parts)) => {
                    Meaning::Special(self.add_special(Special::Group(parts, None)))
                }
                _ => Meaning::Poisoned,
            };
            self.bind_global(instance.name, Ok(meaning), Origin::Global);
            return Ok(());
        }
        let types = &self.builder.module.types;
        let fields = match &made {
            Some(Made::Whole(place)) => types.as_struct(place.ty).map(|_| place.ty),
            _ => None,
        };
        for (position, declarator) in
            block.members.iter().flat_map(|field| &field.declarators).enumerate()
        {
            let meaning = match (&made, fields) {
                (Some(Made::Whole(place)), Some(ty)) => {
                    let member = self.field_position(ty, declarator.name)?;
                    Meaning::Special(self.add_special(Special::Member(*place, member)))
                }
                (Some(Made::Apart(parts)), _) => Meaning::Operand(parts[position].1),
                _ => Meaning::Poisoned,
            };
            self.bind_global(declarator.name, Ok(meaning), Origin::Global);
        }
        Ok(())
    }

    fn make_interface(&mut self, block: &Interface) -> Outcome<Made> {
        let (mut settings, name) =
            (self.settings(&block.qualifiers, Settings::default())?, block.name);
        let reference = match settings.reference {
            Some(_) => Some(self.reference_type(name)?),
            None => None,
        };
        let mut members = self.block_members(block, settings)?;
        let (instance, dimensions) = block
            .instance
            .as_ref()
            .map_or((name, &[][..]), |instance| (instance.name, &instance.dimensions));
        match settings.space {
            Some(Space::Input | Space::Output) if self.text(name.symbol).starts_with("gl_") => {
                for (member, settings) in members.list.iter().zip(members.settings) {
                    // The members of the mesh stage's blocks have nothing to redeclare but their lengths.
                    if let Some(symbol) = member
                        .name
                        .filter(|&symbol| self.variable_named(self.text(symbol)).is_some())
                    {
                        self.redeclare_builtin(
                            Name { symbol, span: member.span },
                            member.ty,
                            settings,
                        )?;
                    }
                }
                Ok(Made::Nothing)
            }
            Some(Space::Input | Space::Output) => {
                self.varying_block(name, instance, dimensions, members, settings)
            }
            Some(space) if space.is_laid_out() => {
                let layout = *settings.layout.get_or_insert(if space == Space::Uniform {
                    Layout::Std140
                } else {
                    Layout::Std430
                });
                self.place_members(&mut members, space, layout)?;
                let heap = if settings.qualifiers.flags.has(Flags::HEAP) {
                    Flags::HEAP
                } else {
                    Flags::NONE
                };
                settings.qualifiers.flags = memory_flags(&members.settings, space).with(heap);
                settings.row_major = None;
                let ty = self.block_struct(name, members.list)?;
                if let Some(address) = reference {
                    self.define_reference(address, ty, name, settings)?;
                    // With the name of an instance, it declares a buffer too.
                    if block.instance.is_none() {
                        return Ok(Made::Nothing);
                    }
                }
                Ok(match self.resource(instance, ty, dimensions, settings)? {
                    Meaning::Operand(Operand::Place(place)) => Made::Whole(place),
                    nested => Made::Array(nested),
                })
            }
            Some(
                space @ (Space::RayPayload
                | Space::RayPayloadIn
                | Space::HitAttribute
                | Space::CallableData
                | Space::CallableDataIn),
            ) => {
                let ty = self.block_struct(name, members.list)?;
                let place = self.add_global(
                    instance.symbol,
                    instance.span,
                    ty,
                    Settings { space: Some(space), ..Settings::default() },
                    None,
                )?;
                self.c
                    .payloads
                    .extend(settings.qualifiers.location.map(|location| (space, location, place)));
                Ok(Made::Whole(place))
            }
            _ => fail(error!(
                InvalidModifier,
                block.qualifiers.span, "a block must be `uniform`, `buffer`, `in` or `out`"
            )),
        }
    }

    fn block_members(&mut self, block: &Interface, mut inherited: Settings) -> Outcome<Members> {
        let (mut members, mut is_sound) = (Members::default(), true);
        (inherited.qualifiers.location, inherited.offset) = (None, None);
        let first_captured = inherited.qualifiers.xfb_offset.take();
        for field in &block.members {
            let settings = self.settings(&field.qualifiers, inherited).and_then(|settings| {
                if settings.space != inherited.space
                    && field.qualifiers.storage() != 0
                    && matches!(
                        inherited.space,
                        Some(Space::Input | Space::Output | Space::Uniform | Space::Storage)
                    )
                    || field.qualifiers.has(Word::Const)
                {
                    return fail(error!(
                        InvalidModifier,
                        field.qualifiers.span, "a member lives where its block does"
                    ));
                }
                if settings.qualifiers.binding != inherited.qualifiers.binding
                    || settings.qualifiers.set != inherited.qualifiers.set
                {
                    return fail(error!(
                        InvalidModifier,
                        field.qualifiers.span, "only the whole block can have a set or a binding"
                    ));
                }
                self.add_members(field, &mut members.list).map(|()| settings)
            });
            match self.recover(settings) {
                Some(settings) => members.settings.resize(members.list.len(), settings),
                None => is_sound = false,
            }
        }
        if let Some(member) =
            members.list.iter().find(|member| !self.handles_of(member.ty).is_empty())
        {
            return fail(error!(InvalidType, member.span, "a block cannot hold a sampler"));
        }
        if !is_sound {
            return Err(REPORTED);
        }
        if let Some(mut offset) = first_captured {
            for (member, settings) in members.list.iter().zip(&mut members.settings) {
                let (size, alignment) = self.captured_size(member.ty, member.span)?;
                let start = *settings
                    .qualifiers
                    .xfb_offset
                    .get_or_insert(offset.min(1 << 30).next_multiple_of(alignment));
                offset = start.saturating_add(size);
            }
        }
        Ok(members)
    }

    fn block_struct(&mut self, name: Name, members: Vec<Member>) -> Outcome<Type> {
        let ty = self.builder.add_struct(Struct::new(Some(name.symbol), members, name.span))?;
        self.index_fields(ty);
        Ok(ty)
    }

    /// Gives the members the order and the offsets that their qualifiers ask for.
    fn place_members(
        &mut self,
        members: &mut Members,
        space: Space,
        layout: Layout,
    ) -> Outcome<()> {
        let (count, mut end) = (members.list.len(), 0u32);
        let has_offsets = members
            .settings
            .iter()
            .any(|settings| settings.offset.is_some() || settings.align.is_some());
        for (position, (member, settings)) in
            members.list.iter_mut().zip(&members.settings).enumerate()
        {
            let can_be_unsized =
                position + 1 == count && matches!(space, Space::Storage | Space::ShaderRecord);
            if let (Some(symbol), false) = (member.name, can_be_unsized) {
                member.ty = self.implicitly_sized(member.ty, Name { symbol, span: member.span })?;
            }
            member.row_major = settings.row_major == Some(true);
            if has_offsets {
                let placed = self.builder.module.types.lay_out(
                    member.ty,
                    layout,
                    member.row_major,
                    member.span,
                )?;
                let least =
                    settings.offset.unwrap_or(end.next_multiple_of(placed.alignment)).min(1 << 30);
                let offset = least.next_multiple_of(settings.align.unwrap_or(1));
                (member.offset, end) = (Some(offset), offset + placed.size - placed.slack);
            }
        }
        // Offsets may be given in any order, but the IR has members in that of their offsets.
        if !members.list.is_sorted_by_key(|member| member.offset) {
            members.list.sort_by_key(|member| member.offset);
        }
        Ok(())
    }

    /// Each member of an input or output block becomes a variable, which Vulkan matches just the same.
    fn varying_block(
        &mut self,
        name: Name,
        instance: Name,
        dimensions: &[Dimension],
        members: Members,
        settings: Settings,
    ) -> Outcome<Made> {
        let is_per_vertex = members.settings.iter().all(|&settings| self.is_per_vertex(settings));
        if dimensions.len() > usize::from(is_per_vertex) {
            // The elements of an array of blocks take their locations in turn, as those of structs do.
            let first = members.settings.first().copied().unwrap_or(settings);
            if let Some(odd) = members.settings.iter().position(|other| {
                other.qualifiers.flags != first.qualifiers.flags
                    || other.qualifiers.location.is_some()
            }) {
                return fail(error!(
                    InvalidModifier,
                    members.list[odd].span,
                    "the members of an array of blocks cannot have qualifiers of their own"
                ));
            }
            let mut settings = settings;
            (settings.qualifiers.flags, settings.qualifiers.xfb_offset) =
                (first.qualifiers.flags, first.qualifiers.xfb_offset);
            let element = self.block_struct(name, members.list)?;
            let ty = self.interface_type(element, dimensions, instance, settings)?;
            return self
                .add_global(name.symbol, instance.span, ty, settings, None)
                .map(Made::Whole);
        }
        let (mut parts, mut next) = (Vec::new(), settings.qualifiers.location);
        for (member, mut settings) in members.list.into_iter().zip(members.settings) {
            let field = Name { symbol: member.name.unwrap_or(name.symbol), span: member.span };
            let ty = self.implicitly_sized(member.ty, field)?;
            settings.qualifiers.location = settings.qualifiers.location.or(next);
            next = settings
                .qualifiers
                .location
                .map(|first| first.saturating_add(self.builder.module.types.locations(ty)));
            let (whole, ty) = (
                self.joined(name.symbol, field.symbol),
                self.interface_type(ty, dimensions, field, settings)?,
            );
            if member.relaxed {
                settings.qualifiers.flags = settings.qualifiers.flags.with(Flags::RELAXED);
            }
            parts.push((
                field.symbol,
                Operand::Place(self.add_global(whole, field.span, ty, settings, None)?),
            ));
        }
        Ok(Made::Apart(parts))
    }

    /// The address type of this name, which is declared now if it was not before.
    pub(super) fn reference_type(&mut self, name: Name) -> Outcome<Type> {
        if let Some(binding) = self.find_item(name.symbol)
            && let Meaning::Type(ty) = self.binding(binding).meaning
            && matches!(self.builder.module.types.kind(ty), TypeKind::Address(address) if address.block == Type::VOID)
        {
            return Ok(ty);
        }
        let ty = self.builder.address_type(Layout::Std430, false);
        self.bind_type(name, Meaning::Type(ty))?;
        Ok(ty)
    }

    fn define_reference(
        &mut self,
        address: Type,
        contents: Type,
        name: Name,
        settings: Settings,
    ) -> Outcome<()> {
        let layout = settings.layout.unwrap_or(Layout::Std430);
        let types = &mut self.builder.module.types;
        let block = types.block(contents, layout, false, 0, name.span)?;
        if let Some(target) = types.address_mut(address) {
            let flags = settings.qualifiers.flags;
            (target.block, target.layout, target.alignment) =
                (block, layout, settings.reference.unwrap_or(16));
            [target.read_only, target.coherent, target.volatile] =
                [Flags::READONLY, Flags::COHERENT, Flags::VOLATILE].map(|flag| flags.has(flag));
        }
        Ok(())
    }

    /// A reference whose block was announced and never came can be copied, and points to nothing of use.
    pub(super) fn complete_references(&mut self) {
        let types = &mut self.builder.module.types;
        for index in Type::FIRST_IN_TABLE..types.index_bound() {
            if matches!(types.kind(types.at(index)), TypeKind::Address(address) if address.block == Type::VOID)
                && let Err(error) = types.set_pointee(types.at(index), Type::U32, crate::Span::NONE)
            {
                self.report.add(error);
            }
        }
    }
}

/// The IR has memory qualifiers for a whole buffer: those that every member has, and those that
/// only forbid shortcuts if any has.
fn memory_flags(members: &[Settings], space: Space) -> Flags {
    let mut flags = Flags::NONE;
    if space != Space::Storage {
        return flags;
    }
    for (flag, needs_all) in [
        (Flags::READONLY, true),
        (Flags::WRITEONLY, true),
        (Flags::RESTRICT, true),
        (Flags::COHERENT, false),
        (Flags::VOLATILE, false),
        (Flags::DEVICE, false),
    ] {
        let count = members.iter().filter(|member| member.qualifiers.flags.has(flag)).count();
        if count == members.len() || count > 0 && !needs_all {
            flags = flags.with(flag);
        }
    }
    flags
}
