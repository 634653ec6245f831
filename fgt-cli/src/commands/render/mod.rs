//! `fgt render`: runs a fragment or compute shader without a window, and writes a PNG.

mod device;
mod picture;
mod resources;
mod stages;
mod values;

use clap::{Arg, ArgAction, ArgMatches, Command, value_parser};
use fgt_core::{Code, Compilation, Options, Reflection, Stage, Target};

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
    let (name, value) = text
        .split_once('=')
        .ok_or("write the name that the shader uses, then `=`, then the value")?;
    Ok((name.trim().to_owned(), value.to_owned()))
}

fn size(text: &str) -> Result<[u32; 2], String> {
    let (width, height) = text.split_once(['x', 'X', ',']).unwrap_or((text, text));
    match [width, height].map(str::parse) {
        [Ok(width @ 1..=LONGEST_SIDE), Ok(height @ 1..=LONGEST_SIDE)] => Ok([width, height]),
        _ => Err(format!("write it as `640x480`, with each side from 1 to {LONGEST_SIDE}")),
    }
}

pub fn run(matches: &ArgMatches, console: &Console) -> Result<(), Stop> {
    let file = SingleFile::new(matches, console)?;
    check_call(&file)?;
    let compiled = file.compile()?;
    let reflection = &compiled.reflection;
    let stage = |at: usize| (&reflection.entry_points[at], &compiled.shaders[at].words[..]);
    let main = stage(stages::choose(&compiled, &file.selection)?);

    let supplied;
    let (stages, channels) = if main.0.stage == Stage::Compute {
        (vec![main], [true; 4])
    } else if let Some(own) = stages::own_vertex(&compiled, main.0)? {
        (vec![stage(own), main], stages::written_channels(main.0)?)
    } else {
        let source = stages::full_screen_triangle(main.0)?;
        supplied = file.check(fgt_core::compile(&source, &Default::default()))?;
        let vertex = (&supplied.reflection.entry_points[0], &supplied.shaders[0].words[..]);
        (vec![vertex, main], stages::written_channels(main.0)?)
    };

    let size = *matches.get_one("size").expect("it has a default");
    let vertices = *matches.get_one("vertices").expect("it has a default");
    let values = values(matches, &compiled, &file.options, size)?;
    let textures = textures(matches, reflection)?;
    let job = Job { reflection, stages, values, textures, size, vertices };
    let mut picture = job.run().map_err(|error| {
        console.error(&error.to_string());
        Stop::Failed
    })?;
    picture.keep(channels);
    file.write(&picture.encode())
}

fn check_call(file: &SingleFile) -> Result<(), String> {
    if let Target::OpenGl45 = file.options.target {
        return Err("`fgt render` runs on Vulkan, so it cannot take an OpenGL target".into());
    }
    let extension = file.output.extension().unwrap_or_default().to_string_lossy().to_lowercase();
    match extension.as_str() {
        "jpg" | "jpeg" | "gif" | "bmp" | "tga" | "tiff" | "webp" | "exr" | "hdr" | "ppm" => {
            Err(format!("`fgt render` writes a PNG, not a `.{extension}` file"))
        }
        _ => Ok(()),
    }
}

fn assignments<'a>(
    matches: &'a ArgMatches,
    id: &str,
) -> impl Iterator<Item = &'a (String, String)> {
    matches.get_many(id).into_iter().flatten()
}

fn images(reflection: &Reflection) -> Vec<&str> {
    let images = reflection.resources.iter().filter(|resource| resource.image.is_some());
    images.map(|resource| resource.name.as_str()).collect()
}

fn values<'a>(
    matches: &ArgMatches,
    compiled: &'a Compilation,
    options: &Options,
    size: [u32; 2],
) -> Result<Values<'a>, String> {
    let mut values = Values::new(&compiled.reflection, size)?;
    let is_unused = |name: &str| {
        let warnings = &mut compiled.warnings.list.iter();
        warnings
            .any(|it| it.code == Code::UnusedDefine && it.message.contains(&format!("`{name}`")))
    };
    for (name, value) in &options.define {
        if is_unused(name) && values.has(name) {
            return Err(format!("`{name}` is not a constant: write `--set {name}={value}`"));
        }
    }
    for (name, numbers) in assignments(matches, "set") {
        if images(&compiled.reflection).contains(&name.as_str()) {
            return Err(format!("`{name}` takes a picture: write `--texture {name}=FILE.png`"));
        }
        values.set(name, numbers)?;
    }
    Ok(values)
}

fn textures<'a>(
    matches: &'a ArgMatches,
    reflection: &Reflection,
) -> Result<Vec<(&'a str, Picture)>, String> {
    let (known, mut textures) = (images(reflection), Vec::new());
    for (name, path) in assignments(matches, "texture") {
        if !known.contains(&name.as_str()) {
            let known =
                if known.is_empty() { "none".into() } else { format!("`{}`", known.join("`, `")) };
            return Err(format!(
                "the shader has no texture or image called `{name}`; it has {known}"
            ));
        }
        match Picture::read(path.as_ref()) {
            Ok(picture) => textures.push((name.as_str(), picture)),
            Err(reason) => return Err(format!("cannot read `{path}` as a PNG: {reason}")),
        }
    }
    Ok(textures)
}
