//! `stannic loo` and `stannic compare`: fits in; how well they predict new data out.

use std::path::PathBuf;

use clap::ValueHint;
use serde_json::{Value, json};

use super::data::Data;
use super::summary::{Files, csv_row};
use super::{Result, console, cores, json};
use crate::analysis::{self, Estimate, LOG_LIKELIHOOD, Loo, Observation, counted};
use crate::io::Precision;
use crate::io::draws::{Fit, Header};

/// The options of both commands.
#[derive(clap::Args)]
struct Options {
    /// The variable that holds the log likelihood of each observation
    #[arg(long, value_name = "NAME", default_value = LOG_LIKELIHOOD)]
    variable: String,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
}

#[derive(clap::Args)]
#[command(override_usage = "stannic loo <FIT>... [OPTIONS]")]
pub struct Validate {
    #[command(flatten)]
    files: Files,
    #[command(flatten)]
    options: Options,
    /// Print a row for each observation as CSV, or with --json add them to the result
    #[arg(long)]
    pointwise: bool,
}

#[derive(clap::Args)]
#[command(override_usage = "stannic compare <FIT> <FIT>... [OPTIONS]")]
pub struct Compare {
    /// A folder for each fit, or its only file
    #[arg(value_name = "FIT", required = true, num_args = 2.., value_hint = ValueHint::AnyPath)]
    fits: Vec<PathBuf>,
    #[command(flatten)]
    options: Options,
}

/// How many observations `variable` has.
fn observations(fit: &Fit, variable: &str) -> Result<usize> {
    fit.header().check_kept(variable)?;
    Ok(Loo::columns(&fit.header().columns, variable)?.len())
}

/// Reads only `variable` and the method's own columns. The warnings are about the files.
fn validate(fit: Fit, variable: &str) -> Result<(Loo, Vec<String>)> {
    observations(&fit, variable)?;
    let (held_out, mut loo) = (held_out(fit.header()), None);
    let scanned = fit.scan(&[variable.into()], cores(), |part, _| {
        // The first part may have only the method's columns.
        let columns = Loo::columns(part.names, variable).unwrap_or_default();
        loo = Some(Loo::of_columns(part, &columns, cores())?.after(loo.take()));
        Ok(())
    })?;
    let warnings = scanned.warnings.into_iter().chain(held_out).collect();
    Ok((loo.ok_or("there are no draws")?, warnings))
}

/// The warning for quantities that were generated from other data than were fitted.
pub(super) fn held_out(header: &Header) -> Option<String> {
    let (own, fitted) = (Data::of_fit(header), Data::of_fit(&header.generated_from()?));
    (!own.is_same(&fitted)).then(|| {
        format!(
            "the quantities were generated with the data {own}, but the fit was to {fitted}. \
             Cross-validation holds only for observations that were fitted."
        )
    })
}

fn add_estimates(object: &mut Value, estimates: [(&str, Estimate); 3]) {
    for (name, Estimate { value, se }) in estimates {
        object[name] = json::real(value);
        object[format!("se_{name}")] = json::real(se);
    }
}

impl Validate {
    pub fn run(&self) -> Result {
        let (loo, mut warnings) = validate(self.files.open()?, &self.options.variable)?;
        warnings.extend(loo.warnings());
        if self.options.json {
            return json::print(self.object(&loo), &warnings);
        }
        console::conclude(
            &if self.pointwise {
                let row = |one: &Observation| csv_row(&one.name, &one.figures(), Precision::Full);
                let rows: String = loo.observations.iter().map(row).collect();
                format!("variable,{}\n{rows}", Observation::FIGURES.join(","))
            } else {
                format!("{}\n\n{}", loo.title(), loo.table())
            },
            &warnings,
        )
    }

    fn object(&self, loo: &Loo) -> Value {
        let [good, bad, very_bad] = loo.bands();
        let mut object = json!({
            "observations": loo.observations.len(),
            "draws": loo.draws,
            "mcse_elpd_loo": json::real(loo.mcse()),
            "pareto_k": {
                "threshold": loo.threshold(),
                "good": good.count,
                "bad": bad.count,
                "very_bad": very_bad.count,
                "least_ess": json::real(good.least_ess),
            },
        });
        add_estimates(&mut object, loo.estimates());
        if self.pointwise {
            let row = |one: &Observation| {
                json::row(&one.name, Observation::FIGURES.into_iter().zip(one.figures()))
            };
            object["pointwise"] = loo.observations.iter().map(row).collect();
        }
        object
    }
}

impl Compare {
    pub fn run(&self) -> Result {
        let variable = &self.options.variable;
        let names: Vec<String> = self.fits.iter().map(|path| path.display().to_string()).collect();
        let (mut fits, mut counts) = (Vec::new(), Vec::new());
        for (path, name) in self.fits.iter().zip(&names) {
            let fit = Fit::open(&[path])?;
            fit.check_settings()?;
            let count = observations(&fit, variable).map_err(|fault| format!("{name}: {fault}"))?;
            counts.push((name.as_str(), count));
            fits.push(fit);
        }
        analysis::check_comparable(&counts)?;
        let mut warnings = Vec::from_iter(chains_of_one_fit(&fits, &names));
        warnings.extend(other_data(&fits, &names));

        let mut loos = Vec::new();
        for (fit, name) in fits.into_iter().zip(&names) {
            let (loo, own) = validate(fit, variable).map_err(|fault| format!("{name}: {fault}"))?;
            loos.push(loo);
            warnings.extend(own);
        }
        let named: Vec<_> = names.iter().map(String::as_str).zip(&loos).collect();
        let comparison = analysis::compare(&named)?;
        warnings.extend_from_slice(&comparison.warnings);
        if self.options.json {
            let fit = |fit: &analysis::Ranked| {
                let mut object = json!({
                    "fit": fit.name,
                    "elpd_diff": json::real(fit.difference.value),
                    "se_diff": json::real(fit.difference.se),
                    "high_k": fit.unreliable,
                });
                let estimates = [("elpd_loo", fit.elpd), ("p_loo", fit.p), ("looic", fit.looic)];
                add_estimates(&mut object, estimates);
                object
            };
            let fits: Value = comparison.fits.iter().map(fit).collect();
            return json::print(
                json!({ "observations": comparison.observations, "fits": fits }),
                &warnings,
            );
        }
        console::conclude(
            &format!(
                "{} fits to {}, the best first\n\n{}\n{}\n",
                names.len(),
                counted(comparison.observations, "observation"),
                comparison.table(),
                comparison.verdicts().join("\n")
            ),
            &warnings,
        )
    }
}

/// The warning for a fit's files, as a shell's `*` lists them, given in place of its folder.
fn chains_of_one_fit(fits: &[Fit], names: &[String]) -> Option<String> {
    let run = |fit: &Fit| {
        let settings = fit.header().settings.iter().filter(|(key, _)| key != "id");
        settings.cloned().collect::<Vec<_>>()
    };
    let runs: Vec<_> = fits.iter().map(run).collect();
    let at = runs.windows(2).position(|pair| !pair[0].is_empty() && pair[0] == pair[1])?;
    Some(format!(
        "{} and {} are from one run. Give a folder for each fit, and not its chains.",
        names[at],
        names[at + 1]
    ))
}

/// The warning for fits to different files, which may or may not hold the same observations.
fn other_data(fits: &[Fit], names: &[String]) -> Option<String> {
    let data: Vec<Data> = fits.iter().map(|fit| Data::of_fit(fit.header())).collect();
    let at = data.iter().position(|own| own.has_other_files_than(&data[0]))?;
    Some(format!(
        "{} has the data {}, but {} has {}. The comparison holds only if the observations in \
         them are the same, in the same order and on the same scale.",
        names[0], data[0], names[at], data[at]
    ))
}
