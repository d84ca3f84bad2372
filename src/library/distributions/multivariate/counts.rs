//! Counts in categories, and the Dirichlet distribution of their chances.

use super::categorical::logit_weights;
use super::{argument, array_length, same_count, term_count, vector_at, vector_length};
use crate::graph::{Fault, Result, log_sum_exp, sum};
use crate::library::constraints::Structure;
use crate::library::distributions::draws;
use crate::library::distributions::terms::{ALL, Arguments, CONSTANT, Terms};
use crate::library::domain::Domain;
use crate::library::{Call, Rng, Row, row};
use crate::value::{Real, Value};

const OF_COUNTS: &str = "int[], vector -> real";
const TO_COUNTS: &str = "vector, int -> int[]";

pub const ROWS: &[Row] = &[
    row("multinomial_lpmf", OF_COUNTS, multinomial),
    row("multinomial_logit_lpmf", OF_COUNTS, multinomial_logit),
    row("dirichlet_multinomial_lpmf", OF_COUNTS, dirichlet_multinomial),
    row("dirichlet_lpdf", "vectors, vectors -> real", dirichlet),
    row("multinomial_rng", TO_COUNTS, |call| {
        let theta = &call.arguments[0];
        Structure::Simplex.validate("theta", theta)?;
        draw_counts(call, draws::numbers(theta.reals()))
    }),
    row("multinomial_logit_rng", TO_COUNTS, |call| {
        draw_counts(call, &logit_weights(&call.arguments[0])?.0)
    }),
    row("dirichlet_multinomial_rng", TO_COUNTS, |call| {
        let [alpha] = call.args();
        let theta = draw_dirichlet(call.rng()?, alpha)?;
        draw_counts(call, &theta)
    }),
    row("dirichlet_rng", "vector -> vector", |call| {
        let [alpha] = call.args();
        Ok(Value::vector(draw_dirichlet(call.rng()?, alpha)?.into_iter().map(Real::new).collect()))
    }),
];

/// The one argument of a distribution of counts that can be a parameter.
const CHANCES: Arguments = argument(1);

fn check_counts([counts, chances]: &[Value; 2]) -> Result<()> {
    same_count(("counts", counts.reals().len()), ("categories", chances.reals().len()))?;
    Domain::NON_NEGATIVE.check_all("the counts", counts, false)
}

/// The log of the multinomial coefficient, and `y[k] log_chance(k)` for each count that is not 0.
fn multinomial_terms(call: &Call, log_chance: impl Fn(usize) -> Real) -> Terms {
    let counts = call.arguments[0].reals();
    let mut terms = Terms::new(call);
    terms.add(CONSTANT, 1.0, || (sum(counts.iter().copied()) + 1.0).lgamma());
    for (k, &count) in counts.iter().enumerate().filter(|(_, count)| !count.is(0.0)) {
        terms.add(CONSTANT, -1.0, || (count + 1.0).lgamma());
        match count.known() {
            Some(count) => terms.add(CHANCES, count, || log_chance(k)),
            None => terms.add(CHANCES, 1.0, || count.times_unless_zero(log_chance(k))),
        }
    }
    terms
}

fn multinomial(call: &mut Call) -> Result<Value> {
    let [_, theta] = call.args();
    check_counts(call.args())?;
    Structure::Simplex.validate("theta", theta)?;
    Ok(multinomial_terms(call, |k| theta.reals()[k].log()).total())
}

fn multinomial_logit(call: &mut Call) -> Result<Value> {
    let [counts, beta] = call.args();
    check_counts(call.args())?;
    Domain::FINITE.check_all("beta", beta, false)?;
    let mut terms = multinomial_terms(call, |k| beta.reals()[k]);
    let trials = sum(counts.reals().iter().copied());
    if !trials.is(0.0) {
        terms.add_product(CHANCES, -trials, || log_sum_exp(beta.reals()));
    }
    Ok(terms.total())
}

/// `N B(sum(alpha), N)` over the product of `y[k] B(alpha[k], y[k])`, leaving out counts of 0.
fn dirichlet_multinomial(call: &mut Call) -> Result<Value> {
    let [counts, alpha] = call.args();
    check_counts(call.args())?;
    Domain::POSITIVE_FINITE.check_all("alpha", alpha, false)?;
    let mut terms = Terms::new(call);
    let mut add = |sign: f64, count: Real, alpha: Real| {
        if !count.is(0.0) {
            let none = count.equals(0.0);
            terms.add(CONSTANT, sign, || none.select(0.0, count.log()));
            terms.add(CHANCES, sign, || none.select(0.0, alpha.lbeta(count)));
        }
    };
    let (counts, alpha) = (counts.reals(), alpha.reals());
    add(1.0, sum(counts.iter().copied()), sum(alpha.iter().copied()));
    counts.iter().zip(alpha).for_each(|(&count, &alpha)| add(-1.0, count, alpha));
    Ok(terms.total())
}

/// `lgamma(sum(alpha)) - sum(lgamma(alpha)) + sum((alpha - 1) log(theta))`.
fn dirichlet(call: &mut Call) -> Result<Value> {
    let [theta, alpha] = call.args();
    let count = term_count(&[
        ("vectors in theta", array_length(theta)),
        ("vectors in alpha", array_length(alpha)),
    ])?;
    let mut terms = Terms::new(call);
    if count == 0 {
        return Ok(terms.total());
    }
    same_count(
        ("elements of theta", vector_length(theta)),
        ("elements of alpha", vector_length(alpha)),
    )?;
    Domain::POSITIVE.check_all("alpha", alpha, false)?;
    Structure::Simplex.validate("theta", theta)?;
    let uses = (count / alpha.cells().len()) as f64;
    for alpha in alpha.cells() {
        terms.add(argument(1), uses, || sum(alpha.iter().copied()).lgamma());
        alpha.iter().for_each(|alpha| terms.add(argument(1), -uses, || alpha.lgamma()));
    }
    for n in 0..count {
        for (theta, &alpha) in vector_at(theta, n).iter().zip(vector_at(alpha, n)) {
            if !alpha.is(1.0) {
                terms.add_product(ALL, alpha - 1.0, || theta.log());
            }
        }
    }
    Ok(terms.total())
}

fn draw_counts(call: &mut Call, weights: &[f64]) -> Result<Value> {
    let trials = call.arguments[1].size("the number of trials")?;
    Ok(Value::int_array(draws::multinomial(call.rng()?, weights, trials as u64)))
}

/// Gamma draws over their sum.
fn draw_dirichlet(rng: &mut Rng, alpha: &Value) -> Result<Vec<f64>> {
    if alpha.reals().is_empty() {
        return Err(Fault::fatal("alpha is empty, but must have at least one element"));
    }
    Domain::POSITIVE_FINITE.check_all("alpha", alpha, false)?;
    let shapes = draws::numbers(alpha.reals()).iter();
    let mut theta: Vec<f64> = shapes.map(|&shape| draws::log_gamma(rng, shape)).collect();
    let total = draws::exponentiate(&mut theta);
    theta.iter_mut().for_each(|theta| *theta /= total);
    Ok(theta)
}
