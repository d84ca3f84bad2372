//! The argument reductions and cores of `exp` and `ln`, from which the other functions are built.

use std::f64::consts::{LN_2, LOG2_E};

use super::Lanes;
use super::coefficients::{EXP, HALF_TANH, LN};
use super::polynomial::polynomial;

/// `ln 2` cut to 32 bits, so that its product with an exponent is exact, and what that leaves.
const LN_2_HIGH: f64 = f64::from_bits(LN_2.to_bits() >> 21 << 21);
const LN_2_LOW: f64 = (LN_2 - LN_2_HIGH) + 2.3190468138462996e-17;
/// Adding this rounds to an integer, and leaves that integer in the low bits.
pub const ROUNDER: f64 = (3u64 << 51) as f64;
/// Up to this size, nothing in `exp` overflows or is subnormal.
pub const ORDINARY: f64 = 660.0;
/// `e^x` is zero from here down.
const VANISHING: f64 = -765.0;
/// Working `2^HEADROOM` too high leaves the rounding of a subnormal result to the last operation.
const HEADROOM: f64 = 128.0;
const RAISED: f64 = f64::from_bits((1023 + HEADROOM as u64) << 52);

/// `(2^(k + bias), r)` with `x = k ln 2 + r` and `|r| ≤ ln(2) / 2`.
#[inline(always)]
pub fn reduce<L: Lanes>(x: L, bias: f64) -> (L, L) {
    let rounder = x.splat(ROUNDER + 1023.0 + bias);
    let shifted = x.mul_add(x.splat(LOG2_E), rounder);
    let k = shifted - rounder;
    let r = k.mul_add(x.splat(-LN_2_LOW), k.mul_add(x.splat(-LN_2_HIGH), x));
    (shifted.shift_into_exponent(), r)
}

/// `e^r - 1` for a reduced `r`.
#[inline(always)]
pub fn reduced_expm1<L: Lanes>(r: L) -> L {
    (r * r).mul_add(polynomial(r, &EXP), r)
}

/// `2^bias e^(high + low)`, where `low` is below 10⁻⁴ and the result is a normal number.
#[inline(always)]
pub fn exp_of_sum<L: Lanes>(high: L, low: L, bias: f64) -> L {
    let (scale, r) = reduce(high, bias);
    scale.mul_add(reduced_expm1(r + low), scale)
}

/// `e^(high + low)` for `VANISHING ≤ high ≤ 0` and `low` below 10⁻⁴, with gradual underflow.
#[inline(always)]
pub fn exp_of_negative_sum<L: Lanes>(high: L, low: L) -> L {
    exp_of_sum(high, low, HEADROOM) * (1.0 / RAISED)
}

#[inline(always)]
pub fn vector_exp<L: Lanes>(x: L) -> L {
    let nothing = x.splat(-0.0);
    let (value, extreme) = (exp_of_sum(x, nothing, 0.0), x.abs().gt(x.splat(ORDINARY)));
    if !L::any(extreme) {
        return value;
    }
    let mended = x.rarely(
        #[inline(always)]
        move || {
            let nothing = x.splat(-0.0);
            let small = exp_of_negative_sum(x.at_least(VANISHING), nothing);
            let large = exp_of_sum(x.at_most(710.0), nothing, -HEADROOM) * RAISED;
            L::select(x.lt(nothing), small, large)
        },
    );
    L::select(extreme, mended, value)
}

/// `e^x` for `x ≤ 0`, with its division left undone so that a later one can absorb it:
/// `e^x = scale (even + odd) / (RAISED (even - odd))`, where `odd / even = tanh(r / 2)`.
#[derive(Clone, Copy)]
pub struct ExpRatio<L> {
    scale: L,
    even: L,
    odd: L,
}

impl<L: Lanes> ExpRatio<L> {
    #[inline(always)]
    pub fn new(x: L) -> Self {
        let (scale, r) = reduce(x.at_least(VANISHING), HEADROOM);
        let square = r * r;
        let odd = r * polynomial(square, &HALF_TANH.0);
        ExpRatio { scale, even: polynomial(square, &HALF_TANH.1), odd }
    }

    /// The numerator and the denominator.
    #[inline(always)]
    pub fn parts(self) -> (L, L) {
        (self.scale * (self.even + self.odd), (self.even - self.odd) * RAISED)
    }

    /// The denominator less the numerator, without cancellation near `x = 0`.
    #[inline(always)]
    pub fn shortfall(self) -> L {
        self.even * (self.scale.splat(RAISED) - self.scale) - self.odd * (self.scale + RAISED)
    }
}

/// `(k, f, c)` with `ln x = k ln 2 + f + c`, where `k` and `f` are exact and `|c| < 0.07`.
///
/// With `x = 2^k (1 + f)` and `s = f / (2 + f)`, `ln(1 + f) = 2 atanh s` and `2s = f - s f`.
#[inline(always)]
fn ln_terms<L: Lanes>(x: L) -> (L, L, L) {
    let (k, m) = x.decompose();
    let f = m - 1.0;
    let s = f / (m + 1.0);
    let square = s * s;
    (k, f, s * square.mul_add(polynomial(square, &LN), -f))
}

/// `ln x` for a positive normal `x`, unchecked.
#[inline(always)]
pub fn ln_normal<L: Lanes>(x: L) -> L {
    if L::WIDTH == 1 {
        return x.ln();
    }
    let (k, f, c) = ln_terms(x);
    k.mul_add(x.splat(LN_2_HIGH), f + k.mul_add(x.splat(LN_2_LOW), c))
}

/// `ln x` for a positive normal `x` as 26 leading bits and a rest, together good to 2·10⁻¹⁷.
#[inline(always)]
pub fn ln_extended<L: Lanes>(x: L) -> (L, L) {
    let (k, f, c) = ln_terms(x);
    let whole = k * LN_2_HIGH;
    let high = leading_half(whole + f + c);
    (high, k.mul_add(x.splat(LN_2_LOW), ((whole - high) + f) + c))
}

/// `x` rounded to 26 bits (Veltkamp), so that the product of two such numbers is exact.
#[inline(always)]
pub fn leading_half<L: Lanes>(x: L) -> L {
    let spread = x * 134_217_729.0;
    spread - (spread - x)
}

#[inline(always)]
pub fn is_positive_normal<L: Lanes>(x: L) -> L::Mask {
    x.within(f64::MIN_POSITIVE, f64::MAX)
}

#[inline(always)]
pub fn vector_ln<L: Lanes>(x: L) -> L {
    let (value, normal) = (ln_normal(x), is_positive_normal(x));
    if L::all(normal) {
        return value;
    }
    let mended = x.rarely(
        #[inline(always)]
        move || {
            let (zero, subnormal) = (x.splat(0.0), ln_normal(x * RAISED) - HEADROOM * LN_2);
            let edge = L::select(x.lt(x.splat(1.0)), subnormal, x);
            let edge = L::select(x.equals(zero), x.splat(f64::NEG_INFINITY), edge);
            L::select(x.lt(zero), x.splat(f64::NAN), edge)
        },
    );
    L::select(normal, value, mended)
}
