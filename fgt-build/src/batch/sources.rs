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

/// Whether a `.spv` file is what some compiler makes of a source. Each comes with its whole name.
fn is_output_of((module, output): (&str, &FileName), (source, input): &(&str, FileName)) -> bool {
    let extends =
        |start: &str| module.strip_prefix(start).is_some_and(|rest| rest.starts_with('.'));
    match (input.stage, output.stage) {
        _ if extends(source) => true,
        (Some(own), Some(stage)) => own == stage && input.stem == output.stem,
        // glslang names its output for the stage alone.
        (Some(own), None) => output.stem == input.stem || output.stem == own.extension(),
        (None, _) => extends(input.stem) || output.stem == input.stem,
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
        if self.root.join(folder).is_file() {
            error = error.help("name its folder, or call `Build::new().file(..)`");
        } else if folder.is_relative() && self.root.is_absolute() {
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
        let mut files = Vec::new();
        for (name, _, is_folder) in &entries {
            files.push(
                FileName::of(name.as_ref()).filter(|_| !is_folder).map(|file| (&**name, file)),
            );
        }
        for ((name, path, _), file) in entries.iter().zip(&files) {
            let Some((_, file)) = file else {
                self.enter(path, &format!("{prefix}{name}/"));
                continue;
            };
            let mut sources = files.iter().flatten().filter(|it| it.1.language != Language::Spirv);
            let mut stem = file.stem;
            if file.language == Language::Spirv {
                if sources.any(|source| is_output_of((name, file), source)) {
                    continue;
                }
            } else if let Some(whole) = name.strip_suffix(".glsl").filter(|it| !it.contains('.'))
                && sources.any(|it| it.1.stage == file.stage && it.1.stem == stem && it.0 != name)
            {
                // `sky_fs.glsl` and `fragment_sky.glsl` are two programs.
                stem = whole;
            }
            self.inputs.push(Input {
                path: path.clone(),
                stem: [prefix, stem].concat(),
                is_named: false,
            });
        }
        self.open.pop();
        Ok(())
    }
}
