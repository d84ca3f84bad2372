//! Distributions on counts with no upper bound.

use std::f64::consts::LN_2;

use super::declaration::{
    Argument, COUNT, Distribution, FIRST_SHAPE, PRECISION, RATE, SECOND_SHAPE, SHAPE, positive,
    variate,
};
use super::density::{A, ALL, Arguments, B, C, Density, Y};
use crate::graph::Result;
use crate::library::Rng;
use crate::library::distributions::draws;
use crate::library::domain::Domain;
use crate::value::Real;

/// Adds `log(Γ(size + y) / Γ(size))`. The node is shared by all equal counts.
#[inline]
fn add_rising_factorial(density: &mut Density, arguments: Arguments, size: Real, y: Real) {
    if !y.is(0.0) {
        density.add(Y | arguments, 1.0, || size.log_rising_factorial(y));
    }
}

/// Adds `-log y!`, which Stan keeps when it keeps a term of these arguments.
#[inline]
pub fn add_inverse_factorial(density: &mut Density, arguments: Arguments, y: Real) {
    if !y.is(0.0) && !y.is(1.0) {
        density.add(Y | arguments, -1.0, || (y + 1.0).lgamma());
    }
}

/// An infinite rate leaves no mass anywhere. A traced one gives NaN, which costs no comparison.
#[inline]
fn exclude_infinite(density: &mut Density, rate: Real) {
    if rate.is(f64::INFINITY) {
        density.support(rate, f64::MIN, f64::MAX);
    }
}

/// `λ^y exp(-λ) / y!`.
pub const POISSON: Distribution = Distribution {
    arguments: &[
        COUNT,
        Argument::new("the rate", Domain::NON_NEGATIVE).in_draw(draws::POISSON_RATE),
    ],
    density: |density, [y, lambda, ..]| {
        exclude_infinite(density, lambda);
        density.counted(ALL, y, || lambda.log());
        density.add(A, -1.0, || lambda);
        add_inverse_factorial(density, Y, y);
    },
    // There are more than y events when the (y + 1)th comes before time λ.
    log_tail: |tail, [y, lambda, ..]| tail.other().gamma(y + 1.0, lambda),
    draw: |rng, [lambda, ..]| Ok(draws::poisson(rng, lambda)),
    ..Distribution::ON_COUNTS
};

/// `exp(y α - exp(α)) / y!`.
pub const POISSON_LOG: Distribution = Distribution {
    arguments: &[
        COUNT,
        Argument::new("the log rate", Domain::NOT_NAN).implied().in_draw(Domain::new(
            f64::MIN,
            (30.0 * LN_2).next_down(),
            "finite and below log(2^30)",
        )),
    ],
    density: |density, [y, alpha, ..]| {
        exclude_infinite(density, alpha);
        density.counted(ALL, y, || alpha);
        density.add(A, -1.0, || alpha.exp());
        add_inverse_factorial(density, Y, y);
    },
    draw: |rng, [alpha, ..]| Ok(draws::poisson(rng, alpha.exp())),
    ..Distribution::ON_COUNTS
};

/// `C(y + α - 1, y) (β / (β + 1))^α (β + 1)^-y`.
pub const NEG_BINOMIAL: Distribution = Distribution {
    arguments: &[COUNT, SHAPE, RATE],
    density: |density, [y, alpha, beta, _]| {
        add_rising_factorial(density, A, alpha, y);
        add_inverse_factorial(density, A, y);
        density.subtract_product(A | B, alpha, || beta.inv().log1p());
        density.subtract_product(ALL, y, || beta.log1p());
    },
    log_tail: |tail, [y, alpha, beta, _]| {
        tail.beta(alpha, y + 1.0, beta / (beta + 1.0), (beta + 1.0).inv())
    },
    draw: |rng, [alpha, beta, _]| draws::gamma_poisson(rng, alpha, 1.0 / beta),
    ..Distribution::ON_COUNTS
};

/// Adds `-y log φ - (y + φ) spread`, where `spread = log(1 + μ / φ)`.
#[inline]
fn add_dispersion(density: &mut Density, y: Real, phi: Real, log_phi: Real, spread: Real) {
    density.subtract_product(ALL, phi, || spread);
    density.subtract_product(ALL, y, || spread);
    density.subtract_product(ALL, y, || log_phi);
}

fn overdispersed_draw(rng: &mut Rng, mu: f64, phi: f64) -> Result<f64> {
    Domain::POSITIVE_FINITE.check("the mean over the precision", Real::new(mu / phi))?;
    draws::gamma_poisson(rng, phi, mu / phi)
}

/// `C(y + φ - 1, y) (μ / φ)^y (1 + μ / φ)^(-y - φ)`.
pub const NEG_BINOMIAL_2: Distribution = Distribution {
    arguments: &[COUNT, positive("the mean"), PRECISION],
    density: |density, [y, mu, phi, _]| {
        add_rising_factorial(density, B, phi, y);
        add_inverse_factorial(density, B, y);
        density.product(Y | A, y, || mu.log());
        add_dispersion(density, y, phi, phi.log(), (mu / phi).log1p());
    },
    log_tail: |tail, [y, mu, phi, _]| tail.beta(phi, y + 1.0, phi / (mu + phi), mu / (mu + phi)),
    draw: |rng, [mu, phi, _]| overdispersed_draw(rng, mu, phi),
    ..Distribution::ON_COUNTS
};

/// [`NEG_BINOMIAL_2`] with `μ = exp(η)`.
pub const NEG_BINOMIAL_2_LOG: Distribution = Distribution {
    arguments: &[COUNT, Argument::new("the log mean", Domain::FINITE), PRECISION.implied()],
    density: |density, [y, eta, phi, _]| {
        add_inverse_factorial(density, B, y);
        add_log_mean_terms(density, y, eta, phi);
    },
    draw: |rng, [eta, phi, _]| overdispersed_draw(rng, eta.exp(), phi),
    ..Distribution::ON_COUNTS
};

/// Adds all of [`NEG_BINOMIAL_2_LOG`] but the factorial.
#[inline]
pub fn add_log_mean_terms(density: &mut Density, y: Real, eta: Real, phi: Real) {
    let log_phi = phi.log();
    add_rising_factorial(density, B, phi, y);
    density.product(Y | A, y, || eta);
    add_dispersion(density, y, phi, log_phi, (eta - log_phi).log1p_exp());
}

/// `Γ(y + β) / (y! Γ(β)) B(y + r, α + β) / B(r, α)`: failures before `r` successes of beta chance.
pub const BETA_NEG_BINOMIAL: Distribution = Distribution {
    arguments: &[COUNT, positive("the number of successes"), FIRST_SHAPE, SECOND_SHAPE],
    checks_beside_empty: false,
    density: |density, [y, r, alpha, beta]| {
        add_rising_factorial(density, ALL, beta, y);
        add_inverse_factorial(density, Y, y);
        density.add(ALL, 1.0, || (r + y).lbeta(alpha + beta));
        density.add(A | B | C, -1.0, || r.lbeta(alpha));
    },
    log_tail: |tail, [y, r, alpha, beta]| tail.beta_difference([r, y + 1.0], [alpha, beta]),
    draw: |rng, [r, alpha, beta]| {
        let odds = draws::beta_odds(rng, beta, alpha);
        draws::gamma_poisson(rng, r, odds)
    },
    ..Distribution::ON_COUNTS
};

/// `α B(y, α + 1)` from 1 on, with the upper tail `y B(y, α + 1)`.
pub const YULE_SIMON: Distribution = Distribution {
    arguments: &[variate(Domain::AT_LEAST_ONE).in_cdf(Domain::NOT_NAN), SHAPE.implied()],
    checks_beside_empty: false,
    density: |density, [y, alpha, ..]| {
        density.add(A, 1.0, || alpha.log());
        density.add(ALL, 1.0, || y.lbeta(alpha + 1.0));
        if !density.keeps(Y) {
            density.add(ALL, -1.0, || y.lgamma());
        }
    },
    log_tail: |tail, [y, alpha, ..]| tail.of_upper(y.log() + y.lbeta(alpha + 1.0)),
    // A geometric whose chance of success is exp(-E / α).
    draw: |rng, [alpha, ..]| {
        let odds = (draws::exponential(rng) / alpha).exp_m1();
        Ok(1.0 + draws::gamma_poisson(rng, 1.0, odds)?)
    },
    ..Distribution::ABOVE_ZERO
};
