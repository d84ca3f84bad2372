//! Roughly what instructions cost. The unit is a multiply-add of a matrix product: about a tenth of
//! a nanosecond.
//!
//! The two tables are tuned apart, and a change to either changes a seed's draws: the first steers
//! warmup's choice of a metric, and the second the order of a tape's sums.

/// An instruction by itself, for adding up the [`work`](crate::tape::Tape::work) of a whole tape.
pub(super) mod one_pass {
    pub const INSTRUCTION: usize = 70;
    pub const SCALAR: usize = 5;
    pub const SCALAR_FUNCTION: usize = 100;
    pub const ROW: usize = 2;
    pub const GATHERED_ROW: usize = 6;
    pub const FUNCTION_ROW: usize = 25;
    pub const SPECIAL_ROW: usize = 1000;
}

/// An instruction with its reverse, for the planner's choice between vectors and scalar steps.
pub mod both_passes {
    pub const INSTRUCTION: usize = 70;
    pub const COLUMN: usize = 35;
    pub const VECTOR_ROW: usize = 3;
    pub const GATHERED_ROW: usize = 9;
    pub const SCALAR_TERM: usize = 22;
    /// A scalar term as machine code.
    pub const COMPILED_TERM: usize = 8;
    /// A term that only some rows of a batch have.
    pub const LOOSE_TERM: usize = 16;
    pub const SCALAR_FUNCTION: usize = 120;
}
