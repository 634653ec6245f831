//! Finds and reads the files of one compile, each once, and keeps the record of what it tried.

use std::borrow::Cow;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use crate::base::diagnostic::{Diagnostic, Fallible};
use crate::base::hash::{HashIndex, hash_bytes};
use crate::base::limit::{FILES, SOURCE_BYTES};
use crate::base::loader::{Loader, without_dots};
use crate::base::source::{SourceMap, Span};
use crate::error;

pub struct Files<'a> {
    loader: Option<&'a dyn Loader>,
    include: &'a [PathBuf],
    pub sources: SourceMap,
    /// The paths that the loader supplied.
    pub read: Vec<PathBuf>,
    /// The paths where it found nothing.
    pub missing: Vec<PathBuf>,
    /// By identity, each file's position in `sources`, or `None` if there is no such file.
    seen: Vec<(PathBuf, Option<usize>)>,
    seen_index: HashIndex,
    bytes: usize,
}

impl<'a> Files<'a> {
    pub fn new(loader: Option<&'a dyn Loader>, include: &'a [PathBuf]) -> Files<'a> {
        let (sources, read, missing, seen, seen_index) = Default::default();
        Files { loader, include, sources, read, missing, seen, seen_index, bytes: 0 }
    }

    /// Adds the file being compiled, as the first of `sources`. Without `bytes` the loader reads it.
    pub fn add_root(&mut self, path: &Path, bytes: Option<&[u8]>) -> Fallible<()> {
        let bytes = &*self.root_bytes(path, bytes)?;
        self.add(self.tidy(path), bytes, Span::NONE).map(drop).map_err(|mut error| {
            let start = self.sources.add(path.to_owned(), b"").start();
            error.primary.span = Span { start, end: start };
            error
        })
    }

    /// The bytes of the file being compiled: those given, or else those that the loader reads.
    pub fn root_bytes<'b>(
        &mut self,
        path: &Path,
        bytes: Option<&'b [u8]>,
    ) -> Fallible<Cow<'b, [u8]>> {
        match (bytes, self.loader) {
            (Some(bytes), _) => Ok(Cow::Borrowed(bytes)),
            (None, None) => Err(unreadable(path, Span::NONE, &"there is no loader")),
            (None, Some(loader)) => {
                let result = loader.read(path);
                if result.is_ok() { &mut self.read } else { &mut self.missing }
                    .push(path.to_owned());
                result.map(Cow::Owned).map_err(|error| unreadable(path, Span::NONE, &error))
            }
        }
    }

    /// Adds text to `sources`, and returns its position there. `at` is what asked for it.
    pub fn add(&mut self, path: PathBuf, bytes: &[u8], at: Span) -> Fallible<usize> {
        self.bytes += bytes.len();
        if self.bytes > SOURCE_BYTES {
            let note =
                format!("a shader and its imports can have at most {} MiB", SOURCE_BYTES >> 20);
            return Err(error!(InputTooLarge, at, "the source is too large").note(&note));
        }
        if self.sources.files().len() == FILES {
            return Err(error!(InputTooLarge, at, "a shader can have at most {FILES} files")
                .label("this is one too many"));
        }
        self.sources.add(path, bytes);
        Ok(self.sources.files().len() - 1)
    }

    /// The position in `sources` of the file that `written` names: beside the file at `beside`, if
    /// there is one, or else in an include folder. `shown` is `written` as a message may quote it.
    pub fn find(
        &mut self,
        written: &str,
        shown: &str,
        beside: Option<usize>,
        at: Span,
    ) -> Fallible<usize> {
        let not_found = || error!(ImportNotFound, at, "cannot find `{shown}`").label("not found");
        if self.loader.is_none() {
            return Err(not_found().note("source given as text can import only through a loader"));
        }
        let own = beside.map(|file| self.folder_of(file).to_owned());
        let mut tried = String::new();
        for folder in own.iter().chain(self.include) {
            let path = self.tidy(&folder.join(written));
            tried += &format!(
                "{}`{}`",
                if tried.is_empty() { "looked for " } else { ", " },
                path.display()
            );
            if let Some(position) = self.open(path, shown, at)? {
                return Ok(position);
            }
        }
        Err(match Path::new(written).extension() {
            _ if tried.is_empty() => not_found().note("no include folder is set"),
            _ if tried.len() > 1000 => not_found(),
            Some(_) => not_found().note(&tried),
            None => not_found()
                .note(&tried)
                .help("a path includes the file's extension, such as `.fgt`"),
        })
    }

    pub fn folder_of(&self, file: usize) -> &Path {
        self.sources.files()[file].path().parent().unwrap_or(Path::new(""))
    }

    /// The position in `sources` of the file at `path`, if there is one.
    pub fn open(&mut self, path: PathBuf, shown: &str, at: Span) -> Fallible<Option<usize>> {
        let Some(loader) = self.loader else { return Ok(None) };
        // Most files import nothing, and an identity costs system calls.
        if self.seen.is_empty() {
            self.remember(loader.identity(self.sources.files()[0].path()), Some(0));
        }
        let identity = loader.identity(&path);
        if let Some(known) =
            self.seen_index.find(hash_path(&identity), |at| self.seen[at as usize].0 == identity)
        {
            return Ok(self.seen[known as usize].1);
        }
        let position = match loader.read(&path) {
            Ok(bytes) => {
                self.read.push(path.clone());
                Some(self.add(path, &bytes, at)?)
            }
            Err(error) => {
                self.missing.push(path);
                if !matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) {
                    return Err(unreadable(Path::new(shown), at, &error).label("imported here"));
                }
                None
            }
        };
        self.remember(identity, position);
        Ok(position)
    }

    fn remember(&mut self, identity: PathBuf, position: Option<usize>) {
        self.seen_index.insert(hash_path(&identity), self.seen.len() as u32);
        self.seen.push((identity, position));
    }

    /// The path without `.` and `..`, unless a link makes that another file.
    fn tidy(&self, path: &Path) -> PathBuf {
        let mut rest = path.as_os_str().as_encoded_bytes();
        loop {
            match rest {
                [b'.', b'.' | b'/' | b'\\', ..] => break,
                [_, after @ ..] => rest = after,
                [] => return path.to_owned(),
            }
        }
        let tidy = without_dots(path);
        match self.loader {
            Some(loader) if loader.identity(&tidy) != loader.identity(path) => path.to_owned(),
            _ => tidy,
        }
    }
}

fn hash_path(path: &Path) -> u64 {
    hash_bytes(path.as_os_str().as_encoded_bytes())
}

fn unreadable(path: &Path, span: Span, reason: &dyn std::fmt::Display) -> Box<Diagnostic> {
    error!(UnreadableFile, span, "cannot read `{}`: {reason}", path.display())
}
