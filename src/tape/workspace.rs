//! One chain's buffers for a tape, and the order in which the stages run.

use std::sync::Arc;

use fearless_simd::Level;

use super::kernels::{Memory, execute};
use super::{Extent, FLAGS, Instruction, Stage, Tape};
use crate::ops::BlockState;

/// What a run gives besides its outputs or gradient.
#[derive(Clone, Copy, Debug, Default)]
pub struct Outcome {
    pub target: f64,
    pub flags: [bool; FLAGS],
}

pub struct Workspace {
    tape: Arc<Tape>,
    buffers: Buffers,
}

struct Buffers {
    level: Level,
    values: Aligned,
    adjoints: Aligned,
    states: Vec<BlockState>,
}

/// Numbers that start on a cache line.
struct Aligned {
    numbers: Vec<f64>,
    start: usize,
}

impl Aligned {
    fn zeros(len: usize) -> Aligned {
        let numbers = vec![0.0; len + 7];
        Aligned { start: numbers.as_ptr().addr().wrapping_neg() % 64 / 8, numbers }
    }

    #[inline]
    fn slots(&mut self) -> &mut [f64] {
        &mut self.numbers[self.start..]
    }
}

impl Workspace {
    /// A workspace that uses the best instruction set of this machine.
    pub fn new(tape: Arc<Tape>) -> Workspace {
        Workspace::with_level(tape, Level::new())
    }

    pub fn with_level(tape: Arc<Tape>, level: Level) -> Workspace {
        let mut states: Vec<BlockState> =
            (0..tape.extent.block_states).map(|_| Box::new(()) as BlockState).collect();
        for instruction in tape.stages().flat_map(|stage| &stage.forward) {
            if let Instruction::Block(call) = instruction {
                states[call.state] = call.block.state();
            }
        }
        let len = tape.extent.slots + Extent::SLACK;
        let mut buffers =
            Buffers { level, values: Aligned::zeros(len), adjoints: Aligned::zeros(len), states };
        buffers.values.slots()[tape.inputs] = 1.0;
        tape.shared.iter().for_each(|stage| buffers.run(stage, &stage.setup));
        Workspace { tape, buffers }
    }

    pub fn tape(&self) -> &Arc<Tape> {
        &self.tape
    }

    /// Runs forward only.
    #[inline]
    pub fn evaluate(&mut self, point: &[f64], outputs: &mut [f64]) -> Outcome {
        let Workspace { tape, buffers } = self;
        let mut outcome = buffers.forward_shared(tape, point);
        for tile in &tape.tiles {
            buffers.run(tile, &tile.setup);
            buffers.forward(tile, &mut outcome);
        }
        let values = buffers.values.slots();
        outputs
            .iter_mut()
            .zip(&tape.outputs)
            .for_each(|(output, &slot)| *output = values[slot as usize]);
        outcome
    }

    #[inline]
    pub fn gradient(&mut self, point: &[f64], gradient: &mut [f64]) -> Outcome {
        let Workspace { tape, buffers } = self;
        let mut outcome = buffers.forward_shared(tape, point);
        tape.shared.iter().for_each(|stage| buffers.clear_adjoints(stage));
        for tile in &tape.tiles {
            buffers.run(tile, &tile.setup);
            buffers.forward(tile, &mut outcome);
            buffers.clear_adjoints(tile);
            buffers.run(tile, &tile.reverse);
        }
        tape.shared.iter().rev().for_each(|stage| buffers.run(stage, &stage.reverse));
        gradient.copy_from_slice(&buffers.adjoints.slots()[..tape.inputs]);
        outcome
    }
}

impl Buffers {
    /// Runs instructions of a stage of the tape that these buffers were made for.
    #[inline]
    #[allow(unsafe_code)]
    fn run(&mut self, stage: &Stage, instructions: &[Instruction]) {
        let constants = stage.constants.as_ptr().cast_mut();
        let memory = Memory([
            self.values.slots().as_mut_ptr(),
            self.adjoints.slots().as_mut_ptr(),
            constants,
        ]);
        // SAFETY: `Tape::new` sized the constants, and `with_level` the buffers, from the extent of
        // these very instructions. None of them writes to the constants.
        unsafe { execute(self.level, instructions, memory, &mut self.states) }
    }

    #[inline]
    fn forward_shared(&mut self, tape: &Tape, point: &[f64]) -> Outcome {
        self.values.slots()[..tape.inputs].copy_from_slice(point);
        let mut outcome = Outcome::default();
        tape.shared.iter().for_each(|stage| self.forward(stage, &mut outcome));
        outcome
    }

    #[inline]
    fn forward(&mut self, stage: &Stage, outcome: &mut Outcome) {
        self.run(stage, &stage.forward);
        let values = self.values.slots();
        outcome.target += stage.target.map_or(0.0, |slot| values[slot as usize]);
        for (raised, slot) in outcome.flags.iter_mut().zip(stage.flags) {
            *raised |= slot.is_some_and(|slot| values[slot as usize] != 0.0);
        }
    }

    #[inline]
    fn clear_adjoints(&mut self, stage: &Stage) {
        let adjoints = self.adjoints.slots();
        stage
            .zeroed
            .iter()
            .for_each(|range| adjoints[range.start as usize..range.end as usize].fill(0.0));
        if let Some(slot) = stage.target {
            adjoints[slot as usize] += 1.0;
        }
    }
}
