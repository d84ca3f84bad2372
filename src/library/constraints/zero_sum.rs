//! The transforms of vectors and matrices that sum to zero. They are linear, and keep lengths.
//!
//! Each function takes one vector or matrix, and appends its result to `out`.

use std::ops::{Add, Mul, Sub};
use std::sync::Arc;

use super::vectors::{each_column, each_row};
use crate::graph::{apply_block, is_differentiable, sum};
use crate::ops::{Block, BlockState};
use crate::value::Real;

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

/// A number that is known, inside the block, or perhaps traced.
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
        output_adjoint: &mut [f64],
        input_adjoint: &mut [f64],
        _: &mut BlockState,
    ) {
        Helmert::multiply_transposed(
            output_adjoint,
            |k| self.scales[k],
            |k, slope| input_adjoint[k] += slope,
        );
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
