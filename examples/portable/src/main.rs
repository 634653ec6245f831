//! Draws one shader on OpenGL 3.3, above, and on OpenGL ES 3, below: `cargo run -p portable [PNG]`.
//!
//! Neither loads SPIR-V. The build script writes the GLSL for the first, and the macro for the second.

use headless::glow::{self, HasContext};
use headless::opengl::{Api, Context};

fgt_macro::include_shaders!();
fgt_macro::fgt_module! {
    mod es { "shaders/rings.fgt", glsl = "300es", glsl_only }
}

/// One stage alone is an expression.
const ES_VERTEX: &str = fgt_macro::fgt_shader!("shaders/rings.fgt", stage = vertex, glsl = "300es");

const SIDE: i32 = 256;
const CORNERS: [f32; 6] = [-1.0, -1.0, 3.0, -1.0, -1.0, 3.0];

fn main() -> headless::Result {
    use shaders::rings as desktop;
    let style = desktop::Style::new([1.0, 0.8, 0.0], 4, [0.0, 0.4, 1.0]).to_bytes();
    let above = draw(
        &Context::with(Api::Desktop, [3, 3], None)?,
        [desktop::VERTEX_GLSL, desktop::FRAGMENT_GLSL],
        desktop::FRAGMENT_GLSL_BLOCKS[0],
        &style,
    )?;
    let below = draw(
        &Context::with(Api::Es, [3, 0], None)?,
        [ES_VERTEX, es::FRAGMENT_GLSL],
        es::FRAGMENT_GLSL_BLOCKS[0],
        &style,
    )?;
    headless::save_png("portable.png", [SIDE as u32, 2 * SIDE as u32], &[above, below].concat())
}

fn draw(
    context: &Context,
    [vertex, fragment]: [&str; 2],
    (block, binding): (&str, u32),
    style: &[u8],
) -> headless::Result<Vec<u8>> {
    let gl = &context.gl;
    let mut pixels = vec![0; (SIDE * SIDE * 4) as usize];
    let vertex = context.text_shader(glow::VERTEX_SHADER, vertex)?;
    let program =
        context.program(&[vertex, context.text_shader(glow::FRAGMENT_SHADER, fragment)?])?;
    unsafe {
        gl.use_program(Some(program));
        // These versions cannot say a binding in the text, so the host finds the block by its name.
        let index = gl.get_uniform_block_index(program, block).ok_or("the block is missing")?;
        gl.uniform_block_binding(program, index, binding);
        gl.bind_buffer_base(glow::UNIFORM_BUFFER, binding, Some(context.buffer(style)?));

        gl.bind_vertex_array(Some(gl.create_vertex_array()?));
        context.buffer(&headless::bytes(&CORNERS))?;
        gl.vertex_attrib_pointer_f32(0, 2, glow::FLOAT, false, 0, 0);
        gl.enable_vertex_attrib_array(0);

        let target = Some(gl.create_renderbuffer()?);
        gl.bind_renderbuffer(glow::RENDERBUFFER, target);
        gl.renderbuffer_storage(glow::RENDERBUFFER, glow::RGBA8, SIDE, SIDE);
        gl.bind_framebuffer(glow::FRAMEBUFFER, Some(gl.create_framebuffer()?));
        gl.framebuffer_renderbuffer(
            glow::FRAMEBUFFER,
            glow::COLOR_ATTACHMENT0,
            glow::RENDERBUFFER,
            target,
        );
        gl.viewport(0, 0, SIDE, SIDE);

        gl.draw_arrays(glow::TRIANGLES, 0, 3);
        let destination = glow::PixelPackData::Slice(Some(&mut pixels));
        gl.read_pixels(0, 0, SIDE, SIDE, glow::RGBA, glow::UNSIGNED_BYTE, destination);
    }
    context.check()?;
    Ok(pixels)
}
