//! The top of a shader: its version and extensions, its precisions, and its stage's layout.

use std::fmt::Write;

use super::{Section, Writer};
use crate::base::source::Span;
use crate::base::stage::Stage;
use crate::config::glsl_feature::*;
use crate::ir::{ConstId, ConstantKind, EntryPoint, Mode};

impl Writer<'_> {
    pub(super) fn header(&mut self) -> String {
        let (number, length) =
            (self.version.number(), self.sections.iter().map(String::len).sum::<usize>());
        let mut text = String::with_capacity(length + 256);
        text += "#version ";
        for digit in [number / 100, number / 10 % 10, number % 10] {
            text.push((b'0' + digit as u8) as char);
        }
        text += if self.version.is_es() && number > 100 { " es\n" } else { "\n" };
        if let Some(extension) = self.wish.take().filter(|it| !self.extensions.contains(it)) {
            _ = writeln!(text, "#extension {extension} : enable");
        }
        for extension in self.extensions.drain(..) {
            _ = writeln!(text, "#extension {extension} : require");
        }
        if self.module.vulkan_memory_model && self.version.is_vulkan() {
            text += "#pragma use_vulkan_memory_model\n";
        }
        text
    }

    pub(super) fn stage_layout(&mut self) {
        let entry = self.entry;
        self.span = entry.span;
        match entry.stage {
            Stage::Vertex | Stage::Fragment => {}
            Stage::Geometry => self.need(&GEOMETRY),
            Stage::TessControl | Stage::TessEvaluation => self.need(&TESSELLATION),
            Stage::Compute => self.need(&COMPUTE),
            Stage::Task | Stage::Mesh => self.need(&MESH),
            _ => self.need(&RAY_TRACING),
        }
        if self.module.vulkan_memory_model && self.version.is_vulkan() {
            self.need(&SCOPES);
        }
        if self.version.is_es() {
            // The stages' own defaults differ, and uniforms must agree.
            let (float, int) = (self.options.float_precision, self.options.int_precision);
            _ = write!(self.out, "precision {float} float;\nprecision {int} int;\n");
            self.end(Section::Precisions);
        }
        let (mut inputs, mut outputs) = (Vec::new(), Vec::new());
        if let Some((size, span)) = entry.workgroup_size {
            self.span = span;
            for (axis, count) in ["x", "y", "z"].into_iter().zip(size) {
                inputs.push(self.local_size(axis, count));
            }
        }
        // In SPIR-V either tessellation stage can have the other's modes.
        let is_partner = |other: &&EntryPoint| {
            matches!(
                (entry.stage, other.stage),
                (Stage::TessControl, Stage::TessEvaluation)
                    | (Stage::TessEvaluation, Stage::TessControl)
            )
        };
        let mut modes = entry.modes.clone();
        if matches!(entry.stage, Stage::TessControl | Stage::TessEvaluation)
            && self.module.language.shares_tessellation_modes()
        {
            let partner =
                self.module.entry_points.iter().find(is_partner).map_or(&[][..], |it| &it.modes);
            let is_new = |new: &&(Mode, u32, Span)| {
                entry.modes.iter().all(|own| own.0.row().group != new.0.row().group)
            };
            modes.extend(partner.iter().filter(is_new));
        }
        for (mode, count, span) in modes {
            self.span = span;
            if !mode.row().stages.contains(entry.stage) {
                if entry.stage == Stage::TessControl
                    && let Some(word) = self.mode(mode, count)
                {
                    _ = writeln!(self.out, "// The evaluation stage needs layout({word}) in;");
                }
            } else if let Some(word) = self.mode(mode, count) {
                let is_output = mode.takes_count() && mode != Mode::Invocations
                    || mode.row().spelling.starts_with("output");
                if is_output { outputs.push(word) } else { inputs.push(word) }
            }
        }
        for (words, direction) in [(inputs, "in"), (outputs, "out")] {
            if !words.is_empty() {
                _ = writeln!(self.out, "layout({}) {direction};", words.join(", "));
            }
        }
        // Constants can read `gl_WorkGroupSize` only after it is declared.
        let is_read = entry
            .workgroup_size
            .is_some_and(|it| it.0.iter().any(|&count| self.shared_extent(count).is_some()));
        self.end(if is_read { Section::Precisions } else { Section::Layout });
    }

    /// Writes the modes that stand after `main()`.
    pub(super) fn main_attributes(&mut self) {
        let rows = [
            (Mode::MaximalReconvergence, &RECONVERGENCE),
            (Mode::UniformControlFlow, &UNIFORM_FLOW),
        ];
        let mut names = Vec::new();
        for (mode, feature) in rows {
            if self.entry.mode(mode).is_some() {
                self.need(feature);
                names.push(mode.row().spelling);
            }
        }
        if !names.is_empty() {
            _ = write!(self.out, " [[{}]]", names.join(", "));
        }
    }

    /// A mode as a layout qualifier of `in` or `out`, if it is one.
    fn mode(&mut self, mode: Mode, count: u32) -> Option<String> {
        let (spelling, mut suffix) = (mode.row().spelling, "");
        match (mode, mode.row().group) {
            (_, "depth range") => {
                // It only allows a short cut, so it can be left out.
                if self.version.has(&DEPTH_LAYOUT) {
                    _ = writeln!(self.out, "layout({spelling}) out float gl_FragDepth;");
                }
                return None;
            }
            (Mode::Invocations, _) if count == 1 => return None,
            (Mode::Invocations, _) => self.need(&INVOCATIONS),
            (Mode::EarlyFragmentTests, _) => self.need(&EARLY_TESTS),
            (Mode::PostDepthCoverage, _) => self.need(&DEPTH_COVERAGE),
            (Mode::FullQuads | Mode::QuadDerivatives, _) => self.need(&QUAD_CONTROL),
            // These are attributes of `main`.
            (Mode::MaximalReconvergence | Mode::UniformControlFlow, _) => return None,
            (_, "interlock") => self.need(&INTERLOCK),
            (_, "derivative group") if self.entry.stage != Stage::Compute => {
                self.need(&MESH_DERIVATIVES);
                suffix = "KHR";
            }
            (_, "derivative group") => {
                self.need(&COMPUTE_DERIVATIVES);
                suffix = "NV";
            }
            _ => {}
        }
        Some(match spelling.split_once('(') {
            Some((word, "N)")) => format!("{word} = {count}"),
            Some((_, primitive)) => primitive.trim_end_matches(')').into(),
            None => [spelling, suffix].concat(),
        })
    }

    fn local_size(&mut self, axis: &str, count: ConstId) -> String {
        let (constants, count) = (&self.module.constants, self.unconverted(count));
        let interrupted = std::mem::replace(&mut self.out, format!("local_size_{axis} = "));
        match constants.get(count).kind {
            ConstantKind::Specialized(at) => {
                let constant = &constants.specialized[at as usize];
                self.specialized(count);
                if self.version.is_vulkan() {
                    let default = constants.number(constant.default).map_or(1, |it| it.as_int());
                    _ = write!(
                        self.out,
                        "{}, local_size_{axis}_id = {}",
                        default.max(1),
                        constant.id
                    );
                } else {
                    _ = write!(self.out, "FGT_CONSTANT_{}", constant.id);
                }
            }
            ConstantKind::Derived(..) => {
                self.need(&DERIVED_SIZE);
                self.size(count);
            }
            _ => self.size(count),
        }
        std::mem::replace(&mut self.out, interrupted)
    }
}
