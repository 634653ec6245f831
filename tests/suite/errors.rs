//! Each file under tests/errors/ must draw exactly the diagnostics in the `.stderr` file beside it.

use std::path::Path;

use fgt_core::{Code, FileSystem, Source};
use fgt_tests::{Program, Result, Trial, bless, directive, files, name_of, root, trial};

pub fn trials() -> Vec<Trial> {
    let snapshots = fgt_tests::sources("tests/errors").into_iter();
    let mut trials: Vec<_> = snapshots.map(|it| trial(name_of(&it), move || check(&it))).collect();
    trials.push(trial("errors::every_code_has_a_snapshot", every_code_has_a_snapshot));
    trials
}

fn check(path: &Path) -> Result {
    // The file is compiled from its own folder, so that snapshots hold short paths.
    let disk = FileSystem::new(path.parent().unwrap());
    let program = Program { path: path.file_name().unwrap().into(), ..Program::file(path)? };
    let mut snapshot = String::new();
    for case in directive::cases(program)? {
        let Program { path, text, options, .. } = &case.program;
        let diagnostics = match fgt_core::compile(Source::text(path, text).loader(&disk), options) {
            Ok(compilation) => {
                // Warnings alone leave modules, which must be valid.
                let modules: Vec<_> = compilation.shaders.into_iter().map(Into::into).collect();
                let flags = &case.program.validator_flags;
                fgt_tests::unless_missing(fgt_tests::khronos::validate(
                    &modules,
                    options.target,
                    flags,
                ))?;
                compilation.warnings
            }
            Err(failure) => failure.diagnostics,
        };
        if diagnostics.list.is_empty() {
            return Err(format!("it compiles without a diagnostic {}", case.name).into());
        }
        if !case.name.is_empty() {
            snapshot += &format!("=== {}\n", case.name);
        }
        snapshot += &format!("{}\n", diagnostics.to_string().trim_end());
    }
    bless(&path.with_extension("stderr"), &snapshot)
}

/// A code that no source file can draw has its snapshot from a test of its own, anywhere in tests/.
fn every_code_has_a_snapshot() -> Result {
    let mut snapshots = String::new();
    for path in files(root().join("tests"), "stderr") {
        snapshots += &std::fs::read_to_string(path)?;
    }
    let lacking = Code::ALL.iter().filter(|(code, _)| !snapshots.contains(&format!("[{code}]")));
    let lacking: Vec<_> = lacking.map(|(code, _)| format!("{code} {code:?}")).collect();
    if lacking.is_empty() {
        Ok(())
    } else {
        Err(format!("no snapshot shows {}", lacking.join(", ")).into())
    }
}
