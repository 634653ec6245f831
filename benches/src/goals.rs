//! One table of all the goals, each with the worst figure that the suites' tables have for it.

use crate::table::{PROFILES, markdown};

/// The work, what it stands beside, its suites, and a text that only its lines there have.
const GOALS: [(&str, &str, &[&str], &str); 16] = [
    ("`.fgt` to SPIR-V, `optimize` off", "naga, WGSL", &["speed"], "` off"),
    ("`.fgt` to SPIR-V, optimised", "naga, which does not optimise", &["speed"], "` on"),
    ("GLSL to SPIR-V, `optimize` off", "naga, GLSL", &["glsl"], "naga"),
    ("GLSL or HLSL, `optimize` off", "warm libshaderc -O0", &["glsl", "hlsl", "public"], "-O0"),
    ("GLSL or HLSL, optimised", "warm libshaderc -O", &["glsl", "hlsl", "public"], "optimised"),
    ("the command on one small file", "a glslc process", &["interfaces"], "glslc"),
    ("SPIR-V to GLSL", "spirv-cross", &["to-glsl"], "spirv-cross"),
    ("SPIR-V to GLSL", "naga", &["to-glsl"], "naga"),
    ("cold build with fgt-macro and fgt-build", "naga in build.rs", &["cargo"], "cold build"),
    ("the same with `glsl` on", "naga with `glsl-in` too", &["cargo"], "`glsl` on"),
    ("build script after one edit among 500 shaders", "its cold run", &["folder"], "one edit"),
    ("`cargo check`, 50 inline shaders", "their words pasted in", &["cargo"], "cargo check"),
    ("time for ten times the input", "the smaller input", &["growth"], ": time"),
    ("memory for ten times the input", "the smaller input", &["growth"], ": memory"),
    ("peak memory, large shader", "naga, WGSL", &["memory"], "peak"),
    ("optimised, stripped bytes of public GLSL", "glslc -O", &["public"], "stripped"),
];

/// `table_of` gives a suite's table as text, so that those on the page serve as well as new ones.
pub fn summary(table_of: &dyn Fn(&str) -> String) -> Option<String> {
    let mut lines = Vec::new();
    for (work, beside, suites, mark) in GOALS {
        let tables: Vec<String> = suites.iter().map(|suite| table_of(suite)).collect();
        let column =
            |heading| tables.iter().flat_map(|table| cells(table, mark, heading)).collect();
        let [goal, first, second] = ["Goal", PROFILES[0], PROFILES[1]].map(|it| worst(column(it)));
        if !goal.is_empty() {
            lines.push([work.into(), beside.into(), goal, first, second]);
        }
    }
    (!lines.is_empty()).then(|| markdown(lines))
}

/// The cells under a heading, of the lines that have `mark` and a goal.
fn cells<'a>(table: &'a str, mark: &str, heading: &str) -> Vec<&'a str> {
    let split = |line: &'a str| line.split('|').map(str::trim).collect::<Vec<_>>();
    let headings = split(table.trim_start().lines().next().unwrap_or(""));
    let [Some(goal), Some(wanted)] =
        ["Goal", heading].map(|name| headings.iter().position(|it| *it == name))
    else {
        return Vec::new();
    };
    let lines = table.lines().filter(|line| line.contains(mark)).map(split);
    lines.filter(|line| !line[goal].is_empty()).map(|line| line[wanted]).collect()
}

/// The cell that starts with the highest number, without the figures behind that.
fn worst(cells: Vec<&str>) -> String {
    let ratio = |cell: &str| cell.split(' ').next().and_then(|it| it.parse().ok()).unwrap_or(0.0);
    let rank = |cell: &str| -> (f64, bool) { (ratio(cell), cell.contains("missed")) };
    let worst = cells.into_iter().max_by(|a, b| rank(a).partial_cmp(&rank(b)).expect("no NaN"));
    worst.and_then(|cell| cell.split(" (").next()).unwrap_or("").to_owned()
}
