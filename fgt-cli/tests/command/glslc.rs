//! Calls as a build file that was written for glslc has them.

use super::{Folder, STORE, stderr};

#[test]
fn takes_the_flags_of_glslc() {
    let folder = Folder::new();
    folder.write("a.comp", STORE);
    folder.write("my shaders/k.glsl", "const int K = 2;");
    let common = [("define", "N=3"), ("include", "my shaders")];
    folder.run("build -c -w -O a.comp -g -g --target-env=vulkan1.3 -DN=3 -I@ -MD -o out/a.spv", 0);
    let options = [common, [("debug", "full"), ("target", "vulkan1.3")]].concat();
    assert_eq!(folder.expected("a.comp", &options), [folder.read("out/a.spv")]);
    assert_eq!(folder.read("out/a.spv.d"), b"out/a.spv: a.comp my\\ shaders/k.glsl\n");

    let plain = folder.expected("a.comp", &[&common[..], &[("optimize", "off")]].concat());
    for (name, flags) in [
        ("b.vert", "-fshader-stage=compute"),
        ("b.in", "-fshader-stage=comp"),
        ("b.glsl", "--stage compute"),
        ("b.txt", "--lang glsl --stage compute"),
    ] {
        folder.write(name, STORE);
        folder.run(
            &format!("build {name} {flags} -Os -O0 -D N=3 -I @ -MD -MF b.d -MT all -o b.spv"),
            0,
        );
        assert_eq!(plain, [folder.read("b.spv")], "{name}");
        assert!(folder.read("b.d").starts_with(format!("all: {name} ").as_bytes()));
    }
    for subcommand in ["reflect", "parse"] {
        let printed =
            folder.run(&format!("{subcommand} b.txt --lang glsl --stage comp -D N=3 -I @"), 0);
        assert!(String::from_utf8_lossy(&printed.stdout).contains("compute"));
    }
    assert!(stderr(&folder.run("check b.glsl", 1)).contains("`b.glsl` names no stage"));
}

#[test]
fn preprocesses_as_glslc_does() {
    let folder = Folder::new();
    folder.write("my shaders/k.glsl", "#pragma once\n#define MINUS -\nconst int K = N; // two");
    let source = "#version 450
#extension GL_EXT_scalar_block_layout : require
#include <k.glsl>
layout(scalar, binding = 0) buffer Data { int x; };
void main() {
    EMPTY x = x-MINUS K + __VERSION__;
#pragma unknown(1)
}";
    folder.write("a.comp", source);
    let printed = folder.run("build -c -O -E a.comp -DN=2 -DEMPTY= -I@", 0).stdout;
    let expected = "#version 450
#extension GL_EXT_scalar_block_layout : require
const int K = 2 ;
layout(scalar, binding = 0) buffer Data { int x; };
void main() {
    x = x- - K + 450 ;
#pragma unknown(1)
}
";
    assert_eq!(String::from_utf8_lossy(&printed), expected);
    folder.write("whole.comp", expected);
    folder.run("build a.comp -DN=2 -DEMPTY= -I@ -o a.spv", 0);
    assert_eq!(folder.expected("whole.comp", &[]), [folder.read("a.spv")]);

    folder.write("b.hlsl", "#if __spirv__\nfloat4 color;\n#endif");
    assert_eq!(folder.run("preprocess b.hlsl", 0).stdout, b"float4 color;\n");
    assert!(stderr(&folder.run("preprocess a.comp", 1)).contains("cannot find `k.glsl`"));
    assert!(stderr(&folder.run("preprocess @/mesh.fgt", 1)).contains("only GLSL and HLSL"));
}

#[test]
fn a_version_from_the_command_overrules_that_of_the_file() {
    let folder = Folder::new();
    let body = "layout(location = 0) out int x;\nvoid main() { x = __VERSION__ + GL_ES; }";
    folder.write("es.frag", &format!("#version 310 es\n{body}"));
    for head in ["// None.", "#version 450"] {
        folder.write("a.frag", &format!("{head}\n{body}"));
        folder.run("build a.frag -std=310es -o a.spv", 0);
        assert_eq!(folder.expected("es.frag", &[]), [folder.read("a.spv")]);
    }
    assert!(stderr(&folder.run("build a.frag -std=451", 1)).contains("no such version"));
}

#[test]
fn writes_rules_alone_and_words_for_c() {
    let folder = Folder::new();
    folder.write("a.comp", STORE);
    folder.write("my shaders/k.glsl", "const int K = 2;");
    let rule = b"a.comp.spv: a.comp my\\ shaders/k.glsl\n";
    assert_eq!(folder.run("build -M a.comp -DN=3 -I@", 0).stdout, rule);
    folder.run("build -E -MM a.comp -DN=3 -I@ -o a.d", 0);
    assert_eq!(folder.read("a.d"), rule);
    assert!(!folder.path("a.comp.spv").exists());

    folder.run("build a.comp -DN=3 -I@ -mfmt=bin", 0);
    folder.run("build a.comp -DN=3 -I@ -mfmt=num -o a.inc", 0);
    let numbers = String::from_utf8(folder.read("a.inc")).unwrap();
    let word = |text: &str| u32::from_str_radix(&text.trim()[2..], 16).unwrap().to_le_bytes();
    assert_eq!(numbers.split(',').flat_map(word).collect::<Vec<_>>(), folder.read("a.comp.spv"));
    let list = folder.run("build a.comp -DN=3 -I@ -mfmt=c -o -", 0).stdout;
    assert_eq!(list, format!("{{{}}}\n", numbers.trim_end()).as_bytes());
}

#[test]
fn the_last_of_a_repeated_flag_counts() {
    let folder = Folder::new();
    folder.write("a.comp", STORE);
    folder.write("my shaders/k.glsl", "const int K = 2;");
    let flags =
        "-DN=3 -I@ -xglsl -Werror -MD --target-env=opengl -Werror -MD --target-env=vulkan1.3";
    folder.run(&format!("build a.comp {flags} -o a.spv"), 0);
    let options = [("define", "N=3"), ("include", "my shaders"), ("target", "vulkan1.3")];
    assert_eq!(folder.expected("a.comp", &options), [folder.read("a.spv")]);
}

#[test]
fn says_what_it_cannot_write() {
    let folder = Folder::new();
    folder.write("a.comp", STORE);
    folder.write("my shaders/k.glsl", "const int K = 2;");
    let run = |flags, status| folder.run(&format!("build a.comp -DN=3 -I@ {flags}"), status);
    assert!(stderr(&run("-mfmt=c -o a.comp", 2)).contains("neither a folder nor"));
    assert_eq!(folder.read("a.comp"), STORE.as_bytes());
    assert!(stderr(&run("-M --stage vertex", 1)).contains("there is no"));
    assert!(stderr(&run("-E -MD -MF a.d", 2)).contains("with `-M`"));
    assert_eq!(run("-E -S", 0).stdout, run("-E", 0).stdout);
}

#[test]
fn a_tessellation_stage_finds_either_spelling_of_its_vertex_stage() {
    let vertex = "out vec2 first; out float second; void main() { second = 1.0; }";
    let control = "layout(vertices = 3) out; in float second[];
        void main() { gl_TessLevelOuter[0] = second[0]; }";
    for name in ["a.vs", "a.vsh"] {
        let folder = Folder::new();
        folder.write(name, vertex);
        folder.write("a.tcs", control);
        let text = folder.run("build a.tcs -Werror -S -o -", 0).stdout;
        assert!(String::from_utf8_lossy(&text).contains("Location 1"), "{name}");
    }
}
