//! Simulates a disc of stars and draws it with wgpu: `cargo run -p particles [PNG]`.

use std::f32::consts::TAU;
use std::mem::offset_of;

use pollster::block_on;
use wgpu::util::{BufferInitDescriptor, DeviceExt};
use wgpu::{BufferUsages, TextureUsages};

fgt_macro::include_shaders!();
use shaders::particles::{self as shader, Particle, Scene, bindings};

type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;

/// A row of this many pixels is a multiple of 256 bytes, as a copy needs.
const SIDE: u32 = 512;
const FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8UnormSrgb;
const PARTICLES: u32 = 30_000;
const STEPS: u32 = 300;

/// Stars in circular orbits, warm inside and blue outside.
fn disc() -> impl Iterator<Item = Particle> {
    (0..PARTICLES).map(|number| {
        let share = number as f32 / PARTICLES as f32;
        let (radius, angle) = (0.1 + 0.7 * share, (number as f64 * 0.618_034).fract() as f32 * TAU);
        let speed = radius * (radius * radius + 0.01).powf(-0.75);
        let (sin, cos) = angle.sin_cos();
        let color = [1.0 - 0.7 * share, 0.5, 0.2 + 0.8 * share];
        Particle::new([radius * cos, radius * sin], [-speed * sin, speed * cos], color)
    })
}

fn module(device: &wgpu::Device, words: &[u32]) -> wgpu::ShaderModule {
    let source = wgpu::ShaderSource::SpirV(words.into());
    device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source })
}

fn bind(
    device: &wgpu::Device,
    layout: &wgpu::BindGroupLayout,
    buffers: &[(shaders::Binding, &wgpu::Buffer)],
) -> wgpu::BindGroup {
    let entries = buffers.iter().map(|(place, buffer)| wgpu::BindGroupEntry {
        binding: place.binding,
        resource: buffer.as_entire_binding(),
    });
    let entries = &entries.collect::<Vec<_>>();
    device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries })
}

fn simulate(
    device: &wgpu::Device,
    encoder: &mut wgpu::CommandEncoder,
    scene: &wgpu::Buffer,
    particles: &wgpu::Buffer,
) {
    let pipeline = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
        label: None,
        layout: None,
        module: &module(device, shader::COMPUTE),
        entry_point: None,
        compilation_options: Default::default(),
        cache: None,
    });
    let buffers = [(bindings::SCENE, scene), (bindings::PARTICLES, particles)];
    let mut pass = encoder.begin_compute_pass(&Default::default());
    pass.set_pipeline(&pipeline);
    pass.set_bind_group(0, &bind(device, &pipeline.get_bind_group_layout(0), &buffers), &[]);
    for _ in 0..STEPS {
        pass.dispatch_workgroups(PARTICLES.div_ceil(shader::WORKGROUP_SIZE[0]), 1, 1);
    }
}

fn draw(
    device: &wgpu::Device,
    encoder: &mut wgpu::CommandEncoder,
    scene: &wgpu::Buffer,
    particles: &wgpu::Buffer,
    picture: &wgpu::Texture,
) {
    let attribute = |input: usize, format, offset: usize| wgpu::VertexAttribute {
        shader_location: shader::VERTEX_INPUTS[input].location,
        format,
        offset: offset as u64,
    };
    let instances = wgpu::VertexBufferLayout {
        array_stride: size_of::<Particle>() as u64,
        step_mode: wgpu::VertexStepMode::Instance,
        attributes: &[
            attribute(0, wgpu::VertexFormat::Float32x2, offset_of!(Particle, position)),
            attribute(1, wgpu::VertexFormat::Float32x3, offset_of!(Particle, color)),
        ],
    };
    // With an alpha of 0, this adds the light.
    let blend = Some(wgpu::BlendState::PREMULTIPLIED_ALPHA_BLENDING);
    let pipeline = device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: None,
        layout: None,
        vertex: wgpu::VertexState {
            module: &module(device, shader::VERTEX),
            entry_point: None,
            compilation_options: Default::default(),
            buffers: &[Some(instances)],
        },
        fragment: Some(wgpu::FragmentState {
            module: &module(device, shader::FRAGMENT),
            entry_point: None,
            compilation_options: Default::default(),
            targets: &[Some(wgpu::ColorTargetState { blend, ..FORMAT.into() })],
        }),
        primitive: wgpu::PrimitiveState {
            topology: wgpu::PrimitiveTopology::TriangleStrip,
            ..Default::default()
        },
        depth_stencil: None,
        multisample: Default::default(),
        multiview_mask: None,
        cache: None,
    });
    let target = wgpu::RenderPassColorAttachment {
        view: &picture.create_view(&Default::default()),
        depth_slice: None,
        resolve_target: None,
        ops: wgpu::Operations {
            load: wgpu::LoadOp::Clear(wgpu::Color::BLACK),
            store: wgpu::StoreOp::Store,
        },
    };
    let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
        color_attachments: &[Some(target)],
        ..Default::default()
    });
    pass.set_pipeline(&pipeline);
    pass.set_bind_group(
        0,
        &bind(device, &pipeline.get_bind_group_layout(0), &[(bindings::SCENE, scene)]),
        &[],
    );
    pass.set_vertex_buffer(0, particles.slice(..));
    pass.draw(0..4, 0..PARTICLES);
}

fn main() -> Result {
    let instance =
        wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
    let adapter = block_on(instance.request_adapter(&Default::default()))?;
    let (device, queue) = block_on(adapter.request_device(&Default::default()))?;

    let buffer = |contents: &[u8], usage| {
        device.create_buffer_init(&BufferInitDescriptor { label: None, contents, usage })
    };
    let scene = Scene::new([[0.75, 0.15], [-0.15, 0.6]], [1.2, 0.3, 0.2], 0.005);
    let scene = buffer(&scene.to_bytes(), BufferUsages::UNIFORM);
    let particles: Vec<u8> = disc().flat_map(|particle| particle.to_bytes()).collect();
    let particles = buffer(&particles, BufferUsages::STORAGE | BufferUsages::VERTEX);
    let pixels = buffer(
        &vec![0; (SIDE * SIDE * 4) as usize],
        BufferUsages::COPY_DST | BufferUsages::MAP_READ,
    );
    let picture = device.create_texture(&wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d { width: SIDE, height: SIDE, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format: FORMAT,
        usage: TextureUsages::RENDER_ATTACHMENT | TextureUsages::COPY_SRC,
        view_formats: &[],
        texture_binding_view_dimension: None,
    });

    let mut encoder = device.create_command_encoder(&Default::default());
    simulate(&device, &mut encoder, &scene, &particles);
    draw(&device, &mut encoder, &scene, &particles, &picture);
    let layout =
        wgpu::TexelCopyBufferLayout { bytes_per_row: Some(SIDE * 4), ..Default::default() };
    let to = wgpu::TexelCopyBufferInfo { buffer: &pixels, layout };
    encoder.copy_texture_to_buffer(picture.as_image_copy(), to, picture.size());
    queue.submit([encoder.finish()]);
    pixels.map_async(wgpu::MapMode::Read, .., drop);
    device.poll(wgpu::PollType::wait_indefinitely())?;
    save(&pixels.get_mapped_range(..)?)
}

fn save(pixels: &[u8]) -> Result {
    let path =
        std::path::PathBuf::from(std::env::args_os().nth(1).unwrap_or("particles.png".into()));
    let mut encoder = png::Encoder::new(std::fs::File::create(&path)?, SIDE, SIDE);
    encoder.set_color(png::ColorType::Rgba);
    let mut writer = encoder.write_header()?;
    writer.write_image_data(pixels)?;
    writer.finish()?;
    println!("wrote {}", path.display());
    Ok(())
}
