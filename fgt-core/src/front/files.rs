//! Finds and reads the files of one compile, each once, and keeps the record of what it tried.

use std::borrow::Cow;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use crate::base::diagnostic::{Diagnostic, Fallible};
use crate::base::hash::{HashIndex, hash_bytes, mix};
use crate::base::limit::{FILES, SOURCE_BYTES};
use crate::base::loader::{Loader, without_dots};
use crate::base::source::{SourceMap, Span};
use crate::error;

/// What a file is known by.
#[derive(PartialEq)]
enum Key {
    Path(PathBuf),
    Identity(PathBuf),
    /// Only the first file of a length has it.
    Length(usize),
}

impl Key {
    fn hash(&self) -> u64 {
        match self {
            Key::Path(path) | Key::Identity(path) => {
                hash_bytes(path.as_os_str().as_encoded_bytes())
            }
            Key::Length(length) => mix(1, *length as u64),
        }
    }
}

pub struct Files<'a> {
    loader: Option<&'a dyn Loader>,
    include: &'a [PathBuf],
    pub sources: SourceMap,
    /// The paths that the loader supplied.
    pub read: Vec<PathBuf>,
    /// The paths where it found nothing.
    pub missing: Vec<PathBuf>,
    /// Each file's position in `sources`, or `None` if there is no such file.
    seen: Vec<(Key, Option<usize>)>,
    seen_index: HashIndex,
    bytes: usize,
    root_length: usize,
}

impl<'a> Files<'a> {
    pub fn new(loader: Option<&'a dyn Loader>, include: &'a [PathBuf]) -> Files<'a> {
        let (sources, read, missing, seen, seen_index) = Default::default();
        Files {
            loader,
            include,
            sources,
            read,
            missing,
            seen,
            seen_index,
            bytes: 0,
            root_length: 0,
        }
    }

    /// Adds the file being compiled, as the first of `sources`. Without `bytes` the loader reads it.
    pub fn add_root(&mut self, path: &Path, bytes: Option<&[u8]>) -> Fallible<()> {
        let bytes = &*self.root_bytes(path, bytes)?;
        self.root_length = bytes.len();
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
        self.count_bytes(bytes, at)?;
        if self.sources.files().len() == FILES {
            return Err(error!(InputTooLarge, at, "a shader can have at most {FILES} files")
                .label("this is one too many"));
        }
        self.sources.add(path, bytes);
        Ok(self.sources.files().len() - 1)
    }

    fn count_bytes(&mut self, bytes: &[u8], at: Span) -> Fallible<()> {
        self.bytes += bytes.len();
        if self.bytes <= SOURCE_BYTES {
            return Ok(());
        }
        let note = format!("a shader and its imports can have at most {} MiB", SOURCE_BYTES >> 20);
        Err(error!(InputTooLarge, at, "the source is too large").note(&note))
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
        for folder in own.iter().chain(self.include) {
            if let Some(position) = self.open(self.tidy(&folder.join(written)), shown, at)? {
                return Ok(position);
            }
        }
        let mut tried = String::new();
        for folder in own.iter().chain(self.include) {
            let lead = if tried.is_empty() { "looked for " } else { ", " };
            tried += &format!("{lead}`{}`", self.tidy(&folder.join(written)).display());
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
        if self.seen.is_empty() {
            self.remember(Key::Path(self.sources.files()[0].path().to_owned()), Some(0));
            self.remember(Key::Length(self.root_length), Some(0));
        }
        let key = Key::Path(path.clone());
        if let Some(known) = self.recall(&key) {
            return Ok(known);
        }
        let position = match loader.read(&path) {
            Ok(bytes) => {
                self.read.push(path.clone());
                Some(self.add_once(loader, path, &bytes, at)?)
            }
            Err(error) => {
                self.missing.push(path);
                if !matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) {
                    return Err(unreadable(Path::new(shown), at, &error).label("imported here"));
                }
                None
            }
        };
        self.remember(key, position);
        Ok(position)
    }

    /// Adds a file, unless another path has led to it. An identity costs a system call for each
    /// folder on the way, so only files of one length are asked for theirs.
    fn add_once(
        &mut self,
        loader: &dyn Loader,
        path: PathBuf,
        bytes: &[u8],
        at: Span,
    ) -> Fallible<usize> {
        let mut key = Key::Length(bytes.len());
        if let Some(Some(first)) = self.recall(&key) {
            self.remember(
                Key::Identity(loader.identity(self.sources.files()[first].path())),
                Some(first),
            );
            key = Key::Identity(loader.identity(&path));
            if let Some(Some(known)) = self.recall(&key) {
                // Links can give one file any number of paths.
                return self.count_bytes(bytes, at).map(|()| known);
            }
        }
        let position = self.add(path, bytes, at)?;
        self.remember(key, Some(position));
        Ok(position)
    }

    fn recall(&self, key: &Key) -> Option<Option<usize>> {
        let at = self.seen_index.find(key.hash(), |at| self.seen[at as usize].0 == *key)?;
        Some(self.seen[at as usize].1)
    }

    fn remember(&mut self, key: Key, position: Option<usize>) {
        if self.recall(&key).is_none() {
            self.seen_index.insert(key.hash(), self.seen.len() as u32);
            self.seen.push((key, position));
        }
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

fn unreadable(path: &Path, span: Span, reason: &dyn std::fmt::Display) -> Box<Diagnostic> {
    error!(UnreadableFile, span, "cannot read `{}`: {reason}", path.display())
}
