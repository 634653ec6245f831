//! Hashing for interners. The standard `HashMap` costs about a microsecond a look-up at
//! opt-level 0, where macros and build scripts run; this index costs a tenth of that.

/// Mixes one word into a running hash.
#[inline(always)]
pub const fn mix(hash: u64, word: u64) -> u64 {
    // The multiplication is done wide to keep overflow checks and calls out of debug builds.
    let product = (hash ^ word) as u128 * 0x9E37_79B9_7F4A_7C15;
    product as u64 ^ (product >> 64) as u64
}

/// Hashes a name. It is `const` so that tables of names are built by rustc, not at start-up.
pub const fn hash_bytes(mut bytes: &[u8]) -> u64 {
    let mut hash = 0x243F_6A88_85A3_08D3;
    while let [a, b, c, d, rest @ ..] = bytes {
        hash = mix(hash, *a as u64 | (*b as u64) << 8 | (*c as u64) << 16 | (*d as u64) << 24);
        bytes = rest;
    }
    while let [byte, rest @ ..] = bytes {
        hash = mix(hash, *byte as u64);
        bytes = rest;
    }
    hash
}

/// An index with fewer slots grows early and fast to save time, and any other late and slowly to
/// save memory.
const LARGE: usize = 8192;

/// Finds positions in a vector that its owner keeps, by hash. Open addressing.
#[derive(Clone, Default)]
pub struct HashIndex {
    /// The low half of the hash, and the position plus one; zero marks a free slot.
    slots: Box<[(u32, u32)]>,
    len: usize,
}

impl HashIndex {
    /// An empty one that need not grow for `count` positions.
    #[cfg(feature = "ir-extensions")]
    pub fn with_room(count: usize) -> HashIndex {
        HashIndex { slots: vec![(0, 0); (2 * count).next_power_of_two()].into(), len: 0 }
    }

    /// The first position inserted with `hash` for which `matches` holds.
    #[inline]
    pub fn find(&self, hash: u64, mut matches: impl FnMut(u32) -> bool) -> Option<u32> {
        let slots = &*self.slots;
        if self.len == 0 {
            return None;
        }
        let mask = slots.len() - 1;
        let mut at = hash as usize & mask;
        loop {
            let (stored_hash, entry) = slots[at];
            if entry == 0 {
                return None;
            }
            if stored_hash == hash as u32 && matches(entry - 1) {
                return Some(entry - 1);
            }
            at = (at + 1) & mask;
        }
    }

    pub fn insert(&mut self, hash: u64, position: u32) {
        let slots = self.slots.len();
        if self.len * 2 >= slots && (slots < LARGE || self.len * 3 >= slots * 2) {
            self.grow();
        }
        self.len += 1;
        place(&mut self.slots, (hash as u32, position + 1));
    }

    fn grow(&mut self) {
        let factor = if self.slots.len() < LARGE { 4 } else { 2 };
        let larger = vec![(0, 0); (self.slots.len() * factor).max(32)].into_boxed_slice();
        let old = std::mem::replace(&mut self.slots, larger);
        let mut rest = &*old;
        while let [slot, after @ ..] = rest {
            if slot.1 != 0 {
                place(&mut self.slots, *slot);
            }
            rest = after;
        }
    }
}

#[inline(always)]
fn place(slots: &mut [(u32, u32)], slot: (u32, u32)) {
    let mask = slots.len() - 1;
    let mut at = slot.0 as usize & mask;
    while slots[at].1 != 0 {
        at = (at + 1) & mask;
    }
    slots[at] = slot;
}

/// A map from numbers to numbers.  Each instance of a standard map would slow every cold build.
#[cfg(feature = "c-family")]
#[derive(Default)]
pub struct NumberMap {
    pairs: Vec<(u32, Option<u32>)>,
    index: HashIndex,
}

#[cfg(feature = "c-family")]
impl NumberMap {
    pub fn entry(&mut self, key: u32) -> &mut Option<u32> {
        let hash = mix(3, key as u64);
        if let Some(at) = self.index.find(hash, |at| self.pairs[at as usize].0 == key) {
            return &mut self.pairs[at as usize].1;
        }
        self.index.insert(hash, self.pairs.len() as u32);
        &mut self.pairs.push_mut((key, None)).1
    }
}

/// A set of names that rustc hashes, for the static tables. `SLOTS` is a power of two, at least
/// twice the number of names.
pub struct NameIndex<const SLOTS: usize>([u16; SLOTS]);

impl<const SLOTS: usize> NameIndex<SLOTS> {
    pub const EMPTY: Self = Self([0; SLOTS]);

    pub const fn insert(&mut self, name: &str, row: usize) {
        self.insert_hashed(hash_bytes(name.as_bytes()), row);
    }

    pub const fn insert_hashed(&mut self, hash: u64, row: usize) {
        assert!(row < SLOTS / 2, "the index needs more slots");
        let mut at = hash as usize % SLOTS;
        while self.0[at] != 0 {
            at = (at + 1) % SLOTS;
        }
        self.0[at] = row as u16 + 1;
    }

    /// The first row inserted with `name`, given the name of each row.
    pub fn find(&self, name: &str, name_of: fn(usize) -> &'static str) -> Option<usize> {
        self.find_hashed(hash_bytes(name.as_bytes()), &|row| name_of(row) == name)
    }

    /// The first row inserted with `hash` that `is_it`.
    pub fn find_hashed(&self, hash: u64, is_it: &dyn Fn(usize) -> bool) -> Option<usize> {
        let mut at = hash as usize % SLOTS;
        while self.0[at] != 0 {
            let row = self.0[at] as usize - 1;
            if is_it(row) {
                return Some(row);
            }
            at = (at + 1) % SLOTS;
        }
        None
    }
}
