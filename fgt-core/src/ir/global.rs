//! Variables outside functions: resources, inputs, outputs and shared memory.

use spirv::{Capability, Decoration};

use super::ConstId;
use crate::base::intern::Symbol;
use crate::base::source::Span;
use crate::base::stage::Stage;
use crate::builtin::Variable;
use crate::types::{Format, Space, Type};

/// A position in `Module::globals`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct GlobalId(pub u32);

#[derive(Clone)]
pub struct Global {
    pub name: Symbol,
    pub span: Span,
    pub doc: Option<Symbol>,
    pub space: Space,
    /// In a laid-out space, a `Block` or `Wrapper`. An array of those or of opaque values is an
    /// array of descriptors. An input or output with one element for each vertex or primitive is an
    /// array of `Length::Runtime`: see `EntryPoint::vertex_count`.
    pub ty: Type,
    pub qualifiers: Qualifiers,
    /// The built-in variable that this is. Each has its own variable: none stands in a block.
    pub builtin: Option<Variable>,
    /// The length of a built-in `[T]`, such as the clip distances, from the indices used.
    pub implicit_length: u32,
    /// The known value that a `Private` variable starts with, or the zero that a `Workgroup` one does.
    /// For a `Uniform` block it is only what the host should fill it with by default.
    pub initializer: Option<ConstId>,
    /// The position of the entry point whose block declares it. Such an input or output is part of
    /// that stage even if unused; any other variable belongs to the stages that use it.
    pub entry: Option<u32>,
}

impl Global {
    /// A file-level variable with no qualifiers.
    pub fn new(name: Symbol, space: Space, ty: Type, span: Span) -> Global {
        let (qualifiers, doc, builtin, initializer, entry) = Default::default();
        Global {
            name,
            span,
            doc,
            space,
            ty,
            qualifiers,
            builtin,
            implicit_length: 0,
            initializer,
            entry,
        }
    }

    /// Whether it is one of the laid-out blocks that all start where workgroup memory does.
    pub fn is_shared_block(&self) -> bool {
        matches!(self.space, Space::Workgroup) && self.qualifiers.flags.has(Flags::ALIASED)
    }

    /// Which of Vulkan's built-in variables this is, whatever its name in the stage.
    pub fn spirv_builtin(&self) -> Option<spirv::BuiltIn> {
        Some(self.builtin?.spirv(Stage::Fragment, false))
    }
}

/// Where a variable is bound and how it is accessed, with GLSL's names and meanings.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Qualifiers {
    /// The descriptor set.
    pub set: u32,
    /// The binding of a resource.
    pub binding: Option<u32>,
    /// The binding of a combined sampler's sampler, on targets that keep the two apart.
    pub sampler_binding: Option<u32>,
    /// The attachment that a subpass input reads.
    pub input_attachment_index: Option<u32>,
    /// The location of an input or output.
    pub location: Option<u32>,
    /// The first component within that location.
    pub component: Option<u32>,
    /// Which source of dual-source blending a fragment output is.
    pub index: Option<u32>,
    /// The stream of a geometry output.
    pub stream: Option<u32>,
    /// The transform feedback buffer that captures an output.
    pub xfb_buffer: Option<u32>,
    /// The bytes before the output in each vertex of that buffer.
    pub xfb_offset: Option<u32>,
    /// The bytes from one vertex to the next in that buffer.
    pub xfb_stride: Option<u32>,
    /// The format of a storage image.
    pub format: Option<Format>,
    /// The qualifiers that take no value.
    pub flags: Flags,
}

/// A set of the qualifiers that take no value.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Flags(u32);

macro_rules! flags {
    ($($name:ident = $bit:literal $text:literal $doc:literal,)+) => {
        impl Flags {
            $(#[doc = $doc] pub const $name: Flags = Flags(1 << $bit);)+
            /// Every flag.
            pub const ALL: Flags = Flags($(1 << $bit)|+);
            /// Each flag with its modifier.
            pub const NAMED: &[(&str, Flags)] = &[$(($text, Flags::$name)),+];
        }
    };
}

flags! {
    READONLY = 0 "readonly" "The shader does not write it.",
    WRITEONLY = 1 "writeonly" "The shader does not read it.",
    COHERENT = 2 "coherent" "Other invocations see its writes.",
    VOLATILE = 3 "volatile" "Every read and write happens.",
    RESTRICT = 4 "restrict" "No other variable reaches the same memory.",
    ALIASED = 5 "aliased" "It may share its binding, or as a `shared` block its memory, with others that say so.",
    FLAT = 6 "flat" "It is not interpolated. Integer and `f64` inputs are flat without it.",
    NOPERSPECTIVE = 7 "noperspective" "It is interpolated linearly on the screen.",
    CENTROID = 8 "centroid" "It is interpolated inside the covered area.",
    SAMPLE = 9 "sample" "It is interpolated at each sample.",
    INVARIANT = 10 "invariant" "The same code gives it the same value in every shader.",
    PATCH = 11 "patch" "There is one for a whole tessellation patch.",
    PER_PRIMITIVE = 12 "per_primitive" "There is one for each primitive of a mesh stage.",
    PER_VERTEX = 13 "per_vertex" "A fragment input that has the three vertices' own values.",
    RELAXED = 14 "relaxed" "16 bits are enough for it: GLSL's `mediump`.",
    DEVICE = 15 "device" "If it is `coherent`, then also for other queue families.",
    HEAP = 16 "heap" "It has no binding: it is a view of a whole descriptor heap.",
    GRADIENT = 17 "gradient" "Derivatives add to it, by compare-exchange if need be.",
}

impl Flags {
    /// Each flag's decoration, and what that needs.
    pub(crate) const DECORATIONS: &[(Flags, Decoration, Capability)] = &[
        (Flags::READONLY, Decoration::NonWritable, Capability::Shader),
        (Flags::WRITEONLY, Decoration::NonReadable, Capability::Shader),
        (Flags::COHERENT, Decoration::Coherent, Capability::Shader),
        (Flags::VOLATILE, Decoration::Volatile, Capability::Shader),
        (Flags::RESTRICT, Decoration::Restrict, Capability::Shader),
        (Flags::RELAXED, Decoration::RelaxedPrecision, Capability::Shader),
        (Flags::FLAT, Decoration::Flat, Capability::Shader),
        (Flags::NOPERSPECTIVE, Decoration::NoPerspective, Capability::Shader),
        (Flags::CENTROID, Decoration::Centroid, Capability::Shader),
        (Flags::SAMPLE, Decoration::Sample, Capability::SampleRateShading),
        (Flags::INVARIANT, Decoration::Invariant, Capability::Shader),
        (Flags::PATCH, Decoration::Patch, Capability::Tessellation),
        (Flags::PER_PRIMITIVE, Decoration::PerPrimitiveEXT, Capability::MeshShadingEXT),
        (Flags::PER_VERTEX, Decoration::PerVertexKHR, Capability::FragmentBarycentricKHR),
        (Flags::ALIASED, Decoration::Aliased, Capability::Shader),
    ];

    /// The empty set.
    pub const NONE: Flags = Flags(0);

    /// The flags of both sets.
    #[inline(always)]
    pub const fn with(self, other: Flags) -> Flags {
        Flags(self.0 | other.0)
    }

    /// The flags of this set that the other lacks.
    #[inline(always)]
    pub const fn without(self, other: Flags) -> Flags {
        Flags(self.0 & !other.0)
    }

    /// Whether the sets have a flag in common.
    #[inline(always)]
    pub const fn has(self, other: Flags) -> bool {
        self.0 & other.0 != 0
    }
}
