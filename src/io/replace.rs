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
    replace_through(&partial, path, options, fill).map(drop)
}

/// The same for a file that only one process writes, and which is returned open. What a kill
/// leaves of an attempt is removed by the next.
pub(super) fn replace_own_file(
    path: &Path,
    fill: impl FnOnce(&mut File) -> io::Result<()>,
) -> Result<File, String> {
    let partial = path.with_added_extension("stannic-part");
    let _ = fs::remove_file(&partial);
    replace_through(&partial, path, &mut OpenOptions::new(), fill)
        .map_err(|error| super::write_failure(path, &error))
}

fn replace_through(
    partial: &Path,
    path: &Path,
    options: &mut OpenOptions,
    fill: impl FnOnce(&mut File) -> io::Result<()>,
) -> io::Result<File> {
    let _whole = super::interrupt::postpone();
    let mut file = options.write(true).create_new(true).open(partial)?;
    let replaced = fill(&mut file).and_then(|()| fs::rename(partial, path));
    replaced.map(|()| file).inspect_err(|_| {
        let _ = fs::remove_file(partial);
    })
}

/// Gives an existing file new contents. Its owner and permissions stay, as do symbolic links to it.
pub fn rewrite_file(path: &Path, bytes: &[u8]) -> Result<(), String> {
    let rewrite = || {
        let old = fs::metadata(path)?;
        if !old.is_file() || old.permissions().readonly() {
            return Err(io::Error::other("it is read-only, or not a regular file"));
        }
        replace_file(&path.canonicalize()?, &mut OpenOptions::new(), |file| {
            #[cfg(unix)]
            {
                use std::os::unix::fs::{MetadataExt, fchown};
                // Only some users may give a file away.
                let _ = fchown(&*file, Some(old.uid()), Some(old.gid()));
            }
            file.set_permissions(old.permissions())?;
            file.write_all(bytes)?;
            file.sync_all()
        })
    };
    rewrite().map_err(|error| format!("cannot write {}: {}", path.display(), super::reason(&error)))
}
