//! A CSV file in, its columns out.
//!
//! The file is streamed, and only the columns that are asked for are parsed and kept. Rows that do
//! not line up fail the file. A cell that is not a number makes its column [`Datum::Unusable`].

mod column;
mod layout;

use std::io::{self, Read};

use csv::ByteRecord;

use super::data::START;
use super::{excerpt, reason};
use crate::memory;
use crate::model::{DataSource, may_fill};
use crate::value::{Bindings, Datum};
use column::{Column, Place, is_blank, is_number, text};
use layout::Layout;

const TOTALS: [&str; 5] = ["total", "totals", "sum", "mean", "average"];

/// Reads the columns that fill `variables`. `start` is the file's first [`START`] bytes.
pub(super) fn read(
    start: &[u8],
    rest: impl Read,
    name: &str,
    variables: &[&str],
) -> Result<DataSource, String> {
    let is_wanted = |column: &str| variables.iter().any(|variable| may_fill(column, variable));
    // Windows has one CR for each LF, or two when a line end has been converted twice.
    let count = |end| start.iter().take(START / 16).filter(|&&byte| byte == end).count();
    let ends_in_cr = count(b'\r') > 2 * count(b'\n');
    let layout = Layout::find(|| LineFeeds { source: start, ends_in_cr }, is_wanted);
    let source = LineFeeds { source: start.chain(rest), ends_in_cr }.chain(&b"\n"[..]);
    let mut table = Table {
        reader: layout::reader(source, layout.separator),
        record: ByteRecord::new(),
        layout,
        name,
        line: 0,
        columns: Vec::new(),
    };
    let names = table.header()?;
    let (mut bindings, mut seen) = (Bindings::new(), rustc_hash::FxHashMap::default());
    for (index, name) in names.iter().enumerate() {
        if !is_wanted(name) {
            bindings.insert(excerpt(name), Datum::Unusable("was not read".into()));
        } else if let Some(first) = seen.insert(name, index) {
            let places = format!("columns {} and {}", first + 1, index + 1);
            let reason = format!("is given twice, in {places}; keep one");
            bindings.insert(name.clone(), Datum::Unusable(reason));
        } else {
            table.columns.push(Column::new(index, layout.separator));
        }
    }
    let rows = table.rows(&names)?;
    let has_decimal_points = table.columns.iter().any(Column::has_decimal_point);
    for column in table.columns {
        let name = names[column.index].clone();
        bindings.entry(name).or_insert_with(|| column.finish(has_decimal_points));
    }
    Ok(DataSource { name: name.into(), bindings, rows: Some(rows) })
}

struct Table<'a, R> {
    reader: csv::Reader<R>,
    record: ByteRecord,
    layout: Layout,
    name: &'a str,
    /// The line on which `record` ends.
    line: u64,
    columns: Vec<Column>,
}

impl<R: Read> Table<'_, R> {
    /// Moves to the next line that has any character. Says whether there was one.
    fn advance(&mut self) -> Result<bool, String> {
        let found = self.reader.read_byte_record(&mut self.record);
        self.line = self.reader.position().line() - 1;
        found.map_err(|error| format!("cannot read {}: {}", self.name, reason(&error.into())))
    }

    fn fault<T>(&self, message: &str) -> Result<T, String> {
        Err(format!("{}:{}: {message}", self.name, self.line))
    }

    /// Passes over any title, and gives the columns' names.
    fn header(&mut self) -> Result<Vec<String>, String> {
        let mut has_numbers = false;
        for _ in 0..self.layout.titles {
            self.advance()?;
            has_numbers |= self.record.iter().any(is_number);
        }
        if !self.advance()? || self.record.iter().all(is_blank) {
            return Err(format!("{} is empty; a table starts with its columns' names", self.name));
        }
        if has_numbers {
            return self.fault("the columns' names are here, below numbers; put the names first");
        }
        if self.record.iter().all(is_number) {
            return self.fault("this line has only numbers, but must have the columns' names");
        }
        Ok(self.record.iter().map(text).collect())
    }

    /// Fills the columns, and counts the rows.
    fn rows(&mut self, names: &[String]) -> Result<usize, String> {
        let named = names.iter().rposition(|name| !name.is_empty()).map_or(0, |last| last + 1);
        // The first blank row counts only if a full one follows.
        let (mut rows, mut width, mut blank) = (0, None, None);
        let (mut last, mut last_line) = (ByteRecord::new(), 0);
        loop {
            let (before, next_line) = (self.reader.position().clone(), self.line + 1);
            if !self.advance()? {
                self.line = last_line;
                return self.check_total(&last).map(|()| rows);
            }
            if names.len() == 1 && self.line > next_line {
                blank.get_or_insert(next_line);
            }
            if self.record.iter().all(is_blank) && !(names.len() == 1 && self.is_quoted(&before)) {
                if names.len() == 1 || self.record.len() > 1 {
                    blank.get_or_insert(self.line);
                }
                continue;
            }
            rows += 1;
            self.check_quotes(names.len(), next_line)?;
            if width != Some(self.record.len()) || self.record.len() > names.len() {
                self.check_width(names.len(), named, width)?;
                width = Some(self.record.len());
            }
            if let Some(line) = blank.take() {
                self.columns.iter_mut().for_each(|column| column.gap(Place { row: rows, line }));
            }
            if !memory::claim(self.columns.len() * size_of::<f64>()) {
                return self.fault("there is not enough memory for more rows");
            }
            let place = Place { row: rows, line: self.line };
            for column in &mut self.columns {
                column.push(&self.record[column.index], place);
            }
            std::mem::swap(&mut last, &mut self.record);
            last_line = self.line;
        }
    }

    /// Whether a lone cell had quotes, as pandas gives a missing value in a table of one column.
    fn is_quoted(&self, before: &csv::Position) -> bool {
        let after = self.reader.position();
        let length = (after.byte() - before.byte()) - (after.line() - before.line());
        self.record.len() == 1 && length > self.record.as_slice().len() as u64
    }

    /// Every row must have the same number of cells, with one for each name and nothing beyond.
    fn check_width(&self, heads: usize, named: usize, usual: Option<usize>) -> Result<(), String> {
        let cells = self.record.len();
        let is_aligned = cells >= named && self.record.iter().skip(heads).all(is_blank);
        let (expected, other) = match usual {
            _ if !is_aligned => (named, "the header has"),
            Some(usual) if usual != cells => (usual, "those before it have"),
            _ => return Ok(()),
        };
        let cause = match self.layout.separator {
            _ if cells < expected => "",
            b',' => ". Is there a decimal comma, a comma in unquoted text, or a row's name?",
            _ => ". Is there a separator in unquoted text, or a row's name?",
        };
        let noun = if cells == 1 { "cell" } else { "cells" };
        self.fault(&format!("this row has {cells} {noun}, but {other} {expected}{cause}"))
    }

    /// A spreadsheet's last row may sum up the others, with its label in a column that is not used.
    fn check_total(&self, last: &ByteRecord) -> Result<(), String> {
        let is_label = |cell: &String| {
            let is_any = |word: &str| TOTALS.iter().any(|total| total.eq_ignore_ascii_case(word));
            cell.split([' ', ':']).any(is_any)
        };
        match last.iter().map(text).find(is_label) {
            Some(label) if !self.columns.is_empty() && self.columns.iter().all(Column::ends_in_total) => self.fault(&format!(
                "this row, `{}`, sums up the others, but would be read as an observation; remove \
                 it, or if it is one, change that label",
                excerpt(&label)
            )),
            _ => Ok(()),
        }
    }

    /// A quote that is never closed would hide the rows after `line` in one cell.
    fn check_quotes(&self, heads: usize, line: u64) -> Result<(), String> {
        if self.line == line {
            return Ok(());
        }
        let is_row = |line: &[u8]| {
            let cells: Vec<_> = line.split(|&byte| byte == self.layout.separator).collect();
            cells.len() == heads && self.columns.iter().any(|column| is_number(cells[column.index]))
        };
        let is_end = |byte: &u8| *byte == b'\n';
        if !self.record.iter().any(|cell| cell.split(is_end).skip(1).any(is_row)) {
            return Ok(());
        }
        let name = self.name;
        Err(format!("{name}:{line}: this row opens a quote that takes in the rows after it"))
    }
}

/// Text whose lines end in LF, even if they ended in CR alone, as on old Macs.
struct LineFeeds<R> {
    source: R,
    ends_in_cr: bool,
}

impl<R: Read> Read for LineFeeds<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.source.read(buffer)?;
        if self.ends_in_cr {
            buffer[..count].iter_mut().filter(|byte| **byte == b'\r').for_each(|end| *end = b'\n');
        }
        Ok(count)
    }
}
