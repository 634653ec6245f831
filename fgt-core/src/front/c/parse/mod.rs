//! Preprocessed tokens to the syntax tree, by recursive descent.
//!
//! After an error it skips to the end of the statement or declaration, so one run finds them all.

mod attribute;
mod declaration;
mod expression;
#[cfg(feature = "hlsl")]
mod hlsl;
mod precision;
mod resize;
mod statement;
mod word;

use std::cell::Cell;

use super::token::{Kind, Token};
use crate::base::diagnostic::{Diagnostic, Fallible, Report};
use crate::base::intern::Interner;
use crate::base::limit;
use crate::base::source::{SourceMap, Span};
use crate::error;
use crate::sema::ast::{Argument, Expr, Name};
use crate::sema::c::ast::External;
#[cfg(feature = "hlsl")]
pub use hlsl::parse_hlsl;
use word::Keyword;

pub struct Parser<'a> {
    /// The last is an `End`, which is never passed.
    tokens: &'a [Token],
    at: usize,
    exprs: &'a mut Vec<Expr>,
    /// The height of each expression.
    heights: Vec<u16>,
    /// The arguments of the open calls, so that each list is allocated once.
    arguments: Vec<Argument>,
    names: &'a mut Interner,
    sources: &'a SourceMap,
    /// All of the file that was last looked up, which the next span is likely to be in.
    recent_file: Cell<Span>,
    report: &'a mut Report,
    /// By `Symbol`, once it has been asked for.
    keywords: Vec<Option<Keyword>>,
    depth: usize,
    /// Whether an error has made it pointless to go on.
    has_given_up: bool,
    function: statement::OpenFunction,
    precisions: precision::Defaults,
    /// What was met inside the external being read, and stands before it: prototypes and attributes.
    hoisted: Vec<External>,
    /// Whether some variable has been declared with `[]` and no value.
    has_open_array: bool,
    #[cfg(feature = "hlsl")]
    hlsl: hlsl::State,
}

/// Reads a whole unit. Its expressions are added to `exprs`.
#[cfg_attr(not(feature = "glsl"), allow(dead_code, reason = "only GLSL has this"))]
pub fn parse(
    tokens: &[Token],
    exprs: &mut Vec<Expr>,
    names: &mut Interner,
    sources: &SourceMap,
    report: &mut Report,
) -> Vec<External> {
    let mut parser = Parser::new(tokens, exprs, names, sources, report);
    let mut externals = Vec::with_capacity(8);
    while !parser.is(Kind::End) {
        let start = parser.at;
        match parser.external() {
            Ok(external) => {
                if !parser.hoisted.is_empty() {
                    externals.append(&mut parser.hoisted);
                }
                if let Some(external) = external {
                    externals.push(external);
                }
            }
            Err(error) => {
                parser.recover(error, start);
                parser.eat(Kind::CloseBrace);
            }
        }
    }
    if parser.has_open_array {
        parser.resize_globals(&mut externals);
    }
    externals
}

impl<'a> Parser<'a> {
    fn new(
        tokens: &'a [Token],
        exprs: &'a mut Vec<Expr>,
        names: &'a mut Interner,
        sources: &'a SourceMap,
        report: &'a mut Report,
    ) -> Self {
        exprs.reserve(tokens.len() / 2);
        let (mut heights, keywords) =
            (Vec::with_capacity(exprs.capacity()), vec![None; names.count()]);
        heights.resize(exprs.len(), 0);
        let function = statement::OpenFunction::default();
        Parser {
            tokens,
            at: 0,
            exprs,
            heights,
            arguments: Vec::with_capacity(16),
            names,
            sources,
            recent_file: Cell::new(Span::NONE),
            report,
            keywords,
            depth: 0,
            has_given_up: false,
            hoisted: Vec::new(),
            has_open_array: false,
            precisions: precision::Defaults::default(),
            function,
            #[cfg(feature = "hlsl")]
            hlsl: hlsl::State::default(),
        }
    }

    #[inline(always)]
    fn peek(&self) -> &Token {
        &self.tokens[self.at]
    }

    #[inline(always)]
    fn is_glsl(&self) -> bool {
        #[cfg(feature = "hlsl")]
        if self.hlsl.is_on {
            return false;
        }
        true
    }

    /// The token `ahead` places on, or the `End`.
    #[inline(always)]
    fn look(&self, ahead: usize) -> &Token {
        let at = self.at + ahead;
        &self.tokens[if at < self.tokens.len() { at } else { self.tokens.len() - 1 }]
    }

    #[inline(always)]
    fn is(&self, kind: Kind) -> bool {
        self.tokens[self.at].kind as u8 == kind as u8
    }

    #[inline(always)]
    fn eat(&mut self, kind: Kind) -> bool {
        if !self.is(kind) {
            return false;
        }
        self.at += 1;
        true
    }

    #[inline(always)]
    fn expect(&mut self, kind: Kind) -> Fallible<()> {
        if self.eat(kind) { Ok(()) } else { Err(self.missing(kind)) }
    }

    /// Passes the `(` of parameters or arguments, and a `void` that stands for none.
    #[inline(always)]
    fn open_list(&mut self) -> Fallible<()> {
        self.expect(Kind::OpenParen)?;
        if self.look(1).is(Kind::CloseParen) && self.peek().text(self.names) == "void" {
            self.at += 1;
        }
        Ok(())
    }

    #[inline(always)]
    fn name(&mut self, wanted: &str) -> Fallible<Name> {
        let &Token { kind: Kind::Name, symbol, span, .. } = self.peek() else {
            return Err(self.expected(wanted));
        };
        if self.keyword().is_reserved() {
            return Err(self.expected_name(wanted));
        }
        self.at += 1;
        Ok(Name { symbol, span })
    }

    /// From `first` to the last token read. Macros and includes can put those out of order or in two
    /// files, and then it is `first` alone.
    #[inline(always)]
    fn since(&self, first: Span) -> Span {
        let last = self.tokens[self.at - 1].span;
        let file = self.recent_file.get();
        let is_near = last.end >= first.end
            && (file.start <= first.start && last.end <= file.end || self.is_one_file(first, last));
        if is_near { first.to(last) } else { first }
    }

    fn is_one_file(&self, first: Span, last: Span) -> bool {
        let Some(file) = self.sources.file(first) else { return false };
        let whole = Span { start: file.start(), end: file.start() + file.text().len() as u32 };
        self.recent_file.set(whole);
        whole.start <= last.start && last.end <= whole.end
    }

    /// Counts a level of nesting, which `self.depth -= 1` ends. An error leaves that to `recover`.
    #[inline(always)]
    fn nest(&mut self) -> Fallible<()> {
        self.depth += 1;
        if self.depth <= limit::NESTING { Ok(()) } else { Err(self.too_deep(limit::NESTING)) }
    }

    fn too_deep(&self, most: usize) -> Box<Diagnostic> {
        error!(NestingTooDeep, self.peek().span, "this is nested more than {most} deep")
    }

    fn expected(&self, wanted: &str) -> Box<Diagnostic> {
        let found = self.peek();
        match found.kind {
            Kind::Stray if found.text(self.names).starts_with('"') => {
                error!(InvalidToken, found.span, "this string never ends")
            }
            Kind::Stray => error!(
                InvalidToken,
                found.span,
                "{} cannot stand outside a comment",
                found.describe(self.names)
            ),
            _ => error!(
                Syntax,
                found.span,
                "expected {wanted}, found {}",
                found.describe(self.names)
            )
            .label(&format!("expected {wanted}")),
        }
    }

    fn expected_name(&self, wanted: &str) -> Box<Diagnostic> {
        self.expected(wanted).label("this is a keyword")
    }

    fn missing(&self, kind: Kind) -> Box<Diagnostic> {
        let mut error = self.expected(&format!("`{}`", kind.text()));
        if self.at > 0 && self.peek().starts_line && error.code == crate::Code::Syntax {
            let end = self.tokens[self.at - 1].span.end;
            let (found, gap) = (
                std::mem::replace(&mut error.primary.span, Span { start: end, end }),
                Span { start: end, end },
            );
            error = error.related(found, "before this").suggest("add it", gap, kind.text());
        }
        error
    }

    /// Reports an error in the statement or declaration that began at `start`, and moves past that.
    fn recover(&mut self, error: Box<Diagnostic>, start: usize) {
        let is_last = error.code == crate::Code::NestingTooDeep
            || self.is(Kind::End)
            || self.report.is_full();
        let (failed_at, is_at_gap) =
            (self.at, error.suggestion.as_ref().is_some_and(|fix| fix.replacement == ";"));
        if !self.has_given_up {
            self.report.add(error);
        }
        self.has_given_up |= is_last;
        self.at = if is_last { self.tokens.len() - 1 } else { start };
        let (mut braces, mut parentheses) = (0usize, 0usize);
        loop {
            let is_past = self.at >= failed_at && self.at > start;
            match self.peek().kind {
                Kind::End => return,
                _ if is_past && is_at_gap && braces == 0 && parentheses == 0 => return,
                Kind::CloseBrace if braces == 0 => return,
                Kind::OpenBrace => braces += 1,
                Kind::CloseBrace => braces -= 1,
                Kind::OpenParen => parentheses += 1,
                Kind::CloseParen => parentheses = parentheses.saturating_sub(1),
                _ => {}
            }
            self.at += 1;
            let ends = match self.tokens[self.at - 1].kind {
                Kind::Semicolon => parentheses == 0 || self.peek().starts_line,
                Kind::CloseBrace => {
                    self.peek().starts_line && !matches!(self.keyword(), Keyword::Else)
                }
                _ => false,
            };
            if ends && braces == 0 && self.at > failed_at {
                return;
            }
        }
    }
}
