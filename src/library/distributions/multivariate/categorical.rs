//! Outcomes from 1 to K with no order among them.

use smallvec::{SmallVec, smallvec};

use super::{argument, array_length, number_at, same_count, term_count};
use crate::graph::{Fault, Result, log_sum_exp, require_within};
use crate::library::algebra::Matrix;
use crate::library::constraints::Structure;
use crate::library::distributions::draws;
use crate::library::distributions::terms::{Arguments, Terms};
use crate::library::domain::Domain;
use crate::library::{Call, Row, row};
use crate::value::{Form, Real, Value};

pub const ROWS: &[Row] = &[
    row("categorical_lpmf", "ints, vector -> real", categorical),
    row("categorical_logit_lpmf", "ints, vector -> real", categorical_logit),
    row("categorical_logit_glm_lpmf", "ints, row_vector|matrix, vector, matrix -> real", glm),
    row("categorical_rng", "vector -> int", categorical_rng),
    row("categorical_logit_rng", "vector -> int", categorical_logit_rng),
];

pub fn check_outcomes(outcomes: &Value, categories: usize) -> Result<()> {
    outcomes.reals().iter().try_for_each(|&y| {
        require_within(y, 1.0, categories, || {
            format!("an outcome is {y}, but must be between 1 and {categories}")
        })
    })
}

/// `term(y - 1)` for an outcome that has been checked. A traced one selects among them all.
#[inline]
pub fn at_outcome(y: Real, categories: usize, mut term: impl FnMut(usize) -> Real) -> Real {
    match y.known() {
        Some(y) => term(y as usize - 1),
        None => (0..categories).fold(Real::NAN, |other, k| y.equals(k + 1).select(term(k), other)),
    }
}

/// Adds `term(y - 1)` for each outcome, as one weighted term for each category.
fn add_outcomes(
    terms: &mut Terms,
    kept_by: Arguments,
    outcomes: &[Real],
    categories: usize,
    term: impl Fn(usize) -> Real,
) {
    let Some(known @ [_, _, ..]) = Real::all_known(outcomes) else {
        for &y in outcomes {
            terms.add(kept_by, 1.0, || at_outcome(y, categories, &term));
        }
        return;
    };
    let mut counts: SmallVec<[f64; 16]> = smallvec![0.0; categories];
    known.iter().for_each(|&y| counts[y as usize - 1] += 1.0);
    for (k, &count) in counts.iter().enumerate().filter(|&(_, &count)| count > 0.0) {
        terms.add(kept_by, count, || term(k));
    }
}

/// Adds `beta[y] - log_sum_exp(beta)` for each outcome.
fn add_logits(terms: &mut Terms, kept_by: Arguments, outcomes: &[Real], beta: &[Real]) {
    if !outcomes.is_empty() {
        add_outcomes(terms, kept_by, outcomes, beta.len(), |k| beta[k]);
        terms.add(kept_by, -(outcomes.len() as f64), || log_sum_exp(beta));
    }
}

fn categorical(call: &mut Call) -> Result<Value> {
    let [y, theta] = call.args();
    let chances = theta.reals();
    check_outcomes(y, chances.len())?;
    Structure::Simplex.validate("theta", theta)?;
    let mut terms = Terms::new(call);
    add_outcomes(&mut terms, argument(1), y.reals(), chances.len(), |k| chances[k].log());
    Ok(terms.total())
}

fn categorical_logit(call: &mut Call) -> Result<Value> {
    let [y, beta] = call.args();
    check_outcomes(y, beta.reals().len())?;
    Domain::FINITE.check_all("beta", beta, false)?;
    let mut terms = Terms::new(call);
    add_logits(&mut terms, argument(1), y.reals(), beta.reals());
    Ok(terms.total())
}

/// The number of observations of a regression. A row vector of predictors serves them all.
pub fn observation_count(y: &Value, x: &Value) -> Result<usize> {
    let rows = (x.form() == Form::Matrix).then(|| x.shape().0);
    term_count(&[("outcomes", array_length(y)), ("rows of x", rows)])
}

/// A regression's predictors and coefficients are checked only through what they give.
fn check_regression(call: &Call, result: Real) -> Result<()> {
    if call.feeds_target && result.node().is_some() {
        return Ok(());
    }
    require_within(result, f64::MIN, f64::MAX, || {
        format!("the log mass is {result}: the predictors and the coefficients must be finite")
    })
}

/// `categorical_logit(alpha + (x[n] beta)')`.
fn glm(call: &mut Call) -> Result<Value> {
    const KEPT_BY: Arguments = argument(1) | argument(2) | argument(3);
    let [y, x, alpha, beta] = call.args();
    let (count, (attributes, categories)) = (observation_count(y, x)?, beta.shape());
    same_count(("elements of alpha", alpha.reals().len()), ("columns of beta", categories))?;
    same_count(("columns of x", x.shape().1), ("rows of beta", attributes))?;
    let mut terms = Terms::new(call);
    if count == 0 || categories == 1 {
        return Ok(terms.total());
    }
    check_outcomes(y, categories)?;
    if !terms.keeps(KEPT_BY) {
        return Ok(terms.total());
    }
    let products = Matrix::of(x).times(&Matrix::of(beta))?;
    let mut logits = Vec::with_capacity(categories);
    for n in 0..products.rows() {
        logits.clear();
        logits.extend(products.row(n).zip(alpha.reals()).map(|(product, &alpha)| product + alpha));
        let own = [number_at(y, n)];
        add_logits(
            &mut terms,
            KEPT_BY,
            if products.rows() == 1 { y.reals() } else { &own },
            &logits,
        );
    }
    let total = terms.total();
    check_regression(call, total.real())?;
    Ok(total)
}

fn categorical_rng(call: &mut Call) -> Result<Value> {
    let [theta] = call.args();
    Structure::Simplex.validate("theta", theta)?;
    let chances = draws::numbers(theta.reals()).iter().copied();
    Ok(Value::int(draws::category(call.rng()?, chances, 1.0) + 1))
}

/// Weights in proportion to `softmax(beta)`, and their sum.
pub fn logit_weights(beta: &Value) -> Result<(SmallVec<[f64; 16]>, f64)> {
    if beta.reals().is_empty() {
        return Err(Fault::fatal("beta is empty, but must have at least one element"));
    }
    Domain::FINITE.check_all("beta", beta, false)?;
    let mut weights = SmallVec::from_slice(draws::numbers(beta.reals()));
    let total = draws::exponentiate(&mut weights);
    Ok((weights, total))
}

fn categorical_logit_rng(call: &mut Call) -> Result<Value> {
    let (weights, total) = logit_weights(&call.arguments[0])?;
    Ok(Value::int(draws::category(call.rng()?, weights, total) + 1))
}
