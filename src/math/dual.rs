//! Numbers that carry derivatives through a series or a continued fraction.

use std::array::from_fn;
use std::ops::{Add, Div, Mul, Neg, Sub};

/// A sum has converged when its last term is this small beside it.
const TOLERANCE: f64 = 1e-16;
/// No series or fraction takes more terms than this; one that would gives NaN.
pub const MOST_TERMS: u32 = 200_000;

/// A value and its derivatives in `N` directions. With `N = 0` it costs what an `f64` does.
#[derive(Clone, Copy, Debug)]
pub struct Dual<const N: usize> {
    pub value: f64,
    pub slope: [f64; N],
}

impl<const N: usize> Dual<N> {
    pub const NAN: Self = Dual { value: f64::NAN, slope: [f64::NAN; N] };

    pub fn constant(value: f64) -> Self {
        Dual { value, slope: [0.0; N] }
    }

    /// The variable of one direction; a constant if there is no such direction.
    pub fn variable(value: f64, direction: usize) -> Self {
        Dual { value, slope: from_fn(|index| f64::from(index == direction)) }
    }

    /// The derivative in one direction; 0 if there is no such direction.
    pub fn partial(self, direction: usize) -> f64 {
        self.slope.get(direction).copied().unwrap_or(0.0)
    }

    /// A function of `self`, given its value and derivative there.
    pub fn chain(self, (value, derivative): (f64, f64)) -> Self {
        Dual { value, slope: self.slope.map(|slope| slope * derivative) }
    }

    /// A function of `self` and `other`, given its value and partials there.
    pub fn chain_both(self, other: Self, [value, first, second]: [f64; 3]) -> Self {
        Dual { value, slope: from_fn(|i| self.slope[i] * first + other.slope[i] * second) }
    }

    pub fn is_zero(self) -> bool {
        self.value == 0.0 && self.slope == [0.0; N]
    }

    pub fn recip(self) -> Self {
        Self::constant(1.0) / self
    }

    pub fn ln(self) -> Self {
        Dual { value: self.value.ln(), slope: self.slope.map(|slope| slope / self.value) }
    }

    pub fn ln_1p(self) -> Self {
        self.chain(super::log1p(self.value))
    }

    pub fn exp(self) -> Self {
        self.chain(super::exp(self.value))
    }

    /// Whether adding `self` to `sum` no longer matters, to its value or its derivatives. True of
    /// NaN, so that loops end.
    pub fn is_negligible_beside(self, sum: Self) -> bool {
        let matters = |term: f64, size: f64| term.abs() > TOLERANCE * size.abs();
        let floor = 1e-30 * sum.value.abs();
        !matters(self.value, sum.value)
            && !(0..N).any(|i| matters(self.slope[i], sum.slope[i].abs() + floor))
    }
}

impl<const N: usize> Neg for Dual<N> {
    type Output = Self;
    fn neg(self) -> Self {
        self * -1.0
    }
}

macro_rules! operator {
    ($operator:ident $method:ident, |$a:ident, $b:ident| $both:expr, $with_constant:expr) => {
        impl<const N: usize> $operator for Dual<N> {
            type Output = Self;
            #[inline(always)]
            fn $method(self, $b: Self) -> Self {
                let $a = self;
                $both
            }
        }
        impl<const N: usize> $operator<f64> for Dual<N> {
            type Output = Self;
            #[inline(always)]
            fn $method(self, $b: f64) -> Self {
                let $a = self;
                $with_constant
            }
        }
    };
}
operator!(Add add, |a, b| a.chain_both(b, [a.value + b.value, 1.0, 1.0]),
    Dual { value: a.value + b, ..a });
operator!(Sub sub, |a, b| a.chain_both(b, [a.value - b.value, 1.0, -1.0]),
    Dual { value: a.value - b, ..a });
operator!(Mul mul, |a, b| a.chain_both(b, [a.value * b.value, b.value, a.value]),
    a.chain((a.value * b, b)));
operator!(Div div, |a, b| quotient(a, b), a.chain((a.value / b, 1.0 / b)));

#[inline(always)]
fn quotient<const N: usize>(a: Dual<N>, b: Dual<N>) -> Dual<N> {
    let (value, inverse) = (a.value / b.value, 1.0 / b.value);
    Dual { value, slope: from_fn(|i| (a.slope[i] - value * b.slope[i]) * inverse) }
}

/// `term(1) + term(2) + …`, up to the first that no longer matters.
#[inline(always)]
pub fn series<const N: usize>(mut term: impl FnMut(f64) -> Dual<N>) -> Dual<N> {
    let mut sum = Dual::constant(0.0);
    for n in 1..MOST_TERMS {
        let next = term(f64::from(n));
        sum = sum + next;
        if next.is_negligible_beside(sum) {
            return sum;
        }
    }
    Dual::NAN
}

/// `first + α₁ / (β₁ + α₂ / (β₂ + …))` with `(αₘ, βₘ) = terms(m)`, by Steed's method.
#[inline(always)]
pub fn continued_fraction<const N: usize>(
    first: Dual<N>,
    terms: impl Fn(f64) -> (Dual<N>, Dual<N>),
) -> Dual<N> {
    let (numerator, denominator) = terms(1.0);
    let mut ratio = denominator.recip();
    let mut change = numerator * ratio;
    let mut sum = first + change;
    for m in 2..MOST_TERMS {
        if change.is_negligible_beside(sum) {
            return sum;
        }
        let (numerator, denominator) = terms(f64::from(m));
        let carried = numerator * ratio;
        ratio = (denominator + carried).recip();
        change = -change * carried * ratio;
        sum = sum + change;
    }
    Dual::NAN
}
