//! `unused`: a parameter that the target does not depend on, or one that has a prior and nothing
//! else in a program that has data to fit.

use super::facts::{Density, Flow, variable};
use super::no_prior::is_bounded;
use super::{Kind, Lint, warning};
use crate::ir::{Callee, Declaration, Expression, ExpressionKind, Level, Part};

pub fn find(flow: &Flow) -> Vec<Lint> {
    let (program, used) = (flow.program, flow.used());
    // How often each variable is mentioned, other than as the variate of a fixed prior.
    let mut mentions = vec![0; program.frame.len()];
    let mut count = |part| {
        if let Part::Expression(&Expression { kind: ExpressionKind::Variable(slot), .. }) = part {
            mentions[slot] += 1;
        }
    };
    program.parameters.iter().for_each(|parameter| parameter.walk(&mut count));
    let blocks = [&program.transformed_parameters, &program.model, &program.generated_quantities];
    blocks.into_iter().flatten().for_each(|statement| statement.walk(&mut count));
    let priors = flow.densities.iter().filter(|density| is_fixed(density));
    priors.filter_map(|prior| variable(prior.variate)).for_each(|slot| mentions[slot] -= 1);
    let fits_data = (flow.densities.iter())
        .any(|density| density.variate.level == Level::DATA && !is_fixed(density));

    let examine = |Declaration { name, slot, sized, name_span, .. }: &Declaration| {
        let (fault, hint) = match (used[*slot], mentions[*slot] > 0) {
            (true, false) if fits_data => (
                "has a prior but is not used",
                "the data cannot inform it; use it in the likelihood, or remove it",
            ),
            // Uniform draws may be what is wanted.
            (false, _) if is_bounded(sized) && (mentions[*slot] > 0 || !fits_data) => return None,
            (false, false) => ("is not used", "use it in the model, or remove it"),
            (false, true) => (
                "has no effect on the target",
                "nothing holds it, so its chains will drift; use it in the model, or give it a prior",
            ),
            (true, _) => return None,
        };
        let found = warning(*name_span, format!("the parameter `{name}` {fault}")).hint(hint);
        Some(Lint::new(Kind::Unused, name, found))
    };
    program.parameters.iter().filter_map(examine).collect()
}

/// Whether it is one of the library's distributions, with no parameter among its settings.
fn is_fixed(density: &Density) -> bool {
    matches!(density.call.callee, Callee::Library(_))
        && density.given.iter().all(|argument| argument.level == Level::DATA)
}
