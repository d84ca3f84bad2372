//! `stannic report`: a fit's files in, one HTML file out.

mod observed;

use std::path::{Path, PathBuf};

use clap::ValueHint;

use super::data::Data;
use super::summary::Files;
use super::{Result, console, cores, loo};
use crate::analysis::ReportOptions;
use crate::analysis::report::{Report, observed_names};
use crate::io::draws::Fit;
use crate::io::{Claim, report};

#[derive(clap::Args)]
#[command(override_usage = "stannic report <FIT>... [OPTIONS]")]
#[command(mut_arg("data", |data| data.help("The observed data, if not where the fit recorded them")))]
pub struct Arguments {
    #[command(flatten)]
    files: Files,
    /// The file to write [default: report.html, in the fit's folder if that is what is given]
    #[arg(long, short, value_name = "FILE", value_hint = ValueHint::FilePath)]
    output: Option<PathBuf>,
    #[command(flatten)]
    contents: Contents,
}

#[derive(clap::Args, Default)]
struct Contents {
    /// Tabulate and plot only these variables or elements
    #[arg(long, value_name = "NAME", num_args = 1..)]
    variables: Vec<String>,
    #[command(flatten)]
    data: Data,
    /// The data variable for the predictive check [default: y, for y_rep]
    #[arg(long, value_name = "NAME")]
    observed: Option<String>,
    /// The variable that replicates it [default: one named like y_rep or y_pred]
    #[arg(long, value_name = "NAME")]
    replicates: Option<String>,
    /// The variable that holds the log likelihood of each observation [default: log_lik]
    #[arg(long, value_name = "NAME")]
    log_lik: Option<String>,
}

impl Arguments {
    pub fn run(&self) -> Result {
        let fit = self.files.open()?;
        let folder = match &self.files.paths[..] {
            [folder] if folder.is_dir() && self.output.is_none() => Some(folder),
            _ => None,
        };
        // A report that is put with a fit must not be of draws that are about to change.
        let claim = |folder: &PathBuf| {
            Claim::on_folder(folder).ok_or_else(|| {
                let folder = folder.display();
                format!("{folder} is in use: to report on its draws so far, add --output FILE")
            })
        };
        let _claim = folder.map(claim).transpose()?;
        let path = match (&self.output, folder) {
            (Some(path), _) => path.clone(),
            (None, Some(folder)) => folder.join(report::NAME),
            (None, None) if Path::new(report::NAME).exists() => {
                return Err(format!("{} exists: name the report with --output", report::NAME));
            }
            (None, None) => report::NAME.into(),
        };
        report::check(&path)?;
        let (page, warnings) = self.contents.page(fit)?;
        report::write(&path, &page)?;
        warnings.iter().for_each(|warning| console::warning(warning));
        mention(&path);
        Ok(())
    }
}

/// For `--report`: writes that of the fit in `folder`, whose claim the caller holds.
pub fn on_new_fit(files: &[PathBuf], folder: &Path, variables: &[String]) -> Result {
    let contents = Contents { variables: variables.to_vec(), ..Contents::default() };
    let path = folder.join(report::NAME);
    report::write(&path, &contents.page(Fit::open(files)?)?.0)?;
    mention(&path);
    Ok(())
}

fn mention(path: &Path) {
    console::note(&format!("The report is written to {}", path.display()));
}

impl Contents {
    /// The page, and the warnings in it that are about the draws.
    fn page(&self, fit: Fit) -> Result<(String, Vec<String>)> {
        let header = fit.header().clone();
        let mut named = self.variables.iter().chain(&self.replicates).chain(&self.log_lik);
        named.try_for_each(|name| header.check_kept(name))?;
        let names: Vec<&str> = header.columns.iter().map(String::as_str).collect();
        let mut options = ReportOptions {
            variables: self.variables.clone(),
            observed: self.observed.clone(),
            replicates: self.replicates.clone(),
            log_likelihood: self.log_lik.clone(),
            ..header.report_options()
        };
        let files = match fit.paths() {
            [first, _, ..] => format!("{} and {} more", first.display(), fit.paths().len() - 1),
            _ => header.file.clone(),
        };
        let facts = [("data", Data::of_fit(&header).to_string()), ("files", files)];
        options.facts.extend(facts.into_iter().filter(|(_, value)| !value.is_empty()));

        let wanted = observed_names(&names, &options);
        let (bindings, caveat) = match &wanted[..] {
            [] => (None, None),
            _ => observed::read(&fit, &self.data, &wanted)?,
        };
        let options = ReportOptions { data: bindings.as_ref(), data_caveat: caveat, ..options };
        let mut report = Report::new(&names, &options)?;
        let mut warnings =
            fit.scan(&[], cores(), |part, warmup| report.add(part, warmup, cores()))?.warnings;
        warnings.extend(loo::held_out(&header).filter(|_| report.has_cross_validation()));
        let page = report.finish(&warnings);
        warnings.extend(report.warnings());
        Ok((page, warnings))
    }
}
