//! [`Lanes`] for the native vector of an instruction set.

use std::ops::{Add, Div, Mul, Neg, Sub};

use fearless_simd::prelude::*;

use super::exponential::{vector_exp, vector_ln};
use super::lanes::{CARRY_AT_ROOT_TWO, Lanes, MANTISSA, ROOT_HALF, inlined};

/// As many reals as one register of `S` holds.
#[derive(Clone, Copy, Debug)]
pub struct Wide<S: Simd>(pub S::f64s);

impl<S: Simd> Wide<S> {
    /// `value` in every lane.
    #[inline(always)]
    pub fn new(simd: S, value: f64) -> Self {
        Wide(S::f64s::splat(simd, value))
    }
}

macro_rules! operators {
    ($($operator:ident $method:ident),*) => {$(
        impl<S: Simd> $operator for Wide<S> {
            type Output = Self;
            inlined! { fn $method(self, other: Self) -> Self { Wide(self.0.$method(other.0)) } }
        }
        impl<S: Simd> $operator<f64> for Wide<S> {
            type Output = Self;
            inlined! { fn $method(self, other: f64) -> Self { self.$method(self.splat(other)) } }
        }
    )*};
}
operators!(Add add, Sub sub, Mul mul, Div div);

impl<S: Simd> Neg for Wide<S> {
    type Output = Self;
    inlined! { fn neg(self) -> Self { Wide(-self.0) } }
}

impl<S: Simd> Lanes for Wide<S> {
    type Mask = S::mask64s;
    const WIDTH: usize = S::f64s::LEN;

    inlined! {
        fn splat(self, value: f64) -> Self { Wide::new(self.0.token(), value) }
        fn load(self, values: &[f64]) -> Self {
            Wide(S::f64s::from_slice(self.0.token(), &values[..Self::WIDTH]))
        }
        fn store(self, values: &mut [f64]) { self.0.store_slice(&mut values[..Self::WIDTH]) }
        fn total(self) -> f64 { self.0.reduce_sum() }
        fn mul_add(self, a: Self, b: Self) -> Self { Wide(self.0.mul_add(a.0, b.0)) }
        fn abs(self) -> Self { Wide(self.0.abs()) }
        fn copysign(self, sign: Self) -> Self { Wide(self.0.copysign(sign.0)) }
        fn sqrt(self) -> Self { Wide(self.0.sqrt()) }
        fn floor(self) -> Self { Wide(self.0.floor()) }
        fn min(self, other: Self) -> Self { Wide(self.0.min(other.0)) }
        fn max(self, other: Self) -> Self { Wide(self.0.max(other.0)) }
        fn exp(self) -> Self { vector_exp(self) }
        fn ln(self) -> Self { vector_ln(self) }
        fn shift_into_exponent(self) -> Self { Wide(S::f64s::from_bits(self.0.to_bits() << 52)) }
        fn lt(self, other: Self) -> Self::Mask { self.0.simd_lt(other.0) }
        fn le(self, other: Self) -> Self::Mask { self.0.simd_le(other.0) }
        fn gt(self, other: Self) -> Self::Mask { self.0.simd_gt(other.0) }
        fn ge(self, other: Self) -> Self::Mask { self.0.simd_ge(other.0) }
        fn equals(self, other: Self) -> Self::Mask { self.0.simd_eq(other.0) }
        fn is_nan(self) -> Self::Mask { self.0.is_nan() }
        fn select(mask: Self::Mask, a: Self, b: Self) -> Self { Wide(mask.select(a.0, b.0)) }
        fn any(mask: Self::Mask) -> bool { mask.any_true() }
        fn all(mask: Self::Mask) -> bool { mask.all_true() }
    }

    #[inline(always)]
    fn map(self, function: impl Fn(f64) -> (f64, f64)) -> (Self, Self) {
        let (mut value, mut derivative) = (self, self);
        for lane in 0..Self::WIDTH {
            (value.0[lane], derivative.0[lane]) = function(self.0[lane]);
        }
        (value, derivative)
    }

    #[inline(always)]
    fn zip(self, other: Self, function: impl Fn(f64, f64) -> [f64; 3]) -> [Self; 3] {
        let [mut value, mut first, mut second] = [self; 3];
        for lane in 0..Self::WIDTH {
            [value.0[lane], first.0[lane], second.0[lane]] = function(self.0[lane], other.0[lane]);
        }
        [value, first, second]
    }

    #[inline(always)]
    fn rarely<R>(self, work: impl FnOnce() -> R) -> R {
        out_of_line(self.0.token(), work)
    }

    #[inline(always)]
    fn decompose(self) -> (Self, Self) {
        // An integer written into the low bits of 2^52 adds to its value.
        const UNIT: f64 = (1u64 << 52) as f64;
        let bits = self.0.to_bits() + CARRY_AT_ROOT_TWO;
        let exponent = Wide(S::f64s::from_bits((bits >> 52) | UNIT.to_bits())) - (UNIT + 1023.0);
        (exponent, Wide(S::f64s::from_bits((bits & MANTISSA) + ROOT_HALF)))
    }
}

#[cold]
#[inline(never)]
fn out_of_line<S: Simd, R>(simd: S, work: impl FnOnce() -> R) -> R {
    simd.vectorize(work)
}

/// As `fearless_simd::dispatch!`, but with no copy for SSE4.2, which would cost more compile time
/// than it saves on the few machines that stop there.
macro_rules! with_simd {
    ($level:expr, $simd:ident => $body:expr) => {{
        #[cfg(target_arch = "x86_64")]
        match ($level.as_avx512(), $level.as_avx2(), $level.as_sse2()) {
            (Some($simd), _, _) => fearless_simd::Simd::vectorize($simd, #[inline(always)] || $body),
            (_, Some($simd), _) => fearless_simd::Simd::vectorize($simd, #[inline(always)] || $body),
            (_, _, Some($simd)) => fearless_simd::Simd::vectorize($simd, #[inline(always)] || $body),
            _ => unreachable!("every x86-64 has SSE2"),
        }
        #[cfg(not(target_arch = "x86_64"))]
        fearless_simd::dispatch!($level, $simd => $body)
    }};
}
pub(crate) use with_simd;
