//! `fgt render`: runs a fragment or compute shader without a window, and writes a PNG.

mod device;
mod picture;
mod values;

use std::path::PathBuf;

use clap::{Arg, ArgAction, ArgMatches, Command, value_parser};
use fgt_core::reflect::{DataType, EntryPoint, Numeric, Scalar};
use fgt_core::{Compilation, Stage, Target};

use crate::arguments;
use crate::console::{Console, Stop};
use crate::single_file::SingleFile;
use device::Job;
use picture::Picture;
use values::Values;

const EXAMPLES: &str = "\
Examples:
  fgt render plasma.fgt -o plasma.png --size 1280x720 --set time=1.5
  fgt render blur.frag -o blur.png --texture source=photo.png --set params.direction=1,0";

const LONGEST_SIDE: u32 = 8192;

pub fn define() -> Command {
    let repeated = |id: &'static str, name| {
        Arg::new(id).long(id).value_name(name).action(ArgAction::Append).value_parser(assignment)
    };
    Command::new("render")
        .about("Runs a fragment or compute shader on Vulkan, with no window, and writes a PNG")
        .after_help(EXAMPLES)
        .args([
            SingleFile::input("A shader"),
            SingleFile::output()
                .default_value(None)
                .required(true)
                .help("The PNG to write, or `-` for stdout"),
            Arg::new("size")
                .long("size")
                .value_name("WxH")
                .value_parser(size)
                .default_value("512x512")
                .help("The picture's size in pixels"),
            repeated("set", "NAME=VALUES").help(
                "Numbers, with commas between, for a uniform, a push constant or a field of one",
            ),
            repeated("texture", "NAME=PNG")
                .help("The picture that a texture or a storage image starts as"),
            Arg::new("vertices")
                .long("vertices")
                .value_name("N")
                .value_parser(value_parser!(u32))
                .default_value("3")
                .help("How many vertices to draw, if the vertex stage has no inputs"),
            arguments::language(),
        ])
        .args(arguments::selection())
        .args(arguments::compile_options())
}

fn assignment(text: &str) -> Result<(String, String), String> {
    let (name, value) = text.split_once('=').ok_or("a `=` must follow the name")?;
    Ok((name.to_owned(), value.to_owned()))
}

fn size(text: &str) -> Result<[u32; 2], String> {
    let (width, height) = text.split_once('x').unwrap_or((text, text));
    match [width, height].map(str::parse) {
        [Ok(width @ 1..=LONGEST_SIDE), Ok(height @ 1..=LONGEST_SIDE)] => Ok([width, height]),
        _ => Err(format!("write it as `640x480`, with each side from 1 to {LONGEST_SIDE}")),
    }
}

pub fn run(matches: &ArgMatches, console: &Console) -> Result<(), Stop> {
    let file = SingleFile::new(matches, console)?;
    if let Target::OpenGl45 = file.options.target {
        return Err(Stop::WrongCall(
            "`fgt render` runs on Vulkan, so it cannot take an OpenGL target".into(),
        ));
    }
    let compiled = file.check(fgt_core::compile(file.source(), &file.options))?;
    console.report(&compiled.warnings.messages())?;
    let main = choose(&compiled, matches)?;
    let (reflection, entry) = (&compiled.reflection, &compiled.reflection.entry_points[main]);

    let mut stages = vec![(entry, &compiled.shaders[main].words[..])];
    let supplied;
    if entry.stage == Stage::Fragment {
        let vertex_stages = || {
            compiled.shaders.iter().enumerate().filter(|(_, shader)| shader.stage == Stage::Vertex)
        };
        stages.insert(
            0,
            match vertex_stages()
                .find(|(_, shader)| shader.name == entry.name)
                .or(vertex_stages().next())
            {
                Some((position, shader)) => (&reflection.entry_points[position], &shader.words),
                None => {
                    supplied = file.check(fgt_core::compile(
                        &full_screen_triangle(entry)?,
                        &Default::default(),
                    ))?;
                    (&supplied.reflection.entry_points[0], &supplied.shaders[0].words)
                }
            },
        );
    }

    let pairs = |id| matches.get_many::<(String, String)>(id).into_iter().flatten();
    let size = *matches.get_one::<[u32; 2]>("size").expect("it has a default");
    let mut values = Values::new(reflection, size);
    for (name, numbers) in pairs("set") {
        values.set(name, numbers).map_err(Stop::WrongCall)?;
    }
    let mut textures = Vec::new();
    for (name, path) in pairs("texture") {
        if !reflection
            .resources
            .iter()
            .any(|resource| resource.name == *name && resource.image.is_some())
        {
            return Err(Stop::WrongCall(format!(
                "the shader has no texture or image called `{name}`"
            )));
        }
        let picture = Picture::read(&PathBuf::from(path));
        textures.push((
            name.as_str(),
            picture.map_err(|reason| {
                Stop::WrongCall(format!("cannot read `{path}` as a PNG: {reason}"))
            })?,
        ));
    }
    let vertices = *matches.get_one("vertices").expect("it has a default");
    let picture =
        Job { reflection, stages, values, textures, size, vertices }.run().map_err(|error| {
            console.error(&error.to_string());
            Stop::Failed
        })?;
    file.write(&picture.encode())
}

/// The position of the fragment or compute shader to run.
fn choose(compiled: &Compilation, matches: &ArgMatches) -> Result<usize, Stop> {
    let selection = arguments::read_selection(matches)?;
    let can_run = |&position: &usize| {
        let shader = &compiled.shaders[position];
        matches!(shader.stage, Stage::Fragment | Stage::Compute)
            && selection.wants(shader.stage, shader.name.as_deref())
    };
    match (0..compiled.shaders.len()).filter(can_run).collect::<Vec<_>>()[..] {
        [only] => Ok(only),
        [] => {
            Err(Stop::WrongCall("there is no such fragment or compute shader in this file".into()))
        }
        _ => Err(Stop::WrongCall(
            "this file has several shaders to run: pick one with `--stage` or `--entry`".into(),
        )),
    }
}

/// A vertex stage that covers the picture and feeds `fragment`: a float input gets `(u, v, 0, 1)`,
/// where `u` and `v` run from 0 to 1 from the top left, and an integer one gets zeros.
fn full_screen_triangle(fragment: &EntryPoint) -> Result<String, Stop> {
    let mut body = String::new();
    for (position, input) in fragment.inputs.iter().enumerate() {
        let DataType::Numeric(Numeric {
            scalar: scalar @ (Scalar::F32 | Scalar::I32 | Scalar::U32),
            columns: 1,
            rows,
            ..
        }) = input.ty
        else {
            return Err(Stop::WrongCall(format!(
                "the input `{}` needs a vertex stage of your own",
                input.name
            )));
        };
        let ty = if rows == 1 {
            scalar.name().to_owned()
        } else {
            format!("{}vec{rows}", scalar.name())
        };
        let (location, component) = (input.location, input.qualifiers.component.unwrap_or(0));
        let value = if scalar == Scalar::F32 { "vec4(uv, 0.0, 1.0)" } else { "0" };
        body += &format!(
            "out v{position} location({location}) component({component}) : {ty}  v{position} = {ty}({value})\n"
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
