//! The draws that generators are built from. Their arguments are known and have been checked.

use rand::RngExt;
use rand_distr::{Binomial, Gamma, Open01, StandardNormal};
use rand_xoshiro::Xoshiro256PlusPlus;

use crate::value::Real;

pub type Rng = Xoshiro256PlusPlus;

pub fn numbers(reals: &[Real]) -> &[f64] {
    bytemuck::cast_slice(reals)
}

/// Strictly between 0 and 1.
pub fn uniform(rng: &mut Rng) -> f64 {
    rng.sample(Open01)
}

pub fn normal(rng: &mut Rng) -> f64 {
    rng.sample(StandardNormal)
}

/// With unit scale.
pub fn gamma(rng: &mut Rng, shape: f64) -> f64 {
    Gamma::new(shape, 1.0).map_or(0.0, |gamma| rng.sample(gamma))
}

/// The log of a [`gamma`] draw, which for a small shape would underflow: `G(a) = G(a + 1) U^(1/a)`.
pub fn log_gamma(rng: &mut Rng, shape: f64) -> f64 {
    if shape >= 1.0 {
        gamma(rng, shape).ln()
    } else {
        (gamma(rng, shape + 1.0).ln() + uniform(rng).ln() / shape).max(f64::MIN)
    }
}

/// An index from zero, with chances in proportion to weights that sum to about `total`.
/// Rounding never leads to a weight of zero.
pub fn category(rng: &mut Rng, weights: impl IntoIterator<Item = f64>, total: f64) -> usize {
    let (mut left, mut chosen) = (uniform(rng) * total, 0);
    for (k, weight) in weights.into_iter().enumerate().filter(|&(_, weight)| weight > 0.0) {
        (left, chosen) = (left - weight, k);
        if left <= 0.0 {
            break;
        }
    }
    chosen
}

/// Turns log weights into weights of which the largest is 1, and gives their sum.
pub fn exponentiate(weights: &mut [f64]) -> f64 {
    let largest = weights.iter().copied().fold(f64::MIN, f64::max);
    weights.iter_mut().for_each(|weight| *weight = (*weight - largest).exp());
    weights.iter().sum()
}

/// How many of the trials fall in each category: from the last, a binomial share of those left.
pub fn multinomial(rng: &mut Rng, weights: &[f64], mut trials: u64) -> Vec<Real> {
    // Each place holds the running total of the weights until it gets its count.
    let mut total = Real::ZERO;
    let running = weights.iter().map(|&weight| {
        total += weight;
        total
    });
    let mut counts: Vec<Real> = running.collect();
    for (place, &weight) in counts.iter_mut().zip(weights).rev() {
        let share = place.known().map_or(0.0, |total| weight / total);
        let count = Binomial::new(trials, share).map_or(0, |binomial| rng.sample(binomial));
        trials -= count;
        *place = Real::new(count as f64);
    }
    counts
}
