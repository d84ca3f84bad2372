//! The memory that a tape runs in, and the passes over one stage.

use fearless_simd::Level;

use super::kernels::{Memory, execute};
use super::{Extent, Instruction, Outcome, Stage, Tape};
use crate::ops::BlockState;

/// Numbers that start on a cache line.
pub(super) struct Aligned {
    numbers: Vec<f64>,
    start: usize,
}

impl Aligned {
    fn zeros(len: usize) -> Aligned {
        let numbers = vec![0.0; len + 7];
        Aligned { start: numbers.as_ptr().addr().wrapping_neg() % 64 / 8, numbers }
    }

    #[inline]
    pub fn slots(&mut self) -> &mut [f64] {
        &mut self.numbers[self.start..]
    }
}

/// The numbers that the last cache may be expected to hold: 16 MB.
const CACHED: usize = 1 << 21;

/// They must only be given stages of the tape that they were made for.
pub(super) struct Buffers {
    level: Level,
    outgrows_cache: bool,
    pub values: Aligned,
    pub adjoints: Aligned,
    pub states: Vec<BlockState>,
}

impl Buffers {
    pub fn new(tape: &Tape, level: Level) -> Buffers {
        let len = tape.extent.slots + Extent::SLACK;
        let states = (0..tape.extent.block_states).map(|_| Box::new(()) as BlockState).collect();
        let outgrows_cache =
            tape.tiles.iter().map(|tile| tile.constants.len()).sum::<usize>() > CACHED;
        Buffers {
            level,
            outgrows_cache,
            values: Aligned::zeros(len),
            adjoints: Aligned::zeros(len),
            states,
        }
    }

    /// `instructions` are a pass of `stage`, or that pass compiled.
    #[inline(always)]
    pub fn run(&mut self, stage: &Stage, instructions: &[Instruction]) {
        self.run_before(stage, instructions, &[]);
    }

    /// The same, fetching `upcoming` into the cache meanwhile.
    #[inline(always)]
    #[allow(unsafe_code)]
    fn run_before(&mut self, stage: &Stage, instructions: &[Instruction], upcoming: &[f64]) {
        let constants = stage.constants.as_ptr().cast_mut();
        let memory = Memory([
            self.values.slots().as_mut_ptr(),
            self.adjoints.slots().as_mut_ptr(),
            constants,
        ]);
        // SAFETY: the buffers and the constants were sized from the extent of these very
        // instructions, none of which writes to the constants.
        unsafe { execute(self.level, instructions, memory, &mut self.states, upcoming) }
    }

    /// Adds a stage's target and flags, after its forward pass, to the outcome.
    #[inline(always)]
    pub fn collect(&mut self, stage: &Stage, outcome: &mut Outcome) {
        let values = self.values.slots();
        outcome.target += stage.target.map_or(0.0, |slot| values[slot as usize]);
        for (raised, slot) in outcome.flags.iter_mut().zip(&stage.flags) {
            *raised |= slot.is_some_and(|slot| values[slot as usize] != 0.0);
        }
    }

    /// Readies the adjoints for a stage's reverse pass.
    #[inline(always)]
    pub fn seed(&mut self, stage: &Stage) {
        let adjoints = self.adjoints.slots();
        for range in &stage.zeroed {
            adjoints[range.start as usize..range.end as usize].fill(0.0);
        }
        if let Some(slot) = stage.target {
            adjoints[slot as usize] += 1.0;
        }
    }

    pub fn run_tiles(&mut self, tiles: &[Stage], reverse: bool, outcome: &mut Outcome) {
        for (number, tile) in tiles.iter().enumerate() {
            let next = tiles.get(number + 1).filter(|_| self.outgrows_cache);
            self.run(tile, &tile.setup);
            self.run_before(tile, &tile.forward, next.map_or(&[], |next| &next.constants));
            self.collect(tile, outcome);
            if reverse {
                self.seed(tile);
                self.run(tile, &tile.reverse);
            }
        }
    }
}
