//! The embedded Laplace approximation: a latent vector `x ~ normal(0, K)` is integrated out of a
//! log likelihood `l(x)`. At the mode, with `g` the gradient of `l` and `-W` its Hessian,
//!
//! ```text
//! log p = l - g' x / 2 - log |I + K W| / 2,    and x has covariance inverse(I + K W) K.
//! ```
//!
//! Only the search for the mode is a block. The rest is a formula, so the tape differentiates it.

use std::sync::Arc;

use rand::RngExt;
use rand_distr::StandardNormal;

use super::likelihood::{Counts, Score};
use super::solver::{Solver, solve};
use super::system::{Instance, Request};
use super::{callback, control, most_steps};
use crate::graph::{self, Fault, Result, dot};
use crate::library::algebra::{Matrix, dot_product};
use crate::library::domain::Domain;
use crate::library::{Call, Row, row};
use crate::math::solvers::{ModeFinder, Outcome};
use crate::value::{Callback, Real, Value, element_count};

const DEFAULT_TOLERANCE: f64 = 1.49012e-8;
const DEFAULT_STEPS: u64 = 500;

/// The four rows of a likelihood: the marginal and the generator, each with and without options.
macro_rules! rows {
    ($($family:literal $suffix:literal $counts:expr, $arguments:literal;)*) => {&[
        $(
            rows!(["marginal", $family, $suffix] $arguments, "", "real", |call| marginal(call, $counts)),
            rows!(["marginal_tol", $family, $suffix] $arguments, rows!(options), "real", |call| marginal(call, $counts)),
            rows!(["latent", $family, "_rng"] $arguments, "", "vector", |call| draw(call, $counts)),
            rows!(["latent_tol", $family, "_rng"] $arguments, rows!(options), "vector", |call| draw(call, $counts)),
        )*
        row(
            "generate_laplace_options",
            "int|vector -> tuple(vector, real, int, int, int, int)",
            default_options,
        ),
    ]};
    (options) => { ", tuple(vector, data real, data int, data int, data int, data int)" };
    ([$($name:literal),*] $arguments:literal, $options:expr, $result:literal, $meaning:expr) => {
        row(
            concat!("laplace_", $($name),*),
            concat!($arguments, ", data int, fn(...): matrix, tuple(...)", $options, " -> ", $result),
            $meaning,
        )
    };
}

pub(super) const ROWS: &[Row] = rows! {
    "" "" None, "fn(vector, ...): real, tuple(...)";
    "_poisson_log" "_lpmf" Some(Counts::Poisson), "int[], int[], vector";
    "_neg_binomial_2_log" "_lpmf" Some(Counts::NegativeBinomial), "int[], int[], vector, vector";
    "_bernoulli_logit" "_lpmf" Some(Counts::Bernoulli), "int[], int[], vector";
};

/// The guess, tolerance, steps, solver, steps of a line search, and leave to try other solvers.
fn default_options(call: &mut Call) -> Result<Value> {
    let guess = match call.args() {
        [size @ Value::Int(_)] => {
            Value::vector(vec![Real::ZERO; element_count(&[size.size("the size")?])?])
        }
        [guess] => guess.clone(),
    };
    let counts = [DEFAULT_STEPS as f64, 1.0, 1000.0, 1.0].map(Value::int);
    let tolerance = Real::new(DEFAULT_TOLERANCE).into();
    Ok(Value::tuple([guess, tolerance].into_iter().chain(counts).collect()))
}

fn marginal(call: &Call, counts: Option<Counts>) -> Result<Value> {
    let Expansion { mode, score, spread, .. } = expand(call, counts)?;
    let (gradient, value) = score.split_at(mode.len());
    Ok((value[0] - 0.5 * (dot_product(gradient, &mode) + spread.log_determinant()?)).into())
}

fn draw(call: &mut Call, counts: Option<Counts>) -> Result<Value> {
    let Expansion { mode, covariance, spread, .. } = expand(call, counts)?;
    let posterior = spread.solve(&covariance)?.symmetrised();
    let factor = posterior.cholesky("the covariance of the approximation")?;
    let rng = call.rng()?;
    let noise = mode.iter().map(|_| Real::new(rng.sample(StandardNormal))).collect();
    let deviations = factor.times(&Matrix::vector(noise))?;
    Ok(Value::vector(mode.iter().zip(deviations.reals()).map(|(&x, &z)| x + z).collect()))
}

/// The likelihood to second order about the mode.
struct Expansion {
    mode: Vec<Real>,
    /// `g`, and then `l`.
    score: Vec<Real>,
    covariance: Matrix,
    /// `I + K W`.
    spread: Matrix,
}

fn expand(call: &Call, counts: Option<Counts>) -> Result<Expansion> {
    let (given, rest) = call.arguments.split_at(counts.map_or(2, Counts::arguments));
    let (likelihood, further): (Arc<dyn Callback>, _) = match counts {
        Some(counts) => (Arc::new(counts), given),
        None => (callback(&given[0]).clone(), given[1].parts()),
    };
    let covariance = Matrix::of(&callback(&rest[1]).call(rest[2].parts().to_vec())?);
    covariance.check_square("the covariance")?;
    let (search, guess) = Search::new(covariance.rows(), &rest[0], rest.get(3))?;
    let Search { n, block, .. } = search;

    let likelihood: Arc<dyn Callback> = Arc::new(Score(likelihood));
    let request = Request {
        callback: &likelihood,
        variables: std::slice::from_ref(&guess),
        differentiated: 0..n,
        further,
        values: n + 1,
        has_gradient: call.has_gradient,
        optimise: call.optimise,
    };
    let mut mode =
        solve(search, &[covariance.reals(), guess.reals()].concat(), request.closure()?)?;
    let mut hessian = mode.split_off(2 * n + 1);
    let mut score = mode.split_off(n);
    if call.has_gradient && Real::all_known(&mode).is_none() {
        let arguments = [&[Value::vector(mode.clone())], further].concat();
        score = likelihood.call(arguments)?.reals().to_vec();
        let row = |i: usize| graph::gradient(score[i], &mode[i - i % block..][..block]);
        hessian = (0..n).flat_map(row).collect();
    }
    let spread = Matrix::from_fn(n, n, |i, j| {
        let entries = hessian[j * block..][..block].iter().zip(j - j % block..);
        let pairs = entries.filter(|(h, _)| !h.is(0.0)).map(|(&h, k)| (covariance[(i, k)], -h));
        dot(pairs) + (i == j)
    });
    Ok(Expansion { mode, score, covariance, spread })
}

/// Its own inputs are the covariance and the guess. It gives the mode, and then, with no adjoints,
/// `g`, `l` and each row of the Hessian within its diagonal block.
#[derive(Clone, Copy)]
struct Search {
    n: usize,
    block: usize,
    tolerance: f64,
    steps: u64,
}

impl Search {
    /// With the initial guess.
    fn new(n: usize, block: &Value, options: Option<&Value>) -> Result<(Search, Value)> {
        if n == 0 {
            return Err(Fault::fatal("the covariance is empty"));
        }
        let block = control(block, Domain::POSITIVE, "the Hessian's block size")? as usize;
        if !n.is_multiple_of(block) {
            return Err(Fault::reject(format!(
                "the Hessian's block size is {block}, but must divide the latent size, {n}"
            )));
        }
        let mut search = Search { n, block, tolerance: DEFAULT_TOLERANCE, steps: DEFAULT_STEPS };
        let Some([guess, tolerance, steps, solver, ..]) = options.map(Value::parts) else {
            return Ok((search, Value::vector(vec![Real::ZERO; n])));
        };
        Domain::FINITE.check_all("the initial guess", guess, false)?;
        if guess.dims() != [n] {
            return Err(Fault::reject(format!(
                "the initial guess has {} elements, but the covariance has {n} rows",
                guess.reals().len()
            )));
        }
        search.tolerance = control(tolerance, Domain::NON_NEGATIVE, "the tolerance")?;
        search.steps = most_steps(steps)?;
        Domain::new(1.0, 3.0, "1, 2 or 3").check("the solver", solver.real())?;
        Ok((search, guess.clone()))
    }
}

impl Solver for Search {
    const NAME: &'static str = "latent_mode";

    type Space = ModeFinder;

    fn outputs(&self) -> usize {
        self.n * (2 + self.block) + 1
    }

    fn space(&self) -> ModeFinder {
        ModeFinder::new(self.n, self.tolerance, self.steps)
    }

    fn solve(
        &self,
        system: &mut Instance,
        own: &[f64],
        output: &mut [f64],
        finder: &mut ModeFinder,
    ) -> Outcome {
        let Search { n, block, .. } = *self;
        let (covariance, guess) = own.split_at(n * n);
        let (mode, rest) = output.split_at_mut(n);
        mode.copy_from_slice(guess);
        finder.solve(system, covariance, mode)?;
        let (score, hessian) = rest.split_at_mut(n + 1);
        score.copy_from_slice(finder.values());
        hessian.fill(0.0);
        for (i, j, entry) in finder.hessian().filter(|(i, j, _)| i / block == j / block) {
            hessian[i * block + j % block] = entry;
        }
        Ok(())
    }

    fn add_adjoints(
        &self,
        seeds: &[f64],
        own: &mut [f64],
        parameters: &mut [f64],
        finder: &mut ModeFinder,
    ) {
        finder.add_adjoints(&seeds[..self.n], &mut own[..self.n * self.n], parameters);
    }
}
