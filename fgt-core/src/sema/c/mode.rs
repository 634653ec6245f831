//! The layout qualifiers that are about the whole stage: its execution modes and its workgroup size.

use super::ast::{External, Pragma, Unit};
use super::placement::{self, BUILTIN, INPUTS, Sites};
use crate::base::source::Span;
use crate::base::stage::Stage;
use crate::error;
use crate::ir::{self, Mode, Rvalue};
use crate::sema::ast::Modifier;
use crate::sema::{Checker, Outcome, fail};
use crate::types::{Format, Space, Type};

const ENTRIES: &str = "location component index set binding offset align std140 std430 scalar row_major \
    push_constant constant_id input_attachment_index buffer_reference local_size_x max_vertices";

impl Checker<'_> {
    /// `text` is the entry's name without capitals.
    pub(super) fn mode_entry(
        &mut self,
        text: &str,
        entry: &Modifier,
        site: Sites,
        space: Option<Space>,
    ) -> Outcome<()> {
        if let Some([axis @ b'x'..=b'z', rest @ ..]) =
            text.strip_prefix("local_size_").map(str::as_bytes)
            && let b"" | b"_id" = rest
        {
            if site != INPUTS {
                return self.misplaced(entry, site, INPUTS);
            }
            return self.local_size((axis - b'x') as usize, !rest.is_empty(), entry);
        }
        let direction = if space == Some(Space::Input) { "input" } else { "output" };
        let spellings = [text.to_owned(), format!("{text}(N)"), format!("{direction}({text})")];
        let Some(row) =
            Mode::ROWS.iter().find(|row| spellings.iter().any(|spelling| spelling == row.spelling))
        else {
            return self.pixel_entry(text, entry, site);
        };
        let allowed = placement::mode_sites(row.mode);
        if allowed & site == 0 {
            return self.misplaced(entry, site, allowed);
        }
        let count = if row.mode.takes_count() { Some(self.layout_number(entry)?) } else { None };
        self.add_mode(row.mode, count, entry.span)
    }

    /// An entry about `gl_FragCoord` or `gl_FragDepth` that is no mode, or else an unknown one.
    fn pixel_entry(&mut self, text: &str, entry: &Modifier, site: Sites) -> Outcome<()> {
        match (text, self.c.is_for_opengl) {
            ("pixel_center_integer", _) => self.c.has_integer_centres = true,
            // Each says what the target does anyway.
            ("origin_upper_left", false) | ("depth_any", _) => {}
            _ => {
                let name = self.text(entry.name.symbol);
                let error = error!(
                    InvalidModifier,
                    entry.span, "the layout qualifier `{name}` does not apply here"
                );
                let known = &mut ENTRIES.split(' ').chain(Format::names().iter().copied());
                return fail(match crate::base::spelling::nearest(text, known) {
                    Some(meant) => error.suggest("a similar one exists", entry.name.span, meant),
                    None => error,
                });
            }
        }
        if site & (BUILTIN | INPUTS) == 0 { self.misplaced(entry, site, BUILTIN) } else { Ok(()) }
    }

    /// A mode may be given again, if it is the same.
    pub(super) fn add_mode(&mut self, mode: Mode, count: Option<u32>, span: Span) -> Outcome<()> {
        let Some((stage, _)) = self.c.entry else { return Ok(()) };
        if self.builder.entry_mut(stage, span)?.mode(mode) == Some(count.unwrap_or(0)) {
            return Ok(());
        }
        Ok(self.builder.add_mode(stage, mode, count, span)?)
    }

    /// Checks what depends on all the modes.
    pub(super) fn finish_modes(&mut self, unit: &Unit) -> Outcome<()> {
        let Some((entry, _)) = self.c.entry else { return Ok(()) };
        let entry = self.builder.entry_mut(entry, unit.span)?;
        let has = |wanted: fn(Pragma) -> bool| {
            unit.externals
                .iter()
                .any(|it| matches!(it, External::Pragma(pragma) if wanted(*pragma)))
        };
        if let Some(&(.., span)) =
            entry.modes.iter().find(|given| given.0 == Mode::PostDepthCoverage)
            && entry.mode(Mode::EarlyFragmentTests).is_none()
            && has(|it| matches!(it, Pragma::CoverageNeedsEarlyTests))
            && !has(|it| matches!(it, Pragma::CoverageImpliesEarlyTests))
        {
            return fail(
                error!(MissingModifier, span, "`GL_EXT_post_depth_coverage` needs early tests")
                    .help("add `layout(early_fragment_tests) in;`"),
            );
        }
        self.check_vertex_counts()
    }

    fn local_size(&mut self, axis: usize, is_id: bool, entry: &Modifier) -> Outcome<()> {
        let number = self.layout_number(entry)?;
        if self.c.entry.is_none() {
            return Ok(());
        }
        self.c.workgroup_size_from.get_or_insert((entry.span, self.file));
        if let Some(used) = self.c.early_workgroup_size.take() {
            self.report.add(too_early(used, entry.span));
        }
        let (earlier, one) = (self.c.workgroup_size[axis], self.builder.u32(1));
        let value = self.builder.u32(number);
        self.c.workgroup_size[axis] =
            Some(match earlier.map(|earlier| (earlier.value, self.builder.known(earlier))) {
                None | Some((_, Some(_))) if is_id => {
                    let name = ["workgroup_size_x", "workgroup_size_y", "workgroup_size_z"][axis];
                    self.builder.specialization_constant(
                        name,
                        number,
                        earlier.unwrap_or(one),
                        entry.span,
                    )?
                }
                // A size after an id is that constant's default.
                Some((ir::Value::Const(id), None)) if !is_id => {
                    let default = self.builder.module.constants.u32(number);
                    let constants = &mut self.builder.module.constants;
                    if let ir::ConstantKind::Specialized(position) = constants.get(id).kind {
                        constants.specialized[position as usize].default = default;
                    }
                    return Ok(());
                }
                Some((_, None)) => return Ok(()),
                Some((known, _)) if known != value.value => {
                    return fail(error!(
                        InvalidModifier,
                        entry.span, "the workgroup size is given again, differently"
                    ));
                }
                _ => value,
            });
        Ok(())
    }

    /// The size as it has been declared so far; an axis that has none is 1.
    fn workgroup_extents(&mut self) -> [Rvalue; 3] {
        let one = self.builder.u32(1);
        self.c.workgroup_size.map(|extent| extent.unwrap_or(one))
    }

    pub(super) fn workgroup_size_constant(&mut self, span: Span) -> Outcome<Rvalue> {
        match self.c.workgroup_size_from {
            Some((declared, external)) if external > self.file => {
                return fail(too_early(span, declared));
            }
            None if self.c.entry.is_some() => _ = self.c.early_workgroup_size.get_or_insert(span),
            _ => {}
        }
        let (extents, before) =
            (self.workgroup_extents(), std::mem::replace(&mut self.builder.constants_only, true));
        let size = self.builder.construct(Type::U32.with_rows(3), &extents, span);
        self.builder.constants_only = before;
        Ok(size?)
    }

    pub(super) fn finish_workgroup_size(&mut self) -> Outcome<()> {
        let has_workgroup = matches!(self.unit_stage(), Stage::Compute | Stage::Task | Stage::Mesh);
        let span = self.c.workgroup_size_from.map(|from| from.0).or(self
            .c
            .unit
            .filter(|_| has_workgroup)
            .map(|unit| unit.span));
        let (Some((entry, _)), Some(span)) = (self.c.entry, span) else { return Ok(()) };
        let extents = self.workgroup_extents();
        let size = extents.map(|extent| self.builder.number(extent));
        check_quads(self.builder.entry_mut(entry, span)?, size, span)?;
        Ok(self.builder.set_workgroup_size(entry, extents, span)?)
    }
}

/// Checks that a workgroup that takes derivatives has whole quads. An extent that the host sets is `None`.
pub(super) fn check_quads(
    entry: &crate::ir::EntryPoint,
    size: [Option<crate::types::Number>; 3],
    span: Span,
) -> Outcome<()> {
    let [x, y, z] = size.map(|extent| extent.map_or(4, |extent| extent.as_int()));
    let rule = if entry.mode(Mode::DerivativeQuads).is_some() && (x | y) & 1 != 0 {
        "its derivatives need an even width and height"
    } else if entry.mode(Mode::DerivativeLinear).is_some() && x * y * z % 4 != 0 {
        "its derivatives need a multiple of 4 invocations"
    } else {
        return Ok(());
    };
    fail(error!(InvalidModifier, span, "this workgroup does not divide into quads").note(rule))
}

fn too_early(used: Span, declared: Span) -> Box<crate::Diagnostic> {
    error!(NotConstant, used, "the workgroup size is used before it is declared")
        .related(declared, "declared here")
}
