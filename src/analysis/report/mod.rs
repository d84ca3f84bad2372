//! Draws in, one HTML page out. It has no script, and needs no other file.
//!
//! A [`Report`] takes the columns in any number of parts, and keeps their summaries and the few
//! draws that it will plot. Each section is made by a file of its own, from `html` and `plot`.

mod axis;
mod choice;
mod diagnostics;
mod distribution;
mod estimates;
mod html;
mod marginals;
mod pairs;
mod plot;
mod predictive;
mod replicates;
mod validation;

pub use replicates::observed_names;

use super::names::variable;
use super::{LOG_LIKELIHOOD, Loo, Origin, Overview, Posterior, counted, select, selects};
use crate::infer::pareto::smooth;
use crate::value::Bindings;
use choice::{Choice, Column};
use distribution::Sorted;
use html::Html;
use replicates::Replicates;

/// Every report starts so, which tells it from other files.
pub const REPORT_OPENING: &str = "<!DOCTYPE html>\n<!-- stannic report -->\n";

/// The policy forbids every request, and the icon spares the browser asking for one.
const HEAD: &str = concat!(
    "<html lang=en><head><meta charset=utf-8>\n",
    "<meta name=viewport content='width=device-width, initial-scale=1'>\n",
    "<meta http-equiv=Content-Security-Policy ",
    "content=\"default-src 'none'; style-src 'unsafe-inline'; img-src data:\">\n",
    "<link rel=icon href='data:,'>\n<style>\n",
    include_str!("style.css"),
    "</style>\n"
);

/// What a report says besides what the draws show.
#[derive(Clone, Default)]
pub struct Options<'a> {
    /// The model's name.
    pub title: String,
    /// Labels and values for the top of the page, such as the seed.
    pub facts: Vec<(&'static str, String)>,
    pub max_depth: Option<u32>,
    /// The variables to tabulate and plot. The diagnostics cover all, whatever these are.
    pub variables: Vec<String>,
    /// The fit's data, for the predictive check.
    pub data: Option<&'a Bindings>,
    /// A clause that says why there are no data, or why they may not be the fit's.
    pub data_caveat: Option<String>,
    /// Names for what is otherwise found by convention.
    pub observed: Option<String>,
    pub replicates: Option<String>,
    pub log_likelihood: Option<String>,
}

pub struct Report<'a> {
    options: &'a Options<'a>,
    choice: Choice<'a>,
    origin: Origin,
    overview: Overview,
    /// Those that are plotted.
    columns: Vec<Column>,
    /// For each draw, if the method says.
    divergent: Vec<bool>,
    /// That of an approximation, if it can be known.
    pareto_k: Option<f64>,
    replicates: Vec<Replicates>,
    /// Why other variables that are named like replicates have no check.
    unpaired: Vec<String>,
    loo: Option<Result<Loo, String>>,
}

impl<'a> Report<'a> {
    /// `names` are those of all the columns that will be added. It is an error if the options name
    /// a variable that they lack.
    pub fn new(names: &[&str], options: &'a Options<'a>) -> Result<Self, String> {
        select(names, &options.variables)?;
        if let Some(name) = &options.log_likelihood {
            Loo::columns(names, name)?;
        }
        let (replicates, unpaired) = replicates::find(names, options)?;
        let mut pointwise: Vec<String> = replicates.iter().map(|pair| pair.name.clone()).collect();
        let log_likelihood = options.log_likelihood.as_deref().unwrap_or(LOG_LIKELIHOOD);
        if names.iter().any(|name| variable(name) == log_likelihood) {
            pointwise.push(log_likelihood.into());
        }
        Ok(Self {
            options,
            choice: Choice { asked_for: &options.variables, pointwise },
            origin: Origin::Chains,
            overview: Overview::default(),
            columns: Vec::new(),
            divergent: Vec::new(),
            pareto_k: None,
            replicates,
            unpaired,
            loo: None,
        })
    }

    /// Takes in some of the columns. Each part has the same draws, and the method's own columns.
    /// `warmup` has each chain's rows from before those, or is empty.
    pub fn add(
        &mut self,
        part: &Posterior,
        warmup: &[&[f64]],
        threads: usize,
    ) -> Result<(), String> {
        if part.draws_per_chain() == 0 {
            return Err("there are no draws to report on".into());
        }
        if self.overview.chains.is_empty() {
            self.origin = part.origin;
            let flags = part.named("divergent__").unwrap_or_default();
            self.divergent = flags.iter().map(|&flag| flag > 0.0).collect();
            let shape = part.log_ratios().map(|mut ratios| smooth(&mut ratios, 1.0));
            self.pareto_k = shape.filter(|k| k.is_finite());
        }
        let before = self.overview.rows.len();
        let added = self.overview.extend(part.overview(&estimates::PROBABILITIES, threads));

        let picked = self.choice.pick(&self.overview, choice::PLOTS, false);
        self.columns.retain(|column| picked.contains(&column.row));
        for row in picked.into_iter().filter(|&row| row >= before) {
            let (name, index) = (self.overview.rows[row].name.clone(), added[row - before]);
            let values = part.column(index);
            let warmup = Posterior { chains: warmup, ..*part }.column(index);
            let sorted = Sorted::new(values.iter().copied());
            self.columns.push(Column { row, name, values, sorted, warmup });
        }
        self.replicates.iter_mut().for_each(|pair| pair.add(part));

        let name = self.options.log_likelihood.as_deref().unwrap_or(LOG_LIKELIHOOD);
        let terms: Vec<usize> =
            added.into_iter().filter(|&at| selects(name, part.names[at])).collect();
        if !terms.is_empty() {
            let earlier = self.loo.take().transpose();
            let extend = |earlier| Ok(Loo::of_columns(part, &terms, threads)?.after(earlier));
            self.loo = Some(earlier.and_then(extend));
        }
        Ok(())
    }

    pub fn has_cross_validation(&self) -> bool {
        self.loo.is_some()
    }

    /// The reasons to distrust the draws that were added.
    pub fn warnings(&self) -> Vec<String> {
        self.overview.warnings(self.options.max_depth.unwrap_or(u32::MAX))
    }

    /// The page, with these `warnings` besides its own. Something must have been added.
    pub fn finish(&self, warnings: &[String]) -> String {
        let draws = self.overview.chains.len() * self.overview.draws_per_chain();
        let has_draws = self.origin != Origin::Optimum && draws > 1;
        let if_drawn =
            |section: fn(&Self) -> Option<Html>| has_draws.then(|| section(self)).flatten();
        let is_posterior =
            has_draws && (self.origin != Origin::FixedParameters || self.loo.is_some());
        let marginals = if self.overview.is_markov() { "Chains" } else { "Densities" };
        let sections = [
            ("diagnostics", "Diagnostics", Some(diagnostics::section(self, warnings))),
            ("summary", "Summary", Some(estimates::table(self))),
            ("intervals", "Intervals", if_drawn(estimates::intervals)),
            ("marginals", marginals, if_drawn(marginals::section)),
            ("pairs", "Pairs", if_drawn(pairs::section)),
            ("predictive", "Predictive check", has_draws.then(|| predictive::section(self))),
            (
                "loo",
                "Cross-validation",
                is_posterior.then(|| validation::section(self.loo.as_ref())),
            ),
        ];

        let mut html = Html::default();
        let title = if self.options.title.is_empty() { "A fit" } else { &self.options.title };
        html.markup(REPORT_OPENING).markup(HEAD).element("title", title);
        html.markup("</head><body>\n<header>").element("h1", title).markup("<dl>");
        for (label, value) in [("draws", self.extent())].iter().chain(&self.options.facts) {
            html.markup("<div>").element("dt", label).element("dd", value).markup("</div>");
        }
        html.markup("</dl></header>\n<nav>");
        for (id, heading, _) in sections.iter().filter(|(.., body)| body.is_some()) {
            html.markup("<a href=#").markup(id).markup(">").text(heading).markup("</a> ");
        }
        html.markup("</nav>\n<main>\n");
        for (id, heading, body) in sections {
            if let Some(body) = body {
                html.markup("<section id=").markup(id).markup(">").element("h2", heading);
                html.append(body).markup("</section>\n");
            }
        }
        html.markup(concat!("</main><footer>stannic ", env!("CARGO_PKG_VERSION")));
        html.markup("</footer></body></html>\n");
        html.finish()
    }

    fn extent(&self) -> String {
        let (chains, draws) = (self.overview.chains.len(), self.overview.draws_per_chain());
        match self.origin {
            Origin::Optimum => "none".into(),
            origin if origin.is_markov() => format!("{} of {draws}", counted(chains, "chain")),
            _ => (chains * draws).to_string(),
        }
    }

    fn note_omissions(&self, html: &mut Html, shown: usize) {
        if let Some(note) = self.choice.omissions(&self.overview, shown) {
            html.prose("p class=note", &note);
        }
    }
}
