//! Comments, column names and rows in, a Stan CSV file out.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::Path;

use super::number::{Precision, push_integer, push_real};
use super::output::OutputFile;
use super::replace::replace_own_file;
use super::{Mark, interrupt};

/// The release of Stan whose language and files these are.
pub const STAN_VERSION: [u32; 3] = [2, 39, 0];

/// What a file gives as its `stanc_version`.
pub fn compiler_version() -> String {
    format!("stannic v{}", env!("CARGO_PKG_VERSION"))
}

/// The settings that open a file.
pub fn version_lines() -> String {
    let [major, minor, patch] = STAN_VERSION;
    format!(
        "stan_version_major = {major}\nstan_version_minor = {minor}\nstan_version_patch = {patch}\n"
    )
}

/// Text is held back until there is this much, or until the clock has ticked `PATIENCE` times.
const BATCH: usize = 1 << 16;
const PATIENCE: usize = 10;

/// Writes whole lines only, and nothing at all until there is a row or `flush` is called.
/// Dropping it discards what has not been flushed.
pub struct CsvWriter {
    file: OutputFile,
    precision: Precision,
    /// For each column, whether it holds integers.
    integer: Vec<bool>,
    text: Vec<u8>,
    /// How much of `text` comes before the column names.
    opening: usize,
    /// What has been written from the column names on.
    mark: Mark,
    /// The tick of the latest write.
    last_write: Option<usize>,
}

impl CsvWriter {
    pub fn new(file: OutputFile, precision: Precision) -> Self {
        let (integer, text, mark) = (Vec::new(), Vec::new(), Mark::default());
        Self { file, precision, integer, text, opening: 0, mark, last_write: None }
    }

    /// Adds each line of `text` as a comment.
    pub fn comment(&mut self, text: &str) {
        for line in text.split(['\n', '\r']) {
            for part in ["# ", line, "\n"] {
                self.text.extend_from_slice(part.as_bytes());
            }
        }
    }

    /// Adds the line of names. Each column comes with whether it holds integers.
    pub fn header<'a>(&mut self, columns: impl IntoIterator<Item = (&'a str, bool)>) {
        self.opening = self.text.len();
        for (name, integer) in columns {
            if !self.integer.is_empty() {
                self.text.push(b',');
            }
            self.text.extend_from_slice(name.as_bytes());
            self.integer.push(integer);
        }
        self.text.push(b'\n');
    }

    /// Takes the place of `header` in a file with no line of names.
    pub fn columns(&mut self, integer: impl IntoIterator<Item = bool>) {
        self.integer.extend(integer);
    }

    /// Adds one value for each column.
    pub fn row(&mut self, values: &[f64]) -> Result<(), String> {
        debug_assert_eq!(values.len(), self.integer.len());
        // Neighbours are often equal, as in a linear predictor with few distinct rows.
        let (mut last, mut last_start) = (None, 0);
        for (&value, &integer) in values.iter().zip(&self.integer) {
            let start = self.text.len();
            let before = std::mem::replace(&mut last_start, start);
            if last.replace((value.to_bits(), integer)) == last {
                self.text.extend_from_within(before..start - 1);
            } else if integer {
                push_integer(&mut self.text, value);
            } else {
                push_real(&mut self.text, value, self.precision);
            }
            self.text.push(b',');
        }
        if !values.is_empty() {
            self.text.pop();
        }
        self.text.push(b'\n');
        if is_due(self.text.len(), self.last_write) {
            self.flush()?;
        }
        Ok(())
    }

    /// Whether the file has been written to.
    pub fn has_started(&self) -> bool {
        self.last_write.is_some()
    }

    /// Writes out all that has been added.
    pub fn flush(&mut self) -> Result<(), String> {
        let written = self.file.write(&self.text);
        self.mark.add(&self.text[std::mem::take(&mut self.opening)..]);
        self.text.clear();
        self.last_write = Some(interrupt::ticks());
        written
    }

    /// What the file holds from its column names on, once it has been written to.
    pub fn mark(&self) -> Option<Mark> {
        self.has_started().then_some(self.mark)
    }

    /// Checks that a file still holds what it did at `mark`.
    pub fn check(path: &Path, mark: Mark) -> Result<(), String> {
        let (_, rest) = past_opening(path)?;
        if Mark::of(rest.take(mark.length)).is_ok_and(|found| found == mark) {
            return Ok(());
        }
        Err(lost_draws(path))
    }

    /// Cuts a [checked](Self::check) file back to `mark`, so that new rows follow it. Its opening
    /// comments stay, but the one that sets `key` becomes the one that has been added here.
    pub fn resume(&mut self, mark: Mark, key: &str) -> Result<(), String> {
        let (old, rest) = past_opening(self.file.path())?;
        let new = with_setting(&old, &String::from_utf8_lossy(&self.text[..self.opening]), key);
        if new != old {
            replace_own_file(self.file.path(), |file| {
                file.write_all(new.as_bytes())?;
                io::copy(&mut rest.take(mark.length), file)?;
                file.sync_data()
            })?;
        }
        self.file.keep(new.len() as u64 + mark.length)?;
        self.text.clear();
        (self.opening, self.mark, self.last_write) = (0, mark, Some(interrupt::ticks()));
        Ok(())
    }
}

/// Whether to write out this many bytes, after a latest write at this tick.
#[inline]
pub(super) fn is_due(held: usize, last_write: Option<usize>) -> bool {
    held >= BATCH || last_write.is_none_or(|tick| interrupt::ticks() > tick + PATIENCE)
}

pub(super) fn lost_draws(path: &Path) -> String {
    format!("{} no longer holds the draws that the checkpoint follows on", path.display())
}

/// The `old` comments, with the one that sets `key` taken from the `new`.
pub(super) fn with_setting(old: &str, new: &str, key: &str) -> String {
    let setting = format!("{key} = ");
    let sets_key = |line: &&str| line.trim_start_matches(['#', ' ']).starts_with(&setting);
    let wanted = new.split_inclusive('\n').find(sets_key);
    old.split_inclusive('\n')
        .map(|line| wanted.filter(|_| sets_key(&line)).unwrap_or(line))
        .collect()
}

/// The comments that open a file, and a reader of what follows them.
fn past_opening(path: &Path) -> Result<(String, BufReader<File>), String> {
    let (mut reader, mut opening) = (BufReader::new(super::open(path)?), String::new());
    let mut read = || {
        while reader.fill_buf()?.starts_with(b"#") {
            reader.read_line(&mut opening)?;
        }
        Ok(())
    };
    read().map_err(|error| format!("cannot read {}: {}", path.display(), super::reason(&error)))?;
    Ok((opening, reader))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn integers_are_exact_and_reals_are_rounded() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("draws.csv");
        let mut writer = CsvWriter::new(OutputFile::reserve(&path).unwrap(), Precision::Figures(3));
        writer.comment("file = two\nlines");
        writer.header([("x", false), ("n", true)]);
        assert!(!path.exists());
        writer.row(&[1_234_567_890.0, 1_234_567_890.0]).unwrap();
        writer.row(&[-0.5, f64::NAN]).unwrap();
        writer.flush().unwrap();
        assert_eq!(
            std::fs::read_to_string(path).unwrap(),
            "# file = two\n# lines\nx,n\n1.23e+09,1234567890\n-0.5,nan\n"
        );
    }
}
