//! Triangular matrices: their packed form, their products with a vector, and solves.
//!
//! A *packed* lower triangle holds each column from its diagonal down, one after another.

use std::ops::Range;

use super::vector::{add_columns, dot_columns};
use super::{Shape, View, add_product};
use crate::math::Lanes;

/// The columns that a blocked routine takes at once, and within those, at once again.
pub(super) const WIDE_PANEL: usize = 32;
pub(super) const NARROW_PANEL: usize = 4;

pub const fn packed_len(n: usize) -> usize {
    n * (n + 1) / 2
}

/// Each column's number and its place in a packed triangle.
pub fn packed_columns(n: usize) -> impl DoubleEndedIterator<Item = (usize, Range<usize>)> {
    (0..n).map(move |j| (j, packed_start(n, j)..packed_start(n, j + 1)))
}

/// The place of a column's diagonal entry in a packed triangle.
#[inline(always)]
pub fn packed_start(n: usize, column: usize) -> usize {
    packed_len(n) - packed_len(n - column)
}

/// Writes a packed triangle into a square whose columns start `stride` apart.
pub fn unpack(packed: &[f64], n: usize, square: &mut [f64], stride: usize) {
    for (j, column) in packed_columns(n) {
        square[j * stride..][j..n].copy_from_slice(&packed[column]);
    }
}

/// Adds the lower triangle of such a square to a packed one.
pub fn add_packed(square: &[f64], stride: usize, n: usize, packed: &mut [f64]) {
    with_lanes!(lanes => for (j, column) in packed_columns(n) {
        add_columns(lanes, &mut packed[column], [1.0], [&square[j * stride + j..]]);
    });
}

/// The panels of `n` columns: wide ones, or narrow ones within a wide one.
pub(super) fn panels(n: usize) -> impl DoubleEndedIterator<Item = Range<usize>> {
    let width = if n > WIDE_PANEL { WIDE_PANEL } else { NARROW_PANEL };
    (0..n.div_ceil(width)).map(move |k| k * width..((k + 1) * width).min(n))
}

/// A lower triangle `L`, packed or within a square, for work on one vector.
#[derive(Clone, Copy)]
pub struct Lower<'a> {
    data: &'a [f64],
    n: usize,
}

impl<'a> Lower<'a> {
    /// The length of `data` tells whether it is packed.
    pub fn new(data: &'a [f64], n: usize) -> Lower<'a> {
        Lower { data, n }
    }

    /// Column `j` from the diagonal down.
    #[inline(always)]
    fn column(self, j: usize) -> &'a [f64] {
        let Lower { data, n } = self;
        let start = if data.len() == n * n { j * n + j } else { packed_start(n, j) };
        &data[start..][..n - j]
    }

    /// Columns `j..j + 4`: their corner on the diagonal (by column, then row) and what lies below.
    #[inline(always)]
    fn panel(self, j: usize) -> ([[f64; 4]; 4], [&'a [f64]; 4]) {
        let (mut corner, mut below) = ([[0.0; 4]; 4], [self.data; 4]);
        for k in 0..4 {
            let (top, rest) = self.column(j + k).split_at(4 - k);
            corner[k][k..].copy_from_slice(top);
            below[k] = rest;
        }
        (corner, below)
    }

    /// `y += L x`.
    pub fn add_times(self, x: &[f64], y: &mut [f64]) {
        let whole = self.n / 4 * 4;
        with_lanes!(lanes => {
            for j in (0..whole).step_by(4) {
                let (corner, below) = self.panel(j);
                let scales = [x[j], x[j + 1], x[j + 2], x[j + 3]];
                for k in 0..4 {
                    for i in k..4 {
                        y[j + i] += corner[k][i] * scales[k];
                    }
                }
                add_columns(lanes, &mut y[j + 4..self.n], scales, below);
            }
        });
        for j in whole..self.n {
            add_columns(0.0, &mut y[j..self.n], [x[j]], [self.column(j)]);
        }
    }

    /// `y += L' x`.
    pub fn add_transposed_times(self, x: &[f64], y: &mut [f64]) {
        let whole = self.n / 4 * 4;
        with_lanes!(lanes => {
            for j in (0..whole).step_by(4) {
                let (corner, below) = self.panel(j);
                let mut totals = dot_columns(lanes, &x[j + 4..self.n], below);
                for k in 0..4 {
                    for i in k..4 {
                        totals[k] += corner[k][i] * x[j + i];
                    }
                    y[j + k] += totals[k];
                }
            }
        });
        for j in whole..self.n {
            y[j] += dot_columns(0.0, &x[j..self.n], [self.column(j)])[0];
        }
    }

    /// Replaces `x` by `inverse(L) x`.
    pub fn solve(self, x: &mut [f64]) {
        let whole = self.n / 4 * 4;
        with_lanes!(lanes => {
            for j in (0..whole).step_by(4) {
                let (corner, below) = self.panel(j);
                let mut scales = [0.0; 4];
                for k in 0..4 {
                    x[j + k] /= corner[k][k];
                    scales[k] = -x[j + k];
                    for i in k + 1..4 {
                        x[j + i] += corner[k][i] * scales[k];
                    }
                }
                add_columns(lanes, &mut x[j + 4..self.n], scales, below);
            }
        });
        for j in whole..self.n {
            x[j] /= self.column(j)[0];
            let scale = -x[j];
            add_columns(0.0, &mut x[j + 1..self.n], [scale], [&self.column(j)[1..]]);
        }
    }

    /// Replaces `x` by `inverse(L') x`.
    pub fn solve_transposed(self, x: &mut [f64]) {
        let whole = self.n / 4 * 4;
        for j in (whole..self.n).rev() {
            let column = self.column(j);
            x[j] = (x[j] - dot_columns(0.0, &x[j + 1..self.n], [&column[1..]])[0]) / column[0];
        }
        with_lanes!(lanes => {
            for j in (0..whole).step_by(4).rev() {
                let (corner, below) = self.panel(j);
                let mut totals = dot_columns(lanes, &x[j + 4..self.n], below);
                for k in (0..4).rev() {
                    for i in k + 1..4 {
                        totals[k] += corner[k][i] * x[j + i];
                    }
                    x[j + k] = (x[j + k] - totals[k]) / corner[k][k];
                }
            }
        });
    }

    /// Adds the lower triangle of `scale x y'` to a packed one.
    pub fn add_outer_product(packed: &mut [f64], scale: f64, x: &[f64], y: &[f64]) {
        with_lanes!(lanes => for (j, column) in packed_columns(x.len()) {
            add_columns(lanes, &mut packed[column], [scale * y[j]], [&x[j..]]);
        });
    }
}

/// Replaces `X`, whose columns start `stride` apart, by `X inverse(T)`. Only the triangle of `T`
/// that its shape names is read.
pub fn divide_right(x: &mut [f64], rows: usize, stride: usize, t: View) {
    let n = t.rows;
    if rows == 0 || n == 0 {
        return;
    }
    if n <= NARROW_PANEL {
        return with_lanes!(lanes => divide_narrow(lanes, x, rows, stride, t));
    }
    let corner = |panel: Range<usize>| t.part(panel.clone(), panel).shaped(t.shape);
    if t.shape == Shape::Upper {
        for panel in panels(n) {
            let (solved, x) = x.split_at_mut(panel.start * stride);
            let solved = View::strided(solved, rows, panel.start, stride);
            add_product(x, stride, -1.0, solved, t.part(0..panel.start, panel.clone()));
            divide_right(x, rows, stride, corner(panel));
        }
    } else {
        for panel in panels(n).rev() {
            let (x, solved) = x.split_at_mut((panel.end * stride).min(x.len()));
            let x = &mut x[panel.start * stride..];
            let solved = View::strided(solved, rows, n - panel.end, stride);
            add_product(x, stride, -1.0, solved, t.part(panel.end..n, panel.clone()));
            divide_right(x, rows, stride, corner(panel));
        }
    }
}

#[inline(always)]
fn divide_narrow<V: Lanes>(lanes: V, x: &mut [f64], rows: usize, stride: usize, t: View) {
    let n = t.rows;
    // The columns in the order that they are solved, and `T` in that order with its diagonal inverted.
    let mut order = [0; NARROW_PANEL];
    let mut factors = [[0.0; NARROW_PANEL]; NARROW_PANEL];
    for j in 0..n {
        order[j] = if t.shape == Shape::Upper { j } else { n - 1 - j };
        for k in 0..j {
            factors[j][k] = -t.at(order[k], order[j]);
        }
        factors[j][j] = 1.0 / t.at(order[j], order[j]);
    }
    let starts = [order[0] * stride, order[1] * stride, order[2] * stride, order[3] * stride];
    let whole = if n == NARROW_PANEL { rows / V::WIDTH * V::WIDTH } else { 0 };
    for i in (0..whole).step_by(V::WIDTH) {
        substitute(lanes, &mut x[i..], &starts, &factors);
    }
    for i in whole..rows {
        substitute(0.0, &mut x[i..], &starts[..n], &factors);
    }
}

#[inline(always)]
fn substitute<V: Lanes>(
    lanes: V,
    x: &mut [f64],
    starts: &[usize],
    factors: &[[f64; NARROW_PANEL]; NARROW_PANEL],
) {
    let mut solved = [lanes; NARROW_PANEL];
    for (j, &start) in starts.iter().enumerate() {
        let mut total = lanes.load(&x[start..]);
        for k in 0..j {
            total = solved[k].mul_add(lanes.splat(factors[j][k]), total);
        }
        solved[j] = total * factors[j][j];
        solved[j].store(&mut x[start..]);
    }
}
