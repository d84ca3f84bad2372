//! A matrix that owns its numbers.

use std::ops::{Index, IndexMut};

use super::Number;
use crate::math::dense::{View, add_product};

/// Runs down its columns, and is indexed by `(row, column)`.
#[derive(Clone)]
pub struct Grid<T> {
    pub rows: usize,
    pub columns: usize,
    pub data: Vec<T>,
}

impl<T: Number> Grid<T> {
    pub fn new(rows: usize, columns: usize, data: Vec<T>) -> Grid<T> {
        debug_assert_eq!(data.len(), rows * columns);
        Grid { rows, columns, data }
    }

    pub fn from_fn(rows: usize, columns: usize, entry: impl Fn(usize, usize) -> T) -> Grid<T> {
        let mut data = Vec::with_capacity(rows * columns);
        (0..columns).for_each(|j| data.extend((0..rows).map(|i| entry(i, j))));
        Grid { rows, columns, data }
    }

    pub(super) fn identity(rows: usize, columns: usize) -> Grid<T> {
        Grid::from_fn(rows, columns, |i, j| f64::from(i == j).into())
    }

    pub(super) fn conjugate_transpose(&self) -> Grid<T> {
        Grid::from_fn(self.columns, self.rows, |i, j| self[(j, i)].conjugate())
    }

    pub(super) fn column(&self, j: usize) -> &[T] {
        &self.data[j * self.rows..][..self.rows]
    }

    pub(super) fn column_mut(&mut self, j: usize) -> &mut [T] {
        &mut self.data[j * self.rows..][..self.rows]
    }

    pub(super) fn two_columns(&mut self, p: usize, q: usize) -> [&mut [T]; 2] {
        let range = |j: usize| j * self.rows..(j + 1) * self.rows;
        self.data.get_disjoint_mut([range(p), range(q)]).expect("the columns differ")
    }

    pub(super) fn swap_columns(&mut self, p: usize, q: usize) {
        if p != q {
            let [x, y] = self.two_columns(p, q);
            x.swap_with_slice(y);
        }
    }

    pub(super) fn scale_column(&mut self, j: usize, factor: T) {
        self.column_mut(j).iter_mut().for_each(|x| *x = *x * factor);
    }

    pub(super) fn scale_row(&mut self, i: usize, factor: T) {
        (0..self.columns).for_each(|j| self[(i, j)] = self[(i, j)] * factor);
    }

    /// Divides by the largest modulus, so that no square overflows, and returns it.
    pub(super) fn normalise(&mut self) -> T::Real {
        let largest = self.data.iter().fold(0.0, |largest: f64, x| largest.max(x.size()));
        let scale = T::Real::from(if largest > 0.0 { largest } else { 1.0 });
        self.data.iter_mut().for_each(|x| *x = x.over(scale));
        scale
    }
}

impl Grid<f64> {
    pub fn view(&self) -> View<'_> {
        View::new(&self.data, self.rows, self.columns)
    }

    pub fn product(a: View, b: View) -> Grid<f64> {
        let mut data = vec![0.0; a.rows * b.columns];
        add_product(&mut data, a.rows, 1.0, a, b);
        Grid::new(a.rows, b.columns, data)
    }

    /// `self += scale A B`.
    pub fn add_product(&mut self, scale: f64, a: View, b: View) {
        add_product(&mut self.data, self.rows, scale, a, b);
    }
}

/// Puts `values` in the order of rising `key`, and the columns of each of `vectors` with them.
pub(super) fn sort_with<V: Copy, T: Number>(
    values: &mut [V],
    key: impl Fn(V) -> f64,
    vectors: &mut [&mut Grid<T>],
) {
    for i in 0..values.len() {
        let least = (i..values.len())
            .fold(i, |least, j| if key(values[j]) < key(values[least]) { j } else { least });
        values.swap(i, least);
        vectors.iter_mut().for_each(|vectors| vectors.swap_columns(i, least));
    }
}

impl<T> Index<(usize, usize)> for Grid<T> {
    type Output = T;

    #[inline]
    fn index(&self, (row, column): (usize, usize)) -> &T {
        &self.data[column * self.rows + row]
    }
}

impl<T> IndexMut<(usize, usize)> for Grid<T> {
    #[inline]
    fn index_mut(&mut self, (row, column): (usize, usize)) -> &mut T {
        &mut self.data[column * self.rows + row]
    }
}
