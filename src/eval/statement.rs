//! Statements, other than assignments and those that add to the target.

use std::fmt::Write as _;

use super::Evaluator;
use super::branch::MOST_MASKED_ROUNDS;
use super::expression::plain_scalar;
use super::shape::unset;
use crate::graph::{self, Fault, FaultKind, Origin, Result};
use crate::ir::{Declaration, Expression, Printable, Slot, Statement, StatementKind};
use crate::syntax::printable;
use crate::value::{Form, Real, Scalar, Value, claim_elements};

/// How many operations on parameters a `while` loop may make before it is taken to be endless.
const MOST_WHILE_OPERATIONS: usize = 25_000_000;

/// The most that a printed number takes.
const BYTES_PER_NUMBER: usize = 16;

impl Evaluator<'_> {
    /// Runs statements until they end or jump.
    pub(super) fn block(&mut self, statements: &[Statement]) -> Result<()> {
        let outer = Origin::current();
        for statement in statements {
            outer.at(statement.span.start).make_current();
            if let Err(fault) = self.statement(statement) {
                self.catch(fault.at(statement.span))?;
            }
            if self.has_jumped() {
                break;
            }
        }
        outer.make_current();
        Ok(())
    }

    #[inline(always)]
    fn statement(&mut self, statement: &Statement) -> Result<()> {
        match &statement.kind {
            StatementKind::Declare(declaration) => self.declare(declaration),
            StatementKind::Assign { target, value } => self.assign(target, value),
            StatementKind::Compound { place, operator, value } => {
                self.compound(place, operator, value)
            }
            StatementKind::IncrementTarget(amount) => self.increment(amount, true),
            StatementKind::IncrementJacobian(amount) => {
                self.increment(amount, self.settings.jacobian)
            }
            StatementKind::Tilde { density, truncation } => {
                self.tilde(density, truncation.as_deref(), statement.span)
            }
            StatementKind::Call(call) => self.call_for_effect(call, statement.span),
            StatementKind::If { condition, then, otherwise } => {
                self.branch(condition, then, otherwise)
            }
            StatementKind::While { condition, body } => self.while_loop(condition, body),
            StatementKind::For { slot, first, last, body } => {
                self.for_loop(*slot, first, last, body)
            }
            StatementKind::ForEach { slot, container, body } => {
                self.for_each(*slot, container, body)
            }
            StatementKind::Block(body) => self.block(body),
            StatementKind::Profile { number, body, .. } => {
                Origin::current().in_profile(*number).make_current();
                self.block(body)
            }
            StatementKind::Break => {
                self.jumps.broke = self.jump(self.jumps.broke);
                Ok(())
            }
            StatementKind::Continue => {
                self.jumps.continued = self.jump(self.jumps.continued);
                Ok(())
            }
            StatementKind::Return(value) => self.return_from_function(value.as_ref()),
            StatementKind::Print(parts) => self.print(parts),
            StatementKind::Reject(parts) => Err(Fault::reject(self.text(parts)?)),
            StatementKind::FatalError(parts) => Err(Fault::fatal(self.text(parts)?)),
        }
    }

    #[inline(never)]
    fn declare(&mut self, declaration: &Declaration) -> Result<()> {
        let position = self.frame.base + declaration.slot;
        self.homes[position] = self.active;
        if let Some(scalar) = plain_scalar(&declaration.type_) {
            self.set_number(declaration.slot, scalar, unset(scalar));
            if let Some(value) = &declaration.value {
                let number = self.real(value)?;
                self.set_number(declaration.slot, scalar, number);
            }
            return Ok(());
        }
        let named = |fault: Fault| fault.within(&declaration.name);
        self.shape(declaration)?.reset(&mut self.stack[position]).map_err(named)?;
        if let Some(value) = &declaration.value {
            let value = self.value(value)?;
            self.stack[position].overwrite(value, Real::ONE).map_err(named)?;
        }
        Ok(())
    }

    /// Sets a variable that is an `int` or a `real`, in place if it has been set before.
    #[inline(always)]
    fn set_number(&mut self, slot: Slot, scalar: Scalar, number: Real) {
        match (&mut self.stack[self.frame.base + slot], scalar) {
            (Value::Int(old), Scalar::Int) | (Value::Real(old), Scalar::Real) => *old = number,
            (old, _) => *old = Value::number(scalar, &[number]),
        }
    }

    #[inline(never)]
    fn while_loop(&mut self, condition: &Expression, body: &[Statement]) -> Result<()> {
        let before = graph::operations()?;
        self.repeat(body, 0, |this, round| {
            if graph::operations()? - before > MOST_WHILE_OPERATIONS {
                return Err(endless(round).at(condition.span));
            }
            this.truth(condition)?.decide()
        })
    }

    #[inline(never)]
    fn for_loop(
        &mut self,
        slot: Slot,
        first: &Expression,
        last: &Expression,
        body: &[Statement],
    ) -> Result<()> {
        let first = self.integer(first)?;
        self.repeat(body, MOST_MASKED_ROUNDS, |this, round| {
            let index = first + round as i64;
            this.set_number(slot, Scalar::Int, Real::new(index as f64));
            Ok(index <= this.integer(last)?)
        })
    }

    #[inline(never)]
    fn for_each(&mut self, slot: Slot, container: &Expression, body: &[Statement]) -> Result<()> {
        let container = self.value(container)?;
        self.repeat(body, MOST_MASKED_ROUNDS, |this, round| {
            Ok(member(&container, round).map(|item| this.set_variable(slot, item)).is_some())
        })
    }

    #[inline(never)]
    fn print(&mut self, parts: &[Printable]) -> Result<()> {
        let text = self.text(parts)?;
        if !graph::note_print() && !self.settings.diagnose {
            super::printer::print(&printable(&text));
        }
        Ok(())
    }

    #[inline(never)]
    fn text(&mut self, parts: &[Printable]) -> Result<String> {
        let mut text = String::new();
        for part in parts {
            match part {
                Printable::Text(words) => text.push_str(words),
                Printable::Value(value) => {
                    let value = self.value(value)?;
                    claim_elements(value.reals().len(), BYTES_PER_NUMBER)?;
                    _ = write!(text, "{value}");
                }
            }
        }
        Ok(text)
    }
}

#[cold]
fn endless(rounds: usize) -> Fault {
    let message = format!(
        "this `while` loop has made {} million operations on parameters in {rounds} rounds, which \
         is the limit; does it ever end?",
        MOST_WHILE_OPERATIONS / 1_000_000
    );
    Fault::new(FaultKind::Limit, message)
}

/// What a `for` loop over the container meets in round `i`. CmdStan walks a matrix along its rows.
fn member(container: &Value, i: usize) -> Option<Value> {
    match container {
        Value::List(items) => items.get(i).cloned(),
        Value::Tensor(tensor) => match (tensor.form, &tensor.dims[..]) {
            (Form::Matrix, &[rows, columns]) => (i < rows * columns).then(|| {
                let position = (i % columns * rows + i / columns) * tensor.scalar.width();
                Value::number(tensor.scalar, &tensor.data[position..])
            }),
            (_, dims) => (i < dims[0]).then(|| tensor.element(i)),
        },
        _ => None,
    }
}
