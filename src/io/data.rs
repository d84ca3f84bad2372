//! A file of data, initial values, a metric or points in, as JSON or as an R dump; [`Bindings`] out.

use std::collections::btree_map::Entry;
use std::io::Read;
use std::path::Path;

use super::scanner::{Scanned, Scanner};
use super::{excerpt, json, r_dump};
use crate::value::{Bindings, Datum};

/// Brackets may nest this deep.
pub(super) const DEEPEST: usize = 100;

/// Ends the complaint about a `null` or an `NA`.
pub(super) const MISSING: &str = ", and Stan has no missing values";

/// Reads JSON if the file's name ends in `.json` or its text opens with a bracket, and otherwise
/// an R dump. An error starts with the name.
pub fn read(path: &Path) -> Result<Bindings, String> {
    let is_json = path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("json"));
    scan(super::open(path)?, &path.display().to_string(), |mut scanner| {
        if is_json || matches!(scanner.peek()?, Some(b'{' | b'[')) {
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
