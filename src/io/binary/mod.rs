//! Draws as numbers and not text: Parquet files, and the spools that they are made from.
//!
//! Parquet cannot be added to, so a run appends its rows to a `spool`, which a checkpoint can mark.
//! `spool_writer` turns that into Parquet when the run ends, and back when it is resumed.

mod parquet_reader;
mod parquet_writer;
mod spool;
mod spool_writer;

use std::path::Path;

use parquet_reader::ParquetFile;
pub(super) use parquet_reader::is_parquet;
pub(super) use parquet_writer::write as write_parquet;
use spool::Spool;
pub use spool_writer::SpoolWriter;

use crate::model::Column;

pub const PARQUET: &str = "parquet";
pub const SPOOL: &str = "spool";

/// The keys of a Parquet file's metadata, and the format's version, which the first holds.
mod key {
    pub const FORMAT: &str = "stannic.format";
    pub const SETTINGS: &str = "stannic.settings";
    pub const COMMENTS: &str = "stannic.comments";
    pub const ROWS: &str = "stannic.rows";
    pub const CHECKSUMS: &str = "stannic.checksums";
}
const VERSION: u32 = 1;

/// The last column of a Parquet file with saved warmup: 1 in those rows, and 0 in the draws. The
/// metadata say the same, but pandas and polars drop them. It is not among an outline's columns.
pub const WARMUP_FLAG: &str = "warmup__";

/// How a Parquet file's `created_by` starts, until another program saves it again.
const CREATOR: &str = "stannic version ";

/// Everything in a file of draws but their values. Comments are without their `#`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Outline {
    /// The comments before the column names.
    pub settings: String,
    pub columns: Vec<Column>,
    pub rows: usize,
    /// The later comments, in order, each with the number of rows before it.
    pub comments: Vec<(usize, String)>,
}

/// Takes a piece of a row: the row's index, the piece's place among the columns asked for, and it.
type Visit<'a> = &'a mut dyn FnMut(usize, usize, &[f64]) -> Result<(), String>;

/// A file whose outline has been read. It is not kept open.
pub(super) enum Stored {
    Parquet(ParquetFile),
    Spool(Spool),
}

impl Stored {
    pub fn open(path: &Path) -> Result<Self, String> {
        match has_extension(path, SPOOL) {
            true => Spool::open(path).map(Self::Spool),
            false => ParquetFile::open(path).map(Self::Parquet),
        }
    }

    pub fn outline(&self) -> &Outline {
        match self {
            Self::Parquet(file) => &file.outline,
            Self::Spool(spool) => &spool.outline,
        }
    }

    /// The rows that are flagged as warmup, if the file has flags.
    pub fn warmup(&self) -> Result<Option<usize>, String> {
        match self {
            Self::Parquet(file) => file.warmup(),
            Self::Spool(_) => Ok(None),
        }
    }

    /// Visits these columns of every row, in pieces and in no fixed order.
    pub fn read(&self, columns: &[usize], visit: Visit) -> Result<(), String> {
        match self {
            Self::Parquet(file) => file.read(columns, visit),
            Self::Spool(spool) => spool.read(columns, visit),
        }
    }
}

pub fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|own| own.eq_ignore_ascii_case(extension))
}

/// A value as it reads back: there is one NaN, and an integer has no negative zero.
#[inline]
fn canonical(value: f64, integer: bool) -> f64 {
    match value.is_nan() {
        true => f64::NAN,
        false if integer => value + 0.0,
        false => value,
    }
}

/// Adds `values` to a checksum. Counting along the rows, they are at `first` and every `step` on.
/// Unlike a CRC, it comes out the same whether the table is gone through by rows or by columns.
fn checksum(total: u32, values: &[f64], first: usize, step: usize) -> u32 {
    const ODD: u64 = 0x9e37_79b9_7f4a_7c15;
    let (mut place, step) = ((first as u64).wrapping_mul(ODD), (step as u64).wrapping_mul(ODD));
    values.iter().fold(total, |total, value| {
        let word = value.to_bits().wrapping_add(place);
        place = place.wrapping_add(step);
        total.wrapping_add(((word ^ word >> 32).wrapping_mul(ODD) >> 32) as u32)
    })
}

/// How many columns are turned from rows to columns, or back, at a time.
fn tile_width(rows: usize) -> usize {
    const MOST_VALUES: usize = 4 << 20;
    (MOST_VALUES / rows.max(1)).clamp(8, 1000)
}

/// Fills `to` with the columns of `from`, whose rows have this `length`.
fn transpose(from: &[f64], length: usize, to: &mut Vec<f64>) {
    const BLOCK: usize = 16;
    let count = from.len() / length.max(1);
    to.resize(from.len(), 0.0);
    for (number, block) in from.chunks(BLOCK * length.max(1)).enumerate() {
        for (column, line) in to.chunks_exact_mut(count).enumerate() {
            let values = block[column..].iter().step_by(length);
            line[number * BLOCK..].iter_mut().zip(values).for_each(|(to, from)| *to = *from);
        }
    }
}
