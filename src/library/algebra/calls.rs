//! A call's arguments as matrices, and a matrix as its result.

use super::Matrix;
use crate::graph::Result;
use crate::library::Call;
use crate::value::Value;

/// The first `N` arguments.
pub(super) fn matrices<const N: usize>(call: &Call) -> [Matrix; N] {
    call.args::<N>().each_ref().map(Matrix::of)
}

/// The matrix as the number, vector or matrix that the call gives.
pub(super) fn result(call: &Call, matrix: Matrix) -> Value {
    matrix.into_value(call.result_form())
}

/// The meaning of a row that takes one matrix.
pub(super) fn unary<T: Into<Value>>(
    call: &Call,
    function: impl FnOnce(&Matrix) -> Result<T>,
) -> Result<Value> {
    let [a] = matrices(call);
    Ok(function(&a)?.into())
}
