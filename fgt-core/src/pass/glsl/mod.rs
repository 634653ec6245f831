//! Legalises a module for a version of GLSL.
//!
//! What the version lacks is rewritten if that keeps its meaning. The back end refuses the rest,
//! where it is used. `Op::Relayout` stays: GLSL has one type for a struct under every layout.

mod arrays;
mod bits;
mod buffers;
mod control;
mod interface;
mod maths;
mod textures;
mod tidy;

use super::edit::Editor;
use super::lower::{self, Rewrite};
use super::{Passes, non_uniform, schedule};
use crate::analysis::Uses;
use crate::analysis::reflect::{GlslKind, Origin};
use crate::base::diagnostic::Fallible;
use crate::base::stage::{Stage, Stages};
use crate::config::{GlslVersion, Language, Options};
use crate::ir::{FunctionId, Module};

/// What `legalize` has done.
pub struct Legalized {
    /// What each global was.
    pub origins: Vec<Origin>,
    /// Whether it has done more than name values, give bindings and put combined samplers in the place
    /// of separate ones.
    pub is_rewritten: bool,
}

/// Readies a checked module for the GLSL back end, and keeps its `uses` true.
pub fn legalize(
    module: &mut Module,
    uses: &mut Uses,
    options: &Options,
    version: GlslVersion,
) -> Fallible<Legalized> {
    let is_prepared = prepare(module, uses, options, version)?;
    let (size, mut paired, mut added_by_pairs) = (instruction_count(module), Vec::new(), 0);
    let (functions, globals) = lower::reached(uses);
    let mut origins = Vec::with_capacity(2 * module.globals.len());
    for global in &module.globals {
        let binding = global.qualifiers.binding.map(|binding| (global.qualifiers.set, binding));
        origins.push(Origin { name: Some(global.name), binding, ..Origin::default() });
    }

    let mut plan = vec![Rewrite::None; module.globals.len()];
    buffers::loosen(module, version, &mut origins);
    buffers::choose(module, &globals, version, &mut plan, &mut origins)?;
    interface::pixel_local(module, &globals, &options.glsl, version)?;
    interface::adapt(module, uses, version, &mut plan);
    let has_plan = plan.iter().any(|rewrite| *rewrite != Rewrite::None);
    interface::fix_clip_space(module, uses, &options.glsl);
    let (mut pairs, mut numbers) = (textures::Pairs::default(), interface::Bases::default());
    let has_relaxed = maths::has_relaxed(module);
    let mut stages = vec![Stages::NONE; module.functions.len()];
    for (entry, used) in module.entry_points.iter().zip(&uses.entries) {
        for id in &used.functions {
            stages[id.0 as usize] = stages[id.0 as usize].union(Stages::of(&[entry.stage]));
        }
    }
    for &id in &functions {
        let mut editor = Editor::new(module, FunctionId(id));
        if has_plan {
            plan.resize(editor.module.globals.len(), Rewrite::None);
            lower::words::rewrite(&mut editor, &plan, &format!("GLSL `{version}`"))?;
        }
        buffers::rewrite(&mut editor, version)?;
        let before = editor.function.insts.len();
        if pairs.rewrite(&mut editor, version, &mut origins)? {
            paired.push(FunctionId(id));
            added_by_pairs += editor.function.insts.len() - before;
        }
        if stages[id as usize].contains(Stage::TessControl) {
            interface::index_own_vertex(&mut editor);
        }
        if stages[id as usize].contains(Stage::Vertex) {
            numbers.rewrite(&mut editor, version);
        }
        control::rewrite(&mut editor, version);
        maths::rewrite(&mut editor, version, has_relaxed);
        editor.finish();
    }
    if has_plan {
        lower::varyings::add_copies(module, uses, &plan);
    }
    arrays::rewrite(module, uses, &functions, version)?;
    origins.resize(module.globals.len(), Origin::default());
    for (base, kind) in
        [(numbers.instance, GlslKind::BaseInstance), (numbers.vertex, GlslKind::BaseVertex)]
    {
        if let Some(base) = base {
            origins[base.0 as usize].base = Some(kind);
        }
    }
    let is_changed = has_plan
        || !options.glsl.pixel_local.is_empty()
        || instruction_count(module) != size + added_by_pairs;
    if is_changed {
        *uses = Uses::new(module)?;
    } else if !paired.is_empty() {
        uses.refresh(module, &paired)?;
    }
    if !version.is_vulkan() {
        textures::flatten_bindings(module, uses, &origins, options.glsl.set_stride);
    }
    Ok(Legalized { origins, is_rewritten: is_prepared || is_changed })
}

/// Runs the passes that GLSL shares with SPIR-V, and tells whether they have changed any code.
fn prepare(
    module: &mut Module,
    uses: &mut Uses,
    options: &Options,
    #[cfg_attr(not(feature = "autodiff"), allow(unused_variables, reason = "for derivatives"))]
    version: GlslVersion,
) -> Fallible<bool> {
    let size = instruction_count(module);
    #[cfg(feature = "autodiff")]
    if options.limits.float_atomics == 0 || !version.is_vulkan() {
        lower::add_by_exchange(module)?;
    }
    let must_inline = module.functions.iter().any(|it| schedule::must_inline(module, it));
    if must_inline {
        schedule::run(module, Passes::of(&[]))?;
    }
    let is_tidied = options.optimize && tidy::tidy(module)?;
    // OpenGL has no mark for an index that varies. SPIR-V promises of any without one that it does not.
    if version.is_vulkan() || module.language != Language::Spirv {
        non_uniform::non_uniform(module)?;
    }
    let is_changed = must_inline || is_tidied || instruction_count(module) != size;
    if is_changed {
        *uses = Uses::new(module)?;
    }
    Ok(is_changed)
}

/// An `Editor` leaves what it replaces as garbage, so each rewrite adds to this.
fn instruction_count(module: &Module) -> usize {
    module.functions.iter().map(|function| function.insts.len()).sum()
}
