//! Locks that keep two processes from writing one fit. They end with the process, however it ends.

use std::fs::{File, TryLockError};
use std::path::Path;

/// A hold on a file or folder, which lasts until it is dropped.
pub struct Claim(
    #[expect(dead_code, reason = "the lock lasts while it is open")] pub(super) Option<File>,
);

impl Claim {
    /// `None` if another process has the folder. Nothing is written to it.
    pub fn on_folder(path: &Path) -> Option<Self> {
        let folder = path.is_dir().then(|| File::open(path).ok()).flatten();
        folder.as_ref().is_none_or(lock).then_some(Self(folder))
    }
}

/// Locks a file, unless another process has. Where the file system has no locks, none has.
pub(super) fn lock(file: &File) -> bool {
    !matches!(file.try_lock(), Err(TryLockError::WouldBlock))
}
