//! Householder reflections and plane rotations. `X*` is the conjugate transpose of `X`.

use std::ops::Range;

use super::{Grid, Number, RealNumber};

/// `H = I - τ v v*`, acting on the coordinates from `start` on, with `v[0] = 1`.
pub(super) struct Reflection<T> {
    start: usize,
    pub vector: Vec<T>,
    pub tau: T,
}

impl<T: Number> Reflection<T> {
    /// The `H` for which `H x` is zero but for its first entry, and that entry: real, and
    /// opposite in sign to the first of `x`.
    pub fn new(start: usize, x: &[T]) -> (Reflection<T>, T::Real) {
        let (head, mut vector) = (x[0], x.to_vec());
        vector[0] = 1.0.into();
        let tail = T::inner_product(&x[1..], &x[1..]).real();
        if tail.value().max(head.values()[1].powi(2)) <= f64::MIN_POSITIVE {
            return (Reflection { start, vector, tau: 0.0.into() }, head.real());
        }
        let length = -(head.squared_modulus() + tail).sqrt().times_sign_of(head.real());
        let difference = head - T::from_real(length);
        vector[1..].iter_mut().for_each(|x| *x = *x / difference);
        (Reflection { start, vector, tau: -difference.over(length).conjugate() }, length)
    }

    /// The reflection that clears all but the first of these rows in a column, which it does.
    pub fn clearing(a: &mut Grid<T>, rows: Range<usize>, column: usize) -> Reflection<T> {
        let x = &mut a.column_mut(column)[rows.clone()];
        let (reflection, length) = Reflection::new(rows.start, x);
        x.fill(0.0.into());
        x[0] = T::from_real(length);
        reflection
    }

    fn reflect(&self, tau: T, a: &mut Grid<T>, first_column: usize) {
        for j in first_column..a.columns {
            let x = &mut a.column_mut(j)[self.start..][..self.vector.len()];
            T::add_scaled(x, -tau * T::inner_product(&self.vector, x), &self.vector);
        }
    }

    /// Replaces `A` by `H A`, from a column on.
    pub fn mix_rows(&self, a: &mut Grid<T>, first_column: usize) {
        self.reflect(self.tau, a, first_column);
    }

    /// Replaces the first `rows` of `A` by those of `A H*`.
    pub fn mix_columns(&self, a: &mut Grid<T>, rows: usize) {
        let mut image = vec![0.0.into(); rows];
        for (j, &v) in (self.start..).zip(&self.vector) {
            T::add_scaled(&mut image, v, &a.column(j)[..rows]);
        }
        for (j, &v) in (self.start..).zip(&self.vector) {
            T::add_scaled(&mut a.column_mut(j)[..rows], -(self.tau * v).conjugate(), &image);
        }
    }

    /// The first columns of `H₁* H₂* ...`, where each reflection starts after the one before.
    pub fn product(reflections: &[Reflection<T>], rows: usize, columns: usize) -> Grid<T> {
        let mut product = Grid::identity(rows, columns);
        for reflection in reflections.iter().rev() {
            reflection.reflect(reflection.tau.conjugate(), &mut product, reflection.start);
        }
        product
    }
}

/// `G = [c, -conj(s); s, conj(c)]`.
#[derive(Clone, Copy)]
pub(super) struct Rotation<T> {
    pub c: T,
    pub s: T,
}

impl<T: Number> Rotation<T> {
    /// The `G` with real `c` for which `G* [p; q] = [r; 0]`, and `r`, whose real part is not negative.
    #[inline]
    pub fn clearing(p: T, q: T) -> (Rotation<T>, T) {
        let largest = p.size().max(q.size());
        if largest == 0.0 {
            return (Rotation { c: 1.0.into(), s: 0.0.into() }, p);
        }
        if !(1e-140..1e140).contains(&largest) && largest.is_finite() {
            let scale = T::Real::from(largest);
            let (rotation, r) = Rotation::clearing_in_range(p.over(scale), q.over(scale));
            return (rotation, r * T::from_real(scale));
        }
        Rotation::clearing_in_range(p, q)
    }

    #[inline]
    fn clearing_in_range(p: T, q: T) -> (Rotation<T>, T) {
        let length = (p.squared_modulus() + q.squared_modulus()).sqrt();
        let (c, s, r) = (p.over(length), q.over(length), T::from_real(length));
        if !T::IS_COMPLEX || p.size() < 1e-150 {
            return (Rotation { c, s }, r);
        }
        let phase = p.over(p.modulus().times_sign_of(p.real()));
        (Rotation { c: c * phase.conjugate(), s: s * phase.conjugate() }, r * phase)
    }

    /// Replaces rows `p` and `q`, from a column on, by `G*` times them.
    pub fn mix_rows(self, a: &mut Grid<T>, (p, q): (usize, usize), first_column: usize) {
        let Rotation { c, s } = self;
        for column in a.data.chunks_exact_mut(a.rows).skip(first_column) {
            let (x, y) = (column[p], column[q]);
            (column[p], column[q]) = (c.conjugate() * x + s.conjugate() * y, c * y - s * x);
        }
    }

    /// Replaces the first `rows` of columns `p` and `q` by them times `G`.
    pub fn mix_columns(self, a: &mut Grid<T>, (p, q): (usize, usize), rows: usize) {
        let [x, y] = a.two_columns(p, q);
        T::rotate(&mut x[..rows], &mut y[..rows], self.c, self.s);
    }

    pub fn from_real(rotation: Rotation<T::Real>) -> Rotation<T> {
        Rotation { c: T::from_real(rotation.c), s: T::from_real(rotation.s) }
    }
}
