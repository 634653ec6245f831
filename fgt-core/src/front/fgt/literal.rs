//! Numbers and strings. A malformed one is reported and still gives a token, so parsing goes on.

use super::lexer::{Fatal, Lexer};
use super::mistake::shorten;
use super::token::{Literal, STRING};
use crate::base::diagnostic::Diagnostic;
use crate::error;
use crate::types::Scalar;

impl Lexer<'_> {
    pub fn number(&mut self, start: usize) -> Literal {
        match self.checked_number(start) {
            Ok(literal) => literal,
            Err(error) => {
                self.report.add(error);
                Literal::Int(0, None)
            }
        }
    }

    fn checked_number(&mut self, start: usize) -> Result<Literal, Box<Diagnostic>> {
        let radix = match (self.bytes[start], self.peek(0)) {
            (b'0', b'x') => 16,
            (b'0', b'o') => 8,
            (b'0', b'b') => 2,
            _ => 10,
        };
        let first = if radix == 10 { start } else { start + 2 };
        self.at = first;
        let mut underscores = self.skip_digits(radix);
        let whole = self.at;
        // As in Rust, `1..2` is a range and `1.x` a field.
        if radix == 10 && self.peek(0) == b'.' {
            let next = self.peek(1);
            if next.is_ascii_digit() {
                self.at += 1;
                underscores |= self.skip_digits(10);
            } else if next != b'.' && !self.starts_word(self.at + 1) {
                self.at += 1;
            }
        }
        if radix == 10 && matches!(self.peek(0), b'e' | b'E') {
            self.at += if matches!(self.peek(1), b'+' | b'-') { 2 } else { 1 };
            underscores |= self.skip_digits(10);
        }
        let end = self.at;
        self.skip_word();
        let span = self.span(start);
        let suffix = if end == self.at { None } else { Some(self.suffix(end)?) };

        let without_underscores;
        let mut digits = &self.text[first..end];
        if underscores {
            without_underscores = digits.replace('_', "");
            digits = &without_underscores;
        }
        if let Some(Scalar::F16 | Scalar::F32 | Scalar::F64) = suffix {
            if radix != 10 {
                return Err(error!(InvalidToken, span, "a float must be written in decimal"));
            }
        } else if end == whole {
            return match u64::from_str_radix(digits, radix) {
                Ok(value) => Ok(Literal::Int(value, suffix)),
                Err(error) => Err(match error.kind() {
                    std::num::IntErrorKind::PosOverflow => {
                        error!(LiteralOutOfRange, span, "this integer is too large")
                            .label("it needs more than 64 bits")
                    }
                    _ => error!(InvalidToken, span, "this is not a number in base {radix}")
                        .label(&format!("expected digits below {radix}")),
                }),
            };
        } else if suffix.is_some() {
            return Err(error!(InvalidToken, span, "a float cannot have an integer's suffix")
                .help("the suffixes for floats are `f16`, `f32` and `f64`"));
        }
        match digits.parse::<f64>() {
            Ok(value) if value < f64::INFINITY => Ok(Literal::Float(value, suffix)),
            Ok(_) => Err(error!(LiteralOutOfRange, span, "this float is too large")
                .label("it does not fit even an `f64`")),
            Err(_) => Err(error!(InvalidToken, span, "this exponent has no digits")
                .label("expected a number after the `e`")),
        }
    }

    /// Moves past digits, and tells whether there were underscores among them.
    fn skip_digits(&mut self, radix: u32) -> bool {
        let mut underscores = false;
        loop {
            match self.peek(0) {
                b'0'..=b'9' => {}
                b'a'..=b'f' | b'A'..=b'F' if radix == 16 => {}
                b'_' => underscores = true,
                _ => return underscores,
            }
            self.at += 1;
        }
    }

    fn suffix(&self, start: usize) -> Result<Scalar, Box<Diagnostic>> {
        let suffix = &self.text[start..self.at];
        let meant = match suffix.as_bytes() {
            b"i8" => return Ok(Scalar::I8),
            b"i16" => return Ok(Scalar::I16),
            b"i32" => return Ok(Scalar::I32),
            b"i64" => return Ok(Scalar::I64),
            b"u8" => return Ok(Scalar::U8),
            b"u16" => return Ok(Scalar::U16),
            b"u32" | b"u" => return Ok(Scalar::U32),
            b"u64" => return Ok(Scalar::U64),
            b"f16" => return Ok(Scalar::F16),
            b"f32" | b"f" => return Ok(Scalar::F32),
            b"f64" => return Ok(Scalar::F64),
            b"i" | b"isize" => "i32",
            b"l" | b"L" => "i64",
            b"U" | b"usize" => "u32",
            b"ul" | b"UL" => "u64",
            b"h" | b"hf" | b"HF" => "f16",
            b"F" => "f32",
            b"lf" | b"LF" => "f64",
            _ => "",
        };
        let span = self.span(start);
        let error = error!(InvalidToken, span, "a number cannot end in `{}`", shorten(suffix))
            .label("unknown suffix");
        Err(match meant {
            "" => error.help("a suffix names a type, such as `u32` or `f16`, or is `u` or `f`"),
            _ => error.suggest("name the type", span, meant),
        })
    }

    pub fn string(&mut self, start: usize) -> Fatal {
        let mut value = String::new();
        while self.at < self.bytes.len() {
            let at = self.at;
            let character = self.character(at);
            self.at += character.len_utf8();
            match character {
                '"' => return self.push_string(&value, start),
                '\r' if self.peek(0) == b'\n' => {}
                '\\' if matches!(self.peek(0), b'\r' | b'\n') => {
                    while matches!(self.peek(0), b' ' | b'\t' | b'\r' | b'\n') {
                        self.at += 1;
                    }
                }
                '\\' => match self.escape() {
                    Some(character) => value.push(character),
                    None => self.report.add(
                        error!(InvalidToken, self.span(at), "unknown escape in a string")
                            .label("not one of Rust's escapes")
                            .help("write `/` between folders, and `\\\\` for a backslash"),
                    ),
                },
                _ => value.push(character),
            }
        }
        self.unclosed_string(start)
    }

    fn escape(&mut self) -> Option<char> {
        let kind = self.character(self.at);
        self.at = self.bytes.len().min(self.at + kind.len_utf8());
        let (first, most) = match kind {
            'n' => return Some('\n'),
            'r' => return Some('\r'),
            't' => return Some('\t'),
            '0' => return Some('\0'),
            '\\' | '"' | '\'' => return Some(kind),
            'x' => (0, 2),
            'u' if self.peek(0) == b'{' => (1, 6),
            _ => return None,
        };
        let (mut count, mut code) = (0, 0);
        while count < most
            && let Some(digit) = (self.peek(first + count) as char).to_digit(16)
        {
            (count, code) = (count + 1, code * 16 + digit);
        }
        match kind {
            'x' if count == 2 && code < 0x80 => self.at += 2,
            'u' if count > 0 && self.peek(count + 1) == b'}' => self.at += count + 2,
            _ => return None,
        }
        char::from_u32(code)
    }

    pub fn raw_string(&mut self, start: usize, hashes: usize) -> Fatal {
        let first = self.at + hashes + 1;
        for end in first..self.bytes.len() {
            if self.bytes[end] != b'"' {
                continue;
            }
            self.at = end + 1;
            while self.at - end <= hashes && self.peek(0) == b'#' {
                self.at += 1;
            }
            if self.at - end > hashes {
                return self.push_string(&self.text[first..end].replace('\r', ""), start);
            }
        }
        self.unclosed_string(start)
    }

    fn push_string(&mut self, value: &str, start: usize) -> Fatal {
        let symbol = self.names.intern(value);
        self.push(STRING, start, symbol.0);
        Ok(())
    }

    fn unclosed_string(&mut self, start: usize) -> Fatal {
        self.at = start + 1;
        Err(error!(InvalidToken, self.span(start), "this string is never closed")
            .label("no closing `\"` matches this"))
    }
}
