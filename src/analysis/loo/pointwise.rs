//! The draws of one observation's log likelihood in, the effect of leaving it out out.

use super::Observation;
use crate::analysis::convergence::Estimator;
use crate::infer::pareto::{normalise, smooth};

/// One thread's buffers.
pub struct Workspace<'a> {
    /// The length of a chain, if the draws are from chains.
    length: Option<usize>,
    /// What to add to each draw's log weight.
    correction: Option<&'a [f64]>,
    estimator: Estimator,
    split: Vec<f64>,
    weights: Vec<f64>,
    terms: Vec<f64>,
}

impl<'a> Workspace<'a> {
    pub fn new(length: Option<usize>, correction: Option<&'a [f64]>) -> Self {
        let estimator = Estimator::new(length.unwrap_or_default() / 2);
        let [split, weights, terms] = [const { Vec::new() }; 3];
        Self { length, correction, estimator, split, weights, terms }
    }

    /// The result has no name. The error is the index of a draw that is not finite.
    ///
    /// With weights `w` that sum to one, `elpd = log sum(w L)`. The squared relative error of that
    /// sum is `sum((w L / exp(elpd) - w)^2) / r_eff`.
    pub fn leave_out(&mut self, log_likelihoods: &[f64]) -> Result<Observation, usize> {
        if let Some(draw) = log_likelihoods.iter().position(|value| !value.is_finite()) {
            return Err(draw);
        }
        self.terms.clear();
        self.terms.extend(log_likelihoods);
        let with_it = normalise(&mut self.terms) - (log_likelihoods.len() as f64).ln();
        let r_eff = self.relative_efficiency();

        let Self { weights, terms, .. } = self;
        weights.clear();
        weights.extend(log_likelihoods.iter().map(|value| -value));
        let correction = self.correction.unwrap_or_default();
        weights.iter_mut().zip(correction).for_each(|(weight, ratio)| *weight += ratio);
        let pareto_k = smooth(weights, r_eff);
        terms.clear();
        terms.extend(weights.iter().zip(log_likelihoods).map(|(weight, value)| weight + value));
        let elpd = normalise(terms) - normalise(weights);

        let (mut spread, mut squares) = (0.0, 0.0);
        for (term, weight) in terms.iter().zip(&*weights) {
            spread += (term - weight) * (term - weight);
            squares += weight * weight;
        }
        Ok(Observation {
            name: String::new(),
            elpd,
            mcse: (spread / r_eff).ln_1p().sqrt(),
            p: with_it - elpd,
            pareto_k,
            ess: r_eff / squares,
            r_eff,
            is_constant: log_likelihoods.iter().all(|&value| value == log_likelihoods[0]),
        })
    }

    /// That of the mean of `terms` over the split chains, or one if it is undefined.
    fn relative_efficiency(&mut self) -> f64 {
        let Some(length) = self.length else { return 1.0 };
        self.split.clear();
        for chain in self.terms.chunks_exact(length) {
            self.split.extend(&chain[..length / 2]);
            self.split.extend(&chain[length - length / 2..]);
        }
        let variances = self.estimator.centre(&mut self.split);
        let size = self.estimator.effective_size(&self.split, variances);
        if size > 0.0 { size / self.terms.len() as f64 } else { 1.0 }
    }
}
