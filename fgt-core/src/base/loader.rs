//! How the compiler reads files without doing I/O itself.

use std::io;
use std::path::{Path, PathBuf};

/// Supplies the files that a shader imports.
pub trait Loader {
    /// The bytes of a file. [`io::ErrorKind::NotFound`] moves the search to the next folder.
    fn read(&self, path: &Path) -> io::Result<Vec<u8>>;

    /// A name that is the same for every path to one file, so that it is compiled once.
    /// It is asked only of files that have the same length, and of paths with dots.
    fn identity(&self, path: &Path) -> PathBuf {
        without_dots(path)
    }
}

/// Resolves `.` and `..` by spelling alone.
pub fn without_dots(path: &Path) -> PathBuf {
    use std::path::Component::{CurDir, Normal, ParentDir};
    let mut clean = PathBuf::new();
    for component in path.components() {
        match (component, clean.components().next_back()) {
            (CurDir, _) => {}
            (ParentDir, Some(Normal(_))) => drop(clean.pop()),
            _ => clean.push(component),
        }
    }
    clean
}
