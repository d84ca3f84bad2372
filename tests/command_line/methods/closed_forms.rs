//! Each method on a model whose answer is known exactly.

use super::*;

/// A normal posterior: means 1 and -2, standard deviations 2 and 0.5, correlation 0.8.
const NORMAL: &str = "
parameters { vector[2] x; }
model { x ~ multi_normal([1, -2], [[4, 0.8], [0.8, 0.25]]); }
generated quantities { real mixed = x[1] - 4 * x[2]; }";

/// The variance of `mixed` is 4 + 16 * 0.25 - 8 * 0.8.
const MOMENTS: [(&str, f64, f64); 3] =
    [("x.1", 1.0, 2.0), ("x.2", -2.0, 0.5), ("mixed", 9.0, 1.264_911)];

#[test]
fn every_optimiser_finds_the_mode_on_either_scale() {
    // The mode is (a - 1) / b, and a / b with the Jacobian of the logarithm.
    let folder = Folder::with_program("parameters { real<lower=0> s; } model { s ~ gamma(3, 2); }");
    for algorithm in ["lbfgs", "bfgs", "newton"] {
        for (jacobian, mode, power) in [(0, 1.0_f64, 2.0), (1, 1.5, 3.0)] {
            let draws =
                folder.method(&format!("optimize algorithm={algorithm} jacobian={jacobian}"));
            assert_eq!(draws.names, ["lp__", "converged__", "s"]);
            assert_near(&draws.column("s"), &[mode], 1e-4);
            assert_near(&draws.column("lp__"), &[power * mode.ln() - 2.0 * mode], 1e-8);
        }
    }
}

#[test]
fn each_stopping_rule_has_its_code() {
    let folder = workshops();
    let rules = [("param", 10), ("obj", 20), ("rel_obj", 21), ("grad", 30), ("rel_grad", 31)];
    for (rule, code) in rules {
        let tolerance = if rule.starts_with("rel") { 1e9 } else { 1e-4 };
        let words = rules
            .map(|(name, _)| format!("tol_{name}={}", if name == rule { tolerance } else { 0.0 }));
        let draws = folder.method(&format!("optimize algorithm=lbfgs {}", words.join(" ")));
        assert_eq!(draws.column("converged__"), [f64::from(code)]);
    }
    let draws = folder.method("optimize iter=3 save_iterations=1");
    assert_eq!(draws.column("converged__"), [0.0, 0.0, 0.0, 40.0]);
    assert!(draws.column("lp__").is_sorted());
}

#[test]
fn laplace_is_exact_for_a_normal_posterior() {
    let folder = Folder::with_program(NORMAL);
    folder.write("mode.json", r#"{"x": [1, -2]}"#);
    let draws = folder.method("laplace mode=mode.json draws=2000");
    assert_moments(&draws, &MOMENTS, 0.07);
    assert_near(&draws.column("log_p__"), &draws.column("log_q__"), 1e-7);
    let without = folder.method("laplace mode=mode.json draws=3 calculate_lp=0");
    assert!(without.column("log_p__").iter().all(|value| value.is_nan()));
    assert_eq!(without.column("x.1"), draws.column("x.1")[..3]);
}

#[test]
fn the_hessian_suits_its_steps_to_each_scale() {
    let folder = Folder::with_program(
        "parameters { real far; real narrow; }
         model { far ~ logistic(1e9, 1); narrow ~ logistic(0, 1e-7); }",
    );
    folder.write("mode.json", r#"{"far": 1e9, "narrow": 0}"#);
    let draws = folder.method("laplace mode=mode.json");
    let root_two = 2.0_f64.sqrt();
    assert_moments(&draws, &[("far", 1e9, root_two), ("narrow", 0.0, 1e-7 * root_two)], 0.1);
}

#[test]
fn advi_finds_the_nearest_member_of_each_family() {
    let folder = Folder::with_program(NORMAL);
    let arguments = "iter=2000 grad_samples=10 eval_elbo=1000 eta=0.5 adapt engaged=0";
    let run = |family| folder.method(&format!("variational algorithm={family} {arguments}"));
    // Independent normals match the conditional variances.
    let draws = run("meanfield");
    assert_moments(&draws, &[("x.1", 1.0, 1.2), ("x.2", -2.0, 0.3)], 0.12);
    assert_near(&draws.rows[0][..5], &[0.0, 0.0, 0.0, 1.0, -2.0], 0.1);
    let draws = run("fullrank");
    assert_moments(&draws, &MOMENTS, 0.1);
    // The density keeps its constant, -log(2 pi sqrt(0.36)).
    let gap = draws.mean_and_sd("log_p__").0 - draws.mean_and_sd("log_g__").0;
    assert_near(&[gap], &[-(1.2 * std::f64::consts::PI).ln()], 0.06);
}

#[test]
fn pathfinder_recovers_a_normal_posterior_whatever_the_threads() {
    let folder = Folder::with_program(NORMAL);
    let draws = folder.method("pathfinder num_draws=500");
    assert_moments(&draws, &MOMENTS, 0.1);
    assert_near(&[draws.mean_and_sd("lp__").0], &[draws.mean_and_sd("lp_approx__").0], 0.1);
    assert_eq!(folder.method("pathfinder num_draws=500 num_threads=3"), draws);
}

#[test]
fn each_path_depends_on_its_id_and_its_own_initial_values() {
    let folder = Folder::with_program(NORMAL);
    folder.write("start_2.json", r#"{"x": [5, 6]}"#);
    folder.write("start_3.json", r#"{"x": [7, 8]}"#);
    let short = "pathfinder num_draws=30";
    let all = folder.method(&format!(
        "{short} num_paths=2 psis_resample=0 save_single_paths=1 id=2 init=start.json"
    ));
    assert_eq!(all.column("path__"), [[2.0; 30], [3.0; 30]].concat());
    let journal: serde_json::Value =
        serde_json::from_str(&folder.read("output_path_3.json")).unwrap();
    assert_eq!(journal["0"]["unconstrained_parameters"], serde_json::json!([7.0, 8.0]));
    assert_eq!(journal["1"]["pathfinder_success"], true);

    let alone = folder.method(&format!("{short} num_paths=1 id=3 init=start_3.json"));
    assert_eq!(alone, folder.draws("output_path_3.csv"));
    assert_eq!(alone.rows, all.rows[30..]);
    let unweighed = folder.method(&format!("{short} calculate_lp=0")).column("lp__");
    assert_eq!((unweighed.len(), unweighed.iter().filter(|lp| lp.is_nan()).count()), (120, 20));
}
