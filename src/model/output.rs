//! A point in; a row of parameters, transformed parameters and generated quantities out.
//!
//! A forward tape computes as much of the row as can be traced with no draw, print or guard. The
//! evaluator does the rest on known values, and all of it whenever a check on the tape fails.

use std::sync::{Arc, OnceLock};

use super::{Error, Instance, Model, known};
use crate::eval::{Evaluator, Shape, flatten};
use crate::graph::{self, Fault, Real, Results};
use crate::infer::Rng;
use crate::ir::Declaration;
use crate::plan::{Compiled, Runner};
use crate::value::Value;

pub(super) struct Tape {
    compiled: Arc<Compiled>,
    /// Whether it has the generated quantities too.
    complete: bool,
    /// How many of the row's numbers it gives.
    width: usize,
}

/// One chain's maker of rows.
pub struct Writer {
    instance: Arc<Instance>,
    tape: Arc<OnceLock<Option<Tape>>>,
    runner: Option<Runner>,
    /// The program's frame, kept so that its containers are used again.
    variables: Vec<Value>,
    numbers: Vec<Real>,
}

impl Model {
    pub fn writer(&self) -> Result<Writer, Error> {
        Ok(Writer {
            instance: self.instance.clone(),
            tape: self.output.clone(),
            runner: None,
            variables: self.instance.variables.clone(),
            numbers: Vec::new(),
        })
    }
}

impl Writer {
    /// Fills `row` with a value for each of [`Model::columns`]. After an error, the block that
    /// failed and those after it are NaN.
    pub fn row(&mut self, point: &[f64], rng: &mut Rng, row: &mut [f64]) -> Result<(), Error> {
        let instance = &self.instance;
        let mut done = None;
        if let Some(tape) = self.tape.get_or_init(|| Tape::new(instance, point)) {
            let runner = self.runner.get_or_insert_with(|| Runner::new(&tape.compiled));
            if let Ok(true) = runner.evaluate(point, &mut row[..tape.width]) {
                if tape.complete {
                    return Ok(());
                }
                done = Some(tape.width);
            }
        }

        let variables = std::mem::take(&mut self.variables);
        let mut evaluator =
            Evaluator::new(&instance.program, variables, instance.settings()).with_rng(rng);
        let numbers = &mut self.numbers;
        numbers.clear();
        let outcome = match done {
            Some(width) => instance.restore(&mut evaluator, &row[..width]),
            None => instance.write_parameters(&mut evaluator, &known(point), numbers),
        };
        let outcome = outcome.and_then(|()| instance.write_generated(&mut evaluator, numbers));
        self.variables = evaluator.into_variables();

        let (written, rest) = row[done.unwrap_or(0)..].split_at_mut(numbers.len());
        written.copy_from_slice(bytemuck::cast_slice(numbers));
        rest.fill(f64::NAN);
        outcome.map_err(|fault| instance.error(&fault))
    }
}

impl Tape {
    /// The tape for the most blocks that can have one. Having no guard, it is the same at any point.
    fn new(instance: &Arc<Instance>, point: &[f64]) -> Option<Tape> {
        if point.is_empty() {
            return None;
        }
        let has_generated = !instance.program.generated_quantities.is_empty();
        let attempt = |complete: bool| {
            let traced = instance.clone();
            let function = Arc::new(move |point: &[Real]| traced.outputs_at(point, complete));
            let compiled = Compiled::new(function, point, instance.optimise).ok()?;
            let generated = instance.generated_quantities.iter().flat_map(Shape::count);
            let width = instance.width - if complete { 0 } else { generated.sum() };
            let is_usable = !compiled.is_guarded() && !compiled.prints();
            is_usable.then_some(Tape { compiled, complete, width })
        };
        attempt(true).or_else(|| has_generated.then(|| attempt(false))?)
    }
}

impl Instance {
    fn outputs_at(&self, point: &[Real], with_generated: bool) -> graph::Result<Results> {
        let (mut evaluator, mut outputs) = (self.evaluator(self.settings()), Vec::new());
        self.write_parameters(&mut evaluator, point, &mut outputs)?;
        if with_generated {
            self.write_generated(&mut evaluator, &mut outputs)?;
        }
        Ok(Results { target: Real::ZERO, outputs })
    }

    /// Sets the parameters and transformed parameters, and appends their numbers.
    fn write_parameters(
        &self,
        evaluator: &mut Evaluator,
        point: &[Real],
        numbers: &mut Vec<Real>,
    ) -> graph::Result<()> {
        self.constrain(evaluator, point)?;
        append(evaluator, self.parameters(), numbers)?;
        evaluator.run(&self.program.transformed_parameters)?;
        append(evaluator, self.transformed_parameters(), numbers)
    }

    fn write_generated(
        &self,
        evaluator: &mut Evaluator,
        numbers: &mut Vec<Real>,
    ) -> graph::Result<()> {
        evaluator.run(&self.program.generated_quantities)?;
        append(evaluator, self.generated_quantities(), numbers)
    }

    /// Sets the parameters and transformed parameters from their part of a row.
    fn restore(&self, evaluator: &mut Evaluator, row: &[f64]) -> graph::Result<()> {
        let mut numbers = row.iter().copied().map(Real::new);
        for (declaration, shape) in self.parameters().chain(self.transformed_parameters()) {
            let value = shape.unflatten(&mut || numbers.next().unwrap_or(Real::NAN))?;
            evaluator.set_variable(declaration.slot, value);
        }
        Ok(())
    }
}

fn append<'a>(
    evaluator: &Evaluator,
    variables: impl Iterator<Item = (&'a Declaration, &'a Shape)>,
    numbers: &mut Vec<Real>,
) -> graph::Result<()> {
    for (declaration, shape) in variables {
        let start = numbers.len();
        flatten(evaluator.variable(declaration.slot), numbers);
        // Only an empty container can have been given another size.
        let (count, declared) = (numbers.len() - start, shape.count()?);
        if count != declared {
            numbers.truncate(start);
            let name = &declaration.name;
            let message =
                format!("`{name}` has size {count}, but is declared with size {declared}");
            return Err(Fault::fatal(message).at(declaration.span));
        }
    }
    Ok(())
}
