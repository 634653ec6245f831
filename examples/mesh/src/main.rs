//! Draws a textured, lit torus: `cargo run -p mesh [PNG]`.
//!
//! No binding, stage, format or offset is written here. They all come from shaders/torus.fgt, so the
//! host cannot disagree with it.

use std::f32::consts::TAU;

use headless::ash::vk;
use headless::vulkan::{Attachments, Descriptor, Gpu, Graphics, ImageInfo, Layout, Scope};
use shaders::torus::{self, Placement, Scene, Sun, bindings};

fgt_macro::include_shaders!();

const SIZE: [u32; 2] = [512, 512];
const SEGMENTS: u32 = 64;

fn pipeline_layout(scope: &Scope) -> headless::Result<Layout> {
    let binding = |it: &shaders::Binding| {
        let binding = vk::DescriptorSetLayoutBinding::default()
            .binding(it.binding)
            .descriptor_type(vk::DescriptorType::from_raw(it.kind as i32))
            .descriptor_count(it.count)
            .stage_flags(vk::ShaderStageFlags::from_raw(it.stages));
        (it.set, binding)
    };
    let ranges = torus::PUSH_CONSTANT_RANGES.iter().map(|it| vk::PushConstantRange {
        stage_flags: vk::ShaderStageFlags::from_raw(it.stages),
        offset: it.offset,
        size: it.size,
    });
    scope
        .layout(&bindings::ALL.iter().map(binding).collect::<Vec<_>>(), &ranges.collect::<Vec<_>>())
}

/// The vertex inputs one after another in one buffer, and the size of a vertex.
fn vertex_attributes() -> (Vec<vk::VertexInputAttributeDescription>, u32) {
    let (mut attributes, mut offset) = (Vec::new(), 0);
    for input in torus::VERTEX_INPUTS {
        let format = vk::Format::from_raw(input.format as _);
        attributes.push(vk::VertexInputAttributeDescription {
            location: input.location,
            binding: 0,
            format,
            offset,
        });
        offset += input.size;
    }
    (attributes, offset)
}

/// Position, normal and texture coordinates of each corner of each triangle.
fn torus_vertices() -> Vec<[f32; 8]> {
    let vertex = |around: u32, across: u32| {
        let (u, v) = (around as f32 / SEGMENTS as f32, across as f32 / SEGMENTS as f32);
        let ((sin_u, cos_u), (sin_v, cos_v)) = ((u * TAU).sin_cos(), (v * TAU).sin_cos());
        let [x, y, z] = [cos_u * cos_v, sin_u * cos_v, sin_v];
        [cos_u + 0.4 * x, sin_u + 0.4 * y, 0.4 * z, x, y, z, u * 12.0, v * 4.0]
    };
    let corners = [(0, 0), (1, 0), (1, 1), (0, 0), (1, 1), (0, 1)];
    let quad =
        |at: u32| corners.map(|(right, up)| vertex(at / SEGMENTS + right, at % SEGMENTS + up));
    (0..SEGMENTS * SEGMENTS).flat_map(quad).collect()
}

fn main() -> headless::Result {
    let gpu = Gpu::open()?;
    let scope = unsafe { gpu.scope() };
    let layout = pipeline_layout(&scope)?;

    // The eye looks down -z. In Vulkan y points down, and depth runs from 0 to 1.
    let projection = [
        [2.4, 0.0, 0.0, 0.0],
        [0.0, -2.4, 0.0, 0.0],
        [0.0, 0.0, -1.0, -1.0],
        [0.0, 0.0, -0.1, 0.0],
    ];
    let scene = Scene::new(projection, Sun::new([-0.5, 0.8, 0.6], 0.15, [1.0, 0.95, 0.85]));
    let scene = scope.buffer(&scene.to_bytes())?;
    scope.write(
        &layout,
        [bindings::SCENE.set, bindings::SCENE.binding, 0],
        Descriptor::Buffer(scene.handle),
    );

    let (orange, white) = ([230, 110, 40, 255], [235, 235, 235, 255]);
    let checks = ImageInfo::rgba8([2, 2], vk::ImageUsageFlags::SAMPLED);
    let checks = scope.image(checks, [orange, white, white, orange].as_flattened())?;
    let sampler = scope.sampler(&vk::SamplerCreateInfo::default())?;
    scope.write(
        &layout,
        [bindings::ALBEDO.set, bindings::ALBEDO.binding, 0],
        Descriptor::Image(checks.view, sampler),
    );

    let target = scope.image(ImageInfo::rgba8(SIZE, vk::ImageUsageFlags::COLOR_ATTACHMENT), &[])?;
    let depth = ImageInfo {
        format: vk::Format::D32_SFLOAT,
        ..ImageInfo::rgba8(SIZE, vk::ImageUsageFlags::DEPTH_STENCIL_ATTACHMENT)
    };
    let depth = Some(scope.image(depth, &[])?);
    let framebuffer =
        scope.framebuffer(&Attachments { colors: &[target], depth, ..Default::default() })?;

    let stages = [
        scope.shader(vk::ShaderStageFlags::VERTEX, torus::VERTEX)?,
        scope.shader(vk::ShaderStageFlags::FRAGMENT, torus::FRAGMENT)?,
    ];
    let (attributes, stride) = vertex_attributes();
    let buffers = [vk::VertexInputBindingDescription::default().stride(stride)];
    let graphics =
        Graphics { buffers: &buffers, attributes: &attributes, ..Graphics::triangles(&stages) };
    let pipeline = scope.graphics_pipeline(&layout, &framebuffer, &graphics)?;

    let vertices = torus_vertices();
    let buffer = scope.buffer(&headless::bytes(vertices.as_flattened()))?;
    let (sin, cos) = 0.9f32.sin_cos();
    let placement =
        Placement::new([[1.0, 0.0, 0.0], [0.0, cos, -sin], [0.0, sin, cos]], [0.0, 0.0, -4.0]);
    let pushed_to = vk::ShaderStageFlags::from_raw(torus::PUSH_CONSTANT_RANGES[0].stages);
    scope.render(&framebuffer, |commands| unsafe {
        scope.bind(commands, vk::PipelineBindPoint::GRAPHICS, pipeline, &layout);
        gpu.device.cmd_push_constants(commands, layout.handle, pushed_to, 0, &placement.to_bytes());
        gpu.device.cmd_bind_vertex_buffers(commands, 0, &[buffer.handle], &[0]);
        gpu.device.cmd_draw(commands, vertices.len() as u32, 1, 0, 0);
    })?;
    headless::save_png("mesh.png", SIZE, &scope.read_image(&target)?)
}
