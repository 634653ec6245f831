//! Sorting that is quick to compile: each element type of the standard sorts costs every user's cold
//! build several times as much as a heap does.

use std::collections::BinaryHeap;

/// Puts `keys` in ascending order.
pub fn sort<T: Ord>(keys: &mut Vec<T>) {
    if keys.len() > 1 {
        *keys = BinaryHeap::from(std::mem::take(keys)).into_sorted_vec();
    }
}

/// A stable sort, of which little is compiled again for each `T`.
#[cfg(feature = "c-family")]
pub fn sort_by_key<T>(items: &mut [T], key: fn(&T) -> u32) {
    let mut at = 1;
    while at < items.len() && key(&items[at - 1]) <= key(&items[at]) {
        at += 1;
    }
    if at >= items.len() {
        return;
    }
    let mut order = Vec::with_capacity(items.len());
    while order.len() < items.len() {
        order.push((key(&items[order.len()]) as u64) << 32 | order.len() as u64);
    }
    sort(&mut order);
    for at in 0..order.len() {
        // An item from an earlier place has been swapped away, to where that place's item was.
        let mut from = order[at] as u32 as usize;
        while from < at {
            from = order[from] as u32 as usize;
        }
        order[at] = from as u64;
        items.swap(at, from);
    }
}

#[cfg(all(test, feature = "c-family"))]
mod tests {
    #[test]
    fn sorts_as_the_standard_library_does() {
        let mut ours: Vec<(u32, u32)> = (0..200).map(|at| (at * 7919 % 23, at)).collect();
        let mut theirs = ours.clone();
        super::sort_by_key(&mut ours, |item| item.0);
        theirs.sort_by_key(|item| item.0);
        assert_eq!(ours, theirs);
    }
}
