//! `fgt check`: all that `fgt build` does, but for writing.

use clap::{ArgMatches, Command};

use crate::arguments;
use crate::console::{Console, Stop};
use crate::session::Session;

const EXAMPLES: &str = "\
Examples:
  fgt check shaders
  fgt check sky.fgt --target opengl4.5 --deny-warnings
  fgt check shaders --message-format json";

pub fn define() -> Command {
    Command::new("check")
        .about("Reports the errors in shaders, and writes nothing")
        .after_help(EXAMPLES)
        .args(Session::arguments())
        .args(arguments::selection())
        .args(arguments::compile_options())
}

pub fn run(matches: &ArgMatches, console: &Console) -> Result<(), Stop> {
    Session::new(matches, console)?.run(&mut |_, messages| console.report(messages))
}
