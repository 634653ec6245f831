//! Runs jobs on one Vulkan device, which stays open. Any message from the validation layer fails.

use std::collections::BTreeMap;
use std::sync::{LazyLock, Mutex, PoisonError};

use fgt_core::{Stage, Stages};
use headless::ash::{ext, vk};
use headless::vulkan::{
    self as gpu, Attachments, Descriptor, Gpu, Graphics, ImageInfo, Layout, RayGroup, Scope, Shader,
};

use crate::{
    Action, Data, Dimension, Draw, Image, Job, Memory, Missing, Module, Outputs, Pass, Place,
    Result, Sampler, Topology, Usage,
};

/// One job runs at a time, so that each message belongs to the job that caused it.
static GPU: LazyLock<std::result::Result<Mutex<Gpu>, Missing>> =
    LazyLock::new(|| match Gpu::open() {
        Ok(gpu) if gpu.is_validated() => Ok(Mutex::new(gpu)),
        Ok(_) => Err(Missing("Vulkan's validation layer".into())),
        Err(error) => Err(Missing(format!("a Vulkan driver: {error}"))),
    });

pub fn execute(modules: &[Module], job: &Job) -> Result<Outputs> {
    let gpu = GPU.as_ref().map_err(Missing::clone)?.lock().unwrap_or_else(PoisonError::into_inner);
    let outputs = run(&unsafe { gpu.scope() }, modules, job);
    gpu.check()?;
    outputs.map_err(|error| Missing::feature_or(error.to_string()))
}

fn run(scope: &Scope, modules: &[Module], job: &Job) -> Result<Outputs> {
    let (mut entries, mut constants) = (Vec::new(), Vec::new());
    for (&constant_id, Data { bytes, .. }) in &job.specialization {
        let (offset, size) = (constants.len() as u32, bytes.len());
        entries.push(vk::SpecializationMapEntry { constant_id, offset, size });
        constants.extend(bytes);
    }
    let specialization = vk::SpecializationInfo::default().map_entries(&entries).data(&constants);
    let mut shaders = Vec::new();
    for module in modules {
        let stage = vk::ShaderStageFlags::from_raw(Stages::of(&[module.stage]).bits());
        shaders.push(scope.shader(stage, &module.words)?.specialization_info(&specialization));
    }

    let objects = Objects::new(scope, job)?;
    for pass in &job.passes {
        objects.launch(pass, modules, &shaders)?;
    }

    let mut outputs = Outputs::default();
    for (&place, buffer) in &objects.buffers {
        outputs.0.insert(place, scope.read_buffer(buffer));
    }
    for (&place, image) in objects.images.iter().filter(|(_, image)| image.info.samples == 1) {
        outputs.0.insert(place, scope.read_image(image)?);
    }
    Ok(outputs)
}

/// A job's resources on the device.
struct Objects<'a> {
    scope: &'a Scope<'a>,
    job: &'a Job,
    buffers: BTreeMap<Place, gpu::Buffer>,
    images: BTreeMap<Place, gpu::Image>,
    layout: Layout,
}

impl<'a> Objects<'a> {
    fn new(scope: &'a Scope<'a>, job: &'a Job) -> Result<Objects<'a>> {
        let (buffers, images) = (BTreeMap::new(), BTreeMap::new());
        let mut objects = Objects { scope, job, buffers, images, layout: layout(scope, job)? };
        for (&place, (_, memory)) in &job.resources {
            match memory {
                Memory::Buffer(data) => {
                    _ = objects.buffers.insert(place, scope.buffer(&data.bytes)?)
                }
                Memory::Image(image) => {
                    let image = scope.image(image_info(job, place, image), &image.texels)?;
                    objects.images.insert(place, image);
                }
                _ => {}
            }
        }
        for (&place, (usage, memory)) in &job.resources {
            if let Memory::Buffer(data) = memory {
                scope.write_buffer(&objects.buffer(place)?, 0, &objects.resolve(data)?);
            }
            if let Place::Binding(set, binding, element) = place {
                let descriptor = objects.descriptor(place, *usage, memory)?;
                scope.write(&objects.layout, [set, binding, element], descriptor);
            }
        }
        Ok(objects)
    }

    fn buffer(&self, place: Place) -> Result<gpu::Buffer> {
        Ok(*self.buffers.get(&self.job.owner(place)).ok_or(format!("no buffer at {place:?}"))?)
    }

    fn image(&self, place: Place) -> Result<gpu::Image> {
        Ok(*self.images.get(&self.job.owner(place)).ok_or(format!("no image at {place:?}"))?)
    }

    /// The bytes, with the addresses filled in.
    fn resolve(&self, data: &Data) -> Result<Vec<u8>> {
        let mut bytes = data.bytes.clone();
        for &(offset, place) in &data.addresses {
            bytes[offset..][..8].copy_from_slice(&self.buffer(place)?.address.to_le_bytes());
        }
        Ok(bytes)
    }

    fn descriptor(&self, place: Place, usage: Usage, memory: &Memory) -> Result<Descriptor> {
        let scope = self.scope;
        Ok(match (usage, memory) {
            (_, Memory::Scene(instances)) => Descriptor::Scene(scope.scene(instances)?),
            (Usage::Storage | Usage::Uniform, _) => Descriptor::Buffer(self.buffer(place)?.handle),
            (Usage::Texels(format) | Usage::StorageTexels(format), _) => {
                Descriptor::Texels(scope.texels(&self.buffer(place)?, format.vulkan)?)
            }
            (Usage::Texture(how), _) => {
                Descriptor::Image(self.image(place)?.view, sampler(scope, how)?)
            }
            (Usage::Sampler(how), _) => {
                Descriptor::Image(vk::ImageView::null(), sampler(scope, how)?)
            }
            _ => Descriptor::Image(self.image(place)?.view, vk::Sampler::null()),
        })
    }

    fn launch(&self, pass: &Pass, modules: &[Module], shaders: &[Shader]) -> Result {
        let Objects { scope, layout, .. } = self;
        let device = &scope.gpu.device;
        let used = super::select(modules, pass)?;
        let push_constants = self.resolve(&self.job.push_constants)?;
        let bind = |commands, point, pipeline| {
            scope.bind(commands, point, pipeline, layout);
            if !push_constants.is_empty() {
                let all = vk::ShaderStageFlags::ALL;
                unsafe {
                    device.cmd_push_constants(commands, layout.handle, all, 0, &push_constants)
                };
            }
        };
        match pass.action {
            Action::Compute([x, y, z]) => {
                let pipeline = scope.compute_pipeline(layout, shaders[used[0]])?;
                scope.submit(|commands| {
                    bind(commands, vk::PipelineBindPoint::COMPUTE, pipeline);
                    unsafe { device.cmd_dispatch(commands, x, y, z) };
                })
            }
            Action::Draw(draw) => {
                let shaders: Vec<Shader> = used.iter().map(|&at| shaders[at]).collect();
                self.draw(&draw, &shaders, &bind)
            }
            Action::Trace(size) => {
                let mut records = BTreeMap::new();
                for (name, data) in &self.job.records {
                    records.insert(name, self.resolve(data)?);
                }
                let (mut keys, mut groups) = (Vec::new(), Vec::new());
                for at in used {
                    let Module { stage, name, .. } = &modules[at];
                    let is_hit =
                        matches!(stage, Stage::Intersection | Stage::AnyHit | Stage::ClosestHit);
                    let key = (name, (!is_hit).then_some(stage));
                    if !keys.contains(&key) {
                        keys.push(key);
                        let record = records.get(name).map_or(&[][..], |record| record);
                        groups.push(RayGroup { shaders: Vec::new(), record });
                    }
                    groups[keys.iter().position(|it| *it == key).unwrap()]
                        .shaders
                        .push(shaders[at]);
                }
                let pipeline = scope.ray_pipeline(layout, &groups)?;
                scope.submit(|commands| {
                    bind(commands, vk::PipelineBindPoint::RAY_TRACING_KHR, pipeline.handle);
                    scope.trace(commands, &pipeline, size);
                })
            }
        }
    }

    fn draw(
        &self,
        draw: &Draw,
        shaders: &[Shader],
        bind: &dyn Fn(vk::CommandBuffer, vk::PipelineBindPoint, vk::Pipeline),
    ) -> Result {
        let Gpu { instance, device, .. } = self.scope.gpu;
        let (mut colors, mut depth, mut inputs) = (Vec::new(), None, Vec::new());
        let (mut handles, mut buffers, mut attributes) = (Vec::new(), Vec::new(), Vec::new());
        for (&place, (usage, _)) in &self.job.resources {
            match (place, *usage) {
                (Place::Color(_), _) => colors.push(self.image(place)?),
                (Place::Depth, _) => depth = Some(self.image(place)?),
                (_, Usage::Subpass) => inputs.push(self.image(place)?),
                (
                    Place::Attribute(location),
                    Usage::PerVertex(format) | Usage::PerInstance(format),
                ) => {
                    let (binding, stride, format) =
                        (handles.len() as u32, format.bytes, format.vulkan);
                    let input_rate = match usage {
                        Usage::PerVertex(_) => vk::VertexInputRate::VERTEX,
                        _ => vk::VertexInputRate::INSTANCE,
                    };
                    handles.push(self.buffer(place)?.handle);
                    buffers.push(vk::VertexInputBindingDescription { binding, stride, input_rate });
                    attributes.push(vk::VertexInputAttributeDescription {
                        location,
                        binding,
                        format,
                        offset: 0,
                    });
                }
                _ => {}
            }
        }
        let attachments =
            Attachments { colors: &colors, depth, inputs: &inputs, views: draw.views };
        let framebuffer = self.scope.framebuffer(&attachments)?;
        let (topology, patch_size) = topology(draw.topology);
        let graphics =
            Graphics { shaders, buffers: &buffers, attributes: &attributes, topology, patch_size };
        let pipeline = self.scope.graphics_pipeline(&self.layout, &framebuffer, &graphics)?;
        self.scope.render(&framebuffer, |commands| unsafe {
            bind(commands, vk::PipelineBindPoint::GRAPHICS, pipeline);
            if shaders.iter().any(|shader| shader.stage == vk::ShaderStageFlags::MESH_EXT) {
                let ([x, y, z], api) =
                    (draw.groups, ext::mesh_shader::Device::new(instance, device));
                return api.cmd_draw_mesh_tasks(commands, x, y, z);
            }
            if !handles.is_empty() {
                device.cmd_bind_vertex_buffers(commands, 0, &handles, &vec![0; handles.len()]);
            }
            let Draw { vertices, instances, first_vertex, first_instance, .. } = *draw;
            device.cmd_draw(commands, vertices, instances, first_vertex, first_instance);
        })
    }
}

fn layout(scope: &Scope, job: &Job) -> Result<Layout> {
    use vk::{DescriptorType as Type, ShaderStageFlags};
    let mut bindings = BTreeMap::new();
    for (&place, (usage, _)) in &job.resources {
        let Place::Binding(set, binding, element) = place else { continue };
        let kind = match usage {
            Usage::Storage => Type::STORAGE_BUFFER,
            Usage::Uniform => Type::UNIFORM_BUFFER,
            Usage::Texels(_) => Type::UNIFORM_TEXEL_BUFFER,
            Usage::StorageTexels(_) => Type::STORAGE_TEXEL_BUFFER,
            Usage::Texture(_) => Type::COMBINED_IMAGE_SAMPLER,
            Usage::SeparateTexture => Type::SAMPLED_IMAGE,
            Usage::Sampler(_) => Type::SAMPLER,
            Usage::Image => Type::STORAGE_IMAGE,
            Usage::Subpass => Type::INPUT_ATTACHMENT,
            Usage::Scene => Type::ACCELERATION_STRUCTURE_KHR,
            _ => return Err(format!("{usage:?} takes no binding").into()),
        };
        let is_subpass = kind == Type::INPUT_ATTACHMENT;
        let entry = vk::DescriptorSetLayoutBinding::default()
            .binding(binding)
            .descriptor_type(kind)
            .descriptor_count(element + 1)
            .stage_flags(if is_subpass {
                ShaderStageFlags::FRAGMENT
            } else {
                ShaderStageFlags::ALL
            });
        bindings.insert((set, binding), (set, entry));
    }
    let size = job.push_constants.bytes.len() as u32;
    let range = vk::PushConstantRange { stage_flags: ShaderStageFlags::ALL, offset: 0, size };
    scope.layout(&Vec::from_iter(bindings.into_values()), (size > 0).then_some(range).as_slice())
}

fn image_info(job: &Job, place: Place, image: &Image) -> ImageInfo {
    use vk::{ImageUsageFlags as Flags, ImageViewType as View};
    let mut usage = Flags::empty();
    for (_, (used_as, _)) in job.resources.iter().filter(|(user, _)| job.owner(**user) == place) {
        usage |= match used_as {
            Usage::Image => Flags::STORAGE,
            Usage::Subpass => Flags::INPUT_ATTACHMENT,
            Usage::Attachment if image.format.is_depth() => Flags::DEPTH_STENCIL_ATTACHMENT,
            Usage::Attachment => Flags::COLOR_ATTACHMENT,
            _ => Flags::SAMPLED,
        };
    }
    let view = match (image.dimension, image.layers) {
        (Dimension::D1, None) => View::TYPE_1D,
        (Dimension::D1, Some(_)) => View::TYPE_1D_ARRAY,
        (Dimension::D2, None) => View::TYPE_2D,
        (Dimension::D2, Some(_)) => View::TYPE_2D_ARRAY,
        (Dimension::D3, _) => View::TYPE_3D,
        (Dimension::Cube, None) => View::CUBE,
        (Dimension::Cube, Some(_)) => View::CUBE_ARRAY,
    };
    let &Image { format, size, levels, samples, sparse, .. } = image;
    let (texel_bytes, layers) = (format.bytes, image.faces());
    ImageInfo {
        format: format.vulkan,
        texel_bytes,
        view,
        size,
        layers,
        levels,
        samples,
        sparse,
        usage,
    }
}

fn sampler(scope: &Scope, Sampler { linear, repeat, shadow }: Sampler) -> Result<vk::Sampler> {
    use vk::{SamplerAddressMode as Wrap, SamplerMipmapMode as Mipmap};
    let filter = if linear { vk::Filter::LINEAR } else { vk::Filter::NEAREST };
    let wrap = if repeat { Wrap::REPEAT } else { Wrap::CLAMP_TO_EDGE };
    let info = vk::SamplerCreateInfo::default()
        .mag_filter(filter)
        .min_filter(filter)
        .mipmap_mode(if linear { Mipmap::LINEAR } else { Mipmap::NEAREST })
        .address_mode_u(wrap)
        .address_mode_v(wrap)
        .address_mode_w(wrap)
        .compare_enable(shadow)
        .compare_op(vk::CompareOp::LESS)
        .max_lod(vk::LOD_CLAMP_NONE);
    scope.sampler(&info)
}

/// The topology, and the size of a patch.
fn topology(topology: Topology) -> (vk::PrimitiveTopology, u32) {
    use vk::PrimitiveTopology as Vulkan;
    let topology = match topology {
        Topology::Points => Vulkan::POINT_LIST,
        Topology::Lines => Vulkan::LINE_LIST,
        Topology::LinesAdjacency => Vulkan::LINE_LIST_WITH_ADJACENCY,
        Topology::Triangles => Vulkan::TRIANGLE_LIST,
        Topology::TriangleStrip => Vulkan::TRIANGLE_STRIP,
        Topology::TrianglesAdjacency => Vulkan::TRIANGLE_LIST_WITH_ADJACENCY,
        Topology::Patches(size) => return (Vulkan::PATCH_LIST, size),
    };
    (topology, 1)
}
