//! Hot reload: shaders that a running program compiles again when their files change.

use std::io;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use crate::analysis::reflect::{Misfit, Reflection};
use crate::base::diagnostic::Diagnostics;
use crate::base::source::Span;
use crate::config::Options;
use crate::driver::{Compilation, Failure, Source};
use crate::error;
use crate::host::{Dependency, Snapshot, Watcher};

/// Compiles shaders again when they, or the files that they import, change.
///
/// ```no_run
/// use fgt_core::{Change, HotReload, Options};
///
/// # fn main() -> std::io::Result<()> {
/// let mut shaders = HotReload::new(env!("CARGO_MANIFEST_DIR"))?;
/// let sky = shaders.add("shaders/sky.fgt", &Options::default());
/// loop {
///     for (id, change) in shaders.poll()? {
///         match change {
///             Change::First | Change::Fits => { /* Make a pipeline from `shaders.get(id)`. */ }
///             Change::NewInterface(misfit) => eprintln!("restart to see this: {misfit}"),
///             Change::Failed(failure) => eprintln!("{failure}"),
///         }
///     }
///     // Draw a frame.
/// }
/// # }
/// ```
pub struct HotReload {
    root: PathBuf,
    watcher: Watcher,
    files: Vec<File>,
}

/// Names a file that was [added](HotReload::add) to a [`HotReload`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct FileId(usize);

/// What came of compiling a file again.
#[derive(Clone, Debug)]
pub enum Change {
    /// There are modules for the first time: until now the file has had errors.
    First,
    /// There are new modules, and they fit the layouts, buffers and calls made for the old ones.
    Fits,
    /// There are new modules, but the program must change for them.
    /// Once it has, call [`HotReload::accept_interface`].
    NewInterface(Misfit),
    /// It has errors. The last good modules are kept.
    Failed(Failure),
}

struct File {
    path: PathBuf,
    options: Options,
    dependencies: Vec<Dependency>,
    /// The last good compile, or else the last failure.
    current: Result<Compilation, Failure>,
    /// The interface that the program was made for.
    accepted: Option<Reflection>,
}

impl HotReload {
    /// Relative paths, of shaders and of include folders, start at `root`.
    ///
    /// # Errors
    ///
    /// If the system will not watch files.
    pub fn new(root: impl AsRef<Path>) -> io::Result<HotReload> {
        let root = std::path::absolute(root.as_ref().join("."))?;
        Ok(HotReload { watcher: Watcher::new(&root, |_| false)?, root, files: Vec::new() })
    }

    /// Compiles a file now, and follows it from now on, even if it has errors.
    pub fn add(&mut self, path: impl Into<PathBuf>, options: &Options) -> FileId {
        let (path, options) = (path.into(), options.clone());
        let current = Err(Failure::default());
        let mut file = File { path, options, dependencies: Vec::new(), current, accepted: None };
        file.compile(&Snapshot::new(&self.root));
        self.files.push(file);
        self.watcher.look_again();
        FileId(self.files.len() - 1)
    }

    /// The last good compile of a file.
    ///
    /// # Errors
    ///
    /// If it has never compiled, its latest errors.
    pub fn get(&self, id: FileId) -> Result<&Compilation, &Failure> {
        self.files[id.0].current.as_ref()
    }

    /// Says that the program now suits the current modules of a file. Until then, each new compile
    /// is compared with the first good one.
    pub fn accept_interface(&mut self, id: FileId) {
        let file = &mut self.files[id.0];
        file.accepted = file.current.as_ref().ok().map(|current| current.reflection.clone());
    }

    /// Compiles the files that have changed. It never waits, so it can be called in every frame.
    ///
    /// # Errors
    ///
    /// If the system will not watch a folder.
    pub fn poll(&mut self) -> io::Result<Vec<(FileId, Change)>> {
        self.wait(Duration::ZERO)
    }

    /// As [`poll`](HotReload::poll), but waits up to `timeout` for a change.
    ///
    /// # Errors
    ///
    /// If the system will not watch a folder.
    pub fn wait(&mut self, timeout: Duration) -> io::Result<Vec<(FileId, Change)>> {
        let (start, mut changes) = (Instant::now(), Vec::new());
        while changes.is_empty() && self.watcher.wait(timeout.saturating_sub(start.elapsed())) {
            self.watcher.follow(&mut self.files.iter().flat_map(|file| &file.dependencies), &[])?;
            let snapshot = Snapshot::new(&self.root);
            for (position, file) in self.files.iter_mut().enumerate() {
                if !snapshot.still_has(&file.dependencies) {
                    changes.push((FileId(position), file.compile(&snapshot)));
                    // It may import other files now.
                    self.watcher.look_again();
                }
            }
        }
        Ok(changes)
    }
}

impl File {
    fn compile(&mut self, snapshot: &Snapshot) -> Change {
        let result;
        (result, self.dependencies) = snapshot.compile(Source::file(&self.path), &self.options);
        match result.and_then(with_modules) {
            Ok(compilation) => {
                let new = &compilation.reflection;
                let change = match &self.accepted {
                    Some(old) => new.fits(old).map_or_else(Change::NewInterface, |()| Change::Fits),
                    None => {
                        self.accepted = Some(new.clone());
                        Change::First
                    }
                };
                self.current = Ok(compilation);
                change
            }
            Err(failure) => {
                if self.current.is_err() {
                    self.current = Err(failure.clone());
                }
                Change::Failed(failure)
            }
        }
    }
}

/// An editor that writes in place empties the file first, and an empty file is a good library.
fn with_modules(compilation: Compilation) -> Result<Compilation, Failure> {
    if !compilation.shaders.is_empty() {
        return Ok(compilation);
    }
    let sources = compilation.warnings.sources;
    let start = sources.files()[0].start();
    let error = error!(NoSuchShader, Span { start, end: start }, "the shader has no stage block");
    Err(Failure {
        diagnostics: Diagnostics { list: vec![*error], sources },
        files: compilation.files,
    })
}
