//! What a stage block says about itself: its name, its execution modes and its workgroup size.

use super::{Checker, block_hash, listed, shaders, shaders_of};
use crate::base::stage::{Stage, Stages};
use crate::error;
use crate::ir::{ConstId, EntryPoint, Mode};

pub(super) const WITH_WORKGROUPS: Stages = Stages::of(&[Stage::Task, Stage::Mesh, Stage::Compute]);

impl Checker<'_> {
    /// Makes the entry point known by its stage and name, which must be its own.
    pub(super) fn register(&mut self, position: u32) {
        if self.module.entry_points.len() == 1 {
            return;
        }
        let entry = self.entry(position);
        let Some(first) = self.block(entry.stage, entry.name) else {
            self.blocks.insert(block_hash(entry.stage, entry.name), position);
            return self.stages[entry.stage as usize].push(position);
        };
        let error = error!(DuplicateStage, entry.span, "two blocks are `{}`", self.title(entry))
            .label("the second")
            .related(self.entry(first).span, "the first")
            .help(&format!(
                "give each a name of its own, as in `{}_shader \"name\" {{ ... }}`",
                entry.stage.name()
            ));
        self.add(error);
    }

    pub(super) fn modes(&mut self, entry: &EntryPoint) {
        self.workgroup(entry);
        let stage = entry.stage;
        for (position, &(mode, count, span)) in entry.modes.iter().enumerate() {
            let row = mode.row();
            let name = row.spelling.trim_end_matches("(N)");
            let same_group = |given: &&(Mode, _, _)| {
                given.0.row().group == row.group && given.0.row().stages.contains(stage)
            };
            let error = if !mode.suits(stage, self.module.language) {
                let error = error!(WrongStage, span, "{} cannot have `{name}`", shaders(stage))
                    .label(&format!("only for {}", shaders_of(row.stages)));
                match choices(row.group, stage) {
                    Some(choices) => error.help(&format!("write {choices}")),
                    None => error,
                }
            } else if let Some(first) = entry.modes[..position].iter().find(same_group) {
                error!(InvalidModifier, span, "the {} is given twice", row.group)
                    .label("given again here")
                    .related(first.2, "first given here")
            } else if count == 0 && mode.takes_count() {
                error!(InvalidModifier, span, "`{name}` must be at least 1").label("this is 0")
            } else {
                continue;
            };
            self.add(error);
            if self.report.is_full() {
                return;
            }
        }
        let may_be_elsewhere =
            self.module.language.shares_tessellation_modes() && stage == Stage::TessEvaluation;
        let mut groups = Mode::GROUPS;
        while let [(group, required), rest @ ..] = groups {
            groups = rest;
            if required.contains(stage)
                && !may_be_elsewhere
                && !entry.modes.iter().any(|given| given.0.row().group == *group)
            {
                let title = self.title(entry);
                let choices = choices(group, stage).unwrap_or_default();
                let error = error!(MissingModifier, entry.span, "`{title}` lacks its {group}");
                self.add(error.help(&format!("write {choices} before the block's `{{`")));
            }
        }
    }

    fn workgroup(&mut self, entry: &EntryPoint) {
        let error = match (entry.workgroup_size, WITH_WORKGROUPS.contains(entry.stage)) {
            (None, false) => return,
            (None, true) => {
                let title = self.title(entry);
                error!(MissingModifier, entry.span, "`{title}` lacks its workgroup size")
                    .help(&format!("give it one, as in `{title} workgroup_size(64) {{ ... }}`"))
            }
            (Some((_, span)), false) => {
                error!(WrongStage, span, "{} cannot have `workgroup_size`", shaders(entry.stage))
                    .label(&format!("only for {}", shaders_of(WITH_WORKGROUPS)))
            }
            (Some((size, span)), true) => {
                if size.iter().all(|&extent| self.default_value(extent) != Some(0)) {
                    return;
                }
                error!(InvalidModifier, span, "a workgroup size must be at least 1")
                    .label("this has a 0")
            }
        };
        self.add(error);
    }

    /// The value of an integer constant, where the host leaves specialization constants alone.
    pub(super) fn default_value(&self, id: ConstId) -> Option<u32> {
        self.defaults.count(self.module, id)
    }
}

/// "`cw` or `ccw`"
fn choices(group: &str, stage: Stage) -> Option<String> {
    let mut spellings = Vec::new();
    for row in Mode::ROWS {
        if row.group == group && row.stages.contains(stage) {
            spellings.push(row.spelling);
        }
    }
    (!spellings.is_empty()).then(|| format!("`{}`", listed(&spellings, "`, `", "` or `")))
}
