//! One run of a [`Build`]: find the sources, compile those that changed, and update `OUT_DIR`.

use std::env;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use fgt_core::host::{Snapshot, Stamp, identifier, messages_variable};
use fgt_core::{Message, Shader, Span, error};

use crate::batch::{Batch, Input, Job, find_sources, message};
use crate::builder::{Build, Error, Output};
use crate::cache::Cache;
use crate::out_dir::OutDir;
use crate::{cache, module_tree, rerun};

pub fn run(build: &Build) -> Result<Output, Error> {
    let (root, out) = start(build).map_err(|message| unrecorded(vec![*message]))?;
    let from_root = |path: &Path| path.strip_prefix(&root).unwrap_or(path).to_owned();
    let mut options = build.options.clone();
    for folder in &mut options.include {
        *folder = from_root(folder);
    }

    let (mut inputs, mut messages) = (Vec::new(), Vec::new());
    for folder in &build.folders {
        find_sources(&root, &from_root(folder), &mut inputs, &mut messages);
    }
    for file in &build.files {
        inputs.push(Input::file(&from_root(file)));
    }
    if build.folders.is_empty() && build.files.is_empty() {
        let error = error!(NoSuchShader, Span::NONE, "the build `{}` has no sources", build.name);
        messages.push(message(&error.help("call `.dir(\"shaders\")` or `.file(..)` on it")));
    }

    let compiler = cache::compiler_identity();
    out.remove_builds_of_other_scripts(&compiler);
    let (snapshot, settings) = (Snapshot::new(&root), format!("{options:?} {:?}", build.rust));
    let words = |shader: &Shader, file_name: &str| out.words_expression(shader, file_name);
    let jobs = env::var("NUM_JOBS").ok().and_then(|jobs| jobs.parse().ok()).unwrap_or(1);
    let selection = &Default::default();
    let job = Job {
        snapshot: &snapshot,
        options: &options,
        selection,
        jobs,
        items: Some((build.rust, &words)),
        progress: None,
    };
    let mut cache = Cache::empty([&compiler, &settings], &out, &snapshot);
    let mut batch = Batch::compile(&job, inputs, cache.load());
    let mut has_rust = cache.has_rust_of(&batch.units);
    if cache.restore(&mut batch.units, !has_rust).is_none() {
        (cache, has_rust) = (Cache::empty([&compiler, &settings], &out, &snapshot), false);
        let inputs = batch.units.iter().map(|unit| unit.input.clone()).collect();
        batch = Batch::compile(&job, inputs, Vec::new());
    }

    let mut output = Output::default();
    for unit in &batch.units {
        if unit.is_new {
            output.compiled.push(unit.input.path.clone());
        }
        for module in unit.modules.iter().filter(|module| module.has_words) {
            output.modules.push(out.module(&module.file_name));
        }
    }
    rerun::tell_cargo(&root, &out, &build.folders, &batch);
    println!("cargo::rustc-env={}={}", messages_variable(&build.name), out.messages_in_out_dir());

    batch.report(&job, &mut messages);
    let rust = (!has_rust).then(|| module_tree::write(&job, &batch, &mut messages));
    if !has_rust && !messages.iter().any(Message::is_error) {
        batch.check_file_names(&mut messages);
    }
    if !messages.iter().any(Message::is_error)
        && let Err(error) = out.write_success(&mut batch, jobs, rust.as_deref(), &messages)
    {
        messages.push(*error);
    }
    let has_failed = messages.iter().any(Message::is_error);
    if has_failed && let Err(error) = out.write_failure(&messages) {
        messages.push(*error);
        return Err(unrecorded(messages));
    }
    if has_failed || !has_rust {
        cache.rust = if has_failed { Stamp::NONE } else { Stamp::at(&out.rust()) };
    }
    cache.save(&mut batch.units);
    if has_failed {
        return Err(Error { messages, is_recorded: true });
    }
    Ok(Output { warnings: messages, ..output })
}

fn unrecorded(messages: Vec<Message>) -> Error {
    Error { messages, is_recorded: false }
}

/// The crate's folder and the place for this build, if the build can have one.
fn start(build: &Build) -> Result<(PathBuf, OutDir), Box<Message>> {
    /// The folder of each build that this script has made, and its settings.
    static MADE: Mutex<Vec<(PathBuf, String)>> = Mutex::new(Vec::new());

    let name = &build.name;
    let refuse = |text: String, help: &str| {
        Err(Box::new(message(&error!(InvalidOption, Span::NONE, "{text}").help(help))))
    };
    let (Some(root), Some(out_dir)) = (env::var_os("CARGO_MANIFEST_DIR"), env::var_os("OUT_DIR"))
    else {
        let text = "`OUT_DIR` and `CARGO_MANIFEST_DIR` are not set".to_owned();
        return refuse(text, "fgt-build is for build.rs; at run time, call `fgt_core::compile`");
    };
    if identifier(name) != *name {
        let text = format!("a build cannot be named {name:?}");
        return refuse(text, "its name becomes a Rust module, so use letters, digits and `_`");
    }
    let out = OutDir::new(out_dir.into(), name);
    let settings = format!("{build:?}");
    let mut made = MADE.lock().unwrap();
    for (folder, earlier) in made.iter() {
        if *folder == out.modules && *earlier != settings {
            let text = format!("two builds are named `{name}`, and one would replace the other");
            return refuse(text, "give one a `.name(..)`, or call `.dir(..)` twice on one build");
        }
    }
    made.push((out.modules.clone(), settings));
    Ok((root.into(), out))
}
