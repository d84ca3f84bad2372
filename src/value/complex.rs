//! Complex numbers over [`Real`]: arithmetic and the elementary functions.
//!
//! Branch cuts are C's: the sign of a zero part tells on which side of a cut a number lies. The
//! inverse functions follow Kahan's formulas, which neither cancel nor overflow early.

use std::ops::{Add, Div, Mul, Neg, Sub};

use bytemuck::{Pod, Zeroable};

use super::{Real, Value};

/// Laid out as in a [`Tensor`](super::Tensor), so slices convert without a copy.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub struct Complex {
    pub re: Real,
    pub im: Real,
}

impl Complex {
    pub const ZERO: Complex = Complex::new(Real::ZERO, Real::ZERO);
    pub const ONE: Complex = Complex::new(Real::ONE, Real::ZERO);

    #[inline]
    pub const fn new(re: Real, im: Real) -> Complex {
        Complex { re, im }
    }

    /// Pairs of parts as numbers.
    #[inline]
    fn from_parts(parts: &[Real]) -> &[Complex] {
        bytemuck::cast_slice(parts)
    }

    /// Numbers as the data of a tensor.
    pub fn into_parts(numbers: Vec<Complex>) -> Vec<Real> {
        bytemuck::cast_vec(numbers)
    }

    pub fn polar(radius: Real, angle: Real) -> Complex {
        Complex::new(radius * angle.cos(), radius * angle.sin())
    }

    /// `condition ? a : b`.
    pub fn select(condition: Real, a: Complex, b: Complex) -> Complex {
        Complex::new(condition.select(a.re, b.re), condition.select(a.im, b.im))
    }

    pub fn equals(self, other: Complex) -> Real {
        self.re.equals(other.re).and(self.im.equals(other.im))
    }

    pub fn conj(self) -> Complex {
        Complex::new(self.re, -self.im)
    }

    pub fn abs(self) -> Real {
        self.re.hypot(self.im)
    }

    pub fn arg(self) -> Real {
        self.im.atan2(self.re)
    }

    /// The square of the modulus.
    pub fn norm(self) -> Real {
        self.re.square() + self.im.square()
    }

    fn times_i(self) -> Complex {
        Complex::new(-self.im, self.re)
    }

    fn over_i(self) -> Complex {
        Complex::new(self.im, -self.re)
    }

    pub fn exp(self) -> Complex {
        if self.im.is(0.0) {
            return Complex::new(self.re.exp(), self.im);
        }
        Complex::polar(self.re.exp(), self.im)
    }

    pub fn log(self) -> Complex {
        Complex::new(self.abs().log(), self.arg())
    }

    /// `exp(exponent * log(self))`, with `0^0 = 1` and `0^w = 0` for `Re w > 0`.
    pub fn pow(self, exponent: Complex) -> Complex {
        let at_zero = self.equals(Complex::ZERO);
        let power = (exponent * self.log()).exp();
        let power = Complex::select(at_zero.and(exponent.re.gt(0.0)), Complex::ZERO, power);
        Complex::select(at_zero.and(exponent.equals(Complex::ZERO)), Complex::ONE, power)
    }

    /// The larger part of the root is `sqrt((|x| + |z|) / 2)`; the parts multiply to `y / 2`.
    pub fn sqrt(self) -> Complex {
        let Complex { re: x, im: y } = self;
        let left = x.lt(0.0);
        let larger = (0.5 * left.select(-x, x) + 0.5 * self.abs()).sqrt();
        let smaller = larger.equals(0.0).select(y, 0.5 * y / larger);
        let side = sign(y);
        let root =
            Complex::new(left.select(side * smaller, larger), left.select(side * larger, smaller));
        Complex::select(y.abs().equals(f64::INFINITY), Complex::new(Real::INFINITY, y), root)
    }

    pub fn sinh(self) -> Complex {
        Complex::new(self.re.sinh() * self.im.cos(), self.re.cosh() * self.im.sin())
    }

    pub fn cosh(self) -> Complex {
        Complex::new(self.re.cosh() * self.im.cos(), self.re.sinh() * self.im.sin())
    }

    /// `(h + i t) / (1 + i h t)`, with `h = tanh x` and `t = tan y`.
    pub fn tanh(self) -> Complex {
        let (h, t) = (self.re.tanh(), self.im.tan());
        // 1 - h^2, in a form that keeps its digits and a finite derivative far from the axis.
        let twice = 2.0 * self.re;
        let rest = 4.0 * twice.inv_logit() * (-twice).inv_logit();
        Complex::new(h * (1.0 + t.square()), t * rest) / (1.0 + (h * t).square())
    }

    pub fn sin(self) -> Complex {
        self.times_i().sinh().over_i()
    }

    pub fn cos(self) -> Complex {
        self.times_i().cosh()
    }

    pub fn tan(self) -> Complex {
        self.times_i().tanh().over_i()
    }

    /// `sqrt(1 - z)` and `sqrt(1 + z)`.
    fn roots_about_one(self) -> (Complex, Complex) {
        (Complex::new(1.0 - self.re, -self.im).sqrt(), Complex::new(1.0 + self.re, self.im).sqrt())
    }

    pub fn asin(self) -> Complex {
        let (a, b) = self.roots_about_one();
        Complex::new(self.re.atan2((a * b).re), (a.conj() * b).im.asinh())
    }

    pub fn acos(self) -> Complex {
        let (a, b) = self.roots_about_one();
        Complex::new(2.0 * a.re.atan2(b.re), (b.conj() * a).im.asinh())
    }

    pub fn atan(self) -> Complex {
        self.times_i().atanh().over_i()
    }

    pub fn asinh(self) -> Complex {
        self.over_i().asin().times_i()
    }

    /// `i acos(z)` above the real axis, and `-i acos(z)` below it.
    pub fn acosh(self) -> Complex {
        self.acos().times_i() * sign(self.im)
    }

    /// `log((1 + z) / (1 - z)) / 2`. The real part is odd in `x`, and is taken at `|x|`.
    pub fn atanh(self) -> Complex {
        let Complex { re: x, im: y } = self;
        let side = sign(x);
        let ratio = 4.0 * (side * x) / ((1.0 - side * x).square() + y.square());
        let angle = (2.0 * y).atan2((1.0 - x) * (1.0 + x) - y.square());
        Complex::new(0.25 * side * ratio.log1p(), 0.5 * angle)
    }
}

/// -1 for a negative number or negative zero, else 1.
fn sign(x: Real) -> Real {
    (x + x.inv()).lt(0.0).select(-1.0, 1.0)
}

impl Add for Complex {
    type Output = Complex;

    #[inline]
    fn add(self, other: Complex) -> Complex {
        Complex::new(self.re + other.re, self.im + other.im)
    }
}

impl Sub for Complex {
    type Output = Complex;

    #[inline]
    fn sub(self, other: Complex) -> Complex {
        Complex::new(self.re - other.re, self.im - other.im)
    }
}

impl Neg for Complex {
    type Output = Complex;

    #[inline]
    fn neg(self) -> Complex {
        Complex::new(-self.re, -self.im)
    }
}

impl Mul for Complex {
    type Output = Complex;

    #[inline]
    fn mul(self, other: Complex) -> Complex {
        Complex::new(
            self.re * other.re - self.im * other.im,
            self.re * other.im + self.im * other.re,
        )
    }
}

impl Mul<Real> for Complex {
    type Output = Complex;

    #[inline]
    fn mul(self, factor: Real) -> Complex {
        Complex::new(self.re * factor, self.im * factor)
    }
}

impl Div for Complex {
    type Output = Complex;

    /// `z / w = z conj(u) / Re(w conj(u))`, where `u` is `w` scaled so that nothing overflows.
    fn div(self, divisor: Complex) -> Complex {
        if divisor.im.is(0.0) {
            return self / divisor.re;
        }
        let scaled = divisor.conj() / divisor.re.abs().max(divisor.im.abs());
        self * scaled / (divisor.re * scaled.re - divisor.im * scaled.im)
    }
}

impl Div<Real> for Complex {
    type Output = Complex;

    #[inline]
    fn div(self, divisor: Real) -> Complex {
        Complex::new(self.re / divisor, self.im / divisor)
    }
}

impl From<Real> for Complex {
    #[inline]
    fn from(re: Real) -> Complex {
        Complex::new(re, Real::ZERO)
    }
}

impl From<Complex> for Value {
    #[inline]
    fn from(z: Complex) -> Value {
        Value::Complex([z.re, z.im])
    }
}

impl Value {
    /// All the numbers of a complex scalar or tensor, in storage order.
    #[inline]
    pub fn complexes(&self) -> &[Complex] {
        Complex::from_parts(self.reals())
    }
}
