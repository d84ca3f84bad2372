//! Constants, powers, logarithms, trigonometry, rounding and comparison.

use std::f64::consts::{E, LN_2, LN_10, LOG2_E, LOG10_E, PI, SQRT_2};

use super::{ARGUMENT, AT_LEAST_MINUS_ONE, AT_MOST_ONE, INT, checked, checked_or_nan};
use crate::graph::Result;
use crate::library::domain::Domain;
use crate::library::elementwise::{broadcast, common_shape};
use crate::library::operators::within_32_bits;
use crate::library::{Call, Row, row};
use crate::value::{Real, Scalar, Value};

const WITHIN_ONE: Domain = Domain::new(-1.0, 1.0, "between -1 and 1");

pub const ROWS: &[Row] = &[
    row("pi", "-> real", |_| constant(PI)),
    row("e", "-> real", |_| constant(E)),
    row("sqrt2", "-> real", |_| constant(SQRT_2)),
    row("log2", "-> real", |_| constant(LN_2)),
    row("log10", "-> real", |_| constant(LN_10)),
    row("not_a_number", "-> real", |_| constant(f64::NAN)),
    row("positive_infinity", "-> real", |_| constant(f64::INFINITY)),
    row("negative_infinity", "-> real", |_| constant(f64::NEG_INFINITY)),
    row("machine_precision", "-> real", |_| constant(f64::EPSILON)),
    // Powers.
    lifted!("square", |x| x.square()),
    lifted!("sqrt", |x| x.sqrt()),
    lifted!("cbrt", |x| x.cbrt()),
    lifted!("inv", |x| x.inv()),
    lifted!("inv_sqrt", |x| x.sqrt().inv()),
    lifted!("inv_square", |x| x.square().inv()),
    lifted!("hypot", |a, b| a.hypot(b)),
    row(
        "fma",
        "real_form, real|$1, real|$1 -> $1; real, real_form, real|$2 -> $2;
         real, real, real_form -> $3",
        fma,
    ),
    // Exponentials and logarithms. Programs count digits with those to base 2 and 10, so on known
    // numbers they are exact at the powers.
    lifted!("exp", |x| x.exp()),
    lifted!("expm1", |x| x.expm1()),
    lifted!("exp2", |x| exp2(x)),
    lifted!("ldexp", "binary_real_int", |x, n| ldexp(x, n)),
    lifted!("log", |x| x.log()),
    lifted!("log2", |x| x.known().map_or_else(|| x.log() * LOG2_E, |x| x.log2().into())),
    lifted!("log10", |x| x.known().map_or_else(|| x.log() * LOG10_E, |x| x.log10().into())),
    lifted!("log1p", |x| checked_or_nan(AT_LEAST_MINUS_ONE, ARGUMENT, x)?.log1p()),
    lifted!("log1m", |x| checked_or_nan(AT_MOST_ONE, ARGUMENT, x)?.log1m()),
    // Trigonometric and hyperbolic functions.
    lifted!("sin", |x| x.sin()),
    lifted!("cos", |x| x.cos()),
    lifted!("tan", |x| x.tan()),
    lifted!("asin", |x| x.asin()),
    lifted!("acos", |x| x.acos()),
    lifted!("atan", |x| x.atan()),
    lifted!("atan2", |y, x| y.atan2(x)),
    lifted!("sinh", |x| x.sinh()),
    lifted!("cosh", |x| x.cosh()),
    lifted!("tanh", |x| x.tanh()),
    lifted!("asinh", |x| x.asinh()),
    lifted!("acosh", |x| checked_or_nan(Domain::AT_LEAST_ONE, ARGUMENT, x)?.acosh()),
    lifted!("atanh", |x| checked_or_nan(WITHIN_ONE, ARGUMENT, x)?.atanh()),
    // Functions with steps or corners.
    lifted!("abs", "unary_int", |n| within_32_bits(n.abs())?),
    lifted!("abs", |x| x.abs()),
    lifted!("floor", |x| x.floor()),
    lifted!("ceil", |x| -(-x).floor()),
    lifted!("round", |x| x.round()),
    lifted!("trunc", |x| x.trunc()),
    lifted!("to_int", "int[*] -> $1; data real[*] -> int($1)", |x| {
        checked(INT, ARGUMENT, x)?.trunc() + 0.0
    }),
    lifted!("fmod", |a, b| a.fmod(b)),
    lifted!("fdim", |a, b| a.le(b).select(0.0, a - b)),
    // At a tie the derivative goes to the second argument, unless that one is known.
    lifted!("fmax", |a, b| if b.known().is_some() { a.max(b) } else { b.max(a) }),
    lifted!("fmin", |a, b| if b.known().is_some() { a.min(b) } else { b.min(a) }),
    lifted!("max", "int, int -> int", |a, b| a.max(b)),
    lifted!("min", "int, int -> int", |a, b| a.min(b)),
    lifted!("step", "real -> real", |x| x.lt(0.0).negated()),
    lifted!("int_step", "int|real -> int", |x| x.gt(0.0)),
    lifted!("is_nan", "real -> int", |x| x.is_nan()),
    lifted!("is_inf", "real -> int", |x| x.abs().equals(f64::INFINITY)),
];

fn constant(x: f64) -> Result<Value> {
    Ok(Real::new(x).into())
}

fn exp2(x: Real) -> Real {
    x.known().map_or_else(|| (x * LN_2).exp(), |x| x.exp2().into())
}

/// `x * 2^n`, by two factors that are each finite and not zero.
fn ldexp(x: Real, n: Real) -> Real {
    let n = n.max(-2148.0).min(2046.0);
    let half = (0.5 * n).trunc();
    x * exp2(half) * exp2(n - half)
}

fn fma(call: &mut Call) -> Result<Value> {
    let shape = common_shape(call.arguments)?;
    let [a, b, c] = call.args().each_ref().map(Value::reals);
    let at = |i| broadcast(a, i) * broadcast(b, i) + broadcast(c, i);
    if shape.is_scalar() {
        return Ok(at(0).into());
    }
    Ok(shape.with_numbers(Scalar::Real, (0..shape.reals().len()).map(at).collect()))
}
