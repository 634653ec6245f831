//! Finds the shaders in a folder, in the same order on every machine.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use fgt_core::{FileName, Language, Message, Span, error};

use super::message;

/// A file to compile.
#[derive(Clone, Default)]
pub struct Input {
    /// Where it is.
    pub path: PathBuf,
    /// What its outputs are named for: `post/blur` for `shaders/post/blur.fgt`.
    pub stem: String,
    /// Whether it was named by itself, not found in a folder.
    pub is_named: bool,
}

impl Input {
    /// A file that was named by itself.
    pub fn file(path: &Path) -> Input {
        let any_stem = path.file_stem().unwrap_or_default().to_string_lossy();
        let stem = FileName::of(path).map_or(&*any_stem, |name| name.stem).to_owned();
        Input { path: path.to_owned(), stem, is_named: true }
    }
}

/// Whether the file named `module` is what some compiler makes of the source named `source`.
fn is_output_of(module: &str, source: &str) -> bool {
    let (Some(output), Some(input)) =
        (FileName::of(module.as_ref()), FileName::of(source.as_ref()))
    else {
        return false;
    };
    let extends =
        |start: &str| module.strip_prefix(start).is_some_and(|rest| rest.starts_with('.'));
    match (input.language, input.stage, output.stage) {
        _ if extends(source) => true,
        (_, Some(own), Some(stage)) => own == stage && input.stem == output.stem,
        // glslang names its output for the stage alone.
        (_, Some(own), None) => output.stem == input.stem || output.stem == own.extension(),
        (_, None, _) => extends(input.stem) || output.stem == input.stem,
    }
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
        messages.push(message(
            &empty.warning().note("a shader's file name ends in `.fgt`, `.vert` or the like"),
        ));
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
            if !text.starts_with('.') && (is_folder || FileName::of(text.as_ref()).is_some()) {
                let at = entries.partition_point(|earlier| earlier.0 <= text);
                entries.insert(at, (text, folder.join(name), is_folder));
            }
        }
        self.open.push(real);
        for (name, path, is_folder) in &entries {
            match FileName::of(name.as_ref()) {
                Some(file) if !is_folder => {
                    let is_source = |other: &(String, PathBuf, bool)| {
                        !other.2 && !other.0.ends_with(".spv") && is_output_of(name, &other.0)
                    };
                    if file.language != Language::Spirv || !entries.iter().any(is_source) {
                        let stem = [prefix, file.stem].concat();
                        self.inputs.push(Input { path: path.clone(), stem, is_named: false });
                    }
                }
                _ => self.enter(path, &format!("{prefix}{name}/")),
            }
        }
        self.open.pop();
        Ok(())
    }
}
