//! A file of runs of bytes, which grows at its end. Only an index that knows its version can use it.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use fgt_core::host::{Reader, Writer};

use crate::batch::write_atomically;

/// A text that changes when the file does.
pub fn version_of(path: &Path) -> String {
    match path.metadata() {
        Ok(file) => format!("{:?} {}", file.modified(), file.len()),
        Err(_) => format!("unknown at {:?}", SystemTime::now()),
    }
}

/// Where some bytes are.
#[derive(Clone, Copy)]
pub struct Extent {
    start: u64,
    pub length: u64,
}

impl Extent {
    pub fn write(&self, out: &mut Writer) {
        out.wide(self.start);
        out.wide(self.length);
    }

    pub fn read(from: &mut Reader) -> Option<Extent> {
        Some(Extent { start: from.wide()?, length: from.wide()? })
    }
}

pub struct Store {
    path: PathBuf,
    /// The file that is being added to, and its length.
    file: Option<File>,
    length: u64,
    added: Vec<u8>,
}

impl Store {
    /// One that will replace whatever is at `path`.
    pub fn empty(path: PathBuf) -> Store {
        Store { path, file: None, length: 0, added: Vec::new() }
    }

    /// Goes on from the file, if that is as `finish` left it.
    pub fn open(&mut self, version: &[u8]) -> Option<()> {
        let file = File::options().read(true).append(true).open(&self.path).ok()?;
        (self.length, self.file) = (file.metadata().ok()?.len(), Some(file));
        (version == version_of(&self.path).as_bytes()).then_some(())
    }

    pub fn length(&self) -> u64 {
        self.length
    }

    pub fn read(&self, Extent { start, length }: Extent) -> Option<Vec<u8>> {
        let mut file = self.file.as_ref().filter(|_| length <= self.length)?;
        let mut bytes = vec![0; length as usize];
        file.seek(SeekFrom::Start(start)).and_then(|_| file.read_exact(&mut bytes)).ok()?;
        Some(bytes)
    }

    pub fn add(&mut self, bytes: &[u8]) -> Extent {
        let start = self.length + self.added.len() as u64;
        self.added.extend_from_slice(bytes);
        Extent { start, length: bytes.len() as u64 }
    }

    /// Writes what was added, and gives the new version.
    pub fn finish(&mut self) -> Option<String> {
        match self.file.take() {
            Some(mut file) => file.write_all(&self.added).ok()?,
            None => write_atomically(&self.path, &self.added).ok()?,
        }
        Some(version_of(&self.path))
    }
}
