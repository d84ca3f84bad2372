//! Distributions on the positive reals.

use std::f64::consts::LN_2;

use super::declaration::{
    Argument, Distribution, FREEDOM, LOCATION, RATE, SCALE, SHAPE, WIDE_SCALE, variate,
};
use super::density::{A, ALL, B, LOG_ROOT_TWO_PI, Y};
use super::tails::Tail;
use crate::library::distributions::draws;
use crate::library::domain::Domain;

/// A variate whose density accepts this domain. Its cdf accepts whatever is not negative.
const fn amount(domain: Domain) -> Argument {
    variate(domain).in_cdf(Domain::NON_NEGATIVE)
}

/// `exp(-z² / 2) / (y σ √(2π))` with `z = (log y - μ) / σ`.
pub const LOGNORMAL: Distribution = Distribution {
    arguments: &[amount(Domain::NON_NEGATIVE).implied(), LOCATION, SCALE],
    density: |density, [y, mu, sigma, _]| {
        density.positive_support(y);
        let log_y = y.log();
        density.add(ALL, -0.5, || ((log_y - mu) / sigma).square());
        density.add(Y, -1.0, || log_y);
        density.add(B, -1.0, || sigma.log());
        // Stan keeps this constant.
        density.constant(ALL, -LOG_ROOT_TWO_PI);
    },
    log_tail: |tail, [y, mu, sigma, _]| tail.reflect((y.log() - mu) / sigma).log_phi(),
    draw: |rng, [mu, sigma, _]| Ok((mu + sigma * draws::normal(rng)).exp()),
    ..Distribution::ABOVE_ZERO
};

/// `β exp(-β y)`.
pub const EXPONENTIAL: Distribution = Distribution {
    arguments: &[amount(Domain::NON_NEGATIVE), RATE.implied()],
    density: |density, [y, beta, ..]| {
        density.add(A, 1.0, || beta.log());
        density.subtract_product(Y | A, beta, || y);
    },
    log_tail: |tail, [y, beta, ..]| tail.of_upper(-(beta * y)),
    cdf: Some(|[y, beta, ..]| -(-(beta * y)).expm1()),
    draw: |rng, [beta, ..]| Ok(draws::exponential(rng) / beta),
    ..Distribution::ABOVE_ZERO
};

/// `β^α y^(α - 1) exp(-β y) / Γ(α)`.
pub const GAMMA: Distribution = Distribution {
    arguments: &[amount(Domain::POSITIVE_FINITE).implied(), SHAPE, RATE.implied()],
    density: |density, [y, alpha, beta, _]| {
        if alpha.is(1.0) {
            density.support(y, Domain::POSITIVE.low, f64::INFINITY);
        }
        density.add(A, -1.0, || alpha.lgamma());
        density.product(A | B, alpha, || beta.log());
        density.product(Y | A, alpha - 1.0, || y.log());
        density.subtract_product(Y | B, beta, || y);
    },
    log_tail: |tail, [y, alpha, beta, _]| tail.gamma(alpha, beta * y),
    draw: |rng, [alpha, beta, _]| Ok(draws::gamma(rng, alpha) / beta),
    ..Distribution::ABOVE_ZERO
};

/// `β^α y^(-α - 1) exp(-β / y) / Γ(α)`.
pub const INV_GAMMA: Distribution = Distribution {
    arguments: &[amount(Domain::NOT_NAN).implied(), SHAPE, SCALE],
    density: |density, [y, alpha, beta, _]| {
        density.positive_support(y);
        density.add(A, -1.0, || alpha.lgamma());
        density.product(A | B, alpha, || beta.log());
        density.subtract_product(Y | A, alpha + 1.0, || y.log());
        density.subtract_product(Y | B, beta, || y.inv());
    },
    log_tail: |tail, [y, alpha, beta, _]| tail.other().gamma(alpha, beta / y),
    draw: |rng, [alpha, beta, _]| Ok(beta / draws::gamma(rng, alpha)),
    ..Distribution::ABOVE_ZERO
};

/// A gamma of shape `ν / 2` and inverse scale ½.
pub const CHI_SQUARE: Distribution = Distribution {
    arguments: &[amount(Domain::NON_NEGATIVE), FREEDOM],
    density: |density, [y, nu, ..]| {
        let half = 0.5 * nu;
        density.add(A, -1.0, || half * LN_2 + half.lgamma());
        density.product(Y | A, half - 1.0, || y.log());
        density.add(Y, -0.5, || y);
    },
    log_tail: |tail, [y, nu, ..]| tail.gamma(0.5 * nu, 0.5 * y),
    draw: |rng, [nu, ..]| Ok(2.0 * draws::gamma(rng, 0.5 * nu)),
    ..Distribution::ABOVE_ZERO
};

/// An inverse gamma of shape `ν / 2` and scale ½.
pub const INV_CHI_SQUARE: Distribution = Distribution {
    arguments: &[amount(Domain::NOT_NAN).implied(), FREEDOM],
    density: |density, [y, nu, ..]| {
        let half = 0.5 * nu;
        density.positive_support(y);
        density.add(A, -1.0, || half * LN_2 + half.lgamma());
        density.subtract_product(Y | A, half + 1.0, || y.log());
        density.add(Y, -0.5, || y.inv());
    },
    log_tail: |tail, [y, nu, ..]| tail.other().gamma(0.5 * nu, 0.5 / y),
    draw: |rng, [nu, ..]| Ok(0.5 / draws::gamma(rng, 0.5 * nu)),
    ..Distribution::ABOVE_ZERO
};

/// An inverse gamma of shape `ν / 2` and scale `ν s² / 2`.
pub const SCALED_INV_CHI_SQUARE: Distribution = Distribution {
    arguments: &[amount(Domain::NOT_NAN).implied(), FREEDOM.implied(), SCALE],
    density: |density, [y, nu, s, _]| {
        let half = 0.5 * nu;
        density.positive_support(y);
        density.add(A, 1.0, || half * half.log() - half.lgamma());
        density.product(A | B, nu, || s.log());
        density.subtract_product(Y | A, half + 1.0, || y.log());
        density.subtract_product(ALL, half * s.square(), || y.inv());
    },
    log_tail: |tail, [y, nu, s, _]| tail.other().gamma(0.5 * nu, 0.5 * nu * s.square() / y),
    draw: |rng, [nu, s, _]| Ok(0.5 * nu * s * s / draws::gamma(rng, 0.5 * nu)),
    ..Distribution::ABOVE_ZERO
};

/// `α y^(α - 1) σ^-α exp(-(y / σ)^α)`.
pub const WEIBULL: Distribution = Distribution {
    arguments: &[amount(Domain::FINITE), SHAPE.implied(), SCALE],
    density: |density, [y, alpha, sigma, _]| {
        density.support(y, 0.0, f64::INFINITY);
        let (log_y, log_sigma) = (y.log(), sigma.log());
        density.add(A, 1.0, || alpha.log());
        density.product(Y | A, alpha - 1.0, || log_y);
        density.subtract_product(A | B, alpha, || log_sigma);
        if !y.is(0.0) {
            density.add(ALL, -1.0, || (alpha * (log_y - log_sigma)).exp());
        }
    },
    log_tail: |tail, [y, alpha, sigma, _]| tail.exponential_of_log(alpha * (y.log() - sigma.log())),
    draw: |rng, [alpha, sigma, _]| Ok(sigma * draws::exponential(rng).powf(1.0 / alpha)),
    ..Distribution::ABOVE_ZERO
};

/// `α y^(-α - 1) σ^α exp(-(σ / y)^α)`.
pub const FRECHET: Distribution = Distribution {
    arguments: &[variate(Domain::POSITIVE).implied(), SHAPE.implied(), SCALE],
    density: |density, [y, alpha, sigma, _]| {
        let (log_y, log_sigma) = (y.log(), sigma.log());
        density.add(A, 1.0, || alpha.log());
        density.subtract_product(Y | A, alpha + 1.0, || log_y);
        density.product(A | B, alpha, || log_sigma);
        density.add(ALL, -1.0, || (alpha * (log_sigma - log_y)).exp());
    },
    log_tail: |tail, [y, alpha, sigma, _]| {
        tail.other().exponential_of_log(alpha * (sigma.log() - y.log()))
    },
    draw: |rng, [alpha, sigma, _]| Ok(sigma * draws::exponential(rng).powf(-1.0 / alpha)),
    ..Distribution::ABOVE_ZERO
};

/// `y / σ² exp(-(y / σ)² / 2)`.
pub const RAYLEIGH: Distribution = Distribution {
    arguments: &[amount(Domain::POSITIVE).implied(), WIDE_SCALE],
    density: |density, [y, sigma, ..]| {
        density.add(Y, 1.0, || y.log());
        density.add(A, -2.0, || sigma.log());
        density.add(ALL, -0.5, || (y / sigma).square());
    },
    log_tail: |tail, [y, sigma, ..]| match tail {
        Tail::Lower => tail.exponential_of_log(2.0 * (y / sigma).log() - LN_2),
        Tail::Upper => -0.5 * (y / sigma).square(),
    },
    draw: |rng, [sigma, ..]| Ok(sigma * (2.0 * draws::exponential(rng)).sqrt()),
    ..Distribution::ABOVE_ZERO
};

/// `β y^(β - 1) α^-β / (1 + (y / α)^β)²`.
pub const LOGLOGISTIC: Distribution = Distribution {
    arguments: &[amount(Domain::POSITIVE_FINITE), SCALE, SHAPE.implied()],
    density: |density, [y, alpha, beta, _]| {
        let (log_y, log_alpha) = (y.log(), alpha.log());
        density.add(A | B, 1.0, || beta.log() - beta * log_alpha);
        density.product(ALL, beta - 1.0, || log_y);
        density.add(ALL, -2.0, || (beta * (log_y - log_alpha)).log1p_exp());
    },
    cdf: Some(|[y, alpha, beta, _]| (beta * (y.log() - alpha.log())).inv_logit()),
    draw: |rng, [alpha, beta, _]| Ok(alpha * (draws::logistic(rng) / beta).exp()),
    ..Distribution::ABOVE_ZERO
};
