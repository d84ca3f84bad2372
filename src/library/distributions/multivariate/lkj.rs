//! The distribution of correlation matrices of Lewandowski, Kurowicka and Joe.

use super::given::Given;
use super::{LOG_PI, LOG_ROOT_TWO_PI, argument, same_count};
use crate::graph::Result;
use crate::library::algebra::Matrix;
use crate::library::constraints::Structure;
use crate::library::distributions::draws;
use crate::library::distributions::terms::{ALL, Arguments, Terms};
use crate::library::domain::Domain;
use crate::library::{Call, Rng, Row, row};
use crate::value::{Real, Value, element_count};

pub const ROWS: &[Row] = &[
    row("lkj_corr_lpdf", "matrix, real -> real", correlation),
    row("lkj_corr_cholesky_lpdf", "matrix, real -> real", cholesky),
    row("lkj_cov_lpdf", "matrix, vector, vector, real -> real", covariance),
    row("lkj_corr_cholesky_rng", "int, real -> matrix", |call| Ok(generate(call)?.into())),
    row("lkj_corr_rng", "int, real -> matrix", |call| {
        let product = generate(call)?.times_own_transpose()?;
        let entry = |i, j| if i == j { Real::ONE } else { product[(i, j)] };
        Ok(Matrix::symmetric(product.rows(), entry).into())
    }),
];

/// Adds the normalising constant, and `(2 η - 2 + extra(k)) log L[k, k]` for each row but the first.
/// `shape` is the argument that `η` is.
fn add_lkj(
    terms: &mut Terms,
    diagonal: &[Real],
    (eta, shape): (Real, Arguments),
    extra: impl Fn(usize) -> usize,
) {
    let size = diagonal.len();
    for (k, pivot) in diagonal.iter().enumerate().skip(1) {
        terms.add(shape, 1.0, || {
            let half = 0.5 * k as f64;
            (eta + 0.5 * (size - 1 - k) as f64).log_rising_factorial(half) - half * LOG_PI
        });
        let power = 2.0 * eta + (extra(k) as f64 - 2.0);
        if !power.is(0.0) {
            terms.add_product(ALL, power, || pivot.log());
        }
    }
}

/// In proportion to `det(y)^(η - 1)`.
fn correlation(call: &mut Call) -> Result<Value> {
    let [y, eta] = call.args();
    Domain::POSITIVE.check("eta", eta.real())?;
    Structure::CorrMatrix.validate("y", y)?;
    let mut terms = Terms::new(call);
    let diagonal: Vec<Real> = Matrix::of(y).cholesky("y")?.diagonal().collect();
    add_lkj(&mut terms, &diagonal, (eta.real(), argument(1)), |_| 0);
    Ok(terms.total())
}

/// The same, with the Jacobian of `L L'`.
fn cholesky(call: &mut Call) -> Result<Value> {
    let [factor, eta] = call.args();
    Domain::POSITIVE.check("eta", eta.real())?;
    let diagonal: Vec<Real> = Given::Factor.factor("L", factor)?.diagonal().collect();
    let mut terms = Terms::new(call);
    add_lkj(&mut terms, &diagonal, (eta.real(), argument(1)), |k| diagonal.len() - 1 - k);
    Ok(terms.total())
}

/// Lognormal standard deviations and LKJ correlations, with no Jacobian.
fn covariance(call: &mut Call) -> Result<Value> {
    let [y, mu, sigma, eta] = call.args();
    let (matrix, size) = (Matrix::of(y), y.shape().0);
    matrix.check_square("y")?;
    same_count(("rows of y", size), ("elements of mu", mu.reals().len()))?;
    same_count(("rows of y", size), ("elements of sigma", sigma.reals().len()))?;
    Domain::POSITIVE.check("eta", eta.real())?;
    Domain::FINITE.check_all("mu", mu, false)?;
    Domain::POSITIVE_FINITE.check_all("sigma", sigma, false)?;
    Domain::FINITE.check_all("y", y, false)?;
    let factor = matrix.cholesky("y")?;
    let mut terms = Terms::new(call);
    for ((variance, &mu), &sigma) in matrix.diagonal().zip(mu.reals()).zip(sigma.reals()) {
        let log_deviation = 0.5 * variance.log();
        terms.add(argument(0), -1.0, || log_deviation);
        terms.add(argument(2), -1.0, || sigma.log());
        // Stan's lognormal keeps its constant with the square.
        let kept_by = argument(0) | argument(1) | argument(2);
        terms.add(kept_by, -1.0, || LOG_ROOT_TWO_PI.into());
        terms.add(kept_by, -0.5, || ((log_deviation - mu) / sigma).square());
    }
    if terms.keeps(argument(0) | argument(3)) {
        let pairs = factor.diagonal().zip(matrix.diagonal());
        let scaled: Vec<Real> = pairs.map(|(pivot, variance)| pivot / variance.sqrt()).collect();
        add_lkj(&mut terms, &scaled, (eta.real(), argument(3)), |_| 0);
    }
    Ok(terms.total())
}

fn generate(call: &mut Call) -> Result<Matrix> {
    let [size, eta] = call.args();
    let size = size.size("the size")?;
    Domain::POSITIVE_FINITE.check("eta", eta.real())?;
    element_count(&[size, size])?;
    Ok(draw_factor(call.rng()?, size, eta.real().pin()?))
}

/// The onion method: row `i` is `i` normals and a `χ` with `2 η + K - 1 - i` degrees of freedom,
/// scaled to unit length.
fn draw_factor(rng: &mut Rng, size: usize, eta: f64) -> Matrix {
    let mut factor = vec![Real::ZERO; size * size];
    let mut row = Vec::with_capacity(size);
    for i in 0..size {
        row.clear();
        row.extend((0..i).map(|_| draws::normal(rng)));
        let half_square = draws::gamma(rng, eta + 0.5 * (size - 1 - i) as f64);
        row.push(half_square.max(f64::MIN_POSITIVE).sqrt() * std::f64::consts::SQRT_2);
        let length = row.iter().fold(0.0, |length, &x| x.hypot(length));
        for (j, x) in row.iter().enumerate() {
            factor[i + j * size] = Real::new(x / length);
        }
    }
    Matrix::new(size, size, factor)
}
