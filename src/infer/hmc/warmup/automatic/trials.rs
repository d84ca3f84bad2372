//! How quickly the chain really moved under each metric that it has had.
//!
//! On a curved posterior, a metric that fits every draw and gradient well can still hold the chain
//! back, by shutting the directions that it would need to turn into. Only trying it shows that.

use serde::{Deserialize, Serialize};

/// Shorter trials say too little.
const SHORTEST: f64 = 25.0;
/// A trial's speed is discounted by this over the root of its length, before others must beat it.
const NOISE: f64 = 3.0;

#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Trials {
    finished: Vec<Trial>,
    current: Trial,
    last_draw: Vec<f64>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
struct Trial {
    rank: usize,
    /// Whether the metric came from enough draws to be blamed for a poor result.
    is_mature: bool,
    iterations: f64,
    work: f64,
    /// For each coordinate, the sum of its squared jumps.
    jumps: Vec<f64>,
}

impl Trial {
    /// The effective share of the draws of the slowest coordinate, were it autoregressive.
    fn share(&self, variances: &[f64]) -> f64 {
        let ratios = self.jumps.iter().zip(variances).map(|(jumps, variance)| jumps / variance);
        let renewal = ratios.fold(f64::INFINITY, f64::min) / (2.0 * self.iterations);
        renewal.min(1.0) / (2.0 - renewal.min(1.0))
    }

    /// Effective draws for each multiply-add.
    fn speed(&self, variances: &[f64]) -> f64 {
        self.share(variances) * self.iterations / self.work
    }
}

impl Trials {
    pub fn open(&mut self, rank: usize, is_mature: bool, draw: &[f64]) {
        self.current = Trial { rank, is_mature, jumps: vec![0.0; draw.len()], ..Trial::default() };
        draw.clone_into(&mut self.last_draw);
    }

    pub fn add(&mut self, draw: &[f64], work: f64) {
        self.current.iterations += 1.0;
        self.current.work += work;
        for ((jumps, last), &value) in
            self.current.jumps.iter_mut().zip(&mut self.last_draw).zip(draw)
        {
            *jumps += (value - std::mem::replace(last, value)).powi(2);
        }
    }

    pub fn close(&mut self) {
        let trial = std::mem::take(&mut self.current);
        if trial.iterations >= SHORTEST && !trial.jumps.is_empty() {
            self.finished.push(trial);
        }
    }

    pub fn latest_share(&self, variances: &[f64]) -> Option<f64> {
        self.finished.last().map(|trial| trial.share(variances))
    }

    pub fn has_diagonal(&self) -> bool {
        self.finished.iter().any(|trial| trial.rank == 0)
    }

    /// The rank of the quickest metric, if a higher one was clearly slower.
    pub fn rank_limit(&self, variances: &[f64]) -> Option<usize> {
        let speeds = self.finished.iter().map(|trial| (trial, trial.speed(variances)));
        let sure = |(trial, speed): (&Trial, f64)| {
            (trial.rank, speed / (1.0 + NOISE / trial.iterations.sqrt()))
        };
        let (rank, best) = speeds.clone().map(sure).max_by(|a, b| a.1.total_cmp(&b.1))?;
        let higher = speeds.filter(|(trial, _)| trial.is_mature && trial.rank > rank + rank / 2);
        higher.map(|(_, speed)| speed).reduce(f64::max).filter(|&speed| speed < best).map(|_| rank)
    }
}
