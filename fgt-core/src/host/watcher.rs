//! Says when files may have changed. Whether they did is for a [`Snapshot`](super::Snapshot) to say.
//!
//! It watches folders, never files: an editor that saves by renaming leaves a watch on the old file.

use std::collections::BTreeSet;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{Receiver, channel};
use std::time::{Duration, Instant};

use notify::{Config, Event, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher as _};

use super::Dependency;

/// How long the files must rest, so that one save in several steps is one change.
const REST: Duration = Duration::from_millis(40);

/// Waits for changes to what compiles depend on.
pub struct Watcher {
    root: PathBuf,
    watcher: RecommendedWatcher,
    events: Receiver<notify::Result<Event>>,
    folders: BTreeSet<PathBuf>,
    /// Every part of every path followed, in lower case. Events spell whole paths in many ways.
    names: BTreeSet<String>,
    /// Which other paths matter.
    is_wanted: fn(&Path) -> bool,
    /// When to say that something may have changed.
    due: Option<Instant>,
}

impl Watcher {
    /// Relative paths start at `root`. A path that `is_wanted` counts even if nothing read it.
    pub fn new(root: &Path, is_wanted: fn(&Path) -> bool) -> io::Result<Watcher> {
        let (sender, events) = channel();
        // Without the mask, reading a file would be an event.
        let config = Config::default().with_event_kinds(EventKindMask::CORE);
        let watcher = RecommendedWatcher::new(sender, config).map_err(io::Error::other)?;
        let root = std::path::absolute(root.join("."))?;
        let (folders, names) = (BTreeSet::new(), BTreeSet::new());
        Ok(Watcher { root, watcher, events, folders, names, is_wanted, due: None })
    }

    /// Follows these files and folders, in place of the last ones. They need not exist.
    ///
    /// A change before this call is missed, so compare the files after it.
    pub fn follow(
        &mut self,
        files: &mut dyn Iterator<Item = &Dependency>,
        folders: &[PathBuf],
    ) -> io::Result<()> {
        let mut paths: BTreeSet<PathBuf> = files.map(|file| file.path.clone()).collect();
        paths.extend(folders.iter().map(|folder| folder.join("*")));
        let (mut wanted, mut names) = (BTreeSet::new(), BTreeSet::new());
        for path in &paths {
            let whole = self.root.join(path);
            let real = whole.canonicalize().unwrap_or_else(|_| whole.clone());
            names.extend(
                whole.iter().chain(&real).map(|name| name.to_string_lossy().to_lowercase()),
            );
            wanted.extend(real.ancestors().skip(1).find_map(|folder| folder.canonicalize().ok()));
            // Any folder on the way from the root can be replaced.
            for folder in
                path.ancestors().skip(1).take(if path.is_relative() { usize::MAX } else { 2 })
            {
                wanted.extend(self.root.join(folder).canonicalize());
            }
        }
        for folder in self.folders.difference(&wanted) {
            // The watch of a folder that is gone may have ended by itself.
            let _ = self.watcher.unwatch(folder);
        }
        (self.folders, self.names) = (wanted, names);
        // Each is watched anew, since it may be a new folder under an old name.
        for folder in &self.folders {
            match self.watcher.watch(folder, RecursiveMode::NonRecursive) {
                Err(error) if folder.is_dir() => return Err(io::Error::other(error)),
                _ => {}
            }
        }
        Ok(())
    }

    /// Has [`wait`](Watcher::wait) return soon, whether or not anything happens.
    pub fn look_again(&mut self) {
        self.due = Some(Instant::now() + REST);
    }

    /// Waits until something may have changed, and says whether that was within `timeout`.
    pub fn wait(&mut self, timeout: Duration) -> bool {
        let start = Instant::now();
        loop {
            let mut pause = timeout.saturating_sub(start.elapsed());
            if let Some(due) = self.due {
                pause = pause.min(due.saturating_duration_since(Instant::now()));
            }
            match self.events.recv_timeout(pause) {
                Ok(Ok(event)) if !self.matters(&event) => {}
                // After an error, events may have been lost.
                Ok(_) => self.look_again(),
                Err(_) => return self.due.take_if(|due| *due <= Instant::now()).is_some(),
            }
        }
    }

    fn matters(&self, event: &Event) -> bool {
        let name =
            |path: &Path| path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
        let matters = |path: &PathBuf| self.names.contains(&name(path)) || (self.is_wanted)(path);
        event.need_rescan() || event.paths.iter().any(matters)
    }
}
