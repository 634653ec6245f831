//! `cargo build` of a crate with 500 shaders and their bindings: the build script, and rustc on the
//! file that it generates.

use std::path::Path;

use crate::cargo::{FGT_BUILD, cargo_command, fgt_dependencies, make_crate};
use crate::inputs;
use crate::measure::{self, Comparison, seconds};
use crate::table::{NO_GOAL, Row};

const SHADERS: usize = 500;
const INCLUDING: &str = r#"
fgt_macro::include_shaders!();
fn main() { println!("{}", shaders::d0::s0::FRAGMENT.len() + shaders::d0::s0::bindings::ALL.len()); }"#;

pub fn rows() -> [Row; 3] {
    let shaders = inputs::folder(SHADERS);
    let mut files = vec![("build.rs", FGT_BUILD), ("src/main.rs", "fn main() {}")];
    files.extend(shaders.iter().map(|(path, text)| (&**path, &**text)));
    let root = make_crate("bindings", &fgt_dependencies(""), &files);
    let write = |path, text: &str| std::fs::write(root.join(path), text).expect("a writable file");
    let cold = |main: &str| {
        write("src/main.rs", main);
        cargo(&root, &["clean", "--package", "bindings"]);
        cargo(&root, &["build"])
    };
    // This builds the dependencies, which no row counts.
    cargo(&root, &["build"]);
    let mut rounds = [0, 1, 2].map(|round| {
        let (without, with) = (cold("fn main() {}"), cold(INCLUDING));
        write("shaders/d0/s0.fgt", &inputs::variant(SHADERS + round));
        [without, with, cargo(&root, &["build"]), cargo(&root, &["build"])]
    });
    let [without, with, edited, untouched] = [0, 1, 2, 3].map(|column| {
        rounds.sort_by(|a, b| a[column].total_cmp(&b[column]));
        rounds[1][column]
    });
    let row = |state: &str, beside, ours, theirs| {
        let work = &format!("`cargo build`, {SHADERS} shaders with bindings, {state}");
        Comparison { work, beside, goal: NO_GOAL }.row(ours, theirs, "s")
    };
    [
        row("cold", "not including the generated file", with, without),
        row("after one edit", "cold", edited, with),
        row("untouched", "cold", untouched, with),
    ]
}

/// The CPU seconds of Cargo and all that it starts. A user's own crate is built incrementally
/// and linted.
fn cargo(root: &Path, arguments: &[&str]) -> f64 {
    let mut command = cargo_command(root, arguments);
    command.arg("--offline").env("CARGO_INCREMENTAL", "1").env_remove("RUSTFLAGS");
    seconds(|| drop(measure::run(&mut command)))
}
