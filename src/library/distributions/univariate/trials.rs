//! Distributions on a finite range of integers.

use rand::RngExt;

use super::declaration::{
    Argument, Distribution, FIRST_SHAPE, Point, Purpose, SECOND_SHAPE, variate,
};
use super::density::{A, ALL, B, C, Y};
use super::tails::Tail;
use crate::graph::{Result, require_within};
use crate::library::distributions::draws;
use crate::library::domain::Domain;
use crate::library::scalar::combinatorial::log_binomial;
use crate::math;
use crate::value::Real;

const INTEGER: Argument = variate(Domain::NOT_NAN);
const OUTCOME: Argument = variate(Domain::new(0.0, 1.0, "0 or 1")).in_cdf(Domain::NOT_NAN);
const TRIALS: Argument = Argument::new("the number of trials", Domain::NON_NEGATIVE);
const CHANCE: Argument = Argument::new("the chance of success", Domain::PROBABILITY);

fn require_between(what: &str, x: Real, low: Real, high: Real) -> Result<()> {
    require_within(x, low, high, || format!("{what} is {x}, but must be between {low} and {high}"))
}

fn within_trials(purpose: Purpose, [y, trials, ..]: Point) -> Result<()> {
    match purpose {
        Purpose::Density => require_between(INTEGER.name, y, Real::ZERO, trials),
        Purpose::Cdf | Purpose::Draw => Ok(()),
    }
}

/// `θ^y (1 - θ)^(1 - y)`.
pub const BERNOULLI: Distribution = Distribution {
    arguments: &[OUTCOME, CHANCE],
    density: |density, [y, theta, ..]| {
        density.counted(ALL, y, || theta.log());
        density.counted(ALL, 1.0 - y, || theta.log1m());
    },
    edges: |_| [Real::new(-1.0), Real::ONE],
    log_tail: |tail, [_, theta, ..]| match tail {
        Tail::Lower => theta.log1m(),
        Tail::Upper => theta.log(),
    },
    cdf: Some(|[_, theta, ..]| 1.0 - theta),
    draw: |rng, [theta, ..]| Ok(draws::bernoulli(rng, theta)),
    ..Distribution::ON_THE_LINE
};

/// `1 / (1 + exp((1 - 2 y) α))`.
pub const BERNOULLI_LOGIT: Distribution = Distribution {
    arguments: &[
        OUTCOME,
        Argument::new("the log odds", Domain::NOT_NAN).in_draw(Domain::FINITE).implied(),
    ],
    checks_beside_empty: false,
    density: |density, [y, alpha, ..]| {
        density.add(ALL, -1.0, || (alpha * (1.0 - 2.0 * y)).log1p_exp());
    },
    draw: |rng, [alpha, ..]| Ok(draws::bernoulli(rng, math::inv_logit(alpha).0)),
    ..Distribution::ON_THE_LINE
};

/// `C(n, y) θ^y (1 - θ)^(n - y)`.
pub const BINOMIAL: Distribution = Distribution {
    arguments: &[INTEGER, TRIALS, CHANCE],
    relation: Some(within_trials),
    density: |density, [y, n, theta, _]| {
        density.add(Y | A, 1.0, || log_binomial(n, y));
        density.counted(ALL, y, || theta.log());
        density.counted(ALL, n - y, || theta.log1m());
    },
    edges: |[_, n, ..]| [Real::new(-1.0), n],
    // There are more than y successes when the (y + 1)th least of n uniforms is below θ.
    log_tail: |tail, [y, n, theta, _]| tail.other().beta(y + 1.0, n - y, theta, 1.0 - theta),
    draw: |rng, [n, theta, _]| Ok(draws::binomial(rng, n, theta)),
    ..Distribution::ON_THE_LINE
};

/// `C(n, y) exp(y α) / (1 + exp(α))ⁿ`, for the rarer of success and failure, so that the two
/// terms never cancel.
pub const BINOMIAL_LOGIT: Distribution = Distribution {
    arguments: &[INTEGER, TRIALS, Argument::new("the log odds", Domain::FINITE)],
    relation: Some(within_trials),
    density: |density, [y, n, alpha, _]| {
        let sign = y.le(n - y).select(1.0, -1.0);
        density.add(Y | A, 1.0, || log_binomial(n, y));
        density.product(ALL, sign * y.min(n - y), || alpha);
        density.subtract_product(ALL, n, || (alpha * sign).log1p_exp());
    },
    ..Distribution::ON_THE_LINE
};

/// `C(n, y) B(y + α, n - y + β) / B(α, β)`.
pub const BETA_BINOMIAL: Distribution = Distribution {
    arguments: &[INTEGER, TRIALS, FIRST_SHAPE, SECOND_SHAPE],
    relation: None,
    checks_beside_empty: false,
    density: |density, [y, n, alpha, beta]| {
        density.support(y, 0.0, n);
        density.add(Y | A, 1.0, || log_binomial(n, y));
        density.add(ALL, 1.0, || (alpha + y).lbeta(beta + (n - y)));
        density.add(B | C, -1.0, || alpha.lbeta(beta));
    },
    log_tail: |tail, [y, n, alpha, beta]| tail.beta_difference([alpha, beta], [y + 1.0, n - y]),
    draw: |rng, [n, alpha, beta]| {
        let theta = draws::beta(rng, alpha, beta);
        Ok(draws::binomial(rng, n, theta))
    },
    ..BINOMIAL
};

/// `C(a, y) C(b, n - y) / C(a + b, n)`.
pub const HYPERGEOMETRIC: Distribution = Distribution {
    arguments: &[
        INTEGER,
        TRIALS.in_draw(Domain::AT_LEAST_ONE),
        Argument::new("the number of successes in all", Domain::NON_NEGATIVE)
            .in_draw(Domain::AT_LEAST_ONE),
        Argument::new("the number of failures in all", Domain::NON_NEGATIVE)
            .in_draw(Domain::AT_LEAST_ONE),
    ],
    relation: Some(|purpose, [y, n, a, b]| {
        require_between(TRIALS.name, n, Real::ZERO, a + b)?;
        match purpose {
            Purpose::Density => require_between(INTEGER.name, y, (n - b).max(0.0), n.min(a)),
            Purpose::Cdf | Purpose::Draw => Ok(()),
        }
    }),
    density: |density, point| density.add(ALL, 1.0, || hypergeometric_log_mass(point)),
    draw: |rng, [n, a, b]| {
        let log_mass = |y| hypergeometric_log_mass([y, n, a, b].map(Real::new));
        Ok(draws::hypergeometric(rng, [n, a, b], |y| log_mass(y).known().unwrap_or(f64::NAN)))
    },
    ..Distribution::ON_THE_LINE
};

fn hypergeometric_log_mass([y, n, a, b]: Point) -> Real {
    log_binomial(a, y) + log_binomial(b, n - y) - log_binomial(a + b, n)
}

/// Equal masses from `low` to `high`.
pub const DISCRETE_RANGE: Distribution = Distribution {
    arguments: &[
        INTEGER,
        Argument::new("the lower bound", Domain::NOT_NAN),
        Argument::new("the upper bound", Domain::NOT_NAN),
    ],
    relation: Some(|_, [_, low, high, _]| {
        require_within(high, low, f64::INFINITY, || {
            format!("the upper bound is {high}, but must be at least the lower bound, {low}")
        })
    }),
    density: |density, [y, low, high, _]| {
        density.support(y, low, high);
        density.add(A | B, -1.0, || (high - low).log1p());
    },
    edges: |[_, low, high, _]| [low - 1.0, high],
    log_tail: |tail, [y, low, high, _]| tail.share(y - low + 1.0, high - y),
    draw: |rng, [low, high, _]| Ok(rng.random_range(low as i64..=high as i64) as f64),
    ..Distribution::ON_THE_LINE
};
