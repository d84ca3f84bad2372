//! The folder that a fit is written to, and the names of the files in it.

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use crate::io::{self, Claim, report};

/// The files that a fit may have, with `#` for a chain's id. No other file is ever replaced, but
/// for a report by stannic, which is told by its contents.
const TABLES: [&str; 5] = ["chain_#", "optimize", "laplace", "variational", "pathfinder"];
/// The last two are what a kill leaves of a file that was being made.
const TABLE_ENDINGS: [&str; 5] =
    [".csv", ".parquet", ".spool", ".parquet.stannic-part", ".spool.stannic-part"];
const OTHER_FILES: [&str; 3] = ["chain_#_metric.json", "fit.checkpoint", "profile.csv"];

/// If it is new and nothing is written to it, it is removed again when dropped.
pub struct Folder {
    pub path: PathBuf,
    pub is_new: bool,
    /// The files of a fit that it held when it was claimed.
    pub earlier: Vec<PathBuf>,
    claim: Option<Claim>,
}

impl Folder {
    /// Makes the folder if need be. Of two runs that race for one name, only one finds it new.
    pub fn open(path: &Path) -> Result<Self, String> {
        let parents = path.parent().map_or(Ok(()), fs::create_dir_all);
        match parents.and_then(|()| fs::create_dir(path).map(|()| true).or_else(existing)) {
            Ok(is_new) => Ok(Self { path: path.into(), is_new, earlier: Vec::new(), claim: None }),
            Err(error) => Err(format!("cannot create {}: {}", path.display(), io::reason(&error))),
        }
    }

    /// Keeps other commands from writing here, until this is dropped.
    pub fn claim(mut self) -> Result<Self, String> {
        self.claim = Claim::on_folder(&self.path);
        if self.claim.is_none() {
            self.is_new = false;
            return Err(format!(
                "{} is in use by a fit that is still running",
                self.path.display()
            ));
        }
        self.earlier = self.fit_files()?;
        Ok(self)
    }

    pub fn chain_file(&self, id: u32) -> PathBuf {
        self.path.join(format!("chain_{id}.csv"))
    }

    pub fn metric_file(&self, id: u32) -> PathBuf {
        self.path.join(format!("chain_{id}_metric.json"))
    }

    pub fn checkpoint(&self) -> PathBuf {
        self.path.join("fit.checkpoint")
    }

    /// The files here that belong to a fit.
    fn fit_files(&self) -> Result<Vec<PathBuf>, String> {
        let entries = fs::read_dir(&self.path).map_err(|error| {
            format!("cannot use {}: {}", self.path.display(), io::reason(&error))
        })?;
        let of_fit = |path: &PathBuf| {
            is_fit_file(path) || path.ends_with(report::NAME) && report::is_report(path)
        };
        Ok(entries.flatten().map(|entry| entry.path()).filter(of_fit).collect())
    }
}

impl Drop for Folder {
    fn drop(&mut self) {
        if self.is_new {
            // This fails, as it should, if anything was written.
            let _ = fs::remove_dir(&self.path);
        }
    }
}

pub(super) fn is_fit_file(path: &Path) -> bool {
    let name = path.file_name().and_then(|name| name.to_str()).unwrap_or_default();
    let table = TABLE_ENDINGS.iter().find_map(|ending| name.strip_suffix(ending));
    OTHER_FILES.iter().any(|pattern| matches(pattern, name))
        || table.is_some_and(|stem| TABLES.iter().any(|pattern| matches(pattern, stem)))
}

fn matches(pattern: &str, name: &str) -> bool {
    match pattern.split_once('#') {
        Some((start, end)) => (name.strip_prefix(start).and_then(|rest| rest.strip_suffix(end)))
            .is_some_and(|id| id.parse::<u32>().is_ok_and(|number| number.to_string() == id)),
        None => name == pattern,
    }
}

fn existing(error: std::io::Error) -> std::io::Result<bool> {
    if error.kind() == ErrorKind::AlreadyExists { Ok(false) } else { Err(error) }
}
