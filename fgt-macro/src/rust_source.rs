//! Moves a diagnostic from the printed text of an inline shader to the Rust file that holds its
//! tokens. Only how a message looks depends on this, and it gives up on tokens that are in no file.

use std::path::PathBuf;

use fgt_core::{Diagnostic, Label, Message, SourceFile, SourceMap, Span};

use crate::printer::Printed;

type Tokens = (proc_macro::Span, proc_macro::Span);

/// The first and last token of `span`, if it is in the inline text.
pub fn inline_tokens(span: Span, sources: &SourceMap, inline: Option<&Printed>) -> Option<Tokens> {
    let printed = inline.filter(|_| sources.file_index(span) == Some(0))?;
    let start = sources.files()[0].start();
    printed.tokens((span.start - start) as usize, span.end.saturating_sub(start) as usize)
}

pub struct Relocation<'a> {
    sources: &'a SourceMap,
    inline: Option<&'a Printed>,
    /// The files that the moved spans point into.
    files: SourceMap,
}

impl<'a> Relocation<'a> {
    pub fn new(sources: &'a SourceMap, inline: Option<&'a Printed>) -> Relocation<'a> {
        Relocation { sources, inline, files: SourceMap::default() }
    }

    /// `anchor` stands in for a primary place that is in no file.
    pub fn message(&mut self, original: &Diagnostic, anchor: proc_macro::Span) -> Option<Message> {
        let mut moved = Diagnostic { related: Vec::new(), suggestion: None, ..original.clone() };
        moved.primary.span = match original.primary.span.is_none() {
            true => self.token(anchor)?,
            false => self.span(original.primary.span)?.0,
        };
        for label in &original.related {
            if let Some((span, _)) = self.span(label.span) {
                moved.related.push(Label { span, message: label.message.clone() });
            }
        }
        if let Some(mut edit) = original.suggestion.clone() {
            // An edit with no place is put into words.
            edit.span = match self.span(edit.span) {
                Some((span, true)) => span,
                _ => Span::NONE,
            };
            moved.suggestion = Some(edit);
        }
        Some(Message::new(&moved, &self.files))
    }

    /// The moved span, and whether it covers just the same text.
    fn span(&mut self, span: Span) -> Option<(Span, bool)> {
        let Some((first, last)) = inline_tokens(span, self.sources, self.inline) else {
            let file = self.sources.file(span)?;
            let start = self.file(file.path().to_owned(), Some(file.text()))?.start();
            let moved = |position: u32| position - file.start() + start;
            return Some((Span { start: moved(span.start), end: moved(span.end) }, true));
        };
        let (first, last) = (self.token(first)?, self.token(last)?);
        let text = self.files.text(first.to(last));
        if self.inline?.is_string {
            let start = self.sources.files()[0].start();
            let place = |at: u32| Some(first.start + offset_in_literal(text, at - start)?);
            return Some(match (place(span.start), place(span.end)) {
                (Some(start), Some(end)) => {
                    let moved = Span { start, end };
                    // An edit would have to be escaped.
                    (
                        moved,
                        text.starts_with('r') && self.files.text(moved) == self.sources.text(span),
                    )
                }
                _ => (first, false),
            });
        }
        // Through `macro_rules!` the two ends can come from different places.
        if first.start > last.start
            || text.is_empty()
            || text.contains("macro_rules")
            || text.contains('$')
        {
            return Some((first, first == last && span.start == span.end));
        }
        let squeezed = |text: &str| text.replace(char::is_whitespace, "");
        Some((first.to(last), squeezed(text) == squeezed(self.sources.text(span))))
    }

    fn token(&mut self, token: proc_macro::Span) -> Option<Span> {
        let file = self.file(std::path::absolute(token.local_file()?).ok()?, None)?;
        let lines = file.line_number(file.start() + file.text().len() as u32);
        let position = |edge: proc_macro::Span| {
            let line = u32::try_from(edge.line()).ok().filter(|line| (1..=lines).contains(line))?;
            let text = file.line(line);
            let column = text.char_indices().nth(edge.column().checked_sub(1)?);
            Some(
                file.start() + file.line_offset(line) + column.map_or(text.len(), |it| it.0) as u32,
            )
        };
        Some(Span { start: position(token)?, end: position(token.end())? })
    }

    /// Adds a file the first time, from `text` or else from disk.
    fn file(&mut self, path: PathBuf, text: Option<&str>) -> Option<&SourceFile> {
        match (self.files.files().iter().position(|file| file.path() == path), text) {
            (Some(known), _) => Some(&self.files.files()[known]),
            (None, Some(text)) => Some(self.files.add(path, text.as_bytes())),
            (None, None) => Some(self.files.add(path.clone(), &std::fs::read(path).ok()?)),
        }
    }
}

/// Where the byte at `offset` of a string's value is written in the text of its literal.
fn offset_in_literal(literal: &str, mut offset: u32) -> Option<u32> {
    let has_escapes = literal.starts_with('"');
    let mut rest = &literal[literal.find('"')? + 1..];
    loop {
        let (length, written) = match rest.as_bytes() {
            [b'\r', b'\n', ..] if offset > 0 => (0, 1),
            [b'\\', b'\n' | b'\r', ..] if has_escapes => {
                (0, rest.len() - rest[1..].trim_ascii_start().len())
            }
            _ if offset == 0 => return Some((literal.len() - rest.len()) as u32),
            [b'\\', b'u', ..] if has_escapes => {
                let end = rest.find('}')?;
                let code = u32::from_str_radix(&rest.get(3..end)?.replace('_', ""), 16).ok()?;
                (char::from_u32(code)?.len_utf8(), end + 1)
            }
            [b'\\', kind, ..] if has_escapes => (1, if *kind == b'x' { 4 } else { 2 }),
            _ => [rest.chars().next()?.len_utf8(); 2].into(),
        };
        (offset, rest) = (offset.checked_sub(length as u32)?, rest.get(written..)?);
    }
}
