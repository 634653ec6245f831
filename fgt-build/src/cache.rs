//! The results of the last run, with the bytes that they were compiled from.
//!
//! The cache only saves time. It says nothing about what is in `OUT_DIR`, and one that is missing,
//! damaged, or from another compiler or other options counts as empty.

use std::collections::HashMap;
use std::fs;
use std::io::Read;
use std::path::Path;
use std::sync::Arc;
use std::time::SystemTime;

use fgt_core::host::{Dependency, Item, Reader, Section, Writer};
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
    let mut start = [0; 256];
    let length = fs::File::open(path).and_then(|mut file| file.read(&mut start));
    length.is_ok() && Reader(&start).bytes() != Some(compiler.as_bytes())
}

pub fn store(path: &Path, compiler: &str, options: &str, units: &[Unit]) {
    let mut out = Writer::default();
    out.text(compiler);
    out.text(options);
    // A file that many shaders import is written the first time, and numbered after that.
    let mut numbers = HashMap::new();
    for unit in units {
        let is_unicode = |seen: &Dependency| seen.path.to_str().is_some();
        if unit.has_failed || !unit.dependencies.iter().all(is_unicode) {
            continue;
        }
        out.text(&unit.input.path.to_string_lossy());
        out.text(&unit.input.stem);
        out.number(unit.dependencies.len());
        for Dependency { path, contents } in &unit.dependencies {
            let (path, next) = (path.to_string_lossy(), numbers.len());
            if let Some(&number) = numbers.get(&*path) {
                out.number(number);
                continue;
            }
            out.number(next);
            out.text(&path);
            out.number(contents.is_some().into());
            out.bytes(contents.as_deref().map_or(&[], Vec::as_slice));
            numbers.insert(path.into_owned(), next);
        }
        store_results(&mut out, unit);
    }
    // The next run is only slower without it.
    let _ = write_atomically(path, &out.0);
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

pub fn load(path: &Path, compiler: &str, options: &str) -> Option<Vec<Unit>> {
    let bytes = fs::read(path).ok()?;
    let from = &mut Reader(&bytes);
    if from.bytes()? != compiler.as_bytes() || from.bytes()? != options.as_bytes() {
        return None;
    }
    let (mut units, mut files) = (Vec::new(), Vec::new());
    while !from.0.is_empty() {
        let mut unit = Unit::new(Input { path: from.text()?.into(), stem: from.text()? });
        for _ in 0..from.number()? {
            let number = from.number()? as usize;
            if number == files.len() {
                let (path, exists, bytes) = (from.text()?.into(), from.number()?, from.bytes()?);
                let contents = if exists == 1 { Some(Arc::new(bytes.to_vec())) } else { None };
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
