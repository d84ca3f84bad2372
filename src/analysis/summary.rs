//! Each chain's rows in, one [`Summary`] per column out.
//!
//! A column is sorted once. That order gives its quantiles, its ranks and, by merging outwards
//! from the median, the ranks of its folded draws.

use super::convergence::{Estimator, mean_and_variance};
use super::posterior::each_column;

/// The statistics of one column over all chains.
///
/// The diagnostics are NaN where they are undefined: for a column that is constant or has a NaN,
/// and for chains of only a few draws. An infinity leaves those that depend on ranks alone.
#[derive(Clone, Debug, PartialEq)]
pub struct Summary {
    pub mean: f64,
    pub sd: f64,
    /// The median distance from the median, scaled to estimate a normal's standard deviation.
    pub mad: f64,
    /// The Monte Carlo standard error of the mean.
    pub mcse_mean: f64,
    /// One for each probability asked for, interpolated linearly (R's type 7).
    pub quantiles: Vec<f64>,
    pub ess_bulk: f64,
    /// The lesser of the effective sizes for the 5% and 95% quantiles.
    pub ess_tail: f64,
    /// The greater of the rank-normalised split R-hats of the draws and of the folded draws.
    pub r_hat: f64,
}

impl Summary {
    /// All the statistics, with the four that need chains last.
    pub fn values(&self) -> Vec<f64> {
        let diagnostics = [self.mcse_mean, self.ess_bulk, self.ess_tail, self.r_hat];
        [&[self.mean, self.sd, self.mad], &*self.quantiles, &diagnostics].concat()
    }
}

/// Summarises chains that each hold rows of `width` values. All are cut to the shortest.
pub fn summarise(
    chains: &[&[f64]],
    width: usize,
    probabilities: &[f64],
    threads: usize,
) -> Vec<Summary> {
    let draws = chains.iter().map(|chain| chain.len() / width.max(1)).min().unwrap_or_default();
    let scores = normal_scores(chains.len() * (draws / 2) * 2);
    let rows = chains.iter().flat_map(|chain| chain.chunks_exact(width.max(1)).take(draws));
    each_column(&rows.collect::<Vec<_>>(), &(0..width).collect::<Vec<_>>(), threads, || {
        let mut workspace = Workspace::new(chains.len(), draws, &scores);
        move |values: &[f64]| workspace.summarise(values, probabilities)
    })
}

/// `Phi^-1((r - 3/8) / (S + 1/4))` for the ranks `r = 1, 1.5, 2, ..., S`. Ties give the halves.
fn normal_scores(count: usize) -> Vec<f64> {
    let score = |rank: f64| xsf::ndtri((rank - 0.375) / (count as f64 + 0.25));
    (2..=2 * count).map(|twice| score(twice as f64 / 2.0)).collect()
}

/// A value, and its index among the split chains. The middle draw of an odd chain has none.
#[derive(Clone, Copy)]
struct Entry {
    value: f64,
    slot: usize,
}

const NO_SLOT: usize = usize::MAX;

/// One thread's buffers.
struct Workspace<'a> {
    scores: &'a [f64],
    slots: Vec<usize>,
    keys: Vec<(i64, usize)>,
    sorted: Vec<Entry>,
    folded: Vec<Entry>,
    /// The transformed draws of the split chains.
    split: Vec<f64>,
    estimator: Estimator,
}

impl<'a> Workspace<'a> {
    fn new(chains: usize, draws: usize, scores: &'a [f64]) -> Self {
        let half = draws / 2;
        let slot = |index: usize| match (index / draws * 2 * half, index % draws) {
            (start, draw) if draw < half => start + draw,
            (start, draw) if draw >= draws - half => start + draw - draws % 2,
            _ => NO_SLOT,
        };
        Self {
            scores,
            slots: (0..chains * draws).map(slot).collect(),
            keys: Vec::new(),
            sorted: Vec::new(),
            folded: Vec::new(),
            split: vec![0.0; chains * 2 * half],
            estimator: Estimator::new(half),
        }
    }

    fn summarise(&mut self, values: &[f64], probabilities: &[f64]) -> Summary {
        let (mean, variance) = mean_and_variance(values);
        let mut summary = Summary {
            mean,
            sd: variance.sqrt(),
            mad: f64::NAN,
            mcse_mean: f64::NAN,
            quantiles: vec![f64::NAN; probabilities.len()],
            ess_bulk: f64::NAN,
            ess_tail: f64::NAN,
            r_hat: f64::NAN,
        };
        if values.is_empty() || values.iter().any(|value| value.is_nan()) {
            return summary;
        }
        self.sort(values);
        for (estimate, &probability) in summary.quantiles.iter_mut().zip(probabilities) {
            *estimate = quantile(&self.sorted, probability);
        }
        let [least, lower, median, upper, greatest] =
            [0.0, 0.05, 0.5, 0.95, 1.0].map(|probability| quantile(&self.sorted, probability));
        if median.is_finite() {
            self.fold(median);
            summary.mad = 1.4826 * quantile(&self.folded, 0.5);
        }
        if least == greatest {
            return summary;
        }
        if self.split.len() < values.len() {
            self.sorted.retain(|entry| entry.slot != NO_SLOT);
            self.folded.retain(|entry| entry.slot != NO_SLOT);
        }

        assign_scores(&self.sorted, self.scores, &mut self.split);
        let bulk = self.estimator.centre(&mut self.split);
        summary.ess_bulk = self.estimator.effective_size(&self.split, bulk);
        if median.is_finite() {
            assign_scores(&self.folded, self.scores, &mut self.split);
            let tail = self.estimator.centre(&mut self.split);
            summary.r_hat = unless_nan(f64::max, bulk.r_hat(), tail.r_hat());
        }

        // As in `posterior`, a range within the precision of one counts as none.
        if (f64::EPSILON..f64::INFINITY).contains(&(greatest - least)) {
            let [lower, upper] =
                [lower, upper].map(|bound| self.size_of(|value| f64::from(value <= bound)));
            summary.ess_tail = unless_nan(f64::min, lower, upper);
            summary.mcse_mean = summary.sd / self.size_of(|value| value).sqrt();
        }
        summary
    }

    fn sort(&mut self, values: &[f64]) {
        // Flipping all but the sign bit of a negative real makes integers order as reals do.
        let flip = |bits: i64| bits ^ ((bits >> 63) & i64::MAX);
        let keys = values.iter().map(|value| flip(value.to_bits() as i64));
        self.keys.clear();
        self.keys.extend(keys.zip(self.slots.iter().copied()));
        self.keys.sort_unstable_by_key(|&(key, _)| key);
        let entry = |&(key, slot)| Entry { value: f64::from_bits(flip(key) as u64), slot };
        self.sorted.clear();
        self.sorted.extend(self.keys.iter().map(entry));
    }

    /// Fills `folded` with the distances from the median, in order.
    fn fold(&mut self, median: f64) {
        let sorted = &self.sorted;
        let mut below = sorted.partition_point(|entry| entry.value < median);
        let mut above = below;
        self.folded.clear();
        while above - below < sorted.len() {
            let downward = above == sorted.len()
                || (below > 0 && median - sorted[below - 1].value < sorted[above].value - median);
            let entry = sorted[if downward { below - 1 } else { above }];
            below -= usize::from(downward);
            above += usize::from(!downward);
            self.folded.push(Entry { value: (entry.value - median).abs(), ..entry });
        }
    }

    /// The effective size for the mean of a function of the draws.
    fn size_of(&mut self, function: impl Fn(f64) -> f64) -> f64 {
        for entry in &self.sorted {
            self.split[entry.slot] = function(entry.value);
        }
        let variances = self.estimator.centre(&mut self.split);
        self.estimator.effective_size(&self.split, variances)
    }
}

fn quantile(ordered: &[Entry], probability: f64) -> f64 {
    quantile_of(ordered.len(), |index| ordered[index].value, probability)
}

/// That of `count` values, at least one, which `value` gives in rising order.
pub(super) fn quantile_of(count: usize, value: impl Fn(usize) -> f64, probability: f64) -> f64 {
    // Counting from one rounds as R does, which decides whether a draw is below its own quantile.
    let rank = 1.0 + probability.clamp(0.0, 1.0) * (count - 1) as f64;
    let [below, above] = [rank.floor(), rank.ceil()].map(|at| value(at as usize - 1));
    if below == above { below } else { (1.0 - rank.fract()) * below + rank.fract() * above }
}

/// Gives each entry's slot the normal score of its rank. Equal values share their mean rank.
fn assign_scores(ordered: &[Entry], scores: &[f64], split: &mut [f64]) {
    let mut before = 0;
    for ties in ordered.chunk_by(|left, right| left.value == right.value) {
        let score = scores[2 * before + ties.len() - 1];
        ties.iter().for_each(|entry| split[entry.slot] = score);
        before += ties.len();
    }
}

fn unless_nan(combine: fn(f64, f64) -> f64, left: f64, right: f64) -> f64 {
    if left.is_nan() || right.is_nan() { f64::NAN } else { combine(left, right) }
}
