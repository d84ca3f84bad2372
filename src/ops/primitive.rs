//! The scalar primitives and their kernels, written once for every SIMD width.

use std::fmt;

use super::Derivative;
use crate::math::{self, Lanes};

/// No primitive takes more operands than this.
pub const MOST_OPERANDS: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Primitive {
    Unary(Unary),
    Binary(Binary),
    /// `condition ? a : b`.
    Select,
    /// 0 if `low <= x <= high`, else 1. NaN is outside every interval.
    Outside,
    /// A function with no SIMD kernel, or one of its derivatives.
    Special(Derivative),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Unary {
    Inv,
    Square,
    Sqrt,
    Abs,
    Exp,
    Expm1,
    Log,
    Log1p,
    Log1pExp,
    Log1mExp,
    InvLogit,
    Tanh,
    Lgamma,
    Digamma,
    Phi,
    LogPhi,
    Erf,
    Erfc,
    Tgamma,
    Cbrt,
    Sin,
    Cos,
    Tan,
    Asin,
    Acos,
    Atan,
    Sinh,
    Cosh,
    Asinh,
    Acosh,
    Atanh,
    Floor,
    Round,
    Trunc,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Binary {
    Divide,
    Pow,
    LogSumExp,
    /// `lgamma(a + b) - lgamma(a)`.
    LogRisingFactorial,
    Lbeta,
    /// The log cdf at `a` of a standard Student's t with `b` degrees of freedom.
    StudentLogCdf,
    /// The larger operand, or the one that is not NaN.
    Max,
    Min,
    Atan2,
    Hypot,
    Fmod,
    Less,
    LessOrEqual,
    Equal,
    /// `a * b`, but 0 wherever `a` is: how an adjoint of zero stops an untaken branch's NaN.
    MaskedProduct,
}

impl Unary {
    /// The value and the derivative.
    #[inline(always)]
    pub fn kernel<L: Lanes>(self, x: L) -> (L, L) {
        let (zero, one) = (x.splat(0.0), x.splat(1.0));
        match self {
            Unary::Inv => {
                let y = one / x;
                (y, -(y * y))
            }
            Unary::Square => (x * x, x + x),
            Unary::Sqrt => {
                let y = x.sqrt();
                // Stan takes the slope at 0 to be 0, so that a distance of 0 has a gradient.
                (y, L::select(y.equals(zero), zero, x.splat(0.5) / y))
            }
            Unary::Abs => (x.abs(), L::select(x.gt(zero), one, L::select(x.lt(zero), -one, x))),
            Unary::Exp => math::exp(x),
            Unary::Expm1 => math::expm1(x),
            Unary::Log => math::ln(x),
            Unary::Log1p => math::log1p(x),
            Unary::Log1pExp => math::log1p_exp(x),
            Unary::Log1mExp => math::log1m_exp(x),
            Unary::InvLogit => math::inv_logit(x),
            Unary::Tanh => math::tanh(x),
            Unary::Lgamma => math::lgamma(x),
            Unary::Digamma => math::digamma(x),
            Unary::Phi => math::phi(x),
            Unary::LogPhi => math::log_phi(x),
            Unary::Erf => math::erf(x),
            Unary::Erfc => math::erfc(x),
            Unary::Floor => (x.floor(), zero),
            _ => x.map(|x| self.one_lane(x)),
        }
    }

    /// The kernels that are too rare in models to be worth SIMD.
    #[inline(never)]
    fn one_lane(self, x: f64) -> (f64, f64) {
        let with = |y: f64, slope: fn(f64, f64) -> f64| (y, slope(x, y));
        match self {
            Unary::Tgamma => with(libm::tgamma(x), |x, y| y * math::digamma(x).0),
            Unary::Cbrt => with(x.cbrt(), |_, y| 1.0 / (3.0 * y * y)),
            Unary::Sin => x.sin_cos(),
            Unary::Cos => (x.cos(), -x.sin()),
            Unary::Tan => with(x.tan(), |_, y| 1.0 + y * y),
            Unary::Asin => (x.asin(), 1.0 / ((1.0 - x) * (1.0 + x)).sqrt()),
            Unary::Acos => (x.acos(), -1.0 / ((1.0 - x) * (1.0 + x)).sqrt()),
            Unary::Atan => (x.atan(), 1.0 / (1.0 + x * x)),
            Unary::Sinh => (x.sinh(), x.cosh()),
            Unary::Cosh => (x.cosh(), x.sinh()),
            Unary::Asinh => (libm::asinh(x), 1.0 / x.hypot(1.0)),
            Unary::Acosh => (libm::acosh(x), 1.0 / ((x - 1.0) * (x + 1.0)).sqrt()),
            Unary::Atanh => (libm::atanh(x), 1.0 / ((1.0 - x) * (1.0 + x))),
            Unary::Round => (x.round(), 0.0),
            Unary::Trunc => (x.trunc(), 0.0),
            _ => self.kernel(x),
        }
    }
}

impl Binary {
    /// The value and both partial derivatives.
    #[inline(always)]
    pub fn kernel<L: Lanes>(self, a: L, b: L) -> [L; 3] {
        let (zero, one) = (a.splat(0.0), a.splat(1.0));
        match self {
            Binary::Divide => {
                let (y, inverse) = (a / b, one / b);
                [y, inverse, -(y * inverse)]
            }
            Binary::Pow => math::pow(a, b),
            Binary::LogSumExp => math::log_sum_exp(a, b),
            Binary::LogRisingFactorial => math::log_rising_factorial(a, b),
            Binary::Lbeta => math::lbeta(a, b),
            Binary::StudentLogCdf => math::student_t_log_cdf(a, b),
            Binary::Max | Binary::Min => {
                let wins = if self == Binary::Max { a.ge(b) } else { a.le(b) };
                let first = L::select(b.is_nan(), one, L::select(wins, one, zero));
                [L::select(first.gt(zero), a, b), first, one - first]
            }
            Binary::Less => [L::select(a.lt(b), one, zero), zero, zero],
            Binary::LessOrEqual => [L::select(a.le(b), one, zero), zero, zero],
            Binary::Equal => [L::select(a.equals(b), one, zero), zero, zero],
            Binary::MaskedProduct => {
                let masked = a.equals(zero);
                let slope = L::select(masked, L::select((b * 0.0).is_nan(), zero, b), b);
                [L::select(masked, zero, a * b), slope, a]
            }
            Binary::Atan2 => {
                a.zip(b, |a, b| [a.atan2(b), b / (a * a + b * b), -a / (a * a + b * b)])
            }
            Binary::Hypot => a.zip(b, |a, b| [a.hypot(b), a / a.hypot(b), b / a.hypot(b)]),
            Binary::Fmod => a.zip(b, |a, b| [a % b, 1.0, -(a / b).trunc()]),
        }
    }
}

/// The kernel of [`Primitive::Select`]: the value and the partial derivatives in `a` and `b`.
#[inline(always)]
pub fn select<L: Lanes>(condition: L, a: L, b: L) -> [L; 3] {
    let (zero, one) = (a.splat(0.0), a.splat(1.0));
    let second = condition.equals(zero);
    [L::select(second, b, a), L::select(second, zero, one), L::select(second, one, zero)]
}

/// The kernel of [`Primitive::Outside`].
#[inline(always)]
pub fn outside<L: Lanes>(x: L, low: L, high: L) -> L {
    let (zero, one) = (x.splat(0.0), x.splat(1.0));
    L::select(x.ge(low), L::select(x.le(high), zero, one), one)
}

impl Primitive {
    /// Whether a change in this operand can move the value smoothly.
    pub fn has_slope(self, operand: usize) -> bool {
        match self {
            Primitive::Unary(op) => !matches!(op, Unary::Floor | Unary::Round | Unary::Trunc),
            Primitive::Binary(op) => {
                !matches!(op, Binary::Less | Binary::LessOrEqual | Binary::Equal)
            }
            Primitive::Select => operand > 0,
            Primitive::Outside => false,
            Primitive::Special(_) => true,
        }
    }

    /// The value at one point, and `partials[k]` for at least each bit `k` set in `wanted`.
    pub fn evaluate(self, x: &[f64], wanted: u8, partials: &mut [f64; MOST_OPERANDS]) -> f64 {
        let value;
        match self {
            Primitive::Unary(op) => (value, partials[0]) = op.kernel(x[0]),
            Primitive::Binary(op) => [value, partials[0], partials[1]] = op.kernel(x[0], x[1]),
            Primitive::Select => [value, partials[1], partials[2]] = select(x[0], x[1], x[2]),
            Primitive::Outside => value = outside(x[0], x[1], x[2]),
            Primitive::Special(function) => value = function.evaluate(x, wanted, partials),
        }
        value
    }

    pub fn value(self, x: &[f64]) -> f64 {
        self.evaluate(x, 0, &mut [0.0; MOST_OPERANDS])
    }
}

impl fmt::Display for Primitive {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let camel_case = match self {
            Primitive::Special(function) => return function.fmt(f),
            Primitive::Unary(op) => format!("{op:?}"),
            Primitive::Binary(op) => format!("{op:?}"),
            Primitive::Select | Primitive::Outside => format!("{self:?}"),
        };
        for (i, letter) in camel_case.char_indices() {
            let separator = if i > 0 && letter.is_uppercase() { "_" } else { "" };
            write!(f, "{separator}{}", letter.to_ascii_lowercase())?;
        }
        Ok(())
    }
}
