//! A model and the sampler's options in, chains in memory out.

use std::path::PathBuf;

use super::require_counts;
use crate::api::error::require;
use crate::api::fit::Chain;
use crate::api::record::Record;
use crate::api::run::Job;
use crate::api::{Error, ErrorKind, Fit, Model, Result, Run};
use crate::infer::{Adaptation, Engine, Fatal, HmcSettings, InverseMetric, MetricKind};
use crate::io::{self, Precision};
use crate::model::fit::{self, Failure, MOST_CHAINS, Next, Phase, Sampler, Settings, Sink, State};

/// The options of [`Model::sample`]. They and their defaults are those of `stannic sample`.
#[derive(Clone, Debug, PartialEq)]
pub struct Sample {
    /// The number of chains.
    pub chains: u32,
    /// Iterations of warmup for each chain. With 0, nothing is tuned.
    pub warmup: u32,
    /// Iterations for each chain after warmup.
    pub draws: u32,
    /// Keeps one iteration in this many.
    pub thin: u32,
    /// Keeps the warmup draws too, for [`Fit::warmup_draws`].
    pub save_warmup: bool,
    /// The target acceptance rate. Raise it against divergences.
    pub adapt_delta: f64,
    /// The most doublings of a trajectory.
    pub max_depth: u32,
    /// The form of the metric. Any but the automatic one is tuned by Stan's own warmup.
    pub metric: MetricKind,
    /// A JSON file with the metric to start from, and perhaps the step size.
    pub metric_file: Option<PathBuf>,
    /// The step size, or with warmup the first guess at it.
    pub step_size: Option<f64>,
    /// Keeps the parameters at their initial values, as happens anyway if there are none.
    pub fixed_param: bool,
}

impl Default for Sample {
    fn default() -> Self {
        Self {
            chains: 4,
            warmup: 1000,
            draws: 1000,
            thin: 1,
            save_warmup: false,
            adapt_delta: 0.8,
            max_depth: 10,
            metric: MetricKind::Automatic,
            metric_file: None,
            step_size: None,
            fixed_param: false,
        }
    }
}

impl Sample {
    /// An error if an option is out of range.
    pub fn check(&self) -> Result<()> {
        let chains = format!("chains must be from 1 to {MOST_CHAINS}");
        require((1..=MOST_CHAINS).contains(&self.chains.into()), &chains)?;
        require_counts(&[
            ("draws", self.draws),
            ("thin", self.thin),
            ("max_depth", self.max_depth),
        ])?;
        let is_rate = self.adapt_delta > 0.0 && self.adapt_delta < 1.0;
        require(is_rate, "adapt_delta must be above 0 and below 1")?;
        let is_size = self.step_size.is_none_or(|size| size > 0.0 && size.is_finite());
        require(is_size, "step_size must be above 0")
    }

    /// How the chains move, and the metric that they start with.
    fn sampler(
        &self,
        dimension: usize,
    ) -> std::result::Result<(Sampler, Option<InverseMetric>), String> {
        if self.fixed_param || dimension == 0 {
            return Ok((Sampler::FixedParameters, None));
        }
        let (path, usual) = (self.metric_file.as_deref(), HmcSettings::default());
        let file = path.map(|path| io::metric::read(path, dimension)).transpose()?;
        let adaptation = Adaptation { delta: self.adapt_delta, ..Adaptation::default() };
        let hmc = HmcSettings {
            engine: Engine::Nuts { max_depth: self.max_depth },
            metric: self.metric,
            step_size: self
                .step_size
                .or(file.and_then(|file| file.step_size))
                .unwrap_or(usual.step_size),
            adaptation: (self.warmup > 0).then_some(adaptation),
            ..usual
        };
        let metric = path.map(|path| io::metric::first(path, &hmc, dimension)).transpose()?;
        Ok((Sampler::Hmc(hmc), metric))
    }

    /// As a Stan CSV file records them.
    fn recorded(&self, settings: &Settings) -> Vec<(&'static str, String)> {
        let mut recorded = vec![
            ("num_samples", self.draws.to_string()),
            ("num_warmup", self.warmup.to_string()),
            ("save_warmup", u8::from(self.save_warmup).to_string()),
            ("thin", self.thin.to_string()),
            ("adapt.engaged", u8::from(self.warmup > 0).to_string()),
            ("adapt.delta", self.adapt_delta.to_string()),
            ("algorithm", settings.hmc().map_or("fixed_param", |_| "hmc").into()),
        ];
        let metric = match self.metric {
            MetricKind::Unit => "unit_e",
            MetricKind::Dense => "dense_e",
            MetricKind::Diagonal | MetricKind::Automatic => "diag_e",
        };
        if settings.hmc().is_some() {
            recorded.extend([
                ("algorithm.hmc.engine", "nuts".into()),
                ("algorithm.hmc.engine.nuts.max_depth", self.max_depth.to_string()),
                ("algorithm.hmc.metric", metric.into()),
            ]);
        }
        recorded.push(("num_chains", self.chains.to_string()));
        recorded
    }

    fn run(&self, job: &Job) -> Result<Fit> {
        let (model, starts) = (job.model, job.starts(&job.run.init, self.chains)?);
        let (sampler, metric) = self.sampler(model.dimension()).map_err(ErrorKind::Data.of())?;
        let settings = Settings {
            sampler,
            warmup: self.warmup as usize,
            draws: self.draws as usize,
            thin: self.thin as usize,
            save_warmup: self.save_warmup,
            diagnostics: false,
            seed: job.seed,
            init_radius: starts.radius,
            threads: job.threads,
        };
        let mut density = model.density(true)?;
        let record = Record::new(job, settings.columns(model));
        let rows = if self.save_warmup { settings.iterations() } else { settings.draws };
        let rows = rows.div_ceil(settings.thin);
        let empty = record.chains(self.chains, rows, "sample", &self.recorded(&settings))?;

        let mut chains = Vec::new();
        for (start, mut chain) in starts.all().into_iter().zip(empty) {
            job.run.heed()?;
            let (id, inits) = (start.seed.id, start.inits.map(|(values, _)| values));
            let state = State::initial(model, &settings, id, inits, metric.clone(), &mut density)?;
            chain.header.settings.push(("stannic_warmup".into(), settings.warmup_scheme().into()));
            let (total, kind) = (settings.iterations(), self.metric);
            let sink = MemorySink { run: job.run, record: &record, id, total, kind, chain };
            chains.push(fit::Chain { state, sink });
        }
        drop(density);
        let outcome = fit::sample(model, &settings, &mut chains);

        let mut notes = starts.warnings;
        notes.extend(State::troubles(chains.iter().map(|chain| &chain.state)));
        let chains = chains.into_iter().map(|chain| chain.sink.chain).collect();
        let fault = match outcome {
            Ok(faults) => faults.into_iter().flatten().next().map(ErrorKind::Run.of()),
            Err(Failure::Run(fatal)) => return Err(fatal.into()),
            Err(Failure::Stopped) => return Err(stopped(record, chains, notes)),
        };
        notes.extend(fault.as_ref().map(Error::to_string));
        let fit = record.finish(chains, notes);
        match fault {
            Some(fault) => Err(fault.with_fit(fit)),
            None => Ok(fit),
        }
    }
}

/// The error for chains that were stopped, with their draws if they have any. A fit is as long as
/// its shortest chain, so those that are far behind are left out.
fn stopped(record: Record, mut chains: Vec<Chain>, mut notes: Vec<String>) -> Error {
    let error = Error::new(ErrorKind::Run, "the chains were stopped");
    let count = |chain: &Chain| chain.values.len() / record.width() - chain.leading;
    let (planned, most) = (chains.len(), chains.iter().map(count).max().unwrap_or(0));
    if most == 0 {
        return error;
    }
    chains.retain(|chain| 2 * count(chain) >= most);
    let (kept, least) = (chains.len(), chains.iter().map(count).min().unwrap_or(0));
    notes.push(format!(
        "the run was interrupted: these are the first {least} draws of {kept} of its {planned} chains."
    ));
    error.with_fit(record.finish(chains, notes))
}

impl Model {
    /// Draws from the posterior by NUTS.
    ///
    /// It is an error if the posterior is seen to be improper, or if a chain never moves. Lesser
    /// doubts are the fit's [warnings](Fit::warnings). The error of a cancelled run
    /// [has](Error::into_fit) the draws so far.
    pub fn sample(&self, options: &Sample, run: &Run) -> Result<Fit> {
        options.check()?;
        run.perform(self, None, |job| options.run(job))
    }
}

struct MemorySink<'a> {
    run: &'a Run,
    record: &'a Record<'a>,
    id: u32,
    total: usize,
    kind: MetricKind,
    chain: Chain,
}

type Sent = std::result::Result<(), Fatal>;

impl Sink for MemorySink<'_> {
    #[inline]
    fn progress(&mut self, done: usize, _: Phase) -> Next {
        if self.run.report(self.id, done, self.total).is_ok() { Next::Continue } else { Next::Stop }
    }

    fn is_interrupted(&self) -> bool {
        self.run.cancel.is_cancelled()
    }

    #[inline]
    fn row(&mut self, row: &[f64], phase: Phase) -> Sent {
        self.record.push(row, &mut self.chain.values);
        self.chain.leading += usize::from(phase == Phase::Warmup);
        Ok(())
    }

    fn diagnostics(&mut self, _: &[f64]) -> Sent {
        Ok(())
    }

    fn adapted(&mut self, step_size: f64, metric: &InverseMetric) -> Sent {
        self.chain.tuning = io::metric::comments(step_size, metric, self.kind, Precision::Full);
        Ok(())
    }

    fn save(&mut self, _: &State) -> Sent {
        Ok(())
    }

    fn finish(&mut self, state: &State, _: Option<&str>) -> Sent {
        self.chain.closing = io::metric::closing_comments(state, self.kind, Precision::Full);
        Ok(())
    }
}
