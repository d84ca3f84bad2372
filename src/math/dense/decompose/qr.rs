//! QR decompositions by Householder reflections, and the pseudo-inverse.

use super::transforms::Reflection;
use super::{Grid, Number, RealNumber};
use crate::math::dense::{Shape, divide_right};

/// `A P = Q R`.
pub(super) struct Factors<T> {
    pub q: Grid<T>,
    pub r: Grid<T>,
    /// The column of `A` that each column of `R` came from.
    order: Vec<usize>,
}

impl<T: Number> Factors<T> {
    /// `Q` gets `width` columns. With `pivot`, each step takes the longest column that is left.
    pub fn new(mut a: Grid<T>, width: usize, pivot: bool) -> Factors<T> {
        let (rows, columns) = (a.rows, a.columns);
        let mut order: Vec<usize> = (0..columns).collect();
        let mut reflections = Vec::new();
        for k in 0..rows.min(columns) {
            if pivot {
                let length = |j| a.column(j)[k..].iter().map(|x| x.size().powi(2)).sum::<f64>();
                let lengths = (k..columns).rev().map(|j| (j, length(j)));
                let longest = lengths.max_by(|a, b| a.1.total_cmp(&b.1)).map_or(k, |(j, _)| j);
                a.swap_columns(k, longest);
                order.swap(k, longest);
            }
            let reflection = Reflection::clearing(&mut a, k..rows, k);
            reflection.mix_rows(&mut a, k + 1);
            reflections.push(reflection);
        }
        let r = Grid::from_fn(width, columns, |i, j| a[(i, j)]);
        Factors { q: Reflection::product(&reflections, rows, width), r, order }
    }

    pub fn permutation(&self) -> Grid<T> {
        let n = self.order.len();
        Grid::from_fn(n, n, |i, j| f64::from(self.order[j] == i).into())
    }
}

/// `A = Q R`, where `Q` has `width` columns and the diagonal of `R` is not negative.
pub fn qr<T: RealNumber>(a: Grid<T>, width: usize) -> [Grid<T>; 2] {
    let Factors { mut q, mut r, .. } = Factors::new(a, width, false);
    for k in 0..width.min(r.columns) {
        if r[(k, k)].value() < 0.0 {
            q.scale_column(k, (-1.0).into());
            (k..r.columns).for_each(|j| r[(k, j)] = -r[(k, j)]);
        }
    }
    [q, r]
}

/// The Moore-Penrose inverse, of any rank. With `Q R` cut down to the rank and `R' = Z T`, it is
/// `P Z inverse(T') Q'`.
pub fn pseudo_inverse(mut a: Grid<f64>) -> Grid<f64> {
    let (rows, columns, scale) = (a.rows, a.columns, a.normalise());
    let width = rows.min(columns);
    let Factors { q, r, order } = Factors::new(a, width, true);
    let negligible = r[(0, 0)].abs() * f64::EPSILON * width as f64;
    let rank = (0..width).take_while(|&k| r[(k, k)].abs() > negligible).count();
    let Factors { q: mut z, r: t, .. } =
        Factors::new(Grid::from_fn(columns, rank, |i, j| r[(j, i)]), rank, false);
    divide_right(&mut z.data, columns, columns, t.view().shaped(Shape::Upper).transposed());
    let mut left = z.clone();
    for j in 0..rank {
        order.iter().zip(z.column(j)).for_each(|(&i, x)| left[(i, j)] = x / scale);
    }
    Grid::product(left.view(), q.view().part(0..rows, 0..rank).transposed())
}
