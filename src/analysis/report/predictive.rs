//! Observed data and their replicates in, the section that sets them side by side out.

use super::Report;
use super::axis::{Axis, Scale};
use super::diagnostics::sentence;
use super::distribution::{Bins, Sorted, density, spread};
use super::html::Html;
use super::plot::{Frame, Plot};
use super::replicates::Replicates;
use crate::analysis::convergence::mean_and_variance;
use crate::analysis::counted;

const MOST_CURVES: usize = 40;
const MOST_OBSERVATIONS: usize = 100;

/// Binary data are put in this many groups of like predictions, if each can have ten.
const MOST_GROUPS: usize = 10;

/// A statistic is remarked on if no more than this share of the replicates reach the data's.
const RARE: f64 = 0.005;

const LARGE: Frame = Frame { height: 240.0, ..Frame::PANEL };

const RECIPE: &str = "generated quantities {\n  array[N] real y_rep = normal_rng(mu, sigma);\n}";

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Binary,
    Whole,
    Real,
}

type Statistic = (&'static str, fn(&[f64]) -> f64);

const MEAN: Statistic = ("mean", |values| mean_and_variance(values).0);
const SD: Statistic = ("standard deviation", |values| mean_and_variance(values).1.sqrt());
const LEAST: Statistic = ("minimum", |values| values.iter().copied().fold(f64::NAN, f64::min));
const MOST: Statistic = ("maximum", |values| values.iter().copied().fold(f64::NAN, f64::max));
const ZEROS: Statistic =
    ("number of zeros", |values| values.iter().filter(|&&x| x == 0.0).count() as f64);
const ONES: Statistic = ("number of ones", |values| values.iter().sum());

pub fn section(report: &Report) -> Html {
    let mut html = Html::default();
    if let Some(caveat) =
        report.options.data_caveat.as_ref().filter(|_| !report.replicates.is_empty())
    {
        html.element("p class='box warn'", &format!("{}.", sentence(caveat)));
    }
    report.replicates.iter().for_each(|pair| check(&mut html, pair));
    for fault in &report.unpaired {
        html.prose("p class=note", &format!("{}.", sentence(fault)));
    }
    if report.replicates.is_empty() {
        html.prose(
            "p",
            "This check sets the data beside replicates that the fitted model simulates. \
            To get it, draw a replicate of each observed variable from its likelihood, under its \
            name followed by `_rep`:",
        );
        html.element("pre", RECIPE);
        html.prose(
            "p",
            "`stannic generate` adds them to a fit without sampling again. For other \
            names, give `--observed` and `--replicates`; if the data have moved, give `--data`.",
        );
    }
    html
}

fn check(html: &mut Html, pair: &Replicates) {
    let Replicates { name, observed_name, observed, .. } = pair;
    let is_finite = |draw: &&Vec<f64>| draw.iter().all(|value| value.is_finite());
    let draws: Vec<&[f64]> = pair.draws.iter().filter(is_finite).map(Vec::as_slice).collect();
    html.prose("h3", &format!("`{observed_name}` against `{name}`"));
    if draws.len() < pair.draws.len() {
        let (broken, all) = (pair.draws.len() - draws.len(), pair.draws.len());
        let text =
            format!("{broken} of {all} replicates have NaN or infinite values, and are left out.");
        html.prose("p class='box warn'", &text);
    }
    if draws.is_empty() {
        return;
    }
    if pair.is_guess {
        html.prose(
            "p class=note",
            &format!(
                "They are paired by name and shape. If `{name}` predicts for other inputs than the \
             data's, this is no check of the model."
            ),
        );
    }
    let all = || draws.iter().copied().flatten().chain(observed);
    let kind = if all().all(|&value| value == 0.0 || value == 1.0) {
        Kind::Binary
    } else if all().all(|value| value.fract() == 0.0 && value.abs() < 1e15) {
        Kind::Whole
    } else {
        Kind::Real
    };
    let statistics: &[Statistic] = match kind {
        _ if observed.len() == 1 => &[("value", |values| values[0])],
        Kind::Binary => &[ONES],
        Kind::Whole if all().any(|&value| value == 0.0) => &[MEAN, SD, ZEROS, MOST],
        Kind::Whole | Kind::Real => &[MEAN, SD, LEAST, MOST],
    };
    let mut plots = Html::default();
    if observed.len() > 1 {
        match kind {
            Kind::Real => densities(&mut plots, pair, &draws),
            Kind::Whole => frequencies(&mut plots, pair, &draws),
            Kind::Binary => {}
        }
        against_predictions(&mut plots, pair, &draws, kind);
    }
    let misses: Vec<String> = statistics
        .iter()
        .filter_map(|statistic| histogram(&mut plots, statistic, observed, &draws))
        .collect();
    html.prose(
        "p",
        &format!(
            "The {} beside {} from the fitted model. If it suits them, the data look like one more \
         replicate.",
            counted(observed.len(), "observation"),
            counted(draws.len(), "replicate")
        ),
    );
    if !misses.is_empty() {
        html.prose(
            "p class='box warn'",
            &format!(
                "In over 99% of replicates, {}. If that matters to your question, try another \
             likelihood: one with skew, heavier tails, more dispersion or extra zeros.",
                misses.join(", and ")
            ),
        );
    }
    html.legend([("observed", "observed"), ("replicated", "replicated")]);
    html.markup("<div class=plots>").append(plots).markup("</div>\n");
}

/// A range for both the data and a sample of the replicates.
fn span(observed: &Sorted, draws: &[&[f64]], scale: Scale) -> [f64; 2] {
    let size = draws[0].len();
    let pooled = spread(draws.len() * size, 20_011).map(|at| draws[at / size][at % size]);
    let pooled = Sorted::new(pooled);
    let scale = if pooled.quantile(0.0) > 0.0 { scale } else { Scale::Linear };
    let ([a, b], [c, d]) = (observed.span(scale), pooled.span(scale));
    [a.min(c), b.max(d)]
}

fn densities(html: &mut Html, pair: &Replicates, draws: &[&[f64]]) {
    let observed = Sorted::new(pair.observed.iter().copied());
    let is_positive = draws.iter().copied().flatten().all(|&value| value > 0.0);
    let is_log = is_positive && observed.scale(10.0) == Scale::Log;
    let scale = if is_log { Scale::Log } else { Scale::Linear };
    let span = span(&observed, draws, scale);
    let x = Axis::new(span[0], span[1], scale);
    let bandwidth = observed.bandwidth(&x, observed.count());
    let curve = |values: &[f64]| density(values, span, scale, bandwidth);
    let own = curve(&pair.observed);
    let curves: Vec<_> = spread(draws.len(), MOST_CURVES).map(|at| curve(draws[at])).collect();
    let y = Axis::up_to(curves.iter().flatten().chain(&own).map(|point| point.1), Scale::Bare);
    let mut plot = Plot::new(Frame { x_title: &pair.observed_name, ..LARGE }, x, y);
    let caption = format!(
        "density, with {}{}",
        counted(curves.len(), "replicate"),
        if is_log { ", on a log scale" } else { "" }
    );
    curves.into_iter().for_each(|curve| plot.line("faint replicated", curve));
    plot.line("bold observed", own);
    html.figure(&caption, plot);
}

/// The ends of the central 90%.
fn interval(values: impl Iterator<Item = f64>) -> [f64; 2] {
    let sorted = Sorted::new(values);
    [0.05, 0.95].map(|probability| sorted.quantile(probability))
}

/// Draws an interval of the replicates, and a dot for the data, at each place.
fn ranges(plot: &mut Plot, marks: &[(f64, [f64; 2], f64)]) {
    let class = if marks.len() > 40 { "range replicated" } else { "wide range replicated" };
    plot.strokes(class, marks.iter().map(|&(x, ends, _)| ends.map(|end| (x, end))));
    plot.dots("dots observed", marks.iter().map(|&(x, _, observed)| (x, observed)));
}

fn frequencies(html: &mut Html, pair: &Replicates, draws: &[&[f64]]) {
    let span = span(&Sorted::new(pair.observed.iter().copied()), draws, Scale::Linear);
    let bins = Bins::new(span, true, 35);
    let counts: Vec<Vec<f64>> = draws.iter().map(|draw| bins.counts(draw)).collect();
    let observed = bins.counts(&pair.observed);
    let mark =
        |(at, x): (usize, f64)| (x, interval(counts.iter().map(|all| all[at])), observed[at]);
    let marks: Vec<_> = bins.centres().enumerate().map(mark).collect();
    let heights = marks.iter().flat_map(|&(_, [_, high], observed)| [0.0, high, observed]);
    let [low, high] = bins.ends();
    let grouping =
        if bins.width > 1.0 { format!(", in bins of {}", bins.width) } else { String::new() };
    let is_cut =
        draws.iter().copied().flatten().chain(&pair.observed).any(|&x| x < low || x > high);
    let ending = if is_cut { " (open ends)" } else { "" };
    let x_title = format!("{}{grouping}{ending}", pair.observed_name);
    let frame = Frame { x_title: &x_title, y_title: "observations", ..LARGE };
    let mut plot =
        Plot::new(frame, Axis::new(low, high, Scale::Whole), Axis::around(heights, Scale::Whole));
    ranges(&mut plot, &marks);
    html.figure("frequencies, with 90% intervals", plot);
}

/// Observations, or for binary data the means of groups of them, in the order of their predictions.
fn against_predictions(html: &mut Html, pair: &Replicates, draws: &[&[f64]], kind: Kind) {
    let size = pair.observed.len();
    // Groups that were formed on the replicates that they are judged by would look too steep.
    let (sorting, judged) = match kind {
        Kind::Binary if draws.len() > 1 => draws.split_at(draws.len() / 2),
        _ => (draws, draws),
    };
    let mut sums = vec![0.0; size];
    for draw in sorting {
        sums.iter_mut().zip(*draw).for_each(|(sum, value)| *sum += value);
    }
    let mut order: Vec<usize> = (0..size).collect();
    order.sort_by(|&left, &right| sums[left].total_cmp(&sums[right]));
    let count = (size / 10).clamp(1, MOST_GROUPS);
    let groups: Vec<&[usize]> = match kind {
        Kind::Binary => {
            (0..count).map(|at| &order[at * size / count..(at + 1) * size / count]).collect()
        }
        _ => spread(size, MOST_OBSERVATIONS).map(|at| &order[at..=at]).collect(),
    };
    let mark = |(group, place): (&&[usize], u32)| {
        let mean =
            |values: &[f64]| group.iter().map(|&at| values[at]).sum::<f64>() / group.len() as f64;
        let means: Vec<f64> = judged.iter().map(|draw| mean(draw)).collect();
        let x = if kind == Kind::Binary { MEAN.1(&means) } else { f64::from(place) };
        (x, interval(means.into_iter()), mean(&pair.observed))
    };
    let marks: Vec<_> = groups.iter().zip(1..).map(mark).collect();
    let heights = marks.iter().flat_map(|&(_, [low, high], observed)| [low, high, observed]);
    let y = Axis::around(heights, if kind == Kind::Whole { Scale::Whole } else { Scale::Linear });
    let (x, x_title, y_title, caption) = if kind == Kind::Binary {
        let caption = format!("calibration in {}, with 90% intervals", counted(count, "group"));
        (y, "predicted probability", "share of ones", caption)
    } else {
        let inside = marks.iter().filter(|(_, [low, high], y)| (low..=high).contains(&y)).count();
        let part = if marks.len() < size { " shown" } else { " observations" };
        let caption = format!("90% intervals hold {inside} of {}{part}", marks.len());
        let x = Axis::new(0.0, marks.len() as f64 + 1.0, Scale::Bare);
        (x, "observations, in order of prediction", &*pair.observed_name, caption)
    };
    let mut plot = Plot::new(Frame { x_title, y_title, ..LARGE }, x, y);
    if kind == Kind::Binary {
        plot.line("guide", y.ends().map(|end| (end, end)));
    }
    ranges(&mut plot, &marks);
    html.figure(&caption, plot);
}

/// Plots a statistic of each replicate, and of the data. Says so if few replicates reach that.
fn histogram(
    html: &mut Html,
    (name, of): &Statistic,
    data: &[f64],
    draws: &[&[f64]],
) -> Option<String> {
    let (observed, values): (f64, Vec<f64>) =
        (of(data), draws.iter().map(|draw| of(draw)).collect());
    let sorted = Sorted::new(values.iter().copied());
    let span = sorted.span(Scale::Linear);
    let bins = Bins::new(span, sorted.is_whole(), values.len().isqrt().clamp(5, 30));
    let counts = bins.counts(&values);
    let scale = if sorted.is_whole() { Scale::Whole } else { Scale::Linear };
    let x = Axis::around(bins.ends().into_iter().chain([observed]), scale);
    let mut plot = Plot::new(
        Frame { x_title: name, ..LARGE },
        x,
        Axis::up_to(counts.iter().copied(), Scale::Bare),
    );
    plot.bars("bars replicated", 0.0, bins.width, bins.centres().zip(counts));
    plot.vertical("bold observed", observed);
    let share = |is: fn(&f64, &f64) -> bool| {
        values.iter().filter(|value| is(value, &observed)).count() as f64 / values.len() as f64
    };
    let (below, above) = (share(f64::lt), share(f64::gt));
    let [lower, higher] = [below, above].map(|share| 100.0 * share);
    html.figure(&format!("{lower:.0}% of replicates are lower, {higher:.0}% higher"), plot);
    let side = if below > above { "lower" } else { "higher" };
    let is_miss = below.max(above) >= 1.0 - RARE && values.len() as f64 >= 1.0 / RARE;
    is_miss.then(|| format!("the {name} is {side} than the data's"))
}
