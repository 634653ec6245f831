//! Gives diagnostics about a binary module some text to point into.
//!
//! Line N of the listing is the module's Nth instruction, as in `spirv-dis --no-header --raw-id`.
//! Only the lines that a diagnostic names are written out.

use std::path::Path;

use rspirv::grammar::{OperandKind, OperandQuantifier};

use super::binary::{self, HEADER_WORDS, Shape};
use crate::base::diagnostic::Diagnostic;
use crate::base::source::{SourceMap, Span};

const OPERANDS_SHOWN: usize = 12;

/// Adds the listing to `sources`, and moves spans that count words into it.
pub fn locate(words: &[u32], path: &Path, list: &mut [Diagnostic], sources: &mut SourceMap) {
    let mut starts = Vec::new();
    for diagnostic in &*list {
        starts.push(diagnostic.primary.span.start);
        starts.extend(diagnostic.related.iter().map(|label| label.span.start));
    }
    starts.sort_unstable();
    starts.dedup();

    let (mut text, mut places, mut offset) = (String::new(), Vec::new(), HEADER_WORDS);
    for &start in &starts {
        let wanted = (start as usize).saturating_sub(1);
        while offset < wanted.min(words.len()) {
            offset += (words[offset] as usize >> 16).max(1);
            text.push('\n');
        }
        let (first, mut name) = (text.len() as u32, String::new());
        if offset == wanted && offset < words.len() {
            name = format!(" ({} at word {offset})", write(&words[offset..], &mut text));
        }
        places.push((first, text.len() as u32, name));
    }

    let base = sources.add(path.to_owned(), text.as_bytes()).start();
    let moved = |span: &mut Span| {
        let (first, end, name) = &places[starts.partition_point(|&start| start < span.start)];
        *span = Span { start: base + first, end: base + end };
        name
    };
    for diagnostic in list {
        diagnostic.message += moved(&mut diagnostic.primary.span);
        for label in &mut diagnostic.related {
            label.message += moved(&mut label.span);
        }
        diagnostic.suggestion = None;
    }
}

/// Writes the instruction that `words` start with, however malformed, and gives its name.
fn write(words: &[u32], text: &mut String) -> String {
    let mut rest = &words[1..(words[0] as usize >> 16).clamp(1, words.len())];
    let Some(Some(Shape { class, has_type, has_id, .. })) =
        binary::shapes().get(words[0] as usize & 0xFFFF)
    else {
        *text += &format!("!{:#010x}", words[0]);
        return "the instruction".into();
    };
    if let (true, Some(id)) = (*has_id, rest.get(*has_type as usize)) {
        *text += &format!("%{id} = ");
    }
    *text += &format!("Op{}", class.opname);
    let mut kinds = class.operands;
    for shown in 0.. {
        let [word, after @ ..] = rest else { break };
        let (operands, kind) = (rest, kinds.first().map(|operand| operand.kind));
        rest = after;
        if kinds.first().is_some_and(|next| next.quantifier != OperandQuantifier::ZeroOrMore) {
            kinds = &kinds[1..];
        }
        *text += &match kind {
            _ if shown == OPERANDS_SHOWN => {
                rest = &[];
                " ...".into()
            }
            Some(OperandKind::IdResult) => continue,
            Some(OperandKind::IdResultType | OperandKind::PairIdRefIdRef) => format!(" %{word}"),
            Some(kind) if binary::is_id(kind) => format!(" %{word}"),
            Some(OperandKind::LiteralString) => {
                let string;
                (string, rest) = binary::text(operands);
                format!(" {:?}", &string[..string.floor_char_boundary(60)])
            }
            _ => format!(" {word}"),
        };
    }
    format!("`Op{}`", class.opname)
}
