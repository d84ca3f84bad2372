//! Lifts a function of numbers to containers.
//!
//! [`map`] and [`zip`] are compiled anew for each function, which pays for the operators. The many
//! rarer rows share one copy of each through [`unary`] and [`binary`].

use super::Call;
use crate::graph::{Fault, Result};
use crate::value::{Real, Scalar, Value};

/// The meaning of a row that applies `function` to each number of its argument.
#[inline(never)]
pub fn unary(call: &Call, function: fn(Real) -> Result<Real>) -> Result<Value> {
    map(&call.arguments[0], call.result_scalar(), function)
}

/// The meaning of a row that applies `function` to each pair of numbers of its arguments.
#[inline(never)]
pub fn binary(call: &Call, function: fn(Real, Real) -> Result<Real>) -> Result<Value> {
    let [a, b] = call.args();
    zip(a, b, call.result_scalar(), function)
}

/// The shape of an elementwise result: that of the containers, which must agree in size.
pub fn common_shape(arguments: &[Value]) -> Result<&Value> {
    let mut containers = arguments.iter().filter(|argument| !argument.is_scalar());
    let shape = containers.next().unwrap_or(&arguments[0]);
    containers.try_for_each(|other| same_size(shape, other))?;
    Ok(shape)
}

/// Number `i` of a container, or the one number that stands for all.
#[inline]
pub fn broadcast<T: Copy>(numbers: &[T], i: usize) -> T {
    numbers[if numbers.len() == 1 { 0 } else { i }]
}

/// Applies `function` to each integer or real, giving numbers of type `scalar` in the same shape.
#[inline]
pub fn map(
    x: &Value,
    scalar: Scalar,
    mut function: impl FnMut(Real) -> Result<Real>,
) -> Result<Value> {
    if x.is_scalar() {
        return Ok(Value::number(scalar, &[function(x.real())?]));
    }
    let mut data = Vec::with_capacity(x.reals().len());
    for &x in x.reals() {
        data.push(function(x)?);
    }
    Ok(x.with_numbers(scalar, data))
}

/// As [`map`], for two arguments of one size, either of which may instead be a scalar.
#[inline]
pub fn zip(
    a: &Value,
    b: &Value,
    scalar: Scalar,
    mut function: impl FnMut(Real, Real) -> Result<Real>,
) -> Result<Value> {
    if b.is_scalar() {
        return map(a, scalar, |a| function(a, b.real()));
    }
    if a.is_scalar() {
        return map(b, scalar, |b| function(a.real(), b));
    }
    same_size(a, b)?;
    // Integers that go with a matrix come as a two-dimensional array, which runs the other way.
    let (shape, other) = if a.form().rank() >= b.form().rank() { (a, b) } else { (b, a) };
    let (rows, columns) = shape.shape();
    let crosswise = shape.form().rank() == 2 && other.form().rank() == 0;
    let mut data = Vec::with_capacity(a.reals().len());
    for (i, &x) in shape.reals().iter().enumerate() {
        let within = |i: usize| i % (rows * columns);
        let y = other.reals()[if crosswise {
            i - within(i) + within(i) % rows * columns + within(i) / rows
        } else {
            i
        }];
        data.push(if std::ptr::eq(shape, a) { function(x, y)? } else { function(y, x)? });
    }
    Ok(shape.with_numbers(scalar, data))
}

pub fn same_size(a: &Value, b: &Value) -> Result<()> {
    if a.dims() == b.dims() {
        return Ok(());
    }
    Err(Fault::fatal(format!(
        "the arguments must have one size, but have {:?} and {:?}",
        a.dims(),
        b.dims()
    )))
}
