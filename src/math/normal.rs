//! The normal distribution function and the error functions over [`Lanes`], and their inverses.
//!
//! All rest on one rational approximation of `M(t) = Φ(-t) exp(t² / 2)`, for `t ≥ 0`. That is
//! Mills's ratio over `√(2π)`.

use std::f64::consts::{FRAC_1_SQRT_2, FRAC_2_SQRT_PI, SQRT_2};

use super::Lanes;
use super::coefficients::{ERF, MILLS};
use super::exponential::{ROUNDER, exp_of_negative_sum, ln_normal};
use super::polynomial::{polynomial, rational};

/// `1 / √(2π)`, the standard normal density at 0.
pub(super) const PEAK: f64 = 0.3989422804014327;

/// `M(t)`. It stays at `M(10²⁵)` beyond that, where its logarithm is lost beside `t²`.
#[inline(always)]
pub(super) fn mills<L: Lanes>(t: L) -> L {
    rational(t.at_most(1e25), &MILLS)
}

/// `exp(-rate t²)` for `t ≥ 0` and a `rate` of ½ or 1. The square is split so as not to round.
#[inline(always)]
fn gaussian<L: Lanes>(t: L, rate: f64) -> L {
    const GRID: f64 = ROUNDER / (1 << 20) as f64;
    let t = t.at_most((760.0 / rate).sqrt());
    let high = (t + GRID) - GRID;
    exp_of_negative_sum(high * high * -rate, (high - t) * (high + t) * rate)
}

/// The standard normal distribution function `Φ(x)` and its derivative.
#[inline(always)]
pub fn phi<L: Lanes>(x: L) -> (L, L) {
    let bell = gaussian(x.abs(), 0.5);
    let tail = mills(x.abs()) * bell;
    (L::select(x.lt(x.splat(0.0)), tail, x.splat(1.0) - tail), bell * PEAK)
}

/// `ln Φ(x)` and its derivative: `ln M(-x) - x² / 2` on the left, `ln(1 - Φ(-x))` on the right.
#[inline(always)]
pub fn log_phi<L: Lanes>(x: L) -> (L, L) {
    let (one, left) = (x.splat(1.0), x.lt(x.splat(0.0)));
    let ratio = mills(x.abs());
    let bell = if L::WIDTH == 1 && L::all(left) { one } else { gaussian(x.abs(), 0.5) };
    let tail = ratio * bell;
    let argument = L::select(left, ratio, one - tail);
    let inverse = argument.recip();
    let rest = L::select(left, x * -0.5 * x, ((one - argument) - tail) * inverse);
    let slope = L::select(left, one, bell) * PEAK * inverse;
    (ln_normal(argument) + rest, L::select(x.lt(x.splat(-1e25)), -x, slope))
}

/// `erfc |x| = 2 M(√2 |x|) exp(-x²)` and the derivative of `erf`.
#[inline(always)]
fn error_tail<L: Lanes>(x: L) -> (L, L) {
    let bell = gaussian(x.abs(), 1.0);
    (mills(x.abs() * SQRT_2) * 2.0 * bell, bell * FRAC_2_SQRT_PI)
}

/// The error function and its derivative.
#[inline(always)]
pub fn erf<L: Lanes>(x: L) -> (L, L) {
    let (one, (tail, slope)) = (x.splat(1.0), error_tail(x));
    (L::select(x.abs().lt(one), x * polynomial(x * x, &ERF), (one - tail).copysign(x)), slope)
}

/// `1 - erf x` and its derivative.
#[inline(always)]
pub fn erfc<L: Lanes>(x: L) -> (L, L) {
    let (tail, slope) = error_tail(x);
    (L::select(x.lt(x.splat(0.0)), x.splat(2.0) - tail, tail), -slope)
}

/// `Φ⁻¹(p)` and its derivative.
pub fn inv_phi(p: f64) -> (f64, f64) {
    let x = xsf::ndtri(p);
    (x, 1.0 / phi(x).1)
}

/// `Φ⁻¹(exp(log_p))` and its derivative.
pub fn std_normal_log_qf(log_p: f64) -> (f64, f64) {
    let mut x = xsf::ndtri_exp(log_p);
    if x < -2.0 && x > -1e100 {
        // The estimate is good to some twelve digits out here; one Newton step gives the rest.
        let (value, slope) = log_phi(x);
        x -= (value - log_p) / slope;
    }
    (x, 1.0 / log_phi(x).1)
}

/// The inverse of `erfc` and its derivative.
pub fn inv_erfc(y: f64) -> (f64, f64) {
    let x = 0.0 - FRAC_1_SQRT_2 * xsf::ndtri(0.5 * y);
    (x, 1.0 / erfc(x).1)
}
