//! A model and an optimiser's options in, a mode out.

use super::require_counts;
use crate::api::record::Record;
use crate::api::run::Job;
use crate::api::{Error, Fit, Model, Result, Run};
use crate::infer::optimize::{self as optimizer, Algorithm, Step, Tolerances};
use crate::model::methods::{self, optimize};

/// How an optimiser chooses each step.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Optimizer {
    /// Quasi-Newton, with the latest steps.
    #[default]
    Lbfgs,
    /// Quasi-Newton, with a full matrix.
    Bfgs,
    /// Newton's method.
    Newton,
}

/// The options of [`Model::optimize`].
#[derive(Clone, Debug, PartialEq)]
pub struct Optimize {
    /// How each step is chosen.
    pub algorithm: Optimizer,
    /// Includes the Jacobian of the constraints, to find the mode on the unconstrained scale.
    pub jacobian: bool,
    /// The most iterations.
    pub iterations: u32,
    /// Keeps the start and every iteration, and not only the last.
    pub save_iterations: bool,
}

impl Default for Optimize {
    fn default() -> Self {
        let iterations = optimizer::Settings::default().iterations as u32;
        Self { algorithm: Optimizer::Lbfgs, jacobian: false, iterations, save_iterations: false }
    }
}

impl Model {
    /// Finds a mode. It is the fit's last draw.
    pub fn optimize(&self, options: &Optimize, run: &Run) -> Result<Fit> {
        require_counts(&[("iterations", options.iterations)])?;
        run.perform(self, None, |job| options.run(job))
    }
}

impl Optimize {
    pub(super) fn settings(&self, job: &Job) -> optimize::Settings {
        let usual =
            optimizer::Settings { iterations: self.iterations as usize, ..Default::default() };
        let optimizer = match self.algorithm {
            Optimizer::Lbfgs => usual,
            Optimizer::Bfgs => optimizer::Settings { algorithm: Algorithm::Bfgs, ..usual },
            Optimizer::Newton => optimizer::Settings {
                algorithm: Algorithm::Newton,
                tolerances: Tolerances::NEWTON,
                ..usual
            },
        };
        let Self { jacobian, save_iterations, .. } = *self;
        optimize::Settings { optimizer, jacobian, save_iterations, threads: job.threads }
    }

    fn run(&self, job: &Job) -> Result<Fit> {
        let starts = job.starts(&job.run.init, 1)?;
        let record = Record::whole(job, optimize::COLUMNS, job.model.columns());
        let recorded = [
            ("algorithm", format!("{:?}", self.algorithm).to_lowercase()),
            ("jacobian", u8::from(self.jacobian).to_string()),
            ("iter", self.iterations.to_string()),
            ("save_iterations", u8::from(self.save_iterations).to_string()),
        ];
        let mut chains = record.chains(1, 1, "optimize", &recorded)?;
        let mut observe = |step: &Step| job.run.report(1, step.iteration, self.iterations as usize);
        let (settings, start) = (self.settings(job), starts.all()[0]);
        let (mode, failed) =
            optimize::run(job.model, &settings, &start, &mut observe, &mut |row| {
                record.push(row, &mut chains[0].values);
                Ok(())
            })?;
        let mut notes = starts.warnings;
        notes.extend(mode.doubt.iter().map(|doubt| doubt.unlabelled().into()));
        notes.extend(methods::failed_rows(&[failed]));
        let fit = record.finish(chains, notes);
        match mode.doubts() {
            Ok(_) => Ok(fit),
            Err(error) => Err(Error::from(error).with_fit(fit)),
        }
    }
}
