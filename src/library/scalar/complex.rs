//! Functions and elementwise operators of complex numbers.

use std::f64::consts::LOG10_E;

use crate::graph::Result;
use crate::library::elementwise::{broadcast, common_shape};
use crate::library::{Call, Row, row};
use crate::value::{Complex, Real, Scalar, Value};

const ONE: &str = "complex -> complex";
/// Two containers of one type, or one and a number.
const PAIRED: &str = "complex_form, complex|$1 -> $1; complex, complex_form -> $2";
/// A number with a number or a container.
const SCALED: &str = "complex_form, complex -> $1; complex, complex_form -> $2";

pub const ROWS: &[Row] = &[
    row("to_complex", "-> complex", |_| Ok(Complex::ZERO.into())),
    row("to_complex", "real -> complex", |call| Ok(Complex::from(call.arguments[0].real()).into())),
    row(
        "to_complex",
        "real_form[*], real|$1 -> complex($1); real, real_form[*] -> complex($2)",
        to_complex,
    ),
    row("polar", "real, real -> complex", polar),
    row("get_real", "complex_to_real", |call| to_real(call, |z| z.re)),
    row("get_imag", "complex_to_real", |call| to_real(call, |z| z.im)),
    row("abs", "complex_to_real", |call| to_real(call, Complex::abs)),
    row("arg", "complex -> real", |call| to_real(call, Complex::arg)),
    row("norm", "complex -> real", |call| to_real(call, Complex::norm)),
    row("conj", "unary_complex", |call| unary(call, Complex::conj)),
    row("proj", ONE, |call| unary(call, project)),
    // Operators.
    row("plus", ONE, |call| unary(call, |z| z)),
    row("minus", "unary_complex", |call| unary(call, |z| -z)),
    row("add", PAIRED, |call| binary(call, |a, b| a + b)),
    row("subtract", PAIRED, |call| binary(call, |a, b| a - b)),
    row("multiply", SCALED, |call| binary(call, |a, b| a * b)),
    row("divide", SCALED, |call| binary(call, |a, b| a / b)),
    row("elt_multiply", PAIRED, |call| binary(call, |a, b| a * b)),
    row("elt_divide", PAIRED, |call| binary(call, |a, b| a / b)),
    row("pow", "binary_complex", |call| binary(call, Complex::pow)),
    row("logical_eq", "complex, complex -> int", |call| Ok(Value::Int(equal(call)))),
    row("logical_neq", "complex, complex -> int", |call| Ok(Value::Int(equal(call).negated()))),
    // Elementary functions.
    row("exp", ONE, |call| unary(call, Complex::exp)),
    row("log", ONE, |call| unary(call, Complex::log)),
    row("log10", ONE, |call| unary(call, |z| z.log() * Real::new(LOG10_E))),
    row("sqrt", ONE, |call| unary(call, Complex::sqrt)),
    row("sin", ONE, |call| unary(call, Complex::sin)),
    row("cos", ONE, |call| unary(call, Complex::cos)),
    row("tan", ONE, |call| unary(call, Complex::tan)),
    row("asin", ONE, |call| unary(call, Complex::asin)),
    row("acos", ONE, |call| unary(call, Complex::acos)),
    row("atan", ONE, |call| unary(call, Complex::atan)),
    row("sinh", ONE, |call| unary(call, Complex::sinh)),
    row("cosh", ONE, |call| unary(call, Complex::cosh)),
    row("tanh", ONE, |call| unary(call, Complex::tanh)),
    row("asinh", ONE, |call| unary(call, Complex::asinh)),
    row("acosh", ONE, |call| unary(call, Complex::acosh)),
    row("atanh", ONE, |call| unary(call, Complex::atanh)),
];

/// A complex value in the shape of `shape`, whose number `i` is `number(i)`.
fn tabulate(shape: &Value, number: impl Fn(usize) -> Complex) -> Value {
    if shape.is_scalar() {
        return number(0).into();
    }
    let count = shape.reals().len() / shape.scalar().width();
    shape.with_numbers(Scalar::Complex, Complex::into_parts((0..count).map(number).collect()))
}

#[inline(never)]
fn unary(call: &Call, function: fn(Complex) -> Complex) -> Result<Value> {
    let [z] = call.args();
    Ok(tabulate(z, |i| function(z.complexes()[i])))
}

#[inline(never)]
fn binary(call: &Call, function: fn(Complex, Complex) -> Complex) -> Result<Value> {
    let [a, b] = call.args().each_ref().map(Value::complexes);
    Ok(tabulate(common_shape(call.arguments)?, |i| function(broadcast(a, i), broadcast(b, i))))
}

#[inline(never)]
fn to_real(call: &Call, function: fn(Complex) -> Real) -> Result<Value> {
    let [z] = call.args();
    if z.is_scalar() {
        return Ok(function(z.complexes()[0]).into());
    }
    Ok(z.with_numbers(Scalar::Real, z.complexes().iter().map(|&z| function(z)).collect()))
}

fn equal(call: &Call) -> Real {
    let [a, b] = call.args();
    a.complexes()[0].equals(b.complexes()[0])
}

fn to_complex(call: &mut Call) -> Result<Value> {
    let [re, im] = call.args().each_ref().map(Value::reals);
    let shape = common_shape(call.arguments)?;
    Ok(tabulate(shape, |i| Complex::new(broadcast(re, i), broadcast(im, i))))
}

/// A negative radius or an infinite angle gives NaN with a zero imaginary part.
fn polar(call: &mut Call) -> Result<Value> {
    let [radius, angle] = call.args().each_ref().map(Value::real);
    let invalid = radius.outside(0.0, f64::INFINITY).or(angle.abs().equals(f64::INFINITY));
    Ok(Complex::select(invalid, Real::NAN.into(), Complex::polar(radius, angle)).into())
}

/// Onto the Riemann sphere, where all infinities are one point.
fn project(z: Complex) -> Complex {
    let infinite = z.re.abs().max(z.im.abs()).equals(f64::INFINITY);
    Complex::select(infinite, Complex::new(Real::INFINITY, z.im.lt(0.0).select(-0.0, 0.0)), z)
}
