//! Declared constraints: parameters from their free values and back, and checks of other variables.

use super::order::{array_of_tuples, each_tuple};
use super::{Evaluator, Shape};
use crate::graph::{self, Fault, Result};
use crate::ir::{self, Declaration, Element, Expression, SizedType};
use crate::library::constraints::{Constraint, Kind, Name, Rounding};
use crate::value::{Real, Value};

fn is_constrained(sized: &SizedType) -> bool {
    match &sized.element {
        Element::Numeric { constraint, .. } => !matches!(**constraint, ir::Constraint::None),
        Element::Tuple(parts) => parts.iter().any(is_constrained),
    }
}

impl Evaluator<'_> {
    /// Sets a parameter from the values at the front of `free`, which it takes.
    pub fn constrain(
        &mut self,
        declaration: &Declaration,
        shape: &Shape,
        free: &mut &[Real],
    ) -> Result<()> {
        let value = self
            .constrained(declaration, &declaration.sized, shape, free)
            .map_err(|fault| fault.within(&declaration.name).at(declaration.span))?;
        self.set_variable(declaration.slot, value);
        if self.settings.diagnose {
            self.watch_target(declaration.span);
        }
        Ok(())
    }

    fn constrained(
        &mut self,
        declaration: &Declaration,
        sized: &SizedType,
        shape: &Shape,
        free: &mut &[Real],
    ) -> Result<Value> {
        match (&sized.element, shape) {
            (
                Element::Numeric { constraint, .. },
                &Shape::Numeric { scalar, form, ref dims, .. },
            ) => {
                let kind = self.kind(declaration, constraint)?;
                let constraint = Constraint { kind, scalar, form, dims: dims.clone() };
                let own = free.split_off(..constraint.free_size()?).ok_or_else(mismatch)?;
                constraint.constrain(own, self.settings.jacobian.then_some(&mut self.target))
            }
            (Element::Tuple(types), Shape::Tuple { dims, parts }) => array_of_tuples(dims, || {
                let part = |(sized, shape)| self.constrained(declaration, sized, shape, free);
                types.iter().zip(parts).map(part).collect()
            }),
            _ => Err(mismatch()),
        }
    }

    /// The free values of a parameter that has been set, perhaps with `rounding`. They must be finite.
    pub fn unconstrain(
        &mut self,
        declaration: &Declaration,
        rounding: Rounding,
    ) -> Result<Vec<f64>> {
        let mut free = Vec::new();
        self.each_part(declaration, &mut |name, constraint, value| {
            let numbers = constraint.unconstrain(name, &constraint.mended(value, rounding))?;
            let numbers = Real::all_known(&numbers).unwrap_or_default();
            match numbers.iter().position(|x| !x.is_finite()) {
                None => free.extend_from_slice(numbers),
                Some(position) => return Err(no_free_value(name, &constraint, value, position)),
            }
            Ok(())
        })?;
        Ok(free)
    }

    /// Rejects the point unless the variable meets its declared constraints.
    pub fn validate(&mut self, declaration: &Declaration) -> Result<()> {
        if !is_constrained(&declaration.sized) {
            return Ok(());
        }
        self.each_part(declaration, &mut |name, constraint, value| constraint.validate(name, value))
    }

    /// Visits the variable, or each part of it that is not a tuple, with its name and constraint.
    fn each_part(&mut self, declaration: &Declaration, visit: &mut Visit) -> Result<()> {
        let value = self.variable(declaration.slot).clone();
        self.visit_parts(declaration, &declaration.name, &declaration.sized, &value, visit)
            .map_err(|fault| fault.at(declaration.span))
    }

    fn visit_parts(
        &mut self,
        declaration: &Declaration,
        name: &str,
        sized: &SizedType,
        value: &Value,
        visit: &mut Visit,
    ) -> Result<()> {
        let types = match &sized.element {
            Element::Numeric { constraint, .. } => {
                let kind = self.kind(declaration, constraint)?;
                return visit(name, Constraint::on(kind, value), value);
            }
            Element::Tuple(types) => types,
        };
        let mut tuples = Vec::new();
        each_tuple(value, |indexes, parts| {
            let indexes: Vec<usize> = indexes.iter().map(|index| index + 1).collect();
            let brackets = if indexes.is_empty() { String::new() } else { format!("{indexes:?}") };
            tuples.push((brackets, parts));
        });
        for (brackets, parts) in tuples {
            for (k, (sized, part)) in types.iter().zip(parts).enumerate() {
                let name = format!("{name}{brackets}.{}", k + 1);
                self.visit_parts(declaration, &name, sized, part, visit)?;
            }
        }
        Ok(())
    }

    /// Evaluates a constraint, and makes the nodes recorded next belong to its declaration.
    fn kind(&mut self, declaration: &Declaration, constraint: &ir::Constraint) -> Result<Kind> {
        let mut optional = |x: &Option<Expression>| x.as_ref().map(|x| self.value(x)).transpose();
        let kind = match constraint {
            ir::Constraint::Bounds { lower, upper } => {
                Kind::Bounds { lower: optional(lower)?, upper: optional(upper)? }
            }
            ir::Constraint::Affine { offset, multiplier } => {
                Kind::Affine { offset: optional(offset)?, multiplier: optional(multiplier)? }
            }
            &ir::Constraint::Structured(structure) => Kind::Structured(structure),
            ir::Constraint::None => Kind::None,
        };
        graph::Origin::current().at(declaration.span.start).make_current();
        graph::set_site(self.frame.site.then(u32::MAX).then(declaration.slot as u32));
        Ok(kind)
    }
}

type Visit<'v> = dyn FnMut(&str, Constraint, &Value) -> Result<()> + 'v;

fn mismatch() -> Fault {
    Fault::fatal("the point does not have the sizes of the parameters")
}

/// The fault for a value whose free number at `position` is not finite.
fn no_free_value(name: &str, constraint: &Constraint, value: &Value, position: usize) -> Fault {
    let edge = "on the edge of its constraint, which no finite unconstrained value reaches";
    if let Kind::Structured(_) = constraint.kind {
        return Fault::reject(format!("{name} is {edge}"));
    }
    let name = Name::of_number(name, value, position);
    match value.reals()[position] {
        x if x.known().is_some_and(f64::is_finite) => {
            Fault::reject(format!("{name} is {x}, {edge}"))
        }
        x => Fault::reject(format!("{name} is {x}, but must be finite")),
    }
}
