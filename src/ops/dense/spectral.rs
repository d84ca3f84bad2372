//! Real eigenvalues, singular values, the pseudo-inverse and the exponential.
//! A decomposition of input that is not finite is NaN throughout.

use super::write_or_nan;
use crate::math::dense::decompose::{Grid, hermitian_eigen, pseudo_inverse, svd};
use crate::math::dense::{self, View, add_packed, add_product, add_scaled, unpack};
use crate::ops::{Block, BlockState, own_state};

/// `numerator / gap`, but zero with the numerator: equal values harm only vectors that are used.
fn over_gap(numerator: f64, gap: f64) -> f64 {
    if numerator == 0.0 { 0.0 } else { numerator / gap }
}

/// From the lower triangle of a symmetric `A` of this size: its eigenvectors `V`, then its
/// eigenvalues `λ`. With `B = V' V̄`, `Ā + Ā' = V M V'`, where `M[i,i] = 2 λ̄[i]` and
/// `M[i,j] = (B[i,j] - B[j,i]) / (λ[j] - λ[i])`.
pub struct SymmetricEigen(pub usize);

impl Block for SymmetricEigen {
    fn name(&self) -> &'static str {
        "symmetric eigendecomposition"
    }

    fn identity(&self) -> Option<Vec<usize>> {
        Some(vec![self.0])
    }

    fn outputs(&self) -> usize {
        self.0 * (self.0 + 1)
    }

    fn forward(&self, input: &[f64], output: &mut [f64], _: &mut BlockState) {
        let n = self.0;
        write_or_nan(input, output, || {
            let mut a = Grid::new(n, n, vec![0.0; n * n]);
            unpack(input, n, &mut a.data, n);
            let (vectors, values) = hermitian_eigen(a)?;
            Some([vectors.data, values].concat())
        });
    }

    fn reverse(
        &self,
        _: &[f64],
        output: &[f64],
        output_adjoint: &mut [f64],
        input_adjoint: &mut [f64],
        _: &mut BlockState,
    ) {
        let n = self.0;
        let (vectors, values) = (View::new(output, n, n), &output[n * n..]);
        let b = Grid::product(vectors.transposed(), View::new(output_adjoint, n, n));
        let middle = Grid::from_fn(n, n, |i, j| match i == j {
            true => 2.0 * output_adjoint[n * n + i],
            false => over_gap(b[(i, j)] - b[(j, i)], values[j] - values[i]),
        });
        let left = Grid::product(vectors, middle.view());
        let mut doubled = Grid::product(left.view(), vectors.transposed());
        (0..n).for_each(|j| doubled[(j, j)] *= 0.5);
        add_packed(&doubled.data, n, n, input_adjoint);
    }
}

/// The thin `A = U diag(d) V'`: `U`, `d`, then `V`. With `B = U' Ū` and `C = V' V̄`,
///
/// ```text
/// Ā = U M V' + (Ū - U B) inverse(D) V' + U inverse(D) (V̄ - V C)'
/// M[i,i] = d̄[i],  M[i,j] = ((B - B')[i,j] d[j] + (C - C')[i,j] d[i]) / (d[j]² - d[i]²)
/// ```
pub struct SingularValues {
    pub rows: usize,
    pub columns: usize,
}

impl SingularValues {
    fn parts<'a>(&self, output: &'a [f64]) -> (View<'a>, &'a [f64], View<'a>) {
        let k = self.rows.min(self.columns);
        let (u, rest) = output.split_at(self.rows * k);
        (View::new(u, self.rows, k), &rest[..k], View::new(&rest[k..], self.columns, k))
    }
}

impl Block for SingularValues {
    fn name(&self) -> &'static str {
        "singular value decomposition"
    }

    fn identity(&self) -> Option<Vec<usize>> {
        Some(vec![self.rows, self.columns])
    }

    fn outputs(&self) -> usize {
        self.rows.min(self.columns) * (self.rows + 1 + self.columns)
    }

    fn forward(&self, input: &[f64], output: &mut [f64], _: &mut BlockState) {
        write_or_nan(input, output, || {
            let (u, values, v) = svd(Grid::new(self.rows, self.columns, input.to_vec()))?;
            Some([u.data, values, v.data].concat())
        });
    }

    fn reverse(
        &self,
        _: &[f64],
        output: &[f64],
        output_adjoint: &mut [f64],
        input_adjoint: &mut [f64],
        _: &mut BlockState,
    ) {
        let ((u, d, v), (u_adjoint, d_adjoint, v_adjoint)) =
            (self.parts(output), self.parts(output_adjoint));
        let k = d.len();
        let (b, c) =
            (Grid::product(u.transposed(), u_adjoint), Grid::product(v.transposed(), v_adjoint));
        let middle = Grid::from_fn(k, k, |i, j| {
            let turn = (b[(i, j)] - b[(j, i)]) * d[j] + (c[(i, j)] - c[(j, i)]) * d[i];
            if i == j { d_adjoint[i] } else { over_gap(turn, (d[j] - d[i]) * (d[j] + d[i])) }
        });
        // The part of an adjoint that lies outside the span of its vectors, over the values.
        let outside = |vectors: View, adjoint: View, inside: &Grid<f64>| {
            let inside = Grid::product(vectors, inside.view());
            Grid::from_fn(vectors.rows, k, |i, j| match vectors.rows > k {
                true => over_gap(adjoint.at(i, j) - inside[(i, j)], d[j]),
                false => 0.0,
            })
        };
        let (mut left, right) = (outside(u, u_adjoint, &b), outside(v, v_adjoint, &c));
        left.add_product(1.0, u, middle.view());
        add_product(input_adjoint, self.rows, 1.0, left.view(), v.transposed());
        add_product(input_adjoint, self.rows, 1.0, u, right.view().transposed());
    }
}

/// The pseudo-inverse `W` of `A`, which is best no wider than tall. While the rank stays,
/// `Ā = -W' W̄ W' + (I - A W) W̄' W W' + W' W W̄' (I - W A)` (Golub and Pereyra).
pub struct PseudoInverse {
    pub rows: usize,
    pub columns: usize,
}

impl Block for PseudoInverse {
    fn name(&self) -> &'static str {
        "pseudo-inverse"
    }

    fn identity(&self) -> Option<Vec<usize>> {
        Some(vec![self.rows, self.columns])
    }

    fn outputs(&self) -> usize {
        self.rows * self.columns
    }

    fn forward(&self, input: &[f64], output: &mut [f64], _: &mut BlockState) {
        let a = || Grid::new(self.rows, self.columns, input.to_vec());
        write_or_nan(input, output, || Some(pseudo_inverse(a()).data));
    }

    fn reverse(
        &self,
        input: &[f64],
        output: &[f64],
        output_adjoint: &mut [f64],
        input_adjoint: &mut [f64],
        _: &mut BlockState,
    ) {
        let (a, w) =
            (View::new(input, self.rows, self.columns), View::new(output, self.columns, self.rows));
        let w_adjoint = View::new(output_adjoint, self.columns, self.rows);
        let mut total =
            Grid::product(w_adjoint.transposed(), Grid::product(w, w.transposed()).view());
        total.add_product(-1.0, a, Grid::product(w, total.view()).view());
        let z = Grid::product(w, w_adjoint.transposed());
        let mut right = Grid::from_fn(z.rows, z.columns, |i, j| z[(i, j)] - z[(j, i)]);
        right.add_product(-1.0, z.view(), Grid::product(w, a).view());
        total.add_product(1.0, w.transposed(), right.view());
        add_scaled(input_adjoint, 1.0, &total.data);
    }
}

/// The exponential of a matrix of this size.
pub struct Exponential(pub usize);

impl Block for Exponential {
    fn name(&self) -> &'static str {
        "matrix exponential"
    }

    fn identity(&self) -> Option<Vec<usize>> {
        Some(vec![self.0])
    }

    fn outputs(&self) -> usize {
        self.0 * self.0
    }

    fn state(&self) -> BlockState {
        Box::new(dense::Exponential::new(self.0))
    }

    fn forward(&self, input: &[f64], output: &mut [f64], state: &mut BlockState) {
        output.copy_from_slice(own_state::<dense::Exponential>(state).compute(input));
    }

    fn reverse(
        &self,
        _: &[f64],
        _: &[f64],
        output_adjoint: &mut [f64],
        input_adjoint: &mut [f64],
        state: &mut BlockState,
    ) {
        own_state::<dense::Exponential>(state).add_adjoint(output_adjoint, input_adjoint);
    }
}
