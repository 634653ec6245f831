//! Names as small integers, so that comparing and looking them up needs no hashing.

use super::hash::{HashIndex, hash_bytes};

/// A name in an [`Interner`]. Symbols count up from 0, so they index plain vectors.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Symbol(pub u32);

/// A set of texts that numbers them as they come. At opt-level 0 it is several times quicker than a
/// `HashSet`, and it costs no further build time.
#[derive(Clone, Default)]
pub struct Interner {
    /// All the texts, one after another, and where each starts and ends.
    text: String,
    places: Vec<(u32, u32)>,
    index: HashIndex,
}

impl Interner {
    /// An empty one with room for `count` names of a usual length.
    #[cfg(feature = "ir-extensions")]
    pub(crate) fn with_room(count: usize) -> Interner {
        let (text, places) = (String::with_capacity(12 * count), Vec::with_capacity(count));
        Interner { text, places, index: HashIndex::with_room(count) }
    }

    /// The symbol of `name`, which is added if it is new.
    pub fn intern(&mut self, name: &str) -> Symbol {
        let hash = hash_bytes(name.as_bytes());
        if let Some(known) = self.find_hashed(name, hash) {
            return known;
        }
        let (position, start) = (self.places.len() as u32, self.text.len() as u32);
        self.text.push_str(name);
        self.places.push((start, self.text.len() as u32));
        self.index.insert(hash, position);
        Symbol(position)
    }

    /// Adds `name`, and tells whether it is new.
    pub fn insert(&mut self, name: &str) -> bool {
        let count = self.places.len();
        self.intern(name).0 as usize == count
    }

    /// The symbol of `name`, if it has one.
    pub fn find(&self, name: &str) -> Option<Symbol> {
        self.find_hashed(name, hash_bytes(name.as_bytes()))
    }

    #[inline(always)]
    fn find_hashed(&self, name: &str, hash: u64) -> Option<Symbol> {
        let (text, places) = (self.text.as_bytes(), self.places.as_slice());
        // As bytes, since slicing a `str` checks both ends.
        let is_it = |at: u32| {
            let (start, end) = places[at as usize];
            text[start as usize..end as usize] == *name.as_bytes()
        };
        Some(Symbol(self.index.find(hash, is_it)?))
    }

    /// The text of a symbol.
    #[inline(always)]
    pub fn text(&self, symbol: Symbol) -> &str {
        let (start, end) = self.places.as_slice()[symbol.0 as usize];
        &self.text.as_str()[start as usize..end as usize]
    }

    /// How many symbols there are.
    pub fn count(&self) -> usize {
        self.places.len()
    }
}
