//! The `contains`, `lacks` and `count` directives, which look at spirv-dis's text.
//!
//! A pattern is parts joined by ` & `. Each matches whole words in a row, on any line of one module.
//! `_` is any word, and `$name` is the same word wherever it stands.

use std::ops::RangeInclusive;

use fgt_core::Stage;

use crate::{Program, Result, Runner, Variant, khronos};

#[derive(Clone)]
pub struct Pattern {
    line: usize,
    parts: Vec<Vec<String>>,
    count: RangeInclusive<usize>,
    // Which modules it looks at. The default is all stages, from each variant, for each runner.
    variant: Option<&'static str>,
    runner: Option<&'static str>,
    stage: Option<Stage>,
}

impl Pattern {
    pub fn new(
        line: usize,
        only: &[&str],
        count: RangeInclusive<usize>,
        text: &str,
    ) -> Result<Pattern> {
        let words = |part: &str| part.split_whitespace().map(String::from).collect::<Vec<_>>();
        let parts: Vec<_> = text.split(" & ").map(words).collect();
        let variant = Variant::ALL.iter().map(|it| it.name).find(|name| only.contains(name));
        let runner = Runner::ALL.iter().map(|it| it.name).find(|name| only.contains(name));
        let stage = only.iter().find_map(|word| Stage::from_name(word));
        let known = [variant.is_some(), runner.is_some(), stage.is_some()];
        if known.into_iter().filter(|&it| it).count() != only.len()
            || parts.iter().any(Vec::is_empty)
        {
            return Err("expected at most one variant, runner and stage, then a pattern".into());
        }
        Ok(Pattern { line, parts, count, variant, runner, stage })
    }
}

/// In how many ways `parts` match, given the words that `$names` already stand for.
fn count<'a>(
    parts: &'a [Vec<String>],
    lines: &[Vec<&'a str>],
    bound: &[(&'a str, &'a str)],
) -> usize {
    let Some((part, rest)) = parts.split_first() else { return 1 };
    let ways = |words: &[&'a str]| {
        let mut new = Vec::new();
        for (wanted, &word) in part.iter().map(String::as_str).zip(words) {
            match bound.iter().chain(&new).find(|(name, _)| *name == wanted) {
                Some(&(_, value)) if value == word => {}
                None if wanted.starts_with('$') => new.push((wanted, word)),
                None if wanted == "_" || wanted == word => {}
                _ => return 0,
            }
        }
        count(rest, lines, &[bound, &new].concat())
    };
    lines.iter().flat_map(|line| line.windows(part.len())).map(ways).sum()
}

pub fn check(program: &Program, patterns: &[Pattern]) -> Result {
    let is_idle =
        |it: &&Pattern| it.runner.is_some_and(|name| program.runners().all(|it| it.name != name));
    if let Some(pattern) = patterns.iter().find(is_idle) {
        return Err(format!("line {}: the test skips that runner", pattern.line).into());
    }
    for (runner, variant) in
        program.runners().flat_map(|it| Variant::ALL.iter().map(move |way| (it, way)))
    {
        let applies = |it: &&Pattern| {
            // Reading a module loses what only its source could say.
            it.runner.is_none_or(|name| name == runner.name)
                && it
                    .variant
                    .map_or(variant.name != Variant::REREAD.name, |name| name == variant.name)
        };
        let patterns: Vec<&Pattern> = patterns.iter().filter(applies).collect();
        if patterns.is_empty() {
            continue;
        }
        let modules = program.compile(variant, runner)?;
        let texts = modules.iter().map(khronos::disassemble).collect::<Result<Vec<_>>>()?;
        for Pattern { line, parts, count: wanted, stage, .. } in patterns {
            let chosen = modules
                .iter()
                .zip(&texts)
                .filter(|(it, _)| stage.is_none_or(|stage| stage == it.stage));
            let texts: Vec<&str> = chosen.map(|(_, text)| text.as_str()).collect();
            let in_module = |text: &&str| {
                let lines: Vec<_> =
                    text.lines().map(|line| line.split_whitespace().collect()).collect();
                count(parts, &lines, &[])
            };
            let found: usize = texts.iter().map(in_module).sum();
            if texts.is_empty() || !wanted.contains(&found) {
                let (variant, runner, text) = (variant.name, runner.name, texts.join("\n"));
                let verdict = format!("{variant} for {runner}: line {line} matches {found} times");
                return Err(format!("{text}\n{verdict}").into());
            }
        }
    }
    Ok(())
}
