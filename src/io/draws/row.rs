//! One line of numbers in, the values of the chosen columns out.
//!
//! A number is parsed where it lies, which also finds its end. Other columns are only counted.

use crate::io::excerpt;

pub struct RowParser<'a> {
    columns: &'a [String],
    /// Each kept column and its place in the result, by column.
    kept: Vec<(usize, usize)>,
}

impl<'a> RowParser<'a> {
    pub fn new(columns: &'a [String], kept: &[usize]) -> Self {
        let mut kept: Vec<_> = kept.iter().copied().zip(0..).collect();
        kept.sort_unstable();
        Self { columns, kept }
    }

    pub fn parse(&self, line: &[u8], row: &mut [f64]) -> Result<(), String> {
        // `rest` starts at column `next`, and is `None` after the line's last field.
        let (mut rest, mut next, mut value) = (Some(line), 0, 0.0);
        for &(column, place) in &self.kept {
            if column >= next {
                let field = rest.and_then(|rest| skip_fields(rest, column - next));
                let field = field.ok_or_else(|| self.miscounted(line))?;
                (value, rest) =
                    number(field).ok_or_else(|| self.unreadable(line, field, column))?;
                next = column + 1;
            }
            row[place] = value;
        }
        let left = rest.map_or(0, |rest| commas(rest) + 1);
        if next + left == self.columns.len() { Ok(()) } else { Err(self.miscounted(line)) }
    }

    #[cold]
    fn miscounted(&self, line: &[u8]) -> String {
        let (found, due) = (commas(line) + 1, self.columns.len());
        let place = match self.columns.get(found) {
            Some(name) => format!("ends before column {} (`{}`)", found + 1, excerpt(name)),
            None => format!("goes on after column {due}"),
        };
        format!("the row {place}: it has {found} values, and there are {due} columns")
    }

    #[cold]
    fn unreadable(&self, line: &[u8], field: &[u8], column: usize) -> String {
        let found = match String::from_utf8_lossy(split_field(field).0).trim() {
            text if column == 0 && text == self.columns[0] && line.len() > text.len() => {
                return "the column names come again: give each chain as a file of its own".into();
            }
            "" => "empty".into(),
            text => format!("`{}`", excerpt(text)),
        };
        let name = excerpt(&self.columns[column]);
        format!("column {} (`{name}`) is {found}, but must be a number", column + 1)
    }
}

/// The value of the first field, and what follows its comma.
#[inline]
fn number(text: &[u8]) -> Option<(f64, Option<&[u8]>)> {
    // Pathfinder puts a space after each comma.
    let text = text.strip_prefix(b" ").unwrap_or(text);
    if let Ok((value, length)) = fast_float2::parse_partial(text)
        && let [b',', rest @ ..] = &text[length..]
    {
        return Some((value, Some(rest)));
    }
    let (field, rest) = split_field(text);
    let field = match field.trim_ascii() {
        [b'"', quoted @ .., b'"'] => quoted.trim_ascii(),
        bare => bare,
    };
    // R writes the first, and C++ on Windows the others.
    let is_nan = matches!(field, b"NA" | b"-nan(ind)" | b"nan(ind)" | b"nan(snan)");
    Some((if is_nan { f64::NAN } else { fast_float2::parse(field).ok()? }, rest))
}

fn split_field(text: &[u8]) -> (&[u8], Option<&[u8]>) {
    let comma = text.iter().position(|&byte| byte == b',');
    comma.map_or((text, None), |comma| (&text[..comma], Some(&text[comma + 1..])))
}

/// What follows `count` commas.
#[inline]
fn skip_fields(mut text: &[u8], mut count: usize) -> Option<&[u8]> {
    while count > 8
        && let Some((block, rest)) = text.split_first_chunk::<64>()
        && let Some(left @ 1..) = count.checked_sub(commas(block))
    {
        (text, count) = (rest, left);
    }
    (0..count).try_fold(text, |text, _| split_field(text).1)
}

#[inline]
fn commas(text: &[u8]) -> usize {
    // Sums that fit a byte are taken many lanes at a time.
    let count = |block: &[u8]| block.iter().map(|&byte| u8::from(byte == b',')).sum::<u8>();
    text.chunks(192).map(|block| usize::from(count(block))).sum()
}
