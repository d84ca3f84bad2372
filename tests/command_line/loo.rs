//! `loo` and `compare`. The expected numbers are those of R's `loo` 2.9.0 on the same draws, with
//! `r_eff` from `relative_eff`.

use serde_json::Value;

use super::{Folder, assert_mentions};

const OBSERVED: [f64; 6] = [-1.0, 0.2, 0.5, 1.5, 4.0, 9.0];
const NAMES: &str = "log_lik.1,log_lik.2,log_lik.3,log_lik.4,log_lik.5,log_lik.6";

/// Autocorrelated draws of a mean, from Lehmer's generator, which R can follow exactly.
fn means(chains: usize, draws: usize) -> Vec<Vec<f64>> {
    let mut state = 1_u64;
    let mut step = |mean: &mut f64, _| {
        state = state * 48271 % 2_147_483_647;
        let uniform = state as f64 / 2_147_483_647.0;
        *mean = 0.6 * *mean + 0.1 * (uniform / (1.0 - uniform)).ln();
        Some(*mean)
    };
    (0..chains).map(|_| (0..draws).scan(0.0, &mut step).collect()).collect()
}

fn terms(mean: f64, scale: f64, shift: f64) -> String {
    let term = |y: f64| shift - 0.5 * ((y - mean) / scale).powi(2) - scale.ln();
    OBSERVED.map(|y| term(y).to_string()).join(",")
}

fn write_fit(folder: &Folder, name: &str, (chains, draws): (usize, usize), scale: f64, shift: f64) {
    for (id, chain) in means(chains, draws).iter().enumerate() {
        let row = |&mean: &f64| format!("{mean},{}\n", terms(mean, scale, shift));
        let rows: String = chain.iter().map(row).collect();
        folder.write(&format!("{name}/{id}.csv"), &format!("lp__,{NAMES}\n{rows}"));
    }
}

/// `narrow` has an observation that it cannot cope with.
fn fits() -> Folder {
    let folder = Folder::new();
    write_fit(&folder, "narrow", (3, 201), 1.0, 0.0);
    write_fit(&folder, "wide", (3, 201), 3.0, 0.0);
    folder
}

#[track_caller]
fn assert_close(object: &Value, keys: &str, expected: &str) {
    assert_eq!(keys.split(' ').count(), expected.split(' ').count());
    for (key, expected) in keys.split(' ').zip(expected.split(' ')) {
        let found = object.pointer(&format!("/{key}")).unwrap();
        match expected.parse::<f64>() {
            Ok(number) => {
                let error = (found.as_f64().unwrap() - number).abs();
                assert!(error <= 1e-9 * number.abs(), "{key} is {found}, not {number}");
            }
            Err(_) => assert!(found.is_null(), "{key} is {found}"),
        }
    }
}

const TOTALS: &str = "elpd_loo se_elpd_loo p_loo se_p_loo looic se_looic mcse_elpd_loo \
                      pareto_k/good pareto_k/bad pareto_k/very_bad pareto_k/threshold";

#[test]
fn the_estimates_are_those_of_r() {
    let folder = fits();
    write_fit(&folder, "long", (1, 2500), 3.0, 0.0);
    for (fit, expected) in [
        (
            "narrow",
            "-53.7544523277 41.8374313862 5.6273509737 4.38652228324 107.508904655 83.6748627723 \
             NA 5 0 1 0.640328823033",
        ),
        (
            "wide",
            "-12.2468145677 4.39978741269 0.0674877604481 0.0524828725785 24.4936291353 \
             8.79957482538 0.0206796380881 6 0 0 0.640328823033",
        ),
        (
            "long",
            "-12.2224099628 4.38514349814 0.0647607652249 0.0504792140347 24.4448199257 \
             8.77028699628 0.0101946291507 6 0 0 0.7",
        ),
    ] {
        assert_close(&folder.object(&format!("loo {fit}")), TOTALS, expected);
    }
    let pointwise = &folder.object("loo narrow --pointwise")["pointwise"];
    let keys = "elpd_loo mcse_elpd_loo p_loo pareto_k ess r_eff";
    let first = "-0.543605587667 0.0191460533996 0.052415337417 0.0317306946286 162.082071564 \
                 0.286153805455";
    let last = "-43.1847842294 0.462305262085 4.5261393444 1.02117295417 4.17733308402 \
                0.484084779948";
    assert_close(&pointwise[0], keys, first);
    assert_close(&pointwise[5], keys, last);
}

#[test]
fn likelihoods_too_small_for_a_double_lose_nothing() {
    let folder = Folder::new();
    write_fit(&folder, "far", (3, 201), 3.0, -1000.0);
    let expected = "-6012.2468145677 0.0674877604481 0.0206796380881";
    assert_close(&folder.object("loo far"), "elpd_loo p_loo mcse_elpd_loo", expected);
}

#[test]
fn a_high_k_is_named_with_advice() {
    let folder = fits();
    let (table, warnings) = folder.succeed("loo narrow");
    assert_mentions(&table, &["6 observations", "603 draws", "-53.8  41.8", "up to 0.64 (good)"]);
    assert_mentions(&warnings, &["above 0.64 for 1 of 6 observations (worst: log_lik[6] 1.02)"]);
    assert_eq!(folder.succeed("loo wide").1, "");
    let (csv, _) = folder.succeed("loo wide --pointwise --variable log_lik[2]");
    assert!(csv.starts_with("variable,elpd_loo,") && csv.lines().count() == 2, "{csv}");
}

#[test]
fn an_approximation_is_corrected_for_where_it_can_be() {
    let folder = Folder::new();
    let row = |&mean: &f64| format!("{},{},{}\n", -mean * mean, 0.5 * mean, terms(mean, 3.0, 0.0));
    let rows: String = means(1, 500)[0].iter().map(row).collect();
    folder.write("a.csv", &format!("log_p__,log_q__,{NAMES}\n{rows}"));
    // By `loo_approximate_posterior`.
    let expected = "-12.2793883437 4.41960760147 0.0968241605503 0.0711471635119 24.5587766873 \
                    8.83921520294 0.011073741777 6 0 0 0.629488286867";
    assert_close(&folder.object("loo a.csv"), TOTALS, expected);

    folder.write("resampled.csv", &format!("lp__,lp_approx__,{NAMES}\n{rows}"));
    assert_mentions(&folder.succeed("loo resampled.csv").1, &["from an approximation"]);
}

#[test]
fn fits_are_ranked_as_r_ranks_them() {
    let folder = fits();
    let ranked = &folder.object("compare narrow wide")["fits"];
    assert_eq!([&ranked[0]["fit"], &ranked[1]["fit"]], ["wide", "narrow"]);
    assert_close(&ranked[0], "elpd_diff se_diff high_k", "0 0 0");
    assert_close(&ranked[1], "elpd_diff se_diff high_k", "-41.50763776 37.4376440556 1");
    let (table, warnings) = folder.succeed("compare narrow wide");
    assert_mentions(&table, &["narrow may predict worse than wide", "under 100 observations"]);
    assert_mentions(&warnings, &["narrow: Pareto k is above"]);

    folder.write("short.csv", "lp__,log_lik.1,log_lik.2\n1,2,3\n");
    let message = folder.fail("compare wide short.csv");
    assert_mentions(&message, &["different numbers", "wide has 6, but short.csv has 2"]);
}

#[test]
fn what_cannot_be_cross_validated_is_refused() {
    let folder = fits();
    assert_mentions(&folder.fail("loo wide --variable ll"), &["no variable `ll`", "normal_lpdf"]);
    for (value, word) in [("nan", "is NaN"), ("-inf", "is -inf")] {
        let rows: String = (0..30).map(|draw| format!("0,{draw}\n")).collect();
        folder.write("bad.csv", &format!("lp__,log_lik.1.1\n{rows}0,{value}\n"));
        assert_mentions(
            &folder.fail("loo bad.csv"),
            &["`log_lik[1,1]`", word, "draw 31 of chain 1"],
        );
    }
    for (comment, reason) in [
        ("# method = optimize", "an optimum"),
        ("# algorithm = fixed_param", "parameters fixed"),
        ("#", "has 1, where 21 is the least"),
    ] {
        folder.write("one.csv", &format!("{comment}\nlp__,log_lik.1\n0,1\n"));
        assert_mentions(&folder.fail("loo one.csv"), &[reason]);
    }
}

#[test]
fn generated_quantities_give_what_the_fit_gives() {
    let folder = Folder::with_example("logistic");
    folder
        .succeed("sample m.stan --data d.json --seed 1 --chains 2 --warmup 100 --draws 60 -o fit");
    folder.succeed("generate m.stan --data d.json --fit fit -o again");
    let expected = folder.object("loo fit")["elpd_loo"].to_string();
    assert_close(&folder.object("loo again"), "elpd_loo", &expected);

    folder.write("other.json", &folder.read("d.json"));
    folder.succeed("generate m.stan --data other.json --fit fit -o other");
    assert_mentions(&folder.succeed("loo other").1, &["the fit was to d.json"]);
    assert_mentions(
        &folder.succeed("compare fit other").1,
        &["fit has the data d.json, but other"],
    );

    folder.succeed("generate m.stan --data ./d.json --fit fit -o same");
    let warnings = folder.succeed("compare fit same").1;
    assert!(!warnings.contains("d.json"), "{warnings}");
}
