//! Macro expansion, by C's rules.

use std::rc::Rc;

use super::{Macro, Meaning, Preprocessor};
use crate::base::diagnostic::Fallible;
use crate::base::intern::Symbol;
use crate::base::limit;
use crate::base::source::Span;
use crate::error;
use crate::front::c::lexer::lex;
use crate::front::c::token::{Kind, Token};

impl Preprocessor<'_, '_> {
    /// The next token, with no macro expanded.
    #[inline(always)]
    fn next_raw(&mut self) -> Fallible<Token> {
        self.end_expansions();
        match self.pending.pop() {
            Some(token) => Ok(token),
            None => self.next_in_file(),
        }
    }

    /// Lets the macros whose tokens are used up be expanded again.
    #[inline(always)]
    pub(super) fn end_expansions(&mut self) {
        while let [.., (definition, below)] = self.active.as_slice()
            && *below >= self.pending.len()
        {
            definition.is_active.set(false);
            self.active.pop();
        }
    }

    /// Has `tokens` read next, with the span of the macro's use if they are a body.
    fn put_back(&mut self, mut tokens: &[Token], used: Option<Span>) {
        while let [before @ .., token] = tokens {
            let span = if let Some(span) = used { span } else { token.span };
            self.pending.push(Token { span, ..*token });
            tokens = before;
        }
    }

    pub(super) fn next_expanded(&mut self) -> Fallible<Token> {
        loop {
            let mut token = self.next_raw()?;
            if !token.is(Kind::Name) || token.is_inert {
                return Ok(token);
            }
            let value = match self.meaning(token.symbol) {
                Meaning::Unknown | Meaning::Nothing | Meaning::Pragma | Meaning::HasInclude => {
                    return Ok(token);
                }
                Meaning::Macro(definition) if definition.is_active.get() => {
                    token.is_inert = true;
                    return Ok(token);
                }
                Meaning::Macro(definition) => {
                    let definition = definition.clone();
                    if self.expand(token, definition)? {
                        continue;
                    }
                    return Ok(token);
                }
                Meaning::Predefined(value) => *value as i64,
                #[cfg(feature = "hlsl")]
                Meaning::Counter(next) => std::mem::replace(next, *next + 1),
                Meaning::File => self.open.last().map_or(0, |file| file.number),
                Meaning::Line => {
                    self.line_of(token.span) + self.open.last().map_or(0, |file| file.line_shift)
                }
            };
            return Ok(self.made(Kind::Number, &value.max(0).to_string(), token.span));
        }
    }

    pub(super) fn line_of(&self, span: Span) -> i64 {
        self.files.sources.file(span).map_or(0, |file| file.line_number(span.start).into())
    }

    pub(super) fn made(&mut self, kind: Kind, text: &str, span: Span) -> Token {
        let symbol = self.names.intern(text);
        self.meet_new_symbols();
        Token::new(kind, symbol, span)
    }

    /// Begins to read a macro's body in place of its use. Says no if it needs arguments and has none.
    fn expand(&mut self, name: Token, definition: Rc<Macro>) -> Fallible<bool> {
        let (mut span, mut arguments) = (name.span, Vec::new());
        if let Some(parameters) = &definition.parameters {
            let next = self.next_raw()?;
            if !next.is(Kind::OpenParen) {
                self.pending.push(next);
                return Ok(false);
            }
            let close = self.arguments(name, &definition, parameters.len(), &mut arguments)?;
            if close.end > span.end
                && self.files.sources.file_index(close) == self.files.sources.file_index(span)
            {
                span.end = close.end;
            }
        }
        if !matches!(self.macro_uses.as_slice(), [.., (last, _)] if last.start <= span.start && span.end <= last.end)
        {
            let whole = match definition.body.as_slice() {
                [.., last] => definition.name.to(last.span),
                [] => definition.name,
            };
            self.macro_uses.push((span, whole));
        }
        let below = self.pending.len();
        if definition.is_plain {
            // As in `substitute`, each token is read and made.
            self.spend(2 * definition.body.len(), span)?;
            self.put_back(&definition.body, Some(span));
        } else {
            let tokens = self.substitute(&definition, &arguments, span)?;
            self.put_back(&tokens, None);
        }
        if let [.., first] = self.pending.split_at_mut(below).1 {
            first.follows_space = name.follows_space;
        }
        definition.is_active.set(true);
        self.active.push((definition, below));
        Ok(true)
    }

    /// Reads the arguments after the `(`, and returns the place of the `)`.
    fn arguments(
        &mut self,
        name: Token,
        definition: &Macro,
        count: usize,
        arguments: &mut Vec<Vec<Token>>,
    ) -> Fallible<Span> {
        let (mut argument, mut depth) = (Vec::new(), 0usize);
        let close = loop {
            let mut token = self.next_raw()?;
            self.spend(1, name.span)?;
            match token.kind {
                Kind::End => {
                    return Err(error!(
                        UnbalancedBracket,
                        name.span, "the arguments of this macro are never closed"
                    ));
                }
                Kind::CloseParen if depth == 0 => break token.span,
                Kind::Comma
                    if depth == 0 && !(definition.is_variadic && arguments.len() + 1 == count) =>
                {
                    arguments.push(std::mem::take(&mut argument));
                    continue;
                }
                Kind::OpenParen => depth += 1,
                Kind::CloseParen => depth -= 1,
                Kind::Name => {
                    token.is_inert |= matches!(self.meaning(token.symbol), Meaning::Macro(it) if it.is_active.get())
                }
                _ => {}
            }
            argument.push(token);
        };
        if count > 0 || !arguments.is_empty() || !argument.is_empty() {
            arguments.push(argument);
        }
        if definition.is_variadic && arguments.len() + 1 == count {
            arguments.push(Vec::new());
        }
        if arguments.len() != count {
            let (text, noun) =
                (self.names.text(name.symbol), if count == 1 { "argument" } else { "arguments" });
            return Err(error!(
                Directive,
                name.span,
                "the macro `{text}` takes {count} {noun}, not {}",
                arguments.len()
            )
            .related(definition.name, "defined here"));
        }
        Ok(close)
    }

    /// A macro's body with its parameters replaced, and `#` and `##` applied.
    fn substitute(
        &mut self,
        definition: &Macro,
        arguments: &[Vec<Token>],
        span: Span,
    ) -> Fallible<Vec<Token>> {
        let (body, parameters) =
            (definition.body.as_slice(), definition.parameters.as_deref().unwrap_or(&[]));
        let parameter_at = |at: usize| {
            let token =
                body.get(at).filter(|token| token.is(Kind::Name) && !parameters.is_empty())?;
            parameters.iter().position(|&parameter| parameter == token.symbol)
        };
        let mut expanded: Vec<Option<Vec<Token>>> = vec![None; arguments.len()];
        let mut output: Vec<Token> = Vec::with_capacity(body.len());
        // Where the left operand of a `##` starts. It may be empty, and then nothing is pasted.
        let (mut at, mut operand_start, mut is_pasting) = (0, 0, false);
        while at < body.len() {
            let (token, start) = (Token { span, ..body[at] }, output.len());
            at += 1;
            match (token.kind, parameter_at(at - 1)) {
                // In `, ## __VA_ARGS__` nothing is pasted, and the comma goes if there are no arguments.
                (Kind::HashHash, _)
                    if definition.is_variadic
                        && body[at - 2].is(Kind::Comma)
                        && parameter_at(at) == Some(parameters.len() - 1) =>
                {
                    if arguments[parameters.len() - 1].is_empty() {
                        output.pop();
                    }
                    continue;
                }
                (Kind::HashHash, _) => {
                    is_pasting = true;
                    continue;
                }
                (Kind::Hash, _) if let Some(position) = parameter_at(at) => {
                    at += 1;
                    output.push(self.stringify(&arguments[position], span)?);
                }
                (_, Some(position))
                    if is_pasting || body.get(at).is_some_and(|next| next.is(Kind::HashHash)) =>
                {
                    output.extend_from_slice(&arguments[position]);
                }
                (_, Some(position)) => match &mut expanded[position] {
                    Some(tokens) => output.extend_from_slice(tokens),
                    slot => output.extend_from_slice(
                        slot.insert(self.expand_all(&arguments[position], span)?),
                    ),
                },
                (_, None) => output.push(token),
            }
            self.spend(1 + output.len() - start, span)?;
            if !std::mem::take(&mut is_pasting) {
                operand_start = start;
            } else if operand_start < start && start < output.len() {
                let right = output.remove(start);
                output[start - 1] = self.paste(output[start - 1], right, span)?;
            }
        }
        Ok(output)
    }

    /// `tokens` with every macro expanded, as if nothing followed them.
    pub(super) fn expand_all(&mut self, tokens: &[Token], span: Span) -> Fallible<Vec<Token>> {
        if self.argument_depth == limit::MACRO_DEPTH {
            return Err(error!(
                NestingTooDeep,
                span,
                "macros are nested in one another's arguments more than {} deep",
                limit::MACRO_DEPTH
            ));
        }
        let (below, mut output) = (self.pending.len(), Vec::<Token>::with_capacity(tokens.len()));
        let end = Token::new(Kind::End, Symbol(0), span);
        self.pending.push(end);
        self.put_back(tokens, None);
        self.argument_depth += 1;
        let result = loop {
            // The name that a macro's `defined` asks about is not expanded.
            let is_tested = self.is_in_condition
                && matches!(&output[..], [.., word, Token { kind: Kind::OpenParen, .. }] | [.., word] if word.text(self.names) == "defined");
            match if is_tested { self.next_raw() } else { self.next_expanded() } {
                Ok(Token { kind: Kind::End, .. }) => break Ok(output),
                Ok(token) => output.push(token),
                Err(error) => break Err(error),
            }
        };
        self.argument_depth -= 1;
        if result.is_err() {
            // The macros that were active before stay so.
            self.pending.resize(below + 1, end);
            self.end_expansions();
            self.pending.pop();
        }
        result
    }

    fn paste(&mut self, left: Token, right: Token, span: Span) -> Fallible<Token> {
        let text = [left.text(self.names), right.text(self.names)].concat();
        // Long names cost as many tokens would, or pasting could double them without end.
        self.spend(text.len(), span)?;
        let tokens = lex(&text, 1, self.names).unwrap_or_default();
        self.meet_new_symbols();
        match tokens[..] {
            [token, _end] => {
                Ok(Token { span, starts_line: false, follows_space: left.follows_space, ..token })
            }
            _ => Err(error!(Directive, span, "`##` gives `{text}`, which is not one token")),
        }
    }

    fn stringify(&mut self, tokens: &[Token], span: Span) -> Fallible<Token> {
        let mut text = String::new();
        for token in tokens {
            if token.follows_space && !text.is_empty() {
                text.push(' ');
            }
            self.spend(token.text(self.names).len(), span)?;
            text += &token.text(self.names).replace('\\', "\\\\").replace('"', "\\\"");
        }
        Ok(self.made(Kind::String, &format!("\"{text}\""), span))
    }
}
