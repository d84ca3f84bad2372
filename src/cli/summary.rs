//! `stannic summary` and `stannic diagnose`: Stan CSV files in, tables and warnings out.

use std::fmt::Write;
use std::path::PathBuf;

use super::methods::estimates;
use super::{Result, console, cores};
use crate::analysis::{self, Overview, Row, Rows, Summary, Transitions, diagnostic};
use crate::io::draws::{Draws, Fit, Summarised};
use crate::io::{Precision, format_real};

/// The options of both commands.
#[derive(clap::Args)]
struct Source {
    /// A folder of draws, or a Stan CSV file for each chain
    #[arg(value_name = "FIT", required = true)]
    paths: Vec<PathBuf>,
    /// Only these variables or elements, such as `beta` or `beta[2]`
    #[arg(long, value_name = "NAME", num_args = 1..)]
    variables: Vec<String>,
    /// Take the files as chains of one posterior, although their settings differ
    #[arg(long)]
    combine: bool,
    /// Print the table as CSV, at full precision
    #[arg(long)]
    csv: bool,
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
        let fit = Fit::open(&self.paths)?;
        if !self.combine {
            let advice = |fault| format!("{fault}. If they are of one posterior, add --combine.");
            fit.check_settings().map_err(advice)?;
        }
        let max_depth = fit.header().max_depth().unwrap_or(u32::MAX);
        let mut fit = fit.summarise(&self.variables, probabilities, cores())?;
        fit.warnings.extend(fit.overview.warnings(max_depth));
        Ok(fit)
    }
}

/// Prints what `stannic sample` does for a fit: a short table, and warnings on every column.
pub(super) fn briefly(paths: Vec<PathBuf>) -> Result {
    let source = Source { paths, variables: Vec::new(), combine: true, csv: false };
    let fit = source.summarise(&[0.05, 0.5, 0.95])?;
    let shown = console::result(&format!("{}\n\n{}", title(&fit), fit.overview.table(&[])));
    fit.warnings.iter().for_each(|warning| console::warning(warning));
    shown
}

impl Summarise {
    pub fn run(&self) -> Result {
        let fit = self.source.summarise(&self.quantiles)?;
        let variables = &self.source.variables;
        let rows = if variables.is_empty() { Rows::All } else { Rows::Of(variables) };
        let shown = console::result(&match self.source.csv {
            true => summaries_as_csv(&fit.overview, rows),
            false => format!("{}\n\n{}", title(&fit), table(&fit, rows)),
        });
        fit.warnings.iter().for_each(|warning| console::warning(warning));
        shown
    }
}

impl Diagnose {
    pub fn run(&self) -> Result {
        let fit = self.source.summarise(&[])?;
        if self.source.csv {
            fit.warnings.iter().for_each(|warning| console::warning(warning));
            let lines = chain_table(&fit, true).into_iter().map(|cells| cells.join(",") + "\n");
            return console::result(&lines.collect::<String>());
        }
        let mut text = title(&fit) + "\n\n";
        if fit.overview.is_markov {
            text += &(analysis::align(&chain_table(&fit, false)) + "\n" + &extremes(&fit.overview));
        }
        for warning in &fit.warnings {
            let _ = writeln!(text, "warning: {warning}");
        }
        if !fit.overview.is_markov {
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
        (method, files) if !overview.is_markov => format!("{} draws by {method}", files * draws),
        (_, 1) => format!("1 chain of {draws} draws"),
        (_, count) => format!("{count} chains of {draws} draws"),
    };
    header.setting("model").map_or(what.clone(), |model| format!("{what} from {model}"))
}

/// Names are quoted for their commas. Each starts with a letter, so none is a formula.
pub(super) fn csv_row(name: &str, values: &[f64], precision: Precision) -> String {
    let cells = values.iter().map(|&value| format_real(value, precision));
    cells.fold(format!("\"{name}\""), |line, cell| line + "," + &cell) + "\n"
}

fn summaries_as_csv(overview: &Overview, rows: Rows) -> String {
    let quantiles: String = overview.percentages().map(|percent| format!("q{percent},")).collect();
    let mut text = format!("variable,mean,sd,mad,{quantiles}mcse_mean,ess_bulk,ess_tail,rhat\n");
    for Row { name, summary } in overview.pick(rows) {
        let Summary { mean, sd, mad, mcse_mean, ess_bulk, ess_tail, r_hat, .. } = *summary;
        let values =
            [&[mean, sd, mad], &*summary.quantiles, &[mcse_mean, ess_bulk, ess_tail, r_hat]];
        text += &csv_row(name, &values.concat(), Precision::Full);
    }
    text
}

/// A line of titles, and one for each chain. The exact form has numbers in place of files.
fn chain_table(fit: &Summarised, exact: bool) -> Vec<Vec<String>> {
    let titles =
        "chain draws step_size acceptance leapfrogs deepest at_max_depth divergences e_bfmi";
    let line = |(index, (file, chain)): (usize, (&Draws, &Transitions))| {
        let count = |count: Option<usize>| count.map_or(f64::NAN, |count| count as f64);
        let max_depth = file.header.max_depth().filter(|_| !chain.depths.is_empty());
        let step_decimals = match chain.mean_step_size {
            0.0 => 0.0,
            step => (2.0 - step.log10().floor()).clamp(0.0, 12.0),
        };
        let cells = [
            (chain.count as f64, 0),
            (chain.mean_step_size, step_decimals as usize),
            (chain.mean_acceptance, 2),
            (chain.mean_leapfrogs, 1),
            (chain.depths.iter().copied().fold(f64::NAN, f64::max), 0),
            (count(max_depth.map(|depth| chain.capped(depth))), 0),
            (count(chain.divergences), 0),
            (chain.e_bfmi, 2),
        ];
        let cells = cells.map(|(value, decimals)| match exact {
            true => format_real(value, Precision::Full),
            false => diagnostic(value, decimals),
        });
        let name = if exact { (index + 1).to_string() } else { file.header.file.clone() };
        [name].into_iter().chain(cells).collect()
    };
    let lines = fit.chains.iter().zip(&fit.overview.chains).enumerate().map(line);
    [titles.split(' ').map(String::from).collect()].into_iter().chain(lines).collect()
}

/// The worst of each diagnostic, and where it is.
fn extremes(overview: &Overview) -> String {
    let mut text = String::new();
    for (label, worst, decimals) in [
        ("largest R-hat", overview.worst(|summary| summary.r_hat), 3),
        ("least bulk ESS", overview.worst(|summary| -summary.ess_bulk), 0),
        ("least tail ESS", overview.worst(|summary| -summary.ess_tail), 0),
        ("largest MCSE/sd", overview.worst(|summary| summary.mcse_mean / summary.sd), 3),
    ] {
        if let Some((name, value)) = worst {
            let _ = writeln!(text, "{label:15} {:>7}  {name}", diagnostic(value.abs(), decimals));
        }
    }
    if text.is_empty() { text } else { text + "\n" }
}
