//! A cross-validation, or why there is none, in; its section out.

use super::axis::{Axis, Scale};
use super::diagnostics::sentence;
use super::distribution::spread;
use super::html::Html;
use super::plot::{Frame, Plot, Point};
use crate::analysis::Loo;

/// Of the good observations, and of the others.
const MOST_POINTS: usize = 2000;

const RECIPE: &str = "generated quantities {
  vector[N] log_lik;
  for (n in 1:N) log_lik[n] = normal_lpdf(y[n] | mu[n], sigma);
}";

pub fn section(loo: Option<&Result<Loo, String>>) -> Html {
    let mut html = Html::default();
    match loo {
        Some(Ok(loo)) => estimates(&mut html, loo),
        Some(Err(fault)) => _ = html.prose("p class='box warn'", &format!("{}.", sentence(fault))),
        None => {
            html.prose("p", "This estimates how well the model predicts new data, and finds the \
                observations that sway it. To get it, keep the log likelihood of each as `log_lik`:");
            html.element("pre", RECIPE);
        }
    }
    html
}

fn estimates(html: &mut Html, loo: &Loo) {
    html.prose(
        "p",
        &format!(
            "{}. `elpd_loo` is the expected log density of new data: it means little alone, and \
         `stannic compare` ranks models by it. `p_loo` is the effective number of parameters; one \
         well above the real number suggests a model that does not suit the data.",
            loo.title()
        ),
    );
    for warning in loo.warnings() {
        html.element("p class='box warn'", &sentence(&warning));
    }
    html.markup("<div class=beside><div>");
    html.table(&loo.estimate_cells(), |_, _| false);
    let bands = loo.bands();
    html.table(&loo.band_cells(), |line, column| line > 0 && column == 1 && bands[line].count > 0);
    html.prose("p class=note", &loo.remarks().join(" ")).markup("</div>");

    let shapes = loo.observations.iter().map(|one| one.pareto_k);
    let y = Axis::around(shapes.clone().chain([0.0, loo.threshold() + 0.1]), Scale::Linear);
    let x = Axis::around([1.0, loo.observations.len() as f64], Scale::Whole);
    let frame =
        Frame { height: 220.0, x_title: "observation", y_title: "Pareto k", ..Frame::PANEL };
    let mut plot = Plot::new(frame, x, y);
    plot.horizontal("guide", loo.threshold());
    let points = shapes.zip(1..).map(|(k, number)| (f64::from(number), k));
    let (high, good): (Vec<Point>, Vec<Point>) = points.partition(|&(_, k)| k > loo.threshold());
    let is_thinned = high.len().max(good.len()) > MOST_POINTS;
    for (class, points) in [("shapes", good), ("divergent", high)] {
        plot.dots(class, spread(points.len(), MOST_POINTS).map(|at| points[at]));
    }
    let part = if is_thinned { " (a sample)" } else { "" };
    html.figure(&format!("the influence of each observation{part}"), plot);
    html.markup("</div>\n");
}
