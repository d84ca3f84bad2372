//! The Cholesky factor of a matrix, and the inverse of a matrix from its factor.

use super::{sized, unpack_doubled, zeroed};
use crate::math::dense::{
    self, Shape, View, add_lower_product, add_packed, add_product, packed_columns, packed_len,
    unpack,
};
use crate::ops::{Block, BlockState, own_state};

/// From the lower triangle of a matrix of this size: that of its factor, then 1 if the matrix is
/// positive definite and 0 if not.
pub struct Cholesky(pub usize);

impl Block for Cholesky {
    fn name(&self) -> &'static str {
        "Cholesky factor"
    }

    fn identity(&self) -> Option<Vec<usize>> {
        Some(vec![self.0])
    }

    fn outputs(&self) -> usize {
        packed_len(self.0) + 1
    }

    fn state(&self) -> BlockState {
        Box::new(dense::Cholesky::new(self.0))
    }

    fn forward(&self, input: &[f64], output: &mut [f64], state: &mut BlockState) {
        let positive = own_state::<dense::Cholesky>(state).factorise(input, output);
        output[packed_len(self.0)] = f64::from(positive);
    }

    fn reverse(
        &self,
        _: &[f64],
        _: &[f64],
        output_adjoint: &mut [f64],
        input_adjoint: &mut [f64],
        state: &mut BlockState,
    ) {
        own_state::<dense::Cholesky>(state).add_adjoint(output_adjoint, input_adjoint);
    }
}

/// From the triangle `L` of this size, the lower triangle of `W = inverse(L L')`.
/// `L̄ = -W (W̄ + W̄') W L`.
pub struct CholeskyInverse(pub usize);

struct InverseBuffers {
    cholesky: dense::Cholesky,
    squares: [Vec<f64>; 4],
}

impl Block for CholeskyInverse {
    fn name(&self) -> &'static str {
        "inverse from a Cholesky factor"
    }

    fn identity(&self) -> Option<Vec<usize>> {
        Some(vec![self.0])
    }

    fn outputs(&self) -> usize {
        packed_len(self.0)
    }

    fn state(&self) -> BlockState {
        let cholesky = dense::Cholesky::new(self.0);
        Box::new(InverseBuffers { cholesky, squares: Default::default() })
    }

    fn forward(&self, input: &[f64], output: &mut [f64], state: &mut BlockState) {
        let (n, InverseBuffers { cholesky, squares: [w, ..] }) = (self.0, own_state(state));
        cholesky.set_factor(input);
        cholesky.inverse().copy_to(sized(w, n * n));
        for (j, column) in packed_columns(n) {
            output[column].copy_from_slice(&w[j * n..][j..n]);
        }
    }

    fn reverse(
        &self,
        input: &[f64],
        _: &[f64],
        output_adjoint: &mut [f64],
        input_adjoint: &mut [f64],
        state: &mut BlockState,
    ) {
        let (n, [w, first, second, third]) =
            (self.0, &mut own_state::<InverseBuffers>(state).squares);
        let w = View::new(w, n, n);
        // W L is inverse(L'), so only its upper triangle counts.
        unpack(input, n, zeroed(first, n * n), n);
        let l = View::new(first, n, n).shaped(Shape::Lower);
        add_lower_product(zeroed(second, n * n), n, 1.0, l.transposed(), w);
        (1..n).for_each(|j| second[j * n..][..j].fill(0.0));
        let w_l = View::new(second, n, n).shaped(Shape::Lower).transposed();
        unpack_doubled(output_adjoint, n, first);
        add_product(zeroed(third, n * n), n, 1.0, View::new(first, n, n), w_l);
        add_lower_product(zeroed(first, n * n), n, -1.0, w, View::new(third, n, n));
        add_packed(first, n, n, input_adjoint);
    }
}
