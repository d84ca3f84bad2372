//! Bessel functions of integer order, and the logarithm of `I` for real order.

use std::f64::consts::LN_2;

use super::dual::{Dual, series};
use super::gamma::lgamma1p;
use super::{LOG_ROOT_TWO_PI, lgamma};

/// `f(order, x)` and `(below f(order - 1, x) + above f(order + 1, x)) / 2`.
fn with_neighbours(
    f: fn(f64, f64) -> f64,
    order: f64,
    x: f64,
    [below, above]: [f64; 2],
) -> (f64, f64) {
    if order.fract() != 0.0 || order.abs() > f64::from(i32::MAX) || x.is_nan() {
        return (f64::NAN, f64::NAN);
    }
    (f(order, x), 0.5 * (below * f(order - 1.0, x) + above * f(order + 1.0, x)))
}

/// `(-1)^order` where `flip` holds, and otherwise 1.
fn parity(order: f64, flip: bool) -> f64 {
    if flip && order % 2.0 != 0.0 { -1.0 } else { 1.0 }
}

/// `J` of an integer order, and its derivative by `x`.
pub fn bessel_first_kind(order: f64, x: f64) -> (f64, f64) {
    let j = |n: f64, x: f64| {
        let size = if x.is_infinite() { 0.0 } else { xsf::bessel_j(n.abs(), x.abs()) };
        parity(n, (n < 0.0) != (x < 0.0)) * size
    };
    with_neighbours(j, order, x, [1.0, -1.0])
}

/// `Y` of an integer order, and its derivative by `x`. NaN for `x < 0`.
pub fn bessel_second_kind(order: f64, x: f64) -> (f64, f64) {
    let y = |n: f64, x: f64| match x {
        f64::INFINITY => 0.0,
        _ => parity(n, n < 0.0) * xsf::bessel_y(n.abs(), x),
    };
    with_neighbours(y, order, x, [1.0, -1.0])
}

/// `I` of an integer order, and its derivative by `x`.
pub fn modified_bessel_first_kind(order: f64, x: f64) -> (f64, f64) {
    let i = |n: f64, x: f64| {
        parity(n, x < 0.0) * log_modified_bessel_first_kind(n.abs(), x.abs())[0].exp()
    };
    with_neighbours(i, order, x, [1.0, 1.0])
}

/// `K` of an integer order, and its derivative by `x`. NaN for `x < 0`.
pub fn modified_bessel_second_kind(order: f64, x: f64) -> (f64, f64) {
    let k = |n: f64, x: f64| if x == f64::INFINITY { 0.0 } else { xsf::bessel_k(n.abs(), x) };
    with_neighbours(k, order, x, [-1.0, -1.0])
}

/// `ln I_v(z)` for `v > -1` and `z ≥ 0`, and both partials.
pub fn log_modified_bessel_first_kind(v: f64, z: f64) -> [f64; 3] {
    if !(v > -1.0 && v.is_finite() && z >= 0.0) {
        return [f64::NAN; 3];
    }
    if z == 0.0 {
        return [if v == 0.0 { 0.0 } else { -v * f64::INFINITY }, 0.0, 0.0];
    }
    if z == f64::INFINITY {
        return [z, 0.0, 1.0];
    }
    let (order, argument) = (Dual::variable(v, 0), Dual::variable(z, 1));
    let log =
        if v.hypot(z) < 40.0 { power_series(order, argument) } else { debye(order, argument) };
    [log.value, log.slope[0], log.slope[1]]
}

/// `I_v(z) = (z / 2)^v / Γ(1 + v) Σ (z² / 4)^k / (k! (1 + v)ₖ)`.
fn power_series(v: Dual<2>, z: Dual<2>) -> Dual<2> {
    let (quarter, mut term) = (z * z * 0.25, Dual::constant(1.0));
    let sum = series(|k| {
        term = term * (quarter / ((v + k) * k));
        term
    });
    let gamma =
        if (0.0..1.0).contains(&v.value) { lgamma1p(v.value) } else { lgamma(1.0 + v.value) };
    v * (z.ln() - LN_2) - v.chain(gamma) + sum.ln_1p()
}

const DEBYE_TERMS: usize = 13;

/// Row `k` is Debye's polynomial `Uₖ(p) / p^k` in `p²`, from
/// `Uₖ₊₁ = ½ p² (1 - p²) Uₖ' + ⅛ ∫₀^p (1 - 5t²) Uₖ dt`.
const DEBYE: [[f64; DEBYE_TERMS]; DEBYE_TERMS] = {
    let mut rows = [[0.0; DEBYE_TERMS]; DEBYE_TERMS];
    rows[0][0] = 1.0;
    let mut k = 0;
    while k + 1 < DEBYE_TERMS {
        let mut j = 0;
        while j <= k {
            let (power, coefficient) = ((k + 2 * j) as f64, rows[k][j]);
            rows[k + 1][j] += coefficient * (0.5 * power + 0.125 / (power + 1.0));
            rows[k + 1][j + 1] -= coefficient * (0.5 * power + 0.625 / (power + 3.0));
            j += 1;
        }
        k += 1;
    }
    rows
};

/// `I_v(z) ~ exp(r - v asinh(v / z)) / √(2π r) Σ Uₖ(p) / v^k`, with `r = √(v² + z²)` and `p = v / r`.
/// The terms fall as `r^-k`, so it serves for small `v` too.
fn debye(v: Dual<2>, z: Dual<2>) -> Dual<2> {
    let size = v.value.hypot(z.value);
    let r = v.chain_both(z, [size, v.value / size, z.value / size]);
    let (inverse, square) = (r.recip(), (v / r) * (v / r));
    let mut sum = Dual::constant(0.0);
    for (k, row) in DEBYE.iter().enumerate().skip(1).rev() {
        let term = row[..=k].iter().rev().fold(Dual::constant(0.0), |total, &c| total * square + c);
        sum = (sum + term) * inverse;
    }
    let ratio = v.value / z.value;
    let angle = if ratio < 1e150 { ratio.asinh() } else { (2.0 * v.value).ln() - z.value.ln() };
    let exponent =
        v.chain_both(z, [size - v.value * angle, -angle, (size / z.value).min(f64::MAX)]);
    exponent - r.ln() * 0.5 - LOG_ROOT_TWO_PI + sum.ln_1p()
}
