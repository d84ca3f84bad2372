//! The draws of a few columns in; the trace, density and ranks of each, chain by chain, out.

use super::Report;
use super::axis::{Axis, Scale};
use super::choice::Column;
use super::distribution::{Bins, Sorted, density, spread};
use super::html::Html;
use super::plot::{CHAIN_CLASSES, Frame, Plot, Point};
use crate::analysis::{counted, diagnostic};

/// The chains of one trace share this many points.
const MOST_POINTS: usize = 3200;

const MOST_DIVERGENCES: usize = 300;

const RANK_BINS: usize = 20;

/// A column is drawn on a log scale past this ratio of its 99% quantile to its median.
const SKEW: f64 = 20.0;

/// The chains that are drawn, each with its colour, and their length.
struct Chains {
    shown: Vec<(usize, &'static str)>,
    length: usize,
}

impl Chains {
    fn of<'a>(&self, values: &'a [f64]) -> impl Iterator<Item = (&'a [f64], &'static str)> {
        let own = move |chain: usize| &values[chain * self.length..][..self.length];
        self.shown.iter().map(move |&(chain, class)| (own(chain), class))
    }
}

pub fn section(report: &Report) -> Option<Html> {
    let (mut html, overview) = (Html::default(), &report.overview);
    if report.columns.is_empty() {
        return None;
    }
    // The log density says least, and so goes last.
    let mut columns: Vec<&Column> = report.columns.iter().collect();
    columns.sort_by_key(|column| column.name == "lp__");
    if overview.is_markov() {
        with_chains(&mut html, report, &columns);
    } else {
        html.markup("<div class=plots>");
        for column in columns.iter().filter(|column| column.sorted.varies()) {
            let (remark, plot) = marginal(column, &Chains { shown: Vec::new(), length: 0 });
            html.figure(&format!("{}{remark}", column.name), plot);
        }
        html.markup("</div>\n");
    }
    report.note_omissions(&mut html, columns.len());
    Some(html)
}

fn with_chains(html: &mut Html, report: &Report, columns: &[&Column]) {
    let overview = &report.overview;
    let (count, length) = (overview.chains.len(), overview.draws_per_chain());
    let ranks: Vec<Vec<f64>> = columns.iter().map(|column| column.ranks()).collect();
    let shown = least_typical(&ranks, count, length).into_iter().zip(CHAIN_CLASSES).collect();
    let chains = Chains { shown, length };
    html.prose(
        "p",
        match count {
            1 => "The trace should be a level band of noise, with no drift and no flat stretch.",
            _ => {
                "Chains that have mixed have traces that overlap as a level band of noise, and \
              densities that match. Their draws are ranked together, and each chain's histogram of \
              ranks should be flat, along the dashed line."
            }
        },
    );
    if chains.shown.len() < count {
        html.prose(
            "p class=note",
            &format!(
                "Of the {count} chains, the {} that are least like the rest are drawn. The shaded \
             densities and the ranks are from all.",
                chains.shown.len()
            ),
        );
    }
    let names: Vec<String> =
        chains.shown.iter().map(|(at, _)| format!("chain {}", at + 1)).collect();
    let divergence = report.divergent.contains(&true).then_some(("divergent", "divergence"));
    let warmup = (!columns[0].warmup.is_empty()).then_some(("warmup", "warmup"));
    let colours = CHAIN_CLASSES.into_iter().zip(names.iter().map(String::as_str));
    html.legend(colours.chain(divergence).chain(warmup));
    for (column, ranks) in columns.iter().zip(&ranks) {
        heading(html, report, column);
        if !column.sorted.varies() {
            continue;
        }
        html.markup("<div class=plots>");
        let is_log = column.sorted.scale(SKEW) == Scale::Log;
        let caption = if is_log { "trace, on a log scale" } else { "trace" };
        html.figure(caption, trace(column, &chains, &report.divergent));
        let (remark, plot) = marginal(column, &chains);
        let what = if column.sorted.is_whole() { "histogram" } else { "density" };
        html.figure(&format!("{what}{remark}"), plot);
        if count > 1 {
            html.figure("ranks", rank_histograms(ranks, &chains));
        }
        html.markup("</div>\n");
    }
}

fn heading(html: &mut Html, report: &Report, Column { row, name, values, sorted, .. }: &Column) {
    let summary = &report.overview.rows[*row].summary;
    let mut facts = Vec::new();
    if !summary.r_hat.is_nan() {
        let [bulk, tail] = [summary.ess_bulk, summary.ess_tail].map(|size| diagnostic(size, 0));
        facts.push(format!("R-hat {:.3}, bulk ESS {bulk}, tail ESS {tail}", summary.r_hat));
    }
    if sorted.count() < values.len() {
        facts
            .push(format!("NaN or infinite in {}", counted(values.len() - sorted.count(), "draw")));
    }
    if sorted.count() > 0 && !sorted.varies() {
        facts.push(format!("constant at {}", sorted.quantile(0.5)));
    }
    let is_poor = report.overview.mixes_poorly(summary) || sorted.count() < values.len();
    html.markup("<h3>").element("code", name).markup(" ");
    html.element(if is_poor { "small class=flag" } else { "small" }, &facts.join("; "))
        .markup("</h3>");
}

/// As many chains as there are colours: those whose ranks are furthest from even in any column.
fn least_typical(ranks: &[Vec<f64>], count: usize, length: usize) -> Vec<usize> {
    let unevenness = |chain: usize| {
        let of_column = |ranks: &Vec<f64>| {
            let counts = rank_bins().counts(&ranks[chain * length..][..length]);
            counts.iter().map(|count| count * count).sum::<f64>()
        };
        ranks.iter().map(of_column).fold(0.0, f64::max)
    };
    let mut chains: Vec<(usize, f64)> = (0..count).map(|at| (at, unevenness(at))).collect();
    chains.sort_by(|left, right| right.1.total_cmp(&left.1));
    let mut shown: Vec<usize> = chains.iter().take(CHAIN_CLASSES.len()).map(|one| one.0).collect();
    shown.sort_unstable();
    shown
}

/// Warmup, if it was saved, lies to the left of zero. Its first wild values are cut off.
fn trace(column: &Column, chains: &Chains, divergent: &[bool]) -> Plot {
    let Column { values, warmup, sorted, .. } = column;
    let lead = warmup.len() / (values.len() / chains.length);
    let scale = sorted.scale(SKEW);
    let early = Sorted::new(warmup.iter().copied().filter(|&x| scale != Scale::Log || x > 0.0));
    let y = Axis::around(values.iter().copied().chain(early.span(scale)), scale);
    let (start, end) = (-(lead as f64), chains.length as f64);
    let frame = Frame { margin: 40.0, ..Frame::PANEL };
    let mut plot = Plot::new(frame, Axis::new(start, end, Scale::Whole), y);
    let [low, high] = y.ends();
    if lead > 0 {
        plot.line("warmup", [(start, low), (start, high), (0.0, high), (0.0, low)]);
    }
    let most = (MOST_POINTS / chains.shown.len()).min(1000);
    for ((own, class), (chain, _)) in chains.of(values).zip(&chains.shown) {
        let whole = [&warmup[chain * lead..][..lead], own].concat();
        let points = outline(&whole, most).into_iter().map(|(x, y)| (start + x, y));
        plot.line(&format!("trace {class}"), points);
    }
    let marked: Vec<usize> = (0..divergent.len()).filter(|&draw| divergent[draw]).collect();
    let mark = |at: usize| ((marked[at] % chains.length + 1) as f64, low);
    plot.dots("rug divergent", spread(marked.len(), MOST_DIVERGENCES).map(mark));
    plot
}

/// At most `most` points of a chain: the least and greatest of each stretch, so no spike is lost.
fn outline(values: &[f64], most: usize) -> Vec<Point> {
    let points = values.iter().zip(1..).map(|(&value, draw)| (f64::from(draw), value));
    let points: Vec<Point> = points.filter(|(_, value)| value.is_finite()).collect();
    let extremes = |stretch: &[Point]| {
        let by_value = |left: &&Point, right: &&Point| left.1.total_cmp(&right.1);
        let ends = [stretch.iter().min_by(by_value), stretch.iter().max_by(by_value)];
        let mut ends: Vec<Point> = ends.into_iter().flatten().copied().collect();
        ends.sort_by(|left, right| left.0.total_cmp(&right.0));
        ends.dedup();
        ends
    };
    points.chunks((2 * points.len()).div_ceil(most).max(1)).flat_map(extremes).collect()
}

/// The distribution of all draws, shaded, and that of each chain. The text is for its caption.
fn marginal(Column { values, sorted, .. }: &Column, chains: &Chains) -> (String, Plot) {
    let scale = sorted.scale(SKEW);
    let span = sorted.span(scale);
    let mut remark = String::from(if scale == Scale::Log { ", on a log scale" } else { "" });
    if sorted.outside(span) > 0 {
        remark += &format!(" ({} further out)", counted(sorted.outside(span), "draw"));
    }
    let bins = (scale == Scale::Whole).then(|| Bins::new(span, true, 40));
    let [low, high] = bins.as_ref().map_or(span, Bins::ends);
    let x = Axis::new(low, high, scale);
    let bandwidth =
        sorted.bandwidth(&x, if chains.length > 0 { chains.length } else { values.len() });
    let curve = |values: &[f64]| match &bins {
        Some(bins) => {
            let shares = bins.counts(values).into_iter().map(|count| count / values.len() as f64);
            bins.centres().zip(shares).collect()
        }
        None => density(values, span, scale, bandwidth),
    };
    let all = curve(values);
    let each: Vec<_> = chains.of(values).map(|(values, class)| (curve(values), class)).collect();
    let heights = each.iter().flat_map(|(curve, _)| curve).chain(&all).map(|point| point.1);
    let mut plot = Plot::new(Frame::PANEL, x, Axis::up_to(heights, Scale::Bare));
    match &bins {
        Some(bins) => plot.bars("shade", 0.0, bins.width, all.into_iter()),
        None => {
            plot.line("shade", [(low, 0.0)].into_iter().chain(all.clone()).chain([(high, 0.0)]));
            plot.line("curve", all.into_iter().filter(|_| each.is_empty()));
        }
    }
    for (curve, class) in each {
        let classes = format!("curve {class}");
        match &bins {
            Some(Bins { width, .. }) => {
                let top = |(x, y): Point| [(x - 0.45 * width, y), (x + 0.45 * width, y)];
                plot.strokes(&classes, curve.into_iter().map(top));
            }
            None => plot.line(&classes, curve),
        }
    }
    (remark, plot)
}

fn rank_bins() -> Bins {
    Bins::new([0.0, 1.0], false, RANK_BINS)
}

/// A histogram for each chain, one above another.
fn rank_histograms(ranks: &[f64], chains: &Chains) -> Plot {
    let (bins, even) = (rank_bins(), chains.length as f64 / RANK_BINS as f64);
    let each: Vec<_> = chains.of(ranks).map(|(ranks, class)| (bins.counts(ranks), class)).collect();
    let pitch = 1.1 * each.iter().flat_map(|(counts, _)| counts).fold(1.4 * even, |a, &b| a.max(b));
    let y = Axis::new(0.0, pitch * each.len() as f64, Scale::Bare);
    let mut plot =
        Plot::new(Frame { margin: 24.0, ..Frame::PANEL }, Axis::new(0.0, 1.0, Scale::Linear), y);
    for (level, ((counts, class), (chain, _))) in
        each.into_iter().zip(&chains.shown).rev().enumerate()
    {
        let base = pitch * level as f64;
        plot.bars(&format!("bars {class}"), base, bins.width, bins.centres().zip(counts));
        plot.horizontal("guide", base + even);
        plot.label_left(base + pitch / 3.0, &(chain + 1).to_string());
    }
    plot
}
