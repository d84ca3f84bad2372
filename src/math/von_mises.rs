//! The von Mises log distribution function, by a fixed Gauss rule over the mass that matters.

use std::f64::consts::{LN_2, PI};

use super::coefficients::LEGENDRE;
use super::log1m_exp;

/// `∫ₕ^π exp(-κ (cos h - cos t)) dt`, and the mean of `cos h - cos t` under that weight.
fn von_mises_tail(h: f64, kappa: f64) -> (f64, f64) {
    const PANELS: u32 = 3;
    // The integral stops where the exponent reaches -38: there sin²(t / 2) has risen by `rise`.
    let ((sine, cosine), rise) = ((0.5 * h).sin_cos(), 19.0 / kappa.abs());
    let length = if rise < cosine * cosine {
        let (end_sine, end_cosine) = ((sine * sine + rise).sqrt(), (cosine * cosine - rise).sqrt());
        2.0 * (rise / (end_sine * cosine + sine * end_cosine)).min(1.0).asin()
    } else {
        PI - h
    };
    let (step, mut mass, mut moment) = (length / f64::from(PANELS), 0.0, 0.0);
    for panel in 0..PANELS {
        for (node, weight) in LEGENDRE {
            let (half_sine, half_cosine) = (0.5 * step * (f64::from(panel) + node)).sin_cos();
            let drop = 2.0 * half_sine * (2.0 * sine * cosine * half_cosine + h.cos() * half_sine);
            let term = weight * (-kappa * drop).exp();
            mass += term;
            moment += term * drop;
        }
    }
    (mass * step, moment / mass)
}

/// The log distribution function at `x` of a von Mises on `[-π, π]` centred at 0, and both partials.
pub fn von_mises_log_cdf(x: f64, kappa: f64) -> [f64; 3] {
    if x.is_nan() || !(0.0..f64::INFINITY).contains(&kappa) {
        return [f64::NAN; 3];
    }
    if x.abs() >= PI {
        return [if x > 0.0 { 0.0 } else { f64::NEG_INFINITY }, 0.0, 0.0];
    }
    let ((tail, tail_drop), (half, half_drop)) =
        (von_mises_tail(x.abs(), kappa), von_mises_tail(0.0, kappa));
    let drop = 2.0 * (0.5 * x).sin().powi(2);
    let left = [(tail / half).ln() - LN_2 - kappa * drop, 1.0 / tail, half_drop - tail_drop - drop];
    if x <= 0.0 {
        return left;
    }
    let (value, slope) = log1m_exp(left[0]);
    [value, -slope * left[1], slope * left[2]]
}
