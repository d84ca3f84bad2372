//! A file of data, initial values, a metric or points in; [`Bindings`] out.
//!
//! Any of them may be JSON or an R dump. Data may also be a table.

use std::collections::btree_map::Entry;
use std::io::Read;
use std::path::Path;

use super::scanner::{Scanned, Scanner, not_text};
use super::{excerpt, json, r_dump, reason, table};
use crate::model::DataSource;
use crate::value::{Bindings, Datum};

/// Brackets may nest this deep.
pub(super) const DEEPEST: usize = 100;

/// How many bytes of a file are looked at to find its form.
pub(super) const START: usize = 1 << 20;

/// Ends the complaint about a `null` or an `NA`.
pub(super) const MISSING: &str = ", and Stan has no missing values";

/// Reads JSON if the file's name ends in `.json` or its text opens with a bracket, and otherwise
/// an R dump. An error starts with the name.
pub fn read(path: &Path) -> Result<Bindings, String> {
    variables(super::open(path)?, path)
}

/// Reads a file of data in any format. Of a table it keeps the columns that fill `wanted`, which
/// for a program are its [`data_names`](crate::model::data_names).
pub fn source(path: &Path, wanted: &[&str]) -> Result<DataSource, String> {
    let (mut file, name, mut start) = (super::open(path)?, path.display().to_string(), Vec::new());
    let read = file.by_ref().take(START as u64).read_to_end(&mut start);
    read.map_err(|error| format!("cannot read {name}: {}", reason(&error)))?;
    if not_text(&start).is_none() && is_table(path, &start) {
        return table::read(&start, file, &name, wanted);
    }
    Ok(DataSource { name, bindings: variables(start.chain(file), path)?, rows: None })
}

/// Whether a file is named as a table is, or has a first line that only a table could have.
fn is_table(path: &Path, start: &[u8]) -> bool {
    let text = start.strip_prefix("\u{feff}".as_bytes()).unwrap_or(start).trim_ascii_start();
    let line = text.split(|&byte| byte == b'\n').next().unwrap_or_default().trim_ascii_end();
    let has = |marks: &[u8]| line.iter().any(|byte| marks.contains(byte));
    let is_header = has(b",;\t") && !has(b"<=#[") && !line.starts_with(b";");
    let is_named = ends_in(path, "csv") || ends_in(path, "tsv");
    !line.starts_with(b"{") && (is_named || is_header && !ends_in(path, "json"))
}

fn ends_in(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case(extension))
}

fn variables(reader: impl Read, path: &Path) -> Result<Bindings, String> {
    scan(reader, &path.display().to_string(), |mut scanner| {
        if ends_in(path, "json") || matches!(scanner.peek()?, Some(b'{' | b'[')) {
            json::document(scanner)
        } else {
            r_dump::document(scanner)
        }
    })
}

/// Runs a format's parser. An error starts with `name`, the line and the column.
pub(super) fn scan<R: Read>(
    reader: R,
    name: &str,
    document: impl FnOnce(Scanner<R>) -> Scanned<Bindings>,
) -> Result<Bindings, String> {
    Scanner::new(reader).and_then(document).map_err(|fault| {
        format!("{name}:{}:{}: {}", fault.place.line, fault.place.column, fault.message)
    })
}

/// Adds to a fault the variable in whose value it lies.
pub(super) fn within<T>(variable: &str, result: Scanned<T>) -> Scanned<T> {
    result.map_err(|mut fault| {
        fault.message += &format!(" (while reading `{}`)", excerpt(variable));
        fault
    })
}

/// Binds a name. If it already has a value, there is no telling which is meant.
pub(super) fn bind(bindings: &mut Bindings, name: String, datum: Datum, line: u64) {
    match bindings.entry(name) {
        Entry::Vacant(entry) => drop(entry.insert(datum)),
        Entry::Occupied(mut entry) => {
            entry
                .insert(Datum::Unusable(format!("is given twice, again on line {line}; keep one")));
        }
    }
}

/// Completes "`name` ...", for the first of a value's faults. `position` counts from one.
pub(super) fn complaint(what: &str, position: &[usize], remark: &str) -> String {
    match position {
        [] => format!("is {what}{remark}"),
        _ => format!("has {what} at {position:?}{remark}"),
    }
}
