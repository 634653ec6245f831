//! The files of one build in `OUT_DIR`. After each run they are exactly what the sources give, and
//! a file whose contents are right is not touched.
//!
//! The words of each module are in a file of their own, which the Rust file includes. So most edits
//! leave that file as it is, and it stays small enough to read.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use fgt_core::host::{Interner, Stamp, Writer, words_literal};
use fgt_core::{Message, Shader, Style};

use crate::batch::{Batch, Module, Unit, cannot_write, in_parallel, write_if_changed};
use crate::cache;

/// Holds what only fgt reads. The hyphen keeps it apart from every build's name.
const STATE: &str = "fgt-state";

type Written = Result<(), Box<Message>>;

pub struct OutDir {
    pub root: PathBuf,
    name: String,
    /// The folders of the `.spv` files, and of their words in Rust.
    pub modules: PathBuf,
    words: PathBuf,
}

impl OutDir {
    pub fn new(root: PathBuf, name: &str) -> OutDir {
        let (modules, words) = (root.join(name), root.join(STATE).join(name).join("words"));
        OutDir { root, name: name.to_owned(), modules, words }
    }

    pub fn module(&self, file_name: &str) -> PathBuf {
        self.modules.join(file_name)
    }

    pub fn words(&self, file_name: &str) -> PathBuf {
        self.words.join([stem(file_name), ".rs"].concat())
    }

    pub fn words_expression(&self, shader: &Shader, file_name: &str) -> String {
        // rustc's list of the files that it read could not spell such a name.
        if file_name.contains(|it: char| it.is_control() || it == '\\') {
            return words_literal(&shader.words);
        }
        let path = format!("{STATE}/{}/words/{}.rs", self.name, stem(file_name));
        format!("::core::include!({path:?})")
    }

    pub fn rust(&self) -> PathBuf {
        self.root.join(format!("{}.rs", self.name))
    }

    pub fn state(&self) -> PathBuf {
        self.root.join(STATE).join(&self.name)
    }

    pub fn index(&self) -> PathBuf {
        self.state().join("cache")
    }

    pub fn store(&self) -> PathBuf {
        self.state().join("store")
    }

    pub fn messages_in_out_dir(&self) -> String {
        format!("{STATE}/{}/messages", self.name)
    }

    /// With no `rust`, that file is right as it stands, and the modules have the names that they had.
    pub fn write_success(
        &self,
        batch: &mut Batch,
        jobs: usize,
        rust: Option<&str>,
        warnings: &[Message],
    ) -> Written {
        let mut stems = Interner::default();
        for unit in &batch.units {
            for module in unit.modules.iter().filter(|module| module.has_words) {
                stems.insert(stem(&module.file_name));
            }
        }
        // First, since a file system that ignores case would keep the old spelling of a name.
        remove_all(&self.modules, "", ".spv", &stems)?;
        if rust.is_some() {
            remove_all(&self.words, "", ".rs", &stems)?;
        }
        let outcome = Mutex::new(Ok(()));
        in_parallel(jobs, &mut batch.units, Unit::needs_writing, &|unit, _| {
            for module in &mut unit.modules {
                if let Err(error) = self.write_module(module) {
                    *outcome.lock().unwrap() = Err(error);
                }
            }
        });
        outcome.into_inner().unwrap()?;
        self.write_rust(rust, warnings)
    }

    fn write_module(&self, Module { file_name, bytes, stamps, .. }: &mut Module) -> Written {
        if stamps[0].is_none() {
            stamps[0] = write_stamped(&self.module(file_name), bytes)?;
        }
        if stamps[1].is_none() {
            let (mut words, mut rest) = (Vec::with_capacity(bytes.len() / 4), bytes.as_slice());
            while let [a, b, c, d, after @ ..] = rest {
                words.push(*a as u32 | (*b as u32) << 8 | (*c as u32) << 16 | (*d as u32) << 24);
                rest = after;
            }
            stamps[1] = write_stamped(&self.words(file_name), words_literal(&words).as_bytes())?;
        }
        Ok(())
    }

    pub fn write_failure(&self, messages: &[Message]) -> Written {
        let text = Message::render_all(messages, Style::PLAIN);
        let text = format!("the shaders did not compile\n\n{text}");
        self.write_rust(Some(&format!("::core::compile_error!({text:?});\n")), messages)?;
        remove_all(&self.modules, "", ".spv", &Interner::default())
    }

    fn write_rust(&self, rust: Option<&str>, messages: &[Message]) -> Written {
        let mut record = Writer::default();
        record.messages(messages);
        write_if_changed(&self.root.join(self.messages_in_out_dir()), &record.0)?;
        rust.map_or(Ok(()), |rust| write_if_changed(&self.rust(), rust.as_bytes()))
    }

    /// Removes the other builds that an earlier build script made: this one may no longer make
    /// them. If it does, they have to be compiled again in any case.
    pub fn remove_builds_of_other_scripts(&self, compiler: &str) {
        let Ok(entries) = fs::read_dir(self.root.join(STATE)) else { return };
        for entry in entries.flatten() {
            let other = OutDir::new(self.root.clone(), &entry.file_name().to_string_lossy());
            if other.name != self.name && cache::is_from_another(&other.index(), compiler) {
                // Whatever cannot be removed, `include_shaders!` still refuses.
                let _ = remove_all(&other.modules, "", ".spv", &Interner::default());
                let _ = fs::remove_file(other.rust());
                let _ = fs::remove_dir_all(other.state());
            }
        }
    }
}

fn stem(file_name: &str) -> &str {
    &file_name[..file_name.len().saturating_sub(".spv".len())]
}

fn write_stamped(path: &Path, bytes: &[u8]) -> Result<Stamp, Box<Message>> {
    write_if_changed(path, bytes).map(|()| Stamp::at(path))
}

/// Removes each file with this ending below `folder` whose stem, after `prefix`, is not among those
/// to keep, and the folders that this empties.
fn remove_all(folder: &Path, prefix: &str, ending: &str, keep: &Interner) -> Written {
    let Ok(entries) = fs::read_dir(folder) else { return Ok(()) };
    for entry in entries.flatten() {
        let name = [prefix, &entry.file_name().to_string_lossy()].concat();
        if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
            remove_all(&entry.path(), &(name + "/"), ending, keep)?;
            // This fails, as it should, unless the folder is empty.
            let _ = fs::remove_dir(entry.path());
        } else if name.strip_suffix(ending).is_some_and(|stem| keep.find(stem).is_none()) {
            fs::remove_file(entry.path()).map_err(|error| cannot_write(&entry.path(), &error))?;
        }
    }
    Ok(())
}
