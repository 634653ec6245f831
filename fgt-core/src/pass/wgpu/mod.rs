//! Legalises a module for wgpu, which reads SPIR-V through naga and writes it again as SPIR-V, MSL,
//! HLSL, GLSL or WGSL.
//!
//! What naga refuses or misreads is rewritten if it can be, and is otherwise an error that says
//! what to write. Only what the entry points reach is looked at.

mod control;
#[cfg(feature = "autodiff")]
mod exchange;
mod images;
pub(super) mod interface;
pub(super) mod maths;
pub(super) mod memory;
mod refuse;

#[cfg(feature = "autodiff")]
pub use exchange::add_by_exchange;

use super::edit::Editor;
use super::relayout::relayout;
use crate::analysis::Uses;
use crate::base::diagnostic::{Diagnostic, Fallible, Report};
use crate::base::sort::sort;
use crate::base::source::Span;
use crate::error;
use crate::ir::{FunctionId, Global, GlobalId, Module, Value};
use crate::types::{Array, Length, Type, TypeKind, Types};

/// The module means nothing if refusals were reported.
pub fn legalize(module: &mut Module, report: &mut Report) -> Fallible<()> {
    let uses = Uses::new(module)?;
    let (functions, globals) = reached(&uses);
    refuse::check(module, &uses, &functions, &globals, report);

    #[cfg(feature = "ir-extensions")]
    if let Some(entry) =
        module.entry_points.first().filter(|_| !module.types.default_lengths.is_empty())
        && (Type::FIRST_IN_TABLE..module.types.index_bound())
            .map(|index| module.types.at(index))
            .any(|ty| {
                module.types.facts(ty).is_uncounted
                    && !module.globals.iter().any(|global| {
                        global.ty == ty && global.space == crate::types::Space::Workgroup
                    })
            })
    {
        return Err(lacks(
            entry.span,
            "specialized lengths outside shared memory",
            "give the array a fixed length",
        ));
    }

    if report.errors > 0 {
        return Ok(());
    }
    let mut plan = vec![Rewrite::None; module.globals.len()];
    images::split_samplers(module, &globals, &mut plan)?;
    let foreign = memory::choose(module, &uses, &globals, &mut plan, report)?;
    if report.errors > 0 {
        return Ok(());
    }
    interface::match_interpolation(module, &uses);
    interface::split(module, &globals, &mut plan);
    plan.resize(module.globals.len(), Rewrite::None);
    for &id in &functions {
        let mut editor = Editor::new(module, FunctionId(id));
        images::rewrite(&mut editor, &plan);
        if let Err(refusal) = memory::rewrite(&mut editor, &plan) {
            report.add(refusal);
            continue;
        }
        maths::rewrite(&mut editor);
        control::rewrite(&mut editor);
        editor.finish();
    }
    if report.errors > 0 {
        return Ok(());
    }
    interface::add_copies(module, &uses, &plan);
    relayout(module)?;
    memory::forget(module, &foreign);
    Ok(())
}

/// The numbers of the functions and of the globals that some entry point reaches, in order.
pub(super) fn reached(uses: &Uses) -> (Vec<u32>, Vec<u32>) {
    let (mut functions, mut globals) = (Vec::new(), Vec::new());
    for entry in &uses.entries {
        functions.extend(entry.functions.iter().map(|function| function.0));
        globals.extend(entry.globals.iter().map(|used| used.global.0));
    }
    for ids in [&mut functions, &mut globals] {
        sort(ids);
        ids.dedup();
    }
    (functions, globals)
}

/// What becomes of a global, and so of the instructions that reach it.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Rewrite {
    None,
    /// It was a combined sampler. It is now the texture, and this is the sampler.
    Sampler(GlobalId),
    /// Atomic operations reach it, and naga cannot load or store whole what holds their places.
    Atomic,
    /// Its bytes are reached as words, in this variable.
    Words(GlobalId),
    /// It was an input or output, and is now a private copy of the variables from this one on.
    Copy(GlobalId),
}

fn rewrite_of(editor: &Editor, plan: &[Rewrite], pointer: Value) -> Rewrite {
    match editor.function.root(pointer) {
        Value::Global(global) => plan[global.0 as usize],
        _ => Rewrite::None,
    }
}

fn lacks(span: Span, what: &str, help: &str) -> Box<Diagnostic> {
    error!(UnsupportedByTarget, span, "`wgpu` does not have {what}").help(help)
}

pub(super) fn add_global(module: &mut Module, global: Global) -> GlobalId {
    module.globals.push(global);
    GlobalId(module.globals.len() as u32 - 1)
}

/// `ty` as an array like `outer`, if that is one.
pub(super) fn arrayed_as(types: &mut Types, outer: Type, ty: Type, span: Span) -> Fallible<Type> {
    match types.as_array(outer) {
        Some(array) => types.array(Array { element: ty, ..array }, span),
        None => Ok(ty),
    }
}

/// The kind of `ty`, or of its elements if it is an array.
pub(super) fn element_kind(types: &Types, ty: Type) -> &TypeKind {
    types.kind(types.as_array(ty).map_or(ty, |array| array.element))
}

fn has_specialized_length(types: &Types, ty: Type) -> bool {
    types.as_array(ty).is_some_and(|array| {
        matches!(array.length, Length::Specialized(_))
            || has_specialized_length(types, array.element)
    })
}
