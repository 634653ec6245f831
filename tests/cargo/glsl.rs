//! GLSL through the build helper and the macros.

use crate::project::Project;

const CAMERA: &str = "layout(binding = 0) uniform Camera { mat4 view; } camera;\n";
const VERTEX: &str = "#version 450
#include \"lib/vertex_camera.glsl\"
struct Light { vec4 at; };
layout(binding = 1) uniform Ubo { Light light; } ubo;
layout(push_constant) uniform Push { float scale; } push;
void main() { gl_Position = camera.view * ubo.light.at * push.scale; }\n";
const FRAGMENT: &str = "#version 450
layout(binding = 0) uniform Camera { mat4 view; } camera;
struct Light { vec4 color; vec4 shade; };
layout(binding = 2) uniform Ubo { Light light; } ubo;
layout(push_constant) uniform Push { layout(offset = 4) float gain; } push;
layout(location = 0) out vec4 color;
void main() { color = camera.view * ubo.light.color * push.gain; }\n";
const COMPUTE: &str = "#version 450
#include \"lib/step.comp\"
layout(binding = 0) buffer Ubo { float x; } ubo;
void main() { ubo.x = next(); }\n";

#[test]
fn stage_files_share_a_module() {
    let project = Project::with_feature("glsl_folder", "glsl");
    let items = "fgt_macro::include_shaders!();
        use shaders::mesh::{self, bindings};
        const _: () = assert!(size_of::<mesh::Camera>() == 64);
        const _: mesh::UboVertex = mesh::UboVertex::new(mesh::LightVertex::ZERO);
        const _: mesh::UboFragment = mesh::UboFragment::new(mesh::LightFragment::ZERO);
        const _: [mesh::PushFragment; 0] = [];
        fn slots(all: &[shaders::Binding]) -> Vec<(u32, u32)> {
            all.iter().map(|it| (it.binding, it.stages)).collect()
        }
        fn ranges() -> Vec<[u32; 3]> {
            mesh::PUSH_CONSTANT_RANGES.iter().map(|it| [it.offset, it.size, it.stages]).collect()
        }";
    let printed = [
        "mesh::VERTEX",
        "shaders::sky::FRAGMENT",
        "slots(&[bindings::CAMERA, bindings::VERTEX_UBO, bindings::FRAGMENT_UBO])",
        "slots(bindings::ALL)",
        "slots(mesh::COMPUTE_BINDINGS)",
        "ranges()",
    ];
    let sky = "#version 330\nin vec4 b; out vec4 color; void main() { color = b; }";
    let corners =
        |outputs| format!("#version 330\nout vec4 {outputs}; void main() {{ a = b = vec4(1); }}");
    project
        .script("compile_dir(\"s\")")
        .write("s/mesh.vert", VERTEX)
        .write("s/mesh.frag", FRAGMENT)
        .write("s/mesh.comp", COMPUTE)
        .write("s/mesh.vert.spv", "stale")
        .write("s/frag.spv", "stale")
        .write("s/lib/vertex_camera.glsl", CAMERA)
        .write("s/lib/step.comp", "float next() { return 1.0; }")
        .write("s/lib/unused.glsl", "float half_of(float x) { return x * HALF; }")
        .write("s/sky.vs", corners("a, b"))
        .write("s/sky.fs", sky)
        .write("s/box_vs.glsl", corners("a, b"))
        .write("s/vertex_box.glsl", corners("b, a"))
        .printing(items, &printed);
    let expected = || ["s/mesh.vert", "s/sky.fs"].map(|path| project.expected(path, &[]));
    let first = project.run();
    assert_eq!(first.printed[..2], expected());
    let merged = [
        "[(0, 17), (1, 1), (2, 16)]",
        "[(0, 17), (2, 16), (1, 1)]",
        "[(0, 32)]",
        "[[4, 4, 16], [0, 4, 1]]",
    ];
    assert_eq!(first.printed[2..], merged);
    let files = [
        "box_vs.vert",
        "mesh.comp",
        "mesh.frag",
        "mesh.vert",
        "sky.frag",
        "sky.vert",
        "vertex_box.vert",
    ];
    assert_eq!(first.modules(), files.map(|name| format!("shaders/{name}.spv")));
    assert!(project.run().was_fresh);

    project.write("s/lib/vertex_camera.glsl", CAMERA.replace("= 0", "= 5"));
    project
        .write("s/sky.vs", corners("b, a"))
        .printing("fgt_macro::include_shaders!(); use shaders::mesh;", &printed[..2]);
    let second = project.run();
    assert_eq!(second.printed, expected());
    assert!(first.printed.iter().zip(&second.printed).all(|(old, new)| old != new));

    project.script("Build::new().file(\"s/lib/unused.glsl\").compile()");
    assert!(project.fail().rendered().contains("`s/lib/unused.glsl` names no stage"));
}

#[test]
fn the_macros_take_paths_and_strings() {
    let project = Project::with_feature("glsl_macros", "glsl");
    let items = "use fgt_macro::fgt_shader;
        fgt_macro::fgt_module! { mod blur { \"blur.glsl\", stage = compute } }
        const INLINE: &[u32] = fgt_shader! { #![lang = glsl, stage = compute] r#\"#version 450
            #include \"body.glsl\"
        \"# };";
    let body = |value| {
        format!("layout(binding = 0) buffer B {{ int x; }};\nvoid main() {{ x = {value}; }}\n")
    };
    let source = "#version 450\n#include \"body.glsl\"\n";
    let printed = ["fgt_shader!(\"a.comp\")", "blur::COMPUTE", "INLINE"];
    project.write("a.comp", source).write("blur.glsl", source).printing(items, &printed);
    for value in [1, 2] {
        let run = project.write("body.glsl", body(value)).run();
        assert_eq!(run.printed, [(); 3].map(|()| project.expected("a.comp", &[])));
    }

    let wrong = r##"use fgt_macro::fgt_shader;
const A: &[u32] = fgt_shader!(r"#version 450
void main() { gl_Position = nothing; }", lang = glsl, stage = vertex);
const B: &[u32] = fgt_shader!("#version 450\n/* \u{e9}\" */ void main() { \
    nowhere(); }", lang = glsl, stage = vertex);
const C: &[u32] = fgt_shader!("blur.glsl");
fn main() {}"##;
    let run = project.write("src/main.rs", wrong).fail();
    for place in ["src/main.rs:3:29-36", "src/main.rs:5:5-12", "src/main.rs:6:31-42"] {
        assert!(run.summary().iter().any(|line| line.ends_with(place)), "{}", run.rendered());
    }
    assert!(run.rendered().contains("`blur.glsl` names no stage"));
}

#[test]
fn a_language_that_is_off_names_its_feature() {
    let project = Project::new("glsl_off");
    project.script("compile_dir(\"s\")").write("s/a.frag", FRAGMENT);
    let run = project.printing("fgt_macro::include_shaders!();", &[]).fail();
    crate::project::snapshot("language_off", &run.rendered());
}
