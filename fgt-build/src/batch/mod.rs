//! Many files compiled with the same options. The `fgt` command uses this too; it is no part of
//! the public API.

mod report;
mod sources;
mod write;

pub use report::{clash, message};
pub use sources::{Input, find_sources};
pub use write::{cannot_write, write_atomically, write_if_changed};

use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use fgt_core::host::{Dependency, Interner, Item, RustOptions, Selection, Snapshot, rust_items};
use fgt_core::{FileName, Language, Message, Options, Phase, Shader, Source, Span, Stage};

/// How to compile a [`Batch`].
pub struct Job<'a> {
    /// The files.
    pub snapshot: &'a Snapshot,
    /// The options of every file.
    pub options: &'a Options,
    /// What the names of the files leave open.
    pub selection: &'a Selection,
    /// The most threads to use.
    pub jobs: usize,
    /// Is told, after each file, how many of how many have been compiled; and at the end, 0 of 0.
    pub progress: Option<&'a (dyn Fn(usize, usize) + Sync)>,
    /// How to write the Rust items of each file, if those are wanted.
    pub items: Option<RustOptions>,
}

/// The results for a list of files, in its order.
#[derive(Default)]
pub struct Batch {
    /// One for each file.
    pub units: Vec<Unit>,
}

/// The result for one file.
#[derive(Default)]
pub struct Unit {
    /// The file.
    pub input: Input,
    /// What the result depends on.
    pub dependencies: Vec<Dependency>,
    /// Whether there are errors.
    pub has_failed: bool,
    /// Whether it was compiled for this batch, not taken from an earlier one.
    pub is_new: bool,
    /// Errors and warnings.
    pub messages: Vec<Message>,
    /// The defines that matched a constant.
    pub defines: Vec<String>,
    /// One for each stage block.
    pub modules: Vec<Module>,
    /// Its part of the Rust file.
    pub items: Vec<Item>,
    /// How long each phase took, if it is new.
    pub timings: Vec<Phase>,
}

/// A `.spv` file.
pub struct Module {
    /// The stage.
    pub stage: Stage,
    /// The stage block's name.
    pub name: Option<String>,
    /// The stage block's keyword.
    pub span: Span,
    /// Its path in the output folder, with `/` between the parts.
    pub file_name: String,
    /// Its contents.
    pub bytes: Vec<u8>,
}

/// A map from texts to positions in a list.
#[derive(Default)]
struct Positions(Interner, Vec<Option<usize>>);

impl Positions {
    fn of(&mut self, text: &str) -> &mut Option<usize> {
        let number = self.0.intern(text).0 as usize;
        if number == self.1.len() {
            self.1.push(None);
        }
        &mut self.1[number]
    }
}

impl Batch {
    /// Compiles `inputs`, except those for which `earlier` has a result that is still current.
    /// `earlier` must come from the same compiler and options.
    pub fn compile(job: &Job, inputs: Vec<Input>, mut earlier: Vec<Unit>) -> Batch {
        let key = |input: &Input| [&input.path.to_string_lossy(), "\0", &input.stem].concat();
        let (mut known, mut stems) = (Positions::default(), Positions::default());
        for (position, unit) in earlier.iter().enumerate() {
            *known.of(&key(&unit.input)) = Some(position);
        }
        let (mut units, mut pending) = (Vec::<Unit>::new(), Vec::new());
        for input in inputs {
            // A file that is named twice, alone or through a folder, is one file.
            let identity = |input: &Input| job.snapshot.identity(&input.path);
            let name = input.path.file_name().unwrap_or_default().to_string_lossy();
            let latest = stems.of(&[&input.stem, "\0", &name].concat());
            if let Some(twin) = *latest
                && identity(&units[twin].input) == identity(&input)
            {
                continue;
            }
            *latest = Some(units.len());
            match known.of(&key(&input)).take() {
                Some(at) if earlier[at].is_current(&input, job.snapshot) => {
                    units.push(Unit { is_new: false, input, ..std::mem::take(&mut earlier[at]) });
                }
                _ => {
                    pending.push((units.len(), OnceLock::new()));
                    units.push(Unit::new(input));
                }
            }
        }

        let (next, done) = (AtomicUsize::new(0), AtomicUsize::new(0));
        let work = || {
            while let Some((at, result)) = pending.get(next.fetch_add(1, Ordering::Relaxed)) {
                result.get_or_init(|| Unit::compile(job, units[*at].input.clone()));
                if let Some(progress) = job.progress {
                    progress(done.fetch_add(1, Ordering::Relaxed) + 1, pending.len());
                }
            }
        };
        std::thread::scope(|scope| {
            for _ in 1..job.jobs.min(pending.len()) {
                // If there are no more threads to be had, the others do this one's share.
                let _ = std::thread::Builder::new().spawn_scoped(scope, work);
            }
            work();
        });
        if let Some(progress) = job.progress {
            progress(0, 0);
        }
        for (at, result) in pending {
            units[at] = result.into_inner().expect("the threads have compiled every file");
        }
        for at in 0..units.len() {
            if units[at].has_failed && units[at].is_header(&units, job.snapshot) {
                (units[at].has_failed, units[at].messages) = (false, Vec::new());
            }
        }
        Batch { units }
    }
}

impl Unit {
    /// A unit with no results.
    pub fn new(input: Input) -> Unit {
        Unit { input, ..Unit::default() }
    }

    /// A failure is never kept: its cause, such as a missing `spirv-val`, may be in no file.
    fn is_current(&self, input: &Input, snapshot: &Snapshot) -> bool {
        let is_same_file = self.input.path.as_os_str() == input.path.as_os_str();
        is_same_file && !self.has_failed && snapshot.still_has(&self.dependencies)
    }

    /// Whether a file that failed only has a name like a shader's, as `vertex_skinning.glsl` has. It has
    /// no `#version` and no `main`, and either ends in `.glsl` or is included by another program.
    fn is_header(&self, all: &[Unit], snapshot: &Snapshot) -> bool {
        let Input { path, stem, is_named } = &self.input;
        let is_glsl = FileName::of(path).is_some_and(|name| name.language == Language::Glsl);
        let Some(bytes) = snapshot.contents(path).filter(|_| is_glsl && !is_named) else {
            return false;
        };
        let mut words = bytes.split(|byte| !byte.is_ascii_alphanumeric() && !b"_#".contains(byte));
        let includes = |other: &Unit| {
            other.input.stem != *stem && other.dependencies.iter().any(|seen| seen.path == *path)
        };
        !words.any(|word| word == b"main" || word == b"#version")
            && (path.extension().is_some_and(|it| it == "glsl") || all.iter().any(includes))
    }

    fn compile(job: &Job, input: Input) -> Unit {
        let source = Source::file(&input.path).sharing_defines();
        let source = job.selection.apply(source, &input.path, input.is_named);
        let (result, dependencies) = job.snapshot.compile(source, job.options);
        let mut unit = Unit { dependencies, is_new: true, ..Unit::new(input) };
        let compilation = match result {
            Ok(compilation) => compilation,
            Err(failure) => {
                return Unit { has_failed: true, messages: failure.diagnostics.messages(), ..unit };
            }
        };
        for shader in &compilation.shaders {
            unit.modules.push(Module::new(shader, &unit.input.stem));
        }
        if let Some(options) = job.items {
            unit.items = rust_items(&compilation, options);
        }
        let messages = compilation.warnings.messages();
        Unit { messages, defines: compilation.files.defines, timings: compilation.timings, ..unit }
    }
}

impl Module {
    /// The file of a shader of the source with this stem.
    pub fn new(shader: &Shader, stem: &str) -> Module {
        let mut file_name = format!("{stem}.");
        if let Some(name) = &shader.name {
            // A block's name is any string, and must not lead out of the folder.
            file_name += &name.replace(|it: char| !it.is_alphanumeric() && it != '-', "_");
            file_name.push('.');
        }
        file_name += shader.stage.extension();
        file_name += ".spv";
        let Shader { stage, span, .. } = *shader;
        Module { stage, name: shader.name.clone(), span, file_name, bytes: shader.to_bytes() }
    }
}
