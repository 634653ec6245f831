use super::{SAMPLE, parse};
use crate::base::code::Code;
use crate::base::limit::{EXPRESSION_DEPTH, NESTING, SOURCE_BYTES};

/// Statements that nest: what comes before, opens a level, is innermost, and closes a level.
const NESTED: [(&str, &str, &str, &str); 12] = [
    ("x = ", "(", "1", ")"),
    ("x = ", "f(1, n: ", "1", ")"),
    ("x = ", "[1, ", "1", "]"),
    ("x = ", "a.b(", "1", ")"),
    ("x = ", "a + -b[", "1", "]"),
    ("x = ", "- ", "1", ""),
    ("x = ", "if ", "a", " {b} else {c}"),
    ("x = ", "if a {b} else if a {", "1", "} else {c}"),
    ("let x: ", "Ptr<", "T", ">"),
    ("", "{", "", "}"),
    ("", "for i in 0..1 {", "", "}"),
    ("", "match k { 0 => { if a {} else {", "", "}}}"),
];

fn nested((before, open, inner, close): (&str, &str, &str, &str), depth: usize) -> String {
    format!("fn f() {{ {before}{}{inner}{} }}", open.repeat(depth), close.repeat(depth))
}

fn codes(text: &str) -> Vec<Code> {
    parse(text).errors.iter().map(|error| error.code).collect()
}

#[test]
fn the_deepest_input_fits_half_of_a_small_stack() {
    let run = || {
        for shape in NESTED {
            let mut depth = 1;
            while codes(&nested(shape, depth)).is_empty() {
                depth += 1;
            }
            assert!((NESTING / 3..=NESTING + 1).contains(&depth), "{shape:?} stops at {depth}");
            assert_eq!(codes(&nested(shape, depth)), [Code::NestingTooDeep], "{shape:?}");
            assert_eq!(codes(&nested(shape, 100_000)), [Code::NestingTooDeep], "{shape:?}");
        }
        let ladder = ("x = ", "a || b && c == d | e ^ f & g << h + i * (", "1", ")");
        assert_eq!(codes(&nested(ladder, NESTING - 1)), [Code::NestingTooDeep]);
    };
    std::thread::Builder::new().stack_size(512 << 10).spawn(run).unwrap().join().unwrap();
}

#[test]
fn chains_of_fields_and_indices_are_bounded() {
    for link in [".b", "[0]", ".f()"] {
        assert_eq!(codes(&nested(("x = a", link, "", ""), EXPRESSION_DEPTH - 1)), []);
        assert_eq!(codes(&nested(("x = a", link, "", ""), 100_000)), [Code::NestingTooDeep]);
    }
}

#[test]
fn flat_chains_are_not_bounded() {
    assert_eq!(codes(&nested(("x = ", "a * 2 + ", "1", ""), 5000)), []);
    assert_eq!(codes(&nested(("", "if a {} else ", "{}", ""), 5000)), []);
    assert_eq!(codes(&nested(("x = ", "if a {1} else ", "{2}", ""), 5000)), []);
}

#[test]
fn a_huge_source_is_refused() {
    assert_eq!(codes(&" ".repeat(SOURCE_BYTES + 1)), [Code::InputTooLarge]);
}

/// Whatever `text` is, its errors are located in it and brief.
fn assert_survives(text: &[u8]) {
    let shown = || String::from_utf8_lossy(text).into_owned();
    let parsed = std::panic::catch_unwind(|| parse(text)).unwrap_or_else(|_| panic!("{}", shown()));
    let file = parsed.sources().files()[0].text();
    for error in &parsed.errors {
        let spans = error.related.iter().map(|label| label.span);
        for span in
            spans.chain(error.suggestion.iter().map(|edit| edit.span)).chain([error.primary.span])
        {
            assert!(
                file.get(span.start as usize - 1..span.end as usize - 1).is_some(),
                "{}",
                shown()
            );
        }
        assert!(error.message.len() < 200 && !error.message.contains("parser"), "{}", shown());
    }
}

#[test]
fn text_cut_anywhere_is_survived() {
    let bytes = SAMPLE.as_bytes();
    for at in 0..bytes.len() {
        assert_survives(&bytes[..at]);
        assert_survives(&[&bytes[..at], &bytes[at + 1..]].concat());
    }
}

#[test]
fn any_tokens_in_balanced_brackets_are_survived() {
    let words: Vec<&str> =
        "a a vec3 1 2.0 \"s\" + - ! | < > = += , ; : . .. -> => ? ++ # \n \n Ptr< \
        in out uniform const fn struct let if else while loop for match return break import inout \
        main_fs location as mut _ f layout"
            .split(' ')
            .collect();
    let mut state = 1u64;
    let mut random = |bound: usize| {
        state = crate::base::hash::mix(state, 1);
        state as usize % bound
    };
    for _ in 0..20_000 {
        let (mut text, mut closers) = (String::new(), Vec::new());
        if random(2) == 0 {
            text += "fn f() {";
            closers.push('}');
        }
        for _ in 0..random(10) {
            match random(18) {
                bracket @ 0..3 => {
                    text.push(['(', '[', '{'][bracket]);
                    closers.push([')', ']', '}'][bracket]);
                }
                3..6 => text.extend(closers.pop()),
                _ => text = text + words[random(words.len())] + " ",
            }
        }
        text.extend(closers.iter().rev());
        assert_survives(text.as_bytes());
    }
}
