//! `report`: what the page says, and the files that it may replace. `tests/browser` opens it.

use std::fs;

use stannic::analysis::report::Report;
use stannic::analysis::{Origin, Posterior, ReportOptions};
use stannic::value::Datum;

use super::{DATA, Folder, assert_mentions};

const PROGRAM: &str = "\
data { int<lower=0> n; vector[n] y; }
parameters { real mu; real<lower=0> sigma; }
model { sigma ~ exponential(1); y ~ normal(mu, sigma); }
generated quantities {
  array[n] real y_rep = normal_rng(rep_vector(mu, n), sigma);
  vector[n] log_lik;
  for (i in 1:n) log_lik[i] = normal_lpdf(y[i] | mu, sigma);
}
";
const SAMPLE: &str =
    "sample m.stan --data d.json --seed 1 --chains 2 --warmup 100 --draws 50 -o fit";
const CHECK: &str = "<code>y</code> against <code>y_rep</code>";

fn fitted(options: &str) -> Folder {
    let folder = Folder::with_program(PROGRAM);
    folder.write("d.json", DATA);
    folder.succeed(&format!("{SAMPLE} {options}"));
    folder
}

#[track_caller]
fn page(folder: &Folder, arguments: &str) -> String {
    folder.succeed(&format!("report {arguments} -o page.html"));
    folder.read("page.html")
}

/// A fit in the folder `fit`, with `value(chain, draw, column)` in each cell.
fn written(
    names: &[String],
    size: (usize, usize),
    value: impl Fn(usize, usize, usize) -> f64,
) -> Folder {
    let folder = Folder::new();
    for chain in 0..size.0 {
        let mut text = names.join(",") + "\n";
        for draw in 0..size.1 {
            let cells = (0..names.len()).map(|column| format!("{:e}", value(chain, draw, column)));
            text += &(cells.collect::<Vec<_>>().join(",") + "\n");
        }
        folder.write(&format!("fit/{chain}.csv"), &text);
    }
    folder
}

fn noise(chain: usize, draw: usize, column: usize) -> f64 {
    ((chain * 7919 + draw * 104_729 + column * 31 + 1) as f64).powi(2).sin()
}

fn names(list: &str) -> Vec<String> {
    list.split(' ').map(String::from).collect()
}

#[test]
fn a_report_goes_when_its_fit_changes() {
    let folder = fitted("--report --save-warmup");
    let text = folder.read("fit/report.html");
    assert_mentions(
        &text,
        &["2 chains of 50", CHECK, "elpd_loo", "What to try", "class=\"warmup\""],
    );
    assert_eq!(text, page(&folder, "fit"));

    folder.succeed("resume fit");
    assert!(folder.path("fit/report.html").exists());
    assert_mentions(&folder.succeed("resume fit --draws 60").1, &["report.html", "removed"]);
    assert!(!folder.path("fit/report.html").exists());
    folder.succeed("report fit");
    assert_mentions(&folder.read("fit/report.html"), &["2 chains of 60"]);
    folder.succeed("optimize m.stan --data d.json -o fit --overwrite");
    assert!(!folder.path("fit/report.html").exists());
}

#[test]
fn no_other_file_is_replaced() {
    let folder = fitted("");
    folder.write("fit/report.html", "mine");
    folder.write("report.html", "mine");
    let draws = folder.read("fit/chain_1.csv");
    for line in ["report fit", "report fit -o d.json", "report fit -o fit/chain_1.csv"] {
        assert_mentions(&folder.fail(line), &["is not a report"]);
    }
    assert_mentions(&folder.fail("report fit/chain_1.csv"), &["--output"]);
    assert_mentions(&folder.fail(&format!("{SAMPLE} --overwrite --report")), &["is not a report"]);
    assert_eq!((folder.read("fit/chain_1.csv"), &*folder.read("d.json")), (draws, DATA));
    folder.succeed(&format!("{SAMPLE} --overwrite"));
    assert_eq!([folder.read("fit/report.html"), folder.read("report.html")], ["mine"; 2]);
}

#[test]
fn data_that_may_not_be_the_fits_are_said_to_be() {
    let folder = fitted("--format parquet");
    folder.write("moved.json", DATA);
    folder.write("d.json", &DATA.replace('4', "5"));
    let changed = page(&folder, "fit");
    assert!(!changed.contains(CHECK) && changed.contains("the data has changed"));
    let moved = page(&folder, "fit --data moved.json");
    assert!(moved.contains(CHECK) && !moved.contains("The data "));
    assert_mentions(&page(&folder, "fit --data d.json"), &[CHECK, "not those that were fitted"]);
    fs::remove_file(folder.path("fit/fit.checkpoint")).unwrap();
    assert_mentions(&page(&folder, "fit"), &[CHECK, "written after the draws"]);

    folder.write("table.csv", "site,z\na,1\nb,2\nc,3\nd,4\ne,5\nf,6\n");
    let named = page(&folder, "fit --data table.csv --observed z");
    assert_mentions(&named, &["<code>z</code> against <code>y_rep</code>"]);
    assert_mentions(&folder.fail("report fit --observed n"), &["does not replicate `n`"]);
    assert_mentions(&folder.fail("report fit --replicates y_rap"), &["is `y_rep` meant?"]);
}

#[test]
fn replicates_meet_the_elements_that_they_are_of() {
    let columns = names("lp__ y_rep.1.1 y_rep.2.1 y_rep.1.2 y_rep.2.2 y_rep.1.3 y_rep.2.3");
    let centres = [0.0, 10.0, 40.0, 20.0, 50.0, 30.0, 60.0];
    let folder =
        written(&columns, (1, 200), |chain, draw, at| centres[at] + noise(chain, draw, at));
    folder.write("d.json", r#"{"y": [[10, 20, 30], [40, 50, 60]]}"#);
    assert_mentions(
        &page(&folder, "fit --data d.json"),
        &["hold 6 of 6 observations", "<th>y_rep[2,3]"],
    );
    folder.write("d.json", r#"{"y": [[10, 20, 30], [40, 50, 99]]}"#);
    assert_mentions(&page(&folder, "fit --data d.json"), &["hold 5 of 6", "the maximum is lower"]);
    folder.write("d.json", r#"{"y": [[10, 20], [30, 40], [50, 60]]}"#);
    assert_mentions(&page(&folder, "fit --data d.json"), &["does not replicate", "_rep</code>:"]);
}

#[test]
fn counts_and_binary_data_have_plots_of_their_own() {
    let columns = names("lp__ yrep.1 yrep.2 yrep.3");
    for (most, data, plot) in [(1.0, "y=[0,1,1]", "calibration"), (9.0, "y=[0,7,1]", "frequencies")]
    {
        let count = |chain, draw, at| (most * noise(chain, draw, at).abs()).round();
        let folder = written(&columns, (1, 40), count);
        assert_mentions(&page(&folder, &format!("fit --data {data}")), &[plot]);
    }
}

#[test]
fn a_wide_fit_shows_its_start_and_what_mixes_worst() {
    let columns: Vec<_> =
        ["lp__".into()].into_iter().chain((1..=2000).map(|at| format!("x.{at}"))).collect();
    let value = |chain, draw, at| {
        noise(chain, draw, at) + if at == 1234 { 9.0 * chain as f64 } else { 0.0 }
    };
    let folder = written(&columns, (2, 20), value);
    let text = page(&folder, "fit");
    assert_mentions(
        &text,
        &["<h3><code>x[1]</code>", "<h3><code>x[1234]</code>", "of 2001 columns"],
    );
    assert!(text.len() < 200_000, "{}", text.len());
    let chosen = page(&folder, "fit --variables x[77]");
    assert!(chosen.contains("<h3><code>x[77]</code>") && !chosen.contains("<h3><code>x[1]</code>"));
    assert_mentions(&chosen, &["worst: x[1234]"]);
}

#[test]
fn of_many_chains_the_odd_one_is_drawn() {
    let value = |chain, draw, at| noise(chain, draw, at) + if chain == 40 { 9.0 } else { 0.0 };
    let folder = written(&names("lp__ x"), (64, 100), value);
    assert_mentions(&page(&folder, "fit"), &["Of the 64 chains", "chain 41<"]);
}

#[test]
fn odd_columns_and_short_chains_give_a_page() {
    let columns = names("lp__ constant nan some huge tiny near y_rep.1 y_rep.2 log_lik.1");
    let value = |chain, draw, at| match (at, noise(chain, draw, at)) {
        (1, _) => 2.0,
        (2 | 9, _) => f64::NAN,
        (3 | 7, x) if x > 0.5 => f64::INFINITY,
        (4, x) => x * f64::MAX,
        (5, x) => x * 1e-320,
        (6, x) => 1.0 + x * 1e-13,
        (_, x) => x,
    };
    for size in [(1, 1), (2, 1), (1, 2), (3, 7), (1, 50)] {
        let folder = written(&columns, size, value);
        let text = page(&folder, "fit --data y=[0,0]");
        assert_mentions(&text, &["Values that are not finite", "<th>constant</th><td>2.00</td>"]);
        assert_eq!(text.contains("<svg"), size != (1, 1));
        let plots: String =
            text.split("<svg").skip(1).filter_map(|rest| rest.split("</svg").next()).collect();
        assert!(!plots.contains("NaN") && !plots.contains("inf"), "{size:?}");
    }
}

#[test]
fn each_method_has_a_page_that_suits_it() {
    let folder = fitted("--fixed-param");
    assert_mentions(&page(&folder, "fit"), &["No parameter was sampled", "parameters fixed"]);
    folder.succeed("laplace m.stan --data d.json --seed 1 --draws 100 -o laplace");
    let text = page(&folder, "laplace");
    assert_mentions(&text, &["from an approximation", "Its Pareto k is", "Densities", CHECK]);
    assert!(!text.contains("r_hat") && !text.contains(">trace<"));
    folder.succeed("optimize m.stan --data d.json --seed 1 -o mode");
    let text = page(&folder, "mode");
    assert!(text.contains("<th>mu</th><td>2.") && !text.contains("<svg"));
}

#[test]
fn columns_that_come_in_parts_give_the_same_page() {
    let elements = |name: &'static str| (1..=20).map(move |at| format!("{name}.{at}"));
    let columns = names("lp__")
        .into_iter()
        .chain(["a", "log_lik", "y_rep", "b"].into_iter().flat_map(elements));
    let columns: Vec<String> = columns.collect();
    let all: Vec<&str> = columns.iter().map(String::as_str).collect();
    let data =
        Datum::Numbers { dims: vec![20], values: (0..20).map(|at| noise(0, 0, at)).collect() };
    let data = [("y".to_string(), data)].into();
    let options = ReportOptions { data: Some(&data), ..ReportOptions::default() };
    let with_part = |kept: &[usize], visit: &mut dyn FnMut(&Posterior)| {
        let names: Vec<&str> = kept.iter().map(|&at| all[at]).collect();
        let rows = (0..60).flat_map(|draw| kept.iter().map(move |&at| noise(1, draw, at)));
        let (rows, places) = (rows.collect::<Vec<_>>(), Vec::from_iter(0..kept.len()));
        let chains: Vec<&[f64]> = rows.chunks(rows.len() / 2).collect();
        visit(&Posterior {
            names: &names,
            places: &places,
            chains: &chains,
            origin: Origin::Chains,
        });
    };

    let (indices, mut whole) = (Vec::from_iter(0..all.len()), Report::new(&all, &options).unwrap());
    with_part(&indices, &mut |posterior| whole.add(posterior, &[], 1).unwrap());
    let whole = whole.finish(&[]);
    let mut in_parts = Report::new(&all, &options).unwrap();
    for part in indices[1..].chunks(7) {
        with_part(&[&[0], part].concat(), &mut |part| in_parts.add(part, &[], 2).unwrap());
    }
    assert_mentions(&whole, &[CHECK, "20 observations, each left out"]);
    assert!(in_parts.finish(&[]) == whole);
}
