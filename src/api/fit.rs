//! The draws of any method in memory: by variable, and summarised.

use std::fmt;
use std::ops::Range;
use std::sync::OnceLock;

use serde::{Deserialize, Serialize};

use super::error::require;
use super::{ErrorKind, Result, Variable, variables};
use crate::analysis::{Origin, Overview, Posterior, Row, USUAL_QUANTILES, select, too_few};
use crate::io::Earlier;
use crate::io::draws::{self, Header};
use crate::model::{self, cores};

/// The draws of a run, with its diagnostics. It needs neither its model nor any file.
///
/// An approximation has one chain, and an optimum is one draw. The method's own columns, such as
/// `lp__` and `divergent__`, are among the variables.
pub struct Fit {
    pub(super) contents: Contents,
    pub(super) chains: Vec<Chain>,
    pub(super) warnings: OnceLock<Vec<String>>,
    /// For the work on the draws.
    pub(super) threads: Option<usize>,
    variables: OnceLock<Vec<Variable>>,
    overview: OnceLock<Overview>,
}

/// What the chains have in common. Stored fits have these fields by name.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Contents {
    /// The columns, as a Stan CSV file names them.
    pub names: Vec<String>,
    pub integer: Vec<bool>,
    /// Where each column is in a stored row. Equal columns share a place.
    pub places: Vec<usize>,
    pub declared: Vec<Variable>,
    /// The warnings that the draws alone would not give.
    pub notes: Vec<String>,
}

#[derive(Default)]
pub(super) struct Chain {
    pub header: Header,
    /// The stored rows. The `leading` ones are no draws, but warmup or a variational mean.
    pub values: Vec<f64>,
    pub leading: usize,
    /// The comments of a Stan CSV file, before the draws and after them.
    pub tuning: String,
    pub closing: String,
}

impl Fit {
    pub(super) fn new(contents: Contents, chains: Vec<Chain>) -> Self {
        let (warnings, variables, overview) = Default::default();
        Self { contents, chains, warnings, threads: None, variables, overview }
    }

    pub(super) fn header(&self) -> &Header {
        &self.chains[0].header
    }

    pub(super) fn threads(&self) -> usize {
        self.threads.unwrap_or_else(cores)
    }

    /// The length of a stored row.
    pub(super) fn width(&self) -> usize {
        self.contents.places.iter().max().map_or(1, |last| last + 1)
    }

    /// `sample`, `optimize`, `laplace`, `variational`, `pathfinder` or `generate_quantities`.
    pub fn method(&self) -> &str {
        self.header().method()
    }

    /// The seed that makes these draws again, unless they are not stannic's.
    pub fn seed(&self) -> Option<u64> {
        self.header().own_seed()
    }

    /// The number of chains.
    pub fn chains(&self) -> usize {
        self.chains.len()
    }

    /// The draws in each chain. Files of unequal length count as the shortest.
    pub fn draws_per_chain(&self) -> usize {
        let width = self.width();
        self.chains
            .iter()
            .map(|chain| chain.values.len() / width - chain.leading)
            .min()
            .unwrap_or(0)
    }

    /// The name of each number in a draw, as a Stan CSV file has it: `beta.2`.
    pub fn columns(&self) -> &[String] {
        &self.contents.names
    }

    /// The warmup draws that were saved of each chain.
    pub fn warmup_per_chain(&self) -> usize {
        let leading = self.chains.iter().map(|chain| chain.leading).min();
        leading.filter(|_| self.header().is_markov()).unwrap_or(0)
    }

    /// The variables, in the order of the program, after the method's own.
    pub fn variables(&self) -> &[Variable] {
        let Contents { names, integer, declared, .. } = &self.contents;
        self.variables.get_or_init(|| variables::of_columns(names, integer, declared))
    }

    /// The rows of each chain that stand for the posterior. An optimiser has only its last.
    pub(super) fn rows(&self) -> Vec<&[f64]> {
        let (width, is_mode) = (self.width(), self.method() == "optimize");
        let range = |chain: &Chain| -> Range<usize> {
            let end = chain.values.len();
            (if is_mode { end - width } else { chain.leading * width })..end
        };
        self.chains.iter().map(|chain| &chain.values[range(chain)]).collect()
    }

    /// These columns of some stored rows, row after row.
    pub(super) fn pick(&self, rows: &[f64], columns: &[usize]) -> Vec<f64> {
        let places = &self.contents.places;
        let rows = rows.chunks_exact(self.width());
        rows.flat_map(|row| columns.iter().map(|&column| row[places[column]])).collect()
    }

    pub(super) fn with_posterior<T>(&self, work: impl FnOnce(&Posterior) -> T) -> T {
        let names: Vec<&str> = self.contents.names.iter().map(String::as_str).collect();
        let (places, origin) = (&self.contents.places, self.header().origin());
        work(&Posterior { names: &names, places, chains: &self.rows(), origin })
    }

    fn summarise(&self, columns: Option<&[usize]>, quantiles: &[f64]) -> Overview {
        self.with_posterior(|whole| {
            let Some(columns) = columns else { return whole.overview(quantiles, self.threads()) };
            let names: Vec<&str> = columns.iter().map(|&column| whole.names[column]).collect();
            let chains: Vec<_> = whole.chains.iter().map(|rows| self.pick(rows, columns)).collect();
            let chains: Vec<&[f64]> = chains.iter().map(Vec::as_slice).collect();
            let places: Vec<usize> = (0..columns.len()).collect();
            let part = Posterior { names: &names, places: &places, chains: &chains, ..*whole };
            part.overview(quantiles, self.threads())
        })
    }

    pub(super) fn overview(&self) -> &Overview {
        self.overview.get_or_init(|| self.summarise(None, &USUAL_QUANTILES))
    }

    /// A row for each element of the `variables`, or for `lp__` and all of the model's if none is
    /// named. R-hat and the effective sizes are NaN unless the draws are Markov chains.
    pub fn summary(&self, variables: &[&str], quantiles: &[f64]) -> Result<Vec<Row>> {
        let are_valid = quantiles.iter().all(|quantile| (0.0..=1.0).contains(quantile));
        require(are_valid, "each quantile must be a probability from 0 to 1, such as 0.025")?;
        let is_empty = |name: &str| {
            self.variables().iter().any(|own| own.name == name && own.columns.is_empty())
        };
        let wanted: Vec<String> =
            variables.iter().filter(|name| !is_empty(name)).map(|&name| name.into()).collect();
        let columns = select(&self.contents.names, &wanted).map_err(ErrorKind::Argument.of())?;
        let is_usual = quantiles == USUAL_QUANTILES;
        let mut rows: Vec<Row> = match self.overview.get().filter(|_| is_usual) {
            _ if variables.is_empty() && is_usual => self.overview().posterior().cloned().collect(),
            _ if variables.is_empty() => {
                self.summarise(None, quantiles).posterior().cloned().collect()
            }
            _ if columns.is_empty() => Vec::new(),
            Some(overview) => columns.iter().map(|&column| overview.rows[column].clone()).collect(),
            None => self.summarise(Some(&columns), quantiles).rows,
        };
        if !self.header().origin().is_markov() {
            for Row { summary, .. } in &mut rows {
                [summary.mcse_mean, summary.ess_bulk, summary.ess_tail, summary.r_hat] =
                    [f64::NAN; 4];
            }
        }
        Ok(rows)
    }

    /// The warnings that need no summary.
    pub(super) fn notes(&self) -> Vec<String> {
        let mut notes = self.contents.notes.clone();
        let is_short =
            |few: &String| self.header().origin() == Origin::Chains && !notes.contains(few);
        notes.extend(too_few(self.draws_per_chain()).filter(is_short));
        notes
    }

    /// The reasons to distrust the fit, in words. The first call summarises every column.
    pub fn warnings(&self) -> &[String] {
        self.warnings.get_or_init(|| {
            let mut warnings = self.notes();
            let max_depth = self.header().max_depth().unwrap_or(u32::MAX);
            // Generated quantities follow chains that were judged when they were sampled. Without
            // chains to judge, only a NaN is worth the summary's time.
            let is_finite = |rows: &&[f64]| rows.iter().all(|value| value.is_finite());
            let is_due = match self.header().origin() {
                Origin::Chains if self.method() == "sample" => true,
                Origin::Chains | Origin::FixedParameters => !self.rows().iter().all(is_finite),
                Origin::Approximation | Origin::Unweighted | Origin::Optimum => false,
            };
            if is_due {
                warnings.extend(self.overview().warnings(max_depth));
            }
            warnings
        })
    }

    /// The number of transitions that diverged after warmup.
    pub fn divergences(&self) -> usize {
        let flags = self.contents.names.iter().position(|name| name == "divergent__");
        let flags = self.rows().into_iter().flat_map(|rows| self.pick(rows, flags.as_slice()));
        flags.filter(|&flag| flag > 0.0).count()
    }

    /// Each chain, as a start for a model whose parameters it has, or `may_lack` some of.
    pub(super) fn earlier<'a>(
        &self,
        model: &'a model::Model,
        may_lack: bool,
    ) -> Result<Vec<Earlier<'a>>> {
        let (names, width) = (&self.contents.names, self.width());
        let each = |(chain, rows): (&Chain, &[f64])| {
            let layout = Earlier::layout(model, &chain.header, names, may_lack);
            let layout = layout.map_err(ErrorKind::Data.of())?;
            let earlier = Earlier::new(layout, |columns| {
                Ok(draws::Draws {
                    header: chain.header.clone(),
                    names: columns.iter().map(|&column| names[column].clone()).collect(),
                    values: self.pick(rows, columns),
                    count: rows.len() / width,
                    ..draws::Draws::default()
                })
            });
            earlier.map_err(ErrorKind::Data.of())
        };
        self.chains.iter().zip(self.rows()).map(each).collect()
    }
}

/// The short table that the command line ends with.
impl fmt::Display for Fit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.overview().table(&[]))
    }
}

impl fmt::Debug for Fit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (f.debug_struct("Fit").field("method", &self.method()).field("chains", &self.chains()))
            .field("draws_per_chain", &self.draws_per_chain())
            .finish_non_exhaustive()
    }
}
