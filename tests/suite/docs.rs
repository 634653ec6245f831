//! Each `fgt` block of the README and of docs/ must compile, and each `fgt,error` block must not.

use std::path::PathBuf;

use fgt_core::Severity;
use fgt_tests::{Program, Result, Runner, Trial, Variant, directive, files, root, trial};

/// Lets a block import the libraries of the pages: `import "lib/noise.fgt"` reads tests/docs/lib/.
const PATH: &str = "tests/docs/block.fgt";

pub fn trials() -> Vec<Trial> {
    let mut trials = Vec::new();
    for page in [root().join("README.md")].into_iter().chain(files("docs", "md")) {
        let text = std::fs::read_to_string(&page).unwrap_or_default();
        let mut lines = (1..).zip(text.lines());
        while let Some((line, fence)) = lines.next() {
            let Some(tag) = fence.trim().strip_prefix("```").map(String::from) else { continue };
            let inside = lines.by_ref().map(|(_, text)| text).take_while(|it| it.trim() != "```");
            let block = inside.collect::<Vec<_>>().join("\n");
            if tag.split(',').next() == Some("fgt") {
                let name = format!("docs::{}::line_{line}", page.file_stem().unwrap().display());
                trials.push(trial(name, move || check(&tag, block)));
            }
        }
    }
    trials
}

fn check(tag: &str, block: String) -> Result {
    let mut program = Program { path: PathBuf::from(PATH), ..Program::new(block.as_str()) };
    if block.contains("scalar") {
        program.validator_flags.push("--scalar-block-layout".into());
    }
    let case = directive::cases(program)?.remove(0);
    let program = &case.program;
    match tag {
        "fgt" if !case.job.passes.is_empty() => case.check(),
        "fgt" => {
            Variant::ALL.iter().try_for_each(|it| program.compile(it, &Runner::VULKAN).map(drop))
        }
        "fgt,error" => match program.try_compile(&Variant::OPTIMIZED, program.options.clone()) {
            Err(failure)
                if failure.diagnostics.list.iter().any(|it| it.severity == Severity::Error) =>
            {
                Ok(())
            }
            _ => Err("it compiles without an error".into()),
        },
        _ => Err(format!("expected `fgt` or `fgt,error`, not `{tag}`").into()),
    }
}
