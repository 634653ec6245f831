//! The subcommands.

mod build;
mod check;
mod reflect;
mod strip;

use clap::{ArgMatches, Command};

use crate::console::{Console, Stop};

pub struct Subcommand {
    pub define: fn() -> Command,
    pub run: fn(&ArgMatches, &Console) -> Result<(), Stop>,
}

/// In the order of `--help`.
pub const ALL: &[Subcommand] = &[
    Subcommand { define: build::define, run: build::run },
    Subcommand { define: check::define, run: check::run },
    Subcommand { define: reflect::define, run: reflect::run },
    Subcommand { define: strip::define, run: strip::run },
];
