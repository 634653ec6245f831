//! Sorting that is quick to compile: each element type of the standard sorts costs every user's cold
//! build several times as much as a heap does.

use std::collections::BinaryHeap;

/// Puts `keys` in ascending order.
pub fn sort<T: Ord>(keys: &mut Vec<T>) {
    if keys.len() > 1 {
        *keys = BinaryHeap::from(std::mem::take(keys)).into_sorted_vec();
    }
}
