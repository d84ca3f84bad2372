//! The constraints that act on a whole vector or matrix, applied to each one in an array.

use smallvec::smallvec;

use super::{Jacobian, Name, checks, factors, vectors, zero_sum};
use crate::graph::{Fault, Result};
use crate::library::algebra::Matrix;
use crate::value::{Dims, Form, Real, Value, element_count};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Structure {
    Ordered,
    PositiveOrdered,
    Simplex,
    UnitVector,
    /// A vector or a matrix.
    SumToZero,
    CholeskyFactorCorr,
    CholeskyFactorCov,
    CorrMatrix,
    CovMatrix,
    ColumnStochastic,
    RowStochastic,
}

use Structure::*;

impl Structure {
    /// Whether every element lies between two finite limits.
    pub fn is_bounded(self) -> bool {
        match self {
            Simplex | UnitVector | CholeskyFactorCorr | CorrMatrix | ColumnStochastic
            | RowStochastic => true,
            Ordered | PositiveOrdered | SumToZero | CholeskyFactorCov | CovMatrix => false,
        }
    }

    /// The shape of the free values of one vector or matrix of these sizes.
    pub(super) fn free_shape(self, sizes: &[usize]) -> Result<(Form, Dims)> {
        let fewer = |size: usize| {
            size.checked_sub(1).ok_or_else(|| {
                Fault::fatal("the size is 0, but elements with a fixed sum must number at least 1")
            })
        };
        let vector = |size: usize| Ok((Form::Vector, smallvec![size]));
        let matrix = |rows: usize, columns: usize| Ok((Form::Matrix, smallvec![rows, columns]));
        let (rows, columns) = (sizes[0], sizes.get(1).copied().unwrap_or(1));
        element_count(sizes)?;
        match self {
            Ordered | PositiveOrdered | UnitVector => vector(rows),
            SumToZero if sizes.len() == 2 => matrix(fewer(rows)?, fewer(columns)?),
            Simplex | SumToZero => vector(fewer(rows)?),
            ColumnStochastic => matrix(fewer(rows)?, columns),
            RowStochastic => matrix(rows, fewer(columns)?),
            CholeskyFactorCov if rows < columns => Err(Fault::reject(format!(
                "a Cholesky factor cannot have fewer rows ({rows}) than columns ({columns})"
            ))),
            CholeskyFactorCorr | CorrMatrix | CovMatrix if rows != columns => Err(Fault::fatal(
                format!("the matrix has {rows} rows and {columns} columns, but must be square"),
            )),
            CholeskyFactorCorr | CorrMatrix => vector((rows * rows - rows) / 2),
            CholeskyFactorCov | CovMatrix => {
                vector(rows * columns - (columns * columns - columns) / 2)
            }
        }
    }

    /// The numbers of a variable of this form and these dimensions.
    pub(super) fn constrain(
        self,
        free: &[Real],
        form: Form,
        dims: &[usize],
        jacobian: &mut Jacobian,
    ) -> Result<Vec<Real>> {
        let (array, sizes) = dims.split_at(dims.len() - form.rank());
        let (rows, columns) = (sizes[0], sizes.get(1).copied().unwrap_or(1));
        let each: usize = self.free_shape(sizes)?.1.iter().product();
        let mut numbers = Vec::with_capacity(element_count(dims)?);
        let out = &mut numbers;
        for cell in 0..element_count(array)? {
            let free = &free[cell * each..][..each];
            let simplex = |free: &[Real], out: &mut _| vectors::simplex(free, jacobian, out);
            match self {
                Ordered => vectors::ordered(free, false, jacobian, out),
                PositiveOrdered => vectors::ordered(free, true, jacobian, out),
                Simplex | ColumnStochastic => vectors::each_column(free, columns, out, simplex),
                RowStochastic => vectors::each_row(free, rows, out, simplex),
                UnitVector => vectors::unit_vector(free, jacobian, out)?,
                SumToZero if form == Form::Matrix => {
                    zero_sum::sum_to_zero_matrix(free, rows, columns, out);
                }
                SumToZero => zero_sum::sum_to_zero(free, out),
                CholeskyFactorCorr => out.extend(factors::cholesky_corr(free, rows, jacobian)),
                CholeskyFactorCov => {
                    out.extend(factors::cholesky_cov(free, rows, columns, jacobian))
                }
                CorrMatrix => out.extend(factors::corr_matrix(free, rows, jacobian)?),
                CovMatrix => out.extend(factors::cov_matrix(free, rows, jacobian)?),
            }
        }
        Ok(numbers)
    }

    pub(super) fn unconstrain(self, name: &str, value: &Value) -> Result<Vec<Real>> {
        let (rows, columns) = value.shape();
        self.free_shape(&value.dims()[value.array_dims().len()..])?;
        // As in Stan, these three may have been rounded, and so miss the tolerance of a check.
        if !matches!(self, CholeskyFactorCorr | CorrMatrix | CovMatrix) {
            self.validate(name, value)?;
        }
        let mut free = Vec::with_capacity(value.reals().len());
        let out = &mut free;
        for (cell, y) in value.cells().enumerate() {
            let (name, matrix) = (Name::of_cell(name, value, cell), || Matrix::cell(value, cell));
            match self {
                Ordered => vectors::free_ordered(y, false, out),
                PositiveOrdered => vectors::free_ordered(y, true, out),
                Simplex | ColumnStochastic => {
                    vectors::each_column(y, columns, out, vectors::free_simplex);
                }
                RowStochastic => vectors::each_row(y, rows, out, vectors::free_simplex),
                UnitVector => out.extend(y),
                SumToZero if value.form() == Form::Matrix => {
                    zero_sum::free_sum_to_zero_matrix(y, rows, columns, out);
                }
                SumToZero => zero_sum::free_sum_to_zero(y, out),
                CholeskyFactorCorr => factors::free_cholesky_corr(name, y, rows, out)?,
                CholeskyFactorCov => factors::free_cholesky_cov(y, rows, columns, out),
                CorrMatrix => factors::free_corr_matrix(name, &matrix(), out)?,
                CovMatrix => factors::free_cov_matrix(name, &matrix(), out)?,
            }
        }
        Ok(free)
    }

    /// Rejects the point unless each vector or matrix in `value` has this structure.
    pub fn validate(self, name: &str, value: &Value) -> Result<()> {
        let rows = value.shape().0;
        for (cell, y) in value.cells().enumerate() {
            let (name, matrix) = (Name::of_cell(name, value, cell), || Matrix::cell(value, cell));
            match self {
                Ordered => checks::ordered(name, y)?,
                PositiveOrdered => checks::positive_ordered(name, y)?,
                Simplex => checks::simplex(name, y)?,
                UnitVector => checks::unit_vector(name, y)?,
                // Of a matrix too, Stan checks only the total.
                SumToZero => checks::sum_to_zero(name, y)?,
                CholeskyFactorCorr => checks::cholesky_corr(name, &matrix())?,
                CholeskyFactorCov => matrix().check_cholesky_factor(&name.to_string())?,
                CorrMatrix => checks::corr_matrix(name, &matrix())?,
                CovMatrix => drop(matrix().check_positive_definite(&name.to_string())?),
                ColumnStochastic => checks::stochastic(name, y, rows, checks::Lines::Columns)?,
                RowStochastic => checks::stochastic(name, y, rows, checks::Lines::Rows)?,
            }
        }
        Ok(())
    }
}
