//! Assignments. The right side is evaluated in full first, so it may overlap the left.

use std::sync::Arc;

use super::Evaluator;
use super::call::Invocation;
use super::expression::{MOST_SINGLES, Picks, plain_scalar, single_picks};
use crate::graph::{Fault, Result};
use crate::ir::{Callee, Expression, Index, Place, Step, Target};
use crate::library::{Operator, Row};
use crate::value::{Real, Scalar, Value};

/// A place's indexes, evaluated: those that lead to a tuple's part, in turn, and then the last.
#[derive(Default)]
struct Path {
    parts: Vec<(Picks, usize)>,
    last: Picks,
}

impl Evaluator<'_> {
    #[inline(never)]
    pub(super) fn assign(&mut self, target: &Target, value: &Expression) -> Result<()> {
        if let Target::Place(place) = target
            && let Some(indexes) = short_path(place)
        {
            return self.assign_number(place, indexes, None, value);
        }
        let new = self.value(value)?;
        self.unpack(target, new, value)
    }

    fn unpack(&mut self, target: &Target, new: Value, source: &Expression) -> Result<()> {
        match target {
            Target::Place(place) => {
                let path = self.path(place)?;
                self.store(place, &path, new, source)
            }
            Target::Unpack(targets) => {
                let mut pairs = targets.iter().zip(new.parts());
                pairs.try_for_each(|(target, part)| self.unpack(target, part.clone(), source))
            }
        }
    }

    #[inline(never)]
    pub(super) fn compound(
        &mut self,
        place: &Place,
        row: &'static Row,
        value: &Expression,
    ) -> Result<()> {
        if let (Some(operator), Some(indexes)) = (row.operator, short_path(place)) {
            return self.assign_number(place, indexes, Some(operator), value);
        }
        let operand = self.value(value)?;
        let path = self.path(place)?;
        let old = self.fetch(place, &path)?;
        let invocation = Invocation {
            callee: Callee::Library(row),
            result: &place.type_,
            parameters: 0,
            unnormalised: false,
            feeds_target: false,
            site: self.frame.site.then(value.id).then(0),
            span: place.span.to(value.span),
        };
        let new = self.invoke_with(invocation, [old, operand])?;
        self.store(place, &path, new, value)
    }

    /// Assigns to an `int` or a `real`, or applies an operator to it, in place.
    #[inline(always)]
    fn assign_number(
        &mut self,
        place: &Place,
        indexes: &[Index],
        operator: Option<Operator>,
        value: &Expression,
    ) -> Result<()> {
        let operand = self.real(value)?;
        let singles = &mut [Real::ZERO; MOST_SINGLES][..indexes.len()];
        self.singles(indexes, singles)?;
        crate::graph::set_site(self.frame.site.then(value.id).then(0));
        let (position, when) = (self.frame.base + place.slot, self.write_predicate(place));
        let number = match &mut self.stack[position] {
            Value::Int(number) | Value::Real(number) => number,
            Value::Tensor(tensor) if let Some(offset) = tensor.offset(singles) => {
                &mut Arc::make_mut(tensor).data[offset]
            }
            _ => {
                let path = Path { last: single_picks(singles), ..Path::default() };
                let new = updated(place, self.fetch(place, &path)?.real(), operator, operand)?;
                return self.store(place, &path, Value::Real(new), value);
            }
        };
        *number = when.select(updated(place, *number, operator, operand)?, *number);
        Ok(())
    }

    /// The condition on a write. There is none if the variable exists only where this code runs.
    #[inline]
    fn write_predicate(&self, place: &Place) -> Real {
        if self.in_traced_branch() && self.homes[self.frame.base + place.slot] != self.active {
            self.active
        } else {
            Real::ONE
        }
    }

    fn path(&mut self, place: &Place) -> Result<Path> {
        let mut path = Path::default();
        for step in &place.path {
            match step {
                Step::Index(indexes) => path.last = self.picks(indexes)?,
                Step::Part(part) => path.parts.push((std::mem::take(&mut path.last), *part)),
            }
        }
        Ok(path)
    }

    #[inline(never)]
    fn fetch(&self, place: &Place, path: &Path) -> Result<Value> {
        let whole = self.variable(place.slot).clone();
        let mut steps = path.parts.iter();
        steps
            .try_fold(whole, |value, (picks, part)| Ok(value.load(picks)?.parts()[*part].clone()))
            .and_then(|value| value.load(&path.last))
            .map_err(|fault| self.name_place(place, fault))
    }

    #[inline(never)]
    fn store(&mut self, place: &Place, path: &Path, new: Value, source: &Expression) -> Result<()> {
        crate::graph::set_site(self.frame.site.then(source.id).then(1));
        let when = self.write_predicate(place);
        let whole = &mut self.stack[self.frame.base + place.slot];
        let mut steps = path.parts.iter();
        steps
            .try_fold(whole, |value, (picks, part)| value.part_mut(picks, *part))
            .and_then(|value| value.store(&path.last, new, when))
            .map_err(|fault| self.name_place(place, fault))
    }

    #[cold]
    fn name_place(&self, place: &Place, fault: Fault) -> Fault {
        let text = self.program.sources.text(place.span);
        fault.within(text.split(['[', '.', ' ']).next().unwrap_or(text))
    }
}

/// What a place that holds the number `old` is given.
#[inline(always)]
fn updated(place: &Place, old: Real, operator: Option<Operator>, operand: Real) -> Result<Real> {
    let Some(operator) = operator else { return Ok(operand) };
    operator.apply(plain_scalar(&place.type_) == Some(Scalar::Int), old.in_branch(), operand)
}

/// The indexes of a place that is an `int` or a `real`, and no part of a tuple.
#[inline]
fn short_path(place: &Place) -> Option<&[Index]> {
    plain_scalar(&place.type_)?;
    match &place.path[..] {
        [] => Some(&[]),
        [Step::Index(indexes)] if indexes.len() <= MOST_SINGLES => Some(indexes),
        _ => None,
    }
}
