//! A model and the options of a method other than sampling in, its rows in memory out.

use std::time::Instant;

use super::error::require;
use super::record::Record;
use super::run::Job;
use super::{Error, ErrorKind, Fit, Init, Model, Result, Run};
use crate::infer::optimize::{self as optimizer, Algorithm, Step, Tolerances};
use crate::infer::variational::{self as advi, Event, Family, StepSize};
use crate::model::fit::MOST_CHAINS;
use crate::model::in_parallel;
use crate::model::methods::{self, Seed, generate, laplace, optimize, pathfinder, variational};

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

impl Default for Optimize {
    fn default() -> Self {
        let iterations = optimizer::Settings::default().iterations as u32;
        Self { algorithm: Optimizer::Lbfgs, jacobian: false, iterations, save_iterations: false }
    }
}

impl Default for Laplace {
    fn default() -> Self {
        Self { mode: None, jacobian: true, iterations: Optimize::default().iterations, draws: 1000 }
    }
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

impl Default for Pathfinder {
    fn default() -> Self {
        Self { paths: 4, draws: 1000, iterations: 1000, resample: true }
    }
}

fn require_counts(counts: &[(&str, u32)]) -> Result<()> {
    counts
        .iter()
        .try_for_each(|(name, count)| require(*count > 0, &format!("{name} must be 1 or more")))
}

impl Model {
    /// Finds a mode. It is the fit's last draw.
    pub fn optimize(&self, options: &Optimize, run: &Run) -> Result<Fit> {
        require_counts(&[("iterations", options.iterations)])?;
        run.perform(self, None, |job| options.run(job))
    }

    /// Draws from the normal approximation at the mode.
    pub fn laplace(&self, options: &Laplace, run: &Run) -> Result<Fit> {
        require_counts(&[("iterations", options.iterations), ("draws", options.draws)])?;
        run.perform(self, None, |job| options.run(job))
    }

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

    /// Draws from Pathfinder's approximation.
    pub fn pathfinder(&self, options: &Pathfinder, run: &Run) -> Result<Fit> {
        require_counts(&[("iterations", options.iterations), ("draws", options.draws)])?;
        let paths = format!("paths must be from 1 to {MOST_CHAINS}");
        require((1..=MOST_CHAINS).contains(&options.paths.into()), &paths)?;
        run.perform(self, None, |job| options.run(job))
    }

    /// Runs the generated quantities for the draws of an earlier fit, and gives those alone. Random
    /// transformed data are the fit's.
    pub fn generate(&self, fit: &Fit, run: &Run) -> Result<Fit> {
        let seeds: Vec<_> = fit
            .chains
            .iter()
            .map(|chain| (chain.header.file.clone(), chain.header.own_seed()))
            .collect();
        let data_seed = seeds.iter().find_map(|&(_, seed)| seed);
        run.perform(self, data_seed, |job| {
            let (model, seed, count) = (job.model, job.seed, seeds.len() as u32);
            let doubt =
                generate::doubt_about_data(model, data_seed.unwrap_or(seed), &seeds, false)?;
            let record = Record::whole(job, &[], generate::columns(model)?);
            let earlier = fit.earlier(model, false)?;
            let from_chains = u8::from(fit.header().origin().is_markov()).to_string();
            let settings =
                [("num_chains", count.to_string()), ("stannic_from_chains", from_chains)];
            let mut chains =
                record.chains(count, earlier[0].count(), "generate_quantities", &settings)?;
            let work = chains.iter_mut().zip(&earlier).zip(1..).collect();
            let failed = in_parallel(work, job.threads, |((chain, earlier), id)| {
                let (began, mut done) = (Instant::now(), 0);
                let points = earlier.draws().map_err(ErrorKind::Data.of())?;
                let failed = generate::run(model, &points, Seed { seed, id }, &mut |row| {
                    record.push(row, &mut chain.values);
                    done += 1;
                    run.report(id, done, points.len())
                })?;
                chain.closing = elapsed(began, "Generated Quantities");
                Ok(failed)
            });
            let failed = methods::failed_rows(&failed.into_iter().collect::<Result<Vec<_>>>()?);
            Ok(record.finish(chains, doubt.into_iter().chain(failed).collect()))
        })
    }
}

fn elapsed(began: Instant, label: &str) -> String {
    format!("\n Elapsed Time: {:.6} seconds ({label})\n", began.elapsed().as_secs_f64())
}

impl Optimize {
    fn settings(&self, job: &Job) -> optimize::Settings {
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

fn quality_notes(quality: methods::Quality) -> impl Iterator<Item = String> {
    quality.warning().into_iter().chain(methods::failed_rows(&[quality.failed_rows]))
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
