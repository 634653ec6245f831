//! Passes: they rewrite a valid module into a valid module that gives the same results.

mod edit;
mod effect;
#[cfg(feature = "glsl-out")]
pub mod glsl;
mod lower;
mod merges;
mod non_uniform;
mod privates;
mod rebuild;
mod relayout;
mod schedule;
mod single_exit;
mod survey;
mod sweep;
mod wgpu;
mod zero_outputs;

pub use zero_outputs::zero_outputs;
#[cfg(feature = "autodiff")]
pub use {edit::Editor, merges::pin_costly_variables, schedule::improve_from};

use crate::base::diagnostic::{Fallible, Report};
use crate::config::{Options, Target, named};
use crate::ir::Module;

/// A part of the optimiser. Those chosen run together, so their order does not matter.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Pass {
    /// Inlines functions that are small or called from one place.
    Inline,
    /// Turns local variables into values.
    Promote,
    /// Has `Promote` keep the parts of a struct or array apart.
    Split,
    /// Makes private variables local where only an entry point's own function uses them.
    Privates,
    /// Evaluates operations on known constants.
    Fold,
    /// Applies exact identities, and shortens chains of swizzles and constructors.
    Simplify,
    /// Keeps only the branch that a constant takes, and flattens what needs no nesting.
    Branches,
    /// Turns a small `if` into selects.
    Select,
    /// Reuses the value of an operation that has been done before.
    Number,
    /// Removes loads whose value is known, and stores that nothing sees.
    Memory,
    /// Removes what no result depends on.
    DeadCode,
}

named!(
    Pass,
    "pass",
    Inline = "inline",
    Promote = "promote",
    Split = "split",
    Privates = "privates",
    Fold = "fold",
    Simplify = "simplify",
    Branches = "branches",
    Select = "select",
    Number = "number",
    Memory = "memory",
    DeadCode = "dead-code"
);

/// A set of passes.
#[derive(Clone, Copy)]
struct Passes(u32);

impl Passes {
    fn of(passes: &[Pass]) -> Passes {
        Passes(passes.iter().fold(0, |set, &pass| set | 1 << pass as u32))
    }

    #[inline(always)]
    fn has(self, pass: Pass) -> bool {
        self.0 & 1 << pass as u32 != 0
    }

    fn without(self, pass: Pass) -> Passes {
        Passes(self.0 & !(1 << pass as u32))
    }

    fn is_empty(self) -> bool {
        self.0 == 0
    }
}

/// Readies a checked module for a back end, unless it reports what the target refuses.
pub fn run(module: &mut Module, options: &Options, report: &mut Report) -> Fallible<()> {
    #[cfg(feature = "autodiff")]
    if options.limits.float_atomics == 0 {
        lower::add_by_exchange(module)?;
    }
    schedule::remove_unreached(module);
    run_chosen(module, options, if options.optimize { Pass::ALL } else { &[] }, report)
}

/// As `run`, with these parts of the optimiser whatever `options.optimize` says.
pub fn run_chosen(
    module: &mut Module,
    options: &Options,
    passes: &[Pass],
    report: &mut Report,
) -> Fallible<()> {
    if module.functions.iter().any(|function| schedule::must_inline(module, function)) {
        schedule::run(module, Passes::of(&[]))?;
    }
    relayout::relayout(module)?;
    if !passes.is_empty() {
        schedule::run(module, Passes::of(passes))?;
    }
    if matches!(options.target, Target::Wgpu) {
        // After the optimiser, which would bring back much of what this takes out.
        wgpu::legalize(module, report)?;
        if report.errors > 0 {
            return Ok(());
        }
    }
    non_uniform::non_uniform(module)
}
