//! Writes outputs so that a reader sees the old file or the new one, never a part.

use std::fs;
use std::io::{self, Read};
use std::path::Path;

use fgt_core::{Message, Span, error};

use super::message;

/// Replaces a file in one step, and makes its folder if need be.
pub fn write_atomically(path: &Path, bytes: &[u8]) -> Result<(), Box<Message>> {
    let temporary = path.with_file_name(format!(".fgt-{}.tmp", std::process::id()));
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
    // One read is the least that can tell. If it comes short, the file is only written again.
    let mut old = vec![0; bytes.len() + 1];
    match fs::File::open(path).and_then(|mut file| file.read(&mut old)) {
        Ok(length) if old[..length] == *bytes => Ok(()),
        _ => write_atomically(path, bytes),
    }
}

/// The error for an output that cannot be written or removed.
pub fn cannot_write(path: &Path, reason: &io::Error) -> Box<Message> {
    let error = error!(UnwritableFile, Span::NONE, "cannot write `{}`: {reason}", path.display());
    Box::new(message(&error))
}
