//! Draws a triangle with FunGT's shaders on OpenGL: `cargo run -p triangle-opengl [PNG]`.

use headless::glow::{self, HasContext};
use headless::opengl::Context;

fgt_macro::include_shaders!();

const SIDE: i32 = 256;
/// In OpenGL, y points up.
const CORNERS: [[f32; 4]; 3] =
    [[0.0, 0.8, 0.0, 1.0], [-0.8, -0.8, 0.0, 1.0], [0.8, -0.8, 0.0, 1.0]];
const TINT: [f32; 4] = [0.2, 0.6, 1.0, 1.0];

fn main() -> headless::Result {
    let context = Context::open()?;
    let gl = &context.gl;
    let mut pixels = vec![0; (SIDE * SIDE * 4) as usize];
    unsafe {
        let vertex = context.shader(glow::VERTEX_SHADER, shaders::triangle::VERTEX, &[])?;
        let fragment = context.shader(glow::FRAGMENT_SHADER, shaders::triangle::FRAGMENT, &[])?;
        gl.use_program(Some(context.program(&[vertex, fragment])?));

        // SPIR-V has no names to look up: bindings and locations are the shader's numbers.
        let tint = context.buffer(&headless::bytes(&TINT))?;
        gl.bind_buffer_base(glow::UNIFORM_BUFFER, 0, Some(tint));
        let corners = context.buffer(&headless::bytes(CORNERS.as_flattened()))?;
        gl.bind_vertex_array(Some(gl.create_vertex_array()?));
        gl.bind_buffer(glow::ARRAY_BUFFER, Some(corners));
        gl.vertex_attrib_pointer_f32(0, 4, glow::FLOAT, false, 0, 0);
        gl.enable_vertex_attrib_array(0);

        let target = gl.create_named_texture(glow::TEXTURE_2D)?;
        gl.texture_storage_2d(target, 1, glow::RGBA8, SIDE, SIDE);
        gl.bind_framebuffer(glow::FRAMEBUFFER, Some(gl.create_framebuffer()?));
        gl.framebuffer_texture(glow::FRAMEBUFFER, glow::COLOR_ATTACHMENT0, Some(target), 0);
        gl.viewport(0, 0, SIDE, SIDE);

        gl.clear(glow::COLOR_BUFFER_BIT);
        gl.draw_arrays(glow::TRIANGLES, 0, 3);
        let destination = glow::PixelPackData::Slice(Some(&mut pixels));
        gl.read_pixels(0, 0, SIDE, SIDE, glow::RGBA, glow::UNSIGNED_BYTE, destination);
    }
    context.check()?;
    let top_first: Vec<_> = pixels.rchunks(SIDE as usize * 4).collect();
    headless::save_png("triangle-opengl.png", [SIDE as u32; 2], &top_first.concat())
}
