//! Dense linear algebra as [`Block`](super::Block)s, each with its adjoint.
//!
//! Matrices run down their columns. A lower triangle, or a symmetric matrix, is packed as in
//! [`math::dense`](crate::math::dense). In the formulas `X̄` is the adjoint of `X`.

mod cholesky;
mod fourier;
mod operand;
mod product;
mod solve;
mod spectral;
mod stepwise;
#[cfg(test)]
mod tests;

pub use cholesky::{Cholesky, CholeskyInverse};
pub use fourier::Fourier;
pub use operand::{Known, Operand};
pub use product::{Product, SelfProduct};
pub use solve::{Determinant, Inverse, Solve, TriangularSolve};
pub use spectral::{Exponential, PseudoInverse, SingularValues, SymmetricEigen};
pub use stepwise::{Method, Stepwise};

/// Zeros, in space that is allocated only the first time.
fn zeroed(buffer: &mut Vec<f64>, len: usize) -> &mut [f64] {
    buffer.clear();
    buffer.resize(len, 0.0);
    buffer
}

/// Space with any contents, allocated only the first time.
fn sized(buffer: &mut Vec<f64>, len: usize) -> &mut [f64] {
    buffer.resize(len, 0.0);
    buffer
}

/// Writes `S + S'`, where `S` is a packed lower triangle: twice the adjoint of a symmetric matrix.
fn unpack_doubled(packed: &[f64], n: usize, square: &mut [f64]) {
    for (j, column) in crate::math::dense::packed_columns(n) {
        for (i, &x) in (j..n).zip(&packed[column]) {
            square[j * n + i] = x;
            square[i * n + j] = x;
        }
        square[j * n + j] *= 2.0;
    }
}

/// Writes what an iteration finds, or NaN if it fails or the input is not finite.
fn write_or_nan(input: &[f64], output: &mut [f64], iterate: impl FnOnce() -> Option<Vec<f64>>) {
    match input.iter().all(|x| x.is_finite()).then(iterate).flatten() {
        Some(numbers) => output.copy_from_slice(&numbers),
        None => output.fill(f64::NAN),
    }
}
