//! The `fgt` command, run as a user runs it.

mod glslc;

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::path::PathBuf;
use std::process::{Child, Command, Output, Stdio};
use std::sync::mpsc;
use std::time::Duration;

use fgt_core::{FileSystem, Options, Source};

const PAIR: &str = "const W = 1.0\nvertex_shader { gl_position = vec4(W) }\nfragment_shader {}\n";
const BLUR: &str = "import \"k.fgt\"
compute_shader \"x\" workgroup_size(K) {}
compute_shader \"y\" workgroup_size(1, K) {}\n";
const BROKEN: &str = "const STEPS = 1\nconst K = STEP\n";

struct Folder(tempfile::TempDir);

impl Folder {
    fn new() -> Folder {
        let folder = Folder(tempfile::Builder::new().prefix("fgt test ").tempdir().unwrap());
        folder.write("my shaders/mesh.fgt", PAIR);
        folder.write("my shaders/post/blur.fgt", BLUR);
        folder.write("my shaders/post/k.fgt", "const K = 8");
        folder
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, text: &str) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), text).unwrap();
    }

    fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    /// `@` in an argument stands for `my shaders`.
    fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_fgt"));
        command.args(line.split_whitespace().map(|word| word.replace('@', "my shaders")));
        command.current_dir(&self.0).env_remove("NO_COLOR").env_remove("CLICOLOR_FORCE");
        command
    }

    #[track_caller]
    fn run(&self, line: &str, status: i32) -> Output {
        let output = self.command(line).output().unwrap();
        assert_eq!(output.status.code(), Some(status), "fgt {line}\n{}", stderr(&output));
        output
    }

    /// What the library makes of a file.
    fn expected(&self, name: &str, options: &[(&str, &str)]) -> Vec<Vec<u8>> {
        let mut all = Options::default();
        options.iter().for_each(|(name, value)| all.set(name, value).unwrap());
        let disk = FileSystem::new(self.0.path());
        let source = Source::file(name.replace('@', "my shaders")).loader(&disk);
        fgt_core::compile(source, &all).unwrap().shaders.iter().map(|it| it.to_bytes()).collect()
    }
}

fn stderr(output: &Output) -> String {
    String::from_utf8_lossy(&output.stderr).replace('\\', "/")
}

#[test]
fn builds_a_folder_and_checks_without_writing() {
    let folder = Folder::new();
    assert_eq!(stderr(&folder.run("check @", 0)), "");
    assert_eq!(fs::read_dir(&folder.0).unwrap().count(), 1);
    assert_eq!(stderr(&folder.run("build @ -o out/deep -j 3", 0)), "");
    let read = |names: [&str; 2]| names.map(|name| folder.read(&format!("out/deep/{name}.spv")));
    assert_eq!(folder.expected("@/mesh.fgt", &[]), read(["mesh.vert", "mesh.frag"]));
    assert_eq!(
        folder.expected("@/post/blur.fgt", &[]),
        read(["post/blur.x.comp", "post/blur.y.comp"])
    );
    assert_eq!(fs::read_dir(folder.path("out/deep/post")).unwrap().count(), 2);
    folder.run("build @/mesh.fgt", 0);
    assert_eq!(folder.read("mesh.vert.spv"), folder.read("out/deep/mesh.vert.spv"));
}

#[test]
fn every_option_reaches_the_compiler() {
    let folder = Folder::new();
    folder.write("blur.txt", BLUR);
    let flags = "--target vulkan1.3 --spirv 1.4 -D K=4 -I @/post -O0 --debug none --relaxed-offsets \
        --storage-buffer-class=on --deny-warnings --limits vulkan-minimum --timings --lang fgt";
    let run = folder.run(&format!("build blur.txt --entry y -o y.spv {flags}"), 0);
    let options = [
        ("target", "vulkan1.3"),
        ("spirv", "1.4"),
        ("define", "K=4"),
        ("include", "my shaders/post"),
        ("optimize", "off"),
        ("debug", "none"),
    ];
    assert_eq!(folder.read("y.spv"), folder.expected("blur.txt", &options)[1]);
    assert!(stderr(&run).contains(" ms  parse\n"), "{}", stderr(&run));
    assert!(stderr(&folder.run("check @ --limit max_workgroup_size_x=7", 1)).contains("[F0602]"));
    assert!(stderr(&folder.run("check @ -D K=200 --limits vulkan-minimum", 1)).contains("[F0602]"));
    assert_eq!(stderr(&folder.run("check @ -D K=2 -D NONE=1", 0)).matches("[F0902]").count(), 1);
    folder.run("check @ -D NONE=1 --deny-warnings", 1);
}

#[test]
fn reads_stdin_and_writes_stdout() {
    let folder = Folder::new();
    let mut command = folder.command("build - --stage frag -o -");
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    child.stdin.take().unwrap().write_all(PAIR.as_bytes()).unwrap();
    assert_eq!(child.wait_with_output().unwrap().stdout, folder.expected("@/mesh.fgt", &[])[1]);
}

#[test]
fn an_error_is_reported_once_and_nothing_is_written() {
    let folder = Folder::new();
    folder.write("my shaders/post/k.fgt", BROKEN);
    folder.write("out/mesh.vert.spv", "old");
    let human = stderr(&folder.run("build @ -o out", 1));
    assert_eq!(human.matches("error[F0201]").count(), 1);
    assert!(human.contains(" --> my shaders/post/k.fgt:2:11\n") && !human.contains('\x1b'));
    assert_eq!(folder.read("out/mesh.vert.spv"), b"old");
    assert_eq!(fs::read_dir(folder.path("out")).unwrap().count(), 1);

    let short = stderr(&folder.run("check @ --message-format short", 1));
    assert!(
        short.starts_with("my shaders/post/k.fgt:2:11: error[F0201]") && short.lines().count() == 1
    );
    let json = folder.run("check @ --message-format json", 1);
    let message: serde_json::Value = serde_json::from_slice(&json.stdout).unwrap();
    assert_eq!(message["rendered"].as_str().unwrap().replace('\\', "/"), human);
    assert_eq!(message["spans"][0]["column_start"], 11);
    assert_eq!(message["children"][0]["spans"][0]["suggested_replacement"], "STEPS");
}

#[test]
fn colour_is_used_only_where_wanted() {
    let folder = Folder::new();
    folder.write("broken.fgt", BROKEN);
    let is_coloured = |flags: &str, variables: &[&str]| {
        let mut command = folder.command(&format!("check broken.fgt {flags}"));
        command
            .envs(variables.iter().map(|name| (name, "1")))
            .output()
            .unwrap()
            .stderr
            .contains(&0x1B)
    };
    assert!(is_coloured("--color always", &["NO_COLOR"]) && is_coloured("", &["CLICOLOR_FORCE"]));
    assert!(!is_coloured("", &["CLICOLOR_FORCE", "NO_COLOR"]));
    assert!(!is_coloured("--color never", &["CLICOLOR_FORCE"]));
}

#[test]
fn wrong_calls_say_what_is_wrong() {
    let folder = Folder::new();
    folder.write("notes.txt", "keep");
    folder.write("other/mesh.fgt", PAIR);
    folder.write("other/a.wgsl", "");
    folder.write("other/a.glsl", "const int K = 1;");
    for (line, status, text) in [
        ("", 2, "Examples:"),
        ("build", 2, "<PATH>"),
        ("build nothing.fgt", 2, "cannot read `nothing.fgt`"),
        ("build notes.txt", 2, "--lang"),
        ("build @/mesh", 2, "Did you mean `my shaders/mesh.fgt`?"),
        ("reflect @/mseh.fgt", 2, "Did you mean `my shaders/mesh.fgt`?"),
        ("build other/a.wgsl", 2, "naga"),
        ("compile @", 2, "`fgt build` compiles"),
        ("a.fgt", 2, "`fgt build a.fgt`"),
        ("build @ --emit glsl", 2, "`fgt glsl`"),
        ("build @ --release", 2, "`-O0`"),
        ("build @ -o a.frag", 2, "neither a folder nor"),
        ("reflect other/a.glsl", 1, "names no stage"),
        ("build @ --target metal", 2, "opengl4.5"),
        ("build @ --stage pixel", 2, "fragment"),
        ("build @ --limit size=1", 2, "max_workgroup_size_x"),
        ("build @ --limit max_workgroup_size_x=big", 2, "`big`"),
        ("build @/mesh.fgt -o a.spv", 2, "--stage"),
        ("build @ -o notes.txt", 2, "neither a folder nor"),
        ("build - --watch", 2, "stdin"),
        ("build @/mesh.fgt --stage compute", 1, "`vertex_shader`, `fragment_shader`"),
        ("build @/post/k.fgt -o a.spv", 1, "library"),
        ("build @ other", 1, "would both give the file `mesh.vert.spv`"),
        ("build @ -o notes.txt/out", 1, "[F0803]"),
    ] {
        let printed = stderr(&folder.run(line, status));
        assert!(printed.contains(text), "fgt {line}\n{printed}");
    }
    assert_eq!(fs::read_dir(&folder.0).unwrap().count(), 3);
    assert_eq!(folder.read("notes.txt"), b"keep");
}

#[test]
fn a_closed_pipe_changes_nothing() {
    let folder = Folder::new();
    folder.write("broken.fgt", BROKEN);
    let calls = [("build @ --stage vertex -o -", 0), ("check broken.fgt", 1), ("--help", 0)];
    for (line, status) in calls.into_iter().chain([("check broken.fgt --message-format json", 1)]) {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let mut command = folder.command(line);
        let ended = command.stdout(writer.try_clone().unwrap()).stderr(writer).status().unwrap();
        assert_eq!(ended.code(), Some(status), "fgt {line}");
    }
}

#[cfg(unix)]
#[test]
fn an_output_that_is_a_link_stays_one() {
    let folder = Folder::new();
    folder.write("real.spv", "old");
    std::os::unix::fs::symlink("real.spv", folder.path("link.spv")).unwrap();
    folder.run("build @ --stage vertex -o link.spv", 0);
    assert!(folder.path("link.spv").is_symlink());
    assert_eq!(folder.read("real.spv"), folder.expected("@/mesh.fgt", &[])[0]);
}

struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        self.0.kill().and_then(|()| self.0.wait()).unwrap();
    }
}

#[test]
fn watch_follows_edits_new_files_and_errors() {
    let folder = Folder::new();
    let mut command = folder.command("build @ -o out --watch");
    let mut child = Running(command.stderr(Stdio::piped()).spawn().unwrap());
    let (sender, lines) = mpsc::channel();
    let pipe = BufReader::new(child.0.stderr.take().unwrap());
    std::thread::spawn(move || {
        pipe.lines().map_while(Result::ok).try_for_each(|line| sender.send(line))
    });
    let wait_for = |text: &str| {
        while !lines.recv_timeout(Duration::from_secs(60)).unwrap().starts_with(text) {}
    };
    // As an editor saves, and so that no half-written file is ever there.
    let save = |name: &str, text: &str| {
        folder.write("draft", text);
        fs::create_dir_all(folder.path(name).parent().unwrap()).unwrap();
        fs::rename(folder.path("draft"), folder.path(name)).unwrap();
    };
    wait_for("no errors");
    let written = || folder.path("out/mesh.vert.spv").metadata().unwrap().modified().unwrap();
    let (first, time) = (folder.read("out/post/blur.x.comp.spv"), written());

    save("my shaders/post/k.fgt", BROKEN);
    wait_for("error[F0201]");
    assert_eq!(folder.read("out/post/blur.x.comp.spv"), first);
    save("my shaders/post/k.fgt", "const K = 16");
    wait_for("no errors");
    assert_eq!(folder.read("out/post/blur.x.comp.spv"), folder.expected("@/post/blur.fgt", &[])[0]);
    save("my shaders/new/deep/mesh.fgt", PAIR);
    wait_for("no errors");
    assert_eq!(folder.read("out/new/deep/mesh.vert.spv"), folder.read("out/mesh.vert.spv"));
    assert_eq!(written(), time);
}

/// Runs each command with what the one before it printed.
fn pipe(folder: &Folder, line: &str) -> Output {
    let mut last: Option<Output> = None;
    for step in line.split('|') {
        let mut command = folder.command(step);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = command.spawn().unwrap();
        let input = last.map(|earlier| earlier.stdout).unwrap_or_default();
        child.stdin.take().unwrap().write_all(&input).unwrap();
        last = Some(child.wait_with_output().unwrap());
    }
    last.unwrap()
}

#[test]
fn the_three_steps_compose() {
    let folder = Folder::new();
    let tint = "fragment_shader {
        uniform tint set(0) binding(0) : vec4
        in shade location(0) : vec4
        let factor = 2.0
        factor += 1.0
        color = load(tint) * shade * factor + vec4(0.5)
        out color location(0)
    }";
    folder.write("tint.fgt", tint);
    let text = |line| String::from_utf8(pipe(&folder, line).stdout).unwrap();
    let parsed = text("parse tint.fgt");
    let names = ["shader_entry execution_model(fragment)", "\nconstant ", "\ninput ", "\noutput "];
    for name in
        names.iter().chain(&["resource_binding @tint storage_class(uniform)", "resource_load"])
    {
        assert!(parsed.contains(name), "no {name:?} in\n{parsed}");
    }
    assert_eq!(text("parse tint.fgt | opt - --passes none"), parsed);
    assert!(text("parse tint.fgt | opt - --passes promote").contains("add 2.0, 1.0"));
    assert!(text("parse tint.fgt | opt - --passes promote,fold").contains(", 3.0"));

    for (middle, optimize) in [("", "off"), ("opt - |", "on")] {
        let piped = pipe(&folder, &format!("parse tint.fgt | {middle} translate - -o -"));
        assert_eq!([piped.stdout], *folder.expected("tint.fgt", &[("optimize", optimize)]));
    }
    folder.run("parse @/mesh.fgt -D W=2.0 -o mesh.ir", 0);
    folder.run("translate mesh.ir --target opengl4.5 -o out", 0);
    let options = [("define", "W=2.0"), ("target", "opengl4.5"), ("optimize", "off")];
    assert_eq!(folder.read("out/mesh.vert.spv"), folder.expected("@/mesh.fgt", &options)[0]);
}

#[test]
fn a_step_that_fails_writes_nothing() {
    let folder = Folder::new();
    folder.write("a.ir", "fgt_ir 1\nfn @f() {\n    %x: f32 = add 1.0, 2\n    return\n}\n");
    let message = stderr(&folder.run("opt a.ir -o a.ir", 1));
    assert!(message.contains("a.ir:3:5") && message.contains("`f32`, `i32`"), "{message}");
    assert!(folder.read("a.ir").starts_with(b"fgt_ir 1\nfn"));
    assert!(stderr(&folder.run("translate @/mesh.fgt", 1)).contains("`fgt parse` makes it"));
    assert!(stderr(&folder.run("opt a.ir --passes flod", 2)).contains("fold"));
    folder.run("translate missing.ir", 2);
    folder.run("reflect @", 2);
}

#[test]
fn reflect_prints_json() {
    let folder = Folder::new();
    let source = "/// A \"light\".
        struct Light { color: vec3, turn: mat3 }
        buffer lights set(1) binding(2) readonly : [Light]
        compute_shader workgroup_size(K) { let _color = lights[0].color }";
    folder.write("a.fgt", &format!("import \"my shaders/post/k.fgt\"\n{source}"));
    let json: serde_json::Value =
        serde_json::from_slice(&folder.run("reflect a.fgt", 0).stdout).unwrap();
    let element = serde_json::json!({ "kind": "struct", "struct": 0 });
    let (lights, light) = (&json["resources"][0], &json["structs"][0]);
    assert_eq!(
        (&lights["kind"], &lights["stages"][0]),
        (&"storage_buffer".into(), &"compute".into())
    );
    assert_eq!(lights["block"]["type"]["element"], element);
    assert_eq!((&lights["block"]["type"]["stride"], &light["size"]), (&64.into(), &64.into()));
    assert_eq!(
        (&light["doc"], &light["fields"][1]["offset"]),
        (&"A \"light\".".into(), &16.into())
    );
    assert_eq!(json["entry_points"][0]["workgroup_size"], serde_json::json!([8, 1, 1]));
}

const STORE: &str = "#version 450
#include \"k.glsl\"
layout(binding = 0) buffer B { int x; };
void main() { x = K * N; }\n";

#[test]
fn a_glsl_file_can_be_named_by_its_stage_alone() {
    let folder = Folder::new();
    let fragment = "#version 330\nin vec4 b; out vec4 color; void main() { color = b; }";
    folder.write("s/vertex.glsl", "#version 330\nout vec4 a, b; void main() { a = b = vec4(1); }");
    folder.write("s/geometry.glsl", "struct Ray { vec3 origin; };");
    folder.write("s/fragment.glsl", fragment);
    folder.write("s/lib/vertex.glsl", "struct Vertex { vec3 position; };");
    folder.write("s/skyShader.glsl", fragment);
    let messages = stderr(&folder.run("build s -o out --emit asm", 0));
    assert!(messages.contains("`s/skyShader.glsl` names no stage"), "{messages}");
    assert_eq!(messages.matches("warning[").count(), 1, "{messages}");
    for name in ["out/vertex.vert.spvasm", "out/fragment.frag.spvasm"] {
        assert!(String::from_utf8_lossy(&folder.read(name)).contains("Location 1"), "{name}");
    }
}

#[test]
fn assembly_shows_the_instructions_of_new_extensions() {
    let folder = Folder::new();
    let source = "#version 460
        #extension GL_EXT_descriptor_heap : require
        layout(descriptor_heap) buffer Cell { int value; } cells[];
        void main() { cells[1].value = 2; }";
    folder.write("heap.comp", source);
    let text = String::from_utf8(folder.run("build heap.comp --emit asm -o -", 0).stdout).unwrap();
    assert!(text.contains("OpUntypedVariableKHR") && text.ends_with("OpFunctionEnd\n"), "{text}");
}

#[test]
fn its_own_outputs_are_not_sources() {
    let folder = Folder::new();
    folder.write("my shaders/a.comp", STORE);
    folder.write("my shaders/k.glsl", "const int K = 2;");
    folder.write("my shaders/mesh.vert.spv", "stale");
    for _ in 0..2 {
        folder.run("build @ -D N=1 -o @/out", 0);
        assert_eq!(fs::read_dir(folder.path("my shaders/out")).unwrap().count(), 4);
    }
}

#[test]
fn a_module_is_an_input_that_only_its_own_name_overwrites() {
    let folder = Folder::new();
    folder.run("build @/mesh.fgt --stage vertex -O0 -o mesh.vert.spv", 0);
    let original = folder.read("mesh.vert.spv");
    let refused = folder.run("build mesh.vert.spv --debug none", 2);
    assert!(stderr(&refused).contains("would replace the input `mesh.vert.spv`"));
    assert_eq!(folder.read("mesh.vert.spv"), original);

    let reflected = folder.run("reflect mesh.vert.spv", 0);
    assert!(String::from_utf8_lossy(&reflected.stdout).contains("\"vertex\""));
    folder.run("build mesh.vert.spv --debug none -o mesh.vert.spv", 0);
    assert!(folder.read("mesh.vert.spv").len() < original.len());
}

#[test]
fn glsl_writes_one_stage_or_a_folder() {
    let folder = Folder::new();
    let run = |line| folder.command(line).output().unwrap();
    assert!(run("glsl @/mesh.fgt --version 300es -o out").status.success());
    assert!(folder.read("out/mesh.frag").starts_with(b"#version 300 es\n"));
    assert!(run("build @/mesh.fgt --stage vertex -o mesh.spv").status.success());
    let text = String::from_utf8(run("glsl mesh.spv --vulkan --flip-y").stdout).unwrap();
    assert!(
        text.starts_with("#version 460\n") && text.contains("gl_Position.y = -gl_Position.y;"),
        "{text}"
    );
    let json: serde_json::Value =
        serde_json::from_slice(&run("glsl @/mesh.fgt --version 100 --json").stdout).unwrap();
    assert_eq!((&json[1]["stage"], &json[1]["version"]), (&"fragment".into(), &"100es".into()));
    assert_eq!(run("glsl @/mesh.fgt --version 330").status.code(), Some(2));
    assert_eq!(run("glsl @/post/blur.fgt --entry x --version 330").status.code(), Some(1));
}

#[test]
fn builds_hlsl_by_its_name_its_pragma_or_the_flags() {
    let folder = Folder::new();
    let pixel =
        "Texture2D image : register(t1); float4 main() : SV_Target { return image.Load(0); }";
    folder.write("SkyPS.hlsl", pixel);
    folder.write("pragma.hlsl", &format!("#pragma shader_stage(fragment)\n{pixel}"));
    folder.write("plain.hlsl", pixel);
    folder.write("named.txt", &pixel.replace("main", "paint"));
    let expected = folder.expected("SkyPS.hlsl", &[("hlsl_shift", "t=16"), ("debug", "none")]);
    assert_ne!(expected, folder.expected("SkyPS.hlsl", &[("debug", "none")]));
    for input in [
        "SkyPS.hlsl",
        "pragma.hlsl",
        "plain.hlsl --stage frag",
        "named.txt --lang hlsl --entry paint",
    ] {
        folder.run(&format!("build {input} --hlsl-shift t=16 --debug none -o a.spv"), 0);
        assert_eq!([folder.read("a.spv")], expected[..], "{input}");
    }
    assert!(stderr(&folder.run("build plain.hlsl", 1)).contains("names no stage"));
}
