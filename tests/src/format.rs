//! The formats of texels and vertex attributes, under GLSL's names.

use headless::ash::vk;
use headless::glow;

/// A format, with what each API calls it. Get one by name: `"rgba32f".parse()`.
#[derive(Clone, Copy, Debug)]
pub struct Format {
    /// Such as `rgba8`, `r32ui` or `d32f`.
    pub name: &'static str,
    /// The size of one texel.
    pub bytes: u32,
    /// How many numbers are in one texel.
    pub components: u32,
    pub(crate) vulkan: vk::Format,
    /// Zero if OpenGL has no such texture.
    pub(crate) opengl: u32,
    pub(crate) opengl_scalar: u32,
}

macro_rules! formats {
    ($($scalar:ident $size:literal: $($name:ident $count:literal $vulkan:ident $opengl:ident),+;)+) => {
        &[$($(Format {
            name: stringify!($name),
            bytes: $size * $count,
            components: $count,
            vulkan: vk::Format::$vulkan,
            opengl: glow::$opengl,
            opengl_scalar: glow::$scalar,
        },)+)+]
    };
}

const ALL: &[Format] = formats! {
    UNSIGNED_BYTE 1: r8 1 R8_UNORM R8, rg8 2 R8G8_UNORM RG8, rgba8 4 R8G8B8A8_UNORM RGBA8;
    BYTE 1: r8_snorm 1 R8_SNORM R8_SNORM, rgba8_snorm 4 R8G8B8A8_SNORM RGBA8_SNORM;
    UNSIGNED_BYTE 1: r8ui 1 R8_UINT R8UI, rgba8ui 4 R8G8B8A8_UINT RGBA8UI;
    BYTE 1: r8i 1 R8_SINT R8I, rgba8i 4 R8G8B8A8_SINT RGBA8I;
    UNSIGNED_SHORT 2: r16 1 R16_UNORM R16, rgba16 4 R16G16B16A16_UNORM RGBA16;
    UNSIGNED_SHORT 2: r16ui 1 R16_UINT R16UI, rgba16ui 4 R16G16B16A16_UINT RGBA16UI;
    SHORT 2: r16i 1 R16_SINT R16I, rgba16i 4 R16G16B16A16_SINT RGBA16I;
    HALF_FLOAT 2: r16f 1 R16_SFLOAT R16F, rg16f 2 R16G16_SFLOAT RG16F;
    HALF_FLOAT 2: rgba16f 4 R16G16B16A16_SFLOAT RGBA16F;
    FLOAT 4: r32f 1 R32_SFLOAT R32F, rg32f 2 R32G32_SFLOAT RG32F;
    FLOAT 4: rgb32f 3 R32G32B32_SFLOAT RGB32F, rgba32f 4 R32G32B32A32_SFLOAT RGBA32F;
    UNSIGNED_INT 4: r32ui 1 R32_UINT R32UI, rg32ui 2 R32G32_UINT RG32UI;
    UNSIGNED_INT 4: rgb32ui 3 R32G32B32_UINT RGB32UI, rgba32ui 4 R32G32B32A32_UINT RGBA32UI;
    INT 4: r32i 1 R32_SINT R32I, rg32i 2 R32G32_SINT RG32I;
    INT 4: rgb32i 3 R32G32B32_SINT RGB32I, rgba32i 4 R32G32B32A32_SINT RGBA32I;
    NONE 8: r64ui 1 R64_UINT NONE, r64i 1 R64_SINT NONE;
    DOUBLE 8: r64f 1 R64_SFLOAT NONE, rg64f 2 R64G64_SFLOAT NONE;
    DOUBLE 8: rgb64f 3 R64G64B64_SFLOAT NONE, rgba64f 4 R64G64B64A64_SFLOAT NONE;
    FLOAT 4: d32f 1 D32_SFLOAT DEPTH_COMPONENT32F;
};

impl Format {
    /// Whether shaders read it as integers.
    pub fn is_integer(&self) -> bool {
        self.name.ends_with('i')
    }

    /// Whether it holds depth.
    pub fn is_depth(&self) -> bool {
        self.name.starts_with('d')
    }
}

impl std::str::FromStr for Format {
    type Err = String;

    fn from_str(name: &str) -> Result<Format, String> {
        let found = ALL.iter().find(|format| format.name == name);
        found.copied().ok_or(format!("`{name}` is not in the harness's table of formats"))
    }
}
