//! What both command lines do to sample: chains and their files in, Stan CSV files out.

use std::collections::BTreeMap;
use std::path::PathBuf;

use super::cmdstan::Config;
use super::load::{self, Loaded};
use super::{Result, console};
use crate::infer::Fatal;
use crate::io::{self, CsvWriter, Precision, json};
use crate::model::fit::{self, Failure, Outcome, Phase, Settings, Sink, Trouble};

/// What a command does with a chain besides writing its file.
pub trait Observer: Send {
    fn progress(&mut self, done: usize, phase: Phase);

    /// Sees each row that is saved after warmup.
    fn draw(&mut self, _row: &[f64]) {}

    fn finish(&mut self, outcome: &Outcome);
}

/// One chain's id, files and observer.
pub struct Job<O> {
    pub id: u32,
    pub inits: Option<PathBuf>,
    pub output: PathBuf,
    pub observer: O,
}

/// Samples, and warns of the faults that the chains survived. `config` heads each file.
pub fn sample<O: Observer>(
    loaded: &mut Loaded,
    config: &Config,
    settings: &Settings,
    precision: Precision,
    jobs: &mut [Job<O>],
) -> Result {
    let mut inits = BTreeMap::new();
    for path in jobs.iter().filter_map(|job| job.inits.as_ref()) {
        if !inits.contains_key(path) {
            inits.insert(path.clone(), json::read(path)?);
            loaded.inputs.push(path.clone());
        }
    }
    let columns = settings.columns(&loaded.model);
    let mut chains = Vec::new();
    for job in jobs.iter_mut() {
        let mut writer = CsvWriter::new(loaded.reserve(&job.output)?, precision);
        writer.comment(&config.clone().with("id", job.id).file_comments());
        writer.header(columns.iter().map(|column| (column.name.as_str(), column.integer)));
        let inits = job.inits.as_ref().and_then(|path| inits.get(path));
        let sink = FileSink { writer, observer: &mut job.observer };
        chains.push(fit::Chain { id: job.id, inits, sink });
    }

    let has_profiles = !loaded.model.program().profiles.is_empty();
    let profile_file = has_profiles
        .then(|| loaded.reserve(config.text("output.profile_file").as_ref()))
        .transpose()?;

    let result = fit::sample(&loaded.model, settings, &mut chains);
    for mut chain in chains {
        // The draws made before a failure are kept. That failure is the one to report.
        if result.is_err() && chain.sink.writer.has_started() {
            let _ = chain.sink.writer.flush();
        }
    }
    let outcomes = result.map_err(|failure| match &failure {
        Failure::Initialisation { chain, error } => match &jobs[*chain].inits {
            Some(path) => load::in_file(path, error),
            None => failure.to_string(),
        },
        Failure::Run(_) => failure.to_string(),
    })?;

    if let (Some(file), Some(first)) = (profile_file, outcomes.first()) {
        let costs = loaded.model.costs(&first.last_point).map_err(|error| error.to_string())?;
        io::profile::write(
            file,
            &costs.profiles,
            outcomes.iter().map(|outcome| outcome.gradients).sum(),
        )?;
    }

    let rejections = outcomes.iter().map(|outcome| &outcome.rejections);
    warn("proposals rejected after warmup, each counted as a divergence", rejections);
    let failed_rows = outcomes.iter().map(|outcome| &outcome.failed_rows);
    warn("draws whose generated quantities failed and are written as nan", failed_rows);
    Ok(())
}

/// One warning for all the times, in all the chains, that something went wrong.
fn warn<'a>(what: &str, mut troubles: impl Iterator<Item = &'a Trouble> + Clone) {
    let count: usize = troubles.clone().map(|trouble| trouble.count).sum();
    if let Some(first) = troubles.find_map(|trouble| trouble.first.as_ref()) {
        let first = first.to_string();
        console::exception(&format!(
            "{what}: {count}. The first:\n{}",
            console::unlabelled(&first)
        ));
    }
}

/// The timing lines that clients look for, on the console and at the end of a file.
pub fn elapsed_time(outcome: &Outcome) -> String {
    let seconds = |time: std::time::Duration| {
        io::format_real(time.as_micros() as f64 / 1e6, Precision::Figures(6))
    };
    format!(
        "\n Elapsed Time: {} seconds (Warm-up)\n{:15}{} seconds (Sampling)\n{:15}{} seconds (Total)\n",
        seconds(outcome.warmup_time),
        "",
        seconds(outcome.sampling_time),
        "",
        seconds(outcome.warmup_time + outcome.sampling_time),
    )
}

struct FileSink<'a, O> {
    writer: CsvWriter,
    observer: &'a mut O,
}

impl<O: Observer> Sink for FileSink<'_, O> {
    fn progress(&mut self, done: usize, phase: Phase) -> Result<(), Fatal> {
        self.observer.progress(done, phase);
        Ok(())
    }

    fn row(&mut self, row: &[f64], phase: Phase) -> Result<(), Fatal> {
        if phase == Phase::Sampling {
            self.observer.draw(row);
        }
        self.writer.row(row).map_err(Fatal)
    }

    fn adapted(&mut self, step_size: f64, metric: &[f64]) -> Result<(), Fatal> {
        self.writer.adaptation(step_size, metric);
        Ok(())
    }

    fn finish(&mut self, outcome: &Outcome) -> Result<(), Fatal> {
        self.writer.comment(&elapsed_time(outcome));
        self.writer.flush().map_err(Fatal)?;
        self.observer.finish(outcome);
        Ok(())
    }
}
