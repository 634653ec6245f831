//! Hands out the lowest bindings and locations that the source leaves free, in both dialects.

use crate::base::hash::NumberMap;
use crate::base::sort::sort;

/// The numbers in use in one set, or between two stages, and the first number of each name.
#[derive(Default)]
pub struct Numbers {
    /// Each run that the source has taken: its first number in the high half, and its count.
    taken: Vec<u64>,
    /// How many of those are below `next`, once they are sorted.
    passed: Option<usize>,
    by_name: NumberMap,
    /// Numbers are handed out upwards from here.
    next: u32,
}

impl Numbers {
    /// More than any device has, so a count is cut to it and the limits report the excess.
    const MOST: u32 = 4096;

    /// All of these come before the first `number_for`.
    pub fn take(&mut self, name: u32, first: u32, count: u32) {
        if count > 0 {
            self.taken.push((first as u64) << 32 | count.min(Self::MOST) as u64);
        }
        self.by_name.entry(name).get_or_insert(first);
    }

    pub fn number_for(&mut self, name: u32, count: u32) -> u32 {
        if let Some(known) = *self.by_name.entry(name) {
            return known;
        }
        if self.passed.is_none() {
            sort(&mut self.taken);
        }
        let (passed, count) = (self.passed.get_or_insert(0), count.clamp(1, Self::MOST));
        while let Some(&run) = self.taken.get(*passed)
            && run >> 32 < self.next as u64 + count as u64
        {
            self.next = self.next.max(((run >> 32) as u32).saturating_add(run as u32));
            *passed += 1;
        }
        let first = self.next;
        self.next = first.saturating_add(count);
        *self.by_name.entry(name).insert(first)
    }
}

/// The bindings of each set.
#[derive(Default)]
pub struct Sets(NumberMap, Vec<Numbers>);

impl Sets {
    pub fn get(&mut self, set: u32) -> &mut Numbers {
        let position = *self.0.entry(set).get_or_insert(self.1.len() as u32) as usize;
        if position == self.1.len() {
            self.1.push(Numbers::default());
        }
        &mut self.1[position]
    }
}
