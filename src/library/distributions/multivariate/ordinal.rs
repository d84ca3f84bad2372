//! Ordered outcomes: the interval between cut points in which `eta` plus noise falls.

use super::categorical::{at_outcome, check_outcomes, observation_count};
use super::{argument, array_length, number_at, number_count, same_count, term_count};
use super::{vector_at, vector_length};
use crate::graph::{Fault, Result, sum};
use crate::library::algebra::Matrix;
use crate::library::constraints::Structure;
use crate::library::distributions::draws;
use crate::library::distributions::terms::Terms;
use crate::library::domain::Domain;
use crate::library::{Call, Rng, Row, row};
use crate::value::{Real, Value};

pub const ROWS: &[Row] = &[
    row(
        "ordered_logistic_lpmf",
        "int, real, vector -> real; int[], vector, vector|vector[] -> real",
        ordered_logistic,
    ),
    row("ordered_logistic_glm_lpmf", "ints, row_vector|matrix, vector, vector -> real", glm),
    row(
        "ordered_probit_lpmf",
        "int, real, vector -> real; int[], real|vector, vector|vector[] -> real",
        ordered_probit,
    ),
    row("ordered_logistic_rng", "real, vector -> int", |call| generate(call, draws::logistic)),
    row("ordered_probit_rng", "real, vector -> int", |call| generate(call, draws::normal)),
];

/// `inv_logit(b) - inv_logit(a) = inv_logit(b) inv_logit(-a) (1 - exp(a - b))`, where the last
/// factor is shared by a whole category.
#[inline]
fn logistic(k: usize, eta: Real, cuts: &[Real]) -> Real {
    let (below, above) = (k.checked_sub(1).map(|k| cuts[k]), cuts.get(k).copied());
    let not_below = below.map_or(Real::ZERO, |below| (below - eta).log1p_exp());
    let not_above = above.map_or(Real::ZERO, |above| (eta - above).log1p_exp());
    match below.zip(above) {
        Some((below, above)) => (below - above).log1m_exp() - (not_below + not_above),
        None => -(not_below + not_above),
    }
}

/// `Φ(b) - Φ(a)`, mirrored if need be so that both lie towards the left tail and do not round to 1.
#[inline]
fn probit(k: usize, eta: Real, cuts: &[Real]) -> Real {
    if k == 0 {
        return (cuts[0] - eta).log_phi();
    }
    let Some(&above) = cuts.get(k) else { return (eta - cuts[k - 1]).log_phi() };
    let high = (above - eta).min(eta - cuts[k - 1]);
    let low = high - (above - cuts[k - 1]);
    let log_high = high.log_phi();
    log_high + (low.log_phi() - log_high).log1m_exp()
}

fn check_cuts(cuts: &Value) -> Result<()> {
    Structure::Ordered.validate("c", cuts)?;
    for set in cuts.cells() {
        for &end in set.first().into_iter().chain(set.last()) {
            Domain::FINITE.check("a cut point", end)?;
        }
    }
    Ok(())
}

fn require_a_cut(cuts: &Value) -> Result<()> {
    match vector_length(cuts) {
        0 => Err(Fault::fatal("there must be at least one cut point")),
        _ => Ok(()),
    }
}

/// Checks the arguments `y | eta, c` and gives the number of observations.
fn observations([y, eta, cuts]: &[Value; 3]) -> Result<usize> {
    let count = term_count(&[
        ("outcomes", number_count(y)),
        ("locations", number_count(eta)),
        ("sets of cut points", array_length(cuts).filter(|&sets| sets > 1)),
    ])?;
    Domain::FINITE.check_all("eta", eta, false)?;
    if count == 0 || array_length(cuts) == Some(0) {
        return Ok(0);
    }
    check_outcomes(y, vector_length(cuts) + 1)?;
    check_cuts(cuts)?;
    Ok(count)
}

fn log_mass(
    [y, eta, cuts]: &[Value; 3],
    count: usize,
    link: impl Fn(usize, Real, &[Real]) -> Real,
) -> Value {
    Value::Real(sum((0..count).map(|n| {
        let (eta, cuts) = (number_at(eta, n), vector_at(cuts, n));
        at_outcome(number_at(y, n), cuts.len() + 1, |k| link(k, eta, cuts))
    })))
}

fn ordered_logistic(call: &mut Call) -> Result<Value> {
    let count = observations(call.args())?;
    let kept = Terms::new(call).keeps(argument(1) | argument(2));
    Ok(log_mass(call.args(), if kept { count } else { 0 }, logistic))
}

/// Stan drops nothing from this one.
fn ordered_probit(call: &mut Call) -> Result<Value> {
    require_a_cut(&call.arguments[2])?;
    Ok(log_mass(call.args(), observations(call.args())?, probit))
}

/// `ordered_logistic(x beta, c)`.
fn glm(call: &mut Call) -> Result<Value> {
    let [y, x, beta, cuts] = call.args();
    let count = observation_count(y, x)?;
    same_count(("columns of x", x.shape().1), ("elements of beta", beta.reals().len()))?;
    check_outcomes(y, cuts.reals().len() + 1)?;
    check_cuts(cuts)?;
    let kept = Terms::new(call).keeps(argument(1) | argument(2) | argument(3));
    if count == 0 || cuts.reals().is_empty() || !kept {
        return Ok(Real::ZERO.into());
    }
    let eta = match Matrix::of(x).times(&Matrix::of(beta))?.into_reals() {
        shared if shared.len() == 1 => Value::Real(shared[0]),
        each => Value::vector(each),
    };
    Domain::FINITE.check_all("x * beta", &eta, false)?;
    Ok(log_mass(&[y.clone(), eta, cuts.clone()], count, logistic))
}

fn generate(call: &mut Call, noise: impl Fn(&mut Rng) -> f64) -> Result<Value> {
    let [eta, cuts] = call.args();
    Domain::FINITE.check("eta", eta.real())?;
    require_a_cut(cuts)?;
    check_cuts(cuts)?;
    let latent = eta.real().pin()? + noise(call.rng()?);
    Ok(Value::int(draws::numbers(cuts.reals()).partition_point(|&cut| cut < latent) + 1))
}
