//! The results of the last run, with what proves that they are still current.
//!
//! Each run reads and writes a small index. The bulk (the bytes of sources and modules, and the Rust
//! items) is in a store that grows at its end, and is read only where a stamp does not match. So an
//! edit costs little more than a `stat` of each file.
//!
//! The cache only saves time: one that is missing, damaged, or from another compiler or other
//! options counts as empty.

mod index;
mod results;
mod store;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use fgt_core::host::{Dependency, Reader, Snapshot, Stamp, Writer};

use crate::batch::{Positions, Unit};
use crate::out_dir::OutDir;
use store::{Extent, Store};

/// Names the running build script, into which the compiler is linked. A version number would miss
/// a compiler that comes from git or from a path.
pub fn compiler_identity() -> String {
    store::version_of(&std::env::current_exe().unwrap_or_default())
}

/// Whether there is an index at `path`, and another compiler wrote it.
pub fn is_from_another(path: &Path, compiler: &str) -> bool {
    std::fs::read(path).is_ok_and(|index| Reader(&index).bytes() != Some(compiler.as_bytes()))
}

pub struct Cache<'a> {
    /// The compiler and the options.
    key: [&'a str; 2],
    out: &'a OutDir,
    snapshot: &'a Snapshot,
    store: Store,
    sources: Vec<Source>,
    /// One for each unit of the last run, in order, and then those of this run.
    entries: Vec<Entry>,
    /// Whether a path now leads to another file, which can change what structs are one type.
    has_moved: bool,
    /// Of the Rust file, if that is known to be what the entries give.
    pub rust: Stamp,
}

/// A path that a compile looked at.
struct Source {
    /// Until `is_loaded`, it lacks its contents.
    seen: Dependency,
    is_loaded: bool,
    is_current: bool,
    /// Empty if there was no file.
    identity: String,
    contents: Extent,
}

struct Entry {
    /// Positions in `Cache::sources`.
    sources: Vec<usize>,
    results: Extent,
}

impl<'a> Cache<'a> {
    pub fn empty(key: [&'a str; 2], out: &'a OutDir, snapshot: &'a Snapshot) -> Cache<'a> {
        let (sources, entries, store) = (Vec::new(), Vec::new(), Store::empty(out.store()));
        Cache { key, out, snapshot, store, sources, entries, has_moved: false, rust: Stamp::NONE }
    }

    /// Reads the index, and gives the units whose sources are unchanged. They lack their bulk
    /// until they are [restored](Cache::restore).
    pub fn load(&mut self) -> Vec<Unit> {
        self.read_index().unwrap_or_else(|| {
            *self = Cache::empty(self.key, self.out, self.snapshot);
            Vec::new()
        })
    }

    /// Compares a source with the disk: by its stamp, and failing that byte for byte.
    fn check(&mut self, source: &mut Source) -> Option<()> {
        let path = source.seen.path.as_path();
        if !source.seen.stamp.is_none() && source.seen.stamp.matches(&self.snapshot.stamp(path)) {
            source.is_current = true;
            return Some(());
        }
        let now = self.snapshot.look_at(path);
        let has_moved = source.identity != self.identity(&now);
        self.has_moved |= has_moved;
        source.is_current = !has_moved
            && match &now.contents {
                Some(bytes) => **bytes == self.store.read(source.contents)?,
                None => true,
            };
        if source.is_current {
            (source.seen, source.is_loaded) = (now, true);
        }
        Some(())
    }

    fn identity(&self, seen: &Dependency) -> String {
        match seen.contents {
            Some(_) => self.snapshot.identity(&seen.path).to_string_lossy().into_owned(),
            None => String::new(),
        }
    }

    /// Whether the Rust file is right as it stands: nothing but the words of modules has changed.
    pub fn has_rust_of(&self, units: &[Unit]) -> bool {
        if self.rust.is_none() || self.has_moved || units.len() != self.entries.len() {
            return false;
        }
        for (position, unit) in units.iter().enumerate() {
            let is_same = match unit.entry {
                Some(entry) => entry == position,
                None if unit.has_failed => false,
                None => (self.store.read(self.entries[position].results))
                    .is_some_and(|old| Reader(&old).bytes() == Some(&results::outline(unit))),
            };
            if !is_same {
                return false;
            }
        }
        true
    }

    /// Gives their bulk back to the units that have a file to write, or to `all`.
    pub fn restore(&mut self, units: &mut [Unit], all: bool) -> Option<()> {
        let is_wasteful = self.is_wasteful(units);
        for unit in units.iter_mut() {
            let Some(entry) = unit.entry else { continue };
            if !all && !is_wasteful && !unit.needs_writing() {
                continue;
            }
            let entry = &self.entries[entry];
            results::read(&self.store.read(entry.results)?, unit)?;
            for (seen, &source) in unit.dependencies.iter_mut().zip(&entry.sources) {
                let source = &mut self.sources[source];
                if !source.is_loaded {
                    source.seen.contents = Some(Arc::new(self.store.read(source.contents)?));
                    source.is_loaded = true;
                }
                seen.contents = source.seen.contents.clone();
            }
        }
        if is_wasteful {
            *self = Cache { rust: self.rust, ..Cache::empty(self.key, self.out, self.snapshot) };
            for unit in units {
                unit.entry = None;
            }
        }
        Some(())
    }

    /// Whether most of the store is out of date, so that it had better start again.
    fn is_wasteful(&self, units: &[Unit]) -> bool {
        let mut live = 0;
        for source in &self.sources {
            live += if source.is_current { source.contents.length } else { 0 };
        }
        for unit in units {
            live += unit.entry.map_or(0, |entry| self.entries[entry].results.length);
        }
        self.store.length() > 2 * live
    }

    /// Adds the new units. If that fails, the next run is only slower.
    pub fn save(mut self, units: &mut Vec<Unit>) {
        let is_text = |path: &PathBuf| path.to_str().is_some();
        let (count, mut latest) = (units.len(), Positions::default());
        // A failure is never kept: its cause, such as a missing `spirv-val`, may be in no file.
        units.retain(|unit| {
            unit.entry.is_some()
                || !unit.has_failed && unit.dependencies.iter().all(|seen| is_text(&seen.path))
        });
        if units.len() < count {
            self.rust = Stamp::NONE;
        }
        for (position, source) in self.sources.iter().enumerate() {
            *latest.of(&source.seen.path.to_string_lossy()) = Some(position);
        }
        let mut record = Writer::default();
        for unit in units.iter_mut().filter(|unit| unit.entry.is_none()) {
            let mut sources = Vec::new();
            for seen in &unit.dependencies {
                sources.push(self.add_source(seen, latest.of(&seen.path.to_string_lossy())));
            }
            record.0.clear();
            results::write(&mut record, unit);
            unit.entry = Some(self.entries.len());
            self.entries.push(Entry { sources, results: self.store.add(&record.0) });
        }
        self.write_index(units);
    }

    /// A file that many shaders import is stored once, unless it changed while they were compiled.
    fn add_source(&mut self, seen: &Dependency, latest: &mut Option<usize>) -> usize {
        if let Some(position) = *latest
            && let Source { seen: known, is_loaded, .. } = &self.sources[position]
            && (known.stamp.matches(&seen.stamp) || *is_loaded && known.contents == seen.contents)
        {
            return position;
        }
        let contents = self.store.add(seen.contents.as_deref().map_or(&[], Vec::as_slice));
        let (identity, seen) = (self.identity(seen), seen.clone());
        self.sources.push(Source { seen, is_loaded: true, is_current: true, identity, contents });
        *latest.insert(self.sources.len() - 1)
    }
}
