//! The rows for products, divisions and Fourier transforms of complex vectors and matrices.
//! A complex matrix is worked on as two real ones, and so takes the same three regimes.

use std::sync::Arc;

use super::checks::{check_conformable, check_square};
use super::product_rows::sum_of_squares;
use super::{Matrix, dot_product};
use crate::graph::{Result, apply_block, sum};
use crate::library::elementwise::same_size;
use crate::library::{Call, Row, row};
use crate::ops::dense::Fourier;
use crate::value::{Form, Real, Scalar, Value};

pub(super) const ROWS: &[Row] = &[
    row(
        "multiply",
        "complex_row_vector, complex_vector -> complex;
         complex_matrix, complex_vector|complex_matrix -> $2;
         complex_row_vector, complex_matrix -> complex_row_vector;
         complex_vector, complex_row_vector -> complex_matrix",
        |call| {
            let [a, b] = splits(call);
            Ok(a.bilinear(&b, Matrix::times)?.into_result(call))
        },
    ),
    row(
        "transpose",
        "complex_vector -> complex_row_vector; complex_row_vector -> complex_vector;
         complex_matrix -> complex_matrix",
        |call| {
            let [a] = splits(call);
            Ok(a.transpose().into_result(call))
        },
    ),
    // This one conjugates its first argument, as Stan's does. Those by rows and columns do not.
    row(
        "dot_product",
        "complex_vector|complex_row_vector, complex_vector|complex_row_vector -> complex;
         complex[], complex[] -> complex",
        |call| {
            let [a, b] = call.args();
            same_size(a, b)?;
            let ([a, b], [c, d]) = (parts(a), parts(b));
            let real = dot_product(&a, &c) + dot_product(&b, &d);
            Ok(Value::Complex([real, dot_product(&a, &d) - dot_product(&b, &c)]))
        },
    ),
    row("dot_self", "complex_vector|complex_row_vector -> complex", |call| {
        Ok(Value::Complex([sum_of_squares(call.arguments[0].reals().iter().copied()), Real::ZERO]))
    }),
    row(
        "columns_dot_product",
        "complex_vector|complex_row_vector|complex_matrix, $1 -> complex_row_vector",
        |call| {
            same_size(&call.arguments[0], &call.arguments[1])?;
            let [a, b] = splits(call);
            Ok(a.column_products(&b)?.transpose().into_result(call))
        },
    ),
    row(
        "rows_dot_product",
        "complex_vector|complex_row_vector|complex_matrix, $1 -> complex_vector",
        |call| {
            same_size(&call.arguments[0], &call.arguments[1])?;
            let [a, b] = splits(call);
            Ok(a.transpose().column_products(&b.transpose())?.into_result(call))
        },
    ),
    row(
        "columns_dot_self",
        "complex_vector|complex_row_vector|complex_matrix -> complex_row_vector",
        |call| {
            let [a] = splits(call);
            Ok(a.column_squares().transpose().into_result(call))
        },
    ),
    row(
        "rows_dot_self",
        "complex_vector|complex_row_vector|complex_matrix -> complex_vector",
        |call| {
            let [a] = splits(call);
            Ok(a.transpose().column_squares().into_result(call))
        },
    ),
    row(
        "diag_pre_multiply",
        "complex_vector|complex_row_vector, complex_matrix -> complex_matrix",
        |call| {
            let [scales, a] = splits(call);
            let count = scales.real.reals().len();
            check_conformable((count, count), a.real.shape())?;
            Ok(a.scaled(&scales, |i, _| i)?.into_result(call))
        },
    ),
    row(
        "diag_post_multiply",
        "complex_matrix, complex_vector|complex_row_vector -> complex_matrix",
        |call| {
            let [a, scales] = splits(call);
            let count = scales.real.reals().len();
            check_conformable(a.real.shape(), (count, count))?;
            Ok(a.scaled(&scales, |_, j| j)?.into_result(call))
        },
    ),
    row("trace", "complex_matrix -> complex", |call| {
        let [a] = splits(call);
        Ok(Value::Complex([sum(a.real.diagonal()), sum(a.imaginary.diagonal())]))
    }),
    row("mdivide_right", "complex_row_vector|complex_matrix, complex_matrix -> $1", |call| {
        let [b, a] = splits(call);
        check_square("the matrix to divide by", a.real.shape())?;
        check_conformable(b.real.shape(), a.real.shape())?;
        Ok(a.transpose().solve(&b.transpose())?.transpose().into_result(call))
    }),
    row("fft", "complex_vector -> complex_vector", |call| fourier(call, false)),
    row("inv_fft", "complex_vector -> complex_vector", |call| fourier(call, true)),
    row("fft2", "complex_matrix -> complex_matrix", |call| fourier(call, false)),
    row("inv_fft2", "complex_matrix -> complex_matrix", |call| fourier(call, true)),
];

fn fourier(call: &Call, inverse: bool) -> Result<Value> {
    let [x] = call.args();
    let (rows, columns) = x.shape();
    if rows * columns <= 1 {
        return Ok(x.clone());
    }
    let output = apply_block(Arc::new(Fourier { rows, columns, inverse }), x.reals());
    Ok(x.with_numbers(Scalar::Complex, output))
}

/// The real parts and the imaginary parts.
fn parts(value: &Value) -> [Vec<Real>; 2] {
    [0, 1].map(|part| value.reals().chunks_exact(2).map(|z| z[part]).collect())
}

/// The first `N` arguments.
fn splits<const N: usize>(call: &Call) -> [Split; N] {
    call.args::<N>().each_ref().map(|value| {
        let (rows, columns) = value.shape();
        let [real, imaginary] = parts(value).map(|part| Matrix::new(rows, columns, part));
        Split { real, imaginary }
    })
}

struct Split {
    real: Matrix,
    imaginary: Matrix,
}

impl Split {
    /// A product that is linear in each factor, from `product` of their parts:
    /// `(a + bi)(c + di) = (ac - bd) + (ad + bc) i`.
    fn bilinear(
        &self,
        other: &Split,
        product: impl Fn(&Matrix, &Matrix) -> Result<Matrix>,
    ) -> Result<Split> {
        let (a, b, c, d) = (&self.real, &self.imaginary, &other.real, &other.imaginary);
        let (ac, bd, ad, bc) = (product(a, c)?, product(b, d)?, product(a, d)?, product(b, c)?);
        let (rows, columns) = ac.shape();
        Ok(Split {
            real: Matrix::from_fn(rows, columns, |i, j| ac[(i, j)] - bd[(i, j)]),
            imaginary: Matrix::from_fn(rows, columns, |i, j| ad[(i, j)] + bc[(i, j)]),
        })
    }

    fn transpose(&self) -> Split {
        Split { real: self.real.transpose(), imaginary: self.imaginary.transpose() }
    }

    fn column_products(&self, other: &Split) -> Result<Split> {
        self.bilinear(other, |a, b| {
            Ok(Matrix::from_fn(a.columns(), 1, |j, _| dot_product(a.column(j), b.column(j))))
        })
    }

    /// The squared length of each column.
    fn column_squares(&self) -> Split {
        let entries = |j| self.real.column(j).iter().chain(self.imaginary.column(j)).copied();
        let real = Matrix::from_fn(self.real.columns(), 1, |j, _| sum_of_squares(entries(j)));
        Split { imaginary: real.map(|_| Real::ZERO), real }
    }

    /// Each entry times the scale that its row and column `choose`.
    fn scaled(&self, scales: &Split, choose: fn(usize, usize) -> usize) -> Result<Split> {
        self.bilinear(scales, |a, scales| {
            let entry = |i, j| a[(i, j)] * scales.reals()[choose(i, j)];
            Ok(Matrix::from_fn(a.rows(), a.columns(), entry))
        })
    }

    /// `(A + Bi)(X + Yi) = C + Di` is the real system `[A, -B; B, A] [X; Y] = [C; D]`.
    fn solve(&self, b: &Split) -> Result<Split> {
        let (n, columns) = b.real.shape();
        let part =
            |z: &Split, imaginary: bool, at| if imaginary { z.imaginary[at] } else { z.real[at] };
        let system = Matrix::from_fn(2 * n, 2 * n, |i, j| {
            let entry = part(self, (i < n) != (j < n), (i % n, j % n));
            if i < n && j >= n { -entry } else { entry }
        });
        let x =
            system.solve(&Matrix::from_fn(2 * n, columns, |i, j| part(b, i >= n, (i % n, j))))?;
        let [real, imaginary] =
            [0, n].map(|top| Matrix::from_fn(n, columns, |i, j| x[(top + i, j)]));
        Ok(Split { real, imaginary })
    }

    fn into_result(self, call: &Call) -> Value {
        let (form, (rows, columns)) = (call.result_form(), self.real.shape());
        let dims: &[usize] = match form {
            Form::Scalar => &[],
            Form::Vector | Form::RowVector => &[rows * columns],
            Form::Matrix => &[rows, columns],
        };
        let pairs = self.real.reals().iter().zip(self.imaginary.reals());
        Value::shaped(Scalar::Complex, form, dims, pairs.flat_map(|(&x, &y)| [x, y]).collect())
    }
}
