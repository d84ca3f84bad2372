//! The transforms of covariance and correlation matrices and of their Cholesky factors.
//!
//! Matrices run down their columns. Free values run along the rows of the lower triangle, except
//! those of a correlation matrix, which run down its columns.

use std::f64::consts::LN_2;

use super::{Jacobian, Name, checks};
use crate::graph::{Result, require_within};
use crate::library::algebra::Matrix;
use crate::value::Real;

/// The places on and below the diagonal, row by row.
fn triangle(rows: usize, columns: usize) -> impl Iterator<Item = (usize, usize)> {
    (0..rows).flat_map(move |i| (0..columns.min(i + 1)).map(move |j| (i, j)))
}

fn below_by_rows(size: usize) -> impl Iterator<Item = (usize, usize)> {
    (0..size).flat_map(|i| (0..i).map(move |j| (i, j)))
}

fn below_by_columns(size: usize) -> impl Iterator<Item = (usize, usize)> {
    (0..size).flat_map(move |j| (j + 1..size).map(move |i| (i, j)))
}

/// The free values themselves, but `exp(x)` on the diagonal, where `log |J|` gains `weight(j) x`.
fn positive_diagonal(
    free: &[Real],
    (rows, columns): (usize, usize),
    jacobian: &mut Jacobian,
    weight: impl Fn(usize) -> f64,
) -> Vec<Real> {
    let mut factor = vec![Real::ZERO; rows * columns];
    for ((i, j), &x) in triangle(rows, columns).zip(free) {
        factor[i + j * rows] = if i == j {
            jacobian.add(weight(j), || x);
            x.exp()
        } else {
            x
        };
    }
    factor
}

pub fn cholesky_cov(
    free: &[Real],
    rows: usize,
    columns: usize,
    jacobian: &mut Jacobian,
) -> Vec<Real> {
    positive_diagonal(free, (rows, columns), jacobian, |_| 1.0)
}

pub fn free_cholesky_cov(factor: &[Real], rows: usize, columns: usize, out: &mut Vec<Real>) {
    out.extend(triangle(rows, columns).map(|(i, j)| {
        let x = factor[i + j * rows];
        if i == j { x.log() } else { x }
    }));
}

/// `L L'`, with `log |J| = K log 2 + sum((K - k + 2) log L[k, k])`.
pub fn cov_matrix(free: &[Real], size: usize, jacobian: &mut Jacobian) -> Result<Vec<Real>> {
    jacobian.add(size as f64, || LN_2.into());
    let factor = positive_diagonal(free, (size, size), jacobian, |j| (size - j + 1) as f64);
    Ok(Matrix::new(size, size, factor).times_own_transpose()?.into_reals())
}

pub fn free_cov_matrix(name: Name, y: &Matrix, out: &mut Vec<Real>) -> Result<()> {
    free_cholesky_cov(factor_of(name, y)?.reals(), y.rows(), y.rows(), out);
    Ok(())
}

/// The factor with partial correlations `z = tanh(x)`: `L[i, j]` is `z[i, j]` times the length that
/// the row has left, the product of `sqrt(1 - z²)` over the places before. `log |J|` gains
/// `(1 + (size - j - 2) / 2) log(1 - z²)`.
fn from_partial_correlations(free: &[Real], size: usize, jacobian: &mut Jacobian) -> Vec<Real> {
    let mut factor = vec![Real::ZERO; size * size];
    // The diagonal holds the length that is left.
    factor.iter_mut().step_by(size + 1).for_each(|left| *left = Real::ONE);
    for ((i, j), x) in below_by_columns(size).zip(free) {
        let z = x.tanh();
        let unexplained = 1.0 - z.square();
        jacobian.add(1.0 + 0.5 * (size - j - 2) as f64, || unexplained.log());
        factor[i + j * size] = z * factor[i + i * size];
        factor[i + i * size] *= unexplained.sqrt();
    }
    factor
}

fn to_partial_correlations(
    name: Name,
    factor: &[Real],
    size: usize,
    places: impl Iterator<Item = (usize, usize)>,
    out: &mut Vec<Real>,
) -> Result<()> {
    let mut left = vec![Real::ONE; size];
    for (i, j) in places {
        let x = factor[i + j * size];
        let z = x / left[i].sqrt();
        require_within(z, -1.0, 1.0, || {
            format!("row {} of {name} is too long for a correlation's Cholesky factor", i + 1)
        })?;
        out.push(z.atanh());
        left[i] -= x.square();
    }
    Ok(())
}

/// `L[i, j]` is `tanh(x)` times the length that the row has left, `sqrt(1 - s)`, where `s` is the
/// sum of the squares before it.
///
/// That difference cancels in long rows, where a product of `1 - tanh²` would not. It is kept
/// because it is Stan's, and the two give visibly different densities there.
pub fn cholesky_corr(free: &[Real], size: usize, jacobian: &mut Jacobian) -> Vec<Real> {
    let (mut factor, mut free) = (vec![Real::ZERO; size * size], free.iter());
    for i in 0..size {
        let mut squares = Real::ZERO;
        for (j, x) in free.by_ref().take(i).enumerate() {
            let (z, left) = (x.tanh(), 1.0 - squares);
            jacobian.add(1.0, || (1.0 - z.square()).log());
            jacobian.add(0.5, || left.log());
            factor[i + j * size] = z * left.sqrt();
            squares += factor[i + j * size].square();
        }
        factor[i + i * size] = (1.0 - squares).sqrt();
    }
    factor
}

pub fn free_cholesky_corr(name: Name, y: &[Real], size: usize, out: &mut Vec<Real>) -> Result<()> {
    to_partial_correlations(name, y, size, below_by_rows(size), out)
}

pub fn corr_matrix(free: &[Real], size: usize, jacobian: &mut Jacobian) -> Result<Vec<Real>> {
    let factor = from_partial_correlations(free, size, jacobian);
    let mut product = Matrix::new(size, size, factor).times_own_transpose()?.into_reals();
    product.iter_mut().step_by(size + 1).for_each(|diagonal| *diagonal = Real::ONE);
    Ok(product)
}

pub fn free_corr_matrix(name: Name, y: &Matrix, out: &mut Vec<Real>) -> Result<()> {
    checks::unit_diagonal(name, y)?;
    let (factor, size) = (factor_of(name, y)?, y.rows());
    to_partial_correlations(name, factor.reals(), size, below_by_columns(size), out)
}

/// The Cholesky factor from the lower triangle alone, so that rounded values serve.
fn factor_of(name: Name, y: &Matrix) -> Result<Matrix> {
    Matrix::symmetric(y.rows(), |i, j| y[(i, j)]).cholesky(&name.to_string())
}
