//! Runs the stages on Vulkan.

#![expect(unsafe_code, reason = "this calls the driver")]

use fgt_core::reflect::{DataType, EntryPoint, Numeric, Scalar, Varying};
use fgt_core::{Reflection, Stage, Stages};
use headless::Result;
use headless::ash::vk;
use headless::vulkan::{Attachments, Gpu, Graphics, Image, ImageInfo, Scope, Shader};

use super::picture::Picture;
use super::resources::{Resources, read_picture};
use super::values::Values;

const NO_DRIVER: &str = "\
`fgt render` needs a Vulkan 1.3 driver: your GPU's, or Mesa's lavapipe, which runs on the CPU.
  Debian, Ubuntu: apt install libvulkan1 mesa-vulkan-drivers
  Fedora:         dnf install vulkan-loader mesa-vulkan-drivers
  macOS:          brew install vulkan-loader molten-vk
  Windows:        it comes with the driver of your GPU";

/// What the file's own vertex stage is fed, if it has inputs: a triangle that covers the picture.
/// The first input gets the position, and any other `(u, v, 0, 1)`.
const CORNERS: [[f32; 8]; 3] = [
    [-1.0, -1.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0],
    [3.0, -1.0, 0.0, 1.0, 2.0, 0.0, 0.0, 1.0],
    [-1.0, 3.0, 0.0, 1.0, 0.0, 2.0, 0.0, 1.0],
];

pub struct Job<'a> {
    pub reflection: &'a Reflection,
    /// A compute stage, or a vertex stage and a fragment stage.
    pub stages: Vec<(&'a EntryPoint, &'a [u32])>,
    pub values: Values<'a>,
    pub textures: Vec<(&'a str, Picture)>,
    pub size: [u32; 2],
    pub vertices: u32,
}

impl Job<'_> {
    pub fn run(&self) -> Result<Picture> {
        if !self.reflection.pointees.is_empty() {
            return Err("`fgt render` cannot supply buffer addresses".into());
        }
        let gpu = Gpu::open_without_warnings()
            .map_err(|reason| format!("cannot start Vulkan: {reason}\n{NO_DRIVER}"))?;
        // A driver may crash on a module that needs more than it has.
        self.reflection.features.iter().try_for_each(|name| gpu.require_feature(name))?;
        let scope = unsafe { gpu.scope() };
        let resources = self.resources(&scope)?;
        let mut shaders = Vec::new();
        for (entry, words) in &self.stages {
            let stage = vk::ShaderStageFlags::from_raw(Stages::of(&[entry.stage]).bits());
            shaders.push(scope.shader(stage, words)?);
        }
        let target = match self.stages[0].0 {
            EntryPoint { stage: Stage::Compute, workgroup_size: Some(size), .. } => {
                dispatch(&scope, &resources, shaders[0], *size)?
            }
            vertex => self.draw(&scope, &resources, &shaders, vertex)?,
        };
        read_picture(&scope, &target)
    }

    fn draw(
        &self,
        scope: &Scope,
        resources: &Resources,
        shaders: &[Shader],
        vertex: &EntryPoint,
    ) -> Result<Image> {
        let target = ImageInfo::rgba8(self.size, vk::ImageUsageFlags::COLOR_ATTACHMENT);
        let target = scope.image(target, &[])?;
        let framebuffer =
            scope.framebuffer(&Attachments { colors: &[target], ..Default::default() })?;
        let stride = size_of_val(&CORNERS[0]) as u32;
        let graphics = Graphics {
            buffers: &[vk::VertexInputBindingDescription::default().stride(stride)],
            attributes: &attributes(vertex)?,
            ..Graphics::triangles(shaders)
        };
        let pipeline = scope.graphics_pipeline(&resources.layout, &framebuffer, &graphics)?;
        let corners = scope.buffer(&headless::bytes(CORNERS.as_flattened()))?;
        let count = if vertex.inputs.is_empty() { self.vertices } else { CORNERS.len() as u32 };
        scope.render(&framebuffer, |commands| unsafe {
            bind(scope, commands, vk::PipelineBindPoint::GRAPHICS, pipeline, resources);
            scope.gpu.device.cmd_bind_vertex_buffers(commands, 0, &[corners.handle], &[0]);
            scope.gpu.device.cmd_draw(commands, count, 1, 0, 0);
        })?;
        Ok(target)
    }
}

fn dispatch(
    scope: &Scope,
    resources: &Resources,
    shader: Shader,
    workgroup: [u32; 3],
) -> Result<Image> {
    let target =
        resources.target.ok_or("a compute shader needs an `image2D` to write the picture to")?;
    let [x, y] = [0, 1].map(|axis| target.info.size[axis].div_ceil(workgroup[axis]));
    let pipeline = scope.compute_pipeline(&resources.layout, shader)?;
    scope.submit(|commands| {
        bind(scope, commands, vk::PipelineBindPoint::COMPUTE, pipeline, resources);
        unsafe { scope.gpu.device.cmd_dispatch(commands, x, y, 1) };
    })?;
    Ok(target)
}

fn bind(
    scope: &Scope,
    commands: vk::CommandBuffer,
    point: vk::PipelineBindPoint,
    pipeline: vk::Pipeline,
    Resources { layout, push_constants, .. }: &Resources,
) {
    scope.bind(commands, point, pipeline, layout);
    if !push_constants.is_empty() {
        let (device, all) = (&scope.gpu.device, vk::ShaderStageFlags::ALL);
        unsafe { device.cmd_push_constants(commands, layout.handle, all, 0, push_constants) };
    }
}

fn attributes(vertex: &EntryPoint) -> Result<Vec<vk::VertexInputAttributeDescription>> {
    let first = vertex.inputs.iter().map(|input| input.location).min();
    let attribute = |input: &Varying| match input.ty {
        DataType::Numeric(Numeric { scalar: Scalar::F32, columns: 1, .. }) => {
            Ok(vk::VertexInputAttributeDescription {
                location: input.location,
                binding: 0,
                format: vk::Format::R32G32B32A32_SFLOAT,
                offset: if Some(input.location) == first { 0 } else { 16 },
            })
        }
        _ => Err(format!(
            "cannot supply the vertex input `{}`: only float scalars and vectors",
            input.name
        )
        .into()),
    };
    vertex.inputs.iter().map(attribute).collect()
}
