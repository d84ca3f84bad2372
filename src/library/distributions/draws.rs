//! The standard draws that generators are built from. Their parameters have been checked.

use std::f64::consts::PI;

use rand::RngExt;
use rand_distr::{Binomial, Exp1, Gamma, Open01, Poisson, StandardNormal};

use crate::graph::Result;
use crate::library::Rng;
use crate::library::domain::Domain;
use crate::math;
use crate::value::Real;

/// The rates whose draws safely fit an integer.
pub const POISSON_RATE: Domain =
    Domain::new(0f64.next_up(), ((1 << 30) as f64).next_down(), "positive and below 2^30");

/// A generator's arguments, which are known.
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

pub fn exponential(rng: &mut Rng) -> f64 {
    rng.sample(Exp1)
}

pub fn logistic(rng: &mut Rng) -> f64 {
    let u = uniform(rng);
    (u / (1.0 - u)).ln()
}

pub fn cauchy(rng: &mut Rng) -> f64 {
    (PI * (uniform(rng) - 0.5)).tan()
}

/// Of unit scale. A shape that has underflowed gives 0.
pub fn gamma(rng: &mut Rng, shape: f64) -> f64 {
    Gamma::new(shape, 1.0).map_or(0.0, |gamma| rng.sample(gamma))
}

/// The odds `p / (1 - p)` of a beta: `G(a) / G(b)`. A gamma of small shape underflows, so it is
/// split as `G(a) = G(a + 1) exp(-E / a)`.
pub fn beta_odds(rng: &mut Rng, a: f64, b: f64) -> f64 {
    let least = a.min(b).max(f64::MIN_POSITIVE);
    if least >= 1.0 {
        return gamma(rng, a) / gamma(rng, b);
    }
    let mut lowering = |shape: f64| exponential(rng) * (least / shape).min(1.0);
    let exponent = (lowering(b) - lowering(a)) / least;
    gamma(rng, a + 1.0) / gamma(rng, b + 1.0) * exponent.exp()
}

pub fn beta(rng: &mut Rng, a: f64, b: f64) -> f64 {
    1.0 / (1.0 + beta_odds(rng, b, a))
}

pub fn bernoulli(rng: &mut Rng, chance: f64) -> f64 {
    f64::from(rng.random::<f64>() < chance)
}

pub fn binomial(rng: &mut Rng, trials: f64, chance: f64) -> f64 {
    Binomial::new(trials as u64, chance).map_or(0.0, |binomial| rng.sample(binomial) as f64)
}

/// A rate that has underflowed gives 0.
pub fn poisson(rng: &mut Rng, rate: f64) -> f64 {
    // Small rates take one uniform, by inversion. Rounding can leave a sliver of it unspent.
    if rate < 12.0 {
        let (mut count, mut mass, mut left) = (0.0, (-rate).exp(), uniform(rng));
        while left > mass && mass > 1e-18 {
            left -= mass;
            count += 1.0;
            mass *= rate / count;
        }
        return count;
    }
    Poisson::new(rate).map_or(0.0, |poisson| rng.sample(poisson))
}

/// A negative binomial: a Poisson whose rate is a gamma of this shape and scale.
pub fn gamma_poisson(rng: &mut Rng, shape: f64, scale: f64) -> Result<f64> {
    let rate = gamma(rng, shape) * scale;
    Domain::new(0.0, POISSON_RATE.high, "below 2^30")
        .check("the Poisson rate that was drawn", Real::new(rate))?;
    Ok(poisson(rng, rate))
}

/// The successes among `n` draws from `a` successes and `b` failures, by inversion outwards from
/// the mode. `log_mass` is the log mass function.
pub fn hypergeometric(rng: &mut Rng, [n, a, b]: [f64; 3], log_mass: impl Fn(f64) -> f64) -> f64 {
    let mode = ((n + 1.0) * (a + 1.0) / (a + b + 2.0)).floor().clamp((n - b).max(0.0), n.min(a));
    let peak = log_mass(mode).exp();
    // The mass at k + 1 over that at k: 0 at the top of the support, infinite just below it.
    let ratio = |k: f64| (a - k) * (n - k) / ((k + 1.0) * (b - n + k + 1.0));
    let (mut left, mut steps) = (uniform(rng) - peak, 0.0);
    let (mut above, mut below) = (peak, peak);
    while left > 0.0 && above + below > 1e-18 {
        steps += 1.0;
        above = if above > 0.0 { above * ratio(mode + steps - 1.0) } else { 0.0 };
        below = if below > 0.0 { below / ratio(mode - steps) } else { 0.0 };
        left -= above + below;
        if left <= 0.0 {
            return if left + below <= 0.0 { mode + steps } else { mode - steps };
        }
    }
    mode
}

/// Centred on 0, by rejection from a wrapped Cauchy: `tan(θ / 2) = √b T` for a standard Cauchy `T`,
/// kept with chance `r exp(1 - r)`, where `r = (1 + b)(1 + T²) / (2 (1 + b T²))`.
pub fn von_mises(rng: &mut Rng, kappa: f64) -> f64 {
    let b = 0.25 / (0.5 * kappa + (0.5 * kappa).hypot(0.25));
    loop {
        let t = cauchy(rng);
        let r = 0.5 * (1.0 + b) * (1.0 + t * t) / (1.0 + b * t * t);
        if uniform(rng) <= r * math::exp(1.0 - r).0 {
            return 2.0 * (b.sqrt() * t).atan();
        }
    }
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
