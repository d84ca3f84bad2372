//! The chains of a fit in, warnings of those that ended early out.

use super::Draws;
use crate::analysis::{Origin, too_few};

/// A warning for each way in which the chains are shorter than they should be.
pub fn shortfalls(chains: &[Draws]) -> Result<Vec<String>, String> {
    let describe = |Draws { header, count, cut_short, .. }: &Draws| {
        let state = if *cut_short { "was interrupted, or is still running: it " } else { "" };
        let due = header.planned_draws().map(|due| format!(" of its {due}")).unwrap_or_default();
        format!("{} {state}has {count}{due} draws", header.file)
    };
    let counts = chains.iter().map(|chain| chain.count).filter(|&count| count > 0);
    let (Some(least), Some(most)) = (counts.clone().min(), counts.max()) else {
        return Err(format!("there is nothing to summarise: {}", describe(&chains[0])));
    };
    let is_short =
        |chain: &&Draws| chain.cut_short || chain.count < chain.header.planned_draws().unwrap_or(1);
    let ending = |chain: &Draws| if chain.count == 0 { ", and is left out." } else { "." };
    let mut warnings: Vec<String> =
        chains.iter().filter(is_short).map(|chain| describe(chain) + ending(chain)).collect();
    if least < most && chains[0].header.method() != "optimize" {
        warnings.push(format!(
            "the chains differ in length, so only the first {least} draws of each are summarised. \
             Leave out the short files to use all {most} of the longest."
        ));
    }
    warnings.extend(too_few(least).filter(|_| chains[0].header.origin() == Origin::Chains));
    Ok(warnings)
}

/// The warning for an optimisation whose last row is not a mode.
pub fn early_stop(run: &Draws) -> Option<String> {
    let column = run.names.iter().position(|name| name == "converged__")?;
    let fate = match run.rows().next_back()?[column] {
        ..0.0 => "failed",
        0.0 => "was interrupted, or is still running",
        40.0 => "ran out of iterations",
        _ => return None,
    };
    Some(format!("the optimiser {fate}, so the last row of {} is not an optimum.", run.header.file))
}
