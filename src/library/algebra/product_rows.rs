//! The rows for real products, traces and quadratic forms.

use super::calls::{matrices, result};
use super::checks::check_conformable;
use super::{Matrix, dot_product};
use crate::graph::{Fault, Result, dot, sum};
use crate::library::domain::Domain;
use crate::library::elementwise::same_size;
use crate::library::{Call, Row, row};
use crate::value::{Real, Value};

pub(super) const ROWS: &[Row] = &[
    row("multiply", "row_vector, vector -> real", inner_product),
    row(
        "multiply",
        "matrix, vector|matrix -> $2; row_vector, matrix -> row_vector; vector, row_vector -> matrix",
        |call| {
            let [a, b] = matrices(call);
            Ok(result(call, a.times(&b)?))
        },
    ),
    row("transpose", "vector -> row_vector; row_vector -> vector; matrix -> matrix", |call| {
        let [a] = matrices(call);
        Ok(result(call, a.transpose()))
    }),
    row(
        "dot_product",
        "vector|row_vector, vector|row_vector -> real; real[], real[] -> real",
        inner_product,
    ),
    row("dot_self", "vector|row_vector -> real", |call| {
        Ok(sum_of_squares(call.arguments[0].reals().iter().copied()).into())
    }),
    row("columns_dot_product", "vector|row_vector|matrix, $1 -> row_vector", |call| {
        same_size(&call.arguments[0], &call.arguments[1])?;
        let [a, b] = matrices(call);
        Ok(Value::row_vector(
            (0..a.columns()).map(|j| dot_product(a.column(j), b.column(j))).collect(),
        ))
    }),
    row("rows_dot_product", "vector|row_vector|matrix, $1 -> vector", |call| {
        same_size(&call.arguments[0], &call.arguments[1])?;
        let [a, b] = matrices(call);
        Ok(Value::vector((0..a.rows()).map(|i| dot(a.row(i).zip(b.row(i)))).collect()))
    }),
    row("columns_dot_self", "vector|row_vector|matrix -> row_vector", |call| {
        let [a] = matrices(call);
        let squares = |j| sum_of_squares(a.column(j).iter().copied());
        Ok(Value::row_vector((0..a.columns()).map(squares).collect()))
    }),
    row("rows_dot_self", "vector|row_vector|matrix -> vector", |call| {
        let [a] = matrices(call);
        Ok(Value::vector((0..a.rows()).map(|i| sum_of_squares(a.row(i))).collect()))
    }),
    row("crossprod", "matrix -> matrix", |call| {
        let [a] = matrices(call);
        Ok(a.transpose_times_self()?.into())
    }),
    row("tcrossprod", "matrix -> matrix", |call| {
        let [a] = matrices(call);
        Ok(a.times_own_transpose()?.into())
    }),
    row("multiply_lower_tri_self_transpose", "matrix -> matrix", |call| {
        let [a] = matrices(call);
        Ok(a.lower_triangle().times_own_transpose()?.into())
    }),
    row("diag_pre_multiply", "vector|row_vector, matrix -> matrix", |call| {
        let [scales, a] = matrices(call);
        let scales = scales.reals();
        check_conformable((scales.len(), scales.len()), a.shape())?;
        Ok(a.scaled(|i, _, x| scales[i] * x).into())
    }),
    row("diag_post_multiply", "matrix, vector|row_vector -> matrix", |call| {
        let [a, scales] = matrices(call);
        let scales = scales.reals();
        check_conformable(a.shape(), (scales.len(), scales.len()))?;
        Ok(a.scaled(|_, j, x| x * scales[j]).into())
    }),
    row("quad_form_diag", "matrix, vector|row_vector -> matrix", |call| {
        let [a, scales] = matrices(call);
        let scales = scales.reals();
        a.check_square("the matrix")?;
        check_conformable(a.shape(), (scales.len(), scales.len()))?;
        // Mirrored entries that are one node stay so.
        let entry = |i: usize, j: usize| scales[i.max(j)] * a[(i, j)] * scales[i.min(j)];
        Ok(Matrix::from_fn(a.rows(), a.rows(), entry).into())
    }),
    row("quad_form", "matrix, vector -> real; matrix, matrix -> matrix", |call| {
        let [a, b] = matrices(call);
        Ok(result(call, quadratic_form(&a, &b)?))
    }),
    row("quad_form_sym", "matrix, vector -> real; matrix, matrix -> matrix", |call| {
        let [a, b] = matrices(call);
        check_conformable(a.shape(), b.shape())?;
        a.check_symmetric("the first argument")?;
        Ok(result(call, quadratic_form(&a, &b)?.symmetrised()))
    }),
    row("trace", "matrix -> real", |call| {
        let [a] = matrices(call);
        Ok(sum(a.diagonal()).into())
    }),
    row("trace_dot", "matrix, matrix -> real", |call| {
        let [a, b] = matrices(call);
        check_conformable(a.shape(), b.shape())?;
        check_conformable(b.shape(), a.shape())?;
        Ok(dot_product(a.reals(), b.transpose().reals()).into())
    }),
    row("trace_quad_form", "matrix, vector|matrix -> real", |call| {
        let [a, b] = matrices(call);
        a.check_square("the first argument")?;
        Ok(dot_product(b.reals(), a.times(&b)?.reals()).into())
    }),
    // trace(D B' A B) is the sum of the entries of (B D') .* (A B).
    row("trace_gen_quad_form", "matrix, matrix, matrix -> real", |call| {
        let [d, a, b] = matrices(call);
        d.check_square("the first argument")?;
        a.check_square("the second argument")?;
        Ok(dot_product(b.times(&d.transpose())?.reals(), a.times(&b)?.reals()).into())
    }),
    row("matrix_power", "matrix, int -> matrix", matrix_power),
];

fn inner_product(call: &mut Call) -> Result<Value> {
    let [a, b] = call.args();
    same_size(a, b)?;
    Ok(dot_product(a.reals(), b.reals()).into())
}

/// Written with squares, which the planner can collapse.
pub(super) fn sum_of_squares(terms: impl Iterator<Item = Real>) -> Real {
    sum(terms.map(|x| x.square()))
}

/// `B' A B`.
fn quadratic_form(a: &Matrix, b: &Matrix) -> Result<Matrix> {
    a.check_square("the first argument")?;
    b.transpose().times(&a.times(b)?)
}

fn matrix_power(call: &mut Call) -> Result<Value> {
    let [base, exponent] = call.args();
    let mut square = Matrix::of(base);
    square.check_square("the matrix")?;
    let mut exponent = exponent.integer()?;
    if exponent < 0 {
        return Err(Fault::reject(format!("the power is {exponent}, but must not be negative")));
    }
    Domain::FINITE.check_all("the matrix", base, false)?;
    let mut power: Option<Matrix> = None;
    while exponent > 0 {
        if exponent % 2 == 1 {
            power = Some(power.map_or_else(|| Ok(square.clone()), |power| power.times(&square))?);
        }
        exponent /= 2;
        if exponent > 0 {
            square = square.times(&square)?;
        }
    }
    Ok(power.unwrap_or_else(|| Matrix::identity(square.rows())).into())
}

impl Matrix {
    /// Applies `scale(row, column, entry)`. The zeros above a triangle stay known zeros: were a scale
    /// not finite, the diagonal would show that.
    fn scaled(&self, scale: impl Fn(usize, usize, Real) -> Real) -> Matrix {
        let lower = self.rows() >= self.columns() && self.is_known_lower();
        Matrix::from_fn(self.rows(), self.columns(), |i, j| {
            let x = self[(i, j)];
            if lower && i < j { x } else { scale(i, j, x) }
        })
    }
}
