//! Gradients beside their functions on lavapipe, and beside Slang's if `slangc` is on `PATH`.

use std::process::Command;

use fgt_core::{Options, Stage};
use fgt_tests::{Action, Job, Module, Runner};

use crate::compilers::fgt;
use crate::measure::{self, Comparison, batched, seconds};
use crate::suites::print_growth;
use crate::write_folder;

/// Each function, with how often an invocation calls it: enough to outweigh starting the invocation.
const FUNCTIONS: [(&str, u32); 5] =
    [("shading", 200), ("pendulum", 8), ("waves", 8), ("orbit", 8), ("march", 8)];
const LAYERS: u32 = 60;

/// Steps of gradient ascent, or as many that use only the value.
fn source(call: &str, rounds: u32) -> String {
    format!(
        "{}
        buffer found binding(0) : [vec4]
        buffer points binding(1) : [vec4]
        compute_shader workgroup_size(64) {{
            let p = points[gl_global_invocation_id.x]
            for round in 0..{rounds} {{ p += {call}(p) * 0.001 }}
            found[gl_global_invocation_id.x] = p
        }}",
        include_str!("../shaders/derivatives.fgt")
    )
}

fn compile(source: &str) -> Vec<u32> {
    fgt_core::compile(source, &Options::default())
        .expect("fgt compiles the shader")
        .shaders
        .remove(0)
        .words
}

fn on_device(words: &[u32], layers: u32) -> Vec<f32> {
    let points: Vec<f32> = (0..4096).map(|at| (at as f32 * 12.9898).sin()).collect();
    let job =
        Job::default().pass(Action::Compute([16, 1, layers])).output(0, 16384).input(1, points);
    let module = Module { stage: Stage::Compute, name: None, words: words.to_vec(), glsl: None };
    Runner::VULKAN.run(&[module], &job).expect("the shader runs").get(0)
}

/// One layer's time is mostly the driver's compile.
fn run_time(words: &[u32]) -> f64 {
    seconds(|| drop(on_device(words, LAYERS))) - seconds(|| drop(on_device(words, 1)))
}

pub fn run() {
    let has_slang = Command::new("slangc").arg("-v").output().is_ok();
    for (name, rounds) in FUNCTIONS {
        let text = source(&format!("grad({name})"), rounds);
        let (gradient, function) = (compile(&text), compile(&source(name, rounds)));
        Comparison {
            work: &format!("gradient of {name}, run on lavapipe"),
            beside: "the function",
            goal: 4.0,
        }
        .times(|| run_time(&gradient), || run_time(&function))
        .print();
        if has_slang {
            beside_slang(name, rounds, &text, &gradient);
        }
    }
    let [large, small] = [2000, 200].map(chain);
    let sizes = [&large, &small].map(|text| compile(text).len() as f64 * 4.0);
    Comparison { work: "gradient of 2000 functions, size", beside: "200", goal: 12.0 }
        .row(sizes[0], sizes[1], "bytes")
        .print();
    let [large, small] = [("2000", large), ("200", small)].map(|(count, text)| {
        write_folder(&format!("gradient {count}"), &[("main.fgt".into(), text)]).join("main.fgt")
    });
    print_growth("gradient of functions", 200, &large, &small);
}

/// Without `-O0`, slangc would run spirv-opt, which the `slangtorch` package lacks.
fn beside_slang(name: &str, rounds: u32, ours: &str, our_words: &[u32]) {
    let empty = "[shader(\"compute\")] [numthreads(1, 1, 1)] void main() {}";
    let files =
        [("all.slang", include_str!("../shaders/derivatives.slang")), ("empty.slang", empty)];
    let folder = write_folder("slang", &files.map(|(path, text)| (path.into(), text.into())));
    let slangc = |file: &str| {
        let mut command = Command::new("slangc");
        command.current_dir(&folder).args([
            file,
            "-O0",
            "-target",
            "spirv",
            "-o",
            &format!("{file}.spv"),
        ]);
        command.args([format!("-DFUNCTION={name}"), format!("-DROUNDS={rounds}")]);
        seconds(|| drop(measure::run(&mut command)))
    };
    Comparison {
        work: &format!("gradient of {name}, compile"),
        beside: "slangc, less its start",
        goal: 0.05,
    }
    .times(batched(|| fgt(ours, true)), || slangc("all.slang") - slangc("empty.slang"))
    .print();

    let bytes = std::fs::read(folder.join("all.slang.spv")).expect("slangc wrote it");
    let theirs: Vec<u32> =
        bytes.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).collect();
    let (found, expected) = (on_device(our_words, 1), on_device(&theirs, 1));
    assert!(
        found.iter().zip(&expected).all(|(a, b)| (a - b).abs() < 1e-3),
        "the gradients of {name} agree"
    );
    Comparison {
        work: &format!("gradient of {name}, run beside Slang's"),
        beside: "slangc",
        goal: 1.0,
    }
    .times(|| run_time(our_words), || run_time(&theirs))
    .print();
}

/// Functions that each have a loop and a branch, and call the one before.
fn chain(count: usize) -> String {
    let mut text = "fn step0(p: vec4) -> f32 { return p.x * p.y }\n".to_owned();
    for at in 1..=count {
        text += &format!(
            "fn step{at}(p: vec4) -> f32 {{
                for i in 0..3 {{ if p.w > {at}.5 {{ p = sin(p) * p.yzwx }} }}
                return step{}(p) * p.z
            }}\n",
            at - 1
        );
    }
    text + &source(&format!("grad(step{count})"), 1)
}
