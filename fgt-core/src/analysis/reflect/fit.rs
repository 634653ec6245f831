//! Whether the shaders of a new compile can replace those of an old one.

use super::{Block, Constants, EntryPoint, Flags, Reflection, Resource, Varying};
use crate::base::stage::{Stage, Stages};

/// Why new shaders cannot simply replace old ones. See [`Reflection::fits`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Misfit {
    /// One line for each difference, such as "the device now needs `shaderInt64`".
    pub reasons: Vec<String>,
}

impl std::fmt::Display for Misfit {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.write_str(&self.reasons.join("\n"))
    }
}

impl std::error::Error for Misfit {}

impl Reflection {
    /// Whether these shaders work with all that the host made for `old`: the device, the pipeline
    /// layout, the descriptor sets, the contents of buffers, the vertex buffers, the attachments and
    /// the sizes of dispatches. Only the pipeline itself must then be made again.
    ///
    /// They may use less than `old` did. A field or struct that is renamed counts as changed.
    ///
    /// # Errors
    ///
    /// Each difference that the host would have to follow.
    pub fn fits(&self, old: &Reflection) -> Result<(), Misfit> {
        let mut pair = Pair { new: self, old, reasons: Vec::new() };
        if self.target != old.target {
            pair.reasons.push(format!("the target is now {}", self.target));
        }
        for resource in &self.resources {
            pair.resource(resource);
        }
        pair.constants(&self.push_constants, &old.push_constants);
        pair.constants(&self.shader_records, &old.shader_records);
        if !self.pointees.iter().all(|new| old.pointees.iter().any(|old| pair.same(new, old))) {
            pair.reasons.push("the data behind an address has changed".into());
        }
        pair.entry_points();
        for new in &self.spec_constants {
            let differs = |old: &super::SpecConstant| match old.id == new.id {
                true => old.scalar != new.scalar || old.name != new.name,
                false => {
                    old.name == new.name && !self.spec_constants.iter().any(|it| it.id == old.id)
                }
            };
            if old.spec_constants.iter().any(differs) {
                pair.reasons.push(format!("the id or type of `{}` has changed", new.name));
            }
        }
        for needed in self.features.iter().chain(&self.extensions) {
            if !old.features.contains(needed) && !old.extensions.contains(needed) {
                pair.reasons.push(format!("the device now needs `{needed}`"));
            }
        }
        if pair.reasons.is_empty() { Ok(()) } else { Err(Misfit { reasons: pair.reasons }) }
    }
}

struct Pair<'a> {
    new: &'a Reflection,
    old: &'a Reflection,
    reasons: Vec<String>,
}

impl Pair<'_> {
    fn same(&self, new: &Block, old: &Block) -> bool {
        new.offset == old.offset
            && new.ty.fingerprint(&self.new.structs) == old.ty.fingerprint(&self.old.structs)
    }

    fn resource(&mut self, new: &Resource) {
        let (name, set, binding) = (&new.name, new.set, new.binding);
        let read_only = |resource: &Resource| resource.qualifiers.flags.has(Flags::READONLY);
        let (mut visible, mut change) = (Stages::NONE, "is new");
        for old in self.old.resources.iter().filter(|old| old.set == set && old.binding == binding)
        {
            // Two resources that trade places would each be given the other's data.
            let has_moved =
                old.name != *name && self.old.resources.iter().any(|it| it.name == *name);
            match (&new.block, &old.block) {
                _ if has_moved => {}
                _ if old.kind != new.kind || old.count != new.count => {
                    change = "has changed its kind or count"
                }
                (Some(new), Some(old)) if !self.same(new, old) => change = "holds other data",
                (None, _) if old.type_name != new.type_name => change = "has changed its type",
                _ if old.qualifiers.format != new.qualifiers.format
                    || old.qualifiers.input_attachment_index
                        != new.qualifiers.input_attachment_index
                    || read_only(old) != read_only(new) =>
                {
                    change = "has changed its format or access";
                }
                _ => (visible, change) = (visible.union(old.stages), "is used by another stage"),
            }
        }
        if new.stages.intersection(visible) != new.stages {
            self.reasons.push(format!("`{name}` {change} at set {set}, binding {binding}"));
        }
    }

    fn constants(&mut self, all_new: &[Constants], all_old: &[Constants]) {
        for new in all_new {
            let mut visible = Stages::NONE;
            for old in all_old.iter().filter(|old| self.same(&new.block, &old.block)) {
                visible = visible.union(old.stages);
            }
            if new.stages.intersection(visible) != new.stages {
                self.reasons.push(format!("the data or the stages of `{}` have changed", new.name));
            }
        }
    }

    fn entry_points(&mut self) {
        let (all_new, all_old) = (&self.new.entry_points, &self.old.entry_points);
        let is_same = |a: &EntryPoint, b: &EntryPoint| a.stage == b.stage && a.name == b.name;
        for old in all_old.iter().filter(|old| !all_new.iter().any(|new| is_same(new, old))) {
            self.reasons.push(format!("{} is gone", describe(old)));
        }
        for new in all_new {
            let Some(old) = all_old.iter().find(|old| is_same(new, old)) else {
                self.reasons.push(format!("{} is new", describe(new)));
                continue;
            };
            if new.workgroup_size != old.workgroup_size {
                self.reasons.push(format!("the workgroup size of {} has changed", describe(new)));
            }
            // What passes between the stages of this file is no business of the host's.
            let has_stage = |test: &dyn Fn(u8) -> bool| {
                all_new.iter().any(|other| other.stage != Stage::Compute && test(other.stage as u8))
            };
            if !has_stage(&|other| other < new.stage as u8) {
                self.varyings(&new.inputs, &old.inputs, "is new, or has changed");
            }
            if new.stage == Stage::Fragment {
                self.varyings(&new.outputs, &old.outputs, "is new, or has changed");
            } else if !has_stage(&|other| other > new.stage as u8) {
                let (new_file, old_file) = (self.new, self.old);
                (self.new, self.old) = (old_file, new_file);
                self.varyings(&old.outputs, &new.outputs, "is gone, or has changed");
                (self.new, self.old) = (new_file, old_file);
            }
        }
    }

    /// Each of `needed`, which belong to `self.new`, must be among `given`.
    fn varyings(&mut self, needed: &[Varying], given: &[Varying], change: &str) {
        let key = |varying: &Varying, file: &Reflection| {
            let (component, index) = (varying.qualifiers.component, varying.qualifiers.index);
            let place = [varying.location, component.unwrap_or(0), index.unwrap_or(0)];
            (place, varying.ty.fingerprint(&file.structs))
        };
        for varying in needed {
            let fits = |other: &Varying| key(other, self.old) == key(varying, self.new);
            let has_moved = |other: &Varying| other.name == varying.name && !fits(other);
            if !given.iter().any(fits) || given.iter().any(has_moved) {
                let Varying { name, location, .. } = varying;
                self.reasons.push(format!("`{name}` at location {location} {change}"));
            }
        }
    }
}

fn describe(entry: &EntryPoint) -> String {
    entry.stage.describe(entry.name.as_deref())
}
