//! The reads and stores of each variable of a frame, in order.
//!
//! Time is position in the source, so what happens inside a loop is found by binary search.

use std::ops::Range;

use super::same_text;
use crate::ir::{Declaration, Expression, Program, Slot};
use crate::syntax::Span;

pub struct Accesses<'a> {
    pub program: &'a Program,
    /// By slot.
    pub variables: Vec<History<'a>>,
    /// The first is the whole frame.
    pub scopes: Vec<Scope<'a>>,
    /// The slot of every read, in order. A range of it stands for what an expression reads.
    pub slots_read: Vec<Slot>,
    /// The position of each `break`, `continue` and `return`.
    pub(super) jumps: Vec<u32>,
}

/// What happens to one variable.
#[derive(Default)]
pub struct History<'a> {
    pub name: &'a str,
    /// Absent for data, parameters, arguments and the variables of loops.
    pub declaration: Option<&'a Declaration>,
    /// How many loops are around the declaration.
    pub(super) loop_depth: usize,
    /// The scope of the loop whose variable it is.
    pub counts: Option<usize>,
    /// Whether it is written out with each draw.
    pub is_output: bool,
    /// The reads that only update it, as in `x += 1` and `x = x + 1`.
    pub updates: Vec<Read>,
    /// The other reads of its values.
    pub reads: Vec<Read>,
    pub stores: Vec<Store<'a>>,
}

#[derive(Clone, Copy)]
pub struct Read {
    /// The variable with its indexes.
    pub span: Span,
    pub scope: usize,
    pub is_scalar: bool,
}

/// An assignment, or an initial value.
pub struct Store<'a> {
    /// The variable with its indexes.
    pub place: Span,
    pub value: &'a Expression,
    pub scope: usize,
    /// The outermost loop that is around the store but not around the declaration.
    pub outer_loop: Option<Span>,
    /// Whether the value is computed from the one that it replaces.
    pub is_update: bool,
    /// Whether the value is a tuple, of which it gets a part.
    pub is_unpacked: bool,
    /// Ranges of [`Accesses::slots_read`].
    pub index_reads: Range<usize>,
    pub value_reads: Range<usize>,
}

impl Store<'_> {
    /// When it takes effect: after the reads of its value.
    pub fn time(&self) -> u32 {
        self.value.span.end - 1
    }
}

/// Code that may run more or less often than the code around it.
pub struct Scope<'a> {
    pub kind: ScopeKind<'a>,
    pub span: Span,
    pub parent: usize,
}

pub enum ScopeKind<'a> {
    Frame,
    For {
        head: Span,
        /// A range of [`Accesses::slots_read`].
        head_reads: Range<usize>,
        /// `N`, if the loop is over `1:N`.
        length: Option<Span>,
    },
    While,
    /// One side of an `if`, and the other if there is one.
    Arm {
        condition: &'a Expression,
        other: Option<Span>,
    },
    /// An operand of `?:`, `&&` or `||` that may be skipped.
    Operand,
}

pub fn contains(span: Span, time: u32) -> bool {
    (span.start..span.end).contains(&time)
}

/// Those of `items`, which are in order of time, that are inside `span`.
fn within<T>(items: &[T], span: Span, time: impl Fn(&T) -> u32) -> &[T] {
    let rest = &items[items.partition_point(|item| time(item) < span.start)..];
    &rest[..rest.partition_point(|item| time(item) < span.end)]
}

impl<'a> History<'a> {
    pub fn reads_in(&self, span: Span) -> &[Read] {
        within(&self.reads, span, |read| read.span.start)
    }

    pub fn updates_in(&self, span: Span) -> &[Read] {
        within(&self.updates, span, |read| read.span.start)
    }

    pub fn stores_in(&self, span: Span) -> &[Store<'a>] {
        within(&self.stores, span, Store::time)
    }
}

impl<'a> Accesses<'a> {
    pub fn has_jump_in(&self, span: Span) -> bool {
        !within(&self.jumps, span, |&time| time).is_empty()
    }

    pub fn same_text(&self, first: Span, second: Span) -> bool {
        same_text(self.program.sources.text(first), self.program.sources.text(second))
    }
}
