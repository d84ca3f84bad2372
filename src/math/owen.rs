//! Owen's T and the skew-normal log distribution function, by fixed Gauss rules.

use std::f64::consts::{FRAC_1_PI, FRAC_1_SQRT_2, PI};

use super::coefficients::{LAGUERRE, LEGENDRE};
use super::normal::{PEAK, mills};
use super::{erf, log_phi, phi};

/// From this `h a` on, the wedge is integrated directly rather than found as a difference.
const THIN: f64 = 3.0;

/// `T(h, a) exp(h² / 2) = 1 / 2π ∫₀ᵃ exp(-h² s² / 2) / (1 + s²) ds`, for `a ≤ 1` and `h a ≤ 3`.
fn scaled_owens_t(h: f64, a: f64) -> f64 {
    let integrand = |s: f64| (-0.5 * (h * s).powi(2)).exp() / (1.0 + s * s);
    let sum: f64 = LEGENDRE.iter().map(|(node, weight)| weight * integrand(a * node)).sum();
    0.5 * FRAC_1_PI * a * sum
}

/// `ln V`, for finite `h, a ≥ 0`, of `V = 1 / π ∫ₐ^∞ exp(-h² (s² - a²) / 2) / (1 + s²) ds`.
///
/// The wedge `U = V exp(-h² (1 + a²) / 2)` equals `Φ(-h) - 2 T(h, a)`.
fn log_scaled_wedge(h: f64, a: f64) -> f64 {
    let k = h * a;
    if k >= THIN {
        // Substituting v = h² (s² - a²) / 2 leaves the weight e^-v.
        let (size, per_k) = (a.hypot(1.0), 1.0 / k);
        let integrand = |v: f64| {
            let stretch = 2.0 * v * per_k * per_k;
            1.0 / ((1.0 + stretch).sqrt() * (1.0 + stretch * (a / size).powi(2)))
        };
        let sum: f64 = LAGUERRE.iter().map(|&(node, weight)| weight * integrand(node)).sum();
        return (FRAC_1_PI * sum).ln() - 2.0 * (h.ln() + size.ln()) - a.ln();
    }
    if a <= 1.0 {
        // M(h) falls as 1 / h, beyond where `mills` follows it.
        let ratio = if h > 1e20 { PEAK / h } else { mills(h) };
        return (ratio - 2.0 * scaled_owens_t(h, a)).ln() + 0.5 * k * k;
    }
    // U(h, a) = 2 T(h a, 1 / a) - Φ(-h a) erf(h / √2).
    (2.0 * scaled_owens_t(k, 1.0 / a) - mills(k) * erf(h * FRAC_1_SQRT_2).0).ln() + 0.5 * h * h
}

/// `-h² (1 + a²) / 2`.
fn wedge_exponent(h: f64, a: f64) -> f64 {
    -0.5 * h * h - 0.5 * (h * a) * (h * a)
}

/// Owen's `T(h, a)` and both partials.
pub fn owens_t(h: f64, a: f64) -> [f64; 3] {
    if h.is_infinite() && !a.is_nan() {
        return [0.0; 3];
    }
    let (height, width, (tail, density)) = (h.abs(), a.abs(), phi(-h.abs()));
    if a.is_infinite() {
        return [(0.5 * tail).copysign(a), -0.5 * density * h.signum() * a.signum(), 0.0];
    }
    let corner = wedge_exponent(h, a).exp();
    let value = if width <= 1.0 && height * width < THIN {
        scaled_owens_t(height, width) * density / PEAK
    } else {
        0.5 * (tail - corner * log_scaled_wedge(height, width).exp())
    };
    let by_h = -0.5 * density * erf(h * a * FRAC_1_SQRT_2).0;
    [value.copysign(a), by_h, 0.5 * FRAC_1_PI * corner / (1.0 + a * a)]
}

/// `ln(Φ(z) - 2 T(z, α))`, the standard skew-normal log distribution function, and both partials.
///
/// The partials of the function itself are `2 φ(z) Φ(α z)` and
/// `-exp(-z² (1 + α²) / 2) / (π (1 + α²))`.
pub fn skew_normal_log_cdf(z: f64, alpha: f64) -> [f64; 3] {
    if z.is_nan() || !alpha.is_finite() {
        return [f64::NAN; 3];
    }
    if z.is_infinite() {
        return [z.min(0.0), 0.0, 0.0];
    }
    let (h, a) = (z.abs(), alpha.abs());
    let (exponent, log_wedge) = (wedge_exponent(h, a), log_scaled_wedge(h, a));
    let log_corner = -PI.ln() - 2.0 * a.hypot(1.0).ln();
    if z <= 0.0 && alpha >= 0.0 {
        // The thin tail is the wedge itself.
        let by_z = ((2.0 * PEAK * mills(h * a)).ln() - log_wedge).exp();
        return [exponent + log_wedge, by_z, -(log_corner - log_wedge).exp()];
    }
    let (by_z, wedge) = (2.0 * PEAK * phi(alpha * z).0, (exponent + log_wedge).exp());
    if z <= 0.0 {
        // 2 Φ(z) - U, with Φ(z) factored out.
        let (log_tail, hazard) = log_phi(z);
        let (rest, per_tail) = (-0.5 * (h * a).powi(2), hazard / PEAK);
        let factor = 2.0 - (rest + log_wedge).exp() * per_tail;
        let by_alpha = -(rest + log_corner).exp() * per_tail / factor;
        return [log_tail + factor.ln(), by_z * per_tail / factor, by_alpha];
    }
    let above = if alpha < 0.0 { wedge } else { 2.0 * phi(-h).0 - wedge };
    let value = if above <= 0.5 || alpha < 0.0 {
        (-above).ln_1p()
    } else {
        (erf(h * FRAC_1_SQRT_2).0 + wedge).ln()
    };
    [value, by_z * (-0.5 * z * z - value).exp(), -(exponent + log_corner - value).exp()]
}
