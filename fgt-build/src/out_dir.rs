//! The files of one build in `OUT_DIR`. After each run they are exactly what the sources give, and
//! a file whose contents are right is not touched.

use std::fs;
use std::path::{Path, PathBuf};

use fgt_core::host::{Interner, Writer};
use fgt_core::{Message, Style};

use crate::batch::{Batch, cannot_write, write_if_changed};
use crate::cache;

/// Holds what only fgt reads. The hyphen keeps it apart from every build's name.
const STATE: &str = "fgt-state";

pub struct OutDir {
    pub root: PathBuf,
    name: String,
}

impl OutDir {
    pub fn new(root: PathBuf, name: &str) -> OutDir {
        OutDir { root, name: name.to_owned() }
    }

    pub fn modules(&self) -> PathBuf {
        self.root.join(&self.name)
    }

    fn rust(&self) -> PathBuf {
        self.root.join(format!("{}.rs", self.name))
    }

    pub fn state(&self) -> PathBuf {
        self.root.join(STATE).join(&self.name)
    }

    pub fn cache(&self) -> PathBuf {
        self.state().join("cache")
    }

    pub fn messages_in_out_dir(&self) -> String {
        format!("{STATE}/{}/messages", self.name)
    }

    /// Returns the paths of the modules.
    pub fn write_success(
        &self,
        batch: &Batch,
        rust: &str,
        warnings: &[Message],
    ) -> Result<Vec<PathBuf>, Box<Message>> {
        let (folder, mut paths, mut names) = (self.modules(), Vec::new(), Interner::default());
        for unit in &batch.units {
            for module in unit.modules.iter().filter(|module| !module.bytes.is_empty()) {
                names.insert(&module.file_name);
            }
        }
        // First, since a file system that ignores case would keep the old spelling of a name.
        remove_modules(&folder, "", &names)?;
        for unit in &batch.units {
            for module in unit.modules.iter().filter(|module| !module.bytes.is_empty()) {
                let path = folder.join(&module.file_name);
                write_if_changed(&path, &module.bytes)?;
                paths.push(path);
            }
        }
        self.write_rust(rust, warnings)?;
        Ok(paths)
    }

    pub fn write_failure(&self, messages: &[Message]) -> Result<(), Box<Message>> {
        let text = Message::render_all(messages, Style::PLAIN);
        let text = format!("the shaders did not compile\n\n{text}");
        self.write_rust(&format!("::core::compile_error!({text:?});\n"), messages)?;
        remove_modules(&self.modules(), "", &Interner::default())
    }

    fn write_rust(&self, rust: &str, messages: &[Message]) -> Result<(), Box<Message>> {
        let mut record = Writer::default();
        record.messages(messages);
        write_if_changed(&self.root.join(self.messages_in_out_dir()), &record.0)?;
        write_if_changed(&self.rust(), rust.as_bytes())
    }

    /// Removes the other builds that an earlier build script made: this one may no longer make
    /// them. If it does, they have to be compiled again in any case.
    pub fn remove_builds_of_other_scripts(&self, compiler: &str) {
        let Ok(entries) = fs::read_dir(self.root.join(STATE)) else { return };
        for entry in entries.flatten() {
            let other = OutDir::new(self.root.clone(), &entry.file_name().to_string_lossy());
            if other.name != self.name && cache::is_from_another(&other.cache(), compiler) {
                // Whatever cannot be removed, `include_shaders!` still refuses.
                let _ = remove_modules(&other.modules(), "", &Interner::default());
                let _ = fs::remove_file(other.rust());
                let _ = fs::remove_dir_all(other.state());
            }
        }
    }
}

/// Removes each `.spv` file below `folder` whose name, after `prefix`, is not among those to keep,
/// and the folders that this empties.
fn remove_modules(folder: &Path, prefix: &str, keep: &Interner) -> Result<(), Box<Message>> {
    let Ok(entries) = fs::read_dir(folder) else { return Ok(()) };
    for entry in entries.flatten() {
        let name = [prefix, &entry.file_name().to_string_lossy()].concat();
        if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
            remove_modules(&entry.path(), &(name + "/"), keep)?;
            // This fails, as it should, unless the folder is empty.
            let _ = fs::remove_dir(entry.path());
        } else if name.ends_with(".spv") && keep.find(&name).is_none() {
            fs::remove_file(entry.path()).map_err(|error| cannot_write(&entry.path(), &error))?;
        }
    }
    Ok(())
}
