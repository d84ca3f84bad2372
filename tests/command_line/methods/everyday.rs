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
        &warnings("laplace m.stan --mode mode"),
        &["from the true mode", "with the Jacobian"],
    );

    folder.write("m.stan", "parameters { vector[20] x; } model { x ~ cauchy(0, 1); }");
    assert_mentions(&warnings("laplace m.stan --init 0"), &["Pareto k is", "above 0.7"]);
}
