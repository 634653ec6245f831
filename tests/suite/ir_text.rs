//! IR text that no compile printed. The text of the test shaders is damaged at random: whatever the
//! steps accept must give a valid module, and whatever they refuse, an error with a place.

use std::path::Path;

use fgt_core::{Failure, FileSystem, Options, Pass, Source, steps};
use fgt_tests::{Module, Random, Result, Trial, bless, files, khronos, root, trial};

pub fn trials() -> Vec<Trial> {
    vec![
        trial("ir_text/damaged", damaged),
        trial("ir_text/manual", manual),
        trial("ir_text/message", message),
    ]
}

fn message() -> Result {
    let path = Path::new("tests/errors/invalid_ir.ir");
    let result = steps::translate(path, &std::fs::read(root().join(path))?, &Options::default());
    bless(
        &root().join(path).with_extension("stderr"),
        &result.expect_err("it is invalid").to_string(),
    )
}

/// The example of docs/ir.md is what the steps print.
fn manual() -> Result {
    let page = std::fs::read_to_string(root().join("docs/ir.md"))?.replace('\r', "");
    let block = |fence| page.split(fence).nth(1).and_then(|rest| rest.split("```").next());
    let options = Options::default();
    let parsed = steps::parse(block("```fgt\n").unwrap_or("").into(), &options)?.text;
    let optimized = steps::optimize(Path::new("a.ir"), parsed.as_bytes(), Pass::ALL, &options)?;
    assert_eq!(block("```ir\n"), Some(&*optimized.text));
    Ok(())
}

fn damaged() -> Result {
    let (disk, mut options) = (FileSystem::new(root()), Options::default());
    options.optimize = false;
    let parse = |path| steps::parse(Source::file(path).loader(&disk), &options).ok();
    let texts: Vec<_> = files("tests/shaders", "fgt").into_iter().filter_map(parse).collect();
    let texts: Vec<_> = texts.iter().map(|ir| &*ir.text).filter(|it| it.len() < 12_000).collect();
    let (random, mut modules) = (&mut Random::new(5), Vec::new());
    let rounds = Random::rounds(1000);
    for _ in 0..rounds {
        let text = damage(random.pick(&texts), random.pick(&texts), random);
        let optimizes = random.below(2) == 0;
        match std::panic::catch_unwind(|| translate(&text, optimizes, &options)) {
            Ok(Ok(written)) => modules.push((written, text)),
            Ok(Err(failure)) => {
                let is_placed =
                    failure.diagnostics.list.iter().all(|it| !it.primary.span.is_none());
                assert!(is_placed, "{failure}\nhas no place in\n{text}");
            }
            Err(_) => return Err(format!("a step panicked on\n{text}").into()),
        }
    }
    assert!(modules.len() > rounds / 10, "only {} were accepted", modules.len());
    let flags = ["--scalar-block-layout".to_owned()];
    for batch in modules.chunks(50) {
        let all: Vec<Module> = batch.iter().flat_map(|it| it.0.clone()).collect();
        if khronos::validate(&all, options.target, &flags).is_ok() {
            continue;
        }
        for (written, text) in batch {
            khronos::validate(written, options.target, &flags)
                .inspect_err(|_| eprintln!("{text}"))?;
        }
    }
    Ok(())
}

fn translate(
    text: &str,
    optimizes: bool,
    options: &Options,
) -> std::result::Result<Vec<Module>, Failure> {
    let (name, mut text) = (Path::new("damaged.ir"), text.to_owned());
    if optimizes {
        text = steps::optimize(name, text.as_bytes(), Pass::ALL, options)?.text;
    }
    let shaders = steps::translate(name, text.as_bytes(), options)?.shaders;
    Ok(shaders.into_iter().map(Module::from).collect())
}

/// One edit that has a chance of being accepted. Most fall among the declarations.
fn damage(text: &str, other: &str, random: &mut Random) -> String {
    let mut lines: Vec<String> = text.lines().map(str::to_owned).collect();
    let declarations = lines.iter().position(|line| line.starts_with("fn ")).unwrap_or(1);
    let end = random.pick(&[declarations, lines.len()]);
    let (at, elsewhere) = (random.below(end), random.below(lines.len()));
    let split = |line: &str| -> Vec<String> {
        let spaced = line.replace(':', " :").replace(',', " ,");
        spaced.split_whitespace().map(str::to_owned).collect()
    };
    let (mut words, pool) = (split(&lines[at]), split(random.pick(&[text, other])));
    words.push(String::new());
    let word = random.below(words.len());
    // A word of a like sort: the same sigil, a number, a modifier with an argument, or none of those.
    let sort = |word: &str| {
        let first = word.chars().next().filter(|first| !first.is_alphabetic());
        (first.map(|first| if first.is_numeric() { '0' } else { first }), word.contains('('))
    };
    let like: Vec<&String> = pool.iter().filter(|it| sort(it) == sort(&words[word])).collect();
    let like = if like.is_empty() { String::new() } else { random.pick(&like).clone() };
    match random.below(8) {
        0 => words.clear(),
        1 => {
            lines.swap(at, elsewhere);
            return lines.join("\n");
        }
        2 => words[word].clear(),
        3 => words.insert(word, pool[random.below(pool.len())].clone()),
        4 => {
            let (old, new) = (format!(" {}", words[word]), format!(" {like}"));
            return text.replace(&old, &new);
        }
        _ => words[word] = like,
    }
    lines[at] = words.join(" ");
    lines.join("\n")
}
