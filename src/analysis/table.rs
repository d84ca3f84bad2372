//! An overview in, a table of text out.

use std::fmt::Write;

use super::names::{is_pointwise, variable};
use super::{Overview, Row, selects};

/// A brief table has at most this many rows.
const MOST_ROWS: usize = 30;

/// Which rows a table has.
#[derive(Clone, Copy)]
pub enum Rows<'a> {
    /// The start of each variable.
    Brief,
    All,
    /// Every element of these variables.
    Of(&'a [String]),
}

impl<'a> Rows<'a> {
    /// Every element of these variables, or if there are none, of all.
    pub fn all_of(variables: &'a [String]) -> Self {
        if variables.is_empty() { Self::All } else { Self::Of(variables) }
    }
}

impl Overview {
    /// Every element of the `selected` variables. With none selected, the start of each variable.
    pub fn table(&self, selected: &[String]) -> String {
        self.table_of(if selected.is_empty() { Rows::Brief } else { Rows::Of(selected) })
    }

    pub fn table_of(&self, rows: Rows) -> String {
        let shown = self.pick(rows);
        let (mut table, all) = (align(&self.cells(&shown)), self.posterior().count());
        if matches!(rows, Rows::Brief) && shown.len() < all {
            let _ = writeln!(table, "({} of {all} columns are shown)", shown.len());
        }
        table
    }

    /// A line of titles, and one for each of `rows`.
    pub(super) fn cells(&self, rows: &[&Row]) -> Vec<Vec<String>> {
        let mut titles = vec![String::new(), "mean".into(), "sd".into()];
        titles.extend(self.percentages().map(|percentage| format!("{percentage}%")));
        if self.is_markov() {
            titles.extend(["mcse", "ess_bulk", "ess_tail", "r_hat"].map(String::from));
        }
        let mut lines = vec![titles];
        for Row { name, summary } in rows {
            let estimates = [&[summary.mean, summary.sd], &summary.quantiles[..]].concat();
            let mut cells = vec![name.clone()];
            cells.extend(estimates.into_iter().map(|value| estimate(value, summary.sd)));
            if self.is_markov() {
                let error = summary.mcse_mean;
                cells.push(if error.is_nan() { "-".into() } else { estimate(error, error) });
                cells.extend([summary.ess_bulk, summary.ess_tail].map(|size| diagnostic(size, 0)));
                cells.push(diagnostic(summary.r_hat, 3));
            }
            lines.push(cells);
        }
        lines
    }

    pub fn pick(&self, rows: Rows) -> Vec<&Row> {
        match rows {
            Rows::Brief => {
                let (rows, names): (Vec<_>, Vec<_>) =
                    self.posterior().map(|row| (row, &*row.name)).unzip();
                brief(&names).into_iter().map(|index| rows[index]).collect()
            }
            Rows::All => self.posterior().collect(),
            Rows::Of(selected) => {
                let wanted = |row: &&Row| selected.iter().any(|one| selects(one, &row.name));
                self.rows.iter().filter(wanted).collect()
            }
        }
    }
}

/// The indices of the columns for a brief table. Where some must go, `log_lik` and replicates keep
/// one row each, unless the fit has nothing else.
pub fn brief(names: &[&str]) -> Vec<usize> {
    if names.len() <= MOST_ROWS || names.iter().all(|name| *name == "lp__" || is_pointwise(name)) {
        return leading(names, MOST_ROWS);
    }
    let is_first = |at: usize| at == 0 || variable(names[at - 1]) != variable(names[at]);
    let (indices, kept): (Vec<usize>, Vec<&str>) = names
        .iter()
        .copied()
        .enumerate()
        .filter(|&(at, name)| is_first(at) || !is_pointwise(name))
        .unzip();
    leading(&kept, MOST_ROWS).into_iter().map(|at| indices[at]).collect()
}

/// As many leading elements of each variable as fit in `most`, the same number for all.
pub(super) fn leading(names: &[&str], most: usize) -> Vec<usize> {
    let all: Vec<usize> = (0..names.len()).collect();
    let variables: Vec<_> =
        all.chunk_by(|&left, &right| variable(names[left]) == variable(names[right])).collect();
    let rows = |each: usize| variables.iter().flat_map(move |rows| rows.iter().take(each));
    let each = (1..=most).rfind(|&each| rows(each).nth(most).is_none()).unwrap_or(1);
    rows(each).take(most).copied().collect()
}

/// An estimate, to the decimal place of its standard deviation's second digit, and at least two.
pub(super) fn estimate(value: f64, sd: f64) -> String {
    let scale = if sd > 0.0 && sd.is_finite() { sd } else { value.abs() };
    if !value.is_finite() || scale == 0.0 {
        return value.to_string();
    }
    let decimals = (1.0 - scale.log10().floor()).max(2.0) as usize;
    if decimals > 7 || value.abs() >= 1e9 {
        format!("{value:.3e}")
    } else {
        format!("{value:.decimals$}")
    }
}

/// A dash stands for what is undefined.
pub fn diagnostic(value: f64, decimals: usize) -> String {
    if value.is_nan() { "-".into() } else { format!("{value:.decimals$}") }
}

/// As in `1 chain` and `2 chains`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// The first column flush left, and the others flush right.
pub fn align(lines: &[Vec<String>]) -> String {
    let width = |index: usize| lines.iter().map(|line| line[index].len()).max().unwrap_or_default();
    let widths: Vec<usize> = (0..lines[0].len()).map(width).collect();
    let mut text = String::new();
    for line in lines {
        let _ = write!(text, "{:<1$}", line[0], widths[0]);
        for (cell, width) in line.iter().zip(&widths).skip(1) {
            let _ = write!(text, "  {cell:>width$}");
        }
        text.push('\n');
    }
    text
}
