//! What users wait for in Cargo, measured on real crates in the dev profile.

use std::path::{Path, PathBuf};
use std::process::Command;

use crate::inputs::{Files, TINY};
use crate::measure::{self, Comparison, seconds};
use crate::table::Row;
use crate::{remove_folder, repository, write_folder};

pub const FGT_BUILD: &str = r#"fn main() { fgt_build::compile_dir("shaders"); }"#;
const FGT_MAIN: &str = r#"
fgt_macro::include_shaders!();
const INLINE: &[u32] = fgt_macro::fgt_shader!("shaders/tiny.fgt");
fn main() { println!("{}", shaders::tiny::FRAGMENT.len() + INLINE.len()); }"#;

const NAGA_BUILD: &str = r#"
fn main() {
    let module = naga::front::wgsl::parse_str(&std::fs::read_to_string("tiny.wgsl").unwrap()).unwrap();
    let mut validator = naga::valid::Validator::new(Default::default(), Default::default());
    let info = validator.validate(&module).unwrap();
    let words = naga::back::spv::write_vec(&module, &info, &Default::default(), None).unwrap();
    std::fs::write(std::env::var("OUT_DIR").unwrap() + "/words.rs", format!("&{words:?}")).unwrap();
}"#;
const NAGA_MAIN: &str = r#"
const WORDS: &[u32] = include!(concat!(env!("OUT_DIR"), "/words.rs"));
fn main() { println!("{}", WORDS.len()); }"#;

pub fn rows() -> [Row; 3] {
    let plain = Comparison {
        work: "cold build with fgt-macro and fgt-build",
        beside: "naga in build.rs",
        goal: 0.65,
    };
    let glsl = Comparison {
        work: "the same with `glsl` on",
        beside: "naga with `glsl-in` too",
        goal: 0.8,
    };
    [cold_build(plain, "", ""), cold_build(glsl, "'glsl'", "'glsl-in'"), inline_shaders()]
}

/// The features are those that each side adds.
fn cold_build(comparison: Comparison, our_features: &str, their_features: &str) -> Row {
    let ours = make_crate(
        "cold-fgt",
        &fgt_dependencies(our_features),
        &[("build.rs", FGT_BUILD), ("src/main.rs", FGT_MAIN), ("shaders/tiny.fgt", TINY[0])],
    );
    let theirs = make_crate(
        "cold-naga",
        &format!(
            "[build-dependencies.naga]\nversion = '31'\nfeatures = ['wgsl-in', 'spv-out', {their_features}]"
        ),
        &[("build.rs", NAGA_BUILD), ("src/main.rs", NAGA_MAIN), ("tiny.wgsl", TINY[1])],
    );
    let cold = |root: &Path| {
        remove_folder(&root.join("target"));
        cargo(root, &["build", "--offline"])
    };
    comparison.times(|| cold(&ours), || cold(&theirs))
}

fn inline_shaders() -> Row {
    let (mut inline, mut pasted) = (String::new(), String::new());
    for index in 0..50 {
        let shader = TINY[0].replace("0.5", &format!("0.5{index}1"));
        let compiled =
            fgt_core::compile(&shader, &Default::default()).expect("the shader compiles");
        inline += &format!("pub const S{index}: &[u32] = fgt_macro::fgt_shader! {{ {shader} }};\n");
        pasted += &format!("pub const S{index}: &[u32] = &{:?};\n", compiled.shaders[0].words);
    }
    let check = |name: &str, dependencies: &str, text: String| {
        let root = make_crate(name, dependencies, &[("src/lib.rs", &text)]);
        cargo(&root, &["check", "--offline"]);
        let mut edits = 0;
        move || {
            edits += 1;
            let edited = format!("{text}pub const EDITS: u32 = {edits};\n");
            std::fs::write(root.join("src/lib.rs"), edited).expect("target/ is writable");
            cargo(&root, &["check", "--offline"])
        }
    };
    let ours = check("inline", &dependency("dependencies", "fgt-macro", ""), inline);
    Comparison {
        work: "`cargo check`, 50 inline shaders",
        beside: "their words pasted in",
        goal: 1.5,
    }
    .times(ours, check("pasted", "", pasted))
}

pub fn fgt_dependencies(features: &str) -> String {
    dependency("dependencies", "fgt-macro", features)
        + &dependency("build-dependencies", "fgt-build", features)
}

fn dependency(section: &str, name: &str, features: &str) -> String {
    format!("[{section}.{name}]\npath = {:?}\nfeatures = [{features}]\n", repository().join(name))
}

/// Writes a crate that uses the repository's versions of its dependencies, and fetches those.
pub fn make_crate(name: &str, dependencies: &str, sources: &[(&str, &str)]) -> PathBuf {
    let manifest =
        format!("[package]\nname = '{name}'\nedition = '2024'\n[workspace]\n{dependencies}");
    let lock = std::fs::read_to_string(repository().join("Cargo.lock")).expect("a lock file");
    let mut files: Files = vec![("Cargo.toml".into(), manifest), ("Cargo.lock".into(), lock)];
    files.extend(sources.iter().map(|&(path, text)| (path.into(), text.into())));
    let root = write_folder(name, &files);
    cargo(&root, &["fetch"]);
    root
}

/// The CPU seconds of Cargo and all that it starts.
fn cargo(root: &Path, arguments: &[&str]) -> f64 {
    seconds(|| drop(measure::run(&mut cargo_command(root, arguments))))
}

pub fn cargo_command(root: &Path, arguments: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO"));
    command.args(arguments).current_dir(root).env("CARGO_TARGET_DIR", root.join("target"));
    // Cargo builds a crate from a registry, unlike one from a path, with no incremental state or lints.
    command.env("CARGO_INCREMENTAL", "0").env("RUSTFLAGS", "--cap-lints allow");
    command.env("RUSTC_WRAPPER", "");
    command
}
