//! The rule of `.fgt`, and of no other language, that every output is assigned.
//!
//! An assignment in a branch that a constant turned off counts, so a `define` cannot break the rule.

use super::declarations::stages_of;
use super::title;
use crate::analysis::{Usage, Uses};
use crate::base::diagnostic::Report;
use crate::base::mapped::Mapped;
use crate::base::stage::Stage;
use crate::error;
use crate::ir::{EntryPoint, Module, Op, Value};
use crate::types::Space;

const ADVICE: &str = "assign it, or remove it";

/// For a module straight from its source: IR text has lost the branches that were turned off.
pub fn check_outputs(module: &Module, uses: &Uses, report: &mut Report) {
    // A library's outputs are for the files that import it.
    let mut is_used = vec![uses.entries.is_empty(); module.globals.len()];
    for (entry, reached) in module.entry_points.paired(&uses.entries) {
        let (mut globals, mut assigned) = (reached.globals.as_slice(), None);
        while let [used, rest @ ..] = globals {
            globals = rest;
            let (global, id) = (module.global(used.global), used.global.0 as usize);
            let (Space::Output, None) = (global.space, global.builtin) else { continue };
            is_used[id] = true;
            if used.usage.has(Usage::WRITE)
                || !stages_of(global).contains(entry.stage)
                || assigned.get_or_insert_with(|| assigned_by(module, std::slice::from_ref(entry)))
                    [id]
            {
                continue;
            }
            let (span, name) = (global.span, module.names.text(global.name));
            if global.entry.is_some() {
                let error = error!(UnassignedOutput, span, "the output `{name}` is never assigned");
                report.add(error.help(ADVICE));
            } else if used.usage.has(Usage::READ) {
                let title = title(module, entry);
                let error = error!(UnassignedOutput, span, "`{title}` reads the output `{name}`")
                    .label("it never assigns this")
                    .related(entry.span, "in this stage")
                    .note("each stage has outputs of its own")
                    .help(&format!(
                        "to get an earlier stage's value, write `in {name}` in the block"
                    ));
                report.add(error);
            }
        }
    }
    let mut assigned = None;
    for (id, global) in module.globals.iter().enumerate() {
        if let (Space::Output, None) = (global.space, global.builtin)
            && !is_used[id]
            && !assigned.get_or_insert_with(|| assigned_by(module, &module.entry_points))[id]
        {
            let name = module.names.text(global.name);
            let error =
                error!(UnassignedOutput, global.span, "no stage assigns the output `{name}`");
            report.add(error.help(ADVICE));
        }
    }
    if report.errors == 0 {
        check_position(module, uses, report);
    }
}

/// Warns of a vertex stage that feeds the file's fragment stage, and so draws nothing, with no position.
fn check_position(module: &Module, uses: &Uses, report: &mut Report) {
    let mut is_drawn = false;
    for entry in &module.entry_points {
        match entry.stage {
            Stage::Fragment => is_drawn = true,
            Stage::TessEvaluation | Stage::Geometry => return,
            _ => {}
        }
    }
    'entries: for (entry, reached) in module.entry_points.paired(&uses.entries) {
        let (Stage::Vertex, true) = (entry.stage, is_drawn) else { continue };
        for used in &reached.globals {
            if let Some(variable) = module.global(used.global).builtin
                && variable.name() == "gl_position"
                && used.usage.has(Usage::WRITE)
            {
                continue 'entries;
            }
        }
        let error = error!(UnassignedOutput, entry.span, "this stage never assigns `gl_position`");
        report.add(error.note("without a position, nothing is drawn").warning());
    }
}

/// For each global, whether these entry points store to it. This looks at every instruction that the
/// builder made, so also at those that no region holds.
fn assigned_by(module: &Module, entries: &[EntryPoint]) -> Vec<bool> {
    let (mut assigned, mut is_seen) =
        (vec![false; module.globals.len()], vec![false; module.functions.len()]);
    let mut pending: Vec<_> = entries.mapped(|entry| entry.function);
    while let Some(id) = pending.pop() {
        let function = module.function(id);
        for inst in &function.insts {
            match inst.op {
                Op::Call(callee) if !std::mem::replace(&mut is_seen[callee.0 as usize], true) => {
                    pending.push(callee);
                }
                Op::Store
                    if let Value::Global(global) = function.root(function.operand(inst, 0)) =>
                {
                    assigned[global.0 as usize] = true;
                }
                _ => {}
            }
        }
    }
    assigned
}
