//! The rows for real divisions, inverses and determinants.

use super::Matrix;
use super::calls::{matrices, result, unary};
use super::checks::check_conformable;
use crate::graph::Result;
use crate::library::{Call, Row, row};
use crate::value::Value;

const LEFT: &str = "matrix, vector|matrix -> $2";
const RIGHT: &str = "row_vector|matrix, matrix -> $1";

pub(super) const ROWS: &[Row] = &[
    row("cholesky_decompose", "matrix -> matrix", |call| unary(call, |a| a.cholesky(WHAT))),
    row("mdivide_left", LEFT, |call| left(call, Matrix::solve)),
    row("mdivide_left_spd", LEFT, |call| left(call, solve_positive_definite)),
    row("mdivide_left_tri_low", LEFT, |call| left(call, Matrix::solve_lower)),
    row("mdivide_right", RIGHT, |call| right(call, |a, b| a.transpose().solve(b))),
    row("mdivide_right_spd", RIGHT, |call| right(call, solve_positive_definite)),
    row("mdivide_right_tri_low", RIGHT, |call| right(call, Matrix::solve_lower_transposed)),
    row("inverse", "matrix -> matrix", |call| unary(call, Matrix::inverse)),
    row("inverse_spd", "matrix -> matrix", |call| {
        unary(call, |a| {
            a.check_symmetric(WHAT)?;
            a.symmetrised().cholesky(WHAT)?.inverse_from_cholesky()
        })
    }),
    row("chol2inv", "matrix -> matrix", |call| {
        unary(call, |l| {
            l.check_square(WHAT)?;
            l.check_lower_triangular(WHAT)?;
            l.inverse_from_cholesky()
        })
    }),
    row("determinant", "matrix -> real", |call| unary(call, Matrix::determinant)),
    row("log_determinant", "matrix -> real", |call| unary(call, Matrix::log_determinant)),
    row("log_determinant_spd", "matrix -> real", |call| {
        unary(call, |a| Ok(2.0 * a.cholesky(WHAT)?.log_diagonal_sum()))
    }),
];

const WHAT: &str = "the matrix";

type Solver = fn(&Matrix, &Matrix) -> Result<Matrix>;

fn left(call: &Call, solve: Solver) -> Result<Value> {
    let [a, b] = matrices(call);
    Ok(result(call, solve(&a, &b)?))
}

/// `B inverse(A)` is the transpose of `inverse(A') B'`, which `solve_transposed` finds.
fn right(call: &Call, solve_transposed: Solver) -> Result<Value> {
    let [b, a] = matrices(call);
    check_conformable(b.shape(), a.shape())?;
    a.check_square("the matrix to divide by")?;
    Ok(result(call, solve_transposed(&a, &b.transpose())?.transpose()))
}

fn solve_positive_definite(a: &Matrix, b: &Matrix) -> Result<Matrix> {
    check_conformable(a.shape(), b.shape())?;
    a.cholesky("the matrix to divide by")?.solve_cholesky(b)
}
