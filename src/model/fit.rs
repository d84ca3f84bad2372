//! A model and settings in; each chain's rows out, to a [`Sink`] of the caller's.
//!
//! A chain's draws depend on the seed and its id alone, so threads may take chains in any order.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};
use std::{fmt, panic, thread};

use super::{Column, Error, Model};
pub use crate::eval::STACK_SIZE;
use crate::infer::{self, Fatal, HmcSettings, LogDensity, Purpose, stream};
use crate::value::Bindings;

/// The sampler's columns, with whether each holds integers. `fixed_param` has the first two.
const SAMPLER_COLUMNS: [(&str, bool); 7] = [
    ("lp__", false),
    ("accept_stat__", false),
    ("stepsize__", false),
    ("treedepth__", true),
    ("n_leapfrog__", true),
    ("divergent__", true),
    ("energy__", false),
];

/// How a chain moves.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Sampler {
    Nuts(HmcSettings),
    /// Parameters keep their initial values, and there is no warmup.
    FixedParameters,
}

/// What all the chains of a fit have in common.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Settings {
    pub sampler: Sampler,
    pub warmup: usize,
    /// Iterations after warmup, before thinning.
    pub draws: usize,
    /// Each phase keeps its first iteration, and then one in this many.
    pub thin: usize,
    pub save_warmup: bool,
    pub seed: u64,
    /// Parameters without an initial value start within this distance of zero, unconstrained.
    pub init_radius: f64,
    /// The threads to use: one for each chain that runs at once, and any others for their gradients.
    pub threads: usize,
}

impl Settings {
    /// The number of warmup iterations that will be run.
    pub fn warmup_iterations(&self) -> usize {
        if self.sampler == Sampler::FixedParameters { 0 } else { self.warmup }
    }

    /// The columns of each row: the sampler's, then the model's.
    pub fn columns(&self, model: &Model) -> Vec<Column> {
        let column = |&(name, integer): &(&str, bool)| Column { name: name.into(), integer };
        self.sampler_columns().iter().map(column).chain(model.columns().iter().cloned()).collect()
    }

    fn sampler_columns(&self) -> &'static [(&'static str, bool)] {
        match self.sampler {
            Sampler::Nuts(_) => &SAMPLER_COLUMNS,
            Sampler::FixedParameters => &SAMPLER_COLUMNS[..2],
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Phase {
    Warmup,
    Sampling,
}

/// Receives one chain's results, on that chain's thread. An error from it ends the whole fit.
pub trait Sink: Send {
    /// Called after every iteration, saved or not, with the number done over both phases.
    fn progress(&mut self, done: usize, phase: Phase) -> Result<(), Fatal>;

    /// Takes a value for each of [`Settings::columns`].
    fn row(&mut self, row: &[f64], phase: Phase) -> Result<(), Fatal>;

    /// Called between the phases of a NUTS chain, whether or not it adapted.
    fn adapted(&mut self, step_size: f64, inverse_metric: &[f64]) -> Result<(), Fatal>;

    /// Called when the chain has run to its end.
    fn finish(&mut self, outcome: &Outcome) -> Result<(), Fatal>;
}

/// One chain to be run.
pub struct Chain<'a, S> {
    /// Selects the chain's random streams.
    pub id: u32,
    /// Initial values for some or all parameters, on their declared scales.
    pub inits: Option<&'a Bindings>,
    pub sink: S,
}

/// A fault that the chain survived, however often it came.
#[derive(Debug, Default)]
pub struct Trouble {
    pub count: usize,
    pub first: Option<Error>,
}

/// How a finished chain went.
#[derive(Debug)]
pub struct Outcome {
    /// How many gradients the chain took, and the point where it ended.
    pub gradients: u64,
    pub last_point: Vec<f64>,
    pub warmup_time: Duration,
    pub sampling_time: Duration,
    /// Proposals rejected after warmup. Those during it say little: early steps are wild.
    pub rejections: Trouble,
    /// Rows that hold NaN because generated quantities failed.
    pub failed_rows: Trouble,
}

/// Why a fit stopped.
#[derive(Debug)]
pub enum Failure {
    /// The chain at this index of the list has no usable initial point.
    Initialisation {
        chain: usize,
        error: Error,
    },
    Run(Fatal),
}

impl fmt::Display for Failure {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Initialisation { error, .. } => error.fmt(formatter),
            Self::Run(fatal) => fatal.fmt(formatter),
        }
    }
}

impl std::error::Error for Failure {}

/// Runs `work` on a thread with a stack of [`STACK_SIZE`].
pub fn with_large_stack<T: Send>(work: impl FnOnce() -> T + Send) -> Result<T, Fatal> {
    thread::scope(|scope| {
        let thread = thread::Builder::new().stack_size(STACK_SIZE).spawn_scoped(scope, work);
        let thread = thread.map_err(|error| Fatal(format!("cannot start a thread: {error}")))?;
        Ok(thread.join().unwrap_or_else(|payload| panic::resume_unwind(payload)))
    })
}

/// Runs every chain, and returns their outcomes in order. The first failure stops them all.
///
/// No sink hears anything until every chain has an initial point. The calling thread runs chains
/// too, so call this [`with_large_stack`].
pub fn sample<S: Sink>(
    model: &Model,
    settings: &Settings,
    chains: &mut [Chain<'_, S>],
) -> Result<Vec<Outcome>, Failure> {
    let starts = initial_points(model, settings, chains)?;
    let mut results: Vec<Result<Outcome, Stop>> =
        chains.iter().map(|_| Err(Stop::Cancelled)).collect();
    let threads = settings.threads.min(chains.len());
    let threads_each = settings.threads / threads.max(1);
    let queue = Mutex::new(chains.iter_mut().zip(starts).zip(&mut results));
    let cancelled = AtomicBool::new(false);
    let work = || {
        let next = || queue.lock().unwrap_or_else(PoisonError::into_inner).next();
        while !cancelled.load(Ordering::Relaxed)
            && let Some(((chain, start), result)) = next()
        {
            *result = run_chain(model, settings, chain, &start, threads_each, &cancelled);
            cancelled.fetch_or(result.is_err(), Ordering::Relaxed);
        }
    };
    thread::scope(|scope| {
        // If a thread cannot be had, the others take its share.
        for _ in 1..threads {
            drop(thread::Builder::new().stack_size(STACK_SIZE).spawn_scoped(scope, work));
        }
        work();
    });
    let reported = |result| match result {
        Ok(outcome) => Some(Ok(outcome)),
        Err(Stop::Failed(fatal)) => Some(Err(Failure::Run(fatal))),
        Err(Stop::Cancelled) => None,
    };
    results.into_iter().filter_map(reported).collect()
}

fn initial_points<S>(
    model: &Model,
    settings: &Settings,
    chains: &[Chain<'_, S>],
) -> Result<Vec<Vec<f64>>, Failure> {
    let mut density =
        model.density(true).map_err(|error| Failure::Run(Fatal(error.to_string())))?;
    let point = |(index, chain): (usize, &Chain<'_, S>)| {
        let mut rng = stream(settings.seed, chain.id, Purpose::Inits);
        let point = model.initial_point(chain.inits, settings.init_radius, &mut density, &mut rng);
        point.map_err(|error| Failure::Initialisation { chain: index, error })
    };
    chains.iter().enumerate().map(point).collect()
}

/// Why one chain ended early.
enum Stop {
    Failed(Fatal),
    /// Another chain failed.
    Cancelled,
}

impl From<Fatal> for Stop {
    fn from(fatal: Fatal) -> Self {
        Self::Failed(fatal)
    }
}

impl From<Error> for Stop {
    fn from(error: Error) -> Self {
        Self::Failed(Fatal(error.to_string()))
    }
}

fn run_chain<S: Sink>(
    model: &Model,
    settings: &Settings,
    chain: &mut Chain<'_, S>,
    start: &[f64],
    threads: usize,
    cancelled: &AtomicBool,
) -> Result<Outcome, Stop> {
    let (sink, warmup) = (&mut chain.sink, settings.warmup_iterations());
    let mut density = model.density(true)?;
    density.set_threads(threads);
    let mut density = Watched { density, gradients: 0, rejections: 0, first: Vec::new() };
    let mut nuts = match &settings.sampler {
        Sampler::Nuts(nuts) => {
            let rng = stream(settings.seed, chain.id, Purpose::Sampler);
            Some(infer::Chain::new(&mut density, start, nuts, None, warmup, rng)?)
        }
        Sampler::FixedParameters => None,
    };
    let mut writer = model.writer()?;
    let leading = settings.sampler_columns().len();
    let mut row = vec![0.0; leading + model.columns().len()];
    let mut output_rng = stream(settings.seed, chain.id, Purpose::Output);
    let mut failed_rows = Trouble::default();
    let mut times = [Duration::ZERO; 2];

    let phases = [(Phase::Warmup, 0, warmup), (Phase::Sampling, warmup, settings.draws)];
    for ((phase, earlier, iterations), time) in phases.into_iter().zip(&mut times) {
        let began = Instant::now();
        let saving = phase == Phase::Sampling || settings.save_warmup;
        // Each phase has its own stretch of the stream, so saving warmup changes no later row.
        let mut rng = output_rng.clone();
        output_rng.jump();
        density.rejections = 0;
        for iteration in 0..iterations {
            if cancelled.load(Ordering::Relaxed) {
                return Err(Stop::Cancelled);
            }
            if let Some(nuts) = &mut nuts {
                row[..leading].copy_from_slice(&sampler_values(&nuts.step(&mut density)?));
            }
            if saving && iteration % settings.thin.max(1) == 0 {
                let position = nuts.as_ref().map_or(start, infer::Chain::position);
                if let Err(error) = writer.row(position, &mut rng, &mut row[leading..]) {
                    if error.is_fatal() {
                        return Err(error.into());
                    }
                    failed_rows.count += 1;
                    failed_rows.first.get_or_insert(error);
                }
                sink.row(&row, phase)?;
            }
            sink.progress(earlier + iteration + 1, phase)?;
        }
        *time = began.elapsed();
        if let (Phase::Warmup, Some(nuts)) = (phase, &nuts) {
            sink.adapted(nuts.step_size(), &nuts.inverse_metric().diagonal())?;
        }
    }

    let count = density.rejections;
    let first = if count > 0 { model.diagnose(&density.first, true) } else { None };
    let last_point = nuts.as_ref().map_or(start, infer::Chain::position).to_vec();
    let [warmup_time, sampling_time] = times;
    let rejections = Trouble { count, first };
    let outcome = Outcome {
        gradients: density.gradients,
        last_point,
        warmup_time,
        sampling_time,
        rejections,
        failed_rows,
    };
    sink.finish(&outcome)?;
    Ok(outcome)
}

/// In the order of `SAMPLER_COLUMNS`.
fn sampler_values(transition: &infer::Transition) -> [f64; SAMPLER_COLUMNS.len()] {
    [
        transition.log_density,
        transition.acceptance,
        transition.step_size,
        f64::from(transition.depth),
        transition.leapfrogs as f64,
        f64::from(transition.divergent),
        transition.energy,
    ]
}

/// A density that counts the points it rejects, and keeps the first so that it can be explained.
struct Watched<D> {
    density: D,
    gradients: u64,
    rejections: usize,
    first: Vec<f64>,
}

impl<D: LogDensity> LogDensity for Watched<D> {
    fn dimension(&self) -> usize {
        self.density.dimension()
    }

    fn work(&self) -> f64 {
        self.density.work()
    }

    #[inline]
    fn gradient(&mut self, point: &[f64], gradient: &mut [f64]) -> Result<f64, Fatal> {
        self.gradients += 1;
        let log_density = self.density.gradient(point, gradient)?;
        if !log_density.is_finite() {
            if self.rejections == 0 {
                point.clone_into(&mut self.first);
            }
            self.rejections += 1;
        }
        Ok(log_density)
    }
}
