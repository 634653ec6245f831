//! Runs the stages on Vulkan, with every resource made from the reflection.

#![expect(unsafe_code, reason = "this calls the driver")]

use fgt_core::reflect::{DataType, Dimension, EntryPoint, Numeric, Resource, ResourceKind, Scalar};
use fgt_core::{Reflection, Stage, Stages};
use headless::Result;
use headless::ash::vk;
use headless::vulkan::{Attachments, Descriptor, Gpu, Graphics, Image, ImageInfo, Layout, Scope};

use super::picture::Picture;
use super::values::Values;

const NO_DRIVER: &str = "\
`fgt render` needs a Vulkan driver: your GPU's, or Mesa's lavapipe, which runs on the CPU.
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
        let gpu =
            Gpu::open().map_err(|reason| format!("cannot start Vulkan: {reason}\n{NO_DRIVER}"))?;
        let scope = unsafe { gpu.scope() };
        let used = |positions: fn(&EntryPoint) -> &[usize]| {
            let mut used: Vec<usize> =
                self.stages.iter().flat_map(|stage| positions(stage.0)).copied().collect();
            used.sort_unstable();
            used.dedup();
            used
        };
        let (resources, push_constants) = (
            used(|entry| &entry.resources),
            self.push_constants(&used(|entry| &entry.push_constants)),
        );
        let layout = self.layout(&scope, &resources, &push_constants)?;
        let mut written = None;
        for position in resources {
            written = written.or(self.bind_resource(&scope, &layout, position)?);
        }
        let mut shaders = Vec::new();
        for (entry, words) in &self.stages {
            shaders.push(scope.shader(
                vk::ShaderStageFlags::from_raw(Stages::of(&[entry.stage]).bits()),
                words,
            )?);
        }
        let bind = |commands, point, pipeline| {
            scope.bind(commands, point, pipeline, &layout);
            if !push_constants.is_empty() {
                unsafe {
                    gpu.device.cmd_push_constants(
                        commands,
                        layout.handle,
                        vk::ShaderStageFlags::ALL,
                        0,
                        &push_constants,
                    )
                };
            }
        };
        let target = match self.stages[0].0 {
            EntryPoint { stage: Stage::Compute, workgroup_size: Some([x, y, _]), .. } => {
                let target =
                    written.ok_or("a compute shader needs an `image2D` to write the picture to")?;
                let pipeline = scope.compute_pipeline(&layout, shaders[0])?;
                scope.submit(|commands| {
                    bind(commands, vk::PipelineBindPoint::COMPUTE, pipeline);
                    unsafe {
                        gpu.device.cmd_dispatch(
                            commands,
                            self.size[0].div_ceil(*x),
                            self.size[1].div_ceil(*y),
                            1,
                        )
                    };
                })?;
                target
            }
            vertex => {
                let target = scope.image(
                    ImageInfo::rgba8(self.size, vk::ImageUsageFlags::COLOR_ATTACHMENT),
                    &[],
                )?;
                let framebuffer =
                    scope.framebuffer(&Attachments { colors: &[target], ..Default::default() })?;
                let buffers = [vk::VertexInputBindingDescription::default()
                    .stride(size_of_val(&CORNERS[0]) as u32)];
                let graphics = Graphics {
                    buffers: &buffers,
                    attributes: &attributes(vertex)?,
                    ..Graphics::triangles(&shaders)
                };
                let pipeline = scope.graphics_pipeline(&layout, &framebuffer, &graphics)?;
                let corners = scope.buffer(&headless::bytes(CORNERS.as_flattened()))?;
                scope.render(&framebuffer, |commands| unsafe {
                    bind(commands, vk::PipelineBindPoint::GRAPHICS, pipeline);
                    gpu.device.cmd_bind_vertex_buffers(commands, 0, &[corners.handle], &[0]);
                    gpu.device.cmd_draw(
                        commands,
                        if vertex.inputs.is_empty() { self.vertices } else { 3 },
                        1,
                        0,
                        0,
                    );
                })?;
                target
            }
        };
        let scalar = texel_scalar(target.info.format);
        let texels = scope.read_image(&target)?;
        let pixels = match scalar {
            Some(scalar) => texels
                .chunks(scalar.bits() as usize / 8)
                .map(|channel| to_byte(scalar, channel))
                .collect(),
            None => texels,
        };
        Ok(Picture { size: self.size, pixels })
    }

    /// The bytes of these blocks, laid over one another.
    fn push_constants(&self, positions: &[usize]) -> Vec<u8> {
        let mut bytes = Vec::new();
        for &position in positions {
            let own = &self.values.bytes[self.reflection.resources.len() + position];
            bytes.resize(bytes.len().max(own.len().next_multiple_of(4)), 0);
            bytes.iter_mut().zip(own).for_each(|(byte, own)| *byte |= own);
        }
        bytes
    }

    fn layout(&self, scope: &Scope, resources: &[usize], push_constants: &[u8]) -> Result<Layout> {
        let mut bindings: Vec<(u32, vk::DescriptorSetLayoutBinding)> = Vec::new();
        for resource in resources.iter().map(|&position| &self.reflection.resources[position]) {
            let binding = vk::DescriptorSetLayoutBinding::default()
                .binding(resource.binding)
                .descriptor_type(vk::DescriptorType::from_raw(resource.kind as i32))
                .descriptor_count(resource.count.unwrap_or(1))
                .stage_flags(vk::ShaderStageFlags::ALL);
            if !bindings
                .iter()
                .any(|known| (known.0, known.1.binding) == (resource.set, resource.binding))
            {
                bindings.push((resource.set, binding));
            }
        }
        let range = vk::PushConstantRange {
            stage_flags: vk::ShaderStageFlags::ALL,
            offset: 0,
            size: push_constants.len() as u32,
        };
        scope.layout(&bindings, &[range][..usize::from(range.size > 0)])
    }

    /// Makes a resource. Returns it if it is a storage image with no picture, and so one to write to.
    fn bind_resource(
        &self,
        scope: &Scope,
        layout: &Layout,
        position: usize,
    ) -> Result<Option<Image>> {
        let resource = &self.reflection.resources[position];
        let picture = self
            .textures
            .iter()
            .rfind(|texture| texture.0 == resource.name)
            .map(|texture| &texture.1);
        let linear = vk::SamplerCreateInfo::default()
            .mag_filter(vk::Filter::LINEAR)
            .min_filter(vk::Filter::LINEAR);
        let mut written = None;
        let descriptor = match resource.kind {
            ResourceKind::UniformBuffer | ResourceKind::StorageBuffer => {
                Descriptor::Buffer(scope.buffer(&self.values.bytes[position])?.handle)
            }
            ResourceKind::Sampler => {
                Descriptor::Image(vk::ImageView::null(), scope.sampler(&linear)?)
            }
            ResourceKind::CombinedImageSampler | ResourceKind::SampledImage
                if is_plain(resource) =>
            {
                let picture = picture.ok_or_else(|| {
                    format!(
                        "the texture `{0}` needs a picture: add `--texture {0}=FILE.png`",
                        resource.name
                    )
                })?;
                let image = scope.image(
                    ImageInfo::rgba8(picture.size, vk::ImageUsageFlags::SAMPLED),
                    &picture.pixels,
                )?;
                Descriptor::Image(image.view, scope.sampler(&linear)?)
            }
            ResourceKind::StorageImage
                if is_plain(resource)
                    && let Some(format) = storage_format(resource) =>
            {
                let mut info = ImageInfo::rgba8(
                    picture.map_or(self.size, |picture| picture.size),
                    vk::ImageUsageFlags::STORAGE,
                );
                let mut texels = picture.map_or(Vec::new(), |picture| picture.pixels.clone());
                if let Some(scalar) = texel_scalar(format) {
                    (info.format, info.texel_bytes) = (format, scalar.bits() / 2);
                    texels = texels.into_iter().flat_map(|byte| from_byte(scalar, byte)).collect();
                }
                let image = scope.image(info, &texels)?;
                written = picture.is_none().then_some(image);
                Descriptor::Image(image.view, vk::Sampler::null())
            }
            _ => {
                return Err(format!(
                    "cannot supply `{}`: `fgt render` has buffers, samplers, 2D float textures, and `rgba8`, `rgba16f` and `rgba32f` images",
                    resource.name
                )
                .into());
            }
        };
        for element in 0..resource.count.unwrap_or(1) {
            scope.write(layout, [resource.set, resource.binding, element], descriptor);
        }
        Ok(written)
    }
}

fn is_plain(resource: &Resource) -> bool {
    resource.image.is_some_and(|image| {
        (image.dimension, image.texel) == (Dimension::D2, Scalar::F32)
            && !image.arrayed
            && !image.multisampled
            && !image.shadow
    })
}

fn storage_format(resource: &Resource) -> Option<vk::Format> {
    match resource.qualifiers.format.map(|format| format.name()) {
        None | Some("rgba8") => Some(vk::Format::R8G8B8A8_UNORM),
        Some("rgba16f") => Some(vk::Format::R16G16B16A16_SFLOAT),
        Some("rgba32f") => Some(vk::Format::R32G32B32A32_SFLOAT),
        _ => None,
    }
}

/// The type of a channel, unless it is a byte.
fn texel_scalar(format: vk::Format) -> Option<Scalar> {
    match format {
        vk::Format::R16G16B16A16_SFLOAT => Some(Scalar::F16),
        vk::Format::R32G32B32A32_SFLOAT => Some(Scalar::F32),
        _ => None,
    }
}

fn to_byte(scalar: Scalar, channel: &[u8]) -> u8 {
    let bits = channel.iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte));
    (scalar.decode(bits).as_float() * 255.0).round() as u8
}

fn from_byte(scalar: Scalar, byte: u8) -> impl Iterator<Item = u8> {
    let bits = scalar.encode(fgt_core::reflect::Number::Float(f64::from(byte) / 255.0));
    bits.to_le_bytes().into_iter().take(scalar.bits() as usize / 8)
}

fn attributes(vertex: &EntryPoint) -> Result<Vec<vk::VertexInputAttributeDescription>> {
    let first = vertex.inputs.iter().map(|input| input.location).min();
    let attribute = |input: &fgt_core::reflect::Varying| match input.ty {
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
