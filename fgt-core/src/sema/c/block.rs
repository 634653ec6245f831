//! Interface blocks: their members, and those that are memory: buffers, buffer references and `shared` blocks.

use super::Special;
use super::ast::{Interface, Word};
use super::layout::Settings;
use super::placement::Subject;
use crate::base::mapped::Mapped;
use crate::base::sort::sort_by_key;
use crate::error;
use crate::ir::{Flags, Lvalue};
use crate::sema::ast::Name;
use crate::sema::scope::{Meaning, Origin};
use crate::sema::{Checker, Operand, Outcome, REPORTED, fail};
use crate::types::{Layout, Member, Space, Struct, Type, TypeKind};

/// A block's members, and what the qualifiers say of each.
#[derive(Default)]
pub struct Members {
    pub list: Vec<Member>,
    pub settings: Vec<Settings>,
}

/// What each member of a block stands for.
pub enum Made {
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
        self.claim_block_name(block);
        let made = self.make_interface(block);
        let made = self.recover(made);
        if matches!(made, Some(Made::Nothing)) || self.is_builtin(block.name) {
            return Ok(());
        }
        if let Some(instance) = &block.instance {
            let meaning = match made {
                Some(Made::Whole(place)) => Meaning::Operand(Operand::Place(place)),
                Some(Made::Array(meaning)) => meaning,
                Some(Made::Apart(parts)) => {
                    Meaning::Special(self.add_special(Special::Group(parts)))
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

    /// The host and the other stages find a block by its name.
    fn claim_block_name(&mut self, block: &Interface) {
        let (at, names) = (block.name.symbol.0 as usize, &mut self.c.block_names);
        names.resize(names.len().max(at + 1), 0);
        let is_taken = names[at] & block.qualifiers.storage() != 0;
        names[at] |= block.qualifiers.storage();
        // A reference's name is a type's, and is checked as that.
        if is_taken && self.find_item(block.name.symbol).is_none() {
            let text = self.text(block.name.symbol);
            self.report.add(error!(
                DuplicateName,
                block.name.span, "another block of this kind is called `{text}`"
            ));
        }
    }

    fn make_interface(&mut self, block: &Interface) -> Outcome<Made> {
        let (mut settings, name) =
            (self.settings(&block.qualifiers, Subject::Block, Settings::default())?, block.name);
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
            _ if self.is_builtin(name) => {
                self.redeclare_block(block, members).map(|()| Made::Nothing)
            }
            Some(Space::Input | Space::Output) => {
                self.varying_block(name, instance, dimensions, members, settings)
            }
            Some(space) if space.is_laid_out() || space == Space::Workgroup => {
                let layout = *settings.layout.get_or_insert(if space == Space::Uniform {
                    Layout::Std140
                } else {
                    Layout::Std430
                });
                let guards = guards(&members);
                self.place_members(&mut members, space, layout)?;
                let kept = match space {
                    Space::Workgroup => Flags::ALIASED,
                    _ => settings.qualifiers.flags.without(Flags::ALL.without(Flags::HEAP)),
                };
                settings.qualifiers.flags = memory_flags(&members.settings, space).with(kept);
                settings.row_major = None;
                let ty = self.block_struct(name, members.list)?;
                for (name, flags) in guards {
                    if flags.without(settings.qualifiers.flags) != Flags::NONE {
                        self.c.guarded_members.push(((ty.index(), name), flags));
                    }
                }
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
                if let Some(location) = settings.qualifiers.location {
                    self.c.payloads.push((space, location, place));
                }
                Ok(Made::Whole(place))
            }
            _ => fail(error!(
                InvalidModifier,
                block.qualifiers.span,
                "a block must be `uniform`, `buffer`, `shared`, `in` or `out`"
            )),
        }
    }

    /// `place`, the member `name` of a `block`, with the access that its own qualifiers allow.
    #[inline(always)]
    pub(in crate::sema) fn guarded(&self, mut place: Lvalue, block: Type, name: Name) -> Lvalue {
        let guarded = &self.c.guarded_members;
        if !guarded.is_empty()
            && let Ok(at) = guarded.binary_search_by_key(&(block.index(), name.symbol.0), |it| it.0)
        {
            place.writable &= !guarded[at].1.has(Flags::READONLY);
            place.readable &= !guarded[at].1.has(Flags::WRITEONLY);
        }
        place
    }

    /// Blocks lie over all of workgroup memory, so no other variable can be in it.
    pub(super) fn check_shared_blocks(&self) -> Outcome<()> {
        let globals = &self.builder.module.globals;
        let Some(block) = globals.iter().find(|global| global.is_shared_block()) else {
            return Ok(());
        };
        match globals.iter().find(|it| it.space == Space::Workgroup && !it.is_shared_block()) {
            Some(plain) => fail(
                error!(InvalidModifier, plain.span, "this `shared` variable must stand in a block")
                    .related(block.span, "since the shader has this one"),
            ),
            None => Ok(()),
        }
    }

    fn block_members(&mut self, block: &Interface, mut inherited: Settings) -> Outcome<Members> {
        let (mut members, mut is_sound) = (Members::default(), true);
        (inherited.qualifiers.location, inherited.offset) = (None, None);
        let first_captured = inherited.qualifiers.xfb_offset.take();
        for field in &block.members {
            let settings =
                self.settings(&field.qualifiers, Subject::Member, inherited).and_then(|settings| {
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

    pub(super) fn block_struct(&mut self, name: Name, members: Vec<Member>) -> Outcome<Type> {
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
        sort_by_key(&mut members.list, |member| member.offset.unwrap_or(0));
        Ok(())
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

/// The names, in order, of the members that are `readonly` or `writeonly`, with those flags.
fn guards(members: &Members) -> Vec<(u32, Flags)> {
    const OTHERS: Flags = Flags::ALL.without(Flags::READONLY.with(Flags::WRITEONLY));
    let mut guards = Vec::new();
    for (member, settings) in members.list.paired(&members.settings) {
        let flags = settings.qualifiers.flags.without(OTHERS);
        if let Some(name) = member.name
            && flags != Flags::NONE
        {
            guards.push((name.0, flags));
        }
    }
    sort_by_key(&mut guards, |guard| guard.0);
    guards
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
