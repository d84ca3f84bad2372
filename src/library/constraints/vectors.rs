//! The transforms of ordered, simplex and unit vectors, and of matrices made of them.
//!
//! Each function takes one vector or matrix, and appends its result to `out`.

use super::Jacobian;
use super::zero_sum::{free_sum_to_zero, sum_to_zero};
use crate::graph::{Result, log_sum_exp, sum};
use crate::library::domain::Domain;
use crate::value::Real;

/// `y[k] = y[k-1] + exp(x[k])`, from `x[1]` or, if positive, from `exp(x[1])`.
pub fn ordered(free: &[Real], positive: bool, jacobian: &mut Jacobian, out: &mut Vec<Real>) {
    let mut last = Real::ZERO;
    for (k, &x) in free.iter().enumerate() {
        if k == 0 && !positive {
            last = x;
        } else {
            jacobian.add(1.0, || x);
            last += x.exp();
        }
        out.push(last);
    }
}

pub fn free_ordered(y: &[Real], positive: bool, out: &mut Vec<Real>) {
    out.extend(y.first().map(|&first| if positive { first.log() } else { first }));
    out.extend(y.windows(2).map(|pair| (pair[1] - pair[0]).log()));
}

/// `x / |x|`. In place of a Jacobian, the length gets the density of a standard normal's.
pub fn unit_vector(free: &[Real], jacobian: &mut Jacobian, out: &mut Vec<Real>) -> Result<()> {
    let squared_length = sum(free.iter().map(|x| x.square()));
    Domain::POSITIVE_FINITE
        .check("the squared length of a unit vector's free values", squared_length)?;
    jacobian.add(-0.5, || squared_length);
    let length = squared_length.sqrt();
    out.extend(free.iter().map(|&x| x / length));
    Ok(())
}

/// `softmax(z)` for the sum-to-zero vector `z`, with `log |J| = sum(log y) + log(K) / 2`.
pub fn simplex(free: &[Real], jacobian: &mut Jacobian, out: &mut Vec<Real>) {
    let start = out.len();
    sum_to_zero(free, out);
    let z = &mut out[start..];
    let (size, log_total) = (z.len() as f64, log_sum_exp(z));
    jacobian.add(-size, || log_total);
    jacobian.add(0.5, || size.ln().into());
    z.iter_mut().for_each(|z| *z = (*z - log_total).exp());
}

pub fn free_simplex(y: &[Real], out: &mut Vec<Real>) {
    free_sum_to_zero(&y.iter().map(|y| y.log()).collect::<Vec<_>>(), out);
}

/// Appends the matrix whose columns are the transforms of those of `matrix`.
pub fn each_column(
    matrix: &[Real],
    columns: usize,
    out: &mut Vec<Real>,
    mut transform: impl FnMut(&[Real], &mut Vec<Real>),
) {
    for column in 0..columns {
        let rows = matrix.len() / columns;
        transform(&matrix[column * rows..][..rows], out);
    }
}

/// Appends the matrix whose rows are the transforms of those of `matrix`.
pub fn each_row(
    matrix: &[Real],
    rows: usize,
    out: &mut Vec<Real>,
    transform: impl FnMut(&[Real], &mut Vec<Real>),
) {
    let transposed = |matrix: &[Real], rows: usize| -> Vec<Real> {
        (0..rows).flat_map(|row| matrix.iter().copied().skip(row).step_by(rows)).collect()
    };
    let mut by_rows = Vec::new();
    each_column(&transposed(matrix, rows), rows, &mut by_rows, transform);
    out.extend(transposed(&by_rows, by_rows.len() / rows.max(1)));
}
