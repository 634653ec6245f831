//! The pipeline stages.

/// A stage of a pipeline. Stages that feed one another are in pipeline order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs, reason = "the names are Vulkan's")]
pub enum Stage {
    Vertex,
    TessControl,
    TessEvaluation,
    Geometry,
    Task,
    Mesh,
    Fragment,
    Compute,
    RayGeneration,
    Intersection,
    AnyHit,
    ClosestHit,
    Miss,
    Callable,
}

/// Name, file extension and `VkShaderStageFlagBits` of each stage.
const FACTS: [(&str, &str, u32); 14] = [
    ("vertex", "vert", 0x1),
    ("tess_control", "tesc", 0x2),
    ("tess_evaluation", "tese", 0x4),
    ("geometry", "geom", 0x8),
    ("task", "task", 0x40),
    ("mesh", "mesh", 0x80),
    ("fragment", "frag", 0x10),
    ("compute", "comp", 0x20),
    ("raygen", "rgen", 0x100),
    ("intersection", "rint", 0x1000),
    ("any_hit", "rahit", 0x200),
    ("closest_hit", "rchit", 0x400),
    ("miss", "rmiss", 0x800),
    ("callable", "rcall", 0x2000),
];

impl Stage {
    /// Every stage, in order.
    pub const ALL: [Stage; 14] = {
        use Stage::*;
        [
            Vertex,
            TessControl,
            TessEvaluation,
            Geometry,
            Task,
            Mesh,
            Fragment,
            Compute,
            RayGeneration,
            Intersection,
            AnyHit,
            ClosestHit,
            Miss,
            Callable,
        ]
    };

    /// The stage block's keyword without `_shader`: `vertex`, `tess_control`, `raygen`.
    pub const fn name(self) -> &'static str {
        FACTS[self as usize].0
    }

    /// The file extension that glslang gives this stage: `vert`, `tesc`, `rgen`.
    pub const fn extension(self) -> &'static str {
        FACTS[self as usize].1
    }

    /// Its execution model.
    pub(crate) const fn spirv(self) -> spirv::ExecutionModel {
        use spirv::ExecutionModel;
        match self {
            Stage::Vertex => ExecutionModel::Vertex,
            Stage::TessControl => ExecutionModel::TessellationControl,
            Stage::TessEvaluation => ExecutionModel::TessellationEvaluation,
            Stage::Geometry => ExecutionModel::Geometry,
            Stage::Task => ExecutionModel::TaskEXT,
            Stage::Mesh => ExecutionModel::MeshEXT,
            Stage::Fragment => ExecutionModel::Fragment,
            Stage::Compute => ExecutionModel::GLCompute,
            Stage::RayGeneration => ExecutionModel::RayGenerationKHR,
            Stage::Intersection => ExecutionModel::IntersectionKHR,
            Stage::AnyHit => ExecutionModel::AnyHitKHR,
            Stage::ClosestHit => ExecutionModel::ClosestHitKHR,
            Stage::Miss => ExecutionModel::MissKHR,
            Stage::Callable => ExecutionModel::CallableKHR,
        }
    }

    /// A block of this stage as its source starts it, in backticks.
    #[doc(hidden)]
    pub fn describe(self, name: Option<&str>) -> String {
        format!("`{}`", self.header(name))
    }

    /// The same without backticks, for a message that goes on with more code.
    pub(crate) fn header(self, name: Option<&str>) -> String {
        match name {
            Some(name) => format!("{}_shader {name:?}", self.name()),
            None => format!("{}_shader", self.name()),
        }
    }

    /// The stage with this [name](Stage::name) or [extension](Stage::extension).
    pub fn from_name(name: &str) -> Option<Stage> {
        FACTS.iter().position(|row| row.0 == name || row.1 == name).map(|at| Stage::ALL[at])
    }
}

/// A set of stages.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Stages(u32);

impl Stages {
    /// No stage.
    pub const NONE: Stages = Stages(0);
    /// Every stage.
    pub const ALL: Stages = Stages::of(&Stage::ALL);

    /// The set of these stages.
    pub const fn of(mut stages: &[Stage]) -> Stages {
        let mut bits = 0;
        while let [stage, rest @ ..] = stages {
            bits |= FACTS[*stage as usize].2;
            stages = rest;
        }
        Stages(bits)
    }

    /// The set as `VkShaderStageFlags`.
    #[inline(always)]
    pub const fn bits(self) -> u32 {
        self.0
    }

    /// Whether `stage` is in the set.
    pub const fn contains(self, stage: Stage) -> bool {
        self.0 & FACTS[stage as usize].2 != 0
    }

    /// The stages in either set.
    #[inline(always)]
    pub const fn union(self, other: Stages) -> Stages {
        Stages(self.0 | other.0)
    }

    /// The stages in both sets.
    #[inline(always)]
    pub const fn intersection(self, other: Stages) -> Stages {
        Stages(self.0 & other.0)
    }

    /// The stages of the set, in order.
    pub fn iter(self) -> impl Iterator<Item = Stage> {
        Stage::ALL.into_iter().filter(move |&stage| self.contains(stage))
    }
}
