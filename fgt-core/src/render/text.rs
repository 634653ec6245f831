//! Messages as text, drawn by annotate-snippets as rustc's are.

use annotate_snippets::{Annotation, AnnotationKind, Group, Level, Patch, Renderer, Snippet};

use super::message::{Message, Place, edit_in_words};

/// Places further apart than this many lines are drawn under separate headers.
const NEAR: u32 = 500;

/// How to draw a [`Message`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Style {
    /// With ANSI colours.
    pub color: bool,
    /// On one line, without the source.
    pub short: bool,
}

impl Style {
    /// In full, without colours.
    pub const PLAIN: Style = Style { color: false, short: false };
    /// In full, with colours.
    pub const COLOR: Style = Style { color: true, short: false };
    /// `path:line:column: error[code]: text`.
    pub const SHORT: Style = Style { color: false, short: true };
}

impl Message {
    /// The message as text, with no line break at its end.
    pub fn render(&self, style: Style) -> String {
        let level = if self.is_error() { Level::ERROR } else { Level::WARNING };
        let title = level.primary_title(self.text.as_str()).id(self.code.to_string());
        let mut group = Group::with_title(title);

        let mut places = Vec::new();
        if let Some(primary) = &self.primary {
            places.push((primary, AnnotationKind::Primary));
        }
        for place in &self.related {
            places.push((place, AnnotationKind::Context));
        }
        let mut windows = Vec::new();
        while let Some(&(first, _)) = places.first() {
            if first.is_window {
                windows.push(first);
            }
            group = group.element(take_snippet(&mut places));
        }
        for note in &self.notes {
            group = group.element(Level::NOTE.message(note.clone()));
        }
        for help in &self.help {
            group = group.element(Level::HELP.message(help.clone()));
        }

        let mut groups = Vec::new();
        match &self.suggestion {
            Some((place, replacement)) if place.is_whole() => {
                let patch =
                    Patch::new(place.marked.0 as usize..place.marked.1 as usize, replacement);
                let snippet = Snippet::source(place.excerpt.clone()).path(place.path.as_str());
                let snippet = snippet.line_start(place.start.line as usize).patch(patch);
                groups.push(Level::HELP.secondary_title(place.label.as_str()).element(snippet));
            }
            Some((place, replacement)) => {
                group =
                    group.element(Level::HELP.message(edit_in_words(&place.label, replacement)));
            }
            None => {}
        }
        groups.insert(0, group);

        let renderer = if style.color { Renderer::styled() } else { Renderer::plain() };
        let mut text = renderer.short_message(style.short).render(&groups);
        // The renderer counted columns from the edge of each window.
        for Place { path, start, excerpt, marked, .. } in windows {
            let column = excerpt[..marked.0 as usize].chars().count() + 1;
            let counted = format!("{path}:{}:{column}", start.line);
            text = text.replacen(&counted, &format!("{path}:{}:{}", start.line, start.column), 1);
        }
        text
    }

    /// Several messages as text, with no line break at the end.
    pub fn render_all(messages: &[Message], style: Style) -> String {
        let mut text = String::new();
        for message in messages {
            if !text.is_empty() {
                text += if style.short { "\n" } else { "\n\n" };
            }
            text += &message.render(style);
        }
        text
    }
}

/// Takes the first place, and those near it, out of `places` and draws them together.
fn take_snippet<'a>(places: &mut Vec<(&'a Place, AnnotationKind)>) -> Snippet<'a, Annotation<'a>> {
    let first = places[0].0;
    let mut top = first.start.line;
    let mut together = Vec::new();
    for (place, kind) in std::mem::take(places) {
        let is_near =
            place.path == first.path && place.start.line.abs_diff(first.start.line) <= NEAR;
        if together.is_empty() || (is_near && !place.is_window && !first.is_window) {
            top = top.min(place.start.line);
            together.push((place, kind));
        } else {
            places.push((place, kind));
        }
    }

    // The lines that no excerpt has stay empty, and are folded away.
    let mut lines = Vec::new();
    for (place, _) in &together {
        for (at, line) in ((place.start.line - top) as usize..).zip(place.excerpt.split('\n')) {
            lines.resize(lines.len().max(at + 1), "");
            lines[at] = line;
        }
    }
    let mut snippet = Snippet::source(lines.join("\n") + "\n").path(first.path.as_str());
    for (place, kind) in together {
        let mut offset = 0;
        for line in &lines[..(place.start.line - top) as usize] {
            offset += line.len() + 1;
        }
        let mark = kind.span(offset + place.marked.0 as usize..offset + place.marked.1 as usize);
        let has_label = !place.label.is_empty();
        snippet =
            snippet.annotation(if has_label { mark.label(place.label.as_str()) } else { mark });
    }
    snippet.line_start(top as usize)
}
