//! `fgt render`, `fgt explain` and `fgt completions`, as a user runs them.

use std::path::Path;
use std::process::{Command, Output};

use tempfile::TempDir;

fn fgt(folder: &Path, arguments: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_fgt"));
    command.current_dir(folder).args(arguments.split(' '));
    command
}

fn stderr(output: &Output) -> String {
    String::from_utf8_lossy(&output.stderr).into_owned()
}

/// Renders `source` two pixels wide and one high, or gives `None` if this machine has no driver.
fn render(folder: &TempDir, source: &str, arguments: &str) -> Option<Vec<u8>> {
    std::fs::write(folder.path().join("a.fgt"), source).unwrap();
    let output = fgt(folder.path(), format!("render a.fgt -o a.png --size 2x1 {arguments}").trim())
        .output()
        .unwrap();
    let is_required =
        ["CI", "FGT_REQUIRE_TOOLS"].iter().any(|name| std::env::var_os(name).is_some());
    if stderr(&output).contains("cannot start Vulkan") && !is_required {
        // Past the test runner's capture, so that it is seen.
        let _ = std::io::Write::write_all(
            &mut std::io::stderr(),
            b"skipped a test of `fgt render` for lack of Vulkan\n",
        );
        return None;
    }
    assert!(output.status.success() && output.stderr.is_empty(), "{}", stderr(&output));
    let file = std::io::Cursor::new(std::fs::read(folder.path().join("a.png")).unwrap());
    let mut pixels = vec![0; 8];
    png::Decoder::new(file).read_info().unwrap().next_frame(&mut pixels).unwrap();
    Some(pixels)
}

#[test]
fn a_fragment_shader_gets_a_triangle_and_its_values() {
    let source = "struct Light { on: bool, color: vec3 }
        struct Scene { turn: mat2, resolution: uvec2, lights: [Light; 2] }
        uniform scene set(1) binding(3) : Scene
        push_constant alpha offset(16) : f32
        fragment_shader {
            in uv location(2) : vec2
            out color location(0) : vec4
            let light = scene.lights[1]
            color = vec4((scene.turn * uv).x * 0.8, f32(scene.resolution.x) * 0.1, light.color.z * f32(light.on), alpha)
        }";
    let arguments = "--set alpha=0.6 --set lights[1].color=0,0,0.4 --set scene.lights[1].on=true";
    let Some(pixels) = render(&TempDir::new().unwrap(), source, arguments) else { return };
    assert_eq!(pixels, [51, 51, 102, 153, 153, 51, 102, 153]);
}

#[test]
fn a_picture_goes_through_a_compute_shader_and_a_vertex_stage_of_its_own() {
    let folder = TempDir::new().unwrap();
    std::fs::write(
        folder.path().join("in.png"),
        headless::encode_png([2, 1], &[10, 20, 30, 255, 40, 50, 60, 255]).unwrap(),
    )
    .unwrap();
    let compute = "uniform source binding(0) : sampler2D
        uniform picture binding(1) rgba16f : image2D
        compute_shader workgroup_size(1) {
            let x = i32(gl_global_invocation_id.x)
            image_store(picture, ivec2(x, 0), texel_fetch(source, ivec2(1 - x, 0), 0).bgra)
        }";
    let Some(pixels) = render(&folder, compute, "--texture source=in.png") else { return };
    assert_eq!(pixels, [60, 50, 40, 255, 30, 20, 10, 255]);

    let own =
        "vertex_shader { in corner location(0) : vec4  gl_position = corner + vec4(1, 0, 0, 0) }
        fragment_shader { out color location(0) : vec4  color = vec4(1) }";
    assert_eq!(render(&folder, own, "").unwrap(), [0, 0, 0, 0, 255, 255, 255, 255]);
}

#[test]
fn mistakes_say_what_to_do() {
    let folder = TempDir::new().unwrap();
    let source = "uniform tint binding(0) : vec4  fragment_shader { out color location(0) : vec4  color = tint }";
    std::fs::write(folder.path().join("a.fgt"), source).unwrap();
    for (arguments, status, words) in [
        ("--set tnit=1", 2, "it has `tint`"),
        ("--set tint=1", 2, "takes 4 values, not 1"),
        ("--set tint=1,1,1,x", 2, "holds `f32`, and `x` is not one"),
        ("--set tint=vec4(1)", 2, "plain numbers"),
        ("--set tint.x=1", 2, "`tint` is set as a whole"),
        ("-D tint=1", 2, "`--set tint=1`"),
        ("--tint 1", 2, "`--set time=1.5`"),
        ("--sise 1", 2, "'--size'"),
        ("--width 1", 2, "`--size 640x480`"),
        ("--stage vertex", 2, "this file has `fragment_shader`"),
        ("--texture tint=a.png", 2, "no texture or image called `tint`"),
        ("--size 0x0", 2, "640x480"),
        ("--size 1x1", 1, "mesa-vulkan-drivers"),
    ] {
        let mut command = fgt(folder.path(), &format!("render a.fgt -o a.png {arguments}"));
        let output = command.env("VK_DRIVER_FILES", "none.json").output().unwrap();
        assert!(
            output.status.code() == Some(status) && stderr(&output).contains(words),
            "{arguments}: {}",
            stderr(&output)
        );
        assert!(!folder.path().join("a.png").exists());
    }
}

#[test]
fn the_picture_is_the_first_output_and_what_it_lacks_is_opaque_black() {
    let source = "fragment_shader {
        out color location(0) : vec2  out id location(1) : u32
        color = vec2(0.2, 0.4)  id = 7
    }";
    let Some(pixels) = render(&TempDir::new().unwrap(), source, "") else { return };
    assert_eq!(pixels, [51, 102, 0, 255, 51, 102, 0, 255]);
}

#[test]
fn a_compute_shader_can_change_its_picture_in_place() {
    let folder = TempDir::new().unwrap();
    let picture = headless::encode_png([1, 2], &[1, 2, 3, 4, 5, 6, 7, 8]).unwrap();
    std::fs::write(folder.path().join("in.png"), picture).unwrap();
    let source = "uniform blank binding(0) rgba8 readonly : image2D
        uniform photo binding(1) rgba8 : image2D
        compute_shader workgroup_size(1) {
            let at = ivec2(gl_global_invocation_id.xy)
            image_store(photo, at, image_load(photo, at).abgr + image_load(blank, ivec2(0)))
        }";
    let Some(pixels) = render(&folder, source, "--texture photo=in.png") else { return };
    assert_eq!(pixels, [4, 3, 2, 1, 8, 7, 6, 5]);
}

#[test]
fn what_cannot_be_drawn_is_refused() {
    let folder = TempDir::new().unwrap();
    let drawing = |declaration: &str, value: &str| {
        format!("{declaration} fragment_shader {{ out color location(0)  color = {value} }}")
    };
    for (source, arguments, words) in [
        (drawing("push_constant p : Ptr<vec4>", "p[0]"), "a.png", "buffer addresses"),
        (drawing("buffer b binding(0) : [[vec4; 999]]", "b[0][0]"), "a.png", "smaller `--size`"),
        (drawing("", "uvec4(1)"), "a.png", "must hold floats"),
        (drawing("", "vec4(1)"), "a.jpg", "not a `.jpg` file"),
        (drawing("uniform t binding(0) : sampler2D", "1.0"), "a.png --set t=1", "--texture t="),
        ("fragment_shader {}".into(), "a.png", "location 0"),
        ("const K = 1".into(), "a.png", "no fragment or compute shader"),
    ] {
        std::fs::write(folder.path().join("a.fgt"), &source).unwrap();
        let output = fgt(folder.path(), &format!("render a.fgt -o {arguments}")).output().unwrap();
        assert!(stderr(&output).contains(words), "{source}: {}", stderr(&output));
        assert_eq!(std::fs::read_dir(&folder).unwrap().count(), 1);
    }
}

#[test]
fn a_device_knows_its_features_by_their_names_in_vulkan() {
    let Some(_) =
        render(&TempDir::new().unwrap(), "fragment_shader { out c location(0)  c = 1.0 }", "")
    else {
        return;
    };
    let gpu = headless::vulkan::Gpu::open().unwrap();
    // Vulkan 1.3 requires the first two.
    for (name, is_there) in
        [("robustBufferAccess", true), ("maintenance4", true), ("BufferAccess", false)]
    {
        assert_eq!(gpu.require_feature(name).is_ok(), is_there, "{name}");
    }
}

#[test]
fn explain_and_completions_print() {
    let printed = |arguments| {
        String::from_utf8(fgt(".".as_ref(), arguments).output().unwrap().stdout).unwrap()
    };
    assert!(printed("explain F0307").contains("1.0 / 2"));
    assert!(printed("explain").lines().any(|line| line.starts_with("F0101: ")));
    assert_eq!(fgt(".".as_ref(), "explain F9999").output().unwrap().status.code(), Some(2));
    assert!(printed("completions bash").contains("--texture"));
}
