//! Summaries in; the table of them, and the plots of their intervals, out.

use super::axis::{Axis, Scale};
use super::html::Html;
use super::plot::{Frame, LETTER, Plot};
use super::{Report, choice};
use crate::analysis::names::variable;
use crate::analysis::table::estimate;
use crate::analysis::{LARGEST_R_HAT, Origin, Row};

/// Those of each summary: the ends of the 90% and 50% intervals, and the median.
pub const PROBABILITIES: [f64; 5] = [0.05, 0.25, 0.5, 0.75, 0.95];

const MOST_IN_A_PLOT: usize = 20;

/// Scalars share a plot while each interval takes at least this much of its width.
const LEAST_SHARE: f64 = 0.04;

pub fn table(report: &Report) -> Html {
    let (mut html, overview) = (Html::default(), &report.overview);
    let picked = report.choice.pick(overview, choice::TABLE, true);
    let rows: Vec<&Row> = picked.iter().map(|&index| &overview.rows[index]).collect();
    let mut lines = overview.cells(&rows);
    if report.origin == Origin::Optimum && overview.chains.len() == 1 {
        lines = vec![vec![String::new(), "estimate".into()]];
        let figures = |value: f64| estimate(value, 1e-4 * value.abs());
        let line = |row: &&Row| vec![row.name.clone(), figures(row.summary.mean)];
        lines.extend(rows.iter().map(line));
    }
    html.table(&lines, |line, column| match (lines[0][column].as_str(), &rows[line].summary) {
        ("r_hat", summary) => summary.r_hat > LARGEST_R_HAT,
        ("ess_bulk", summary) => summary.ess_bulk < overview.least_ess(),
        ("ess_tail", summary) => summary.ess_tail < overview.least_ess(),
        _ => false,
    });
    if overview.is_markov() {
        html.prose("p class=note", &format!(
            "`mcse` is how far another run's mean would be from this one. `ess_bulk` and `ess_tail` \
             are the independent draws that would locate the centre and the tails as well, and \
             should be at least {}. `r_hat` compares the chains, and should be at most \
             {LARGEST_R_HAT}. A dash marks what is undefined, as for a constant.",
            overview.least_ess()
        ));
    }
    report.note_omissions(&mut html, rows.len());
    html
}

pub fn intervals(report: &Report) -> Option<Html> {
    let (mut html, overview) = (Html::default(), &report.overview);
    let picked = report.choice.pick(overview, choice::INTERVALS, true);
    let is_drawn = |row: &&Row| {
        (row.name != "lp__" || !report.options.variables.is_empty())
            && row.summary.quantiles.iter().all(|value| value.is_finite())
    };
    let rows: Vec<&Row> =
        picked.iter().map(|&index| &overview.rows[index]).filter(is_drawn).collect();
    if rows.is_empty() {
        return None;
    }
    html.prose("p", "The median of each, with its central 50% (thick) and 90% (thin) intervals.");
    html.markup("<div class=columns>");
    for group in groups(&rows) {
        for part in group.chunks(group.len().div_ceil(group.len().div_ceil(MOST_IN_A_PLOT))) {
            let mut names: Vec<&str> = part.iter().map(|row| variable(&row.name)).collect();
            names.dedup();
            let caption = if names.len() > 3 { "scalars".into() } else { names.join(", ") };
            html.figure(&caption, plot(part, axis(&group)));
        }
    }
    html.markup("</div>\n");
    if picked.len() < report.choice.pick(overview, choice::TABLE, true).len() {
        report.note_omissions(&mut html, rows.len());
    }
    Some(html)
}

fn ends(row: &Row) -> [f64; 2] {
    [row.summary.quantiles[0], row.summary.quantiles[4]]
}

fn axis(rows: &[&Row]) -> Axis {
    Axis::around(rows.iter().flat_map(|row| ends(row)), Scale::Linear)
}

/// The rows that share an axis: the elements of a variable, or scalars of like size.
fn groups<'a>(rows: &[&'a Row]) -> Vec<Vec<&'a Row>> {
    let (mut scalars, mut containers): (Vec<Vec<&Row>>, Vec<_>) = (Vec::new(), Vec::new());
    for elements in rows.chunk_by(|left, right| variable(&left.name) == variable(&right.name)) {
        let row = elements[0];
        if row.name != variable(&row.name) {
            containers.push(elements.to_vec());
            continue;
        }
        let suits = |group: &&mut Vec<&Row>| {
            let joined = [&group[..], &[row]].concat();
            let axis = axis(&joined);
            let mut shares = joined.iter().map(|row| ends(row).map(|end| axis.share(end)));
            shares.all(|[low, high]| high == low || high - low >= LEAST_SHARE)
        };
        match scalars.iter_mut().find(suits) {
            Some(group) => group.push(row),
            None => scalars.push(vec![row]),
        }
    }
    [scalars, containers].concat()
}

fn plot(rows: &[&Row], x: Axis) -> Plot {
    let count = rows.len() as f64;
    let longest = rows.iter().map(|row| row.name.chars().count()).max().unwrap_or_default();
    let margin = (LETTER * longest as f64 + 10.0).clamp(70.0, 170.0);
    let frame = Frame { height: 32.0 + 18.0 * count, margin, ..Frame::PANEL };
    let mut plot = Plot::new(frame, x, Axis::new(-0.6, count - 0.4, Scale::Bare));
    plot.vertical("guide", 0.0);
    let placed = || rows.iter().rev().zip(0..).map(|(row, y)| (row, f64::from(y)));
    placed().for_each(|(row, y)| plot.label_left(y, &row.name));
    let between = |ends: [usize; 2]| {
        placed().map(move |(row, y)| ends.map(|end| (row.summary.quantiles[end], y)))
    };
    plot.strokes("outer", between([0, 4]));
    plot.strokes("inner", between([1, 3]));
    plot.dots("median", placed().map(|(row, y)| (row.summary.quantiles[2], y)));
    plot
}
