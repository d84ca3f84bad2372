//! Elementary functions over [`Lanes`], each giving its value and derivatives together.

use std::f64::consts::LN_2;

use super::Lanes;
use super::coefficients::LN_TO_TWO;
use super::edges::{mend, mend_binary};
use super::exponential::{
    ExpRatio, ORDINARY, exp_of_sum, is_positive_normal, leading_half, ln_extended, ln_normal,
    reduce, reduced_expm1,
};
use super::polynomial::polynomial;

/// `e^x` and its derivative.
#[inline(always)]
pub fn exp<L: Lanes>(x: L) -> (L, L) {
    let value = x.exp();
    (value, value)
}

/// `ln x` and its derivative.
#[inline(always)]
pub fn ln<L: Lanes>(x: L) -> (L, L) {
    (x.ln(), x.recip())
}

/// `ln(1 + x)` and its derivative.
#[inline(always)]
pub fn log1p<L: Lanes>(x: L) -> (L, L) {
    let sum = x + 1.0;
    let (value, slope) = log1p_normal(x);
    let edge = |x: f64| ((1.0 + x).ln(), 1.0 / (1.0 + x));
    mend(is_positive_normal(sum), (value.copysign(x), slope), x, edge)
}

/// [`log1p`] for finite `x > -1`, unchecked. With `u` the rounded `1 + x`, it is
/// `ln u + (x - (u - 1)) / u`.
#[inline(always)]
pub(super) fn log1p_normal<L: Lanes>(x: L) -> (L, L) {
    let sum = x + 1.0;
    let slope = sum.recip();
    ((x - (sum - 1.0)).mul_add(slope, ln_normal(sum)), slope)
}

/// `e^x - 1 = 2^k (e^r - 1) + (2^k - 1)` and its derivative.
#[inline(always)]
pub fn expm1<L: Lanes>(x: L) -> (L, L) {
    let (scale, r) = reduce(x, 0.0);
    let excess = reduced_expm1(r);
    let result = (scale.mul_add(excess, scale - 1.0).copysign(x), scale.mul_add(excess, scale));
    mend(x.abs().le(x.splat(ORDINARY)), result, x, |x| (x.exp() - 1.0, x.exp()))
}

/// `[ln(1 + e), 1 / (1 + e), e / (1 + e)]` for `e = exp(x)` and `x ≤ 0`.
///
/// `ln(1 + e) = 2 atanh(t / 2)` with `t = e / (1 + e / 2)`, which needs no second reduction.
#[inline(always)]
fn softplus<L: Lanes>(x: L) -> [L; 3] {
    let (top, bottom) = ExpRatio::new(x).parts();
    let t = top / top.mul_add(x.splat(0.5), bottom);
    let square = t * t;
    let lesser = top / (top + bottom);
    [(t * square).mul_add(polynomial(square, &LN_TO_TWO), t), x.splat(1.0) - lesser, lesser]
}

/// `ln(1 + e^x)` and its derivative, the inverse logit.
#[inline(always)]
pub fn log1p_exp<L: Lanes>(x: L) -> (L, L) {
    let [excess, greater, lesser] = softplus(-x.abs());
    let zero = x.splat(0.0);
    (x.max(zero) + excess, L::select(x.lt(zero), lesser, greater))
}

/// `ln(e^a + e^b)` and both partials, which are 0 when `a` and `b` are both `-∞`.
#[inline(always)]
pub fn log_sum_exp<L: Lanes>(a: L, b: L) -> [L; 3] {
    // Equal infinities must differ by 0, not by NaN.
    let zero = a.splat(0.0);
    let [excess, greater, lesser] = softplus(L::select(a.equals(b), zero, -(a - b).abs()));
    let larger = a.max(b);
    let empty = larger.equals(a.splat(f64::NEG_INFINITY));
    let (greater, lesser) = (L::select(empty, zero, greater), L::select(empty, zero, lesser));
    let second = a.lt(b);
    [larger + excess, L::select(second, lesser, greater), L::select(second, greater, lesser)]
}

/// `ln(1 - e^x)` and its derivative. NaN for `x > 0`.
#[inline(always)]
pub fn log1m_exp<L: Lanes>(x: L) -> (L, L) {
    let (zero, one) = (x.splat(0.0), x.splat(1.0));
    let (excess, power) = expm1(x);
    let near = x.gt(x.splat(-LN_2));
    let rest = L::select(near, zero - excess, one - power);
    let inverse = rest.recip();
    let rounding = L::select(near, zero, ((one - rest) - power) * inverse);
    (rest.ln() + rounding, -power * inverse)
}

/// `1 / (1 + e^-x)` and its derivative.
#[inline(always)]
pub fn inv_logit<L: Lanes>(x: L) -> (L, L) {
    let (top, bottom) = ExpRatio::new(-x.abs()).parts();
    let lesser = top / (top + bottom);
    let greater = x.splat(1.0) - lesser;
    (L::select(x.lt(x.splat(0.0)), lesser, greater), lesser * greater)
}

/// `tanh |x| = (1 - e) / (1 + e)` with `e = exp(-2|x|)`, and its derivative `4e / (1 + e)²`.
#[inline(always)]
pub fn tanh<L: Lanes>(x: L) -> (L, L) {
    let ratio = ExpRatio::new(x.abs() * -2.0);
    let (top, bottom) = ratio.parts();
    let (difference, sum) = (ratio.shortfall(), top + bottom);
    let value = difference / top.mul_add(x.splat(2.0), difference);
    (value.copysign(x), top * bottom * 4.0 / (sum * sum))
}

/// `a^b` and both partials. At `a = 0` the partials are 0, as in Stan, except that of `a¹`.
#[inline(always)]
pub fn pow<L: Lanes>(a: L, b: L) -> [L; 3] {
    if L::WIDTH == 1 {
        return a.zip(b, scalar_pow);
    }
    // exp(b ln a), with the product in extended precision. Its error grows with |b|.
    let (log_high, log_low) = ln_extended(a);
    let b_high = leading_half(b);
    let high = b_high * log_high;
    let value = exp_of_sum(high, (b - b_high).mul_add(log_high, b * log_low), 0.0);
    let ordinary =
        is_positive_normal(a) & b.abs().le(a.splat(32.0)) & high.abs().le(a.splat(ORDINARY));
    let result = [value, b * value / a, value * (log_high + log_low)];
    mend_binary(ordinary, result, a, b, scalar_pow)
}

#[inline]
fn scalar_pow(a: f64, b: f64) -> [f64; 3] {
    let value = a.powf(b);
    if a == 0.0 && !b.is_nan() {
        return [value, if b == 1.0 { 1.0 } else { 0.0 }, 0.0];
    }
    let by_base = if value.is_normal() { b * (value / a) } else { b * a.powf(b - 1.0) };
    [value, by_base, value * a.ln()]
}
