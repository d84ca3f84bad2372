//! Schur forms `A = U T U*` by shifted QR steps on a Hessenberg matrix, and from them the
//! eigenvalues and eigenvectors of any square matrix (Golub and Van Loan, sections 7.4 to 7.6).

use super::grid::sort_with;
use super::transforms::{Reflection, Rotation};
use super::{Complex, Grid, Noted, Number, RealNumber};

const MOST_STEPS_PER_VALUE: usize = 40;
/// After each run of this many steps with no progress, a shift is made up to break the cycle.
const PATIENCE: usize = 10;

/// Eigenvectors of length one, and eigenvalues.
type Eigen = (Grid<Complex>, Vec<Complex>);

/// `U` and the upper triangular `T`.
pub fn complex_schur(a: Grid<Complex>) -> Option<[Grid<Complex>; 2]> {
    let Schur { u, mut t, scale } = Schur::new(a).reduced(1, Schur::single_shift_step)?;
    t.data.iter_mut().for_each(|x| *x = *x * Complex::from_real(scale));
    Some([u, t])
}

/// In the order of rising modulus.
pub fn complex_eigen(a: Grid<Complex>) -> Option<Eigen> {
    let schur = Schur::new(a).reduced(1, Schur::single_shift_step)?;
    let values = (0..schur.t.rows).map(|k| schur.t[(k, k)]).collect();
    let (mut vectors, mut values) = schur.eigen(values);
    sort_with(&mut values, Number::size, &mut [&mut vectors]);
    Some((vectors, values))
}

/// In the order of the real Schur form. Of a conjugate pair, the one above the real axis is first,
/// and the largest entry of each vector is real.
pub fn real_eigen(a: Grid<Noted>) -> Option<Eigen> {
    let Schur { u, t, scale } = Schur::new(a).reduced(2, Schur::double_shift_step)?;
    let n = t.rows;
    let mut values = Vec::with_capacity(n);
    while values.len() < n {
        let k = values.len();
        if k + 1 == n || t[(k + 1, k)].value() == 0.0 {
            values.push(Complex::from_real(t[(k, k)]));
        } else {
            let (half, discriminant) = discriminant(&t, k);
            let upper = Complex(t[(k + 1, k + 1)] + half, (-discriminant).sqrt());
            values.extend([upper, upper.conjugate()]);
        }
    }
    let [u, t] = [u, t].map(|x| Grid::from_fn(n, n, |i, j| Complex::from_real(x[(i, j)])));
    Some(Schur { u, t, scale }.eigen(values))
}

/// `h` and `q`, where the two by two block at `k` has the eigenvalues `T[k+1,k+1] + h ± sqrt(q)`.
fn discriminant<T: Number>(t: &Grid<T>, k: usize) -> (T, T) {
    let half = (t[(k, k)] - t[(k + 1, k + 1)]) * 0.5.into();
    (half, half * half + t[(k + 1, k)] * t[(k, k + 1)])
}

/// A size that is cheaper than the modulus.
fn rough_size<T: Number>(x: T) -> f64 {
    x.values().iter().map(|part| part.abs()).sum()
}

/// `A = scale U T U*`.
struct Schur<T: Number> {
    u: Grid<T>,
    t: Grid<T>,
    scale: T::Real,
}

/// Rows `first..=last`, which are not yet triangular.
#[derive(Clone, Copy)]
struct Unsolved {
    first: usize,
    last: usize,
    /// The steps since an eigenvalue was last found.
    steps: usize,
}

impl<T: Number> Schur<T> {
    /// Starts from the Hessenberg form.
    fn new(mut t: Grid<T>) -> Schur<T> {
        let (n, scale) = (t.rows, t.normalise());
        let mut reflections = Vec::new();
        for k in 1..n {
            let reflection = Reflection::clearing(&mut t, k..n, k - 1);
            reflection.mix_rows(&mut t, k);
            reflection.mix_columns(&mut t, n);
            reflections.push(reflection);
        }
        Schur { u: Reflection::product(&reflections, n, n), t, scale }
    }

    /// Takes steps until only blocks of at most `block` rows are left on the diagonal.
    /// A block of just that size gets one last step.
    fn reduced(mut self, block: usize, step: fn(&mut Self, Unsolved)) -> Option<Schur<T>> {
        let (mut end, mut steps) = (self.t.rows, 0);
        let mut budget = MOST_STEPS_PER_VALUE * end;
        while end > 0 {
            let last = end - 1;
            let first = (1..=last).rev().find(|&k| self.splits_at(k)).unwrap_or(0);
            if first < last {
                budget = budget.checked_sub(1)?;
                step(&mut self, Unsolved { first, last, steps });
                steps += 1;
            }
            if end - first <= block {
                (end, steps) = (first, 0);
            }
        }
        Some(self)
    }

    /// Clears the entry to the left of `T[k,k]`, if it is negligible.
    fn splits_at(&mut self, k: usize) -> bool {
        let t = &mut self.t;
        let beside = rough_size(t[(k - 1, k - 1)]) + rough_size(t[(k, k)]);
        let negligible = rough_size(t[(k, k - 1)]) <= f64::EPSILON * beside.max(f64::EPSILON);
        if negligible {
            t[(k, k - 1)] = 0.0.into();
        }
        negligible
    }

    /// Rotates coordinates `k` and `k + 1` of a block that ends at `last`.
    fn rotate(&mut self, rotation: Rotation<T>, k: usize, last: usize) {
        let n = self.u.rows;
        rotation.mix_rows(&mut self.t, (k, k + 1), k);
        rotation.mix_columns(&mut self.t, (k, k + 1), last.min(k + 2) + 1);
        rotation.mix_columns(&mut self.u, (k, k + 1), n);
    }

    /// The size of the last two entries below the diagonal.
    fn stuck_size(&self, last: usize) -> T::Real {
        let entries = (last.max(2) - 1..=last).map(|k| self.t[(k, k - 1)].real());
        entries.fold(0.0.into(), |total, x| total + x.times_sign_of(x))
    }
}

impl Schur<Complex> {
    fn single_shift_step(&mut self, Unsolved { first, last, steps }: Unsolved) {
        let shift = if (steps + 1) % PATIENCE == 0 {
            Complex::from_real(self.stuck_size(last))
        } else {
            // The eigenvalue of the last two rows that is nearer to the last entry.
            let (half, discriminant) = discriminant(&self.t, last - 1);
            let (plus, minus) = (half + discriminant.sqrt(), half - discriminant.sqrt());
            self.t[(last, last)] + if rough_size(plus) < rough_size(minus) { plus } else { minus }
        };
        let lead = self.t[(first, first)] - shift;
        self.rotate(Rotation::clearing(lead, self.t[(first + 1, first)]).0, first, last);
        for k in first + 1..last {
            let (rotation, length) = Rotation::clearing(self.t[(k, k - 1)], self.t[(k + 1, k - 1)]);
            (self.t[(k, k - 1)], self.t[(k + 1, k - 1)]) = (length, 0.0.into());
            self.rotate(rotation, k, last);
        }
    }

    /// Solves `T x = λ x` upwards for each eigenvalue, and turns `x` by `U`.
    fn eigen(&self, values: Vec<Complex>) -> Eigen {
        let (t, n) = (&self.t, self.t.rows);
        let joined = |k: usize| 0 < k && k < n && t[(k, k - 1)].size() > 0.0;
        let nonzero = |x: Complex| if x.size() < 1e-150 { f64::EPSILON.into() } else { x };
        let mut vectors = Grid::<Complex>::identity(n, n);
        for (j, &value) in values.iter().enumerate() {
            if joined(j) {
                (0..n).for_each(|i| vectors[(i, j)] = vectors[(i, j - 1)].conjugate());
                continue;
            }
            let shifted = |k: usize| t[(k, k)] - value;
            let mut x = vec![Complex::from(0.0); n];
            if joined(j + 1) {
                (x[j], x[j + 1]) = (-shifted(j + 1), t[(j + 1, j)]);
            } else {
                x[j] = 1.0.into();
            }
            let mut solved = j;
            while solved > 0 {
                let k = solved - 1;
                let known = |i: usize| {
                    (k + 1..n.min(j + 2)).fold(Complex::from(0.0), |sum, m| sum - t[(i, m)] * x[m])
                };
                if joined(k) {
                    let (upper, lower) = (known(k - 1), known(k));
                    let (above, below) = (t[(k - 1, k)], t[(k, k - 1)]);
                    let determinant = nonzero(shifted(k - 1) * shifted(k) - above * below);
                    x[k - 1] = (shifted(k) * upper - above * lower) / determinant;
                    x[k] = (shifted(k - 1) * lower - below * upper) / determinant;
                    solved -= 2;
                } else {
                    x[k] = known(k) / nonzero(shifted(k));
                    solved -= 1;
                }
                // Repeated eigenvalues make the entries grow without bound.
                if x[solved].size() > 1e50 {
                    let scale = x[solved].size().into();
                    x.iter_mut().for_each(|x| *x = x.over(scale));
                }
            }
            let length = Complex::inner_product(&x, &x).real().sqrt();
            let vector = vectors.column_mut(j);
            vector.fill(0.0.into());
            for (k, x) in x.iter().enumerate().take(j + 2) {
                Complex::add_scaled(vector, x.over(length), self.u.column(k));
            }
            if joined(j + 1) {
                // The phase so far hangs on rounding errors in the last steps of the iteration.
                let larger = |a: Complex, b: Complex| if b.size() > a.size() { b } else { a };
                let largest = vector.iter().copied().fold(vector[0], larger);
                vectors.scale_column(j, largest.conjugate().over(largest.modulus()));
            }
        }
        (vectors, values.into_iter().map(|x| x * Complex::from_real(self.scale)).collect())
    }
}

impl Schur<Noted> {
    /// Francis's step, with two shifts that are real or a conjugate pair.
    fn double_shift_step(&mut self, Unsolved { first, last, steps }: Unsolved) {
        if last == first + 1 {
            return self.split_real_pair(first);
        }
        // The shifts are the eigenvalues of a block with this diagonal and product of the others.
        let t = &self.t;
        let (upper, lower, product) = if steps > 0 && steps % PATIENCE == 0 {
            let size = self.stuck_size(last);
            let centre = t[(last, last)] + size * 0.75.into();
            (centre, centre, size * size * (-0.4375).into())
        } else {
            (t[(last - 1, last - 1)], t[(last, last)], t[(last, last - 1)] * t[(last - 1, last)])
        };
        let (k, n) = (first, t.rows);
        let (upper, lower) = (upper - t[(k, k)], lower - t[(k, k)]);
        let lead = [
            (upper * lower - product) / t[(k + 1, k)] + t[(k, k + 1)],
            t[(k + 1, k + 1)] - t[(k, k)] - upper - lower,
            t[(k + 2, k + 1)],
        ];
        for k in first..last {
            let reflection = match k == first {
                true => Reflection::new(k, &lead).0,
                false => Reflection::clearing(&mut self.t, k..last.min(k + 2) + 1, k - 1),
            };
            reflection.mix_rows(&mut self.t, k);
            reflection.mix_columns(&mut self.t, last.min(k + 3) + 1);
            reflection.mix_columns(&mut self.u, n);
        }
    }

    /// Makes the two by two block at `k` triangular, if its eigenvalues are real.
    fn split_real_pair(&mut self, k: usize) {
        let (half, discriminant) = discriminant(&self.t, k);
        if discriminant.value() >= 0.0 {
            let lead = half + discriminant.sqrt().times_sign_of(half);
            self.rotate(Rotation::clearing(lead, self.t[(k + 1, k)]).0, k, k + 1);
            self.t[(k + 1, k)] = 0.0.into();
        }
    }
}
