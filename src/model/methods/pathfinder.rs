//! Pathfinder: an approximation from each of several paths, and their draws resampled as one set.
//!
//! A draw is kept as the state of the generator before it, and is made again if it is chosen. So
//! memory does not grow with draws times parameters.

use super::rows::{Rows, smooth};
use super::{Columns, Quality, Seed, Sink, Start, explained, require_parameters, require_proper};
use crate::infer::optimize::{self, Stop};
use crate::infer::pathfinder::{self, Approximation, Iterate};
use crate::infer::{Fatal, LogDensity, Normal, Purpose, Rng, pareto, room_for};
use crate::model::{Density, Error, Model, Terms, in_parallel};

pub const COLUMNS: Columns = &[("lp_approx__", false), ("lp__", false), ("path__", true)];

/// The usual [`Settings::elbo_draws`].
pub const ELBO_DRAWS: usize = 25;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Settings {
    /// It must name L-BFGS.
    pub optimizer: optimize::Settings,
    /// The draws behind each estimate of the ELBO, and those that each path ends with.
    pub elbo_draws: usize,
    pub draws: usize,
    /// If not, only the draws that served for the ELBO have an `lp__`.
    pub with_density: bool,
    /// One for each path that runs at once, and any others for their gradients.
    pub threads: usize,
}

/// One path, and its draws.
pub struct Path {
    pub seed: Seed,
    pub course: pathfinder::Path,
    draws: Vec<Draw>,
    with_density: bool,
}

struct Draw {
    rng: Rng,
    log_q: f64,
    log_p: f64,
}

/// Sees each iterate, with the index of its path, on that path's thread.
pub type Observer<'a> = dyn Fn(usize, &Iterate) -> Result<(), Fatal> + Sync + 'a;

/// Follows a path from each start. A path may fail, and then has no draws; it is an error if all do.
pub fn follow(
    model: &Model,
    settings: &Settings,
    starts: &[Start],
    observe: &Observer,
) -> Result<Vec<Path>, Error> {
    require_parameters(model, "pathfinder")?;
    let mut density = model.density_with(Terms::WHOLE)?;
    let points = starts.iter().map(|start| start.point(model, &mut density));
    let points: Vec<Vec<f64>> = points.collect::<Result<_, _>>()?;
    let follow = |(index, point): (usize, &Vec<f64>)| {
        let mut density = model.density_with(Terms::WHOLE)?;
        density.set_threads(settings.threads / starts.len());
        Path::follow(&mut density, settings, starts[index].seed, point, &mut |iterate| {
            observe(index, iterate)
        })
    };
    let paths = in_parallel(points.iter().enumerate().collect(), settings.threads, follow);
    let paths: Vec<Path> = paths.into_iter().collect::<Result<_, _>>()?;
    let good = (paths.iter().zip(&points))
        .find_map(|(path, start)| Some((path.approximation()?, start, path.seed)));
    match (good, paths.first()) {
        (Some((normal, start, seed)), _) => {
            require_proper(model, &mut density, normal, start, seed).map(|()| paths)
        }
        (None, Some(first)) => {
            let message = match first.course.last.stop {
                Some(Stop::Unbounded) => {
                    "the density grows without bound. The model may have a scale that can shrink to \
                     zero, as a centred hierarchy does, or be improper"
                }
                Some(Stop::LineSearchFailed) => "the line search failed",
                _ => "the density is not finite at any of the draws",
            };
            let message = format!("no path of Pathfinder found an approximation: {message}");
            Err(explained(&message, &density, first.course.obstacle.as_deref(), "Just beyond"))
        }
        (None, None) => Ok(paths),
    }
}

impl Path {
    fn follow(
        density: &mut Density,
        settings: &Settings,
        seed: Seed,
        start: &[f64],
        observe: &mut dyn FnMut(&Iterate) -> Result<(), Fatal>,
    ) -> Result<Self, Error> {
        let mut draws = room_for(settings.draws, "draws")?;
        let (optimizer, mut rng) = (&settings.optimizer, seed.stream(Purpose::Draws));
        let course = pathfinder::follow(
            density,
            start,
            optimizer,
            settings.elbo_draws,
            rng.clone(),
            observe,
        )?;
        if let Some(best) = &course.best {
            let (mut standard, mut point) = (start.to_vec(), start.to_vec());
            let at_mean = best.approximation.log_density_at_mean();
            for index in 0..settings.draws {
                let before = rng.clone();
                let log_q = at_mean + best.approximation.draw(&mut rng, &mut standard, &mut point);
                let is_wanted = settings.with_density || index < settings.elbo_draws;
                let log_p = if is_wanted { density.value(&point)? } else { f64::NAN };
                draws.push(Draw { rng: before, log_q, log_p });
            }
        }
        Ok(Self { seed, course, draws, with_density: settings.with_density })
    }

    pub fn approximation(&self) -> Option<&Approximation> {
        self.course.best.as_ref().map(|best| &best.approximation)
    }
}

/// Sends rows for the draws of `paths`: so many `resampled` by their smoothed importance ratios, or
/// else all of them in order. `seed` fixes that choice, and the generated quantities.
pub fn send(
    model: &Model,
    paths: &[Path],
    resampled: Option<usize>,
    seed: Seed,
    sink: &mut Sink,
) -> Result<Quality, Error> {
    let all: Vec<(&Path, &Approximation, &Draw)> = (paths.iter())
        .filter_map(|path| Some((path, path.approximation()?)))
        .flat_map(|(path, normal)| path.draws.iter().map(move |draw| (path, normal, draw)))
        .collect();
    let mut log_weights: Vec<f64> = all.iter().map(|(.., draw)| draw.log_p - draw.log_q).collect();
    let pareto_k = smooth(&mut log_weights).filter(|_| paths.iter().all(|path| path.with_density));
    let mut chosen = room_for(resampled.unwrap_or(all.len()), "draws")?;
    match resampled {
        None => chosen.extend(0..all.len()),
        Some(_) if !log_weights.iter().any(|weight| weight.is_finite()) => {
            return Err(Error::plain("the density is not finite at any of Pathfinder's draws"));
        }
        Some(count) => {
            pareto::resample(&log_weights, count, &mut seed.stream(Purpose::Sampler), &mut chosen);
        }
    }

    let mut rows = Rows::new(model, COLUMNS, seed, sink)?;
    let (mut standard, mut point) = (vec![0.0; model.dimension()], vec![0.0; model.dimension()]);
    for (path, normal, draw) in chosen.into_iter().map(|index| all[index]) {
        normal.draw(&mut draw.rng.clone(), &mut standard, &mut point);
        rows.send(&[draw.log_q, draw.log_p, path.seed.id.into()], &point)?;
    }
    Ok(Quality { pareto_k, failed_rows: rows.failed })
}

/// The warnings about paths that failed, and about resampling from too few draws.
pub fn doubts(paths: &[Path], resampled: Option<usize>) -> Vec<String> {
    let (all, mut warnings) = (paths.len(), Vec::new());
    let good = paths.iter().filter(|path| path.approximation().is_some()).count();
    if good < all {
        warnings.push(format!("only {good} of the {all} paths found an approximation"));
    }
    let stuck =
        paths.iter().filter(|path| path.course.last.stop == Some(Stop::LineSearchFailed)).count();
    if stuck > 0 {
        warnings.push(format!(
            "the line search failed on {stuck} of the {all} paths, which ended early: the density \
             may be unbounded or not smooth"
        ));
    }
    let available = paths.iter().map(|path| path.draws.len()).sum();
    let count = resampled.unwrap_or(available);
    if count > available {
        warnings.push(format!("{count} draws are resampled from only {available}, so many repeat"));
    }
    warnings
}
