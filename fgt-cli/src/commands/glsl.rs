//! `fgt glsl`: writes a shader in any language, or a SPIR-V module, as GLSL.

use clap::{Arg, ArgAction, ArgMatches, Command};
use fgt_build::batch::Module;
use fgt_core::reflect::{Glsl, GlslResource, GlslVarying};
use fgt_core::{GlslVersion, Shader};
use serde_json::{Value, json};

use crate::arguments;
use crate::console::{Console, Stop};
use crate::single_file::SingleFile;

const EXAMPLES: &str = "\
Examples:
  fgt glsl sky.frag.spv --version 330
  fgt glsl mesh.fgt --version 300es -o out     # out/mesh.vert and out/mesh.frag
  fgt glsl blur.spv --vulkan
  fgt glsl mesh.fgt --version 100es --json     # with every final name and binding";

pub fn define() -> Command {
    let value = |id, long, name| Arg::new(id).long(long).value_name(name);
    let switch = |id, long| {
        Arg::new(id).long(long).action(ArgAction::Set).num_args(0).default_missing_value("on")
    };
    let applies =
        |id: &str| !matches!(id, "spirv" | "debug" | "storage_buffer_class" | "spirv_val");
    Command::new("glsl")
        .about("Writes a shader or a SPIR-V module as GLSL")
        .after_help(EXAMPLES)
        .arg(SingleFile::input("A shader or a .spv file"))
        .arg(SingleFile::output().help("The file to write, a folder for several stages, or `-`"))
        .args([
            value("version", "version", "VERSION")
                .required_unless_present("vulkan")
                .help("110 to 460, or 100es to 320es"),
            switch("vulkan", "vulkan").help("Writes Vulkan's GLSL [default version: 460]"),
            switch("json", "json").help("Prints JSON: each text with its names and bindings"),
            value("glsl_set_stride", "set-stride", "N")
                .help("The bindings for each set [default: 8]"),
            value("glsl_float_precision", "float-precision", "PRECISION")
                .help("On ES, for floats that the source gives none [default: highp]"),
            value("glsl_int_precision", "int-precision", "PRECISION").help("The same for integers"),
            switch("glsl_flip_y", "flip-y").help("Negates the y of gl_Position"),
            switch("glsl_remap_depth", "remap-depth").help("Takes depth from 0..w to -w..w"),
            value("glsl_pixel_local", "pixel-local", "NAME=FORMAT")
                .action(ArgAction::Append)
                .help("Puts a fragment input or output in pixel local storage"),
            arguments::language(),
        ])
        .args(arguments::selection())
        .args(arguments::compile_options().into_iter().filter(|it| applies(it.get_id().as_str())))
}

fn version(matches: &ArgMatches) -> Result<GlslVersion, Stop> {
    let number = matches.get_one::<String>("version").map_or("460", String::as_str);
    let prefix = if matches.contains_id("vulkan") { "vulkan" } else { "" };
    // GLSL itself writes `300 es`, and `100` without it.
    let number = if number == "100" { "100es".into() } else { number.replace(' ', "") };
    Ok([prefix, &number].concat().parse()?)
}

pub fn run(matches: &ArgMatches, console: &Console) -> Result<(), Stop> {
    let mut file = SingleFile::new(matches, console)?;
    (file.options.glsl.version, file.options.glsl.only) = (Some(version(matches)?), true);
    let (compilation, selection, output) = (file.compile()?, &file.selection, file.output);
    let wanted =
        compilation.shaders.iter().filter(|it| selection.wants(it.stage, it.name.as_deref()));
    let shaders: Vec<(&Shader, &Glsl)> =
        wanted.filter_map(|it| Some((it, it.glsl.as_ref()?))).collect();

    let name = file.name.display();
    match shaders[..] {
        [] => Err(Stop::WrongCall(format!("`{name}` has no {selection}"))),
        _ if matches.contains_id("json") => {
            let all: Value = shaders.iter().map(|(shader, glsl)| describe(shader, glsl)).collect();
            file.write(format!("{all:#}\n").as_bytes())
        }
        [(_, glsl)] if !output.is_dir() => file.write(glsl.text.as_bytes()),
        _ if output == "-" => Err(Stop::WrongCall(format!(
            "`{name}` has several stages: choose one with `--stage` or `--entry`, or a folder with `-o`"
        ))),
        _ => {
            let mut paths = Vec::new();
            for (shader, _) in &shaders {
                let path =
                    output.join(Module::new(shader, &file.stem()).file_name).with_extension("");
                let is_source =
                    path.canonicalize().is_ok_and(|it| file.name.canonicalize().ok() == Some(it));
                if is_source || paths.contains(&path) {
                    return Err(Stop::WrongCall(format!(
                        "`{}` would be overwritten",
                        path.display()
                    )));
                }
                paths.push(path);
            }
            paths
                .iter()
                .zip(shaders)
                .try_for_each(|(path, it)| console.write_output(path, it.1.text.as_bytes()))
        }
    }
}

fn describe(shader: &Shader, glsl: &Glsl) -> Value {
    let varyings = |list: &[GlslVarying]| -> Value {
        let each = |it: &GlslVarying| json!({ "name": it.name, "source_name": it.source_name, "location": it.location });
        list.iter().map(each).collect()
    };
    json!({
        "stage": shader.stage.name(),
        "name": shader.name,
        "version": glsl.version.name(),
        "text": glsl.text,
        "resources": glsl.resources.iter().map(resource).collect::<Value>(),
        "inputs": varyings(&glsl.inputs),
        "outputs": varyings(&glsl.outputs),
        "constants": glsl.constants.iter().map(|(id, name)| json!({ "id": id, "name": name })).collect::<Value>(),
    })
}

fn resource(resource: &GlslResource) -> Value {
    let uniforms = resource.uniforms.iter().map(|it| {
        json!({
            "name": it.name,
            "scalar": it.ty.scalar.name(),
            "columns": it.ty.columns,
            "rows": it.ty.rows,
            "matrix_stride": it.ty.matrix_stride,
            "row_major": it.ty.row_major,
            "offset": it.offset,
            "element": it.element,
        })
    });
    json!({
        "name": resource.name,
        "kind": resource.kind.name(),
        "binding": resource.binding,
        "count": resource.count,
        "source_name": resource.source_name,
        "source_binding": resource.source_binding,
        "sampler": resource.sampler,
        "uniforms": uniforms.collect::<Value>(),
    })
}
