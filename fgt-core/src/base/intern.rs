//! Names as small integers, so that comparing and looking them up needs no hashing.

use super::hash::{HashIndex, hash_bytes};

/// A name in an [`Interner`]. Symbols count up from 0, so they index plain vectors.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Symbol(pub u32);

#[derive(Clone, Default)]
pub struct Interner {
    names: Vec<Box<str>>,
    index: HashIndex,
}

impl Interner {
    pub fn intern(&mut self, name: &str) -> Symbol {
        let hash = hash_bytes(name.as_bytes());
        if let Some(known) = self.find_hashed(name, hash) {
            return known;
        }
        let position = self.names.len() as u32;
        self.names.push(name.into());
        self.index.insert(hash, position);
        Symbol(position)
    }

    pub fn find(&self, name: &str) -> Option<Symbol> {
        self.find_hashed(name, hash_bytes(name.as_bytes()))
    }

    #[inline(always)]
    fn find_hashed(&self, name: &str, hash: u64) -> Option<Symbol> {
        let names = self.names.as_slice();
        Some(Symbol(self.index.find(hash, |at| &*names[at as usize] == name)?))
    }

    #[inline(always)]
    pub fn text(&self, symbol: Symbol) -> &str {
        &self.names.as_slice()[symbol.0 as usize]
    }

    /// How many symbols there are.
    pub fn count(&self) -> usize {
        self.names.len()
    }
}
