//! wgpu's names for the harness's formats.

use wgpu::{TextureFormat as Texture, VertexFormat as Vertex};

use crate::{Format, Result};

pub fn texture(format: Format) -> Result<Texture> {
    Ok(match format.name {
        "r8" => Texture::R8Unorm,
        "rg8" => Texture::Rg8Unorm,
        "rgba8" => Texture::Rgba8Unorm,
        "r8_snorm" => Texture::R8Snorm,
        "rgba8_snorm" => Texture::Rgba8Snorm,
        "r8ui" => Texture::R8Uint,
        "rgba8ui" => Texture::Rgba8Uint,
        "r8i" => Texture::R8Sint,
        "rgba8i" => Texture::Rgba8Sint,
        "r16" => Texture::R16Unorm,
        "rgba16" => Texture::Rgba16Unorm,
        "r16ui" => Texture::R16Uint,
        "rgba16ui" => Texture::Rgba16Uint,
        "r16i" => Texture::R16Sint,
        "rgba16i" => Texture::Rgba16Sint,
        "r16f" => Texture::R16Float,
        "rg16f" => Texture::Rg16Float,
        "rgba16f" => Texture::Rgba16Float,
        "r32f" => Texture::R32Float,
        "rg32f" => Texture::Rg32Float,
        "rgba32f" => Texture::Rgba32Float,
        "r32ui" => Texture::R32Uint,
        "rg32ui" => Texture::Rg32Uint,
        "rgba32ui" => Texture::Rgba32Uint,
        "r32i" => Texture::R32Sint,
        "rg32i" => Texture::Rg32Sint,
        "rgba32i" => Texture::Rgba32Sint,
        "d32f" => Texture::Depth32Float,
        other => return Err(format!("wgpu has no `{other}` textures").into()),
    })
}

pub fn vertex(format: Format) -> Result<Vertex> {
    let by_count = match format.name.trim_start_matches(['r', 'g', 'b', 'a']) {
        "32f" => [Vertex::Float32, Vertex::Float32x2, Vertex::Float32x3, Vertex::Float32x4],
        "32ui" => [Vertex::Uint32, Vertex::Uint32x2, Vertex::Uint32x3, Vertex::Uint32x4],
        "32i" => [Vertex::Sint32, Vertex::Sint32x2, Vertex::Sint32x3, Vertex::Sint32x4],
        "8" if format.components == 4 => [Vertex::Unorm8x4; 4],
        _ => return Err(format!("the wgpu runner has no `{}` attributes", format.name).into()),
    };
    Ok(by_count[format.components as usize - 1])
}
