//! What all the chains of a fit have in common, and the columns that follow from it.

use crate::infer::{Engine, HmcSettings, MetricKind, Transition};
use crate::model::{Column, Model};

/// The samplers' columns, with whether each holds integers.
const NUTS_COLUMNS: [(&str, bool); 7] = [
    ("lp__", false),
    ("accept_stat__", false),
    ("stepsize__", false),
    ("treedepth__", true),
    ("n_leapfrog__", true),
    ("divergent__", true),
    ("energy__", false),
];
const STATIC_COLUMNS: [(&str, bool); 5] = [
    ("lp__", false),
    ("accept_stat__", false),
    ("stepsize__", false),
    ("int_time__", false),
    ("energy__", false),
];

/// How a chain moves.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Sampler {
    Hmc(HmcSettings),
    /// Parameters keep their initial values, and there is no warmup.
    FixedParameters,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Settings {
    pub sampler: Sampler,
    pub warmup: usize,
    /// Iterations after warmup, before thinning.
    pub draws: usize,
    /// Each phase keeps its first iteration, and then one in this many.
    pub thin: usize,
    pub save_warmup: bool,
    /// Whether each row comes with one of [`Settings::diagnostic_columns`].
    pub diagnostics: bool,
    pub seed: u64,
    /// Parameters without an initial value start within this distance of zero, unconstrained.
    pub init_radius: f64,
    /// The threads to use: one for each chain that runs at once, and any others for their gradients.
    pub threads: usize,
}

impl Settings {
    pub fn hmc(&self) -> Option<&HmcSettings> {
        match &self.sampler {
            Sampler::Hmc(hmc) => Some(hmc),
            Sampler::FixedParameters => None,
        }
    }

    /// The number of warmup iterations that will be run.
    pub fn warmup_iterations(&self) -> usize {
        self.hmc().map_or(0, |_| self.warmup)
    }

    /// Which warmup a fit has, as its files name it.
    pub fn warmup_scheme(&self) -> &'static str {
        match self.hmc().filter(|hmc| hmc.adaptation.is_some()).map(|hmc| hmc.metric) {
            None => "none",
            Some(MetricKind::Automatic) => "automatic",
            Some(MetricKind::Unit | MetricKind::Diagonal | MetricKind::Dense) => "stan",
        }
    }

    /// The number of iterations of both phases.
    pub fn iterations(&self) -> usize {
        self.warmup_iterations() + self.draws
    }

    /// The columns of each row: the sampler's, then the model's.
    pub fn columns(&self, model: &Model) -> Vec<Column> {
        self.leading_columns().chain(model.columns().iter().cloned()).collect()
    }

    /// The sampler's columns; then the position, the momentum and the gradient of the potential.
    pub fn diagnostic_columns(&self, model: &Model) -> Vec<Column> {
        let names = self.hmc().map_or_else(Vec::new, |_| model.unconstrained_names());
        let prefixed = |prefix| {
            names.iter().map(move |name| Column { name: format!("{prefix}{name}"), integer: false })
        };
        self.leading_columns().chain(["", "p_", "g_"].into_iter().flat_map(prefixed)).collect()
    }

    pub(super) fn leading_columns(&self) -> impl ExactSizeIterator<Item = Column> {
        let columns = match self.hmc().map(|hmc| hmc.engine) {
            Some(Engine::Nuts { .. }) => &NUTS_COLUMNS[..],
            Some(Engine::Static { .. }) => &STATIC_COLUMNS,
            None => &NUTS_COLUMNS[..2],
        };
        columns.iter().map(|&(name, integer)| Column { name: name.into(), integer })
    }
}

/// Fills the sampler's columns at the start of `row`.
#[inline]
pub(super) fn describe(transition: &Transition, engine: Engine, row: &mut [f64]) {
    let &Transition { log_density, acceptance, step_size, energy, .. } = transition;
    match engine {
        Engine::Nuts { .. } => row[..NUTS_COLUMNS.len()].copy_from_slice(&[
            log_density,
            acceptance,
            step_size,
            f64::from(transition.depth),
            transition.leapfrogs as f64,
            f64::from(transition.divergent),
            energy,
        ]),
        Engine::Static { time } => row[..STATIC_COLUMNS.len()].copy_from_slice(&[
            log_density,
            acceptance,
            step_size,
            time,
            energy,
        ]),
    }
}
