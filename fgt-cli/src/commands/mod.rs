//! The subcommands.

mod build;
mod check;
mod completions;
mod explain;
mod glsl;
mod preprocess;
mod reflect;
mod render;
mod steps;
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
    Subcommand { define: preprocess::define, run: preprocess::run },
    Subcommand { define: steps::define_parse, run: steps::parse },
    Subcommand { define: steps::define_opt, run: steps::opt },
    Subcommand { define: steps::define_translate, run: steps::translate },
    Subcommand { define: glsl::define, run: glsl::run },
    Subcommand { define: strip::define, run: strip::run },
    Subcommand { define: render::define, run: render::run },
    Subcommand { define: explain::define, run: explain::run },
    Subcommand { define: completions::define, run: completions::run },
];
