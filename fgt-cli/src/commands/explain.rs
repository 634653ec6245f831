//! `fgt explain`: what an error code means.

use std::path::Path;

use clap::{Arg, ArgMatches, Command};
use fgt_core::Code;

use crate::console::{Console, Stop};

/// A section `## F0101` for each code.
const EXPLANATIONS: &str = include_str!("explanations.md");

pub fn define() -> Command {
    Command::new("explain")
        .about("Says what an error code means, or lists them all")
        .after_help("Examples:\n  fgt explain F0307\n  fgt explain")
        .arg(Arg::new("code").value_name("CODE").help("Such as F0307"))
}

pub fn run(matches: &ArgMatches, console: &Console) -> Result<(), Stop> {
    let line = |(code, title): &(Code, &str)| format!("{code}: {title}\n");
    let text = match matches.get_one::<String>("code") {
        None => Code::ALL.iter().map(line).collect(),
        Some(given) => {
            let number = given.trim_start_matches(['F', 'f']).parse::<u16>();
            let Some(row) = Code::ALL.iter().find(|row| number == Ok(row.0 as u16)) else {
                return Err(Stop::WrongCall(format!(
                    "there is no code `{given}`; `fgt explain` lists them"
                )));
            };
            format!("{}\n{}\n", line(row), explanation(row.0).unwrap_or(""))
        }
    };
    console.write_output(Path::new("-"), text.as_bytes())
}

fn explanation(code: Code) -> Option<&'static str> {
    EXPLANATIONS
        .split("\n## ")
        .find_map(|section| section.strip_prefix(&code.to_string()))
        .map(str::trim)
}

#[test]
fn every_code_is_explained_and_its_example_draws_it() {
    let unexplained: Vec<_> = Code::ALL.iter().filter(|row| explanation(row.0).is_none()).collect();
    assert!(unexplained.is_empty(), "{unexplained:#?}");
    for &(code, _) in Code::ALL {
        let lines = explanation(code).into_iter().flat_map(str::lines);
        let example: Vec<&str> = lines.filter_map(|line| line.strip_prefix("    ")).collect();
        if !example.is_empty() {
            let drawn = match fgt_core::compile(&example.join("\n"), &Default::default()) {
                Ok(compiled) => compiled.warnings,
                Err(failure) => failure.diagnostics,
            };
            assert!(drawn.list.iter().any(|diagnostic| diagnostic.code == code), "{code}: {drawn}");
        }
    }
}
