//! The Cholesky factor, and what is computed from a triangle. Functions of a lower triangular
//! matrix read nothing above its diagonal.

use std::sync::Arc;

use super::checks::check_conformable;
use super::{Matrix, expands};
use crate::graph::{Result, apply_block, dot, is_differentiable, require, require_within, sum};
use crate::library::domain::Domain;
use crate::math::dense::packed_len;
use crate::ops::dense::{Cholesky, CholeskyInverse, TriangularSolve};
use crate::value::Real;

/// The largest triangle that is solved by scalar formulas against any number of columns, which
/// then serve as lanes.
const SMALL_TRIANGLE: usize = 4;

impl Matrix {
    fn is_small_square(&self) -> bool {
        expands(self.rows().saturating_pow(3))
    }

    /// The lower triangular `L` with `L L' = self`. It rejects a matrix that is not symmetric and
    /// positive definite; `what` names it in the message.
    pub fn cholesky(&self, what: &str) -> Result<Matrix> {
        self.check_symmetric(what)?;
        let n = self.rows();
        let message = || format!("{what} is not positive definite");
        if !self.is_small_square() || is_differentiable() && self.is_known() {
            let output = apply_block(Arc::new(Cholesky(n)), &self.packed());
            require(output[packed_len(n)], message)?;
            return Ok(Matrix::from_packed(n, &output));
        }
        // L[j,j] L[i,j] = A[i,j] - sum over k < j of L[i,k] L[j,k]
        let mut l = vec![Real::ZERO; n * n];
        for j in 0..n {
            let remainder = |l: &[Real], i: usize| {
                self[(i, j)] - dot((0..j).map(|k| (l[k * n + i], l[k * n + j])))
            };
            let pivot = remainder(&l, j);
            require_within(pivot, Domain::POSITIVE.low, f64::INFINITY, message)?;
            l[j * n + j] = pivot.sqrt();
            for i in j + 1..n {
                l[j * n + i] = remainder(&l, i) / l[j * n + j];
            }
        }
        Ok(Matrix::new(n, n, l))
    }

    /// `inverse(L) b`, for the lower triangle `L` of this matrix.
    pub fn solve_lower(&self, b: &Matrix) -> Result<Matrix> {
        self.solve_triangle(b, false)
    }

    /// `inverse(L') b`, for the lower triangle `L` of this matrix.
    pub fn solve_lower_transposed(&self, b: &Matrix) -> Result<Matrix> {
        self.solve_triangle(b, true)
    }

    /// `inverse(L L') b`, for the lower triangle `L` of this matrix.
    pub fn solve_cholesky(&self, b: &Matrix) -> Result<Matrix> {
        self.solve_lower_transposed(&self.solve_lower(b)?)
    }

    fn solve_triangle(&self, b: &Matrix, transposed: bool) -> Result<Matrix> {
        self.check_square("the triangular matrix")?;
        check_conformable(self.shape(), b.shape())?;
        let n = self.rows();
        if b.reals().is_empty() {
            return Ok(b.clone());
        }
        // One column is a chain of steps that cannot run side by side, so a block pays sooner.
        let small = n <= SMALL_TRIANGLE || expands((n * n).saturating_mul(b.columns().max(4)));
        if !small || n > SMALL_TRIANGLE && self.is_known() && b.is_known() {
            let mut input = Vec::new();
            let (l, right) = (self.operand(true, &mut input), b.operand(false, &mut input));
            let block = TriangularSolve { l, b: right, transposed };
            return Ok(Matrix::from_block(b.shape(), block, &input));
        }
        let mut x = b.reals().to_vec();
        for x in x.chunks_exact_mut(n) {
            for step in 0..n {
                let i = if transposed { n - 1 - step } else { step };
                let solved = if transposed { i + 1..n } else { 0..i };
                let entry = |k: usize| if transposed { self[(k, i)] } else { self[(i, k)] };
                let terms = solved.filter(|&k| !x[k].is(0.0)).map(|k| (entry(k), x[k]));
                let remainder = x[i] - dot(terms);
                x[i] = remainder / self[(i, i)];
            }
        }
        Ok(Matrix::new(n, b.columns(), x))
    }

    /// The inverse of the lower triangle, with known zeros above its diagonal.
    pub fn inverse_lower(&self) -> Result<Matrix> {
        self.check_square("the triangular matrix")?;
        let n = self.rows();
        if !self.is_small_square() {
            return Ok(self.solve_lower(&Matrix::identity(n))?.lower_triangle());
        }
        let mut w = vec![Real::ZERO; n * n];
        for j in 0..n {
            w[j * n + j] = self[(j, j)].inv();
            for i in j + 1..n {
                w[j * n + i] = -dot((j..i).map(|k| (self[(i, k)], w[j * n + k]))) / self[(i, i)];
            }
        }
        Ok(Matrix::new(n, n, w))
    }

    /// `inverse(L L')`, for the lower triangle `L` of this matrix.
    pub fn inverse_from_cholesky(&self) -> Result<Matrix> {
        self.check_square("the Cholesky factor")?;
        let n = self.rows();
        if self.is_small_square() {
            let w = self.inverse_lower()?;
            let entry = |i, j| super::dot_product(&w.column(i)[i..], &w.column(j)[i..]);
            return Ok(Matrix::symmetric(n, entry));
        }
        let packed = apply_block(Arc::new(CholeskyInverse(n)), &self.packed());
        Ok(Matrix::symmetric_from_packed(n, &packed))
    }

    /// The sum of the logs of the diagonal: half the log determinant of `L L'`.
    pub fn log_diagonal_sum(&self) -> Real {
        sum(self.diagonal().map(|x| x.log()))
    }
}
