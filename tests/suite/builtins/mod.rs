//! The values of built-in functions. Those of numbers alone meet a reference here, on the device and
//! folded; the others run in tests/shaders/.

mod case;
mod float;
mod integer;

use std::collections::BTreeSet;
use std::process::Command;

use fgt_tests::{Job, Program, Result, Runner, Trial, Variant, files, khronos, root, trial};

use case::Case;

fn groups() -> Vec<(String, Vec<Case>)> {
    let mut groups = vec![("words".into(), integer::words()), ("widths".into(), integer::widths())];
    for t in ["f16", "f32", "f64"] {
        groups.push((format!("common_{t}"), float::common(t)));
        groups.push((format!("geometry_{t}"), float::geometry(t)));
    }
    for t in ["f16", "f32"] {
        groups.push((format!("transcendental_{t}"), float::transcendental(t)));
    }
    for t in ["i8", "i16", "i32", "i64", "u8", "u16", "u32", "u64"] {
        groups.push((format!("common_{t}"), integer::common(t)));
    }
    groups
}

pub fn trials() -> Vec<Trial> {
    let mut trials = vec![trial("builtins::all_are_run", all_are_run), trial(PRINTING, printing)];
    for (way, folded) in [("computed", false), ("folded", true)] {
        for (name, cases) in groups() {
            trials.push(trial(format!("builtins::{name}::{way}"), move || {
                case::check(&cases, folded)
            }));
        }
    }
    trials
}

/// Every function of the reference is in a case here, or is called by a shader test that runs.
fn all_are_run() -> Result {
    let mut run: BTreeSet<String> = ["debug_printf".into()].into();
    run.extend(groups().iter().flat_map(|group| &group.1).map(|case| case.name.into()));
    for path in files("tests/shaders", "fgt") {
        let text = String::from_utf8_lossy(&std::fs::read(path)?).into_owned();
        let code = text.lines().filter_map(|line| line.split("//").next());
        let words = code.flat_map(|line| line.split(|it: char| !it.is_alphanumeric() && it != '_'));
        run.extend(words.filter(|_| text.contains("//~ run")).map(String::from));
    }
    let reference = std::fs::read_to_string(root().join("docs/builtins.md"))?;
    let names = reference.lines().filter_map(|line| line.strip_prefix("- `")?.split('`').next());
    let (found, missing): (Vec<_>, Vec<_>) = names.partition(|&name| run.contains(name));
    assert!(found.len() > 300, "the reference has changed its form");
    if missing.is_empty() { Ok(()) } else { Err(format!("no test runs {missing:?}").into()) }
}

const PRINTING: &str = "builtins::printing";

/// The validation layer prints only if it is told to when it loads, so this starts itself again.
fn printing() -> Result {
    let program = Program::new(
        r#"compute_shader workgroup_size(1) {
            let n = i32(gl_local_invocation_index)
            debug_printf("<%d %u %x %.2f %v2d %lu 5%%>", n - 7, 8u32, 255u32, 1.5, ivec2(n, 3), 1u64 << 40)
        }"#,
    );
    program.run(&Variant::OPTIMIZED, &Runner::VULKAN, &Job::compute(1))?;
    if std::env::var_os("VK_LAYER_PRINTF_ENABLE").is_some() {
        return Ok(());
    }
    let mut again = Command::new(std::env::current_exe()?);
    again
        .args([PRINTING, "--exact"])
        .envs(["VK_LAYER_PRINTF_ENABLE", "VK_LAYER_PRINTF_TO_STDOUT"].map(|name| (name, "1")));
    let printed = khronos::run(&mut again)?;
    assert!(printed.contains("<-7 8 ff 1.50 0, 3 1099511627776 5%>"), "{printed}");
    Ok(())
}
