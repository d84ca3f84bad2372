//! Forward and reverse execution: a point goes in; the target, outputs and gradient come out.
//!
//! A [`Tape`] is immutable and shared by chains. Each chain runs it in a [`Workspace`] of its own,
//! which allocates nothing after it is made.

mod buffers;
pub mod costs;
mod extent;
mod instruction;
mod kernels;
mod print;
mod prune;
mod timing;
mod work;
mod workspace;

use std::ops::Range;
use std::sync::OnceLock;

use extent::Extent;
pub use instruction::*;
use kernels::native::Code;
pub use timing::Times;
pub use workspace::{Outcome, Workspace};

/// How many flags a tape can raise: reject the point, end the run, and trace again, in that order.
pub const FLAGS: usize = 3;

/// What the time spent on a value is charged to. Zero is nothing in particular.
pub type Tag = u64;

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
    /// The tag of the slots from each of these on.
    pub tags: Vec<(Slot, Tag)>,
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
    /// The slots before the tiles' own.
    shared_slots: usize,
    /// The tiles are summed in this many groups, which threads may take. It is the same for any
    /// number of threads, and so then are the results.
    groups: usize,
    /// The shared stages with their scalar parts compiled, once a chain has run them often.
    code: OnceLock<Option<Code>>,
}

/// The most groups of tiles.
const MOST_GROUPS: usize = 16;
/// Each group copies the shared slots, so its tiles must be this many times as large.
const WORK_PER_SHARED_SLOT: usize = 16;

impl Tape {
    pub fn new(
        inputs: usize,
        mut shared: Vec<Stage>,
        mut tiles: Vec<Stage>,
        outputs: Vec<Slot>,
    ) -> Tape {
        let mut extent = Extent { slots: inputs + 1, ..Extent::default() };
        shared.iter_mut().for_each(|stage| stage.fit(&mut extent));
        let shared_slots = extent.slots;
        tiles.iter_mut().for_each(|stage| stage.fit(&mut extent));
        let work = tiles
            .iter()
            .map(|tile| tile.constants.len() + extent.slots - shared_slots)
            .sum::<usize>();
        let groups =
            (work / (WORK_PER_SHARED_SLOT * shared_slots)).min(tiles.len()).clamp(1, MOST_GROUPS);
        Tape { inputs, shared, tiles, outputs, extent, shared_slots, groups, code: OnceLock::new() }
    }

    pub fn inputs(&self) -> usize {
        self.inputs
    }

    pub fn outputs(&self) -> &[Slot] {
        &self.outputs
    }

    /// The shared stages, then the tiles.
    pub fn stages(&self) -> impl Iterator<Item = &Stage> {
        self.shared.iter().chain(&self.tiles)
    }
}

impl Stage {
    /// Widens the extent to this stage, and pads its constants to what its instructions read.
    fn fit(&mut self, extent: &mut Extent) {
        extent.constants = 0;
        self.setup
            .iter()
            .chain(&self.forward)
            .chain(&self.reverse)
            .for_each(|instruction| extent.cover(instruction));
        self.zeroed.iter().for_each(|range| extent.reach(Space::Adjoints, range.end, 0));
        self.constants.resize(extent.constants + Extent::SLACK, 0.0);
        self.constants.shrink_to_fit();
    }
}
