//! The loader that reads from disk.

use std::fs::Metadata;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use crate::base::limit::SOURCE_BYTES;
use crate::base::loader::Loader;

/// Reads files from disk. Relative paths start at its root, which no output mentions.
#[derive(Clone, Debug)]
pub struct FileSystem {
    root: PathBuf,
}

impl FileSystem {
    /// Reads relative paths from the working directory.
    pub const WORKING_DIRECTORY: FileSystem = FileSystem { root: PathBuf::new() };

    /// Reads relative paths from `root`.
    pub fn new(root: impl Into<PathBuf>) -> FileSystem {
        FileSystem { root: root.into() }
    }

    /// Where a path leads from the working directory.
    pub(crate) fn locate(&self, path: &Path) -> PathBuf {
        self.root.join(path)
    }

    /// The bytes of a file, and what the disk said of it before they were read.
    pub(crate) fn read_with_metadata(&self, path: &Path) -> io::Result<(Vec<u8>, Metadata)> {
        let path = self.locate(path);
        // Opening a pipe would wait for ever.
        let metadata = path.metadata()?;
        if !metadata.is_file() {
            return Err(io::Error::other("it is not a file"));
        }
        // One byte past the limit is enough for the compiler to refuse the file.
        let most = SOURCE_BYTES as u64 + 1;
        let mut bytes = Vec::with_capacity(metadata.len().min(most) as usize + 1);
        std::fs::File::open(path)?.take(most).read_to_end(&mut bytes)?;
        Ok((bytes, metadata))
    }
}

impl Loader for FileSystem {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        Ok(self.read_with_metadata(path)?.0)
    }

    fn identity(&self, path: &Path) -> PathBuf {
        let path = self.locate(path);
        path.canonicalize().unwrap_or(path)
    }
}
