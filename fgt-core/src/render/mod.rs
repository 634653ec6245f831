//! Diagnostics as people and tools read them: text in rustc's style, and rustc's JSON.
//!
//! A diagnostic first becomes a [`Message`], which holds short excerpts in place of the sources.
//! Its size is bounded whatever the input was, and everything else here starts from it.

mod json;
mod message;
mod text;

pub use message::{Message, Place};
pub use text::Style;

use std::fmt;

use crate::base::diagnostic::Diagnostics;

impl Diagnostics {
    /// Each diagnostic with its places looked up.
    pub fn messages(&self) -> Vec<Message> {
        let mut messages = Vec::new();
        for diagnostic in &self.list {
            messages.push(Message::new(diagnostic, &self.sources));
        }
        messages
    }

    /// All the diagnostics as text.
    pub fn render(&self, style: Style) -> String {
        Message::render_all(&self.messages(), style)
    }
}

impl fmt::Display for Diagnostics {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&self.render(Style::PLAIN))
    }
}

impl fmt::Display for Message {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&self.render(Style::PLAIN))
    }
}

#[cfg(test)]
mod tests;
