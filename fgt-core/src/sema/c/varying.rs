//! Inputs and outputs: variables, blocks of them, and built-in ones that are declared again.

use super::ast::{Dimension, Interface};
use super::block::{Made, Members};
use super::layout::Settings;
use crate::base::intern::Symbol;
use crate::base::stage::{Stage, Stages};
use crate::error;
use crate::ir::{self, Flags, Lvalue, Value};
use crate::sema::ast::Name;
use crate::sema::{Checker, Operand, Outcome, fail};
use crate::types::{Length, Space, Type};

impl Checker<'_> {
    /// Whether an input or output has an element for each vertex or primitive.
    pub(super) fn is_per_vertex(&self, settings: Settings) -> bool {
        let flags = settings.qualifiers.flags;
        match (self.unit_stage(), settings.space) {
            (Stage::TessControl, _)
            | (Stage::TessEvaluation | Stage::Geometry, Some(Space::Input)) => {
                !flags.has(Flags::PATCH)
            }
            (Stage::Mesh, Some(Space::Output)) => true,
            _ => flags.has(Flags::PER_VERTEX),
        }
    }

    /// Declares an input or output, which the source calls `name` and the module `symbol`. The stage
    /// decides how many vertices there are, whatever length is written for them.
    pub(super) fn varying(
        &mut self,
        symbol: Symbol,
        base: Type,
        dimensions: &[Dimension],
        name: Name,
        settings: Settings,
    ) -> Outcome<Lvalue> {
        if let ([vertices, inner @ ..], true) = (dimensions, self.is_per_vertex(settings)) {
            let element = self.array_of_dimensions(base, inner)?;
            let ty = self.builder.unsized_array_type(element, vertices.span)?;
            let place = self.add_global(symbol, name.span, ty, settings, None)?;
            // Drivers let a patch's inputs have the length that the program knows them to have.
            let is_exact = matches!(
                (self.unit_stage(), place.space),
                (Stage::Geometry, _) | (_, Space::Output)
            );
            if let (Some(length), true) = (vertices.length, is_exact)
                && let Length::Fixed(count) = self.length(length)?
            {
                self.c.vertex_counts.push((place, count, vertices.span));
            }
            return Ok(place);
        }
        let ty = self.array_of_dimensions(base, dimensions)?;
        if settings.qualifiers.xfb_offset.is_some()
            && self.builder.module.types.facts(ty).is_unsized
        {
            return fail(error!(
                InvalidType,
                name.span, "an array that is captured needs a length"
            ));
        }
        let ty = self.implicitly_sized(ty, name)?;
        self.add_global(symbol, name.span, ty, settings, None)
    }

    /// Holds the lengths that are written for vertices to the stage's modes, once those are known.
    pub(super) fn check_vertex_counts(&self) -> Outcome<()> {
        for &(place, written, span) in &self.c.vertex_counts {
            if let Some(count) = self.interface_length(place).filter(|&count| count != written) {
                return fail(
                    error!(InvalidType, span, "this length must be {count}, or left out")
                        .note("it follows from the layout of the stage"),
                );
            }
        }
        Ok(())
    }

    /// `out gl_PerVertex { ... };` and its like.
    pub(super) fn redeclare_block(&mut self, block: &Interface, members: Members) -> Outcome<()> {
        let known =
            ["gl_PerVertex", "gl_PerFragment", "gl_MeshPerVertexEXT", "gl_MeshPerPrimitiveEXT"];
        if !known.contains(&self.text(block.name.symbol)) {
            return fail(reserved(block.name, "block"));
        }
        if let Some(instance) = block.instance.as_ref().filter(|it| !self.is_builtin(it.name)) {
            return fail(error!(
                ReservedName,
                instance.name.span, "a built-in block cannot be given another name"
            ));
        }
        for (member, settings) in members.list.iter().zip(members.settings) {
            let name = Name { symbol: member.name.unwrap_or(block.name.symbol), span: member.span };
            if !self.is_builtin(name) {
                return fail(error!(
                    UnknownField,
                    name.span, "a built-in block cannot be given another member"
                ));
            }
            // Some members are variables of other stages or profiles, with nothing to redeclare here.
            if self.variable_named(self.text(name.symbol)).is_some() {
                self.redeclare_builtin(name, member.ty, settings)?;
            }
        }
        Ok(())
    }

    /// Each member of an input or output block becomes a variable, which Vulkan matches just the same.
    pub(super) fn varying_block(
        &mut self,
        name: Name,
        instance: Name,
        dimensions: &[Dimension],
        members: Members,
        settings: Settings,
    ) -> Outcome<Made> {
        if let (Stage::Vertex, Some(Space::Input)) | (Stage::Fragment, Some(Space::Output)) =
            (self.unit_stage(), settings.space)
        {
            return fail(
                error!(
                    WrongStage,
                    name.span, "a block can only pass values from one stage to another"
                )
                .help("declare each member as a variable"),
            );
        }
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
            return self
                .varying(name.symbol, element, dimensions, instance, settings)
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
            let whole = self.joined(name.symbol, field.symbol);
            if member.relaxed {
                settings.qualifiers.flags = settings.qualifiers.flags.with(Flags::RELAXED);
            }
            parts.push((
                field.symbol,
                Operand::Place(self.varying(whole, ty, dimensions, field, settings)?),
            ));
        }
        Ok(Made::Apart(parts))
    }

    /// Declaring a built-in variable again can give it a length or make it invariant.
    pub(super) fn redeclare_builtin(
        &mut self,
        name: Name,
        ty: Type,
        settings: Settings,
    ) -> Outcome<()> {
        if self.c.entry.is_none() {
            return Ok(());
        }
        let Some(variable) = self.variable_named(self.text(name.symbol)) else {
            return fail(reserved(name, "variable"));
        };
        let stages = match settings.space {
            Some(Space::Input) => variable.input_stages(),
            Some(Space::Output) => variable.output_stages(),
            _ => Stages::NONE,
        };
        // The members of `gl_in` have the names of outputs.
        if stages == Stages::NONE && !self.is_per_vertex(settings) {
            let keyword = if variable.output_stages() == Stages::NONE { "in" } else { "out" };
            let text = self.text(name.symbol);
            return fail(error!(
                InvalidModifier,
                name.span, "`{text}` can only be declared with `{keyword}`"
            ));
        }
        let own = variable.ty(&mut self.builder.module.types);
        let types = &self.builder.module.types;
        let element = |ty| types.as_array(ty).map(|array| array.element);
        if own != ty
            && !variable.is_per_vertex()
            && (element(own).is_none() || element(own) != element(ty))
        {
            return fail(ir::builder::mismatch(
                &self.builder.quote(own),
                &self.builder.quote(ty),
                name.span,
            ));
        }
        if types.as_array(own).is_some_and(|array| array.length == Length::Runtime)
            && !variable.is_per_vertex()
            && let Some(length) = types.part_count(ty)
        {
            self.declared_lengths.push((name.symbol, length));
        }
        let given = settings.qualifiers;
        let says_more = given.flags.has(Flags::INVARIANT)
            || given.xfb_offset.is_some()
            || given.stream.is_some();
        if says_more
            && settings.space == Some(Space::Output)
            && variable.output_stages().contains(self.unit_stage())
            && let Operand::Place(Lvalue { root: Value::Global(id), .. }) = self.name(name)?
        {
            let global = &mut self.builder.module.globals[id.0 as usize];
            let own = &mut global.qualifiers;
            (own.stream, own.xfb_buffer, own.xfb_offset) =
                (given.stream, given.xfb_buffer, given.xfb_offset);
            own.flags = own.flags.with(if given.flags.has(Flags::INVARIANT) {
                Flags::INVARIANT
            } else {
                Flags::NONE
            });
            // What is captured is an output even if nothing writes it.
            global.entry = given.xfb_offset.and(self.c.entry).map(|entry| entry.0.position);
        }
        Ok(())
    }

    pub(super) fn make_invariant(&mut self, name: Name) -> Outcome<()> {
        match self.name(name)? {
            Operand::Place(Lvalue { root: Value::Global(id), space: Space::Output, .. }) => {
                let flags = &mut self.builder.module.globals[id.0 as usize].qualifiers.flags;
                *flags = flags.with(Flags::INVARIANT);
                Ok(())
            }
            // Older versions ask for the word on both sides.
            Operand::Place(Lvalue { space: Space::Input, .. }) => Ok(()),
            _ => fail(error!(InvalidModifier, name.span, "only an output can be `invariant`")),
        }
    }
}

fn reserved(name: Name, noun: &str) -> Box<crate::Diagnostic> {
    error!(ReservedName, name.span, "names that start with `gl_` are reserved")
        .label(&format!("no built-in {noun} has this name"))
}
