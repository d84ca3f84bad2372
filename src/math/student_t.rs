//! The log distribution function of Student's t, over [`Lanes`] and at a fixed cost.
//!
//! With `a = ν / 2`, `x = ν / (ν + t²)`, `y = 1 - x` and `ξ = -ln x`, the mass beyond `|t|` is
//! `T = ½ I_x(a, ½)`. A continued fraction gives it for few degrees of freedom or far out, and an
//! expansion about the normal distribution gives it elsewhere.

use std::f64::consts::{FRAC_2_SQRT_PI, LN_2};

use super::coefficients::{EXP_REMAINDER, HALF_STEP, HALF_STEP_SLOPE, ROOT_SINH};
use super::edges::{mend_binary, select_each};
use super::elementary::log1p_normal;
use super::exponential::ln_normal;
use super::normal::{PEAK, mills};
use super::polynomial::{polynomial, rational};
use super::{Lanes, log_phi, log1m_exp};

const ONE_OVER_ROOT_PI: f64 = FRAC_2_SQRT_PI / 2.0;
/// The degrees of freedom from which the expansion converges, for `ξ ≤ 1`.
const MANY: f64 = 21.0;
/// Below this `t² / ν`, the fraction for the central mass converges faster than that for the tail.
const CENTRAL: f64 = 0.6;
/// Pairs of terms in the continued fraction: enough at [`CENTRAL`], where it is slowest.
const DEPTH: u32 = 12;

/// `ln P(T ≤ t)` for `nu` degrees of freedom, and its partials by `t` and `nu`.
///
/// Where the last is unused, inlining removes the work for it.
#[inline(always)]
pub fn student_t_log_cdf<L: Lanes>(t: L, nu: L) -> [L; 3] {
    let (zero, one) = (t.splat(0.0), t.splat(1.0));
    let (a, per_nu) = (nu * 0.5, nu.recip());
    let odds = t * per_nu * t;
    let (xi, x) = log1p_normal(odds);
    let (half_step, drift) = half_step(a);
    let expand = nu.ge(t.splat(MANY)) & xi.le(one);
    let central = !expand & odds.lt(t.splat(CENTRAL));

    // T is `part x^a`, or ½ less that where central. Its derivative by ν is
    // `±part x^a growth + density |t| pull`.
    let mut terms = [zero; 3];
    if !L::all(expand) {
        let [fraction, fraction_growth] = continued_fraction(a, odds, central);
        let root = (odds * x).sqrt();
        let factor = L::select(central, root, one) / L::select(central, x, root);
        let growth = fraction_growth - xi + drift + per_nu * 2.0 - (a + 0.25).recip() * 0.5;
        terms = [fraction * factor * (0.5 * ONE_OVER_ROOT_PI), growth * 0.5, per_nu * 0.5];
    }
    if L::any(expand) {
        terms = select_each(expand, expansion(a, xi, x, drift), terms);
    }
    let [part, growth, pull] = terms;
    let (part, density) = (part * half_step, (x * per_nu).sqrt() * half_step * ONE_OVER_ROOT_PI);
    let part = L::select(central, -part, part);

    // In the left tail, x^a stays a logarithm.
    let (left, log_power) = (t.lt(zero), -a * xi);
    let scaled = left & !central;
    let power = L::select(scaled, zero, log_power).exp();
    let (part, density) = (part * power, density * power);
    let tail = L::select(central, part + 0.5, part);
    let tail_by_nu = part.mul_add(growth, density * t.abs() * pull);
    let argument = L::select(left, tail, one - tail);
    let inverse = argument.recip();
    let rounding = L::select(left, zero, ((one - argument) - tail) * inverse);
    let result = [
        ln_normal(argument) + L::select(scaled, log_power, rounding),
        density * inverse,
        L::select(left, tail_by_nu, -tail_by_nu) * inverse,
    ];
    let ordinary = nu.within(1e-100, 1e100) & odds.le(t.splat(1e100));
    mend_binary(ordinary, result, t, nu, limit)
}

/// `ρ = Γ(a + ½) / Γ(a)`, and the derivative of `ln(ρ √(a + ¼) / a)`, which is of order `a⁻³`.
#[inline(always)]
fn half_step<L: Lanes>(a: L) -> (L, L) {
    let s = (a + 0.25).recip();
    (a * s.sqrt() * rational(s, &HALF_STEP), s * s * s * rational(s, &HALF_STEP_SLOPE))
}

/// Gauss's fraction for `₂F₁(p, 1; c + 1; -w) / c`, and the derivative of its logarithm by `a`:
///
/// `1 / (c + n₁ w / (c + 1 + n₂ w / (c + 2 + …)))`, `n₂ₘ₊₁ = (p + m)(c + m)`, `n₂ₘ = m (c - p + m)`.
///
/// The tail has `(p, c, w) = (½, a, x / y)` and the centre `(1 - a, ½, y / x)`.
#[inline(always)]
fn continued_fraction<L: Lanes>(a: L, odds: L, central: L::Mask) -> [L; 2] {
    let (zero, half, one) = (a.splat(0.0), a.splat(0.5), a.splat(1.0));
    // Beyond this the products would overflow, and the fraction is 1 / a to rounding in ln T.
    let capped = a.at_most(1e11);
    let (p, c) = (L::select(central, one - a, half), L::select(central, half, capped));
    let w = L::select(central, odds, odds.recip());
    let (c_slope, odd_slope) = (L::select(central, zero, one), L::select(central, -w, w));
    // A vector keeps the full depth, so that no lane's result depends on its neighbours.
    let depth = if L::WIDTH == 1 && !L::any(odds.within(0.15, 3.0)) { 7 } else { DEPTH };
    let (mut top, mut bottom) = (c + f64::from(2 * depth), one);
    let (mut top_slope, mut bottom_slope) = (c_slope, zero);
    for m in (0..depth).rev() {
        let m = f64::from(m);
        let even = (w * (capped + (m + 0.5)) * (m + 1.0), w * (m + 1.0), c + (2.0 * m + 1.0));
        let odd = (w * (p + m) * (c + m), odd_slope * (m + 0.5), c + 2.0 * m);
        for (numerator, numerator_slope, denominator) in [even, odd] {
            let slope = numerator_slope.mul_add(bottom, numerator * bottom_slope);
            let slope = denominator.mul_add(top_slope, c_slope.mul_add(top, slope));
            (top, bottom) = (denominator.mul_add(top, numerator * bottom), top);
            (top_slope, bottom_slope) = (slope, top_slope);
        }
    }
    let shrink = capped / a;
    [bottom / top * shrink, (bottom_slope / bottom - top_slope / top) * shrink]
}

/// The three terms for many degrees of freedom. With `τ = a - ¼` and `u = τ ξ`,
///
/// `T = ρ / √τ Σ cₙ Γ(½ + 2n, u) / (2 √π τ²ⁿ)`, where `Σ cₙ s²ⁿ = (sinh(s / 2) / (s / 2))^-½`.
///
/// The derivative is arranged so that its terms of order `1 / ν` cancel on paper.
#[inline(always)]
fn expansion<L: Lanes>(a: L, xi: L, x: L, drift: L) -> [L; 3] {
    let per_tau = (a - 0.25).recip();
    let root = ((a - 0.25) * xi * 2.0).sqrt();
    // Γ(k + 1, u) = k Γ(k, u) + u^k e^-u, scaled by e^u.
    let mut gamma = mills(root);
    let mut source = root * per_tau * (0.5 * PEAK);
    let (mut sum, mut weighted) = (gamma, a.splat(0.0));
    for (n, coefficient) in ROOT_SINH.into_iter().enumerate().skip(1) {
        let order = 2.0 * n as f64;
        for k in [order - 1.5, order - 0.5] {
            gamma = gamma.mul_add(per_tau * k, source);
            source = source * xi;
        }
        sum = gamma.mul_add(a.splat(coefficient), sum);
        weighted = gamma.mul_add(a.splat(coefficient * order), weighted);
    }
    let growth = drift - (weighted / sum + (a * (a + 0.25)).recip() * 0.0625) * per_tau;
    // ξ - y = ξ · gap.
    let gap = xi * polynomial(xi, &EXP_REMAINDER);
    let pull = (gap / (a.splat(1.0) - gap) + a.recip() * 0.25) * per_tau * -0.25;
    [sum * (per_tau / x.sqrt()).sqrt(), growth * 0.5, pull]
}

/// The limits: the normal for huge `ν`, and `T = x^a ρ / (√π ν)` for huge `t² / ν` or tiny `ν`.
fn limit(t: f64, nu: f64) -> [f64; 3] {
    if t.is_nan() || nu.is_nan() || nu <= 0.0 {
        return [f64::NAN; 3];
    }
    let (a, odds) = (0.5 * nu, t / nu * t);
    if t.is_infinite() {
        return [t.min(0.0), 0.0, 0.0];
    }
    if nu > 1e100 && odds < 1e-17 {
        let (value, slope) = log_phi(t);
        return [value, slope, 0.0];
    }
    let xi = if odds.is_finite() { odds.ln_1p() } else { 2.0 * t.abs().ln() - nu.ln() };
    let (half_step, drift) = half_step(a);
    let log_scale = if nu < 1e-100 { -LN_2 } else { (half_step * ONE_OVER_ROOT_PI / nu).ln() };
    let y = 1.0 / (1.0 + 1.0 / odds);
    let by_t = nu / nu.sqrt().hypot(t) * if nu > 1e100 { y.sqrt() } else { 1.0 };
    let tail = [log_scale - a * xi, by_t, 0.5 * (y - xi + drift - 0.5 / (a + 0.25))];
    if t < 0.0 {
        return tail;
    }
    let (value, slope) = log1m_exp(tail[0]);
    [value, -slope * tail[1], slope * tail[2]]
}
