//! Distributions on the whole line. In each, `z = (y - μ) / σ`.

use std::f64::consts::LN_2;

use super::declaration::{
    Argument, Distribution, FREEDOM, LOCATION, RATE, SCALE, WIDE_SCALE, positive, variate,
};
use super::density::{A, ALL, B, C, CONSTANT, Density, LOG_PI, LOG_ROOT_TWO_PI, Y};
use super::tails::Tail;
use crate::library::Rng;
use crate::library::distributions::draws;
use crate::library::domain::Domain;
use crate::ops::special;
use crate::value::Real;

const NUMBER: Argument = variate(Domain::NOT_NAN).implied();
const FINITE_NUMBER: Argument = variate(Domain::FINITE).in_cdf(Domain::NOT_NAN).implied();

/// Gives `z`, and adds the `-log σ` of a scale that is the second parameter.
#[inline]
fn standardise(density: &mut Density, y: Real, mu: Real, sigma: Real) -> Real {
    density.add(B, -1.0, || sigma.log());
    (y - mu) / sigma
}

/// `exp(-z² / 2) / (σ √(2π))`.
pub const NORMAL: Distribution = Distribution {
    arguments: &[NUMBER, LOCATION, WIDE_SCALE],
    density: |density, [y, mu, sigma, _]| {
        let z = standardise(density, y, mu, sigma);
        density.add(ALL, -0.5, || z.square());
        density.constant(CONSTANT, -LOG_ROOT_TWO_PI);
    },
    log_tail: |tail, [y, mu, sigma, _]| tail.reflect((y - mu) / sigma).log_phi(),
    cdf: Some(|[y, mu, sigma, _]| ((y - mu) / sigma).phi()),
    draw: |rng, [mu, sigma, _]| Ok(mu + sigma * draws::normal(rng)),
    ..Distribution::ON_THE_LINE
};

pub const STD_NORMAL: Distribution = Distribution {
    arguments: &[NUMBER],
    density: |density, [y, ..]| {
        density.add(Y, -0.5, || y.square());
        density.constant(CONSTANT, -LOG_ROOT_TWO_PI);
    },
    log_tail: |tail, [y, ..]| tail.reflect(y).log_phi(),
    cdf: Some(|[y, ..]| y.phi()),
    draw: |rng, _| Ok(draws::normal(rng)),
    ..Distribution::ON_THE_LINE
};

fn student_t_tail(tail: Tail, z: Real, nu: Real) -> Real {
    tail.reflect(z).student_log_cdf(nu)
}

/// `Γ((ν + 1) / 2) / (Γ(ν / 2) σ √(ν π)) (1 + z² / ν)^(-(ν + 1) / 2)`.
pub const STUDENT_T: Distribution = Distribution {
    arguments: &[NUMBER, FREEDOM.implied(), LOCATION, SCALE],
    density: |density, [y, nu, mu, sigma]| {
        density.product(ALL, -0.5 * (nu + 1.0), || (((y - mu) / sigma).square() / nu).log1p());
        density.add(A, 1.0, || (0.5 * nu).log_rising_factorial(0.5));
        density.add(A, -0.5, || nu.log());
        density.add(C, -1.0, || sigma.log());
        density.constant(CONSTANT, -0.5 * LOG_PI);
    },
    log_tail: |tail, [y, nu, mu, sigma]| student_t_tail(tail, (y - mu) / sigma, nu),
    draw: |rng, [nu, mu, sigma]| {
        Ok(mu + sigma * draws::normal(rng) * (0.5 * nu / draws::gamma(rng, 0.5 * nu)).sqrt())
    },
    ..Distribution::ON_THE_LINE
};

/// `1 / (π σ (1 + z²))`.
pub const CAUCHY: Distribution = Distribution {
    arguments: &[NUMBER, LOCATION, SCALE],
    checks_beside_empty: false,
    density: |density, [y, mu, sigma, _]| {
        let z = standardise(density, y, mu, sigma);
        density.add(ALL, -1.0, || z.square().log1p());
        density.constant(CONSTANT, -LOG_PI);
    },
    log_tail: |tail, [y, mu, sigma, _]| student_t_tail(tail, (y - mu) / sigma, Real::ONE),
    draw: |rng, [mu, sigma, _]| Ok(mu + sigma * draws::cauchy(rng)),
    ..Distribution::ON_THE_LINE
};

/// The mass below `z < 0` is `τ exp(2 (1 - τ) z)`, and above `z ≥ 0` it is `(1 - τ) exp(-2 τ z)`.
fn two_sided_tail(tail: Tail, z: Real, tau: Real) -> Real {
    let left = tail.of_lower(tau.log() + 2.0 * (1.0 - tau) * z);
    z.lt(0.0).select(left, tail.of_upper(tau.log1m() - 2.0 * tau * z))
}

fn two_sided_draw(rng: &mut Rng, tau: f64) -> f64 {
    let rate = if draws::uniform(rng) < tau { tau - 1.0 } else { tau };
    0.5 * draws::exponential(rng) / rate
}

/// `exp(-|z|) / (2 σ)`.
pub const DOUBLE_EXPONENTIAL: Distribution = Distribution {
    arguments: &[FINITE_NUMBER, LOCATION, SCALE],
    checks_beside_empty: false,
    density: |density, [y, mu, sigma, _]| {
        let z = standardise(density, y, mu, sigma);
        density.add(ALL, -1.0, || z.abs());
        density.constant(CONSTANT, -LN_2);
    },
    log_tail: |tail, [y, mu, sigma, _]| two_sided_tail(tail, (y - mu) / sigma, Real::new(0.5)),
    draw: |rng, [mu, sigma, _]| Ok(mu + sigma * two_sided_draw(rng, 0.5)),
    ..Distribution::ON_THE_LINE
};

/// `2 τ (1 - τ) / σ exp(-|z| - (2 τ - 1) z)`.
pub const SKEW_DOUBLE_EXPONENTIAL: Distribution = Distribution {
    arguments: &[
        NUMBER,
        LOCATION,
        SCALE,
        Argument::new("the skewness", Domain::PROBABILITY).implied(),
    ],
    checks_beside_empty: false,
    density: |density, [y, mu, sigma, tau]| {
        let z = standardise(density, y, mu, sigma);
        density.add(ALL, -2.0, || (tau - z.lt(0.0)) * z);
        density.add(C, 1.0, || tau.log() + tau.log1m());
        density.constant(CONSTANT, LN_2);
    },
    log_tail: |tail, [y, mu, sigma, tau]| two_sided_tail(tail, (y - mu) / sigma, tau),
    draw: |rng, [mu, sigma, tau]| Ok(mu + sigma * two_sided_draw(rng, tau)),
    ..Distribution::ON_THE_LINE
};

/// `exp(-z) / (σ (1 + exp(-z))²)`.
pub const LOGISTIC: Distribution = Distribution {
    arguments: &[FINITE_NUMBER, LOCATION, SCALE],
    density: |density, [y, mu, sigma, _]| {
        let z = standardise(density, y, mu, sigma);
        density.add(ALL, 1.0, || z);
        density.add(ALL, -2.0, || z.log1p_exp());
    },
    log_tail: |tail, [y, mu, sigma, _]| tail.reflect((y - mu) / sigma).log_inv_logit(),
    cdf: Some(|[y, mu, sigma, _]| ((y - mu) / sigma).inv_logit()),
    draw: |rng, [mu, sigma, _]| Ok(mu + sigma * draws::logistic(rng)),
    ..Distribution::ON_THE_LINE
};

/// `exp(-z - exp(-z)) / σ`: `exp(-z)` is a standard exponential.
pub const GUMBEL: Distribution = Distribution {
    arguments: &[NUMBER, LOCATION, WIDE_SCALE],
    density: |density, [y, mu, sigma, _]| {
        let z = standardise(density, y, mu, sigma);
        density.add(ALL, -1.0, || z);
        density.add(ALL, -1.0, || (-z).exp());
    },
    log_tail: |tail, [y, mu, sigma, _]| tail.other().exponential_of_log((mu - y) / sigma),
    draw: |rng, [mu, sigma, _]| Ok(mu - sigma * draws::exponential(rng).ln()),
    ..Distribution::ON_THE_LINE
};

/// `2 φ(z) Φ(α z) / σ`.
pub const SKEW_NORMAL: Distribution = Distribution {
    arguments: &[NUMBER, LOCATION, WIDE_SCALE, Argument::new("the shape", Domain::FINITE)],
    density: |density, [y, mu, sigma, alpha]| {
        let z = standardise(density, y, mu, sigma);
        density.add(Y | A | B, -0.5, || z.square());
        density.add(ALL, 1.0, || (alpha * z).log_phi());
        density.constant(ALL, LN_2);
        density.constant(CONSTANT, -LOG_ROOT_TWO_PI);
    },
    log_tail: |tail, [y, mu, sigma, alpha]| {
        let operands = [tail.reflect((y - mu) / sigma), tail.reflect(alpha)];
        Real::special(&special::SKEW_NORMAL_LOG_CDF, &operands)
    },
    draw: |rng, [mu, sigma, alpha]| {
        let norm = alpha.hypot(1.0);
        Ok(mu + sigma * (alpha / norm * draws::normal(rng).abs() + draws::normal(rng) / norm))
    },
    ..Distribution::ON_THE_LINE
};

/// `λ exp(k² / 2 - k z) Φ(z - k)` with `k = λ σ`: a normal plus an exponential.
pub const EXP_MOD_NORMAL: Distribution = Distribution {
    arguments: &[NUMBER, LOCATION, positive("the scale"), RATE.implied()],
    density: |density, [y, mu, sigma, lambda]| {
        let (z, k) = ((y - mu) / sigma, lambda * sigma);
        density.product(ALL, k, || 0.5 * k - z);
        density.add(ALL, 1.0, || (z - k).log_phi());
        density.add(C, 1.0, || lambda.log());
        // Stan writes 2 Φ as erfc, and drops the half before it.
        density.constant(ALL, LN_2);
        density.constant(CONSTANT, -LN_2);
    },
    // F = Φ(z) (1 - m) and 1 - F = Φ(-z) + Φ(z) m, where m = M(k - z) / M(-z) in Mills's ratio.
    log_tail: |tail, [y, mu, sigma, lambda]| {
        let z = (y - mu) / sigma;
        let log_m = Real::special(&special::LOG_MILLS_STEP, &[-z, lambda * sigma]);
        let lower = z.log_phi() + log_m.log1m_exp();
        match tail {
            Tail::Lower => lower,
            Tail::Upper => {
                let upper = (-z).log_phi().log_sum_exp(z.log_phi() + log_m);
                lower.lt(-LN_2).select(lower.log1m_exp(), upper)
            }
        }
    },
    draw: |rng, [mu, sigma, lambda]| {
        Ok(mu + sigma * draws::normal(rng) + draws::exponential(rng) / lambda)
    },
    ..Distribution::ON_THE_LINE
};
