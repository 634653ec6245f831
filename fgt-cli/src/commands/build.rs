//! `fgt build`: writes `.spv` files, all of them or, after an error in any shader, none.

use std::path::{Path, PathBuf};

use clap::{Arg, ArgMatches, Command, value_parser};
use fgt_build::batch::{Batch, Module, message};
use fgt_core::host::{Selection, count};
use fgt_core::{FileName, Message, Span, error};

use crate::arguments;
use crate::assembly::disassemble;
use crate::console::{Console, Stop};
use crate::make_rules::MakeRules;
use crate::session::Session;

const EXAMPLES: &str = "\
Examples:
  fgt build shaders -o out
  fgt build shaders -o out --watch
  fgt build mesh.fgt --stage vertex -o mesh.spv
  fgt build blur.fgt --entry blur_x -D RADIUS=8 -I lib -o blur.spv
  fgt build -c sky.frag -O -g --target-env=vulkan1.3 -MD -o sky.frag.spv
  fgt build sky.fgt --target opengl4.5 --emit asm -o -";

pub fn define() -> Command {
    Command::new("build")
        .about("Compiles shaders to SPIR-V")
        .after_help(format!("{EXAMPLES}\n\n{}", crate::glslc::HELP))
        .args(Output::arguments())
        .args(Session::arguments())
        .args(arguments::compile_options())
}

pub fn run(matches: &ArgMatches, console: &Console) -> Result<(), Stop> {
    let output = Output::new(matches)?;
    Session::new(matches, console)?
        .run(&mut |batch, messages| output.finish(batch, messages, console))
}

/// How a module is written.
#[derive(Clone, Copy, PartialEq)]
enum Form {
    Binary,
    Assembly,
    /// Its words in hexadecimal, with commas between.
    Numbers,
    /// Those in braces, as C writes the value of an array.
    List,
}

/// Which modules to write, where and in what form.
pub struct Output<'a> {
    path: &'a Path,
    selection: Selection,
    form: Form,
    rules: MakeRules<'a>,
}

impl Output<'_> {
    pub fn arguments() -> Vec<Arg> {
        let output = Arg::new("output").short('o').long("output").value_name("OUT");
        let output = output.value_parser(value_parser!(PathBuf)).default_value(".").help(
            "A folder for NAME.STAGE.spv files; or, for one module, a .spv file or `-` for stdout",
        );
        let emit = Arg::new("emit")
            .long("emit")
            .value_name("FORM")
            .value_parser(["spv", "asm", "num", "c"]);
        let emit = emit.default_value("spv").help(
            "What to write: binary modules, assembly, or their words as numbers or as a C list",
        );
        [output, emit]
            .into_iter()
            .chain(arguments::selection())
            .chain(MakeRules::arguments())
            .collect()
    }

    pub fn new(matches: &ArgMatches) -> Result<Output<'_>, Stop> {
        let path: &PathBuf = matches.get_one("output").expect("it has a default");
        let form = match matches.get_one::<String>("emit").map_or("", String::as_str) {
            "asm" => Form::Assembly,
            "num" => Form::Numbers,
            "c" => Form::List,
            _ => Form::Binary,
        };
        Ok(Output {
            path,
            selection: arguments::read_selection(matches)?,
            form,
            rules: MakeRules::new(matches),
        })
    }

    /// Reports the messages, and writes the modules unless there is an error.
    pub fn finish(
        &self,
        batch: &Batch,
        messages: &mut Vec<Message>,
        console: &Console,
    ) -> Result<(), Stop> {
        if !messages.iter().any(Message::is_error) {
            batch.check_file_names(messages);
        }
        console.report(messages)?;
        write(batch, self, console)
    }
}

fn write(batch: &Batch, to: &Output, console: &Console) -> Result<(), Stop> {
    let Output { path: output, ref selection, form, ref rules } = *to;
    let as_text = form == Form::Assembly;
    let all: Vec<&Module> = batch.units.iter().flat_map(|unit| &unit.modules).collect();
    let mut wanted = all.clone();
    wanted.retain(|module| selection.wants(module.stage, module.name.as_deref()));

    let (extension, other) = if as_text { ("spvasm", "spv") } else { ("spv", "spvasm") };
    if output.extension().is_some_and(|it| it == other) && !output.is_dir() && !rules.is_all {
        let (name, flag) = (output.display(), if as_text { "with" } else { "without" });
        return Err(Stop::WrongCall(format!(
            "`{name}` must end in `.{extension}` {flag} `--emit asm`"
        )));
    }
    // Words for C go into files of all names, such as `sky.frag.inc` and `sky.h`, but a shader's.
    let ends_in_slash = output.to_string_lossy().ends_with(std::path::is_separator);
    let is_like_shader = FileName::of(output).is_some() && !ends_in_slash;
    let is_for_c = matches!(form, Form::Numbers | Form::List) && !ends_in_slash && !is_like_shader;
    let is_one_file = output == "-"
        || rules.is_all && output != "."
        || output.metadata().is_ok_and(|it| !it.is_dir() && !it.is_file())
        || (output.extension().is_some_and(|it| it == extension || is_for_c) && !output.is_dir());
    // The search has said that it found nothing.
    if batch.units.is_empty() && !is_one_file {
        return Ok(());
    }
    if wanted.is_empty() {
        let mut none = error!(NoSuchShader, Span::NONE, "there is no {selection} to write");
        none = match all.is_empty() {
            true => none.note("a file with no stage block is a library, for others to import"),
            false => none.note(&format!("there is {}", list(&all))),
        };
        if selection.is_all() && !is_one_file {
            none = none.warning();
        }
        return console.report(&[message(&none)]);
    }
    let modules = batch.units.iter().flat_map(|unit| unit.modules.iter().map(move |it| (unit, it)));
    let modules = modules.filter(|(_, it)| selection.wants(it.stage, it.name.as_deref()));
    if rules.is_all {
        let targets: Vec<_> =
            modules.map(|(unit, it)| (PathBuf::from(&it.file_name), unit)).collect();
        return rules.write(
            &targets,
            Some(if is_one_file { output } else { Path::new("-") }),
            console,
        );
    }
    if is_one_file && wanted.len() > 1 {
        return Err(Stop::WrongCall(format!(
            "`-o {}` takes one module, and there are {}: {}\n\
             Choose one with `--stage` or `--entry`, or give `-o` a folder.",
            output.display(),
            wanted.len(),
            list(&wanted)
        )));
    }
    // Nobody means a new folder by `sky.frag`, unless it ends in a slash.
    if !is_one_file && !output.is_dir() && (output.is_file() || is_like_shader) {
        let name = output.display();
        return Err(Stop::WrongCall(format!(
            "`{name}` is neither a folder nor a `.{extension}` file"
        )));
    }

    // Only an `-o` that names the file may replace a module with what was made of it.
    for unit in batch.units.iter().filter(|_| !is_one_file && !as_text) {
        let Ok(input) = unit.input.path.canonicalize() else { continue };
        let is_input =
            |it: &Module| output.join(&it.file_name).canonicalize().is_ok_and(|it| it == input);
        if unit.modules.iter().any(is_input) {
            let name = unit.input.path.display();
            return Err(Stop::WrongCall(format!(
                "the output would replace the input `{name}`\nGive `-o` another folder, or that file's name if you mean to."
            )));
        }
    }

    let mut written = Vec::new();
    for (unit, module) in modules {
        let path = if is_one_file {
            output.to_owned()
        } else {
            output.join(&module.file_name).with_extension(extension)
        };
        match form {
            Form::Binary => console.write_output(&path, &module.bytes)?,
            Form::Assembly => console.write_output(&path, text(module, console)?.as_bytes())?,
            Form::Numbers => {
                console.write_output(&path, format!("{}\n", numbers(module)).as_bytes())?
            }
            Form::List => {
                console.write_output(&path, format!("{{{}}}\n", numbers(module)).as_bytes())?
            }
        }
        written.push((path, unit));
    }
    rules.write(&written, None, console)?;
    if output != "-" {
        console.progress(&format!(
            "wrote {} to `{}`",
            count(wanted.len(), "module"),
            output.display()
        ));
    }
    Ok(())
}

fn text(module: &Module, console: &Console) -> Result<String, Stop> {
    disassemble(&module.bytes).map_err(|reason| {
        console.error(&format!("cannot disassemble `{}`: {reason}", module.file_name));
        Stop::Failed
    })
}

/// The words of a module, four to a line.
fn numbers(module: &Module) -> String {
    let words = module
        .bytes
        .as_chunks()
        .0
        .iter()
        .map(|&word| format!("{:#010x}", u32::from_le_bytes(word)));
    words.collect::<Vec<_>>().chunks(4).map(|line| line.join(",")).collect::<Vec<_>>().join(",\n")
}

/// The first few stage blocks.
fn list(modules: &[&Module]) -> String {
    const MOST: usize = 8;
    let names =
        modules.iter().take(MOST).map(|module| module.stage.describe(module.name.as_deref()));
    names.chain((modules.len() > MOST).then(|| "...".to_owned())).collect::<Vec<_>>().join(", ")
}
