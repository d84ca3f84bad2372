//! Plain messages and tables in, the same text in colour out. Only a terminal gets this.

use anstyle::{AnsiColor, Style};

use crate::analysis::{LARGEST_R_HAT, LEAST_E_BFMI, LEAST_ESS_PER_CHAIN};

const ERROR: Style = AnsiColor::Red.on_default().bold();
const WARNING: Style = AnsiColor::Yellow.on_default().bold();
const NOTE: Style = AnsiColor::Cyan.on_default().bold();
const MARGIN: Style = AnsiColor::Blue.on_default().bold();

const LABELS: [(&str, Style); 5] =
    [("error", ERROR), ("also", ERROR), ("warning", WARNING), ("note", NOTE), ("hint", NOTE)];

fn painted(text: &str, style: Style) -> String {
    format!("{style}{text}{style:#}")
}

/// Colours the labels of messages, and the margins and marks of their source excerpts.
pub fn messages(text: &str) -> String {
    let mut severity = NOTE;
    let paint = |line: &str| {
        if let Some((style, line)) = labelled(line) {
            severity = style;
            return line;
        }
        let rest = line.trim_start_matches(|letter: char| letter == ' ' || letter.is_ascii_digit());
        let start = line.len() - rest.len();
        let Some(rule) =
            ["-->", "|", "="].iter().find(|rule| start > 0 && rest.starts_with(**rule))
        else {
            return line.into();
        };
        let (margin, rest) = line.split_at(start + rule.len());
        // Beside a margin with no line number are the marks under the source.
        let marks = rest.trim_end();
        if margin.trim_start() == "|" && !marks.is_empty() {
            let style = if marks.contains('^') { severity } else { MARGIN };
            return painted(margin, MARGIN) + &painted(marks, style) + &rest[marks.len()..];
        }
        painted(margin, MARGIN) + rest
    };
    text.split_inclusive('\n').map(paint).collect()
}

/// The style of a line that starts with a label, and the line with its label in that style.
fn labelled(line: &str) -> Option<(Style, String)> {
    let (label, rest) = line.split_once(':')?;
    let &(_, style) = LABELS.iter().find(|(known, _)| *known == label)?;
    Some((style, painted(&format!("{label}:"), style) + rest))
}

/// Colours the cells of a result's tables that its warnings are about.
pub fn tables(text: &str) -> String {
    // A result opens with what it is made from, as in "4 chains of 1000 draws".
    let chains = text.split_once(" chain").and_then(|(count, _)| count.parse().ok()).unwrap_or(1);
    let mut titles = "";
    let paint = |line| {
        let width = |line: &str| line.chars().count();
        if width(line) != width(titles) || line.trim().is_empty() {
            titles = line;
            return labelled(line).map_or(line.into(), |(_, line)| line);
        }
        // Cells are flush right, and only the first of a row can have a blank in it.
        let (mut rest, mut tail) = (line, String::new());
        for title in titles.split_whitespace().rev() {
            let end = rest.trim_end().len();
            let Some(start) = rest[..end].rfind(' ').map(|blank| blank + 1) else { break };
            let cell = &rest[start..end];
            let is_marked = cell.parse().is_ok_and(|value| is_alarming(title, value, line, chains));
            let cell = if is_marked { painted(cell, ERROR) } else { cell.into() };
            (tail, rest) = (cell + &rest[end..] + &tail, &rest[..start]);
        }
        format!("{rest}{tail}")
    };
    text.split_inclusive('\n').map(paint).collect()
}

fn is_alarming(title: &str, value: f64, row: &str, chains: usize) -> bool {
    match title {
        "r_hat" => value > LARGEST_R_HAT,
        "ess_bulk" | "ess_tail" => value < (LEAST_ESS_PER_CHAIN * chains) as f64,
        "e_bfmi" => value < LEAST_E_BFMI,
        "divergences" | "at_max_depth" => value > 0.0,
        "count" => value > 0.0 && row.contains("bad)"),
        "mean" | "estimate" => !value.is_finite(),
        _ => false,
    }
}
