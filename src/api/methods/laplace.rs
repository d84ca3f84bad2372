//! A model and perhaps its mode in, draws from the normal approximation there out.

use super::{Optimize, quality_notes, require_counts};
use crate::api::error::require;
use crate::api::record::Record;
use crate::api::run::Job;
use crate::api::{Error, ErrorKind, Fit, Init, Model, Result, Run};
use crate::infer::optimize::Step;
use crate::model::methods::{Seed, laplace, optimize};

/// The options of [`Model::laplace`].
#[derive(Clone, Debug)]
pub struct Laplace {
    /// The fit of [`Model::optimize`], or a value for every parameter. By default it is found.
    pub mode: Option<Init>,
    /// Includes the Jacobian of the constraints.
    pub jacobian: bool,
    /// The most iterations in the search for the mode.
    pub iterations: u32,
    /// The number of draws.
    pub draws: u32,
}

impl Default for Laplace {
    fn default() -> Self {
        Self { mode: None, jacobian: true, iterations: Optimize::default().iterations, draws: 1000 }
    }
}

impl Model {
    /// Draws from the normal approximation at the mode. If the transformed data are random, the
    /// seed is by default that of the mode's fit, which is a mode for no other.
    pub fn laplace(&self, options: &Laplace, run: &Run) -> Result<Fit> {
        require_counts(&[("iterations", options.iterations), ("draws", options.draws)])?;
        let of_mode = match &options.mode {
            Some(Init::Fit(mode)) if self.inner.has_random_data() => mode.seed(),
            _ => None,
        };
        let run = Run { seed: run.seed.or(of_mode), ..run.clone() };
        run.perform(self, None, |job| options.run(job))
    }
}

impl Laplace {
    /// The mode, and the warnings about it.
    fn mode(&self, job: &Job) -> Result<(Vec<f64>, Vec<String>)> {
        let one_point = "a mode is one point: find it by `optimize`";
        let init = match &self.mode {
            None => &job.run.init,
            Some(Init::Values(sets)) if sets.len() == 1 => {
                return Ok((job.model.given_point(&sets[0].clone().merged()?)?, Vec::new()));
            }
            Some(init @ Init::Fit(fit)) => {
                let earlier = fit.earlier(job.model, false)?;
                require(earlier.len() == 1 && earlier[0].count() == 1, one_point)?;
                if earlier[0].jacobian() != Some(!self.jacobian) {
                    let mut points = earlier[0].draws().map_err(ErrorKind::Data.of())?;
                    return Ok((points.swap_remove(0), Vec::new()));
                }
                // The mode of the other density is only a place to begin.
                init
            }
            Some(_) => return Err(Error::new(ErrorKind::Argument, one_point)),
        };
        let (starts, iterations) = (job.starts(init, 1)?, self.iterations);
        let search = Optimize { jacobian: self.jacobian, iterations, ..Optimize::default() };
        let mut visit = |_: &Step, _: &[f64]| Ok(job.run.heed()?);
        let mode = optimize::find(job.model, &search.settings(job), &starts.all()[0], &mut visit)?;
        let doubts = [starts.warnings, mode.doubts()?].concat();
        Ok((mode.point, doubts))
    }

    fn run(&self, job: &Job) -> Result<Fit> {
        let ((mode, mut notes), count) = (self.mode(job)?, self.draws as usize);
        let record = Record::after(job, laplace::COLUMNS);
        let recorded =
            [("jacobian", u8::from(self.jacobian).to_string()), ("draws", count.to_string())];
        let (mut chains, mut done) = (record.chains(1, count, "laplace", &recorded)?, 0);
        let mut expansion = laplace::Expansion::at(job.model, &mode, self.jacobian, job.threads)?;
        let outcome = expansion.draw(count, true, Seed { seed: job.seed, id: 1 }, &mut |row| {
            record.push(row, &mut chains[0].values);
            done += 1;
            job.run.report(1, done, count)
        });
        // The doubts about the mode may explain a failure.
        let outcome = outcome.map_err(|error| {
            Error::new(ErrorKind::Run, [&[error.to_string()], &notes[..]].concat().join("\nalso: "))
        })?;
        notes.extend(outcome.warning(self.jacobian));
        notes.extend(quality_notes(outcome.quality));
        Ok(record.finish(chains, notes))
    }
}
