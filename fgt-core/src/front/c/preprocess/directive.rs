//! The lines that start with `#`.

use std::rc::Rc;

use super::{Conditional, Macro, Meaning, OpenFile, Preprocessor};
use crate::base::diagnostic::{Diagnostic, Fallible};
use crate::base::intern::Interner;
use crate::base::limit;
use crate::base::source::Span;
use crate::error;
use crate::front::c::lexer::lex;
use crate::front::c::literal;
use crate::front::c::token::{Kind, Token};

const DIRECTIVES: [&str; 14] = [
    "define",
    "undef",
    "if",
    "ifdef",
    "ifndef",
    "elif",
    "else",
    "endif",
    "include",
    "line",
    "error",
    "pragma",
    "version",
    "extension",
];

impl Preprocessor<'_, '_> {
    fn file(&mut self) -> &mut OpenFile {
        let last = self.open.len() - 1;
        &mut self.open[last]
    }

    /// Moves past the line that the file is at, and returns where it was in the file's tokens.
    fn take_line(&mut self) -> std::ops::Range<usize> {
        let file = self.file();
        let (tokens, start) = (file.tokens.as_slice(), file.position);
        let mut end = start + 1;
        while !tokens[end].starts_line {
            end += 1;
        }
        file.position = end;
        start..end
    }

    pub(super) fn directive(&mut self) -> Fallible<()> {
        let (tokens, range) = (self.file().tokens.clone(), self.take_line());
        let [hash, line @ ..] = &tokens[range] else { return Ok(()) };
        let [word, rest @ ..] = line else { return Ok(()) };
        let (head, whole) = (hash.span.to(word.span), hash.span.to(line[line.len() - 1].span));
        let written = word.text(self.names);
        let name = DIRECTIVES.into_iter().find(|&name| name == written).unwrap_or("");
        match name {
            "define" => self.define_macro(rest, head, false),
            "undef" => {
                let name = self.lone_name(rest, head)?;
                *self.meaning(name.symbol) = Meaning::Nothing;
                Ok(())
            }
            "if" | "ifdef" | "ifndef" => {
                self.conditionals.push(Conditional {
                    start: head,
                    is_taken: false,
                    has_else: false,
                });
                self.begin_group(name, rest, head)
            }
            "elif" => self.begin_group(name, rest, head),
            "else" | "endif" => {
                self.begin_group(name, rest, head)?;
                self.end_of_line(rest, head)
            }
            "include" => self.include(rest, head),
            "line" => self.line(rest, whole),
            "error" => Err(self.message(word, rest, whole)),
            "" if word.text(self.names) == "warning" && self.dialect.is_like_cpp() => {
                self.report.add(self.message(word, rest, whole).warning());
                Ok(())
            }
            "pragma" if rest.first().is_some_and(|word| word.text(self.names) == "once") => {
                let source = self.file().source;
                self.lexed[source].1 = true;
                Ok(())
            }
            // A pragma that nobody knows is ignored.
            _ if self.dialect.directive(line, self.is_first, self.names, self.report)?
                || name == "pragma" =>
            {
                self.enter_prelude(head)
            }
            _ => {
                let error =
                    error!(Directive, head, "there is no directive {}", word.describe(self.names));
                Err(
                    match crate::base::spelling::nearest(
                        word.text(self.names),
                        &mut DIRECTIVES.into_iter(),
                    ) {
                        Some(meant) => error.suggest("a similar one exists", word.span, meant),
                        None => error,
                    },
                )
            }
        }
    }

    /// What an `#error` or a `#warning` says.
    fn message(&self, word: &Token, rest: &[Token], whole: Span) -> Box<Diagnostic> {
        let Some(first) = rest.first() else {
            return error!(ErrorDirective, whole, "`#{}`", word.text(self.names));
        };
        let words: Vec<_> =
            self.files.sources.text(first.span.to(whole)).split_whitespace().collect();
        error!(ErrorDirective, whole, "{}", words.join(" "))
    }

    /// Carries out the `_Pragma("...")` that starts with this name.
    pub(super) fn pragma_operator(&mut self, name: Token) -> Fallible<()> {
        let rest = [self.next_expanded()?, self.next_expanded()?, self.next_expanded()?];
        let [Kind::OpenParen, Kind::String, Kind::CloseParen] = rest.map(|token| token.kind) else {
            return Err(error!(Directive, name.span, "`_Pragma` takes one string in parentheses"));
        };
        let text = format!("pragma {}", literal::string(rest[1].text(self.names), rest[1].span)?);
        self.spend(text.len(), name.span)?;
        let mut line = lex(&text, 1, self.names).unwrap_or_default();
        self.meet_new_symbols();
        line.pop();
        line.iter_mut().for_each(|token| token.span = name.span);
        self.dialect.directive(&line, false, self.names, self.report).map(drop)
    }

    fn macro_name(&self, tokens: &[Token], head: Span) -> Fallible<Token> {
        match tokens {
            [name @ Token { kind: Kind::Name, .. }, ..] => Ok(*name),
            _ => Err(expected("the name of a macro", tokens, head, self.names)),
        }
    }

    /// A name that ends its line. What follows would be ignored, as `|| B` in `#ifdef A || B`.
    fn lone_name(&self, tokens: &[Token], head: Span) -> Fallible<Token> {
        let name = self.macro_name(tokens, head)?;
        self.end_of_line(&tokens[1..], head).map(|()| name)
    }

    fn end_of_line(&self, rest: &[Token], head: Span) -> Fallible<()> {
        if rest.is_empty() || self.dialect.is_like_cpp() {
            return Ok(());
        }
        Err(expected("the end of the line", rest, head, self.names))
    }

    pub(super) fn define_macro(
        &mut self,
        tokens: &[Token],
        head: Span,
        may_replace: bool,
    ) -> Fallible<()> {
        let name = self.macro_name(tokens, head)?;
        let mut definition = Macro {
            name: name.span,
            parameters: None,
            is_variadic: false,
            body: Vec::new(),
            is_plain: false,
            is_active: false.into(),
        };
        let mut body = &tokens[1..];
        if let [Token { kind: Kind::OpenParen, follows_space: false, .. }, after @ ..] = body {
            body = self.parameters(after, &mut definition, head)?;
        }
        if let [edge @ Token { kind: Kind::HashHash, .. }, ..]
        | [.., edge @ Token { kind: Kind::HashHash, .. }] = body
        {
            return Err(error!(Directive, edge.span, "`##` needs a token on each side"));
        }
        definition.body = body.to_vec();
        definition.is_plain =
            definition.parameters.is_none() && !body.iter().any(|token| token.is(Kind::HashHash));
        // This finds out whether it is predefined.
        self.meaning(name.symbol);
        let text = self.names.text(name.symbol);
        match &mut self.meanings[name.symbol.0 as usize] {
            Meaning::Macro(old) if !may_replace && !is_same(old, &definition) => {
                let error = error!(
                    DuplicateName,
                    name.span, "the macro `{text}` is defined again, differently"
                )
                .related(old.name, "first defined here")
                .help(&format!("write `#undef {text}` first, or put `#ifndef {text}` around this"));
                if !self.dialect.is_like_cpp() {
                    return Err(error);
                }
                self.report.add(error.warning());
                self.define_macro(tokens, head, true)
            }
            Meaning::Predefined(_) | Meaning::Line | Meaning::File => {
                Err(error!(ReservedName, name.span, "`{text}` is a predefined macro"))
            }
            _ if text == "defined" => {
                Err(error!(ReservedName, name.span, "`defined` cannot be a macro"))
            }
            meaning => {
                *meaning = Meaning::Macro(Rc::new(definition));
                Ok(())
            }
        }
    }

    /// Reads the parameters after a `(`, and returns the tokens after the `)`.
    fn parameters<'t>(
        &mut self,
        mut tokens: &'t [Token],
        definition: &mut Macro,
        head: Span,
    ) -> Fallible<&'t [Token]> {
        let parameters = definition.parameters.insert(Vec::new());
        if let [Token { kind: Kind::CloseParen, .. }, body @ ..] = tokens {
            return Ok(body);
        }
        loop {
            let parameter = match tokens.first() {
                Some(&name @ Token { kind: Kind::Name, .. }) => name,
                Some(&Token { kind: Kind::Ellipsis, span, .. }) => {
                    definition.is_variadic = true;
                    self.made(Kind::Name, "__VA_ARGS__", span)
                }
                _ => return Err(expected("the name of a parameter", tokens, head, self.names)),
            };
            if parameters.contains(&parameter.symbol) {
                return Err(error!(DuplicateName, parameter.span, "this parameter is named twice"));
            }
            if parameters.len() == limit::PARAMETERS {
                return Err(error!(
                    InputTooLarge,
                    parameter.span,
                    "this macro has more than {} parameters",
                    limit::PARAMETERS
                ));
            }
            parameters.push(parameter.symbol);
            match &tokens[1..] {
                [Token { kind: Kind::CloseParen, .. }, body @ ..] => return Ok(body),
                [Token { kind: Kind::Comma, .. }, rest @ ..] if !definition.is_variadic => {
                    tokens = rest
                }
                rest => return Err(expected("`,` or `)`", rest, head, self.names)),
            }
        }
    }

    /// Takes a directive that begins or ends a group of a conditional. If the group is not to be
    /// read, it moves on to the conditional's next directive.
    fn begin_group(&mut self, name: &str, condition: &[Token], head: Span) -> Fallible<()> {
        let outer = self.file().outer_conditionals;
        let Some(conditional) = self.conditionals.get_mut(outer..).and_then(<[_]>::last_mut) else {
            return Err(error!(Directive, head, "this `#{name}` has no `#if`"));
        };
        if name == "endif" {
            self.conditionals.pop();
            return Ok(());
        }
        let (was_taken, had_else, start) =
            (conditional.is_taken, conditional.has_else, conditional.start);
        conditional.has_else |= name == "else";
        let holds = match name {
            _ if had_else => Err(error!(Directive, head, "this `#{name}` follows an `#else`")
                .related(start, "in this conditional")),
            _ if was_taken => Ok(false),
            "else" => Ok(true),
            "if" | "elif" => self.evaluate(condition, head).map(|value| value != 0),
            _ => self
                .lone_name(condition, head)
                .map(|tested| self.is_defined(tested) == (name == "ifdef")),
        };
        // After an error, no later group is read either.
        if let Some(conditional) = self.conditionals.last_mut() {
            conditional.is_taken |= !matches!(holds, Ok(false));
        }
        if !matches!(holds, Ok(true)) {
            self.skip_group();
        }
        holds.map(drop)
    }

    pub(super) fn is_defined(&mut self, name: Token) -> bool {
        !matches!(self.meaning(name.symbol), Meaning::Nothing)
    }

    fn skip_group(&mut self) {
        let (tokens, mut depth) = (self.file().tokens.clone(), 0);
        loop {
            match &tokens[self.file().position..] {
                [Token { kind: Kind::End, .. }] => return,
                [Token { kind: Kind::Hash, .. }, word @ Token { starts_line: false, .. }, ..] => {
                    match word.text(self.names) {
                        "if" | "ifdef" | "ifndef" => depth += 1,
                        "elif" | "else" | "endif" if depth == 0 => return,
                        "endif" => depth -= 1,
                        _ => {}
                    }
                }
                _ => {}
            }
            self.take_line();
        }
    }

    fn include(&mut self, tokens: &[Token], head: Span) -> Fallible<()> {
        let (source, span) = self.included(tokens, head)?;
        self.enter(source, span)
    }

    /// The file that these tokens name, and where they do.
    pub(super) fn included(&mut self, tokens: &[Token], head: Span) -> Fallible<(usize, Span)> {
        let expanded;
        let tokens = match tokens.first() {
            Some(Token { kind: Kind::Name, .. }) => {
                expanded = self.expand_all(tokens, head)?;
                &expanded
            }
            _ => tokens,
        };
        let (written, span, beside) = match tokens {
            [path @ Token { kind: Kind::String, .. }, ..] => {
                let quoted = path.text(self.names);
                (quoted[1..quoted.len() - 1].to_owned(), path.span, Some(self.file().source))
            }
            [
                open @ Token { kind: Kind::Less, .. },
                inside @ ..,
                close @ Token { kind: Kind::Greater, .. },
            ] => {
                let spelled = |token: &Token| {
                    [if token.follows_space { " " } else { "" }, token.text(self.names)].concat()
                };
                (inside.iter().map(spelled).collect(), open.span.to(close.span), None)
            }
            _ => {
                return Err(expected(
                    "a path in quotes or angle brackets",
                    tokens,
                    head,
                    self.names,
                ));
            }
        };
        // Shaders written on Windows have backslashes, and must build everywhere.
        let written = written.replace('\\', "/");
        Ok((self.files.find(&written, &written, beside, span)?, span))
    }

    /// `#line` sets `__LINE__` and `__FILE__`. Diagnostics still point at the text that is really there.
    fn line(&mut self, tokens: &[Token], whole: Span) -> Fallible<()> {
        let mut tokens = self.expand_all(tokens, whole)?;
        tokens.retain(|token| !token.is(Kind::String));
        let (line, rest) = self.evaluate_prefix(&tokens, whole)?;
        let last = Span { start: whole.end, end: whole.end };
        self.file().line_shift = (line as i32 as i64) - self.line_of(last) - 1;
        if !rest.is_empty() {
            self.file().number = self.evaluate_prefix(rest, whole)?.0;
        }
        Ok(())
    }
}

fn is_same(old: &Macro, new: &Macro) -> bool {
    let same = |(a, b): (&Token, &Token)| a.kind == b.kind && a.symbol == b.symbol;
    old.parameters == new.parameters
        && old.body.len() == new.body.len()
        && old.body.iter().zip(&new.body).all(same)
}

/// The error for a directive whose remaining `tokens` do not start with what is `wanted`.
pub fn expected(wanted: &str, tokens: &[Token], head: Span, names: &Interner) -> Box<Diagnostic> {
    match tokens.first().filter(|token| !token.is(Kind::End)) {
        Some(found) => {
            error!(Directive, found.span, "expected {wanted}, found {}", found.describe(names))
        }
        None => error!(Directive, head, "expected {wanted} before the end of this line"),
    }
}
