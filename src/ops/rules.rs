//! Derivative rules: each partial derivative as a formula that can itself be differentiated.
//!
//! The tape takes first derivatives from the kernels. These rules serve Jacobians and Hessians.

use std::f64::consts::{FRAC_2_SQRT_PI, PI};
use std::ops::{Add, Div, Mul, Neg, Sub};

use super::{Binary, Primitive, Unary, special};

/// What rules are written over: a number, or a node that stands for one.
pub trait Formula:
    Copy
    + From<f64>
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Div<Output = Self>
    + Neg<Output = Self>
{
    fn apply(primitive: Primitive, operands: &[Self]) -> Self;
}

fn unary<F: Formula>(op: Unary, x: F) -> F {
    F::apply(Primitive::Unary(op), &[x])
}

fn binary<F: Formula>(op: Binary, a: F, b: F) -> F {
    F::apply(Primitive::Binary(op), &[a, b])
}

fn select<F: Formula>(condition: F, a: F, b: F) -> F {
    F::apply(Primitive::Select, &[condition, a, b])
}

impl Primitive {
    /// The derivative of `value = self(x)` in `x[operand]`.
    pub fn partial<F: Formula>(self, operand: usize, x: &[F], value: F) -> F {
        match self {
            _ if !self.has_slope(operand) => F::from(0.0),
            Primitive::Unary(op) => unary_rule(op, x[0], value),
            Primitive::Binary(op) => binary_rule(op, operand == 0, x[0], x[1], value),
            Primitive::Select => {
                select(x[0], F::from(f64::from(operand == 1)), F::from(f64::from(operand == 2)))
            }
            Primitive::Outside => F::from(0.0),
            Primitive::Special(function) => F::apply(Primitive::Special(function.by(operand)), x),
        }
    }
}

fn unary_rule<F: Formula>(op: Unary, x: F, y: F) -> F {
    use Unary::*;
    let (c, one) = (F::from, F::from(1.0));
    let inverse_root = |x| unary(Inv, unary(Sqrt, x));
    let log_normal_density = || c(-0.5) * unary(Square, x) - c(0.5 * (2.0 * PI).ln());
    match op {
        Inv => -unary(Square, y),
        Square => c(2.0) * x,
        Sqrt => select(binary(Binary::Equal, y, c(0.0)), c(0.0), c(0.5) / y),
        Abs => binary(Binary::Less, c(0.0), x) - binary(Binary::Less, x, c(0.0)),
        Exp => y,
        Expm1 => unary(Exp, x),
        Log => unary(Inv, x),
        LogOfExp => one,
        Log1p => unary(Inv, one + x),
        Log1pExp => unary(InvLogit, x),
        Log1mExp => -unary(Inv, unary(Expm1, -x)),
        InvLogit => y * unary(InvLogit, -x),
        Tanh => one - unary(Square, y),
        Lgamma => unary(Digamma, x),
        Digamma => F::apply(Primitive::Special(special::TRIGAMMA.itself()), &[x]),
        Phi => unary(Exp, log_normal_density()),
        LogPhi => unary(Exp, log_normal_density() - y),
        Erf => c(FRAC_2_SQRT_PI) * unary(Exp, -unary(Square, x)),
        Erfc => c(-FRAC_2_SQRT_PI) * unary(Exp, -unary(Square, x)),
        Tgamma => y * unary(Digamma, x),
        Cbrt => c(1.0 / 3.0) / unary(Square, y),
        Sin => unary(Cos, x),
        Cos => -unary(Sin, x),
        Tan => one + unary(Square, y),
        Asin => inverse_root((one - x) * (one + x)),
        Acos => -inverse_root((one - x) * (one + x)),
        Atan => unary(Inv, one + unary(Square, x)),
        Sinh => unary(Cosh, x),
        Cosh => unary(Sinh, x),
        Asinh => inverse_root(one + unary(Square, x)),
        Acosh => inverse_root((x - one) * (x + one)),
        Atanh => unary(Inv, (one - x) * (one + x)),
        Floor | Round | Trunc => c(0.0),
    }
}

fn binary_rule<F: Formula>(op: Binary, first: bool, a: F, b: F, y: F) -> F {
    let (zero, one) = (F::from(0.0), F::from(1.0));
    let (own, other) = if first { (a, b) } else { (b, a) };
    let digamma = |x| unary(Unary::Digamma, x);
    match op {
        Binary::Divide if first => unary(Unary::Inv, b),
        Binary::Divide => -y / b,
        Binary::Pow if first => b * binary(Binary::Pow, a, b - one),
        Binary::Pow => binary(Binary::MaskedProduct, y, unary(Unary::Log, a)),
        Binary::LogSumExp => unary(Unary::InvLogit, own - other),
        Binary::LogRisingFactorial if first => digamma(a + b) - digamma(a),
        Binary::LogRisingFactorial => digamma(a + b),
        Binary::Lbeta => digamma(own) - digamma(a + b),
        Binary::StudentLogCdf => F::apply(
            Primitive::Special(special::STUDENT_T_LOG_CDF.itself().by(usize::from(!first))),
            &[a, b],
        ),
        Binary::Max | Binary::Min if first => binary(Binary::Equal, y, a),
        Binary::Max | Binary::Min => one - binary(Binary::Equal, y, a),
        Binary::Atan2 => (if first { b } else { -a }) / (a * a + b * b),
        Binary::Hypot => own / y,
        Binary::Fmod if first => one,
        Binary::Fmod => -unary(Unary::Trunc, a / b),
        Binary::MaskedProduct if first => select(binary(Binary::Equal, b * zero, zero), b, y),
        Binary::MaskedProduct => a,
        Binary::Less | Binary::LessOrEqual | Binary::Equal => zero,
    }
}
