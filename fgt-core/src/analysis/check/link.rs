//! Whether the stages of one file fit together.
//!
//! A block must fit the block of its own name in the nearest earlier stage. If no earlier stage has
//! that name, it must fit at least one block that could come before it.

use super::Checker;
use super::declarations::flag_name;
use crate::base::diagnostic::Diagnostic;
use crate::base::stage::Stage;
use crate::error;
use crate::ir::{EntryPoint, Flags, Global};
use crate::types::{Space, Type};

/// For each kind of pipeline, the stages that can come straight before `stage`, nearest first.
fn earlier(stage: Stage) -> &'static [&'static [Stage]] {
    use Stage::*;
    match stage {
        TessControl => &[&[Vertex]],
        TessEvaluation => &[&[TessControl]],
        Geometry => &[&[TessEvaluation, Vertex]],
        Mesh => &[&[Task]],
        Fragment => &[&[Geometry, TessEvaluation, Vertex], &[Mesh]],
        _ => &[],
    }
}

impl<'a> Checker<'a> {
    /// `linkable` says which entry points have inputs and outputs free of errors.
    pub(super) fn link(&mut self, linkable: &[bool]) {
        for (position, entry) in self.module.entry_points.iter().enumerate() {
            if self.report.is_full() {
                return;
            }
            let (mut unsure, mut is_matched) = (Vec::new(), false);
            for stages in earlier(entry.stage) {
                let (producers, has_own) = self.producers(entry, stages);
                if has_own {
                    self.fit_one(position as u32, &producers, linkable);
                    is_matched = true;
                } else {
                    unsure.extend_from_slice(&producers);
                }
            }
            if !is_matched {
                self.fit_one(position as u32, &unsure, linkable);
            }
        }
    }

    /// The blocks that could feed `entry`, likeliest first, and whether one has its name.
    fn producers(&self, entry: &EntryPoint, stages: &[Stage]) -> (Vec<u32>, bool) {
        let mut producers = Vec::new();
        for &stage in stages {
            if let Some(own) = self.block(stage, entry.name) {
                producers.insert(0, own);
                return (producers, true);
            }
            producers.extend_from_slice(&self.stages[stage as usize]);
            // A block with no name is in every pipeline. And if only the control stage is here, the
            // evaluation stage is in another file.
            let is_elsewhere = stage == Stage::TessEvaluation
                && self.stages[stage as usize].is_empty()
                && !self.stages[Stage::TessControl as usize].is_empty();
            if is_elsewhere || self.block(stage, None).is_some() {
                break;
            }
        }
        (producers, false)
    }

    /// Reports how the consumer differs from the nearest of `producers`, unless it fits one.
    fn fit_one(&mut self, consumer: u32, producers: &[u32], linkable: &[bool]) {
        if !linkable[consumer as usize] {
            return;
        }
        let inputs = self.passed(consumer, Space::Input);
        let mut nearest = None;
        // The list is sorted within each stage. A miss here only costs time.
        let likely = producers.binary_search(&self.fitting).ok().map(|at| &producers[at]);
        for &producer in likely.into_iter().chain(producers) {
            let outputs = self.passed(producer, Space::Output);
            let misfits =
                inputs.iter().filter(|input| !self.is_fed(consumer, input, producer, &outputs));
            let count = misfits.count();
            if count == 0 || !linkable[producer as usize] {
                self.fitting = producer;
                return;
            }
            if nearest.is_none_or(|least| (count, producer) < least) {
                nearest = Some((count, producer));
            }
        }
        let Some((_, producer)) = nearest else { return };
        let outputs = self.passed(producer, Space::Output);
        for input in inputs {
            if !self.is_fed(consumer, input, producer, &outputs) {
                let mut error = self.mismatch(consumer, input, producer, &outputs);
                if producers.len() > 1 {
                    error =
                        error.note("no other block that could come before this one fits either");
                }
                self.add(error);
            }
        }
    }

    /// The user's variables of an entry point in `space`, with its task payload.
    fn passed(&self, position: u32, space: Space) -> Vec<&'a Global> {
        let mut passed = Vec::new();
        for used in &self.uses.entries[position as usize].globals {
            let global = self.module.global(used.global);
            if global.builtin.is_none()
                && (global.space == space || global.space == Space::TaskPayload)
            {
                passed.push(global);
            }
        }
        // A mesh stage takes a payload, and gives none.
        if space == Space::Output && self.entry(position).stage == Stage::Mesh {
            passed.retain(|global| global.space == space);
        }
        passed
    }

    fn is_fed(&self, consumer: u32, input: &Global, producer: u32, outputs: &[&Global]) -> bool {
        let (Some(output), None) = (at_place(input, outputs), moved(input, outputs)) else {
            return false;
        };
        self.passed_type(consumer, input) == self.passed_type(producer, output)
            && rate(input) == rate(output)
    }

    fn passed_type(&self, position: u32, global: &Global) -> Type {
        if self.entry(position).is_arrayed(global) { self.element(global.ty) } else { global.ty }
    }

    fn mismatch(
        &self,
        consumer: u32,
        input: &Global,
        producer: u32,
        outputs: &[&Global],
    ) -> Box<Diagnostic> {
        let (span, name, title) = (input.span, self.name(input), self.title(self.entry(producer)));
        if let Some(output) = moved(input, outputs) {
            return error!(StageMismatch, span, "`{name}` has two locations")
                .label(&format!("read from {}", place(input)))
                .related(output.span, &format!("`{title}` writes it to {}", place(output)))
                .help(&format!("write just `in {name}` to take the output's location and type"));
        }
        let Some(output) = at_place(input, outputs) else {
            let wanted = match input.space {
                Space::Input => format!("output at {}", place(input)),
                _ => "`task_payload`".into(),
            };
            return error!(StageMismatch, span, "the stage before gives `{name}` no value")
                .label("nothing writes this")
                .related(self.entry(producer).span, &format!("`{title}` has no {wanted}"));
        };
        let [read, written] = [(consumer, input), (producer, output)]
            .map(|(entry, global)| self.module.type_name(self.passed_type(entry, global)));
        if rate(input) == rate(output) {
            return error!(StageMismatch, span, "`{name}` differs in type from the stage before")
                .label(&format!("read as `{read}`"))
                .related(output.span, &format!("`{title}` writes `{written}`"));
        }
        let modifier = flag_name(rate(input).with(rate(output)), Flags::ALL);
        let says = |global| if rate(global) == Flags::NONE { "this is not" } else { "this is" };
        error!(StageMismatch, span, "`{name}` is `{modifier}` in only one of two stages")
            .label(&format!("{} `{modifier}`", says(input)))
            .related(output.span, &format!("{} `{modifier}`", says(output)))
    }
}

fn slot(global: &Global) -> (Option<u32>, u32) {
    (global.qualifiers.location, global.qualifiers.component.unwrap_or(0))
}

fn at_place<'a>(input: &Global, outputs: &[&'a Global]) -> Option<&'a Global> {
    outputs.iter().copied().find(|output| slot(output) == slot(input))
}

/// The output that has the input's name and another place.
fn moved<'a>(input: &Global, outputs: &[&'a Global]) -> Option<&'a Global> {
    outputs.iter().copied().find(|output| output.name == input.name && slot(output) != slot(input))
}

fn place(global: &Global) -> String {
    match slot(global) {
        (location, 0) => format!("location {}", location.unwrap_or(0)),
        (location, component) => {
            format!("location {}, component {component}", location.unwrap_or(0))
        }
    }
}

/// The qualifiers that say how many values there are, on which both sides must agree.
fn rate(global: &Global) -> Flags {
    global.qualifiers.flags.without(Flags::ALL.without(Flags::PATCH.with(Flags::PER_PRIMITIVE)))
}
