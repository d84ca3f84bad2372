//! The transforms of ordered, sum-to-zero, simplex and unit vectors, and of matrices made of them.
//!
//! Each function takes one vector or matrix, and appends its result to `out`.

use std::ops::{Add, Mul, Sub};
use std::sync::Arc;

use super::Jacobian;
use crate::graph::{Result, apply_block, is_differentiable, log_sum_exp, sum};
use crate::library::domain::Domain;
use crate::ops::{Block, BlockState};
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

/// From this size on, the running sum in [`Helmert`] is quicker as a loop than as nodes.
const LONG_VECTOR: usize = 32;

pub fn sum_to_zero(free: &[Real], out: &mut Vec<Real>) {
    if free.len() >= LONG_VECTOR && Real::all_known(free).is_none() && !is_differentiable() {
        let scales = (0..free.len()).map(Helmert::scale).collect();
        out.extend(apply_block(Arc::new(Helmert { scales }), free));
        return;
    }
    let start = out.len();
    out.resize(start + free.len() + 1, Real::ZERO);
    Helmert::multiply(free, Helmert::scale, &mut out[start..]);
}

pub fn free_sum_to_zero(z: &[Real], out: &mut Vec<Real>) {
    Helmert::multiply_transposed(z, Helmert::scale, |_, x| out.push(x));
}

/// An orthonormal basis of the vectors that sum to zero: column `n` is `n` ones and then `-n`,
/// over `sqrt(n (n + 1))`.
struct Helmert {
    scales: Vec<f64>,
}

trait Linear:
    Copy + From<f64> + Add<Output = Self> + Sub<Output = Self> + Mul<f64, Output = Self>
{
}
impl Linear for f64 {}
impl Linear for Real {}

impl Helmert {
    fn scale(column: usize) -> f64 {
        let n = column as f64 + 1.0;
        (n * (n + 1.0)).sqrt().recip()
    }

    fn multiply<T: Linear>(x: &[T], scale: impl Fn(usize) -> f64, z: &mut [T]) {
        let mut later = T::from(0.0);
        for (k, &x) in x.iter().enumerate().rev() {
            z[k + 1] = later + x * (-(k as f64 + 1.0) * scale(k));
            later = later + x * scale(k);
        }
        z[0] = later;
    }

    fn multiply_transposed<T: Linear>(
        z: &[T],
        scale: impl Fn(usize) -> f64,
        mut take: impl FnMut(usize, T),
    ) {
        let mut earlier = T::from(0.0);
        for (k, pair) in z.windows(2).enumerate() {
            earlier = earlier + pair[0];
            take(k, (earlier - pair[1] * (k as f64 + 1.0)) * scale(k));
        }
    }
}

impl Block for Helmert {
    fn name(&self) -> &'static str {
        "sum_to_zero"
    }

    fn identity(&self) -> Option<Vec<usize>> {
        Some(vec![self.scales.len()])
    }

    fn outputs(&self) -> usize {
        self.scales.len() + 1
    }

    fn forward(&self, input: &[f64], output: &mut [f64], _: &mut BlockState) {
        Helmert::multiply(input, |k| self.scales[k], output);
    }

    fn reverse(
        &self,
        _: &[f64],
        _: &[f64],
        output: &mut [f64],
        input: &mut [f64],
        _: &mut BlockState,
    ) {
        Helmert::multiply_transposed(output, |k| self.scales[k], |k, slope| input[k] += slope);
    }
}

/// The transform of a vector, rotated by one place, down the columns and then along the rows.
pub fn sum_to_zero_matrix(free: &[Real], rows: usize, columns: usize, out: &mut Vec<Real>) {
    let rotated = |free: &[Real], out: &mut Vec<Real>| {
        let start = out.len();
        sum_to_zero(free, out);
        out[start..].rotate_left(1);
    };
    let mut tall = Vec::new();
    each_column(free, columns - 1, &mut tall, rotated);
    each_row(&tall, rows, out, rotated);
}

/// The last row and column are taken to be what the others imply.
pub fn free_sum_to_zero_matrix(z: &[Real], rows: usize, columns: usize, out: &mut Vec<Real>) {
    let rotated = |z: &[Real], out: &mut Vec<Real>| {
        let leading = &z[..z.len() - 1];
        free_sum_to_zero(&[&[-sum(leading.iter().copied())], leading].concat(), out);
    };
    let mut tall = Vec::new();
    each_row(z, rows, &mut tall, rotated);
    each_column(&tall, columns - 1, out, rotated);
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
