//! Each chain's rows in, one [`Summary`] per column out.
//!
//! A column is sorted once. That order gives its quantiles, its ranks and, by merging outwards
//! from the median, the ranks of its folded draws.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, PoisonError};
use std::thread;

use super::convergence::{Estimator, mean_and_variance};

/// Columns are gathered this many at a time, so that each cache line of a row is read once.
const BLOCK: usize = 8;

/// The statistics of one column over all chains.
///
/// The diagnostics are NaN where they are undefined: for a column that is constant or has a value
/// that is not finite, and for chains of only a few draws.
#[derive(Clone, Debug, PartialEq)]
pub struct Summary {
    pub mean: f64,
    pub sd: f64,
    /// One for each probability asked for, interpolated linearly (R's type 7).
    pub quantiles: Vec<f64>,
    pub ess_bulk: f64,
    /// The lesser of the effective sizes for the 5% and 95% quantiles.
    pub ess_tail: f64,
    /// The greater of the rank-normalised split R-hats of the draws and of the folded draws.
    pub r_hat: f64,
}

/// Summarises chains that each hold rows of `width` values. All are cut to the shortest.
pub fn summarise(
    chains: &[&[f64]],
    width: usize,
    probabilities: &[f64],
    threads: usize,
) -> Vec<Summary> {
    let draws = chains.iter().map(|chain| chain.len() / width.max(1)).min().unwrap_or_default();
    let total = chains.len() * draws;
    let scores = normal_scores(chains.len() * (draws / 2) * 2);
    let (next_block, finished) = (AtomicUsize::new(0), Mutex::new(Vec::with_capacity(width)));
    let work = || {
        let mut workspace = Workspace::new(chains.len(), draws, &scores);
        let mut columns = vec![0.0; BLOCK.min(width) * total];
        loop {
            let start = next_block.fetch_add(BLOCK, Ordering::Relaxed);
            if start >= width {
                break;
            }
            let block = start..width.min(start + BLOCK);
            let rows = chains.iter().flat_map(|chain| chain.chunks_exact(width).take(draws));
            for (draw, row) in rows.enumerate() {
                for (offset, &value) in row[block.clone()].iter().enumerate() {
                    columns[offset * total + draw] = value;
                }
            }
            for column in block {
                let values = &columns[(column - start) * total..][..total];
                let summary = workspace.summarise(values, probabilities);
                finished.lock().unwrap_or_else(PoisonError::into_inner).push((column, summary));
            }
        }
    };
    thread::scope(|scope| {
        // If a thread cannot be had, the others take its share.
        let extra = 1..threads.min(width.div_ceil(BLOCK));
        extra.for_each(|_| drop(thread::Builder::new().spawn_scoped(scope, work)));
        work();
    });
    let mut finished = finished.into_inner().unwrap_or_else(PoisonError::into_inner);
    finished.sort_unstable_by_key(|&(column, _)| column);
    finished.into_iter().map(|(_, summary)| summary).collect()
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
            quantiles: vec![f64::NAN; probabilities.len()],
            ess_bulk: f64::NAN,
            ess_tail: f64::NAN,
            r_hat: f64::NAN,
        };
        if values.is_empty() || values.iter().any(|value| value.is_nan()) {
            return summary;
        }
        self.sort(values);
        for (quantile, &probability) in summary.quantiles.iter_mut().zip(probabilities) {
            *quantile = self.quantile(probability);
        }
        let (least, greatest) = (self.quantile(0.0), self.quantile(1.0));
        if least == greatest || least.is_infinite() || greatest.is_infinite() {
            return summary;
        }
        let [lower, median, upper] =
            [0.05, 0.5, 0.95].map(|probability| self.quantile(probability));
        self.sorted.retain(|entry| entry.slot != NO_SLOT);

        assign_scores(&self.sorted, self.scores, &mut self.split);
        let bulk = self.estimator.centre(&mut self.split);
        summary.ess_bulk = self.estimator.effective_size(&self.split, bulk);

        self.fold(median);
        assign_scores(&self.folded, self.scores, &mut self.split);
        let tail = self.estimator.centre(&mut self.split);
        summary.r_hat = unless_nan(f64::max, bulk.r_hat(), tail.r_hat());

        summary.ess_tail = unless_nan(f64::min, self.size_below(lower), self.size_below(upper));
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

    fn quantile(&self, probability: f64) -> f64 {
        let index = probability.clamp(0.0, 1.0) * (self.sorted.len() - 1) as f64;
        let [below, above] = [index.floor(), index.ceil()].map(|at| self.sorted[at as usize].value);
        if below == above { below } else { (1.0 - index.fract()) * below + index.fract() * above }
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

    /// The effective size for the probability of being at most `threshold`.
    fn size_below(&mut self, threshold: f64) -> f64 {
        for entry in &self.sorted {
            self.split[entry.slot] = f64::from(entry.value <= threshold);
        }
        let variances = self.estimator.centre(&mut self.split);
        self.estimator.effective_size(&self.split, variances)
    }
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

#[cfg(test)]
mod tests {
    use super::*;

    /// Four chains of 501 rows, from a congruential generator that is easy to repeat elsewhere.
    /// The columns are noise, slow and alternating autoregressions, counts with many ties, and
    /// noise whose location and whose scale depend on the chain.
    fn chains() -> Vec<Vec<f64>> {
        let mut state: u64 = 1;
        let mut noise = move || {
            state = state * 48_271 % 2_147_483_647;
            state as f64 / 2_147_483_647.0 - 0.5
        };
        let chain = |chain: u8| {
            let (mut slow, mut alternating, chain) = (0.0, 0.0, f64::from(chain));
            let row = |_| {
                slow = 0.98 * slow + noise();
                alternating = -0.4 * alternating + noise();
                let count = (6.0 * noise() + 6.0 * noise()).floor();
                [noise(), slow, alternating, count, noise() + 0.1 * chain, noise() * (1.0 + chain)]
            };
            (0..501).flat_map(row).collect()
        };
        (0..4).map(chain).collect()
    }

    #[test]
    fn statistics_agree_with_arviz() {
        // Mean, sd, 5% quantile, bulk ESS, tail ESS and R-hat, from ArviZ 0.23. Its `z_scale` R-hat
        // was given draws folded beforehand, since `posterior` folds first and splits second.
        let expected: [[f64; 6]; 6] = [
            [0.00420570092, 0.290281962, -0.454723404, 1914.38091, 1795.20021, 1.00280709],
            [-0.170753207, 1.42076735, -2.45841349, 29.9070697, 53.8258257, 1.11937429],
            [-0.00280051513, 0.315781393, -0.516706188, 5985.67243, 1577.22148, 0.998967136],
            [-0.622255489, 2.46665707, -5.0, 2008.92224, 1941.52371, 0.99911618],
            [0.163888038, 0.309735009, -0.338652523, 26.5358237, 62.463478, 1.10164168],
            [0.0324009604, 0.782502919, -1.29273048, 1889.95554, 66.8725993, 1.18524447],
        ];
        let chains = chains();
        let chains: Vec<&[f64]> = chains.iter().map(Vec::as_slice).collect();
        for (summary, expected) in summarise(&chains, 6, &[0.05], 1).into_iter().zip(expected) {
            let Summary { mean, sd, quantiles, ess_bulk, ess_tail, r_hat } = summary;
            let found = [mean, sd, quantiles[0], ess_bulk, ess_tail, r_hat];
            let close = found.iter().zip(expected).all(|(x, y)| (x / y - 1.0).abs() < 1e-6);
            assert!(close, "{found:?} is not {expected:?}");
        }
    }

    #[test]
    fn threads_do_not_change_the_answers() {
        let chains = chains();
        let chains: Vec<&[f64]> = chains.iter().map(Vec::as_slice).collect();
        assert_eq!(summarise(&chains, 30, &[0.5], 3), summarise(&chains, 30, &[0.5], 1));
    }

    #[test]
    fn degenerate_columns_have_no_diagnostics() {
        let of = |values: &[f64]| summarise(&[values], 1, &[0.5], 1).remove(0);
        let ending_in = |last| [1.0, 2.0, 3.0, 4.0, 5.0, 6.0, last];
        let columns: [&[f64]; 6] =
            [&[], &[1.0], &[1.0, 2.0], &[0.1; 50], &ending_in(f64::NAN), &ending_in(f64::INFINITY)];
        for Summary { ess_bulk, ess_tail, r_hat, .. } in columns.map(of) {
            assert!(ess_bulk.is_nan() && ess_tail.is_nan() && r_hat.is_nan());
        }
        assert_eq!((of(&[0.1; 50]).mean, of(&[0.1; 50]).sd), (0.1, 0.0));
        assert_eq!(of(&ending_in(f64::INFINITY)).quantiles, [4.0]);
    }
}
