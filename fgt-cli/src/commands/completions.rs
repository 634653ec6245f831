//! `fgt completions`: a script that teaches a shell the command's flags.

use std::path::Path;

use clap::{Arg, ArgMatches, Command, value_parser};
use clap_complete::Shell;

use crate::console::{Console, Stop};

const EXAMPLES: &str = "\
Examples:
  fgt completions bash > ~/.local/share/bash-completion/completions/fgt
  fgt completions fish > ~/.config/fish/completions/fgt.fish";

pub fn define() -> Command {
    Command::new("completions")
        .about("Prints a completion script for a shell")
        .after_help(EXAMPLES)
        .arg(
            Arg::new("shell").value_name("SHELL").required(true).value_parser(value_parser!(Shell)),
        )
}

pub fn run(matches: &ArgMatches, console: &Console) -> Result<(), Stop> {
    let (shell, mut script) =
        (*matches.get_one::<Shell>("shell").expect("it is required"), Vec::new());
    clap_complete::generate(shell, &mut crate::command(), "fgt", &mut script);
    console.write_output(Path::new("-"), &script)
}
