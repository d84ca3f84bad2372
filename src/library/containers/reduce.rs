//! Sums, products, extremes, moments, norms and softmax.

use crate::graph::{Fault, Result, log_sum_exp, sum};
use crate::library::domain::Domain;
use crate::library::elementwise::same_size;
use crate::library::operators::within_32_bits;
use crate::library::{Call, Row, row};
use crate::value::{Complex, Real, Scalar, Value};

const INTEGERS: &str = "int[] -> int";
const REALS: &str = "real[]|vector|row_vector|matrix -> real";
const COMPLEXES: &str = "complex[]|complex_vector|complex_row_vector|complex_matrix -> complex";
const SEQUENCE: &str = "real[]|vector|row_vector -> real";
const TWO_VECTORS: &str = "vector|row_vector, vector|row_vector -> real";

pub const ROWS: &[Row] = &[
    row("sum", INTEGERS, |call| within_32_bits(total(numbers(call))).map(Value::Int)),
    row("sum", REALS, |call| Ok(total(numbers(call)).into())),
    row("sum", COMPLEXES, complex_sum),
    row("prod", INTEGERS, |call| within_32_bits(product(numbers(call))).map(Value::Int)),
    row("prod", REALS, |call| Ok(product(numbers(call)).into())),
    row("prod", COMPLEXES, complex_product),
    row("max", INTEGERS, |call| Ok(Value::Int(largest(some_numbers(call)?)))),
    row("max", REALS, |call| Ok(largest(numbers(call)).into())),
    row("min", INTEGERS, |call| Ok(Value::Int(smallest(some_numbers(call)?)))),
    row("min", REALS, |call| Ok(smallest(numbers(call)).into())),
    row("mean", REALS, |call| Ok(mean(some_numbers(call)?).into())),
    row("variance", REALS, |call| Ok(variance(some_numbers(call)?).into())),
    row("sd", REALS, |call| Ok(variance(some_numbers(call)?).sqrt().into())),
    row("log_sum_exp", REALS, |call| Ok(log_sum_exp(numbers(call)).into())),
    row("norm1", SEQUENCE, |call| Ok(sum(numbers(call).iter().map(|x| x.abs())).into())),
    row("norm2", SEQUENCE, |call| Ok(sum(numbers(call).iter().map(|x| x.square())).sqrt().into())),
    row("distance", TWO_VECTORS, |call| Ok(squared_distance(call)?.sqrt().into())),
    row("squared_distance", TWO_VECTORS, |call| Ok(squared_distance(call)?.into())),
    row("squared_distance", "real, real -> real", squared_difference),
    row(
        "cumulative_sum",
        "(int|real|complex)[]|vector|row_vector|complex_vector|complex_row_vector -> $1",
        cumulative_sum,
    ),
    row("softmax", "vector -> vector", |call| Ok(Value::vector(softmax(numbers(call))))),
    row("log_softmax", "vector -> vector", log_softmax),
];

fn numbers<'a>(call: &Call<'a>) -> &'a [Real] {
    call.arguments[0].reals()
}

fn some_numbers<'a>(call: &Call<'a>) -> Result<&'a [Real]> {
    match numbers(call) {
        [] => Err(Fault::fatal("the argument must not be empty")),
        numbers => Ok(numbers),
    }
}

/// Combines neighbours, then their results, so that a traced chain is only logarithmically long.
fn balanced<T: Copy>(items: &[T], combine: fn(T, T) -> T) -> Option<T> {
    let mut level = items.to_vec();
    while level.len() > 1 {
        let pairs = level.chunks(2).filter_map(|pair| pair.iter().copied().reduce(combine));
        level = pairs.collect();
    }
    level.pop()
}

/// All the numbers combined, in one pass if they are known.
#[inline]
fn reduce(
    x: &[Real],
    known: impl Fn(f64, f64) -> f64,
    traced: fn(Real, Real) -> Real,
) -> Option<Real> {
    match Real::all_known(x) {
        Some(x) => x.iter().copied().reduce(known).map(Real::new),
        None => balanced(x, traced),
    }
}

fn total(x: &[Real]) -> Real {
    sum(x.iter().copied())
}

fn product(x: &[Real]) -> Real {
    reduce(x, |a, b| a * b, |a, b| a * b).unwrap_or(Real::ONE)
}

fn largest(x: &[Real]) -> Real {
    reduce(x, f64::max, |a, b| a.max(b)).unwrap_or(Real::NEG_INFINITY)
}

fn smallest(x: &[Real]) -> Real {
    reduce(x, f64::min, |a, b| a.min(b)).unwrap_or(Real::INFINITY)
}

fn complex_sum(call: &mut Call) -> Result<Value> {
    let terms = call.arguments[0].complexes();
    Ok(Complex::new(sum(terms.iter().map(|z| z.re)), sum(terms.iter().map(|z| z.im))).into())
}

fn complex_product(call: &mut Call) -> Result<Value> {
    Ok(balanced(call.arguments[0].complexes(), |a, b| a * b).unwrap_or(Complex::ONE).into())
}

fn mean(x: &[Real]) -> Real {
    total(x) / x.len()
}

/// `sum((x - mean(x))^2) / (n - 1)`, and 0 for one number.
fn variance(x: &[Real]) -> Real {
    if x.len() == 1 {
        return Real::ZERO;
    }
    let centre = mean(x);
    sum(x.iter().map(|&x| (x - centre).square())) / (x.len() - 1)
}

fn squared_distance(call: &Call) -> Result<Real> {
    let [a, b] = call.args();
    same_size(a, b)?;
    Ok(sum(a.reals().iter().zip(b.reals()).map(|(&a, &b)| (a - b).square())))
}

fn squared_difference(call: &mut Call) -> Result<Value> {
    let [a, b] = call.args();
    Domain::FINITE.check("the first argument", a.real())?;
    Domain::FINITE.check("the second argument", b.real())?;
    Ok(squared_distance(call)?.into())
}

fn cumulative_sum(call: &mut Call) -> Result<Value> {
    let [x] = call.args();
    let (mut data, width) = (x.reals().to_vec(), x.scalar().width());
    for i in width..data.len() {
        data[i] = data[i - width] + data[i];
        if x.scalar() == Scalar::Int {
            within_32_bits(data[i])?;
        }
    }
    Ok(x.with_numbers(x.scalar(), data))
}

/// `exp(x) / sum(exp(x))`.
fn softmax(x: &[Real]) -> Vec<Real> {
    // One node for the normaliser makes a shorter tape than a tree of comparisons would.
    if Real::all_known(x).is_none() {
        let normaliser = log_sum_exp(x);
        return x.iter().map(|&x| (x - normaliser).exp()).collect();
    }
    let shift = largest(x);
    let mut weights: Vec<Real> = x.iter().map(|&x| (x - shift).exp()).collect();
    let normaliser = total(&weights);
    weights.iter_mut().for_each(|weight| *weight /= normaliser);
    weights
}

fn log_softmax(call: &mut Call) -> Result<Value> {
    let x = some_numbers(call)?;
    let normaliser = log_sum_exp(x);
    Ok(Value::vector(x.iter().map(|&x| x - normaliser).collect()))
}
