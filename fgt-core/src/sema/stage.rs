//! Stage blocks and their execution modes.

use super::ast::{ExprKind, ItemKind, Modifier, StageBlock};
use super::{Checker, Outcome, REPORTED, fail};
use crate::base::source::Span;
use crate::base::stage::Stage;
use crate::error;
use crate::ir::{Entry, Mode, Rvalue};
use crate::types::Type;

/// The stage block being checked.
pub struct OpenStage<'a> {
    pub block: &'a StageBlock,
    pub entry: Entry,
    workgroup_size: WorkgroupSize,
}

#[derive(Clone, Copy)]
enum WorkgroupSize {
    /// It is worked out when first needed: it may name the block's constants, and they may name it.
    NotYet,
    Failed,
    Known(Rvalue),
}

impl<'a> Checker<'a> {
    /// Entry points are in source order, but are checked in pipeline order, so that an input can
    /// take after an output.
    pub(super) fn stages(&mut self, blocks: &'a [StageBlock]) {
        let mut declared = Vec::with_capacity(blocks.len());
        for block in blocks {
            let name = block.name.map(|name| self.text(name.symbol).to_owned());
            let entry = self.builder.entry_point(block.stage, name.as_deref(), block.keyword_span);
            declared.push(self.recover(entry.map_err(Into::into)));
        }
        for stage in Stage::ALL {
            let mut position = 0;
            while position < blocks.len() {
                if blocks[position].stage as u8 == stage as u8
                    && let Some((entry, callee)) = declared[position]
                {
                    self.stage = Some(OpenStage {
                        block: &blocks[position],
                        entry,
                        workgroup_size: WorkgroupSize::NotYet,
                    });
                    self.stage_block(&blocks[position], entry, callee);
                }
                position += 1;
            }
        }
        if !blocks.is_empty() {
            return self.report_untyped_outputs(0);
        }
        for item in self.program.files.last().map_or(&[][..], |file| &file.items) {
            let name = self.text(item.name.symbol);
            if let (
                ItemKind::Function(_),
                "main" | "vs_main" | "fs_main" | "vertex_shader" | "fragment_shader",
            ) = (&item.kind, name)
            {
                let error = error!(NoSuchShader, item.name.span, "`{name}` is not an entry point")
                    .note("a file with no stage block is a library, and gives no module")
                    .help("write a stage block: `fragment_shader { ... }`");
                self.report.add(error.warning());
            }
        }
    }

    fn stage_block(&mut self, block: &'a StageBlock, entry: Entry, callee: crate::ir::Callee) {
        self.builder.module.entry_points[entry.position as usize].doc = block.doc;
        let (scope, lengths, mut waiting) =
            (self.bindings.len(), self.declared_lengths.len(), Vec::new());
        self.declare_items(&block.items, scope, &mut waiting);
        self.check_in_order(&waiting, scope);
        for modifier in &block.modes {
            let mode = self
                .check_repeats(modifier, &block.modes)
                .and_then(|()| self.mode(block.stage, entry, modifier));
            if self.recover(mode).is_none() {
                break;
            }
        }
        if self.begin_body(callee, Some(&block.body), &block.exprs).is_some() {
            if let (
                Some(variable),
                Some(OpenStage { workgroup_size: WorkgroupSize::Known(size), .. }),
            ) = (self.workgroup_size_variable, &self.stage)
            {
                let stored = self.builder.store(variable, *size, block.keyword_span);
                self.recover(stored.map_err(Into::into));
            }
            self.statements(&block.body.statements);

            self.finish_body(&block.body);
        }
        self.report_untyped_outputs(scope);
        self.leave_scope(scope);
        self.declared_lengths.truncate(lengths);
    }

    fn mode(&mut self, stage: Stage, entry: Entry, modifier: &Modifier) -> Outcome<()> {
        let name = self.text(modifier.name.symbol);
        if name == "workgroup_size" {
            return self.workgroup_size(modifier.span).map(drop);
        }
        let argument = match modifier.arguments[..] {
            [] => String::new(),
            [only] if let ExprKind::Name(word) = self.expr(only).kind => {
                format!("({})", self.text(word.symbol))
            }
            _ => "(N)".to_owned(),
        };
        let is_written = |spelling: &str| {
            spelling.strip_prefix(name).is_some_and(|rest| rest == argument || rest == "(N)")
        };
        let Some(row) = Mode::OWN.iter().find(|row| is_written(row.spelling)) else {
            let mut allowed = Vec::new();
            for row in Mode::OWN {
                if row.stages.contains(stage) {
                    allowed.push(row.spelling);
                }
            }
            if let Stage::Compute | Stage::Task | Stage::Mesh = stage {
                allowed.push("workgroup_size");
            }
            if Mode::OWN.iter().any(|row| row.spelling.split('(').next() == Some(name)) {
                return fail(
                    error!(InvalidModifier, modifier.span, "`{name}` is not written like this")
                        .note(&format!(
                            "`{}_shader` takes `{}`",
                            stage.name(),
                            allowed.join("`, `")
                        )),
                );
            }
            return Err(self.unknown_modifier(
                modifier,
                &format!("`{}_shader`", stage.name()),
                &allowed,
            ));
        };
        let count =
            if row.mode.takes_count() { Some(self.modifier_number(modifier)?) } else { None };
        Ok(self.builder.add_mode(entry, row.mode, count, modifier.span)?)
    }

    /// The workgroup size of the open stage block, as a constant `uvec3`.
    pub(super) fn workgroup_size(&mut self, used_at: Span) -> Outcome<Rvalue> {
        let Some(stage) = &mut self.stage else {
            return fail(error!(
                NotConstant,
                used_at, "the workgroup size is a constant only inside a stage block"
            ));
        };
        match std::mem::replace(&mut stage.workgroup_size, WorkgroupSize::Failed) {
            WorkgroupSize::Failed => Err(REPORTED),
            WorkgroupSize::Known(size) => Ok(size),
            WorkgroupSize::NotYet => {
                let (block, entry) = (stage.block, stage.entry);
                self.declared_workgroup_size(block, entry, used_at)
            }
        }
        .inspect(|&size| {
            if let Some(stage) = &mut self.stage {
                stage.workgroup_size = WorkgroupSize::Known(size);
            }
        })
    }

    fn declared_workgroup_size(
        &mut self,
        block: &StageBlock,
        entry: Entry,
        used_at: Span,
    ) -> Outcome<Rvalue> {
        let Some(modifier) =
            block.modes.iter().find(|mode| self.text(mode.name.symbol) == "workgroup_size")
        else {
            return fail(
                error!(WrongStage, used_at, "this stage has no `workgroup_size`")
                    .related(block.keyword_span, "in this stage"),
            );
        };
        if !(1..=3).contains(&modifier.arguments.len()) {
            return fail(error!(
                InvalidModifier,
                modifier.span,
                "`workgroup_size` takes one to three values, as in `workgroup_size(8, 8)`"
            ));
        }
        let mut size = [self.builder.u32(1); 3];
        for (extent, &argument) in size.iter_mut().zip(&modifier.arguments) {
            if self.sources.text(self.span(argument)).contains("gl_work_group_size") {
                return fail(error!(
                    DefinitionCycle,
                    self.span(argument),
                    "the workgroup size is defined in terms of itself"
                ));
            }
            *extent = self.size(argument)?;
        }
        self.builder.set_workgroup_size(entry, size, modifier.span)?;
        let before = std::mem::replace(&mut self.builder.constants_only, true);
        let vector = self.builder.construct(Type::U32.with_rows(3), &size, modifier.span);
        self.builder.constants_only = before;
        Ok(vector?)
    }
}
