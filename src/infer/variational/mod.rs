//! Automatic differentiation variational inference (Kucukelbir and others, 2017): a starting point
//! in; the normal distribution with the highest evidence lower bound (ELBO) out.
//!
//! Short trial runs choose the step size `eta`. Then `ascent` climbs within a `family` until the
//! ELBO settles.

mod ascent;
mod family;

use std::collections::VecDeque;

pub use family::{Approximation, Family};

use super::{Fatal, LogDensity, Rng, check_dense};
use crate::math::dense::add_scaled;
use ascent::{Ascent, Estimator};

/// The step sizes that adaptation tries, in order.
pub const ETAS: [f64; 5] = [100.0, 10.0, 1.0, 0.1, 0.01];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum StepSize {
    Fixed(f64),
    /// Chosen from [`ETAS`] by trial runs of this many iterations.
    Adapted(usize),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Settings {
    pub family: Family,
    pub iterations: usize,
    /// The draws behind each estimate of the gradient, and of the ELBO.
    pub gradient_draws: usize,
    pub elbo_draws: usize,
    pub step_size: StepSize,
    /// The run has converged when the mean or the median of the ELBO's latest relative changes is
    /// below this.
    pub tolerance: f64,
    /// The iterations between estimates of the ELBO.
    pub interval: usize,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            family: Family::MeanField,
            iterations: 10_000,
            gradient_draws: 1,
            elbo_draws: 100,
            step_size: StepSize::Adapted(50),
            tolerance: 0.01,
            interval: 100,
        }
    }
}

/// An estimate of the ELBO during the ascent.
#[derive(Clone, Copy, Debug)]
pub struct Checkup {
    pub iteration: usize,
    pub elbo: f64,
    /// The mean and the median of the latest relative changes.
    pub mean_change: f64,
    pub median_change: f64,
}

#[derive(Clone, Copy, Debug)]
pub enum Event {
    /// This many step sizes have had their trial.
    Tried(usize),
    /// An ascent begins with this step size. If another follows, it diverged.
    Ascending(f64),
    Checkup(Checkup),
}

pub type Observer<'a> = dyn FnMut(Event) -> Result<(), Fatal> + 'a;

pub struct Fit {
    pub approximation: Approximation,
    pub eta: f64,
    pub iterations: usize,
    pub elbo: f64,
    /// The highest ELBO on the way.
    pub highest_elbo: f64,
    pub converged: bool,
    pub gradients: u64,
}

/// A run that found no approximation, and a draw at which it was rejected, if it was.
pub struct Breakdown {
    pub stage: Stage,
    pub point: Vec<f64>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Stage {
    /// No step size improved on the start.
    Adaptation,
    /// Too many draws were rejected at this iteration, with this step size.
    Ascent(usize, f64),
}

/// Starts from the normal distribution with unit covariance around `start`.
pub fn fit(
    density: &mut impl LogDensity,
    start: &[f64],
    settings: &Settings,
    rng: Rng,
    observe: &mut Observer,
) -> Result<Result<Fit, Breakdown>, Fatal> {
    if settings.family == Family::FullRank {
        check_dense("full-rank ADVI", start.len())?;
    }
    let start = Approximation::new(settings.family, start);
    let mut estimator = Estimator::new(density, settings, rng);
    // A step size that passed its trial may yet diverge. The smaller ones are then used in turn.
    let etas = match &settings.step_size {
        StepSize::Fixed(eta) => std::slice::from_ref(eta),
        &StepSize::Adapted(iterations) => adapt(&mut estimator, &start, iterations, observe)?,
    };
    let mut stage = Stage::Adaptation;
    for &eta in etas {
        observe(Event::Ascending(eta))?;
        let mut ascent = Ascent::new(&start, eta);
        if let Some(fit) = climb(&mut estimator, &mut ascent, settings, observe)? {
            return Ok(Ok(fit));
        }
        stage = Stage::Ascent(ascent.iteration + 1, eta);
    }
    Ok(Err(Breakdown { stage, point: estimator.point }))
}

/// The step sizes from the best one down: the first whose trial beats both the start and the next.
fn adapt(
    estimator: &mut Estimator<impl LogDensity>,
    start: &Approximation,
    iterations: usize,
    observe: &mut Observer,
) -> Result<&'static [f64], Fatal> {
    let mut to_beat = estimator.elbo(start)?.unwrap_or(f64::NEG_INFINITY);
    let mut best = ETAS.len();
    for (index, eta) in ETAS.into_iter().enumerate() {
        let mut ascent = Ascent::new(start, eta);
        while ascent.iteration < iterations && ascent.step(estimator)? {}
        let has_survived = ascent.iteration == iterations;
        let elbo = if has_survived { estimator.elbo(&ascent.approximation)? } else { None };
        observe(Event::Tried(index + 1))?;
        match elbo {
            Some(elbo) if elbo > to_beat => (best, to_beat) = (index, elbo),
            _ if best < index => break,
            _ => {}
        }
    }
    Ok(&ETAS[best..])
}

/// Climbs until the ELBO settles or the iterations run out. It is `None` if the ascent diverges.
fn climb(
    estimator: &mut Estimator<impl LogDensity>,
    ascent: &mut Ascent,
    settings: &Settings,
    observe: &mut Observer,
) -> Result<Option<Fit>, Fatal> {
    let window = (settings.iterations / settings.interval / 10).max(2);
    let mut changes = VecDeque::new();
    let (mut previous, mut highest_elbo) = (0.0, f64::NEG_INFINITY);
    let mut average = vec![0.0; ascent.approximation.parameters().len()];
    loop {
        let steps = settings.interval.min(settings.iterations - ascent.iteration);
        average.fill(0.0);
        for _ in 0..steps {
            if !ascent.step(estimator)? {
                return Ok(None);
            }
            add_scaled(&mut average, (steps as f64).recip(), ascent.approximation.parameters());
        }
        let draws = estimator.rng.clone();
        let Some(elbo) = estimator.elbo(&ascent.approximation)? else { return Ok(None) };
        highest_elbo = highest_elbo.max(elbo);
        changes.truncate(window - 1);
        changes.push_front(((elbo - previous) / elbo).abs());
        previous = elbo;
        let mut sorted = Vec::from(changes.clone());
        let mean_change = sorted.iter().sum::<f64>() / sorted.len() as f64;
        let median_change = *sorted.select_nth_unstable_by(changes.len() / 2, f64::total_cmp).1;
        let iteration = ascent.iteration;
        observe(Event::Checkup(Checkup { iteration, elbo, mean_change, median_change }))?;

        let converged = mean_change.min(median_change) < settings.tolerance;
        if converged || iteration == settings.iterations {
            // The iterates jitter around the optimum, so their mean is most often nearer to it
            // than the last one is. The same draws judge both.
            let mut averaged = ascent.approximation.clone();
            averaged.change(|parameters| parameters.copy_from_slice(&average));
            estimator.rng = draws;
            let (approximation, elbo) = match estimator.elbo(&averaged)? {
                Some(higher) if higher > elbo => (averaged, higher),
                _ => (ascent.approximation.clone(), elbo),
            };
            let (eta, iterations, gradients) = (ascent.eta, iteration, estimator.gradients);
            let fit =
                Fit { approximation, eta, iterations, elbo, highest_elbo, converged, gradients };
            return Ok(Some(fit));
        }
    }
}
