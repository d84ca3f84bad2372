//! Draws in, row by row or all at once; a file in either format out.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use super::header::DROPPED;
use super::stored::saved_warmup;
use crate::io::binary::{self, Outline, PARQUET, SpoolWriter};
use crate::io::{CsvWriter, Mark, OutputFile, Precision};
use crate::model::Model;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Format {
    #[default]
    Csv,
    Parquet,
}

impl FromStr for Format {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        let found = [Self::Csv, Self::Parquet].into_iter().find(|own| own.extension() == name);
        found.ok_or_else(|| format!("the format must be `csv` or `parquet`, not `{name}`"))
    }
}

impl Format {
    pub fn extension(self) -> &'static str {
        match self {
            Self::Csv => "csv",
            Self::Parquet => PARQUET,
        }
    }

    /// `path`, with this format's extension in place of its own.
    pub fn file(self, path: &Path) -> PathBuf {
        path.with_extension(self.extension())
    }

    /// The files that may hold the rows that are meant for `path`.
    pub fn files(self, path: &Path) -> impl Iterator<Item = PathBuf> + use<> {
        let spool = (self == Self::Parquet).then(|| SpoolWriter::spool_of(path));
        [path.into()].into_iter().chain(spool)
    }

    /// Checks that a file still holds what it did at a [`Writer::mark`].
    pub fn check(self, path: &Path, mark: Mark) -> Result<(), String> {
        match self {
            Self::Csv => CsvWriter::check(path, mark),
            Self::Parquet => SpoolWriter::check(path, mark),
        }
    }
}

/// The opening comment that names the variables that a model's rows leave out, if there are any.
pub fn dropped_setting(model: &Model) -> Option<String> {
    let names = model.dropped();
    (!names.is_empty()).then(|| format!("{DROPPED} = {}", names.join(",")))
}

/// Writes draws that are in memory, at full precision. `values` has the outline's rows, end to end.
pub fn write(path: &Path, format: Format, outline: &Outline, values: &[f64]) -> Result<(), String> {
    let width = outline.columns.len();
    if width == 0 || values.len() != outline.rows * width {
        return Err(format!("cannot write {}: the draws do not fill its columns", path.display()));
    }
    if format == Format::Parquet {
        let fill = &mut |rows: Range<usize>, columns: Range<usize>, tile: &mut [f64]| {
            for (row, piece) in rows.zip(tile.chunks_exact_mut(columns.len())) {
                piece.copy_from_slice(&values[row * width..][columns.clone()]);
            }
            Ok(())
        };
        return binary::write_parquet(path, outline, saved_warmup(outline), fill, false);
    }
    let mut writer = CsvWriter::new(OutputFile::reserve(path)?, Precision::Full);
    outline.settings.lines().for_each(|line| writer.comment(line));
    writer.header(outline.columns.iter().map(|column| (column.name.as_str(), column.integer)));
    let mut comments = outline.comments.iter().peekable();
    for (index, row) in values.chunks_exact(width).enumerate() {
        while let Some((_, text)) = comments.next_if(|(before, _)| *before <= index) {
            writer.comment(text);
        }
        writer.row(row)?;
    }
    comments.for_each(|(_, text)| writer.comment(text));
    writer.flush()
}

/// Takes comments, then a header, then rows and more comments. See [`CsvWriter`] for each method.
pub enum Writer {
    Csv(CsvWriter),
    Parquet(SpoolWriter),
}

macro_rules! either {
    ($writer:expr, $own:ident => $call:expr) => {
        match $writer {
            Writer::Csv($own) => $call,
            Writer::Parquet($own) => $call,
        }
    };
}

impl Writer {
    /// `reserve` is asked for each file that will be written. Parquet always has full precision.
    pub fn new(
        path: &Path,
        format: Format,
        precision: Precision,
        reserve: impl Fn(&Path) -> Result<OutputFile, String>,
    ) -> Result<Self, String> {
        let file = reserve(path)?;
        Ok(match format {
            Format::Csv => Self::Csv(CsvWriter::new(file, precision)),
            Format::Parquet => {
                Self::Parquet(SpoolWriter::new(reserve(&SpoolWriter::spool_of(path))?, path))
            }
        })
    }

    pub fn comment(&mut self, text: &str) {
        either!(self, writer => writer.comment(text));
    }

    pub fn header<'a>(&mut self, columns: impl IntoIterator<Item = (&'a str, bool)>) {
        either!(self, writer => writer.header(columns));
    }

    #[inline]
    pub fn row(&mut self, values: &[f64]) -> Result<(), String> {
        either!(self, writer => writer.row(values))
    }

    pub fn has_started(&self) -> bool {
        either!(self, writer => writer.has_started())
    }

    pub fn flush(&mut self) -> Result<(), String> {
        either!(self, writer => writer.flush())
    }

    pub fn mark(&self) -> Option<Mark> {
        either!(self, writer => writer.mark())
    }

    pub fn resume(&mut self, mark: Mark, key: &str) -> Result<(), String> {
        either!(self, writer => writer.resume(mark, key))
    }

    /// Leaves the file in its final form.
    pub fn finish(self) -> Result<(), String> {
        match self {
            Self::Csv(mut writer) => writer.flush(),
            Self::Parquet(writer) => writer.finish(saved_warmup),
        }
    }
}
