//! The sampler's own columns of one chain in, measures of how its transitions went out.

use super::convergence::mean_and_variance;

/// Below this, resampling the momentum moves the chain too slowly between levels of energy.
pub const LEAST_E_BFMI: f64 = 0.3;

/// A real is NaN, and a count `None`, where the chain has no column for it.
#[derive(Clone, Debug, PartialEq)]
pub struct Transitions {
    pub count: usize,
    pub divergences: Option<usize>,
    /// The tree depth of each transition.
    pub depths: Vec<f64>,
    /// The mean squared change of energy between draws, over the variance of the energy.
    pub e_bfmi: f64,
    pub mean_step_size: f64,
    pub mean_acceptance: f64,
    pub mean_leapfrogs: f64,
    /// Whether momenta were drawn, and yet the log density never changed.
    pub is_stuck: bool,
}

impl Transitions {
    /// `column` gives the `count` values under a name, if there is such a column.
    pub fn new(count: usize, column: impl Fn(&str) -> Option<Vec<f64>>) -> Self {
        let mean = |name| column(name).map_or(f64::NAN, |values| mean_and_variance(&values).0);
        // Stan had the second name until 2.10.
        let divergent = column("divergent__").or_else(|| column("n_divergent__"));
        let energy = column("energy__").unwrap_or_default();
        let changes: f64 = energy.windows(2).map(|pair| (pair[1] - pair[0]).powi(2)).sum();
        let e_bfmi = match energy.len() {
            0..3 => f64::NAN,
            count => changes / count as f64 / mean_and_variance(&energy).1,
        };
        let is_constant = |values: Vec<f64>| values.iter().all(|&value| value == values[0]);
        Self {
            count,
            divergences: divergent.map(|flags| flags.iter().filter(|&&flag| flag > 0.0).count()),
            depths: column("treedepth__").unwrap_or_default(),
            e_bfmi,
            mean_step_size: mean("stepsize__"),
            mean_acceptance: mean("accept_stat__"),
            mean_leapfrogs: mean("n_leapfrog__"),
            is_stuck: count >= 20 && changes > 0.0 && column("lp__").is_some_and(is_constant),
        }
    }

    /// The title, value and useful decimals of each column in a table of chains.
    pub fn measures(&self, max_depth: Option<u32>) -> [(&'static str, f64, usize); 8] {
        let count = |count: Option<usize>| count.map_or(f64::NAN, |count| count as f64);
        let max_depth = max_depth.filter(|_| !self.depths.is_empty());
        let step_decimals = match self.mean_step_size {
            0.0 => 0.0,
            step => (2.0 - step.log10().floor()).clamp(0.0, 12.0),
        };
        [
            ("draws", self.count as f64, 0),
            ("step_size", self.mean_step_size, step_decimals as usize),
            ("acceptance", self.mean_acceptance, 2),
            ("leapfrogs", self.mean_leapfrogs, 1),
            ("deepest", self.depths.iter().copied().fold(f64::NAN, f64::max), 0),
            ("at_max_depth", count(max_depth.map(|depth| self.capped(depth))), 0),
            ("divergences", count(self.divergences), 0),
            ("e_bfmi", self.e_bfmi, 2),
        ]
    }

    /// How many transitions reached `max_depth`.
    pub fn capped(&self, max_depth: u32) -> usize {
        self.depths.iter().filter(|&&depth| depth >= f64::from(max_depth)).count()
    }
}
