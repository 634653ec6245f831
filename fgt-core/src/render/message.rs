//! A diagnostic that stands without its sources, cut down to a size that can be read.

use crate::base::code::Code;
use crate::base::diagnostic::{Diagnostic, Severity};
use crate::base::source::{Location, SourceMap, Span};

/// A place on a longer line is shown through a window.
const LONGEST_LINE: usize = 400;
/// Bytes in that window before the place, of the place, and after it.
const WINDOW: usize = 40;
/// Of a place that covers more lines, only the first is shown.
const MOST_LINES: u32 = 8;
const LONGEST_WORD: usize = 160;
const LONGEST_TEXT: usize = 2000;

/// One error or warning, ready to print.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Message {
    /// Error or warning.
    pub severity: Severity,
    /// The stable code.
    pub code: Code,
    /// The headline.
    pub text: String,
    /// Where the problem is, unless it is in no file.
    pub primary: Option<Place>,
    /// Other places that explain it.
    pub related: Vec<Place>,
    /// Facts that explain it.
    pub notes: Vec<String>,
    /// Advice that is not an exact edit.
    pub help: Vec<String>,
    /// An edit: the place, whose label says what the edit does, and what to write there.
    pub suggestion: Option<(Place, String)>,
}

/// A range of a file, and what to say about it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Place {
    /// The file.
    pub path: String,
    /// The first character.
    pub start: Location,
    /// One past the last character.
    pub end: Location,
    /// A few words, or nothing.
    pub label: String,
    /// The lines of the place and the one after them, or a window on its first line.
    pub(crate) excerpt: String,
    /// The bytes of the excerpt to underline.
    pub(crate) marked: (u32, u32),
    pub(crate) is_window: bool,
}

impl Message {
    /// Looks up the places of `diagnostic` in `sources`.
    pub fn new(diagnostic: &Diagnostic, sources: &SourceMap) -> Message {
        let mut message = Message {
            severity: diagnostic.severity,
            code: diagnostic.code,
            text: shorten(&diagnostic.message),
            primary: Place::new(diagnostic.primary.span, &diagnostic.primary.message, sources),
            related: Vec::new(),
            notes: Vec::new(),
            help: Vec::new(),
            suggestion: None,
        };
        if message.primary.is_none() && !diagnostic.primary.message.is_empty() {
            message.notes.push(shorten(&diagnostic.primary.message));
        }
        for label in &diagnostic.related {
            if let Some(place) = Place::new(label.span, &label.message, sources) {
                message.related.push(place);
            }
        }
        for note in &diagnostic.notes {
            message.notes.push(shorten(note));
        }
        if let Some(help) = &diagnostic.help {
            message.help.push(shorten(help));
        }
        if let Some(edit) = &diagnostic.suggestion {
            match Place::new(edit.span, &edit.message, sources) {
                Some(place) if edit.replacement.len() <= LONGEST_LINE => {
                    message.suggestion = Some((place, edit.replacement.clone()));
                }
                _ => message.help.push(edit_in_words(&edit.message, &edit.replacement)),
            }
        }
        message
    }

    /// Whether this stops the compile.
    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }

    /// The suggestion as one line of advice, for where it cannot be drawn.
    pub fn suggestion_in_words(&self) -> Option<String> {
        let (place, replacement) = self.suggestion.as_ref()?;
        Some(edit_in_words(&place.label, replacement))
    }

    /// Changes the path of every place, as when the reader stands in another folder.
    pub fn rename_files(&mut self, rename: &dyn Fn(&str) -> String) {
        if let Some(place) = &mut self.primary {
            place.path = rename(&place.path);
        }
        if let Some((place, _)) = &mut self.suggestion {
            place.path = rename(&place.path);
        }
        for place in &mut self.related {
            place.path = rename(&place.path);
        }
    }
}

impl Place {
    fn new(span: Span, label: &str, sources: &SourceMap) -> Option<Place> {
        let file = sources.file(span)?;
        if let Some(start) = file.mark(span.start) {
            let (path, label) = (file.path().to_string_lossy().into_owned(), shorten(label));
            return Some(Place {
                path,
                start,
                end: start,
                label,
                excerpt: "...".into(),
                marked: (0, 3),
                is_window: true,
            });
        }
        let text = file.text();
        let first = text.floor_char_boundary((span.start - file.start()) as usize);
        let last = text.ceil_char_boundary(span.end.saturating_sub(file.start()) as usize);
        let last = last.max(first);
        let start = file.locate(file.start() + first as u32);
        let end = match file.line_number(file.start() + last as u32) {
            // Counting a huge line once is enough.
            line if line == start.line => {
                let column = start.column + text[first..last].chars().count() as u32;
                Location { line, column, offset: last as u32 }
            }
            _ => file.locate(file.start() + last as u32),
        };

        let final_line = file.line_number(file.start() + text.len() as u32);
        let line_end = |line: u32| match line < final_line {
            true => file.line_offset(line + 1) as usize - 1,
            false => text.len(),
        };
        let is_long = |line: u32| line_end(line) - file.line_offset(line) as usize > LONGEST_LINE;
        let is_short = end.line - start.line < MOST_LINES && !(start.line..=end.line).any(is_long);
        let last_line = if is_short { end.line } else { start.line };

        let line_start = file.line_offset(start.line) as usize;
        let (mut from, mut to) = (line_start, line_end(last_line));
        let mut marked_end = last.min(to);
        let is_window = is_long(start.line);
        let (mut before, mut after) = ("", "");
        if is_window {
            from = text.floor_char_boundary(first.saturating_sub(WINDOW)).max(line_start);
            marked_end = text.ceil_char_boundary(first + WINDOW).min(marked_end);
            let window_end = text.ceil_char_boundary(marked_end + WINDOW).min(to);
            before = if from > line_start { "..." } else { "" };
            after = if window_end < to { "..." } else { "" };
            to = window_end;
        } else if last_line < final_line && !is_long(last_line + 1) {
            // A single line between two places is shown too.
            to = line_end(last_line + 1);
        }
        let in_excerpt = |offset: usize| (before.len() + offset - from) as u32;
        Some(Place {
            path: file.path().to_string_lossy().into_owned(),
            start,
            end,
            label: shorten(label),
            excerpt: [before, &text[from..to], after].concat(),
            marked: (in_excerpt(first), in_excerpt(marked_end)),
            is_window,
        })
    }

    /// Whether the excerpt holds the whole place.
    pub(super) fn is_whole(&self) -> bool {
        !self.is_window && self.marked.1 - self.marked.0 == self.end.offset - self.start.offset
    }
}

/// An edit that cannot be drawn.
pub(super) fn edit_in_words(message: &str, replacement: &str) -> String {
    match replacement.trim() {
        "" => shorten(message),
        replacement => shorten(&format!("{message}: `{replacement}`")),
    }
}

/// Cuts the middle out of huge words and huge texts, and hides what would steer a terminal.
fn shorten(text: &str) -> String {
    let mut short = String::new();
    for word in without_middle(text, LONGEST_TEXT).split_inclusive(' ') {
        let word = if word.len() > LONGEST_WORD { &without_middle(word, 2 * WINDOW) } else { word };
        for character in word.chars() {
            short.push(if character.is_control() && character != '\n' {
                '\u{FFFD}'
            } else {
                character
            });
        }
    }
    short
}

fn without_middle(text: &str, keep: usize) -> String {
    if text.len() <= keep {
        return text.to_owned();
    }
    let head = &text[..text.floor_char_boundary(keep / 2)];
    [head, "...", &text[text.ceil_char_boundary(text.len() - keep / 2)..]].concat()
}
