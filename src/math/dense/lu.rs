//! The factorisation `P A = L U` with partial pivoting, and the solves and determinant it gives.

use super::vector::add_columns;
use super::{Shape, View, add_product, divide_right};
use crate::math::Lanes;

const PANEL: usize = 16;

/// The working space for one size, holding the latest factorisation.
pub struct Lu {
    n: usize,
    /// `L`, with its diagonal of ones.
    lower: Vec<f64>,
    /// `U`, with rubbish below its diagonal.
    upper: Vec<f64>,
    /// Step `j` swapped row `j` with this one.
    swaps: Vec<usize>,
}

impl Lu {
    pub fn new(n: usize) -> Lu {
        Lu { n, lower: vec![0.0; n * n], upper: vec![0.0; n * n], swaps: vec![0; n] }
    }

    pub fn factorise(&mut self, a: View) {
        let n = self.n;
        a.copy_to(&mut self.lower);
        for start in (0..n).step_by(PANEL) {
            let end = (start + PANEL).min(n);
            with_lanes!(lanes => self.eliminate(lanes, start, end));
            if end < n {
                let (done, rest) = self.lower.split_at_mut(end * n);
                let below = View::new(done, n, end).part(end..n, start..end);
                let beside = View::new(&self.upper, n, n).part(start..end, end..n);
                add_product(&mut rest[end..], n, -1.0, below, beside);
            }
        }
    }

    /// Finishes the columns `start..end` of `L` and those rows of `U`.
    #[inline(always)]
    fn eliminate<V: Lanes>(&mut self, lanes: V, start: usize, end: usize) {
        let n = self.n;
        for j in start..n {
            let (done, rest) = self.lower.split_at_mut(j * n);
            let column = &mut rest[..n];
            let (steps, bottom) = if j < end { (start..j, n) } else { (start..end, end) };
            for k in steps.clone() {
                column.swap(k, self.swaps[k]);
            }
            for k in steps {
                let entry = column[k];
                self.upper[j * n + k] = entry;
                add_columns(lanes, &mut column[k + 1..bottom], [-entry], [&done[k * n + k + 1..]]);
            }
            if j >= end {
                continue;
            }
            let larger = |best: usize, i: usize| match column[i].abs() > column[best].abs() {
                true => i,
                false => best,
            };
            let row = (j + 1..n).fold(j, larger);
            self.swaps[j] = row;
            column.swap(j, row);
            done.chunks_exact_mut(n).for_each(|earlier| earlier.swap(j, row));
            let pivot = std::mem::replace(&mut column[j], 1.0);
            self.upper[j * n + j] = pivot;
            if pivot != 0.0 {
                column[j + 1..].iter_mut().for_each(|x| *x /= pivot);
            }
        }
    }

    fn pivots(&self) -> impl Iterator<Item = f64> {
        self.upper.iter().copied().step_by(self.n + 1)
    }

    pub fn determinant(&self) -> f64 {
        let swaps = self.swaps.iter().enumerate().filter(|&(j, &row)| j != row).count();
        self.pivots().product::<f64>() * if swaps % 2 == 0 { 1.0 } else { -1.0 }
    }

    pub fn log_abs_determinant(&self) -> f64 {
        self.pivots().map(|pivot| pivot.abs().ln()).sum()
    }

    fn factors(&self) -> [View<'_>; 2] {
        let square = |data| View::new(data, self.n, self.n);
        [square(&self.lower).shaped(Shape::Lower), square(&self.upper).shaped(Shape::Upper)]
    }

    fn swap_columns(&self, x: &mut [f64], rows: usize, j: usize) {
        if self.swaps[j] != j {
            let (before, after) = x.split_at_mut(self.swaps[j] * rows);
            before[j * rows..][..rows].swap_with_slice(&mut after[..rows]);
        }
    }

    /// Replaces `X` by `X inverse(A)`.
    pub fn divide_right(&self, x: &mut [f64], rows: usize) {
        let [lower, upper] = self.factors();
        divide_right(x, rows, rows, upper);
        divide_right(x, rows, rows, lower);
        (0..self.n).rev().for_each(|j| self.swap_columns(x, rows, j));
    }

    /// Replaces `X` by `X inverse(A')`.
    pub fn divide_right_transposed(&self, x: &mut [f64], rows: usize) {
        let [lower, upper] = self.factors();
        (0..self.n).for_each(|j| self.swap_columns(x, rows, j));
        divide_right(x, rows, rows, lower.transposed());
        divide_right(x, rows, rows, upper.transposed());
    }
}
