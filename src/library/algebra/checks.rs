//! What Stan demands of a matrix. `what` names it in the message: "the covariance matrix".

use super::Matrix;
use crate::graph::{Fault, Result, require_within};
use crate::library::domain::{Domain, TOLERANCE};

impl Matrix {
    pub fn check_square(&self, what: &str) -> Result<()> {
        check_square(what, (self.rows(), self.columns()))
    }

    /// Mirrored entries that are one node need no check.
    pub fn check_symmetric(&self, what: &str) -> Result<()> {
        self.check_square(what)?;
        for j in 0..self.columns() {
            for i in j + 1..self.rows() {
                let (above, below) = (self[(j, i)], self[(i, j)]);
                if above == below && above.node().is_some() {
                    continue;
                }
                require_within(above - below, -TOLERANCE, TOLERANCE, || {
                    let (i, j) = (i + 1, j + 1);
                    format!(
                        "{what} must be symmetric, but has {above} at [{j}, {i}] and {below} at [{i}, {j}]"
                    )
                })?;
            }
        }
        Ok(())
    }

    /// Stan's test of a covariance matrix: not empty, symmetric and positive definite.
    /// It gives the Cholesky factor, which it has to find anyway.
    pub fn check_positive_definite(&self, what: &str) -> Result<Matrix> {
        let factor = self.cholesky(what)?;
        match self.reals() {
            [] => return Err(Fault::fatal(format!("{what} must have at least one row"))),
            &[only] => require_within(only, TOLERANCE.next_up(), f64::INFINITY, || {
                format!("{what} is not positive definite")
            })?,
            _ => {}
        }
        Ok(factor)
    }

    pub fn check_lower_triangular(&self, what: &str) -> Result<()> {
        for j in 1..self.columns() {
            for (i, &x) in self.column(j).iter().enumerate().take(j) {
                require_within(x, 0.0, 0.0, || {
                    format!(
                        "{what} must be lower triangular, but has {x} at [{}, {}]",
                        i + 1,
                        j + 1
                    )
                })?;
            }
        }
        Ok(())
    }

    /// Lower triangular with a positive diagonal, and at least as tall as it is wide.
    pub fn check_cholesky_factor(&self, what: &str) -> Result<()> {
        let (rows, columns) = (self.rows(), self.columns());
        if columns == 0 || columns > rows {
            return Err(Fault::reject(format!(
                "{what} is {rows} by {columns}, but must have a column, and no more columns than rows"
            )));
        }
        self.check_lower_triangular(what)?;
        let Domain { low, high, .. } = Domain::POSITIVE;
        for (j, x) in (1..).zip(self.diagonal()) {
            require_within(x, low, high, || {
                format!("{what} must have a positive diagonal, but has {x} at [{j}, {j}]")
            })?;
        }
        Ok(())
    }
}

pub fn check_square(what: &str, (rows, columns): (usize, usize)) -> Result<()> {
    if rows == columns {
        return Ok(());
    }
    Err(Fault::fatal(format!("{what} must be square, but is {rows} by {columns}")))
}

/// The columns of the left operand must be as many as the rows of the right.
pub(super) fn check_conformable(left: (usize, usize), right: (usize, usize)) -> Result<()> {
    if left.1 == right.0 {
        return Ok(());
    }
    Err(Fault::fatal(format!(
        "the left side is {} by {} and the right side {} by {}, but the columns of the left must match the rows of the right",
        left.0, left.1, right.0, right.1
    )))
}
