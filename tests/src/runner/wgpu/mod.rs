//! Runs jobs through wgpu, on Vulkan.

mod formats;
mod resources;
mod translate;

use std::borrow::Cow;
use std::sync::LazyLock;

use fgt_core::Stage;
use pollster::block_on;

use self::resources::Resources;
use crate::{Action, Draw, Job, Missing, Module, Outputs, Place, Result, Scalar, Topology, Usage};

struct Gpu {
    device: wgpu::Device,
    queue: wgpu::Queue,
}

static GPU: LazyLock<std::result::Result<Gpu, Missing>> =
    LazyLock::new(|| open().map_err(|error| Missing(format!("an adapter for wgpu: {error}"))));

fn open() -> Result<Gpu> {
    // The validation layer would only judge naga's SPIR-V, not ours.
    let flags = wgpu::InstanceFlags::empty();
    let instance = wgpu::Instance::new(wgpu::InstanceDescriptor {
        flags,
        ..wgpu::InstanceDescriptor::new_without_display_handle()
    });
    let adapter = block_on(instance.request_adapter(&Default::default()))?;
    let (device, queue) = block_on(adapter.request_device(&wgpu::DeviceDescriptor {
        required_features: adapter.features() - wgpu::Features::all_experimental_mask(),
        required_limits: adapter.limits(),
        ..Default::default()
    }))?;
    device.set_device_lost_callback(|_, reason| eprintln!("wgpu lost its device: {reason}"));
    Ok(Gpu { device, queue })
}

/// One module as wgpu has it.
struct Shader {
    stage: Stage,
    read: naga::Module,
    module: wgpu::ShaderModule,
    constants: Vec<(String, f64)>,
}

/// With `as_wgsl`, each module goes by way of WGSL, as it does in a browser.
pub fn execute(modules: &[Module], job: &Job, as_wgsl: bool) -> Result<Outputs> {
    let gpu = GPU.as_ref().map_err(Missing::clone)?;
    let scopes = [wgpu::ErrorFilter::Internal, wgpu::ErrorFilter::Validation]
        .map(|it| gpu.device.push_error_scope(it));
    let outputs = run(gpu, modules, job, as_wgsl);
    let errors: Vec<_> =
        scopes.into_iter().rev().filter_map(|scope| block_on(scope.pop())).collect();
    errors.first().map_or(outputs, |error| Err(error.to_string().into()))
}

fn run(gpu: &Gpu, modules: &[Module], job: &Job, as_wgsl: bool) -> Result<Outputs> {
    let shaders = modules.iter().map(|module| shader(gpu, module, job, as_wgsl));
    let (shaders, resources) = (shaders.collect::<Result<Vec<_>>>()?, Resources::new(gpu, job)?);
    let mut encoder = gpu.device.create_command_encoder(&Default::default());
    let mut is_first_draw = true;
    for pass in &job.passes {
        let used: Vec<&Shader> =
            super::select(modules, pass)?.iter().map(|&at| &shaders[at]).collect();
        match pass.action {
            Action::Compute(groups) => dispatch(&resources, &mut encoder, used[0], groups)?,
            Action::Draw(given) => {
                draw(&resources, &mut encoder, &used, &given, std::mem::take(&mut is_first_draw))?
            }
            Action::Trace(_) => return Err("wgpu cannot trace rays".into()),
        }
    }
    gpu.queue.submit([encoder.finish()]);
    resources.read()
}

fn shader(gpu: &Gpu, module: &Module, job: &Job, as_wgsl: bool) -> Result<Shader> {
    let create = |source| {
        gpu.device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source })
    };
    let mut read = translate::parse(module, true)?;
    if as_wgsl {
        read = translate::through_wgsl(&read)?;
    } else {
        translate::write_all(&read)?;
    }
    let mut created = create(wgpu::ShaderSource::SpirV(Cow::Borrowed(&module.words)));
    if as_wgsl || module.stage == Stage::Vertex {
        created = create(wgpu::ShaderSource::Naga(Cow::Owned(read.clone())));
    }
    let mut constants = Vec::new();
    for (_, constant) in read.overrides.iter() {
        let Some((id, data)) =
            constant.id.and_then(|id| job.specialization.get_key_value(&id.into()))
        else {
            continue;
        };
        let value = match read.types[constant.ty].inner.scalar() {
            Some(naga::Scalar::F16) => half::f16::read(&data.bytes).into(),
            Some(naga::Scalar::F32) => f32::read(&data.bytes).into(),
            Some(naga::Scalar::F64) => f64::read(&data.bytes),
            Some(naga::Scalar::I32) => i32::read(&data.bytes).into(),
            _ => u32::read(&data.bytes).into(),
        };
        constants.push((id.to_string(), value));
    }
    Ok(Shader { stage: module.stage, read, module: created, constants })
}

impl Shader {
    fn constants(&self) -> Vec<(&str, f64)> {
        self.constants.iter().map(|(id, value)| (id.as_str(), *value)).collect()
    }
}

fn with<'a>(constants: &'a [(&'a str, f64)]) -> wgpu::PipelineCompilationOptions<'a> {
    wgpu::PipelineCompilationOptions { constants, ..Default::default() }
}

fn dispatch(
    resources: &Resources,
    encoder: &mut wgpu::CommandEncoder,
    shader: &Shader,
    [x, y, z]: [u32; 3],
) -> Result {
    let (layout, groups) = resources.bind(&[&shader.read])?;
    let pipeline = resources.gpu.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
        label: None,
        layout: Some(&layout),
        module: &shader.module,
        entry_point: None,
        compilation_options: with(&shader.constants()),
        cache: None,
    });
    let mut pass = encoder.begin_compute_pass(&Default::default());
    pass.set_pipeline(&pipeline);
    for (set, group) in (0..).zip(&groups) {
        pass.set_bind_group(set, group, &[]);
    }
    pass.set_immediates(0, &resources.immediates());
    pass.dispatch_workgroups(x, y, z);
    Ok(())
}

fn draw(
    resources: &Resources,
    encoder: &mut wgpu::CommandEncoder,
    shaders: &[&Shader],
    draw: &Draw,
    clears: bool,
) -> Result {
    let (job, device) = (resources.job, &resources.gpu.device);
    let (mut inputs, mut colors, mut depth) = (Vec::new(), Vec::new(), None);
    for (&place, &(usage, _)) in &job.resources {
        let step_mode = match usage {
            Usage::PerInstance(_) => wgpu::VertexStepMode::Instance,
            _ => wgpu::VertexStepMode::Vertex,
        };
        match (place, usage) {
            (
                Place::Attribute(shader_location),
                Usage::PerVertex(format) | Usage::PerInstance(format),
            ) => {
                let attribute = wgpu::VertexAttribute {
                    format: formats::vertex(format)?,
                    offset: 0,
                    shader_location,
                };
                inputs.push((&resources.buffers[&job.owner(place)], [attribute], step_mode));
            }
            (Place::Color(_), _) => colors.push(resources.textures[&job.owner(place)].clone()),
            (Place::Depth, _) => depth = Some(&resources.textures[&job.owner(place)]),
            _ => {}
        }
    }
    let mut write_mask = wgpu::ColorWrites::ALL;
    if colors.is_empty() && depth.is_none() {
        write_mask = wgpu::ColorWrites::empty();
        colors.push(device.create_texture(&wgpu::TextureDescriptor {
            label: None,
            size: Default::default(),
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format: wgpu::TextureFormat::Rgba32Float,
            usage: wgpu::TextureUsages::RENDER_ATTACHMENT,
            view_formats: &[],
            texture_binding_view_dimension: None,
        }));
    }

    let (layout, groups) =
        resources.bind(&shaders.iter().map(|it| &it.read).collect::<Vec<_>>())?;
    let of =
        |stage| shaders.iter().find(|it| it.stage == stage).map(|it| (&it.module, it.constants()));
    let (vertex, fragment) =
        (of(Stage::Vertex).ok_or("a draw needs a vertex shader")?, of(Stage::Fragment));
    let buffers = inputs.iter().map(|(_, attributes, step_mode)| {
        Some(wgpu::VertexBufferLayout {
            array_stride: attributes[0].format.size(),
            step_mode: *step_mode,
            attributes,
        })
    });
    let targets: Vec<_> = colors
        .iter()
        .map(|it| Some(wgpu::ColorTargetState { write_mask, ..it.format().into() }))
        .collect();
    let multiview_mask = std::num::NonZeroU32::new((1 << draw.views) - 1);
    let pipeline = device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: None,
        layout: Some(&layout),
        vertex: wgpu::VertexState {
            module: vertex.0,
            entry_point: None,
            compilation_options: with(&vertex.1),
            buffers: &buffers.collect::<Vec<_>>(),
        },
        primitive: wgpu::PrimitiveState {
            topology: topology(draw.topology)?,
            front_face: wgpu::FrontFace::Cw,
            ..Default::default()
        },
        depth_stencil: depth.map(|texture| wgpu::DepthStencilState {
            format: texture.format(),
            depth_write_enabled: Some(true),
            depth_compare: Some(wgpu::CompareFunction::Less),
            stencil: Default::default(),
            bias: Default::default(),
        }),
        multisample: wgpu::MultisampleState {
            count: colors.first().or(depth).map_or(1, |it| it.sample_count()),
            ..Default::default()
        },
        fragment: fragment.as_ref().map(|(module, constants)| wgpu::FragmentState {
            module,
            entry_point: None,
            compilation_options: with(constants),
            targets: &targets,
        }),
        multiview_mask,
        cache: None,
    });

    let view = |texture: &wgpu::Texture| texture.create_view(&Default::default());
    let (views, depth) = (colors.iter().map(view).collect::<Vec<_>>(), depth.map(view));
    let attachments = views.iter().map(|view| {
        let ops = wgpu::Operations { load: wgpu::LoadOp::Load, store: wgpu::StoreOp::Store };
        Some(wgpu::RenderPassColorAttachment { view, depth_slice: None, resolve_target: None, ops })
    });
    let is_unset = clears && job.image(Place::Depth).is_some_and(|it| it.texels.is_empty());
    let load = if is_unset { wgpu::LoadOp::Clear(1.0) } else { wgpu::LoadOp::Load };
    let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
        color_attachments: &attachments.collect::<Vec<_>>(),
        depth_stencil_attachment: depth.as_ref().map(|view| {
            wgpu::RenderPassDepthStencilAttachment {
                view,
                depth_ops: Some(wgpu::Operations { load, store: wgpu::StoreOp::Store }),
                stencil_ops: None,
            }
        }),
        multiview_mask,
        ..Default::default()
    });
    pass.set_pipeline(&pipeline);
    for (set, group) in (0..).zip(&groups) {
        pass.set_bind_group(set, group, &[]);
    }
    for (slot, input) in (0..).zip(&inputs) {
        pass.set_vertex_buffer(slot, input.0.slice(..));
    }
    pass.set_immediates(0, &resources.immediates());
    let Draw { first_vertex, vertices, first_instance, instances, .. } = *draw;
    pass.draw(first_vertex..first_vertex + vertices, first_instance..first_instance + instances);
    Ok(())
}

fn topology(topology: Topology) -> Result<wgpu::PrimitiveTopology> {
    Ok(match topology {
        Topology::Points => wgpu::PrimitiveTopology::PointList,
        Topology::Lines => wgpu::PrimitiveTopology::LineList,
        Topology::Triangles => wgpu::PrimitiveTopology::TriangleList,
        Topology::TriangleStrip => wgpu::PrimitiveTopology::TriangleStrip,
        other => return Err(format!("wgpu cannot draw {other:?}").into()),
    })
}
