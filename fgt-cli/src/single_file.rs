//! The input and output of a subcommand that reads one file and writes one, as in a pipe.

use std::path::{Path, PathBuf};

use clap::{Arg, ArgMatches, value_parser};
use fgt_core::{Failure, FileSystem, Options, Source};

use crate::arguments::read_options;
use crate::console::{Console, Stop};
use crate::session::{STDIN_NAME, read_stdin};

pub struct SingleFile<'a> {
    console: &'a Console,
    input: &'a Path,
    output: &'a Path,
    stdin: Option<Vec<u8>>,
    disk: FileSystem,
    pub options: Options,
}

impl<'a> SingleFile<'a> {
    /// `what` says what the input is.
    pub fn arguments(what: &str) -> [Arg; 2] {
        let path = |id| Arg::new(id).value_parser(value_parser!(PathBuf));
        let output = path("output").short('o').long("output").value_name("OUT").default_value("-");
        [
            path("input")
                .value_name("FILE")
                .required(true)
                .help(format!("{what}, or `-` for stdin")),
            output.help("The file to write, or `-` for stdout"),
        ]
    }

    pub fn new(matches: &'a ArgMatches, console: &'a Console) -> Result<SingleFile<'a>, Stop> {
        let path = |id| matches.get_one::<PathBuf>(id).expect("it is required or has a default");
        let (input, output, options) = (path("input"), path("output"), read_options(matches)?);
        let stdin = if input == "-" { Some(read_stdin()?) } else { None };
        let reason = match input.metadata() {
            Ok(found) if stdin.is_none() && found.is_dir() => "it is a folder".to_owned(),
            Err(reason) if stdin.is_none() => reason.to_string(),
            _ => {
                let disk = FileSystem::new(Path::new(""));
                return Ok(SingleFile { console, input, output, stdin, disk, options });
            }
        };
        Err(Stop::WrongCall(format!("cannot read `{}`: {reason}", input.display())))
    }

    pub fn source(&self) -> Source<'_> {
        match &self.stdin {
            Some(bytes) => Source::text(STDIN_NAME, bytes).loader(&self.disk),
            None => Source::file(self.input),
        }
    }

    /// Reports a failure.
    pub fn check<T>(&self, result: Result<T, Failure>) -> Result<T, Stop> {
        result.or_else(|failure| {
            self.console.report(&failure.diagnostics.messages())?;
            Err(Stop::Failed)
        })
    }

    pub fn write(&self, bytes: &[u8]) -> Result<(), Stop> {
        self.console.write_output(self.output, bytes)
    }
}
