//! The measurements that are taken once in each profile.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;

use fgt_core::{Language, Source, Stage};

use crate::compilers::{
    SETTINGS, Setting, compile_file, fgt, fgt_folder, naga, naga_fragment, shaderc,
};
use crate::inputs::{self, DIRECTIONS, PBR, TINY};
use crate::measure::{self, Comparison, batched, seconds};
use crate::table::NO_GOAL;
use crate::{remove_folder, this_program, write_folder};

const NAGA: &str = "naga, WGSL";

pub fn run(name: &str) {
    match name {
        "speed" => speed(),
        "glsl" => glsl(),
        "hlsl" => hlsl(),
        "public" => crate::public::run(),
        "to-glsl" => crate::to_glsl::run(),
        "optimiser" => crate::optimiser::run(),
        "interfaces" => crate::interfaces::run(),
        "derivatives" => crate::derivatives::run(),
        "memory" => memory(),
        "growth" => growth(),
        "folder" => folder(),
        _ => panic!("no suite is called {name}"),
    }
}

fn speed() {
    let large = PBR.map(inputs::large);
    let shaders = [("tiny", TINY), ("PBR", PBR), ("large", [&*large[0], &*large[1]])];
    for (optimize, setting, goal) in [(false, "off", 0.5), (true, "on", 1.0)] {
        for (name, [ours, theirs]) in shaders {
            let work = &format!("{name} shader, `optimize` {setting}");
            Comparison { work, beside: NAGA, goal }
                .times(batched(|| fgt(ours, optimize)), batched(|| naga(theirs)))
                .print();
        }
    }
}

fn hlsl() {
    let [tiny, pbr] =
        [include_str!("../shaders/tiny.frag.hlsl"), include_str!("../shaders/pbr.frag.hlsl")];
    beside_shaderc(Language::Hlsl, &sizes(tiny, pbr));
}

fn glsl() {
    let shaders = sizes(include_str!("../shaders/tiny.frag"), include_str!("../shaders/pbr.frag"));
    for (name, glsl) in &shaders {
        let ours = || fgt(Source::text("shader.frag", glsl), false);
        Comparison { work: &format!("{name} shader in GLSL"), beside: "naga, GLSL", goal: 0.25 }
            .times(batched(ours), batched(|| naga_fragment(glsl)))
            .print();
    }
    beside_shaderc(Language::Glsl, &shaders);
}

fn sizes(tiny: &str, pbr: &str) -> [(&'static str, String); 3] {
    [("tiny", tiny.into()), ("PBR", pbr.into()), ("large", inputs::large(pbr))]
}

fn beside_shaderc(language: Language, shaders: &[(&str, String)]) {
    // libshaderc is always an optimised build.
    if cfg!(debug_assertions) {
        return;
    }
    for Setting { optimize, suffix, beside, goal } in SETTINGS {
        let shaderc = shaderc(language, optimize);
        for (name, text) in shaders {
            let work = &format!("{name} shader in {}{suffix}", language.name().to_uppercase());
            let ours = || fgt(Source::text("shader.frag", text).language(language), optimize);
            Comparison { work, beside, goal }
                .times(batched(ours), batched(|| drop(shaderc(text, Stage::Fragment))))
                .print();
        }
    }
}

fn memory() {
    let files = [("a.fgt", PBR[0]), ("a.wgsl", PBR[1])]
        .map(|(path, pbr)| (path.into(), inputs::large(pbr)));
    let folder = write_folder("large", &files);
    let [ours, theirs] = files.map(|(path, _)| cost(&folder.join(path)).1);
    let comparison = Comparison { work: "peak memory, large shader", beside: NAGA, goal: 0.5 };
    comparison.row(ours, theirs, "MiB").print();
}

/// The CPU seconds and peak MiB of compiling a shader, or a crate's folder of them. A new process
/// does it, since an allocator that is warm from a small input spares only that its page faults.
fn cost(path: &Path) -> (f64, f64) {
    if path.is_dir() {
        without_outputs(path);
    }
    let output = measure::run(build_script(path).arg("--cost").arg(path));
    let figures = output.lines().last().and_then(|line| line.split_once(' '));
    let (time, peak) = figures.expect("two figures");
    (time.parse().expect("seconds"), peak.parse().expect("MiB"))
}

pub fn print_cost(path: &Path) {
    let mut time = 0.0;
    let work = || if path.is_dir() { fgt_folder() } else { compile_file(path) };
    let peak = measure::peak_mebibytes(|| time = seconds(work));
    println!("{time} {peak}");
}

/// This program, in the environment that Cargo gives the build script of the crate at `root`.
fn build_script(root: &Path) -> Command {
    let mut command = Command::new(this_program());
    command.env("CARGO_MANIFEST_DIR", root).env("OUT_DIR", root.join("out"));
    command.env("NUM_JOBS", measure::cores().to_string());
    command
}

fn time_build_script(root: &Path) -> f64 {
    seconds(|| drop(measure::run(build_script(root).arg("--folder"))))
}

fn without_outputs(root: &Path) -> &Path {
    remove_folder(&root.join("out"));
    std::fs::create_dir(root.join("out")).expect("target/ is writable");
    root
}

fn growth() {
    for (name, size, files) in DIRECTIONS {
        let [large, small] = [size * 10, size]
            .map(|size| write_folder(&format!("{name} {size}"), &files(size)).join("main.fgt"));
        print_growth(name, size, &large, &small);
    }
    print_growth("files in a folder", 50, &shader_folder(500), &shader_folder(50));
}

pub fn print_growth(name: &str, size: usize, large: &Path, small: &Path) {
    let beside = &size.to_string();
    let [time, memory] = ["time", "memory"].map(|what| format!("{name}: {what} for {}", size * 10));
    Comparison { work: &time, beside, goal: 12.0 }
        .times(|| cost(large).0, || cost(small).0)
        .print();
    Comparison { work: &memory, beside, goal: 12.0 }
        .row(cost(large).1, cost(small).1, "MiB")
        .print();
}

fn shader_folder(count: usize) -> PathBuf {
    write_folder(&format!("folder {count}"), &inputs::folder(count))
}

fn folder() {
    let root = shader_folder(500);
    time_build_script(without_outputs(&root));
    let mut edits = 500;
    for (edit, adds_binding, goal) in [("one edit", false, 0.05), ("a new binding", true, NO_GOAL)]
    {
        let after_edit = || {
            edits += 1;
            let mut text = inputs::variant(edits);
            if adds_binding {
                text += &format!("uniform added{edits} set(3) binding(0) : sampler2D\n");
            }
            std::fs::write(root.join("shaders/d0/s0.fgt"), text).expect("target/ is writable");
            time_build_script(&root)
        };
        let work = &format!("build script after {edit} among 500 shaders");
        Comparison { work, beside: "its cold run", goal }
            .times(after_edit, || time_build_script(without_outputs(&root)))
            .print();
    }

    // With every core busy from start to end, the ratio would be 1 over their number.
    let elapsed = || {
        let (root, start) = (without_outputs(&root), Instant::now());
        time_build_script(root);
        start.elapsed().as_secs_f64()
    };
    let work = &format!("elapsed time of that cold run, on {} cores", measure::cores());
    Comparison { work, beside: "its CPU time", goal: NO_GOAL }
        .times(elapsed, || time_build_script(without_outputs(&root)))
        .print();
}
