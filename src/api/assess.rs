//! A fit in; its cross-validation, its rank among other fits, and its report out.

use std::path::Path;

use super::record::OTHER_DATA;
use super::{Comparison, ErrorKind, Fit, Loo, Model, Result};
use crate::analysis::{self, ReportOptions, report};
use crate::io;

/// The options of [`Fit::report`].
#[derive(Clone, Debug, Default)]
pub struct Report {
    /// The only variables or elements to tabulate and plot, unless this is empty.
    pub variables: Vec<String>,
    /// The model that was fitted, whose data the predictive check needs.
    pub model: Option<Model>,
    /// The data variable for that check: by default `y`, for `y_rep`.
    pub observed: Option<String>,
    /// The variable that replicates it: by default one named like `y_rep` or `y_pred`.
    pub replicates: Option<String>,
    /// The variable that holds the log likelihood of each observation: by default `log_lik`.
    pub log_lik: Option<String>,
}

impl Fit {
    /// PSIS-LOO, from the `variable` that holds the log likelihood of each observation.
    pub fn loo(&self, variable: &str) -> Result<Loo> {
        let loo =
            self.with_posterior(|posterior| analysis::loo(posterior, variable, self.threads()));
        Ok(Loo { caveat: self.held_out(), ..loo.map_err(ErrorKind::Argument.of())? })
    }

    fn held_out(&self) -> Option<String> {
        self.header().setting(OTHER_DATA).map(|_| {
            "the quantities were generated with other data than the fit's. Cross-validation holds \
             only for observations that were fitted."
                .into()
        })
    }

    /// One HTML page that works offline, with the summary, the diagnostics in words, and plots.
    pub fn report(&self, options: &Report) -> Result<String> {
        let Report { variables, model, observed, replicates, log_lik } = options.clone();
        let (header, data) =
            (self.header(), model.map(|model| model.data()?.merged()).transpose()?);
        let options = ReportOptions {
            variables,
            data: data.as_ref(),
            data_caveat: data.is_none().then(|| "the report was not given the fit's model".into()),
            observed,
            replicates,
            log_likelihood: log_lik,
            ..header.report_options()
        };
        let saved = self.chains.iter().filter(|_| header.is_markov());
        let warmup: Vec<_> = saved.map(|own| &own.values[..own.leading * self.width()]).collect();
        let page = self.with_posterior(|posterior| {
            let mut report = report::Report::new(posterior.names, &options)?;
            report.add(posterior, &warmup, self.threads())?;
            let mut notes = self.notes();
            notes.extend(self.held_out().filter(|_| report.has_cross_validation()));
            Ok(report.finish(&notes))
        });
        page.map_err(ErrorKind::Argument.of())
    }

    /// Writes that page. It replaces an earlier report, and no other file.
    pub fn write_report(&self, path: impl AsRef<Path>, options: &Report) -> Result<()> {
        let path = path.as_ref();
        let kind = if path.is_file() && !io::report::is_report(path) {
            ErrorKind::Exists
        } else {
            ErrorKind::File
        };
        io::report::check(path).map_err(kind.of())?;
        io::report::write(path, &self.report(options)?).map_err(ErrorKind::File.of())
    }
}

/// Ranks named fits by their cross-validation. They must be to the same observations, in order.
pub fn compare(fits: &[(&str, &Loo)]) -> Result<Comparison> {
    analysis::compare(fits).map_err(ErrorKind::Argument.of())
}
