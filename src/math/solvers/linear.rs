//! The square linear systems of Newton's method, which are mostly tiny.

use std::ops::{Mul, Sub};

use bytemuck::Pod;

use crate::math::dense::{Lu, View};

/// Up to this size, plain loops beat the blocked factorisation.
const SMALL: usize = 12;

pub(super) struct Linear {
    n: usize,
    /// Row by row. Factorising may overwrite it.
    pub matrix: Vec<f64>,
    /// For a small matrix, step `j` swapped row `j` with this one.
    swaps: Vec<usize>,
    blocked: Option<Lu>,
}

impl Linear {
    pub fn new(n: usize) -> Linear {
        let blocked = (n > SMALL).then(|| Lu::new(n));
        Linear { n, matrix: vec![0.0; n * n], swaps: vec![0; n], blocked }
    }

    /// A singular matrix gives solutions that are not finite.
    #[inline(always)]
    pub fn factorise(&mut self) {
        let (n, a) = (self.n, &mut self.matrix[..]);
        if let Some(lu) = &mut self.blocked {
            return lu.factorise(View::new(a, n, n));
        }
        for j in 0..n {
            let larger = |best: usize, i: usize| match a[i * n + j].abs() > a[best * n + j].abs() {
                true => i,
                false => best,
            };
            let row = (j + 1..n).fold(j, larger);
            self.swaps[j] = row;
            if row != j {
                (j..n).for_each(|k| a.swap(j * n + k, row * n + k));
            }
            // The diagonal keeps the reciprocals of the pivots.
            a[j * n + j] = a[j * n + j].recip();
            for i in j + 1..n {
                a[i * n + j] *= a[j * n + j];
                (j + 1..n).for_each(|k| a[i * n + k] -= a[i * n + j] * a[j * n + k]);
            }
        }
    }

    /// Replaces `x`, a column of numbers or of quads, by `inverse(A) x`.
    #[inline(always)]
    pub fn solve<T: Pod + Sub<Output = T>>(&self, x: &mut [T])
    where
        f64: Mul<T, Output = T>,
    {
        let (n, a, x) = (self.n, &self.matrix, &mut x[..self.n]);
        if let Some(lu) = &self.blocked {
            return lu.divide_right(bytemuck::cast_slice_mut(x), size_of::<T>() / size_of::<f64>());
        }
        for j in 0..n {
            x.swap(j, self.swaps[j]);
            for i in j + 1..n {
                x[i] = x[i] - a[i * n + j] * x[j];
            }
        }
        for j in (0..n).rev() {
            x[j] = a[j * n + j] * x[j];
            for i in 0..j {
                x[i] = x[i] - a[i * n + j] * x[j];
            }
        }
    }
}
