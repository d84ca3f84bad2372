//! A model and Pathfinder's options in, draws from its approximation out.

use std::time::Instant;

use super::{elapsed, quality_notes, require_counts};
use crate::api::error::require;
use crate::api::record::Record;
use crate::api::run::Job;
use crate::api::{Fit, Model, Result, Run};
use crate::infer::optimize as optimizer;
use crate::model::fit::MOST_CHAINS;
use crate::model::methods::{Seed, pathfinder};

/// The options of [`Model::pathfinder`].
#[derive(Clone, Debug, PartialEq)]
pub struct Pathfinder {
    /// The number of paths. The draws of a single one are not resampled.
    pub paths: u32,
    /// The draws of each path, and the number resampled from them all.
    pub draws: u32,
    /// The most iterations of a path.
    pub iterations: u32,
    /// If not, every path's draws are kept.
    pub resample: bool,
}

impl Default for Pathfinder {
    fn default() -> Self {
        Self { paths: 4, draws: 1000, iterations: 1000, resample: true }
    }
}

impl Model {
    /// Draws from Pathfinder's approximation.
    pub fn pathfinder(&self, options: &Pathfinder, run: &Run) -> Result<Fit> {
        require_counts(&[("iterations", options.iterations), ("draws", options.draws)])?;
        let paths = format!("paths must be from 1 to {MOST_CHAINS}");
        require((1..=MOST_CHAINS).contains(&options.paths.into()), &paths)?;
        run.perform(self, None, |job| options.run(job))
    }
}

impl Pathfinder {
    fn run(&self, job: &Job) -> Result<Fit> {
        let (began, iterations, draws) =
            (Instant::now(), self.iterations as usize, self.draws as usize);
        let settings = pathfinder::Settings {
            optimizer: optimizer::Settings { iterations, ..Default::default() },
            elbo_draws: pathfinder::ELBO_DRAWS,
            draws,
            with_density: true,
            threads: job.threads,
        };
        let (starts, record) =
            (job.starts(&job.run.init, self.paths)?, Record::after(job, pathfinder::COLUMNS));
        let resampled = (self.resample && self.paths > 1).then_some(draws);
        let recorded = [
            ("num_psis_draws", draws.to_string()),
            ("num_paths", self.paths.to_string()),
            ("psis_resample", u8::from(self.resample).to_string()),
            ("max_lbfgs_iters", iterations.to_string()),
            ("num_draws", draws.to_string()),
        ];
        let rows = resampled.unwrap_or(draws * self.paths as usize);
        let mut chains = record.chains(1, rows, "pathfinder", &recorded)?;
        let paths = pathfinder::follow(job.model, &settings, &starts.all(), &|index, iterate| {
            job.run.report(index as u32 + 1, iterate.optimizer.last().iteration, iterations)
        })?;
        let seed = Seed { seed: job.seed, id: 1 };
        let quality = pathfinder::send(job.model, &paths, resampled, seed, &mut |row| {
            record.push(row, &mut chains[0].values);
            job.run.heed()
        })?;
        chains[0].closing = elapsed(began, "Pathfinder");
        let notes = starts.warnings.into_iter().chain(pathfinder::doubts(&paths, resampled));
        Ok(record.finish(chains, notes.chain(quality_notes(quality)).collect()))
    }
}
