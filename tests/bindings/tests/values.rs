//! What the generated items hold.

use ash::vk;
use fgt_bindings_test::shaders::{BindingKind, PushConstantRange, hostile, mesh, post, stage};
use fgt_bindings_test::{crates, sprite, web};

fn floats(bytes: &[u8]) -> Vec<f32> {
    bytes.as_chunks().0.iter().map(|&word| f32::from_ne_bytes(word)).collect()
}

#[test]
fn new_hides_the_padding() {
    let light = mesh::Light::new([1.0, 2.0, 3.0], 4.0, [5.0, 6.0]);
    let padded = [1.0, 2.0, 3.0, 4.0, 5.0, 0.0, 0.0, 0.0, 6.0, 0.0, 0.0, 0.0];
    assert_eq!(floats(&light.to_bytes()), padded);
    let normal = [[1.0, 2.0, 3.0], [4.0, 5.0, 6.0], [7.0, 8.0, 9.0]];
    let camera = mesh::Camera::new([[0.0; 4]; 4], normal, [0.5; 3], [light; 2]);
    let words = floats(&camera.to_bytes());
    assert_eq!(size_of_val(&camera.normal), 48);
    assert_eq!(words[16..24], [1.0, 2.0, 3.0, 0.0, 4.0, 5.0, 6.0, 0.0]);
    assert_eq!(words[44..], padded);
    let only_eye = mesh::Camera { eye: [0.5; 3], ..Default::default() };
    assert_eq!(floats(&only_eye.to_bytes()).iter().sum::<f32>(), 1.5);
}

#[test]
fn a_bare_value_has_a_twin() {
    const TINT: mesh::Tint = mesh::Tint::new([1.0, 2.0, 3.0, 4.0]);
    assert_eq!(floats(&TINT.to_bytes()), [1.0, 2.0, 3.0, 4.0]);
    assert_eq!(floats(&mesh::Fade::new(0.5).to_bytes()), [0.5]);
}

#[test]
fn an_array_with_no_length_follows_its_header() {
    use post::simulate::{LightsElement, Particles, ParticlesElement, PointsElement};
    assert_eq!((size_of::<Particles>(), Particles::size_with(3)), (12, 24));
    assert_eq!(Particles::new(0.0, 7).to_bytes()[8..], 7u32.to_ne_bytes());
    assert_eq!(size_of::<ParticlesElement>(), 4);
    assert_eq!(size_of::<LightsElement>(), 32);
    assert_eq!(floats(&PointsElement::new([1.0, 2.0, 3.0]).to_bytes()), [1.0, 2.0, 3.0, 0.0]);
}

#[test]
fn narrow_types_and_row_major_matrices() {
    let wide = [[1.0, 2.0, 3.0], [4.0, 5.0, 6.0]];
    let node = post::simulate::NodeScalar::new(9, [1, 2, 3], true, [[false, true]; 2], wide);
    assert_eq!((node.next, node.alive, node.flags), (9, 1, [[0, 1]; 2]));
    assert_eq!(floats(&node.to_bytes()[36..60]), [1.0, 4.0, 2.0, 5.0, 3.0, 6.0]);
    assert_eq!(size_of_val(&node), 64);
}

#[test]
fn under_scalar_layout_a_field_starts_in_the_padding_before_it() {
    use post::simulate::{Tight, Wide};
    assert_eq!((size_of::<Wide>(), size_of::<Tight>()), (16, 16));
    assert_eq!(floats(&Tight::new(Wide::new(0.0, 1.0), 2.0).to_bytes()), [0.0, 0.0, 1.0, 2.0]);
}

#[test]
fn an_imported_struct_is_one_type_for_each_layout() {
    let _: mesh::Camera = post::simulate::Camera::ZERO;
    let _: mesh::Light = post::simulate::LightStd140::ZERO;
    assert_eq!(size_of::<post::simulate::LightStd140>(), 48);
    assert_eq!(size_of::<post::simulate::LightStd430>(), 32);
    // These have the same bytes.
    let _: [post::simulate::Same; 2] =
        [post::simulate::SameStd140::ZERO, post::simulate::SameStd430::ZERO];
}

#[test]
fn bindings_list_every_declared_resource() {
    let listed: Vec<_> = mesh::bindings::ALL
        .iter()
        .map(|it| (it.name, it.set, it.binding, it.count, it.stages))
        .collect();
    let both = stage::VERTEX | stage::FRAGMENT;
    let expected = [
        ("camera", 0, 0, 1, both),
        ("tint", 1, 0, 1, stage::FRAGMENT),
        ("unused", 1, 7, 1, 0),
        ("textures", 2, 0, 0, stage::FRAGMENT),
    ];
    assert_eq!(listed, expected);
    assert_eq!(mesh::bindings::CAMERA.size as usize, size_of::<mesh::Camera>());
    assert_eq!(both, (vk::ShaderStageFlags::VERTEX | vk::ShaderStageFlags::FRAGMENT).as_raw());
    let kind = |kind: BindingKind| vk::DescriptorType::from_raw(kind as i32).as_raw();
    let (combined, sampled) =
        (vk::DescriptorType::COMBINED_IMAGE_SAMPLER, vk::DescriptorType::SAMPLED_IMAGE);
    assert_eq!(kind(mesh::bindings::TEXTURES.kind), combined.as_raw());
    assert_eq!(kind(mesh::bindings::UNUSED.kind), sampled.as_raw());
}

#[test]
fn resources_that_share_a_binding_are_one_in_the_layout() {
    let shared: Vec<_> = hostile::bindings::ALL.iter().filter(|it| it.binding == 4).collect();
    assert_eq!((shared.len(), shared[0].stages), (1, stage::COMPUTE | stage::FRAGMENT));
}

#[test]
fn each_compute_block_has_its_own_layout() {
    use post::simulate::{self, bindings};
    assert_eq!(bindings::SPAWN_DATA.kind, BindingKind::StorageBuffer);
    assert_eq!((bindings::DRAW_DATA.format, bindings::DRAW_DATA.write_only), ("rgba8", true));
    let numbers: Vec<_> = simulate::DRAW_BINDINGS.iter().map(|it| it.binding).collect();
    assert_eq!(numbers, [4, 5, 6, 7]);
    assert_eq!(
        [simulate::SPAWN_WORKGROUP_SIZE, simulate::DRAW_WORKGROUP_SIZE],
        [[8, 4, 1], [64, 1, 1]]
    );
    assert_eq!(simulate::SPAWN_PUSH_CONSTANT_RANGES[0].size, 4);
    assert!(simulate::DRAW_PUSH_CONSTANT_RANGES.is_empty());
    assert_eq!(hostile::WORKGROUP_SIZE, [1, 1, 1]);
}

#[test]
fn the_rest_of_a_pipeline() {
    let vertex = PushConstantRange { offset: 0, size: 80, stages: stage::VERTEX };
    let fragment = PushConstantRange { offset: 80, size: 4, stages: stage::FRAGMENT };
    assert_eq!(mesh::PUSH_CONSTANT_RANGES, [vertex, fragment]);

    let (three, four) = (vk::Format::R32G32B32_SFLOAT, vk::Format::R32G32B32A32_SFLOAT);
    let formats = [three, four, four, four, four, four, vk::Format::R16G16B16A16_UINT];
    let inputs: Vec<_> = mesh::VERTEX_INPUTS.iter().map(|it| (it.location, it.format)).collect();
    assert_eq!(inputs, (0..).zip(formats.map(vk::Format::as_raw)).collect::<Vec<_>>());

    use mesh::spec::{FLIP, SAMPLES, TAU};
    assert_eq!((SAMPLES.id, SAMPLES.default, FLIP.default, FLIP.size), (3, 4, true, 4));
    assert_eq!(TAU.default, std::f32::consts::TAU);
    assert_eq!(mesh::TARGET, "vulkan1.2");
    assert!(mesh::REQUIRED_FEATURES.contains(&"runtimeDescriptorArray"));
    assert!(post::simulate::REQUIRED_FEATURES.contains(&"scalarBlockLayout"));
    assert!(sprite::REQUIRED_FEATURES.is_empty());
}

#[test]
fn wgpu_has_two_bindings_for_a_combined_sampler() {
    let listed: Vec<_> =
        web::blit::bindings::ALL.iter().map(|it| (it.binding, it.type_name)).collect();
    assert_eq!(listed, [(0, "texture2D"), (1, "sampler")]);
    assert_eq!(web::blit::bindings::PICTURE_SAMPLER.kind, web::BindingKind::Sampler);
}

#[test]
fn names_stay_names() {
    let value = hostile::Option { r#type: 1.0, None: 2, TARGET: 3.0, ..hostile::Option::ZERO };
    assert_eq!(floats(&value.to_bytes())[0], 1.0);
    assert_eq!(hostile::usize_::new(1.0, 2.0, 3.0).to_bytes, 3.0);
    assert_eq!((hostile::TARGET, hostile::TARGET_[0]), ("vulkan1.2", 0x0723_0203));
    assert_eq!((hostile::bindings::ALL_.binding, hostile::bindings::MOVE.binding), (0, 3));
}

#[test]
fn the_macro_writes_what_the_build_does() {
    assert_eq!(fgt_bindings_test::bare::mesh::FRAGMENT, mesh::FRAGMENT);
    assert_eq!(fgt_bindings_test::mesh::FRAGMENT, mesh::FRAGMENT);
    assert_eq!(size_of::<fgt_bindings_test::mesh::Camera>(), size_of::<mesh::Camera>());
    assert_eq!(sprite::VERTEX_INPUTS[0].name, "corner");
    assert_eq!(bytemuck::bytes_of(&sprite::VertexInput::ZERO), [0; 64]);
}

#[test]
fn other_crates_give_the_same_bytes() {
    use crates::mesh::{Camera, Light};
    let normal = [[1.0, 2.0, 3.0], [4.0, 5.0, 6.0], [7.0, 8.0, 9.0]];
    let (matrix, lights) = (glam::Mat4::from_translation(glam::Vec3::X), [Light::ZERO; 2]);
    let plain = Camera::new(matrix.to_cols_array_2d(), normal, [0.0, 1.0, 0.0], lights);
    let glam =
        Camera::from_glam(matrix, glam::Mat3::from_cols_array_2d(&normal), glam::Vec3::Y, lights);
    let mint = Camera::from_mint(
        matrix.to_cols_array_2d().into(),
        normal.into(),
        [0.0, 1.0, 0.0].into(),
        lights,
    );
    assert_eq!([glam, mint], [plain; 2]);
    assert_eq!(bytemuck::bytes_of(&plain), plain.to_bytes());

    let [x, y] = [[1.0, 2.0, 3.0], [4.0, 5.0, 6.0]].map(mint::Vector3::from);
    let (half, flags) = ([0; 3].into(), [[true; 2].into(); 2]);
    let node = crates::post::simulate::NodeScalar::from_mint(
        0,
        half,
        true,
        flags,
        mint::ColumnMatrix3x2 { x, y },
    );
    assert_eq!(node.wide[0], [1.0, 4.0]);
}

#[test]
fn a_glsl_uniform_defaults_to_its_initial_value() {
    use fgt_bindings_test::shaders::lit::{Lamp, LooseUniforms};
    let lamps = [Lamp::new([1.0, -2.0], 3), Lamp::new([0.0; 2], 4)];
    let turn = [[1.0, 2.0], [3.0, 4.0]];
    assert_eq!(
        LooseUniforms::default(),
        LooseUniforms::new(0.0, lamps, turn, true, [Lamp::ZERO; 2])
    );
}
