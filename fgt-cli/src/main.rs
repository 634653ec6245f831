//! The `fgt` command. Each subcommand is a file in `commands/`, with a row in `commands::ALL`.

mod arguments;
mod assembly;
mod commands;
mod console;
mod glslc;
mod make_rules;
mod session;
mod single_file;
mod tips;

use std::process::ExitCode;

use clap::Command;

use crate::console::{Console, Stop};

const EXAMPLES: &str = "\
Examples:
  fgt check shaders                  Report the errors in a folder
  fgt build shaders -o out           Write out/NAME.STAGE.spv for each shader
  fgt build sky.fgt -o sky.spv       Write the one module of a file
  fgt render sky.fgt -o sky.png      Draw it

Exit status: 0 on success, 1 for an error in a shader, 2 for a wrong call.";

fn command() -> Command {
    Command::new("fgt")
        .version(env!("CARGO_PKG_VERSION"))
        .about("Compiles shaders to validated SPIR-V")
        .after_help(EXAMPLES)
        .subcommand_required(true)
        .arg_required_else_help(true)
        .args(Console::arguments())
        .subcommands(commands::ALL.iter().map(|subcommand| (subcommand.define)()))
}

fn main() -> ExitCode {
    let mut command = command();
    let arguments = glslc::translate(std::env::args_os());
    let matches = command
        .try_get_matches_from_mut(&arguments)
        .unwrap_or_else(|error| tips::improve(error, &arguments).exit());
    let (name, matches) = matches.subcommand().expect("clap requires a subcommand");
    let position = command.get_subcommands().position(|subcommand| subcommand.get_name() == name);
    let subcommand = &commands::ALL[position.expect("clap matched one of the subcommands")];
    let console = Console::new(matches);
    match (subcommand.run)(matches, &console) {
        Ok(()) => ExitCode::SUCCESS,
        Err(Stop::Failed) => ExitCode::from(1),
        Err(Stop::WrongCall(text)) => {
            console.error(&text);
            ExitCode::from(2)
        }
    }
}

#[test]
fn the_arguments_are_consistent() {
    command().debug_assert();
}
