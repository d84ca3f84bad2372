//! The tape's instructions.
//!
//! They work on three flat arrays: a chain's values, its adjoints (slot for slot), and the
//! stage's constants. The reverse pass is a list of instructions like the forward one.

use std::sync::Arc;

use smallvec::SmallVec;

use crate::ops::{Binary, Block, Primitive, Unary};

/// An index into one of the three arrays.
pub type Slot = u32;

/// Vector instructions run over whole SIMD vectors, so their results are padded to a multiple of
/// this. The padding holds arbitrary numbers that never reach a result.
pub const PADDING: u32 = 8;

pub fn padded(len: u32) -> u32 {
    len.next_multiple_of(PADDING)
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Space {
    Values,
    Adjoints,
    Constants,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Address {
    pub space: Space,
    pub slot: Slot,
}

/// What each row of a vector instruction reads: consecutive slots, or all the same one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Operand {
    pub slot: Slot,
    /// Whether each row has a slot of its own, from `slot` on.
    pub each: bool,
}

#[derive(Clone)]
pub enum Instruction {
    /// The scalar tape.
    Steps(Vec<Step>),
    /// Steps or terms, compiled. It is in no planned stage: see [`Workspace`](super::Workspace).
    Native(super::kernels::native::Function),
    /// Copies constants among the values.
    Load {
        out: Slot,
        len: u32,
        constants: Slot,
    },
    /// `out[i] = values[sources[i]]`.
    Gather {
        out: Slot,
        sources: Arc<[Slot]>,
    },
    /// A gather whose sources lie in long runs. It may write a vector's width past its end.
    Copy {
        out: Slot,
        runs: Arc<[Run]>,
    },
    /// A primitive on each row. The partials in operand `k` go to `partials + k * padded(len)`.
    Map {
        primitive: Primitive,
        out: Slot,
        len: u32,
        operands: SmallVec<[Operand; 3]>,
        partials: Slot,
        /// A bit for each operand whose partials the reverse pass reads.
        wanted: u8,
    },
    /// `out = shift + sum of columns`, row by row. The shift is among the constants.
    Combine {
        out: Slot,
        len: u32,
        shift: Operand,
        columns: Arc<[Column]>,
    },
    /// `log_sum_exp` across the operands, row by row, with partials as for `Map`.
    LogSumExp {
        out: Slot,
        len: u32,
        operands: Vec<Operand>,
        partials: Slot,
    },
    /// `log_sum_exp` of `len` consecutive values.
    LogSumExpAlong {
        out: Slot,
        len: u32,
        input: Slot,
        partials: Slot,
    },
    /// A linear recurrence: `out[0] = inputs[0]`, and `out[i] = inputs[i] + rates[i - 1] * out[i - 1]`.
    Scan {
        out: Slot,
        len: u32,
        inputs: Operand,
        rates: Operand,
    },
    /// `values[to] += weight * values[a] * values[b]` for each term.
    Terms(Vec<Term>),
    Product(Product),
    Block(BlockCall),

    /// `adjoints[to] += weight * adjoints[a] * values[b]` for each term whose adjoint is not zero.
    ReverseTerms(Vec<Term>),
    ReverseGather {
        out: Slot,
        sources: Arc<[Slot]>,
    },
    ReverseCopy {
        out: Slot,
        runs: Arc<[Run]>,
    },
    /// The reverse of many columns with no second factor: those with an operand for each row, and
    /// those with one for all.
    ReverseColumns {
        out: Slot,
        len: u32,
        spread: Box<[Column]>,
        summed: Box<[Column]>,
    },
    /// Passes the adjoint of each row of a scan back to the row before.
    ReverseScan {
        out: Slot,
        len: u32,
        rates: Operand,
    },
    ReverseBlock(BlockCall),
}

/// A scalar operation. The `Add` forms go on with the result of the step before.
#[derive(Clone, Copy, Debug)]
pub enum Step {
    Constant { out: Slot, value: f64 },
    Affine { out: Slot, a: Slot, weight: f64, shift: f64 },
    Pair { out: Slot, a: Slot, b: Slot, weights: [f64; 2] },
    Product { out: Slot, a: Slot, b: Slot, weight: f64, shift: f64 },
    AddTerm { out: Slot, a: Slot, weight: f64 },
    AddProduct { out: Slot, a: Slot, b: Slot, weight: f64 },
    Unary { op: Unary, out: Slot, a: Slot, partial: Slot },
    Binary { op: Binary, out: Slot, a: Slot, b: Slot, partials: Slot },
    Select { out: Slot, operands: [Slot; 3], partials: Slot },
    Outside { out: Slot, operands: [Slot; 3] },
}

/// A stretch of a gather: consecutive slots, or one slot repeated.
#[derive(Clone, Copy, Debug)]
pub struct Run {
    pub source: Operand,
    pub len: u32,
}

/// `weight * a * b`, with the weight among the constants.
#[derive(Clone, Copy, Debug)]
pub struct Column {
    pub weight: Operand,
    pub a: Operand,
    pub b: Option<Operand>,
}

/// Where there is no second factor, `b` is the slot that holds 1.
#[derive(Clone, Copy, Debug)]
pub struct Term {
    pub to: Slot,
    pub a: Slot,
    pub b: Slot,
    pub weight: f64,
}

/// The product of some scalars and up to three vectors, on exactly `len` rows. Dot products and
/// nearly the whole reverse pass are made of these.
#[derive(Clone, Debug)]
pub struct Product {
    pub to: Address,
    pub mode: Mode,
    pub len: u32,
    pub factors: Factors,
    /// Whether a zero scalar, or a zero in the first vector, gives zero even against NaN.
    pub masked: bool,
}

#[derive(Clone, Debug)]
pub struct Factors {
    pub weight: f64,
    pub scalars: SmallVec<[Address; 3]>,
    pub vectors: SmallVec<[Address; 3]>,
}

/// What a [`Product`] does to its destination.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    /// Overwrites the rows, and their padding.
    Assign,
    Add,
    /// Adds the sum of the rows to one slot.
    Total,
}

#[derive(Clone)]
pub struct BlockCall {
    pub block: Arc<dyn Block>,
    pub input: Slot,
    pub inputs: u32,
    pub out: Slot,
    pub outputs: u32,
    /// Which of the chain's block states is this call's.
    pub state: usize,
}

impl Step {
    pub fn out(self) -> Slot {
        use Step::*;
        let (Constant { out, .. }
        | Affine { out, .. }
        | Pair { out, .. }
        | Product { out, .. }
        | AddTerm { out, .. }
        | AddProduct { out, .. }
        | Unary { out, .. }
        | Binary { out, .. }
        | Select { out, .. }
        | Outside { out, .. }) = self;
        out
    }
}

impl Space {
    pub fn at(self, slot: Slot) -> Address {
        Address { space: self, slot }
    }
}

impl Factors {
    pub fn new(weight: f64) -> Factors {
        Factors { weight, scalars: SmallVec::new(), vectors: SmallVec::new() }
    }

    pub fn times(mut self, space: Space, operand: Operand) -> Factors {
        (if operand.each { &mut self.vectors } else { &mut self.scalars })
            .push(space.at(operand.slot));
        self
    }
}

impl Operand {
    pub fn each(slot: Slot) -> Operand {
        Operand { slot, each: true }
    }

    pub fn same(slot: Slot) -> Operand {
        Operand { slot, each: false }
    }

    /// The slot that row `row` reads.
    pub fn at(self, row: u32) -> Slot {
        self.slot + if self.each { row } else { 0 }
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn scalar_instructions_stay_small() {
        assert_eq!(size_of::<super::Step>(), 32);
        assert_eq!(size_of::<super::Term>(), 24);
    }
}
