//! Runs pest over the tokens, and keeps the place while the tree is read from its pairs.
//!
//! Only a pair that holds no error is read, so the readers trust the grammar and never check it.

use pest::Parser;

use super::generated::{Grammar, Rule};
use super::token::{Literal, Token, Tokens};
use crate::base::diagnostic::Report;
use crate::base::intern::{Interner, Symbol};
use crate::base::source::{SourceFile, Span};
use crate::error;
use crate::sema::ast::{Argument, Expr, Name, Statement};

/// One match of a rule that is not silent.
#[derive(Clone, Copy)]
pub struct Pair {
    pub rule: Rule,
    /// Whether it is an error or holds one.
    pub broken: bool,
    /// Positions of tokens.
    pub start: u32,
    pub end: u32,
    /// The position of the first pair after it that it does not hold.
    pub after: u32,
}

/// The pairs of `rule` over all the tokens, outer before inner, and then one that matches nowhere.
pub fn parse(rule: Rule, tokens: &Tokens, report: &mut Report) -> Option<Vec<Pair>> {
    let letters = &tokens.letters[..tokens.letters.len() - 1];
    let letters = str::from_utf8(letters).expect("letters are ASCII");
    // The grammar matches any tokens, but another crate may have turned on pest's own limits.
    let Ok(parsed) = Grammar::parse(rule, letters) else {
        let span = tokens.list[0].span;
        report.add(error!(InputTooLarge, span, "the parser reached its limit on stack or calls"));
        return None;
    };
    let mut pairs = Vec::new();
    // Until a pair ends, its `after` is the position of the pair that holds it.
    let mut open = u32::MAX;
    let mut broken_below = 0;
    for event in parsed.tokens() {
        let count = pairs.len() as u32;
        match event {
            pest::Token::Start { rule, pos } => {
                let start = pos.pos() as u32;
                pairs.push(Pair { rule, broken: false, start, end: start, after: open });
                open = count;
                if !matches!(rule, Rule::item | Rule::statement | Rule::modifier) {
                    broken_below = count + 1;
                }
            }
            pest::Token::End { pos, .. } => {
                let pair = &mut pairs.as_mut_slice()[open as usize];
                pair.broken = open < broken_below;
                pair.end = pos.pos() as u32;
                (open, pair.after) = (pair.after, count);
            }
        }
    }
    pairs.push(Pair { rule: Rule::file, broken: false, start: u32::MAX, end: 0, after: 0 });
    Some(pairs)
}

pub struct Builder<'a> {
    pub file: &'a SourceFile,
    pub letters: &'a [u8],
    pub tokens: &'a [Token],
    pub literals: &'a [Literal],
    /// Those that have not been passed.
    docs: &'a [Token],
    pub pairs: &'a [Pair],
    /// The next token.
    pub at: usize,
    /// The next pair.
    pub next_pair: usize,
    /// The first token of the latest item or statement.
    pub statement_start: usize,
    /// Whether that stands outside any block.
    pub at_file_level: bool,
    /// Whether it stands in a function.
    pub in_function: bool,
    /// The token at which the latest error was found, while others may still follow from it.
    pub last_error: Option<usize>,
    /// Those of the blocks and calls that are open. Each then gets a list of its exact size.
    pub statements: Vec<Statement>,
    pub arguments: Vec<Argument>,
    pub exprs: &'a mut Vec<Expr>,
    pub names: &'a mut Interner,
    pub report: &'a mut Report,
}

impl<'a> Builder<'a> {
    pub fn new(
        file: &'a SourceFile,
        tokens: &'a Tokens,
        pairs: &'a [Pair],
        exprs: &'a mut Vec<Expr>,
        names: &'a mut Interner,
        report: &'a mut Report,
    ) -> Builder<'a> {
        exprs.reserve(tokens.list.len() * 2 / 3);
        Builder {
            file,
            letters: &tokens.letters,
            tokens: &tokens.list,
            literals: &tokens.literals,
            docs: &tokens.docs,
            pairs,
            at: 0,
            next_pair: 0,
            statement_start: 0,
            at_file_level: true,
            in_function: false,
            last_error: None,
            statements: Vec::new(),
            arguments: Vec::new(),
            exprs,
            names,
            report,
        }
    }

    #[inline(always)]
    pub fn peek(&self) -> u8 {
        self.letters[self.at]
    }

    /// Moves past the next token if it has this letter.
    #[inline(always)]
    pub fn eat(&mut self, letter: u8) -> bool {
        // Not `self.at += found as usize`, which rustc 1.95 miscompiles when it optimises.
        if self.letters[self.at] != letter {
            return false;
        }
        self.at += 1;
        true
    }

    /// Takes a word or a string.
    #[inline(always)]
    pub fn name(&mut self) -> Name {
        let Token { span, value } = self.tokens[self.at];
        self.at += 1;
        Name { symbol: Symbol(value), span }
    }

    /// From the token at `first` to the last one taken.
    #[inline(always)]
    pub fn span_from(&self, first: usize) -> Span {
        Span { start: self.tokens[first].span.start, end: self.tokens[self.at - 1].span.end }
    }

    pub fn text(&self, span: Span) -> &'a str {
        let base = self.file.start();
        &self.file.text()[(span.start - base) as usize..(span.end - base) as usize]
    }

    /// Moves to the start of the next pair, and into it.
    pub fn enter(&mut self) -> Pair {
        let pair = self.pairs[self.next_pair];
        self.next_pair += 1;
        self.at = pair.start as usize;
        pair
    }

    /// Moves past `pair`, whatever was read of it.
    pub fn skip(&mut self, pair: Pair) {
        (self.at, self.next_pair) = (pair.end as usize, pair.after as usize);
    }

    /// The doc comments just before the next token.
    pub fn doc(&mut self) -> Option<Symbol> {
        let mut text: Option<String> = None;
        while let [doc, rest @ ..] = self.docs
            && doc.value as usize <= self.at
        {
            self.docs = rest;
            if doc.value as usize == self.at {
                let line = self.text(doc.span).replace('\r', "");
                text = Some(match text {
                    Some(before) => before + "\n" + &line,
                    None => line,
                });
            }
        }
        match text {
            Some(text) => Some(self.names.intern(&text)),
            None => None,
        }
    }
}
