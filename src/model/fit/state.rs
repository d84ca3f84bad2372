//! A chain between two iterations: all that it needs to go on with the very same draws.
//!
//! Checkpoints store this by the names of its fields, so every later release must read these
//! names. Only `warmup` may change its form, and it is kept as bytes for that reason.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

use super::Settings;
use crate::infer::{self, Fatal, HmcSettings, InverseMetric, LogDensity, Purpose, Rng, stream};
use crate::model::{Density, Error, Model};
use crate::value::Bindings;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct State {
    /// Selects the chain's random streams.
    pub id: u32,
    /// The iterations done, over both phases.
    pub done: usize,
    /// Unconstrained points: the initial one, the first draw after warmup, and the latest.
    pub(super) origin: Vec<f64>,
    pub(super) first_draw: Vec<f64>,
    pub position: Vec<f64>,
    /// Whether `position` is wholly random, so that the chain may look for a better one.
    #[serde(default)]
    pub has_random_start: bool,
    pub step_size: f64,
    /// `None` is the identity, before the chain has begun.
    pub metric: Option<InverseMetric>,
    pub(super) sampler_rng: Rng,
    pub(super) output_rng: Rng,
    /// What adaptation has learnt, while it lasts.
    warmup: Option<ByteBuf>,
    pub gradients: u64,
    /// The seconds spent on warmup, and on sampling.
    pub seconds: [f64; 2],
    /// Proposals rejected after warmup. Those during it say little: early steps are wild.
    pub rejections: Trouble,
    /// Rows that hold NaN because generated quantities failed.
    pub failed_rows: Trouble,
}

/// A fault that the chain survived, however often it came.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Trouble {
    pub count: usize,
    /// The message of the first.
    pub first: Option<String>,
}

impl Trouble {
    /// One warning for all the times, in all the chains, that something went wrong.
    pub fn report<'a>(
        what: &str,
        mut troubles: impl Iterator<Item = &'a Trouble> + Clone,
    ) -> Option<String> {
        let count: usize = troubles.clone().map(|trouble| trouble.count).sum();
        let first = troubles.find_map(|trouble| trouble.first.as_ref())?;
        let first = first.strip_prefix("error: ").unwrap_or(first);
        Some(format!("{what}: {count}. The first:\n{first}"))
    }
}

impl State {
    /// A chain that is yet to begin.
    pub fn new(
        settings: &Settings,
        id: u32,
        point: Vec<f64>,
        metric: Option<InverseMetric>,
    ) -> Self {
        Self {
            id,
            done: 0,
            origin: point.clone(),
            first_draw: Vec::new(),
            position: point,
            has_random_start: false,
            step_size: settings.hmc().map_or(0.0, |hmc| hmc.step_size),
            metric,
            sampler_rng: stream(settings.seed, id, Purpose::Sampler),
            output_rng: stream(settings.seed, id, Purpose::Output),
            warmup: None,
            gradients: 0,
            seconds: [0.0; 2],
            rejections: Trouble::default(),
            failed_rows: Trouble::default(),
        }
    }

    /// The same, at a usable point that has the `inits` and is otherwise random.
    pub fn initial(
        model: &Model,
        settings: &Settings,
        id: u32,
        inits: Option<&Bindings>,
        metric: Option<InverseMetric>,
        density: &mut Density,
    ) -> Result<Self, Error> {
        let mut rng = stream(settings.seed, id, Purpose::Inits);
        let point = model.initial_point(inits, settings.init_radius, density, &mut rng)?;
        let has_random_start = inits.is_none() && settings.init_radius > 0.0;
        Ok(Self { has_random_start, ..Self::new(settings, id, point, metric) })
    }

    /// A warning for each kind of fault that the chains survived.
    pub fn troubles<'a>(states: impl Iterator<Item = &'a State> + Clone) -> Vec<String> {
        let rejections = Trouble::report(
            "proposals rejected after warmup, each counted as a divergence",
            states.clone().map(|state| &state.rejections),
        );
        let failed_rows = Trouble::report(
            "draws whose generated quantities failed and are written as nan",
            states.map(|state| &state.failed_rows),
        );
        rejections.into_iter().chain(failed_rows).collect()
    }

    /// The timing lines that clients look for, on the console and at the end of a file.
    pub fn elapsed_time(&self) -> String {
        let [warmup, sampling] = self.seconds;
        // rstan misreads a time that has an exponent.
        let [warmup, sampling, total] =
            [warmup, sampling, warmup + sampling].map(|seconds| format!("{seconds:.6}"));
        format!(
            "\n Elapsed Time: {warmup} seconds (Warm-up)\n{0:15}{sampling} seconds (Sampling)\n\
             {0:15}{total} seconds (Total)\n",
            ""
        )
    }

    /// If the chain is adapting, and did so in another release or in a form that cannot be read,
    /// has its warmup begin again from its present position and tuning. Says whether it did.
    pub fn restart_foreign_warmup(&mut self, same_release: bool) -> bool {
        let restart =
            self.warmup.is_some() && !(same_release && self.sampler_state(0).warmup.is_some());
        if restart {
            (self.done, self.warmup, self.failed_rows) = (0, None, Trouble::default());
        }
        restart
    }

    /// The sampler, for a run with this many iterations of warmup.
    pub(super) fn sampler(
        &self,
        density: &mut impl LogDensity,
        settings: &HmcSettings,
        warmup: usize,
    ) -> Result<infer::Chain, Fatal> {
        if self.metric.is_none() {
            let rng = self.sampler_rng.clone();
            return infer::Chain::new(density, &self.position, settings, None, warmup, rng);
        }
        infer::Chain::resume(
            density,
            settings,
            self.sampler_state(warmup.saturating_sub(self.done)),
        )
    }

    fn sampler_state(&self, warmup_left: usize) -> infer::State<'_> {
        let empty = Cow::Owned(InverseMetric::Diagonal(Vec::new()));
        infer::State {
            position: self.position.clone(),
            step_size: self.step_size,
            inverse_metric: self.metric.as_ref().map_or(empty, Cow::Borrowed),
            rng: self.sampler_rng.clone(),
            warmup_left,
            warmup: self.warmup.as_ref().and_then(|bytes| rmp_serde::from_slice(bytes).ok()),
        }
    }

    /// Takes in where the sampler has got to.
    pub(super) fn follow(&mut self, sampler: &infer::Chain) -> Result<(), Fatal> {
        let infer::State { position, step_size, inverse_metric, rng, warmup, .. } = sampler.state();
        let warmup = warmup.map(|warmup| rmp_serde::to_vec_named(&warmup)).transpose();
        let warmup = warmup.map_err(|error| Fatal(format!("cannot record the warmup: {error}")))?;
        self.warmup = warmup.map(ByteBuf::from);
        self.metric = Some(inverse_metric.into_owned());
        (self.position, self.step_size, self.sampler_rng) = (position, step_size, rng);
        Ok(())
    }
}
