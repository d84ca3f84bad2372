//! Pareto smoothed importance sampling (Vehtari and others, 2024), as R's `loo` package has it.
//!
//! Log importance ratios go in. The largest are replaced by the quantiles of a generalised Pareto
//! distribution fitted to them, whose shape says how far the weights can be trusted.

use fearless_simd::Level;
use rand::RngExt;
use rand::seq::SliceRandom;

use super::Rng;
use crate::math::{Lanes, Wide, log1p, with_simd};

/// Above this shape, estimates from the weights are unreliable however many draws there are.
pub const LARGEST_RELIABLE_SHAPE: f64 = 0.7;

/// With fewer ratios in the tail, none is smoothed.
const SHORTEST_TAIL: usize = 5;

/// The fewest draws whose tail is that long.
pub const FEWEST_DRAWS: usize = 21;

/// Smooths log ratios in place, without normalising them, and returns the shape `k`.
///
/// `relative_efficiency` is the effective sample size over the number of draws: 1 for independent
/// ones. A ratio may be `-inf`, but not NaN or `inf`. If the tail is too short or too even to be
/// fitted, the ratios stay as they are and the shape is infinite.
pub fn smooth(log_ratios: &mut [f64], relative_efficiency: f64) -> f64 {
    let count = log_ratios.len();
    let length = (0.2 * count as f64).min(3.0 * (count as f64 / relative_efficiency).sqrt()).ceil();
    if (length as usize) < SHORTEST_TAIL {
        return f64::INFINITY;
    }
    // Ties keep the order of the draws.
    let by_ratio = |a: &usize, b: &usize| log_ratios[*a].total_cmp(&log_ratios[*b]).then(a.cmp(b));
    let mut order: Vec<usize> = (0..count).collect();
    let (_, &mut cutoff, tail) =
        order.select_nth_unstable_by(count - length as usize - 1, by_ratio);
    tail.sort_unstable_by(by_ratio);
    let (lowest, highest) = (log_ratios[tail[0]], log_ratios[tail[tail.len() - 1]]);
    if highest == lowest || highest - lowest < f64::EPSILON / 100.0 {
        return f64::INFINITY;
    }

    let floor = (log_ratios[cutoff] - highest).exp();
    let excesses: Vec<f64> =
        tail.iter().map(|&draw| (log_ratios[draw] - highest).exp() - floor).collect();
    let (shape, scale) = fit(&excesses);
    if !shape.is_finite() {
        return f64::INFINITY;
    }
    for (rank, &draw) in tail.iter().enumerate() {
        let probability = (rank as f64 + 0.5) / length;
        let quantile = scale * (-shape * (-probability).ln_1p()).exp_m1() / shape;
        log_ratios[draw] = (quantile + floor).ln().min(0.0) + highest;
    }
    shape
}

/// The shape and scale of a generalised Pareto distribution, from a sample in rising order.
///
/// `theta = -shape / scale` is a posterior mean over a grid (Zhang and Stephens, 2009). The shape
/// is then drawn towards 0.5, as if by ten more observations.
fn fit(sample: &[f64]) -> (f64, f64) {
    let size = sample.len() as f64;
    let (quartile, largest) = (sample[(size / 4.0 + 0.5) as usize - 1], sample[sample.len() - 1]);
    let shape_at = |theta: f64| {
        with_simd!(Level::new(), simd => sum_log1p(Wide::new(simd, 0.0), sample, -theta)) / size
    };
    let points = 30 + size.sqrt() as usize;
    let grid: Vec<f64> = (0..points)
        .map(|j| 1.0 / largest + (1.0 - (points as f64 / (j as f64 + 0.5)).sqrt()) / 3.0 / quartile)
        .collect();
    let log_likelihood = |&theta: &f64| {
        let shape = shape_at(theta);
        size * ((-theta / shape).ln() - shape - 1.0)
    };
    let weights = normalised(&grid.iter().map(log_likelihood).collect::<Vec<_>>());
    let theta: f64 = grid.iter().zip(weights).map(|(theta, weight)| theta * weight).sum();
    let shape = shape_at(theta);
    ((size * shape + 5.0) / (size + 10.0), -shape / theta)
}

/// Weights that sum to one, from their logarithms.
pub fn normalised(log_weights: &[f64]) -> Vec<f64> {
    let mut weights = log_weights.to_vec();
    normalise(&mut weights);
    weights
}

/// The same in place. Returns the logarithm of what their sum was.
pub fn normalise(logs: &mut [f64]) -> f64 {
    let largest = logs.iter().copied().fold(f64::NEG_INFINITY, f64::max);
    let total = with_simd!(Level::new(), simd => exponentiate(Wide::new(simd, 0.0), logs, largest));
    logs.iter_mut().for_each(|weight| *weight /= total);
    largest + total.ln()
}

/// Replaces each `x` by `exp(x - shift)`, and returns their sum.
#[inline(always)]
fn exponentiate<L: Lanes>(lanes: L, values: &mut [f64], shift: f64) -> f64 {
    let (mut sums, mut blocks) = (lanes.splat(0.0), values.chunks_exact_mut(L::WIDTH));
    for block in &mut blocks {
        let powers = (lanes.load(block) - shift).exp();
        powers.store(block);
        sums = sums + powers;
    }
    let rest = blocks.into_remainder();
    rest.iter_mut().for_each(|value| *value = (*value - shift).exp());
    sums.total() + rest.iter().sum::<f64>()
}

/// The sum of `log(1 + factor x)`.
#[inline(always)]
fn sum_log1p<L: Lanes>(lanes: L, values: &[f64], factor: f64) -> f64 {
    let (mut sums, mut blocks) = (lanes.splat(0.0), values.chunks_exact(L::WIDTH));
    for block in &mut blocks {
        sums = sums + log1p(lanes.load(block) * factor).0;
    }
    sums.total() + blocks.remainder().iter().map(|x| (factor * x).ln_1p()).sum::<f64>()
}

/// Appends `count` indices, each as often as its weight deserves, in random order.
///
/// One uniform draw places evenly spaced marks on the cumulative weights, which adds less noise
/// than `count` independent draws would. Some weight must be above zero.
pub fn resample(log_weights: &[f64], count: usize, rng: &mut Rng, chosen: &mut Vec<usize>) {
    let weights = normalised(log_weights);
    let last = weights.iter().rposition(|&weight| weight > 0.0).unwrap_or(0);
    let (offset, mut index, mut passed) = (rng.random::<f64>(), 0, 0.0);
    for mark in 0..count {
        while index < last && passed + weights[index] <= (mark as f64 + offset) / count as f64 {
            passed += weights[index];
            index += 1;
        }
        chosen.push(index);
    }
    chosen.shuffle(rng);
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::infer::{Purpose, stream};

    /// The shape, and the largest and the sum of the log weights, are those of `loo::psis`.
    #[test]
    fn smoothing_agrees_with_loo() {
        for (count, heaviness, efficiency, expected) in [
            (1000, 0.9, 1.0, [1.019_317_302_755_62, 7.002_777_266_564_85, 895.552_508_315_922]),
            (100, 0.3, 1.0, [0.476_427_788_882_89, 2.380_235_930_985_04, 29.573_283_933_057_6]),
            (4000, 1.6, 0.4, [1.535_181_341_614_95, 13.966_609_228_829_6, 6_387.418_362_603_11]),
            (21, 1.0, 1.0, [0.550_673_006_044_839, 3.299_728_485_139_96, 20.857_167_588_310_3]),
        ] {
            let ratio = |i: f64| i.sin() - heaviness * (i * 0.618_033_988_749_894_9).fract().ln();
            let mut logs: Vec<f64> = (1..=count).map(f64::from).map(ratio).collect();
            let shape = smooth(&mut logs, efficiency);
            let found = [shape, logs.iter().copied().fold(0.0, f64::max), logs.iter().sum()];
            for (found, expected) in found.into_iter().zip(expected) {
                assert!((found / expected - 1.0).abs() < 1e-11, "{found} is not {expected}");
            }
        }
    }

    #[test]
    fn a_short_or_even_tail_is_left_alone() {
        let short: Vec<f64> = (1..FEWEST_DRAWS).map(|i| i as f64).collect();
        for given in [short, vec![0.5; 100], vec![f64::NEG_INFINITY; 100], Vec::new()] {
            let mut logs = given.clone();
            assert_eq!((smooth(&mut logs, 1.0), logs), (f64::INFINITY, given));
        }
    }

    #[test]
    fn each_draw_is_resampled_as_often_as_it_deserves() {
        let (logs, mut chosen) = ([0.0, 0.5, 0.2, 0.3, 0.0].map(f64::ln), Vec::new());
        resample(&logs, 10, &mut stream(1, 1, Purpose::Sampler), &mut chosen);
        assert!(!chosen.is_sorted());
        chosen.sort_unstable();
        assert_eq!(chosen, [1, 1, 1, 1, 1, 2, 2, 3, 3, 3]);
    }
}
