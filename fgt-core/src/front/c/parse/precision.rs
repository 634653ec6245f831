//! Default precisions. They follow the scopes of the text, so the parser writes them into each
//! declaration that has none of its own.

use super::{Keyword, Parser};
use crate::base::diagnostic::Fallible;
use crate::base::intern::Symbol;
use crate::error;
use crate::front::c::token::Kind;
use crate::sema::c::ast::{Qualifiers, TypeSpec, Word};

const FLOAT: usize = 0;
const INT: usize = 1;

#[derive(Default)]
pub struct Defaults {
    /// Whether 16 bits are enough: for `FLOAT`, for `INT`, then for each other type by its symbol.
    is_relaxed: Vec<bool>,
    /// Each entry that a statement has changed, and what it was.
    changes: Vec<(usize, bool)>,
}

impl Defaults {
    #[inline(always)]
    pub fn mark(&self) -> usize {
        self.changes.len()
    }

    /// Ends the scope that began at `mark`.
    #[inline(always)]
    pub fn undo(&mut self, mark: usize) {
        while self.changes.len() > mark
            && let Some((class, before)) = self.changes.pop()
        {
            self.is_relaxed[class] = before;
        }
    }
}

impl Parser<'_> {
    /// Reads `precision mediump float;` if that comes next.
    pub(super) fn precision(&mut self) -> Fallible<bool> {
        let Keyword::Precision = self.keyword() else { return Ok(false) };
        self.at += 1;
        let Keyword::Qualifier(
            word @ (Word::LowPrecision | Word::MediumPrecision | Word::HighPrecision),
        ) = self.keyword()
        else {
            return Err(self.expected("`lowp`, `mediump` or `highp`"));
        };
        self.at += 1;
        let name = self.name("a type")?;
        let (text, class) = (self.names.text(name.symbol), self.class(name.symbol));
        let is_opaque = ["sampler", "image", "texture", "subpassInput", "atomic_uint"]
            .iter()
            .any(|stem| text.contains(stem));
        if !is_opaque && text != "float" && text != "int" {
            return Err(error!(InvalidType, name.span, "`{text}` cannot have a default precision")
                .note("`float`, `int`, samplers and images can"));
        }
        let Defaults { is_relaxed, changes } = &mut self.precisions;
        is_relaxed.resize(is_relaxed.len().max(class + 1), false);
        changes
            .push((class, std::mem::replace(&mut is_relaxed[class], word != Word::HighPrecision)));
        self.expect(Kind::Semicolon).map(|()| true)
    }

    #[inline(always)]
    pub(super) fn with_precision(&self, mut qualifiers: Qualifiers, ty: &TypeSpec) -> Qualifiers {
        let is_relaxed = &self.precisions.is_relaxed;
        if !is_relaxed.is_empty()
            && !qualifiers.has(Word::HighPrecision)
            && is_relaxed.get(self.class(ty.name.symbol)) == Some(&true)
        {
            qualifiers.words |= 1 << Word::MediumPrecision as u8;
        }
        qualifiers
    }

    fn class(&self, ty: Symbol) -> usize {
        match self.names.text(ty).as_bytes() {
            b"float" | [b'v', b'e', b'c', _] | [b'm', b'a', b't', b'2'..=b'4', ..] => FLOAT,
            b"int" | b"uint" | [b'i' | b'u', b'v', b'e', b'c', _] => INT,
            _ => ty.0 as usize + 2,
        }
    }
}
