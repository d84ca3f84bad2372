//! The start of a table in; its separator, and the row with its columns' names, out.

use std::cmp::Reverse;
use std::io::Read;

use super::column::{is_blank, text};

/// In order of preference.
const SEPARATORS: [u8; 4] = *b",;\t|";

/// The names are looked for in this many rows.
const ROWS_SEARCHED: usize = 30;

#[derive(Clone, Copy)]
pub struct Layout {
    pub separator: u8,
    /// The number of rows above the names.
    pub titles: usize,
}

impl Layout {
    /// The names are in the first row that has a wanted one, or failing that, anything at all.
    pub fn find<R: Read>(start: impl Fn() -> R, is_wanted: impl Fn(&str) -> bool) -> Self {
        let mut candidates = Vec::new();
        for separator in SEPARATORS {
            let rows = reader(start(), separator).into_byte_records().map_while(Result::ok);
            for (titles, row) in rows.take(ROWS_SEARCHED).enumerate() {
                let wanted = row.iter().filter(|cell| is_wanted(&text(cell))).count();
                let is_blank = row.iter().all(is_blank);
                let rank = (wanted == 0, is_blank, titles, Reverse(wanted), Reverse(row.len()));
                candidates.push((rank, Self { separator, titles }));
                if wanted > 0 {
                    break;
                }
            }
        }
        let best = candidates.into_iter().min_by_key(|&(rank, _)| rank);
        best.map_or(Self { separator: SEPARATORS[0], titles: 0 }, |(_, layout)| layout)
    }
}

/// Splits at LF alone, so that lines are counted exactly. A CR before it is one more blank.
pub fn reader<R: Read>(source: R, separator: u8) -> csv::Reader<R> {
    csv::ReaderBuilder::new()
        .delimiter(separator)
        .terminator(csv::Terminator::Any(b'\n'))
        .has_headers(false)
        .flexible(true)
        .buffer_capacity(1 << 16)
        .from_reader(source)
}
