//! The multivariate normal and Student t distributions, and Gaussian processes of several outputs.
//!
//! Each factors its matrix once, whitens all residuals together, and sums their squares.

use super::given::Given;
use super::{LOG_PI, LOG_ROOT_TWO_PI, argument, array_length, same_count, term_count};
use super::{vector_at, vector_length};
use crate::graph::{Fault, Result, Sum, sum};
use crate::library::algebra::Matrix;
use crate::library::distributions::draws;
use crate::library::distributions::terms::{ALL, CONSTANT, Terms};
use crate::library::domain::Domain;
use crate::library::{Call, Row, row};
use crate::math::Triangle;
use crate::value::{Form, Real, Scalar, Value};

const NORMAL: &str = "vectors, vectors, matrix -> real";
const STUDENT: &str = "vectors, real, vectors, matrix -> real";
const PROCESS: &str = "matrix, matrix, vector -> real";
const NORMAL_RNG: &str =
    "vector|row_vector, matrix -> vector; (vector|row_vector)[], matrix -> vector[]";
const STUDENT_RNG: &str =
    "real, vector|row_vector, matrix -> vector; real, (vector|row_vector)[], matrix -> vector[]";

pub const ROWS: &[Row] = &[
    row("multi_normal_lpdf", NORMAL, |call| normal(call, Given::Covariance)),
    row("multi_normal_cholesky_lpdf", NORMAL, |call| normal(call, Given::Factor)),
    row("multi_normal_prec_lpdf", NORMAL, |call| normal(call, Given::Precision)),
    row("multi_student_t_lpdf", STUDENT, |call| student(call, Given::Covariance)),
    row("multi_student_t_cholesky_lpdf", STUDENT, |call| student(call, Given::Factor)),
    row("multi_gp_lpdf", PROCESS, |call| process(call, Given::Covariance)),
    row("multi_gp_cholesky_lpdf", PROCESS, |call| process(call, Given::Factor)),
    row("multi_normal_rng", NORMAL_RNG, |call| generate(call, Given::Covariance)),
    row("multi_normal_cholesky_rng", NORMAL_RNG, |call| generate(call, Given::Factor)),
    row("multi_student_t_rng", STUDENT_RNG, |call| generate(call, Given::Covariance)),
    row("multi_student_t_cholesky_rng", STUDENT_RNG, |call| generate(call, Given::Factor)),
];

/// Checks the variates and the locations against the matrix, and gives the number of variates.
fn variate_count(call: &Call, y: &Value, mu: &Value, matrix: &Value) -> Result<usize> {
    let count =
        term_count(&[("vectors in y", array_length(y)), ("vectors in mu", array_length(mu))])?;
    if count > 0 {
        let elements = ("elements of y", vector_length(y));
        same_count(elements, ("elements of mu", vector_length(mu)))?;
        same_count(elements, ("rows of the matrix", matrix.shape().0))?;
        same_count(elements, ("columns of the matrix", matrix.shape().1))?;
        Domain::FINITE.check_all("mu", mu, call.feeds_target)?;
        Domain::NOT_NAN.check_all("y", y, call.feeds_target)?;
    }
    Ok(count)
}

/// A column of `y - mu` for each variate.
fn residuals(y: &Value, mu: &Value, count: usize) -> Matrix {
    let mut data = Vec::with_capacity(count * vector_length(y));
    for n in 0..count {
        data.extend(vector_at(y, n).iter().zip(vector_at(mu, n)).map(|(&y, &mu)| y - mu));
    }
    Matrix::new(vector_length(y), count, data)
}

/// For many known variates about one location, at most `K + 1` columns whose outer products have
/// the same sum as the residuals': a root of the scatter about the mean, and `sqrt(N) (mean - mu)`.
fn condensed_residuals(y: &Value, mu: &Value, count: usize) -> Option<Matrix> {
    let size = vector_length(y);
    if count <= size + 1 || array_length(mu).is_some() {
        return None;
    }
    let y = Real::all_known(y.reals())?;
    let mean: Vec<f64> =
        (0..size).map(|i| y[i..].iter().step_by(size).sum::<f64>() / count as f64).collect();
    let mut scatter = Triangle::new(size);
    for variate in y.chunks_exact(size) {
        scatter.add_row(variate.iter().zip(&mean).map(|(y, mean)| y - mean));
    }
    let root = scatter.finish();
    root.iter().all(|x| x.is_finite()).then(|| {
        let weight = (count as f64).sqrt();
        let shift = mean.iter().zip(mu.reals()).map(|(&mean, &mu)| (mean - mu) * weight);
        let columns: Vec<Real> = root.into_iter().map(Real::new).chain(shift).collect();
        Matrix::new(size, columns.len() / size, columns)
    })
}

/// Its nodes take the site of the caller, so that each use is a batch of its own.
#[track_caller]
pub fn sum_of_squares(numbers: &[Real]) -> Real {
    let mut total = Sum::new();
    for x in numbers {
        total.add(x.square());
    }
    total.total()
}

/// `-K log(2π) / 2 - log |L| - |L⁻¹ (y - mu)|² / 2` for each variate.
fn normal(call: &mut Call, given: Given) -> Result<Value> {
    let [y, mu, matrix] = call.args();
    let (count, size) = (variate_count(call, y, mu, matrix)?, vector_length(y));
    let mut terms = Terms::new(call);
    if count == 0 {
        return Ok(terms.total());
    }
    // Stan trusts a factor that goes with a single vector, and reads only its lower triangle.
    let trusted = given == Given::Factor && y.dims().len() == 1 && mu.dims().len() == 1;
    if size == 0 && !trusted {
        return Err(Fault::reject(format!("{} must have a row", given.name())));
    }
    let factor = if trusted { Matrix::of(matrix) } else { given.factor(given.name(), matrix)? };
    terms.add(CONSTANT, -LOG_ROOT_TWO_PI, || (size * count).into());
    let sign = if given == Given::Precision { 1.0 } else { -1.0 };
    terms.add(argument(2), sign * count as f64, || factor.log_diagonal_sum());
    if terms.keeps(ALL) {
        let traced = !factor.is_known() || Real::all_known(mu.reals()).is_none();
        let condensed = if traced { condensed_residuals(y, mu, count) } else { None };
        let residuals = condensed.unwrap_or_else(|| residuals(y, mu, count));
        let whitened = match given {
            Given::Precision => residuals.transpose().times(&factor)?,
            Given::Covariance | Given::Factor => factor.solve_lower(&residuals)?,
        };
        terms.add(ALL, -0.5, || sum_of_squares(whitened.reals()));
    }
    Ok(terms.total())
}

/// `lgamma((ν + K) / 2) - lgamma(ν / 2) - K log(νπ) / 2 - log |L|`
/// `- (ν + K) log1p(|L⁻¹ (y - mu)|² / ν) / 2` for each variate.
fn student(call: &mut Call, given: Given) -> Result<Value> {
    let [y, nu, mu, matrix] = call.args();
    let nu = nu.real();
    Domain::POSITIVE_FINITE.check("nu", nu)?;
    let (count, size) = (variate_count(call, y, mu, matrix)?, vector_length(y));
    let mut terms = Terms::new(call);
    if count == 0 || size == 0 {
        return Ok(terms.total());
    }
    let factor = given.factor(given.name(), matrix)?;
    let (variates, half_size) = (count as f64, 0.5 * size as f64);
    terms.add(CONSTANT, -variates * half_size, || LOG_PI.into());
    terms.add(argument(1), variates, || (0.5 * nu).log_rising_factorial(half_size));
    terms.add(argument(1), -variates * half_size, || nu.log());
    terms.add(argument(3), -variates, || factor.log_diagonal_sum());
    if terms.keeps(ALL) {
        let whitened = factor.solve_lower(&residuals(y, mu, count))?;
        let each = whitened.reals().chunks_exact(size).map(|z| (sum_of_squares(z) / nu).log1p());
        terms.add_product(ALL, -0.5 * nu - half_size, || sum(each));
    }
    Ok(terms.total())
}

/// Row `i` of `y` is normal about zero, with covariance `Sigma / w[i]`.
fn process(call: &mut Call, given: Given) -> Result<Value> {
    let [y, kernel, w] = call.args();
    let (outputs, size) = y.shape();
    same_count(("rows of y", outputs), ("elements of w", w.reals().len()))?;
    same_count(("columns of y", size), ("rows of the kernel", kernel.shape().0))?;
    if size == 0 {
        return Err(Fault::reject("the kernel must have a row"));
    }
    if given == Given::Covariance {
        Domain::FINITE.check_all("Sigma", kernel, call.feeds_target && outputs > 0)?;
    }
    Domain::POSITIVE_FINITE.check_all("w", w, false)?;
    Domain::FINITE.check_all("y", y, call.feeds_target)?;
    let factor = given.factor(given.name(), kernel)?;
    let mut terms = Terms::new(call);
    if outputs == 0 {
        return Ok(terms.total());
    }
    terms.add(CONSTANT, -LOG_ROOT_TWO_PI, || (size * outputs).into());
    terms.add(argument(1), -(outputs as f64), || factor.log_diagonal_sum());
    if terms.keeps(ALL) {
        let whitened = factor.solve_lower(&Matrix::of(y).transpose())?;
        for (i, &w) in w.reals().iter().enumerate() {
            terms.add(argument(2), 0.5 * size as f64, || w.log());
            terms.add_product(ALL, -0.5 * w, || sum_of_squares(whitened.column(i)));
        }
    }
    Ok(terms.total())
}

/// `mu + L z`. With degrees of freedom first, each `z` is scaled by its own `sqrt(ν / χ²)`.
fn generate(call: &mut Call, given: Given) -> Result<Value> {
    let (nu, [mu, matrix]) = match call.arguments {
        [nu, mu, matrix] => (Some(nu.real().pin()?), [mu, matrix]),
        _ => (None, call.args().each_ref()),
    };
    if let Some(nu) = nu {
        Domain::POSITIVE_FINITE.check("nu", nu.into())?;
    }
    Domain::FINITE.check_all("mu", mu, false)?;
    let factor = given.factor(given.name(), matrix)?;
    let (size, rng) = (factor.rows(), call.rng()?);
    if array_length(mu) != Some(0) {
        same_count(("elements of mu", vector_length(mu)), ("rows of the matrix", size))?;
    }
    let mut draws = mu.reals().to_vec();
    for draw in draws.chunks_exact_mut(size.max(1)) {
        let scale = nu.map_or(1.0, |nu| (0.5 * nu / draws::gamma(rng, 0.5 * nu)).sqrt());
        for j in 0..size {
            let z = scale * draws::normal(rng);
            draw[j..].iter_mut().zip(&factor.column(j)[j..]).for_each(|(x, &l)| *x += l * z);
        }
    }
    Ok(Value::shaped(Scalar::Real, Form::Vector, mu.dims(), draws))
}
