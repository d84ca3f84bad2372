//! The derivative of a block, as another block, so that [`gradient`](super::gradient) can record it.

use std::sync::Arc;

use crate::ops::{Block, BlockState, own_state};

/// A block's reverse pass as a block: from its input and output adjoints to its input adjoints.
pub(super) struct Pullback {
    pub block: Arc<dyn Block>,
    pub inputs: usize,
}

struct PullbackState {
    inner: BlockState,
    output: Vec<f64>,
    seeds: Vec<f64>,
}

impl Block for Pullback {
    fn name(&self) -> &'static str {
        "pullback"
    }

    fn outputs(&self) -> usize {
        self.inputs
    }

    fn state(&self) -> BlockState {
        let zeros = vec![0.0; self.block.outputs()];
        Box::new(PullbackState { inner: self.block.state(), output: zeros.clone(), seeds: zeros })
    }

    fn forward(&self, input: &[f64], adjoint: &mut [f64], state: &mut BlockState) {
        let PullbackState { inner, output, seeds } = own_state(state);
        let (x, given_seeds) = input.split_at(self.inputs);
        seeds.copy_from_slice(given_seeds);
        adjoint.fill(0.0);
        self.block.forward(x, output, inner);
        if seeds.iter().any(|&seed| seed != 0.0) {
            self.block.reverse(x, output, seeds, adjoint, inner);
        }
    }

    /// With `g = J(x)' s`, the adjoints of `x` and `s` are the slopes of `g` and of the block's
    /// output along the adjoint of `g`. A five-point difference gives both.
    fn reverse(
        &self,
        input: &[f64],
        _: &[f64],
        direction: &mut [f64],
        adjoint: &mut [f64],
        state: &mut BlockState,
    ) {
        let largest = |x: &[f64]| x.iter().fold(0.0, |largest: f64, x| largest.max(x.abs()));
        let step = 2e-4 * largest(&input[..self.inputs]).clamp(1e-2, 1.0) / largest(direction);
        let (mut moved, mut pulled_back) = (input.to_vec(), vec![0.0; self.inputs]);
        for (steps, weight) in [(-2.0, 1.0), (-1.0, -8.0), (1.0, 8.0), (2.0, -1.0)] {
            for ((moved, x), direction) in moved.iter_mut().zip(input).zip(&*direction) {
                *moved = x + steps * step * direction;
            }
            self.forward(&moved, &mut pulled_back, state);
            let PullbackState { output, .. } = own_state(state);
            for (adjoint, value) in adjoint.iter_mut().zip(pulled_back.iter().chain(&*output)) {
                *adjoint += weight * value / (12.0 * step);
            }
        }
    }
}
