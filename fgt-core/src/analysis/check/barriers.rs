//! Warns of a barrier that only some invocations of a workgroup may reach, which can hang a device.

use super::Checker;
use crate::analysis::uniformity::must_be_uniform;
use crate::analysis::{Doubt, Uniformity};
use crate::base::source::Span;
use crate::error;
use crate::ir::{InstId, Op};

impl Checker<'_> {
    pub(super) fn barriers(&mut self) {
        let (module, uses) = (self.module, self.uses);
        let uniformity = Uniformity::new(module, uses, Doubt::Agrees);
        // For each function, the name and place of a barrier in it or in what it calls.
        let mut inside: Vec<Option<(&str, Span)>> = vec![None; module.functions.len()];
        for &id in &uses.order {
            let (function, used) = (module.function(id), uses.function(id));
            let barrier = |inst: InstId| match (function.inst(inst), function.inst(inst).op) {
                (_, Op::Call(callee)) => inside[callee.0 as usize],
                (inst, Op::Builtin(form)) if must_be_uniform(module, function, inst) => {
                    Some((form.builtin.name(), inst.span))
                }
                _ => None,
            };
            for (inst, why) in uniformity.divergent(module, id, &|inst| barrier(inst).is_some()) {
                let (span, Some((name, place))) = (function.inst(inst).span, barrier(inst)) else {
                    continue;
                };
                let mut warning =
                    error!(DivergentBarrier, span, "only some invocations may reach `{name}`")
                        .related(why.branch, "invocations can go different ways here")
                        .note("all the invocations of a workgroup or patch must reach it together");
                if place != span {
                    warning = warning.label("in this call").related(place, "called here");
                }
                if why.origin.start < why.branch.start || why.origin.end > why.branch.end {
                    warning = warning.related(why.origin, "this differs between invocations");
                }
                self.report.add(
                    warning
                        .help("move it out of the branch, and put only the work inside")
                        .warning(),
                );
            }
            let first = used.builtins.iter().find_map(|&inst| barrier(inst));
            inside[id.0 as usize] =
                first.or_else(|| used.calls.iter().find_map(|call| barrier(call.1)));
        }
    }
}
