//! A mode of the density, with or without the Jacobian of the constraints.

use super::rows::Rows;
use super::{Columns, Sink, Start, coordinate, explained};
use crate::infer::Fatal;
use crate::infer::optimize::{self, Optimizer, Step, Stop, largest};
use crate::model::fit::Trouble;
use crate::model::{Density, Error, Model};

pub const COLUMNS: Columns = &[("lp__", false), ("converged__", true)];

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Settings {
    pub optimizer: optimize::Settings,
    pub jacobian: bool,
    /// Whether the start and every iteration have a row, or only the last.
    pub save_iterations: bool,
    /// For the gradient of a large model.
    pub threads: usize,
}

/// Where a run ended.
pub struct Mode {
    pub point: Vec<f64>,
    pub last: Step,
    pub stop: Stop,
    /// Why the point may be no mode. It is certainly none if `stop` is a failure.
    pub doubt: Option<Error>,
}

impl Mode {
    /// The warning about a mode, if there is one, or the error if it is none.
    pub fn doubts(&self) -> Result<Vec<String>, Error> {
        match &self.doubt {
            Some(error) if self.stop.is_failure() => Err(error.clone()),
            doubt => Ok(doubt.iter().map(|doubt| doubt.unlabelled().into()).collect()),
        }
    }
}

/// The value of `converged__`, which is zero while a run goes on.
pub fn code(stop: Stop) -> i32 {
    match stop {
        Stop::Parameters => 10,
        Stop::Objective => 20,
        Stop::RelativeObjective => 21,
        Stop::Gradient => 30,
        Stop::RelativeGradient => 31,
        Stop::IterationLimit => 40,
        Stop::LineSearchFailed | Stop::Unbounded => -1,
    }
}

/// Finds a mode and sends its row, which it does even after a failure. `observe` sees the start
/// and each iteration, and an error from it ends the run.
pub fn run(
    model: &Model,
    settings: &Settings,
    start: &Start,
    observe: &mut dyn FnMut(&Step) -> Result<(), Fatal>,
    sink: &mut Sink,
) -> Result<(Mode, Trouble), Error> {
    let rows = Rows::new(model, COLUMNS, start.seed, sink)?;
    let mut rows = if settings.save_iterations { rows } else { rows.single() };
    let mode = find(model, settings, start, &mut |step, point| {
        observe(step)?;
        if settings.save_iterations || step.stop.is_some() {
            rows.send(&[step.log_density, step.stop.map_or(0, code).into()], point)?;
        }
        Ok(())
    })?;
    Ok((mode, rows.failed))
}

type Visitor<'a> = dyn FnMut(&Step, &[f64]) -> Result<(), Error> + 'a;

/// As [`run`], with each point in place of rows.
pub fn find(
    model: &Model,
    settings: &Settings,
    start: &Start,
    visit: &mut Visitor,
) -> Result<Mode, Error> {
    let mut density = model.density(settings.jacobian)?;
    density.set_threads(settings.threads);
    let point = start.point(model, &mut density)?;
    let mut optimizer = Optimizer::new(&mut density, &point, &settings.optimizer)?;
    loop {
        let last = *optimizer.last();
        visit(&last, optimizer.position())?;
        if let Some(stop) = last.stop {
            let doubt = doubt(model, &density, &optimizer, stop);
            return Ok(Mode { point: optimizer.position().to_vec(), last, stop, doubt });
        }
        optimizer.step(&mut density)?;
    }
}

fn doubt(model: &Model, density: &Density, optimizer: &Optimizer, stop: Stop) -> Option<Error> {
    let last = optimizer.last();
    // A longer gradient is not that of a mode. At a smooth one a test of the gradient is met before
    // the steps shrink to nothing, so less is allowed after any other test.
    let size = last.log_density.abs().max(1.0);
    let is_level = matches!(stop, Stop::Gradient | Stop::RelativeGradient);
    let steep = if is_level { 1e3 * size } else { size.sqrt() };
    let slope = || {
        let steepest = largest(optimizer.gradient());
        let (name, slope) = (coordinate(model, steepest), optimizer.gradient()[steepest]);
        format!("the slope in {name} is still {slope:.2e}")
    };
    let message = match stop {
        Stop::Unbounded => {
            let fastest = largest(optimizer.direction());
            let way = if optimizer.direction()[fastest] > 0.0 { "rises" } else { "falls" };
            format!(
                "the density has no maximum: it grows without bound as {} {way}. The model may \
                 be improper, or have a scale that can shrink to zero",
                coordinate(model, fastest)
            )
        }
        Stop::LineSearchFailed => format!(
            "the line search failed: no step raises the density, though {}. The density may be \
             unbounded or not smooth there, or have its maximum on an undeclared boundary",
            slope()
        ),
        Stop::IterationLimit => {
            format!("the optimiser has not converged in {} iterations: {}", last.iteration, slope())
        }
        _ if last.gradient_norm > steep => format!(
            "the optimiser has stopped making progress, but {}. The density may have no maximum, \
             as when a scale can shrink to zero, or may not be smooth there",
            slope()
        ),
        _ => return None,
    };
    Some(explained(&message, density, optimizer.obstacle(), "Just beyond"))
}
