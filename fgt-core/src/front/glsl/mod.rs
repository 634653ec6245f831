//! The GLSL front end: a file and its includes to the syntax tree.

mod directives;
mod spelling;

pub use directives::Directives;
pub use spelling::respell;

use std::path::Path;

use super::c::parse::parse;
use super::c::preprocess::{MacroUses, Preprocessor};
use super::files::Files;
use crate::base::diagnostic::{Fallible, Report};
use crate::base::intern::Interner;
use crate::base::source::Span;
use crate::base::stage::Stage;
use crate::config::{FileName, Options};
use crate::sema::ast::Program;
use crate::sema::c::ast::{External, Qualifiers, Unit, Word};

const PROGRAM_STAGES: [Stage; 5] =
    [Stage::Vertex, Stage::TessControl, Stage::TessEvaluation, Stage::Geometry, Stage::Fragment];

struct Reader<'a, 'f> {
    files: &'a mut Files<'f>,
    options: &'a Options,
    names: &'a mut Interner,
    program: Program,
}

/// Parses the first of `files`. A file that names no stage and is given none is a header: the
/// program then has no units.
pub fn load(
    files: &mut Files,
    stage: Option<Stage>,
    options: &Options,
    names: &mut Interner,
    report: &mut Report,
) -> (Program, MacroUses) {
    let mut reader = Reader { files, options, names, program: Program::default() };
    let mut macro_uses = Vec::new();
    let root = &reader.files.sources.files()[0];
    let (text, mut stage) = (root.text(), stage);
    if stage.is_none() && !text.contains("shader_stage") {
        stage = FileName::of(root.path()).and_then(|name| name.likely_stage());
        if stage.is_none() || !text.contains("#version") || !text.contains("main") {
            return (reader.program, macro_uses);
        }
    }
    let path = root.path().to_owned();
    match reader.unit(0, stage, &mut macro_uses, report) {
        Ok(Some(unit))
            if report.errors == 0
                && PROGRAM_STAGES.contains(&unit.stage)
                && reader.leaves_numbers_open(&unit) =>
        {
            reader.whole_program(&path, unit);
        }
        Ok(unit) => reader.program.units.extend(unit),
        Err(error) => report.add(error),
    }
    (reader.program, macro_uses)
}

impl Reader<'_, '_> {
    fn unit(
        &mut self,
        source: usize,
        stage: Option<Stage>,
        macro_uses: &mut MacroUses,
        report: &mut Report,
    ) -> Fallible<Option<Unit>> {
        let mut directives = Directives::new(stage, self.options)?;
        let mut preprocessor = Preprocessor::new(&mut directives, self.files, self.names, report);
        let tokens = preprocessor.run(source, &self.options.define);
        *macro_uses = preprocessor.macro_uses;
        let (tokens, Some(stage), 0) = (tokens?, directives.stage, report.errors) else {
            return Ok(None);
        };
        let first = self.program.exprs.len() as u32;
        let mut externals =
            parse(&tokens, &mut self.program.exprs, self.names, &self.files.sources, report);
        if !directives.pragmas.is_empty() {
            let mut rest = std::mem::take(&mut externals);
            for pragma in directives.pragmas {
                externals.push(External::Pragma(pragma));
            }
            externals.append(&mut rest);
        }
        let start = self.files.sources.files()[source].start();
        let (span, exprs) = (Span { start, end: start }, first..self.program.exprs.len() as u32);
        Ok(Some(Unit { stage, span, is_own: source == 0, externals, exprs }))
    }

    /// Adds `own` and the other stages of its program, in pipeline order. A header is left out, and
    /// so is a stage that has errors; they are reported when it is compiled itself.
    fn whole_program(&mut self, path: &Path, own: Unit) {
        let (own_stage, mut own) = (own.stage, Some(own));
        for stage in PROGRAM_STAGES {
            if stage == own_stage {
                self.program.units.extend(own.take());
            } else if let Some(source @ 1..) = self.sibling(path, stage)
                && let report = &mut Report::default()
                && let Ok(Some(unit)) = self.unit(source, Some(stage), &mut Vec::new(), report)
                && report.errors == 0
                && unit.stage == stage
                && self.has_main(&unit)
            {
                self.program.units.push(unit);
            }
        }
    }

    /// The position in the sources of the file for another `stage` of the program of `path`.
    fn sibling(&mut self, path: &Path, stage: Stage) -> Option<usize> {
        let (name, mut spelling) = (FileName::of(path)?, 0);
        loop {
            let sibling = name.sibling_spelled(stage, spelling)?;
            if let Ok(Some(source)) =
                self.files.open(path.with_file_name(&sibling), &sibling, Span::NONE)
            {
                return Some(source);
            }
            spelling += 1;
        }
    }

    fn has_main(&self, unit: &Unit) -> bool {
        let is_main = |external: &External| matches!(external, External::Function(it) if self.names.text(it.name.symbol) == "main");
        unit.externals.iter().rev().any(is_main)
    }

    /// Whether some input, output or resource is given no location or binding.
    fn leaves_numbers_open(&self, unit: &Unit) -> bool {
        let is_open = |qualifiers: &Qualifiers| {
            let has = |wanted: &[&str]| {
                qualifiers
                    .layout
                    .iter()
                    .any(|entry| wanted.contains(&self.names.text(entry.name.symbol)))
            };
            if qualifiers.has(Word::Uniform) || qualifiers.has(Word::Buffer) {
                return !has(&["binding", "push_constant", "buffer_reference", "descriptor_heap"]);
            }
            [Word::In, Word::Out, Word::Attribute, Word::Varying]
                .into_iter()
                .any(|word| qualifiers.has(word))
                && !has(&["location"])
        };
        unit.externals.iter().any(|external| match external {
            External::Declaration(declaration) => is_open(&declaration.qualifiers),
            External::Interface(block) => {
                is_open(&block.qualifiers) && !self.names.text(block.name.symbol).starts_with("gl_")
            }
            _ => false,
        })
    }
}
