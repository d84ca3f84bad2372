//! Linear systems, inverses and determinants. A singular matrix gives numbers that are not finite.

use super::{Operand, sized, zeroed};
use crate::math::dense::{Lower, Lu, View, add_product, add_scaled, divide_right};
use crate::ops::{Block, BlockState, own_state};

/// `X = inverse(L) B`, with `B̄ = inverse(L') X̄` and `L̄ = -B̄ X'`; or the same with `L'` for `L`.
pub struct TriangularSolve {
    pub l: Operand,
    pub b: Operand,
    pub transposed: bool,
}

#[derive(Default)]
struct TriangularBuffers {
    l: Vec<f64>,
    rows: Vec<f64>,
    scratch: Vec<f64>,
}

impl TriangularSolve {
    /// Fewer columns than this are solved one by one, straight from the packed triangle.
    const MANY_COLUMNS: usize = 4;

    fn solve(&self, l: &[f64], x: &mut [f64], transposed: bool, state: &mut TriangularBuffers) {
        let (n, columns) = (self.b.rows, self.b.columns);
        if columns < Self::MANY_COLUMNS {
            let solve = if transposed { Lower::solve_transposed } else { Lower::solve };
            return x.chunks_exact_mut(n).for_each(|x| solve(self.l.triangle(l), x));
        }
        let l = self.l.view(l, &state.l);
        let rows = sized(&mut state.rows, x.len());
        View::new(x, n, columns).transposed().copy_to(rows);
        divide_right(rows, columns, columns, if transposed { l } else { l.transposed() });
        View::new(rows, columns, n).transposed().copy_to(x);
    }
}

impl Block for TriangularSolve {
    fn name(&self) -> &'static str {
        "triangular solve"
    }

    fn identity(&self) -> Option<Vec<usize>> {
        Some([&self.l.identity()[..], &self.b.identity(), &[self.transposed.into()]].concat())
    }

    fn outputs(&self) -> usize {
        self.b.rows * self.b.columns
    }

    fn state(&self) -> BlockState {
        Box::new(TriangularBuffers::default())
    }

    fn forward(&self, input: &[f64], output: &mut [f64], state: &mut BlockState) {
        let (l, b) = input.split_at(self.l.inputs());
        let state: &mut TriangularBuffers = own_state(state);
        if self.b.columns >= Self::MANY_COLUMNS {
            self.l.unpack(l, &mut state.l);
        }
        output.copy_from_slice(self.b.numbers(b));
        self.solve(l, output, self.transposed, state);
    }

    fn reverse(
        &self,
        input: &[f64],
        output: &[f64],
        output_adjoint: &mut [f64],
        input_adjoint: &mut [f64],
        state: &mut BlockState,
    ) {
        let (n, columns) = (self.b.rows, self.b.columns);
        let (l_adjoint, b_adjoint) = input_adjoint.split_at_mut(self.l.inputs());
        let state: &mut TriangularBuffers = own_state(state);
        self.solve(&input[..self.l.inputs()], output_adjoint, !self.transposed, state);
        add_scaled(b_adjoint, 1.0, output_adjoint);
        let (left, right) =
            if self.transposed { (output, &*output_adjoint) } else { (&*output_adjoint, output) };
        if columns >= Self::MANY_COLUMNS {
            let factors = [View::new(left, n, columns), View::new(right, n, columns).transposed()];
            self.l.add_adjoint(l_adjoint, -1.0, factors, &mut state.scratch);
        } else if self.l.is_traced() {
            for (left, right) in left.chunks_exact(n).zip(right.chunks_exact(n)) {
                Lower::add_outer_product(l_adjoint, -1.0, left, right);
            }
        }
    }
}

struct LuBuffers {
    lu: Lu,
    /// Whether `lu` holds the factors of a known matrix, which never change.
    settled: bool,
    scratch: Vec<f64>,
}

fn lu_state(n: usize) -> BlockState {
    Box::new(LuBuffers { lu: Lu::new(n), settled: false, scratch: Vec::new() })
}

fn set_identity(square: &mut [f64], n: usize) {
    square.fill(0.0);
    square.iter_mut().step_by(n + 1).for_each(|x| *x = 1.0);
}

/// `X = inverse(A) B`, with `B̄ = inverse(A') X̄` and `Ā = -B̄ X'`. Neither operand is packed.
pub struct Solve {
    pub a: Operand,
    pub b: Operand,
}

impl Block for Solve {
    fn name(&self) -> &'static str {
        "linear solve"
    }

    fn identity(&self) -> Option<Vec<usize>> {
        Some([self.a.identity(), self.b.identity()].concat())
    }

    fn outputs(&self) -> usize {
        self.b.rows * self.b.columns
    }

    fn state(&self) -> BlockState {
        lu_state(self.a.rows)
    }

    fn forward(&self, input: &[f64], output: &mut [f64], state: &mut BlockState) {
        let (a, b) = input.split_at(self.a.inputs());
        let LuBuffers { lu, settled, scratch } = own_state(state);
        if !*settled {
            lu.factorise(self.a.view(a, &[]));
            *settled = !self.a.is_traced();
        }
        self.b.view(b, &[]).transposed().copy_to(sized(scratch, output.len()));
        lu.divide_right_transposed(scratch, self.b.columns);
        View::new(scratch, self.b.columns, self.b.rows).transposed().copy_to(output);
    }

    fn reverse(
        &self,
        _: &[f64],
        output: &[f64],
        output_adjoint: &mut [f64],
        input_adjoint: &mut [f64],
        state: &mut BlockState,
    ) {
        let (n, columns) = (self.b.rows, self.b.columns);
        let (a_adjoint, b_adjoint) = input_adjoint.split_at_mut(self.a.inputs());
        let LuBuffers { lu, scratch, .. } = own_state(state);
        View::new(output_adjoint, n, columns).transposed().copy_to(scratch);
        lu.divide_right(scratch, columns);
        View::new(scratch, columns, n).transposed().copy_to(output_adjoint);
        add_scaled(b_adjoint, 1.0, output_adjoint);
        if self.a.is_traced() {
            let x = View::new(output, n, columns);
            add_product(a_adjoint, n, -1.0, View::new(output_adjoint, n, columns), x.transposed());
        }
    }
}

/// `W = inverse(A)` of this size, with `Ā = -W' W̄ W'`.
pub struct Inverse(pub usize);

impl Block for Inverse {
    fn name(&self) -> &'static str {
        "inverse"
    }

    fn identity(&self) -> Option<Vec<usize>> {
        Some(vec![self.0])
    }

    fn outputs(&self) -> usize {
        self.0 * self.0
    }

    fn state(&self) -> BlockState {
        lu_state(self.0)
    }

    fn forward(&self, input: &[f64], output: &mut [f64], state: &mut BlockState) {
        let (n, LuBuffers { lu, .. }) = (self.0, own_state(state));
        lu.factorise(View::new(input, n, n));
        set_identity(output, n);
        lu.divide_right(output, n);
    }

    fn reverse(
        &self,
        _: &[f64],
        output: &[f64],
        output_adjoint: &mut [f64],
        input_adjoint: &mut [f64],
        state: &mut BlockState,
    ) {
        let (n, LuBuffers { scratch, .. }) = (self.0, own_state(state));
        let transposed = View::new(output, n, n).transposed();
        add_product(zeroed(scratch, n * n), n, 1.0, View::new(output_adjoint, n, n), transposed);
        add_product(input_adjoint, n, -1.0, transposed, View::new(scratch, n, n));
    }
}

/// The determinant, or the log of its absolute value, whose gradient is `inverse(A')`.
pub struct Determinant {
    pub n: usize,
    pub log: bool,
}

impl Block for Determinant {
    fn name(&self) -> &'static str {
        "determinant"
    }

    fn identity(&self) -> Option<Vec<usize>> {
        Some(vec![self.n, self.log.into()])
    }

    fn outputs(&self) -> usize {
        1
    }

    fn state(&self) -> BlockState {
        lu_state(self.n)
    }

    fn forward(&self, input: &[f64], output: &mut [f64], state: &mut BlockState) {
        let LuBuffers { lu, .. } = own_state(state);
        lu.factorise(View::new(input, self.n, self.n));
        output[0] = if self.log { lu.log_abs_determinant() } else { lu.determinant() };
    }

    fn reverse(
        &self,
        _: &[f64],
        output: &[f64],
        output_adjoint: &mut [f64],
        input_adjoint: &mut [f64],
        state: &mut BlockState,
    ) {
        let (n, LuBuffers { lu, scratch, .. }) = (self.n, own_state(state));
        set_identity(sized(scratch, n * n), n);
        lu.divide_right_transposed(scratch, n);
        let scale = output_adjoint[0] * if self.log { 1.0 } else { output[0] };
        add_scaled(input_adjoint, scale, scratch);
    }
}
