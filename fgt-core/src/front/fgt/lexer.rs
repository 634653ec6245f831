//! Text to tokens, which are Rust's.
//!
//! The parser may trust what comes out: brackets are balanced, and whatever makes the grammar
//! recurse is open at most `limit::NESTING` times at once.

use super::token::*;
use crate::base::diagnostic::{Diagnostic, Report};
use crate::base::intern::{Interner, Symbol};
use crate::base::limit::NESTING;
use crate::base::source::{SourceFile, Span};
use crate::error;
use crate::sema::ast::Operator;

/// An error after which the rest of the file cannot be read.
pub type Fatal = Result<(), Box<Diagnostic>>;

pub struct Lexer<'a> {
    pub text: &'a str,
    pub bytes: &'a [u8],
    /// The span offset of the text.
    base: u32,
    pub at: usize,
    tokens: Tokens,
    previous: u8,
    /// The brackets that are open, with each `if` before its `{` and each `Ptr<` before its `>`.
    open: [(u8, u32); NESTING],
    depth: usize,
    /// The letter of each symbol that has been seen as a word, or 0.
    words: &'a mut Vec<u8>,
    pub names: &'a mut Interner,
    pub report: &'a mut Report,
}

/// The tokens of `file`, unless it is too broken to parse. `words` is a cache for one `names`.
pub fn lex(
    file: &SourceFile,
    words: &mut Vec<u8>,
    names: &mut Interner,
    report: &mut Report,
) -> Option<Tokens> {
    let text = file.text();
    let mut lexer = Lexer {
        text,
        bytes: text.as_bytes(),
        base: file.start(),
        at: 0,
        tokens: Tokens::default(),
        previous: END,
        open: [(0, 0); NESTING],
        depth: 0,
        words,
        names,
        report,
    };
    lexer.tokens.letters.reserve(text.len() / 4);
    lexer.tokens.list.reserve(text.len() / 4);
    match lexer.run() {
        Ok(()) => Some(lexer.tokens),
        Err(error) => {
            lexer.report.add(error);
            None
        }
    }
}

impl Lexer<'_> {
    fn run(&mut self) -> Fatal {
        let bytes = self.bytes;
        let length = bytes.len();
        loop {
            let mut start = self.at;
            while start < length && matches!(bytes[start], b' ' | b'\t'..=b'\r') {
                start += 1;
            }
            if start == length {
                return self.finish();
            }
            self.at = start + 1;
            let result = match bytes[start] {
                b'r' if matches!(self.peek(0), b'"' | b'#') => self.raw(start),
                b'a'..=b'z' | b'A'..=b'Z' | b'_' => self.word(start),
                byte @ (b'(' | b'[' | b'{') => self.open_bracket(byte, start),
                byte @ (b')' | b']' | b'}') => self.close_bracket(byte, start),
                b'"' => self.string(start),
                b'/' if matches!(self.peek(0), b'/' | b'*') => self.comment(start),
                b'<' if self.previous == NAME && self.previous_is("Ptr") => self.pointer(),
                0x80.. => self.non_ascii(start),
                b'0'..=b'9' => {
                    let literal = self.number(start);
                    self.push_literal(literal, start);
                    continue;
                }
                byte => {
                    self.punctuation(byte, start);
                    continue;
                }
            };
            #[expect(clippy::question_mark, reason = "`?` is a call at opt-level 0")]
            if let Err(error) = result {
                return Err(error);
            }
        }
    }

    /// The byte `ahead` of the cursor, or 0 past the end.
    #[inline(always)]
    pub fn peek(&self, ahead: usize) -> u8 {
        if self.at + ahead < self.bytes.len() { self.bytes[self.at + ahead] } else { 0 }
    }

    /// From `start` to the cursor.
    #[inline(always)]
    pub fn span(&self, start: usize) -> Span {
        Span { start: self.base + start as u32, end: self.base + self.at as u32 }
    }

    #[inline(always)]
    pub fn push(&mut self, letter: u8, start: usize, value: u32) {
        let span = self.span(start);
        self.previous = letter;
        self.tokens.letters.push(letter);
        self.tokens.list.push(Token { span, value });
    }

    fn push_literal(&mut self, literal: Literal, start: usize) {
        self.push(LITERAL, start, self.tokens.literals.len() as u32);
        self.tokens.literals.push(literal);
    }

    fn previous_is(&self, word: &str) -> bool {
        matches!(self.tokens.list.as_slice(), [.., last] if self.names.text(Symbol(last.value)) == word)
    }

    fn relabel_previous(&mut self, letter: u8) {
        if let [.., last] = self.tokens.letters.as_mut_slice() {
            *last = letter;
        }
        self.previous = letter;
    }

    /// Moves past the characters that may continue a name.
    pub fn skip_word(&mut self) {
        let (bytes, mut at) = (self.bytes, self.at);
        while at < bytes.len() {
            match bytes[at] {
                b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'_' => at += 1,
                0x80.. if unicode_ident::is_xid_continue(self.character(at)) => {
                    at += self.character(at).len_utf8();
                }
                _ => break,
            }
        }
        self.at = at;
    }

    pub fn character(&self, at: usize) -> char {
        self.text[at..].chars().next().unwrap_or('\0')
    }

    pub fn starts_word(&self, at: usize) -> bool {
        let character = self.character(at);
        character == '_' || unicode_ident::is_xid_start(character)
    }

    fn word(&mut self, start: usize) -> Fatal {
        self.skip_word();
        let word = &self.text[start..self.at];
        let symbol = self.names.intern(word).0;
        let row = symbol as usize;
        if row >= self.words.len() {
            self.words.resize(row * 2 + 128, 0);
        }
        let letter = &mut self.words.as_mut_slice()[row];
        if *letter == 0 {
            *letter = word_letter(word);
        }
        match *letter {
            LITERAL => self.push_literal(Literal::Bool(word == "true"), start),
            // Here it cannot be a keyword, and the grammar need only know plain names.
            IMPORT..=STAGE if matches!(self.previous, b'.' | INOUT) => {
                self.push(NAME, start, symbol)
            }
            IF => {
                self.push(IF, start, symbol);
                return self.enter(IF);
            }
            letter => self.push(letter, start, symbol),
        }
        Ok(())
    }

    /// A raw name, a raw string, or just the name `r`.
    fn raw(&mut self, start: usize) -> Fatal {
        if self.peek(0) == b'#' && self.starts_word(self.at + 1) {
            self.at += 1;
            self.skip_word();
            let symbol = self.names.intern(&self.text[start + 2..self.at]);
            self.push(NAME, start, symbol.0);
            return Ok(());
        }
        let mut hashes = 0;
        while self.peek(hashes) == b'#' {
            hashes += 1;
        }
        if self.peek(hashes) == b'"' { self.raw_string(start, hashes) } else { self.word(start) }
    }

    fn non_ascii(&mut self, start: usize) -> Fatal {
        let character = self.character(start);
        self.at = start + character.len_utf8();
        if self.starts_word(start) {
            return self.word(start);
        }
        if !matches!(character, '\u{85}' | '\u{200E}' | '\u{200F}' | '\u{2028}' | '\u{2029}') {
            self.push(FOREIGN, start, 0);
        }
        Ok(())
    }

    fn punctuation(&mut self, byte: u8, start: usize) {
        use Operator::*;
        let (letter, length, operator) = match (byte, self.peek(0)) {
            (b',' | b';', _) => (byte, 1, Add),
            (b'.', b'.') => (RANGE, if self.peek(1) == b'=' { 3 } else { 2 }, Add),
            (b'.', _) => (byte, 1, Add),
            // `--` would silently turn `x = y` and `--i` into `x = y - -i`.
            (b':', b':') | (b'+', b'+') | (b'-', b'-') | (b'^', b'^') => (FOREIGN, 2, Add),
            (b':', _) => {
                if let IMPORT..=STAGE = self.previous {
                    self.relabel_previous(NAME);
                }
                (byte, 1, Add)
            }
            (b'>', _) if self.innermost() == POINTER => {
                self.depth -= 1;
                (POINTER_END, 1, Add)
            }
            (b'-', b'>') => (ARROW, 2, Add),
            (b'=', b'>') => (FAT_ARROW, 2, Add),
            (b'=', b'=') => (OPERATOR, 2, Equal),
            (b'=', _) => (byte, 1, Add),
            (b'!', b'=') => (OPERATOR, 2, NotEqual),
            (b'!', _) => (NOT, 1, Add),
            (b'<', b'<') => self.or_compound(OPERATOR, 2, ShiftLeft),
            (b'<', b'=') => (OPERATOR, 2, LessEqual),
            (b'<', _) => (OPERATOR, 1, Less),
            (b'>', b'>') => self.or_compound(OPERATOR, 2, ShiftRight),
            (b'>', b'=') => (OPERATOR, 2, GreaterEqual),
            (b'>', _) => (OPERATOR, 1, Greater),
            (b'&', b'&') => (OPERATOR, 2, And),
            (b'|', b'|') => (OPERATOR, 2, Or),
            (b'+', _) => self.or_compound(OPERATOR, 1, Add),
            (b'-', _) => self.or_compound(MINUS, 1, Subtract),
            (b'*', _) => self.or_compound(OPERATOR, 1, Multiply),
            (b'/', _) => self.or_compound(OPERATOR, 1, Divide),
            (b'%', _) => self.or_compound(OPERATOR, 1, Remainder),
            (b'&', _) => self.or_compound(OPERATOR, 1, BitAnd),
            (b'|', _) => self.or_compound(PIPE, 1, BitOr),
            (b'^', _) => self.or_compound(OPERATOR, 1, BitXor),
            (b'#', _) => {
                // One token for a preprocessor line gives one error.
                let (mut length, mut open) = (0, 0);
                loop {
                    match self.peek(length) {
                        0 | b'\r' | b'\n' | b'{' | b'}' => break,
                        b')' | b']' if open == 0 => break,
                        b')' | b']' => open -= 1,
                        b'(' | b'[' => open += 1,
                        _ => {}
                    }
                    length += 1;
                }
                (FOREIGN, length + 1, Add)
            }
            _ => (FOREIGN, 1, Add),
        };
        self.at = start + length;
        self.push(letter, start, operator as u32);
    }

    fn or_compound(&self, letter: u8, length: usize, operator: Operator) -> (u8, usize, Operator) {
        match self.peek(length - 1) {
            b'=' => (COMPOUND, length + 1, operator),
            _ => (letter, length, operator),
        }
    }

    fn comment(&mut self, start: usize) -> Fatal {
        let (kind, third, fourth) = (self.peek(0), self.peek(1), self.peek(2));
        let mut span = self.span(start);
        if kind == b'/' {
            let (bytes, mut at) = (self.bytes, self.at);
            while at < bytes.len() && !matches!(bytes[at], b'\n' | b'\r') {
                at += 1;
            }
            self.at = at;
            span = self.span(start);
        } else {
            self.at += 1;
            let mut depth = 1;
            while depth > 0 {
                match (self.peek(0), self.peek(1)) {
                    (b'/', b'*') => (depth, self.at) = (depth + 1, self.at + 2),
                    (b'*', b'/') => (depth, self.at) = (depth - 1, self.at + 2),
                    _ if self.at < self.bytes.len() => self.at += 1,
                    _ => {
                        span.end += 1;
                        return Err(error!(InvalidToken, span, "this comment is never closed")
                            .label("no `*/` matches this")
                            .note("comments nest, so each `/*` inside needs its own `*/`"));
                    }
                }
            }
            span.end = self.span(start).end - 2;
        }
        if third == kind && fourth != kind && fourth != b'/' {
            span.start += 3;
            self.tokens.docs.push(Token { span, value: self.tokens.list.len() as u32 });
        }
        Ok(())
    }

    #[inline(always)]
    fn innermost(&self) -> u8 {
        if self.depth == 0 { END } else { self.open[self.depth - 1].0 }
    }

    /// Opens a level at the last token.
    fn enter(&mut self, letter: u8) -> Fatal {
        let position = self.tokens.list.len() - 1;
        if self.depth == NESTING {
            return Err(too_deep(self.tokens.list[position].span, NESTING));
        }
        self.open[self.depth] = (letter, position as u32);
        self.depth += 1;
        Ok(())
    }

    /// Joins `<` to the `Ptr` before it.
    fn pointer(&mut self) -> Fatal {
        self.relabel_previous(POINTER);
        let last = self.tokens.list.len() - 1;
        self.tokens.list[last].span.end = self.base + self.at as u32;
        self.enter(POINTER)
    }

    fn open_bracket(&mut self, bracket: u8, start: usize) -> Fatal {
        if bracket == b'(' && is_word(self.previous) {
            self.relabel_previous(if self.previous_is("location") { LOCATION } else { CALLEE });
        } else if bracket == b'{' && self.innermost() == IF && self.previous != ELSE {
            self.depth -= 1;
        }
        self.push(bracket, start, 0);
        self.enter(bracket)
    }

    /// The innermost open bracket. An `if` or `Ptr<` left open inside it is the grammar's to report.
    fn leave(&mut self) -> (u8, usize) {
        while self.depth > 0 {
            self.depth -= 1;
            if let (bracket @ (b'(' | b'[' | b'{'), position) = self.open[self.depth] {
                return (bracket, position as usize);
            }
        }
        (END, 0)
    }

    fn close_bracket(&mut self, bracket: u8, start: usize) -> Fatal {
        let (opener, position) = self.leave();
        if !matches!((opener, bracket), (b'(', b')') | (b'[', b']') | (b'{', b'}')) {
            return Err(self.unbalanced(opener, position, bracket, start));
        }
        self.tokens.list.as_mut_slice()[position].value = self.tokens.list.len() as u32;
        self.push(bracket, start, position as u32);
        Ok(())
    }

    fn finish(&mut self) -> Fatal {
        // Right after the last token is where something is missing, and an editor can show it.
        self.at = match self.tokens.list.as_slice() {
            [.., last] => (last.span.end - self.base) as usize,
            [] => 0,
        };
        let (opener, position) = self.leave();
        if opener != END {
            return Err(self.unbalanced(opener, position, END, self.at));
        }
        self.push(END, self.at, 0);
        Ok(())
    }

    fn unbalanced(&self, opener: u8, position: usize, found: u8, start: usize) -> Box<Diagnostic> {
        let (here, closer) = (self.span(start), found as char);
        let mut error = if opener == END || (opener == b'{' && !matches!(found, END | b'}')) {
            error!(UnbalancedBracket, here, "this `{closer}` closes nothing")
                .label("no opening bracket matches this")
        } else {
            let span = self.tokens.list[position].span;
            let wanted = if opener == b'(' { ')' } else { (opener + 2) as char };
            let before = match found {
                END => "the text ends here".to_owned(),
                _ => format!("expected `{wanted}` before this"),
            };
            error!(UnbalancedBracket, span, "this `{}` is never closed", opener as char)
                .label(&format!("no `{wanted}` matches this"))
                .related(here, &before)
        };
        if !matches!((opener, found), (b'{', END) | (END, b'}')) {
            return error;
        }
        // Braces pair up to the end even when one is lost early on; indentation shows where.
        let first = if opener == END { 0 } else { position };
        let mut indents = Vec::new();
        let (mut indent, mut scanned) = (0, 0);
        for at in 0..self.tokens.list.len() {
            let Token { span, value } = self.tokens.list[at];
            let start = (span.start - self.base) as usize;
            if let Some(line_break) = self.text[scanned..start].rfind('\n') {
                indent = (start - scanned - line_break - 1) as u32;
            }
            scanned = start;
            indents.push(indent);
            let partner = value as usize;
            if self.tokens.letters[at] == b'}' && partner >= first && indents[partner] != indent {
                error = error
                    .related(self.tokens.list[partner].span, "this `{` may be the one at fault")
                    .related(span, "it pairs with this `}`, which is indented differently");
                break;
            }
        }
        error
    }
}

pub fn too_deep(span: Span, limit: usize) -> Box<Diagnostic> {
    error!(NestingTooDeep, span, "this is nested too deeply")
        .label(&format!("more than {limit} levels deep"))
        .help("move a part of it into a variable or a function")
}
