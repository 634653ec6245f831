//! Messages in the format of `rustc --error-format=json`, which Cargo and editors read.

use super::message::{Message, Place};
use super::text::Style;

impl Message {
    /// The message as one line of rustc's JSON, whose `rendered` text has this style.
    pub fn to_json(&self, style: Style) -> String {
        let mut json = String::from(r#"{"$message_type":"diagnostic","message":"#);
        push_json_string(&mut json, &self.text);
        let (code, level) = (self.code, if self.is_error() { "error" } else { "warning" });
        json += &format!(
            r#","code":{{"code":"{code}","explanation":null}},"level":"{level}","spans":["#
        );
        if let Some(place) = &self.primary {
            push_span(&mut json, place, true, None);
        }
        for place in &self.related {
            push_span(&mut json, place, false, None);
        }
        json += r#"],"children":["#;
        for note in &self.notes {
            push_child(&mut json, "note", note, None);
        }
        for help in &self.help {
            push_child(&mut json, "help", help, None);
        }
        if let Some(edit) = &self.suggestion {
            push_child(&mut json, "help", &edit.0.label, Some(edit));
        }
        json += r#"],"rendered":"#;
        push_json_string(
            &mut json,
            &(self.render(style) + if style.short { "\n" } else { "\n\n" }),
        );
        json + "}"
    }
}

fn push_child(json: &mut String, level: &str, text: &str, edit: Option<&(Place, String)>) {
    start_element(json, r#"{"message":"#);
    push_json_string(json, text);
    *json += &format!(r#","code":null,"level":"{level}","spans":["#);
    if let Some((place, replacement)) = edit {
        push_span(json, place, true, Some(replacement));
    }
    *json += r#"],"children":[],"rendered":null}"#;
}

fn push_span(json: &mut String, place: &Place, is_primary: bool, replacement: Option<&str>) {
    let Place { start, end, excerpt, .. } = place;
    start_element(json, r#"{"file_name":"#);
    push_json_string(json, &place.path);
    *json += &format!(
        r#","byte_start":{},"byte_end":{},"line_start":{},"line_end":{},"column_start":{},"column_end":{},"is_primary":{is_primary},"text":["#,
        start.offset, end.offset, start.line, end.line, start.column, end.column
    );
    let (mut from, mut to) = (place.marked.0 as usize, place.marked.1 as usize);
    for line in excerpt.split('\n') {
        let shown = line.trim_end_matches('\r');
        let column = |offset: usize| shown[..offset.min(shown.len())].chars().count() + 1;
        start_element(json, r#"{"text":"#);
        push_json_string(json, shown);
        *json +=
            &format!(r#","highlight_start":{},"highlight_end":{}}}"#, column(from), column(to));
        if to <= line.len() {
            break;
        }
        (from, to) = (0, to - line.len() - 1);
    }
    *json += r#"],"label":"#;
    match replacement {
        None if !place.label.is_empty() => push_json_string(json, &place.label),
        _ => *json += "null",
    }
    *json += r#","suggested_replacement":"#;
    match replacement {
        Some(replacement) => {
            push_json_string(json, replacement);
            *json += r#","suggestion_applicability":"MaybeIncorrect""#;
        }
        None => *json += r#"null,"suggestion_applicability":null"#,
    }
    *json += r#","expansion":null}"#;
}

fn start_element(json: &mut String, opening: &str) {
    if !json.ends_with('[') {
        json.push(',');
    }
    *json += opening;
}

/// Appends `text` as a JSON string, in quotes.
pub fn push_json_string(json: &mut String, text: &str) {
    json.push('"');
    for character in text.chars() {
        match character {
            '"' => *json += "\\\"",
            '\\' => *json += "\\\\",
            '\n' => *json += "\\n",
            '\0'..' ' => *json += &format!("\\u{:04x}", character as u32),
            _ => json.push(character),
        }
    }
    json.push('"');
}
