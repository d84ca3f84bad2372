//! Elementary functions over [`Lanes`], each giving its value and derivatives together.

use std::f64::consts::{FRAC_2_SQRT_PI, PI, SQRT_2};

use super::Lanes;

/// `e^x` and its derivative.
#[inline(always)]
pub fn exp<L: Lanes>(x: L) -> (L, L) {
    x.map(|x| (x.exp(), x.exp()))
}

/// `ln x` and its derivative.
#[inline(always)]
pub fn ln<L: Lanes>(x: L) -> (L, L) {
    x.map(|x| (x.ln(), 1.0 / x))
}

/// `ln(1 + x)` and its derivative.
#[inline(always)]
pub fn log1p<L: Lanes>(x: L) -> (L, L) {
    x.map(|x| (x.ln_1p(), 1.0 / (1.0 + x)))
}

/// `e^x - 1` and its derivative.
#[inline(always)]
pub fn expm1<L: Lanes>(x: L) -> (L, L) {
    x.map(|x| (x.exp_m1(), x.exp()))
}

/// `ln(1 + e^x)` and its derivative.
#[inline(always)]
pub fn log1p_exp<L: Lanes>(x: L) -> (L, L) {
    x.map(|x| (x.max(0.0) + (-x.abs()).exp().ln_1p(), 1.0 / (1.0 + (-x).exp())))
}

/// `ln(1 - e^x)` and its derivative.
#[inline(always)]
pub fn log1m_exp<L: Lanes>(x: L) -> (L, L) {
    x.map(|x| {
        (if x > -0.7 { (-x.exp_m1()).ln() } else { (-x.exp()).ln_1p() }, -1.0 / (-x).exp_m1())
    })
}

/// `1 / (1 + e^-x)` and its derivative.
#[inline(always)]
pub fn inv_logit<L: Lanes>(x: L) -> (L, L) {
    x.map(|x| (1.0 / (1.0 + (-x).exp()), 0.5 / (1.0 + x.cosh())))
}

/// `tanh x` and its derivative.
#[inline(always)]
pub fn tanh<L: Lanes>(x: L) -> (L, L) {
    x.map(|x| (x.tanh(), x.cosh().powi(-2)))
}

/// `ln |Γ(x)|` and its derivative.
#[inline(always)]
pub fn lgamma<L: Lanes>(x: L) -> (L, L) {
    x.map(|x| (libm::lgamma(x), xsf::digamma(x)))
}

/// `ψ(x)` and its derivative.
#[inline(always)]
pub fn digamma<L: Lanes>(x: L) -> (L, L) {
    x.map(|x| (xsf::digamma(x), xsf::trigamma(x)))
}

/// `ln Φ(x)` and its derivative.
#[inline(always)]
pub fn log_phi<L: Lanes>(x: L) -> (L, L) {
    x.map(|x| (xsf::log_ndtr(x), (2.0 / PI).sqrt() / xsf::erfcx(-x / SQRT_2)))
}

/// `Φ(x)` and its derivative.
#[inline(always)]
pub fn phi<L: Lanes>(x: L) -> (L, L) {
    x.map(|x| (xsf::ndtr(x), (-0.5 * x * x).exp() / (2.0 * PI).sqrt()))
}

/// `erf x` and its derivative.
#[inline(always)]
pub fn erf<L: Lanes>(x: L) -> (L, L) {
    x.map(|x| (libm::erf(x), FRAC_2_SQRT_PI * (-x * x).exp()))
}

/// `erfc x` and its derivative.
#[inline(always)]
pub fn erfc<L: Lanes>(x: L) -> (L, L) {
    x.map(|x| (libm::erfc(x), -FRAC_2_SQRT_PI * (-x * x).exp()))
}

/// `ln(e^a + e^b)` and both partials.
#[inline(always)]
pub fn log_sum_exp<L: Lanes>(a: L, b: L) -> [L; 3] {
    a.zip(b, |a, b| {
        if a == b && a.is_infinite() {
            return [a, 0.0, 0.0];
        }
        let (tail, _) = log1p_exp(-(a - b).abs());
        [a.max(b) + tail, inv_logit(a - b).0, inv_logit(b - a).0]
    })
}

/// `a^b` and both partials.
#[inline(always)]
pub fn pow<L: Lanes>(a: L, b: L) -> [L; 3] {
    a.zip(b, |a, b| [a.powf(b), b * a.powf(b - 1.0), a.powf(b) * a.ln()])
}

/// `ln Γ(a + b) - ln Γ(a)` and both partials.
#[inline(always)]
pub fn log_rising_factorial<L: Lanes>(a: L, b: L) -> [L; 3] {
    a.zip(b, |a, b| {
        let (top, bottom) = (lgamma(a + b), lgamma(a));
        [top.0 - bottom.0, top.1 - bottom.1, top.1]
    })
}

/// `ln B(a, b)` and both partials.
#[inline(always)]
pub fn lbeta<L: Lanes>(a: L, b: L) -> [L; 3] {
    a.zip(b, |a, b| {
        [xsf::betaln(a, b), lgamma(a).1 - lgamma(a + b).1, lgamma(b).1 - lgamma(a + b).1]
    })
}
