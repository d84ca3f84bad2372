//! The graph: what a program computes from its parameters, with the data folded in.
//!
//! Arithmetic on a [`Real`] computes when its operands are known, and otherwise records an
//! interned node on this thread's recorder. [`record`] runs a closure that way and returns the
//! [`Graph`]. Nodes are kept as rows of templates, a few bytes each.
//!
//! A node's [`Site`] includes the line of Rust that made it, which is why so much here, and in the
//! library's small helpers, is `#[track_caller]`: two uses of one helper must be two sites.

mod control;
mod derivative;
mod fault;
mod intern;
mod origin;
mod print;
mod pullback;
mod real;
mod recorder;
mod store;
mod sum;

pub use control::{active, branches_by_guard, require, require_within, set_active, trip};
pub use derivative::gradient;
pub use fault::{Fault, FaultKind, Result};
pub(crate) use intern::Interner;
pub use origin::Origin;
pub use real::Real;
pub use recorder::{
    Site, apply_block, differentiable, is_differentiable, note_print, operations, record,
    record_unguarded, set_site, site, suspended,
};
pub use store::{NodeId, Op, Store};
pub use sum::{Sum, dot, log_sum_exp, sum};

/// Why the results of a tape do not stand at some point.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flag {
    /// Stan rejects the point.
    Reject,
    /// The run must end, unless a rejection comes first.
    Fatal,
    /// The program takes another path here than the one that was traced.
    Guard,
}

impl Flag {
    pub const COUNT: usize = 3;
    pub const ALL: [Flag; Flag::COUNT] = [Flag::Reject, Flag::Fatal, Flag::Guard];
}

/// What a traced function gives back.
#[derive(Clone, Debug, Default)]
pub struct Results {
    /// The scalar whose gradient is wanted.
    pub target: Real,
    /// Values that are wanted for themselves.
    pub outputs: Vec<Real>,
}

/// One trace of a function.
pub struct Graph {
    pub nodes: Store,
    pub results: Results,
    /// For each [`Flag`], the values that raise it by being other than zero.
    pub flags: [Vec<Real>; Flag::COUNT],
    /// Whether the function prints, which a tape cannot do.
    pub prints: bool,
}
