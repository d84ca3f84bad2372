//! A Stan CSV or Parquet file in; its settings, column names and rows out. `write` is the reverse.
//!
//! [`Reader::open`] reads as far as the column names, so that the caller can choose among them.
//! [`Reader::read`] then streams the rest, and parses only the columns chosen. The file may be of
//! any method, from any release of CmdStan, from rstan, or written by R from draws.

mod files;
mod fit;
mod header;
mod row;
mod stored;
#[cfg(test)]
mod tests;
mod unfinished;
mod write;

use std::fs::File;
use std::io::{BufRead, BufReader};
use std::path::Path;

pub use files::{files, is_fit, is_named_as_draws};
pub(super) use fit::check_distinct;
pub use fit::{Fit, MOST_VALUES, Scanned, Summarised};
pub use header::{DROPPED, Header};
use row::RowParser;
pub use write::{Format, Writer, dropped_setting, write};

pub use super::binary::Outline;
use super::binary::{PARQUET, SPOOL, Stored, has_extension};

const BUFFER: usize = 1 << 17;

/// The contents of one file. Rows are laid end to end, each with a value for each of `names`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Draws {
    pub header: Header,
    /// The columns that were kept.
    pub names: Vec<String>,
    /// The rows saved during warmup.
    pub warmup: Vec<f64>,
    /// The row that `variational` writes before its draws.
    pub mean: Option<Vec<f64>>,
    /// The other rows. For `optimize`, the last is the optimum.
    pub values: Vec<f64>,
    /// The number of rows in `values`.
    pub count: usize,
    pub step_size: Option<f64>,
    /// Seconds, by the label that the file gives them: `Warm-up`, `Sampling`, `Total`, ...
    pub times: Vec<(String, f64)>,
    /// The comments after the column names, without their `#`. They include the metric.
    pub comments: Vec<String>,
    /// Whether the file ends before its run did. A last row that is only partly there is dropped.
    pub cut_short: bool,
}

impl Draws {
    pub fn row(&self, index: usize) -> &[f64] {
        &self.values[index * self.names.len()..][..self.names.len()]
    }

    pub fn rows(&self) -> impl DoubleEndedIterator<Item = &[f64]> + ExactSizeIterator {
        (0..self.count).map(|index| self.row(index))
    }

    pub fn seconds(&self, label: &str) -> Option<f64> {
        self.times.iter().find(|(own, _)| own == label).map(|&(_, seconds)| seconds)
    }

    fn add_comment(&mut self, comment: String) {
        if let Some((key, value)) = comment.split_once('=')
            && key.trim().eq_ignore_ascii_case("step size")
        {
            self.step_size = value.trim().parse().ok();
        } else if let Some((before, label)) = comment.split_once(" seconds (")
            && let Some(Ok(seconds)) = before.rsplit([' ', ':']).next().map(str::parse)
        {
            self.times.push((label.trim_end_matches(')').into(), seconds));
        }
        self.comments.push(comment);
    }

    /// Takes rows from the front of `values`.
    fn take_rows(&mut self, rows: usize) -> Vec<f64> {
        let rows = rows.min(self.count);
        self.count -= rows;
        match self.count {
            0 => std::mem::take(&mut self.values),
            _ => self.values.drain(..rows * self.names.len()).collect(),
        }
    }
}

/// Reads every column of a file.
pub fn read(path: &Path) -> Result<Draws, String> {
    Reader::open(path)?.read_all()
}

/// A file that has been read as far as its column names. Each error starts with its name.
pub struct Reader<R = BufReader<File>> {
    pub header: Header,
    body: Body<R>,
}

enum Body<R> {
    Text(Lines<R>),
    Stored(Box<Stored>),
}

impl Reader {
    pub fn open(path: &Path) -> Result<Self, String> {
        let mut file = BufReader::with_capacity(BUFFER, super::open(path)?);
        let name = path.display().to_string();
        // `run` writes Stan CSV under any name.
        let is_binary = [PARQUET, SPOOL].iter().any(|extension| has_extension(path, extension))
            && !file.fill_buf().is_ok_and(|start| start.starts_with(b"#"));
        if !is_binary {
            return Self::new(file, &name);
        }
        if !path.is_file() {
            return Err(format!("{name} must be a file: Parquet cannot be read from a pipe"));
        }
        let stored = Box::new(Stored::open(path)?);
        Ok(Self { header: Header::of(stored.outline(), name)?, body: Body::Stored(stored) })
    }
}

impl<R: BufRead> Reader<R> {
    /// Reads from anywhere. `name` stands for the file in messages.
    pub fn new(source: R, name: &str) -> Result<Self, String> {
        let mut lines = Lines { source, name: name.into(), number: 0, bytes: Vec::new() };
        Ok(Self { header: Header::read(&mut lines)?, body: Body::Text(lines) })
    }

    fn integers(&self) -> Option<Vec<bool>> {
        let Body::Stored(stored) = &self.body else { return None };
        Some(stored.outline().columns.iter().map(|column| column.integer).collect())
    }

    /// The number of rows, if the file is of a kind that says. Such a reader holds no file open.
    fn rows(&self) -> Option<usize> {
        match &self.body {
            Body::Text(_) => None,
            Body::Stored(stored) => Some(stored.outline().rows),
        }
    }

    pub fn read_all(self) -> Result<Draws, String> {
        let all: Vec<usize> = (0..self.header.columns.len()).collect();
        self.read(&all)
    }

    /// Reads the rows, and keeps these indices of `header.columns`, in the order given.
    pub fn read(self, kept: &[usize]) -> Result<Draws, String> {
        let Self { header, body } = self;
        let names = kept.iter().map(|&column| header.columns[column].clone()).collect();
        let mut draws = Draws { names, ..Draws::default() };
        let has_mean = header.method() == "variational";
        // Rows that come before the draws, unless a comment marks the end of warmup.
        let mut leading = header.saved_warmup() + usize::from(has_mean);
        match body {
            Body::Text(lines) => read_lines(lines, &header, kept, &mut draws, &mut leading)?,
            Body::Stored(stored) => {
                let (read, warmup) = stored::read(&stored, &header, kept)?;
                (draws, leading) =
                    (Draws { names: draws.names, ..read }, warmup.unwrap_or(leading));
            }
        }
        if has_mean {
            draws.mean = (draws.count > 0).then(|| draws.take_rows(1));
        } else if leading > 0 {
            draws.warmup = draws.take_rows(leading);
        }
        let is_short = header.planned_draws().map(|due| draws.count < due);
        draws.cut_short |= draws.times.is_empty() && is_short.unwrap_or(header.ends_with_times());
        Ok(Draws { header, ..draws })
    }
}

/// Adds the rest of a Stan CSV file. A comment that ends warmup takes the place of `leading`.
fn read_lines(
    mut lines: Lines<impl BufRead>,
    header: &Header,
    kept: &[usize],
    draws: &mut Draws,
    leading: &mut usize,
) -> Result<(), String> {
    let parser = RowParser::new(&header.columns, kept);
    while lines.advance()? {
        if let Some(comment) = lines.comment().filter(|comment| !is_failed_cell(comment)) {
            if ends_warmup(&comment) && draws.warmup.is_empty() {
                (draws.warmup, *leading) = (draws.take_rows(draws.count), 0);
            }
            draws.add_comment(comment.trim_start().into());
            continue;
        }
        let start = draws.values.len();
        (draws.values.try_reserve(kept.len()))
            .map_err(|_| lines.fault("the draws are too many to hold in memory"))?;
        draws.values.resize(start + kept.len(), 0.0);
        let parsed = parser.parse(lines.text(), &mut draws.values[start..]);
        // Without its line break a row may lack digits too, so it counts only as the last line.
        let more_are_due = || {
            header.ends_with_times()
                || header.planned_draws().is_some_and(|due| draws.count + 1 < *leading + due)
        };
        if !lines.is_terminated() && (parsed.is_err() || more_are_due()) {
            draws.values.truncate(start);
            draws.cut_short = true;
        } else {
            parsed.map_err(|complaint| lines.fault(&complaint))?;
            draws.count += 1;
        }
    }
    Ok(())
}

fn ends_warmup(comment: &str) -> bool {
    // The second form is that of Stan 1.
    comment.trim_start() == "Adaptation terminated" || comment.ends_with(") adaptation finished")
}

/// Whether a line only looks like a comment: a spreadsheet saves `-inf` as `#NAME?`.
fn is_failed_cell(comment: &str) -> bool {
    let cell = comment.split(',').next().unwrap_or_default();
    let is_word = !cell.contains(|letter: char| letter.is_whitespace() || letter.is_lowercase());
    cell == "N/A" || is_word && cell.contains(char::is_uppercase) && cell.ends_with(['!', '?'])
}

/// The lines of a file that hold anything.
struct Lines<R> {
    source: R,
    name: String,
    number: usize,
    bytes: Vec<u8>,
}

impl<R: BufRead> Lines<R> {
    /// Moves to the next line, and says whether there is one.
    fn advance(&mut self) -> Result<bool, String> {
        loop {
            self.bytes.clear();
            self.number += 1;
            let read = self.source.read_until(b'\n', &mut self.bytes);
            if read
                .map_err(|error| format!("cannot read {}: {}", self.name, super::reason(&error)))?
                == 0
            {
                return Ok(false);
            }
            if !self.text().is_empty() {
                return Ok(true);
            }
        }
    }

    /// The line, without the commas with which a spreadsheet pads it.
    fn text(&self) -> &[u8] {
        let text = self.bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&self.bytes);
        let last = text.iter().rposition(|&byte| byte != b',' && !byte.is_ascii_whitespace());
        last.map_or(&[], |last| text[..=last].trim_ascii_start())
    }

    /// What follows the `#`.
    fn comment(&self) -> Option<String> {
        Some(String::from_utf8_lossy(self.text().strip_prefix(b"#")?).into())
    }

    fn is_terminated(&self) -> bool {
        self.bytes.ends_with(b"\n")
    }

    fn fault(&self, complaint: &str) -> String {
        format!("{}:{}: {complaint}", self.name, self.number)
    }
}
