//! Output files that are checked early and replaced late.

use std::collections::HashSet;
use std::fs::{self, File, OpenOptions};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

/// A path known to be writable. Whatever is there stays untouched until the first write.
pub struct OutputFile {
    path: PathBuf,
    file: Option<File>,
    /// The bytes that belong in the file; `None` for a pipe or a device.
    length: Option<u64>,
    waiting: Arc<Mutex<Waiting>>,
}

/// What waits for the first write to any output of a run.
#[derive(Default)]
struct Waiting {
    /// Files to remove.
    superseded: Vec<PathBuf>,
    /// A file to write, and its text.
    companion: Option<(Box<OutputFile>, String)>,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl OutputFile {
    /// Checks that `path` can be written, and leaves no trace.
    pub fn reserve(path: &Path) -> Result<Self, String> {
        let probe = || match OpenOptions::new().write(true).open(path) {
            // A pipe is kept open, because its reader would take closing for the end.
            Ok(file) => Ok((!file.metadata()?.is_file()).then_some(file)),
            Err(error) if error.kind() == ErrorKind::NotFound => {
                File::create(path)?;
                fs::remove_file(path.canonicalize()?).map(|()| None)
            }
            Err(error) => Err(error),
        };
        let file = probe().map_err(|error| write_failure(path, &error))?;
        let length = file.is_none().then_some(0);
        Ok(Self { path: path.to_path_buf(), file, length, waiting: Arc::default() })
    }

    pub(super) fn path(&self) -> &Path {
        &self.path
    }

    /// Cuts the file to `length` bytes, which writes will follow.
    pub(super) fn keep(&mut self, length: u64) -> Result<(), String> {
        self.length = Some(length);
        let file = OpenOptions::new().write(true).open(&self.path);
        file.and_then(|file| file.set_len(length))
            .map_err(|error| write_failure(&self.path, &error))
    }

    /// Adds `bytes` to the output. The first call empties the file. Neither an interrupt nor a
    /// full disk leaves only some of them in a file.
    pub fn write(&mut self, bytes: &[u8]) -> Result<(), String> {
        let Waiting { superseded, companion } = std::mem::take(&mut *lock(&self.waiting));
        superseded.iter().try_for_each(|path| remove(path))?;
        if let Some((mut file, text)) = companion {
            file.write(text.as_bytes())?;
        }
        self.append(bytes).map_err(|error| write_failure(&self.path, &error))
    }

    fn append(&mut self, bytes: &[u8]) -> io::Result<()> {
        // A pipe may block for ever, so it must not hold an interrupt back.
        let _whole = self.length.map(|_| super::interrupt::postpone());
        let file = match (&mut self.file, self.length) {
            (Some(file), _) => file,
            (file, Some(0)) => file.insert(File::create(&self.path)?),
            (file, _) => file.insert(OpenOptions::new().append(true).open(&self.path)?),
        };
        let written = file.write_all(bytes);
        match (&written, &mut self.length) {
            (Ok(()), Some(length)) => *length += bytes.len() as u64,
            (Err(_), Some(length)) => {
                let _ = file.set_len(*length);
                self.file = None;
            }
            (_, None) => {}
        }
        written
    }
}

/// Removes a file, if it is there.
pub fn remove(path: &Path) -> Result<(), String> {
    match fs::remove_file(path) {
        Err(error) if error.kind() != ErrorKind::NotFound => {
            Err(format!("cannot remove {}: {}", path.display(), super::reason(&error)))
        }
        _ => Ok(()),
    }
}

/// The message for a file that could not be written.
pub fn write_failure(path: &Path, error: &io::Error) -> String {
    let reason = match error.kind() {
        ErrorKind::NotFound => "its folder does not exist".to_string(),
        _ => super::reason(error),
    };
    format!("cannot write {}: {reason}", path.display())
}

/// The files that one run writes.
#[derive(Default)]
pub struct Outputs(Mutex<HashSet<Identity>>, Arc<Mutex<Waiting>>);

impl Outputs {
    /// As [`OutputFile::reserve`], but no file can be had twice.
    pub fn reserve(&self, path: &Path) -> Result<OutputFile, String> {
        if Identity::of(path).is_some_and(|identity| !self.taken().insert(identity)) {
            return Err(format!("two outputs would both write {}", path.display()));
        }
        Ok(OutputFile { waiting: Arc::clone(&self.1), ..OutputFile::reserve(path)? })
    }

    /// Has `text` written to `file` just before anything goes to another of these outputs.
    pub fn accompany(&self, file: OutputFile, text: String) {
        lock(&self.1).companion =
            Some((Box::new(OutputFile { waiting: Arc::default(), ..file }), text));
    }

    /// Has these files, and no others, removed just before anything goes to one of these outputs.
    pub fn supersede(&self, files: Vec<PathBuf>) {
        lock(&self.1).superseded = files;
    }

    pub fn contains(&self, path: &Path) -> bool {
        let by_name = resolve(path).map(Identity::Name);
        [Identity::of(path), by_name].iter().flatten().any(|known| self.taken().contains(known))
    }

    fn taken(&self) -> MutexGuard<'_, HashSet<Identity>> {
        lock(&self.0)
    }
}

/// Whether writing to one path would replace the other. Neither file need exist yet.
pub fn same_file(first: &Path, second: &Path) -> bool {
    Identity::of(first).is_some_and(|first| Identity::of(second) == Some(first))
}

/// What all the names of one file have in common.
#[derive(PartialEq, Eq, Hash)]
enum Identity {
    #[cfg(unix)]
    Node(u64, u64),
    Name(PathBuf),
}

impl Identity {
    /// Devices and pipes have none, since writing to them replaces nothing.
    fn of(path: &Path) -> Option<Self> {
        match path.metadata() {
            Ok(metadata) if !metadata.is_file() => None,
            #[cfg(unix)]
            Ok(metadata) => {
                use std::os::unix::fs::MetadataExt;
                Some(Self::Node(metadata.dev(), metadata.ino()))
            }
            _ => resolve(path).map(Self::Name),
        }
    }
}

/// The path without links or dots, if at least its folder exists.
fn resolve(path: &Path) -> Option<PathBuf> {
    path.canonicalize().ok().or_else(|| {
        let absolute = std::path::absolute(path).ok()?;
        Some(absolute.parent()?.canonicalize().ok()?.join(absolute.file_name()?))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nothing_changes_before_the_first_write() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("draws.csv");
        OutputFile::reserve(&path).unwrap();
        assert!(!path.exists());

        fs::write(&path, "an earlier result").unwrap();
        let mut output = OutputFile::reserve(&path).unwrap();
        assert_eq!(fs::read_to_string(&path).unwrap(), "an earlier result");
        output.write(b"a").unwrap();
        output.write(b"b").unwrap();
        assert_eq!(fs::read_to_string(&path).unwrap(), "ab");
    }

    #[test]
    fn one_file_is_recognised_under_other_names() {
        let folder = tempfile::tempdir().unwrap();
        let path = |name| folder.path().join(name);
        fs::create_dir(path("inner")).unwrap();
        assert!(same_file(&path("a"), &path("inner/../a")));
        assert!(!same_file(&path("a"), &path("inner/a")));
        if cfg!(unix) {
            fs::write(path("a"), "").unwrap();
            fs::hard_link(path("a"), path("b")).unwrap();
            assert!(same_file(&path("a"), &path("b")));
        }
    }
}
