//! Reflection through `fgt_core::compile`, and whether a new compile fits an old one's pipeline.

use fgt_core::reflect::{DataType, ResourceKind};
use fgt_core::{Options, Reflection, Stage, Stages, Target};
use fgt_tests::{Result, Trial, trial};

pub fn trials() -> Vec<Trial> {
    let tests = [
        ("kinds", kinds as fn() -> Result),
        ("the_optimiser_changes_nothing", the_optimiser_changes_nothing),
        ("declared_in_two_blocks", declared_in_two_blocks),
        ("derived_workgroup_size", derived_workgroup_size),
        ("shared_structs_stay_small", shared_structs_stay_small),
        ("features", features),
        ("features_by_use", features_by_use),
        ("extensions_with_their_dependencies", extensions_with_their_dependencies),
        ("fits", fits),
    ];
    tests.map(|(name, test)| trial(format!("reflection/{name}"), test)).into()
}

fn reflect(source: &str, configure: impl FnOnce(&mut Options)) -> Result<Reflection> {
    let mut options = Options::default();
    configure(&mut options);
    Ok(fgt_core::compile(source, &options)?.reflection)
}

fn kinds() -> Result {
    use ResourceKind::*;
    let declarations = [
        ("uniform", ": samplerShadow", Sampler),
        ("uniform", ": sampler2DArray", CombinedImageSampler),
        ("uniform", ": textureCube", SampledImage),
        ("uniform", "r32ui : uimage3D", StorageImage),
        ("uniform", ": samplerBuffer", UniformTexelBuffer),
        ("uniform", ": textureBuffer", UniformTexelBuffer),
        ("uniform", "r32f : imageBuffer", StorageTexelBuffer),
        ("uniform", ": mat3", UniformBuffer),
        ("buffer", ": [vec3]", StorageBuffer),
        ("uniform", "input_attachment_index(0) : subpassInput", InputAttachment),
        ("uniform", ": accelerationStructure", AccelerationStructure),
    ];
    for (keyword, rest, kind) in declarations {
        for (brackets, count) in [("", Some(1)), ("[3]", Some(3)), ("[]", None)] {
            let source = format!(
                "{keyword} x{brackets} set(2) binding(5) {rest} vertex_shader {{ gl_position = vec4(0.0) }}"
            );
            let found = &reflect(&source, |_| {})?.resources[0];
            assert_eq!((found.set, found.binding, found.kind, found.count), (2, 5, kind, count));
            assert_eq!(found.stages, Stages::NONE);
        }
    }
    Ok(())
}

fn the_optimiser_changes_nothing() -> Result {
    let source = "uniform dropped binding(0) : f32
        fragment_shader {
            in uv location(2) : vec2
            out color location(0) : vec4
            let off = false
            color = vec4(if off { dropped * uv.x } else { 1.0 })
        }";
    let [off, on] = [false, true].map(|on| reflect(source, |options| options.optimize = on));
    let (off, on) = (off?, on?);
    assert_eq!(format!("{off:?}"), format!("{on:?}"));
    assert_eq!(on.entry_points[0].inputs[0].location, 2);
    Ok(())
}

fn declared_in_two_blocks() -> Result {
    let source = "vertex_shader { uniform tint binding(0) : vec4  gl_position = tint }
        fragment_shader { uniform tint binding(0) : vec4  out color location(0)  color = tint }";
    let reflection = reflect(source, |_| {})?;
    let [tint] = &reflection.resources[..] else { panic!("{:?}", reflection.resources) };
    assert_eq!(tint.stages, Stages::of(&[Stage::Vertex, Stage::Fragment]));
    assert!(reflection.entry_points.iter().all(|entry| entry.resources == [0]));
    Ok(())
}

fn derived_workgroup_size() -> Result {
    let source =
        "const N constant_id(0) : u32 = 4  compute_shader workgroup_size(N * 2 + 1, N) { }";
    assert_eq!(reflect(source, |_| {})?.entry_points[0].workgroup_size, Some([9, 4, 1]));
    Ok(())
}

fn shared_structs_stay_small() -> Result {
    let mut source = String::from("struct S0 { a: f32 }\n");
    for level in 1..=20 {
        source += &format!("struct S{level} {{ a: S{0}, b: S{0} }}\n", level - 1);
    }
    source += "buffer whole binding(0) : S20  buffer many binding(1) : [S20]
        compute_shader workgroup_size(1) { }";
    let reflection = reflect(&source, |_| {})?;
    assert_eq!((reflection.structs.len(), reflection.structs[20].size), (21, 4 << 20));
    assert_eq!(
        reflection.resources[0].block.as_ref().map(|it| &it.ty),
        Some(&DataType::Struct(20))
    );
    Ok(reflection.fits(&reflection)?)
}

fn features() -> Result {
    let source = "buffer counts binding(0) scalar : [u64]
        fragment_shader {
            out color location(0) : vec4
            out factor location(0) index(1) : vec4
            counts[0] = 1  color = vec4(1.0)  factor = color
        }";
    let mut found = reflect(source, |options| options.target = Target::Vulkan11)?;
    found.features.sort_unstable();
    let expected = ["dualSrcBlend", "fragmentStoresAndAtomics", "scalarBlockLayout", "shaderInt64"];
    assert_eq!(found.features, expected);
    assert_eq!(found.extensions, ["VK_EXT_scalar_block_layout"]);
    assert!(reflect(source, |_| {})?.extensions.is_empty());
    Ok(())
}

/// One capability serves several features, and some features have none.
fn features_by_use() -> Result {
    let (float, float2) = ("VK_EXT_shader_atomic_float", "VK_EXT_shader_atomic_float2");
    let cases: [(&str, &[&str], &[&str]); 9] = [
        ("atomic_add(numbers[0], 1.0)", &["shaderBufferFloat32AtomicAdd"], &[float]),
        ("atomic_exchange(numbers[0], 1.0)", &["shaderBufferFloat32Atomics"], &[float]),
        ("atomic_add(sum, 1.0)", &["shaderSharedFloat32AtomicAdd"], &[float]),
        ("atomic_max(sum, 1.0)", &["shaderSharedFloat32AtomicMinMax"], &[float2, float]),
        ("image_atomic_add(picture, ivec2(0), 1.0)", &["shaderImageFloat32AtomicAdd"], &[float]),
        ("atomic_add(count, 1)", &["shaderInt64", "shaderSharedInt64Atomics"], &[]),
        ("numbers[0] = subgroup_add(numbers[1])", &[], &[]),
        ("count = subgroup_add(count)", &["shaderInt64", "shaderSubgroupExtendedTypes"], &[]),
        ("sum = subgroup_broadcast(sum, gl_work_group_id.x)", &["subgroupBroadcastDynamicId"], &[]),
    ];
    for (statement, features, extensions) in cases {
        let source = format!(
            "buffer numbers binding(0) : [f32]
            uniform picture binding(1) r32f : image2D
            shared sum : f32
            shared count : u64
            compute_shader workgroup_size(4) {{ {statement} }}"
        );
        let found = reflect(&source, |options| options.optimize = false)?;
        assert_eq!((&*found.features, &*found.extensions), (features, extensions), "{statement}");
    }
    Ok(())
}

/// `vkCreateDevice` wants every extension that an enabled one depends on.
fn extensions_with_their_dependencies() -> Result {
    let query = "uniform scene binding(0) : accelerationStructure
        compute_shader workgroup_size(1) {
            let query: rayQuery
            ray_query_initialize(query, scene, 0, 255, vec3(0.0), 0.0, vec3(1.0), 1.0)
        }";
    let found = reflect(query, |_| {})?;
    assert_eq!(found.features, ["accelerationStructure", "rayQuery"]);
    let built = ["VK_KHR_acceleration_structure", "VK_KHR_deferred_host_operations"];
    assert_eq!(found.extensions, [built[0], built[1], "VK_KHR_ray_query"]);

    let rate = "vertex_shader { gl_position = vec4(0.0)  gl_primitive_shading_rate = 1 }";
    let needs = |target| reflect(rate, |options| options.target = target);
    assert!(needs(Target::Vulkan12)?.features.contains(&"primitiveFragmentShadingRate"));
    let chain = [
        "VK_KHR_fragment_shading_rate",
        "VK_KHR_create_renderpass2",
        "VK_KHR_multiview",
        "VK_KHR_maintenance2",
    ];
    for (target, count) in [(Target::Vulkan12, 1), (Target::Vulkan11, 2), (Target::Vulkan10, 4)] {
        assert_eq!(needs(target)?.extensions, chain[..count]);
    }
    Ok(())
}

fn fits() -> Result {
    let old = "struct Camera { eye: vec3, near: f32, far: f32 }
        uniform camera binding(0) : Camera
        uniform albedo binding(1) : sampler2D
        uniform rough binding(2) : sampler2D
        push_constant time : f32
        const STEPS constant_id(0) : u32 = 4
        vertex_shader {
            in position location(0) : vec3
            out uv location(0) : vec2
            uv = position.xy
            gl_position = vec4(position - camera.eye, time)
        }
        fragment_shader {
            in uv
            out color location(0) : vec4
            color = texture(albedo, uv) * texture(rough, uv) * f32(STEPS)
        }
        compute_shader workgroup_size(8) { }";
    let edits = [
        ("* f32(STEPS)", "* 0.5", ""),
        ("- camera.eye", "", ""),
        ("uv location(0)", "uv location(3)", ""),
        ("u32 = 4", "u32 = 8", ""),
        ("albedo", "diffuse", ""),
        ("push_constant", "uniform spare binding(9) : f32  push_constant", ""),
        ("near: f32, far: f32", "far: f32, near: f32", "`camera` holds other data"),
        ("far: f32", "far: f32, more: f32", "`camera` holds other data"),
        ("* f32(STEPS)", "* camera.near", "`camera` is used by another stage"),
        ("camera binding(0)", "camera binding(5)", "`camera` is new at set 0, binding 5"),
        ("uniform camera", "buffer camera", "`camera` has changed its kind"),
        (
            "(1) : sampler2D\n        uniform rough binding(2)",
            "(2) : sampler2D uniform rough binding(1)",
            "`rough`",
        ),
        ("* f32(STEPS)", "* time", "stages of `time`"),
        ("time : f32", "time offset(4) : f32", "`time`"),
        ("position location(0)", "position location(1)", "`position` at location 1"),
        ("color location(0)", "color location(1)", "`color` at location 1"),
        ("STEPS constant_id(0) : u32", "STEPS constant_id(0) : f32", "`STEPS`"),
        ("STEPS constant_id(0)", "STEPS constant_id(1)", "`STEPS`"),
        ("f32(STEPS)", "f32(f64(uv.x) * 3.0)", "needs `shaderFloat64`"),
        ("workgroup_size(8)", "workgroup_size(16)", "workgroup size of `compute_shader`"),
        ("compute_shader", "compute_shader \"named\"", "`compute_shader` is gone"),
    ];
    let before = reflect(old, |_| {})?;
    for (from, to, reason) in edits {
        assert!(old.contains(from), "{from}");
        let found = reflect(&old.replace(from, to), |_| {})?.fits(&before).err();
        let found = found.map(|misfit| misfit.to_string()).unwrap_or_default();
        assert!(found.contains(reason) && found.is_empty() == reason.is_empty(), "{to}: {found}");
    }
    Ok(())
}
