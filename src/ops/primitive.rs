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
    /// `log(exp(x))` with neither, but infinite where `exp` overflows or underflows.
    LogOfExp,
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

/// Something that applies a kernel, such as a loop over rows. It is compiled once for each kernel.
pub trait UnaryUser<L> {
    type Output;

    /// The kernel gives the value and the derivative.
    fn apply(self, kernel: impl Fn(L) -> (L, L)) -> Self::Output;
}

pub trait BinaryUser<L> {
    type Output;

    /// The kernel gives the value and both partial derivatives.
    fn apply(self, kernel: impl Fn(L, L) -> [L; 3]) -> Self::Output;
}

impl UnaryUser<f64> for f64 {
    type Output = (f64, f64);

    #[inline(always)]
    fn apply(self, kernel: impl Fn(f64) -> (f64, f64)) -> (f64, f64) {
        kernel(self)
    }
}

impl BinaryUser<f64> for [f64; 2] {
    type Output = [f64; 3];

    #[inline(always)]
    fn apply(self, kernel: impl Fn(f64, f64) -> [f64; 3]) -> [f64; 3] {
        kernel(self[0], self[1])
    }
}

/// Hands each arm's expression to the user as a closure. Only inlining carries SIMD features into it.
macro_rules! kernels {
    ($op:ident, $user:ident, |$x:ident| { $($arm:pat => $body:expr,)* }) => {
        match $op { $($arm => $user.apply(#[inline(always)] |$x: L| $body),)* }
    };
    ($op:ident, $user:ident, |$a:ident, $b:ident| { $($arm:pat => $body:expr,)* }) => {
        match $op { $($arm => $user.apply(#[inline(always)] |$a: L, $b: L| $body),)* }
    };
}

/// 1 where the mask holds and 0 elsewhere. `like` only supplies the SIMD token.
#[inline(always)]
fn truth<L: Lanes>(mask: L::Mask, like: L) -> L {
    L::select(mask, like.splat(1.0), like.splat(0.0))
}

impl Unary {
    /// The value and the derivative at one point.
    #[inline(never)]
    pub fn kernel(self, x: f64) -> (f64, f64) {
        self.with_kernel(x)
    }

    #[inline]
    pub fn with_kernel<L: Lanes, U: UnaryUser<L>>(self, user: U) -> U::Output {
        kernels!(self, user, |x| {
            Unary::Inv => (x.recip(), -(x.recip() * x.recip())),
            Unary::Square => (x * x, x + x),
            Unary::Sqrt => (x.sqrt(), L::select(x.equals(x.splat(0.0)), x, x.splat(0.5) / x.sqrt())),
            Unary::Abs => (x.abs(), L::select(x.abs().gt(x.splat(0.0)), x.splat(1.0).copysign(x), x)),
            Unary::Exp => math::exp(x),
            Unary::Expm1 => math::expm1(x),
            Unary::Log => math::ln(x),
            Unary::LogOfExp => {
                let is_lost = x.gt(x.splat(709.782_712_893_384)) | x.lt(x.splat(-745.133_219_101_941_1));
                (L::select(is_lost, x * f64::INFINITY, x), x.splat(1.0))
            },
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
            Unary::Floor => (x.floor(), x.splat(0.0)),
            _ => x.map(|x| self.one_lane(x)),
        })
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
    /// The value and both partial derivatives at one point.
    #[inline(never)]
    pub fn kernel(self, a: f64, b: f64) -> [f64; 3] {
        self.with_kernel([a, b])
    }

    #[inline]
    pub fn with_kernel<L: Lanes, U: BinaryUser<L>>(self, user: U) -> U::Output {
        kernels!(self, user, |a, b| {
            Binary::Divide => [a / b, b.recip(), -(a / b * b.recip())],
            Binary::Pow => math::pow(a, b),
            Binary::LogSumExp => math::log_sum_exp(a, b),
            Binary::LogRisingFactorial => math::log_rising_factorial(a, b),
            Binary::Lbeta => math::lbeta(a, b),
            Binary::StudentLogCdf => math::student_t_log_cdf(a, b),
            Binary::Max => select(truth(a.ge(b) | b.is_nan(), a), a, b),
            Binary::Min => select(truth(a.le(b) | b.is_nan(), a), a, b),
            Binary::Less => [truth(a.lt(b), a), a.splat(0.0), a.splat(0.0)],
            Binary::LessOrEqual => [truth(a.le(b), a), a.splat(0.0), a.splat(0.0)],
            Binary::Equal => [truth(a.equals(b), a), a.splat(0.0), a.splat(0.0)],
            Binary::MaskedProduct => {
                let (zero, masked) = (a.splat(0.0), a.equals(a.splat(0.0)));
                [L::select(masked, zero, a * b), L::select(masked & (b * 0.0).is_nan(), zero, b), a]
            },
            Binary::Atan2 => a.zip(b, |a, b| [a.atan2(b), b / (a * a + b * b), -a / (a * a + b * b)]),
            Binary::Hypot => a.zip(b, |a, b| [a.hypot(b), a / a.hypot(b), b / a.hypot(b)]),
            Binary::Fmod => a.zip(b, |a, b| [a % b, 1.0, -(a / b).trunc()]),
        })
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
