//! The inputs and outputs of one stage: their types, qualifiers and locations.

use super::declarations::{INTERPOLATION, flag_name, stages_of};
use super::limits::limit;
use super::{Checker, shaders};
use crate::base::diagnostic::Fallible;
use crate::base::stage::Stage;
use crate::error;
use crate::ir::{EntryPoint, Flags, Global, Qualifiers};
use crate::types::{Length, Scalar, Space, Type, TypeKind};

/// Bounds the table of locations, whatever the limits say.
const MOST_LOCATIONS: u32 = 4096;

/// For each location, the variable and the scalar in each of its components.
type Locations<'a> = Vec<[Option<(&'a Global, Type)>; 4]>;

impl<'a> Checker<'a> {
    pub(super) fn interface(&mut self, position: usize) {
        let entry = self.entry(position as u32);
        // Inputs, outputs, and the outputs that are a second source for blending.
        let mut tables: [Locations; 3] = [Vec::new(), Vec::new(), Vec::new()];
        for used in &self.uses.entries[position].globals {
            let global = self.module.global(used.global);
            let table = match (global.space, global.qualifiers.index, global.builtin) {
                (Space::Input, _, None) => 0,
                (Space::Output, Some(1), None) => 2,
                (Space::Output, _, None) => 1,
                _ => continue,
            };
            if !stages_of(global).contains(entry.stage)
                || global.qualifiers.location.is_none()
                || self.declared_type(global).is_err()
            {
                // That has been reported. The stage cannot be linked.
                self.refused += 1;
                continue;
            }
            if let Err(error) = self.variable(entry, global, &mut tables[table]) {
                let shared = global.entry.is_none() && self.module.entry_points.len() > 1;
                self.add(if shared { error.related(entry.span, "in this stage") } else { error });
            }
            if self.report.is_full() {
                return;
            }
        }
    }

    fn variable(
        &self,
        entry: &EntryPoint,
        global: &'a Global,
        table: &mut Locations<'a>,
    ) -> Fallible<()> {
        self.stage_qualifiers(entry.stage, global)?;
        let ty = self.stage_type(entry, global)?;
        let Qualifiers { location, component, flags, .. } = global.qualifiers;
        let (first, limits) = (location.unwrap_or(0), &self.options.limits);
        if let Some(component) = component {
            self.component(global, ty, component)?;
        }
        let mut most = match (entry.stage, global.space, global.qualifiers.index) {
            (Stage::Vertex, Space::Input, _) => limit!(limits => max_vertex_input_locations),
            (_, _, Some(1)) => limit!(limits => max_dual_source_draw_buffers),
            (Stage::Fragment, Space::Output, _) => limit!(limits => max_draw_buffers),
            (Stage::Mesh, ..) => limit!(limits => max_mesh_output_locations),
            _ if flags.has(Flags::PATCH) => limit!(limits => max_patch_locations),
            _ => limit!(limits => max_varying_locations),
        };
        let mut next = first as u64;
        self.occupy(entry.stage, global, ty, &mut next, table)?;
        if next <= most.value as u64 && next <= MOST_LOCATIONS as u64 {
            return Ok(());
        }
        if next > MOST_LOCATIONS as u64 && (most.value > MOST_LOCATIONS || self.is_advisory(most)) {
            most.value = MOST_LOCATIONS;
        }
        let (name, last) = (self.name(global), most.value as i64 - 1);
        let error = error!(LimitExceeded, global.span, "`{name}` goes past location {last}")
            .label(&format!("it starts at location {first}"));
        Err(self.graded(most, most.explain(error)))
    }

    fn stage_qualifiers(&self, stage: Stage, global: &Global) -> Fallible<()> {
        let (given, is_output) = (&global.qualifiers, matches!(global.space, Space::Output));
        let common = INTERPOLATION.with(Flags::INVARIANT);
        let allowed = match (stage, is_output) {
            (Stage::Vertex, false) => Flags::NONE,
            (Stage::Fragment, true) => Flags::INVARIANT,
            (Stage::Fragment, false) => common.with(Flags::PER_PRIMITIVE).with(Flags::PER_VERTEX),
            (Stage::TessControl, true) | (Stage::TessEvaluation, false) => {
                common.with(Flags::PATCH)
            }
            (Stage::Mesh, _) => common.with(Flags::PER_PRIMITIVE),
            _ => common,
        };
        let (span, name, refused) =
            (global.span, self.name(global), Flags::ALL.without(allowed.with(Flags::RELAXED)));
        let modifier = match given {
            _ if given.flags.has(refused) => flag_name(given.flags, refused),
            Qualifiers { index: Some(_), .. } if stage != Stage::Fragment => "index",
            Qualifiers { stream: Some(_), .. } if stage != Stage::Geometry => "stream",
            Qualifiers { index: Some(index @ 2..), .. } => {
                let error = error!(InvalidModifier, span, "`{name}` has `index({index})`");
                return Err(error.note("blending has two sources, `index(0)` and `index(1)`"));
            }
            Qualifiers { stream: Some(stream), .. } => {
                let most = limit!(self.options.limits => max_geometry_streams);
                return most.check(*stream as u64 + 1, span, "this stage has", "vertex streams");
            }
            _ => return Ok(()),
        };
        let (side, stage) = (if is_output { "outputs" } else { "inputs" }, shaders(stage));
        let error =
            error!(InvalidModifier, span, "`{modifier}` does not apply to the {side} of {stage}");
        Err(error.note(match modifier {
            "patch" => "it is for what tessellation control gives tessellation evaluation",
            "per_primitive" => "it is for what a mesh shader gives a fragment shader",
            "per_vertex" => "it is for the inputs of fragment shaders",
            "index" => "it is for the outputs of fragment shaders",
            "stream" => "it is for the outputs of geometry shaders",
            _ => "it is for what passes from one stage to the next",
        }))
    }

    /// The type that takes up locations: for a variable with an element for each vertex, the element.
    fn stage_type(&self, entry: &EntryPoint, global: &Global) -> Fallible<Type> {
        let (types, flags) = (&self.module.types, global.qualifiers.flags);
        let array = types.as_array(global.ty);
        let is_open = array.is_some_and(|array| array.length == Length::Runtime);
        let (span, name) = (global.span, self.name(global));
        if is_open != entry.is_arrayed(global) {
            let element = self.module.type_name(self.element(global.ty));
            let (what, stage) = (self.kind_of(global), shaders(entry.stage));
            if is_open {
                return Err(error!(InvalidType, span, "`{name}` needs a fixed size")
                    .note(&format!("in {stage}, {what} like this has no element for each vertex"))
                    .help(&format!("write `{element}`, or `[{element}; N]`")));
            }
            let each = if flags.has(Flags::PER_PRIMITIVE) { "primitive" } else { "vertex" };
            let error = error!(InvalidType, span, "`{name}` needs an element for each {each}")
                .label(&format!("this is `{}`", self.module.type_name(global.ty)))
                .note(&format!("in {stage}, {what} is an array whose length the stage gives"));
            let can_be_patch = matches!(
                (entry.stage, global.space),
                (Stage::TessControl, Space::Output) | (Stage::TessEvaluation, _)
            );
            let or =
                if can_be_patch { ", or mark it `patch` to have one for the patch" } else { "" };
            return Err(error.help(&format!("write `[{element}]`{or}")));
        }
        let ty = if is_open { self.element(global.ty) } else { global.ty };
        let inner = self.innermost(ty);
        let (what, why) = match (entry.stage, global.space) {
            (Stage::Vertex, Space::Input) if !inner.is_numeric() => {
                ("a vertex input", "each attribute is an input of its own, not a field of a struct")
            }
            (Stage::Fragment, Space::Output)
                if !inner.is_scalar_or_vector() || width(inner) == 2 =>
            {
                ("a fragment output", "a colour is a scalar or vector, of 16 or 32 bits")
            }
            (Stage::Fragment, Space::Input)
                if flags.has(Flags::NOPERSPECTIVE)
                    && types.facts(ty).scalar_set
                        & !(1 << Scalar::F16 as u16 | 1 << Scalar::F32 as u16)
                        != 0 =>
            {
                (
                    "a `noperspective` input",
                    "integers and `f64` are flat: they are not interpolated",
                )
            }
            _ => return Ok(ty),
        };
        Err(self.unsuitable_type(global, what, why))
    }

    fn innermost(&self, mut ty: Type) -> Type {
        while let TypeKind::Array(array) = self.module.types.kind(ty) {
            ty = array.element;
        }
        ty
    }

    fn component(&self, global: &Global, ty: Type, component: u32) -> Fallible<()> {
        let element = self.element(ty);
        let why = if !element.is_scalar_or_vector() {
            "only a scalar, a vector or an array of them can share a location"
        } else if component as u64 + (element.rows() * width(element)) as u64 > 4 {
            "it must end within its location, whose components are 0 to 3"
        } else if !component.is_multiple_of(width(element)) {
            "a 64-bit value takes two components, and starts at 0 or 2"
        } else {
            return Ok(());
        };
        let ty = self.module.type_name(ty);
        Err(error!(InvalidModifier, global.span, "`component({component})` does not suit `{ty}`")
            .note(why))
    }

    /// Takes the locations from `next` on for a part of `global`, and stops once it is past the table.
    fn occupy(
        &self,
        stage: Stage,
        global: &'a Global,
        ty: Type,
        next: &mut u64,
        table: &mut Locations<'a>,
    ) -> Fallible<()> {
        let end = MOST_LOCATIONS as u64;
        if !ty.is_scalar_or_vector() {
            let (types, mut position) = (&self.module.types, 0);
            let count = types.as_array(ty).and_then(|array| types.default_length(array.length));
            while *next <= end
                && count != Some(position)
                && let Some(part) = self.module.types.part(ty, position)
            {
                self.occupy(stage, global, part, next, table)?;
                position += 1;
            }
            return Ok(());
        }
        let first = *next;
        let mut slot = global.qualifiers.component.unwrap_or(0);
        let mut slots = slot + ty.rows() * width(ty);
        // A column of a matrix or a field of a struct leaves no component for another variable.
        if ty != self.innermost(global.ty) {
            slots = slots.next_multiple_of(4);
        }
        *next += if slots > 4 { 2 } else { 1 };
        if *next > end {
            return Ok(());
        }
        while table.len() < *next as usize {
            table.push([None; 4]);
        }
        let table = table.as_mut_slice();
        while slot < slots {
            let location = first as usize + slot as usize / 4;
            let row = &mut table[location];
            if let Some(other) = row[slot as usize % 4] {
                return self.overlap(global, other.0, location, "");
            }
            if let [Some(other), ..]
            | [_, Some(other), ..]
            | [.., Some(other), _]
            | [.., Some(other)] = *row
                && !std::ptr::eq(other.0, global)
            {
                let (ours, theirs) = (global.qualifiers.flags, other.0.qualifiers.flags);
                let differing = ours.without(theirs).with(theirs.without(ours));
                // Integers are flat whether they say so or not.
                let moot = if ty.is_integer() { Flags::FLAT } else { Flags::NONE };
                let is_interpolated = stage == Stage::Fragment || !differing.has(INTERPOLATION);
                if other.1 != ty.component() {
                    return self.overlap(global, other.0, location, "have the same scalar type");
                }
                if is_interpolated
                    && differing.without(moot.with(Flags::INVARIANT).with(Flags::RELAXED))
                        != Flags::NONE
                {
                    return self.overlap(global, other.0, location, "have the same qualifiers");
                }
            }
            row[slot as usize % 4] = Some((global, ty.component()));
            slot += 1;
        }
        Ok(())
    }

    fn overlap(&self, new: &Global, old: &Global, location: usize, rule: &str) -> Fallible<()> {
        let (name, other) = (self.name(new), self.name(old));
        let start = old.qualifiers.location.unwrap_or(0);
        let ty = self.module.type_name(old.ty);
        let words = if start as usize == location {
            format!("`{other}` is here too")
        } else {
            format!("`{other}` starts at location {start}, and a `{ty}` takes more than one")
        };
        let error =
            error!(LocationConflict, new.span, "`{name}` and `{other}` share location {location}")
                .related(old.span, &words);
        Err(match rule {
            "" => error.help("give one of them another `location`"),
            _ => error.note(&format!("variables in the components of one location must {rule}")),
        })
    }
}

/// How many components of a location one scalar of this type takes.
pub(super) fn width(ty: Type) -> u32 {
    if matches!(ty.component(), Type::I64 | Type::U64 | Type::F64) { 2 } else { 1 }
}
