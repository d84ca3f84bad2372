//! The forms of HMC: metrics and their files, static trajectories, and the diagnostic file.

use serde_json::{Value, json};

use super::{Folder, assert_mentions};

/// Standard deviations of 1 and 10, with a correlation of 0.99.
const RIDGE: &str = "parameters { vector[2] x; }
model { x ~ multi_normal([0, 0]', [[1, 9.9], [9.9, 100]]); }";
const RUN: &str = "run m.stan random seed=1 sample num_warmup=400 num_samples=400";

fn metric(folder: &Folder, name: &str) -> Value {
    serde_json::from_str(&folder.read(name)).unwrap()
}

fn mean_leapfrogs(folder: &Folder) -> f64 {
    folder.draws("output.csv").mean_and_sd("n_leapfrog__").0
}

#[test]
fn each_of_stans_metrics_is_learnt_and_recorded() {
    let folder = Folder::with_program(RIDGE);
    let mut leapfrogs = Vec::new();
    for (form, heading) in [
        ("unit_e", "# No free parameters for unit metric\n"),
        ("diag_e", "# Diagonal elements of inverse mass matrix:\n"),
        ("dense_e", "# Elements of inverse mass matrix:\n"),
    ] {
        folder.succeed(&format!("{RUN} adapt save_metric=1 algorithm=hmc metric={form}"));
        assert_mentions(&folder.read("output.csv"), &[heading, "# stannic_warmup = stan\n"]);
        let (saved, draws) = (metric(&folder, "output_metric.json"), folder.draws("output.csv"));
        assert_eq!(saved["metric_type"], form);
        let step_size = saved["stepsize"].as_f64().unwrap();
        assert!((step_size / draws.column("stepsize__")[0] - 1.0).abs() < 1e-6);
        let last = &saved["inv_metric"][1];
        let variance = last.as_f64().or(last[1].as_f64()).unwrap();
        assert!(if form == "unit_e" { variance == 1.0 } else { (40.0..250.0).contains(&variance) });
        assert!((draws.mean_and_sd("x.2").1 - 10.0).abs() < 3.0, "{form}");
        leapfrogs.push(mean_leapfrogs(&folder));
    }
    assert!(leapfrogs.is_sorted_by(|slower, quicker| slower > quicker), "{leapfrogs:?}");
}

#[test]
fn a_window_argument_selects_stans_warmup() {
    let folder = Folder::with_program(RIDGE);
    folder.succeed(RUN);
    assert_mentions(&folder.read("output.csv"), &["= diag_e", "# stannic_warmup = automatic\n"]);
    folder.succeed(&format!("{RUN} algorithm=hmc metric=diag_e output file=a.csv"));
    folder.succeed(&format!("{RUN} adapt window=25 output file=b.csv"));
    assert_eq!(folder.draws("a.csv"), folder.draws("b.csv"));
    folder.succeed("sample m.stan --seed 1 --warmup 400 --draws 400 --chains 1 --metric diag_e");
    let everyday = folder.draws("m-fit/chain_1.csv");
    assert_eq!(everyday.column("n_leapfrog__"), folder.draws("a.csv").column("n_leapfrog__"));
}

#[test]
fn a_metric_that_clients_do_not_know_is_held_whole() {
    let folder = Folder::with_program(RIDGE);
    let half = 0.5_f64.sqrt();
    let whole = json!({
        "inv_metric": [1, 100], "stepsize": 0.75, "low_rank_scales": [1, 10],
        "low_rank_values": [1.99, 0.01], "low_rank_vectors": [[half, half], [half, -half]],
    });
    folder.write("whole.json", &whole.to_string());
    folder.write("dense.json", r#"{"inv_metric": [[1, 9.9], [9.9, 100]]}"#);
    for (file, form, part) in [
        ("whole.json", "", "# low_rank_values:\n# 1.99, 0.01\n"),
        ("whole.json", "metric=diag_e", "# low_rank_scales:\n# 1, 10\n"),
        ("dense.json", "", "(Total)\n# \n# dense_inv_metric:\n# 1, 9.9\n# 9.9, 100\n"),
    ] {
        folder.succeed(&format!(
            "{RUN} adapt engaged=0 algorithm=hmc stepsize=0.75 {form} metric_file={file}"
        ));
        assert!(mean_leapfrogs(&folder) < 7.0);
        assert!(!folder.draws("output.csv").column("divergent__").contains(&1.0));
        let text = folder.read("output.csv");
        assert_mentions(&text, &[part, "# stannic_warmup = none\n"]);
        let after_diagonal = text.split_once("mass matrix:\n# 1, 100\n").unwrap().1;
        assert!(!after_diagonal.starts_with('#'));
    }
    folder.succeed("sample m.stan --warmup 0 --chains 1 --metric-file whole.json --save-metric");
    let saved = metric(&folder, "m-fit/chain_1_metric.json");
    for key in ["stepsize", "low_rank_values", "low_rank_vectors"] {
        assert_eq!(saved[key], whole[key]);
    }
}

#[test]
fn each_chain_has_its_own_files() {
    let folder = Folder::with_program(RIDGE);
    folder.write("k_3.json", r#"{"inv_metric": [3, 3]}"#);
    folder.write("k_4.json", r#"{"inv_metric": [4, 4]}"#);
    let line = "run m.stan id=3 sample num_chains=2 num_warmup=5 num_samples=2 adapt save_metric=1 \
                algorithm=hmc metric=diag_e metric_file=k.json output";
    folder.succeed(&format!("{line} file=a.csv diagnostic_file=d.csv"));
    folder.succeed(&format!("{line} file=x.csv,y.csv diagnostic_file=p.csv,q.csv"));
    for (file, variance) in [("a_metric_3", 3), ("a_metric_4", 4), ("x_metric", 3), ("y_metric", 4)]
    {
        assert_eq!(metric(&folder, &format!("{file}.json"))["inv_metric"][0], variance);
    }
    for (file, id) in [("d_3.csv", 3), ("d_4.csv", 4), ("p.csv", 3), ("q.csv", 4)] {
        assert_mentions(&folder.read(file), &[&format!("\n# id = {id}\n")]);
    }
}

#[test]
fn a_bad_metric_file_is_refused_with_its_fault() {
    let folder = Folder::with_program(RIDGE);
    for (form, entries, part) in [
        ("", r#""metric": [1, 1]"#, "`inv_metric` is missing"),
        ("", r#""inv_metric": [1, 1, 1]"#, "3 elements"),
        ("", r#""inv_metric": [1, 0]"#, "element 2"),
        ("", r#""inv_metric": [Inf, 1]"#, "finite"),
        ("", r#""inv_metric": [1, null]"#, "null"),
        ("", r#""inv_metric": [[1, 0, 0, 1]]"#, "[1, 4]"),
        ("", r#""inv_metric": [[1, 0.5], [0.4, 1]]"#, "symmetric"),
        ("", r#""inv_metric": [[1, 2], [2, 1]]"#, "positive definite"),
        ("", r#""inv_metric": [1, 1], "low_rank_values": [2]"#, "all of"),
        ("", r#""inv_metric": [1, 1], "dense_inv_metric": [[2, 0], [0, 1]]"#, "not the diagonal"),
        ("metric=diag_e", r#""inv_metric": [[1, 0], [0, 1]]"#, "needs a vector"),
        ("metric=dense_e", r#""inv_metric": [1, 1]"#, "needs a matrix"),
        ("metric=unit_e", r#""inv_metric": [1, 2]"#, "unit metric"),
    ] {
        folder.write("k.json", &format!("{{{entries}}}"));
        let message = folder.fail(&format!("{RUN} algorithm=hmc {form} metric_file=k.json"));
        assert_mentions(&message, &["k.json", part]);
    }
    assert_mentions(&folder.fail(&format!("{RUN} adapt engaged=0 save_metric=1")), &["engaged=1"]);
    assert!(!folder.path("output.csv").exists());
}

#[test]
fn static_trajectories_have_their_own_columns() {
    let folder = Folder::with_program("parameters { real x; } model { x ~ normal(3, 2); }");
    folder.succeed(&format!("{RUN} algorithm=hmc metric=diag_e engine=static int_time=1.5"));
    let draws = folder.draws("output.csv");
    assert_eq!(draws.names, ["lp__", "accept_stat__", "stepsize__", "int_time__", "energy__", "x"]);
    assert_eq!(draws.column("int_time__"), [1.5; 400]);
    let (mean, sd) = draws.mean_and_sd("x");
    assert!((mean - 3.0).abs() < 0.5 && (sd - 2.0).abs() < 0.4, "{mean} {sd}");
}

#[test]
fn the_diagnostic_file_has_position_momentum_and_gradient() {
    let folder =
        Folder::with_program("parameters { real<lower=0> s; } model { s ~ exponential(1); }");
    let line = format!("{RUN} thin=7 save_warmup=1 algorithm=hmc metric=unit_e output sig_figs=17");
    folder.succeed(&format!("{line} file=plain.csv"));
    folder.succeed(&format!("{line} diagnostic_file=d.csv"));
    let (draws, diagnostics) = (folder.draws("output.csv"), folder.draws("d.csv"));
    assert_eq!(draws, folder.draws("plain.csv"));
    assert_eq!(
        (diagnostics.rows.len(), &diagnostics.names[7..]),
        (116, &["s", "p_s", "g_s"].map(String::from)[..])
    );
    for (draw, row) in draws.rows.iter().zip(&diagnostics.rows) {
        assert_eq!(draw[..7], row[..7]);
        let (s, [energy, position, momentum, slope]) = (draw[7], row[6..].try_into().unwrap());
        let errors =
            [position - s.ln(), slope - (s - 1.0), energy + row[0] - momentum * momentum / 2.0];
        assert!(errors.iter().all(|error: &f64| error.abs() < 1e-9), "{row:?}");
    }
}

#[test]
fn a_model_without_parameters_runs_under_any_metric() {
    let folder = Folder::with_program("generated quantities { real z = normal_rng(0, 1); }");
    for form in ["", "metric=unit_e", "metric=dense_e", "engine=static"] {
        folder.succeed(&format!("{RUN} adapt save_metric=1 algorithm=hmc {form}"));
        assert!((folder.draws("output.csv").mean_and_sd("z").1 - 1.0).abs() < 0.2);
        let saved = metric(&folder, "output_metric.json");
        assert!(saved["inv_metric"] == json!([]) && saved["stepsize"] == "NaN");
    }
}
