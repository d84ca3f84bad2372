//! Draws of each observation's log likelihood in; leave-one-out cross-validation out.
//!
//! The estimates are by Pareto smoothed importance sampling (Vehtari, Gelman and Gabry, 2017), as
//! R's `loo` package defines them. The weights of draws from an approximation also correct for it
//! (Magnusson and others, 2019).

mod compare;
mod pointwise;
mod words;

pub use compare::{Comparison, Ranked, check_comparable, compare};

use super::convergence::mean_and_variance;
use super::posterior::each_column;
use super::{Origin, Posterior, bracketed, select};
use crate::infer::pareto::{FEWEST_DRAWS, LARGEST_RELIABLE_SHAPE};
use pointwise::Workspace;

/// The variable that by convention holds each observation's log likelihood.
pub const LOG_LIKELIHOOD: &str = "log_lik";

/// How well one observation is predicted from the others.
#[derive(Clone, Debug, PartialEq)]
pub struct Observation {
    /// That of its column, with brackets.
    pub name: String,
    /// The log predictive density, and its Monte Carlo standard error.
    pub elpd: f64,
    pub mcse: f64,
    /// How much higher the log predictive density is with the observation in the fit.
    pub p: f64,
    /// Infinite if no tail could be fitted.
    pub pareto_k: f64,
    /// The effective sample size of the importance weights.
    pub ess: f64,
    /// The effective sample size of the likelihood, over the number of draws.
    pub r_eff: f64,
    /// Whether the log likelihood is the same in every draw.
    pub is_constant: bool,
}

impl Observation {
    /// The names of [`Self::figures`], which are those of R's `loo` where it has them.
    pub const FIGURES: [&str; 7] =
        ["elpd_loo", "mcse_elpd_loo", "p_loo", "looic", "pareto_k", "ess", "r_eff"];

    /// A row of the pointwise table.
    pub fn figures(&self) -> [f64; 7] {
        [self.elpd, self.mcse, self.p, -2.0 * self.elpd, self.pareto_k, self.ess, self.r_eff]
    }
}

/// A sum over the observations, and its standard error.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Estimate {
    pub value: f64,
    pub se: f64,
}

impl Estimate {
    fn of(terms: impl Iterator<Item = f64>) -> Self {
        let terms: Vec<f64> = terms.collect();
        let variance = terms.len() as f64 * mean_and_variance(&terms).1;
        Self { value: terms.iter().sum(), se: variance.sqrt() }
    }
}

/// The observations whose Pareto k is above `lower`, and at most `upper`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Band {
    pub verdict: &'static str,
    pub lower: f64,
    pub upper: f64,
    pub count: usize,
    /// NaN where k is too high for it to be known.
    pub least_ess: f64,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Loo {
    pub observations: Vec<Observation>,
    pub draws: usize,
    /// An approximation whose densities were missing is [`Origin::Unweighted`] here.
    pub origin: Origin,
    /// A doubt that the draws do not show, which is the first of the warnings.
    pub caveat: Option<String>,
}

/// Cross-validates with the columns of `variable`, one for each observation.
pub fn loo(posterior: &Posterior, variable: &str, threads: usize) -> Result<Loo, String> {
    Loo::of_columns(posterior, &Loo::columns(posterior.names, variable)?, threads)
}

impl Loo {
    /// The indices of `variable` among `names`. The error says how to get it.
    pub fn columns(names: &[impl AsRef<str>], variable: &str) -> Result<Vec<usize>, String> {
        select(names, &[variable.into()]).map_err(|fault| {
            format!(
                "{fault}{} Cross-validation needs the log likelihood of each observation from \
                 generated quantities, as in `log_lik[n] = normal_lpdf(y[n] | mu[n], sigma);`",
                if fault.ends_with('?') { "" } else { "." }
            )
        })
    }

    /// Cross-validates with these indices of the posterior's names.
    pub fn of_columns(
        posterior: &Posterior,
        columns: &[usize],
        threads: usize,
    ) -> Result<Self, String> {
        let rows = posterior.rows();
        check(posterior.origin, rows.len())?;
        let correction = posterior.log_ratios();
        let origin = match posterior.origin {
            Origin::Approximation if correction.is_none() => Origin::Unweighted,
            origin => origin,
        };
        let length = origin.is_markov().then(|| posterior.draws_per_chain());
        let places: Vec<usize> = columns.iter().map(|&column| posterior.places[column]).collect();
        let found = each_column(&rows, &places, threads, || {
            let mut workspace = Workspace::new(length, correction.as_deref());
            move |values: &[f64]| workspace.leave_out(values)
        });
        let named = |(found, &column): (Result<Observation, usize>, &usize)| {
            let name = bracketed(posterior.names[column]);
            match found {
                Ok(observation) => Ok(Observation { name, ..observation }),
                Err(draw) => Err(not_finite(posterior, column, draw)),
            }
        };
        let observations = found.into_iter().zip(columns).map(named).collect::<Result<_, _>>()?;
        Ok(Self { observations, draws: rows.len(), origin, caveat: None })
    }

    /// Puts after the observations of `earlier`, if there is one, those of this.
    pub fn after(self, earlier: Option<Self>) -> Self {
        let mut observations = earlier.map(|earlier| earlier.observations).unwrap_or_default();
        observations.extend(self.observations);
        Self { observations, ..self }
    }

    /// The expected log predictive density of new data. Higher is better.
    pub fn elpd(&self) -> Estimate {
        Estimate::of(self.observations.iter().map(|one| one.elpd))
    }

    /// The effective number of parameters.
    pub fn p(&self) -> Estimate {
        Estimate::of(self.observations.iter().map(|one| one.p))
    }

    pub fn looic(&self) -> Estimate {
        Estimate::of(self.observations.iter().map(|one| -2.0 * one.elpd))
    }

    /// The three estimates, under the names that `loo` gives them.
    pub fn estimates(&self) -> [(&'static str, Estimate); 3] {
        [("elpd_loo", self.elpd()), ("p_loo", self.p()), ("looic", self.looic())]
    }

    /// The Monte Carlo standard error of [`Self::elpd`]. It is NaN if any Pareto k is too high.
    pub fn mcse(&self) -> f64 {
        let variance: f64 = self.observations.iter().map(|one| one.mcse * one.mcse).sum();
        if self.unreliable().next().is_some() { f64::NAN } else { variance.sqrt() }
    }

    /// The highest Pareto k that this many draws can cope with.
    pub fn threshold(&self) -> f64 {
        (1.0 - 1.0 / (self.draws as f64).log10()).min(LARGEST_RELIABLE_SHAPE)
    }

    /// The observations whose Pareto k is above the threshold.
    pub fn unreliable(&self) -> impl Iterator<Item = &Observation> {
        let threshold = self.threshold();
        self.observations.iter().filter(move |one| one.pareto_k > threshold)
    }

    pub fn bands(&self) -> [Band; 3] {
        let threshold = self.threshold();
        let band = |(verdict, lower, upper)| {
            let is_within = |one: &&Observation| one.pareto_k > lower && one.pareto_k <= upper;
            let within = || self.observations.iter().filter(is_within);
            let known = within().filter(|_| upper <= threshold);
            let least_ess = known.map(|one| one.ess).fold(f64::NAN, f64::min);
            Band { verdict, lower, upper, count: within().count(), least_ess }
        };
        [
            ("good", f64::NEG_INFINITY, threshold),
            ("bad", threshold, 1.0),
            ("very bad", 1.0, f64::INFINITY),
        ]
        .map(band)
    }
}

fn check(origin: Origin, draws: usize) -> Result<(), String> {
    let fault = match origin {
        Origin::Optimum => "an optimum is a single point".into(),
        Origin::FixedParameters => "this fit kept its parameters fixed".into(),
        _ if draws < FEWEST_DRAWS => {
            format!("this fit has {draws}, where {FEWEST_DRAWS} is the least")
        }
        _ => return Ok(()),
    };
    Err(format!("cross-validation needs draws from the posterior, and {fault}"))
}

fn not_finite(posterior: &Posterior, column: usize, index: usize) -> String {
    let (value, length) = (posterior.column(column)[index], posterior.draws_per_chain());
    let cause = match value.is_nan() {
        true => "it was never assigned, or the generated quantities failed",
        false => "compute it on the log scale, with an `_lpdf` or `_lpmf` function",
    };
    format!(
        "`{}` is {value} in draw {} of chain {}, but a log likelihood must be finite: {cause}",
        bracketed(posterior.names[column]),
        index % length + 1,
        index / length + 1
    )
}
