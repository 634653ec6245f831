use super::{Message, Style};
use crate::base::source::{SourceMap, Span};
use crate::error;

fn sources(text: &str) -> SourceMap {
    let mut sources = SourceMap::default();
    sources.add("a b.fgt".into(), text.as_bytes());
    sources
}

fn find(text: &str, part: &str) -> Span {
    let start = text.rfind(part).unwrap() as u32 + 1;
    Span { start, end: start + part.len() as u32 }
}

#[test]
fn draws_labels_notes_and_edits() {
    let text = "out cölor : vec4\r\n// between\r\n\tcölr = 1\r\n";
    let slip = find(text, "cölr");
    let error = error!(UnknownName, slip, "unknown name")
        .label("not found")
        .related(find(text, "cölor"), "declared \"here\"")
        .note("a fact")
        .suggest("try this", slip, "cölor");
    let message = Message::new(&error, &sources(text));
    let expected = r#"error[F0201]: unknown name
 --> a b.fgt:3:2
  |
1 | out cölor : vec4
  |     ----- declared "here"
2 | // between
3 |     cölr = 1
  |     ^^^^ not found
  |
  = note: a fact
help: try this
  |
3 |     cölor = 1
  |        +"#;
    assert_eq!(message.to_string(), expected);
    assert_eq!(message.render(Style::SHORT), "a b.fgt:3:2: error[F0201]: unknown name: not found");
    assert!(message.render(Style::COLOR).contains('\x1b'));
    let json = message.to_json(Style::SHORT);
    assert!(json.contains(r#""line_start":3,"line_end":3,"column_start":2,"column_end":6"#));
    assert!(json.contains(r#"{"text":"\u0009cölr = 1","highlight_start":2,"highlight_end":6}"#));
    assert!(json.contains(r#""label":"declared \"here\"""#));
    assert!(json.contains(r#""suggested_replacement":"cölor""#));
}

#[test]
fn needs_no_place() {
    let warning = error!(UnusedDefine, Span::NONE, "unused").warning().help("remove it");
    let message = Message::new(&warning, &SourceMap::default());
    assert_eq!(message.to_string(), "warning[F0902]: unused\n |\n = help: remove it");
    assert_eq!(message.render(Style::SHORT), "warning[F0902]: unused");
    assert!(message.to_json(Style::PLAIN).contains(r#""level":"warning","spans":[]"#));
}

#[test]
fn cuts_huge_lines_and_names() {
    let name = "ü".repeat(100_000);
    let text = format!("{}{name} + 1\nnext", "1 + ".repeat(100_000));
    let span = find(&text, &name);
    let error = error!(UnknownName, span, "unknown name `{name}` here").suggest("try", span, &name);
    let message = Message::new(&error, &sources(&text));
    assert!(message.to_json(Style::PLAIN).len() < 2000);
    assert!(message.to_string().contains("üü` here\n --> a b.fgt:1:400001\n"), "{message}");
}

#[test]
fn draws_any_span() {
    for text in ["", "\n", "é\r\n\r\nb\n", &format!("a\n{}\r\nb", "é".repeat(201))] {
        let sources = sources(text);
        let last = text.len() as u32 + 2;
        let offsets = || (1..=last).filter(move |&at| at < 7 || at + 6 > last);
        for (start, end) in offsets().flat_map(|start| offsets().map(move |end| (start, end))) {
            let span = Span { start, end };
            let other = Span { start: end, end };
            let error = error!(Syntax, span, "x").related(other, "y").suggest("z", span, "w");
            let json = Message::new(&error, &sources).to_json(Style::PLAIN);
            assert!(json.contains("--> a b.fgt:"), "{json}");
        }
    }
}
