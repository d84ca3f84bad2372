//! Continuous distributions on an interval, or above a bound that is a parameter.

use std::f64::consts::{PI, TAU};

use super::declaration::{
    Argument, Distribution, FIRST_SHAPE, LOCATION, PRECISION, Point, Purpose, SCALE, SECOND_SHAPE,
    SHAPE, positive, variate,
};
use super::density::{A, ALL, Arguments, B, C, CONSTANT, Density, LOG_ROOT_TWO_PI, Y};
use super::tails::Tail;
use crate::graph::{require, require_within};
use crate::library::distributions::draws;
use crate::library::domain::Domain;
use crate::ops::special;
use crate::value::Real;

/// `1 / (β - α)` on `[α, β]`.
pub const UNIFORM: Distribution = Distribution {
    arguments: &[
        variate(Domain::NOT_NAN).implied(),
        Argument::new("the lower bound", Domain::FINITE).implied(),
        Argument::new("the upper bound", Domain::FINITE).implied(),
    ],
    relation: Some(|_, [_, alpha, beta, _]| {
        require(alpha.lt(beta), || {
            format!("the upper bound is {beta}, but must be above the lower bound, {alpha}")
        })
    }),
    density: |density, [y, alpha, beta, _]| {
        density.support(y, alpha, beta);
        density.add(A | B, -1.0, || (beta - alpha).log());
    },
    edges: |[_, alpha, beta, _]| [alpha, beta],
    log_tail: |tail, [y, alpha, beta, _]| tail.share(y - alpha, beta - y),
    draw: |rng, [alpha, beta, _]| {
        let u = draws::uniform(rng);
        Ok((alpha * (1.0 - u) + beta * u).clamp(alpha, beta))
    },
    ..Distribution::ON_THE_LINE
};

/// Adds `(a - 1) log y + (b - 1) log(1 - y)`, with each term's arguments.
fn beta_kernel(density: &mut Density, y: Real, [(a, in_a), (b, in_b)]: [(Real, Arguments); 2]) {
    if a.is(1.0) || b.is(1.0) {
        density.support(y, 0.0, 1.0);
    }
    density.product(Y | in_a, a - 1.0, || y.log());
    density.product(Y | in_b, b - 1.0, || y.log1m());
}

/// `y^(α - 1) (1 - y)^(β - 1) / B(α, β)`.
pub const BETA: Distribution = Distribution {
    arguments: &[variate(Domain::PROBABILITY).implied(), FIRST_SHAPE, SECOND_SHAPE],
    checks_beside_empty: false,
    density: |density, [y, alpha, beta, _]| {
        beta_kernel(density, y, [(alpha, A), (beta, B)]);
        density.add(A, -1.0, || alpha.lgamma());
        density.add(B, -1.0, || beta.lgamma());
        density.add(A | B, 1.0, || (alpha + beta).lgamma());
    },
    edges: |_| [Real::ZERO, Real::ONE],
    log_tail: |tail, [y, alpha, beta, _]| tail.beta(alpha, beta, y, 1.0 - y),
    draw: |rng, [alpha, beta, _]| Ok(draws::beta(rng, alpha, beta)),
    ..Distribution::ON_THE_LINE
};

/// A beta of shapes `μ κ` and `(1 - μ) κ`.
pub const BETA_PROPORTION: Distribution = Distribution {
    arguments: &[
        BETA.arguments[0],
        Argument::new(
            "the mean",
            Domain::new(Domain::POSITIVE.low, 1f64.next_down(), "strictly between 0 and 1"),
        ),
        PRECISION,
    ],
    density: |density, [y, mu, kappa, _]| {
        let (alpha, beta) = (mu * kappa, (1.0 - mu) * kappa);
        beta_kernel(density, y, [(alpha, A | B), (beta, A | B)]);
        density.add(A | B, -1.0, || alpha.lgamma());
        density.add(A | B, -1.0, || beta.lgamma());
        density.add(B, 1.0, || kappa.lgamma());
    },
    log_tail: |tail, [y, mu, kappa, _]| tail.beta(mu * kappa, (1.0 - mu) * kappa, y, 1.0 - y),
    draw: |rng, [mu, kappa, _]| Ok(draws::beta(rng, mu * kappa, (1.0 - mu) * kappa)),
    ..BETA
};

/// `exp(κ cos(y - μ)) / (2π I₀(κ))`. Its cdf starts at `-π`, wherever `μ` is.
pub const VON_MISES: Distribution = Distribution {
    arguments: &[
        variate(Domain::FINITE).in_cdf(Domain::new(-PI, PI, "between -pi and pi")),
        Argument::new("the location", Domain::FINITE),
        Argument::new("the concentration", Domain::NON_NEGATIVE_FINITE).in_cdf(Domain::POSITIVE),
    ],
    density: |density, [y, mu, kappa, _]| {
        density.product(ALL, kappa, || (y - mu).cos());
        density.add(B, -1.0, || {
            Real::special(&special::LOG_MODIFIED_BESSEL_FIRST_KIND, &[Real::ZERO, kappa])
        });
        density.constant(CONSTANT, -2.0 * LOG_ROOT_TWO_PI);
    },
    edges: |_| [Real::new(-PI), Real::new(PI)],
    log_tail: von_mises_tail,
    draw: |rng, [mu, kappa, _]| Ok(mu.rem_euclid(TAU) + draws::von_mises(rng, kappa)),
    ..Distribution::ON_THE_LINE
};

/// Mirror the circle so that `0 ≤ μ ≤ π`, and let `x = y - μ`. With `G` the cdf centred on 0, the
/// mass that wraps round past `π` is `w = G(μ - π)`, and the tail that lacks the mode is
///
/// `w - G(-x - 2π)` for `x < -π`, `w + G(x)` for `x < 0`, and otherwise the upper, `G(-x) - w`.
fn von_mises_tail(tail: Tail, [y, mu, kappa, _]: Point) -> Real {
    let centred = |x: Real| Real::special(&special::VON_MISES_LOG_CDF, &[x, kappa]);
    let mu = mu - TAU * (mu / TAU).round();
    let mirrored = mu.lt(0.0);
    let (x, mu) = (mirrored.select(mu - y, y - mu), mirrored.select(-mu, mu));
    let (wraps, left) = (x.lt(-PI), x.lt(0.0));
    // Just inside -π, so that at μ = 0 the logarithm still carries a derivative.
    let wrapped = centred(mu - PI.next_down());
    let own = centred(wraps.select(-x - TAU, left.select(x, -x)));
    let difference = own.max(wrapped).log_diff_exp(own.min(wrapped));
    let small = left.and(wraps.negated()).select(own.log_sum_exp(wrapped), difference);
    left.equals(mirrored).select(tail.of_upper(small), tail.of_lower(small))
}

/// `α m^α / y^(α + 1)` from the minimum `m` on.
pub const PARETO: Distribution = Distribution {
    arguments: &[
        variate(Domain::NOT_NAN).in_cdf(Domain::NON_NEGATIVE).implied(),
        positive("the minimum").implied(),
        SHAPE.implied(),
    ],
    checks_beside_empty: false,
    density: |density, [y, minimum, alpha, _]| {
        density.support(y, minimum, f64::INFINITY);
        density.add(B, 1.0, || alpha.log());
        density.product(A | B, alpha, || minimum.log());
        density.subtract_product(Y | B, alpha + 1.0, || y.log());
    },
    edges: |[_, minimum, ..]| [minimum, Real::INFINITY],
    log_tail: |tail, [y, minimum, alpha, _]| pareto_tail(tail, [y, minimum, minimum, alpha]),
    draw: |rng, [minimum, alpha, _]| Ok(minimum * (draws::exponential(rng) / alpha).exp()),
    ..Distribution::ON_THE_LINE
};

/// `α / λ (1 + (y - μ) / λ)^(-α - 1)` from `μ` on.
pub const PARETO_TYPE_2: Distribution = Distribution {
    arguments: &[
        variate(Domain::NOT_NAN).in_cdf(Domain::NON_NEGATIVE).implied(),
        Argument::new(LOCATION.name, Domain::NOT_NAN).in_draw(Domain::FINITE).implied(),
        SCALE,
        SHAPE.implied(),
    ],
    relation: Some(|purpose, [y, mu, ..]| match purpose {
        Purpose::Draw => Ok(()),
        Purpose::Density | Purpose::Cdf => require_within(y, mu, f64::INFINITY, || {
            format!("the variate is {y}, but must be at least the location, {mu}")
        }),
    }),
    density: |density, [y, mu, lambda, alpha]| {
        density.add(C, 1.0, || alpha.log());
        density.add(B, -1.0, || lambda.log());
        density.subtract_product(ALL, alpha + 1.0, || ((y - mu) / lambda).log1p());
    },
    log_tail: pareto_tail,
    draw: |rng, [mu, lambda, alpha]| Ok(mu + lambda * (draws::exponential(rng) / alpha).exp_m1()),
    ..PARETO
};

/// The upper tail is `(1 + (y - μ) / λ)^-α`.
fn pareto_tail(tail: Tail, [y, mu, lambda, alpha]: Point) -> Real {
    tail.of_upper(-(alpha * ((y - mu) / lambda).log1p()))
}
