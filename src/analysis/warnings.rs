//! An overview in, the reasons to distrust its fit out.

use super::{LEAST_E_BFMI, Origin, Overview, Summary, Transitions};

pub const LARGEST_R_HAT: f64 = 1.01;

/// Below this effective size per chain, R-hat and the effective size itself are unreliable.
pub const LEAST_ESS_PER_CHAIN: usize = 100;

/// Fewer draws than this in a chain leave the effective sample size undefined.
const FEWEST_DRAWS: usize = 6;

/// What a warning is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Concern {
    Divergences,
    TreeDepth,
    Energy,
    Stuck,
    Disagreement,
    FewEffectiveDraws,
    NotFinite,
}

/// The warning for chains so short that no other can be given.
pub fn too_few(draws: usize) -> Option<String> {
    let count = if draws == 1 { "1 draw is".into() } else { format!("{draws} draws are") };
    (draws < FEWEST_DRAWS)
        .then(|| format!("{count} too few to tell whether a chain has converged."))
}

impl Overview {
    /// One sentence or two for each reason, taken from every chain and column.
    pub fn warnings(&self, max_depth: u32) -> Vec<String> {
        self.concerns(max_depth).into_iter().map(|(_, warning)| warning).collect()
    }

    /// The same, each with its kind.
    pub fn concerns(&self, max_depth: u32) -> Vec<(Concern, String)> {
        let mut warnings = Vec::new();
        // With fixed parameters the draws are independent, and have nothing to mix.
        if self.origin == Origin::Chains {
            warnings.extend(self.about_transitions(max_depth));
            warnings.extend(self.about_mixing());
        }
        let has_draws = self.draws_per_chain() > 0;
        let broken = |summary: &Summary| f64::from(has_draws && !summary.mean.is_finite());
        if let Some((columns, name, _)) = self.over(broken, 0.0) {
            warnings.push((
                Concern::NotFinite,
                format!("some draws are NaN or infinite in {columns} (first: {name})."),
            ));
        }
        warnings
    }

    /// The sum of a count over the chains.
    pub fn total(&self, count: impl Fn(&Transitions) -> usize) -> usize {
        self.chains.iter().map(count).sum()
    }

    fn about_transitions(&self, max_depth: u32) -> Vec<(Concern, String)> {
        let (mut warnings, draws) = (Vec::new(), self.total(|chain| chain.count));
        let divergences = self.total(|chain| chain.divergences.unwrap_or(0));
        if divergences > 0 {
            warnings.push((Concern::Divergences, format!(
                "{divergences} of {draws} transitions diverged, so the draws may be biased. Raise \
                 the target acceptance rate, or reparameterise the model."
            )));
        }
        let capped = self.total(|chain| chain.capped(max_depth));
        if capped > 0 {
            warnings.push((
                Concern::TreeDepth,
                format!(
                    "{capped} of {draws} transitions stopped at the maximum tree depth of \
                 {max_depth}. This slows mixing but causes no bias."
                ),
            ));
        }
        let chains = self.chains.len();
        let low = self.total(|chain| usize::from(chain.e_bfmi < LEAST_E_BFMI));
        if low > 0 {
            warnings.push((
                Concern::Energy,
                format!(
                    "E-BFMI is below {LEAST_E_BFMI} in {low} of {chains} chains (worst: {:.2}), so \
                 the tails may be unexplored. Reparameterise the model, or tighten its priors.",
                    self.least_e_bfmi()
                ),
            ));
        }
        let stuck = self.total(|chain| usize::from(chain.is_stuck));
        if stuck > 0 {
            warnings.push((
                Concern::Stuck,
                format!(
                    "lp__ never changes in {stuck} of {chains} chains: they are stuck, or the \
                 posterior is flat. Try other initial values, and check the priors."
                ),
            ));
        }
        warnings
    }

    /// NaN if no chain has one.
    pub fn least_e_bfmi(&self) -> f64 {
        self.chains.iter().map(|chain| chain.e_bfmi).fold(f64::NAN, f64::min)
    }

    /// The effective sample size that every column should have.
    pub fn least_ess(&self) -> f64 {
        (LEAST_ESS_PER_CHAIN * self.chains.len()) as f64
    }

    pub fn mixes_poorly(&self, summary: &Summary) -> bool {
        summary.r_hat > LARGEST_R_HAT || summary.ess_bulk.min(summary.ess_tail) < self.least_ess()
    }

    fn about_mixing(&self) -> Vec<(Concern, String)> {
        let mut warnings = Vec::new();
        if let Some((columns, name, r_hat)) = self.over(|summary| summary.r_hat, LARGEST_R_HAT) {
            warnings.push((
                Concern::Disagreement,
                format!(
                    "R-hat is above {LARGEST_R_HAT} in {columns} (worst: {name}, {r_hat:.3}). \
                 The chains have not mixed: run them for longer, or look for several modes."
                ),
            ));
        }
        let least = self.least_ess();
        let shortage = |summary: &Summary| -summary.ess_bulk.min(summary.ess_tail);
        if let Some((columns, name, shortage)) = self.over(shortage, -least) {
            warnings.push((Concern::FewEffectiveDraws, format!(
                "the effective sample size is below {least} in {columns} (worst: {name}, {:.0}). \
                 Means and intervals are imprecise: take more draws.",
                -shortage
            )));
        }
        warnings
    }

    /// How many columns have a `measure` above `limit`, and the first with the greatest.
    fn over(&self, measure: impl Fn(&Summary) -> f64, limit: f64) -> Option<(String, &str, f64)> {
        let (name, value) = self.worst(&measure).filter(|&(_, value)| value > limit)?;
        let count = self.posterior().filter(|row| measure(&row.summary) > limit).count();
        Some((format!("{count} of {} columns", self.posterior().count()), name, value))
    }
}
