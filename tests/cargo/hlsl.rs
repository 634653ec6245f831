//! HLSL through the build helper and the macros.

use crate::project::Project;

const CAMERA: &str = "cbuffer Camera : register(b0) { float4x4 view; float gain; float3 tint; };\n";
const MESH: &str = "#include \"lib/camera.hlsli\"
Texture2D albedo : register(t0);
SamplerState how : register(s1);
[shader(\"vertex\")] float4 corner(float4 at : POSITION) : SV_Position { return mul(view, at); }
[shader(\"pixel\")] float4 paint() : SV_Target { return albedo.Sample(how, tint.xy) * GAIN; }\n";
const SKY: &str = "#include \"lib\\camera.hlsli\"\nfloat4 main() : SV_Target { return gain; }\n";

#[test]
fn a_folder_gives_modules_and_bindings() {
    let project = Project::with_feature("hlsl_folder", "hlsl");
    let items = "fgt_macro::include_shaders!(); use shaders::mesh::{self, bindings};
        const _: () = assert!(size_of::<mesh::Camera>() == 80);
        const _: () = assert!(std::mem::offset_of!(mesh::Camera, tint) == 68);";
    let printed = [
        "shaders::SkyPS::FRAGMENT",
        "[bindings::CAMERA, bindings::ALBEDO, bindings::HOW].map(|it| (it.binding, it.stages))",
    ];
    project
        .script("Build::new().dir(\"s\").define(\"GAIN\", 2).hlsl_shift('t', None, 16).compile()")
        .write("s/mesh.hlsl", MESH)
        .write("s/SkyPS.hlsl", SKY)
        .write("s/lib/camera.hlsli", CAMERA)
        .write("s/lib/header.hlsl", "float half_of(float x) { return x * HALF; }")
        .printing(items, &printed);
    let first = project.run();
    assert_eq!(
        first.printed,
        [&*project.expected("s/SkyPS.hlsl", &[]), "[(0, 17), (16, 16), (1, 16)]"]
    );
    let files = ["SkyPS.frag", "mesh.corner.vert", "mesh.paint.frag"];
    assert_eq!(first.modules(), files.map(|name| format!("shaders/{name}.spv")));
    assert!(project.run().was_fresh);

    let second = project.write("s/lib/camera.hlsli", CAMERA.replace("b0", "b5")).run();
    assert_eq!(
        second.printed,
        [&*project.expected("s/SkyPS.hlsl", &[]), "[(5, 17), (16, 16), (1, 16)]"]
    );

    let run = project.write("s/lib/camera.hlsli", CAMERA.replace("float3", "floot3")).fail();
    assert!(run.rendered().contains("camera.hlsli:1:60"), "{}", run.rendered());
}

#[test]
fn the_macros_take_paths_and_strings() {
    let project = Project::with_feature("hlsl_macros", "hlsl");
    let items = r##"use fgt_macro::fgt_shader;
        fgt_macro::fgt_module! { mod fill { "fill.hlsl", hlsl_shift = "u=3" } }
        const _: () = assert!(fill::bindings::WORDS.binding == 4);
        const INLINE: &[u32] = fgt_shader!(r#"
            #include "fill.hlsl"
        "#, lang = hlsl, stage = compute, hlsl_shift = "u=3");"##;
    let printed = ["fgt_shader!(\"fill.hlsl\", hlsl_shift = \"u=3\")", "fill::COMPUTE", "INLINE"];
    let source = "#include \"value.hlsli\"
        RWStructuredBuffer<uint> words : register(u1);
        [numthreads(1, 1, 1)] void main() { words[0] = VALUE; }";
    project.write("fill.hlsl", source).printing(items, &printed);
    for value in [1, 2] {
        let run = project.write("value.hlsli", format!("#define VALUE {value}")).run();
        assert_eq!(
            run.printed,
            [(); 3].map(|()| project.expected("fill.hlsl", &[("hlsl_shift", "u=3")]))
        );
    }

    let wrong = r##"const A: &[u32] = fgt_macro::fgt_shader!(r"
float4 paint() : SV_Target { return nothing; }", lang = hlsl, entry = paint);
fn main() {}"##;
    let run = project.write("src/main.rs", wrong).fail();
    assert!(
        run.summary().iter().any(|line| line.ends_with("src/main.rs:2:37-44")),
        "{}",
        run.rendered()
    );
}
