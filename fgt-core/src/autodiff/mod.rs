//! Automatic differentiation: writes the body of every function that was declared as a derivative.
//!
//! It goes in rounds, one for each order, and leaves ordinary IR, which the next round can
//! differentiate again. A round copies the functions that its requests reach, optimises the copies,
//! derives a *variant* of each for the arguments that vary, and optimises those too. Tapes are
//! written for everything, and that last step removes those that nothing reads.

mod activity;
mod algebra;
mod counting;
mod flat;
mod flatten;
mod formula;
mod forward;
mod gather;
mod hoist;
mod loops;
mod outline;
mod reach;
mod reverse;
mod rules;
mod sign;
mod stub;
mod sure;
mod sweep;
mod unroll;
mod variant;
mod writer;

use crate::analysis::Uses;
use crate::base::diagnostic::Fallible;
use crate::error;
use crate::ir::derivative::Request;
use crate::ir::{FunctionId, Module, Op};
use crate::pass::improve_from;
use reach::Reach;
use variant::Variants;

pub fn expand(module: &mut Module) -> Fallible<()> {
    let (mut waiting, written) =
        (std::mem::take(&mut module.derivatives.requests), module.functions.len());
    if waiting.is_empty() {
        return Ok(());
    }
    reach::drop_uncalled(module, &Uses::new(module)?, &mut waiting);
    while let [first, ..] = waiting[..] {
        let uses = Uses::new(module)?;
        let ready = reach::take_ready(module, &uses, &mut waiting);
        if ready.is_empty() {
            let name = module.names.text(module.function(first.target).name);
            let (at, word) = (module.function(first.stub).span, first.kind.name());
            return Err(error!(
                Recursion,
                at, "`{word}({name})` needs a derivative that needs itself"
            )
            .note("a function cannot call its own derivative, directly or through others"));
        }
        let mut reach = Reach::new(module, &uses, &ready);
        round(module, &uses, &mut reach, &ready, !waiting.is_empty())
            .map_err(|error| reach.explain(module, error))?;
        remove_unused(module, written)?;
    }
    Ok(())
}

/// `is_nested` is whether what this round writes may be differentiated again.
fn round(
    module: &mut Module,
    uses: &Uses,
    reach: &mut Reach,
    requests: &[Request],
    is_nested: bool,
) -> Fallible<()> {
    let first = module.functions.len();
    reach.check(module, uses)?;
    let roots = reach.copy(module, uses, requests);
    improve_from(module, first, &roots)?;
    let mut variants = Variants::new(module, reach, is_nested)?;
    let mut roots = Vec::new();
    for request in requests {
        roots.push(stub::write(module, &mut variants, request)?);
    }
    variants.write_all(module)?;
    module.derivatives.adders.clear();
    improve_from(module, first, &roots)
}

/// Removes the functions from `first` on that those before it do not reach.
fn remove_unused(module: &mut Module, first: usize) -> Fallible<()> {
    let uses = Uses::new(module)?;
    let mut is_needed = vec![true; first];
    is_needed.resize(module.functions.len(), false);
    for &caller in uses.order.iter().rev() {
        for &(callee, _) in &uses.function(caller).calls {
            is_needed[callee.0 as usize] |= is_needed[caller.0 as usize];
        }
    }
    let mut new_ids = Vec::new();
    for (function, is_needed) in std::mem::take(&mut module.functions).into_iter().zip(is_needed) {
        new_ids.push(is_needed.then_some(FunctionId(module.functions.len() as u32)));
        module.functions.extend(is_needed.then_some(function));
    }
    for function in &mut module.functions {
        for inst in &mut function.insts {
            if let Op::Call(callee) = inst.op {
                // Only garbage calls what is gone.
                inst.op = new_ids[callee.0 as usize].map_or(Op::Unreachable, Op::Call);
            }
        }
    }
    Ok(())
}
