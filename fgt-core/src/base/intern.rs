//! Names as small integers, so that comparing and looking them up needs no hashing.

use super::hash::{HashIndex, hash_bytes};

/// A name in an [`Interner`]. Symbols count up from 0, so they index plain vectors.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Symbol(pub u32);

/// A set of texts that numbers them as they come. At opt-level 0 it is several times quicker than a
/// `HashSet`, and it costs no further build time.
#[derive(Clone, Default)]
pub struct Interner {
    names: Vec<Box<str>>,
    index: HashIndex,
}

impl Interner {
    /// The symbol of `name`, which is added if it is new.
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

    /// Adds `name`, and tells whether it is new.
    pub fn insert(&mut self, name: &str) -> bool {
        let count = self.names.len();
        self.intern(name).0 as usize == count
    }

    /// The symbol of `name`, if it has one.
    pub fn find(&self, name: &str) -> Option<Symbol> {
        self.find_hashed(name, hash_bytes(name.as_bytes()))
    }

    #[inline(always)]
    fn find_hashed(&self, name: &str, hash: u64) -> Option<Symbol> {
        let names = self.names.as_slice();
        Some(Symbol(self.index.find(hash, |at| &*names[at as usize] == name)?))
    }

    /// The text of a symbol.
    #[inline(always)]
    pub fn text(&self, symbol: Symbol) -> &str {
        &self.names.as_slice()[symbol.0 as usize]
    }

    /// How many symbols there are.
    pub fn count(&self) -> usize {
        self.names.len()
    }
}
