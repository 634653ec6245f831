//! The tokens of IR text, read one ahead, and the spelling of strings and names in both directions.

use crate::base::diagnostic::{Diagnostic, Fallible};
use crate::base::source::{SourceFile, Span};
use crate::error;

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Word,
    Number,
    /// In quotes.
    Text,
    /// A sigil and a name, a number, or both: `%x`, `%3`, `@x.1`, `$"two words"`.
    Label,
    Punctuation,
    End,
}

#[derive(Clone, Copy)]
pub struct Token<'a> {
    pub kind: Kind,
    pub text: &'a str,
    pub span: Span,
    pub starts_line: bool,
}

#[derive(Clone)]
pub struct Tokens<'a> {
    rest: &'a str,
    /// The `Span` offset of the end of the file.
    end: u32,
    pub next: Token<'a>,
    /// The span of the token taken last.
    pub last: Span,
}

impl<'a> Tokens<'a> {
    pub fn new(file: &'a SourceFile) -> Fallible<Tokens<'a>> {
        let (rest, span) = (file.text(), Span::NONE);
        let next = Token { kind: Kind::End, text: "", span, starts_line: true };
        let mut tokens = Tokens { rest, end: file.start() + rest.len() as u32, next, last: span };
        tokens.take()?;
        Ok(tokens)
    }

    pub fn take(&mut self) -> Fallible<Token<'a>> {
        let mut starts_line = false;
        loop {
            let skipped = match self.rest.as_bytes() {
                [b'\n', ..] => {
                    starts_line = true;
                    1
                }
                [b' ' | b'\t' | b'\r', ..] => 1,
                [b'/', b'/', ..] => self.rest.find('\n').unwrap_or(self.rest.len()),
                _ => break,
            };
            self.rest = &self.rest[skipped..];
        }
        let start = self.end - self.rest.len() as u32;
        let Some((kind, length)) = measure(self.rest) else {
            let first = self.rest.chars().next().unwrap_or_default();
            let span = Span { start, end: start + first.len_utf8() as u32 };
            return Err(match first {
                '%' | '@' | '$' => error!(InvalidToken, span, "`{first}` needs a name after it"),
                '"' => error!(InvalidToken, span, "this string does not end on its line"),
                _ => error!(InvalidToken, span, "unexpected character `{}`", first.escape_debug()),
            });
        };
        let (text, rest) = self.rest.split_at(length);
        let span = Span { start, end: start + length as u32 };
        (self.rest, self.last) = (rest, self.next.span);
        Ok(std::mem::replace(&mut self.next, Token { kind, text, span, starts_line }))
    }

    /// Takes the next token if it is `text`.
    pub fn eat(&mut self, text: &str) -> Fallible<bool> {
        Ok(self.next.text == text && self.take().map(|_| true)?)
    }

    pub fn expect(&mut self, text: &str) -> Fallible<()> {
        if self.eat(text)? { Ok(()) } else { Err(self.next.unexpected(&format!("`{text}`"))) }
    }

    pub fn of_kind(&mut self, kind: Kind, what: &str) -> Fallible<Token<'a>> {
        if self.next.kind == kind { self.take() } else { Err(self.next.unexpected(what)) }
    }

    pub fn label(&mut self, sigil: char) -> Fallible<Token<'a>> {
        if self.next.text.starts_with(sigil) {
            return self.take();
        }
        Err(self.next.unexpected(&format!("a name that starts with `{sigil}`")))
    }

    pub fn count(&mut self) -> Fallible<u32> {
        let token = self.take()?;
        token.text.parse().map_err(|_| token.unexpected("a number from 0 to 4294967295"))
    }

    /// The `(N)` after a modifier.
    pub fn count_argument(&mut self) -> Fallible<u32> {
        self.expect("(")?;
        let count = self.count()?;
        self.expect(")")?;
        Ok(count)
    }

    /// The `(token)` after a modifier.
    pub fn argument(&mut self) -> Fallible<Token<'a>> {
        self.expect("(")?;
        let token = self.take()?;
        self.expect(")")?;
        Ok(token)
    }

    /// From `first` to the token taken last.
    pub fn since(&self, first: Span) -> Span {
        first.to(self.last)
    }
}

impl Token<'_> {
    pub fn unexpected(&self, expected: &str) -> Box<Diagnostic> {
        error!(Syntax, self.span, "expected {expected}, found {}", self.shown())
    }

    /// The token in a message, cut short if it is long.
    pub fn shown(&self) -> String {
        match self.text.char_indices().nth(40) {
            _ if self.kind == Kind::End => "the end of the file".into(),
            Some((cut, _)) => format!("`{}…`", &self.text[..cut]),
            None => format!("`{}`", self.text),
        }
    }

    /// What a word, a string or a label spells. A label that is only a number spells nothing.
    pub fn name(&self) -> Fallible<Option<String>> {
        let text = if self.kind == Kind::Label { &self.text[1..] } else { self.text };
        let Some(mut rest) = text.strip_prefix('"') else {
            let name = &text[..word_length(text)];
            return Ok(is_plain(name).then(|| name.into()));
        };
        let mut name = String::new();
        // The lexer has seen the closing quote.
        while let Some(at) = rest.find(['\\', '"']) {
            name += &rest[..at];
            let Some(escape) = rest[at..].strip_prefix('\\') else { break };
            let Some((character, after)) = unescape(escape) else {
                return Err(error!(InvalidToken, self.span, "this string has an unknown escape")
                    .note(r#"the escapes are \", \\, \n and \u{HEX}"#));
            };
            name.push(character);
            rest = after;
        }
        Ok(Some(name))
    }
}

fn unescape(text: &str) -> Option<(char, &str)> {
    match text.as_bytes() {
        [b'n', ..] => Some(('\n', &text[1..])),
        [byte @ (b'"' | b'\\'), ..] => Some((*byte as char, &text[1..])),
        _ => {
            let (digits, rest) = text.strip_prefix("u{")?.split_once('}')?;
            Some((char::from_u32(u32::from_str_radix(digits, 16).ok()?)?, rest))
        }
    }
}

/// The kind and length of the token that `text` starts with.
fn measure(text: &str) -> Option<(Kind, usize)> {
    let bytes = text.as_bytes();
    Some(match bytes {
        [] => (Kind::End, 0),
        [b'-', b'>', ..] => (Kind::Punctuation, 2),
        [b'(' | b')' | b'[' | b']' | b'{' | b'}' | b',' | b':' | b';' | b'=' | b'*', ..] => {
            (Kind::Punctuation, 1)
        }
        [b'"', ..] => (Kind::Text, quoted_length(bytes)?),
        [b'0'..=b'9', ..] | [b'-', b'0'..=b'9', ..] => {
            let mut length = 1;
            while let [b'e', b'-' | b'+', ..] | [_, b'.' | b'0'..=b'9' | b'a'..=b'z', ..] =
                bytes[length - 1..]
            {
                length += 1;
            }
            (Kind::Number, length + word_length(&text[length..]))
        }
        [b'%' | b'@' | b'$', rest @ ..] => {
            let name =
                if let [b'"', ..] = rest { quoted_length(rest)? } else { word_length(&text[1..]) };
            let suffix = text[1 + name..].strip_prefix('.').map_or(0, |rest| 1 + word_length(rest));
            (name > 0).then_some((Kind::Label, 1 + name + suffix))?
        }
        _ => Some((Kind::Word, word_length(text))).filter(|word| word.1 > 0)?,
    })
}

fn quoted_length(bytes: &[u8]) -> Option<usize> {
    let mut length = 1;
    loop {
        match bytes[length..] {
            [b'"', ..] => return Some(length + 1),
            [b'\\', b'"' | b'\\', ..] => length += 2,
            [] | [b'\n', ..] => return None,
            _ => length += 1,
        }
    }
}

fn word_length(text: &str) -> usize {
    text.find(|character| !unicode_ident::is_xid_continue(character)).unwrap_or(text.len())
}

/// Whether `name` needs no quotes.
fn is_plain(name: &str) -> bool {
    !matches!(name.as_bytes(), [] | [b'_'] | [b'0'..=b'9', ..]) && word_length(name) == name.len()
}

/// `name` as a word or, if it is none, as a string.
pub fn spell(name: &str) -> String {
    if is_plain(name) { name.into() } else { quote(name) }
}

pub fn quote(text: &str) -> String {
    let mut quoted = String::from('"');
    for character in text.chars() {
        match character {
            '"' | '\\' => quoted.extend(['\\', character]),
            '\n' => quoted += "\\n",
            '\'' => quoted.push(character),
            _ if character.escape_debug().len() > 1 => quoted.extend(character.escape_unicode()),
            _ => quoted.push(character),
        }
    }
    quoted + "\""
}
