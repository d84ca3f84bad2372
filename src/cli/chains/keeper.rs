//! Chains' states in, a checkpoint file out, from time to time and on a thread of its own.
//!
//! The keeper opens a round. Each chain, after its present iteration, writes out its rows and hands
//! over its state. The file then gets the latest state of each, so that no chain waits for another.

use std::fs::{self, OpenOptions};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use crate::cli::{Result, console};
use crate::io::checkpoint::{self, Checkpoint};
use crate::io::{Claim, Mark};
use crate::model::fit::{Failure, State};

/// The usual time between checkpoints.
pub const INTERVAL: Duration = Duration::from_secs(10);

/// The wait for a checkpoint is at least this many times what the last one took to encode.
const THRIFT: u32 = 200;

pub(super) struct Keeper {
    path: PathBuf,
    interval: Duration,
    round: AtomicUsize,
    record: Mutex<Checkpoint>,
    file: Mutex<Written>,
    /// Whether the fit was resumed, in which case the file is kept whatever happens.
    is_resumed: bool,
}

#[derive(Default)]
struct Written {
    /// `None` until this run has written the file.
    claim: Option<Claim>,
    /// Why the latest attempt to write it failed.
    fault: Option<String>,
}

impl Keeper {
    /// `claim` is that on the file from which `record` was read, if it was.
    pub fn new(
        path: PathBuf,
        record: Checkpoint,
        interval: Duration,
        claim: Option<Claim>,
    ) -> Self {
        let is_resumed = claim.is_some();
        let (record, file) = (Mutex::new(record), Mutex::new(Written { claim, fault: None }));
        Self { path, interval, round: AtomicUsize::new(0), record, file, is_resumed }
    }

    #[inline]
    pub fn round(&self) -> usize {
        self.round.load(Ordering::Relaxed)
    }

    pub fn hold(&self, index: usize, state: &State, marks: [Option<Mark>; 2]) {
        let state = state.clone();
        let chain = &mut lock(&self.record).chains[index];
        (chain.state, chain.marks) = (state, marks);
    }

    /// Makes the file this run's, in place of an earlier fit's.
    pub fn take_over(&self) {
        if lock(&self.file).claim.is_none() && self.write(false).is_err() {
            let _ = fs::remove_file(&self.path);
        }
    }

    /// Whether the file is still an earlier fit's, as it is until this one has a draw.
    fn is_anothers(&self) -> bool {
        let file = lock(&self.file);
        file.claim.is_none() && self.path.exists()
    }

    /// Does `work`, and saves checkpoints meanwhile.
    pub fn alongside<T>(&self, work: impl FnOnce() -> T) -> T {
        if !self.path.exists() {
            self.take_over();
        }
        let (working, ended) = mpsc::channel::<()>();
        let keep = move || {
            let waited = |time| ended.recv_timeout(time) == Err(RecvTimeoutError::Timeout);
            let (mut rest, answers) =
                (self.interval, (self.interval / 4).min(Duration::from_secs(1)));
            while waited(rest) {
                self.round.fetch_add(1, Ordering::Relaxed);
                if waited(answers) && !self.is_anothers() {
                    let cost = self.write(true).unwrap_or_default();
                    let least = if self.interval == INTERVAL { cost * THRIFT } else { cost };
                    rest = (self.interval - answers).max(least);
                }
            }
        };
        thread::scope(|scope| {
            let _ = thread::Builder::new().spawn_scoped(scope, keep);
            let _working = working;
            work()
        })
    }

    /// Writes the last checkpoint, or removes one that nobody will want. Says how to go on from it.
    pub fn end<T>(&self, result: &Result<T, Failure>, has_rows: bool) -> Option<String> {
        if !has_rows && self.is_anothers() {
            return Some("there was no draw yet, so the earlier fit is as it was".into());
        }
        let (is_long, everyday) = (self.round() > 0, lock(&self.record).everyday);
        let is_wanted = match result {
            Ok(_) => everyday,
            Err(Failure::Stopped) => true,
            Err(Failure::Run(_)) => everyday && has_rows,
        };
        if !(is_wanted || is_long || self.is_resumed) {
            if lock(&self.file).claim.take().is_some() {
                let _ = fs::remove_file(&self.path);
            }
            return None;
        }
        if let Err(fault) = self.write(is_long) {
            console::warning(&format!("the checkpoint is not up to date: {fault}"));
            return None;
        }
        let place = if everyday { folder(&self.path) } else { &self.path };
        Some(format!("`stannic resume {}` goes on from here", shell_word(place)))
    }

    /// Writes the file, and returns the time that encoding took. If it is to be `durable`, it will
    /// outlast a loss of power, and so will the rows that it counts on.
    pub fn write(&self, durable: bool) -> Result<Duration> {
        let mut file = lock(&self.file);
        let (began, record) = (Instant::now(), lock(&self.record));
        let (body, cost) = (record.encode()?, began.elapsed());
        let started = record.chains.iter().filter(|chain| durable && chain.marks[0].is_some());
        let tables = started.flat_map(|chain| chain.files.tables());
        let files = |path| record.format.files(&folder(&self.path).join(path));
        let tables: Vec<PathBuf> = tables.flat_map(files).collect();
        drop(record);
        for path in tables {
            let _ = OpenOptions::new().append(true).open(path).and_then(|table| table.sync_data());
        }
        match checkpoint::write(&self.path, &body, durable) {
            Ok(claim) => file.claim = Some(claim),
            Err(fault) => {
                if durable && file.fault.replace(fault.clone()).is_none() {
                    console::warning(&format!("the run goes on without checkpoints: {fault}"));
                }
                return Err(fault);
            }
        }
        Ok(cost)
    }
}

/// The folder that a checkpoint is in.
pub fn folder(path: &Path) -> &Path {
    path.parent().filter(|folder| folder != &Path::new("")).unwrap_or(Path::new("."))
}

/// A path as it must be typed to be one argument.
fn shell_word(path: &Path) -> String {
    let text = path.to_string_lossy();
    let text = if text.starts_with('-') { format!("./{text}") } else { text.into() };
    let is_plain = |letter: char| {
        letter.is_alphanumeric() || "_-.:".contains(letter) || std::path::is_separator(letter)
    };
    match text.chars().all(is_plain) {
        true => text,
        false if cfg!(windows) => format!("\"{text}\""),
        false => format!("'{}'", text.replace('\'', r"'\''")),
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
