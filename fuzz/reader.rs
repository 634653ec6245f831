//! Feeds one of fgt's readers, which `FGT_READER` names. Every input must give a located error or
//! modules that pass spirv-val: never a panic, a hang or an invalid module.

#![no_main]

use std::collections::HashSet;
use std::hash::{BuildHasher, RandomState};
use std::sync::{LazyLock, Mutex};

use fgt_core::{
    Code, Compilation, DebugInfo, Failure, Options, Severity, Source, Stage, Target, steps,
};

static READER: LazyLock<String> =
    LazyLock::new(|| std::env::var("FGT_READER").expect("FGT_READER"));
/// Most inputs that compile give a module that an earlier one gave, and spirv-val is slow.
static VALIDATED: LazyLock<(RandomState, Mutex<HashSet<u64>>)> = LazyLock::new(Default::default);

/// The input's last byte, which in a seed is a line break, also picks the options and the stage.
fn compile(input: &[u8], spirv_val: bool) -> Result<Compilation, Failure> {
    let choice = usize::from(input.last().map_or(0, |last| last ^ b'\n'));
    let mut options = Options::default();
    options.target =
        [Target::Vulkan13, Target::Vulkan10, Target::OpenGl45, Target::Wgpu][choice % 4];
    (options.optimize, options.debug, options.spirv_val) =
        (input.len().is_multiple_of(2), DebugInfo::None, spirv_val);
    if *READER == "ir" {
        return steps::translate("input.ir".as_ref(), input, &options);
    }
    let says = |word: &[u8]| input.windows(word.len()).any(|window| window == word);
    let usual =
        if says(b"local_size") || says(b"numthreads") { Stage::Compute } else { Stage::Fragment };
    let stage = Stage::ALL.get((choice / 4).wrapping_sub(1)).copied().unwrap_or(usual);
    fgt_core::compile(
        Source::text("input", input).language(READER.parse().expect("a language")).stage(stage),
        &options,
    )
}

libfuzzer_sys::fuzz_target!(|input: &[u8]| match compile(input, false) {
    Ok(compiled) => {
        let (hasher, seen) = &*VALIDATED;
        if compiled
            .shaders
            .iter()
            .filter(|shader| seen.lock().unwrap().insert(hasher.hash_one(&shader.words)))
            .count()
            > 0
        {
            compile(input, true).unwrap();
        }
    }
    Err(failure) => {
        let text = failure.to_string();
        for error in
            failure.diagnostics.list.iter().filter(|error| error.severity == Severity::Error)
        {
            // An error in SPIR-V names its instruction and has no text to point into.
            assert!(!error.primary.span.is_none() || *READER == "spirv", "{text}");
            assert!(
                error.code != Code::InvalidIr || matches!(READER.as_str(), "ir" | "spirv"),
                "{text}"
            );
        }
    }
});
