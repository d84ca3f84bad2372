//! One Markov chain: a density and a starting point go in, and each call gives the next draw.

use rand::RngExt;

use super::integrator::Integrator;
use super::warmup::{self, Warmup};
use super::{Adaptation, Fatal, LogDensity, Rng, Transition, nuts};

/// The settings of the No-U-Turn sampler.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct NutsSettings {
    /// A trajectory has fewer than `2^max_depth` steps.
    pub max_depth: u32,
    /// The step size, or with adaptation the first guess at it.
    pub step_size: f64,
    /// Each iteration's step size is drawn uniformly within this fraction of the nominal one.
    pub jitter: f64,
    /// `None` keeps the step size and the unit metric throughout.
    pub adaptation: Option<Adaptation>,
}

impl Default for NutsSettings {
    fn default() -> Self {
        Self { max_depth: 10, step_size: 1.0, jitter: 0.0, adaptation: Some(Adaptation::default()) }
    }
}

/// The state of a NUTS chain. Every call must be given the same density.
pub struct Chain {
    integrator: Integrator,
    rng: Rng,
    max_depth: u32,
    jitter: f64,
    step_size: f64,
    warmup: Option<Warmup>,
    warmup_left: usize,
}

impl Chain {
    /// A chain at `start` that adapts during its first `warmup` iterations.
    pub fn new(
        density: &mut impl LogDensity,
        start: &[f64],
        settings: &NutsSettings,
        warmup: usize,
        mut rng: Rng,
    ) -> Result<Self, Fatal> {
        let NutsSettings { max_depth, mut step_size, jitter, adaptation } = *settings;
        let mut integrator = Integrator::new(density, start)?;
        let adapting = adaptation
            .filter(|_| warmup > 0 && !start.is_empty())
            .map(|adaptation| Warmup::new(adaptation, warmup, step_size, start.len()));
        if adapting.is_some() {
            step_size = warmup::find_step_size(step_size, &mut integrator, density, &mut rng)?;
        }
        let (warmup_left, warmup) = (warmup, adapting);
        Ok(Self { integrator, rng, max_depth, jitter, step_size, warmup, warmup_left })
    }

    /// Makes one transition, and learns from it if warmup is not over.
    pub fn step(&mut self, density: &mut impl LogDensity) -> Result<Transition, Fatal> {
        let (integrator, rng) = (&mut self.integrator, &mut self.rng);
        let mut step_size = self.step_size;
        if self.jitter > 0.0 {
            step_size *= 1.0 + self.jitter * (2.0 * rng.random::<f64>() - 1.0);
        }
        let transition = nuts::transition(integrator, density, rng, step_size, self.max_depth)?;
        if let Some(warmup) = &mut self.warmup {
            self.step_size = warmup.learn(transition.acceptance, integrator, density, rng)?;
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

    /// The nominal step size of the next transition.
    pub fn step_size(&self) -> f64 {
        self.step_size
    }

    /// The diagonal of the inverse metric.
    pub fn inverse_metric(&self) -> &[f64] {
        self.integrator.metric.inverse()
    }
}
