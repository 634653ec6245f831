//! The results, as one Markdown table with a column for each profile.

use std::fmt;

pub struct Row {
    pub work: String,
    pub beside: String,
    /// The highest ratio that meets the goal.
    pub goal: f64,
    pub ratio: f64,
    /// The two figures behind the ratio.
    pub figures: String,
}

impl Row {
    pub fn print(&self) {
        let Row { work, beside, goal, ratio, figures } = self;
        println!("{work}\t{beside}\t{goal}\t{ratio}\t{figures}");
    }

    pub fn parse(line: &str) -> Row {
        let [work, beside, goal, ratio, figures] = line.split('\t').collect::<Vec<_>>()[..] else {
            panic!("not a row: {line}")
        };
        let number = |text: &str| text.parse().expect("a number");
        let (work, beside, figures) = (work.into(), beside.into(), figures.into());
        Row { work, beside, goal: number(goal), ratio: number(ratio), figures }
    }
}

const HEADINGS: [&str; 5] = ["Work", "Beside", "Goal", "Opt-level 0", "Release"];

#[derive(Default)]
pub struct Table {
    lines: Vec<[String; 5]>,
}

impl Table {
    /// Column 0 is opt-level 0, and column 1 release.
    pub fn add(&mut self, column: usize, row: Row) {
        let known = self.lines.iter().position(|line| line[0] == row.work && line[1] == row.beside);
        let at = known.unwrap_or_else(|| {
            self.lines.push([row.work, row.beside, row.goal.to_string(), "".into(), "".into()]);
            self.lines.len() - 1
        });
        let missed = if row.ratio <= row.goal { "" } else { " missed" };
        self.lines[at][3 + column] = format!("{:.2}{missed} ({})", row.ratio, row.figures);
    }
}

impl fmt::Display for Table {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let mut lines = vec![HEADINGS.map(String::from), HEADINGS.map(|_| "---".to_owned())];
        lines.extend_from_slice(&self.lines);
        for line in &lines {
            for (column, cell) in line.iter().enumerate() {
                let width =
                    lines.iter().map(|line| line[column].chars().count()).max().unwrap_or(0);
                write!(out, "| {cell:width$} ")?;
            }
            writeln!(out, "|")?;
        }
        Ok(())
    }
}
