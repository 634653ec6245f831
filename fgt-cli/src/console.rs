//! All that the command prints or writes. A reader that has gone away is no error.

use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anstream::ColorChoice;
use clap::builder::styling::AnsiColor;
use clap::{Arg, ArgMatches};
use fgt_build::batch::{cannot_write, write_atomically, write_if_changed};
use fgt_core::host::count;
use fgt_core::{Message, Style};

/// Why a subcommand ended early.
pub enum Stop {
    /// There were errors, and they have been reported. The exit status is 1.
    Failed,
    /// The arguments cannot be used, for this reason. The exit status is 2.
    WrongCall(String),
}

impl From<String> for Stop {
    fn from(reason: String) -> Stop {
        Stop::WrongCall(reason)
    }
}

pub struct Console {
    is_json: bool,
    started: Instant,
    style: Style,
    /// Whether stdout carries an output, and so cannot take messages.
    is_stdout_taken: bool,
    /// Whether to leave alone the outputs that are right, for a program that reloads them.
    watches: bool,
}

impl Console {
    /// The flags that every subcommand takes.
    pub fn arguments() -> [Arg; 2] {
        let flag = |id: &'static str| Arg::new(id).long(id).global(true).help_heading("Messages");
        [
            flag("message-format")
                .value_name("FORMAT")
                .value_parser(["human", "short", "json"])
                .default_value("human")
                .help("How to print errors; json is rustc's, one a line on stdout"),
            flag("color")
                .value_name("WHEN")
                .value_parser(["auto", "always", "never"])
                .default_value("auto")
                .help("Whether to use colours; auto obeys the terminal and NO_COLOR"),
        ]
    }

    pub fn new(matches: &ArgMatches) -> Console {
        let value = |id| matches.get_one::<String>(id).map_or("", String::as_str);
        let is_json = value("message-format") == "json";
        match value("color") {
            "always" => ColorChoice::Always.write_global(),
            "never" => ColorChoice::Never.write_global(),
            _ => {}
        }
        // anstream takes the colours out of text where they are not wanted.
        let color = !is_json || value("color") == "always";
        let style = Style { color, short: value("message-format") == "short" };
        let output = matches.try_get_one::<PathBuf>("output").ok().flatten();
        let is_stdout_taken = output.is_some_and(|path| path == "-");
        let watches = matches!(matches.try_get_one("watch"), Ok(Some(true)));
        Console { started: Instant::now(), is_json, style, is_stdout_taken, watches }
    }

    /// Prints messages, and stops if any is an error.
    pub fn report(&self, messages: &[Message]) -> Result<(), Stop> {
        for message in messages {
            let _ = match self.is_json {
                true if self.is_stdout_taken => {
                    writeln!(io::stderr(), "{}", message.to_json(self.style))
                }
                true => writeln!(io::stdout(), "{}", message.to_json(self.style)),
                false => {
                    let gap = if self.style.short { "" } else { "\n" };
                    writeln!(anstream::stderr(), "{}{gap}", message.render(self.style))
                }
            };
        }
        let errors = messages.iter().filter(|message| message.is_error()).count();
        if errors > 1 && !self.is_json && !self.style.short {
            self.error(&format!("could not compile due to {}", count(errors, "previous error")));
        }
        let Some(first) = messages.iter().find(|message| message.is_error()) else { return Ok(()) };
        if !self.is_json && !self.style.short {
            self.progress(&format!("For more about an error, try `fgt explain {}`.", first.code));
        }
        Err(Stop::Failed)
    }

    pub fn error(&self, text: &str) {
        let red = AnsiColor::BrightRed.on_default().bold();
        self.remark(&format!("{red}error{red:#}: {text}"));
    }

    /// Prints a line that was asked for, but is no output.
    pub fn remark(&self, text: &str) {
        let _ = writeln!(anstream::stderr(), "{text}");
    }

    /// Shows how far a long compile has come, on a line that `0` of `0` clears again.
    pub fn count(&self, done: usize, all: usize) {
        if self.started.elapsed() > Duration::from_millis(200) && io::stderr().is_terminal() {
            let text =
                if all == 0 { String::new() } else { format!("compiled {done} of {all} files") };
            let _ = io::stderr().write_all(format!("\r{text:40}\r").as_bytes());
        }
    }

    /// Prints a line if a person is looking.
    pub fn progress(&self, text: &str) {
        if io::stderr().is_terminal() {
            self.remark(text);
        }
    }

    /// Replaces a file in one step. `-` is stdout.
    pub fn write_output(&self, path: &Path, bytes: &[u8]) -> Result<(), Stop> {
        let result = if path == "-" {
            let mut stdout = io::stdout();
            stdout.write_all(bytes).and_then(|()| stdout.flush())
        } else if path.metadata().is_ok_and(|it| !it.is_file()) {
            // A device or a pipe is written to, not replaced.
            std::fs::write(path, bytes)
        } else {
            // Nor is a link replaced, but the file that it leads to.
            let real = path.canonicalize().ok().filter(|_| path.is_symlink());
            let write = if self.watches { write_if_changed } else { write_atomically };
            return write(real.as_deref().unwrap_or(path), bytes)
                .or_else(|error| self.report(&[*error]));
        };
        match result {
            Err(reason) if reason.kind() != io::ErrorKind::BrokenPipe => {
                self.report(&[*cannot_write(path, &reason)])
            }
            _ => Ok(()),
        }
    }
}
