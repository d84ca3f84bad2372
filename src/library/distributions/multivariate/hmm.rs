//! Hidden Markov models, by the scaled forward algorithm.
//!
//! Column `t` of `log_omega` holds the log density of observation `t` in each state, row `i` of
//! `Gamma` the chances of moving on from state `i`, and `rho` those of the first state.

use super::same_count;
use crate::graph::{Result, Sum, dot, sum};
use crate::library::algebra::Matrix;
use crate::library::constraints::Structure;
use crate::library::distributions::draws;
use crate::library::domain::Domain;
use crate::library::{Call, Row, row};
use crate::value::{Real, Value};

pub const ROWS: &[Row] = &[
    row("hmm_marginal", "matrix, matrix, vector -> real", |call| {
        Ok(Filter::run(call)?.log_marginal.into())
    }),
    row(
        "hmm_hidden_state_prob",
        "data matrix, data matrix, data vector -> matrix",
        hidden_state_prob,
    ),
    row("hmm_latent_rng", "matrix, matrix, vector -> int[]", latent_rng),
];

struct Filter {
    transition: Matrix,
    /// For each time, the chances of the states given the observations up to it.
    filtered: Matrix,
    log_marginal: Real,
}

/// The chance of each state at the next time. Moves that are known to be impossible cost nothing.
fn moved_on<'a>(transition: &'a Matrix, now: &'a [Real]) -> impl Iterator<Item = Real> {
    (0..now.len()).map(move |j| {
        let moves = transition.column(j).iter().copied().zip(now.iter().copied());
        dot(moves.filter(|(chance, _)| !chance.is(0.0)))
    })
}

impl Filter {
    fn run(call: &Call) -> Result<Filter> {
        let [log_omega, gamma, rho] = call.args();
        let (transition, (states, times)) = (Matrix::of(gamma), log_omega.shape());
        transition.check_square("Gamma")?;
        same_count(("rows of log_omega", states), ("rows of Gamma", transition.rows()))?;
        same_count(("rows of log_omega", states), ("elements of rho", rho.reals().len()))?;
        Structure::Simplex.validate("rho", rho)?;
        Structure::RowStochastic.validate("Gamma", gamma)?;
        let (mut filtered, mut log_marginal) = (Vec::with_capacity(states * times), Sum::new());
        let mut chances = rho.reals().to_vec();
        for log_omega in log_omega.reals().chunks_exact(states) {
            // Taking out the largest keeps an unlikely observation from underflowing.
            let largest = log_omega[1..].iter().fold(log_omega[0], |largest, &x| largest.max(x));
            for (chance, &log_omega) in chances.iter_mut().zip(log_omega) {
                *chance *= (log_omega - largest).exp();
            }
            let total = sum(chances.iter().copied());
            log_marginal.add(largest);
            log_marginal.add(total.log());
            filtered.extend(chances.drain(..).map(|chance| chance / total));
            chances.extend(moved_on(&transition, &filtered[filtered.len() - states..]));
        }
        let filtered = Matrix::new(states, times, filtered);
        Ok(Filter { transition, filtered, log_marginal: log_marginal.total() })
    }
}

/// Backwards from the last time: `smoothed[t] = filtered[t] .* Gamma (smoothed[t+1] ./ predicted[t+1])`.
fn hidden_state_prob(call: &mut Call) -> Result<Value> {
    let Filter { transition, filtered, .. } = Filter::run(call)?;
    let (states, times) = filtered.shape();
    let (mut smoothed, mut ratios) = (filtered.reals().to_vec(), Vec::with_capacity(states));
    for t in (1..times).rev() {
        let (earlier, later) = smoothed.split_at_mut(t * states);
        ratios.clear();
        ratios.extend(
            moved_on(&transition, filtered.column(t - 1))
                .zip(&*later)
                .map(|(predicted, smoothed)| smoothed.times_unless_zero(predicted.inv())),
        );
        for (i, chance) in earlier[(t - 1) * states..].iter_mut().enumerate() {
            *chance *= dot(transition.row(i).zip(ratios.iter().copied()));
        }
    }
    Ok(Value::matrix(states, times, smoothed))
}

/// Backwards from the last time, each state in proportion to `filtered[t] .* Gamma[:, next]`.
fn latent_rng(call: &mut Call) -> Result<Value> {
    let Filter { transition, filtered, log_marginal } = Filter::run(call)?;
    Domain::FINITE.check("the log density of the observations", log_marginal)?;
    let rng = call.rng()?;
    let (mut path, mut next) = (vec![Real::ZERO; filtered.columns()], None);
    for (t, state) in path.iter_mut().enumerate().rev() {
        let onward = next.map(|next| draws::numbers(transition.column(next)));
        let chances = draws::numbers(filtered.column(t)).iter().enumerate();
        let weights = chances.map(|(i, chance)| chance * onward.map_or(1.0, |onward| onward[i]));
        let drawn = draws::category(rng, weights.clone(), weights.sum());
        (*state, next) = ((drawn + 1).into(), Some(drawn));
    }
    Ok(Value::int_array(path))
}
