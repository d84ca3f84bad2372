//! One Markov chain: a density and a starting point go in, and each call gives the next draw.

use std::borrow::Cow;

use rand::RngExt;
use serde::{Deserialize, Serialize};

use super::integrator::Integrator;
use super::metric::Metric;
use super::warmup::Warmup;
use super::{Adaptation, InverseMetric, MetricKind, fixed_length, nuts};
use crate::infer::{Fatal, LogDensity, Rng};

/// How a trajectory's length is set.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Engine {
    /// Until it turns back, with fewer than `2^max_depth` steps.
    Nuts { max_depth: u32 },
    /// As many whole steps as fit in this integration time, and at least one.
    Static { time: f64 },
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct HmcSettings {
    pub engine: Engine,
    pub metric: MetricKind,
    /// The step size, or with adaptation the first guess at it.
    pub step_size: f64,
    /// Each iteration's step size is drawn uniformly within this fraction of the nominal one.
    pub jitter: f64,
    /// `None` keeps the step size and the first metric throughout.
    pub adaptation: Option<Adaptation>,
}

impl Default for HmcSettings {
    fn default() -> Self {
        Self {
            engine: Engine::Nuts { max_depth: 10 },
            metric: MetricKind::Automatic,
            step_size: 1.0,
            jitter: 0.0,
            adaptation: Some(Adaptation::default()),
        }
    }
}

/// What the sampler reports about one iteration.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Transition {
    pub log_density: f64,
    /// The Metropolis acceptance probability: for NUTS, the mean over every step taken.
    pub acceptance: f64,
    pub step_size: f64,
    /// The number of doublings, which is zero for a static trajectory.
    pub depth: u32,
    pub leapfrogs: u64,
    pub divergent: bool,
    pub energy: f64,
    /// The greatest rise in energy along the trajectory.
    pub worst_error: f64,
}

/// All that a chain needs, with its settings, to go on with the very same draws.
#[derive(Serialize, Deserialize)]
pub struct State<'a> {
    pub position: Vec<f64>,
    pub step_size: f64,
    pub inverse_metric: Cow<'a, InverseMetric>,
    pub rng: Rng,
    /// The iterations of adaptation that are still to come.
    pub warmup_left: usize,
    /// What adaptation has learnt so far. Its form belongs to one release: without it, the rest of
    /// warmup starts afresh from the position, step size and metric above.
    pub warmup: Option<Cow<'a, Warmup>>,
}

/// The state of a chain. Every call must be given the same density.
pub struct Chain {
    integrator: Integrator,
    rng: Rng,
    engine: Engine,
    jitter: f64,
    step_size: f64,
    warmup: Option<Warmup>,
    warmup_left: usize,
}

impl Chain {
    /// A chain at `start` that adapts during its first `warmup` iterations. Its first metric is the
    /// one given, or else the identity.
    pub fn new(
        density: &mut impl LogDensity,
        start: &[f64],
        settings: &HmcSettings,
        metric: Option<&InverseMetric>,
        warmup: usize,
        rng: Rng,
    ) -> Result<Self, Fatal> {
        let identity = || Cow::Owned(settings.metric.identity(start.len()));
        let state = State {
            position: start.to_vec(),
            step_size: settings.step_size,
            inverse_metric: metric.map_or_else(identity, Cow::Borrowed),
            rng,
            warmup_left: warmup,
            warmup: None,
        };
        Self::resume(density, settings, state)
    }

    pub fn resume(
        density: &mut impl LogDensity,
        settings: &HmcSettings,
        state: State,
    ) -> Result<Self, Fatal> {
        let State { position, mut step_size, inverse_metric, mut rng, warmup_left, warmup } = state;
        let metric = Metric::new(inverse_metric.into_owned(), density.dimension())?;
        let mut integrator = Integrator::new(density, &position, metric)?;
        let adaptation = settings.adaptation.filter(|_| warmup_left > 0 && !position.is_empty());
        let warmup = match (adaptation, warmup) {
            (None, _) => None,
            (Some(_), Some(warmup)) => Some(warmup.into_owned()),
            (Some(adaptation), None) => {
                let mut warmup = Warmup::new(settings.metric, adaptation, warmup_left);
                step_size = warmup.begin(step_size, &mut integrator, density, &mut rng)?;
                Some(warmup)
            }
        };
        let warmup_left = if warmup.is_some() { warmup_left } else { 0 };
        let (engine, jitter) = (settings.engine, settings.jitter);
        Ok(Self { integrator, rng, engine, jitter, step_size, warmup, warmup_left })
    }

    pub fn state(&self) -> State<'_> {
        State {
            position: self.position().to_vec(),
            step_size: self.step_size,
            inverse_metric: Cow::Borrowed(self.inverse_metric()),
            rng: self.rng.clone(),
            warmup_left: self.warmup_left,
            warmup: self.warmup.as_ref().map(Cow::Borrowed),
        }
    }

    /// Makes one transition, and learns from it if warmup is not over.
    pub fn step(&mut self, density: &mut impl LogDensity) -> Result<Transition, Fatal> {
        let (integrator, rng) = (&mut self.integrator, &mut self.rng);
        let mut step_size = self.step_size;
        if self.jitter > 0.0 {
            step_size *= 1.0 + self.jitter * (2.0 * rng.random::<f64>() - 1.0);
        }
        let transition = match self.engine {
            Engine::Nuts { max_depth } => {
                let limit = self.warmup.as_ref().map_or(max_depth, Warmup::depth_limit);
                nuts::transition(integrator, density, rng, step_size, max_depth.min(limit))?
            }
            Engine::Static { time } => {
                let steps = ((time / self.step_size) as u64).max(1);
                fixed_length::transition(integrator, density, rng, step_size, steps)?
            }
        };
        if let Some(warmup) = &mut self.warmup {
            self.step_size = warmup.learn(&transition, integrator, density, rng)?;
            self.warmup_left -= 1;
            if self.warmup_left == 0 {
                self.step_size = warmup.final_step_size().unwrap_or(self.step_size);
                self.warmup = None;
            }
        }
        Ok(transition)
    }

    /// The latest draw, on the unconstrained scale.
    pub fn position(&self) -> &[f64] {
        self.integrator.position()
    }

    /// The gradient of the log density at the latest draw.
    pub fn gradient(&self) -> &[f64] {
        self.integrator.gradient()
    }

    /// Makes [`momentum`](Self::momentum) available, at some cost in speed. It changes no draw.
    pub fn keep_momenta(&mut self) {
        self.integrator.keep_momenta();
    }

    /// The momentum that the trajectory had at the latest draw, if momenta are kept.
    pub fn momentum(&self) -> Option<Vec<f64>> {
        self.integrator.momentum()
    }

    /// The nominal step size of the next transition.
    pub fn step_size(&self) -> f64 {
        self.step_size
    }

    pub fn inverse_metric(&self) -> &InverseMetric {
        self.integrator.metric().inverse()
    }
}
