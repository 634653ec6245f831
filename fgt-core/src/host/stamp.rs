//! What the file system says of a file, as proof that its bytes have not changed.
//!
//! On Unix every write, and every change to the other times, sets a file's time of change to the
//! present, and no call can set it back. So a stamp misses only a second write in the tick of the
//! first, and proves something once that tick is over.

use std::fs::Metadata;
use std::io;
use std::path::Path;
use std::time::{SystemTime, UNIX_EPOCH};

/// The coarsest tick that is trusted, in nanoseconds.
const TICK: u64 = 10_000_000;

/// A file's number, its size, and when it was last modified and changed.
#[derive(Clone, Copy, Default)]
pub struct Stamp(pub [u64; 4]);

impl Stamp {
    /// Proves nothing.
    pub const NONE: Stamp = Stamp([0; 4]);

    /// Of the file that is at `path` now.
    pub fn at(path: &Path) -> Stamp {
        path.metadata().map_or(Stamp::NONE, |metadata| Stamp::of(&metadata))
    }

    #[cfg(unix)]
    pub(super) fn of(file: &Metadata) -> Stamp {
        use std::os::unix::fs::MetadataExt;
        let modified = (file.mtime() as i128 * 1_000_000_000 + file.mtime_nsec() as i128) as u64;
        let changed = (file.ctime() as i128 * 1_000_000_000 + file.ctime_nsec() as i128) as u64;
        Stamp([file.ino(), file.len(), modified, changed])
    }

    #[cfg(not(unix))]
    pub(super) fn of(file: &Metadata) -> Stamp {
        let modified = nanoseconds(file.modified());
        Stamp([nanoseconds(file.created()), file.len(), modified, modified])
    }

    /// Whether it proves nothing.
    #[inline(always)]
    pub fn is_none(&self) -> bool {
        self.0[3] == 0
    }

    /// Whether both are of one file with the same bytes.
    pub fn matches(&self, other: &Stamp) -> bool {
        !self.is_none() && self.0 == other.0
    }

    /// Whether the file's tick was over when another on the same disk was written.
    pub fn is_older_than(&self, other: &Stamp) -> bool {
        self.0[3] < other.0[2]
    }

    /// For a source, which can be on any disk, and is read after `start`. It has no stamp if it is
    /// still warm, if its disk has a coarse clock, or if a tool could give it its old times back.
    pub(super) fn if_settled(self, start: SystemTime) -> Stamp {
        let changed = self.0[3];
        let has_rested = changed < nanoseconds(Ok(start)).saturating_sub(10 * TICK);
        if cfg!(unix) && has_rested && !changed.is_multiple_of(TICK) { self } else { Stamp::NONE }
    }
}

fn nanoseconds(time: io::Result<SystemTime>) -> u64 {
    let age = time.unwrap_or(UNIX_EPOCH).duration_since(UNIX_EPOCH);
    age.unwrap_or_default().as_nanos() as u64
}

#[cfg(all(test, unix))]
mod tests {
    use std::time::{Duration, UNIX_EPOCH};

    use super::Stamp;

    #[test]
    fn only_a_file_at_rest_on_a_fine_clock_has_a_stamp() {
        let start = UNIX_EPOCH + Duration::from_secs(100);
        let has_stamp = |changed| !Stamp([1, 1, 1, changed]).if_settled(start).is_none();
        assert!(has_stamp(99_000_000_001));
        let (warm, future, coarse) = (99_999_000_001, 101_000_000_001, 98_000_000_000);
        assert_eq!([warm, future, coarse].map(has_stamp), [false; 3]);
        assert!(!Stamp::NONE.matches(&Stamp::NONE));
    }
}
