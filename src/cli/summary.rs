//! `stannic summary` and `stannic diagnose`: files of draws in, tables and warnings out.

use std::fmt::Write;
use std::path::PathBuf;

use serde_json::{Value, json};

use super::methods::estimates;
use super::{Result, console, cores, json};
use crate::analysis::{self, Extreme, Overview, Row, Rows, USUAL_QUANTILES, counted, diagnostic};
use crate::io::draws::{Fit, Summarised};
use crate::io::{Precision, format_real};

/// The files of one fit.
#[derive(clap::Args)]
pub(super) struct Files {
    /// A folder of draws, or a file for each chain
    #[arg(value_name = "FIT", required = true, value_hint = clap::ValueHint::AnyPath)]
    pub paths: Vec<PathBuf>,
    /// Take the files as chains of one posterior, although their settings differ
    #[arg(long)]
    combine: bool,
}

impl Files {
    pub fn open(&self) -> Result<Fit> {
        let fit = Fit::open(&self.paths)?;
        if !self.combine {
            let advice = |fault| format!("{fault}. If they are of one posterior, add --combine.");
            fit.check_settings().map_err(advice)?;
        }
        Ok(fit)
    }
}

/// The options of both commands.
#[derive(clap::Args)]
struct Source {
    #[command(flatten)]
    files: Files,
    /// Only these variables or elements, such as `beta` or `beta[2]`
    #[arg(long, value_name = "NAME", num_args = 1..)]
    variables: Vec<String>,
    /// Print the table as CSV, at full precision
    #[arg(long)]
    csv: bool,
    /// Print the result as JSON, with the warnings in it
    #[arg(long, conflicts_with = "csv")]
    json: bool,
}

#[derive(clap::Args)]
#[command(allow_negative_numbers = true, override_usage = "stannic summary <FIT>... [OPTIONS]")]
pub struct Summarise {
    #[command(flatten)]
    source: Source,
    /// The quantiles, as probabilities
    #[arg(long, value_name = "P", num_args = 1.., value_delimiter = ',', value_parser = probability,
        default_value = "0.05,0.5,0.95")]
    quantiles: Vec<f64>,
}

#[derive(clap::Args)]
#[command(override_usage = "stannic diagnose <FIT>... [OPTIONS]")]
pub struct Diagnose {
    #[command(flatten)]
    source: Source,
}

fn probability(text: &str) -> Result<f64> {
    let value = text.trim().parse().ok().filter(|value| (0.0..=1.0).contains(value));
    value.ok_or_else(|| "it must be a probability from 0 to 1, such as 0.025".into())
}

impl Source {
    /// The fit, with all that there is to warn of.
    fn summarise(&self, probabilities: &[f64]) -> Result<Summarised> {
        let fit = self.files.open()?;
        let max_depth = fit.header().max_depth().unwrap_or(u32::MAX);
        let mut fit = fit.summarise(&self.variables, probabilities, cores())?;
        fit.warnings.extend(fit.overview.warnings(max_depth));
        Ok(fit)
    }
}

/// Prints what `stannic sample` does for a fit: a short table, and warnings on every column.
pub(super) fn briefly(paths: Vec<PathBuf>, json: bool) -> Result {
    let files = Files { paths, combine: true };
    let source = Source { files, variables: Vec::new(), csv: false, json };
    let fit = source.summarise(&USUAL_QUANTILES)?;
    if json {
        return print_json(&fit, Rows::All);
    }
    console::conclude(&format!("{}\n\n{}", title(&fit), fit.overview.table(&[])), &fit.warnings)
}

fn print_json(fit: &Summarised, rows: Rows) -> Result {
    let header = &fit.chains[0].header;
    let object = json::summary(header.setting("model"), header.method(), &fit.overview, rows);
    json::print(object, &fit.warnings)
}

impl Summarise {
    pub fn run(&self) -> Result {
        let fit = self.source.summarise(&self.quantiles)?;
        let rows = Rows::all_of(&self.source.variables);
        if self.source.json {
            return print_json(&fit, rows);
        }
        console::conclude(
            &match self.source.csv {
                true => summaries_as_csv(&fit.overview, rows),
                false => format!("{}\n\n{}", title(&fit), table(&fit, rows)),
            },
            &fit.warnings,
        )
    }
}

impl Diagnose {
    pub fn run(&self) -> Result {
        let fit = self.source.summarise(&[])?;
        if self.source.json {
            return json::print(diagnosis(&fit), &fit.warnings);
        }
        if self.source.csv {
            fit.warnings.iter().for_each(|warning| console::warning(warning));
            let lines = chain_table(&fit, true).into_iter().map(|cells| cells.join(",") + "\n");
            return console::result(&lines.collect::<String>());
        }
        let mut text = title(&fit) + "\n\n";
        if fit.overview.is_markov() {
            text += &(analysis::align(&chain_table(&fit, false)) + "\n" + &extremes(&fit.overview));
        }
        for warning in &fit.warnings {
            let _ = writeln!(text, "warning: {warning}");
        }
        if !fit.overview.is_markov() {
            text += "These are not Markov chains, so their convergence cannot be checked.\n";
        } else if fit.warnings.is_empty() {
            text += "No problems were found.\n";
        }
        console::result(&text)
    }
}

fn table(Summarised { overview, chains, .. }: &Summarised, rows: Rows) -> String {
    match &chains[..] {
        [only] if only.header.method() == "optimize" => {
            estimates(overview.pick(rows).iter().map(|row| (row.name.clone(), row.summary.mean)))
        }
        _ => overview.table_of(rows),
    }
}

fn title(Summarised { overview, chains, has_no_optimum, .. }: &Summarised) -> String {
    let (header, draws) = (&chains[0].header, overview.draws_per_chain());
    let what = match (header.method(), chains.len()) {
        ("optimize", 1) if *has_no_optimum => "The optimiser's last point".into(),
        ("optimize", count) if *has_no_optimum => {
            format!("The last points of {count} optimisations")
        }
        ("optimize", 1) => "The optimum".into(),
        ("optimize", count) => format!("{count} optima"),
        (method, files) if !overview.is_markov() => format!("{} draws by {method}", files * draws),
        (_, count) => format!("{} of {}", counted(count, "chain"), counted(draws, "draw")),
    };
    header.setting("model").map_or(what.clone(), |model| format!("{what} from {model}"))
}

/// Names are quoted for their commas. Each starts with a letter, so none is a formula.
pub(super) fn csv_row(name: &str, values: &[f64], precision: Precision) -> String {
    let cells = values.iter().map(|&value| format_real(value, precision));
    cells.fold(format!("\"{name}\""), |line, cell| line + "," + &cell) + "\n"
}

fn summaries_as_csv(overview: &Overview, rows: Rows) -> String {
    let mut text = format!("variable,{}\n", overview.titles().join(","));
    for Row { name, summary } in overview.pick(rows) {
        text += &csv_row(name, &summary.values(), Precision::Full);
    }
    text
}

/// Each chain's file, and what `Transitions::measures` says of it.
fn measures(fit: &Summarised) -> impl Iterator<Item = (&str, [(&'static str, f64, usize); 8])> {
    let chains = fit.chains.iter().zip(&fit.overview.chains);
    chains.map(|(file, chain)| (&*file.header.file, chain.measures(file.header.max_depth())))
}

/// A line of titles, and one for each chain. The exact form has numbers in place of files.
fn chain_table(fit: &Summarised, exact: bool) -> Vec<Vec<String>> {
    let titles = fit.overview.chains[0].measures(None).map(|(title, ..)| title);
    let mut lines = vec![["chain"].into_iter().chain(titles).map(String::from).collect()];
    for (index, (file, measures)) in measures(fit).enumerate() {
        let cells = measures.map(|(_, value, decimals)| match exact {
            true => format_real(value, Precision::Full),
            false => diagnostic(value, decimals),
        });
        let name = if exact { (index + 1).to_string() } else { file.into() };
        lines.push([name].into_iter().chain(cells).collect());
    }
    lines
}

/// The worst of each diagnostic, and where it is.
fn extremes(overview: &Overview) -> String {
    let mut text = String::new();
    for Extreme { label, column, value, decimals, .. } in overview.extremes() {
        let _ = writeln!(text, "{label:15} {:>7}  {column}", diagnostic(value, decimals));
    }
    if text.is_empty() { text } else { text + "\n" }
}

/// The object that `diagnose --json` prints.
fn diagnosis(fit: &Summarised) -> Value {
    let (header, overview) = (&fit.chains[0].header, &fit.overview);
    let mut object = json::extent(header.setting("model"), header.method(), overview);
    let (mut chains, mut worst) = (Vec::new(), json!({}));
    if overview.is_markov() {
        for (file, measures) in measures(fit) {
            let mut chain = json!({ "file": file });
            for (title, value, decimals) in measures {
                let is_count = decimals == 0 && value.fract() == 0.0;
                chain[title] = if is_count { json!(value as u64) } else { json::real(value) };
            }
            chains.push(chain);
        }
        for Extreme { key, column, value, .. } in overview.extremes() {
            worst[key] = json::row(column, [("value", value)]);
        }
    }
    object["chains"] = chains.into();
    object["worst"] = worst;
    object
}
