//! Numbers in; their quantiles, a range to plot them in, a histogram or a density out.

use super::axis::{Axis, Scale};
use super::plot::Point;
use crate::analysis::convergence::mean_and_variance;
use crate::analysis::summary::quantile_of;

/// The points of a density's curve.
const GRID: usize = 120;

/// At most `most` of the indices below `count`, evenly spread.
pub fn spread(count: usize, most: usize) -> impl Iterator<Item = usize> + Clone {
    let taken = count.min(most);
    (0..taken)
        .map(move |index| ((2 * index + 1) as u64 * count as u64 / (2 * taken) as u64) as usize)
}

/// The finite ones of some numbers, in rising order.
pub struct Sorted(Vec<f64>);

impl Sorted {
    pub fn new(values: impl IntoIterator<Item = f64>) -> Self {
        let mut values: Vec<f64> = values.into_iter().filter(|value| value.is_finite()).collect();
        values.sort_unstable_by(f64::total_cmp);
        Self(values)
    }

    pub fn count(&self) -> usize {
        self.0.len()
    }

    pub fn quantile(&self, probability: f64) -> f64 {
        if self.0.is_empty() {
            f64::NAN
        } else {
            quantile_of(self.count(), |at| self.0[at], probability)
        }
    }

    /// Whether they differ by more than rounding.
    pub fn varies(&self) -> bool {
        let [least, greatest] = [0.0, 1.0].map(|end| self.quantile(end));
        greatest - least > 1e-14 * greatest.abs()
    }

    pub fn is_whole(&self) -> bool {
        self.0.iter().all(|value| value.fract() == 0.0 && value.abs() < 1e15)
    }

    /// Logarithmic for positive reals whose 99% quantile is over `skew` times their median.
    pub fn scale(&self, skew: f64) -> Scale {
        if self.is_whole() {
            Scale::Whole
        } else if self.quantile(0.0) > 0.0 && self.quantile(0.99) > skew * self.quantile(0.5) {
            Scale::Log
        } else {
            Scale::Linear
        }
    }

    /// Their range, less the far end of a tail that would squeeze the rest into a corner.
    pub fn span(&self, scale: Scale) -> [f64; 2] {
        let [least, low, high, greatest] =
            [0.0, 0.02, 0.98, 1.0].map(|probability| scale.forward(self.quantile(probability)));
        let reach = if high > low { 0.75 * (high - low) } else { f64::INFINITY };
        let start = if least < low - reach { scale.back(low - reach) } else { self.quantile(0.0) };
        let end =
            if greatest > high + reach { scale.back(high + reach) } else { self.quantile(1.0) };
        [start, end]
    }

    pub fn outside(&self, [low, high]: [f64; 2]) -> usize {
        self.0.iter().filter(|&&value| value < low || value > high).count()
    }

    /// Silverman's rule for the width of a normal kernel, as a share of `axis`, for `count` values.
    pub fn bandwidth(&self, axis: &Axis, count: usize) -> f64 {
        let shares: Vec<f64> = self.0.iter().map(|&value| axis.share(value)).collect();
        let sd = mean_and_variance(&shares).1.sqrt();
        let quartiles = axis.share(self.quantile(0.75)) - axis.share(self.quantile(0.25));
        (0.9 * sd.min(quartiles / 1.34) * (count as f64).powf(-0.2)).max(1.0 / GRID as f64)
    }
}

/// A kernel density estimate from `low` to `high`, up to a factor that depends on those alone.
///
/// Each height is divided by the part of its kernel that is in the range, so that a density does
/// not fall away towards a bound.
pub fn density(values: &[f64], [low, high]: [f64; 2], scale: Scale, bandwidth: f64) -> Vec<Point> {
    let (axis, last) = (Axis::new(low, high, scale), (GRID - 1) as f64);
    let mut masses = [0.0; GRID];
    for &value in values.iter().filter(|value| (low..=high).contains(*value)) {
        let at = axis.share(value) * last;
        masses[at as usize] += 1.0 - at.fract();
        masses[(at as usize + 1).min(GRID - 1)] += at.fract();
    }
    let kernel = |gap: usize| (-0.5 * (gap as f64 / last / bandwidth).powi(2)).exp();
    let kernel: Vec<f64> = (0..GRID).map(kernel).collect();
    let point = |at: usize| {
        let (mut sum, mut within) = (0.0, 0.0);
        for (other, mass) in masses.iter().enumerate() {
            let weight = kernel[at.abs_diff(other)];
            sum += weight * mass;
            within += if other == 0 || other == GRID - 1 { weight / 2.0 } else { weight };
        }
        let share = at as f64 / last;
        let x = (1.0 - share) * scale.forward(low) + share * scale.forward(high);
        (scale.back(x), sum / within / values.len() as f64)
    };
    (0..GRID).map(point).collect()
}

/// Bins of one width, side by side.
pub struct Bins {
    start: f64,
    pub width: f64,
    count: usize,
}

impl Bins {
    /// At most `most` bins. For whole numbers, each holds equally many of those.
    pub fn new([low, high]: [f64; 2], is_whole: bool, most: usize) -> Self {
        if is_whole {
            let (low, numbers) = (low.floor(), high.ceil() - low.floor() + 1.0);
            let width = (numbers / most as f64).ceil();
            let count = ((numbers / width).ceil() as usize).clamp(1, most);
            return Self { start: low - 0.5, width, count };
        }
        let [low, high] = Axis::new(low, high, Scale::Linear).ends();
        Self { start: low, width: (high - low) / most as f64, count: most }
    }

    pub fn ends(&self) -> [f64; 2] {
        [self.start, self.start + self.width * self.count as f64]
    }

    pub fn centres(&self) -> impl Iterator<Item = f64> {
        (0..self.count).map(|index| self.start + self.width * (index as f64 + 0.5))
    }

    /// A finite value beyond the bins is counted in the nearest.
    pub fn counts(&self, values: &[f64]) -> Vec<f64> {
        let mut counts = vec![0.0; self.count];
        for value in values.iter().filter(|value| value.is_finite()) {
            counts[(((value - self.start) / self.width) as usize).min(self.count - 1)] += 1.0;
        }
        counts
    }
}
