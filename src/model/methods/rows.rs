//! Points in, rows out; and draws from a normal approximation, with how far they can be trusted.

use super::{Columns, Seed};
use crate::infer::{Fatal, LogDensity, Normal, Purpose, Rng, pareto, room_for};
use crate::model::fit::Trouble;
use crate::model::{Density, Error, Model, Writer};

/// Takes each row. An error from it ends the run.
pub type Sink<'a> = dyn FnMut(&[f64]) -> Result<(), Fatal> + 'a;

/// How good a set of approximate draws is.
#[derive(Debug, Default)]
pub struct Quality {
    /// The Pareto shape of their importance ratios, unless they are too few or all but equal.
    pub pareto_k: Option<f64>,
    /// Rows that hold NaN because transformed parameters or generated quantities failed.
    pub failed_rows: Trouble,
}

impl Quality {
    pub fn warning(&self) -> Option<String> {
        let (k, most) = (self.pareto_k?, pareto::LARGEST_RELIABLE_SHAPE);
        (k > most).then(|| {
            format!(
                "Pareto k is {k:.2}, above {most}: the approximation is too far from the \
                 posterior for its draws to be trusted. Check them by sampling."
            )
        })
    }
}

/// The warning for the rows that failed, in all of a method's runs.
pub fn failed_rows(troubles: &[Trouble]) -> Option<String> {
    Trouble::report("rows whose derived quantities failed and are written as nan", troubles.iter())
}

pub(super) struct Rows<'a, 'b> {
    writer: Writer,
    rng: Rng,
    row: Vec<f64>,
    sink: &'a mut Sink<'b>,
    pub failed: Trouble,
}

impl<'a, 'b> Rows<'a, 'b> {
    pub fn new(
        model: &Model,
        columns: Columns,
        seed: Seed,
        sink: &'a mut Sink<'b>,
    ) -> Result<Self, Error> {
        let (row, rng) =
            (vec![0.0; columns.len() + model.selection.width], seed.stream(Purpose::Output));
        Ok(Self { writer: model.writer()?, rng, row, sink, failed: Trouble::default() })
    }

    /// The same, for a run that has only one row.
    pub fn single(self) -> Self {
        Self { writer: self.writer.without_tape(), ..self }
    }

    /// Sends the method's own values, followed by the model's at `point`.
    pub fn send(&mut self, leading: &[f64], point: &[f64]) -> Result<(), Error> {
        let (own, models) = self.row.split_at_mut(leading.len());
        own.copy_from_slice(leading);
        match self.writer.row(point, &mut self.rng, models) {
            Ok(()) => {}
            Err(error) if error.is_fatal() => return Err(error),
            Err(error) => {
                self.failed.count += 1;
                self.failed.first.get_or_insert_with(|| error.to_string());
            }
        }
        Ok((self.sink)(&self.row)?)
    }

    /// Sends draws from `normal`. Of the method's columns, the last two are the log density, which
    /// is NaN if there is no `density`, and the normal's, less its constant. Any others are zero.
    pub fn send_draws(
        mut self,
        model: &Model,
        normal: &impl Normal,
        count: usize,
        mut density: Option<&mut Density>,
        mut rng: Rng,
    ) -> Result<Quality, Error> {
        let (mut standard, mut point) =
            (vec![0.0; model.dimension()], vec![0.0; model.dimension()]);
        let columns = self.row.len() - model.selection.width;
        let mut log_ratios = room_for(count, "draws")?;
        for _ in 0..count {
            let log_q = normal.draw(&mut rng, &mut standard, &mut point);
            let log_p = density.as_mut().map_or(Ok(f64::NAN), |density| density.value(&point))?;
            log_ratios.push(log_p - log_q);
            self.send(&[0.0, log_p, log_q][3 - columns..], &point)?;
        }
        Ok(Quality { pareto_k: smooth(&mut log_ratios), failed_rows: self.failed })
    }
}

/// Smooths the log importance ratios of independent draws, and gives [`Quality::pareto_k`]. One that
/// is not finite gets no weight.
pub(super) fn smooth(log_ratios: &mut [f64]) -> Option<f64> {
    /// Log ratios this close need no smoothing, and their tail may be only rounding.
    const EVEN: f64 = 0.1;
    let (mut lowest, mut highest) = (f64::INFINITY, f64::NEG_INFINITY);
    for ratio in log_ratios.iter_mut() {
        if ratio.is_finite() {
            (lowest, highest) = (lowest.min(*ratio), highest.max(*ratio));
        } else {
            *ratio = f64::NEG_INFINITY;
        }
    }
    let can_be_fitted = highest - lowest > EVEN && log_ratios.len() >= pareto::FEWEST_DRAWS;
    can_be_fitted.then(|| pareto::smooth(log_ratios, 1.0))
}
