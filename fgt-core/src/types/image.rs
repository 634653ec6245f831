//! Textures and images: their shapes, their formats and GLSL's names for both.

use super::Scalar;

/// The shape of a texture or image.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "the names are SPIR-V's")]
pub enum Dimension {
    D1,
    D2,
    D3,
    Cube,
    Rect,
    Buffer,
    Subpass,
}

/// A texture, a storage image or a subpass input. The format of a storage image belongs to its
/// variable, so one function can take images of any format.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Image {
    /// What a texel is read as: `f32`, `i32` or `u32`, and in a storage image also `i64` or `u64`.
    pub texel: Scalar,
    /// The shape.
    pub dimension: Dimension,
    /// Whether it has layers.
    pub arrayed: bool,
    /// Whether it has several samples in a texel.
    pub multisampled: bool,
    /// Whether sampling compares depths. Only a combined sampler can.
    pub shadow: bool,
    /// Whether it is a storage image.
    pub storage: bool,
}

impl Image {
    /// How many numbers say where in one layer to sample.
    pub const fn axes(self) -> u32 {
        match self.dimension {
            Dimension::D1 | Dimension::Buffer => 1,
            Dimension::D3 | Dimension::Cube => 3,
            _ => 2,
        }
    }

    /// Whether GLSL has this type, alone or as a `combined` sampler.
    pub fn exists(self, combined: bool) -> bool {
        use Dimension::*;
        let Image { texel, dimension, arrayed, multisampled, shadow, storage } = self;
        let wide = storage && matches!(texel, Scalar::I64 | Scalar::U64);
        let can_compare = combined && texel == Scalar::F32 && !multisampled;
        (wide || matches!(texel, Scalar::F32 | Scalar::I32 | Scalar::U32))
            && (!arrayed || matches!(dimension, D1 | D2 | Cube))
            && (!multisampled || matches!(dimension, D2 | Subpass))
            && (!shadow || can_compare && matches!(dimension, D1 | D2 | Cube | Rect))
            && !(storage && combined)
            && !(dimension == Subpass && (storage || combined))
    }
}

/// The format of a storage image.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Format(u8);

/// GLSL's names, at SPIR-V's numbers for them.
const FORMATS: [&str; 42] = [
    "",
    "rgba32f",
    "rgba16f",
    "r32f",
    "rgba8",
    "rgba8_snorm",
    "rg32f",
    "rg16f",
    "r11f_g11f_b10f",
    "r16f",
    "rgba16",
    "rgb10_a2",
    "rg16",
    "rg8",
    "r16",
    "r8",
    "rgba16_snorm",
    "rg16_snorm",
    "rg8_snorm",
    "r16_snorm",
    "r8_snorm",
    "rgba32i",
    "rgba16i",
    "rgba8i",
    "r32i",
    "rg32i",
    "rg16i",
    "rg8i",
    "r16i",
    "r8i",
    "rgba32ui",
    "rgba16ui",
    "rgba8ui",
    "r32ui",
    "rgb10_a2ui",
    "rg32ui",
    "rg16ui",
    "rg8ui",
    "r16ui",
    "r8ui",
    "r64ui",
    "r64i",
];

impl Format {
    /// The format that GLSL calls `name`, such as `rgba8`.
    pub fn from_name(name: &str) -> Option<Format> {
        FORMATS[1..].iter().position(|&known| known == name).map(|at| Format(at as u8 + 1))
    }

    /// Every format's name.
    pub fn names() -> &'static [&'static str] {
        &FORMATS[1..]
    }

    /// GLSL's name.
    pub fn name(self) -> &'static str {
        FORMATS[self.0 as usize]
    }

    /// SPIR-V's `Image Format` number.
    pub fn spirv(self) -> u32 {
        self.0.into()
    }

    /// What its texels are read as.
    pub fn texel(self) -> Scalar {
        match self.0 {
            ..=20 => Scalar::F32,
            21..=29 => Scalar::I32,
            30..=39 => Scalar::U32,
            40 => Scalar::U64,
            _ => Scalar::I64,
        }
    }
}
