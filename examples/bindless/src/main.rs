//! Indexes an array of textures by pixel: `cargo run -p bindless [PNG]`.

use fgt_macro::fgt_shader;
use headless::ash::vk;
use headless::vulkan::{Attachments, Descriptor, Gpu, Graphics, ImageInfo};

const VERTEX: &[u32] = fgt_shader!("shaders/mosaic.fgt", stage = vertex);
const FRAGMENT: &[u32] = fgt_shader!("shaders/mosaic.fgt", stage = fragment);

const SIZE: [u32; 2] = [512, 512];
const TEXTURES: u32 = 16;
const TEXTURE_SIDE: u32 = 16;

/// A texture whose red and green tell its index, with one of four patterns in blue.
fn glaze(index: u32) -> Vec<u8> {
    let texel = |at: u32| {
        let (x, y) = (at % TEXTURE_SIDE, at / TEXTURE_SIDE);
        let pattern = [x ^ y, x + y, x & y, y][(index + index / 4) as usize % 4];
        let blue = if pattern & 8 == 0 { 70 } else { 220 };
        [60 + index % 4 * 60, 60 + index / 4 * 60, blue, 255].map(|channel| channel as u8)
    };
    (0..TEXTURE_SIDE * TEXTURE_SIDE).flat_map(texel).collect()
}

fn main() -> headless::Result {
    let gpu = Gpu::open()?;
    let scope = unsafe { gpu.scope() };
    let shaders = [
        scope.shader(vk::ShaderStageFlags::VERTEX, VERTEX)?,
        scope.shader(vk::ShaderStageFlags::FRAGMENT, FRAGMENT)?,
    ];

    // The shader does not say how many textures there are. The layout does.
    let binding = vk::DescriptorSetLayoutBinding::default()
        .descriptor_type(vk::DescriptorType::COMBINED_IMAGE_SAMPLER)
        .descriptor_count(TEXTURES)
        .stage_flags(vk::ShaderStageFlags::FRAGMENT);
    let layout = scope.layout(&[(0, binding)], &[])?;
    let sampler = scope.sampler(&vk::SamplerCreateInfo::default())?;
    for index in 0..TEXTURES {
        let info = ImageInfo::rgba8([TEXTURE_SIDE; 2], vk::ImageUsageFlags::SAMPLED);
        let texture = scope.image(info, &glaze(index))?;
        scope.write(&layout, [0, 0, index], Descriptor::Image(texture.view, sampler));
    }

    let target = scope.image(ImageInfo::rgba8(SIZE, vk::ImageUsageFlags::COLOR_ATTACHMENT), &[])?;
    let framebuffer =
        scope.framebuffer(&Attachments { colors: &[target], ..Default::default() })?;
    let pipeline =
        scope.graphics_pipeline(&layout, &framebuffer, &Graphics::triangles(&shaders))?;
    scope.render(&framebuffer, |commands| {
        scope.bind(commands, vk::PipelineBindPoint::GRAPHICS, pipeline, &layout);
        unsafe { gpu.device.cmd_draw(commands, 3, 1, 0, 0) };
    })?;
    headless::save_png("bindless.png", SIZE, &scope.read_image(&target)?)
}
