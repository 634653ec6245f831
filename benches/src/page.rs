//! Puts results into docs/performance.md. Each suite's table stands between `<!-- SUITE -->` and
//! the next `<!-- end -->`.

use std::ops::Range;
use std::process::Command;

use crate::table::Table;
use crate::{chart, goals, measure, repository, target};

/// The suites whose comparisons with naga make the chart.
const CHARTED: [&str; 2] = ["speed", "glsl"];
const END: &str = "<!-- end -->\n";

/// Draws the chart if its suites have run: for the page, or else under target/.
pub fn write_chart(tables: &[(&str, Table)], is_for_page: bool) {
    let mut lines = Vec::new();
    for name in CHARTED {
        let Some((_, table)) = tables.iter().find(|table| table.0 == name) else { return };
        lines.extend(table.lines.iter().filter(|line| line.row().beside.starts_with("naga")));
    }
    let folder = if is_for_page { repository().join("docs/pictures") } else { target() };
    let path = folder.join("performance.svg");
    let svg = chart::draw("fgt's compile time, as a share of naga's (lower is better)", &lines);
    std::fs::write(&path, svg).expect("the chart can be written");
    eprintln!("Wrote {}", path.display());
}

pub fn write_tables(tables: &[(&str, Table)]) {
    let path = repository().join("docs/performance.md");
    let mut page = std::fs::read_to_string(&path).expect("the page is readable");
    replace(&mut page, "machine", &machine());
    for (suite, table) in tables {
        replace(&mut page, suite, &table.to_string());
    }
    let summary = goals::summary(&|suite| page[section(&page, suite)].to_owned());
    replace(&mut page, "goals", &summary.unwrap_or_default());
    std::fs::write(&path, page).expect("the page can be written");
}

fn replace(page: &mut String, name: &str, text: &str) {
    page.replace_range(section(page, name), &format!("\n{text}\n"));
}

fn section(page: &str, name: &str) -> Range<usize> {
    let marker = format!("<!-- {name} -->\n");
    let start = page.find(&marker).expect("the page has a place for each suite") + marker.len();
    start..start + page[start..].find(END).expect("each marker has an end")
}

fn machine() -> String {
    let processors = std::fs::read_to_string("/proc/cpuinfo").expect("Linux's /proc");
    let model = processors.lines().find_map(|line| line.strip_prefix("model name"));
    let model = model.map_or("unknown", |rest| rest.trim_start_matches(['\t', ':', ' ']));
    let rustc = measure::run(Command::new("rustc").arg("--version"));
    let version = rustc.split(' ').nth(1).expect("a version");
    format!("Measured with Rust {version} on {} cores: {model}.\n", measure::cores())
}
