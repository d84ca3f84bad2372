//! Distributions of one number.
//!
//! Each is one [`Distribution`](declaration::Distribution): its arguments and their domains, its
//! density as terms, its tails and its generator, all for one element. [`vectorise`] lifts those to
//! containers, and the table below gives them their rows.

mod bounded;
mod counts;
mod declaration;
mod density;
mod positive;
mod regressions;
mod tails;
mod trials;
mod unbounded;
mod vectorise;

use crate::library::{Family, row};
use tails::Tail;

/// The rows of a distribution, from its name, the types of its variate and parameters, and its
/// suffixes.
macro_rules! rows {
    ($distribution:path, $name:ident $types:tt: $($suffix:ident)+) => {
        &[$(row(
            concat!(stringify!($name), "_", stringify!($suffix)),
            rules!($suffix $types),
            |call| meaning!($suffix, call, &$distribution),
        )),+]
    };
}

macro_rules! rules {
    (rng ($variate:ident)) => { concat!("-> ", drawn!($variate)) };
    (rng ($variate:ident | $($parameter:ident),+)) => {
        concat!(stringify!($($parameter),+), " -> ", drawn!($variate))
    };
    ($suffix:ident ($variate:ident $(| $($parameter:ident),+)?)) => {
        concat!(stringify!($variate $($(, $parameter)+)?), " -> real")
    };
}

#[rustfmt::skip]
macro_rules! drawn {
    (reals) => { "rng(real)" };
    (ints) => { "rng(int)" };
    (int) => { "int" };
}

#[rustfmt::skip]
macro_rules! meaning {
    (lpdf, $call:ident, $of:expr) => { vectorise::log_density($call, $of) };
    (lpmf, $call:ident, $of:expr) => { vectorise::log_density($call, $of) };
    (cdf, $call:ident, $of:expr) => { vectorise::cdf($call, $of) };
    (lcdf, $call:ident, $of:expr) => { vectorise::log_tail($call, $of, Tail::Lower) };
    (lccdf, $call:ident, $of:expr) => { vectorise::log_tail($call, $of, Tail::Upper) };
    (rng, $call:ident, $of:expr) => { vectorise::draw($call, $of) };
}

pub(in crate::library) const FAMILY: Family = &[
    rows!(unbounded::NORMAL, normal(reals | reals, reals): lpdf cdf lcdf lccdf rng),
    rows!(unbounded::STD_NORMAL, std_normal(reals): lpdf cdf lcdf lccdf rng),
    rows!(unbounded::STUDENT_T, student_t(reals | reals, reals, reals): lpdf cdf lcdf lccdf rng),
    rows!(unbounded::CAUCHY, cauchy(reals | reals, reals): lpdf cdf lcdf lccdf rng),
    rows!(unbounded::DOUBLE_EXPONENTIAL,
        double_exponential(reals | reals, reals): lpdf cdf lcdf lccdf rng),
    rows!(unbounded::SKEW_DOUBLE_EXPONENTIAL,
        skew_double_exponential(reals | reals, reals, reals): lpdf cdf lcdf lccdf rng),
    rows!(unbounded::LOGISTIC, logistic(reals | reals, reals): lpdf cdf lcdf lccdf rng),
    rows!(unbounded::GUMBEL, gumbel(reals | reals, reals): lpdf cdf lcdf lccdf rng),
    rows!(unbounded::SKEW_NORMAL,
        skew_normal(reals | reals, reals, reals): lpdf cdf lcdf lccdf rng),
    rows!(unbounded::EXP_MOD_NORMAL,
        exp_mod_normal(reals | reals, reals, reals): lpdf cdf lcdf lccdf rng),
    rows!(positive::LOGNORMAL, lognormal(reals | reals, reals): lpdf cdf lcdf lccdf rng),
    rows!(positive::EXPONENTIAL, exponential(reals | reals): lpdf cdf lcdf lccdf rng),
    rows!(positive::GAMMA, gamma(reals | reals, reals): lpdf cdf lcdf lccdf rng),
    rows!(positive::INV_GAMMA, inv_gamma(reals | reals, reals): lpdf cdf lcdf lccdf rng),
    rows!(positive::CHI_SQUARE, chi_square(reals | reals): lpdf cdf lcdf lccdf rng),
    rows!(positive::INV_CHI_SQUARE, inv_chi_square(reals | reals): lpdf cdf lcdf lccdf rng),
    rows!(positive::SCALED_INV_CHI_SQUARE,
        scaled_inv_chi_square(reals | reals, reals): lpdf cdf lcdf lccdf rng),
    rows!(positive::WEIBULL, weibull(reals | reals, reals): lpdf cdf lcdf lccdf rng),
    rows!(positive::FRECHET, frechet(reals | reals, reals): lpdf cdf lcdf lccdf rng),
    rows!(positive::RAYLEIGH, rayleigh(reals | reals): lpdf cdf lcdf lccdf rng),
    rows!(positive::LOGLOGISTIC, loglogistic(reals | reals, reals): lpdf cdf rng),
    rows!(bounded::UNIFORM, uniform(reals | reals, reals): lpdf cdf lcdf lccdf rng),
    rows!(bounded::BETA, beta(reals | reals, reals): lpdf cdf lcdf lccdf rng),
    rows!(bounded::BETA_PROPORTION, beta_proportion(reals | reals, reals): lpdf lcdf lccdf rng),
    rows!(bounded::VON_MISES, von_mises(reals | reals, reals): lpdf cdf lcdf lccdf rng),
    rows!(bounded::PARETO, pareto(reals | reals, reals): lpdf cdf lcdf lccdf rng),
    rows!(bounded::PARETO_TYPE_2,
        pareto_type_2(reals | reals, reals, reals): lpdf cdf lcdf lccdf rng),
    rows!(trials::BERNOULLI, bernoulli(ints | reals): lpmf cdf lcdf lccdf rng),
    rows!(trials::BERNOULLI_LOGIT, bernoulli_logit(ints | reals): lpmf rng),
    rows!(trials::BINOMIAL, binomial(ints | ints, reals): lpmf cdf lcdf lccdf rng),
    rows!(trials::BINOMIAL_LOGIT, binomial_logit(ints | ints, reals): lpmf),
    rows!(trials::BETA_BINOMIAL, beta_binomial(ints | ints, reals, reals): lpmf cdf lcdf lccdf rng),
    rows!(trials::HYPERGEOMETRIC, hypergeometric(int | int, int, int): lpmf rng),
    rows!(trials::DISCRETE_RANGE, discrete_range(ints | ints, ints): lpmf cdf lcdf lccdf rng),
    rows!(counts::POISSON, poisson(ints | reals): lpmf cdf lcdf lccdf rng),
    rows!(counts::POISSON_LOG, poisson_log(ints | reals): lpmf rng),
    rows!(counts::NEG_BINOMIAL, neg_binomial(ints | reals, reals): lpmf cdf lcdf lccdf rng),
    rows!(counts::NEG_BINOMIAL_2, neg_binomial_2(ints | reals, reals): lpmf cdf lcdf lccdf rng),
    rows!(counts::NEG_BINOMIAL_2_LOG, neg_binomial_2_log(ints | reals, reals): lpmf rng),
    rows!(counts::BETA_NEG_BINOMIAL,
        beta_neg_binomial(ints | reals, reals, reals): lpmf cdf lcdf lccdf rng),
    rows!(counts::YULE_SIMON, yule_simon(ints | reals): lpmf cdf lcdf lccdf rng),
    regressions::ROWS,
];
