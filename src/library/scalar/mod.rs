//! Functions of real and complex numbers, most of which apply to containers element by element.

/// The row of an elementwise function of reals, from a formula that may use `?`.
macro_rules! lifted {
    ($name:literal, |$x:ident| $formula:expr) => {
        lifted!($name, "unary", |$x| $formula)
    };
    ($name:literal, |$a:ident, $b:ident| $formula:expr) => {
        lifted!($name, "binary", |$a, $b| $formula)
    };
    ($name:literal, $rules:literal, |$x:ident| $formula:expr) => {
        row($name, $rules, |call| crate::library::elementwise::unary(call, |$x| Ok($formula)))
    };
    ($name:literal, $rules:literal, |$a:ident, $b:ident| $formula:expr) => {
        row($name, $rules, |call| crate::library::elementwise::binary(call, |$a, $b| Ok($formula)))
    };
}

pub(super) mod combinatorial;
mod complex;
mod elementary;
mod hypergeometric;
mod log_scale;
mod special;

use super::domain::Domain;
use crate::graph::Result;
use crate::value::Real;

pub(super) const FAMILY: super::Family = &[
    elementary::ROWS,
    log_scale::ROWS,
    combinatorial::ROWS,
    special::ROWS,
    hypergeometric::ROWS,
    complex::ROWS,
];

const ARGUMENT: &str = "the argument";
const FIRST: &str = "the first argument";
const SECOND: &str = "the second argument";

const AT_LEAST_MINUS_ONE: Domain = Domain::new(-1.0, f64::INFINITY, "at least -1");
const AT_MOST_ONE: Domain = Domain::new(f64::NEG_INFINITY, 1.0, "at most 1");
const INT: Domain = Domain::new(i32::MIN as f64, i32::MAX as f64, "within the range of an int");

#[inline]
fn is_known_nan(x: Real) -> bool {
    x.known().is_some_and(f64::is_nan)
}

/// `x`, once checked to lie in `domain`. A known NaN passes, as it does in Stan's functions.
#[inline]
#[track_caller]
fn checked_or_nan(domain: Domain, what: &str, x: Real) -> Result<Real> {
    if !is_known_nan(x) {
        domain.check(what, x)?;
    }
    Ok(x)
}

/// `x`, once checked to lie in `domain` and so not to be NaN.
#[inline]
#[track_caller]
fn checked(domain: Domain, what: &str, x: Real) -> Result<Real> {
    domain.check(what, x).map(|()| x)
}
