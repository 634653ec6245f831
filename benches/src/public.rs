//! Collections that nothing was tuned to, file by file beside libshaderc. They are not part of the
//! repository: `FGT_PUBLIC_GLSL` and `FGT_PUBLIC_HLSL` name their folders.

use std::path::{Path, PathBuf};

use fgt_core::{DebugInfo, FileName, Language, Options, Source, Stage};
use fgt_tests::Shaderc;

use crate::compilers::{SETTINGS, Setting, load_shaderc};
use crate::measure::{Comparison, seconds};
use crate::table::NO_GOAL;

const FOLDERS: [(Language, &str); 2] =
    [(Language::Glsl, "FGT_PUBLIC_GLSL"), (Language::Hlsl, "FGT_PUBLIC_HLSL")];

/// Whether any collection has been named.
pub fn is_given() -> bool {
    FOLDERS.iter().any(|(_, variable)| std::env::var_os(variable).is_some())
}

/// What one file costs fgt and libshaderc.
struct Cost {
    name: String,
    seconds: [f64; 2],
    /// With no names.
    bytes: [f64; 2],
}

pub fn run() {
    // libshaderc is always an optimised build.
    for (language, variable) in FOLDERS.into_iter().filter(|_| !cfg!(debug_assertions)) {
        let Some(folder) = std::env::var_os(variable) else { continue };
        let mut files = Vec::new();
        find(folder.as_ref(), &mut files);
        for setting in SETTINGS {
            let shaderc = load_shaderc(language, Options::default().target, setting.optimize);
            let cost = |(path, stage): &(PathBuf, Stage)| {
                cost(path, *stage, language, setting.optimize, &shaderc)
            };
            report(language, setting, files.iter().filter_map(cost).collect());
        }
    }
}

/// Adds the files whose names tell a stage.
fn find(folder: &Path, files: &mut Vec<(PathBuf, Stage)>) {
    for entry in folder.read_dir().expect("the collection is a folder").flatten() {
        let path = entry.path();
        match FileName::of(&path).filter(|name| name.language != Language::Spirv) {
            _ if path.is_dir() => find(&path, files),
            Some(FileName { stage: Some(stage), .. }) => files.push((path, stage)),
            _ => {}
        }
    }
}

/// `None` unless both compile the file.
fn cost(
    path: &Path,
    stage: Stage,
    language: Language,
    optimize: bool,
    shaderc: &Shaderc,
) -> Option<Cost> {
    let (text, disk) = (std::fs::read(path).ok()?, fgt_core::FileSystem::WORKING_DIRECTORY);
    let ours = |debug| {
        let mut options = Options::default();
        (options.optimize, options.debug) = (optimize, debug);
        let source = Source::text(path, &text).loader(&disk).language(language);
        Some(fgt_core::compile(source, &options).ok()?.shaders.pop()?.words)
    };
    let theirs = || shaderc.compile(&text, path, stage).ok();
    let bytes = [ours(DebugInfo::None)?, theirs()?].map(|words| words.len() as f64 * 4.0);
    let mut best = [f64::INFINITY; 2];
    for _ in 0..3 {
        best[0] = best[0].min(seconds(|| drop(ours(DebugInfo::Names))));
        best[1] = best[1].min(seconds(|| drop(theirs())));
    }
    let name = Path::new(path.parent()?.file_name()?).join(path.file_name()?);
    Some(Cost { name: name.display().to_string(), seconds: best, bytes })
}

fn report(language: Language, Setting { optimize, suffix, beside, goal }: Setting, all: Vec<Cost>) {
    let sum =
        |of: fn(&Cost) -> [f64; 2]| [0, 1].map(|side| all.iter().map(|it| of(it)[side]).sum());
    let ratio = |cost: &Cost| cost.seconds[0] / cost.seconds[1];
    let worst = all.iter().max_by(|a, b| ratio(a).total_cmp(&ratio(b)));
    let worst = worst.expect("the folder holds a shader that both compile");
    let files = format!("{} {} files{suffix}", all.len(), language.name().to_uppercase());
    Comparison { work: &files, beside, goal }.in_seconds(sum(|it| it.seconds)).print();
    let work = &format!("the worst of them, `{}`", worst.name);
    Comparison { work, beside, goal: NO_GOAL }.in_seconds(worst.seconds).print();
    if optimize && language == Language::Glsl {
        let [ours, theirs] = sum(|it| it.bytes);
        Comparison { work: "their stripped size", beside: "glslc -O", goal: 0.95 }
            .row(ours, theirs, "bytes")
            .print();
    }
}
