//! A model, settings and chains' states in; each chain's rows out, to a [`Sink`] of the caller's.
//!
//! A chain's draws depend on the seed and its id alone, so threads may take chains in any order.

mod chain;
mod scouts;
mod settings;
mod state;

use std::sync::atomic::{AtomicBool, Ordering};
use std::{panic, thread};

pub use settings::{Sampler, Settings};
pub use state::{State, Trouble};

use super::{Error, Model, in_parallel};
pub use crate::eval::STACK_SIZE;
use crate::infer::{Fatal, InverseMetric, MetricKind, check_dense, require_room};

/// The most chains in one run.
pub const MOST_CHAINS: i64 = 10_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Phase {
    Warmup,
    Sampling,
}

/// What a sink would have its chain do before the next iteration.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Next {
    Continue,
    /// Hand over its state, and continue.
    Save,
    /// Hand over its state, and end the fit.
    Stop,
}

/// Receives one chain's results, on that chain's thread. An error from it ends the whole fit.
pub trait Sink: Send {
    /// Called after every iteration, saved or not, with the number done over both phases.
    fn progress(&mut self, done: usize, phase: Phase) -> Next;

    /// Whether the fit should stop, at a time when there is no iteration to report.
    fn is_interrupted(&self) -> bool;

    /// Takes a value for each of [`Settings::columns`].
    fn row(&mut self, row: &[f64], phase: Phase) -> Result<(), Fatal>;

    /// Takes a value for each of [`Settings::diagnostic_columns`], after each row if they are wanted.
    fn diagnostics(&mut self, row: &[f64]) -> Result<(), Fatal>;

    /// Called between the phases' rows of a chain that moves, whether or not it adapted.
    fn adapted(&mut self, step_size: f64, metric: &InverseMetric) -> Result<(), Fatal>;

    /// Takes a state that follows on all the sink has heard: when asked, and at any orderly end.
    fn save(&mut self, state: &State) -> Result<(), Fatal>;

    /// Called when the chain has run to its end, with why its draws are not to be used, if so.
    fn finish(&mut self, state: &State, fault: Option<&str>) -> Result<(), Fatal>;
}

/// One chain to be run, from its beginning or from where it was saved.
pub struct Chain<S> {
    pub state: State,
    pub sink: S,
}

/// Why a fit ended early.
#[derive(Debug)]
pub enum Failure {
    Run(Fatal),
    /// A sink asked for it.
    Stopped,
}

impl From<Fatal> for Failure {
    fn from(fatal: Fatal) -> Self {
        Self::Run(fatal)
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self::Run(Fatal(error.to_string()))
    }
}

/// Runs `work` on a thread with a stack of [`STACK_SIZE`].
pub fn with_large_stack<T: Send>(work: impl FnOnce() -> T + Send) -> Result<T, Fatal> {
    thread::scope(|scope| {
        let thread = thread::Builder::new().stack_size(STACK_SIZE).spawn_scoped(scope, work);
        let thread = thread.map_err(|error| Fatal(format!("cannot start a thread: {error}")))?;
        Ok(thread.join().unwrap_or_else(|payload| panic::resume_unwind(payload)))
    })
}

/// Runs every chain, and returns for each why its draws are not to be used, if they are not: the
/// posterior is improper, or the chain never moved. The first failure stops them all.
///
/// The calling thread runs chains too, so call this [`with_large_stack`].
pub fn sample<S: Sink>(
    model: &Model,
    settings: &Settings,
    chains: &mut [Chain<S>],
) -> Result<Vec<Option<String>>, Failure> {
    let threads = settings.threads.min(chains.len());
    check_room(model.dimension(), settings, chains.len(), threads)?;
    let threads_each = settings.threads / threads.max(1);
    let cancelled = AtomicBool::new(false);
    let mut results = in_parallel(chains.iter_mut().collect(), threads, |chain| {
        if cancelled.load(Ordering::Relaxed) {
            return Err(Failure::Stopped);
        }
        let result = chain::run(model, settings, chain, threads_each, &cancelled);
        cancelled.fetch_or(result.is_err(), Ordering::Relaxed);
        result
    });
    // Chains that were stopped by another's failure have nothing to add to it.
    results.sort_by_key(|result| !matches!(result, Err(Failure::Run(_))));
    results.into_iter().collect()
}

/// Every chain keeps a point and a metric, and those that are running need several of each.
fn check_room(n: usize, settings: &Settings, chains: usize, running: usize) -> Result<(), Fatal> {
    let mut numbers = 3 * n * (chains + 10 * running);
    if settings.hmc().is_some_and(|hmc| hmc.metric == MetricKind::Dense) {
        check_dense("a dense metric", n)?;
        numbers += n * n * (chains + 3 * running);
    }
    require_room(numbers * size_of::<f64>(), || format!("{chains} chains of {n} parameters"))
}
