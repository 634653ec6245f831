//! The execution modes of entry points, from their attributes and from what they do.

use super::ast::Prefix;
use super::unsupported;
use crate::analysis::Uses;
use crate::base::source::Span;
use crate::base::stage::Stage;
use crate::builtin::Effect;
use crate::error;
use crate::ir::{Entry, Mode, Op};
use crate::sema::c::mode::check_quads;
use crate::sema::{Checker, Failed, Outcome, fail};

impl<'a> Checker<'a> {
    pub(super) fn required_text(
        &self,
        prefix: &'a Prefix,
        name: &str,
        span: Span,
    ) -> Outcome<(String, Span)> {
        self.attribute_text(prefix, name)?.ok_or_else(|| missing(name, span))
    }

    pub(super) fn entry_modes(
        &mut self,
        entry: Entry,
        stage: Stage,
        prefix: &'a Prefix,
        span: Span,
    ) -> Outcome<()> {
        use Stage::*;
        let (words, counts): (&[&str], &[(&str, Mode)]) = match stage {
            TessControl => (
                &["domain", "partitioning", "outputtopology"],
                &[("outputcontrolpoints", Mode::Vertices)],
            ),
            TessEvaluation => (&["domain"], &[]),
            Geometry => {
                (&[], &[("maxvertexcount", Mode::MaxVertices), ("instance", Mode::Invocations)])
            }
            Mesh => (&["outputtopology"], &[]),
            _ => (&[], &[]),
        };
        for &name in words {
            let (text, at) = self.required_text(prefix, name, span)?;
            let mode = match (name, &*text, stage) {
                ("domain", "tri", _) => Mode::InputTriangles,
                ("domain", "quad", _) => Mode::InputQuads,
                ("domain", "isoline", _) => Mode::InputIsolines,
                ("partitioning", "integer", _) => Mode::EqualSpacing,
                ("partitioning", "fractional_even", _) => Mode::FractionalEvenSpacing,
                ("partitioning", "fractional_odd", _) => Mode::FractionalOddSpacing,
                ("outputtopology", "triangle", Mesh) => Mode::OutputTriangles,
                ("outputtopology", "line", Mesh) => Mode::OutputLines,
                ("outputtopology", "point", Mesh) => Mode::OutputPoints,
                ("outputtopology", "triangle_cw", TessControl) => Mode::Clockwise,
                ("outputtopology", "triangle_ccw", TessControl) => Mode::Counterclockwise,
                ("outputtopology", "point", _) => Mode::PointMode,
                ("outputtopology", "line", _) => continue,
                _ => return fail(unsupported(&format!("`{name}({text:?})`"), at)),
            };
            self.builder.add_mode(entry, mode, None, at)?;
        }
        for &(name, mode) in counts {
            let count =
                self.attribute_number(prefix, name, 0)?.or((name == "instance").then_some(1));
            self.builder.add_mode(
                entry,
                mode,
                Some(count.ok_or_else(|| missing(name, span))?),
                span,
            )?;
        }
        for (name, mode) in [
            ("earlydepthstencil", Mode::EarlyFragmentTests),
            ("vk::post_depth_coverage", Mode::PostDepthCoverage),
            ("vk::depth_unchanged", Mode::DepthUnchanged),
            ("waveopsincludehelperlanes", Mode::MaximalReconvergence),
            ("waveopsincludehelperlanes", Mode::FullQuads),
        ] {
            if let Some(attribute) = self.attribute(prefix, name) {
                self.builder.add_mode(entry, mode, None, attribute.span)?;
            }
        }
        if let Some(attribute) = self.attribute(prefix, "wavesize") {
            let warning = error!(
                UnsupportedHlsl,
                attribute.span, "a SPIR-V module cannot ask for a wave size"
            );
            self.report.add(
                warning
                    .help("ask for it when the pipeline is made, with `requiredSubgroupSize`")
                    .warning(),
            );
        }
        if let Compute | Task | Mesh = stage {
            let attribute =
                self.attribute(prefix, "numthreads").ok_or_else(|| missing("numthreads", span))?;
            let [x, y, z] = attribute.arguments[..] else {
                return fail(error!(
                    InvalidModifier,
                    attribute.span, "`numthreads` takes three numbers"
                ));
            };
            let size = [self.size(x)?, self.size(y)?, self.size(z)?];
            self.builder.set_workgroup_size(entry, size, attribute.span)?;
        }
        Ok(())
    }

    /// Has the invocations of a workgroup form quads if they take derivatives: four in a row if it has
    /// one dimension, and else two by two.
    pub(super) fn group_for_derivatives(&mut self) {
        let module = &mut self.builder.module;
        if !self.hlsl.has_derivatives
            || self.report.errors > 0
            || module.entry_points.iter().all(|entry| entry.workgroup_size.is_none())
        {
            return;
        }
        let Ok(uses) = Uses::new(module) else { return };
        for (position, reached) in uses.entries.iter().enumerate() {
            let Some((size, span)) = module.entry_points[position].workgroup_size else { continue };
            let is_derivative = |op: Op| matches!(op, Op::Builtin(form) if takes_derivatives(form.builtin.name()) && form.effect() == Effect::Convergent );
            let takes_any = reached.functions.iter().any(|&id| {
                uses.function(id)
                    .builtins
                    .iter()
                    .any(|&inst| is_derivative(module.function(id).inst(inst).op))
            });
            if !takes_any {
                continue;
            }
            let size = size.map(|extent| module.constants.number(extent));
            let is_flat = size[1..].iter().all(|extent| extent.is_some_and(|it| it.as_int() == 1));
            let entry = &mut module.entry_points[position];
            entry.modes.push((
                if is_flat { Mode::DerivativeLinear } else { Mode::DerivativeQuads },
                0,
                span,
            ));
            if let Err(Failed(Some(error))) = check_quads(entry, size, span) {
                self.report.add(error);
            }
        }
    }
}

/// Whether some form of the row of this name may.
pub fn takes_derivatives(row: &str) -> bool {
    matches!(
        row.as_bytes(),
        [b'd', b'f', b'd', ..] | [b'f', b'w', ..] | [b't', b'e', b'x', b't', ..] | [b's', b'p', ..]
    )
}

fn missing(attribute: &str, span: Span) -> Failed {
    error!(MissingModifier, span, "this entry point needs the attribute `[{attribute}(...)]`")
        .into()
}
