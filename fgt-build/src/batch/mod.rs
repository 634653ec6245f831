//! Many files compiled with the same options. The `fgt` command uses this too; it is no part of
//! the public API.

mod parallel;
mod report;
mod sources;
mod write;

pub(crate) use parallel::in_parallel;
pub use report::{clash, message};
pub use sources::{Input, find_sources};
pub use write::{cannot_write, write_atomically, write_if_changed};

use std::sync::atomic::{AtomicUsize, Ordering};

use fgt_core::host::{
    Dependency, Interner, Item, RustOptions, Selection, Snapshot, Stamp, rust_items_with,
};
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
    pub items: Option<(RustOptions, WordsExpression<'a>)>,
}

/// Gives the Rust expression for the words of a shader, whose file has this name.
pub type WordsExpression<'a> = &'a (dyn Fn(&Shader, &str) -> String + Sync);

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
    /// Where a build script's cache has it.
    pub(crate) entry: Option<usize>,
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
    /// Whether it has any, and is not only GLSL.
    pub(crate) has_words: bool,
    /// Of a build script's `.spv` file and of its words in Rust, where those are known to be right.
    pub(crate) stamps: [Stamp; 2],
}

/// A map from texts to positions in a list.
#[derive(Default)]
pub(crate) struct Positions(Interner, Vec<Option<usize>>);

impl Positions {
    pub(crate) fn of(&mut self, text: &str) -> &mut Option<usize> {
        let number = self.0.intern(text).0 as usize;
        if number == self.1.len() {
            self.1.push(None);
        }
        &mut self.1[number]
    }
}

impl Batch {
    /// Compiles `inputs`, except those for which `earlier` has a result. Those must be current,
    /// and come from the same compiler and options.
    pub fn compile(job: &Job, inputs: Vec<Input>, mut earlier: Vec<Unit>) -> Batch {
        let key = |input: &Input| [&input.path.to_string_lossy(), "\0", &input.stem].concat();
        let (mut known, mut stems) = (Positions::default(), Positions::default());
        for (position, unit) in earlier.iter().enumerate() {
            *known.of(&key(&unit.input)) = Some(position);
        }
        let mut units = Vec::<Unit>::with_capacity(inputs.len());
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
            units.push(match known.of(&key(&input)).take() {
                Some(at) if earlier[at].input.path.as_os_str() == input.path.as_os_str() => {
                    Unit { is_new: false, input, ..std::mem::take(&mut earlier[at]) }
                }
                _ => Unit { is_new: true, ..Unit::new(input) },
            });
        }

        let done = AtomicUsize::new(0);
        in_parallel(job.jobs, &mut units, |unit| unit.is_new, &|unit, count| {
            unit.compile(job);
            if let Some(progress) = job.progress {
                progress(done.fetch_add(1, Ordering::Relaxed) + 1, count);
            }
        });
        if let Some(progress) = job.progress {
            progress(0, 0);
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

    /// Whether one of a build script's files for it may be missing or wrong.
    pub(crate) fn needs_writing(&self) -> bool {
        self.modules
            .iter()
            .any(|it| it.has_words && (it.stamps[0].is_none() || it.stamps[1].is_none()))
    }

    /// Whether a file that failed only has a name like a shader's, as `vertex_skinning.glsl` has. It has
    /// no `#version` and no `main`, and either ends in `.glsl` or is included by another program.
    fn is_header(&self, all: &[Unit], snapshot: &Snapshot) -> bool {
        let Input { path, stem, is_named } = &self.input;
        let is_glsl = FileName::of(path).is_some_and(|name| name.language == Language::Glsl);
        let Some(bytes) = snapshot.look_at(path).contents.filter(|_| is_glsl && !is_named) else {
            return false;
        };

        let includes = |other: &Unit| {
            other.input.stem != *stem && other.dependencies.iter().any(|seen| seen.path == *path)
        };
        !has_word(&bytes, b"main")
            && !has_word(&bytes, b"#version")
            && (path.extension().is_some_and(|it| it == "glsl") || all.iter().any(includes))
    }

    fn compile(&mut self, job: &Job) {
        let Input { path, stem, is_named } = &self.input;
        let source = job.selection.apply(Source::file(path).sharing_defines(), path, *is_named);
        let result;
        (result, self.dependencies) = job.snapshot.compile(source, job.options);
        let compilation = match result {
            Ok(compilation) => compilation,
            Err(failure) => {
                (self.has_failed, self.messages) = (true, failure.diagnostics.messages());
                return;
            }
        };
        for shader in &compilation.shaders {
            self.modules.push(Module::new(shader, stem));
        }
        if let Some((options, expression)) = job.items {
            let words = |shader: &Shader| expression(shader, &file_name(shader, stem));
            self.items = rust_items_with(&compilation, options, &words);
        }
        self.messages = compilation.warnings.messages();
        // A whole shader that is left out of a folder would otherwise be missed only where it is used.
        if self.modules.is_empty()
            && !is_named
            && path.extension().is_some_and(|it| it == "glsl")
            && let Some(bytes) = job.snapshot.look_at(path).contents
            && has_word(&bytes, b"#version")
            && has_word(&bytes, b"main")
            && let Some(error) = job.selection.no_stage(path)
        {
            self.messages.push(message(&error.warning()));
        }
        (self.defines, self.timings) = (compilation.files.defines, compilation.timings);
    }
}

fn has_word(text: &[u8], word: &[u8]) -> bool {
    text.split(|byte| !byte.is_ascii_alphanumeric() && !b"_#".contains(byte)).any(|it| it == word)
}

impl Module {
    /// The file of a shader of the source with this stem.
    pub fn new(shader: &Shader, stem: &str) -> Module {
        Module {
            stage: shader.stage,
            name: shader.name.clone(),
            span: shader.span,
            file_name: file_name(shader, stem),
            bytes: shader.to_bytes(),
            has_words: !shader.words.is_empty(),
            stamps: [Stamp::NONE; 2],
        }
    }
}

fn file_name(shader: &Shader, stem: &str) -> String {
    let mut text = [stem, "."].concat();
    if let Some(name) = &shader.name {
        // A block's name is any string, and must not lead out of the folder.
        text += &name.replace(|it: char| !it.is_alphanumeric() && it != '-', "_");
        text.push('.');
    }
    text + shader.stage.extension() + ".spv"
}
