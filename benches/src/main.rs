//! Times fgt beside naga, and beside itself on smaller input. docs/performance.md has the method.
//!
//!     scripts/with-tools cargo run --release -p fgt-benches [-- speed glsl optimiser memory growth folder cargo]
//!
//! The program builds itself a second time as Cargo builds macros and build scripts, and runs each
//! copy as a child. A child prints rows; the parent joins them into one table.

mod cargo;
mod compilers;
mod inputs;
mod measure;
mod optimiser;

mod suites;
mod table;

use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};

use table::Table;

const SUITES: [&str; 7] = ["speed", "glsl", "optimiser", "memory", "growth", "folder", "cargo"];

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
        _ if cfg!(debug_assertions) || !arguments.iter().all(|name| SUITES.contains(name)) => {
            eprintln!("usage: cargo run --release -p fgt-benches [-- {}]", SUITES.join(" "));
            return ExitCode::from(2);
        }
        [] => compare(&SUITES),
        _ => compare(&arguments),
    }
    ExitCode::SUCCESS
}

fn compare(suites: &[&str]) {
    let mut table = Table::default();
    for &suite in suites {
        eprintln!("Measuring: {suite}");
        if suite == "cargo" {
            cargo::rows().into_iter().for_each(|row| table.add(0, row));
            continue;
        }
        for (column, program) in [unoptimised_program(), this_program()].iter().enumerate() {
            let rows = measure::run(Command::new(program).args(["--suite", suite]));
            rows.lines().for_each(|line| table.add(column, table::Row::parse(line)));
        }
    }
    print!("{table}");
}

fn unoptimised_program() -> PathBuf {
    let arguments = ["build", "--quiet", "--package", "fgt-benches", "--profile", "build-script"];
    let mut build = Command::new(env!("CARGO"));
    measure::run(build.args(arguments).arg("--target-dir").arg(target()).current_dir(repository()));
    target().join("build-script/fgt-benches")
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
