//! Files that are replaced all at once, or not at all.

use std::fs::{self, File, OpenOptions};
use std::io::{self, Write};
use std::path::Path;

/// Puts a new file, opened with `options` and written by `fill`, in the place of `path`.
pub fn replace_file(
    path: &Path,
    options: &mut OpenOptions,
    fill: impl FnOnce(&mut File) -> io::Result<()>,
) -> io::Result<()> {
    let partial = path.with_file_name(format!(".stannic-{:016x}", rand::random::<u64>()));
    let filled = fill(&mut options.write(true).create_new(true).open(&partial)?);
    filled.and_then(|()| fs::rename(&partial, path)).inspect_err(|_| {
        let _ = fs::remove_file(&partial);
    })
}

/// Gives an existing file new contents. Its permissions stay, as do symbolic links to it.
pub fn rewrite_file(path: &Path, bytes: &[u8]) -> Result<(), String> {
    let rewrite = || {
        let old = fs::metadata(path)?;
        if !old.is_file() || old.permissions().readonly() {
            return Err(io::Error::other("it is read-only, or not a regular file"));
        }
        replace_file(&path.canonicalize()?, &mut OpenOptions::new(), |file| {
            file.set_permissions(old.permissions())?;
            file.write_all(bytes)?;
            file.sync_all()
        })
    };
    rewrite().map_err(|error| format!("cannot write {}: {}", path.display(), super::reason(&error)))
}
