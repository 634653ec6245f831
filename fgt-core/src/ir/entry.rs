//! Entry points and their execution modes.

use spirv::ExecutionMode as Spirv;

use super::{ConstId, Flags, FunctionId, Global};
use crate::base::intern::Symbol;
use crate::base::source::Span;
use crate::base::stage::{Stage, Stages};
use crate::config::Language;
use crate::types::Space;

#[derive(Clone)]
pub struct EntryPoint {
    pub stage: Stage,
    /// Tells it from others of its stage. See also `Module::entry_name`.
    pub name: Option<Symbol>,
    pub span: Span,
    pub doc: Option<Symbol>,
    /// It has no parameters and no result, and nothing calls it.
    pub function: FunctionId,
    /// Three `u32` constants, known or not. Compute, task and mesh stages have it.
    pub workgroup_size: Option<([ConstId; 3], Span)>,
    /// Each with its count, or 0 if it takes none. Modes that follow from what the stage uses, such
    /// as `DepthReplacing`, and those that the target fixes, such as the origin, are not here.
    pub modes: Vec<(Mode, u32, Span)>,
}

/// What a stage may or must say about itself.
pub struct ModeRow {
    pub mode: Mode,
    /// As users write it; `(N)` stands for a count.
    pub spelling: &'static str,
    pub stages: Stages,
    /// A stage has at most one mode of a group.
    pub group: &'static str,
    pub spirv: Spirv,
}

macro_rules! modes {
    ($($group:literal [$($required:ident)*] { $($mode:ident $spelling:literal [$($stage:ident)+] $spirv:ident,)+ })+) => {
        /// An execution mode of a stage.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[non_exhaustive]
        pub enum Mode {
            $($(#[doc = concat!("`", $spelling, "`")] $mode,)+)+
        }

        impl Mode {
            /// Each group of modes, with the stages that need one of it.
            pub(crate) const GROUPS: &[(&str, Stages)] =
                &[$(($group, Stages::of(&[$(Stage::$required),*]))),+];
            pub(crate) const ROWS: &[ModeRow] = &[$($(ModeRow {
                mode: Mode::$mode,
                spelling: $spelling,
                stages: Stages::of(&[$(Stage::$stage),+]),
                group: $group,
                spirv: Spirv::$spirv,
            },)+)+];
        }
    };
}

modes! {
    "early tests" [] { EarlyFragmentTests "early_fragment_tests" [Fragment] EarlyFragmentTests, }
    "depth coverage" [] { PostDepthCoverage "post_depth_coverage" [Fragment] PostDepthCoverage, }
    "depth range" [] {
        DepthGreater "depth_greater" [Fragment] DepthGreater,
        DepthLess "depth_less" [Fragment] DepthLess,
        DepthUnchanged "depth_unchanged" [Fragment] DepthUnchanged,
    }
    "input primitive" [Geometry TessEvaluation] {
        InputTriangles "input(triangles)" [Geometry TessEvaluation] Triangles,
        InputPoints "input(points)" [Geometry] InputPoints,
        InputLines "input(lines)" [Geometry] InputLines,
        InputLinesAdjacency "input(lines_adjacency)" [Geometry] InputLinesAdjacency,
        InputTrianglesAdjacency "input(triangles_adjacency)" [Geometry] InputTrianglesAdjacency,
        InputQuads "input(quads)" [TessEvaluation] Quads,
        InputIsolines "input(isolines)" [TessEvaluation] Isolines,
    }
    "output primitive" [Geometry Mesh] {
        OutputTriangleStrip "output(triangle_strip)" [Geometry] OutputTriangleStrip,
        OutputLineStrip "output(line_strip)" [Geometry] OutputLineStrip,
        OutputTriangles "output(triangles)" [Mesh] OutputTrianglesEXT,
        OutputLines "output(lines)" [Mesh] OutputLinesEXT,
        OutputPoints "output(points)" [Geometry Mesh] OutputPoints,
    }
    "vertex count" [Geometry Mesh TessControl] {
        MaxVertices "max_vertices(N)" [Geometry Mesh] OutputVertices,
        Vertices "vertices(N)" [TessControl] OutputVertices,
    }
    "primitive count" [Mesh] { MaxPrimitives "max_primitives(N)" [Mesh] OutputPrimitivesEXT, }
    "invocation count" [] { Invocations "invocations(N)" [Geometry] Invocations, }
    "spacing" [] {
        EqualSpacing "equal_spacing" [TessEvaluation] SpacingEqual,
        FractionalEvenSpacing "fractional_even_spacing" [TessEvaluation] SpacingFractionalEven,
        FractionalOddSpacing "fractional_odd_spacing" [TessEvaluation] SpacingFractionalOdd,
    }
    "winding" [] {
        Clockwise "cw" [TessEvaluation] VertexOrderCw,
        Counterclockwise "ccw" [TessEvaluation] VertexOrderCcw,
    }
    "point mode" [] { PointMode "point_mode" [TessEvaluation] PointMode, }
    "interlock" [] {
        PixelInterlockOrdered "pixel_interlock_ordered" [Fragment] PixelInterlockOrderedEXT,
        PixelInterlockUnordered "pixel_interlock_unordered" [Fragment] PixelInterlockUnorderedEXT,
        SampleInterlockOrdered "sample_interlock_ordered" [Fragment] SampleInterlockOrderedEXT,
        SampleInterlockUnordered "sample_interlock_unordered" [Fragment] SampleInterlockUnorderedEXT,
    }
    "full quads" [] {
        FullQuads "full_quads" [Fragment] RequireFullQuadsKHR,
    }
    "quad derivatives" [] {
        QuadDerivatives "quad_derivatives" [Fragment] QuadDerivativesKHR,
    }
    "derivative group" [] {
        DerivativeQuads "derivative_group_quads" [Compute Task Mesh] DerivativeGroupQuadsKHR,
        DerivativeLinear "derivative_group_linear" [Compute Task Mesh] DerivativeGroupLinearKHR,
    }
    "reconvergence" [] {
        MaximalReconvergence "maximally_reconverges"
            [Vertex TessControl TessEvaluation Geometry Task Mesh Fragment Compute RayGeneration Intersection AnyHit ClosestHit Miss Callable]
            MaximallyReconvergesKHR,
    }
    "uniform control flow" [] {
        UniformControlFlow "subgroup_uniform_control_flow"
            [Vertex TessControl TessEvaluation Geometry Task Mesh Fragment Compute RayGeneration Intersection AnyHit ClosestHit Miss Callable]
            SubgroupUniformControlFlowKHR,
    }
}

impl Mode {
    /// The modes that `.fgt` has. Those after them are from GLSL's extensions.
    pub(crate) const OWN: &[ModeRow] = Mode::ROWS.split_at(Mode::PointMode as usize + 1).0;
    pub(crate) const TESSELLATION: Stages =
        Stages::of(&[Stage::TessControl, Stage::TessEvaluation]);

    pub(crate) fn row(self) -> &'static ModeRow {
        &Mode::ROWS[self as usize]
    }

    /// Whether a stage written in `language` can have it.
    pub(crate) fn suits(self, stage: Stage, language: Language) -> bool {
        let stages = self.row().stages;
        stages.contains(stage)
            || language.shares_tessellation_modes()
                && Mode::TESSELLATION.contains(stage)
                && Mode::TESSELLATION.intersection(stages) != Stages::NONE
    }

    pub(crate) fn takes_count(self) -> bool {
        self.row().spelling.ends_with("(N)")
    }
}

impl EntryPoint {
    /// The length of per-vertex input arrays in tessellation stages: GLSL's `gl_MaxPatchVertices`.
    pub const PATCH_VERTICES: u32 = 32;

    /// The count of `mode`, or 0, if the stage has that mode.
    pub fn mode(&self, mode: Mode) -> Option<u32> {
        self.modes.iter().find(|given| given.0 == mode).map(|given| given.1)
    }

    /// Whether its invocations form quads, so that it can take derivatives.
    pub fn has_derivatives(&self) -> bool {
        matches!(self.stage, Stage::Fragment)
            || self.mode(Mode::DerivativeQuads).or(self.mode(Mode::DerivativeLinear)).is_some()
    }

    /// Whether in this stage an input or output has an element for each vertex or primitive.
    pub fn is_arrayed(&self, global: &Global) -> bool {
        let flags = global.qualifiers.flags;
        let by_stage = match (self.stage, global.space) {
            (Stage::TessControl | Stage::TessEvaluation | Stage::Geometry, Space::Input)
            | (Stage::TessControl | Stage::Mesh, Space::Output) => !flags.has(Flags::PATCH),
            (Stage::Fragment, Space::Input) => flags.has(Flags::PER_VERTEX),
            _ => false,
        };
        by_stage && global.builtin.is_none_or(|variable| variable.is_per_vertex())
    }

    /// How many elements this input or output has, if in this stage it has one for each vertex or
    /// primitive. That is the length of its outermost array.
    pub fn vertex_count(&self, global: &Global) -> Option<u32> {
        if !self.is_arrayed(global) {
            return None;
        }
        match (self.stage, global.space) {
            (Stage::TessControl, Space::Output) => self.mode(Mode::Vertices),
            (Stage::TessControl | Stage::TessEvaluation, _) => Some(Self::PATCH_VERTICES),
            (Stage::Geometry, _) => self.modes.iter().find_map(|given| match given.0 {
                Mode::InputPoints => Some(1),
                Mode::InputLines => Some(2),
                Mode::InputTriangles => Some(3),
                Mode::InputLinesAdjacency => Some(4),
                Mode::InputTrianglesAdjacency => Some(6),
                _ => None,
            }),
            (Stage::Mesh, _) if global.qualifiers.flags.has(Flags::PER_PRIMITIVE) => {
                self.mode(Mode::MaxPrimitives)
            }
            (Stage::Mesh, _) => self.mode(Mode::MaxVertices),
            _ => Some(3),
        }
    }
}
