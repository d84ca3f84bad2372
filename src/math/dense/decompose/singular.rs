//! The singular value decomposition, by two-sided Jacobi rotations after a pivoted QR.

use super::grid::sort_with;
use super::qr::Factors;
use super::transforms::Rotation;
use super::{Grid, Number, RealNumber};

const MOST_SWEEPS: usize = 100;

/// `U`, the singular values in falling order, and `V`.
type Singular<T> = (Grid<T>, Vec<<T as Number>::Real>, Grid<T>);

/// The thin decomposition `A = U diag(d) V*`.
pub fn svd<T: Number>(mut a: Grid<T>) -> Option<Singular<T>> {
    let (n, scale) = (a.rows.min(a.columns), a.normalise());
    let mut state = if a.rows > n {
        let factors = Factors::new(a, n, true);
        Jacobi { v: factors.permutation(), u: factors.q, middle: factors.r }
    } else if a.columns > n {
        let factors = Factors::new(a.conjugate_transpose(), n, true);
        Jacobi { u: factors.permutation(), middle: factors.r.conjugate_transpose(), v: factors.q }
    } else {
        Jacobi { u: Grid::identity(n, n), middle: a, v: Grid::identity(n, n) }
    };
    (0..MOST_SWEEPS).find(|_| !state.sweep())?;
    let Jacobi { mut u, middle, mut v } = state;
    let mut values = Vec::with_capacity(n);
    for k in 0..n {
        let (entry, size) = (middle[(k, k)], middle[(k, k)].size());
        if size > 0.0 {
            let phase = phase(entry);
            u.scale_column(k, phase);
            values.push((entry * phase.conjugate()).real() * scale);
        } else {
            values.push(entry.real());
        }
    }
    sort_with(&mut values, |x| -x.value(), &mut [&mut u, &mut v]);
    Some((u, values, v))
}

/// `x / |x|`, for `x` that is not zero, however small.
fn phase<T: Number>(x: T) -> T {
    let x = x.over(x.size().into());
    x.over(x.modulus())
}

/// `A = U M V*`, with `M` on its way to diagonal.
struct Jacobi<T> {
    u: Grid<T>,
    middle: Grid<T>,
    v: Grid<T>,
}

impl<T: Number> Jacobi<T> {
    /// Treats every pair that is still coupled, and tells whether there was one.
    fn sweep(&mut self) -> bool {
        let n = self.middle.rows;
        let mut largest =
            (0..n).fold(0.0, |largest: f64, k| largest.max(self.middle[(k, k)].size()));
        let mut any = false;
        for p in 1..n {
            for q in 0..p {
                if self.coupling(p, q) <= (2.0 * f64::EPSILON * largest).max(f64::MIN_POSITIVE) {
                    continue;
                }
                any = true;
                if T::IS_COMPLEX {
                    self.make_real(p, q);
                }
                if self.coupling(p, q) > f64::EPSILON * largest {
                    self.decouple(p, q);
                }
                largest = largest.max(self.middle[(p, p)].size()).max(self.middle[(q, q)].size());
            }
        }
        any
    }

    fn coupling(&self, p: usize, q: usize) -> f64 {
        self.middle[(p, q)].size().max(self.middle[(q, p)].size())
    }

    fn turn_left(&mut self, rotation: Rotation<T>, pair: (usize, usize)) {
        let rows = self.u.rows;
        rotation.mix_rows(&mut self.middle, pair, 0);
        rotation.mix_columns(&mut self.u, pair, rows);
    }

    /// Makes the four entries in rows and columns `p` and `q` real.
    fn make_real(&mut self, p: usize, q: usize) {
        let (top, bottom) = (self.middle[(p, p)], self.middle[(q, p)]);
        let length = (top.squared_modulus() + bottom.squared_modulus()).sqrt();
        if length.value() > 0.0 {
            self.turn_left(Rotation { c: top.over(length), s: bottom.over(length) }, (p, q));
        }
        let twist = |x: T| (x.values()[1].abs() > f64::MIN_POSITIVE).then(|| phase(x));
        if let Some(phase) = twist(self.middle[(p, q)]) {
            self.middle.scale_column(q, phase.conjugate());
            self.v.scale_column(q, phase.conjugate());
        }
        if let Some(phase) = twist(self.middle[(q, q)]) {
            self.middle.scale_row(q, phase.conjugate());
            self.u.scale_column(q, phase);
        }
    }

    /// One rotation makes the two by two block symmetric, and another on both sides diagonal.
    fn decouple(&mut self, p: usize, q: usize) {
        let [a, b, c, d] = [(p, p), (p, q), (q, p), (q, q)].map(|at| self.middle[at].real());
        let (zero, one) = (T::Real::from(0.0), T::Real::from(1.0));
        let skew = c - b;
        let first = match skew.size() < f64::MIN_POSITIVE {
            true => Rotation { c: one, s: zero },
            false => Rotation::clearing((a + d).times_sign_of(skew), skew.times_sign_of(skew)).0,
        };
        let side = first.c * b + first.s * d;
        let half = ((first.c * a + first.s * c) - (first.c * d - first.s * b)) * 0.5.into();
        let root = Rotation::clearing(half, side).1;
        let tangent = match side.size() < f64::MIN_POSITIVE {
            true => zero,
            false if half.value() > 0.0 => side / (half + root),
            false => side / (half - root),
        };
        let right = Rotation::clearing(one, tangent).0;
        let left = Rotation {
            c: first.c * right.c - first.s * right.s,
            s: first.c * right.s + first.s * right.c,
        };
        self.turn_left(Rotation::from_real(left), (p, q));
        for matrix in [&mut self.middle, &mut self.v] {
            let rows = matrix.rows;
            Rotation::from_real(right).mix_columns(matrix, (p, q), rows);
        }
    }
}
