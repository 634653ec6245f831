//! `fgt preprocess`: GLSL or HLSL with its includes and macros written out.

use clap::{ArgMatches, Command};

use crate::arguments;
use crate::console::{Console, Stop};
use crate::single_file::SingleFile;

const EXAMPLES: &str = "\
Examples:
  fgt preprocess sky.frag -D STEPS=4 -I lib
  fgt build -E sky.frag -o whole.frag";

pub fn define() -> Command {
    // glslc's `-E` comes with the flags of a whole build.
    let options = arguments::compile_options().into_iter().map(|option| {
        let applies = matches!(option.get_id().as_str(), "define" | "include" | "target");
        option.hide(!applies)
    });
    Command::new("preprocess")
        .about("Prints GLSL or HLSL with its includes and macros written out")
        .after_help(EXAMPLES)
        .args([SingleFile::input("A shader or a header"), SingleFile::output()])
        .args(arguments::source())
        .args(options)
}

pub fn run(matches: &ArgMatches, console: &Console) -> Result<(), Stop> {
    let mut file = SingleFile::new(matches, console)?;
    if fgt_core::FileName::of(file.name).is_none() {
        file.selection.language.get_or_insert(fgt_core::Language::Glsl);
    }
    let (text, warnings) = file.check(fgt_core::steps::preprocess(file.source(), &file.options))?;
    console.report(&warnings.messages())?;
    file.write(text.as_bytes())
}
