//! Says what was expected where the grammar marked an error, and keeps follow-on errors quiet.

use super::builder::{Builder, Pair};
use super::foreign::{MODIFIERS, UNIFORM_BLOCK};
use super::generated::Rule;
use super::token::*;
use crate::base::diagnostic::Diagnostic;
use crate::base::source::Span;
use crate::base::spelling::nearest;
use crate::base::stage::Stage;
use crate::error;

const ITEM: &str = "a stage block, a declaration, `fn`, `struct` or `import`";

/// The start of a user's text, short enough for a message.
pub fn shorten(text: &str) -> String {
    let mut short = String::new();
    for character in text.chars() {
        if short.len() >= 60 || character == '\n' {
            return short + "...";
        }
        if character.is_control() {
            short += &format!("\\u{{{:x}}}", character as u32);
        } else {
            short.push(character);
        }
    }
    short
}

impl<'a> Builder<'a> {
    /// The letter at `at`, which may have run past either end.
    pub fn letter(&self, at: usize) -> u8 {
        if at < self.letters.len() { self.letters[at] } else { END }
    }

    /// The text of the token at `at`, which may have run past either end.
    pub fn word(&self, at: usize) -> &'a str {
        if at < self.tokens.len() { self.text(self.tokens[at].span) } else { "" }
    }

    pub fn span(&self, first: usize, last: usize) -> Span {
        self.tokens[first].span.to(self.tokens[last].span)
    }

    /// Line breaks mean nothing to the grammar, but they tell what the author meant.
    pub fn starts_line(&self, at: usize) -> bool {
        at == 0 || {
            let (start, end) = (self.tokens[at - 1].span.end, self.tokens[at].span.start);
            self.text(Span { start, end }).contains('\n')
        }
    }

    /// Notes that an item or statement starts at the next token.
    #[inline(always)]
    pub fn start_statement(&mut self, at_file_level: bool) {
        (self.statement_start, self.at_file_level) = (self.at, at_file_level);
        if let Some(last_error) = self.last_error
            && self.is_clear_start(self.at, last_error)
        {
            self.last_error = None;
        }
    }

    /// Whether an error now would be the author's, and not an echo of the last one.
    fn has_recovered(&self) -> bool {
        self.last_error.is_none()
    }

    /// Whether the author, and not just the grammar, starts a statement at `start`.
    fn is_clear_start(&self, start: usize, last_error: usize) -> bool {
        if start < last_error {
            return false;
        }
        match (self.letters[start - 1], self.letters[start]) {
            (b';' | b'{' | b'}', _) if start > last_error => true,
            (OPERATOR..=NOT | b',' | b'=' | b':' | b'.' | FOREIGN | ELSE, _)
                if !self.starts_line(start) =>
            {
                false
            }
            (_, FN..=JUMP) => start > last_error || self.starts_line(start),
            (OPERATOR..=NOT | b',' | b'=' | b':' | b'.', _) => false,
            (_, IN..=CONST | LOCATION..=NAME | FOREIGN) => self.starts_line(start),
            _ => false,
        }
    }

    /// Whether the next token opens the braces of an `enum`, an `impl` or a uniform block, which has
    /// been reported. They hold no statements, unlike those of a function in C's style.
    pub fn starts_foreign_members(&self) -> bool {
        self.peek() == b'{'
            && !self.has_recovered()
            && (self.letters[self.at - 1] != b')' || self.letter(self.at + 2) == b':')
    }

    /// Reports an error found at the token `at`, unless it follows from the last.
    pub fn complain(&mut self, at: usize, error: Box<Diagnostic>) {
        if self.has_recovered() {
            self.report.add(error);
        }
        self.keep_quiet_until(at);
    }

    fn keep_quiet_until(&mut self, at: usize) {
        // Past the statement's start, so that the statement has one error at most.
        let at = at.max(self.statement_start + 1);
        self.last_error = Some(at.max(self.last_error.unwrap_or(0)));
    }

    /// Reports the errors in the broken pair just entered, and those of its sound statements.
    pub fn recover(&mut self, outer: Pair) {
        self.next_pair -= 1;
        while self.next_pair < outer.after as usize && !self.report.is_full() {
            let pair = self.pairs[self.next_pair];
            if let (Rule::statement, false) = (pair.rule, pair.broken) {
                self.statement(&mut Some(&mut Vec::new()));
                continue;
            }
            let is_outer = pair.after == outer.after && pair.start == outer.start;
            self.enter();
            if let Rule::statement | Rule::stray = pair.rule {
                self.start_statement(is_outer);
            }
            if !matches!(pair.rule, Rule::item | Rule::statement | Rule::modifier) {
                if self.has_recovered() {
                    self.report.add(self.explain(pair));
                }
                self.keep_quiet_until(self.at);
            }
        }
    }

    /// What to say about an error pair.
    pub fn explain(&self, pair: Pair) -> Box<Diagnostic> {
        let mut at = pair.start as usize;
        let mut in_list = |entry, separator| {
            if self.letters[at] != b',' {
                return separator;
            }
            at += 1;
            entry
        };
        let wanted = match pair.rule {
            Rule::stray if self.at_file_level => ITEM,
            Rule::stray => "a statement",
            Rule::unclosed_arguments => in_list("an expression", "`,` or `)`"),
            Rule::unclosed_elements => in_list("an expression", "`,` or `]`"),
            Rule::unclosed_fields => in_list("the name of a field", "`,` or `}`"),
            Rule::unclosed_parameters => in_list("the name of a parameter", "`,` or `)`"),
            Rule::unclosed_brackets => "`]`",
            Rule::unclosed_branch => "`}`",
            Rule::unclosed_parentheses => "`)`",
            Rule::unclosed_match | Rule::missing_pattern => "an integer, a constant's name or `_`",
            Rule::missing_name | Rule::reserved_name => "a name",
            Rule::missing_address => "`(` and an address",
            Rule::missing_annotation | Rule::missing_value => return self.unfinished(pair),
            Rule::missing_block => "`{`",
            Rule::missing_else => "`else`",
            Rule::missing_fat_arrow => "`|` or `=>`",
            Rule::missing_field => "the name of a field",
            Rule::missing_in => "`in`",
            Rule::missing_let_value => "`:` and a type, or `=` and a value",
            Rule::missing_parameters => "`(`",
            Rule::missing_path => "a path in quotes",
            Rule::missing_pointer_end => "`,` or `>`",
            Rule::missing_range => "`..` or `..=`",
            Rule::missing_type => "a type",
            _ => "an expression",
        };
        if let Some(error) = self.foreign(at) {
            return error;
        }
        if let Some(error) = self.reserved_word(pair.rule, at) {
            return error;
        }
        let error = self.expected(at, wanted);
        let span = self.tokens[at].span;
        let in_sequence = wanted.starts_with("`,`");
        match (pair.rule, self.letters[at]) {
            (Rule::missing_block, b'=') => error.suggest("to compare, write", span, "=="),
            (Rule::missing_range, _) | (Rule::unclosed_parentheses, RANGE) => {
                error.help("a loop counts: `for i in 0..n`, `0..array.len()`, or `n..0 step(-1)`")
            }
            (Rule::stray, b',') if !self.at_file_level => {
                error.help("each variable has a `let` of its own")
            }
            (Rule::missing_else, _) => error.note("an `if` that gives a value needs an `else`"),
            (Rule::unclosed_branch, _) => {
                error.note("each arm of an `if` that gives a value is one expression")
            }
            (Rule::missing_fat_arrow, b':') => error.suggest("write", span, " =>"),
            (Rule::missing_block, b':') if self.in_function => {
                error.suggest("a result type follows an arrow", span, " ->")
            }
            (Rule::missing_block, _) if self.letters[at - 1] != b')' || !self.at_file_level => {
                error.note("a body needs braces, even around one statement")
            }
            (Rule::unclosed_arguments, b'=') => error.suggest("a label ends in a colon", span, ":"),
            (_, b';') if in_sequence => error.suggest("separate with a comma", span, ","),
            (_, LOCATION..=STRING) if in_sequence => {
                let end = self.tokens[at - 1].span.end;
                error.suggest("add a comma", Span { start: end, end }, ",")
            }
            _ => error,
        }
    }

    pub fn expected(&self, at: usize, wanted: &str) -> Box<Diagnostic> {
        let found = match self.letters[at] {
            END => "the end of the text".to_owned(),
            _ => format!("`{}`", shorten(self.word(at))),
        };
        let mut error = error!(Syntax, self.tokens[at].span, "expected {wanted}, found {found}");
        if at == self.statement_start {
            return error.label("nothing can start with this here");
        }
        if self.starts_line(at) {
            // The slip is more likely at the end of the line before.
            let found = std::mem::replace(&mut error.primary.span, self.tokens[at - 1].span);
            return error
                .label(&format!("expected {wanted} after this"))
                .related(found, "unexpected");
        }
        error.label(&format!("expected {wanted}"))
    }

    /// A declaration, field or parameter that lacks its type, or a constant its value.
    fn unfinished(&self, pair: Pair) -> Box<Diagnostic> {
        let mut at = pair.start as usize;
        if let Some(error) = self.foreign(at) {
            return error;
        }
        // The grammar has given back the modifiers, since no `:` follows them.
        while is_word(self.letters[at]) && !self.starts_line(at) {
            at = if self.letters[at + 1] == b'(' { self.tokens[at + 1].value as usize } else { at };
            at += 1;
        }
        match pair.rule {
            Rule::missing_value if at == pair.start as usize => {
                self.expected(at, "`=` and a value")
            }
            _ => {
                let error = self.expected(at, "`:` and a type");
                match self.letters[at] {
                    b'=' if at > pair.start as usize => error.help(MODIFIERS),
                    b'{' if self.letters[self.statement_start] == RESOURCE => {
                        error.help(UNIFORM_BLOCK)
                    }
                    _ => error,
                }
            }
        }
    }

    /// A keyword that stands as a name.
    fn reserved_word(&self, rule: Rule, mut at: usize) -> Option<Box<Diagnostic>> {
        let is_used = |at: usize| {
            matches!(self.letter(at), OPERATOR..=MINUS | COMPOUND | b'=' | b'.' | b'[' | b'(')
        };
        if !is_keyword(self.letters[at]) {
            // `buffer[i] = 1` starts like a declaration.
            let declares = matches!(self.letters[self.statement_start], IN..=RESOURCE);
            if !declares || at != self.statement_start + 1 || !is_used(at) {
                return None;
            }
            at -= 1;
        } else {
            let next = self.letter(at + 1);
            let on_its_own_line = self.starts_line(at) && !matches!(next, b':' | b',' | b')');
            let starts_something =
                self.letters[at] > RESOURCE || is_word(next) && !self.starts_line(at + 1);
            let wants_name = matches!(rule, Rule::reserved_name | Rule::missing_field);
            if on_its_own_line || starts_something && !wants_name {
                return None;
            }
        }
        let (word, span) = (self.word(at), self.tokens[at].span);
        let error = error!(ReservedName, span, "`{word}` is a keyword, so it cannot be a name");
        Some(error.label("reserved").suggest("choose another name", span, &format!("{word}_")))
    }

    pub fn statement_outside_blocks(&mut self, pair: Pair) {
        let (first, end) = (self.at, pair.end as usize);
        if !self.has_recovered() {
            return self.keep_quiet_until(end);
        }
        let span = self.tokens[first].span;
        let mut keywords = Vec::new();
        for word in ["fn", "struct", "import", "const", "uniform", "buffer", "push_constant"] {
            keywords.push(word.to_owned());
        }
        for stage in Stage::ALL {
            keywords.push(format!("{}_shader", stage.name()));
        }
        let is_lone_word = end == first + 1 && is_word(self.letters[first]);
        let error = if is_lone_word
            && let Some(meant) = nearest(self.word(first), &mut keywords.iter().map(String::as_str))
        {
            self.expected(first, ITEM).suggest("did you mean this keyword?", span, meant)
        } else if let Some(error) = self.foreign(end) {
            error
        } else if stage_keyword(self.word(first)).is_some() {
            error!(Syntax, self.span(first, end - 1), "a stage block takes no parentheses")
                .help("write `fragment_shader { ... }`, and declare its `in` and `out` inside")
        } else if matches!(self.word(first).as_bytes(), b"location" | b"binding" | b"set") {
            error!(Syntax, self.span(first, end - 1), "a modifier cannot stand here")
                .help(MODIFIERS)
        } else if is_lone_word || matches!(self.letters[first], LITERAL | STRING | b'(' | b'{') {
            let error = self.expected(first, ITEM);
            let usual = "the usual stage blocks are `vertex_shader`, `fragment_shader` and `compute_shader`";
            if self.word(first).ends_with("_shader") { error.note(usual) } else { error }
        } else {
            let error = error!(Syntax, span, "a statement cannot stand at the top level of a file")
                .label("outside any stage block or function");
            match self.letters[first] {
                LET => error.suggest("for a constant, write", span, "const"),
                _ => error.help("put it in a stage block, such as `fragment_shader { ... }`"),
            }
        };
        self.complain(end, error);
    }

    /// The next token starts a function, struct or declaration that cannot stand in this block.
    pub fn misplaced_item(&mut self) {
        let (word, span) = (self.word(self.at), self.span(self.at, self.at + 1));
        let error = match self.peek() {
            FN | STRUCT => error!(Syntax, span, "`{word}` cannot stand inside a block")
                .help("move it to the top level of the file"),
            _ => error!(Syntax, span, "`{word}` cannot stand in a function or a nested block")
                .help("move it to the top level of the file or of a stage block"),
        };
        self.complain(self.at, error.label("not allowed here"));
    }

    /// The statement just read is a value, and neither a call nor an assignment.
    pub fn unused_value(&mut self) {
        let (first, end) = (self.statement_start, self.at);
        if !self.has_recovered() {
            return self.keep_quiet_until(end);
        }
        let span = self.span_from(first);
        let error = if let Some(error) = self.foreign(end) {
            error
        } else if matches!(self.letters[first], STAGE | IMPORT) && end == first + 1 {
            error!(Syntax, span, "`{}` cannot stand inside a block", self.word(first))
                .label("not allowed here")
                .help("move it to the top level of the file")
        } else if self.in_function && self.peek() == b'}' {
            let before = Span { start: span.start, end: span.start };
            error!(Syntax, span, "this value is not returned")
                .label("a function gives its result only with `return`")
                .suggest("return it", before, "return ")
        } else {
            let error = error!(Syntax, span, "expected an assignment or a call, found a value")
                .label("nothing is done with this");
            if self.word(first + 1) == "==" {
                error.suggest("to assign, write", self.tokens[first + 1].span, "=")
            } else if first > 1 && matches!(self.letters[first], NAME) && self.follows_in_or_out() {
                error.note("modifiers other than `location` count only before `:` and a type")
            } else {
                error
            }
        };
        self.complain(end, error);
        // The rest of a construct that we do not have follows other rules.
        let mut rest = end;
        if self.word(first) == "case" {
            while !matches!(self.letters[rest], b'}' | END) {
                let opens = self.letters[rest] == b'{';
                rest = 1 + if opens { self.tokens[rest].value as usize } else { rest };
            }
        } else if self.peek() == b'{' && end == first + 1 {
            rest = self.tokens[end].value as usize + 1;
        }
        self.keep_quiet_until(rest);
    }

    /// Whether an `in` or `out` with no type ends where this statement starts, on the same line.
    fn follows_in_or_out(&self) -> bool {
        let mut at = self.statement_start;
        if self.starts_line(at) {
            return false;
        }
        if self.letters[at - 1] == b')' {
            at = (self.tokens[at - 1].value as usize).saturating_sub(1);
        }
        matches!(self.letter(at.wrapping_sub(2)), IN | OUT)
    }

    // Inlined, it would enlarge each of the recursive frames that call it.
    #[inline(never)]
    pub fn chained_comparison(&mut self, earlier: usize, at: usize) {
        let span = self.tokens[at].span;
        if !self.has_recovered() {
            return;
        }
        if let Some(error) = self.generic(earlier) {
            return self.complain(at, error);
        }
        let mut error = error!(Syntax, span, "comparisons cannot be chained")
            .label("a second comparison")
            .related(self.tokens[earlier].span, "the first");
        error = match self.excerpt(earlier + 1, at - 1) {
            Some(middle) => {
                let replacement = format!("&& {middle} {}", self.word(at));
                error.suggest("join two comparisons", span, &replacement)
            }
            None => error.help("join two comparisons with `&&`, or add parentheses"),
        };
        self.complain(at, error);
    }

    /// The text of some tokens, if it is short enough to repeat in a suggestion.
    pub fn excerpt(&self, first: usize, last: usize) -> Option<&'a str> {
        if first > last {
            return None;
        }
        let text = self.text(self.span(first, last));
        if text.len() <= 100 && !text.contains('\n') { Some(text) } else { None }
    }
}
