//! Warmup: each transition goes in, and a new step size (at times a new metric) comes out.

mod automatic;
mod step_size;
mod windowed;

use serde::{Deserialize, Serialize};

use super::integrator::Integrator;
use super::{InverseMetric, Transition};
use crate::infer::{Fatal, LogDensity, Rng};
use automatic::Automatic;
use windowed::Windowed;

/// A shorter warmup tunes only the step size.
const FEWEST_FOR_A_METRIC: usize = 20;

/// Which metric warmup looks for. All but the last follow Stan's scheme.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum MetricKind {
    /// Only the step size is tuned.
    Unit,
    Diagonal,
    Dense,
    /// Diagonal, low-rank or dense, as the draws and gradients show to be quickest.
    Automatic,
}

impl MetricKind {
    pub(super) fn identity(self, n: usize) -> InverseMetric {
        match self {
            Self::Dense => {
                InverseMetric::Dense((0..n * n).map(|k| f64::from(k % (n + 1) == 0)).collect())
            }
            _ => InverseMetric::Diagonal(vec![1.0; n]),
        }
    }
}

/// The settings of warmup, under CmdStan's names.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Adaptation {
    /// The target acceptance rate.
    pub delta: f64,
    /// How far the log step size may stray from its anchor: smaller is further.
    pub gamma: f64,
    /// How quickly the averaged step size forgets early iterations.
    pub kappa: f64,
    /// Damps the first iterations.
    pub t0: f64,
    /// Iterations before the first window.
    pub init_buffer: usize,
    /// Iterations after the last window.
    pub term_buffer: usize,
    /// The length of the first window.
    pub window: usize,
}

impl Default for Adaptation {
    fn default() -> Self {
        Self {
            delta: 0.8,
            gamma: 0.05,
            kappa: 0.75,
            t0: 10.0,
            init_buffer: 75,
            term_buffer: 50,
            window: 25,
        }
    }
}

/// The state of adaptation in one chain.
#[derive(Clone, Serialize, Deserialize)]
pub struct Warmup(Scheme);

#[derive(Clone, Serialize, Deserialize)]
enum Scheme {
    Windowed(Box<Windowed>),
    Automatic(Box<Automatic>),
}

impl Warmup {
    pub(super) fn new(kind: MetricKind, settings: Adaptation, iterations: usize) -> Self {
        Self(match kind {
            MetricKind::Automatic => {
                Scheme::Automatic(Box::new(Automatic::new(settings, iterations)))
            }
            _ => Scheme::Windowed(Box::new(Windowed::new(kind, settings, iterations))),
        })
    }

    /// Returns the step size for the first transition, given a guess at it.
    pub(super) fn begin(
        &mut self,
        step_size: f64,
        integrator: &mut Integrator,
        density: &mut impl LogDensity,
        rng: &mut Rng,
    ) -> Result<f64, Fatal> {
        match &mut self.0 {
            Scheme::Windowed(scheme) => scheme.begin(step_size, integrator, density, rng),
            Scheme::Automatic(scheme) => scheme.begin(step_size, integrator, density, rng),
        }
    }

    /// The most doublings that the next trajectory is worth.
    pub(super) fn depth_limit(&self) -> u32 {
        match &self.0 {
            Scheme::Windowed(_) => u32::MAX,
            Scheme::Automatic(scheme) => scheme.depth_limit(),
        }
    }

    /// Learns from the transition just made. Returns the step size for the next.
    pub(super) fn learn(
        &mut self,
        transition: &Transition,
        integrator: &mut Integrator,
        density: &mut impl LogDensity,
        rng: &mut Rng,
    ) -> Result<f64, Fatal> {
        match &mut self.0 {
            Scheme::Windowed(scheme) => scheme.learn(transition, integrator, density, rng),
            Scheme::Automatic(scheme) => scheme.learn(transition, integrator, density, rng),
        }
    }

    /// The step size for sampling, unless there has been no iteration to average over.
    pub(super) fn final_step_size(&self) -> Option<f64> {
        match &self.0 {
            Scheme::Windowed(scheme) => scheme.final_step_size(),
            Scheme::Automatic(scheme) => scheme.final_step_size(),
        }
    }
}

fn draws_too_large() -> Fatal {
    Fatal(
        "the warmup draws are too large for their variance to be computed, so the posterior is \
         probably improper. Check that every parameter has a prior"
            .into(),
    )
}
