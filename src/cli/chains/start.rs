//! A new fit: its arguments, initial values and metric files in; running chains out.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::time::Duration;

use super::{FileSink, Keeper, Observer, Run, record};
use crate::cli::cmdstan::Config;
use crate::cli::load::{self, Build, Loaded};
use crate::cli::{Result, earlier};
use crate::io::checkpoint::Files;
use crate::io::draws::Format;
use crate::io::{self, Precision};
use crate::model::fit::{Chain, Settings, State};

pub struct Request<'a> {
    pub build: &'a Build,
    pub config: &'a Config,
    pub settings: Settings,
    /// Whether the fit has a folder of its own. It then has full precision, and keeps its
    /// checkpoint however short it is.
    pub everyday: bool,
    pub format: Format,
    /// Where to keep a checkpoint, and how often to save it.
    pub checkpoint: Option<(PathBuf, Duration)>,
    /// The files of an earlier fit, to be removed when there is a draw to take their place.
    pub earlier: Vec<PathBuf>,
}

/// One chain's id, files and observer.
pub struct Job<O> {
    pub id: u32,
    pub inits: Option<PathBuf>,
    pub metric_file: Option<PathBuf>,
    pub outputs: Files,
    pub observer: O,
}

/// Runs the chains. No file changes until all of them have an initial point.
pub fn sample<O: Observer>(request: Request, loaded: &mut Loaded, jobs: &mut [Job<O>]) -> Result {
    let Request { config, settings, everyday, format, .. } = request;
    let states = initial_states(loaded, &settings, jobs)?;
    let (files, observers): (Vec<_>, Vec<_>) =
        jobs.iter_mut().map(|job| (&job.outputs, &mut job.observer)).unzip();
    let planned: Vec<(State, &Files)> = states.into_iter().zip(files).collect();

    let keeper = request.checkpoint.clone().and_then(|(path, interval)| {
        let record = record::new(&request, loaded, &path, &planned)?;
        Some(Keeper::new(path, record, interval, None))
    });
    let mut earlier = request.earlier;
    let own = request.checkpoint.map(|(path, _)| path).filter(|_| keeper.is_some());
    earlier.retain(|path| !loaded.uses(path) && Some(path) != own.as_ref());
    let precision = if everyday { Precision::Full } else { config.precision() };
    let run = Run {
        loaded,
        config,
        settings,
        format,
        precision,
        keeper,
        earlier,
        begun: OnceLock::new(),
    };

    let mut chains = Vec::new();
    for (index, ((state, files), observer)) in planned.into_iter().zip(observers).enumerate() {
        let sink = FileSink::new(&run, (index, state.id), files, observer)?;
        chains.push(Chain { state, sink });
    }
    let has_profiles = !loaded.model.program().profiles.is_empty();
    let profile_file =
        has_profiles.then(|| loaded.reserve(config.text("output.profile_file").as_ref()));
    if let Some(path) = own.filter(|path| loaded.uses(path)) {
        return Err(format!(
            "{} is where the checkpoint goes; choose another name",
            path.display()
        ));
    }
    run.sample(chains, profile_file.transpose()?)
}

fn initial_states<O>(
    loaded: &mut Loaded,
    settings: &Settings,
    jobs: &[Job<O>],
) -> Result<Vec<State>> {
    let sources: Vec<_> = jobs.iter().map(|job| (job.id, job.inits.as_deref())).collect();
    let inits = earlier::inits(loaded, &sources)?;
    let Loaded { model, inputs, .. } = loaded;
    let metrics = match settings.hmc() {
        Some(hmc) => read_each(jobs.iter().map(|job| &job.metric_file), inputs, |path| {
            io::metric::first(path, hmc, model.dimension())
        })?,
        None => BTreeMap::new(),
    };
    let mut density = model.density(true).map_err(|error| error.to_string())?;
    let state = |(job, values): (&Job<O>, Option<&_>)| {
        let metric = job.metric_file.as_ref().and_then(|path| metrics.get(path)).cloned();
        let state = State::initial(model, settings, job.id, values, metric, &mut density);
        state.map_err(|error| match &job.inits {
            Some(path) => load::in_file(path, &error),
            None => error.to_string(),
        })
    };
    jobs.iter().zip(inits.iter().map(Option::as_deref)).map(state).collect()
}

/// Reads each file once, however many chains have it, and lists it among the inputs.
fn read_each<'a, T>(
    paths: impl Iterator<Item = &'a Option<PathBuf>>,
    inputs: &mut Vec<PathBuf>,
    read: impl Fn(&Path) -> Result<T>,
) -> Result<BTreeMap<&'a PathBuf, T>> {
    let mut contents = BTreeMap::new();
    for path in paths.flatten() {
        if !contents.contains_key(path) {
            contents.insert(path, read(path)?);
            inputs.push(path.clone());
        }
    }
    Ok(contents)
}
