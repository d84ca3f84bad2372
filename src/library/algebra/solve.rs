//! Systems, inverses and determinants of any square matrix.

use super::checks::check_conformable;
use super::{Matrix, dot_product};
use crate::graph::{Result, is_differentiable, sum};
use crate::ops::dense::{Determinant, Inverse, Solve};
use crate::value::Real;

/// Pivoting by `select` is dear, so only the very smallest matrices are expanded for speed.
const SMALL: usize = 2;

/// What is left of `[A B]` after Gaussian elimination with partial pivoting.
struct Echelon {
    /// The rows, of which those of `A` count from the diagonal on.
    rows: Vec<Vec<Real>>,
    /// -1 after an odd number of swaps, else 1.
    sign: Real,
}

impl Echelon {
    fn new(a: &Matrix, b: &Matrix) -> Echelon {
        let n = a.rows();
        let mut rows: Vec<Vec<Real>> = (0..n).map(|i| a.row(i).chain(b.row(i)).collect()).collect();
        let mut sign = Real::ONE;
        for j in 0..n {
            let (done, below) = rows.split_at_mut(j + 1);
            let pivot = &mut done[j][j..];
            for row in below.iter_mut().filter(|row| !row[j].is(0.0)) {
                let swap = pivot[0].abs().lt(row[j].abs());
                sign *= swap.select(-1.0, 1.0);
                for (upper, lower) in pivot.iter_mut().zip(&mut row[j..]) {
                    (*upper, *lower) = (swap.select(*lower, *upper), swap.select(*upper, *lower));
                }
            }
            for row in below.iter_mut().filter(|row| !row[j].is(0.0)) {
                // Under a zero pivot there are only zeros.
                let multiplier = row[j] / pivot[0].equals(0.0).select(1.0, pivot[0]);
                for (x, &above) in row[j..].iter_mut().zip(&*pivot).skip(1) {
                    *x -= multiplier * above;
                }
            }
        }
        Echelon { rows, sign }
    }

    fn of(a: &Matrix) -> Echelon {
        Echelon::new(a, &Matrix::new(a.rows(), 0, Vec::new()))
    }

    fn pivots(&self) -> impl Iterator<Item = Real> {
        self.rows.iter().enumerate().map(|(j, row)| row[j])
    }

    fn solution(&self, columns: usize) -> Matrix {
        let n = self.rows.len();
        let mut x = vec![Real::ZERO; n * columns];
        for (j, x) in x.chunks_exact_mut(n).enumerate() {
            for (i, row) in self.rows.iter().enumerate().rev() {
                x[i] = (row[n + j] - dot_product(&row[i + 1..n], &x[i + 1..])) / row[i];
            }
        }
        Matrix::new(n, columns, x)
    }
}

impl Matrix {
    fn is_eliminated_by_formula(&self) -> bool {
        self.rows() <= SMALL || is_differentiable()
    }

    /// `inverse(self) b`.
    pub fn solve(&self, b: &Matrix) -> Result<Matrix> {
        self.check_square("the matrix to divide by")?;
        check_conformable(self.shape(), b.shape())?;
        if b.reals().is_empty() {
            return Ok(b.clone());
        }
        if self.is_eliminated_by_formula() {
            return Ok(Echelon::new(self, b).solution(b.columns()));
        }
        let mut input = Vec::new();
        let block = Solve { a: self.operand(false, &mut input), b: b.operand(false, &mut input) };
        Ok(Matrix::from_block(b.shape(), block, &input))
    }

    pub fn inverse(&self) -> Result<Matrix> {
        self.check_square("the matrix")?;
        if self.is_eliminated_by_formula() {
            return self.solve(&Matrix::identity(self.rows()));
        }
        Ok(Matrix::from_block(self.shape(), Inverse(self.rows()), self.reals()))
    }

    pub fn determinant(&self) -> Result<Real> {
        self.check_square("the matrix")?;
        Ok(match *self.reals() {
            [a, b, c, d] => a * d - b * c,
            _ if self.is_eliminated_by_formula() => {
                let echelon = Echelon::of(self);
                echelon.pivots().fold(echelon.sign, |product, pivot| product * pivot)
            }
            _ => self.determinant_block(false),
        })
    }

    /// The log of the absolute value of the determinant.
    pub fn log_determinant(&self) -> Result<Real> {
        self.check_square("the matrix")?;
        if self.is_eliminated_by_formula() {
            return Ok(sum(Echelon::of(self).pivots().map(|pivot| pivot.abs().log())));
        }
        Ok(self.determinant_block(true))
    }

    fn determinant_block(&self, log: bool) -> Real {
        Matrix::from_block((1, 1), Determinant { n: self.rows(), log }, self.reals())[(0, 0)]
    }
}
