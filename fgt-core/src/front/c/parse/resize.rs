//! An array declared with `[]` may be declared again in its scope, with a length.

use super::Parser;
use crate::base::hash::NumberMap;
use crate::sema::ast::{Statement, StatementKind};
use crate::sema::c::ast::{CStatement, Declaration, Declarator, Dimension, External};

impl Parser<'_> {
    pub(super) fn resize_globals(&self, externals: &mut [External]) {
        let mut declarations = Vec::new();
        for external in externals {
            if let External::Declaration(declaration) = external {
                declarations.push(declaration);
            }
        }
        self.resize(declarations);
    }

    pub(super) fn resize_locals(&self, statements: &mut [Statement]) {
        let mut declarations = Vec::new();
        for statement in statements {
            if let StatementKind::C(inner) = &mut statement.kind
                && let CStatement::Declaration(declaration) = &mut **inner
            {
                declarations.push(declaration);
            }
        }
        self.resize(declarations);
    }

    /// Moves each such length to the first declaration, and drops the second.
    fn resize(&self, mut declarations: Vec<&mut Declaration>) {
        // By name: the declaration that left an array open, and the position in it.
        let (mut open, mut positions) = (NumberMap::default(), NumberMap::default());
        for at in 0..declarations.len() {
            for declarator in std::mem::take(&mut declarations[at].declarators) {
                let symbol = declarator.name.symbol;
                if is_open(&declarator) && !self.names.text(symbol).starts_with("gl_") {
                    *open.entry(symbol.0) = Some(at as u32);
                    *positions.entry(symbol.0) = Some(declarations[at].declarators.len() as u32);
                } else if let Some(first) = open.entry(symbol.0).take()
                    && let Some(position) = *positions.entry(symbol.0)
                    && let (first, position) = (first as usize, position as usize)
                    && declarator.value.is_none()
                    && declarations[first].ty.name.symbol == declarations[at].ty.name.symbol
                    && declarations[first].qualifiers.words == declarations[at].qualifiers.words
                    && let dimensions = &mut declarations[first].declarators[position].dimensions
                    && dimensions.len() == declarator.dimensions.len()
                {
                    *dimensions = declarator.dimensions;
                    continue;
                }
                declarations[at].declarators.push(declarator);
            }
        }
    }
}

/// Whether it declares an array whose length is yet to be settled.
#[inline(always)]
pub fn is_open(declarator: &Declarator) -> bool {
    matches!(
        (declarator.dimensions.as_slice(), declarator.value),
        ([Dimension { length: None, .. }, ..], None)
    )
}
