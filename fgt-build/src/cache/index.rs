//! The bytes of the index: the key, the version of the store, and the units without their bulk.
//! A source is spelled out where the first unit names it, and numbered after that.

use fgt_core::Stage;
use fgt_core::host::{Dependency, Reader, Stamp, Writer};

use super::results::{read_span, write_span};
use super::store::Extent;
use super::{Cache, Entry, Source};
use crate::batch::{Input, Module, Unit, write_atomically};

impl Cache<'_> {
    pub(super) fn write_index(&mut self, units: &[Unit]) -> Option<()> {
        let mut out = Writer::default();
        for text in [self.key[0], self.key[1], &self.store.finish()?] {
            out.text(text);
        }
        write_stamp(&mut out, &self.rust);
        out.number(units.len());
        let (mut numbers, mut count) = (vec![usize::MAX; self.sources.len()], 0);
        for unit in units {
            let entry = &self.entries[unit.entry?];
            out.number(entry.sources.len());
            for &position in &entry.sources {
                if numbers[position] < count {
                    out.number(numbers[position]);
                    continue;
                }
                (numbers[position], count) = (count, count + 1);
                out.number(numbers[position]);
                let Source { seen, identity, contents, .. } = &self.sources[position];
                out.text(seen.path.to_str()?);
                write_stamp(&mut out, &seen.stamp);
                out.text(identity);
                contents.write(&mut out);
            }
            entry.results.write(&mut out);
            write_unit(&mut out, unit);
        }
        write_atomically(&self.out.index(), &out.0).ok()
    }

    pub(super) fn read_index(&mut self) -> Option<Vec<Unit>> {
        let (written, index) =
            (Stamp::at(&self.out.index()), std::fs::read(self.out.index()).ok()?);
        let from = &mut Reader(&index);
        if from.bytes()? != self.key[0].as_bytes() || from.bytes()? != self.key[1].as_bytes() {
            return None;
        }
        self.store.open(from.bytes()?)?;
        self.rust = read_stamp(from)?;
        confirm(&mut self.rust, Stamp::at(&self.out.rust()), &written);
        let mut units = Vec::new();
        for _ in 0..from.number()? {
            let (mut sources, mut dependencies, mut is_current) = (Vec::new(), Vec::new(), true);
            for _ in 0..from.number()? {
                let number = from.number()? as usize;
                if number == self.sources.len() {
                    self.read_source(from)?;
                }
                let source = self.sources.get(number)?;
                is_current &= source.is_current;
                dependencies.push(source.seen.clone());
                sources.push(number);
            }
            let entry = Some(self.entries.len());
            self.entries.push(Entry { sources, results: Extent::read(from)? });
            let mut unit = Unit { dependencies, entry, ..read_unit(from)? };
            if !is_current {
                continue;
            }
            for Module { file_name, stamps, .. } in &mut unit.modules {
                confirm(&mut stamps[0], Stamp::at(&self.out.module(file_name)), &written);
                confirm(&mut stamps[1], Stamp::at(&self.out.words(file_name)), &written);
            }
            units.push(unit);
        }
        Some(units)
    }

    fn read_source(&mut self, from: &mut Reader) -> Option<()> {
        let mut source = Source {
            seen: Dependency {
                path: from.text()?.into(),
                contents: None,
                stamp: read_stamp(from)?,
            },
            is_loaded: false,
            is_current: false,
            identity: from.text()?,
            contents: Extent::read(from)?,
        };
        self.check(&mut source)?;
        self.sources.push(source);
        Some(())
    }
}

/// Forgets the stamp of an output that has changed, or could have in the tick of the `index`.
fn confirm(stamp: &mut Stamp, now: Stamp, index: &Stamp) {
    if !stamp.matches(&now) || !stamp.is_older_than(index) {
        *stamp = Stamp::NONE;
    }
}

fn write_unit(out: &mut Writer, unit: &Unit) {
    out.text(&unit.input.path.to_string_lossy());
    out.text(&unit.input.stem);
    out.messages(&unit.messages);
    out.texts(&unit.defines);
    out.number(unit.modules.len());
    for module in &unit.modules {
        out.number(module.stage as usize);
        out.texts(module.name.as_slice());
        write_span(out, module.span);
        out.text(&module.file_name);
        out.number(module.has_words.into());
        write_stamp(out, &module.stamps[0]);
        write_stamp(out, &module.stamps[1]);
    }
}

fn read_unit(from: &mut Reader) -> Option<Unit> {
    let input = Input { path: from.text()?.into(), stem: from.text()?, is_named: false };
    let mut unit = Unit::new(input);
    (unit.messages, unit.defines) = (from.messages()?, from.texts()?);
    for _ in 0..from.number()? {
        unit.modules.push(Module {
            stage: *Stage::ALL.get(from.number()? as usize)?,
            name: from.texts()?.pop(),
            span: read_span(from)?,
            file_name: from.text()?,
            bytes: Vec::new(),
            has_words: from.number()? == 1,
            stamps: [read_stamp(from)?, read_stamp(from)?],
        });
    }
    Some(unit)
}

fn write_stamp(out: &mut Writer, stamp: &Stamp) {
    for part in &stamp.0 {
        out.wide(*part);
    }
}

fn read_stamp(from: &mut Reader) -> Option<Stamp> {
    Some(Stamp([from.wide()?, from.wide()?, from.wide()?, from.wide()?]))
}
