//! Shares units among threads.

use std::sync::Mutex;

use super::Unit;

/// Does `work` on each unit that `is_due`, on up to `jobs` threads, and tells it how many those are.
pub fn in_parallel(
    jobs: usize,
    units: &mut [Unit],
    is_due: fn(&Unit) -> bool,
    work: &(dyn Fn(&mut Unit, usize) + Sync),
) {
    let mut due = Vec::new();
    for unit in units.iter_mut().rev() {
        if is_due(unit) {
            due.push(unit);
        }
    }
    let (count, due) = (due.len(), Mutex::new(due));
    let share = || loop {
        let Some(unit) = due.lock().unwrap().pop() else { return };
        work(unit, count);
    };
    std::thread::scope(|scope| {
        for _ in 1..jobs.min(count) {
            // If there are no more threads to be had, the others do this one's share.
            let _ = std::thread::Builder::new().spawn_scoped(scope, share);
        }
        share();
    });
}
