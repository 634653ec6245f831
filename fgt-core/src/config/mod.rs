//! The options of a compile. Every interface takes them under the same names.

mod by_name;
pub(crate) mod capability;
mod glsl;
#[cfg(feature = "glsl-out")]
pub(crate) mod glsl_feature;
mod hlsl;
mod language;
mod limits;
mod target;

use std::path::PathBuf;

pub(crate) use by_name::switch;
pub use glsl::{GlslOptions, GlslVersion, Precision};
pub use hlsl::{HlslLayout, Shift};
pub use language::{FileName, Language};
pub use limits::Limits;
pub use target::{SpirvVersion, Target};

/// How to compile.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Options {
    /// The API that will load the modules.
    pub target: Target,
    /// An exact SPIR-V version. By default each module has the lowest that it needs.
    pub spirv: Option<SpirvVersion>,
    /// Names of constants, and the source text of values that replace theirs. The last one wins.
    pub define: Vec<(String, String)>,
    /// Folders to search for imports, after the importing file's own.
    pub include: Vec<PathBuf>,
    /// Whether to optimise.
    pub optimize: bool,
    /// What to keep for debuggers.
    pub debug: DebugInfo,
    /// What the device can do.
    pub limits: Limits,
    /// Lets an explicit offset align a vector as its scalar, as `VK_KHR_relaxed_block_layout` does.
    pub relaxed_offsets: bool,
    /// Whether storage buffers use the `StorageBuffer` class. By default, from SPIR-V 1.3 on.
    pub storage_buffer_class: Option<bool>,
    /// The rules that place data in HLSL's buffers.
    pub hlsl_layout: HlslLayout,
    /// What to add to the numbers of HLSL's registers to make bindings. The last that applies wins.
    pub hlsl_shift: Vec<Shift>,
    /// Whether HLSL's `half` and `min16` types have 16 bits, and not 32.
    pub hlsl_16bit_types: bool,
    /// Whether the `y` of an `SV_Position` that is written is negated.
    pub hlsl_invert_y: bool,
    /// Whether the `w` of a pixel shader's `SV_Position` is Direct3D's, and not its reciprocal.
    pub hlsl_dx_position_w: bool,
    /// Turns warnings into errors.
    pub deny_warnings: bool,
    /// Also runs Khronos' `spirv-val`, found on `PATH`, on every module.
    pub spirv_val: bool,
    /// Whether and how to write GLSL too. That needs the feature `glsl-out`.
    pub glsl: GlslOptions,
}

impl Default for Options {
    fn default() -> Options {
        Options {
            target: Target::Vulkan12,
            spirv: None,
            define: Vec::new(),
            include: Vec::new(),
            optimize: true,
            debug: DebugInfo::Names,
            limits: Limits::default(),
            relaxed_offsets: false,
            storage_buffer_class: None,
            hlsl_layout: HlslLayout::Relaxed,
            hlsl_shift: Vec::new(),
            hlsl_16bit_types: false,
            hlsl_invert_y: false,
            hlsl_dx_position_w: false,
            deny_warnings: false,
            spirv_val: false,
            glsl: GlslOptions::default(),
        }
    }
}

/// What a module keeps for debuggers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DebugInfo {
    /// Nothing.
    None,
    /// The names of functions, variables, types and fields.
    Names,
    /// Names, lines and the source text, for RenderDoc.
    Full,
}

/// Text that names none of an option's values.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct UnknownValue {
    /// What was being read, such as `target`.
    pub what: &'static str,
    /// The text.
    pub found: String,
    /// The names that it could have been.
    pub expected: Vec<&'static str>,
}

impl std::fmt::Display for UnknownValue {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        let UnknownValue { what, found, expected } = self;
        write!(out, "unknown {what} `{found}`: expected one of {}", expected.join(", "))
    }
}

impl std::error::Error for UnknownValue {}

/// Gives an enum its names, in both directions.
macro_rules! named {
    ($type:ident, $what:literal, $($variant:ident = $name:literal),+) => {
        impl $type {
            /// Every value.
            pub const ALL: &[$type] = &[$($type::$variant),+];

            /// The name that every interface uses.
            pub const fn name(self) -> &'static str {
                match self {
                    $($type::$variant => $name),+
                }
            }
        }

        impl std::str::FromStr for $type {
            type Err = $crate::config::UnknownValue;

            fn from_str(text: &str) -> Result<Self, Self::Err> {
                match text {
                    $($name => Ok($type::$variant),)+
                    _ => Err(Self::Err { what: $what, found: text.into(), expected: vec![$($name),+] }),
                }
            }
        }

        impl std::fmt::Display for $type {
            fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
                out.write_str(self.name())
            }
        }
    };
}
pub(crate) use named;

named!(DebugInfo, "debug level", None = "none", Names = "names", Full = "full");
