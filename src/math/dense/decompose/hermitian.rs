//! Eigenvalues and eigenvectors of a symmetric or Hermitian matrix: reduction to a tridiagonal
//! one, then implicit QR steps with Wilkinson's shift (Golub and Van Loan, section 8.3).

use super::grid::sort_with;
use super::transforms::{Reflection, Rotation};
use super::{Grid, Number, RealNumber};

const MOST_STEPS_PER_VALUE: usize = 30;

/// The eigenvectors, and the eigenvalues in rising order. `a` must be zero above its diagonal.
pub fn hermitian_eigen<T: Number>(mut a: Grid<T>) -> Option<(Grid<T>, Vec<T::Real>)> {
    let (n, scale) = (a.rows, a.normalise());
    let (mut vectors, mut tridiagonal) = Tridiagonal::of(a);
    for _ in 0..=MOST_STEPS_PER_VALUE * n {
        let Some((first, last)) = tridiagonal.unsolved() else {
            let mut values: Vec<_> = tridiagonal.diagonal.iter().map(|&x| x * scale).collect();
            sort_with(&mut values, RealNumber::value, &mut [&mut vectors]);
            return Some((vectors, values));
        };
        tridiagonal.step(first, last, |k, rotation| {
            Rotation::from_real(rotation).mix_columns(&mut vectors, (k, k + 1), n);
        });
    }
    None
}

struct Tridiagonal<R> {
    diagonal: Vec<R>,
    below: Vec<R>,
}

impl<R: RealNumber> Tridiagonal<R> {
    /// `Q` and the real `Q* A Q`.
    fn of<T: Number<Real = R>>(mut a: Grid<T>) -> (Grid<T>, Tridiagonal<R>) {
        let n = a.rows;
        let (mut reflections, mut below) = (Vec::new(), Vec::new());
        let mut w = Vec::with_capacity(n);
        for start in 1..n {
            let (reflection, length) = Reflection::new(start, &a.column(start - 1)[start..]);
            // H A H* = A - v w* - w v*, where p = conj(τ) A v and w = p - (τ v* p / 2) v.
            let (v, tau) = (&reflection.vector, reflection.tau);
            w.clear();
            w.resize(v.len(), T::from(0.0));
            for (k, j) in (start..n).enumerate() {
                let column = &a.column(j)[j..];
                T::add_scaled(&mut w[k..], v[k], column);
                w[k] = w[k] + T::inner_product(&column[1..], &v[k + 1..]);
            }
            w.iter_mut().for_each(|w| *w = *w * tau.conjugate());
            let along = T::inner_product(v, &w) * tau * (-0.5).into();
            T::add_scaled(&mut w, along, v);
            for (k, j) in (start..n).enumerate() {
                let column = &mut a.column_mut(j)[j..];
                T::add_scaled(column, -w[k].conjugate(), &v[k..]);
                T::add_scaled(column, -v[k].conjugate(), &w[k..]);
            }
            reflections.push(reflection);
            below.push(length);
        }
        let diagonal = (0..n).map(|j| a[(j, j)].real()).collect();
        (Reflection::product(&reflections, n, n), Tridiagonal { diagonal, below })
    }

    /// The first and last row of the lowest block that is not yet diagonal.
    fn unsolved(&mut self) -> Option<(usize, usize)> {
        for (below, beside) in self.below.iter_mut().zip(self.diagonal.windows(2)) {
            if (below.value() / f64::EPSILON).powi(2) <= beside[0].size() + beside[1].size() {
                *below = 0.0.into();
            }
        }
        let last = self.below.iter().rposition(|x| x.value() != 0.0)? + 1;
        let split = self.below[..last].iter().rposition(|x| x.value() == 0.0);
        Some((split.map_or(0, |k| k + 1), last))
    }

    /// Chases a bulge down the block, and hands over each rotation.
    fn step(&mut self, first: usize, last: usize, mut rotated: impl FnMut(usize, Rotation<R>)) {
        let Tridiagonal { diagonal, below } = self;
        // The eigenvalue of the last two rows that is nearer to the last entry.
        let (half, coupling) =
            ((diagonal[last - 1] - diagonal[last]) * 0.5.into(), below[last - 1]);
        let root = Rotation::clearing(half, coupling).1.times_sign_of(half);
        let shift = diagonal[last] - coupling * (coupling / (half + root));
        let (mut lead, mut bulge) = (diagonal[first] - shift, below[first]);
        for k in first..last {
            if bulge.value() == 0.0 {
                break;
            }
            let (rotation @ Rotation { c, s }, length) = Rotation::clearing(lead, bulge);
            if k > first {
                below[k - 1] = length;
            }
            let (upper, side, lower) = (diagonal[k], below[k], diagonal[k + 1]);
            let turned = [c * side - s * upper, c * lower - s * side];
            diagonal[k] = c * (c * upper + s * side) + s * (c * side + s * lower);
            diagonal[k + 1] = c * turned[1] - s * turned[0];
            below[k] = c * turned[0] + s * turned[1];
            lead = below[k];
            if k + 1 < last {
                (bulge, below[k + 1]) = (s * below[k + 1], c * below[k + 1]);
            }
            rotated(k, rotation);
        }
    }
}
