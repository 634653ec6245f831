//! Compiles that know exactly which bytes they saw, so that a result is reused only while every one
//! of them is the same.

use std::cell::RefCell;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::SystemTime;

use super::Stamp;
use crate::base::hash::{HashIndex, hash_bytes};
use crate::base::loader::Loader;
use crate::config::Options;
use crate::driver::{Compilation, Failure, FileSystem, Source, compile};

/// The bytes of a file, or `None` if it cannot be read.
pub type Contents = Option<Arc<Vec<u8>>>;

/// A path that a compile looked at, and what it found.
#[derive(Clone)]
pub struct Dependency {
    /// As the loader was given it.
    pub path: PathBuf,
    /// What was there.
    pub contents: Contents,
    /// While the file has this stamp, it has those contents.
    pub stamp: Stamp,
}

/// The disk, with each file as it was when first asked for.
pub struct Snapshot {
    disk: FileSystem,
    files: Mutex<Files>,
    start: SystemTime,
}

#[derive(Default)]
struct Files {
    list: Vec<Dependency>,
    index: HashIndex,
}

impl Files {
    /// The entry for `path`, which `read` fills if it is new.
    fn entry(&mut self, path: &Path, read: &dyn Fn() -> (Contents, Stamp)) -> &mut Dependency {
        let hash = hash_bytes(path.as_os_str().as_encoded_bytes());
        let is_it = |at: u32| self.list[at as usize].path.as_os_str() == path.as_os_str();
        if let Some(at) = self.index.find(hash, is_it) {
            return &mut self.list[at as usize];
        }
        self.index.insert(hash, self.list.len() as u32);
        let (contents, stamp) = read();
        self.list.push_mut(Dependency { path: path.to_owned(), contents, stamp })
    }
}

impl Snapshot {
    /// Reads relative paths from `root`.
    pub fn new(root: &Path) -> Snapshot {
        Snapshot { disk: FileSystem::new(root), files: Mutex::default(), start: SystemTime::now() }
    }

    /// Makes `bytes` the contents of `path`, whatever is on disk.
    pub fn insert(&self, path: &Path, bytes: Vec<u8>) {
        self.files.lock().unwrap().entry(path, &|| (None, Stamp::NONE)).contents =
            Some(Arc::new(bytes));
    }

    /// What is at a path.
    pub fn look_at(&self, path: &Path) -> Dependency {
        let read = || match self.disk.read_with_metadata(path) {
            Ok((bytes, file)) => (Some(Arc::new(bytes)), Stamp::of(&file).if_settled(self.start)),
            Err(_) => (None, Stamp::NONE),
        };
        self.files.lock().unwrap().entry(path, &read).clone()
    }

    /// The stamp that a file has now. It is not read.
    pub fn stamp(&self, path: &Path) -> Stamp {
        Stamp::at(&self.disk.locate(path))
    }

    /// The same for every path to one file.
    pub fn identity(&self, path: &Path) -> PathBuf {
        self.disk.identity(path)
    }

    /// Whether a compile that saw these files would see the same now.
    pub fn still_has(&self, dependencies: &[Dependency]) -> bool {
        dependencies.iter().all(|seen| self.look_at(&seen.path).contents == seen.contents)
    }

    /// Compiles `source`, and says what the result depends on.
    pub fn compile(
        &self,
        source: Source,
        options: &Options,
    ) -> (Result<Compilation, Failure>, Vec<Dependency>) {
        let witness = Witness { snapshot: self, seen: RefCell::default() };
        let result = compile(source.loader(&witness), options);
        (result, witness.seen.into_inner())
    }
}

struct Witness<'a> {
    snapshot: &'a Snapshot,
    seen: RefCell<Vec<Dependency>>,
}

impl Witness<'_> {
    fn look_at(&self, path: &Path) -> Contents {
        let found = self.snapshot.look_at(path);
        let contents = found.contents.clone();
        let mut seen = self.seen.borrow_mut();
        if seen.last().is_none_or(|last| last.path.as_os_str() != path.as_os_str()) {
            seen.push(found);
        }
        contents
    }
}

impl Loader for Witness<'_> {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        match self.look_at(path) {
            Some(bytes) => Ok(bytes.to_vec()),
            // The disk is asked only for the reason.
            None => self.snapshot.disk.read(path).and(Err(io::ErrorKind::NotFound.into())),
        }
    }

    /// A path that is only compared with another matters all the same: its link can be moved.
    fn identity(&self, path: &Path) -> PathBuf {
        self.look_at(path);
        self.snapshot.identity(path)
    }
}
