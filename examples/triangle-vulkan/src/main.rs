//! Draws a triangle with FunGT's shaders on Vulkan: `cargo run -p triangle-vulkan [PNG]`.

use fgt_macro::fgt_shader;
use headless::ash::vk;
use headless::vulkan::{Attachments, Descriptor, Gpu, Graphics, ImageInfo};

const VERTEX: &[u32] = fgt_shader! {
    vertex_shader {
        in position location(0) : vec4
        out gl_position location(0) : vec4
        gl_position = position
    }
};

const FRAGMENT: &[u32] = fgt_shader! {
    fragment_shader {
        uniform tint set(0) binding(0) : vec4
        color = load(tint)
        out color location(0)
    }
};

const SIZE: [u32; 2] = [256, 256];
/// In Vulkan, y points down.
const CORNERS: [[f32; 4]; 3] = [[0.0, -0.8, 0.0, 1.0], [-0.8, 0.8, 0.0, 1.0], [0.8, 0.8, 0.0, 1.0]];
const TINT: [f32; 4] = [1.0, 0.4, 0.2, 1.0];

fn main() -> headless::Result {
    let gpu = Gpu::open()?;
    let scope = unsafe { gpu.scope() };
    let shaders = [
        scope.shader(vk::ShaderStageFlags::VERTEX, VERTEX)?,
        scope.shader(vk::ShaderStageFlags::FRAGMENT, FRAGMENT)?,
    ];

    let binding = vk::DescriptorSetLayoutBinding::default()
        .descriptor_type(vk::DescriptorType::UNIFORM_BUFFER)
        .descriptor_count(1)
        .stage_flags(vk::ShaderStageFlags::FRAGMENT);
    let layout = scope.layout(&[(0, binding)], &[])?;
    let tint = scope.buffer(&headless::bytes(&TINT))?;
    scope.write(&layout, [0, 0, 0], Descriptor::Buffer(tint.handle));

    let target = scope.image(ImageInfo::rgba8(SIZE, vk::ImageUsageFlags::COLOR_ATTACHMENT), &[])?;
    let framebuffer =
        scope.framebuffer(&Attachments { colors: &[target], ..Default::default() })?;
    let position = vk::VertexInputAttributeDescription::default();
    let graphics = Graphics {
        buffers: &[vk::VertexInputBindingDescription::default().stride(16)],
        attributes: &[position.format(vk::Format::R32G32B32A32_SFLOAT)],
        ..Graphics::triangles(&shaders)
    };
    let pipeline = scope.graphics_pipeline(&layout, &framebuffer, &graphics)?;

    let corners = scope.buffer(&headless::bytes(CORNERS.as_flattened()))?;
    scope.render(&framebuffer, |commands| unsafe {
        scope.bind(commands, vk::PipelineBindPoint::GRAPHICS, pipeline, &layout);
        gpu.device.cmd_bind_vertex_buffers(commands, 0, &[corners.handle], &[0]);
        gpu.device.cmd_draw(commands, 3, 1, 0, 0);
    })?;
    headless::save_png("triangle-vulkan.png", SIZE, &scope.read_image(&target)?)
}
