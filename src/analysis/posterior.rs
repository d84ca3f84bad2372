//! The draws of a fit in memory, with what is known of where they came from.

use super::Overview;

/// Columns are gathered this many at a time, so that each cache line of a row is read once.
const BLOCK: usize = 8;

/// What made the draws.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Origin {
    /// Markov chains, or quantities generated from them.
    #[default]
    Chains,
    /// Chains that leave the parameters where they began.
    FixedParameters,
    /// Independent draws from an approximation. The method's columns give the log density of the
    /// posterior and of the approximation at each.
    Approximation,
    /// An approximation that those columns cannot correct: its draws were resampled already, or
    /// the density lacks the Jacobian.
    Unweighted,
    /// An optimiser, whose row is its last.
    Optimum,
}

impl Origin {
    pub fn is_markov(self) -> bool {
        matches!(self, Self::Chains | Self::FixedParameters)
    }
}

/// Each chain holds rows with the value of each of `names` at its entry of `places`.
#[derive(Clone, Copy)]
pub struct Posterior<'a> {
    /// As in a Stan CSV file, with the method's own columns.
    pub names: &'a [&'a str],
    pub places: &'a [usize],
    /// All are cut to the shortest.
    pub chains: &'a [&'a [f64]],
    pub origin: Origin,
}

impl Posterior<'_> {
    fn width(&self) -> usize {
        self.places.iter().max().map_or(1, |last| last + 1)
    }

    pub fn draws_per_chain(&self) -> usize {
        let width = self.width();
        self.chains.iter().map(|chain| chain.len() / width).min().unwrap_or_default()
    }

    /// The rows of all chains, chain after chain.
    pub(super) fn rows(&self) -> Vec<&[f64]> {
        let (width, draws) = (self.width(), self.draws_per_chain());
        self.chains.iter().flat_map(|chain| chain.chunks_exact(width).take(draws)).collect()
    }

    /// The draws under the name at `index`, chain after chain.
    pub(super) fn column(&self, index: usize) -> Vec<f64> {
        self.rows().iter().map(|row| row[self.places[index]]).collect()
    }

    pub(super) fn named(&self, name: &str) -> Option<Vec<f64>> {
        self.names.iter().position(|&own| own == name).map(|index| self.column(index))
    }

    /// For each draw from an approximation, the log of the posterior's density over its own.
    pub(super) fn log_ratios(&self) -> Option<Vec<f64>> {
        if self.origin != Origin::Approximation {
            return None;
        }
        let first = |names: &[&str]| names.iter().find_map(|name| self.named(name));
        let target = first(&["log_p__", "lp__"])?;
        let own = first(&["log_g__", "log_q__", "lp_approx__"])?;
        let ratios: Vec<f64> = target.iter().zip(own).map(|(target, own)| target - own).collect();
        let is_usable = ratios.iter().all(|&ratio| ratio < f64::INFINITY);
        (is_usable && ratios.iter().any(|ratio| ratio.is_finite())).then_some(ratios)
    }

    pub fn overview(&self, probabilities: &[f64], threads: usize) -> Overview {
        let Self { names, places, chains, origin } = *self;
        let overview = Overview::with_quantiles(names, places, chains, probabilities, threads);
        Overview { origin, ..overview }
    }
}

/// Applies a worker to the column at each of `places`. Each thread has its own, from `worker`.
pub(super) fn each_column<R: Send, W: FnMut(&[f64]) -> R>(
    rows: &[&[f64]],
    places: &[usize],
    threads: usize,
    worker: impl Fn() -> W + Sync,
) -> Vec<R> {
    // With several shares for each thread, none waits long for the last.
    let share = places.len().div_ceil(8 * threads.max(1)).max(1).next_multiple_of(BLOCK);
    let shares = crate::model::in_parallel(places.chunks(share).collect(), threads, |places| {
        let (mut work, mut results) = (worker(), Vec::with_capacity(places.len()));
        let mut columns = vec![0.0; BLOCK.min(places.len()) * rows.len()];
        for block in places.chunks(BLOCK) {
            for (draw, row) in rows.iter().enumerate() {
                for (offset, &place) in block.iter().enumerate() {
                    columns[offset * rows.len() + draw] = row[place];
                }
            }
            let column = |offset| &columns[offset * rows.len()..][..rows.len()];
            results.extend((0..block.len()).map(|offset| work(column(offset))));
        }
        results
    });
    shares.into_iter().flatten().collect()
}
