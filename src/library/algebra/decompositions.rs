//! The rows for eigenvalues, singular values, QR and Schur forms, real and complex, and for the
//! exponential and the pseudo-inverse. The rows for the parts of one decomposition share its node.

use std::sync::Arc;

use super::Matrix;
use super::calls::{matrices, unary};
use super::checks::{check_conformable, check_square};
use crate::graph::{Result, apply_block, require_within};
use crate::library::domain::TOLERANCE;
use crate::library::{Call, Row, row};
use crate::ops::Block;
use crate::ops::dense::{
    Exponential, Method, PseudoInverse, SingularValues, Stepwise, SymmetricEigen,
};
use crate::value::{Form, Real, Scalar, Value, element_count};

const SAME: &str = "matrix|complex_matrix -> $1";
const TO_COMPLEX: &str = "matrix|complex_matrix -> complex_matrix";
const TWO_FACTORS: &str = "matrix -> tuple(matrix, matrix)";

pub(super) const ROWS: &[Row] = &[
    row(
        "eigendecompose_sym",
        "matrix -> tuple(matrix, vector); complex_matrix -> tuple(complex_matrix, complex_vector)",
        |call| whole(call, symmetric_eigen),
    ),
    row("eigenvectors_sym", SAME, |call| part(call, symmetric_eigen, 0)),
    row("eigenvalues_sym", "matrix -> vector; complex_matrix -> complex_vector", |call| {
        part(call, symmetric_eigen, 1)
    }),
    row(
        "eigendecompose",
        "matrix|complex_matrix -> tuple(complex_matrix, complex_vector)",
        |call| whole(call, eigen),
    ),
    row("eigenvectors", TO_COMPLEX, |call| part(call, eigen, 0)),
    row("eigenvalues", "matrix|complex_matrix -> complex_vector", |call| part(call, eigen, 1)),
    row(
        "complex_schur_decompose",
        "matrix|complex_matrix -> tuple(complex_matrix, complex_matrix)",
        |call| whole(call, schur),
    ),
    row("complex_schur_decompose_u", TO_COMPLEX, |call| part(call, schur, 0)),
    row("complex_schur_decompose_t", TO_COMPLEX, |call| part(call, schur, 1)),
    row("svd", "matrix|complex_matrix -> tuple($1, vector, $1)", |call| whole(call, svd)),
    row("svd_U", SAME, |call| part(call, svd, 0)),
    row("singular_values", "matrix|complex_matrix -> vector", |call| part(call, svd, 1)),
    row("svd_V", SAME, |call| part(call, svd, 2)),
    row("qr", TWO_FACTORS, |call| whole(call, full_qr)),
    row("qr_Q", "matrix -> matrix", |call| part(call, full_qr, 0)),
    // Below the thin factor there are only zeros, so the large square `Q` is not needed.
    row("qr_R", "matrix -> matrix", |call| {
        let thin = Matrix::of(&part(call, thin_qr, 1)?);
        let (rows, columns) = shape(&call.arguments[0]);
        let entry = |i, j| if i < thin.rows() { thin[(i, j)] } else { Real::ZERO };
        Ok(Matrix::from_fn(rows, columns, entry).into())
    }),
    row("qr_thin", TWO_FACTORS, |call| whole(call, thin_qr)),
    row("qr_thin_Q", "matrix -> matrix", |call| part(call, thin_qr, 0)),
    row("qr_thin_R", "matrix -> matrix", |call| part(call, thin_qr, 1)),
    row("generalized_inverse", "matrix -> matrix", |call| unary(call, |a| Ok(pseudo_inverse(a)))),
    row("matrix_exp", "matrix -> matrix", |call| unary(call, exponential)),
    row("matrix_exp_multiply", "matrix, matrix -> matrix", |call| {
        let [a, b] = matrices(call);
        exponential_times(&a, &b)
    }),
    row("scale_matrix_exp_multiply", "real, matrix, matrix -> matrix", |call| {
        let [t, a, b] = call.args();
        exponential_times(&Matrix::of(a).map(|x| t.real() * x), &Matrix::of(b))
    }),
];

type Decomposition = fn(&Value) -> Result<Vec<Value>>;

fn whole(call: &Call, decompose: Decomposition) -> Result<Value> {
    Ok(Value::tuple(decompose(&call.arguments[0])?))
}

fn part(call: &Call, decompose: Decomposition, index: usize) -> Result<Value> {
    Ok(decompose(&call.arguments[0])?.swap_remove(index))
}

/// To Stan's decompositions, every empty matrix is 0 by 0.
fn shape(a: &Value) -> (usize, usize) {
    if a.reals().is_empty() { (0, 0) } else { a.shape() }
}

fn side(a: &Value) -> Result<usize> {
    check_square("the matrix", shape(a))?;
    Ok(shape(a).0)
}

/// Cuts the outputs of a block into vectors (of one dimension) and matrices (of two).
fn factors(
    block: impl Block + 'static,
    input: &[Real],
    parts: &[(Scalar, &[usize])],
) -> Vec<Value> {
    let output = if input.is_empty() { Vec::new() } else { apply_block(Arc::new(block), input) };
    let mut output = output.into_iter();
    let cut = |&(scalar, dims): &(Scalar, &[usize])| {
        let count = dims.iter().product::<usize>() * scalar.width();
        let form = if dims.len() == 1 { Form::Vector } else { Form::Matrix };
        Value::shaped(scalar, form, dims, output.by_ref().take(count).collect())
    };
    parts.iter().map(cut).collect()
}

fn complex_eigen(method: Method, a: &Value, n: usize) -> Vec<Value> {
    let parts = [(Scalar::Complex, &[n, n][..]), (Scalar::Complex, &[n])];
    factors(Stepwise { method, rows: n, columns: n }, a.reals(), &parts)
}

fn symmetric_eigen(a: &Value) -> Result<Vec<Value>> {
    let n = side(a)?;
    if a.scalar() == Scalar::Complex {
        check_complex_symmetric(a.reals(), n)?;
        return Ok(complex_eigen(Method::HermitianEigen, a, n));
    }
    let a = if n == 0 { Matrix::identity(0) } else { Matrix::of(a) };
    a.check_symmetric("the matrix")?;
    Ok(factors(SymmetricEigen(n), &a.packed(), &[(Scalar::Real, &[n, n]), (Scalar::Real, &[n])]))
}

/// Stan demands a matrix that equals its plain transpose, and then reads the lower triangle as
/// that of a Hermitian matrix.
fn check_complex_symmetric(parts: &[Real], n: usize) -> Result<()> {
    for j in 0..n {
        for i in j + 1..n {
            let (below, above) = (&parts[2 * (j * n + i)..][..2], &parts[2 * (i * n + j)..][..2]);
            if below != above {
                let distance = (below[0] - above[0]).hypot(below[1] - above[1]);
                require_within(distance, 0.0, TOLERANCE, || {
                    let (i, j) = (i + 1, j + 1);
                    format!(
                        "the matrix must be symmetric, but [{j}, {i}] and [{i}, {j}] are {distance} apart"
                    )
                })?;
            }
        }
    }
    Ok(())
}

fn eigen(a: &Value) -> Result<Vec<Value>> {
    let method =
        if a.scalar() == Scalar::Complex { Method::ComplexEigen } else { Method::RealEigen };
    Ok(complex_eigen(method, a, side(a)?))
}

fn schur(a: &Value) -> Result<Vec<Value>> {
    let n = side(a)?;
    let input: Vec<Real> = match a.scalar() {
        Scalar::Complex => a.reals().to_vec(),
        Scalar::Int | Scalar::Real => a.reals().iter().flat_map(|&x| [x, Real::ZERO]).collect(),
    };
    let block = Stepwise { method: Method::Schur, rows: n, columns: n };
    Ok(factors(block, &input, &[(Scalar::Complex, &[n, n][..]); 2]))
}

fn svd(a: &Value) -> Result<Vec<Value>> {
    let ((rows, columns), scalar) = (shape(a), a.scalar());
    let k = rows.min(columns);
    let parts = [(scalar, &[rows, k][..]), (Scalar::Real, &[k]), (scalar, &[columns, k])];
    Ok(if scalar == Scalar::Complex {
        factors(
            Stepwise { method: Method::ComplexSingularValues, rows, columns },
            a.reals(),
            &parts,
        )
    } else {
        factors(SingularValues { rows, columns }, a.reals(), &parts)
    })
}

fn full_qr(a: &Value) -> Result<Vec<Value>> {
    qr(a, shape(a).0)
}

fn thin_qr(a: &Value) -> Result<Vec<Value>> {
    qr(a, shape(a).0.min(shape(a).1))
}

fn qr(a: &Value, width: usize) -> Result<Vec<Value>> {
    let (rows, columns) = shape(a);
    element_count(&[rows, width])?;
    let parts = [(Scalar::Real, &[rows, width][..]), (Scalar::Real, &[width, columns])];
    let mut qr = factors(Stepwise { method: Method::Qr(width), rows, columns }, a.reals(), &parts);
    qr[1] = Matrix::of(&qr[1]).transpose().lower_triangle().transpose().into();
    Ok(qr)
}

fn pseudo_inverse(a: &Matrix) -> Matrix {
    match a.shape() {
        (0, _) | (_, 0) => Matrix::identity(0),
        (rows, columns) if rows < columns => pseudo_inverse(&a.transpose()).transpose(),
        (rows, columns) => {
            Matrix::from_block((columns, rows), PseudoInverse { rows, columns }, a.reals())
        }
    }
}

fn exponential(a: &Matrix) -> Result<Matrix> {
    a.check_square("the matrix")?;
    Ok(match a.rows() {
        0 | 1 => a.map(|x| x.exp()),
        n => Matrix::from_block((n, n), Exponential(n), a.reals()),
    })
}

fn exponential_times(a: &Matrix, b: &Matrix) -> Result<Value> {
    check_conformable(a.shape(), b.shape())?;
    Ok(exponential(a)?.times(b)?.into())
}
