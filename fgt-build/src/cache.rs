//! The results of earlier runs, with the bytes that they were compiled from.
//!
//! The cache only saves time. It says nothing about what is in `OUT_DIR`, and one that is missing,
//! damaged, or from another compiler or other options counts as empty.
//!
//! It is a row of records, each after its length: the compiler, the options, and then for each run
//! an empty record and one for each file compiled. So a small edit writes little.

use std::fs::{self, File};
use std::io::{BufReader, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use fgt_core::host::{Dependency, Interner, Item, Reader, Section, Snapshot, Writer};
use fgt_core::{Span, Stage};

use crate::batch::{Input, Module, Unit, write_atomically};

/// Names the running build script, into which the compiler is linked. A version number would miss
/// a compiler that comes from git or from a path.
pub fn compiler_identity() -> String {
    match std::env::current_exe().and_then(fs::metadata) {
        Ok(script) => format!("{:?} {}", script.modified(), script.len()),
        Err(_) => format!("unknown at {:?}", SystemTime::now()),
    }
}

/// Whether there is a cache at `path`, and another compiler wrote it.
pub fn is_from_another(path: &Path, compiler: &str) -> bool {
    Records::open(path).is_some_and(|mut records| records.next() != Some(compiler.as_bytes()))
}

/// Adds the new units to a cache from which `loaded` came, or starts it again from all of them.
pub fn store(path: &Path, compiler: &str, options: &str, units: &[Unit], loaded: usize) {
    // Results that are out of date are dropped once they are a fair part of it.
    let appends = loaded > 0 && loaded <= units.len() + units.len() / 4;
    let (mut out, mut record) = (Writer::default(), Writer::default());
    if !appends {
        out.text(compiler);
        out.text(options);
    }
    out.bytes(&[]);
    let start = out.0.len();
    let mut numbers = Interner::default();
    for unit in units.iter().filter(|unit| !unit.has_failed && (unit.is_new || !appends)) {
        if unit.dependencies.iter().all(|seen| seen.path.to_str().is_some()) {
            record.0.clear();
            store_sources(&mut record, unit, &mut numbers);
            store_results(&mut record, unit);
            out.bytes(&record.0);
        }
    }
    // If either fails, the next run is only slower.
    if !appends {
        let _ = write_atomically(path, &out.0);
    } else if out.0.len() > start {
        let _ = File::options().append(true).open(path).and_then(|mut file| file.write_all(&out.0));
    }
}

/// A file that many shaders import is written the first time in a run, and numbered after that.
fn store_sources(out: &mut Writer, unit: &Unit, numbers: &mut Interner) {
    out.text(&unit.input.path.to_string_lossy());
    out.text(&unit.input.stem);
    out.number(unit.dependencies.len());
    for Dependency { path, contents } in &unit.dependencies {
        let (path, next) = (path.to_string_lossy(), numbers.count());
        let number = numbers.intern(&path).0 as usize;
        out.number(number);
        if number < next {
            continue;
        }
        out.text(&path);
        out.number(contents.is_some().into());
        out.bytes(contents.as_deref().map_or(&[], Vec::as_slice));
    }
}

fn store_results(out: &mut Writer, unit: &Unit) {
    out.messages(&unit.messages);
    out.texts(&unit.defines);
    out.number(unit.modules.len());
    for module in &unit.modules {
        out.number(module.stage as usize);
        out.texts(module.name.as_slice());
        store_span(out, module.span);
        out.text(&module.file_name);
        out.bytes(&module.bytes);
    }
    out.number(unit.items.len());
    for Item { section, name, text, key, origin, stages, span } in &unit.items {
        out.number(*section as usize);
        for text in [name, text, key, origin] {
            out.text(text);
        }
        out.number(*stages as usize);
        store_span(out, *span);
    }
}

fn store_span(out: &mut Writer, span: Span) {
    out.number(span.start as usize);
    out.number(span.end as usize);
}

/// Reads a file a record at a time, into one buffer.
struct Records {
    file: BufReader<File>,
    /// How many bytes of the file are left.
    left: u64,
    record: Vec<u8>,
}

impl Records {
    fn open(path: &Path) -> Option<Records> {
        let file = File::open(path).ok()?;
        let left = file.metadata().ok()?.len();
        Some(Records { file: BufReader::new(file), left, record: Vec::new() })
    }

    fn next(&mut self) -> Option<&[u8]> {
        let mut length = [0; 4];
        self.file.read_exact(&mut length).ok()?;
        let length = Reader(&length).number()? as usize;
        self.left = self.left.checked_sub(4 + length as u64)?;
        if self.record.len() < length {
            self.record = vec![0; length];
        }
        self.file.read_exact(&mut self.record[..length]).ok()?;
        Some(&self.record[..length])
    }
}

/// Of two results for one file, the later is the newer.
pub fn load(path: &Path, compiler: &str, options: &str, snapshot: &Snapshot) -> Option<Vec<Unit>> {
    let mut records = Records::open(path)?;
    if records.next()? != compiler.as_bytes() || records.next()? != options.as_bytes() {
        return None;
    }
    let (mut units, mut files) = (Vec::new(), Vec::new());
    while records.left > 0 {
        let from = &mut Reader(records.next()?);
        if from.0.is_empty() {
            files.clear();
            continue;
        }
        let mut unit =
            Unit::new(Input { path: from.text()?.into(), stem: from.text()?, is_named: false });
        for _ in 0..from.number()? {
            let number = from.number()? as usize;
            if number == files.len() {
                let path = PathBuf::from(from.text()?);
                let (exists, bytes) = (from.number()?, from.bytes()?);
                let contents = match snapshot.contents(&path) {
                    _ if exists != 1 => None,
                    // Most files are unchanged, and need no second copy.
                    Some(now) if **now == *bytes => Some(now),
                    _ => Some(Arc::new(bytes.to_vec())),
                };
                files.push(Dependency { path, contents });
            }
            unit.dependencies.push(files.get(number)?.clone());
        }
        load_results(from, &mut unit)?;
        units.push(unit);
    }
    Some(units)
}

fn load_results(from: &mut Reader, unit: &mut Unit) -> Option<()> {
    unit.messages = from.messages()?;
    unit.defines = from.texts()?;
    for _ in 0..from.number()? {
        unit.modules.push(Module {
            stage: *Stage::ALL.get(from.number()? as usize)?,
            name: from.texts()?.pop(),
            span: load_span(from)?,
            file_name: from.text()?,
            bytes: from.bytes()?.to_vec(),
        });
    }
    for _ in 0..from.number()? {
        unit.items.push(Item {
            section: *Section::ALL.get(from.number()? as usize)?,
            name: from.text()?,
            text: from.text()?,
            key: from.text()?,
            origin: from.text()?,
            stages: from.number()?,
            span: load_span(from)?,
        });
    }
    Some(())
}

fn load_span(from: &mut Reader) -> Option<Span> {
    Some(Span { start: from.number()?, end: from.number()? })
}
