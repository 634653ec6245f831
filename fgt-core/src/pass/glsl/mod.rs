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

use super::edit::Editor;
use super::wgpu::{self, Rewrite};
use super::{Pass, Passes, non_uniform, schedule};
use crate::analysis::Uses;
use crate::analysis::reflect::Origin;
use crate::base::diagnostic::Fallible;
use crate::base::stage::{Stage, Stages};
use crate::config::{GlslVersion, Options};
use crate::ir::{FunctionId, Module};

/// The passes that make a shader easier to read. The others trade its variables, functions and
/// branches for temporaries, and every driver does their work anyway.
const TIDYING: &[Pass] = &[Pass::Fold, Pass::Simplify, Pass::Branches, Pass::DeadCode];

/// Readies a checked module for the GLSL back end, and says what each global was.
pub fn legalize(
    module: &mut Module,
    options: &Options,
    version: GlslVersion,
) -> Fallible<Vec<Origin>> {
    #[cfg(feature = "autodiff")]
    if options.limits.float_atomics == 0 || !version.is_vulkan() {
        wgpu::add_by_exchange(module)?;
    }
    if module.functions.iter().any(|function| schedule::must_inline(module, function)) {
        schedule::run(module, Passes::of(&[]))?;
    }
    if options.optimize {
        schedule::run(module, Passes::of(TIDYING))?;
    }
    non_uniform::non_uniform(module)?;
    let uses = Uses::new(module)?;
    let (functions, globals) = wgpu::reached(&uses);
    let mut origins = Vec::new();
    for global in &module.globals {
        let binding = global.qualifiers.binding.map(|binding| (global.qualifiers.set, binding));
        origins.push(Origin { name: Some(global.name), binding, ..Origin::default() });
    }

    let mut plan = vec![Rewrite::None; module.globals.len()];
    buffers::choose(module, &globals, version, &mut plan, &mut origins)?;
    interface::pixel_local(module, &globals, &options.glsl, version)?;
    interface::adapt(module, &uses, version, &mut plan);
    let has_plan = plan.iter().any(|rewrite| *rewrite != Rewrite::None);
    interface::fix_clip_space(module, &uses, &options.glsl);
    let (mut pairs, mut numbers) = (textures::Pairs::default(), interface::Instances::default());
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
            buffers::rewrite_as_planned(&mut editor, &plan, version)?;
        }
        buffers::rewrite(&mut editor, version)?;
        pairs.rewrite(&mut editor, version, &mut origins)?;
        if stages[id as usize].contains(Stage::TessControl) {
            interface::index_own_vertex(&mut editor);
        }
        if stages[id as usize].contains(Stage::Vertex) {
            numbers.rewrite(&mut editor, version);
        }
        control::rewrite(&mut editor, version);
        maths::rewrite(&mut editor, version);
        editor.finish();
    }
    if has_plan {
        wgpu::interface::add_copies(module, &uses, &plan);
    }
    arrays::rewrite(module, &uses, &functions, version)?;
    origins.resize(module.globals.len(), Origin::default());
    if let Some(base) = numbers.base {
        origins[base.0 as usize].is_base_instance = true;
    }
    if !version.is_vulkan() {
        textures::flatten_bindings(module, &origins, options.glsl.set_stride)?;
    }
    Ok(origins)
}
