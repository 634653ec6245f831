//! Decides what is inlined, and takes each function through the passes.
//!
//! A function that every entry point calls from at most one place is not improved by itself: its
//! caller reads it in place, so a chain of any length is copied once. Any other is improved first,
//! callees before callers, and is then copied only if it has come out small. So, apart from what
//! SPIR-V requires, inlining adds at most a constant for each call.

use super::merges::pin_costly_variables;
use super::privates::{Fate, localize};
use super::rebuild::{Effort, Tables, rebuild};
use super::single_exit::{Outcome, single_exit};
use super::survey::{Policy, Survey};
use super::sweep::sweep;
use super::{Pass, Passes};
use crate::analysis::Uses;
use crate::base::code::Code;
use crate::base::diagnostic::{Diagnostic, Fallible};
use crate::base::hash::{HashIndex, mix};
use crate::base::limit;
use crate::base::mapped::Mapped;
use crate::ir::{Function, FunctionId, InstId, Module, Op, RegionId};
use crate::types::Space;

/// The most times that one function is walked in a row.
const ROUNDS: u32 = 3;

/// No larger function is copied to several places by choice.
const SMALL: u64 = 48;

/// How many instructions a function may add by standing in all its callers.
const GROWTH: u64 = 16;

/// Stands for the number of calls of a function that must stay.
const ROOT: u64 = u64::MAX;

struct Schedule<'a> {
    module: &'a mut Module,
    /// The module's, taken out while the constants change.
    functions: Vec<Function>,
    surveys: Vec<Survey>,
    tables: Tables,
    passes: Passes,
    /// How many more instructions required inlining may make.
    budget: u64,
}

/// Whether a parameter is a texture, a sampler, a ray query or the like, or there are more than
/// SPIR-V allows, as a derivative may have.
pub fn must_inline(module: &Module, function: &Function) -> bool {
    let mut parameters = function.parameters.as_slice();
    while let [parameter, rest @ ..] = parameters {
        let ty = function.inst(*parameter).ty;
        if !ty.is_numeric() && module.types.facts(ty).is_opaque {
            return true;
        }
        parameters = rest;
    }
    function.parameters.len() > limit::PARAMETERS
}

/// Runs `passes` and the inlining that is required, and removes the functions that nothing calls.
pub fn run(module: &mut Module, passes: Passes) -> Fallible<()> {
    let mut uses = Uses::new(module)?;
    let calls = count_calls(module, &uses);
    let tables = Tables::new(module, &uses);
    let order = std::mem::take(&mut uses.order);
    drop(uses);
    let functions = std::mem::take(&mut module.functions);
    let (mut surveys, mut budget) =
        (Vec::with_capacity(functions.len()), limit::INLINED_INSTRUCTIONS);
    for function in &functions {
        surveys.push(Survey::default());
        budget += function.insts.len() as u64;
    }
    let mut schedule = Schedule { module, functions, surveys, tables, passes, budget };
    let outcome = schedule.improve_all(&order, &calls);
    if outcome.is_ok() && passes.has(Pass::Privates) {
        schedule.promote_privates()?;
    }
    schedule.module.functions = schedule.functions;
    remove_unused(module, &outcome?);
    Ok(())
}

/// Optimises `roots` and what they call among the functions from `first` on, and empties the rest of
/// those. No `if` becomes a select, so that a derivative can still tell what was not computed.
#[cfg(feature = "autodiff")]
pub fn improve_from(module: &mut Module, first: usize, roots: &[FunctionId]) -> Fallible<()> {
    let uses = Uses::new(module)?;
    let mut calls = vec![0; module.functions.len()];
    for root in roots {
        calls[root.0 as usize] = ROOT;
    }
    let mut order = uses.order.clone();
    order.retain(|id| id.0 as usize >= first);
    for &caller in order.iter().rev() {
        if calls[caller.0 as usize] == 0 {
            continue;
        }
        for &(callee, _) in &uses.function(caller).calls {
            let (count, stays) =
                (&mut calls[callee.0 as usize], must_inline(module, module.function(callee)));
            *count = if stays { ROOT } else { count.saturating_add(1) };
        }
    }
    let empty_unless = |functions: &mut [Function], is_kept: &dyn Fn(usize) -> bool| {
        for (at, function) in functions.iter_mut().enumerate().skip(first) {
            if !is_kept(at) {
                *function = Function::new(function.name, function.result, function.span);
            }
        }
    };
    let passes = Passes::of(Pass::ALL).without(Pass::Select);
    let (tables, mut functions) =
        (Tables::new(module, &uses), std::mem::take(&mut module.functions));
    drop(uses);
    empty_unless(&mut functions, &|at| calls[at] > 0);
    let surveys = functions.iter().map(|_| Survey::default()).collect();
    let mut schedule = Schedule { module, functions, surveys, tables, passes, budget: 0 };
    let outcome = schedule.improve_all(&order, &calls);
    schedule.module.functions = schedule.functions;
    outcome.map(|is_needed| empty_unless(&mut module.functions, &|at| is_needed[at]))
}

/// Runs `passes` on the functions that are `chosen`, by `FunctionId`. Nothing is inlined or removed.
#[cfg(feature = "glsl-out")]
pub fn improve_chosen(module: &mut Module, chosen: &[bool], passes: Passes) -> Fallible<()> {
    let uses = Uses::new(module)?;
    let (tables, functions) = (Tables::new(module, &uses), std::mem::take(&mut module.functions));
    let surveys = functions.iter().map(|_| Survey::default()).collect();
    let mut schedule = Schedule { module, functions, surveys, tables, passes, budget: 0 };
    for &id in &uses.order {
        schedule.survey(id, false);
        if chosen[id.0 as usize] {
            schedule.improve(id, passes);
        }
    }
    schedule.module.functions = schedule.functions;
    Ok(())
}

/// For each function, the most places that call it within what one entry point reaches.
fn count_calls(module: &Module, uses: &Uses) -> Vec<u64> {
    let mut most = vec![0; module.functions.len()];
    let mut counts = most.clone();
    let mut count = |functions: &[FunctionId]| {
        for &caller in functions {
            for call in &uses.function(caller).calls {
                counts[call.0.0 as usize] += 1;
            }
        }
        for &FunctionId(id) in functions {
            let count = std::mem::take(&mut counts[id as usize]);
            most[id as usize] = most[id as usize].max(if count == 0 { ROOT } else { count });
        }
    };
    for entry in &uses.entries {
        count(&entry.functions);
    }
    // A library keeps whatever none of its own functions calls.
    if uses.entries.is_empty() {
        count(&uses.order);
    }
    most
}

impl Schedule<'_> {
    /// Returns whether each function is still needed.
    fn improve_all(&mut self, order: &[FunctionId], calls: &[u64]) -> Fallible<Vec<bool>> {
        let mut is_done = vec![false; calls.len()];
        for &id in order {
            if calls[id.0 as usize] > 0 {
                is_done[id.0 as usize] = self.prepare(id, calls[id.0 as usize])?;
            }
        }
        // Callers first, so that nothing changes a function that is still to be inlined.
        let (mut is_needed, mut found) = (vec![false; calls.len()], Vec::new());
        for &id in order.iter().rev() {
            let at = id.0 as usize;
            is_needed[at] |= calls[at] == ROOT;
            if !is_needed[at] {
                continue;
            }
            if !is_done[at] {
                self.check_size(id)?;
                self.improve(id, self.passes);
            }
            found.clear();
            find_calls(&self.functions[at], Function::BODY, &mut found);
            for &(_, callee) in &found {
                is_needed[callee.0 as usize] = true;
            }
        }
        Ok(is_needed)
    }

    /// Decides whether a function is inlined, and readies it for its callers. Tells whether it is
    /// now in its final form.
    fn prepare(&mut self, id: FunctionId, calls: u64) -> Fallible<bool> {
        let (at, is_inlining) = (id.0 as usize, self.passes.has(Pass::Inline));
        let is_required = must_inline(self.module, &self.functions[at]) && calls != ROOT;
        if is_required || is_inlining && (calls == 1 || self.functions[at].prefers_inlining) {
            let outcome =
                single_exit(&mut self.functions[at], &mut self.module.constants, is_required);
            self.functions[at].shrink();
            self.survey(id, is_inlining);
            self.surveys[at].policy = match outcome {
                Outcome::TooDeep => Policy::Never,
                _ if is_required => Policy::Required,
                _ => Policy::Always,
            };
            self.check_nesting(id)?;
            return Ok(false);
        }
        self.survey(id, is_inlining);
        self.check_nesting(id)?;
        if calls == ROOT || !is_inlining {
            return Ok(false);
        }
        self.improve(id, self.passes);
        self.survey(id, false);
        // Each copy would have its own variables.
        let function = &self.functions[at];
        let scalars = |&local: &InstId| self.module.types.facts(function.inst(local).ty).scalars;
        let size = self.surveys[at].size + function.locals.iter().map(scalars).sum::<u64>();
        if size > SMALL {
            return Ok(true);
        }
        let outcome = single_exit(&mut self.functions[at], &mut self.module.constants, false);
        if outcome == Outcome::Rewritten {
            self.survey(id, false);
        }
        let is_cheap = (size - 1) * (calls - 1) <= GROWTH + calls;
        self.surveys[at].policy = if is_cheap { Policy::Always } else { Policy::Small };
        Ok(outcome != Outcome::Rewritten)
    }

    fn survey(&mut self, id: FunctionId, is_inlining: bool) {
        let function = &self.functions[id.0 as usize];
        self.surveys[id.0 as usize] =
            Survey::new(self.module, function, &self.surveys, is_inlining);
    }

    /// Runs the passes on a function that has been surveyed.
    fn improve(&mut self, id: FunctionId, mut passes: Passes) {
        let (at, mut round, mut effort) = (id.0 as usize, 1, Effort::Usual);
        // With nothing to do, a copy would be the same.
        if passes.is_empty() && self.surveys[at].largest_call.is_none() {
            return;
        }
        loop {
            let Schedule { module, functions, surveys, tables, .. } = self;
            let Some(rebuilt) = rebuild(module, functions, surveys, tables, id, passes, effort)
            else {
                match std::mem::replace(&mut effort, Effort::Most) {
                    Effort::Usual => self.pin_variables(id),
                    Effort::Most => passes = passes.without(Pass::Promote),
                }
                continue;
            };
            functions[at] = rebuilt.function;
            if passes.has(Pass::DeadCode) {
                sweep(module, &mut functions[at], surveys);
            }
            if !rebuilt.is_worth_repeating || round == ROUNDS || !passes.has(Pass::Promote) {
                return;
            }
            round += 1;
            self.survey(id, false);
        }
    }

    /// Pins the costly variables of a function, and of the callees that are always inlined into it.
    fn pin_variables(&mut self, root: FunctionId) {
        let (mut pending, mut seen) = (vec![(InstId(0), root)], HashIndex::default());
        while let Some((_, id)) = pending.pop() {
            let (at, hash) = (id.0 as usize, mix(1, id.0.into()));
            let is_inlined = matches!(self.surveys[at].policy, Policy::Always | Policy::Required);
            if (id == root || is_inlined) && seen.find(hash, |known| known == id.0).is_none() {
                seen.insert(hash, id.0);
                pin_costly_variables(&mut self.functions[at]);
                find_calls(&self.functions[at], Function::BODY, &mut pending);
            }
        }
    }

    fn promote_privates(&mut self) -> Fallible<()> {
        if !self.module.globals.iter().any(|global| global.space == Space::Private) {
            return Ok(());
        }
        let (mut fates, mut changed) =
            (vec![Fate::Undecided; self.module.globals.len()], Vec::new());
        std::mem::swap(&mut self.functions, &mut self.module.functions);
        let uses = Uses::new(self.module)?;
        for (position, entry) in uses.entries.iter().enumerate() {
            let id = self.module.entry_points[position].function;
            if localize(self.module, &uses, entry, id, &mut fates) {
                changed.push(id);
            }
        }
        std::mem::swap(&mut self.functions, &mut self.module.functions);
        for id in changed {
            self.survey(id, false);
            self.improve(id, self.passes);
        }
        Ok(())
    }

    fn check_nesting(&self, id: FunctionId) -> Fallible<()> {
        let (survey, most) = (&self.surveys[id.0 as usize], limit::REGION_DEPTH);
        if let Some(call) = survey.stuck_call {
            let words = "this call can end the invocation, so it cannot stand in a loop's step";
            return Err(self.inlining_error(id, Some(call), Code::MisplacedJump, words));
        }
        if survey.depth > most {
            let words = format!("inlining nests branches and loops more than {most} deep");
            let call = survey.largest_call.map(|largest| largest.0);
            return Err(self.inlining_error(id, call, Code::NestingTooDeep, &words));
        }
        Ok(())
    }

    /// Only required inlining can be too large, and it runs by itself, before any pass.
    fn check_size(&mut self, id: FunctionId) -> Fallible<()> {
        let survey = &self.surveys[id.0 as usize];
        if survey.size <= self.budget || !self.passes.is_empty() {
            self.budget = self.budget.saturating_sub(survey.size);
            return Ok(());
        }
        let most = limit::INLINED_INSTRUCTIONS;
        let words = format!("inlining this call makes more than {most} instructions");
        let call = survey.largest_call.map(|largest| largest.0);
        Err(self.inlining_error(id, call, Code::InputTooLarge, &words))
    }

    fn inlining_error(
        &self,
        id: FunctionId,
        call: Option<InstId>,
        code: Code,
        words: &str,
    ) -> Box<Diagnostic> {
        let function = &self.functions[id.0 as usize];
        let span = call.map_or(function.span, |call| function.inst(call).span);
        let error = Diagnostic::error(code, span, words.to_owned());
        if let Some(Op::Call(callee)) = call.map(|call| &function.inst(call).op)
            && self.functions[callee.0 as usize].parameters.len() > limit::PARAMETERS
        {
            let most = limit::PARAMETERS;
            return error
                .note(&format!(
                    "a derivative with more than {most} parameters is copied into each call"
                ))
                .help("gather the function's parameters in a struct");
        }
        error
            .note("a function that takes a texture, sampler, image or ray query is copied into each call")
            .help("let the function name the resource itself, or pass it an index into an array of them")
    }
}

fn find_calls(function: &Function, region: RegionId, found: &mut Vec<(InstId, FunctionId)>) {
    let mut body = function.region(region).body.as_slice();
    while let [id, rest @ ..] = body {
        body = rest;
        match function.inst(*id).op {
            Op::Call(callee) => found.push((*id, callee)),
            Op::If(control) | Op::Switch(control) | Op::Loop(control) => {
                for &inner in &function.control(control).regions {
                    find_calls(function, inner, found);
                }
            }
            _ => {}
        }
    }
}

/// Removes the functions that no entry point leads to, without looking into them. Headers bring many.
pub fn remove_unreached(module: &mut Module) {
    let mut is_reached = vec![false; module.functions.len()];
    let mut calls = module.entry_points.mapped(|entry| (InstId(0), entry.function));
    let mut unreached = is_reached.len();
    while let Some((_, id)) = calls.pop() {
        if !std::mem::replace(&mut is_reached[id.0 as usize], true) {
            unreached -= 1;
            if unreached == 0 {
                return;
            }
            find_calls(module.function(id), Function::BODY, &mut calls);
        }
    }
    remove_unused(module, &is_reached);
}

fn remove_unused(module: &mut Module, is_needed: &[bool]) {
    let mut new_ids = Vec::new();
    for (function, &is_needed) in std::mem::take(&mut module.functions).into_iter().zip(is_needed) {
        new_ids.push(FunctionId(module.functions.len() as u32));
        if is_needed {
            module.functions.push(function);
        }
    }
    for entry in &mut module.entry_points {
        entry.function = new_ids[entry.function.0 as usize];
    }
    for function in &mut module.functions {
        let mut calls = Vec::new();
        find_calls(function, Function::BODY, &mut calls);
        for (call, callee) in calls {
            function.inst_mut(call).op = Op::Call(new_ids[callee.0 as usize]);
        }
    }
}
