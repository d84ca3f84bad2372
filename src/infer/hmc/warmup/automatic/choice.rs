//! Which directions, if any, a metric should stretch: by held-out draws and a count of operations.
//!
//! Directions are found from some draws and measured on the others, so one that only fits noise
//! shows nothing to correct. A trajectory must last as long as the widest direction's standard
//! deviation, with a step that shrinks as the fourth root of the sum of the squared curvatures.
//! The number of steps that this gives, times the work of one, is what a choice is judged by.

use super::directions::{self, LEAN};
use super::history::{Pair, Sample};
use crate::infer::hmc::InverseMetric;
use crate::infer::hmc::metric::mixing_work;
use crate::math::dense::decompose::Grid;
use crate::math::dense::dot;

/// Stretching must be expected to cut the work to this share, since the diagonal is the safer bet.
const MARGIN: f64 = 0.85;
/// A multiply-add of a matrix with one vector, in those of a matrix product.
const MIXING_COST: f64 = 1.5;

/// The variances of draws and of gradients along a direction. For a normal posterior, along one of
/// its axes, each is the other's reciprocal.
#[derive(Clone, Copy)]
pub(super) struct Spread {
    pub width: f64,
    pub curvature: f64,
}

impl Spread {
    /// The metric's variance that would make the two equal.
    pub fn balance(self) -> f64 {
        (self.width / self.curvature).sqrt()
    }

    /// The variance that the metric should have.
    pub fn value(self) -> f64 {
        self.width.powf(LEAN) * self.curvature.powf(LEAN - 1.0)
    }

    fn balanced(self) -> Self {
        let both = (self.width * self.curvature).sqrt();
        Self { width: both, curvature: both }
    }

    /// Its terms in the sums for the widest direction (a norm, as the greatest is noisy), and for
    /// the step size.
    fn powers(self) -> [f64; 2] {
        [self.width.powi(4), self.curvature.powi(2)]
    }
}

fn fitted(draws: usize) -> usize {
    draws * 2 / 3
}

pub(super) fn most_directions(draws: usize) -> usize {
    fitted(draws) * 3 / 5
}

/// The multiply-adds of [`best`].
pub(super) fn work(dimension: usize, draws: usize, count: usize) -> f64 {
    directions::work(dimension, fitted(draws), count) + (dimension * draws * (60 + count)) as f64
}

/// The multiply-adds of a leapfrog step, given those under a diagonal metric.
pub(super) fn step_work(diagonal: f64, dimension: usize, rank: usize) -> f64 {
    diagonal + MIXING_COST * mixing_work(dimension, rank) as f64
}

/// Looks at `count` directions. Returns the metric that stretches up to `limit` of them after
/// `diagonal`, and how many times quicker it should be, unless the diagonal alone is about as good.
pub(super) fn best(
    pairs: &[Pair],
    diagonal: &[f64],
    count: usize,
    limit: usize,
    diagonal_work: f64,
) -> Option<(InverseMetric, f64)> {
    let scales: Vec<f64> = diagonal.iter().map(|variance| variance.sqrt()).collect();
    let dimension = scales.len();
    let (fitted, held_out) = pairs.split_at(fitted(pairs.len()));
    let found = directions::find(&Sample::new(fitted, &scales), count)?;
    let (spreads, rest) = measure(&found, &Sample::new(held_out, &scales))?;
    let others = rest.powers().map(|power| power * (dimension - count) as f64);
    let (chosen, gain) =
        choose(&spreads, others, limit, |rank| step_work(diagonal_work, dimension, rank))?;
    let values = chosen.iter().map(|&k| spreads[k].value()).collect();
    let vectors = chosen.iter().flat_map(|&k| &found.data[k * dimension..][..dimension]);
    Some((InverseMetric::LowRank { scales, values, vectors: vectors.copied().collect() }, gain))
}

/// The spread along each direction, and the mean of those at right angles to them all.
fn measure(directions: &Grid<f64>, sample: &Sample) -> Option<(Vec<Spread>, Spread)> {
    let others = (directions.rows - directions.columns).max(1) as f64;
    let [(widths, width), (curvatures, curvature)] = [&sample.draws, &sample.gradients].map(|x| {
        let along = Grid::product(x.view().transposed(), directions.view());
        let variances: Vec<f64> = along.data.chunks(along.rows).map(|x| dot(x, x)).collect();
        let left = dot(&x.data, &x.data) - variances.iter().sum::<f64>();
        (variances, left.max(0.0) / others)
    });
    let spread = |(width, curvature)| Spread { width, curvature };
    let spreads: Vec<Spread> = widths.into_iter().zip(curvatures).map(spread).collect();
    let are_usable = spreads.iter().all(|spread| spread.value().is_normal());
    are_usable.then_some((spreads, Spread { width, curvature }))
}

/// Some of the widest directions and some of the most curved, with the gain from correcting them.
fn choose(
    spreads: &[Spread],
    others: [f64; 2],
    limit: usize,
    step_work: impl Fn(usize) -> f64,
) -> Option<(Vec<usize>, f64)> {
    let (mut wide, mut curved): (Vec<usize>, Vec<usize>) =
        (0..spreads.len()).partition(|&k| spreads[k].value() > 1.0);
    wide.sort_by(|&a, &b| spreads[b].width.total_cmp(&spreads[a].width));
    curved.sort_by(|&a, &b| spreads[b].curvature.total_cmp(&spreads[a].curvature));
    let add = |a: [f64; 2], b: [f64; 2]| [a[0] + b[0], a[1] + b[1]];
    // The sums of powers, for each number of leading directions corrected.
    let [wide_sums, curved_sums] = [&wide, &curved].map(|order| {
        let sum = |count: usize| {
            let corrected = order[..count].iter().map(|&k| spreads[k].balanced());
            let all = corrected.chain(order[count..].iter().map(|&k| spreads[k]));
            all.map(Spread::powers).fold([0.0; 2], add)
        };
        (0..=order.len()).map(sum).collect::<Vec<_>>()
    });
    let cost = |(i, j): (usize, usize)| {
        let [widths, curvatures] = add(add(wide_sums[i], curved_sums[j]), others);
        (widths.sqrt() * curvatures).sqrt().sqrt() * step_work(i + j)
    };
    let choices = (0..=wide.len()).flat_map(|i| (0..=curved.len()).map(move |j| (i, j)));
    let costed = choices.filter(|(i, j)| i + j <= limit).map(|choice| (cost(choice), choice));
    let (least, (i, j)) = costed.min_by(|a, b| a.0.total_cmp(&b.0))?;
    let gain = cost((0, 0)) / least;
    (gain * MARGIN > 1.0).then(|| ([&wide[..i], &curved[..j]].concat(), gain))
}
