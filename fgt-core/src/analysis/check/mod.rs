//! The rules about declarations, stages, links, limits and targets.
//!
//! They are checked on the IR, so that every front end and every user of the builder gets them. A
//! module that is well typed and keeps them is valid for its target.

mod barriers;
mod bindings;
mod declarations;
mod features;
mod interface;
mod limits;
mod link;
mod modes;
mod opengl;
mod outputs;

pub use outputs::check_outputs;

use super::Uses;
use super::defaults::Defaults;
use crate::base::diagnostic::{Diagnostic, Report};
use crate::base::hash::{HashIndex, mix};
use crate::base::intern::Symbol;
use crate::base::stage::{Stage, Stages};
use crate::config::{Options, Target};
use crate::ir::{EntryPoint, Global, Module};
use crate::types::{Type, TypeKind};

/// Reports every rule that the module breaks.
pub fn check(module: &Module, uses: &Uses, options: &Options, report: &mut Report) {
    let (blocks, stages) = (HashIndex::default(), Default::default());
    let mut checker = Checker {
        module,
        uses,
        options,
        report,
        blocks,
        stages,
        footprints: Vec::new(),
        defaults: Defaults::default(),
        fitting: 0,
        has_barrier: false,
        refused: 0,
    };
    checker.declarations();
    let mut linkable = Vec::new();
    for (position, entry) in module.entry_points.iter().enumerate() {
        if checker.report.is_full() {
            return;
        }
        checker.register(position as u32);
        checker.modes(entry);
        checker.features(position);
        let refused = checker.refused;
        checker.interface(position);
        linkable.push(checker.refused == refused);
        checker.stage_limits(position);
        if let Target::OpenGl45 = options.target {
            checker.opengl(position);
        }
    }
    if module.language == crate::config::Language::Fgt {
        checker.bindings();
        checker.specialization_ids();
    }
    #[cfg(feature = "hlsl")]
    if module.language == crate::config::Language::Hlsl {
        checker.registers();
    }
    checker.accesses();
    // The entry points of a SPIR-V module or an HLSL file need not be for one pipeline.
    if module.entry_points.len() > 1
        && !matches!(
            module.language,
            crate::config::Language::Spirv | crate::config::Language::Hlsl
        )
    {
        checker.link(&linkable);
    }
    if checker.has_barrier && checker.report.errors == 0 {
        checker.barriers();
    }
}

struct Checker<'a> {
    module: &'a Module,
    uses: &'a Uses,
    options: &'a Options,
    report: &'a mut Report,
    /// Finds an entry point by its stage and name.
    blocks: HashIndex,
    /// The entry points of each stage.
    stages: [Vec<u32>; Stage::ALL.len()],
    /// The size and alignment of each struct that has been measured, by `Type::index`.
    footprints: Vec<(u64, u64)>,
    defaults: Defaults,
    /// The last producer that a consumer was found to fit, which the next is likely to fit too.
    fitting: u32,
    has_barrier: bool,
    /// How many diagnostics were made, repeated ones included.
    refused: usize,
}

impl<'a> Checker<'a> {
    /// Stages share declarations and functions, so one fault may be found many times.
    fn add(&mut self, new: Box<Diagnostic>) {
        self.refused += 1;
        let same =
            |old: &Diagnostic| old.primary.span == new.primary.span && old.message == new.message;
        if !self.report.list.iter().any(same) {
            self.report.add(new);
        }
    }

    fn name(&self, global: &Global) -> &'a str {
        self.module.names.text(global.name)
    }

    fn entry(&self, position: u32) -> &'a EntryPoint {
        &self.module.entry_points[position as usize]
    }

    /// The first entry point of `stage` that has this name, or lack of one.
    fn block(&self, stage: Stage, name: Option<Symbol>) -> Option<u32> {
        let same = |at| self.entry(at).stage == stage && self.entry(at).name == name;
        self.blocks.find(block_hash(stage, name), same)
    }

    fn title(&self, entry: &EntryPoint) -> String {
        title(self.module, entry)
    }

    /// The element of an array; any other type as it is.
    fn element(&self, ty: Type) -> Type {
        if let TypeKind::Array(array) = self.module.types.kind(ty) { array.element } else { ty }
    }
}

/// The start of a stage block as it is written: `compute_shader "blur"`.
fn title(module: &Module, entry: &EntryPoint) -> String {
    entry.stage.header(entry.name.map(|name| module.names.text(name)))
}

fn block_hash(stage: Stage, name: Option<Symbol>) -> u64 {
    mix(stage as u64 + 1, name.map_or(0, |name| (name.0 as u64 + 1) << 8))
}

/// "vertex shaders"
fn shaders(stage: Stage) -> String {
    shaders_of(Stages::of(&[stage]))
}

/// "task, mesh and compute shaders"
fn shaders_of(stages: Stages) -> String {
    let mut words = Vec::new();
    for stage in stages.iter() {
        words.push(match stage {
            Stage::TessControl => "tessellation control",
            Stage::TessEvaluation => "tessellation evaluation",
            Stage::RayGeneration => "ray generation",
            Stage::AnyHit => "any-hit",
            Stage::ClosestHit => "closest-hit",
            _ => stage.name(),
        });
    }
    listed(&words, ", ", " and ") + " shaders"
}

fn listed(words: &[&str], comma: &str, last_comma: &str) -> String {
    match words {
        [first @ .., last] if !first.is_empty() => first.join(comma) + last_comma + last,
        _ => words.concat(),
    }
}
