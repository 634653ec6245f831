//! An OpenGL or OpenGL ES context on surfaceless EGL, and the calls that load SPIR-V or GLSL into it.

use std::ffi::{c_char, c_void};

use glow::HasContext;
use khronos_egl as egl;

use crate::Result;

const PLATFORM_SURFACELESS_MESA: egl::Enum = 0x31DD;

// glow has neither of the calls of GL_ARB_gl_spirv.
type ShaderBinary = unsafe extern "system" fn(i32, *const u32, u32, *const c_void, i32);
type SpecializeShader = unsafe extern "system" fn(u32, *const c_char, u32, *const u32, *const u32);

/// Which OpenGL.
#[derive(Clone, Copy)]
pub enum Api {
    /// The core profile.
    Desktop,
    /// OpenGL ES.
    Es,
}

/// A core context that is current on the thread that opened it. Its objects die with it.
pub struct Context {
    /// The OpenGL functions.
    pub gl: glow::Context,
    egl: egl::DynamicInstance<egl::EGL1_5>,
    display: egl::Display,
    context: egl::Context,
}

impl Context {
    /// Fails if this machine has no driver that loads SPIR-V.
    pub fn open() -> Result<Context> {
        let context = Context::with(Api::Desktop, [4, 5], None)?;
        if !context.gl.supported_extensions().contains("GL_ARB_gl_spirv") {
            return Err("the OpenGL driver lacks GL_ARB_gl_spirv".into());
        }
        Ok(context)
    }

    /// Opens a context of at least this version. It sees the buffers and textures of `shared`.
    pub fn with(api: Api, [major, minor]: [i32; 2], shared: Option<&Context>) -> Result<Context> {
        let egl = unsafe { egl::DynamicInstance::<egl::EGL1_5>::load_required() }?;
        let (platform, no_attributes) = (PLATFORM_SURFACELESS_MESA, [egl::ATTRIB_NONE]);
        let display =
            unsafe { egl.get_platform_display(platform, egl::DEFAULT_DISPLAY, &no_attributes) }?;
        egl.initialize(display)?;
        let (api, kind) = match api {
            Api::Desktop => (egl::OPENGL_API, egl::OPENGL_BIT),
            Api::Es => (egl::OPENGL_ES_API, egl::OPENGL_ES3_BIT),
        };
        egl.bind_api(api)?;
        let wanted = [egl::SURFACE_TYPE, egl::PBUFFER_BIT, egl::RENDERABLE_TYPE, kind, egl::NONE];
        let config = egl.choose_first_config(display, &wanted)?.ok_or("EGL offers no OpenGL")?;
        let version =
            [egl::CONTEXT_MAJOR_VERSION, major, egl::CONTEXT_MINOR_VERSION, minor, egl::NONE];
        let context = egl.create_context(display, config, shared.map(|it| it.context), &version)?;
        egl.make_current(display, None, None, Some(context))?;
        let address = |name: &str| egl.get_proc_address(name).map_or(std::ptr::null(), |f| f as _);
        let gl = unsafe { glow::Context::from_loader_function(address) };
        let context = Context { gl, egl, display, context };
        unsafe { context.gl.enable(glow::DEBUG_OUTPUT) };
        Ok(context)
    }

    /// Makes it current again, after another was opened on its thread.
    pub fn make_current(&self) -> Result {
        Ok(self.egl.make_current(self.display, None, None, Some(self.context))?)
    }

    /// Compiles GLSL as a shader of `kind`, such as `glow::VERTEX_SHADER`.
    pub fn text_shader(&self, kind: u32, text: &str) -> Result<glow::Shader> {
        unsafe {
            let shader = self.gl.create_shader(kind)?;
            self.gl.shader_source(shader, text);
            self.gl.compile_shader(shader);
            if !self.gl.get_shader_compile_status(shader) {
                return Err(self.gl.get_shader_info_log(shader).into());
            }
            Ok(shader)
        }
    }

    /// Loads a function that glow lacks.
    ///
    /// # Safety
    ///
    /// `F` must be its pointer type.
    pub unsafe fn function<F>(&self, name: &str) -> Result<F> {
        let address = self.egl.get_proc_address(name).ok_or(format!("the driver lacks {name}"))?;
        Ok(unsafe { std::mem::transmute_copy(&address) })
    }

    /// Loads a module as a shader of `kind`, such as `glow::VERTEX_SHADER`. `constants` are the ids
    /// and bits of specialization constants.
    ///
    /// # Safety
    ///
    /// The module must be valid for OpenGL.
    pub unsafe fn shader(
        &self,
        kind: u32,
        words: &[u32],
        constants: &[(u32, u32)],
    ) -> Result<glow::Shader> {
        let (ids, values): (Vec<u32>, Vec<u32>) = constants.iter().copied().unzip();
        unsafe {
            let load: ShaderBinary = self.function("glShaderBinary")?;
            let specialize: SpecializeShader = self.function("glSpecializeShaderARB")?;
            let shader = self.gl.create_shader(kind)?;
            let (name, format) = (shader.0.get(), glow::SHADER_BINARY_FORMAT_SPIR_V);
            load(1, &name, format, words.as_ptr().cast(), size_of_val(words) as i32);
            specialize(name, c"main".as_ptr(), ids.len() as u32, ids.as_ptr(), values.as_ptr());
            self.check()?;
            if !self.gl.get_shader_compile_status(shader) {
                return Err(self.gl.get_shader_info_log(shader).into());
            }
            Ok(shader)
        }
    }

    /// Links shaders into a program, which takes them over.
    pub fn program(&self, shaders: &[glow::Shader]) -> Result<glow::Program> {
        let gl = &self.gl;
        unsafe {
            let program = gl.create_program()?;
            for &shader in shaders {
                gl.attach_shader(program, shader);
                gl.delete_shader(shader);
            }
            gl.link_program(program);
            if !gl.get_program_link_status(program) {
                return Err(format!("link failed: {}", gl.get_program_info_log(program)).into());
            }
            Ok(program)
        }
    }

    /// Makes a buffer that holds `bytes`, and leaves it bound to `GL_ARRAY_BUFFER`.
    pub fn buffer(&self, bytes: &[u8]) -> Result<glow::Buffer> {
        unsafe {
            let buffer = self.gl.create_buffer()?;
            self.gl.bind_buffer(glow::ARRAY_BUFFER, Some(buffer));
            self.gl.buffer_data_u8_slice(glow::ARRAY_BUFFER, bytes, glow::DYNAMIC_COPY);
            Ok(buffer)
        }
    }

    /// Fails with the driver's messages if a call since the last check was wrong.
    pub fn check(&self) -> Result {
        let (error, log) = unsafe { (self.gl.get_error(), self.gl.get_debug_message_log(16)) };
        if error == glow::NO_ERROR {
            return Ok(());
        }
        Err(format!("OpenGL error {error:#x}: {log:#?}").into())
    }
}

impl Drop for Context {
    fn drop(&mut self) {
        let _ = self.egl.make_current(self.display, None, None, None);
        let _ = self.egl.destroy_context(self.display, self.context);
    }
}
