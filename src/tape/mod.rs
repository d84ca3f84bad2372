//! Forward and reverse execution: a point goes in; the target, outputs and gradient come out.
//!
//! A [`Tape`] is immutable and shared by chains. Each chain runs it in a [`Workspace`] of its own,
//! which allocates nothing after it is made.

mod extent;
mod instruction;
mod kernels;
mod print;
mod workspace;

use std::ops::Range;

use extent::Extent;
pub use instruction::*;
pub use workspace::{Outcome, Workspace};

/// How many flags a tape can raise.
pub const FLAGS: usize = 3;

/// A part of the tape that is planned as a whole.
#[derive(Default)]
pub struct Stage {
    /// Puts constants among the values.
    pub setup: Vec<Instruction>,
    pub forward: Vec<Instruction>,
    /// The adjoints that must be zero before anything adds to them.
    pub zeroed: Vec<Range<Slot>>,
    pub reverse: Vec<Instruction>,
    pub constants: Vec<f64>,
    /// This stage's share of the target.
    pub target: Option<Slot>,
    /// Values that raise each flag by being other than zero.
    pub flags: [Option<Slot>; FLAGS],
}

/// The inputs fill the first slots, and the slot after them holds 1.
pub struct Tape {
    inputs: usize,
    /// Run forward first and in reverse last; their values last for the whole gradient.
    shared: Vec<Stage>,
    /// Each runs forward and straight back, while its values are in cache, and all use the same
    /// slots. They read the shared stages, and give only their shares of the target and flags.
    tiles: Vec<Stage>,
    outputs: Vec<Slot>,
    extent: Extent,
}

impl Tape {
    pub fn new(
        inputs: usize,
        mut shared: Vec<Stage>,
        mut tiles: Vec<Stage>,
        outputs: Vec<Slot>,
    ) -> Tape {
        let mut extent = Extent { slots: inputs + 1, ..Extent::default() };
        for stage in shared.iter_mut().chain(&mut tiles) {
            extent.constants = 0;
            stage
                .setup
                .iter()
                .chain(&stage.forward)
                .chain(&stage.reverse)
                .for_each(|instruction| extent.cover(instruction));
            stage.zeroed.iter().for_each(|range| extent.reach(Space::Adjoints, range.end, 0));
            stage.constants.resize(extent.constants + Extent::SLACK, 0.0);
            stage.constants.shrink_to_fit();
        }
        Tape { inputs, shared, tiles, outputs, extent }
    }

    pub fn inputs(&self) -> usize {
        self.inputs
    }

    pub fn outputs(&self) -> usize {
        self.outputs.len()
    }

    /// The shared stages, then the tiles.
    pub fn stages(&self) -> impl Iterator<Item = &Stage> {
        self.shared.iter().chain(&self.tiles)
    }
}
