//! The kinds of number that the decompositions work on.

use std::ops::{Add, Div, Mul, Neg, Sub};

use super::Noted;
use crate::math::dense::{add_scaled, dot, vector};

/// A real or complex number.
pub trait Number:
    Copy
    + From<f64>
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Div<Output = Self>
    + Neg<Output = Self>
{
    type Real: RealNumber;
    const IS_COMPLEX: bool = false;

    fn from_real(x: Self::Real) -> Self;
    fn real(self) -> Self::Real;
    /// The real and the imaginary part, for decisions.
    fn values(self) -> [f64; 2];

    fn conjugate(self) -> Self {
        self
    }

    fn squared_modulus(self) -> Self::Real {
        (self.conjugate() * self).real()
    }

    fn modulus(self) -> Self::Real {
        self.squared_modulus().sqrt()
    }

    /// The modulus, for decisions.
    fn size(self) -> f64 {
        let [real, imaginary] = self.values();
        if Self::IS_COMPLEX { real.hypot(imaginary) } else { real.abs() }
    }

    fn over(self, divisor: Self::Real) -> Self {
        self / Self::from_real(divisor)
    }

    /// `y += scale x`.
    fn add_scaled(y: &mut [Self], scale: Self, x: &[Self]) {
        y.iter_mut().zip(x).for_each(|(y, &x)| *y = *y + scale * x);
    }

    /// `x* y`.
    fn inner_product(x: &[Self], y: &[Self]) -> Self {
        x.iter().zip(y).fold(0.0.into(), |total, (&x, &y)| total + x.conjugate() * y)
    }

    /// Replaces `x` by `c x + s y`, and `y` by `conj(c) y - conj(s) x`.
    fn rotate(x: &mut [Self], y: &mut [Self], c: Self, s: Self) {
        for (x, y) in x.iter_mut().zip(y) {
            (*x, *y) = (c * *x + s * *y, c.conjugate() * *y - s.conjugate() * *x);
        }
    }
}

pub trait RealNumber: Number<Real = Self> {
    fn sqrt(self) -> Self;

    fn value(self) -> f64 {
        self.values()[0]
    }

    /// Itself, or its negative if `other` is negative.
    fn times_sign_of(self, other: Self) -> Self {
        if other.value() < 0.0 { -self } else { self }
    }
}

impl Number for f64 {
    type Real = f64;

    fn from_real(x: f64) -> f64 {
        x
    }

    fn real(self) -> f64 {
        self
    }

    fn values(self) -> [f64; 2] {
        [self, 0.0]
    }

    fn add_scaled(y: &mut [f64], scale: f64, x: &[f64]) {
        add_scaled(y, scale, x);
    }

    fn inner_product(x: &[f64], y: &[f64]) -> f64 {
        dot(x, y)
    }

    fn rotate(x: &mut [f64], y: &mut [f64], c: f64, s: f64) {
        vector::rotate(x, y, c, s);
    }
}

impl RealNumber for f64 {
    fn sqrt(self) -> f64 {
        f64::sqrt(self)
    }
}

/// The real and the imaginary part.
#[derive(Clone, Copy)]
pub struct Complex(pub Noted, pub Noted);

impl Complex {
    /// One of the two square roots.
    pub(super) fn sqrt(self) -> Complex {
        if self.size() == 0.0 {
            return self;
        }
        let larger = ((self.modulus() + self.0.times_sign_of(self.0)) * 0.5.into()).sqrt();
        let smaller = self.1 / (larger + larger);
        if self.0.value() >= 0.0 {
            Complex(larger, smaller)
        } else {
            Complex(smaller.times_sign_of(self.1), larger.times_sign_of(self.1))
        }
    }
}

impl Number for Complex {
    type Real = Noted;
    const IS_COMPLEX: bool = true;

    fn from_real(x: Noted) -> Complex {
        Complex(x, 0.0.into())
    }

    fn real(self) -> Noted {
        self.0
    }

    fn values(self) -> [f64; 2] {
        [self.0.value(), self.1.value()]
    }

    fn conjugate(self) -> Complex {
        Complex(self.0, -self.1)
    }

    fn squared_modulus(self) -> Noted {
        self.0 * self.0 + self.1 * self.1
    }

    fn over(self, divisor: Noted) -> Complex {
        Complex(self.0 / divisor, self.1 / divisor)
    }
}

impl From<f64> for Complex {
    fn from(x: f64) -> Complex {
        Complex::from_real(x.into())
    }
}

impl Add for Complex {
    type Output = Complex;

    fn add(self, other: Complex) -> Complex {
        Complex(self.0 + other.0, self.1 + other.1)
    }
}

impl Sub for Complex {
    type Output = Complex;

    fn sub(self, other: Complex) -> Complex {
        Complex(self.0 - other.0, self.1 - other.1)
    }
}

impl Mul for Complex {
    type Output = Complex;

    fn mul(self, other: Complex) -> Complex {
        Complex(self.0 * other.0 - self.1 * other.1, self.0 * other.1 + self.1 * other.0)
    }
}

impl Div for Complex {
    type Output = Complex;

    fn div(self, other: Complex) -> Complex {
        self.mul(other.conjugate()).over(other.squared_modulus())
    }
}

impl Neg for Complex {
    type Output = Complex;

    fn neg(self) -> Complex {
        Complex(-self.0, -self.1)
    }
}
