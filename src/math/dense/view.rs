//! A borrowed matrix with strides, so that transposing or taking a part copies nothing.

use std::ops::Range;

/// Where a matrix may be other than zero. A product skips most of the rest, but not all of it,
/// so those zeros must really be stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    Full,
    Lower,
    Upper,
}

#[derive(Clone, Copy, Debug)]
pub struct View<'a> {
    pub(super) data: &'a [f64],
    pub rows: usize,
    pub columns: usize,
    /// The distance from an element to the one below it.
    pub(super) down: usize,
    /// The distance from an element to the one on its right.
    pub(super) across: usize,
    pub(super) shape: Shape,
}

impl<'a> View<'a> {
    #[inline]
    pub fn new(data: &'a [f64], rows: usize, columns: usize) -> View<'a> {
        View::strided(data, rows, columns, rows)
    }

    /// A matrix whose columns start `stride` apart.
    #[inline]
    pub fn strided(data: &'a [f64], rows: usize, columns: usize, stride: usize) -> View<'a> {
        View { data, rows, columns, down: 1, across: stride, shape: Shape::Full }
    }

    #[inline]
    pub fn shaped(self, shape: Shape) -> View<'a> {
        View { shape, ..self }
    }

    #[inline]
    pub fn transposed(self) -> View<'a> {
        let View { data, rows, columns, down, across, shape } = self;
        let shape = match shape {
            Shape::Full => Shape::Full,
            Shape::Lower => Shape::Upper,
            Shape::Upper => Shape::Lower,
        };
        View { data, rows: columns, columns: rows, down: across, across: down, shape }
    }

    /// Some rows and columns, with no promise about their shape.
    #[inline]
    pub fn part(self, rows: Range<usize>, columns: Range<usize>) -> View<'a> {
        let start = (rows.start * self.down + columns.start * self.across).min(self.data.len());
        let data = &self.data[start..];
        View { data, rows: rows.len(), columns: columns.len(), shape: Shape::Full, ..self }
    }

    #[inline(always)]
    pub fn at(&self, row: usize, column: usize) -> f64 {
        self.data[row * self.down + column * self.across]
    }

    /// Writes the matrix down the columns of `target`.
    pub fn copy_to(self, target: &mut [f64]) {
        self.combine(target, |target, x| *target = x);
    }

    /// Adds the matrix to one that runs down its columns.
    pub fn add_to(self, target: &mut [f64]) {
        self.combine(target, |target, x| *target += x);
    }

    fn combine(self, target: &mut [f64], combine: impl Fn(&mut f64, f64)) {
        // Bands of rows keep the lines of a transposed source in the cache.
        let band = if self.down == 1 { self.rows.max(1) } else { 64 };
        for top in (0..self.rows).step_by(band) {
            let height = band.min(self.rows - top);
            for column in 0..self.columns {
                let target = &mut target[column * self.rows + top..][..height];
                let source = &self.data[top * self.down + column * self.across..];
                if self.down == 1 {
                    target.iter_mut().zip(source).for_each(|(target, &x)| combine(target, x));
                } else {
                    for (i, target) in target.iter_mut().enumerate() {
                        combine(target, source[i * self.down]);
                    }
                }
            }
        }
    }
}
