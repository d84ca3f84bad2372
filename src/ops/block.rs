//! Primitives with many inputs and outputs: dense algebra and solvers.

use std::any::Any;

/// A function from one flat array to another, recorded as a single node with its own adjoint.
///
/// Operands that are wholly known belong inside the block, not among its inputs.
pub trait Block: Send + Sync {
    /// What `explain` calls it.
    fn name(&self) -> &'static str;

    /// Blocks with one name and one identity compute the same function, so that equal inputs give
    /// one node. `None` is never merged.
    fn identity(&self) -> Option<Vec<usize>> {
        None
    }

    fn outputs(&self) -> usize;

    /// Roughly the multiply-adds of both passes. The default suits a factorisation.
    fn work(&self, inputs: usize) -> f64 {
        let size = inputs.max(self.outputs()) as f64;
        2000.0 + size * (100.0 + 5.0 * size.sqrt())
    }

    /// The buffers that one chain keeps for this block, so that a gradient allocates nothing.
    fn state(&self) -> BlockState {
        Box::new(())
    }

    /// Writes every output. The input may hold anything, NaN included, when the block lies in a
    /// branch that is not taken: report a failure through an output, and never panic or hang.
    fn forward(&self, input: &[f64], output: &mut [f64], state: &mut BlockState);

    /// Adds to `input_adjoint`, after `forward` on the same input and state.
    /// It may overwrite `output_adjoint`.
    fn reverse(
        &self,
        input: &[f64],
        output: &[f64],
        output_adjoint: &mut [f64],
        input_adjoint: &mut [f64],
        state: &mut BlockState,
    );
}

pub type BlockState = Box<dyn Any + Send>;

/// What a block's own [`state`](Block::state) made, as the type that it has.
pub fn own_state<T: 'static>(state: &mut BlockState) -> &mut T {
    state.downcast_mut().expect("a block is given the state that it made")
}
