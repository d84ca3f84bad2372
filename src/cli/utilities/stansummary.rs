//! `bin/stansummary`: Stan CSV files in; a table on the console, and one in a CSV file, out.

use std::fmt::Write;
use std::path::{Path, PathBuf};

use clap::value_parser;

use super::layout::{Style, fixed};
use crate::analysis::{Row, autocorrelations, bracketed, is_internal};
use crate::cli::summary::csv_row;
use crate::cli::{Result, console, cores};
use crate::io::draws::{self, Draws, Header, Summarised};
use crate::io::{OutputFile, Precision};

#[derive(clap::Args)]
#[command(rename_all = "snake_case", arg_required_else_help = true)]
pub struct Stansummary {
    /// A Stan CSV file for each chain
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,
    /// Also print the autocorrelations of the Nth file
    #[arg(long, short, value_name = "N", value_parser = value_parser!(u32).range(1..))]
    autocorr: Option<u32>,
    /// Also write the table to this file, which must be new
    #[arg(long, short, value_name = "FILE")]
    csv_filename: Option<PathBuf>,
    /// The percentiles, in increasing order
    #[arg(long, short, value_name = "LIST", default_value = "5,50,95")]
    percentiles: String,
    /// Significant figures [default: 2 on the console, 6 in the file]
    #[arg(long, short, value_name = "N", value_parser = value_parser!(u8).range(1..=18))]
    sig_figs: Option<u8>,
    /// Only this variable or element; may be repeated
    #[arg(long, short, value_name = "NAME")]
    include_param: Vec<String>,
}

/// A row's name, and a value for each title.
type Line<'a> = (&'a str, Vec<f64>);

impl Stansummary {
    pub fn run(&self) -> Result {
        let (labels, probabilities) = self.quantiles()?;
        let file = self.csv_filename.as_deref().map(reserve).transpose()?;
        let fit = super::open(&self.files)?;
        let figures = usize::from(self.sig_figs.unwrap_or(2));
        let lags = self.autocorr.map(|chain| match fit.paths().get(chain as usize - 1) {
            Some(path) => Ok(lag_table(chain, &draws::read(path)?, figures)),
            None => Err(format!("--autocorr {chain}: there are {} files", fit.paths().len())),
        });
        let lags = lags.transpose()?.unwrap_or_default();
        let fit = fit.summarise(&self.include_param, &probabilities, cores())?;
        fit.warnings.iter().for_each(|warning| console::warning(warning));

        let (before, after) =
            (["Mean", "MCSE", "StdDev", "MAD"], ["ESS_bulk", "ESS_tail", "ESS_bulk/s", "R_hat"]);
        let titles: Vec<&str> =
            before.into_iter().chain(labels.iter().map(String::as_str)).chain(after).collect();
        let lines = lines(&fit);
        let (opening, closing) = (opening(&fit), closing(&fit.chains[0].header));
        if let Some(mut file) = file {
            let precision = Precision::Figures(self.sig_figs.unwrap_or(6));
            let mut text = format!("name,{}\n", titles.join(","));
            text.extend(lines.iter().map(|(name, values)| csv_row(name, values, precision)));
            text.extend(opening.lines().chain(closing.lines()).map(|line| format!("# {line}\n")));
            file.write(text.as_bytes())?;
        }
        let table = table(&titles, &lines, figures);
        console::result(&format!("{opening}\n{table}\n{closing}{lags}"))
    }

    /// The titles of the percentiles, spelt as they were given, and their probabilities.
    fn quantiles(&self) -> Result<(Vec<String>, Vec<f64>)> {
        let (list, mut last) = (&self.percentiles, 0.0);
        let quantile = |text: &str| {
            let percent = text.parse().ok().filter(|percent| (last..=100.0).contains(percent));
            last = percent.filter(|_| !text.starts_with(['+', '-'])).ok_or_else(|| {
                format!("--percentiles {list}: they must be from 0 to 100, in increasing order")
            })?;
            Ok((format!("{text}%"), last / 100.0))
        };
        list.split([',', ' ']).filter(|text| !text.is_empty()).map(quantile).collect()
    }
}

fn reserve(path: &Path) -> Result<OutputFile> {
    if path.is_file() {
        return Err(format!("--csv_filename: {} already exists", path.display()));
    }
    OutputFile::reserve(path)
}

/// Every row, with the elements of each variable in the order that has the last index fastest.
fn lines(fit: &Summarised) -> Vec<Line<'_>> {
    let seconds: f64 = fit.chains.iter().filter_map(|chain| chain.seconds("Sampling")).sum();
    let mut rows: Vec<&Row> = fit.overview.rows.iter().collect();
    fn parts(row: &Row) -> impl Iterator<Item = &str> {
        row.name.split(['[', ']', ',', '.'])
    }
    for variable in rows.chunk_by_mut(|left, right| parts(left).next() == parts(right).next()) {
        let indices = |row: &&Row| parts(row).filter_map(|part| part.parse().ok()).collect();
        variable.sort_by_cached_key::<Vec<u32>, _>(indices);
    }
    let lines = rows.into_iter().map(|Row { name, summary }| {
        let before = [summary.mean, summary.mcse_mean, summary.sd, summary.mad];
        let after = [summary.ess_bulk, summary.ess_tail, summary.ess_bulk / seconds, summary.r_hat];
        (name.as_str(), [&before[..], &summary.quantiles, &after].concat())
    });
    lines.collect()
}

/// The method's own rows, a blank line, and the model's. Each group has its own notation.
fn table(titles: &[&str], lines: &[Line], figures: usize) -> String {
    let (own, model) = lines.split_at(lines.partition_point(|(name, _)| name.ends_with("__")));
    let styles = |is_sampler: bool, lines: &[Line]| -> Vec<Style> {
        let group = lines.iter().filter(|(name, _)| is_internal(name) == is_sampler);
        let style = |(at, title): (usize, &&str)| {
            Style::new(title, group.clone().map(|(_, values)| values[at]), figures)
        };
        titles.iter().enumerate().map(style).collect()
    };
    let (own_styles, model_styles) = (styles(true, own), styles(false, model));
    let widths: Vec<usize> = own_styles
        .iter()
        .zip(&model_styles)
        .map(|(own, model)| own.width.max(model.width))
        .collect();
    let margin = 1 + lines.iter().map(|(name, _)| name.len()).max().unwrap_or(0);
    let line = |name: &str, cells: &mut dyn Iterator<Item = String>| {
        let mut text = format!("{name}{}", " ".repeat(margin - name.len()));
        for (cell, width) in cells.zip(&widths) {
            let _ = write!(text, " {cell:>0$}", width - 1);
        }
        text + "\n"
    };
    let row = |(name, values): &Line| {
        let styles = if is_internal(name) { &own_styles } else { &model_styles };
        line(name, &mut styles.iter().zip(values).map(|(style, &value)| style.cell(value)))
    };
    let [own, model] = [own, model].map(|lines| lines.iter().map(row).collect::<String>());
    format!("{}\n{own}\n{model}", line("", &mut titles.iter().map(|title| title.to_string())))
}

/// A setting, without the separators that would let a spreadsheet take part of it for a formula.
fn word(header: &Header, key: &str) -> Option<String> {
    let is_plain = |letter: char| letter.is_alphanumeric() || matches!(letter, '_' | '-' | '.');
    Some(header.setting(key)?.replace(|letter| !is_plain(letter), "_"))
}

fn opening(Summarised { overview, chains, .. }: &Summarised) -> String {
    let (header, saved) = (&chains[0].header, overview.draws_per_chain());
    format!(
        "Inference for Stan model: {}\n\
         {} chains: each with iter={}; warmup={}; thin={}; {saved} iterations saved.\n\n\
         Warmup took {}\nSampling took {}\n",
        word(header, "model").unwrap_or_default(),
        chains.len(),
        header.sampling_iterations().unwrap_or(saved),
        header.warmup_iterations().unwrap_or(0),
        header.thin(),
        duration(chains, "Warm-up"),
        duration(chains, "Sampling"),
    )
}

fn duration(chains: &[Draws], phase: &str) -> String {
    let times = chains.iter().map(|chain| chain.seconds(phase).unwrap_or(0.0));
    let total = match times.clone().sum::<f64>() {
        seconds if seconds > 3600.0 => fixed(seconds / 3600.0, 2) + " hours",
        seconds if seconds > 60.0 => fixed(seconds / 60.0, 2) + " minutes",
        seconds => fixed(seconds, 2) + " seconds",
    };
    let each: Vec<String> = times.map(|seconds| fixed(seconds, 2)).collect();
    if each.len() == 1 { total } else { format!("({}) seconds, {total} total", each.join(", ")) }
}

fn closing(header: &Header) -> String {
    let algorithm = word(header, "algorithm").or_else(|| word(header, "method"));
    let engine = word(header, "engine").map(|engine| format!(" with {engine}"));
    format!(
        "Samples were drawn using {}{}.\n\
         ESS_bulk and ESS_tail are the effective sample sizes for the centre and for the 5% and \
         95% quantiles.\nR_hat compares the halves of the chains; it is near 1.00 once they agree.\n",
        algorithm.as_deref().unwrap_or("an unrecorded method"),
        engine.unwrap_or_default()
    )
}

fn lag_table(number: u32, chain: &Draws, figures: usize) -> String {
    let names: Vec<String> = chain.names.iter().map(|name| bracketed(name)).collect();
    let column = |at| autocorrelations(&chain.rows().map(|row| row[at]).collect::<Vec<f64>>());
    let columns: Vec<Vec<f64>> = (0..names.len()).map(column).collect();
    let width = names.iter().map(String::len).max().unwrap_or(0).clamp(figures + 3, 200);
    let margin = chain.count.to_string().len().max(3) + 1;
    let mut text = format!("Displaying the autocorrelations for chain {number}:\n\n");
    text += &format!("{:>margin$}", "Lag");
    text.extend(names.iter().map(|name| format!(" {name:>width$}")));
    for lag in 0..chain.count {
        text += &format!("\n{lag:margin$}");
        let cell = |column: &Vec<f64>| format!(" {:width$.figures$}", column[lag]).to_lowercase();
        text.extend(columns.iter().map(cell));
    }
    text + "\n\n"
}
