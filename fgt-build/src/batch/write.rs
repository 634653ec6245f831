//! Writes outputs so that a reader sees the old file or the new one, never a part.

use std::fs;
use std::io::{self, Read};
use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering};

use fgt_core::{Message, Span, error};

use super::message;

/// Replaces a file in one step, and makes its folder if need be.
pub fn write_atomically(path: &Path, bytes: &[u8]) -> Result<(), Box<Message>> {
    static COUNT: AtomicUsize = AtomicUsize::new(0);
    let (process, count) = (std::process::id(), COUNT.fetch_add(1, Ordering::Relaxed));
    let temporary = path.with_file_name(format!(".fgt-{process}-{count}.tmp"));
    let mut result = fs::write(&temporary, bytes);
    if let (Err(_), Some(folder)) = (&result, path.parent()) {
        result = fs::create_dir_all(folder).and_then(|()| fs::write(&temporary, bytes));
    }
    result.and_then(|()| fs::rename(&temporary, path)).map_err(|reason| {
        let _ = fs::remove_file(&temporary);
        cannot_write(path, &reason)
    })
}

/// Leaves a file that already holds `bytes` alone, so that nothing that depends on it is redone.
pub fn write_if_changed(path: &Path, bytes: &[u8]) -> Result<(), Box<Message>> {
    match holds(path, bytes) {
        Ok(true) => Ok(()),
        _ => write_atomically(path, bytes),
    }
}

fn holds(path: &Path, mut bytes: &[u8]) -> io::Result<bool> {
    let mut file = fs::File::open(path)?;
    if file.metadata()?.len() != bytes.len() as u64 {
        return Ok(false);
    }
    let mut buffer = vec![0; bytes.len().min(1 << 16)];
    while !bytes.is_empty() {
        let (part, rest) = bytes.split_at(bytes.len().min(buffer.len()));
        file.read_exact(&mut buffer[..part.len()])?;
        if buffer[..part.len()] != *part {
            return Ok(false);
        }
        bytes = rest;
    }
    Ok(true)
}

/// The error for an output that cannot be written or removed.
pub fn cannot_write(path: &Path, reason: &io::Error) -> Box<Message> {
    let error = error!(UnwritableFile, Span::NONE, "cannot write `{}`: {reason}", path.display());
    Box::new(message(&error))
}
