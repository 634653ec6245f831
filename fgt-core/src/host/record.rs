//! The bytes of the build helper's cache, and of the messages that it leaves for the macro.
//! Only the version of fgt that wrote a record reads it.

use crate::base::code::Code;
use crate::base::diagnostic::Severity;
use crate::base::source::Location;
use crate::render::{Message, Place};

/// Writes a record.
#[derive(Default)]
pub struct Writer(pub Vec<u8>);

/// Reads what a [`Writer`] wrote, in the same order. `None` means that the record is damaged.
pub struct Reader<'a>(pub &'a [u8]);

#[allow(missing_docs, reason = "each writes what it is named for")]
impl Writer {
    pub fn number(&mut self, number: usize) {
        self.0.extend_from_slice(&(number as u32).to_le_bytes());
    }

    pub fn wide(&mut self, number: u64) {
        self.0.extend_from_slice(&number.to_le_bytes());
    }

    pub fn bytes(&mut self, bytes: &[u8]) {
        self.number(bytes.len());
        self.0.extend_from_slice(bytes);
    }

    pub fn text(&mut self, text: &str) {
        self.bytes(text.as_bytes());
    }

    pub fn texts(&mut self, texts: &[String]) {
        self.number(texts.len());
        for text in texts {
            self.text(text);
        }
    }

    pub fn messages(&mut self, messages: &[Message]) {
        self.number(messages.len());
        for message in messages {
            self.number(message.is_error().into());
            self.number(message.code as usize);
            self.text(&message.text);
            self.places(message.primary.as_slice());
            self.places(&message.related);
            self.texts(&message.notes);
            self.texts(&message.help);
            match &message.suggestion {
                Some((place, replacement)) => {
                    self.places(std::slice::from_ref(place));
                    self.text(replacement);
                }
                None => self.places(&[]),
            }
        }
    }

    fn places(&mut self, places: &[Place]) {
        self.number(places.len());
        for Place { path, start, end, label, excerpt, marked, is_window } in places {
            self.text(path);
            self.location(start);
            self.location(end);
            self.text(label);
            self.text(excerpt);
            self.number(marked.0 as usize);
            self.number(marked.1 as usize);
            self.number((*is_window).into());
        }
    }

    fn location(&mut self, location: &Location) {
        self.number(location.line as usize);
        self.number(location.column as usize);
        self.number(location.offset as usize);
    }
}

#[allow(missing_docs, reason = "each reads what it is named for")]
impl<'a> Reader<'a> {
    pub fn number(&mut self) -> Option<u32> {
        let [a, b, c, d, rest @ ..] = self.0 else { return None };
        self.0 = rest;
        Some(u32::from_le_bytes([*a, *b, *c, *d]))
    }

    pub fn wide(&mut self) -> Option<u64> {
        let [a, b, c, d, e, f, g, h, rest @ ..] = self.0 else { return None };
        self.0 = rest;
        Some(u64::from_le_bytes([*a, *b, *c, *d, *e, *f, *g, *h]))
    }

    pub fn bytes(&mut self) -> Option<&'a [u8]> {
        let length = self.number()? as usize;
        let (bytes, rest) = self.0.split_at_checked(length)?;
        self.0 = rest;
        Some(bytes)
    }

    pub fn text(&mut self) -> Option<String> {
        // Spelled out, since a large cache has tens of thousands and this runs at opt-level 0.
        match self.bytes() {
            Some([]) => Some(String::new()),
            Some(bytes) if let Ok(text) = str::from_utf8(bytes) => Some(text.to_owned()),
            _ => None,
        }
    }

    pub fn texts(&mut self) -> Option<Vec<String>> {
        let mut texts = Vec::new();
        for _ in 0..self.number()? {
            texts.push(self.text()?);
        }
        Some(texts)
    }

    pub fn messages(&mut self) -> Option<Vec<Message>> {
        let mut messages = Vec::new();
        for _ in 0..self.number()? {
            let severity = if self.number()? == 1 { Severity::Error } else { Severity::Warning };
            let code = self.number()?;
            messages.push(Message {
                severity,
                code: Code::ALL.iter().find(|row| row.0 as u32 == code)?.0,
                text: self.text()?,
                primary: self.places()?.pop(),
                related: self.places()?,
                notes: self.texts()?,
                help: self.texts()?,
                suggestion: match self.places()?.pop() {
                    Some(place) => Some((place, self.text()?)),
                    None => None,
                },
            });
        }
        Some(messages)
    }

    fn places(&mut self) -> Option<Vec<Place>> {
        let mut places = Vec::new();
        for _ in 0..self.number()? {
            places.push(Place {
                path: self.text()?,
                start: self.location()?,
                end: self.location()?,
                label: self.text()?,
                excerpt: self.text()?,
                marked: (self.number()?, self.number()?),
                is_window: self.number()? == 1,
            });
        }
        Some(places)
    }

    fn location(&mut self) -> Option<Location> {
        Some(Location { line: self.number()?, column: self.number()?, offset: self.number()? })
    }
}

#[cfg(test)]
mod tests {
    use super::{Reader, Writer};
    use crate::{Message, SourceMap, Span, error};

    #[test]
    fn messages_come_back_whole_or_not_at_all() {
        let mut sources = SourceMap::default();
        sources.add("a.fgt".into(), b"one\ntwo three");
        let (one, two) = (Span { start: 1, end: 4 }, Span { start: 5, end: 8 });
        let full = error!(Syntax, two, "a").label("b").related(one, "c").note("d").help("e");
        let bare = error!(UnusedDefine, Span::NONE, "h").warning();
        let messages = [full.suggest("f", two, "g"), bare].map(|it| Message::new(&it, &sources));
        let mut writer = Writer::default();
        writer.messages(&messages);
        assert_eq!(Reader(&writer.0).messages().unwrap(), messages);
        for length in 0..writer.0.len() {
            assert_eq!(Reader(&writer.0[..length]).messages(), None);
        }
    }
}
