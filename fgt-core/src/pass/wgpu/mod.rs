//! Legalises a module for wgpu, which reads SPIR-V through naga and writes it again as SPIR-V, MSL,
//! HLSL, GLSL or WGSL.
//!
//! What naga refuses or misreads is rewritten if it can be, and is otherwise an error that says
//! what to write. Only what the entry points reach is looked at.

mod control;
mod images;
mod maths;
mod memory;
mod refuse;

use super::edit::Editor;
use super::lower::{Rewrite, reached, varyings, words};
use super::relayout::relayout;
use crate::analysis::Uses;
use crate::base::diagnostic::{Diagnostic, Fallible, Report};
use crate::base::source::Span;
use crate::error;
use crate::ir::{FunctionId, Module};

/// The module means nothing if refusals were reported.
pub fn legalize(module: &mut Module, report: &mut Report) -> Fallible<()> {
    let uses = Uses::new(module)?;
    let (functions, globals) = reached(&uses);
    refuse::check(module, &uses, &functions, &globals, report);

    #[cfg(feature = "ir-extensions")]
    refuse::specialized_lengths(module)?;
    if report.errors > 0 {
        return Ok(());
    }
    let mut plan = vec![Rewrite::None; module.globals.len()];
    images::split_samplers(module, &globals, &mut plan)?;
    let foreign = memory::choose(module, &uses, &globals, &mut plan, report)?;
    if report.errors > 0 {
        return Ok(());
    }
    varyings::match_interpolation(module, &uses);
    let mut composites = globals.clone();
    composites.retain(|&id| !module.globals[id as usize].ty.is_scalar_or_vector());
    varyings::split(module, &composites, &mut plan);
    plan.resize(module.globals.len(), Rewrite::None);
    for &id in &functions {
        let mut editor = Editor::new(module, FunctionId(id));
        images::rewrite(&mut editor, &plan);
        if let Err(refusal) = words::rewrite(&mut editor, &plan, "`wgpu`") {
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
    varyings::add_copies(module, &uses, &plan);
    relayout(module)?;
    memory::forget(module, &foreign);
    Ok(())
}

fn lacks(span: Span, what: &str, help: &str) -> Box<Diagnostic> {
    error!(UnsupportedByTarget, span, "`wgpu` does not have {what}").help(help)
}
