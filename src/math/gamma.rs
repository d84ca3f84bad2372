//! The log gamma function, its derivatives and its differences, over [`Lanes`].
//!
//! Below [`STIRLING`] each is a rational function; from there on, Stirling's series.

use std::f64::consts::PI;

use super::coefficients::{
    DIGAMMA, DIGAMMA_ROOT, DIGAMMA_TAIL, LGAMMA, LGAMMA_TAIL, TRIGAMMA, TRIGAMMA_TAIL,
};
use super::edges::{mend, mend_binary, select_each};
use super::elementary::log1p_normal;
use super::exponential::{is_positive_normal, ln_normal};
use super::gauss::three_points;
use super::polynomial::{polynomial, rational};
use super::{LOG_ROOT_TWO_PI, Lanes};

/// Where Stirling's series takes over.
pub(super) const STIRLING: f64 = 8.0;

/// `S(x) = ln Γ(x) - (x - ½) ln x + x - ½ ln 2π` and its derivative, from `1 / x`, for `x ≥ 8`.
#[inline(always)]
pub(super) fn stirling<L: Lanes>(inverse: L) -> (L, L) {
    let square = inverse * inverse;
    (inverse * polynomial(square, &LGAMMA_TAIL), square * polynomial(square, &DIGAMMA_TAIL))
}

/// `ln Γ(1 + t)` and `ψ(1 + t)` for `0 ≤ t ≤ 7`, with their zeros factored out.
#[inline(always)]
pub(super) fn lgamma1p<L: Lanes>(t: L) -> (L, L) {
    let from_root = t - DIGAMMA_ROOT[0] - DIGAMMA_ROOT[1];
    (t * (t - 1.0) * rational(t, &LGAMMA), from_root * rational(t, &DIGAMMA))
}

/// [`lgamma`] for a positive normal `x`, unchecked. One logarithm serves Stirling's series and
/// `Γ(x) = Γ(1 + x) / x`, which is used below 1.
#[inline(always)]
fn lgamma_normal<L: Lanes>(x: L) -> (L, L) {
    let (zero, below_one, large) = (x.splat(0.0), x.lt(x.splat(1.0)), x.ge(x.splat(STIRLING)));
    let (log, inverse) =
        if L::any(below_one | large) { (ln_normal(x), x.recip()) } else { (zero, zero) };
    let (mut value, mut slope) = (zero, zero);
    if !L::all(large) {
        let shifted = lgamma1p(L::select(below_one, x, x - 1.0));
        value = shifted.0 + L::select(below_one, -log, zero);
        slope = shifted.1 - L::select(below_one, inverse, zero);
    }
    if L::any(large) {
        let tail = stirling(inverse);
        let series = (x - 0.5).mul_add(log - 1.0, tail.0 + (LOG_ROOT_TWO_PI - 0.5));
        value = L::select(large, series, value);
        slope = L::select(large, log + inverse.mul_add(x.splat(-0.5), tail.1), slope);
    }
    (value, slope)
}

/// `ln |Γ(x)|` and its derivative `ψ(x)`. At the poles they are `∞` and NaN.
#[inline(always)]
pub fn lgamma<L: Lanes>(x: L) -> (L, L) {
    mend(is_positive_normal(x), lgamma_normal(x), x, lgamma_edge)
}

fn lgamma_edge(x: f64) -> (f64, f64) {
    // Scalar code serves every lane of a vector that has one edge case; skip the others.
    if is_positive_normal(x) { (x, x) } else { (libm::lgamma(x), digamma_edge(x).0) }
}

/// [`digamma`] for a positive normal `x`, unchecked.
#[inline(always)]
fn digamma_normal<L: Lanes>(x: L) -> (L, L) {
    let (below_one, large) = (x.lt(x.splat(1.0)), x.ge(x.splat(STIRLING)));
    let inverse = x.recip();
    let (mut value, mut slope) = (x, x);
    if !L::all(large) {
        let t = L::select(below_one, x, x - 1.0);
        let pole = L::select(below_one, inverse, x.splat(0.0));
        value = (t - DIGAMMA_ROOT[0] - DIGAMMA_ROOT[1]) * rational(t, &DIGAMMA) - pole;
        slope = pole.mul_add(pole, rational(t, &TRIGAMMA));
    }
    if L::any(large) {
        let square = inverse * inverse;
        let tail = inverse.mul_add(polynomial(square, &TRIGAMMA_TAIL), x.splat(0.5));
        let series = ln_normal(x) + inverse.mul_add(x.splat(-0.5), stirling(inverse).1);
        value = L::select(large, series, value);
        slope = L::select(large, square.mul_add(tail, inverse), slope);
    }
    (value, slope)
}

/// `ψ(x)` and its derivative, the trigamma function. At the poles they are NaN and `∞`.
#[inline(always)]
pub fn digamma<L: Lanes>(x: L) -> (L, L) {
    mend(is_positive_normal(x), digamma_normal(x), x, digamma_edge)
}

/// `ψ(x) = ψ(1 - x) - π / tan πx` and `ψ'(x) = (π / sin πx)² - ψ'(1 - x)`.
fn digamma_edge(x: f64) -> (f64, f64) {
    if x.is_nan() || x >= f64::MIN_POSITIVE {
        return (x, 1.0 / x);
    }
    let offset = x - x.round();
    if offset == 0.0 {
        return (f64::NAN, f64::INFINITY);
    }
    let (sine, cosine) = ((PI * offset).sin(), (PI * (0.5 - offset.abs())).sin());
    let (mirror, pole) = (digamma_normal(1.0 - x), PI / sine);
    (mirror.0 - pole * cosine, pole * pole - mirror.1)
}

/// The `n`th derivative of `ψ`, which for `n ≥ 1` is `(-1)^(n + 1) n! ζ(n + 1, x)`.
pub fn polygamma(n: u32, x: f64) -> f64 {
    match n {
        0 => return digamma(x).0,
        1 => return digamma(x).1,
        _ => {}
    }
    let (s, sign) = (f64::from(n) + 1.0, if n % 2 == 1 { 1.0 } else { -1.0 });
    let fraction = x - x.floor();
    let zeta = if x == f64::INFINITY {
        0.0
    } else if x > 0.0 {
        xsf::zeta(s, x)
    } else if fraction > 0.0 {
        // The terms (x + k)^-s with x + k < 0, mirrored.
        xsf::zeta(s, fraction) + sign * (xsf::zeta(s, x.ceil() - x) - xsf::zeta(s, 1.0 - x))
    } else {
        f64::NAN
    };
    sign * libm::tgamma(s) * zeta
}

/// `ln Γ(x + n) - ln Γ(x)` and both partials, with no cancellation for large `x`.
#[inline(always)]
pub fn log_rising_factorial<L: Lanes>(x: L, n: L) -> [L; 3] {
    let ordinary =
        x.ge(x.splat(f64::MIN_POSITIVE)) & n.ge(x.splat(0.0)) & (x + n).le(x.splat(f64::MAX));
    mend_binary(ordinary, rising_normal(x, n), x, n, rising_edge)
}

/// For `x ≥ 8`, `(x - ½) ln(1 + n / x) + n (ln(x + n) - 1) + S(x + n) - S(x)`.
#[inline(always)]
fn rising_normal<L: Lanes>(x: L, n: L) -> [L; 3] {
    let (sum, large) = (x + n, x.ge(x.splat(STIRLING)));
    let mut result = [x; 3];
    if !L::all(large) {
        let (top, bottom) = (lgamma_normal(sum), lgamma_normal(x));
        result = [top.0 - bottom.0, top.1 - bottom.1, top.1];
    }
    if L::any(large) {
        let (ratio, inverse, log) = (n / x, sum.recip(), ln_normal(sum));
        let growth = log1p_normal(ratio).0;
        let (top, bottom) = (stirling(inverse), stirling(x.recip()));
        let half = inverse * 0.5;
        let series = [
            (x - 0.5).mul_add(growth, n.mul_add(log - 1.0, top.0 - bottom.0)),
            growth + ratio.mul_add(half, top.1 - bottom.1),
            log + (top.1 - half),
        ];
        result = select_each(large, series, result);
    }
    result
}

fn rising_edge(x: f64, n: f64) -> [f64; 3] {
    let sum = x + n;
    if n < 0.0 && is_positive_normal(sum) {
        let [value, by_start, by_count] = rising_normal(sum, -n);
        return [-value, -by_start, by_count - by_start];
    }
    let (top, bottom) = (lgamma(sum), lgamma(x));
    if x == f64::INFINITY && n.is_finite() {
        return [if n == 0.0 { 0.0 } else { n * x }, 0.0, x];
    }
    [top.0 - bottom.0, top.1 - bottom.1, top.1]
}

/// [`log_rising_factorial`] for `x > 0` and `n ≥ 0`, keeping its relative accuracy as `n → 0`.
///
/// There it is the integral of `ψ` over `[x, x + n]`, by three-point Gauss quadrature.
pub(super) fn small_rising_factorial(x: f64, n: f64) -> [f64; 3] {
    if n >= 0.01 || n.is_nan() {
        return log_rising_factorial(x, n);
    }
    // One step of the recurrence moves away from the pole at 0.
    let (mut value, mut by_start) = (-(n / x).ln_1p(), n / x / (x + n));
    for (node, weight) in three_points() {
        let (psi, slope) = digamma(x + 1.0 + node * n);
        value += n * weight / 18.0 * psi;
        by_start += n * weight / 18.0 * slope;
    }
    [value, by_start, digamma(x + n).0]
}

/// `ln B(a, b)` and both partials, with no cancellation for large arguments.
///
/// With `a, b ≥ 8` it is `-a ln(1 + b / a) - b ln(1 + a / b) + ½ ln(2π (1 / a + 1 / b))` plus
/// `S(a) + S(b) - S(a + b)`.
#[inline(always)]
pub fn lbeta<L: Lanes>(a: L, b: L) -> [L; 3] {
    let swapped = a.gt(b);
    let (low, high) = (L::select(swapped, b, a), L::select(swapped, a, b));
    let large = low.ge(a.splat(STIRLING));
    let mut result = [a; 3];
    if !L::all(large) {
        let (own, rising) = (lgamma_normal(low), rising_normal(high, low));
        result = [own.0 - rising[0], own.1 - rising[2], -rising[1]];
    }
    if L::any(large) {
        let (per_low, per_high, per_sum) = (low.recip(), high.recip(), (a + b).recip());
        let (lower, higher, whole) = (stirling(per_low), stirling(per_high), stirling(per_sum));
        let (up, down) = (high * per_low, low * per_high);
        let (far, near) = (log1p_normal(up).0, log1p_normal(down).0);
        let width = ln_normal(per_low + per_high) * 0.5 + LOG_ROOT_TWO_PI;
        let series = [
            (width + (lower.0 + higher.0 - whole.0)) - low.mul_add(far, high * near),
            (lower.1 - whole.1) - (up * per_sum).mul_add(a.splat(0.5), far),
            (higher.1 - whole.1) - (down * per_sum).mul_add(a.splat(0.5), near),
        ];
        result = select_each(large, series, result);
    }
    let [value, by_low, by_high] = result;
    let result = select_each(swapped, [value, by_high, by_low], result);
    let ordinary = low.ge(a.splat(f64::MIN_POSITIVE)) & high.le(a.splat(1e307));
    mend_binary(ordinary, result, a, b, lbeta_edge)
}

fn lbeta_edge(a: f64, b: f64) -> [f64; 3] {
    let (low, high) = if a > b { (b, a) } else { (a, b) };
    let (own, rising) = (lgamma(low), log_rising_factorial(high, low));
    let value = match low {
        _ if high.is_nan() || low < 0.0 => f64::NAN,
        0.0 => f64::INFINITY,
        _ if low > 0.0 && high == f64::INFINITY => f64::NEG_INFINITY,
        _ => own.0 - rising[0],
    };
    let (by_low, by_high) = (own.1 - rising[2], -rising[1]);
    if a > b { [value, by_high, by_low] } else { [value, by_low, by_high] }
}
