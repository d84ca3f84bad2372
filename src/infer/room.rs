//! Refusals of sizes that a method has no memory for.

use super::Fatal;
use crate::memory;

/// The most coordinates for a method that keeps a full matrix, which then takes 3.2 GB.
const MOST_DENSE: usize = 20_000;

/// Refuses a dimension beyond `MOST_DENSE`, or beyond what there is memory for.
pub fn check_dense(method: &str, dimension: usize) -> Result<(), Fatal> {
    if dimension <= MOST_DENSE {
        // A matrix, its factor and its next value.
        return require_room(3 * size_of::<f64>() * dimension * dimension, || {
            format!("the {dimension} by {dimension} matrices of {method}")
        });
    }
    Err(Fatal(format!(
        "{method} keeps a full matrix, and so takes at most {MOST_DENSE} unconstrained parameters; \
         the model has {dimension}"
    )))
}

/// An empty list with room for `count` items, or an error if the memory cannot be had.
pub fn room_for<T>(count: usize, items: &str) -> Result<Vec<T>, Fatal> {
    require_room(count.saturating_mul(size_of::<T>()), || format!("{count} {items}"))?;
    Ok(Vec::with_capacity(count))
}

/// An error that says what the bytes are for, unless they can be had.
pub fn require_room(bytes: usize, purpose: impl FnOnce() -> String) -> Result<(), Fatal> {
    if memory::has_room(bytes) {
        return Ok(());
    }
    Err(Fatal(format!("there is no memory for {}", purpose())))
}
