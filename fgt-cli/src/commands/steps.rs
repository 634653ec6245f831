//! `fgt parse`, `fgt opt` and `fgt translate`: a compile in three steps, which compose in a pipe.

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Arg, ArgAction, ArgMatches, Command};
use fgt_build::batch::{Batch, Input, Module, Unit};
use fgt_core::steps::{self, Ir};
use fgt_core::{Message, Pass};

use super::build::Output;
use crate::arguments;
use crate::console::{Console, Stop};
use crate::single_file::SingleFile;

const EXAMPLES: &str = "\
Examples:
  fgt parse sky.fgt | fgt opt - | fgt translate - -o sky.spv
  fgt parse sky.fgt -o sky.ir
  fgt opt sky.ir --passes inline,promote,dead-code
  fgt translate sky.ir --target opengl4.5 -o out";

/// A command that takes the compile options for which `applies` holds.
fn command(name: &'static str, about: &'static str, applies: fn(&str) -> bool) -> Command {
    let options = arguments::compile_options().into_iter();
    let options = options.filter(|option| applies(option.get_id().as_str()));
    Command::new(name).about(about).after_help(EXAMPLES).args(options)
}

pub fn define_parse() -> Command {
    let applies = |id: &str| !matches!(id, "level" | "optimize" | "debug" | "spirv_val");
    command("parse", "Checks a shader, and prints its IR as text", applies)
        .args([SingleFile::input("A shader"), SingleFile::output()])
        .args(arguments::source())
}

pub fn define_opt() -> Command {
    let names = Pass::ALL.iter().map(|pass| pass.name()).chain(["none"]);
    let passes = Arg::new("passes")
        .long("passes")
        .value_name("PASS,..")
        .value_delimiter(',')
        .action(ArgAction::Append)
        .value_parser(PossibleValuesParser::new(names).map(|name| name.parse::<Pass>().ok()))
        .help("The parts of the optimiser to run [default: all]");
    command("opt", "Optimises IR text", |id| id == "relaxed_offsets").args([
        SingleFile::input("IR text"),
        SingleFile::output(),
        passes,
    ])
}

pub fn define_translate() -> Command {
    let applies = |id: &str| !matches!(id, "level" | "optimize" | "define" | "include");
    command("translate", "Turns IR text into SPIR-V, as it stands", applies)
        .arg(SingleFile::input("IR text"))
        .args(Output::arguments())
}

pub fn parse(matches: &ArgMatches, console: &Console) -> Result<(), Stop> {
    let file = SingleFile::new(matches, console)?;
    write(&file, file.check(steps::parse(file.source(), &file.options))?, console)
}

pub fn opt(matches: &ArgMatches, console: &Console) -> Result<(), Stop> {
    let file = SingleFile::new(matches, console)?;
    let passes: Vec<Pass> = match matches.get_many::<Option<Pass>>("passes") {
        Some(chosen) => chosen.flatten().copied().collect(),
        None => Pass::ALL.to_vec(),
    };
    let result = steps::optimize(file.name, &file.bytes, &passes, &file.options);
    write(&file, file.check(result)?, console)
}

fn write(file: &SingleFile, ir: Ir, console: &Console) -> Result<(), Stop> {
    console.report(&ir.warnings.messages())?;
    file.write(ir.text.as_bytes())
}

pub fn translate(matches: &ArgMatches, console: &Console) -> Result<(), Stop> {
    let mut file = SingleFile::new(matches, console)?;
    file.options.optimize = false;
    let compilation = file.check(steps::translate(file.name, &file.bytes, &file.options))?;
    let mut unit = Unit::new(Input { path: file.name.into(), stem: file.stem(), is_named: true });
    unit.modules.extend(compilation.shaders.iter().map(|it| Module::new(it, &unit.input.stem)));
    let mut messages: Vec<Message> = compilation.warnings.messages();
    Output::new(matches)?.finish(&Batch { units: vec![unit] }, &mut messages, console)
}
