//! Locations and bindings for what has none, as shaders written for OpenGL expect.
//!
//! Each stage of a program runs this over all its stages, in pipeline order, so each comes to the
//! same numbers: an input gets the location of the output with its name, and one name is one binding.

use std::ops::Range;

use super::Special;
use super::ast::Unit;
use super::numbers::{Numbers, Sets};
use crate::base::intern::Symbol;
use crate::base::mapped::Mapped;
use crate::base::stage::Stage;

use crate::error;
use crate::ir::{self, ConstId, Flags, Global, Value};
use crate::sema::{Checker, Outcome, fail};
use crate::types::{Member, Space, Struct, Type, Types};

/// The name of the block that gathers the loose uniforms, and of its type.
const LOOSE_BLOCK: (&str, &str) = ("loose_uniforms", "LooseUniforms");

/// A uniform that stands in no block.
#[derive(Clone)]
pub struct Loose {
    pub member: Member,
    pub default: Option<ConstId>,
}

impl Checker<'_> {
    /// `stages` has the globals of the other stages. Of `State::loose`, those in `later` are from the
    /// stages after our own, and our own come after them.
    pub(super) fn link(
        &mut self,
        stages: &mut [(&Unit, Vec<Global>)],
        own: usize,
        later: Range<usize>,
    ) -> Outcome<()> {
        let gathered = self.gather_loose_uniforms(later);
        let globals = &mut self.builder.module.globals;
        if globals.iter().all(|global| !is_open(global)) {
            return gathered;
        }
        std::mem::swap(globals, &mut stages[own].1);
        if own == 0
            && stages[own].0.stage != Stage::Vertex
            && let Some(input) =
                stages[own].1.iter().find(|global| global.space == Space::Input && is_open(global))
        {
            let warning = error!(
                UnlinkedInput,
                input.span, "no earlier stage of this program was found"
            )
            .label("so inputs get their locations in the order they are declared")
            .help(
                "give the inputs locations, or name the files alike, as in `sky.vs` and `sky.fs`",
            );
            self.report.add(warning.warning());
        }
        let types = &self.builder.module.types;
        let loose = self.c.loose_block.and_then(|block| types.as_struct(block.ty)?.name);
        assign_bindings(stages, loose, types, self.c.is_for_opengl);
        let mut outputs: &mut [Global] = &mut [];
        for (_, globals) in stages.iter_mut() {
            assign_locations(outputs, globals, types);
            outputs = globals;
        }
        assign_locations(outputs, &mut [], types);
        std::mem::swap(&mut self.builder.module.globals, &mut stages[own].1);
        gathered
    }

    /// Declares the block. Every stage has all its members, so all agree on their offsets.
    fn gather_loose_uniforms(&mut self, later: Range<usize>) -> Outcome<()> {
        let loose = std::mem::take(&mut self.c.loose);
        let Some(span) = loose.last().map(|last| last.member.span) else { return Ok(()) };
        let (mut members, mut positions) = (Vec::<Member>::new(), vec![0; loose.len()]);
        let (mut position_of, mut defaults) =
            (vec![None; self.symbols.len()], vec![None; loose.len()]);
        for at in (0..later.start).chain(later.end..loose.len()).chain(later.clone()) {
            let member = &loose[at].member;
            let position = *position_of[member.name.map_or(0, |name| name.0 as usize)]
                .get_or_insert(members.len());
            positions[at] = position as u32;
            defaults[position] = defaults[position].or(loose[at].default);
            let Some(first) = members.get_mut(position) else {
                members.push(member.clone());
                continue;
            };
            let describe =
                |ty| (self.builder.quote(ty), self.builder.module.types.facts(ty).scalars);
            if describe(first.ty) != describe(member.ty) {
                return fail(
                    error!(
                        StageMismatch,
                        member.span, "the stages of this program give this uniform different types"
                    )
                    .related(first.span, "declared here too"),
                );
            }
            // Each stage has its own copy of a struct type, and our code needs ours.
            if at >= later.end {
                *first = member.clone();
            }
        }
        for special in &mut self.c.specials {
            if let Special::Loose(position) = special {
                *position = positions[*position as usize];
            }
        }
        let mut parts = Vec::new();
        for (member, &default) in members.paired(&defaults) {
            parts.push(self.retyped(default, member.ty));
        }
        let name = Some(self.builder.module.names.intern(LOOSE_BLOCK.1));
        let ty = self.builder.add_struct(Struct::new(name, members, span))?;
        let block =
            self.builder.global(LOOSE_BLOCK.0, ir::Declaration::new(Space::Uniform, ty), span)?;
        let module = &mut self.builder.module;
        let default = module.constants.composite(ty, &parts);
        if let (Value::Global(id), false) = (block.root, module.constants.is_zero(default)) {
            module.globals[id.0 as usize].initializer = Some(default);
        }
        self.c.loose_block = Some(block);
        Ok(())
    }

    /// A constant of another stage, whose structs are its own, as a `ty`. With none, it is zero.
    fn retyped(&mut self, value: Option<ConstId>, ty: Type) -> ConstId {
        let ir::Module { types, constants, .. } = &mut self.builder.module;
        let (value, count) =
            match (value.filter(|&value| !constants.is_zero(value)), types.part_count(ty)) {
                (Some(value), _) if constants.get(value).ty == ty => return value,
                (Some(value), Some(count)) => (value, count),
                _ => return constants.zero(ty),
            };
        let mut parts = Vec::new();
        for position in 0..count {
            let ir::Module { types, constants, .. } = &mut self.builder.module;
            let (part, ty) = (constants.part(types, value, position), types.part(ty, position));
            parts.push(self.retyped(part, ty.unwrap_or(Type::U32)));
        }
        self.builder.module.constants.composite(ty, &parts)
    }
}

fn is_resource(global: &Global) -> bool {
    matches!(global.space, Space::Handle | Space::Uniform | Space::Storage)
        && !global.qualifiers.flags.has(Flags::HEAP)
}

fn is_varying(global: &Global, space: Space) -> bool {
    global.space == space && global.builtin.is_none()
}

fn is_open(global: &Global) -> bool {
    let is_varying = is_varying(global, Space::Input) || is_varying(global, Space::Output);
    is_resource(global) && global.qualifiers.binding.is_none()
        || is_varying && global.qualifiers.location.is_none()
}

/// `before` and `after` are the globals of two stages that follow one another.
fn assign_locations(before: &mut [Global], after: &mut [Global], types: &Types) {
    let mut varyings = Vec::new();
    for (globals, space) in [(before, Space::Output), (after, Space::Input)] {
        for global in globals {
            if is_varying(global, space) {
                varyings.push(global);
            }
        }
    }
    let mut numbers = Numbers::default();
    for global in &varyings {
        if let Some(first) = global.qualifiers.location {
            numbers.take(global.name.0, first, types.locations(global.ty));
        }
    }
    for global in &mut varyings {
        global
            .qualifiers
            .location
            .get_or_insert_with(|| numbers.number_for(global.name.0, types.locations(global.ty)));
    }
}

/// `loose` is the name of the type of the block of loose uniforms, if there is one.
fn assign_bindings(
    stages: &mut [(&Unit, Vec<Global>)],
    loose: Option<Symbol>,
    types: &Types,
    is_for_opengl: bool,
) {
    let element = |ty: Type| types.as_array(ty).map_or(ty, |array| array.element);
    // Blocks match by their own names, not by those of their instances.
    let key = |global: &Global| {
        types.as_struct(element(global.ty)).and_then(|block| block.name).unwrap_or(global.name).0
    };
    // On OpenGL each element of an array takes a binding.
    let count = |global: &Global| match types.as_array(global.ty).map(|array| array.length) {
        Some(length) if is_for_opengl => types.default_length(length).unwrap_or(1),
        _ => 1,
    };
    let mut resources = Vec::new();
    for (_, globals) in stages {
        for global in globals {
            if is_resource(global) {
                resources.push(global);
            }
        }
    }
    let mut sets = Sets::default();
    for global in &resources {
        if let Some(first) = global.qualifiers.binding {
            sets.get(global.qualifiers.set).take(key(global), first, count(global));
        }
    }
    // That block comes first, since only our own stage has declared it.
    if let Some(name) = loose {
        sets.get(0).number_for(name.0, 1);
    }
    for global in &mut resources {
        let (numbers, key, count) = (sets.get(global.qualifiers.set), key(global), count(global));
        global.qualifiers.binding.get_or_insert_with(|| numbers.number_for(key, count));
    }
}
