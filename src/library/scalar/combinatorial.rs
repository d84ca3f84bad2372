//! The gamma and beta functions, factorials and binomial coefficients.

use std::f64::consts::PI;

use super::{
    ARGUMENT, AT_LEAST_MINUS_ONE, FIRST, INT, SECOND, checked, checked_or_nan, is_known_nan,
};
use crate::graph::{Fault, Result, require, require_within, sum};
use crate::library::domain::Domain;
use crate::library::operators::within_32_bits;
use crate::library::{Row, row};
use crate::ops::special::TRIGAMMA;
use crate::value::{Real, Value};

pub const ROWS: &[Row] = &[
    lifted!("tgamma", |x| tgamma(x)?),
    lifted!("lgamma", |x| x.lgamma()),
    lifted!("digamma", |x| x.digamma()),
    lifted!("trigamma", |x| Real::special(&TRIGAMMA, &[x])),
    lifted!("lmgamma", "binary_int_real", |k, x| lmgamma(k, x)?),
    lifted!("beta", |a, b| beta(a, b)),
    lifted!("lbeta", |a, b| {
        checked_or_nan(Domain::NON_NEGATIVE, FIRST, a)?.lbeta(checked_or_nan(
            Domain::NON_NEGATIVE,
            SECOND,
            b,
        )?)
    }),
    lifted!("choose", "binary_int", |n, k| choose(n, k)?),
    lifted!("lchoose", |n, k| lchoose(n, k)?),
    lifted!("falling_factorial", "binary_int", |x, n| within_32_bits(factorial(x, n, -1.0)?)?),
    lifted!("falling_factorial", "binary_real_int", |x, n| factorial(x, n, -1.0)?),
    lifted!("rising_factorial", "binary_int", |x, n| within_32_bits(factorial(x, n, 1.0)?)?),
    lifted!("rising_factorial", "binary_real_int", |x, n| factorial(x, n, 1.0)?),
    lifted!("log_falling_factorial", |x, n| {
        (checked_or_nan(Domain::POSITIVE, FIRST, x)? - n + 1.0).log_rising_factorial(n)
    }),
    lifted!("log_rising_factorial", |x, n| {
        checked_or_nan(Domain::POSITIVE, FIRST, x)?.log_rising_factorial(n)
    }),
];

/// Whether `x` is a whole number that is at most 0.
fn is_pole(x: Real) -> Real {
    x.floor().min(0.0).equals(x)
}

fn tgamma(x: Real) -> Result<Real> {
    require(is_pole(x).negated(), || {
        format!("{ARGUMENT} is {x}, but must not be 0 or a negative whole number")
    })?;
    Ok(x.tgamma())
}

/// `k (k - 1) / 4 * log(pi) + sum_{j < k} lgamma(x - j / 2)`.
pub fn lmgamma(dimension: Real, x: Real) -> Result<Real> {
    const MOST_DIMENSIONS: usize = 1 << 20;
    let k = Value::Int(dimension).size("the dimension")?;
    if k > MOST_DIMENSIONS {
        return Err(Fault::fatal(format!(
            "the dimension {k} is over the limit of {MOST_DIMENSIONS}"
        )));
    }
    let constant = 0.25 * PI.ln() * (k * k - k) as f64;
    Ok(constant + sum((0..k).map(|j| (x - 0.5 * j as f64).lgamma())))
}

/// Like Stan's, this is the absolute value where an argument is negative.
fn beta(a: Real, b: Real) -> Real {
    let negative = a.min(b).lt(0.0);
    if negative.is(0.0) {
        return a.lbeta(b).exp();
    }
    negative.select(a.lgamma() + b.lgamma() - (a + b).lgamma(), a.lbeta(b)).exp()
}

/// `choose(n, k) = 1 / ((n + 1) * beta(n - k + 1, k + 1))`, which keeps its digits for large `n`.
pub(in crate::library) fn log_binomial(n: Real, k: Real) -> Real {
    if k.is(0.0) || (n - k).is(0.0) {
        return Real::ZERO;
    }
    -((n - k + 1.0).lbeta(k + 1.0) + n.log1p())
}

fn lchoose(n: Real, k: Real) -> Result<Real> {
    if is_known_nan(n) || is_known_nan(k) {
        return Ok(Real::NAN);
    }
    AT_LEAST_MINUS_ONE.check(FIRST, n)?;
    require_within(k, -1.0, n + 1.0, || {
        format!("{SECOND} is {k}, but must be between -1 and {}", n + 1.0)
    })?;
    Ok(log_binomial(n, k))
}

fn choose(n: Real, k: Real) -> Result<Real> {
    Domain::NON_NEGATIVE.check(FIRST, n)?;
    Domain::NON_NEGATIVE.check(SECOND, k)?;
    // Below 2^31 the error of the exponential is far less than a half.
    let count = k.le(n).select(log_binomial(n, k).exp().round(), 0.0);
    checked(INT, "the result", count)
}

/// `x (x + step) (x + 2 step) ...`, with `count` factors and a step of 1 or -1.
fn factorial(x: Real, count: Real, step: f64) -> Result<Real> {
    /// Up to this many factors, a product cannot overflow before it meets a zero.
    const SAFE: usize = 170;
    /// The product of this many is infinite, unless one is zero.
    const ENOUGH: usize = 400;
    Domain::NOT_NAN.check(FIRST, x)?;
    let n = Value::Int(count).size(SECOND)?;
    let product = (0..n.min(ENOUGH)).fold(Real::ONE, |product, i| product * (x + step * i as f64));
    if n <= SAFE {
        return Ok(product);
    }
    let lowest = if step < 0.0 { x - (n - 1) } else { x };
    let negatives = (-lowest.floor()).max(0.0).min(n);
    let signed = (1.0 - 2.0 * negatives.fmod(2.0)) * product.abs();
    Ok(is_pole(lowest).and(negatives.lt(n)).select(0.0, signed))
}
