//! The HLSL front end: a file and its includes to the syntax tree.

use super::c::parse::parse_hlsl;
use super::c::pragma::declared_stage;
use super::c::preprocess::{Dialect, MacroUses, Preprocessor};
use super::c::token::Token;
use super::files::Files;
use crate::base::diagnostic::{Fallible, Report};
use crate::base::intern::Interner;
use crate::base::source::Span;
use crate::base::stage::Stage;
use crate::config::{Options, SpirvVersion};
use crate::error;
use crate::sema::ast::Program;
use crate::sema::c::hlsl::ast::Unit;

/// The values of `__SHADER_TARGET_STAGE`, from 0.
const STAGE_MACROS: [&str; 15] = [
    "PIXEL",
    "VERTEX",
    "GEOMETRY",
    "HULL",
    "DOMAIN",
    "COMPUTE",
    "LIBRARY",
    "",
    "",
    "",
    "",
    "",
    "",
    "MESH",
    "AMPLIFICATION",
];

pub struct Directives {
    stage: Option<Stage>,
    /// What `#pragma shader_stage` said.
    declared: Option<Stage>,
    has_16_bit_types: bool,
    spirv: SpirvVersion,
    /// What the last `#pragma pack_matrix` said, until the next token is known.
    pending: Option<bool>,
    /// From which token on matrices are row-major, or are not.
    orders: Vec<(usize, bool)>,
}

impl Directives {
    pub fn new(stage: Option<Stage>, options: &Options) -> Directives {
        Directives {
            stage,
            declared: None,
            has_16_bit_types: options.hlsl_16bit_types,
            spirv: options.spirv.unwrap_or(options.target.highest_spirv()),
            pending: None,
            orders: Vec::new(),
        }
    }
}

impl Dialect for Directives {
    fn directive(
        &mut self,
        line: &[Token],
        _: bool,
        names: &Interner,
        _: &mut Report,
    ) -> Fallible<bool> {
        let words: Vec<&str> = line.iter().map(|token| token.text(names)).collect();
        if let ["pragma", "shader_stage", ..] = words[..] {
            self.stage = Some(declared_stage(line, names)?);
            self.declared = self.stage;
            return Ok(true);
        }
        self.pending = match words[..] {
            ["pragma", "pack_matrix", "(", order @ ("row_major" | "column_major"), ")"] => {
                Some(order == "row_major")
            }
            ["pragma", "pack_matrix", ..] => {
                return Err(error!(
                    Directive,
                    line[1].span, "`pack_matrix` takes `(row_major)` or `(column_major)`"
                ));
            }
            _ => return Ok(false),
        };
        Ok(true)
    }

    fn reached(&mut self, position: usize) {
        if let Some(is_row_major) = self.pending.take() {
            self.orders.push((position, is_row_major));
        }
    }

    fn predefined(&self, name: &str) -> Option<u32> {
        Some(match name {
            "__HLSL_VERSION" => 2021,
            "__spirv__" | "__hlsl_dx_compiler" => 1,
            "__HLSL_ENABLE_16_BIT" if self.has_16_bit_types => 1,
            "__SPIRV_MAJOR_VERSION__" => 1,
            "__SPIRV_MINOR_VERSION__" => self.spirv as u32,
            "__SHADER_TARGET_MAJOR" => 6,
            "__SHADER_TARGET_MINOR" => 6,
            "__SHADER_TARGET_STAGE" => self.stage.map_or(6, |stage| {
                [1, 3, 4, 2, 14, 13, 0, 5].get(stage as usize).map_or(6, |&number| number)
            }),
            _ => {
                let stage =
                    name.strip_prefix("__SHADER_STAGE_").filter(|stage| !stage.is_empty())?;
                STAGE_MACROS.iter().position(|&known| known == stage)? as u32
            }
        })
    }
}

/// The stage that ends a name such as `BlurPS.hlsl` or `blur_ps.hlsl`.
fn likely_stage(path: &std::path::Path) -> Option<Stage> {
    use Stage::*;
    let stem = path.file_stem()?.to_str()?;
    let (before, word) = stem.split_at_checked(stem.len().checked_sub(2)?)?;
    let words = ["VS", "HS", "DS", "GS", "PS", "CS", "AS", "MS"];
    let is_apart = before.ends_with(['_', '.']);
    let position = words
        .iter()
        .position(|&known| known == word || is_apart && known.eq_ignore_ascii_case(word))?;
    Some([Vertex, TessControl, TessEvaluation, Geometry, Fragment, Compute, Task, Mesh][position])
}

/// Parses the first of `files`. One that is given no stage and no entry point, whose name suggests
/// no stage, and that has no `[shader]`, `[numthreads]` or `shader_stage`, is a header.
pub fn load(
    files: &mut Files,
    stage: Option<Stage>,
    entry: Option<&str>,
    options: &Options,
    names: &mut Interner,
    report: &mut Report,
) -> (Program, MacroUses) {
    let (mut program, root) = (Program::default(), &files.sources.files()[0]);
    let span = Span { start: root.start(), end: root.start() };
    let mut attributes = root.text().split('[').skip(1).map(str::trim_start);
    let starts = |rest: &str, word: &str| {
        rest.get(..word.len()).is_some_and(|start| start.eq_ignore_ascii_case(word))
    };
    let likely_stage = likely_stage(root.path());
    if stage.or(likely_stage).is_none()
        && entry.is_none()
        && !root.text().contains("shader_stage")
        && !attributes.any(|rest| starts(rest, "shader") || starts(rest, "numthreads"))
    {
        return (program, Vec::new());
    }
    let mut directives = Directives::new(stage.or(likely_stage), options);
    let mut preprocessor = Preprocessor::new(&mut directives, files, names, report);
    let tokens = preprocessor.run(0, &options.define);
    let macro_uses = preprocessor.macro_uses;
    match tokens {
        Ok(tokens) if report.errors == 0 => {
            let (items, locals) = parse_hlsl(
                &tokens,
                directives.orders,
                &mut program.exprs,
                names,
                &files.sources,
                report,
            );
            program.hlsl = Some(Unit {
                items,
                locals,
                stage: directives.declared.or(stage),
                likely_stage,
                entry: entry.map(str::to_owned),
                span,
            });
        }
        Ok(_) => {}
        Err(error) => report.add(error),
    }
    (program, macro_uses)
}
