//! Matrix products.

use super::{Operand, sized, unpack_doubled, zeroed};
use crate::math::dense::{Lower, View, add_lower_product, add_packed, add_product, packed_len};
use crate::ops::{Block, BlockState, own_state};

/// `C = A B`, with `Ā = C̄ B'` and `B̄ = A' C̄`.
pub struct Product {
    pub a: Operand,
    pub b: Operand,
}

#[derive(Default)]
struct Buffers {
    a: Vec<f64>,
    b: Vec<f64>,
    scratch: Vec<f64>,
}

impl Product {
    fn is_triangle_by_vector(&self) -> bool {
        self.a.lower && self.b.columns == 1
    }
}

impl Block for Product {
    fn name(&self) -> &'static str {
        "matrix product"
    }

    fn identity(&self) -> Option<Vec<usize>> {
        Some([self.a.identity(), self.b.identity()].concat())
    }

    fn outputs(&self) -> usize {
        self.a.rows * self.b.columns
    }

    fn work(&self, _: usize) -> f64 {
        500.0 + 3.0 * self.outputs() as f64 * self.a.columns as f64
    }

    fn state(&self) -> BlockState {
        Box::new(Buffers::default())
    }

    fn forward(&self, input: &[f64], output: &mut [f64], state: &mut BlockState) {
        let (a, b) = input.split_at(self.a.inputs());
        output.fill(0.0);
        if self.is_triangle_by_vector() {
            return self.a.triangle(a).add_times(self.b.numbers(b), output);
        }
        let state: &mut Buffers = own_state(state);
        self.a.unpack(a, &mut state.a);
        self.b.unpack(b, &mut state.b);
        add_product(output, self.a.rows, 1.0, self.a.view(a, &state.a), self.b.view(b, &state.b));
    }

    fn reverse(
        &self,
        input: &[f64],
        _: &[f64],
        output_adjoint: &mut [f64],
        input_adjoint: &mut [f64],
        state: &mut BlockState,
    ) {
        let (a, b) = input.split_at(self.a.inputs());
        let (a_adjoint, b_adjoint) = input_adjoint.split_at_mut(self.a.inputs());
        if self.is_triangle_by_vector() {
            if self.a.is_traced() {
                Lower::add_outer_product(a_adjoint, 1.0, output_adjoint, self.b.numbers(b));
            }
            if self.b.is_traced() {
                self.a.triangle(a).add_transposed_times(output_adjoint, b_adjoint);
            }
            return;
        }
        let state: &mut Buffers = own_state(state);
        let (a, b) = (self.a.view(a, &state.a), self.b.view(b, &state.b));
        let c_adjoint = View::new(output_adjoint, a.rows, b.columns);
        self.a.add_adjoint(a_adjoint, 1.0, [c_adjoint, b.transposed()], &mut state.scratch);
        self.b.add_adjoint(b_adjoint, 1.0, [a.transposed(), c_adjoint], &mut state.scratch);
    }
}

/// The lower triangle of `C = A A'`, with `Ā = (C̄ + C̄') A`.
pub struct SelfProduct(pub Operand);

impl Block for SelfProduct {
    fn name(&self) -> &'static str {
        "matrix times its transpose"
    }

    fn identity(&self) -> Option<Vec<usize>> {
        Some(self.0.identity().to_vec())
    }

    fn outputs(&self) -> usize {
        packed_len(self.0.rows)
    }

    fn state(&self) -> BlockState {
        Box::new(Buffers::default())
    }

    fn forward(&self, input: &[f64], output: &mut [f64], state: &mut BlockState) {
        let (n, state) = (self.0.rows, own_state::<Buffers>(state));
        self.0.unpack(input, &mut state.a);
        let a = self.0.view(input, &state.a);
        add_lower_product(zeroed(&mut state.b, n * n), n, 1.0, a, a.transposed());
        output.fill(0.0);
        add_packed(&state.b, n, n, output);
    }

    fn reverse(
        &self,
        input: &[f64],
        _: &[f64],
        output_adjoint: &mut [f64],
        input_adjoint: &mut [f64],
        state: &mut BlockState,
    ) {
        let (n, state) = (self.0.rows, own_state::<Buffers>(state));
        unpack_doubled(output_adjoint, n, sized(&mut state.b, n * n));
        let factors = [View::new(&state.b, n, n), self.0.view(input, &state.a)];
        self.0.add_adjoint(input_adjoint, 1.0, factors, &mut state.scratch);
    }
}
