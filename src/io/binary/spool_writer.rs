//! Comments, column names and rows in; a spool out while they come, and a Parquet file at the end.
//!
//! Each file is whole before the other is removed. Where a kill has left both, the spool counts.

use std::path::{Path, PathBuf};

use super::spool::{self, Spool};
use super::{Outline, SPOOL, Stored, canonical, checksum, write_parquet};
use crate::io::stan_csv::{is_due, lost_draws, with_setting};
use crate::io::{Mark, OutputFile, interrupt, remove};
use crate::model::Column;

/// Draws that took this many ticks are on the disk as Parquet before their spool is removed.
const WORTH_A_SYNC: usize = 100;

/// Like a [`CsvWriter`](crate::io::CsvWriter), it writes whole records only, and nothing until
/// there is a row or `flush` is called.
pub struct SpoolWriter {
    spool: OutputFile,
    target: PathBuf,
    /// The settings and columns.
    outline: Outline,
    /// Records that are held back.
    bytes: Vec<u8>,
    row: Vec<f64>,
    /// The bytes of all the values so far, and their checksum.
    mark: Mark,
    /// The ticks of its making, and of the latest write.
    began: usize,
    last_write: Option<usize>,
    is_resumed: bool,
}

impl SpoolWriter {
    /// `spool` is the [`spool_of`](Self::spool_of) the `target`.
    pub fn new(spool: OutputFile, target: &Path) -> Self {
        Self {
            spool,
            target: target.into(),
            outline: Outline::default(),
            bytes: Vec::new(),
            row: Vec::new(),
            mark: Mark::default(),
            began: interrupt::ticks(),
            last_write: None,
            is_resumed: false,
        }
    }

    pub fn spool_of(target: &Path) -> PathBuf {
        target.with_extension(SPOOL)
    }

    pub fn comment(&mut self, text: &str) {
        for line in text.split(['\n', '\r']) {
            match self.outline.columns.is_empty() {
                true => self.outline.settings.extend([line, "\n"]),
                false => spool::push_comment(&mut self.bytes, line),
            }
        }
    }

    pub fn header<'a>(&mut self, columns: impl IntoIterator<Item = (&'a str, bool)>) {
        let column = |(name, integer): (&str, bool)| Column { name: name.into(), integer };
        self.outline.columns.extend(columns.into_iter().map(column));
        self.bytes = spool::head(&self.outline);
    }

    pub fn row(&mut self, values: &[f64]) -> Result<(), String> {
        debug_assert_eq!(values.len(), self.outline.columns.len());
        let columns = values.iter().zip(&self.outline.columns);
        self.row.clear();
        self.row.extend(columns.map(|(&value, column)| canonical(value, column.integer)));
        let Mark { length, checksum: total } = &mut self.mark;
        *total = checksum(*total, &self.row, *length as usize / size_of::<f64>(), 1);
        *length += size_of_val(values) as u64;
        spool::push_values(&mut self.bytes, 0, &self.row);
        if is_due(self.bytes.len(), self.last_write) { self.flush() } else { Ok(()) }
    }

    pub fn has_started(&self) -> bool {
        self.last_write.is_some()
    }

    pub fn flush(&mut self) -> Result<(), String> {
        let is_first = self.last_write.replace(interrupt::ticks()).is_none();
        let written = self.spool.write(&self.bytes);
        self.bytes.clear();
        written.and_then(|()| if is_first { remove(&self.target) } else { Ok(()) })
    }

    pub fn mark(&self) -> Option<Mark> {
        self.has_started().then_some(self.mark)
    }

    /// Turns the spool into the Parquet file. If that fails, the spool stays. `warmup` counts the
    /// rows that are saved warmup.
    pub fn finish(mut self, warmup: fn(&Outline) -> usize) -> Result<(), String> {
        self.flush()?;
        let path = self.spool.path().to_path_buf();
        let durable = self.is_resumed || interrupt::ticks() >= self.began + WORTH_A_SYNC;
        drop(self.spool);
        let spool = Spool::open(&path)?;
        let mut cursor = spool.cursor()?;
        let fill = &mut |rows, columns, tile: &mut [f64]| cursor.fill(rows, columns, tile);
        write_parquet(&self.target, &spool.outline, warmup(&spool.outline), fill, durable)
            .map_err(|fault| format!("{fault}. Its draws are safe in {}", path.display()))?;
        drop(cursor);
        remove(&path)
    }

    /// Checks that the Parquet file, or its spool, still holds the rows that it did at `mark`.
    pub fn check(target: &Path, mark: Mark) -> Result<(), String> {
        let (path, stored, rows) = marked(target, mark)?;
        let (width, mut total) = (stored.outline().columns.len(), 0);
        stored.read(&(0..width).collect::<Vec<_>>(), &mut |row, first, values| {
            if row < rows {
                total = checksum(total, values, row * width + first, 1);
            }
            Ok(())
        })?;
        if total == mark.checksum { Ok(()) } else { Err(lost_draws(&path)) }
    }

    /// Makes a spool of the [checked](Self::check) rows, so that new ones follow them. The settings
    /// stay, but the one of `key` becomes the one that has been added here.
    pub fn resume(&mut self, mark: Mark, key: &str) -> Result<(), String> {
        let (_, stored, rows) = marked(&self.target, mark)?;
        let old = stored.outline();
        let outline = Outline {
            settings: with_setting(&old.settings, &self.outline.settings, key),
            columns: self.outline.columns.clone(),
            rows,
            comments: old.comments.iter().filter(|(before, _)| *before < rows).cloned().collect(),
        };
        if old.columns.len() != outline.columns.len() {
            return Err(lost_draws(&self.target));
        }
        let length = Spool::write(self.spool.path(), &outline, &stored)?;
        self.spool.keep(length)?;
        self.bytes.clear();
        (self.mark, self.last_write, self.is_resumed) = (mark, Some(interrupt::ticks()), true);
        remove(&self.target)
    }
}

/// The file that has the rows of `target`, and how many of them there were at `mark`.
fn marked(target: &Path, mark: Mark) -> Result<(PathBuf, Stored, usize), String> {
    let path = Some(SpoolWriter::spool_of(target)).filter(|spool| spool.exists());
    let path = path.unwrap_or_else(|| target.into());
    let stored = Stored::open(&path)?;
    let Outline { settings, columns, rows, .. } = stored.outline();
    if settings.is_empty() {
        let path = path.display();
        return Err(format!(
            "{path} was saved again without its settings, so it cannot be resumed"
        ));
    }
    let marked = (mark.length as usize / size_of::<f64>()).checked_div(columns.len());
    let marked = marked.filter(|marked| marked <= rows).ok_or_else(|| lost_draws(&path))?;
    Ok((path, stored, marked))
}
