//! The APIs that fgt writes for, and the SPIR-V versions that they load.

use super::named;

/// The API that will load a module.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Target {
    /// Vulkan 1.0.
    Vulkan10,
    /// Vulkan 1.1.
    Vulkan11,
    /// Vulkan 1.2.
    Vulkan12,
    /// Vulkan 1.3.
    Vulkan13,
    /// Vulkan 1.4.
    Vulkan14,
    /// OpenGL 4.5 with `GL_ARB_gl_spirv`, or OpenGL 4.6.
    OpenGl45,
    /// wgpu, through `ShaderSource::SpirV`.
    Wgpu,
}

named!(
    Target,
    "target",
    Vulkan10 = "vulkan1.0",
    Vulkan11 = "vulkan1.1",
    Vulkan12 = "vulkan1.2",
    Vulkan13 = "vulkan1.3",
    Vulkan14 = "vulkan1.4",
    OpenGl45 = "opengl4.5",
    Wgpu = "wgpu"
);

impl Target {
    /// The newest SPIR-V version that the target loads.
    pub const fn highest_spirv(self) -> SpirvVersion {
        match self {
            Target::Vulkan10 | Target::OpenGl45 => SpirvVersion::V1_0,
            Target::Vulkan11 => SpirvVersion::V1_3,
            Target::Vulkan12 | Target::Wgpu => SpirvVersion::V1_5,
            Target::Vulkan13 | Target::Vulkan14 => SpirvVersion::V1_6,
        }
    }
}

/// A version of SPIR-V.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[allow(missing_docs, reason = "the names are the versions")]
pub enum SpirvVersion {
    V1_0,
    V1_1,
    V1_2,
    V1_3,
    V1_4,
    V1_5,
    V1_6,
}

named!(
    SpirvVersion,
    "SPIR-V version",
    V1_0 = "1.0",
    V1_1 = "1.1",
    V1_2 = "1.2",
    V1_3 = "1.3",
    V1_4 = "1.4",
    V1_5 = "1.5",
    V1_6 = "1.6"
);
