//! SPIR-V modules in a shader folder.

use fgt_core::{DebugInfo, Options};

use crate::project::Project;

const SOURCE: &str = "struct Camera { view: mat4, exposure: f32 }
uniform camera set(1) binding(2) : Camera
vertex_shader { gl_position = camera.view[0] * camera.exposure }\n";

fn module(debug: DebugInfo) -> Vec<u8> {
    let mut options = Options::default();
    options.debug = debug;
    fgt_core::compile(SOURCE, &options).unwrap().shaders[0].to_bytes()
}

#[test]
fn modules_get_bindings_with_or_without_names() {
    let project = Project::with_feature("spirv_folder", "spirv-in");
    let items = "fgt_macro::include_shaders!();
        use shaders::{named, stripped};
        const _: () = assert!(std::mem::offset_of!(named::Camera, exposure) == 64);
        fn slots(all: &[shaders::Binding]) -> Vec<(u32, u32)> {
            all.iter().map(|it| (it.set, it.binding)).collect()
        }";
    let printed =
        ["named::VERTEX", "slots(&[named::bindings::CAMERA])", "slots(stripped::bindings::ALL)"];
    project
        .script("compile_dir(\"s\")")
        .write("s/named.vert.spv", module(DebugInfo::Names))
        .write("s/stripped.spv", module(DebugInfo::None))
        .printing(items, &printed);
    let expected = project.expected("s/named.vert.spv", &[]);
    assert_eq!(project.run().printed, [expected.as_str(), "[(1, 2)]", "[(1, 2)]"]);

    project.write("s/stripped.spv", &module(DebugInfo::None)[..24]);
    assert!(project.fail().rendered().contains("(`OpCapability` at word 5)"));
}
