//! A cross-validation in; its tables, and what to make of them, out.

use super::{Band, Loo, Observation};
use crate::analysis::{Origin, align, counted, diagnostic};
use crate::infer::pareto::LARGEST_RELIABLE_SHAPE;

/// A warning names at most this many observations.
const MOST_NAMED: usize = 3;

impl Loo {
    /// What the estimates were made from.
    pub fn title(&self) -> String {
        let observations = counted(self.observations.len(), "observation");
        format!("{observations}, each left out in turn, from {} draws", self.draws)
    }

    /// A line of titles, and one for each estimate.
    pub fn estimate_cells(&self) -> Vec<Vec<String>> {
        let mut lines = vec![["", "estimate", "se"].map(String::from).to_vec()];
        for (name, estimate) in self.estimates() {
            lines.push(vec![
                name.into(),
                diagnostic(estimate.value, 1),
                diagnostic(estimate.se, 1),
            ]);
        }
        lines
    }

    /// A line of titles, and one for each band of Pareto k.
    pub fn band_cells(&self) -> Vec<Vec<String>> {
        let mut lines =
            vec![["Pareto k", "count", "share", "least_ess"].map(String::from).to_vec()];
        for Band { verdict, lower, upper, count, least_ess } in self.bands() {
            let range = match upper.is_finite() {
                true => format!("up to {upper:.2}"),
                false => format!("above {lower:.2}"),
            };
            let share = format!("{:.1}%", 100.0 * count as f64 / self.observations.len() as f64);
            let label = format!("{range} ({verdict})");
            lines.push(vec![label, count.to_string(), share, diagnostic(least_ess, 0)]);
        }
        lines
    }

    /// Sentences on how precise the estimates are.
    pub fn remarks(&self) -> Vec<String> {
        let mut remarks = vec![match self.mcse() {
            mcse if mcse.is_nan() => "The Monte Carlo error of elpd_loo is unknown.".into(),
            mcse => {
                format!("Every Pareto k is good. The Monte Carlo error of elpd_loo is {mcse:.2}.")
            }
        }];
        let efficiencies = || self.observations.iter().map(|one| one.r_eff);
        match self.origin {
            Origin::Chains => remarks.push(format!(
                "The chains' relative efficiency is from {:.2} to {:.2}.",
                efficiencies().fold(f64::NAN, f64::min),
                efficiencies().fold(f64::NAN, f64::max)
            )),
            Origin::Approximation => remarks.push(
                "The draws are from an approximation. The weights correct for that, and Pareto k \
                 covers it."
                    .into(),
            ),
            _ => {}
        }
        remarks
    }

    pub fn table(&self) -> String {
        let [estimates, bands] = [self.estimate_cells(), self.band_cells()].map(|it| align(&it));
        format!("{estimates}\n{bands}\n{}\n", self.remarks().join("\n"))
    }

    /// The reasons to distrust the estimates, each with what to try.
    pub fn warnings(&self) -> Vec<String> {
        let mut warnings = Vec::from_iter(self.caveat.clone());
        if self.origin == Origin::Unweighted {
            warnings.push(
                "the draws are from an approximation, and are taken for the posterior's. Neither \
                 the estimates nor Pareto k allow for the difference: check them by sampling."
                    .into(),
            );
        }
        if self.observations.len() == 1 {
            warnings.push(
                "there is one observation, so all the data are left out at once. Give the log \
                 likelihood an element for each observation, and not their sum."
                    .into(),
            );
        }
        let (constant, mut high): (Vec<_>, Vec<_>) = self
            .unreliable()
            .partition(|one| one.is_constant && self.origin != Origin::Approximation);
        if let Some(first) = constant.first() {
            warnings.push(format!(
                "the log likelihood never changes for {} (first: {}). Such a term is exact, but \
                 has no tail to fit, so its Pareto k counts as infinite.",
                counted(constant.len(), "observation"),
                first.name
            ));
        }
        high.sort_by(|left, right| right.pareto_k.total_cmp(&left.pareto_k));
        if let Some(worst) = high.first() {
            let name = |one: &&Observation| format!("{} {:.2}", one.name, one.pareto_k);
            warnings.push(format!(
                "Pareto k is above {:.2} for {} of {} (worst: {}), so elpd_loo is unreliable, and \
                 likely too high. {}",
                self.threshold(),
                high.len(),
                counted(self.observations.len(), "observation"),
                high.iter().take(MOST_NAMED).map(name).collect::<Vec<_>>().join(", "),
                self.remedy(worst.pareto_k)
            ));
        }
        warnings
    }

    fn remedy(&self, worst: f64) -> &'static str {
        if worst <= LARGEST_RELIABLE_SHAPE {
            "Take more draws: from 2,200 on, a k up to 0.7 is good."
        } else if self.origin == Origin::Approximation {
            "The approximation may be too far from the posterior: fit by sampling."
        } else if self.p().value > self.observations.len() as f64 / 5.0 {
            "p_loo is over a fifth of the observations, so each may have a parameter nearly to \
             itself: integrate those out of the log likelihood, or use K-fold cross-validation."
        } else {
            "These observations sway the fit: check them for errors, try a likelihood with heavier \
             tails, or refit without each."
        }
    }
}
