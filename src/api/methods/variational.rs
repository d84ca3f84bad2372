//! A model and ADVI's options in, draws from its approximation out.

use super::{quality_notes, require_counts};
use crate::api::error::require;
use crate::api::record::Record;
use crate::api::run::Job;
use crate::api::{Fit, Model, Result, Run};
use crate::infer::variational::{self as advi, Event, Family, StepSize};
use crate::model::methods::variational;

/// The options of [`Model::variational`].
#[derive(Clone, Debug, PartialEq)]
pub struct Variational {
    /// Independent normal distributions, or one with any covariance.
    pub algorithm: Family,
    /// The most iterations.
    pub iterations: u32,
    /// The number of draws.
    pub draws: u32,
    /// The step size. By default it is chosen by trial runs.
    pub eta: Option<f64>,
    /// Stops when the relative changes in the ELBO are below this.
    pub tolerance: f64,
    /// The draws for each gradient.
    pub gradient_draws: u32,
}

impl Default for Variational {
    fn default() -> Self {
        let usual = advi::Settings::default();
        Self {
            algorithm: usual.family,
            iterations: usual.iterations as u32,
            draws: 1000,
            eta: None,
            tolerance: usual.tolerance,
            gradient_draws: usual.gradient_draws as u32,
        }
    }
}

impl Model {
    /// Draws from a variational approximation (ADVI).
    pub fn variational(&self, options: &Variational, run: &Run) -> Result<Fit> {
        let Variational { iterations, draws, gradient_draws, eta, tolerance, .. } = *options;
        let counts =
            [("iterations", iterations), ("draws", draws), ("gradient_draws", gradient_draws)];
        require_counts(&counts)?;
        require(eta.is_none_or(|eta| eta > 0.0 && eta.is_finite()), "eta must be above 0")?;
        require(tolerance > 0.0 && tolerance.is_finite(), "tolerance must be above 0")?;
        run.perform(self, None, |job| options.run(job))
    }
}

impl Variational {
    fn run(&self, job: &Job) -> Result<Fit> {
        let (usual, count) = (advi::Settings::default(), self.draws as usize);
        let settings = advi::Settings {
            family: self.algorithm,
            iterations: self.iterations as usize,
            gradient_draws: self.gradient_draws as usize,
            step_size: self.eta.map_or(usual.step_size, StepSize::Fixed),
            tolerance: self.tolerance,
            ..usual
        };
        let (starts, record) =
            (job.starts(&job.run.init, 1)?, Record::after(job, variational::COLUMNS));
        let recorded = [
            ("algorithm", format!("{:?}", self.algorithm).to_lowercase()),
            ("iter", self.iterations.to_string()),
            ("output_samples", count.to_string()),
        ];
        let mut chains = record.chains(1, count + 1, "variational", &recorded)?;
        let mut observe = |event| match event {
            Event::Checkup(checkup) => job.run.report(1, checkup.iteration, settings.iterations),
            _ => job.run.heed(),
        };
        let mut fitted =
            variational::fit(job.model, &settings, &starts.all()[0], job.threads, &mut observe)?;
        let quality = fitted.draw(count, &mut |row| {
            record.push(row, &mut chains[0].values);
            job.run.heed()
        })?;
        // The first row is the mean.
        chains[0].leading = 1;
        let notes = starts.warnings.into_iter().chain(variational::doubts(&fitted.fit));
        Ok(record.finish(chains, notes.chain(quality_notes(quality)).collect()))
    }
}
