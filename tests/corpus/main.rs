//! The corpus runner: builds each shader of any folder in two ways, and compares the modules and
//! what they compute. See docs/testing.md.

mod capture;
mod compare;
mod execute;
mod inputs;
mod interface;
mod judge;
mod module;
mod pairs;
mod verdict;
mod worker;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use fgt_core::{FileName, Options, Target};
use fgt_tests::Result;

use pairs::Pair;
use verdict::Kind;

const USAGE: &str = "\
usage: scripts/with-tools cargo run -p fgt-tests --bin fgt-corpus -- [FLAG].. PATH..
  --pair NAME        what to compare; by default the first of those below
  --target TARGET    vulkan1.0 to vulkan1.4; by default vulkan1.3
  --only BUILD       `optimized` or `plain`; by default both
  --rounds N         how many sets of inputs to run; by default 2, and 0 runs nothing
  --limit NAME=N     a limit of the device; glslang checks few of them
  -I DIR             a folder to search for includes
  --keep DIR         write the modules of each fault there
  --sizes            also total the optimised, stripped bytes beside glslc -O's
  --all              list every shader, not only the faults";

struct Settings {
    pair: &'static Pair,
    options: Options,
    /// The values of `optimize`.
    builds: Vec<bool>,
    rounds: u64,
    keep: Option<PathBuf>,
    totals_sizes: bool,
    lists_all: bool,
    is_worker: bool,
    paths: Vec<PathBuf>,
}

fn settings() -> Result<Settings> {
    let mut settings = Settings {
        pair: &pairs::ALL[0],
        options: Options::default(),
        builds: vec![false, true],
        rounds: 2,
        keep: None,
        totals_sizes: false,
        lists_all: false,
        is_worker: false,
        paths: Vec::new(),
    };
    settings.options.target = Target::Vulkan13;
    let mut arguments = std::env::args().skip(1);
    while let Some(argument) = arguments.next() {
        let mut value = || arguments.next().ok_or(format!("`{argument}` needs a value"));
        match argument.as_str() {
            "--pair" => {
                let name = value()?;
                settings.pair =
                    pairs::ALL.iter().find(|it| it.name == name).ok_or("unknown pair")?;
            }
            "--target" => settings.options.target = value()?.parse()?,
            "--only" => {
                let name = value()?;
                settings.builds.retain(|&optimize| build_name(optimize) == name);
            }
            "--rounds" => settings.rounds = value()?.parse()?,
            "--limit" => {
                let given = value()?;
                let (name, number) = given.split_once('=').ok_or("a limit is NAME=N")?;
                settings.options.limits.set(name, number.parse()?)?;
            }
            "-I" => settings.options.include.push(value()?.into()),
            "--keep" => settings.keep = Some(value()?.into()),
            "--sizes" => settings.totals_sizes = true,
            "--all" => settings.lists_all = true,
            "--worker" => settings.is_worker = true,
            _ if Path::new(&argument).exists() => settings.paths.push(argument.into()),
            _ => return Err(format!("`{argument}` is neither a flag nor a path").into()),
        }
    }
    if settings.paths.is_empty() || settings.builds.is_empty() {
        return Err("there is nothing to compare".into());
    }
    Ok(settings)
}

fn build_name(optimize: bool) -> &'static str {
    if optimize { "optimized" } else { "plain" }
}

fn find(path: &Path, pair: &Pair, found: &mut Vec<PathBuf>) -> Result {
    if path.is_dir() {
        let mut paths =
            path.read_dir()?.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
        paths.sort();
        paths.iter().try_for_each(|path| find(path, pair, found))?;
    } else if FileName::of(path).is_some_and(|name| (pair.takes)(path, &name)) {
        found.push(path.to_owned());
    }
    Ok(())
}

/// Whether there was no fault.
fn run(settings: &Settings) -> Result<bool> {
    let mut paths = Vec::new();
    settings.paths.iter().try_for_each(|path| find(path, settings.pair, &mut paths))?;
    let (mut counts, mut sizes) = (BTreeMap::<Kind, [usize; 2]>::new(), [0; 3]);
    let mut worker = worker::Worker::default();
    for path in &paths {
        let report = worker.judge(path, settings)?;
        for (position, verdict) in report.verdicts.iter().enumerate() {
            counts.entry(verdict.kind).or_default()[position] += 1;
            let is_alike = report.verdicts.iter().all(|other| other == verdict);
            if (verdict.kind.is_fault() || settings.lists_all) && (position == 0 || !is_alike) {
                let build = if is_alike { "" } else { build_name(settings.builds[position]) };
                println!("{} {build}: {verdict}", path.display());
            }
        }
        if let Some([ours, theirs]) = report.sizes {
            sizes = [sizes[0] + 1, sizes[1] + ours, sizes[2] + theirs];
            if settings.lists_all {
                println!("{} bytes: {ours} / {theirs}", path.display());
            }
        }
    }
    let columns = |cell: &dyn Fn(usize) -> String| -> String {
        (0..settings.builds.len()).map(|at| format!("{:>10}", cell(at))).collect()
    };
    println!(
        "\n{}  of {} files",
        columns(&|at| build_name(settings.builds[at]).into()),
        paths.len()
    );
    for (kind, count) in &counts {
        println!("{}  {}", columns(&|at| count[at].to_string()), kind.name());
    }
    if let [count @ (1..), ours, theirs] = sizes {
        println!(
            "{count} modules have {ours} bytes, {:.3} of glslc -O's {theirs}",
            ours as f64 / theirs as f64
        );
    }
    Ok(!counts.keys().any(|kind| kind.is_fault()))
}

fn main() -> ExitCode {
    let result = match settings() {
        Ok(settings) if settings.is_worker => worker::serve(&settings).map(|()| true),
        Ok(settings) => run(&settings),
        Err(error) => {
            let pairs =
                pairs::ALL.iter().map(|pair| format!("\n  {:18} {}", pair.name, pair.about));
            Err(format!("{error}\n{USAGE}\npairs:{}", pairs.collect::<String>()).into())
        }
    };
    match result {
        Ok(is_sound) => ExitCode::from(u8::from(!is_sound)),
        Err(error) => {
            eprintln!("{error}");
            ExitCode::from(2)
        }
    }
}
