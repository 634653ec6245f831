//! Odd mixes of stages, declarations, qualifiers, types and targets. Each must be refused with a
//! located error, or give modules that pass spirv-val.

use fgt_core::{Code, Options, SpirvVersion, Target};
use fgt_tests::{Module, Program, Random, Result, Trial, Variant, khronos, trial};

pub fn trials() -> Vec<Trial> {
    vec![trial("declarations::what_compiles_is_valid", what_compiles_is_valid)]
}

/// A block's head, the keywords that suit it, and what its body starts and ends with.
const STAGES: &[(&str, &str, &str, &str)] = &[
    ("vertex_shader", "in out out", "", ""),
    ("fragment_shader", "in in out", "", ""),
    ("tess_control_shader vertices(3)", "in out out", "", ""),
    ("tess_evaluation_shader input(quads)", "in in out", "", ""),
    ("geometry_shader input(lines) output(points) max_vertices(2)", "in out", "", "emit_vertex()"),
    ("task_shader workgroup_size(2)", "shared task_payload", "", "emit_mesh_tasks(1, 1, 1)"),
    (
        "mesh_shader workgroup_size(2) output(lines) max_vertices(4) max_primitives(2)",
        "out out shared task_payload",
        "set_mesh_outputs(2, 1)",
        "",
    ),
    ("compute_shader workgroup_size(2, SIZE)", "shared", "", ""),
    ("raygen_shader", "ray_payload callable_data shader_record", "", ""),
    ("intersection_shader", "hit_attribute shader_record", "", ""),
    ("any_hit_shader", "ray_payload_in hit_attribute", "", ""),
    ("closest_hit_shader", "ray_payload ray_payload_in hit_attribute", "", ""),
    ("miss_shader", "ray_payload ray_payload_in callable_data", "", ""),
    ("callable_shader", "callable_data callable_data_in shader_record", "", ""),
];

const MODES: &str = "early_fragment_tests post_depth_coverage depth_greater depth_unchanged cw \
    point_mode fractional_odd_spacing invocations(2) input(isolines) output(triangles) vertices(1)";
const KEYWORDS: &str = "in out uniform buffer push_constant shared private ray_payload \
    ray_payload_in hit_attribute callable_data callable_data_in shader_record task_payload";
const INTERFACE: &str = "flat noperspective centroid sample invariant patch per_primitive \
    per_vertex component(0) component(1) component(2) component(3) index(0) index(1) stream(0) stream(1)";
const LAYOUT: &str = "std140 std430 scalar row_major";
const MEMORY: &str =
    "readonly writeonly coherent volatile restrict aliased set(1) scalar row_major";
const IMAGE: &str = "readonly writeonly coherent aliased rgba8 r32f r32f r32ui r32ui r32i rg16f \
    r64ui rgb10_a2ui sampler_binding(9)";
const DATA: &str = "f32 f32 vec2 vec3 vec4 i32 uvec2 ivec4 bool bvec2 f16 f16vec3 f64 dvec2 dvec3 \
    i8 u8vec4 i16 u16vec2 u64 i64vec2 mat2 mat3x4 dmat3 f16mat2 Plain Mixed Narrow Nested Tail \
    Ptr<f32> Ptr<Mixed,readonly> rayQuery";
const OPAQUE: &str = "sampler2D isampler3D samplerCubeArrayShadow sampler2DMSArray sampler2DRect \
    samplerBuffer sampler1DArray texture2D utextureBuffer texture2DRect sampler samplerShadow \
    image2D uimage2D iimage1D imageCubeArray image2DMS uimageBuffer image2DRect u64image2D \
    subpassInput usubpassInputMS accelerationStructure";
const READS: &str = "gl_vertex_index gl_vertex_id gl_instance_index gl_instance_id gl_draw_id \
    gl_base_vertex gl_view_index gl_device_index gl_primitive_id gl_primitive_id_in gl_layer \
    gl_viewport_index gl_invocation_id gl_patch_vertices_in gl_sample_id gl_sample_mask_in[0] \
    gl_clip_distance[1] gl_in[1].gl_point_size gl_in[0].gl_cull_distance[1] gl_tess_level_inner[0] \
    gl_bary_coord.x gl_shading_rate gl_subgroup_size gl_subgroup_eq_mask.x gl_subgroup_id \
    gl_local_invocation_index gl_hit_t gl_ray_tmax gl_launch_id.x gl_out[0].gl_position.x";
const WRITES: &str = "gl_position.x gl_point_size gl_clip_distance[2] gl_cull_distance[0] gl_layer \
    gl_viewport_index gl_primitive_id gl_primitive_shading_rate gl_frag_depth gl_sample_mask[0] \
    gl_frag_stencil_ref gl_tess_level_outer[1] gl_out[gl_invocation_id].gl_position.y \
    gl_out[gl_invocation_id].gl_clip_distance[1] gl_mesh_vertices[0].gl_position.x \
    gl_mesh_vertices[1].gl_clip_distance[1] gl_mesh_primitives[0].gl_layer \
    gl_mesh_primitives[0].gl_primitive_id gl_primitive_line_indices[0].x gl_primitive_point_indices[0]";
const CALLS: &str = "barrier() memory_barrier() memory_barrier_shared() group_memory_barrier() \
    memory_barrier_image() subgroup_barrier() subgroup_memory_barrier_shared() demote() \
    end_primitive() emit_stream_vertex(1) atomic_add(sink[0],1.0) if(sink[1]>0.0){discard} \
    if(sink[1]>0.0){return} control_barrier(gl_scope_workgroup,gl_scope_device,0,0) \
    control_barrier(gl_scope_subgroup,gl_scope_workgroup,0,0) sink[0]=dfdx(sink[1])";

const PRELUDE: &str = "
struct Plain { a: vec3, b: f32 }
struct Mixed { a: u32, b: mat2, c: [vec2; 2] }
struct Narrow { a: f16, b: u16vec2, c: f64 }
struct Nested { a: Plain, b: [Mixed; 2], c: bool }
struct Tail { a: u32, b: [vec3] }
const SIZE constant_id(0) : u32 = 2
buffer sink binding(20) : [f32]
";

fn word(random: &mut Random, words: &'static str) -> &'static str {
    random.pick(&words.split_whitespace().collect::<Vec<_>>())
}

/// A declaration, and a statement that uses it.
fn declaration(random: &mut Random, name: &str, stage: &str, suited: &'static str) -> [String; 2] {
    let keyword = match random.below(10) {
        0 if random.below(3) == 0 => word(random, KEYWORDS),
        1..=4 => word(random, "uniform uniform buffer push_constant private"),
        _ => word(random, suited),
    };
    let (is_interface, is_resource) =
        (matches!(keyword, "in" | "out"), matches!(keyword, "uniform" | "buffer"));
    let is_opaque = random.below(100) == 0 || keyword == "uniform" && random.below(2) == 0;
    let element = word(random, if is_opaque { OPAQUE } else { DATA });
    let mut modifiers = match (is_interface, is_resource) {
        (true, _) => format!("location({})", random.below(6)),
        (_, true) => format!("binding({})", random.below(6)),
        _ => String::new(),
    };
    if element.contains("subpass") {
        modifiers += &format!(" input_attachment_index({})", random.below(2));
    }
    for _ in 0..random.pick(&[0, 0, 1, 1, 2]) {
        let words = match keyword {
            "in" | "out" => INTERFACE,
            "buffer" => MEMORY,
            "uniform" if is_opaque => IMAGE,
            "uniform" | "shader_record" => LAYOUT,
            "push_constant" => "std140 scalar row_major offset(8) offset(16)",
            _ => break,
        };
        modifiers = modifiers + " " + word(random, words);
    }
    let (mut ty, mut place) = (element.to_owned(), name.to_owned());
    let index = |random: &mut Random| word(random, "[0] [1] [u32(sink[2])]");
    let mut brackets = "";
    if is_resource && random.below(3) == 0 {
        brackets = word(random, "[] [3] [SIZE]");
        place += index(random);
    }
    let is_arrayed = is_interface
        && !modifiers.contains("patch")
        && (modifiers.contains("per_vertex")
            || ["tess_c", "mesh"].iter().any(|it| stage.starts_with(it))
            || keyword == "in" && ["tess_e", "geometry"].iter().any(|it| stage.starts_with(it)));
    if is_arrayed {
        place += if stage.starts_with("tess_c") { "[gl_invocation_id]" } else { index(random) };
    }
    for _ in 0..if is_opaque { 0 } else { random.pick(&[0, 0, 0, 0, 1, 1, 2]) } {
        ty = format!("[{ty}{}]", random.pick(&["; 2", "; 2", "; 2", "; 3", "; 3", "; SIZE", ""]));
        place += if random.below(3) == 0 { "" } else { index(random) };
    }
    if is_arrayed {
        ty = format!("[{ty}]");
    }
    let statement = match random.below(8) {
        0 => String::new(),
        _ if is_opaque => match element.trim_start_matches(['i', 'u', '6', '4']) {
            kind if kind.starts_with("subpass") => format!("let _v = subpass_load({place})"),
            "mage2D" if random.below(2) == 0 => format!("image_atomic_add({place}, ivec2(0), 1)"),
            "mage2D" => format!("image_store({place}, ivec2(0), image_load({place}, ivec2(1)))"),
            kind if kind.starts_with("mage") => format!("let _v = image_size({place})"),
            _ => format!("let _v = texture_size({place}{})", random.pick(&["", ", 0"])),
        },
        _ if element == "Tail" => format!("sink[0] = {place}.b[1].x"),
        1 if matches!(element, "f32" | "i32" | "u64") => format!("atomic_add({place}, 1)"),
        1 | 2 if keyword == "in" => format!("let _v = interpolate_at_centroid({place})"),
        1 | 2 => format!("{place} = {place}"),
        3 if keyword.starts_with("callable") => format!("execute_callable(0, {place})"),
        3..=5 if keyword != "out" => format!("let _v = {place}"),
        _ if keyword == "in" || keyword == "uniform" => format!("let _v = {place}"),
        _ => format!("let zero: {element} if sink[3] > 0.0 {{ {place} = zero }}"),
    };
    [format!("{keyword} {name}{brackets} {modifiers} : {ty}\n"), statement + "\n"]
}

fn source(random: &mut Random) -> String {
    let stages = if random.below(2) == 0 { &STAGES[..8] } else { STAGES };
    let (head, suited, first, last) = random.pick(stages);
    let (mut items, mut body) = (String::new(), String::new());
    for name in &["x", "y", "z"][..random.pick(&[0, 1, 1, 1, 2, 2, 3])] {
        let [declaration, statement] = declaration(random, name, head, suited);
        let home = if random.below(2) == 0 { &mut items } else { &mut body };
        *home += &declaration;
        body += &statement;
    }
    for _ in 0..random.pick(&[0, 0, 0, 1, 2]) {
        body += &match random.below(3) {
            0 => format!("sink[0] += f32({})\n", word(random, READS)),
            1 => format!("if sink[3] > 0.0 {{ {} = 1 }}\n", word(random, WRITES)),
            _ => format!("{}\n", word(random, CALLS)),
        };
    }
    let mode = if random.below(8) == 0 { word(random, MODES) } else { "" };
    format!("{PRELUDE}{items}{head} {mode} {{\n{first}\n{body}{last}\n}}\n")
}

fn what_compiles_is_valid() -> Result {
    let (mut random, rounds) = (Random::new(1), Random::rounds(3000));
    let targets: Vec<_> = Target::ALL.iter().copied().filter(|&it| it != Target::Wgpu).collect();
    let mut batches: Vec<Vec<(String, Module)>> = vec![Vec::new(); targets.len()];
    for _ in 0..rounds {
        let text = source(&mut random);
        // Half go to a Vulkan that has every stage.
        let target = if random.below(2) == 0 { 3 } else { random.below(targets.len()) };
        let mut options = Options::default();
        options.target = targets[target];
        let version = random.pick(SpirvVersion::ALL);
        options.spirv = Some(version)
            .filter(|&it| it <= options.target.highest_spirv() && random.below(2) == 0);
        let variant = if random.below(3) == 0 { Variant::OPTIMIZED } else { Variant::PLAIN };
        let title = format!("// {} {:?} {}{text}", options.target, options.spirv, variant.name);
        match Program::new(text).try_compile(&variant, options) {
            Ok(modules) => {
                batches[target].extend(modules.into_iter().map(|it| (title.clone(), it)))
            }
            Err(failure) => {
                let is_ours = |it: &fgt_core::Diagnostic| {
                    it.code == Code::InvalidIr || it.primary.span.is_none()
                };
                assert!(!failure.diagnostics.list.iter().any(is_ours), "{title}\n{failure}");
            }
        }
    }
    let compiled: usize = batches.iter().map(Vec::len).sum();
    assert!(compiled * 8 > rounds, "only {compiled} of {rounds} compiled");
    let mut invalid = Vec::new();
    for (batch, target) in batches.iter().zip(targets) {
        find_invalid(batch, target, &mut invalid)?;
    }
    if invalid.is_empty() { Ok(()) } else { Err(invalid.join("\n").into()) }
}

/// Halves a batch that spirv-val refuses, down to the sources at fault.
fn find_invalid(batch: &[(String, Module)], target: Target, invalid: &mut Vec<String>) -> Result {
    let modules: Vec<_> = batch.iter().map(|it| it.1.clone()).collect();
    let flags = ["--scalar-block-layout".to_owned()];
    match (khronos::validate(&modules, target, &flags), batch) {
        (Err(error), _) if error.is::<fgt_tests::Missing>() => return Err(error),
        (Err(error), [(text, _)]) => {
            invalid.push(format!("{}\n{error}", text.replace(PRELUDE, "\n")))
        }
        (Err(_), _) if invalid.len() < 10 => {
            let (first, second) = batch.split_at(batch.len() / 2);
            find_invalid(first, target, invalid)?;
            find_invalid(second, target, invalid)?;
        }
        _ => {}
    }
    Ok(())
}
