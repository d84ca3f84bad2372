//! What every method is told: its seed, start, threads and outputs, and how to follow and stop it.

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use rand::RngExt;

use super::error::require;
use super::stack::spawned;
use super::{Data, Error, ErrorKind, Fit, Model, Result};
use crate::infer::{Fatal, Purpose, stream};
use crate::io::{self, Earlier};
use crate::model::{self, methods};
use crate::value::Bindings;

/// The options that all methods have. For one seed and the same options, each gives the very draws
/// of its command, whatever the number of threads.
#[derive(Clone, Default)]
pub struct Run {
    /// Fixes the results. By default it is random, and [`Fit::seed`] tells it.
    pub seed: Option<u64>,
    /// Where the run begins.
    pub init: Init,
    /// The most threads to use: by default, the number of cores.
    pub threads: Option<usize>,
    /// The only variables to keep, unless this is empty. The work for the others is skipped.
    pub keep: Vec<String>,
    /// Variables to leave out.
    pub drop: Vec<String>,
    /// Stops the run.
    pub cancel: Cancel,
    /// Called after each iteration or draw, on the thread that made it.
    pub progress: Option<Arc<dyn Fn(Progress) + Send + Sync>>,
}

/// How far one chain has got.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Progress {
    /// Counted from 1. For Pathfinder it is the path.
    pub chain: u32,
    /// The iterations done, warmup included.
    pub done: usize,
    /// The most that there can be. An optimiser usually ends sooner.
    pub total: usize,
}

/// Stops runs from another thread, or from their progress callback. Clones share one flag.
///
/// ```
/// use std::sync::Arc;
/// use stannic::{Cancel, Data, ErrorKind, Model, Program, Progress, Run, Sample};
///
/// let program = Program::from_code("parameters { real x; } model { x ~ std_normal(); }", &[])?;
/// let cancel = Cancel::default();
/// let flag = cancel.clone();
/// let progress = Arc::new(move |progress: Progress| {
///     if progress.done == 10 {
///         flag.cancel();
///     }
/// });
/// let run = Run { cancel, progress: Some(progress), ..Run::default() };
/// let result = Model::new(&program, Data::new())?.sample(&Sample::default(), &run);
/// assert_eq!(result.unwrap_err().kind(), ErrorKind::Cancelled);
/// # Ok::<(), stannic::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Cancel(Arc<AtomicBool>);

impl Cancel {
    /// Makes each run that has this end after its present iteration, with
    /// [`ErrorKind::Cancelled`].
    pub fn cancel(&self) {
        self.0.store(true, Ordering::Relaxed);
    }

    /// Whether [`Self::cancel`] has been called.
    #[inline]
    pub fn is_cancelled(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }
}

/// Where chains, paths and optimisers begin. Parameters that are given no value are drawn as by
/// default.
#[derive(Clone, Debug)]
pub enum Init {
    /// At random, within this distance of zero on the unconstrained scale. The default is 2.
    Radius(f64),
    /// At these values: one set for all the chains, or one for each.
    Values(Vec<Data>),
    /// At the last draws of an earlier fit.
    Fit(Arc<Fit>),
}

impl Default for Init {
    fn default() -> Self {
        Self::Radius(model::DEFAULT_RADIUS)
    }
}

impl Init {
    /// Reads a file of values, or a fit.
    pub fn read(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        if io::draws::is_fit(path) {
            return Ok(Self::Fit(Arc::new(Fit::read(&[path], false)?)));
        }
        let values = io::data::read(path).map_err(ErrorKind::Data.of())?;
        Ok(Self::Values(vec![Data::named(&path.display().to_string(), values)]))
    }
}

/// The seed for one of many fits, such as those of a simulation study. Unlike `seed + index`, it
/// gives studies with neighbouring seeds no random stream in common.
pub fn seed_for(seed: u64, index: u32) -> u64 {
    // It stays within a signed integer, so that tables can hold it.
    stream(seed, index, Purpose::Seeds).random::<u64>() >> 1
}

/// A run under way.
pub(super) struct Job<'a> {
    pub run: &'a Run,
    /// With the run's transformed data and outputs.
    pub model: &'a model::Model,
    pub name: String,
    pub data_checksum: u32,
    pub seed: u64,
    pub threads: usize,
}

/// The initial values of a job's chains or paths.
pub(super) struct Starts {
    values: Vec<Option<Bindings>>,
    seed: u64,
    pub radius: f64,
    pub warnings: Vec<String>,
}

const INITS: &str = "init";

impl Run {
    /// An error if an option is out of range.
    pub fn check(&self) -> Result<()> {
        require(self.threads != Some(0), "threads must be 1 or more")?;
        let is_valid = |radius: f64| radius >= 0.0 && (2.0 * radius).is_finite();
        require(
            !matches!(self.init, Init::Radius(radius) if !is_valid(radius)),
            "the radius of init must be 0 or more",
        )
    }

    /// Does a method's `work`. The transformed data have `data_seed`, or else the run's.
    pub(super) fn perform(
        &self,
        model: &Model,
        data_seed: Option<u64>,
        work: impl FnOnce(&Job) -> Result<Fit> + Send,
    ) -> Result<Fit> {
        self.check()?;
        let result = spawned(|| {
            self.heed()?;
            // A new thread has a new generator, even in the child of a fork.
            let seed = self.seed.unwrap_or_else(crate::infer::random_seed);
            let seeded = model.seeded(data_seed.unwrap_or(seed))?;
            let selected = seeded.inner.with_outputs(&self.keep, &self.drop);
            let selected = selected.map_err(ErrorKind::Argument.of())?;
            let threads = self.threads.unwrap_or_else(model::cores);
            let (name, data_checksum) = (model.program().name(), model.checksum());
            work(&Job { run: self, model: &selected, name, data_checksum, seed, threads })
        });
        match result {
            Err(error) if self.cancel.is_cancelled() => {
                let cancelled = Error::new(ErrorKind::Cancelled, CANCELLED);
                Err(match error.into_fit() {
                    Some(fit) => cancelled.with_fit(fit),
                    None => cancelled,
                })
            }
            result => result,
        }
    }

    /// An error if the run is to stop.
    #[inline]
    pub(super) fn heed(&self) -> std::result::Result<(), Fatal> {
        if self.cancel.is_cancelled() { Err(Fatal(CANCELLED.into())) } else { Ok(()) }
    }

    /// Tells the callback, and then [heeds](Self::heed).
    #[inline]
    pub(super) fn report(
        &self,
        chain: u32,
        done: usize,
        total: usize,
    ) -> std::result::Result<(), Fatal> {
        if let Some(progress) = &self.progress {
            progress(Progress { chain, done, total });
        }
        self.heed()
    }
}

const CANCELLED: &str = "the run was cancelled";

impl Job<'_> {
    pub fn starts(&self, init: &Init, count: u32) -> Result<Starts> {
        let (mut radius, mut warnings) = (model::DEFAULT_RADIUS, Vec::new());
        let values = match init {
            &Init::Radius(given) => {
                radius = given;
                vec![None; count as usize]
            }
            Init::Values(sets) => {
                let length = sets.len();
                let complaint =
                    format!("init has {length} sets of values, but must have 1 or {count}");
                require(length == 1 || length == count as usize, &complaint)?;
                let sets: Vec<_> = sets.iter().cloned().map(Data::merged).collect::<Result<_>>()?;
                warnings
                    .extend(sets.iter().find_map(|set| self.model.doubt_about_inits(set, INITS)));
                sets.into_iter().map(Some).cycle().take(count as usize).collect()
            }
            Init::Fit(fit) => {
                let (chains, of_data) = (fit.earlier(self.model, true)?, ErrorKind::Data.of());
                warnings.extend(Earlier::check_as_start(&chains, "the fit").map_err(&of_data)?);
                let each = |id| Earlier::inits_for(&chains, id).map(Some).map_err(&of_data);
                (1..=count).map(each).collect::<Result<_>>()?
            }
        };
        Ok(Starts { values, seed: self.seed, radius, warnings })
    }
}

impl Starts {
    pub fn all(&self) -> Vec<methods::Start<'_>> {
        let runs = self.values.iter().zip(1..);
        runs.map(|(values, id)| methods::Start {
            seed: methods::Seed { seed: self.seed, id },
            inits: values.as_ref().map(|values| (values, INITS)),
            radius: self.radius,
        })
        .collect()
    }
}
