//! Renders with a ray-tracing pipeline: `cargo run -p ray-traced [PNG]`.

use headless::ash::vk::{self, ShaderStageFlags as Stage};
use headless::vulkan::{Descriptor, Geometry, Gpu, ImageInfo, Instance, RayGroup};

fgt_macro::include_shaders!();
use shaders::spheres::{self, bindings};

const SIZE: [u32; 2] = [640, 400];

/// Each sphere's x, z and radius, then its colour and how much it mirrors.
const SPHERES: [([f32; 3], [f32; 4]); 3] = [
    ([0.0, 0.5, 1.0], [0.9, 0.9, 0.9, 0.85]),
    ([-2.0, -0.5, 0.7], [0.9, 0.05, 0.05, 0.1]),
    ([1.7, -1.0, 0.5], [0.05, 0.7, 0.1, 0.1]),
];

fn instances() -> Vec<Instance> {
    let corners = [[-1, -1], [1, -1], [1, 1], [-1, -1], [1, 1], [-1, 1]];
    let floor = corners.map(|[x, z]| [x as f32 * 8.0, 0.0, z as f32 * 8.0]);
    let mut instances = vec![Instance::new(Geometry::Triangles(floor.concat()))];
    for (custom_index, ([x, z, radius], _)) in (0..).zip(SPHERES) {
        instances.push(Instance {
            transform: [radius, 0.0, 0.0, x, 0.0, radius, 0.0, radius, 0.0, 0.0, radius, z],
            custom_index,
            hit_group: 1,
            ..Instance::new(Geometry::Boxes(vec![-1.0, -1.0, -1.0, 1.0, 1.0, 1.0]))
        });
    }
    instances
}

fn main() -> headless::Result {
    let gpu = Gpu::open()?;
    let scope = unsafe { gpu.scope() };
    let scene = scope.scene(&instances())?;
    let picture = scope.image(ImageInfo::rgba8(SIZE, vk::ImageUsageFlags::STORAGE), &[])?;
    let materials = scope.buffer(&headless::bytes(&SPHERES.map(|sphere| sphere.1).concat()))?;

    // The layout comes from the shaders, so it cannot disagree with them.
    let describe = |declared: &shaders::Binding| {
        let binding = vk::DescriptorSetLayoutBinding::default()
            .binding(declared.binding)
            .descriptor_type(vk::DescriptorType::from_raw(declared.kind as i32))
            .descriptor_count(declared.count)
            .stage_flags(Stage::from_raw(declared.stages));
        (declared.set, binding)
    };
    let layout = scope.layout(&Vec::from_iter(bindings::ALL.iter().map(describe)), &[])?;
    for (declared, descriptor) in [
        (bindings::SCENE, Descriptor::Scene(scene)),
        (bindings::PICTURE, Descriptor::Image(picture.view, vk::Sampler::null())),
        (bindings::MATERIALS, Descriptor::Buffer(materials.handle)),
    ] {
        scope.write(&layout, [declared.set, declared.binding, 0], descriptor);
    }

    let groups = [
        vec![scope.shader(Stage::RAYGEN_KHR, spheres::RAYGEN)?],
        vec![scope.shader(Stage::MISS_KHR, spheres::MISS)?],
        vec![scope.shader(Stage::CLOSEST_HIT_KHR, spheres::FLOOR)?],
        vec![
            scope.shader(Stage::INTERSECTION_KHR, spheres::INTERSECTION)?,
            scope.shader(Stage::CLOSEST_HIT_KHR, spheres::SPHERE)?,
        ],
    ];
    let groups = groups.map(|shaders| RayGroup { shaders, record: &[] });
    let pipeline = scope.ray_pipeline(&layout, &groups)?;
    scope.submit(|commands| {
        scope.bind(commands, vk::PipelineBindPoint::RAY_TRACING_KHR, pipeline.handle, &layout);
        scope.trace(commands, &pipeline, [SIZE[0], SIZE[1], 1]);
    })?;
    headless::save_png("ray-traced.png", SIZE, &scope.read_image(&picture)?)
}
