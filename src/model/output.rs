//! A point in; a row of parameters, transformed parameters and generated quantities out.
//!
//! A forward tape computes as much of the row as can be traced. The evaluator
//! does the rest on known values, and all of it whenever a check on the tape fails.

use std::sync::{Arc, OnceLock};

use rustc_hash::FxHashMap;

use super::output_tape::{OutputRunner, OutputTape};
use super::selection::Role;
use super::{Error, Instance, Model, Selection, known};
use crate::eval::{Drawer, Evaluator, Shape, flatten};
use crate::graph::{self, Fault, Real};
use crate::infer::Rng;
use crate::ir::Declaration;
use crate::value::Value;

/// One chain's maker of rows.
pub struct Writer {
    instance: Arc<Instance>,
    selection: Arc<Selection>,
    tape: Arc<OnceLock<Option<OutputTape>>>,
    runner: Option<OutputRunner>,
    /// The program's frame, kept so that its containers are used again.
    variables: Vec<Value>,
    numbers: Vec<Real>,
}

impl Model {
    /// Those of the `kept` columns that need storing, and the place among them of each kept one.
    /// The model's columns are the last of the `width`.
    pub fn distinct(&self, kept: &[usize], width: usize) -> (Vec<usize>, Vec<usize>) {
        let originals = self.originals();
        let leading = width - originals.len();
        let (mut stored, mut place_of) = (Vec::new(), vec![None; width]);
        let place = |&column: &usize| {
            let own = column.checked_sub(leading);
            let original = own.map_or(column, |own| leading + originals[own]);
            *place_of[original].get_or_insert_with(|| {
                stored.push(original);
                stored.len() - 1
            })
        };
        let places = kept.iter().map(place).collect();
        (stored, places)
    }

    /// For each column, the first that is sure to equal it in every row: most often, itself.
    pub fn originals(&self) -> Vec<usize> {
        let slots = self
            .output
            .get_or_init(|| OutputTape::new(&self.instance, &self.selection))
            .as_ref()
            .map_or(&[][..], OutputTape::slots);
        // Generated quantities may fail, and be NaN, where the others do not.
        let first_generated = self.selection.width - self.selection.generated_width;
        let mut first_with = FxHashMap::default();
        let original = |column: usize| match slots.get(column) {
            Some(slot) => *first_with.entry((slot, column >= first_generated)).or_insert(column),
            None => column,
        };
        (0..self.selection.width).map(original).collect()
    }

    pub fn writer(&self) -> Result<Writer, Error> {
        Ok(Writer {
            instance: self.instance.clone(),
            selection: self.selection.clone(),
            tape: self.output.clone(),
            runner: None,
            variables: self.instance.variables.clone(),
            numbers: Vec::new(),
        })
    }
}

impl Writer {
    /// The same with no tape, which takes longer to make than a few rows do.
    pub fn without_tape(self) -> Writer {
        Writer { tape: Arc::new(OnceLock::from(None)), ..self }
    }

    /// Fills `row` with a value for each of [`Model::columns`]. After an error, the block that
    /// failed and those after it are NaN.
    pub fn row(&mut self, point: &[f64], rng: &mut Rng, row: &mut [f64]) -> Result<(), Error> {
        let (instance, selection) = (&self.instance, &*self.selection);
        let mut done = None;
        if let Some(tape) = self.tape.get_or_init(|| OutputTape::new(instance, selection))
            && tape.row(self.runner.get_or_insert_with(|| tape.runner()), point, rng, row)
        {
            if tape.complete {
                return Ok(());
            }
            done = self.runner.as_ref().map(|runner| runner.outputs().split_at(tape.width));
        }

        let variables = std::mem::take(&mut self.variables);
        let mut evaluator =
            Evaluator::new(&instance.program, variables, instance.settings()).with_rng(rng);
        let numbers = &mut self.numbers;
        numbers.clear();
        let outcome = match done {
            Some((kept, others)) => instance.restore(selection, &mut evaluator, kept, others),
            None => instance.write_parameters(selection, &mut evaluator, &known(point), numbers),
        };
        let outcome =
            outcome.and_then(|()| instance.write_generated(selection, &mut evaluator, numbers));
        self.variables = evaluator.into_variables();

        let start = done.map_or(0, |(kept, _)| kept.len());
        let (written, rest) = row[start..].split_at_mut(numbers.len());
        written.copy_from_slice(bytemuck::cast_slice(numbers));
        rest.fill(f64::NAN);
        outcome.map_err(|fault| instance.error(&fault))
    }
}

impl Instance {
    /// The numbers of a row. It has the generated quantities if there is something to draw with.
    pub(super) fn outputs_at(
        &self,
        selection: &Selection,
        point: &[Real],
        drawer: Option<Drawer>,
    ) -> graph::Result<Vec<Real>> {
        let (mut evaluator, mut outputs) = (self.evaluator(self.settings()), Vec::new());
        self.write_parameters(selection, &mut evaluator, point, &mut outputs)?;
        if let Some(drawer) = drawer {
            self.write_generated(selection, &mut evaluator.with_drawer(drawer), &mut outputs)?;
        }
        Ok(outputs)
    }

    /// Sets the parameters and transformed parameters, and appends their numbers.
    fn write_parameters(
        &self,
        selection: &Selection,
        evaluator: &mut Evaluator,
        point: &[Real],
        numbers: &mut Vec<Real>,
    ) -> graph::Result<()> {
        self.constrain(evaluator, point)?;
        append(evaluator, selection.kept(self.parameters()), numbers)?;
        evaluator.run(selection.blocks(&self.program)[0])?;
        append(evaluator, selection.kept(self.transformed_parameters()), numbers)
    }

    fn write_generated(
        &self,
        selection: &Selection,
        evaluator: &mut Evaluator,
        numbers: &mut Vec<Real>,
    ) -> graph::Result<()> {
        evaluator.run(selection.blocks(&self.program)[1])?;
        append(evaluator, selection.kept(self.generated_quantities()), numbers)
    }

    /// Sets the parameters and transformed parameters from the numbers of those that are `kept`,
    /// and of the `others` that are needed.
    fn restore(
        &self,
        selection: &Selection,
        evaluator: &mut Evaluator,
        kept: &[f64],
        others: &[f64],
    ) -> graph::Result<()> {
        let (mut kept, mut others) = (kept.iter(), others.iter());
        for (declaration, shape) in self.parameters().chain(self.transformed_parameters()) {
            let numbers = match selection.role(declaration) {
                Role::Kept => &mut kept,
                Role::Needed => &mut others,
                Role::Unused => continue,
            };
            let value =
                shape.unflatten(&mut || numbers.next().map_or(Real::NAN, |&x| Real::new(x)))?;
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
