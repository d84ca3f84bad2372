//! The cells of one column in; its numbers, or the first reason why it has none, out.

use std::fmt;

use crate::io::data::MISSING;
use crate::io::excerpt;
use crate::value::Datum;

/// A row, counted from the first below the names, and its line in the file.
#[derive(Clone, Copy)]
pub struct Place {
    pub row: usize,
    pub line: u64,
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "in row {} (line {})", self.row, self.line)
    }
}

pub struct Column {
    /// Its position in a row.
    pub index: usize,
    values: Vec<f64>,
    fault: Option<String>,
    /// The number of faulty cells after the first.
    others: usize,
    points: Points,
}

/// What the points in a column's numbers are. Where semicolons separate the cells, the decimal
/// mark is often a comma, and `1.234` is then a whole number.
enum Points {
    Decimal,
    Unseen,
    /// All could mark thousands. This is the complaint about the first.
    Doubtful(String),
}

impl Column {
    pub fn new(index: usize, separator: u8) -> Self {
        let points = if separator == b';' { Points::Unseen } else { Points::Decimal };
        Self { index, values: Vec::new(), fault: None, others: 0, points }
    }

    #[inline]
    pub fn push(&mut self, cell: &[u8], place: Place) {
        match fast_float2::parse::<f64, _>(cell.trim_ascii()) {
            Ok(value) if value.is_finite() => self.values.push(value),
            _ => self.push_unusual(&text(cell), place),
        }
        if !matches!(self.points, Points::Decimal) && cell.contains(&b'.') {
            self.see_point(&text(cell), place);
        }
    }

    #[cold]
    fn push_unusual(&mut self, text: &str, place: Place) {
        match number(text) {
            Ok(value) => self.values.push(value),
            Err(remark) if text.is_empty() => self.refuse(|| format!("is blank {place}{remark}")),
            Err(remark) => self.refuse(|| format!("has `{}` {place}{remark}", excerpt(text))),
        }
    }

    /// Notes a row with nothing in it, which may or may not stand for an observation.
    pub fn gap(&mut self, place: Place) {
        self.refuse(|| format!("is blank {place}{MISSING}; remove the line if it is only a gap"));
    }

    fn refuse(&mut self, complaint: impl FnOnce() -> String) {
        self.others += usize::from(self.fault.is_some());
        self.fault.get_or_insert_with(complaint);
    }

    fn see_point(&mut self, text: &str, place: Place) {
        if !is_grouped(text) {
            self.points = Points::Decimal;
        } else if matches!(self.points, Points::Unseen) {
            self.points = Points::Doubtful(format!(
                "has `{text}` {place}, and between semicolons that point may mark decimals or \
                 thousands; save the table with commas between its cells"
            ));
        }
    }

    /// Whether the last number is the sum or the mean of the others, perhaps rounded.
    pub fn ends_in_total(&self) -> bool {
        let [others @ .., last] = &self.values[..] else { return false };
        let sum: f64 = others.iter().sum();
        let is_near = |total: f64| (total - last).abs() <= 0.01 * total.abs().max(1.0);
        others.len() > 1 && (is_near(sum) || is_near(sum / others.len() as f64))
    }

    pub fn has_decimal_point(&self) -> bool {
        matches!(self.points, Points::Decimal)
    }

    /// `has_decimal_points` is whether any of the table's columns showed one.
    pub fn finish(mut self, has_decimal_points: bool) -> Datum {
        match (self.fault, self.points) {
            (Some(fault), _) if self.others == 0 => Datum::Unusable(fault),
            (Some(fault), _) => {
                Datum::Unusable(format!("{fault} ({} of its cells are at fault)", self.others + 1))
            }
            (None, Points::Doubtful(doubt)) if !has_decimal_points => Datum::Unusable(doubt),
            (None, _) => {
                self.values.shrink_to_fit();
                Datum::Numbers { dims: vec![self.values.len()], values: self.values }
            }
        }
    }
}

/// A cell without the blanks around it, or the quotes that a blank before them has left in place.
pub fn text(cell: &[u8]) -> String {
    let text = String::from_utf8_lossy(cell);
    let text = text.trim();
    text.strip_prefix('"').and_then(|open| open.strip_suffix('"')).unwrap_or(text).trim().into()
}

#[inline]
pub fn is_blank(cell: &[u8]) -> bool {
    cell.trim_ascii().is_empty()
}

pub fn is_number(cell: &[u8]) -> bool {
    number(&text(cell)).is_ok()
}

/// The number in a cell, or the end of a complaint about it.
fn number(text: &str) -> Result<f64, &'static str> {
    const ABSENT: [&str; 8] = ["", ".", "NA", "N/A", "#N/A", "<NA>", "null", "None"];
    let is_any = |words: &[&str]| words.iter().any(|word| word.eq_ignore_ascii_case(text));
    let parses = |text: &str| text.parse::<f64>().is_ok();
    Err(match text.replace('\u{2212}', "-").parse::<f64>() {
        Ok(value) if value.is_nan() => MISSING,
        Ok(value) if value.is_infinite() && text.contains(|c: char| c.is_ascii_digit()) => {
            ", which is too large for a real"
        }
        Ok(value) => return Ok(value),
        Err(_) if is_any(&ABSENT) => MISSING,
        Err(_) if is_any(&["true", "false"]) => ", and Stan takes only numbers: write 1 and 0",
        Err(_) if text.starts_with(['<', '>', '≤', '≥']) => {
            ", which is censored: give the limit in one column, and a 0 or 1 in another"
        }
        Err(_) if text.contains(',') && parses(&text.replace([',', '.'], "")) => {
            ", where a comma may mark decimals or thousands: write numbers as 1234.5"
        }
        Err(_) => ", and Stan takes only numbers",
    })
}

/// Whether a number could be a whole one with a point before its last three digits.
fn is_grouped(text: &str) -> bool {
    text.trim_start_matches(['-', '+']).split_once('.').is_some_and(|(before, after)| {
        let is_digits = before.bytes().chain(after.bytes()).all(|byte| byte.is_ascii_digit());
        is_digits && matches!(before.len(), 1..=3) && !before.starts_with('0') && after.len() == 3
    })
}
