//! One interface over a plain `f64` and a SIMD vector of them, so that a kernel is written once.
//!
//! Everything generic over [`Lanes`] must be `#[inline(always)]`, closures included: only inlining
//! carries the caller's target features down to the instructions.

use std::ops::{Add, BitAnd, BitOr, Div, Mul, Neg, Not, Sub};

/// A fixed number of reals operated on together. No lane's result depends on its neighbours.
pub trait Lanes:
    Copy
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Div<Output = Self>
    + Neg<Output = Self>
    + Add<f64, Output = Self>
    + Sub<f64, Output = Self>
    + Mul<f64, Output = Self>
    + Div<f64, Output = Self>
{
    /// One truth value per lane; combine them with `&`, `|` and `!`.
    type Mask: Copy
        + BitAnd<Output = Self::Mask>
        + BitOr<Output = Self::Mask>
        + Not<Output = Self::Mask>;

    /// The number of lanes.
    const WIDTH: usize;

    /// `value` in every lane. `self` only supplies the SIMD token.
    fn splat(self, value: f64) -> Self;
    /// The first `WIDTH` of `values`, which must have as many. `self` only supplies the SIMD token.
    fn load(self, values: &[f64]) -> Self;
    /// Writes over the first `WIDTH` of `values`, which must have as many.
    fn store(self, values: &mut [f64]);
    /// The sum of the lanes.
    fn total(self) -> f64;

    /// `self * a + b`, fused where the instruction set can.
    fn mul_add(self, a: Self, b: Self) -> Self;
    fn abs(self) -> Self;
    fn copysign(self, sign: Self) -> Self;
    fn sqrt(self) -> Self;
    fn floor(self) -> Self;
    /// The smaller; either operand if one is NaN.
    fn min(self, other: Self) -> Self;
    /// The larger; either operand if one is NaN.
    fn max(self, other: Self) -> Self;
    fn exp(self) -> Self;
    fn ln(self) -> Self;
    /// The power of two whose exponent field is the lowest eleven bits of `self`.
    fn shift_into_exponent(self) -> Self;
    /// `(k, m)` with `self = 2^k m` and `√½ ≤ m < √2`, for positive normal numbers.
    fn decompose(self) -> (Self, Self);

    fn lt(self, other: Self) -> Self::Mask;
    fn le(self, other: Self) -> Self::Mask;
    fn gt(self, other: Self) -> Self::Mask;
    fn ge(self, other: Self) -> Self::Mask;
    fn equals(self, other: Self) -> Self::Mask;
    fn is_nan(self) -> Self::Mask;
    /// `a` where `mask` holds and `b` elsewhere.
    fn select(mask: Self::Mask, a: Self, b: Self) -> Self;
    fn any(mask: Self::Mask) -> bool;
    fn all(mask: Self::Mask) -> bool;

    /// Applies a scalar function, which gives a value and a derivative, lane by lane.
    fn map(self, function: impl Fn(f64) -> (f64, f64)) -> (Self, Self);
    /// Applies a scalar function, which gives a value and both partials, lane by lane.
    fn zip(self, other: Self, function: impl Fn(f64, f64) -> [f64; 3]) -> [Self; 3];
    /// Runs a rarely needed, `#[inline(always)]` closure out of line, with the same target features.
    fn rarely<R>(self, work: impl FnOnce() -> R) -> R;

    #[inline(always)]
    fn recip(self) -> Self {
        self.splat(1.0) / self
    }

    /// `self`, raised to `low` if it is below. NaN stays NaN.
    #[inline(always)]
    fn at_least(self, low: f64) -> Self {
        Self::select(self.lt(self.splat(low)), self.splat(low), self)
    }

    /// `self`, lowered to `high` if it is above. NaN stays NaN.
    #[inline(always)]
    fn at_most(self, high: f64) -> Self {
        Self::select(self.gt(self.splat(high)), self.splat(high), self)
    }

    /// Whether `low ≤ self ≤ high`, which is false of NaN.
    #[inline(always)]
    fn within(self, low: f64, high: f64) -> Self::Mask {
        self.ge(self.splat(low)) & self.le(self.splat(high))
    }
}

pub(super) const MANTISSA: u64 = (1 << 52) - 1;
pub(super) const ROOT_HALF: u64 = std::f64::consts::FRAC_1_SQRT_2.to_bits();
/// Added to a number's bits, this carries into the exponent when the mantissa reaches √2.
pub(super) const CARRY_AT_ROOT_TWO: u64 = 1f64.to_bits() - ROOT_HALF;

macro_rules! inlined {
    ($(fn $name:ident($($arguments:tt)*) $(-> $result:ty)? $body:block)*) => {
        $(#[inline(always)] fn $name($($arguments)*) $(-> $result)? $body)*
    };
}
pub(super) use inlined;

impl Lanes for f64 {
    type Mask = bool;
    const WIDTH: usize = 1;

    inlined! {
        fn splat(self, value: f64) -> f64 { value }
        fn load(self, values: &[f64]) -> f64 { values[0] }
        fn store(self, values: &mut [f64]) { values[0] = self }
        fn total(self) -> f64 { self }
        fn mul_add(self, a: f64, b: f64) -> f64 { self * a + b }
        fn abs(self) -> f64 { f64::abs(self) }
        fn copysign(self, sign: f64) -> f64 { f64::copysign(self, sign) }
        fn sqrt(self) -> f64 { f64::sqrt(self) }
        fn floor(self) -> f64 { f64::floor(self) }
        fn min(self, other: f64) -> f64 { if self < other { self } else { other } }
        fn max(self, other: f64) -> f64 { if self > other { self } else { other } }
        fn exp(self) -> f64 { f64::exp(self) }
        fn ln(self) -> f64 { f64::ln(self) }
        fn shift_into_exponent(self) -> f64 { f64::from_bits(self.to_bits() << 52) }
        fn decompose(self) -> (f64, f64) {
            let bits = self.to_bits().wrapping_add(CARRY_AT_ROOT_TWO);
            ((bits >> 52) as f64 - 1023.0, f64::from_bits((bits & MANTISSA) + ROOT_HALF))
        }
        fn lt(self, other: f64) -> bool { self < other }
        fn le(self, other: f64) -> bool { self <= other }
        fn gt(self, other: f64) -> bool { self > other }
        fn ge(self, other: f64) -> bool { self >= other }
        fn equals(self, other: f64) -> bool { self == other }
        fn is_nan(self) -> bool { f64::is_nan(self) }
        fn select(mask: bool, a: f64, b: f64) -> f64 { if mask { a } else { b } }
        fn any(mask: bool) -> bool { mask }
        fn all(mask: bool) -> bool { mask }
        fn map(self, function: impl Fn(f64) -> (f64, f64)) -> (f64, f64) { function(self) }
        fn zip(self, other: f64, function: impl Fn(f64, f64) -> [f64; 3]) -> [f64; 3] {
            function(self, other)
        }
    }

    #[cold]
    #[inline(never)]
    fn rarely<R>(self, work: impl FnOnce() -> R) -> R {
        work()
    }
}
