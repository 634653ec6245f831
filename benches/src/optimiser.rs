//! The optimiser beside `glslc -O`, on shaders written in both languages: the size of the output, the
//! time to make it, and the time that it takes on lavapipe.

use fgt_core::{DebugInfo, Language, Options, Source, Stage};
use fgt_tests::{Action, Job, Module, Runner};

use crate::compilers::{fgt, shaderc};
use crate::inputs;
use crate::measure::{Comparison, batched, seconds};
use crate::table::NO_GOAL;

struct Twins {
    name: &'static str,
    stage: Stage,
    fgt: String,
    glsl: String,
}

macro_rules! twins {
    ($name:literal, $extension:literal, $stage:ident) => {
        Twins {
            name: $name,
            stage: Stage::$stage,
            fgt: include_str!(concat!("../shaders/", $name, ".fgt")).into(),
            glsl: include_str!(concat!("../shaders/", $name, ".", $extension)).into(),
        }
    };
}

fn all() -> [Twins; 7] {
    let pbr = twins!("pbr", "frag", Fragment);
    let (fgt, glsl) = (inputs::large(&pbr.fgt), inputs::large(&pbr.glsl));
    [
        twins!("tiny", "frag", Fragment),
        Twins { name: "PBR", ..pbr },
        Twins { name: "large", stage: Stage::Fragment, fgt, glsl },
        twins!("skin", "vert", Vertex),
        twins!("march", "comp", Compute),
        twins!("flock", "comp", Compute),
        twins!("median", "comp", Compute),
    ]
}

fn stripped(source: &str) -> Vec<u32> {
    let mut options = Options::default();
    options.debug = DebugInfo::None;
    let compilation = fgt_core::compile(Source::text("shader.fgt", source), &options);
    compilation.expect("fgt compiles the shader").shaders.remove(0).words
}

pub fn run() {
    let (shaderc, all) = (shaderc(Language::Glsl, true), all());
    // libshaderc is always an optimised build.
    let goal = if cfg!(debug_assertions) { NO_GOAL } else { 0.1 };
    for Twins { name, stage, fgt: ours, glsl } in &all {
        let work = &format!("{name} shader, optimised");
        Comparison { work, beside: "warm libshaderc -O", goal }
            .times(batched(|| fgt(ours.as_str(), true)), batched(|| drop(shaderc(glsl, *stage))))
            .print();
    }
    // The output is the same in both profiles.
    if cfg!(debug_assertions) {
        return;
    }
    for Twins { name, stage, fgt, glsl } in &all {
        let [ours, theirs] = [stripped(fgt), shaderc(glsl, *stage)].map(|words| words.len() * 4);
        let work = &format!("{name} shader, stripped size");
        Comparison { work, beside: "glslc -O", goal: 1.0 }
            .row(ours as f64, theirs as f64, "bytes")
            .print();
    }
    for (twins, groups) in all[4..].iter().zip([[16, 16, 20], [16, 1, 20], [64, 1, 200]]) {
        on_device(twins, shaderc(&twins.glsl, twins.stage), groups);
    }
}

/// Each layer of workgroups does the same work, so one layer's time is mostly the driver's compile.
fn on_device(twins: &Twins, theirs: Vec<u32>, [x, y, layers]: [u32; 3]) {
    let input: Vec<f32> = (0..4096).map(|at| (at as f32 * 12.9898).sin()).collect();
    let run = |words: &[u32], layers| {
        let job = Job::default().pass(Action::Compute([x, y, layers]));
        let job = job.input(0, vec![0u32; 128 * 128 * 4]).input(1, input.clone());
        let module =
            Module { stage: Stage::Compute, name: None, words: words.to_vec(), glsl: None };
        Runner::VULKAN.run(&[module], &job).expect("the shader runs").get::<f32>(0)
    };
    let ours = stripped(&twins.fgt);
    let (found, expected) = (run(&ours, 1), run(&theirs, 1));
    let are_close = found.iter().zip(&expected).all(|(a, b)| (a - b).abs() < 1e-2);
    assert!(are_close, "the two {} shaders compute the same values", twins.name);
    let time =
        |words: &[u32]| seconds(|| drop(run(words, layers))) - seconds(|| drop(run(words, 1)));
    let work = &format!("{} shader, run on lavapipe", twins.name);
    Comparison { work, beside: "glslc -O", goal: 1.0 }
        .times(|| time(&ours), || time(&theirs))
        .print();
}
