//! Column names and draws in; the summary of each column, and of each chain's transitions, out.

use super::{Origin, Summary, Transitions, bracketed, is_internal, summarise};

/// Those of a summary, unless others are asked for.
pub const USUAL_QUANTILES: [f64; 3] = [0.05, 0.5, 0.95];

/// One column, under its bracketed name.
#[derive(Clone, Debug, PartialEq)]
pub struct Row {
    pub name: String,
    pub summary: Summary,
}

/// The worst value of a diagnostic, and where it is.
pub struct Extreme<'a> {
    /// Its name for scripts, and for people.
    pub key: &'static str,
    pub label: &'static str,
    pub column: &'a str,
    pub value: f64,
    /// As many as are worth showing.
    pub decimals: usize,
}

/// What tables and warnings about a fit are made from.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Overview {
    /// Those of each summary's quantiles.
    pub probabilities: Vec<f64>,
    pub rows: Vec<Row>,
    pub chains: Vec<Transitions>,
    pub origin: Origin,
}

impl Overview {
    /// Each chain holds rows with the value of each of `names` at its entry of `places`, so that
    /// equal columns are held and summarised once. The names are as in a Stan CSV file.
    pub fn new(names: &[&str], places: &[usize], chains: &[&[f64]], threads: usize) -> Self {
        Self::with_quantiles(names, places, chains, &USUAL_QUANTILES, threads)
    }

    /// The same, with other quantiles than the 5%, 50% and 95%.
    pub fn with_quantiles(
        names: &[&str],
        places: &[usize],
        chains: &[&[f64]],
        probabilities: &[f64],
        threads: usize,
    ) -> Self {
        let width = places.iter().max().map_or(1, |last| last + 1);
        let transitions = |chain: &&[f64]| {
            Transitions::new(chain.len() / width, |wanted| {
                let place = places[names.iter().position(|&name| name == wanted)?];
                Some(chain.chunks_exact(width).map(|row| row[place]).collect())
            })
        };
        let summaries = summarise(chains, width, probabilities, threads);
        let row = |(name, &place): (&&str, &usize)| Row {
            name: bracketed(name),
            summary: summaries[place].clone(),
        };
        Self {
            probabilities: probabilities.to_vec(),
            rows: names.iter().zip(places).map(row).collect(),
            chains: chains.iter().map(transitions).collect(),
            origin: Origin::Chains,
        }
    }

    /// Takes in more columns of the same draws, but the method's own only once. Returns the indices
    /// of those taken.
    pub fn extend(&mut self, mut more: Self) -> Vec<usize> {
        let is_first = self.chains.is_empty();
        let rows = std::mem::take(&mut more.rows).into_iter().enumerate();
        let (taken, rows): (Vec<_>, Vec<_>) =
            rows.filter(|(_, row)| is_first || !row.name.ends_with("__")).unzip();
        if is_first {
            *self = more;
        }
        self.rows.extend(rows);
        taken
    }

    /// Whether the draws come from Markov chains. If not, R-hat and ESS say nothing of them.
    pub fn is_markov(&self) -> bool {
        self.origin.is_markov()
    }

    /// `lp__` and the model's columns.
    pub fn posterior(&self) -> impl Iterator<Item = &Row> {
        self.rows.iter().filter(|row| !is_internal(&row.name))
    }

    /// The draws of each chain that the summaries are of: as many as the shortest has.
    pub fn draws_per_chain(&self) -> usize {
        self.chains.iter().map(|chain| chain.count).min().unwrap_or_default()
    }

    /// The probabilities times a hundred, less the error of that product.
    pub fn percentages(&self) -> impl Iterator<Item = f64> {
        self.probabilities.iter().map(|probability| (probability * 1e12).round() / 1e10)
    }

    /// The names that scripts know [`Summary::values`] by.
    pub fn titles(&self) -> Vec<String> {
        let quantiles = self.percentages().map(|percentage| format!("q{percentage}"));
        let diagnostics = ["mcse_mean", "ess_bulk", "ess_tail", "rhat"].map(String::from);
        ["mean", "sd", "mad"]
            .map(String::from)
            .into_iter()
            .chain(quantiles)
            .chain(diagnostics)
            .collect()
    }

    /// One for each diagnostic that any column has.
    pub fn extremes(&self) -> Vec<Extreme<'_>> {
        let all = [
            ("rhat", "largest R-hat", self.worst(|summary| summary.r_hat), 3),
            ("ess_bulk", "least bulk ESS", self.worst(|summary| -summary.ess_bulk), 0),
            ("ess_tail", "least tail ESS", self.worst(|summary| -summary.ess_tail), 0),
            (
                "mcse_over_sd",
                "largest MCSE/sd",
                self.worst(|summary| summary.mcse_mean / summary.sd),
                3,
            ),
        ];
        let found = all.into_iter().filter_map(|(key, label, worst, decimals)| {
            worst.map(|(column, value)| Extreme {
                key,
                label,
                column,
                value: value.abs(),
                decimals,
            })
        });
        found.collect()
    }

    /// The first row of the posterior with the greatest `measure` that is not NaN, and that measure.
    pub fn worst(&self, measure: impl Fn(&Summary) -> f64) -> Option<(&str, f64)> {
        let measured = self.posterior().map(|row| (row.name.as_str(), measure(&row.summary)));
        let defined = measured.filter(|(_, value)| !value.is_nan());
        defined.reduce(|worst, next| if next.1 > worst.1 { next } else { worst })
    }
}
