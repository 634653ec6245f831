//! From the files of a folder to Rust modules and `.spv` files.

use crate::project::{Project, snapshot, storing};

fn named(name: &str) -> String {
    format!("compute_shader \"{name}\" workgroup_size(1) {{}}\n")
}

#[test]
fn any_file_name_gives_a_module() {
    let project = Project::new("names");
    let pass =
        "vertex_shader \"shadow\" { gl_position = vec4(1.0) }\nfragment_shader \"shadow\" {}";
    project
        .script("Build::new().dir(\"s\").dir(\"./s\").file(\"s/type.fgt\").file(\"x/one.fgt\").compile()")
        .write("s/type.fgt", storing("1"))
        .write("s/2d/tone-map.fgt", storing("2"))
        .write("s/self.fgt", storing("3"))
        .write("s/grün ok.fgt", storing("4"))
        .write("s/post.fgt", storing("5"))
        .write("s/post/Blur.fgt", named("blur_x") + &named("../up"))
        .write("s/post-2.fgt", pass)
        .write("x/one.fgt", storing("6"))
        .write("s/z.FGT", storing("7"))
        .write("s/library.fgt", "const K = 1")
        .write("s/.hidden.fgt", "broken")
        .write("s/notes.txt", "broken");
    #[cfg(unix)]
    for (target, link) in
        [(".", "s/again"), ("..", "s/post/up"), ("..", "s/crate"), ("gone", "s/.#a.fgt")]
    {
        std::os::unix::fs::symlink(target, project.root.join(link)).unwrap();
    }
    let files = [
        ("type", "r#type"),
        ("2d/tone-map", "_2d::tone_map"),
        ("self", "self_"),
        ("grün ok", "grün_ok"),
        ("post", "post"),
        ("../x/one", "one"),
    ];
    let constants = files.map(|(_, module)| format!("s::{module}::COMPUTE"));
    let items = "//! Docs.\n#![forbid(unsafe_code, missing_docs)]\n#![deny(warnings)]
        mod s { include!(concat!(env!(\"OUT_DIR\"), \"/shaders.rs\")); }
        fgt_macro::include_shaders!(pub);
        const _: [&[u32]; 3] =
            [shaders::post::Blur::BLUR_X, s::post::Blur::___UP, s::post_2::SHADOW_VERTEX];";
    let run = project.printing(items, &constants.each_ref().map(String::as_str)).run();
    assert_eq!(run.printed, files.map(|(file, _)| project.expected(&format!("s/{file}.fgt"), &[])));
    let expected = [
        "2d/tone-map.comp",
        "grün ok.comp",
        "one.comp",
        "post/Blur.___up.comp",
        "post/Blur.blur_x.comp",
        "post-2.shadow.frag",
        "post-2.shadow.vert",
        "post.comp",
        "self.comp",
        "type.comp",
        "z.comp",
    ];
    assert_eq!(run.modules(), expected.map(|name| format!("shaders/{name}.spv")));
    assert!(project.run().was_fresh);
}

#[cfg(target_os = "linux")]
#[test]
fn a_name_cannot_break_out_of_a_line_for_cargo() {
    use std::os::unix::ffi::OsStrExt;

    let project = Project::new("lines");
    let odd = "odd/a\ncargo::rustc-cfg=injected\n.fgt";
    let unused = "compute_shader workgroup_size(1) { let unused = 1 }\n";
    project
        .script(&format!("Build::new().dir(\"shaders\").file({odd:?}).compile()"))
        .write(std::ffi::OsStr::from_bytes(b"shaders/caf\xE9.fgt"), storing("1"))
        .write(odd, unused);
    let items = "fgt_macro::include_shaders!();\n#[cfg(injected)] compile_error!(\"injected\");";
    project
        .printing(
            items,
            &["shaders::a_cargo__rustc_cfg_injected_::COMPUTE", "shaders::caf_::COMPUTE"],
        )
        .run();
    assert!(project.run().was_fresh);
    assert_eq!(project.write(odd, storing("2")).run().printed[0], project.expected(odd, &[]));
}

#[test]
fn a_folder_that_cannot_become_a_module_is_an_error() {
    let project = Project::new("clashes");
    project
        .script("compile_dir(\"shaders\")")
        .write("shaders/a-b.fgt", storing("1"))
        .write("shaders/a_b.fgt", storing("2"))
        .write("shaders/c.fgt", named("x") + &named("X"))
        .printing("fgt_macro::include_shaders!();", &["shaders::a_b::COMPUTE"]);
    let mut text = project.fail().rendered();

    project
        .remove("shaders")
        .write("shaders/a.b.fgt", storing("1"))
        .write("shaders/a.fgt", named("b"));
    text += &project.printing("fgt_macro::include_shaders!();", &[]).fail().rendered();

    let out_dir = project.remove("shaders/a.fgt").cargo("check").out_dir;
    let blocked = out_dir.join("shaders/z.comp.spv");
    project.write(blocked.join("in the way"), "").write("shaders/z.fgt", storing("1"));
    let unwritable = project.fail().messages[0]["rendered"].as_str().unwrap().to_owned();
    project.remove(&blocked);
    // The reason is in the system's words.
    text += unwritable
        .replace(out_dir.to_str().unwrap(), "$OUT_DIR")
        .split_inclusive("`:")
        .next()
        .unwrap();
    snapshot("clashes", &(text + "\n"));

    let missing = project.remove("shaders").fail();
    assert!(missing.rendered().starts_with("error[F0001]: cannot read the folder `shaders`"));
}

#[test]
fn files_of_one_stem_share_their_bindings() {
    let project = Project::new("bindings");
    let header = "import \"../lib.fgt\" push_constant time : f32\n";
    let vertex = "vertex_shader { gl_position = light.color * time }";
    let fragment = "fragment_shader { out color location(0)  color = light.color * time }";
    let items = "fgt_macro::include_shaders!();
        use shaders::{mesh, sky};
        const _: mesh::Light = sky::Light::ZERO;
        const _: () = assert!(mesh::bindings::ALL.len() == 1 && mesh::bindings::LIGHT.stages == 17);
        const _: () = assert!(mesh::PUSH_CONSTANT_RANGES[0].stages == 17);";
    let library = |more: &str| {
        format!("struct Light {{ color: vec4, {more} }} uniform light binding(0) : Light")
    };
    project
        .script("Build::new().dir(\"a\").dir(\"b\").compile()")
        .write("lib.fgt", library(""))
        .write("a/mesh.fgt", [header, vertex].concat())
        .write("b/mesh.fgt", [header, fragment].concat())
        .write("b/sky.fgt", [header, fragment].concat())
        .printing(items, &[])
        .run();
    // The other files now come from the cache, and then the library changes under all of them.
    project.write("b/sky.fgt", [header, vertex].concat()).run();
    let larger = format!("{items} const _: () = assert!(size_of::<sky::Light>() == 32);");
    project.write("lib.fgt", library("range: f32")).printing(&larger, &[]).run();

    let clash = project.write("b/sky/bindings.fgt", storing("1")).fail().rendered();
    assert!(clash.contains("would both give the Rust item `sky::bindings`"), "{clash}");
}
