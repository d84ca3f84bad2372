//! The square linear systems of Newton's method, which are mostly tiny.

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
            (j..n).for_each(|k| a.swap(j * n + k, row * n + k));
            // The diagonal keeps the reciprocals of the pivots.
            a[j * n + j] = a[j * n + j].recip();
            for i in j + 1..n {
                a[i * n + j] *= a[j * n + j];
                (j + 1..n).for_each(|k| a[i * n + k] -= a[i * n + j] * a[j * n + k]);
            }
        }
    }

    /// Replaces `X`, whose rows have this width, by `inverse(A) X`.
    #[inline(always)]
    pub fn solve(&self, x: &mut [f64], width: usize) {
        let (n, a) = (self.n, &self.matrix);
        if let Some(lu) = &self.blocked {
            return lu.divide_right(&mut x[..n * width], width);
        }
        for (j, &swap) in self.swaps.iter().enumerate() {
            let (row, below) = x[j * width..].split_at_mut(width);
            if swap != j {
                row.swap_with_slice(&mut below[(swap - j - 1) * width..][..width]);
            }
            for i in j + 1..n {
                subtract(&mut below[(i - j - 1) * width..], a[i * n + j], row);
            }
        }
        for j in (0..n).rev() {
            let (above, rest) = x.split_at_mut(j * width);
            let row = &mut rest[..width];
            row.iter_mut().for_each(|x| *x *= a[j * n + j]);
            (0..j).for_each(|i| subtract(&mut above[i * width..], a[i * n + j], row));
        }
    }
}

#[inline(always)]
fn subtract(y: &mut [f64], scale: f64, x: &[f64]) {
    y.iter_mut().zip(x).for_each(|(y, x)| *y -= scale * x);
}
