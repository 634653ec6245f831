//! The options of GLSL output. They exist without the feature `glsl-out`, so that using one then
//! gives an error that names it.

use super::{UnknownValue, named, switch};

/// How to write GLSL.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct GlslOptions {
    /// The version to write. With none, no GLSL is written.
    pub version: Option<GlslVersion>,
    /// Leaves out the SPIR-V, so that [`Shader::words`](crate::Shader) is empty.
    pub only: bool,
    /// On OpenGL, a resource is bound at its binding plus this many for each set.
    pub set_stride: u32,
    /// On ES, the precision of the floats that the source gives none.
    pub float_precision: Precision,
    /// The same for integers.
    pub int_precision: Precision,
    /// Negates the y of `gl_Position`.
    pub flip_y: bool,
    /// Takes the depth of `gl_Position` from Vulkan's range, 0 to w, to OpenGL's, -w to w.
    pub remap_depth: bool,
    /// The fragment inputs, subpass inputs and outputs that live in pixel local storage, in its
    /// order: the name of each, and a format such as `rgba8`.
    pub pixel_local: Vec<(String, String)>,
}

impl Default for GlslOptions {
    fn default() -> GlslOptions {
        GlslOptions {
            version: None,
            only: false,
            set_stride: 8,
            float_precision: Precision::High,
            int_precision: Precision::High,
            flip_y: false,
            remap_depth: false,
            pixel_local: Vec::new(),
        }
    }
}

impl GlslOptions {
    /// Says whether `name` is one of these options.
    pub(super) fn set(&mut self, name: &str, value: &str) -> Result<bool, UnknownValue> {
        let unknown = |what, form| UnknownValue { what, found: value.into(), expected: vec![form] };
        match name {
            "glsl" => self.version = Some(value.parse()?),
            "glsl_only" => self.only = switch(value)?,
            "glsl_set_stride" => match value.parse::<u16>() {
                Ok(stride) => self.set_stride = stride.into(),
                Err(_) => return Err(unknown("number", "0 to 65535")),
            },
            "glsl_float_precision" => self.float_precision = value.parse()?,
            "glsl_int_precision" => self.int_precision = value.parse()?,
            "glsl_flip_y" => self.flip_y = switch(value)?,
            "glsl_remap_depth" => self.remap_depth = switch(value)?,
            "glsl_pixel_local" => match value.split_once('=') {
                Some((name, format)) => self.pixel_local.push((name.into(), format.into())),
                None => return Err(unknown("variable", "NAME=FORMAT")),
            },
            _ => return Ok(false),
        }
        Ok(true)
    }
}

/// A precision of OpenGL ES.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "the names are GLSL's")]
pub enum Precision {
    Low,
    Medium,
    High,
}

named!(Precision, "precision", Low = "lowp", Medium = "mediump", High = "highp");

/// A version of GLSL. Those of OpenGL ES start with `Es`, and those of Vulkan with `Vulkan`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the names are the versions")]
pub enum GlslVersion {
    V110,
    V120,
    V130,
    V140,
    V150,
    V330,
    V400,
    V410,
    V420,
    V430,
    V440,
    V450,
    V460,
    Es100,
    Es300,
    Es310,
    Es320,
    VulkanEs310,
    VulkanEs320,
    Vulkan450,
    Vulkan460,
}

named!(
    GlslVersion,
    "GLSL version",
    V110 = "110",
    V120 = "120",
    V130 = "130",
    V140 = "140",
    V150 = "150",
    V330 = "330",
    V400 = "400",
    V410 = "410",
    V420 = "420",
    V430 = "430",
    V440 = "440",
    V450 = "450",
    V460 = "460",
    Es100 = "100es",
    Es300 = "300es",
    Es310 = "310es",
    Es320 = "320es",
    VulkanEs310 = "vulkan310es",
    VulkanEs320 = "vulkan320es",
    Vulkan450 = "vulkan450",
    Vulkan460 = "vulkan460"
);

impl GlslVersion {
    /// The number after `#version`.
    #[inline(always)]
    pub const fn number(self) -> u16 {
        const NUMBERS: [u16; 21] = [
            110, 120, 130, 140, 150, 330, 400, 410, 420, 430, 440, 450, 460, 100, 300, 310, 320,
            310, 320, 450, 460,
        ];
        NUMBERS[self as usize]
    }

    /// Whether it is the language of OpenGL ES, with its precisions.
    #[inline(always)]
    pub const fn is_es(self) -> bool {
        self as u8 >= GlslVersion::Es100 as u8 && self as u8 <= GlslVersion::VulkanEs320 as u8
    }

    /// Whether it has sets, push constants and the rest of `GL_KHR_vulkan_glsl`.
    #[inline(always)]
    pub const fn is_vulkan(self) -> bool {
        self as u8 >= GlslVersion::VulkanEs310 as u8
    }
}
