//! Runs jobs on OpenGL and OpenGL ES from generated GLSL, binding all by its reflection as a host must.
//!
//! A desktop context makes and reads the resources. For ES, a context that shares them does the rest.

use fgt_core::reflect::{Glsl, GlslKind, GlslResource, GlslUniform, Scalar as Kind};
use fgt_core::{GlslVersion, Stage};
use headless::glow::{self, HasContext};
use headless::opengl::{Api, Context};

use super::opengl::{Objects, open, sampling, shader_kind};
use crate::{Action, Job, Memory, Module, Outputs, Pass, Place, Result, Sampler, Scalar, Usage};

/// Gives `None` if the driver lacks an extension that the text asks for.
pub fn execute(modules: &[Module], job: &Job, version: GlslVersion) -> Result<Option<Outputs>> {
    let desktop = open()?;
    let made = unsafe { Objects::new(&desktop, job) }?;
    unsafe { desktop.gl.finish() };
    let es = version.is_es().then(|| Context::with(Api::Es, [3, 2], Some(&desktop))).transpose()?;
    let context = es.as_ref().unwrap_or(&desktop);
    let texts = modules.iter().flat_map(|module| &module.glsl).flat_map(|glsl| glsl.text.lines());
    let mut needed = texts.filter_map(|line| line.strip_prefix("#extension ")?.split(' ').next());
    // These two are part of the driver's own version, so it does not list them.
    let is_core =
        |name| ["GL_OES_standard_derivatives", "GL_EXT_shader_texture_lod"].contains(&name);
    if !needed.all(|name| is_core(name) || context.gl.supported_extensions().contains(name)) {
        return Ok(None);
    }
    unsafe {
        let objects = made.seen_from(context)?;
        for (&place, &(usage, _)) in &job.resources {
            if !matches!(place, Place::Binding(..)) {
                objects.bind(place, usage)?;
            }
        }
        for pass in &job.passes {
            let used = super::select(modules, pass)?.into_iter().map(|at| &modules[at]);
            let stages: Vec<_> =
                used.filter_map(|it| Some((it.stage, it.glsl.as_ref()?))).collect();
            let program = link(context, job, &stages)?;
            for resource in stages.iter().flat_map(|stage| &stage.1.resources) {
                set(&objects, program, resource, pass, version)?;
            }
            objects.start(pass)?;
        }
        desktop.make_current()?;
        made.read().map(Some)
    }
}

/// The text, with a `#define` for each specialization constant that the job gives.
fn specialized(glsl: &Glsl, job: &Job) -> String {
    let (version, rest) = glsl.text.split_once('\n').unwrap_or_default();
    let mut defines = String::new();
    for (id, name) in &glsl.constants {
        let Some(data) = job.specialization.get(id) else { continue };
        let before = glsl.text.split(&format!("({name})")).next().unwrap_or("");
        let value = match before.rsplit(' ').next().unwrap_or("") {
            "float" => format!("{:?}", f32::read(&data.bytes)),
            "double" => format!("{:?}lf", f64::read(&data.bytes)),
            "int64_t" | "uint64_t" => format!("{}ul", u64::read(&data.bytes)),
            "uint" => format!("{}u", u32::read(&data.bytes)),
            _ => i32::read(&data.bytes).to_string(),
        };
        defines += &format!("#define {name} {value}\n");
    }
    format!("{version}\n{defines}{rest}")
}

#[expect(unsafe_op_in_unsafe_fn, reason = "nearly every line calls the driver")]
unsafe fn link(context: &Context, job: &Job, stages: &[(Stage, &Glsl)]) -> Result<glow::Program> {
    let (gl, program) = (&context.gl, context.gl.create_program()?);
    for &(stage, glsl) in stages {
        gl.attach_shader(
            program,
            context.text_shader(shader_kind(stage)?, &specialized(glsl, job))?,
        );
        if glsl.version.number() >= 300 {
            continue;
        }
        for input in glsl.inputs.iter().filter(|_| stage == Stage::Vertex) {
            gl.bind_attrib_location(program, input.location, &input.name);
        }
        for output in
            glsl.outputs.iter().filter(|it| stage == Stage::Fragment && !it.name.starts_with("gl_"))
        {
            gl.bind_frag_data_location(program, output.location, &output.name);
        }
    }
    gl.link_program(program);
    if !gl.get_program_link_status(program) {
        return Err(format!("link failed: {}", gl.get_program_info_log(program)).into());
    }
    gl.use_program(Some(program));
    Ok(program)
}

#[expect(unsafe_op_in_unsafe_fn, reason = "nearly every line calls the driver")]
unsafe fn set(
    objects: &Objects,
    program: glow::Program,
    resource: &GlslResource,
    pass: &Pass,
    version: GlslVersion,
) -> Result {
    let (gl, job) = (objects.gl, objects.job);
    if let (GlslKind::BaseInstance, Action::Draw(draw)) = (resource.kind, pass.action) {
        let location = gl.get_uniform_location(program, &resource.name);
        gl.uniform_1_i32(location.as_ref(), draw.first_instance as i32);
    }
    // As on Vulkan, the first vertex of a draw without indices is its base.
    if let (GlslKind::BaseVertex, Action::Draw(draw)) = (resource.kind, pass.action) {
        let location = gl.get_uniform_location(program, &resource.name);
        gl.uniform_1_i32(location.as_ref(), draw.first_vertex as i32);
    }
    for uniform in &resource.uniforms {
        let place =
            resource.source_binding.map(|(set, at)| Place::Binding(set, at, uniform.element));
        match place.map(|place| job.resources.get(&job.owner(place))) {
            None => upload(gl, program, uniform, &job.push_constants.bytes),
            Some(Some((_, Memory::Buffer(data)))) => upload(gl, program, uniform, &data.bytes),
            _ => {}
        }
    }
    let (Some(first), Some((set, binding))) = (resource.binding, resource.source_binding) else {
        return objects.context.check();
    };
    for element in 0..resource.count.unwrap_or(1) {
        let (place, at) = (Place::Binding(set, binding, element), first + element);
        let Some(&(mut usage, _)) = job.resources.get(&place) else { continue };
        let own = resource
            .sampler
            .map(|(set, binding, own)| Place::Binding(set, binding, own.unwrap_or(element)));
        if let Usage::SeparateTexture | Usage::Subpass = usage {
            usage = Usage::Texture(Sampler::default());
        }
        objects.bind_at(place, usage, at)?;
        if let Some((Usage::Sampler(wanted) | Usage::Texture(wanted), _)) =
            own.and_then(|own| job.resources.get(&own))
        {
            let sampler = gl.create_sampler()?;
            for (name, value) in sampling(*wanted) {
                gl.sampler_parameter_i32(sampler, name, value as i32);
            }
            gl.bind_sampler(at, Some(sampler));
        }
        if version.number() >= if version.is_es() { 310 } else { 420 } {
            continue;
        }
        let name = resource
            .count
            .map_or(resource.name.clone(), |_| format!("{}[{element}]", resource.name));
        if resource.kind == GlslKind::StorageBlock {
            let index = gl.get_shader_storage_block_index(program, &name);
            index.inspect(|&index| gl.shader_storage_block_binding(program, index, at));
        } else if let Some(index) = gl.get_uniform_block_index(program, &name) {
            gl.uniform_block_binding(program, index, at);
        } else {
            gl.uniform_1_i32(gl.get_uniform_location(program, &name).as_ref(), at as i32);
        }
    }
    objects.context.check()
}

#[expect(unsafe_op_in_unsafe_fn, reason = "nearly every line calls the driver")]
unsafe fn upload(gl: &glow::Context, program: glow::Program, uniform: &GlslUniform, bytes: &[u8]) {
    let (ty, location) = (uniform.ty, gl.get_uniform_location(program, &uniform.name));
    let steps = if ty.row_major { (4, ty.matrix_stride) } else { (ty.matrix_stride, 4) };
    let offset =
        |at: u32| (uniform.offset + at / ty.rows * steps.0 + at % ty.rows * steps.1) as usize;
    let word = |at| bytes.get(offset(at)..offset(at) + 4).map_or(0, u32::read);
    let words: Vec<u32> = (0..ty.columns * ty.rows).map(word).collect();
    let floats: Vec<f32> = words.iter().map(|&bits| f32::from_bits(bits)).collect();
    let integers: Vec<i32> = words.iter().map(|&bits| bits as i32).collect();
    let at = location.as_ref();
    match (ty.scalar, ty.columns, ty.rows) {
        (Kind::F32, 1, 1) => gl.uniform_1_f32_slice(at, &floats),
        (Kind::F32, 1, 2) => gl.uniform_2_f32_slice(at, &floats),
        (Kind::F32, 1, 3) => gl.uniform_3_f32_slice(at, &floats),
        (Kind::F32, 1, _) => gl.uniform_4_f32_slice(at, &floats),
        (Kind::F32, 2, 2) => gl.uniform_matrix_2_f32_slice(at, false, &floats),
        (Kind::F32, 2, 3) => gl.uniform_matrix_2x3_f32_slice(at, false, &floats),
        (Kind::F32, 2, _) => gl.uniform_matrix_2x4_f32_slice(at, false, &floats),
        (Kind::F32, 3, 2) => gl.uniform_matrix_3x2_f32_slice(at, false, &floats),
        (Kind::F32, 3, 3) => gl.uniform_matrix_3_f32_slice(at, false, &floats),
        (Kind::F32, 3, _) => gl.uniform_matrix_3x4_f32_slice(at, false, &floats),
        (Kind::F32, _, 2) => gl.uniform_matrix_4x2_f32_slice(at, false, &floats),
        (Kind::F32, _, 3) => gl.uniform_matrix_4x3_f32_slice(at, false, &floats),
        (Kind::F32, ..) => gl.uniform_matrix_4_f32_slice(at, false, &floats),
        (Kind::U32, _, 1) => gl.uniform_1_u32_slice(at, &words),
        (Kind::U32, _, 2) => gl.uniform_2_u32_slice(at, &words),
        (Kind::U32, _, 3) => gl.uniform_3_u32_slice(at, &words),
        (Kind::U32, ..) => gl.uniform_4_u32_slice(at, &words),
        (.., 1) => gl.uniform_1_i32_slice(at, &integers),
        (.., 2) => gl.uniform_2_i32_slice(at, &integers),
        (.., 3) => gl.uniform_3_i32_slice(at, &integers),
        _ => gl.uniform_4_i32_slice(at, &integers),
    }
}
