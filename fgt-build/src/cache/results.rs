//! The bytes of a unit's bulk: its Rust items and its modules.

use fgt_core::Span;
use fgt_core::host::{Item, Reader, Section, Writer};

use crate::batch::Unit;

/// All that the Rust file and the names of the outputs take from a unit.
pub fn outline(unit: &Unit) -> Vec<u8> {
    let mut out = Writer::default();
    out.number(unit.items.len());
    for Item { section, name, text, key, origin, stages, span: _ } in &unit.items {
        out.number(*section as usize);
        for text in [name, text, key, origin] {
            out.text(text);
        }
        out.number(*stages as usize);
    }
    out.text(&unit.input.stem);
    for module in &unit.modules {
        out.text(&module.file_name);
    }
    out.0
}

/// The outline comes first.
pub fn write(out: &mut Writer, unit: &Unit) {
    out.bytes(&outline(unit));
    for item in &unit.items {
        write_span(out, item.span);
    }
    for module in &unit.modules {
        out.bytes(&module.bytes);
    }
}

pub fn read(record: &[u8], unit: &mut Unit) -> Option<()> {
    let rest = &mut Reader(record);
    let from = &mut Reader(rest.bytes()?);
    for _ in 0..from.number()? {
        unit.items.push(Item {
            section: *Section::ALL.get(from.number()? as usize)?,
            name: from.text()?,
            text: from.text()?,
            key: from.text()?,
            origin: from.text()?,
            stages: from.number()?,
            span: read_span(rest)?,
        });
    }
    for module in &mut unit.modules {
        module.bytes = rest.bytes()?.to_vec();
    }
    Some(())
}

pub fn write_span(out: &mut Writer, span: Span) {
    out.number(span.start as usize);
    out.number(span.end as usize);
}

pub fn read_span(from: &mut Reader) -> Option<Span> {
    Some(Span { start: from.number()?, end: from.number()? })
}
