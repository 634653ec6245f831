//! The chart of docs/performance.md: a pair of bars for each comparison, against the peer's 1.

use crate::table::{Line, PROFILES};

const COLOURS: [&str; 2] = ["#1f6feb", "#e8871e"];
/// Where the bars start, and how long the peer's would be.
const LEFT: f64 = 230.0;
const UNIT: f64 = 420.0;
const TOP: usize = 56;
const STEP: usize = 32;

pub fn draw(title: &str, lines: &[&Line]) -> String {
    let bottom = TOP + lines.len() * STEP;
    let (width, height) = (LEFT + UNIT + 50.0, bottom + 26);
    let mut svg = format!(
        "<svg xmlns='http://www.w3.org/2000/svg' width='{width}' height='{height}' \
         font-family='sans-serif' font-size='12'>\n\
         <rect width='100%' height='100%' fill='white'/>\n\
         <text x='12' y='22' font-size='14' font-weight='bold'>{title}</text>\n"
    );
    for (column, profile) in PROFILES.iter().enumerate() {
        svg += &bar(column, LEFT + 110.0 * column as f64, 34, 11.0, profile);
    }
    for mark in [0.0, 0.25, 0.5, 0.75, 1.0] {
        let (x, y) = (LEFT + mark * UNIT, bottom + 14);
        svg += &format!(
            "<path d='M{x} {TOP}V{bottom}' stroke='#ccc'/>\
             <text x='{x}' y='{y}' text-anchor='middle'>{mark}</text>\n"
        );
    }
    for (position, line) in lines.iter().enumerate() {
        let (top, work) = (TOP + position * STEP + 4, line.row().work.replace('`', ""));
        svg += &format!("<text x='12' y='{}'>{work}</text>\n", top + 16);
        for (column, row) in line.0.iter().enumerate() {
            let Some(row) = row else { continue };
            let label = format!("{:.2}", row.ratio);
            svg += &bar(column, LEFT, top + column * 12, row.ratio.min(1.0) * UNIT, &label);
        }
    }
    svg + "</svg>\n"
}

fn bar(column: usize, x: f64, y: usize, length: f64, label: &str) -> String {
    let (colour, end, baseline) = (COLOURS[column], x + length + 4.0, y + 10);
    format!(
        "<rect x='{x}' y='{y}' width='{length:.0}' height='11' fill='{colour}'/>\
         <text x='{end:.0}' y='{baseline}' font-size='11'>{label}</text>\n"
    )
}
