//! `stannic sample`: a program and its data in; a folder of draws, a table and warnings out.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use clap::value_parser;

use super::chains::{self, Job, Observer, Request};
use super::cmdstan::Config;
use super::cmdstan::sample::{MOST_CHAINS, settings};
use super::fitting::{self, MOST, positive};
use super::load::Loaded;
use super::output::Output;
use super::progress::{Bar, Bars};
use super::{Result, console, json, report};
use crate::analysis::{Origin, Overview, Rows, USUAL_QUANTILES, counted, too_few};
use crate::api;
use crate::io::Folder;
use crate::io::draws::{Fit, MOST_VALUES};
use crate::io::{self, checkpoint::Files};
use crate::model::fit::{Phase, Settings, State};

#[derive(clap::Args)]
#[command(allow_negative_numbers = true)]
pub struct Arguments {
    #[command(flatten)]
    common: fitting::Options,
    /// The number of chains
    #[arg(long, value_name = "N", default_value_t = api::Sample::default().chains, value_parser = value_parser!(u32).range(1..=MOST_CHAINS))]
    chains: u32,
    /// Warmup iterations per chain; with 0, nothing is tuned
    #[arg(long, value_name = "N", default_value_t = api::Sample::default().warmup, value_parser = value_parser!(u32).range(..=MOST))]
    warmup: u32,
    /// Iterations per chain after warmup
    #[arg(long, value_name = "N", default_value_t = api::Sample::default().draws, value_parser = value_parser!(u32).range(1..=MOST))]
    draws: u32,
    /// Keep one iteration in this many
    #[arg(long, value_name = "N", default_value_t = api::Sample::default().thin, value_parser = value_parser!(u32).range(1..=MOST))]
    thin: u32,
    /// Write the warmup draws too
    #[arg(long)]
    save_warmup: bool,
    /// The target acceptance rate; raise it against divergences
    #[arg(long, value_name = "RATE", default_value_t = api::Sample::default().adapt_delta, value_parser = rate)]
    adapt_delta: f64,
    /// The most doublings of a trajectory
    #[arg(long, value_name = "N", default_value_t = api::Sample::default().max_depth, value_parser = value_parser!(u32).range(1..=MOST))]
    max_depth: u32,
    /// Use Stan's own warmup, for this form of metric [default: choose the form automatically]
    #[arg(long, value_name = "FORM", value_parser = ["unit_e", "diag_e", "dense_e"])]
    metric: Option<String>,
    /// A JSON file with the metric to start from, and perhaps the step size
    #[arg(long, value_name = "FILE")]
    metric_file: Option<PathBuf>,
    /// The step size, or with warmup the first guess at it [default: the metric file's, or 1]
    #[arg(long, value_name = "SIZE", value_parser = positive)]
    step_size: Option<f64>,
    /// Write each chain's step size and metric as JSON, for --metric-file
    #[arg(long)]
    save_metric: bool,
    /// The time between checkpoints, from which `stannic resume` goes on [default: 10]
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    checkpoint_every: Option<Duration>,
    /// Keep no checkpoint
    #[arg(long, conflicts_with = "checkpoint_every")]
    no_checkpoint: bool,
    /// Keep the parameters at their initial values [default: if the program has none]
    #[arg(long)]
    fixed_param: bool,
    /// Write report.html, with diagnostics and plots, beside the draws
    #[arg(long)]
    report: bool,
}

fn rate(text: &str) -> Result<f64> {
    let rate = text.parse().ok().filter(|&rate| rate > 0.0 && rate < 1.0);
    rate.ok_or_else(|| "it must be a number above 0 and below 1".into())
}

pub fn seconds(text: &str) -> Result<Duration> {
    Ok(Duration::from_secs_f64(positive(text)?.min(MOST as f64)))
}

impl Arguments {
    pub fn run(&self) -> Result {
        let began = Instant::now();
        let mut config = self.config()?;
        let mut loaded = self.common.load(config.seed()?)?;
        if self.fixed_param || loaded.model.dimension() == 0 {
            config = config.with("method.sample.algorithm", "fixed_param");
        }
        if let Some(step_size) = self.step_size(loaded.model.dimension())? {
            config = config.with("method.sample.algorithm.hmc.stepsize", step_size);
        }
        let settings = settings(&config)?;
        let columns = settings.columns(&loaded.model);
        let names: Vec<&str> = columns.iter().map(|column| &*column.name).collect();
        Output::select(&loaded, &names, &self.common.variables)?;
        let (mut stored, places) =
            loaded.model.distinct(&Vec::from_iter(0..names.len()), names.len());
        let rows = self.chains as usize * self.draws.div_ceil(self.thin) as usize;
        // Too many to hold for the summary are read back from the files.
        if stored.len() > MOST_VALUES / rows {
            stored.clear();
        }

        let folder = self.common.claim_folder()?;
        if self.report {
            io::report::check(&folder.path.join(io::report::NAME))?;
        }
        let values = self.sample(&mut loaded, config, &settings, &folder, &stored)?;

        let files: Vec<_> = (1..=self.chains).map(|id| self.chain_file(&folder, id)).collect();
        let seconds = began.elapsed().as_secs_f64();
        let overview = if stored.is_empty() {
            Fit::open(&files)?.summarise(&[], &USUAL_QUANTILES, settings.threads)?.overview
        } else {
            let draws: Vec<&[f64]> = values.iter().map(Vec::as_slice).collect();
            let origin = settings.hmc().map_or(Origin::FixedParameters, |_| Origin::Chains);
            Overview { origin, ..Overview::new(&names, &places, &draws, settings.threads) }
        };
        let short = too_few(overview.draws_per_chain());
        let mut warnings = Vec::from_iter(short.filter(|_| overview.origin == Origin::Chains));
        warnings.extend(overview.warnings(self.max_depth));
        let variables = &self.common.variables;
        let shown = if self.common.json {
            let model = self.common.build.program.model_name();
            let summary = json::summary(Some(&model), "sample", &overview, Rows::all_of(variables));
            json::print(json::of_new_fit(summary, settings.seed, seconds, &folder.path), &warnings)
        } else {
            console::conclude(
                &format!(
                    "{} of {} in {seconds:.2} s, with seed {}, written to {}\n\n{}",
                    counted(self.chains as usize, "chain"),
                    counted(self.draws.div_ceil(self.thin) as usize, "draw"),
                    settings.seed,
                    folder.path.display(),
                    overview.table(variables),
                ),
                &warnings,
            )
        };
        if self.report {
            drop(values);
            report::on_new_fit(&files, &folder.path, variables)?;
        }
        shown
    }

    /// The same request in CmdStan's terms, which is how the files record it.
    fn config(&self) -> Result<Config> {
        let hmc = "method.sample.algorithm.hmc";
        let mut config = self.common.config("sample")?;
        if let Some(metric) = &self.metric {
            config = config.with(&format!("{hmc}.metric"), metric);
        }
        if let Some(file) = &self.metric_file {
            config = config.with(&format!("{hmc}.metric_file"), file.display());
        }
        Ok(config
            .with("method.sample.adapt.save_metric", u8::from(self.save_metric && self.warmup > 0))
            .with("method.sample.num_samples", self.draws)
            .with("method.sample.num_warmup", self.warmup)
            .with("method.sample.save_warmup", u8::from(self.save_warmup))
            .with("method.sample.thin", self.thin)
            .with("method.sample.adapt.engaged", u8::from(self.warmup > 0))
            .with("method.sample.adapt.delta", self.adapt_delta)
            .with(&format!("{hmc}.engine.nuts.max_depth"), self.max_depth)
            .with("method.sample.num_chains", self.chains))
    }

    fn step_size(&self, dimension: usize) -> Result<Option<f64>> {
        let file = self.metric_file.as_ref().filter(|_| self.step_size.is_none());
        let file = file.map(|path| io::metric::read(path, dimension)).transpose()?;
        Ok(self.step_size.or(file.and_then(|file| file.step_size)))
    }

    fn chain_file(&self, folder: &Folder, id: u32) -> PathBuf {
        self.common.written.format.file(&folder.chain_file(id))
    }

    /// Runs the chains, and returns the `kept` columns of each one's rows.
    fn sample(
        &self,
        loaded: &mut Loaded,
        config: Config,
        settings: &Settings,
        folder: &Folder,
        kept: &[usize],
    ) -> Result<Vec<Vec<f64>>> {
        let format = self.common.written.format;
        let config = config
            .with("output.file", format.file(&folder.path.join("chain")).display())
            .with("output.profile_file", folder.path.join("profile.csv").display());
        let bars = Bars::new(settings.iterations());
        let job = |id: u32| Job {
            id,
            inits: config.init_file().map(PathBuf::from),
            metric_file: self.metric_file.clone(),
            outputs: Files {
                draws: self.chain_file(folder, id),
                diagnostics: None,
                metric: self.save_metric.then(|| folder.metric_file(id)),
            },
            observer: Watcher { bar: bars.add(id), kept, values: Vec::new() },
        };
        let mut jobs: Vec<_> = (1..=self.chains).map(job).collect();
        let interval = self.checkpoint_every.unwrap_or(chains::INTERVAL);
        let request = Request {
            build: &self.common.build,
            config: &config,
            settings: *settings,
            everyday: true,
            format,
            checkpoint: (!self.no_checkpoint).then(|| (folder.checkpoint(), interval)),
            earlier: folder.earlier.clone(),
        };
        chains::sample(request, loaded, &mut jobs)?;
        Ok(jobs.into_iter().map(|job| job.observer.values).collect())
    }
}

/// Keeps a chain's draws for the summary, and shows its progress on a terminal.
struct Watcher<'a> {
    bar: Bar,
    kept: &'a [usize],
    values: Vec<f64>,
}

impl Observer for Watcher<'_> {
    fn progress(&mut self, done: usize, phase: Phase) {
        self.bar.progress(done, phase);
    }

    fn draw(&mut self, row: &[f64]) {
        self.values.extend(self.kept.iter().map(|&index| row[index]));
    }

    fn finish(&mut self, state: &State, fault: Option<&str>) {
        self.bar.finish(state, fault);
    }
}
