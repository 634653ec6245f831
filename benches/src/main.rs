//! Times fgt beside naga, and beside itself on smaller input. docs/performance.md has the method.
//!
//!     scripts/with-tools cargo run --release -p fgt-benches [-- [--write] SUITE...]
//!
//! The program builds itself a second time as Cargo builds macros and build scripts, and runs each
//! copy as a child. A child prints rows; the parent joins them into a table for each suite, and
//! ends with one of all the goals.
//! With `--write` it also puts the tables and the chart into docs/performance.md.

mod bindings;
mod cargo;
mod chart;
mod compilers;
mod derivatives;
mod goals;
mod inputs;
mod interfaces;
mod measure;
mod optimiser;
mod page;
mod public;
mod suites;
mod table;
mod to_glsl;

use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};

use table::Table;

const SUITES: &[&str] = &[
    "speed",
    "glsl",
    "hlsl",
    "public",
    "to-glsl",
    "interfaces",
    "optimiser",
    "derivatives",
    "memory",
    "growth",
    "folder",
    "cargo",
    "bindings",
];

fn main() -> ExitCode {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let arguments: Vec<&str> = arguments.iter().map(String::as_str).collect();
    match arguments[..] {
        ["--suite", name] => suites::run(name),
        ["--cost", path] => suites::print_cost(Path::new(path)),
        ["--folder"] => compilers::fgt_folder(),
        // For a profiler.
        ["--repeat", count, path] => {
            for _ in 0..count.parse().expect("a count") {
                compilers::compile_file(Path::new(path));
            }
        }
        _ => return compare(arguments),
    }
    ExitCode::SUCCESS
}

fn compare(mut suites: Vec<&str>) -> ExitCode {
    let writes_page = suites.extract_if(.., |name| *name == "--write").count() > 0;
    if cfg!(debug_assertions) || !suites.iter().all(|name| SUITES.contains(name)) {
        eprintln!("usage: cargo run --release -p fgt-benches [-- --write {}]", SUITES.join(" "));
        return ExitCode::from(2);
    }
    let mut tables = Vec::new();
    for &suite in if suites.is_empty() { SUITES } else { &suites } {
        if suite == "public" && !public::is_given() {
            eprintln!("Skipped `public`: name a folder in FGT_PUBLIC_GLSL or FGT_PUBLIC_HLSL.");
            continue;
        }
        let table = measure_suite(suite);
        println!("## {suite}\n\n{table}");
        tables.push((suite, table));
        // At once, so that a later suite that fails loses nothing.
        if writes_page {
            page::write_tables(&tables);
        }
    }
    let table_of = |suite: &str| {
        tables
            .iter()
            .find(|table| table.0 == suite)
            .map_or(String::new(), |table| table.1.to_string())
    };
    if let Some(summary) = goals::summary(&table_of) {
        println!("## goals\n\n{summary}");
    }
    page::write_chart(&tables, writes_page);
    ExitCode::SUCCESS
}

fn measure_suite(suite: &str) -> Table {
    let mut table = Table::default();
    if suite == "cargo" || suite == "bindings" {
        let rows =
            if suite == "cargo" { Vec::from(cargo::rows()) } else { bindings::rows().into() };
        rows.into_iter().for_each(|row| table.add(0, row));
        return table;
    }
    let unoptimised = build("fgt-benches", "build-script").join("fgt-benches");
    for (column, program) in [unoptimised, this_program()].iter().enumerate() {
        let rows = measure::run(Command::new(program).args(["--suite", suite]));
        rows.lines().for_each(|line| table.add(column, table::Row::parse(line)));
    }
    table
}

/// Builds a package of the workspace, and gives the folder of its programs.
fn build(package: &str, profile: &str) -> PathBuf {
    let mut build = Command::new(env!("CARGO"));
    build.args(["build", "--quiet", "--package", package, "--profile", profile]);
    measure::run(build.arg("--target-dir").arg(target()).current_dir(repository()));
    target().join(profile)
}

fn this_program() -> PathBuf {
    std::env::current_exe().expect("the path of this program")
}

fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("benches/ has a parent")
}

fn target() -> PathBuf {
    this_program().ancestors().nth(2).expect("this program is in target/PROFILE/").to_owned()
}

/// Makes a new folder under target/benches/ that holds these files.
fn write_folder(name: &str, files: &[(String, String)]) -> PathBuf {
    let folder = target().join("benches").join(name);
    remove_folder(&folder);
    for (path, text) in files {
        let path = folder.join(path);
        std::fs::create_dir_all(path.parent().expect("a folder")).expect("target/ is writable");
        std::fs::write(path, text).expect("target/ is writable");
    }
    folder
}

fn remove_folder(folder: &Path) {
    if folder.exists() {
        std::fs::remove_dir_all(folder).expect("target/ is writable");
    }
}
