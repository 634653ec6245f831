//! Recognises the spellings of GLSL, C, WGSL and Rust at a syntax error, and shows ours.

use super::builder::Builder;
use super::mistake::shorten;
use super::token::*;
use crate::base::diagnostic::Diagnostic;
use crate::base::source::Span;
use crate::error;

type Found = Option<Box<Diagnostic>>;

pub const MODIFIERS: &str = "modifiers follow the name: `in uv location(0) : vec2`";
pub const UNIFORM_BLOCK: &str = "declare a `struct`, then `uniform name binding(0) : TheStruct`";
const STAGE_BLOCK: &str = "a stage block is the entry point: `fragment_shader { ... }`";
const ARRAY: &str =
    "an array's type is `[f32; 2]`, or `[f32]` in a buffer, and its value `[1.0, 2.0]`";
const INOUT_PARAMETER: &str = "a parameter that the function changes is `inout x: f32`";

/// Words that other languages start something with, and what to write instead.
fn advice_on_word(word: &str) -> &'static str {
    match word.as_bytes() {
        b"layout" => MODIFIERS,
        b"switch" | b"case" => "write `match k { 0 => { ... } 1 | 2 => { ... } _ => { ... } }`",
        b"do" => "write `loop { ... if !condition { break } }`",
        b"elif" | b"elseif" => "write `else if`",
        b"and" => "write `&&`",
        b"or" => "write `||`",
        b"pub" => "remove it: a file that imports this one sees all of its items",
        b"use" | b"mod" | b"include" => "write `import \"path.fgt\"`",
        b"precision" | b"highp" | b"mediump" | b"lowp" => "remove it: a type fixes its precision",
        b"attribute" | b"varying" => "write `in name location(0) : type`, or `out`",
        _ => "",
    }
}

/// The same for words that are common as names, and so tell something only outside any block.
fn advice_on_item(word: &str) -> &'static str {
    match word.as_bytes() {
        b"enum" => "write a `const` for each value",
        b"impl" | b"trait" => "write plain functions that take the struct",
        b"type" | b"alias" | b"typedef" => "write the type itself wherever it is used",
        b"static" => "write `const`, or `private` for a variable",
        b"storage" => "write `buffer name binding(0) : type`",
        b"override" => "write `const NAME constant_id(0) : type = value`",
        b"cbuffer" => UNIFORM_BLOCK,
        b"vertex" | b"fragment" | b"compute" => STAGE_BLOCK,
        _ => "",
    }
}

/// What to write for a word that WGSL or Rust follows with `<`.
fn advice_on_generic(word: &str) -> &'static str {
    match word.as_bytes() {
        [b'v', b'e', b'c', b'2'..=b'4'] | [b'm', b'a', b't', _, b'x', _] => {
            "a type's name tells its scalar: `vec3`, `ivec3`, `uvec3`, `f16vec3`, `mat4`"
        }
        b"array" | b"Vec" => ARRAY,
        b"var" => {
            "write `uniform`, `buffer`, `shared` or `private`: `uniform name binding(0) : type`"
        }
        b"atomic" => "write `u32` or `i32`: `atomic_add` and its kin take a plain variable",
        b"ptr" => INOUT_PARAMETER,
        b"bitcast" => "call `float_bits_to_uint`, `uint_bits_to_float` or their kin",
        _ if word.starts_with("texture_") => {
            "write GLSL's name: `texture2D`, `sampler2D` with its sampler, or `image2D` for storage"
        }
        _ => "",
    }
}

/// Our name for what is likely a type's.
fn as_type(word: &str) -> Option<&str> {
    match word.as_bytes() {
        b"float" => Some("f32"),
        b"double" => Some("f64"),
        b"int" => Some("i32"),
        b"uint" => Some("u32"),
        b"bool" | b"void" | [b'A'..=b'Z', ..] | [b'i' | b'u' | b'f', b'0'..=b'9', ..] => Some(word),
        [.., b'v', b'e', b'c', b'2'..=b'4'] | [.., b'm', b'a', b't', b'2'..=b'4'] => Some(word),
        [.., b'm', b'a', b't', _, b'x', _] | [.., b'1'..=b'3', b'D'] => Some(word),
        [b's', b'a', b'm', b'p', b'l', b'e', b'r', ..] => Some(word),
        _ => None,
    }
}

impl Builder<'_> {
    /// The habit from another language that explains an error at the token `at`, if one does.
    pub fn foreign(&self, at: usize) -> Found {
        let start = self.statement_start;
        for place in [start, at] {
            let (word, span) = (self.word(place), self.tokens[place].span);
            let mut advice = advice_on_word(word);
            if advice.is_empty() && place == start && self.at_file_level {
                advice = advice_on_item(word);
            }
            // In its own language none is assigned, or has fields.
            if !advice.is_empty() && !matches!(self.letter(place + 1), b'=' | b'.' | COMPOUND) {
                let error = error!(ForeignSpelling, span, ".fgt has no `{word}`");
                return Some(error.label("not a keyword here").help(advice));
            }
            if word == "as" && place > 0 && is_word(self.letter(place + 1)) {
                return Some(self.cast(place));
            }
            if self.letters[place] == b'['
                && place > 1
                && self.letters[place - 2..place] == [b':', NAME]
            {
                let error = error!(ForeignSpelling, span, "the brackets go around an array's type");
                return Some(error.help(ARRAY));
            }
        }
        if let Some(error) = self.generic(at) {
            return Some(error);
        }
        // In `let v = vec![..]` and `(f32) x`, the grammar starts a statement at the slip.
        let at = if self.letters[start] == NOT || self.is_c_cast(start) { start } else { at };
        let span = self.tokens[at].span;
        let before = self.letter(at.wrapping_sub(1));
        match self.letters[at] {
            FOREIGN => self.foreign_token(at),
            b'.' if self.word(at + 1).starts_with(|first: char| first.is_ascii_digit()) => {
                let (span, digits) = (self.span(at, at + 1), shorten(self.word(at + 1)));
                let error = error!(ForeignSpelling, span, "a float needs a digit before its point");
                Some(error.label("no whole part").suggest("write", span, &format!("0.{digits}")))
            }
            b'(' if before == FOR => Some(
                error!(ForeignSpelling, self.span(at - 1, at), "a `for` loop runs over a range")
                    .label("this starts a loop in C's style")
                    .help(
                        "write `for i in 0..n { ... }`, with `step(2)` after the range if needed",
                    ),
            ),
            b':' if at == start + 1
                && start > 1
                && self.letters[start - 2..start] == [NAME, b'{'] =>
            {
                let name = shorten(self.word(start - 2));
                let span = self.span(start - 2, start - 1);
                let error = error!(ForeignSpelling, span, "a struct is built with parentheses");
                Some(error.label("braces here").help(&format!("write `{name}(field: value)`")))
            }
            IN | OUT if matches!(before, b'(' | b',') && is_word(self.letter(at + 1)) => Some(
                error!(ForeignSpelling, span, "a parameter cannot be `{}`", self.word(at))
                    .label("not a kind of parameter")
                    .help("write `inout` for one that the function changes, and otherwise nothing"),
            ),
            _ => {
                let (what, advice) = match (before, self.word(at).as_bytes()) {
                    (OPERATOR, b"*") if self.word(at - 1) == "*" => ("`**`", "write `pow(x, y)`"),
                    (LET, b"(") => {
                        ("tuples", "give each value a `let`, or use a vector or a struct")
                    }
                    (b':', b"&") => ("references", INOUT_PARAMETER),
                    (b'=', b"|" | b"||") => {
                        ("closures", "write a `fn` at the top level of the file")
                    }
                    (b'[', b"]") => ("arrays in this form", ARRAY),
                    (b')', _) if self.is_c_cast(at) => {
                        ("casts", "a type converts as a function does: `f32(x)`")
                    }
                    (NAME, b"!") => ("macros", "call a function; `debug_printf(\"%f\", x)` prints"),
                    _ => return self.type_first(at),
                };
                Some(error!(ForeignSpelling, span, ".fgt has no {what}").help(advice))
            }
        }
    }

    /// Whether the operand at `at` follows a type in parentheses.
    fn is_c_cast(&self, at: usize) -> bool {
        matches!(self.letters[at], LOCATION..=LITERAL)
            && self.letter(at.wrapping_sub(3)) == b'('
            && !is_word(self.letter(at.wrapping_sub(4)))
            && as_type(self.word(at - 2)).is_some()
    }

    /// A type with parameters, such as `vec4<f32>`, whose `<` is at most a few tokens before `at`.
    pub fn generic(&self, at: usize) -> Found {
        let mut open = at;
        while open > 0 && at - open < 4 {
            let advice = advice_on_generic(self.word(open - 1));
            if self.word(open) == "<" && !advice.is_empty() {
                let (span, name) = (self.span(open - 1, open), shorten(self.word(open - 1)));
                return Some(
                    error!(ForeignSpelling, span, ".fgt has no `{name}<...>`").help(advice),
                );
            }
            open -= 1;
        }
        None
    }

    fn foreign_token(&self, at: usize) -> Found {
        let (text, span) = (self.word(at), self.tokens[at].span);
        let absent = error!(ForeignSpelling, span, ".fgt has no `{}`", shorten(text));
        let absent = absent.label("not part of the language");
        Some(match text.as_bytes() {
            b"++" | b"--" => self.increment(at, absent),
            b"?" => self.ternary(at),
            b"~" => absent.suggest("`!` inverts the bits of an integer", span, "!"),
            b"^^" => absent.suggest("compare the booleans", span, "!="),
            b"::" if as_type(self.word(at.wrapping_sub(1))).is_some() => absent.help("a type has no functions or constants: call it, as in `vec3(0.0)`, or write a `const`"),
b"::" => absent.help("names have no paths: an import makes them visible as they are"),
            b"@" => absent.note("fgt does not read WGSL").help(match self.word(at + 1).as_bytes() {
    b"vertex" | b"fragment" | b"compute" | b"workgroup_size" => STAGE_BLOCK,
    b"group" | b"binding" => "write `uniform name set(0) binding(0) : type`",
    b"builtin" => "built-in variables, such as `gl_position`, need no declaration",
    _ => MODIFIERS,
}),
            [b'#', ..] => directive(text, span),
            _ => {
                let character = text.chars().next()?;
                let error = match character {
                    '\0' | '\u{FFFD}' => error!(InvalidToken, span, "this text is not UTF-8")
                        .help("save the file as UTF-8"),
                    '!'..='~' => error!(InvalidToken, span, "unexpected character `{character}`"),
                    _ => error!(
                        InvalidToken,
                        span, "unexpected character U+{:04X}", character as u32
                    ),
                };
                let meant = match character {
                    '\u{A0}' | '\u{2000}'..='\u{200B}' | '\u{202F}' | '\u{3000}' | '\u{FEFF}' => {
                        " "
                    }
                    '\u{2010}'..='\u{2015}' | '\u{2212}' => "-",
                    '\'' | '\u{2018}'..='\u{201F}' => "\"",
                    '\u{B7}' | '\u{D7}' => "*",
                    _ => return Some(error.label("no token starts with this")),
                };
                error.label(&format!("this is not `{meant}`")).suggest("write", span, meant)
            }
        })
    }

    fn increment(&self, at: usize, error: Box<Diagnostic>) -> Box<Diagnostic> {
        let sign = &self.word(at)[..1];
        let start = self.statement_start;
        if at > start && is_word(self.letters[start]) && self.operand_start(at - 1) == start {
            let span = Span { start: self.tokens[at - 1].span.end, end: self.tokens[at].span.end };
            return error.suggest("write", span, &format!(" {sign}= 1"));
        }
        if at == start && is_word(self.letter(at + 1)) && !self.starts_line(at + 1) {
            let last = self.operand_end(at + 1);
            let stands_alone =
                self.starts_line(at) || matches!(self.letters[at - 1], b';' | b'{' | b'}');
            if stands_alone && let Some(place) = self.excerpt(at + 1, last) {
                return error.suggest("write", self.span(at, last), &format!("{place} {sign}= 1"));
            }
        }
        error.help(&format!("write `i {sign}= 1`, as a statement of its own"))
    }

    fn ternary(&self, at: usize) -> Box<Diagnostic> {
        let error = error!(ForeignSpelling, self.tokens[at].span, ".fgt has no `?:` operator")
            .label("`if` gives a value instead");
        if at > 0 {
            let mut first = self.operand_start(at - 1);
            while first > 1 && matches!(self.letters[first - 1], OPERATOR..=NOT) {
                first -= 1;
                if matches!(self.letters[first - 1], NAME..=STRING | b')' | b']') {
                    first = self.operand_start(first - 1);
                }
            }
            let colon = self.expression_end(at + 1) + 1;
            let last = self.expression_end(colon + 1);
            if self.letter(colon) == b':'
                && !matches!(self.letter(last + 1), FOREIGN)
                && let Some(condition) = self.excerpt(first, at - 1)
                && let Some(yes) = self.excerpt(at + 1, colon - 1)
                && let Some(no) = self.excerpt(colon + 1, last)
            {
                let replacement = format!("if {condition} {{ {yes} }} else {{ {no} }}");
                return error.suggest("write", self.span(first, last), &replacement);
            }
        }
        error.help("write `if condition { a } else { b }`")
    }

    fn cast(&self, at: usize) -> Box<Diagnostic> {
        let error = error!(ForeignSpelling, self.span(at, at + 1), ".fgt has no `as`")
            .label("a type converts as a function does");
        let (first, name) = (self.operand_start(at - 1), shorten(self.word(at + 1)));
        match self.excerpt(first, at - 1) {
            Some(value) => {
                error.suggest("write", self.span(first, at + 1), &format!("{name}({value})"))
            }
            None => error.help(&format!("write `{name}(value)`")),
        }
    }

    /// Two words in a row on one line, as in `vec3 color` or `let mut x`.
    fn type_first(&self, mut at: usize) -> Found {
        let start = self.statement_start;
        // `in vec3` is a whole declaration, so the error comes a word later.
        if at == start + 1 && matches!(self.letter(start.wrapping_sub(2)), IN | OUT) {
            at = start;
        }
        if at == 0 || !is_word(self.letters[at - 1]) || !is_word(self.letters[at]) {
            return None;
        }
        let (first, span) = (self.word(at - 1), self.span(at - 1, at));
        let name = self.excerpt(at, at)?;
        if self.starts_line(at) || first.len() > 100 {
            return None;
        }
        if first == "mut" {
            let error = error!(ForeignSpelling, self.tokens[at - 1].span, ".fgt has no `mut`");
            let error = error.label("every variable can be assigned again");
            return Some(error.suggest("remove it", span, name));
        }
        let starts_statement = at == start + 1;
        let keyword = if self.at_file_level { "private" } else { "let" };
        if starts_statement && matches!(first, "var" | "auto") {
            let span = self.tokens[start].span;
            let error = error!(ForeignSpelling, span, ".fgt has no `{first}`");
            return Some(error.label("not a keyword here").suggest("write", span, keyword));
        }
        let ty = as_type(first)?;
        if starts_statement && self.letters[at + 1] == b'(' {
            let advice = match (name, ty) {
                ("main", _) => STAGE_BLOCK.into(),
                (_, "void") => format!("write `fn {name}(name: type) {{ ... }}`"),
                _ => format!("write `fn {name}(name: type) -> {ty} {{ ... }}`"),
            };
            let error = error!(ForeignSpelling, span, "a function starts with `fn`");
            return Some(error.label("this starts with a type").help(&advice));
        }
        // `uniform Lights binding(0)` is a name and a modifier.
        if self.letters[at + 1] == b'(' {
            return None;
        }
        let replacement = if starts_statement {
            format!("{keyword} {name}: {ty}")
        } else {
            format!("{name}: {ty}")
        };
        let error = error!(ForeignSpelling, span, "the type comes after the name");
        Some(error.label("the type is first here").suggest("write", span, &replacement))
    }

    /// Reports `1.f` and `1.e5`, which Rust's tokens make a field of an integer. The next token is
    /// the field's name.
    pub fn check_bare_point(&mut self) {
        let (whole, rest) = (self.word(self.at - 2), self.word(self.at));
        let literal = self.literals[self.tokens[self.at - 2].value as usize];
        let rest = match rest.as_bytes() {
            b"f" | b"F" => "",
            b"f16" | b"f32" | b"f64" | [b'e' | b'E'] | [b'e' | b'E', b'0'..=b'9', ..] => rest,
            _ => return,
        };
        if let Literal::Int(_, None) = literal {
            let span = self.span(self.at - 2, self.at);
            let error = error!(ForeignSpelling, span, "a float needs a digit after its point")
                .label("this reads as a field of an integer")
                .suggest("write", span, &format!("{whole}.0{rest}"));
            self.complain(self.at, error);
        }
    }

    /// The first token of the operand that ends at `last`.
    fn operand_start(&self, mut last: usize) -> usize {
        loop {
            let closes = matches!(self.letters[last], b')' | b']');
            let first = if closes { self.tokens[last].value as usize } else { last };
            last = match (self.letter(first.wrapping_sub(1)), self.letters[first]) {
                (b'.', _) if first > 1 => first - 2,
                (LOCATION..=NAME | b')' | b']', b'(' | b'[') => first - 1,
                _ => return first,
            };
        }
    }

    /// The last token of the operand that starts at `at`.
    fn operand_end(&self, mut at: usize) -> usize {
        while let MINUS | NOT = self.letter(at) {
            at += 1;
        }
        loop {
            match self.letter(at) {
                b'(' | b'[' => at = self.tokens[at].value as usize,
                LOCATION..=STRING => {}
                _ => return at - 1,
            }
            match self.letter(at + 1) {
                b'(' | b'[' => at += 1,
                b'.' => at += 2,
                _ => return at,
            }
        }
    }

    fn expression_end(&self, first: usize) -> usize {
        let mut last = self.operand_end(first);
        while let OPERATOR..=MINUS = self.letter(last + 1) {
            last = self.operand_end(last + 2);
        }
        last
    }
}

fn directive(line: &str, span: Span) -> Box<Diagnostic> {
    let error = error!(ForeignSpelling, span, ".fgt has no preprocessor").label("a directive");
    let mut words = line[1..].split_ascii_whitespace();
    let (word, first, second) = (words.next().unwrap_or(""), words.next(), words.next());
    let is_short = line.len() <= 100 && words.next().is_none();
    match (word, first, second) {
        ("version", ..) => error.help(
            "remove it or, if this is GLSL, keep it in a file such as `a.frag` \
             or in a string with `lang = glsl`",
        ),
        ("extension" | "pragma", ..) => {
            error.help("remove it: the `target` option and the features used decide these")
        }
        ("define", Some(name), Some(value)) if is_short && !name.contains('(') => {
            error.suggest("write a constant", span, &format!("const {name} = {value}"))
        }
        ("define", ..) => error.help("write a `const` or a `fn`"),
        ("include", Some(path), None) if is_short && path.starts_with('"') => {
            error.suggest("write", span, &format!("import {path}"))
        }
        _ if line.starts_with("# ")
            && !word.starts_with("if")
            && !matches!(word, "include" | "else" | "endif") =>
        {
            error.help("a comment starts with `//`")
        }
        ("include", ..) => error.help("write `import \"path.fgt\"`"),
        _ if word.starts_with('[') || word.starts_with('!') => {
            let advice = match word.as_bytes() {
                [b'[', b'r', b'e', b'p', b'r', ..] | [b'[', b'd', b'e', b'r', ..] => {
                    "remove it: fgt lays structs out, and writes their Rust twins"
                }
                [b'[', b's', b'p', b'i', b'r', b'v', ..] => STAGE_BLOCK,
                _ => MODIFIERS,
            };
            error!(ForeignSpelling, span, ".fgt has no attributes")
                .label("not part of the language")
                .help(advice)
        }
        _ => error.help("an `if` on a `const` keeps one branch, and the `define` option sets it"),
    }
}
