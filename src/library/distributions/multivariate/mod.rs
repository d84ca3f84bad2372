//! Distributions of vectors and matrices, and those that take them as parameters. Wiener's is here
//! too, since it has more arguments than a univariate declaration holds.
//!
//! Messages call arguments what Stan's Functions Reference calls them.

mod categorical;
mod counts;
mod dlm;
mod given;
mod hmm;
mod lkj;
mod normal;
mod ordinal;
mod wiener;
mod wishart;

use super::terms::Arguments;
use crate::graph::{Fault, Result};
use crate::library::Family;
use crate::math::{LOG_PI, LOG_ROOT_TWO_PI};
use crate::value::{Real, Value};

pub(in crate::library) const FAMILY: Family = &[
    categorical::ROWS,
    counts::ROWS,
    dlm::ROWS,
    hmm::ROWS,
    lkj::ROWS,
    normal::ROWS,
    ordinal::ROWS,
    wiener::ROWS,
    wishart::ROWS,
];

/// The set of just the argument at this place, from zero.
const fn argument(place: usize) -> Arguments {
    1 << place
}

/// Two counts that must agree. Each name completes "the number of".
fn same_count((first, a): (&str, usize), (second, b): (&str, usize)) -> Result<()> {
    if a == b {
        return Ok(());
    }
    Err(Fault::fatal(format!(
        "the number of {first} ({a}) must equal the number of {second} ({b})"
    )))
}

/// How many terms a vectorised density has, given the count of each argument that is not shared
/// by all of them.
fn term_count(counts: &[(&str, Option<usize>)]) -> Result<usize> {
    let mut given = counts.iter().filter_map(|&(what, count)| Some((what, count?)));
    let Some(first) = given.next() else { return Ok(1) };
    given.try_for_each(|other| same_count(first, other))?;
    Ok(first.1)
}

/// The length of an array, for [`term_count`].
fn array_length(value: &Value) -> Option<usize> {
    value.array_dims().first().copied()
}

/// The length of any container of numbers, for [`term_count`].
fn number_count(value: &Value) -> Option<usize> {
    (!value.is_scalar()).then(|| value.reals().len())
}

/// Number `i` of a container, or the scalar that stands for them all.
#[inline]
fn number_at(value: &Value, i: usize) -> Real {
    value.reals()[if value.is_scalar() { 0 } else { i }]
}

/// The length of a vector, or of each one in an array.
fn vector_length(value: &Value) -> usize {
    value.dims().last().copied().unwrap_or(1)
}

/// Vector `i` of an array, or the lone vector that stands for them all.
#[inline]
fn vector_at(value: &Value, i: usize) -> &[Real] {
    let length = vector_length(value);
    &value.reals()[if value.reals().len() == length { 0 } else { i * length }..][..length]
}
