//! Compiles the files and folders that the command line names.

use std::io::Read;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::{Arg, ArgAction, ArgMatches, value_parser};
use fgt_build::batch::{Batch, Input, Job, find_sources};
use fgt_core::host::{Selection, Snapshot, Watcher, count};
use fgt_core::{FileName, Message, Options};

use crate::arguments::{language, read_options, read_selection};
use crate::console::{Console, Stop};
use crate::tips::cannot_read;

/// What messages call the text that `-` reads. Its imports start at the working directory.
pub const STDIN_NAME: &str = "<stdin>";
/// More than the compiler takes, so that it is the compiler that refuses a stream with no end.
pub const STDIN_BYTES: u64 = 64 << 20;

pub struct Session<'a> {
    console: &'a Console,
    paths: Vec<&'a PathBuf>,
    options: Options,
    selection: Selection,
    /// Where the outputs go.
    output: Option<&'a PathBuf>,
    jobs: usize,
    shows_timings: bool,
    watches: bool,
}

#[derive(Default)]
struct Found {
    inputs: Vec<Input>,
    folders: Vec<PathBuf>,
    messages: Vec<Message>,
}

/// What a subcommand does with the results and their messages, which it must report.
pub type Finish<'a> = &'a mut dyn FnMut(&Batch, &mut Vec<Message>) -> Result<(), Stop>;

impl<'a> Session<'a> {
    pub fn arguments() -> [Arg; 5] {
        [
            Arg::new("paths")
                .value_name("PATH")
                .required(true)
                .num_args(1..)
                .value_parser(value_parser!(PathBuf))
                .help("A shader, a folder to search for them, or `-` for stdin"),
            language(),
            Arg::new("jobs")
                .short('j')
                .long("jobs")
                .value_name("N")
                .value_parser(value_parser!(NonZeroUsize))
                .help("How many files to compile at once [default: one for each core]"),
            Arg::new("timings")
                .long("timings")
                .action(ArgAction::SetTrue)
                .help("Prints the time of each phase"),
            Arg::new("watch")
                .long("watch")
                .action(ArgAction::SetTrue)
                .help("Stays, and runs again whenever a shader or an import changes"),
        ]
    }

    pub fn new(matches: &'a ArgMatches, console: &'a Console) -> Result<Session<'a>, Stop> {
        let paths: Vec<&PathBuf> = matches.get_many("paths").into_iter().flatten().collect();
        let mut has_folder = false;
        let mut selection = read_selection(matches)?;
        if selection.forces_stage && paths.iter().all(|path| FileName::of(path).is_none()) {
            selection.language.get_or_insert(fgt_core::Language::Glsl);
        }
        for path in paths.iter().filter(|&&path| path != "-") {
            let name = path.display();
            let metadata = path.metadata().map_err(|reason| cannot_read(path, &reason))?;
            has_folder |= metadata.is_dir();
            let is_known = FileName::of(path).is_some();
            if !metadata.is_dir() && !is_known && selection.language.is_none() {
                let text = format!("the language of `{name}` does not follow from its extension");
                let advice = match path.extension().is_some_and(|it| it == "wgsl") {
                    true => {
                        "fgt reads .fgt, GLSL, HLSL and SPIR-V. naga can turn WGSL into SPIR-V."
                    }
                    false => "Rename it to end in `.fgt`, `.vert` or the like, or add `--lang`.",
                };
                return Err(Stop::WrongCall(format!("{text}\n{advice}")));
            }
        }
        let jobs = match matches.get_one::<NonZeroUsize>("jobs") {
            Some(jobs) => jobs.get(),
            None if paths.len() == 1 && !has_folder => 1,
            None => std::thread::available_parallelism().map_or(1, NonZeroUsize::get),
        };
        let (options, shows_timings) = (read_options(matches)?, matches.get_flag("timings"));
        let watches = matches.get_flag("watch");
        if watches && paths.iter().any(|&path| path == "-") {
            return Err(Stop::WrongCall("`--watch` cannot follow stdin".to_owned()));
        }
        let output = matches.try_get_one("output").ok().flatten();
        Ok(Session { console, paths, options, selection, output, jobs, shows_timings, watches })
    }

    pub fn run(&self, finish: Finish) -> Result<(), Stop> {
        if self.watches {
            return self.watch(finish);
        }
        let (snapshot, found) = (Snapshot::new(Path::new("")), self.find());
        if self.paths.iter().any(|&path| path == "-") {
            snapshot.insert(Path::new(STDIN_NAME), read_stdin()?);
        }
        let (batch, mut messages) = self.compile(&snapshot, found, Batch::default());
        finish(&batch, &mut messages)
    }

    /// Runs until the process is stopped. Only what has changed is compiled again.
    fn watch(&self, finish: Finish) -> Result<(), Stop> {
        let cannot_watch = |reason| {
            self.console.error(&format!("cannot watch the files: {reason}"));
            Stop::Failed
        };
        let is_wanted = |path: &Path| FileName::of(path).is_some() || path.is_dir();
        let mut watcher = Watcher::new(Path::new(""), is_wanted).map_err(cannot_watch)?;
        let (mut batch, mut known) = (Batch::default(), None);
        loop {
            let found = self.find();
            let mut files = batch.units.iter().flat_map(|unit| &unit.dependencies);
            watcher.follow(&mut files, &found.folders).map_err(cannot_watch)?;
            let snapshot = Snapshot::new(Path::new(""));
            let paths: Vec<PathBuf> = found.inputs.iter().map(|input| input.path.clone()).collect();
            let (old_paths, old_folders) =
                known.replace((paths.clone(), found.folders.clone())).unzip();
            // Something new may have changed before it was followed.
            if old_folders.as_ref() != Some(&found.folders) {
                watcher.look_again();
            }
            if old_paths != Some(paths)
                || !batch.units.iter().all(|unit| snapshot.still_has(&unit.dependencies))
            {
                // A failure is never kept: its cause, such as a missing `spirv-val`, may be in no file.
                batch
                    .units
                    .retain(|unit| !unit.has_failed && snapshot.still_has(&unit.dependencies));
                let mut messages;
                (batch, messages) = self.compile(&snapshot, found, batch);
                match finish(&batch, &mut messages) {
                    Ok(()) => self.console.remark("no errors; waiting for changes"),
                    Err(Stop::Failed) => self.console.remark("failed; waiting for changes"),
                    Err(Stop::WrongCall(text)) => self.console.error(&text),
                }
                watcher.look_again();
            }
            watcher.wait(Duration::MAX);
        }
    }

    fn find(&self) -> Found {
        let mut found = Found::default();
        let Found { inputs, folders, messages } = &mut found;
        for &path in &self.paths {
            if path == "-" {
                inputs.push(Input {
                    path: STDIN_NAME.into(),
                    stem: "stdin".to_owned(),
                    is_named: true,
                });
            } else if path.is_dir() {
                folders.extend(find_sources(Path::new(""), path, inputs, messages));
                // What an earlier run wrote below the folder is no source.
                if let Some(Ok(output)) = self.output.map(|output| output.canonicalize())
                    && let Ok(folder) = path.canonicalize()
                    && let Ok(inner) = output.strip_prefix(&folder)
                    && output != folder
                {
                    let is_module =
                        |input: &Input| input.path.extension().is_some_and(|it| it == "spv");
                    inputs.retain(|input| {
                        !is_module(input) || !input.path.starts_with(path.join(inner))
                    });
                }
            } else {
                inputs.push(Input::file(path));
            }
        }
        found
    }

    fn compile(&self, snapshot: &Snapshot, found: Found, earlier: Batch) -> (Batch, Vec<Message>) {
        let Found { inputs, mut messages, .. } = found;
        let job = Job {
            snapshot,
            options: &self.options,
            selection: &self.selection,
            jobs: self.jobs,
            items: None,
            progress: Some(&|done, all| self.console.count(done, all)),
        };
        let batch = Batch::compile(&job, inputs, earlier.units);
        batch.report(&job, &mut messages);
        if self.shows_timings {
            self.print_timings(&batch);
        }
        (batch, messages)
    }

    fn print_timings(&self, batch: &Batch) {
        let mut totals: Vec<(&str, Duration)> = Vec::new();
        let compiled = || batch.units.iter().filter(|unit| unit.is_new && !unit.has_failed);
        for phase in compiled().flat_map(|unit| &unit.timings) {
            match totals.iter_mut().find(|total| total.0 == phase.name) {
                Some(total) => total.1 += phase.time,
                None => totals.push((phase.name, phase.time)),
            }
        }
        let all = format!("total, {}", count(compiled().count(), "file"));
        totals.push((&all, totals.iter().map(|total| total.1).sum()));
        for (name, time) in totals {
            self.console.remark(&format!("{:>10.3} ms  {name}", time.as_secs_f64() * 1e3));
        }
    }
}

pub fn read_stdin() -> Result<Vec<u8>, Stop> {
    let mut bytes = Vec::new();
    match std::io::stdin().take(STDIN_BYTES).read_to_end(&mut bytes) {
        Ok(_) => Ok(bytes),
        Err(reason) => Err(Stop::WrongCall(format!("cannot read stdin: {reason}"))),
    }
}
