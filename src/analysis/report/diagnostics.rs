//! An overview in; the section on whether its draws can be trusted, and what to try next, out.

use super::Report;
use super::html::Html;
use crate::analysis::{Concern, LEAST_E_BFMI, Origin, diagnostic};
use crate::infer::pareto::LARGEST_RELIABLE_SHAPE;

/// The table of more chains than this is folded away.
const MOST_CHAINS_OPEN: usize = 8;

/// A heading, and what to try in order.
fn advice(concern: Concern) -> (&'static str, &'static [&'static str]) {
    match concern {
        Concern::Divergences => (
            "Divergent transitions",
            &[
                "Look at the pairs below. Red points that gather in one place, such as the neck of \
                 a funnel, show where the sampler fails.",
                "If they gather where a scale is small, non-centre its terms: declare \
                 `vector<offset=mu, multiplier=tau>[J] theta;`.",
                "If they are few and scattered, sample again with `--adapt-delta 0.95`, then 0.99.",
            ],
        ),
        Concern::TreeDepth => (
            "Trajectories cut short",
            &[
                "This costs time, and causes no bias. Centre and scale the predictors, and look in \
                 the pairs for narrow ridges.",
                "If the effective sample sizes are too low, raise `--max-depth` by 2.",
            ],
        ),
        Concern::Energy => (
            "Slow movement between the centre and the tails",
            &["Non-centre hierarchical terms.", "Give scales priors with lighter tails."],
        ),
        Concern::Stuck => (
            "Chains that do not move",
            &[
                "Start nearer the centre, with `--init 0.1` or a file of values.",
                "Check that every parameter has a proper prior.",
            ],
        ),
        Concern::Disagreement => (
            "The chains disagree",
            &[
                "Look at the traces. If they wander slowly through the same region, raise \
                 `--warmup` and `--draws`.",
                "If they stay apart, the posterior has several modes or the data do not identify a \
                 parameter. More draws will not help: add a constraint, such as `ordered`, or a \
                 firmer prior.",
            ],
        ),
        Concern::FewEffectiveDraws => (
            "Too few effective draws",
            &[
                "Mend any other problem first, as it is the likely cause.",
                "Then add draws: `stannic resume FIT --draws N` keeps those already made.",
            ],
        ),
        Concern::NotFinite => (
            "Values that are not finite",
            &["Look for an element that is never assigned, an overflow, or a failed `_rng` call."],
        ),
    }
}

/// With a capital, unless it starts with a name.
pub fn sentence(warning: &str) -> String {
    match warning.split_once(' ') {
        Some((first @ ("the" | "some" | "there" | "cross-validation"), rest)) => {
            format!("{}{} {rest}", first[..1].to_uppercase(), &first[1..])
        }
        _ => warning.into(),
    }
}

pub fn section(report: &Report, warnings: &[String]) -> Html {
    let (mut html, overview) = (Html::default(), &report.overview);
    let concerns = overview.concerns(report.options.max_depth.unwrap_or(u32::MAX));
    for warning in warnings {
        html.element("p class='box warn'", &sentence(warning));
    }
    html.markup("<div class=concerns>");
    for (concern, warning) in &concerns {
        let (heading, steps) = advice(*concern);
        html.markup("<div class='box warn'>").element("h3", heading);
        // The steps take the place of the warning's own advice.
        let finding = warning.split_inclusive(". ").next().unwrap_or(warning);
        html.element("p", &sentence(finding)).markup("<h4>What to try</h4><ol>");
        steps.iter().for_each(|step| _ = html.prose("li", step));
        html.markup("</ol></div>\n");
    }
    html.markup("</div>");
    match report.origin {
        Origin::Chains => chains(&mut html, report, concerns.is_empty() && warnings.is_empty()),
        Origin::FixedParameters => {
            let text = "No parameter was sampled: these are draws of the generated quantities, \
                        with any parameters held at their initial values.";
            html.prose("p class=box", text);
        }
        Origin::Approximation | Origin::Unweighted => approximation(&mut html, report.pareto_k),
        Origin::Optimum => {
            let text = "An optimum is a single point, and says nothing of uncertainty. For \
                        intervals and plots, fit with `sample`, or quickly with `laplace`.";
            html.prose("p class=box", text);
        }
    }
    html
}

fn approximation(html: &mut Html, pareto_k: Option<f64>) {
    let (tag, verdict) = match pareto_k {
        Some(k) if k <= LARGEST_RELIABLE_SHAPE => (
            "p class=box",
            format!(" Its Pareto k is {k:.2}, which shows no sign of a poor match."),
        ),
        Some(k) => (
            "p class='box warn'",
            format!(
                " Its Pareto k is {k:.2}, above {LARGEST_RELIABLE_SHAPE}, so it is not to be trusted."
            ),
        ),
        None => ("p class=box", String::new()),
    };
    let text = format!(
        "These draws are from an approximation, so there are no chains to check.{verdict} Its \
         intervals may be too narrow: confirm what matters with `sample`."
    );
    html.prose(tag, &text);
}

fn chains(html: &mut Html, report: &Report, is_clean: bool) {
    let overview = &report.overview;
    let (extremes, has_sampler) = (overview.extremes(), overview.chains[0].divergences.is_some());
    if extremes.is_empty() {
        html.prose("p class=box", "No column has an R-hat or an effective sample size.");
    } else if is_clean {
        let transitions = if has_sampler { "No transition diverged. " } else { "" };
        let agreement = match overview.chains.len() {
            1 => "The two halves of the chain agree, though one chain cannot reveal a second mode",
            _ => "The chains agree",
        };
        html.markup("<div class='box good'><h3>No problems were found</h3>");
        html.prose("p", &format!(
            "{transitions}{agreement}, and every column has enough effective draws. This is a check \
             of the sampling; whether the model suits the data is for the predictive check."
        ));
        html.markup("</div>\n");
    }
    html.markup("<dl class=extremes>");
    for extreme in &extremes {
        html.markup("<div>").element("dt", extreme.label).markup("<dd>");
        html.element("b", &diagnostic(extreme.value, extreme.decimals)).markup(" ");
        html.element("code", extreme.column).markup("</dd></div>");
    }
    html.markup("</dl>\n");
    if !has_sampler {
        return;
    }
    let measures: Vec<_> =
        overview.chains.iter().map(|chain| chain.measures(report.options.max_depth)).collect();
    let mut lines =
        vec![["chain"].into_iter().chain(measures[0].map(|one| one.0)).map(String::from).collect()];
    for (chain, number) in measures.iter().zip(1..) {
        let cells = chain.map(|(_, value, decimals)| diagnostic(value, decimals));
        lines.push([format!("{number}")].into_iter().chain(cells).collect());
    }
    html.open(if measures.len() > MOST_CHAINS_OPEN { "details" } else { "details open" });
    html.element("summary", "The sampler, chain by chain");
    html.table(&lines, |line, column| match measures[line][column - 1] {
        ("divergences" | "at_max_depth", count, _) => count > 0.0,
        ("e_bfmi", value, _) => value < LEAST_E_BFMI,
        _ => false,
    });
    html.close("details");
}
