//! Text to preprocessing tokens. Comments, white space and line continuations leave no token.

use std::borrow::Cow;

use super::token::{Kind, Token};
use crate::base::diagnostic::Fallible;
use crate::base::intern::{Interner, Symbol};
use crate::base::source::Span;
use crate::error;

/// The tokens of `text`, whose first byte has the offset `start`. The last is an `End`.
pub fn lex(text: &str, start: u32, names: &mut Interner) -> Fallible<Vec<Token>> {
    let text = with_splices_between_tokens(text);
    let (text, bytes) = (&*text, text.as_bytes());
    let mut tokens = Vec::with_capacity(bytes.len() / 3);
    let (mut rest, mut starts_line, mut follows_space) = (bytes, true, false);
    loop {
        while let [b' ' | b'\t', after @ ..] = rest {
            (rest, follows_space) = (after, true);
        }
        let first = bytes.len() - rest.len();
        let (kind, after) = match rest {
            [b'a'..=b'z' | b'A'..=b'Z' | b'_', after @ ..] => (Kind::Name, after_name(after)),
            [b'\x0B' | b'\x0C', after @ ..]
            | [b'\\', b'\r', b'\n', after @ ..]
            | [b'\\', b'\n', after @ ..] => {
                (rest, follows_space) = (after, true);
                continue;
            }
            [b'\n' | b'\r', after @ ..] => {
                (rest, starts_line, follows_space) = (after, true, true);
                continue;
            }
            [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => (Kind::Number, after_number(rest)),
            [b'/', b'/', ..] => {
                rest = after_line(&text[first..]).as_bytes();
                continue;
            }
            [b'/', b'*', ..] => {
                let Some(after) = after_comment(&text[first + 2..]) else {
                    let opening =
                        Span { start: start + first as u32, end: start + first as u32 + 2 };
                    return Err(error!(InvalidToken, opening, "this comment never ends")
                        .help("end it with `*/`"));
                };
                (rest, follows_space) = (after.as_bytes(), true);
                continue;
            }
            [b'"', after @ ..] => after_string(after),
            // A character, which only HLSL can read.
            [b'\'', b'\\', b' '..=b'~', b'\'', after @ ..]
            | [b'\'', b' '..=b'~', b'\'', after @ ..] => (Kind::Stray, after),
            [] => (Kind::End, rest),
            [0x80..=0xFF, ..] => (Kind::Stray, &bytes[text.ceil_char_boundary(first + 1)..]),
            _ => punctuator(rest),
        };
        let last = bytes.len() - after.len();
        let symbol = match kind {
            Kind::Name | Kind::Number | Kind::String | Kind::Stray => {
                names.intern(&text[first..last])
            }
            _ => Symbol(0),
        };
        let span = Span { start: start + first as u32, end: start + last as u32 };
        if let Kind::End = kind {
            tokens.push(Token { starts_line: true, ..Token::new(kind, symbol, span) });
            return Ok(tokens);
        }
        tokens.push(Token { kind, starts_line, follows_space, is_inert: false, symbol, span });
        (rest, starts_line, follows_space) = (after, false, false);
    }
}

/// Moves each line continuation that has no white space beside it to the end of its word. Nothing
/// else moves, and the lexer can take a continuation for a space.
fn with_splices_between_tokens(text: &str) -> Cow<'_, str> {
    let is_space = |byte: &u8| byte.is_ascii_whitespace();
    let splice_at =
        |rest: &str| ["\\\n", "\\\r\n"].into_iter().find(|splice| rest.starts_with(splice));
    let (mut moved, mut copied, mut from) = (String::new(), 0, 0);
    while let Some(at) = text[from..].find('\\').map(|at| from + at) {
        from = at + 1;
        let Some(splice) = splice_at(&text[at..]) else { continue };
        let beside = [text.as_bytes()[..at].last(), text.as_bytes().get(at + splice.len())];
        if beside.iter().any(|byte| byte.is_none_or(is_space)) {
            continue;
        }
        moved += &text[copied..at];
        let (mut splices, mut rest) = (String::new(), &text[at..]);
        while let Some(next) = rest.chars().next().filter(|next| !next.is_ascii_whitespace()) {
            let (target, length) = splice_at(rest)
                .map_or((&mut moved, next.len_utf8()), |splice| (&mut splices, splice.len()));
            target.push_str(&rest[..length]);
            rest = &rest[length..];
        }
        // Offsets inside the word have moved, so they must all stay on character boundaries.
        let word = text.len() - rest.len();
        if text[at..word].is_ascii() {
            moved += &splices;
        } else {
            moved.truncate(at);
            moved += &text[at..word];
        }
        (copied, from) = (word, word);
    }
    if copied == 0 { Cow::Borrowed(text) } else { Cow::Owned(moved + &text[copied..]) }
}

static IS_IN_NAME: [bool; 256] = {
    let (mut table, mut byte) = ([false; 256], 0);
    while byte < 128 {
        table[byte] = (byte as u8).is_ascii_alphanumeric() || byte as u8 == b'_';
        byte += 1;
    }
    table
};

#[inline(always)]
fn after_name(mut rest: &[u8]) -> &[u8] {
    while let [byte, after @ ..] = rest
        && IS_IN_NAME[*byte as usize]
    {
        rest = after;
    }
    rest
}

fn after_number(mut rest: &[u8]) -> &[u8] {
    if let [b'0', b'x' | b'X', after @ ..] = rest {
        return after_name(after);
    }
    while let [b'0'..=b'9', after @ ..] = rest {
        rest = after;
    }
    if let [b'.', after @ ..] = rest {
        // In `1.xxx` the dot starts a swizzle.
        if let [b'x' | b'r', ..] = after {
            return rest;
        }
        rest = after;
        while let [b'0'..=b'9', after @ ..] = rest {
            rest = after;
        }
    }
    if let [b'e' | b'E', b'+' | b'-', after @ ..] = rest {
        rest = after;
    }
    after_name(rest)
}

/// What follows the first `*/`. Comments have many stars and few slashes.
fn after_comment(mut rest: &str) -> Option<&str> {
    loop {
        let inside;
        (inside, rest) = rest.split_once('/')?;
        if let [.., b'*'] = inside.as_bytes() {
            return Some(rest);
        }
    }
}

/// From the first line feed that no backslash continues.
fn after_line(text: &str) -> &str {
    let mut from = 0;
    while let Some(found) = text[from..].find('\n') {
        let (line, rest) = text.split_at(from + found);
        if !matches!(line.as_bytes(), [.., b'\\'] | [.., b'\\', b'\r']) {
            return rest;
        }
        from += found + 1;
    }
    ""
}

/// A quote that its line does not close is a stray one, which takes the rest of the line with it.
fn after_string(mut rest: &[u8]) -> (Kind, &[u8]) {
    loop {
        rest = match rest {
            [b'"', after @ ..] => return (Kind::String, after),
            [b'\\', b'\r', b'\n', after @ ..] | [b'\\', b'\n', after @ ..] => after,
            [] | [b'\n' | b'\r', ..] => return (Kind::Stray, rest),
            [b'\\', b'"' | b'\\', after @ ..] | [_, after @ ..] => after,
        };
    }
}

#[inline(always)]
fn punctuator(rest: &[u8]) -> (Kind, &[u8]) {
    use Kind::*;
    macro_rules! longest {
        ($([$($byte:literal)+] $kind:ident)+) => {
            match rest {
                $([$($byte,)+ after @ ..] => ($kind, after),)+
                [_, after @ ..] => (Stray, after),
                [] => (End, rest),
            }
        };
    }
    longest! {
        [b'('] OpenParen [b')'] CloseParen [b','] Comma [b';'] Semicolon [b'['] OpenBracket
        [b']'] CloseBracket [b'{'] OpenBrace [b'}'] CloseBrace [b'?'] Question [b'~'] Tilde
        [b'.' b'.' b'.'] Ellipsis [b'.'] Dot [b':' b':'] ColonColon [b':'] Colon
        [b'#' b'#'] HashHash [b'#'] Hash [b'=' b'='] EqualEqual [b'='] Equal
        [b'!' b'='] BangEqual [b'!'] Bang [b'*' b'='] StarEqual [b'*'] Star
        [b'/' b'='] SlashEqual [b'/'] Slash [b'%' b'='] PercentEqual [b'%'] Percent
        [b'+' b'+'] PlusPlus [b'+' b'='] PlusEqual [b'+'] Plus
        [b'-' b'-'] MinusMinus [b'-' b'='] MinusEqual [b'-'] Minus
        [b'&' b'&'] AmpAmp [b'&' b'='] AmpEqual [b'&'] Amp
        [b'|' b'|'] PipePipe [b'|' b'='] PipeEqual [b'|'] Pipe
        [b'^' b'^'] CaretCaret [b'^' b'='] CaretEqual [b'^'] Caret
        [b'<' b'<' b'='] LessLessEqual [b'<' b'<'] LessLess [b'<' b'='] LessEqual [b'<'] Less
        [b'>' b'>' b'='] GreaterGreaterEqual [b'>' b'>'] GreaterGreater [b'>' b'='] GreaterEqual
        [b'>'] Greater
    }
}
