//! Runs jobs on OpenGL. The driver stays loaded, and each job has a context of its own, so that no
//! state passes from one to the next.

use std::collections::BTreeMap;
use std::ffi::c_void;
use std::sync::LazyLock;

use fgt_core::Stage;
use headless::glow::{self, HasContext, PixelUnpackData};
use headless::opengl::Context;

use crate::{
    Action, Dimension, Draw, Format, Image, Job, Memory, Missing, Module, Outputs, Pass, Place,
    Result, Sampler, Scalar, Topology, Usage,
};

type ClipControl = unsafe extern "system" fn(u32, u32);
type ClearTexImage = unsafe extern "system" fn(u32, i32, u32, u32, *const c_void);
type TexStorage3DMultisample = unsafe extern "system" fn(u32, i32, u32, i32, i32, i32, u8);
type TextureSubImage1D = unsafe extern "system" fn(u32, i32, i32, i32, u32, u32, *const u8);
type GetTextureImage = unsafe extern "system" fn(u32, i32, u32, u32, i32, *mut u8);

/// A context that is never closed keeps the driver loaded.
static DRIVER: LazyLock<std::result::Result<(), Missing>> = LazyLock::new(|| {
    Context::open()
        .map(std::mem::forget)
        .map_err(|error| Missing(format!("an OpenGL driver: {error}")))
});

pub fn open() -> Result<Context> {
    DRIVER.clone()?;
    Context::open()
}

pub fn execute(modules: &[Module], job: &Job) -> Result<Outputs> {
    let context = open()?;
    unsafe {
        let objects = Objects::new(&context, job)?.seen_from(&context)?;
        for (&place, (usage, _)) in &job.resources {
            objects.bind(place, *usage)?;
        }
        for pass in &job.passes {
            objects.launch(pass, modules)?;
        }
        objects.read()
    }
}

/// A job's resources in its context.
pub struct Objects<'a> {
    pub context: &'a Context,
    pub gl: &'a glow::Context,
    pub job: &'a Job,
    buffers: BTreeMap<Place, glow::Buffer>,
    textures: BTreeMap<Place, glow::Texture>,
}

#[expect(unsafe_op_in_unsafe_fn, reason = "nearly every line calls the driver")]
impl<'a> Objects<'a> {
    pub unsafe fn new(context: &'a Context, job: &'a Job) -> Result<Objects<'a>> {
        let (buffers, textures) = (BTreeMap::new(), BTreeMap::new());
        let mut objects = Objects { context, gl: &context.gl, job, buffers, textures };
        objects.create()?;
        Ok(objects)
    }

    /// The same objects in a context that shares them, which is readied for passes.
    pub unsafe fn seen_from(&self, context: &'a Context) -> Result<Objects<'a>> {
        let gl = &context.gl;
        if gl.version().is_embedded {
            context.function::<ClipControl>("glClipControlEXT")?(
                glow::LOWER_LEFT,
                glow::ZERO_TO_ONE,
            );
        } else {
            context.function::<ClipControl>("glClipControl")?(glow::LOWER_LEFT, glow::ZERO_TO_ONE);
            gl.enable(glow::PROGRAM_POINT_SIZE);
            gl.enable(glow::TEXTURE_CUBE_MAP_SEAMLESS);
        }
        gl.enable(glow::DEPTH_TEST);
        gl.bind_vertex_array(Some(gl.create_vertex_array()?));
        gl.bind_framebuffer(glow::FRAMEBUFFER, Some(gl.create_framebuffer()?));
        let (buffers, textures) = (self.buffers.clone(), self.textures.clone());
        Ok(Objects { context, gl, job: self.job, buffers, textures })
    }

    unsafe fn create(&mut self) -> Result {
        self.gl.pixel_store_i32(glow::PACK_ALIGNMENT, 1);
        self.gl.pixel_store_i32(glow::UNPACK_ALIGNMENT, 1);
        for (&place, (_, memory)) in &self.job.resources {
            match memory {
                Memory::Buffer(data) => {
                    _ = self.buffers.insert(place, self.context.buffer(&data.bytes)?)
                }
                Memory::Image(image) => _ = self.textures.insert(place, self.texture(image)?),
                _ => {}
            }
        }
        self.context.check()
    }

    unsafe fn texture(&self, image: &Image) -> Result<glow::Texture> {
        let (gl, target, internal) = (self.gl, target(image), image.format.opengl);
        let (layout, scalar) = (layout(image.format), image.format.opengl_scalar);
        let (levels, samples) = (image.levels as i32, image.samples as i32);
        let texture = gl.create_texture()?;
        gl.bind_texture(target, Some(texture));
        let [width, height, depth] = extent(image, 0);
        match target {
            glow::TEXTURE_1D => gl.tex_storage_1d(target, levels, internal, width),
            glow::TEXTURE_1D_ARRAY | glow::TEXTURE_2D | glow::TEXTURE_CUBE_MAP => {
                gl.tex_storage_2d(target, levels, internal, width, height)
            }
            glow::TEXTURE_2D_MULTISAMPLE => {
                gl.tex_storage_2d_multisample(target, samples, internal, width, height, true)
            }
            glow::TEXTURE_2D_MULTISAMPLE_ARRAY => {
                let store: TexStorage3DMultisample =
                    self.context.function("glTexStorage3DMultisample")?;
                store(target, samples, internal, width, height, depth, 1)
            }
            _ => gl.tex_storage_3d(target, levels, internal, width, height, depth),
        }
        let mut rest = image.texels.as_slice();
        for level in 0..levels {
            let [width, height, depth] = extent(image, level as u32);
            let Some(texels) = rest.split_off(..image.level_bytes(level as u32)) else {
                let clear: ClearTexImage = self.context.function("glClearTexImage")?;
                let value = [if image.format.is_depth() { 1.0f32 } else { 0.0 }; 4];
                clear(texture.0.get(), level, layout, scalar, value.as_ptr().cast());
                continue;
            };
            let data = PixelUnpackData::Slice(Some(texels));
            match target {
                glow::TEXTURE_1D => {
                    let write: TextureSubImage1D = self.context.function("glTextureSubImage1D")?;
                    write(texture.0.get(), level, 0, width, layout, scalar, texels.as_ptr())
                }
                glow::TEXTURE_1D_ARRAY | glow::TEXTURE_2D => gl.texture_sub_image_2d(
                    texture, level, 0, 0, width, height, layout, scalar, data,
                ),
                _ => gl.texture_sub_image_3d(
                    texture, level, 0, 0, 0, width, height, depth, layout, scalar, data,
                ),
            }
        }
        if samples == 1 {
            // An integer texture is incomplete under the default filters, even as a storage image.
            self.sample(target, Sampler::default());
        }
        Ok(texture)
    }

    /// Sets how the texture that is bound to `target` is sampled.
    unsafe fn sample(&self, target: u32, sampler: Sampler) {
        for (name, value) in sampling(sampler) {
            self.gl.tex_parameter_i32(target, name, value as i32);
        }
    }

    pub unsafe fn bind(&self, place: Place, usage: Usage) -> Result {
        let at = match place {
            Place::Binding(0, binding, element) => binding + element,
            Place::Binding(..) => return Err("OpenGL has only set 0".into()),
            Place::Attribute(location) => location,
            Place::Color(location) => glow::COLOR_ATTACHMENT0 + location,
            Place::Depth => glow::DEPTH_ATTACHMENT,
        };
        self.bind_at(place, usage, at)
    }

    /// `at` is a binding, a unit, a location or an attachment.
    pub unsafe fn bind_at(&self, place: Place, usage: Usage, at: u32) -> Result {
        let (gl, owner) = (self.gl, self.job.owner(place));
        let (buffer, texture) =
            (self.buffers.get(&owner).copied(), self.textures.get(&owner).copied());
        let bind_image = |texture, format: Format| {
            gl.bind_image_texture(at, texture, 0, true, 0, glow::READ_WRITE, format.opengl)
        };
        match (usage, self.job.image(place)) {
            (Usage::Storage, _) => gl.bind_buffer_base(glow::SHADER_STORAGE_BUFFER, at, buffer),
            (Usage::Uniform, _) => gl.bind_buffer_base(glow::UNIFORM_BUFFER, at, buffer),
            (Usage::Texels(format) | Usage::StorageTexels(format), _) => {
                let texture = Some(gl.create_texture()?);
                gl.active_texture(glow::TEXTURE0 + at);
                gl.bind_texture(glow::TEXTURE_BUFFER, texture);
                gl.tex_buffer(glow::TEXTURE_BUFFER, format.opengl, buffer);
                if let Usage::StorageTexels(_) = usage {
                    bind_image(texture, format);
                }
            }
            (Usage::PerVertex(format) | Usage::PerInstance(format), _) => {
                let (count, scalar) = (format.components as i32, format.opengl_scalar);
                gl.bind_buffer(glow::ARRAY_BUFFER, buffer);
                gl.enable_vertex_attrib_array(at);
                gl.vertex_attrib_divisor(at, matches!(usage, Usage::PerInstance(_)).into());
                match scalar {
                    glow::DOUBLE => gl.vertex_attrib_pointer_f64(at, count, scalar, 0, 0),
                    _ if format.is_integer() => {
                        gl.vertex_attrib_pointer_i32(at, count, scalar, 0, 0)
                    }
                    _ => gl.vertex_attrib_pointer_f32(at, count, scalar, true, 0, 0),
                }
            }
            (Usage::Texture(sampler), Some(image)) => {
                gl.active_texture(glow::TEXTURE0 + at);
                gl.bind_texture(target(image), texture);
                if image.samples == 1 {
                    self.sample(target(image), sampler);
                }
            }
            (Usage::Image, Some(image)) => bind_image(texture, image.format),
            (Usage::Attachment, Some(image)) => {
                gl.framebuffer_texture(glow::FRAMEBUFFER, at, texture, 0);
                gl.viewport(0, 0, image.size[0] as i32, image.size[1] as i32);
                if let Place::Color(_) = place {
                    gl.draw_buffers(&Vec::from_iter(glow::COLOR_ATTACHMENT0..=at));
                }
            }
            _ => return Err(format!("OpenGL cannot bind {usage:?} at {place:?}").into()),
        }
        self.context.check()
    }

    unsafe fn launch(&self, pass: &Pass, modules: &[Module]) -> Result {
        let gl = self.gl;
        let mut shaders = Vec::new();
        for at in super::select(modules, pass)? {
            let Module { stage, words, .. } = &modules[at];
            shaders.push(self.context.shader(
                shader_kind(*stage)?,
                words,
                &self.constants(words),
            )?);
        }
        gl.use_program(Some(self.context.program(&shaders)?));
        self.start(pass)
    }

    /// Runs a pass with the program that is in use.
    pub unsafe fn start(&self, pass: &Pass) -> Result {
        let gl = self.gl;
        match pass.action {
            Action::Compute([x, y, z]) => gl.dispatch_compute(x, y, z),
            Action::Draw(draw) => self.draw(&draw)?,
            Action::Trace(_) => return Err("OpenGL cannot trace rays".into()),
        }
        gl.memory_barrier(glow::ALL_BARRIER_BITS);
        gl.finish();
        self.context.check()
    }

    /// The job's specialization constants that the module has: OpenGL refuses any other.
    fn constants(&self, words: &[u32]) -> Vec<(u32, u32)> {
        const DECORATE: u32 = 4 << 16 | 71;
        const SPEC_ID: u32 = 1;
        let has = |id| words.windows(4).any(|it| (it[0], it[2], it[3]) == (DECORATE, SPEC_ID, id));
        let given = self.job.specialization.iter().filter(|(id, _)| has(**id));
        given.map(|(id, data)| (*id, u32::read(&data.bytes))).collect()
    }

    unsafe fn draw(&self, draw: &Draw) -> Result {
        let gl = self.gl;
        if !self.job.resources.values().any(|(usage, _)| matches!(usage, Usage::Attachment)) {
            let pixel = Some(gl.create_renderbuffer()?);
            gl.bind_renderbuffer(glow::RENDERBUFFER, pixel);
            gl.renderbuffer_storage(glow::RENDERBUFFER, glow::RGBA8, 1, 1);
            gl.framebuffer_renderbuffer(
                glow::FRAMEBUFFER,
                glow::COLOR_ATTACHMENT0,
                glow::RENDERBUFFER,
                pixel,
            );
            gl.viewport(0, 0, 1, 1);
        }
        for plane in 0..draw.clip_planes {
            gl.enable(glow::CLIP_DISTANCE0 + plane);
        }
        let mode = match draw.topology {
            Topology::Points => glow::POINTS,
            Topology::Lines => glow::LINES,
            Topology::LinesAdjacency => glow::LINES_ADJACENCY,
            Topology::Triangles => glow::TRIANGLES,
            Topology::TriangleStrip => glow::TRIANGLE_STRIP,
            Topology::TrianglesAdjacency => glow::TRIANGLES_ADJACENCY,
            Topology::Patches(size) => {
                gl.patch_parameter_i32(glow::PATCH_VERTICES, size as i32);
                glow::PATCHES
            }
        };
        let [first, count, instances] =
            [draw.first_vertex, draw.vertices, draw.instances].map(|it| it as i32);
        gl.draw_arrays_instanced_base_instance(mode, first, count, instances, draw.first_instance);
        Ok(())
    }

    pub unsafe fn read(&self) -> Result<Outputs> {
        let get_image: GetTextureImage = self.context.function("glGetTextureImage")?;
        let mut outputs = Outputs::default();
        for (&place, (_, memory)) in &self.job.resources {
            let mut bytes = Vec::new();
            match memory {
                Memory::Buffer(data) => {
                    bytes.resize(data.bytes.len(), 0);
                    self.gl.bind_buffer(glow::ARRAY_BUFFER, Some(self.buffers[&place]));
                    self.gl.get_buffer_sub_data(glow::ARRAY_BUFFER, 0, &mut bytes);
                }
                Memory::Image(image) if image.samples == 1 => {
                    let (name, format) = (self.textures[&place].0.get(), image.format);
                    for level in 0..image.levels {
                        let mut texels = vec![0; image.level_bytes(level)];
                        let (size, to) = (texels.len() as i32, texels.as_mut_ptr());
                        get_image(
                            name,
                            level as i32,
                            layout(format),
                            format.opengl_scalar,
                            size,
                            to,
                        );
                        bytes.extend(texels);
                    }
                }
                _ => continue,
            }
            outputs.0.insert(place, bytes);
        }
        self.context.check()?;
        Ok(outputs)
    }
}

/// The parameters of a texture or sampler object.
pub fn sampling(Sampler { linear, repeat, shadow }: Sampler) -> [(u32, u32); 7] {
    let wrap = if repeat { glow::REPEAT } else { glow::CLAMP_TO_EDGE };
    let (magnify, minify) = match linear {
        true => (glow::LINEAR, glow::LINEAR_MIPMAP_LINEAR),
        false => (glow::NEAREST, glow::NEAREST_MIPMAP_NEAREST),
    };
    [
        (glow::TEXTURE_MAG_FILTER, magnify),
        (glow::TEXTURE_MIN_FILTER, minify),
        (glow::TEXTURE_WRAP_S, wrap),
        (glow::TEXTURE_WRAP_T, wrap),
        (glow::TEXTURE_WRAP_R, wrap),
        (
            glow::TEXTURE_COMPARE_MODE,
            if shadow { glow::COMPARE_REF_TO_TEXTURE } else { glow::NONE },
        ),
        (glow::TEXTURE_COMPARE_FUNC, glow::LESS),
    ]
}

pub fn shader_kind(stage: Stage) -> Result<u32> {
    Ok(match stage {
        Stage::Vertex => glow::VERTEX_SHADER,
        Stage::TessControl => glow::TESS_CONTROL_SHADER,
        Stage::TessEvaluation => glow::TESS_EVALUATION_SHADER,
        Stage::Geometry => glow::GEOMETRY_SHADER,
        Stage::Fragment => glow::FRAGMENT_SHADER,
        Stage::Compute => glow::COMPUTE_SHADER,
        _ => return Err(format!("OpenGL has no {} stage", stage.name()).into()),
    })
}

fn target(image: &Image) -> u32 {
    match (image.dimension, image.layers.is_some(), image.samples > 1) {
        (Dimension::D1, false, _) => glow::TEXTURE_1D,
        (Dimension::D1, true, _) => glow::TEXTURE_1D_ARRAY,
        (Dimension::D2, false, false) => glow::TEXTURE_2D,
        (Dimension::D2, true, false) => glow::TEXTURE_2D_ARRAY,
        (Dimension::D2, false, true) => glow::TEXTURE_2D_MULTISAMPLE,
        (Dimension::D2, true, true) => glow::TEXTURE_2D_MULTISAMPLE_ARRAY,
        (Dimension::D3, ..) => glow::TEXTURE_3D,
        (Dimension::Cube, false, _) => glow::TEXTURE_CUBE_MAP,
        (Dimension::Cube, true, _) => glow::TEXTURE_CUBE_MAP_ARRAY,
    }
}

/// The size of a level, with the layers along the first axis that the image does not use.
fn extent(image: &Image, level: u32) -> [i32; 3] {
    let mut size = image.level_size(level);
    size[if image.dimension == Dimension::D1 { 1 } else { 2 }] *= image.faces();
    size.map(|side| side as i32)
}

/// Which components a texel has in our memory.
fn layout(format: Format) -> u32 {
    use glow::{RED, RED_INTEGER, RG, RG_INTEGER, RGB, RGB_INTEGER, RGBA, RGBA_INTEGER};
    let by_count = match format.is_integer() {
        _ if format.is_depth() => return glow::DEPTH_COMPONENT,
        true => [RED_INTEGER, RG_INTEGER, RGB_INTEGER, RGBA_INTEGER],
        false => [RED, RG, RGB, RGBA],
    };
    by_count[format.components as usize - 1]
}
