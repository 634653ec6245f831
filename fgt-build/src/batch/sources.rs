//! Finds the shaders in a folder, in the same order on every machine.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use fgt_core::{Message, Span, error};

use super::message;

/// A file to compile.
#[derive(Clone, Default)]
pub struct Input {
    /// Where it is.
    pub path: PathBuf,
    /// What its outputs are named for: `post/blur` for `shaders/post/blur.fgt`.
    pub stem: String,
}

impl Input {
    /// A file that was named by itself.
    pub fn file(path: &Path) -> Input {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let any_stem = path.file_stem().unwrap_or_default().to_string_lossy();
        Input { path: path.to_owned(), stem: source_stem(&name).unwrap_or(&any_stem).to_owned() }
    }
}

/// A file's name without its extension, if that is the extension of a shader's source.
pub fn source_stem(name: &str) -> Option<&str> {
    let (stem, extension) = name.rsplit_once('.')?;
    extension.eq_ignore_ascii_case("fgt").then_some(stem)
}

/// Adds the shaders below `folder`, which is relative to `root`, or else says why there are none.
/// Returns the folders that it looked in.
pub fn find_sources(
    root: &Path,
    folder: &Path,
    inputs: &mut Vec<Input>,
    messages: &mut Vec<Message>,
) -> Vec<PathBuf> {
    let counts = (inputs.len(), messages.len());
    let mut search = Search { root, inputs, messages, open: Vec::new(), entered: Vec::new() };
    search.enter(folder, "");
    let entered = search.entered;
    if counts == (inputs.len(), messages.len()) {
        let name = folder.display();
        let empty = error!(NoSuchShader, Span::NONE, "there is no shader in `{name}`");
        messages.push(message(&empty.warning().note("a shader's file name ends in `.fgt`")));
    }
    entered
}

struct Search<'a> {
    root: &'a Path,
    inputs: &'a mut Vec<Input>,
    messages: &'a mut Vec<Message>,
    /// The real paths of the folders being searched.
    open: Vec<PathBuf>,
    entered: Vec<PathBuf>,
}

impl Search<'_> {
    fn enter(&mut self, folder: &Path, prefix: &str) {
        self.entered.push(folder.to_owned());
        let Err(reason) = self.search(folder, prefix) else { return };
        let name = folder.display();
        let mut error =
            error!(UnreadableFile, Span::NONE, "cannot read the folder `{name}`: {reason}");
        if folder.is_relative() && self.root.is_absolute() {
            error = error.note(&format!("paths start at `{}`", self.root.display()));
        }
        self.messages.push(message(&error));
    }

    fn search(&mut self, folder: &Path, prefix: &str) -> io::Result<()> {
        let real = self.root.join(folder).canonicalize()?;
        // A link back up would never end, and a build tool's cache holds nobody's sources.
        let is_loop = self.open.iter().any(|open| open.starts_with(&real));
        if is_loop || (!self.open.is_empty() && real.join("CACHEDIR.TAG").exists()) {
            return Ok(());
        }
        let mut entries: Vec<(String, PathBuf, bool)> = Vec::new();
        for entry in fs::read_dir(&real)? {
            let entry = entry?;
            let (name, kind) = (entry.file_name(), entry.file_type()?);
            let is_folder = kind.is_dir() || (kind.is_symlink() && entry.path().is_dir());
            let text = name.to_string_lossy().into_owned();
            // Editors keep their locks and backups under hidden names.
            if !text.starts_with('.') && (is_folder || source_stem(&text).is_some()) {
                let at = entries.partition_point(|earlier| earlier.0 <= text);
                entries.insert(at, (text, folder.join(name), is_folder));
            }
        }
        self.open.push(real);
        for (name, path, is_folder) in entries {
            match source_stem(&name) {
                Some(stem) if !is_folder => {
                    self.inputs.push(Input { path, stem: [prefix, stem].concat() })
                }
                _ => self.enter(&path, &format!("{prefix}{name}/")),
            }
        }
        self.open.pop();
        Ok(())
    }
}
