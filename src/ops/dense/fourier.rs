//! The discrete Fourier transform.

use std::cell::RefCell;
use std::sync::Arc;

use rustfft::num_complex::Complex64;
use rustfft::{Fft, FftDirection, FftPlanner};

use crate::ops::{Block, BlockState, own_state};

thread_local! {
    /// It remembers its plans, which generated quantities ask for again at every draw.
    static PLANNER: RefCell<FftPlanner<f64>> = RefCell::new(FftPlanner::new());
}

/// Transforms the columns and the rows of a complex matrix, which must not be empty. The inverse
/// also divides by the number of entries. The adjoint of either runs in the other direction.
pub struct Fourier {
    pub rows: usize,
    pub columns: usize,
    pub inverse: bool,
}

struct Buffers {
    /// For each direction, the plans for a column and for a row.
    plans: [[Arc<dyn Fft<f64>>; 2]; 2],
    by_columns: Vec<Complex64>,
    by_rows: Vec<Complex64>,
    scratch: Vec<Complex64>,
}

impl Fourier {
    fn add_transform(
        &self,
        inverse: bool,
        source: &[f64],
        target: &mut [f64],
        state: &mut Buffers,
    ) {
        let Fourier { rows, columns, .. } = *self;
        let Buffers { plans, by_columns, by_rows, scratch } = state;
        let [column_plan, row_plan] = &plans[usize::from(inverse)];
        by_columns.clear();
        by_columns.extend(source.chunks_exact(2).map(|z| Complex64::new(z[0], z[1])));
        column_plan.process_with_scratch(by_columns, scratch);
        if columns > 1 {
            by_rows.clear();
            (0..rows).for_each(|i| by_rows.extend(by_columns[i..].iter().step_by(rows)));
            row_plan.process_with_scratch(by_rows, scratch);
            by_columns.clear();
            (0..columns).for_each(|j| by_columns.extend(by_rows[j..].iter().step_by(columns)));
        }
        let scale = if self.inverse { 1.0 / (rows * columns) as f64 } else { 1.0 };
        for (target, z) in target.chunks_exact_mut(2).zip(by_columns) {
            target[0] += scale * z.re;
            target[1] += scale * z.im;
        }
    }
}

impl Block for Fourier {
    fn name(&self) -> &'static str {
        "Fourier transform"
    }

    fn identity(&self) -> Option<Vec<usize>> {
        Some(vec![self.rows, self.columns, self.inverse.into()])
    }

    fn outputs(&self) -> usize {
        2 * self.rows * self.columns
    }

    fn state(&self) -> BlockState {
        let plans = PLANNER.with_borrow_mut(|planner| {
            [FftDirection::Forward, FftDirection::Inverse]
                .map(|direction| [self.rows, self.columns].map(|n| planner.plan_fft(n, direction)))
        });
        let room = plans.iter().flatten().map(|plan| plan.get_inplace_scratch_len()).max();
        let scratch = vec![Complex64::ZERO; room.unwrap_or(0)];
        Box::new(Buffers { plans, by_columns: Vec::new(), by_rows: Vec::new(), scratch })
    }

    fn forward(&self, input: &[f64], output: &mut [f64], state: &mut BlockState) {
        output.fill(0.0);
        self.add_transform(self.inverse, input, output, own_state(state));
    }

    fn reverse(
        &self,
        _: &[f64],
        _: &[f64],
        output_adjoint: &mut [f64],
        input_adjoint: &mut [f64],
        state: &mut BlockState,
    ) {
        self.add_transform(!self.inverse, output_adjoint, input_adjoint, own_state(state));
    }
}
