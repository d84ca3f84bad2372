//! Column names and draws in; a short table and plain warnings out.

use std::fmt::Write;

use super::{Summary, summarise};

/// The table has at most this many rows, unless variables are asked for by name.
const MOST_ROWS: usize = 30;

const LARGEST_R_HAT: f64 = 1.01;

/// Below this effective size per chain, R-hat and the effective size itself are unreliable.
const LEAST_ESS_PER_CHAIN: usize = 100;

/// The summaries of a fit.
pub struct Report {
    /// `lp__` and the model's columns, under bracketed names.
    rows: Vec<(String, Summary)>,
    chains: usize,
    draws: usize,
    divergences: usize,
    depths: Vec<f64>,
}

impl Report {
    /// Each chain holds rows with the value of each of `names` at its entry of `places`, so that
    /// equal columns are held and summarised once. The names are as in a Stan CSV file.
    pub fn new(names: &[&str], places: &[usize], chains: &[&[f64]], threads: usize) -> Self {
        let width = places.iter().max().map_or(1, |last| last + 1);
        let column = |wanted: &str| -> Vec<f64> {
            let index = names.iter().position(|&name| name == wanted).map(|name| places[name]);
            let rows = chains.iter().flat_map(|chain| chain.chunks_exact(width));
            rows.filter_map(|row| Some(row[index?])).collect()
        };
        let summaries = summarise(chains, width, &[0.05, 0.5, 0.95], threads);
        let rows = (names.iter().zip(places))
            .filter(|&(&name, _)| name == "lp__" || !name.ends_with("__"))
            .map(|(name, &place)| (bracketed(name), summaries[place].clone()));
        Self {
            rows: rows.collect(),
            chains: chains.len(),
            draws: chains.iter().map(|chain| chain.len() / width).sum(),
            divergences: column("divergent__").into_iter().filter(|&flag| flag > 0.0).count(),
            depths: column("treedepth__"),
        }
    }

    /// Whether a column, in its bracketed form, is `selection` or a part of it.
    pub fn selects(selection: &str, column: &str) -> bool {
        let rest = column.strip_prefix(selection);
        rest.is_some_and(|rest| rest.is_empty() || rest.starts_with(['[', '.']))
    }

    /// Every element of the `selected` variables. With none selected, the start of each variable.
    pub fn table(&self, selected: &[String]) -> String {
        let shown: Vec<&(String, Summary)> = if selected.is_empty() {
            self.first_rows()
        } else {
            let wanted = |column| selected.iter().any(|selection| Self::selects(selection, column));
            self.rows.iter().filter(|(name, _)| wanted(name)).collect()
        };
        let titles = ["", "mean", "sd", "5%", "50%", "95%", "ess_bulk", "ess_tail", "r_hat"];
        let mut lines = vec![titles.map(String::from).to_vec()];
        for (name, summary) in &shown {
            let estimates = [&[summary.mean, summary.sd], &summary.quantiles[..]].concat();
            let mut cells = vec![name.clone()];
            cells.extend(estimates.into_iter().map(|value| estimate(value, summary.sd)));
            cells.extend([summary.ess_bulk, summary.ess_tail].map(|size| diagnostic(size, 0)));
            cells.push(diagnostic(summary.r_hat, 3));
            lines.push(cells);
        }
        let mut table = align(&lines);
        if selected.is_empty() && shown.len() < self.rows.len() {
            let _ = writeln!(table, "({} of {} columns are shown)", shown.len(), self.rows.len());
        }
        table
    }

    /// As many leading elements of each variable as fit, the same number for all.
    fn first_rows(&self) -> Vec<&(String, Summary)> {
        let variables: Vec<_> =
            self.rows.chunk_by(|(left, _), (right, _)| variable(left) == variable(right)).collect();
        let rows = |each: usize| variables.iter().flat_map(move |rows| rows.iter().take(each));
        let each = (1..=MOST_ROWS).rfind(|&each| rows(each).count() <= MOST_ROWS).unwrap_or(1);
        rows(each).take(MOST_ROWS).collect()
    }

    /// Reasons to distrust the fit, one sentence or two each, taken from every column.
    pub fn warnings(&self, max_depth: u32) -> Vec<String> {
        let (mut warnings, draws) = (Vec::new(), self.draws);
        if self.divergences > 0 {
            warnings.push(format!(
                "{} of {draws} transitions diverged, so the draws may be biased. Raise the \
                 target acceptance rate, or reparameterise the model.",
                self.divergences
            ));
        }
        let capped = self.depths.iter().filter(|&&depth| depth >= f64::from(max_depth)).count();
        if capped > 0 {
            warnings.push(format!(
                "{capped} of {draws} transitions stopped at the maximum tree depth of \
                 {max_depth}. This slows mixing but causes no bias."
            ));
        }
        if let Some((columns, name, r_hat)) = self.worst(|summary| summary.r_hat, LARGEST_R_HAT) {
            warnings.push(format!(
                "R-hat is above {LARGEST_R_HAT} in {columns} (worst: {name}, {r_hat:.3}). \
                 The chains have not mixed: run them for longer, or look for several modes."
            ));
        }
        let least = (LEAST_ESS_PER_CHAIN * self.chains) as f64;
        let shortage = |summary: &Summary| -summary.ess_bulk.min(summary.ess_tail);
        if let Some((columns, name, shortage)) = self.worst(shortage, -least) {
            warnings.push(format!(
                "the effective sample size is below {least} in {columns} (worst: {name}, {:.0}). \
                 Means and intervals are imprecise: take more draws.",
                -shortage
            ));
        }
        let broken = |summary: &Summary| f64::from(draws > 0 && !summary.mean.is_finite());
        if let Some((columns, name, _)) = self.worst(broken, 0.0) {
            warnings.push(format!("some draws are NaN or infinite in {columns} (first: {name})."));
        }
        warnings
    }

    /// How many columns have a `measure` above `limit`, and the first with the greatest.
    fn worst(&self, measure: impl Fn(&Summary) -> f64, limit: f64) -> Option<(String, &str, f64)> {
        let measured = self.rows.iter().map(|(name, summary)| (name, measure(summary)));
        let over: Vec<_> = measured.filter(|&(_, value)| value > limit).collect();
        let &(name, value) = over.iter().rev().max_by(|left, right| left.1.total_cmp(&right.1))?;
        Some((format!("{} of {} columns", over.len(), self.rows.len()), name, value))
    }
}

/// A Stan CSV name as a program would write it: `m.2.1` is `m[2,1]`, and `t:2.1` is `t.2[1]`.
pub fn bracketed(name: &str) -> String {
    let member = |member: &str| {
        let mut parts = member.split('.');
        let mut text = parts.next().unwrap_or_default().to_string();
        let (indices, suffixes): (Vec<_>, Vec<_>) =
            parts.partition(|part| part.starts_with(|first: char| first.is_ascii_digit()));
        if !indices.is_empty() {
            text += &format!("[{}]", indices.join(","));
        }
        suffixes.into_iter().fold(text, |text, suffix| text + "." + suffix)
    };
    name.split(':').map(member).collect::<Vec<_>>().join(".")
}

fn variable(column: &str) -> &str {
    column.split(['[', '.']).next().unwrap_or(column)
}

/// An estimate, to the decimal place of its standard deviation's second digit, and at least two.
fn estimate(value: f64, sd: f64) -> String {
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

fn diagnostic(value: f64, decimals: usize) -> String {
    if value.is_nan() { "-".into() } else { format!("{value:.decimals$}") }
}

/// The first column flush left, and the others flush right.
fn align(lines: &[Vec<String>]) -> String {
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

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};

    use super::*;

    /// Two chains of 1000 uniform draws of `lp__`, `a[1..100]` and `b`, after `change` to each row.
    fn report(change: impl Fn(usize, &mut [f64])) -> Report {
        let mut names = ["lp__", "treedepth__", "divergent__"].map(String::from).to_vec();
        names.extend((1..=100).map(|index| format!("a.{index}")).chain(["b".into()]));
        let mut rng = rand_xoshiro::Xoshiro256PlusPlus::seed_from_u64(1);
        let mut values: Vec<f64> = (0..2000 * names.len()).map(|_| rng.random()).collect();
        for (draw, row) in values.chunks_exact_mut(names.len()).enumerate() {
            (row[1], row[2]) = (3.0, 0.0);
            change(draw, row);
        }
        let chains: Vec<&[f64]> = values.chunks(1000 * names.len()).collect();
        Report::new(
            &names.iter().map(String::as_str).collect::<Vec<_>>(),
            &(0..names.len()).collect::<Vec<_>>(),
            &chains,
            1,
        )
    }

    fn first_words(table: &str) -> Vec<&str> {
        table.lines().skip(1).filter_map(|line| line.split(' ').next()).collect()
    }

    #[test]
    fn the_table_is_short_and_reaches_every_variable() {
        let report = report(|_, _| {});
        let table = report.table(&[]);
        assert_eq!(first_words(&table)[27..30], ["a[27]", "a[28]", "b"]);
        assert!(table.ends_with("(30 of 102 columns are shown)\n"));
        assert_eq!(first_words(&report.table(&["b".into(), "a[1]".into()])), ["a[1]", "b"]);
        assert_eq!(first_words(&report.table(&["a".into()])).len(), 100);
        assert_eq!(report.warnings(10), [""; 0]);
    }

    #[test]
    fn warnings_cover_the_columns_that_the_table_leaves_out() {
        let report = report(|draw, row| {
            row[3 + 76] += (draw / 1000) as f64;
            if draw % 500 == 0 {
                (row[1], row[2], row[3 + 89]) = (10.0, 1.0, f64::NAN);
            }
        });
        let expected = [
            "4 of 2000 transitions diverged",
            "4 of 2000 transitions stopped at the maximum tree depth of 10",
            "R-hat is above 1.01 in 1 of 102 columns (worst: a[77], ",
            "the effective sample size is below 200 in 1 of 102 columns (worst: a[77], ",
            "some draws are NaN or infinite in 1 of 102 columns (first: a[90])",
        ];
        let warnings = report.warnings(10);
        assert_eq!(warnings.len(), expected.len());
        for (warning, start) in warnings.iter().zip(expected) {
            assert!(warning.starts_with(start), "{warning}");
        }
    }

    #[test]
    fn names_and_numbers_read_as_people_write_them() {
        let names = ["x", "m.2.1", "w.3.real", "t.1:2.4"].map(bracketed);
        assert_eq!(names, ["x", "m[2,1]", "w[3].real", "t[1].2[4]"]);
        let cases = [(-1234.567, 20.0), (0.123_456, 0.004), (3e-9, 1e-9), (0.0, 0.0), (7.0, 0.0)];
        let shown = cases.map(|(value, sd)| estimate(value, sd));
        assert_eq!(shown, ["-1234.57", "0.1235", "3.000e-9", "0", "7.00"]);
    }
}
