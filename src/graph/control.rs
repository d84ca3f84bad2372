//! Checks, predicates and guards: how control flow on parameters enters the graph.
//!
//! Inside a branch on a traced condition, [`active`] is the condition under which the code really
//! runs, and checks hold only there. Where code cannot go on without a value, [`Real::pin`] takes
//! it from the point of the trace and leaves a guard.

use std::cell::Cell;

use super::recorder::{Recorder, push, suspended, with_recorder};
use super::{Fault, FaultKind, Flag, NodeId, Op, Real, Result, sum};
use crate::ops::Primitive;

thread_local! {
    static ACTIVE: Cell<Real> = const { Cell::new(Real::ONE) };
}

/// What a trace uses guards for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Guards {
    /// Nothing: it ends where it would need one.
    Never,
    /// Values that it cannot go on without. Branches are traced both ways.
    Values,
    /// Branches too, so that it follows only those taken.
    Branches,
}

/// A trace's checks and guards so far.
pub(super) struct Control {
    pub flags: [Vec<Real>; Flag::COUNT],
    /// Per flag, a bit for each node that is already among `flags`.
    listed: [Vec<u64>; Flag::COUNT],
    /// How many of each flag's values are known to be zero at the point.
    passed: [usize; Flag::COUNT],
    /// The values at the point of the first nodes, extended as pins need them.
    values: Vec<f64>,
    guards: Guards,
}

impl Control {
    pub fn new(point: &[f64], guards: Guards) -> Control {
        Control {
            flags: Default::default(),
            listed: Default::default(),
            passed: [0; Flag::COUNT],
            values: point.to_vec(),
            guards,
        }
    }

    fn raise_if(&mut self, flag: Flag, condition: Real) {
        let Some(id) = condition.node() else { return };
        let (listed, word, bit) =
            (&mut self.listed[flag as usize], id as usize / 64, 1 << (id % 64));
        listed.resize(listed.len().max(word + 1), 0);
        if listed[word] & bit == 0 {
            listed[word] |= bit;
            self.flags[flag as usize].push(condition);
        }
    }
}

impl Flag {
    pub(super) fn of(kind: FaultKind) -> Flag {
        if kind == FaultKind::Reject { Flag::Reject } else { Flag::Fatal }
    }
}

/// The truth value under which the current code runs: known to be 1 outside traced branches.
#[inline]
pub fn active() -> Real {
    ACTIVE.get()
}

#[inline]
pub fn set_active(predicate: Real) {
    ACTIVE.set(predicate);
}

/// Whether this trace follows only the branches taken, so that conditions must be pinned.
/// Ask only about a traced condition.
pub fn branches_by_guard() -> bool {
    with_recorder(|recorder| recorder.control.guards == Guards::Branches)
}

/// Records that a fault of this kind happens where the traced truth value `failed` and the
/// [`active`] predicate both hold.
#[track_caller]
pub fn trip(kind: FaultKind, failed: Real) {
    let raised = active().and(failed);
    if raised.node().is_some() {
        with_recorder(|recorder| recorder.control.raise_if(Flag::of(kind), raised));
    }
}

/// Rejects the point unless the truth value holds: now if it is known, else when the tape runs.
#[inline]
#[track_caller]
pub fn require(holds: Real, message: impl FnOnce() -> String) -> Result<()> {
    match holds.known() {
        Some(0.0) => return Err(Fault::reject(message())),
        Some(_) => {}
        None => trip(FaultKind::Reject, holds.negated()),
    }
    Ok(())
}

/// Rejects the point unless `low <= x <= high`. The planner can often prove this form.
#[inline]
#[track_caller]
pub fn require_within(
    x: Real,
    low: impl Into<Real>,
    high: impl Into<Real>,
    message: impl FnOnce() -> String,
) -> Result<()> {
    let (low, high) = (low.into(), high.into());
    match (x.known(), low.known(), high.known()) {
        (Some(x), Some(low), Some(high)) if low <= x && x <= high => {}
        (Some(_), Some(_), Some(_)) => return Err(Fault::reject(message())),
        _ => trip(FaultKind::Reject, push(Op::Primitive(Primitive::Outside), &[x, low, high])),
    }
    Ok(())
}

impl Real {
    /// The value itself. If it is traced, the graph then holds only where it keeps that value.
    #[inline]
    pub fn pin(self) -> Result<f64> {
        match self.known() {
            Some(x) => Ok(x),
            None => self.pin_traced(),
        }
    }

    /// [`pin`](Real::pin) for a truth value.
    #[inline]
    pub fn decide(self) -> Result<bool> {
        Ok(self.pin()? != 0.0)
    }

    fn pin_traced(self) -> Result<f64> {
        if active().node().is_some() {
            return Err(Fault::new(FaultKind::Restart, "a value is needed inside a traced branch"));
        }
        if with_recorder(|recorder| recorder.control.guards == Guards::Never) {
            with_recorder(|recorder| recorder.control.raise_if(Flag::Guard, self));
            return Err(Fault::new(FaultKind::Restart, "a value is needed"));
        }
        extend_values();
        // Stan would have stopped at a failed check, and a loop need not end on the values after it.
        let failed = with_recorder(Recorder::first_failure);
        let pinned = failed.map_or(self, |(_, check)| check);
        let value = with_recorder(|recorder| recorder.value(pinned));
        let differs =
            if value.is_nan() { pinned.is_nan().negated() } else { pinned.outside(value, value) };
        with_recorder(|recorder| recorder.control.raise_if(Flag::Guard, differs));
        failed.map_or(Ok(value), |(kind, _)| Err(Fault::new(kind, "a check failed")))
    }

    /// The value that a variable has within the [`active`] branch, if it was assigned there.
    #[inline]
    pub fn in_branch(self) -> Real {
        let (Some(id), Some(_)) = (self.node(), active().node()) else { return self };
        let mut operands = Vec::new();
        let op = with_recorder(|recorder| recorder.nodes.read(id, &mut operands));
        if op == Op::Primitive(Primitive::Select) && operands[0] == active() {
            operands[1]
        } else {
            self
        }
    }
}

impl Recorder {
    fn value(&self, x: Real) -> f64 {
        x.known()
            .unwrap_or_else(|| x.node().map_or(f64::NAN, |id| self.control.values[id as usize]))
    }

    fn first_failure(&mut self) -> Option<(FaultKind, Real)> {
        for kind in [FaultKind::Reject, FaultKind::Fatal] {
            let flag = Flag::of(kind) as usize;
            let unseen = &self.control.flags[flag][self.control.passed[flag]..];
            if let Some(&check) = unseen.iter().find(|&&check| self.value(check) != 0.0) {
                return Some((kind, check));
            }
            self.control.passed[flag] = self.control.flags[flag].len();
        }
        None
    }

    /// Evaluates the nodes that have no value yet, as far as the next block, which it returns.
    fn evaluate_to_block(&mut self, x: &mut Vec<f64>) -> Option<u32> {
        let mut operands = Vec::new();
        while self.control.values.len() < self.nodes.count() {
            let op = self.nodes.read(self.control.values.len() as NodeId, &mut operands);
            x.clear();
            x.extend(operands.iter().map(|&operand| self.value(operand)));
            self.control.values.push(match op {
                Op::Add => x[0] + x[1],
                Op::Subtract => x[0] - x[1],
                Op::Multiply => x[0] * x[1],
                Op::Dot => {
                    x[1..].chunks_exact(2).fold(x[0], |total, pair| total + pair[0] * pair[1])
                }
                Op::LogSumExp => sum::known_log_sum_exp(x),
                Op::Primitive(primitive) => primitive.value(x),
                Op::Block(number) => return Some(number),
                Op::Input | Op::Output => {
                    unreachable!("inputs and outputs get their values elsewhere")
                }
            });
        }
        None
    }
}

/// Gives every node so far its value at the point of the trace.
fn extend_values() {
    let mut input = Vec::new();
    // A block may trace a function of its own, so it runs with the recorder let go.
    while let Some(block) = with_recorder(|recorder| {
        recorder.evaluate_to_block(&mut input).map(|number| recorder.nodes.block(number).clone())
    }) {
        let mut values = vec![0.0; 1 + block.outputs()];
        suspended(|| block.forward(&input, &mut values[1..], &mut block.state()));
        with_recorder(|recorder| recorder.control.values.extend(values));
    }
}
