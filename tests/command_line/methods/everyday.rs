//! `stannic optimize`, `laplace`, `variational`, `pathfinder` and `generate`.

use super::*;

#[test]
fn each_command_makes_a_new_folder_that_the_next_can_start_from() {
    let folder = workshops();
    let (table, warnings) = folder.succeed("optimize m.stan --data d.json --seed 1");
    assert_mentions(
        &table,
        &["log density 37.39875", "written to m-fit\n", "estimate", "\nmix[2] "],
    );
    assert_eq!(warnings, "");
    for (number, method, earlier) in [
        (2, "laplace", "m-fit"),
        (3, "variational", "m-fit-2"),
        (4, "pathfinder", "m-fit-3/variational.csv"),
    ] {
        let (table, _) = folder.succeed(&format!(
            "{method} m.stan --data d.json --seed 1 --draws 200 --init {earlier}"
        ));
        assert_mentions(&table, &["200 draws", "Pareto k", "mean", "95%", "\nodds "]);
        assert!(!table.contains("r_hat") && !table.contains("Iter"), "{table}");
        let draws = folder.draws(&format!("m-fit-{number}/{method}.csv"));
        assert_moments(&draws, &[("slope", 0.585, 0.075)], 0.6);
    }
    let (table, _) = folder.succeed("generate m.stan --data d.json --fit m-fit-4 --variables odds");
    assert_mentions(&table, &["quantities for 200 draws", "\nodds "]);
    assert!(!table.contains("rate_at_full_load"));
    let odds = |file| folder.draws(file).column("odds");
    assert_near(&odds("m-fit-5/chain_1.csv"), &odds("m-fit-4/pathfinder.csv"), 1e-12);
}

#[test]
fn an_earlier_fit_is_replaced_only_on_request() {
    let folder = Folder::new();
    folder.succeed("optimize m.stan --data d.json -o fit");
    let line = "laplace m.stan --data d.json --draws 5 -o fit";
    assert_mentions(&folder.fail(line), &["--overwrite"]);
    assert_mentions(&folder.fail(&format!("{line} --overwrite --variables nu")), &["`nu`"]);
    assert!(folder.path("fit/optimize.csv").exists());
    folder.succeed(&format!("{line} --overwrite"));
    assert!(folder.path("fit/laplace.csv").exists() && !folder.path("fit/optimize.csv").exists());
}

#[test]
fn doubtful_results_get_a_warning() {
    let folder = Folder::new();
    let warnings = |line: &str| folder.succeed(&format!("{line} --data d.json --seed 1")).1;
    assert_mentions(
        &warnings("optimize m.stan --iterations 2"),
        &["not converged in 2 iterations"],
    );
    assert_mentions(&warnings("variational m.stan --iterations 30"), &["may not have converged"]);
    warnings("optimize m.stan -o mode");
    assert_mentions(
        &folder.succeed("run m.stan laplace mode=mode/optimize.csv data file=d.json").1,
        &["found without the Jacobian", "from the true mode"],
    );
    warnings("optimize m.stan --iterations 2 -o early");
    let (table, doubts) = folder.succeed("summary early");
    assert_mentions(&(table + &doubts), &["last point", "ran out of iterations"]);
    folder.write("start.json", r#"{"sigm": 1}"#);
    assert_mentions(&warnings("optimize m.stan --init start.json"), &["none of", "`sigma` meant"]);
    assert_mentions(&warnings("sample m.stan --warmup 50 --draws 9 --thin 9"), &["too few"]);

    folder.write("m.stan", "parameters { vector[20] x; } model { x ~ cauchy(0, 1); }");
    assert_mentions(&warnings("laplace m.stan --init 0"), &["Pareto k is", "above 0.7"]);
}

#[test]
fn laplace_goes_on_from_a_mode_with_the_other_jacobian() {
    let folder = Folder::new();
    folder.succeed("optimize m.stan --data d.json --seed 1 -o mode");
    let line = "laplace m.stan --data d.json --seed 1 --draws 10";
    folder.succeed(&format!("{line} -o found"));
    assert_mentions(&folder.succeed(&format!("{line} -o given --mode mode")).0, &["new search"]);
    let sigma = |fit| folder.draws(&format!("{fit}/laplace.csv")).column("sigma");
    assert_near(&sigma("given"), &sigma("found"), 1e-2);
}

#[test]
fn a_failed_optimisation_is_never_mixed_with_an_earlier_fit() {
    let folder = Folder::new();
    folder.succeed("sample m.stan --data d.json --warmup 50 --draws 10 -o fit");
    folder.write("m.stan", "parameters { real x; } model { target += x; }");
    folder.fail("optimize m.stan -o fit --overwrite");
    assert_mentions(&folder.succeed("summary fit").0, &["4 chains"]);
    folder.fail("optimize m.stan -o fit --overwrite --save-iterations");
    assert_mentions(&folder.succeed("summary fit").1, &["the optimiser failed"]);
}

#[test]
fn generate_has_the_transformed_data_of_one_fit() {
    let folder = Folder::with_program(
        "transformed data { real z = normal_rng(0, 1); } parameters { real x; }
         model { x ~ normal(z, 1); } generated quantities { real centre = z; }",
    );
    let sample = "sample m.stan --chains 1 --warmup 50 --draws 10";
    folder.succeed(&format!("{sample} --seed 1 -o a"));
    folder.succeed(&format!("{sample} --seed 2 -o b"));
    folder.succeed("pathfinder m.stan --draws 10 -o c");
    let run = "run m.stan generate_quantities fitted_params=a/chain_1.csv output sig_figs=17";
    assert_eq!(folder.succeed(run).1, "");
    assert_eq!(folder.succeed("generate m.stan --fit a --seed 5 -o new").1, "");
    let centre = |file| folder.draws(file).column("centre");
    assert_eq!(centre("new/chain_1.csv"), centre("a/chain_1.csv"));
    assert_eq!(centre("output.csv"), centre("a/chain_1.csv"));
    assert_mentions(&folder.succeed(&format!("{run} random seed=5")).1, &["has seed 1"]);
    for (fits, complaint) in
        [("a b", "has seed 2"), ("a a", "same file"), ("a c", "different fits")]
    {
        assert_mentions(&folder.fail(&format!("generate m.stan --fit {fits}")), &[complaint]);
    }
}

#[test]
fn laplace_has_the_transformed_data_of_its_mode() {
    let folder = Folder::with_program(
        "transformed data { real z = normal_rng(0, 1); } parameters { real x; }
         model { x ~ normal(z, 1); } generated quantities { real centre = z; }",
    );
    folder.succeed("optimize m.stan --seed 1 -o mode");
    folder.succeed("laplace m.stan --mode mode --draws 10 -o around");
    folder.succeed("generate m.stan --fit around -o after");
    let centre = |file| folder.draws(file).column("centre")[0];
    assert_eq!(centre("around/laplace.csv"), centre("mode/optimize.csv"));
    assert_eq!(centre("after/chain_1.csv"), centre("mode/optimize.csv"));
}

#[test]
fn an_optimisation_that_starts_at_its_mode_succeeds() {
    let folder = Folder::with_program(
        "transformed data { real z = normal_rng(0, 1); } parameters { real x; }
         model { x ~ normal(z, 1); }",
    );
    // With these seeds the mode is left with a slope of rounding, not of zero.
    for seed in [9, 13, 16, 22] {
        folder.succeed(&format!("optimize m.stan --seed {seed} -o mode --overwrite"));
        folder.succeed(&format!("optimize m.stan --seed {seed} --init mode -o again --overwrite"));
        let x = |file| folder.draws(file).column("x")[0];
        assert!((x("again/optimize.csv") - x("mode/optimize.csv")).abs() < 1e-12);
    }
}
