//! Reloads a shader while it runs: `cargo run -p hot-reload [PNG]`.
//!
//! With no window and no one at the keyboard, it edits an imported file itself, and draws a frame after
//! each edit. The picture has the frames from top to bottom.

use std::time::Duration;

use fgt_core::{Change, Compilation, HotReload, Options};
use headless::ash::vk;
use headless::vulkan::{Attachments, Gpu, Graphics, ImageInfo};

const FRAME: [u32; 2] = [384, 96];

const SHADER: &str = r#"
    import "paint.fgt"
    vertex_shader {
        out uv location(0) : vec2
        uv = vec2((gl_vertex_index << 1) & 2, gl_vertex_index & 2)
        gl_position = vec4(uv * 2.0 - 1.0, 0.0, 1.0)
    }
    fragment_shader {
        in uv
        out color location(0) : vec4
        color = vec4(paint(uv), 1.0)
    }"#;

/// paint.fgt at first, and after each edit. The third has a mistake.
const VERSIONS: [&str; 4] = [
    "fn paint(uv: vec2) -> vec3 { return vec3(1.0, uv.x, 0.0) }",
    "fn paint(uv: vec2) -> vec3 { return vec3(0.0, uv.x, 1.0) }",
    "fn paint(uv: vec2) -> vec3 { return vec2(uv.x, 1.0) }",
    "fn paint(uv: vec2) -> vec3 { return vec3(0.0, 1.0, 0.0) * step(0.25, fract(uv.x * 12.0)) }",
];

fn main() -> headless::Result {
    let folder = tempfile::tempdir()?;
    std::fs::write(folder.path().join("screen.fgt"), SHADER)?;
    std::fs::write(folder.path().join("paint.fgt"), VERSIONS[0])?;

    let gpu = Gpu::open()?;
    let mut shaders = HotReload::new(folder.path())?;
    let screen = shaders.add("screen.fgt", &Options::default());
    let mut picture = draw(&gpu, shaders.get(screen).map_err(Clone::clone)?)?;

    for version in &VERSIONS[1..] {
        std::fs::write(folder.path().join("paint.fgt"), version)?;
        // A program with a window would call `poll` in each frame instead.
        for (_, change) in shaders.wait(Duration::from_secs(10))? {
            match change {
                Change::First | Change::Fits => println!("reloaded"),
                Change::NewInterface(misfit) => {
                    println!("the pipeline layout must change: {misfit}")
                }
                Change::Failed(failure) => println!("keeping the last good shader:\n{failure}"),
            }
        }
        picture.extend(draw(&gpu, shaders.get(screen).map_err(Clone::clone)?)?);
    }
    headless::save_png("hot-reload.png", [FRAME[0], FRAME[1] * VERSIONS.len() as u32], &picture)
}

fn draw(gpu: &Gpu, compiled: &Compilation) -> headless::Result<Vec<u8>> {
    let scope = unsafe { gpu.scope() };
    let stages = [
        scope.shader(vk::ShaderStageFlags::VERTEX, &compiled.shaders[0].words)?,
        scope.shader(vk::ShaderStageFlags::FRAGMENT, &compiled.shaders[1].words)?,
    ];
    let layout = scope.layout(&[], &[])?;
    let target =
        scope.image(ImageInfo::rgba8(FRAME, vk::ImageUsageFlags::COLOR_ATTACHMENT), &[])?;
    let framebuffer =
        scope.framebuffer(&Attachments { colors: &[target], ..Default::default() })?;
    let pipeline = scope.graphics_pipeline(&layout, &framebuffer, &Graphics::triangles(&stages))?;
    scope.render(&framebuffer, |commands| {
        scope.bind(commands, vk::PipelineBindPoint::GRAPHICS, pipeline, &layout);
        unsafe { gpu.device.cmd_draw(commands, 3, 1, 0, 0) };
    })?;
    scope.read_image(&target)
}
