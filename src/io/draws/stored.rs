//! A Parquet file or a spool in; the header and draws that its Stan CSV form would give out.

use super::{Draws, Header, ends_warmup};
use crate::io::binary::Stored;
use crate::memory;

/// The draws with every row among their values, and how many of those rows are warmup, if the
/// comments say.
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
    let lines = outline
        .comments
        .iter()
        .flat_map(|(row, text)| text.split('\n').zip(std::iter::repeat(*row)));
    let mut warmup = None;
    for (comment, row) in lines {
        warmup = warmup.or(ends_warmup(comment).then_some(row));
        draws.add_comment(comment.trim().into());
    }
    Ok((draws, warmup))
}
