//! `bin/diagnose`: Stan CSV files in; CmdStan's checks, at CmdStan's thresholds, out.
//!
//! Scripts look for its verdicts by their words, so those are CmdStan's too.

use std::path::PathBuf;

use crate::analysis::{LEAST_E_BFMI, Overview, Summary};
use crate::cli::{Result, console, cores};

/// Anything above this is over 1.01 when it is rounded.
const LARGEST_R_HAT: f64 = 1.01499;
const LEAST_ESS_PER_DRAW: f64 = 0.001;

#[derive(clap::Args)]
#[command(arg_required_else_help = true)]
pub struct Diagnose {
    /// A Stan CSV file for each chain
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,
}

/// Paragraphs of verdicts.
#[derive(Default)]
struct Verdicts {
    text: String,
    has_problems: bool,
}

impl Verdicts {
    fn add(&mut self, heading: &str, problem: Option<String>, otherwise: &str) {
        self.has_problems |= problem.is_some();
        self.text += &format!("{heading}{}\n\n", problem.as_deref().unwrap_or(otherwise));
    }
}

impl Diagnose {
    pub fn run(&self) -> Result {
        let fit = super::open(&self.files)?.summarise(&[], &[], cores())?;
        let mut verdicts = Verdicts::default();
        for warning in fit.warnings {
            verdicts.add("Warning: ", Some(warning), "");
        }
        let max_depth = fit.chains[0].header.max_depth().unwrap_or(10);
        check_transitions(&fit.overview, max_depth, &mut verdicts);
        check_columns(&fit.overview, &mut verdicts);
        let ending = if verdicts.has_problems { "" } else { ", no problems detected" };
        console::result(&format!("{}Processing complete{ending}.\n", verdicts.text))
    }
}

fn check_transitions(overview: &Overview, max_depth: u32, verdicts: &mut Verdicts) {
    let (first, draws) = (&overview.chains[0], overview.total(|chain| chain.count));
    let share = |count: usize| {
        let percent = 100.0 * count as f64 / draws as f64;
        (count > 0).then(|| format!("{count} of {draws} ({percent:.2}%) transitions"))
    };
    if !first.depths.is_empty() {
        let problem = share(overview.total(|chain| chain.capped(max_depth))).map(|share| {
            format!(
                "{share} hit the maximum treedepth limit of {max_depth}, or 2^{max_depth} \
                 leapfrog steps.\nTrajectories that are prematurely terminated due to this limit \
                 will result in slow exploration.\nFor optimal performance, increase this limit."
            )
        });
        let heading = "Checking sampler transitions treedepth.\n";
        verdicts.add(heading, problem, "Treedepth satisfactory for all transitions.");
    }
    if first.divergences.is_some() {
        let problem = share(overview.total(|chain| chain.divergences.unwrap_or(0))).map(|share| {
            format!(
                "{share} ended with a divergence.\nThe draws may be biased. Raise adapt delta \
                 towards 1, or reparameterise the model."
            )
        });
        let heading = "Checking sampler transitions for divergences.\n";
        verdicts.add(heading, problem, "No divergent transitions found.");
    }
    if overview.rows.iter().any(|row| row.name == "energy__") {
        let least = overview.least_e_bfmi();
        let problem = (least < LEAST_E_BFMI).then(|| {
            format!(
                "The E-BFMI, {least:.2}, is below the nominal threshold of {LEAST_E_BFMI:.2} in \
                 the worst chain.\nThe tails may be unexplored. Reparameterise the model."
            )
        });
        let heading = "Checking E-BFMI - sampler transitions HMC potential energy.\n";
        verdicts.add(heading, problem, "E-BFMI satisfactory.");
    }
}

fn check_columns(overview: &Overview, verdicts: &mut Verdicts) {
    let listed = |is_bad: &dyn Fn(&Summary) -> bool, fault: &str, advice: &str| {
        let bad = overview.posterior().filter(|row| row.name != "lp__" && is_bad(&row.summary));
        let names = bad.map(|row| row.name.as_str()).collect::<Vec<_>>().join(", ");
        (!names.is_empty())
            .then(|| format!("The following parameters had {fault}:\n  {names}\n{advice}"))
    };
    let least = LEAST_ESS_PER_DRAW * (overview.chains.len() * overview.draws_per_chain()) as f64;
    let problem = listed(
        &|summary| summary.ess_bulk.min(summary.ess_tail) < least,
        &format!("fewer than {LEAST_ESS_PER_DRAW} effective draws per transition"),
        "With so few, even that number may be too high.",
    );
    let fine = "Rank-normalized split effective sample size satisfactory for all parameters.";
    verdicts.add("", problem, fine);
    let problem = listed(
        &|summary| summary.r_hat > LARGEST_R_HAT,
        &format!("rank-normalized split R-hat greater than {LARGEST_R_HAT:.2}"),
        "The chains have not mixed. Run them for longer, tighten the priors or reparameterise.",
    );
    verdicts.add(
        "",
        problem,
        "Rank-normalized split R-hat values satisfactory for all parameters.",
    );
    let advice = "Their means are undefined.";
    if let Some(problem) = listed(&|summary| summary.mean.is_nan(), "NaN among their draws", advice)
    {
        verdicts.add("", Some(problem), "");
    }
}
