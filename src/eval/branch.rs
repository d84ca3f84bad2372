//! Branches, loops and jumps, on known and on traced conditions.
//!
//! Code runs under a predicate, which is known to be 1 until a condition is traced. Both arms then
//! run, each under its own predicate, and their effects are selects. A jump adds the predicate to
//! those that have jumped, and sets it to zero; the place where it lands takes it back. A fault
//! under a traced predicate becomes a check.

use super::Evaluator;
use crate::graph::{self, Fault, FaultKind, Result};
use crate::ir::{Callee, Expression, ExpressionKind, Statement};
use crate::value::{Real, Value};

/// How often a `for` loop may go round after a traced `break` or `return`. A longer one is taken
/// to be an iteration that stops when it converges, which is better traced with guards.
pub(super) const MOST_MASKED_ROUNDS: usize = 10_000;

/// How often a loop looks at the size of the graph.
const ROUNDS_PER_CHECK: usize = 128;

/// The predicates under which the innermost loop and function have been left.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Jumps {
    pub broke: Real,
    pub continued: Real,
    pub returned: Real,
}

pub(super) fn restart(reason: &str) -> Fault {
    Fault::new(FaultKind::Restart, reason)
}

impl Evaluator<'_> {
    #[inline]
    pub(super) fn set_active(&mut self, predicate: Real) {
        self.active = predicate;
        graph::set_active(predicate);
    }

    #[inline]
    pub(super) fn has_jumped(&self) -> bool {
        self.active == Real::ZERO
    }

    #[inline]
    pub(super) fn in_traced_branch(&self) -> bool {
        self.active.node().is_some()
    }

    /// Ends the current path, and gives the predicate under which it or `earlier` ones ran.
    pub(super) fn jump(&mut self, earlier: Real) -> Real {
        let jumped = earlier.or(self.active);
        self.set_active(Real::ZERO);
        jumped
    }

    /// Under a traced predicate, turns a fault into a check and ends the path.
    #[cold]
    pub(super) fn catch(&mut self, fault: Fault) -> Result<()> {
        if fault.ends_trace() || !self.in_traced_branch() {
            return Err(fault);
        }
        graph::set_active(self.active);
        graph::trip(fault.kind(), Real::ONE);
        self.caught = Some(fault);
        self.set_active(Real::ZERO);
        Ok(())
    }

    #[cold]
    pub(super) fn every_path_failed(&mut self) -> Fault {
        self.caught.take().unwrap_or_else(|| Fault::fatal("the function returned no value"))
    }

    /// 1 if the integer is not zero, else 0.
    #[inline]
    pub(super) fn truth(&mut self, expression: &Expression) -> Result<Real> {
        let n = self.real(expression)?;
        if let Some(n) = n.known() {
            return Ok(Real::from(n != 0.0));
        }
        self.locate(expression);
        Ok(if gives_truth(expression) { n } else { n.equals(0.0).negated() })
    }

    /// The truth of a branch's condition: traced only if both arms are to run.
    #[inline]
    pub(super) fn condition(&mut self, expression: &Expression) -> Result<Real> {
        let truth = self.truth(expression)?;
        if truth.node().is_some() && graph::branches_by_guard() {
            return Ok(Real::from(truth.decide()?));
        }
        Ok(truth)
    }

    /// Evaluates `body` where the traced `truth` holds. It gives nothing if it fails there.
    fn under<T>(
        &mut self,
        truth: Real,
        body: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<Option<T>> {
        let entry = self.active;
        self.set_active(entry.and(truth));
        let outcome = body(self).map(Some).or_else(|fault| self.catch(fault).map(|()| None));
        self.set_active(entry);
        outcome
    }

    #[inline(never)]
    pub(super) fn and(&mut self, left: &Expression, right: &Expression) -> Result<Real> {
        let first = self.condition(left)?;
        match first.known() {
            Some(0.0) => Ok(first),
            Some(_) => self.truth(right),
            None => Ok(first.and(self.under(first, |this| this.truth(right))?.unwrap_or(first))),
        }
    }

    #[inline(never)]
    pub(super) fn or(&mut self, left: &Expression, right: &Expression) -> Result<Real> {
        let first = self.condition(left)?;
        match first.known() {
            Some(0.0) => self.truth(right),
            Some(_) => Ok(first),
            None => {
                let second = self.under(first.negated(), |this| this.truth(right))?;
                Ok(first.or(second.unwrap_or(first)))
            }
        }
    }

    /// `condition ? then : otherwise`.
    #[inline(never)]
    pub(super) fn choose(
        &mut self,
        condition: &Expression,
        then: &Expression,
        otherwise: &Expression,
    ) -> Result<Value> {
        let truth = self.condition(condition)?;
        if let Some(truth) = truth.known() {
            return self.value(if truth != 0.0 { then } else { otherwise });
        }
        let opposite = truth.negated();
        let first = self.under(truth, |this| this.value(then))?;
        let second = self.under(opposite, |this| this.value(otherwise))?;
        self.locate(condition);
        match (first, second) {
            (Some(first), Some(second)) => Value::select(truth, &first, &second),
            (first, second) => first.or(second).ok_or_else(|| self.every_path_failed()),
        }
    }

    #[inline]
    pub(super) fn branch(
        &mut self,
        condition: &Expression,
        then: &[Statement],
        otherwise: &[Statement],
    ) -> Result<()> {
        let truth = self.condition(condition)?;
        if let Some(truth) = truth.known() {
            return self.block(if truth != 0.0 { then } else { otherwise });
        }
        let (entry, jumps) = (self.active, self.jumps);
        let predicates = [entry.and(truth), entry.and(truth.negated())];
        let mut ends = predicates;
        for (arm, end) in [then, otherwise].into_iter().zip(&mut ends) {
            self.set_active(*end);
            self.block(arm)?;
            *end = self.active;
        }
        self.locate(condition);
        self.join(ends, (self.jumps == jumps).then_some(entry));
        Ok(())
    }

    /// Goes on where either path does. `entry` is their common predicate, if neither has lost
    /// anything to a jump; what they lost to faults is rejected anyway.
    #[inline]
    fn join(&mut self, [first, second]: [Real; 2], entry: Option<Real>) {
        let goes_on = first != Real::ZERO || second != Real::ZERO;
        self.set_active(entry.filter(|_| goes_on).unwrap_or_else(|| first.or(second)));
    }

    /// Runs `body` for as long as `next`, which is given the number of rounds so far, says so.
    /// After a traced `break` or `return` it may go round `masked_rounds` times more.
    #[inline]
    pub(super) fn repeat(
        &mut self,
        body: &[Statement],
        mut masked_rounds: usize,
        mut next: impl FnMut(&mut Self, usize) -> Result<bool>,
    ) -> Result<()> {
        let (entry, outer) = (self.active, self.jumps);
        self.jumps = Jumps { returned: outer.returned, ..Jumps::default() };
        for round in 0.. {
            if !next(self, round).or_else(|fault| self.catch(fault).map(|()| false))? {
                break;
            }
            if round % ROUNDS_PER_CHECK == ROUNDS_PER_CHECK - 1 {
                graph::operations()?;
            }
            if self.active != entry {
                masked_rounds = masked_rounds
                    .checked_sub(1)
                    .ok_or_else(|| restart("the length of a loop is traced"))?;
            }
            let (start, jumps) = (self.active, self.jumps);
            self.block(body)?;
            if self.active != start {
                let continued = std::mem::take(&mut self.jumps.continued);
                self.join([self.active, continued], (self.jumps == jumps).then_some(start));
                if self.has_jumped() {
                    break;
                }
            }
        }
        let Jumps { broke, returned, .. } = self.jumps;
        self.join([self.active, broke], (returned == outer.returned).then_some(entry));
        self.jumps = Jumps { returned, ..outer };
        Ok(())
    }

    pub(super) fn return_from_function(&mut self, value: Option<&Expression>) -> Result<()> {
        if let Some(expression) = value {
            let mut value = self.value(expression)?;
            if let Some(earlier) = &self.result {
                self.locate(expression);
                value = Value::select(self.active, &value, earlier)?;
            }
            self.result = Some(value);
        }
        self.jumps.returned = self.jump(self.jumps.returned);
        Ok(())
    }
}

/// Whether the expression's value is always 0 or 1.
fn gives_truth(expression: &Expression) -> bool {
    match &expression.kind {
        ExpressionKind::And(..) | ExpressionKind::Or(..) => true,
        ExpressionKind::Call(call) => {
            matches!(call.callee, Callee::Library(row) if row.operator.is_some_and(|o| o.gives_truth()))
        }
        _ => false,
    }
}
