//! The search for a metric: draws and gradients go in, and each stretch ends with a new one.

use serde::{Deserialize, Serialize};

use super::choice::{self, Spread};
use super::history::History;
use super::trials::Trials;
use crate::infer::hmc::InverseMetric;
use crate::infer::hmc::integrator::Integrator;
use crate::infer::hmc::warmup::draws_too_large;
use crate::infer::{Fatal, LogDensity};

/// The multiply-adds of a leapfrog step besides its gradient: once, and for each coordinate.
const STEP_WORK: [f64; 2] = [300.0, 15.0];
/// Looking for directions may add this share to the work of warmup.
const FITTING_SHARE: f64 = 0.2;
const FEWEST_DRAWS: usize = 15;
const MOST_DIRECTIONS: usize = 256;

/// Shares of warmup. Before the first, the chain may still be drifting. From the second, a metric
/// has had draws enough to be judged by its results. In the range, a diagonal one may be tried again.
const SETTLED: f64 = 0.1;
const MATURE: f64 = 0.19;
const RETRIAL: std::ops::Range<f64> = 0.24..0.5;
/// A chain mixes poorly if less than this share of its draws are effective.
const POOR_MIXING: f64 = 0.3;

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Search {
    history: History,
    trials: Trials,
    /// The multiply-adds of a leapfrog step under a diagonal metric.
    step_work: f64,
    /// The multiply-adds that may yet be spent on fitting.
    credit: f64,
    /// How many times quicker than a diagonal one the metric was expected to be.
    expected_gain: f64,
}

impl Search {
    pub fn new(density: &impl LogDensity) -> Self {
        let step_work = density.work() + STEP_WORK[0] + STEP_WORK[1] * density.dimension() as f64;
        let (history, trials) = Default::default();
        Self { history, trials, step_work, credit: 0.0, expected_gain: 1.0 }
    }

    pub fn open_stretch(&mut self, integrator: &Integrator, length: usize, progress: f64) {
        self.history.open(integrator.position().len(), length);
        if progress >= SETTLED {
            self.trials.open(rank(integrator), progress >= MATURE, integrator.position());
        }
    }

    pub fn add(&mut self, integrator: &Integrator, leapfrogs: u64) {
        let draw = integrator.position();
        let work =
            leapfrogs as f64 * choice::step_work(self.step_work, draw.len(), rank(integrator));
        self.credit += FITTING_SHARE * work;
        self.history.add(draw, integrator.gradient());
        self.trials.add(draw, work);
    }

    pub fn update_metric(
        &mut self,
        integrator: &mut Integrator,
        progress: f64,
    ) -> Result<(), Fatal> {
        self.trials.close();
        let variances = self.history.variances();
        let (widths, curvatures) = variances.split_at(variances.len() / 2);
        if !widths.iter().all(|width| width.is_finite()) {
            return Err(draws_too_large());
        }
        let mut diagonal = integrator.metric().inverse().diagonal();
        for ((entry, &width), &curvature) in diagonal.iter_mut().zip(widths).zip(curvatures) {
            let spread = Spread { width, curvature };
            let estimate = if progress > SETTLED { spread.value() } else { spread.balance() };
            // A gradient that is constant says nothing, and a chain that has not moved neither.
            *entry = [estimate, width].into_iter().find(|x| x.is_normal()).unwrap_or(*entry);
        }

        let rank = rank(integrator);
        let limit = self.rank_limit(widths, rank, progress);
        let pairs = self.history.stored();
        let count =
            self.affordable_directions(widths.len(), pairs.len(), rank).filter(|_| limit > 0);
        if let Some(count) = count {
            self.credit -= choice::work(widths.len(), pairs.len(), count);
            if let Some((metric, gain)) =
                choice::best(&pairs, &diagonal, count, limit, self.step_work)
                && integrator.set_metric(metric).is_ok()
            {
                self.expected_gain = gain;
                return Ok(());
            }
        } else if (1..=limit).contains(&rank) {
            return Ok(());
        }
        integrator.set_metric(InverseMetric::Diagonal(diagonal))
    }

    /// The most directions that experience allows. It is none, for one stretch, if the chain mixes
    /// so poorly that a diagonal metric might do better, and none has been tried.
    fn rank_limit(&self, variances: &[f64], rank: usize, progress: f64) -> usize {
        let is_poor = |share: f64| share < POOR_MIXING.min(self.expected_gain.recip());
        let is_in_doubt = rank > 0
            && RETRIAL.contains(&progress)
            && !self.trials.has_diagonal()
            && self.trials.latest_share(variances).is_some_and(is_poor);
        if is_in_doubt { 0 } else { self.trials.rank_limit(variances).unwrap_or(usize::MAX) }
    }

    /// How many directions to look for, unless the draws or the credit are too few to improve on
    /// the present `rank`.
    fn affordable_directions(&self, dimension: usize, draws: usize, rank: usize) -> Option<usize> {
        let most = dimension.min(choice::most_directions(draws)).min(MOST_DIRECTIONS);
        let least = (rank + rank / 2).max(8).min(most).max(2);
        let counts = std::iter::successors(Some(most), |count| Some(count * 3 / 4));
        counts
            .take_while(|&count| count >= least && draws >= FEWEST_DRAWS)
            .find(|&count| choice::work(dimension, draws, count) <= self.credit)
    }
}

fn rank(integrator: &Integrator) -> usize {
    match integrator.metric().inverse() {
        InverseMetric::Diagonal(_) => 0,
        InverseMetric::LowRank { values, .. } => values.len(),
        dense @ InverseMetric::Dense(_) => dense.dimension(),
    }
}
