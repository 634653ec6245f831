//! Random, well-defined programs. Each piece of one is made twice over: as source text, and as a Rust
//! closure that evaluates it. Every variant must give what the closures give.
//!
//! `FGT_RANDOM=FIRST..END` chooses the seeds, one for each program.

mod expression;
mod generator;
mod machine;
mod place;
mod statement;

use std::ops::Range;
use std::path::Path;

use fgt_core::GlslVersion;
use fgt_tests::{Job, Memory, Missing, Program, Result, Runner, Trial, Usage, Variant, trial};
use generator::{Generated, INVOCATIONS, PRELUDE, SPECIALIZED, WORDS, generate};

/// Programs in one shader.
const BATCH: usize = 8;

/// More than a `Record` of the prelude takes.
const RECORD_BYTES: usize = 128;

pub fn trials() -> Vec<Trial> {
    let seeds = std::env::var("FGT_RANDOM").unwrap_or("0..200".into());
    let (first, end) = seeds.split_once("..").expect("FGT_RANDOM is FIRST..END");
    let [first, end] = [first, end].map(|seed| seed.parse::<u64>().expect("a seed is a number"));
    let batch = |start: u64| {
        let seeds = start..end.min(start + BATCH as u64);
        trial(format!("random::{seeds:?}"), move || {
            // The report is of one program, if one fails by itself.
            check(seeds.clone()).or_else(|error| {
                seeds.into_iter().try_for_each(|seed| check(seed..seed + 1))?;
                Err(error)
            })
        })
    };
    (first..end).step_by(BATCH).map(batch).collect()
}

fn check(seeds: Range<u64>) -> Result {
    let programs: Vec<Generated> =
        seeds.clone().enumerate().map(|(slot, seed)| generate(seed, slot)).collect();
    let items: String = programs.iter().map(|program| program.text.as_str()).collect();
    let calls: String =
        programs.iter().map(|program| format!("    {}()\n", program.main)).collect();
    let stage = format!("compute_shader workgroup_size({INVOCATIONS}) {{\n{calls}}}\n");
    let text = format!("{PRELUDE}{items}{stage}");
    // A batch keeps to one driver, so that a long run covers them all.
    let mut runners = Runner::ALL.iter().chain(Runner::WGPU).cycle();
    let runner = runners.nth(seeds.start as usize / BATCH).expect("it cycles");
    // It is written first, so that it is there if the driver crashes.
    let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("random-{}.fgt", seeds.start));
    std::fs::write(&path, &text)?;
    match compare(&text, runner, seeds.start as usize / BATCH, &programs) {
        Err(error) if !error.is::<Missing>() => {
            Err(format!("{} (seeds {seeds:?}) on {}: {error}", path.display(), runner.name).into())
        }
        outcome => {
            std::fs::remove_file(path)?;
            outcome
        }
    }
}

fn compare(text: &str, runner: &Runner, batch: usize, programs: &[Generated]) -> Result {
    let before: Vec<u32> = programs.iter().flat_map(|program| program.before.clone()).collect();
    let after: Vec<u32> = programs.iter().flat_map(|program| program.after.clone()).collect();
    let mut job = Job::compute(1)
        .input(0, before)
        .with(1, Usage::Storage, Memory::Same(0.into()))
        .input(2, vec![0u8; RECORD_BYTES * INVOCATIONS * BATCH]);
    job.specialization.insert(0, [SPECIALIZED].into());
    let (program, mut seen) = (Program::new(text), Vec::new());
    for variant in Variant::ALL {
        let modules = program
            .compile(variant, runner)
            .map_err(|error| format!("{}: {error}", variant.name))?;
        if seen.contains(&modules[0].words) {
            continue;
        }
        judge(variant.name, &runner.run(&modules, &job)?.get(0), &after)?;
        seen.push(modules[0].words.clone());
    }
    // It runs once more as GLSL, where the batches take the versions and the variants in turn.
    let versions =
        [GlslVersion::V430, GlslVersion::Es310, GlslVersion::Vulkan460, GlslVersion::V450];
    let (version, variant) =
        (versions[batch % versions.len()], &Variant::ALL[batch % Variant::ALL.len()]);
    // Mesa's GLSL compiler moves a load past a store to another block, though that is the same memory.
    let one_block = Program::new(text.replace("same_words[", "words["));
    let program = if version.is_vulkan() { program } else { one_block };
    let outputs =
        program.run_glsl(variant, version, &job)?.ok_or(format!("GLSL {version} refuses it"))?;
    judge(&format!("{} as GLSL {version}", variant.name), &outputs.get(0), &after)
}

fn judge(name: &str, words: &[u32], after: &[u32]) -> Result {
    let Some(at) = (0..after.len()).find(|&at| words[at] != after[at]) else { return Ok(()) };
    let (word, invocation) = (at % WORDS, at / WORDS % INVOCATIONS);
    Err(format!(
        "{name} leaves {} in word {word} of invocation {invocation}, not {}",
        words[at], after[at]
    )
    .into())
}
