//! Picks the shader to run, and a vertex stage to feed it.

use fgt_core::host::Selection;
use fgt_core::reflect::{DataType, EntryPoint, Numeric, Scalar};
use fgt_core::{Compilation, Stage};

/// The position of the fragment or compute shader to run.
pub fn choose(compiled: &Compilation, selection: &Selection) -> Result<usize, String> {
    let (mut runnable, mut wanted) = (Vec::new(), Vec::new());
    for (position, shader) in compiled.shaders.iter().enumerate() {
        if let Stage::Fragment | Stage::Compute = shader.stage {
            runnable.push(shader.stage.describe(shader.name.as_deref()));
            wanted
                .extend(selection.wants(shader.stage, shader.name.as_deref()).then_some(position));
        }
    }
    match wanted[..] {
        [only] => Ok(only),
        _ if runnable.is_empty() => {
            Err("this file has no fragment or compute shader to run".into())
        }
        _ => Err(format!(
            "pick the shader to run with `--stage` or `--entry`; this file has {}",
            runnable.join(", ")
        )),
    }
}

/// The position of the file's own vertex stage for `fragment`, if it has one.
pub fn own_vertex(compiled: &Compilation, fragment: &EntryPoint) -> Result<Option<usize>, String> {
    let entries = &compiled.reflection.entry_points;
    let is_between = |entry: &&EntryPoint| {
        matches!(entry.stage, Stage::TessEvaluation | Stage::Geometry | Stage::Mesh)
    };
    if let Some(entry) = entries.iter().find(is_between) {
        return Err(format!(
            "`fgt render` cannot run {}",
            entry.stage.describe(entry.name.as_deref())
        ));
    }
    let is_vertex = |entry: &EntryPoint| entry.stage == Stage::Vertex;
    let namesake = entries.iter().position(|entry| is_vertex(entry) && entry.name == fragment.name);
    Ok(namesake.or(entries.iter().position(is_vertex)))
}

/// Which of the picture's channels `fragment` writes. Vulkan leaves the others undefined.
pub fn written_channels(fragment: &EntryPoint) -> Result<[bool; 4], String> {
    let mut written = [false; 4];
    for output in fragment.outputs.iter().filter(|output| output.location == 0) {
        let mut ty = &output.ty;
        while let DataType::Array { element, .. } = ty {
            ty = element;
        }
        match *ty {
            DataType::Numeric(Numeric { scalar, rows, .. }) if scalar.is_float() => {
                let first = output.qualifiers.component.unwrap_or(0);
                (first..first + rows).for_each(|channel| written[channel as usize] = true);
            }
            _ => {
                return Err(format!(
                    "the output `{}` is the picture, so it must hold floats",
                    output.name
                ));
            }
        }
    }
    match written.contains(&true) {
        true => Ok(written),
        false => Err("the picture is the output at location 0, and the shader has none".into()),
    }
}

/// A vertex stage that covers the picture and feeds `fragment`: a float input gets `(u, v, 0, 1)`,
/// where `u` and `v` run from 0 to 1 from the top left, and an integer one gets zeros.
pub fn full_screen_triangle(fragment: &EntryPoint) -> Result<String, String> {
    let mut body = String::new();
    for (position, input) in fragment.inputs.iter().enumerate() {
        let (scalar, rows) = match input.ty {
            DataType::Numeric(Numeric { scalar, columns: 1, rows, .. }) if scalar.bits() == 32 => {
                (scalar, rows)
            }
            _ => {
                return Err(format!("the input `{}` needs a vertex stage of your own", input.name));
            }
        };
        let ty = scalar.name().to_owned() + ["", "vec2", "vec3", "vec4"][rows as usize - 1];
        let (location, component) = (input.location, input.qualifiers.component.unwrap_or(0));
        let value = if scalar == Scalar::F32 { "vec4(uv, 0.0, 1.0)" } else { "0" };
        body += &format!(
            "out v{position} location({location}) component({component}) : {ty}
            v{position} = {ty}({value})\n"
        );
    }
    Ok(format!(
        "vertex_shader {{
            let uv = vec2((gl_vertex_index << 1) & 2, gl_vertex_index & 2)
            gl_position = vec4(uv * 2.0 - 1.0, 0.0, 1.0)
            {body}
        }}"
    ))
}
