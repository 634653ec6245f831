//! The results of a suite, as a Markdown table with a column for each profile.

use std::fmt;

/// The goal of a row that is only for information.
pub const NO_GOAL: f64 = f64::INFINITY;

pub const PROFILES: [&str; 2] = ["Opt-level 0", "Release"];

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

    fn cell(&self) -> String {
        let missed = if self.ratio <= self.goal { "" } else { " **missed**" };
        let digits = if self.ratio < 0.1 { 3 } else { 2 };
        format!("{:.digits$}{missed} ({})", self.ratio, self.figures)
    }
}

/// One comparison, in each of `PROFILES` that it was made in.
#[derive(Default)]
pub struct Line(pub [Option<Row>; 2]);

impl Line {
    /// The row with the strictest goal.
    pub fn row(&self) -> &Row {
        self.0.iter().flatten().min_by(|a, b| a.goal.total_cmp(&b.goal)).expect("a line has a row")
    }

    fn cells(&self) -> [String; 5] {
        let Row { work, beside, goal, .. } = self.row();
        let goal = match &self.0 {
            _ if *goal == NO_GOAL => String::new(),
            [Some(unoptimised), _] if unoptimised.goal == NO_GOAL => format!("{goal} in release"),
            _ => goal.to_string(),
        };
        let [first, second] = self.0.each_ref().map(|row| row.as_ref().map(Row::cell));
        [work.clone(), beside.clone(), goal, first.unwrap_or_default(), second.unwrap_or_default()]
    }
}

#[derive(Default)]
pub struct Table {
    pub lines: Vec<Line>,
}

impl Table {
    /// `column` is a position in `PROFILES`.
    pub fn add(&mut self, column: usize, row: Row) {
        let is_same = |line: &Line| line.row().work == row.work && line.row().beside == row.beside;
        let line = match self.lines.iter().position(is_same) {
            Some(at) => &mut self.lines[at],
            None => self.lines.push_mut(Line::default()),
        };
        line.0[column] = Some(row);
    }
}

impl fmt::Display for Table {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&markdown(self.lines.iter().map(Line::cells).collect()))
    }
}

/// Leaves out the columns that are empty.
pub fn markdown(body: Vec<[String; 5]>) -> String {
    let headings = ["Work", "Beside", "Goal", PROFILES[0], PROFILES[1]];
    let head = [headings.map(String::from), headings.map(|_| "---".to_owned())];
    let mut text = String::new();
    for line in head.iter().chain(&body) {
        for (column, cell) in line.iter().enumerate() {
            if body.iter().all(|line| line[column].is_empty()) {
                continue;
            }
            let widths = head.iter().chain(&body).map(|line| line[column].chars().count());
            text += &format!("| {cell:0$} ", widths.max().unwrap_or(0));
        }
        text += "|\n";
    }
    text
}
