//! Tells Cargo which paths a build depends on: enough that no change is missed, and none that would
//! run the script again on an untouched tree.

use std::path::{Path, PathBuf};

use fgt_core::host::Interner;

use crate::batch::Batch;
use crate::out_dir::OutDir;

pub fn tell_cargo(root: &Path, out: &OutDir, folders: &[PathBuf], batch: &Batch) {
    let mut told = Interner::default();
    let out_dir = out.root.canonicalize().unwrap_or_else(|_| out.root.clone());
    let holds_out_dir = |path: &Path| path.canonicalize().is_ok_and(|it| out_dir.starts_with(it));
    let mut tell = |path: &Path| {
        // Cargo reads lines of UTF-8 and trims them. A folder stands in for what it holds.
        let fits = |text: &&str| !text.contains('\n') && text.trim() == *text;
        let text = path.ancestors().find_map(|path| path.to_str().filter(fits)).unwrap_or("");
        if told.insert(text) {
            println!("cargo::rerun-if-changed={}", if text.is_empty() { "." } else { text });
        }
    };
    // What the script itself wrote is always newer than its start, and changes only when it runs.
    let is_generated = |path: &Path| root.join(path).starts_with(&out.root);
    for folder in folders.iter().filter(|folder| !is_generated(folder)) {
        tell(folder);
    }
    let (mut seen, mut absent) = (Interner::default(), Vec::new());
    for unit in &batch.units {
        for dependency in &unit.dependencies {
            let path = dependency.path.as_path();
            // Such a file is in a folder that Cargo watches already.
            let was_found = !unit.input.is_named && unit.input.path.as_os_str() == path.as_os_str();
            if was_found || !seen.insert(&path.to_string_lossy()) || is_generated(path) {
                continue;
            }
            // A missing path would run the script every time, so its folder stands in for it.
            let existing = path.ancestors().find(|path| root.join(path).exists()).unwrap_or(path);
            match holds_out_dir(&root.join(existing)) {
                true => absent.push((root.join(path), existing)),
                false => tell(existing),
            }
        }
    }
    if !absent.is_empty() {
        let links = out.state().join("absent");
        match link_to(&absent, &links) {
            Ok(()) => tell(&links),
            // Running too often is better than a stale shader.
            Err(_) => absent.iter().for_each(|(_, folder)| tell(folder)),
        }
    }
}

/// Makes a folder of links to missing files. It stands in for a folder that holds `OUT_DIR`, and
/// so changes with every build. Cargo skips a broken link, and follows it once its file is there.
#[cfg(unix)]
fn link_to(absent: &[(PathBuf, &Path)], links: &Path) -> std::io::Result<()> {
    let _ = std::fs::remove_dir_all(links);
    std::fs::create_dir_all(links)?;
    for (number, (path, _)) in absent.iter().enumerate() {
        std::os::unix::fs::symlink(path, links.join(number.to_string()))?;
    }
    std::fs::File::open(links)?.set_modified(std::time::UNIX_EPOCH)
}

#[cfg(not(unix))]
fn link_to(_: &[(PathBuf, &Path)], _: &Path) -> std::io::Result<()> {
    Err(std::io::ErrorKind::Unsupported.into())
}
