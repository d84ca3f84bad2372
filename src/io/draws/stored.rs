//! A Parquet file or a spool in; the header and draws that its Stan CSV form would give out.

use super::{Draws, Header, ends_warmup};
use crate::io::binary::{Outline, Stored};
use crate::memory;

/// The draws with every row among their values, and how many of those rows are warmup, if the
/// comments or the flags say.
pub(super) fn read(
    stored: &Stored,
    header: &Header,
    kept: &[usize],
) -> Result<(Draws, Option<usize>), String> {
    let (outline, width) = (stored.outline(), kept.len());
    let count = outline.rows.checked_mul(width);
    let fits = |count: &usize| count.checked_mul(size_of::<f64>()).is_some_and(memory::has_room);
    let count = count.filter(fits);
    let count = count
        .ok_or_else(|| format!("{}: the draws are too many to hold in memory", header.file))?;
    let mut draws = Draws { values: vec![0.0; count], count: outline.rows, ..Draws::default() };
    stored.read(kept, &mut |row, first, piece| {
        draws.values[row * width + first..][..piece.len()].copy_from_slice(piece);
        Ok(())
    })?;
    comments(outline).for_each(|(comment, _)| draws.add_comment(comment.trim().into()));
    let warmup = if outline.settings.is_empty() { stored.warmup()? } else { None };
    Ok((draws, end_of_warmup(outline).or(warmup)))
}

/// The rows of warmup that a run saves. It may have been stopped before they were all there.
pub(super) fn saved_warmup(outline: &Outline) -> usize {
    let header = Header::of_settings(&outline.settings);
    match header.method() {
        "sample" => end_of_warmup(outline).unwrap_or_else(|| header.saved_warmup()),
        _ => 0,
    }
}

fn end_of_warmup(outline: &Outline) -> Option<usize> {
    comments(outline).find(|(comment, _)| ends_warmup(comment)).map(|(_, row)| row)
}

/// Each line of the later comments, with the number of rows before it.
fn comments(outline: &Outline) -> impl Iterator<Item = (&str, usize)> {
    outline.comments.iter().flat_map(|(row, text)| text.split('\n').map(|line| (line, *row)))
}
