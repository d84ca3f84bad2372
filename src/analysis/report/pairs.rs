//! The draws of a few columns in; a scatter plot of each two, with the divergences marked, out.

use super::Report;
use super::axis::{Axis, Scale};
use super::choice::Column;
use super::distribution::spread;
use super::html::Html;
use super::plot::{Frame, Plot};
use crate::analysis::counted;

const MOST_COLUMNS: usize = 5;
const MOST_POINTS: usize = 1000;
const MOST_DIVERGENCES: usize = 300;

/// Dots of one path do not darken where they overlap, so the points are shared among several.
const LAYERS: usize = 5;

/// Lower than for a density, since a funnel's neck shows only on a log scale.
const SKEW: f64 = 3.0;

pub fn section(report: &Report) -> Option<Html> {
    let (mut html, is_chosen) = (Html::default(), !report.options.variables.is_empty());
    let varying = report.columns.iter().filter(|column| column.sorted.varies());
    let mut columns: Vec<(&Column, Vec<f64>)> = varying.map(|one| (one, one.ranks())).collect();
    let (draws, candidates) = (columns.first()?.0.values.len(), columns.len());
    let (divergent, sound): (Vec<usize>, Vec<usize>) =
        (0..draws).partition(|&draw| report.divergent.get(draw) == Some(&true));

    // Counts and the log density are kept only to make up the number.
    let interest = |(column, ranks): &(&Column, Vec<f64>)| match &*column.name {
        "lp__" if !is_chosen => -1.0,
        _ if column.sorted.is_whole() && !is_chosen => -2.0,
        _ => divergent.iter().map(|&draw| ranks[draw] - 0.5).sum::<f64>().abs(),
    };
    if !is_chosen {
        columns = without_transforms(columns);
    }
    columns.sort_by(|left, right| interest(right).total_cmp(&interest(left)));
    columns.truncate(MOST_COLUMNS);
    if columns.len() < 2 {
        return None;
    }

    let mut text = String::from(
        "A narrow ridge means that the data tell little about two quantities separately. A funnel \
         or a sharp bend is hard to sample.",
    );
    if columns.len() < candidates {
        let which = match divergent.is_empty() {
            true => "",
            false => ": those in which the divergences lie furthest to one side",
        };
        text += &format!(" This pairs {} of the {candidates} columns above{which}.", columns.len());
    }
    html.prose("p", &text);
    let label = |shown: usize, all: usize, noun| match shown < all {
        true => format!("{shown} of {}", counted(all, noun)),
        false => counted(all, noun),
    };
    let divergences = label(MOST_DIVERGENCES, divergent.len(), "divergence");
    let marked = (!divergent.is_empty()).then_some(("divergent", &*divergences));
    html.legend([("draws", &*label(MOST_POINTS, sound.len(), "draw"))].into_iter().chain(marked));

    html.markup("<div class=pairs>");
    for (index, (across, x_ranks)) in columns.iter().enumerate() {
        for (up, y_ranks) in &columns[index + 1..] {
            // Ranks are uniform, with a variance of 1/12.
            let products = x_ranks.iter().zip(y_ranks).map(|(x, y)| (x - 0.5) * (y - 0.5));
            let correlation = 12.0 * products.sum::<f64>() / draws as f64;
            // Adding zero takes the sign off a zero.
            let rounded = (100.0 * correlation).round() / 100.0 + 0.0;
            let caption = format!("rank correlation {rounded:.2}").replace('-', "\u{2212}");
            html.figure(&caption, scatter(across, up, &sound, &divergent));
        }
    }
    html.markup("</div>\n");
    Some(html)
}

/// Leaves out each column whose draws are in the order of an earlier one's, as an `exp` of it is.
fn without_transforms(columns: Vec<(&Column, Vec<f64>)>) -> Vec<(&Column, Vec<f64>)> {
    let mut kept: Vec<(&Column, Vec<f64>)> = Vec::new();
    for (column, ranks) in columns {
        if kept.iter().all(|(_, earlier)| *earlier != ranks) {
            kept.push((column, ranks));
        }
    }
    kept
}

fn scatter(across: &Column, up: &Column, sound: &[usize], divergent: &[usize]) -> Plot {
    let [(x, x_title), (y, y_title)] =
        [across, up].map(|Column { name, sorted, values, .. }| {
            let scale = sorted.scale(SKEW);
            let title =
                if scale == Scale::Log { format!("{name} (log scale)") } else { name.clone() };
            let marked = divergent.iter().map(|&draw| values[draw]);
            (Axis::around(sorted.span(scale).into_iter().chain(marked), scale), title)
        });
    let frame =
        Frame { width: 215.0, height: 200.0, x_title: &x_title, y_title: &y_title, margin: 46.0 };
    let mut plot = Plot::new(frame, x, y);
    let points = |draws: &[usize], most| -> Vec<_> {
        let point = |at: usize| (across.values[draws[at]], up.values[draws[at]]);
        let is_within =
            |axis: &Axis, value: f64| axis.share(value) > 0.0 && axis.share(value) < 1.0;
        let all = spread(draws.len(), most).map(point);
        all.filter(|point| is_within(&x, point.0) && is_within(&y, point.1)).collect()
    };
    let cloud = points(sound, MOST_POINTS);
    for layer in 0..LAYERS {
        plot.dots("draws", cloud.iter().copied().skip(layer).step_by(LAYERS));
    }
    plot.dots("divergent", points(divergent, MOST_DIVERGENCES));
    plot
}
