//! Every test shader, cut short at every token: a located error or valid modules, never a panic.

use std::collections::BTreeSet;

use fgt_core::{Code, FileSystem, Options, Source, Target};
use fgt_tests::{Module, Result, Trial, files, khronos, root, trial};

pub fn trials() -> Vec<Trial> {
    let languages: [&[&str]; 3] =
        [&["fgt"], &["comp", "vert", "frag", "geom", "vs", "fs"], &["hlsl"]];
    languages
        .map(|extensions| {
            trial(format!("truncated::{}", extensions[0]), move || cut_all(extensions))
        })
        .into()
}

fn cut_all(extensions: &[&str]) -> Result {
    let (disk, mut options, mut modules) =
        (FileSystem::new(root()), Options::default(), Vec::new());
    options.target = Target::Vulkan13;
    let (mut seen, mut cuts) = (BTreeSet::new(), 0);
    for path in extensions.iter().flat_map(|extension| files("tests/shaders", extension)) {
        let text = String::from_utf8_lossy(&std::fs::read(&path)?).into_owned();
        let code = text
            .lines()
            .map(|line| line.split("//").next().unwrap_or("").trim())
            .collect::<Vec<_>>()
            .join("\n");
        for end in token_ends(&code) {
            cuts += 1;
            match fgt_core::compile(Source::text(&path, &code[..end]).loader(&disk), &options) {
                Ok(compiled) => {
                    let fresh = compiled
                        .shaders
                        .into_iter()
                        .filter(|shader| seen.insert(shader.words.clone()));
                    modules.extend(fresh.map(Module::from));
                }
                Err(failure) => {
                    let is_sound = |error: &fgt_core::Diagnostic| {
                        !error.primary.span.is_none() && error.code != Code::InvalidIr
                    };
                    assert!(
                        failure.diagnostics.list.iter().all(is_sound),
                        "{} at byte {end}: {failure}",
                        path.display()
                    );
                }
            }
        }
    }
    assert!(cuts > 0, "no test shader ends in one of {extensions:?}");
    let flags = ["--scalar-block-layout".to_owned(), "--uniform-buffer-standard-layout".to_owned()];
    khronos::validate(&modules, Target::Vulkan13, &flags)
}

/// Where each word and each other character that is no space ends.
fn token_ends(code: &str) -> impl Iterator<Item = usize> {
    let is_word = |letter: char| letter.is_alphanumeric() || letter == '_';
    let ends = code
        .char_indices()
        .filter(|(_, letter)| !letter.is_whitespace())
        .map(|(at, letter)| (at + letter.len_utf8(), letter));
    ends.filter(move |&(end, letter)| !is_word(letter) || !code[end..].starts_with(is_word))
        .map(|(end, _)| end)
}
