//! `stannic sample`: its folder, its table and its warnings.

use super::{Folder, assert_mentions};

const SHORT: &str = "sample m.stan --data d.json --warmup 100 --draws 50";

#[test]
fn a_default_fit_has_four_chains_and_a_table() {
    let folder = Folder::with_example("occupancy");
    let (stdout, stderr) = folder.succeed("sample m.stan --data d.json --seed 1");
    assert_mentions(&stdout, &["4 chains of 1000 draws", "seed 1", "m-fit", "ess_bulk"]);
    assert_eq!(stderr, "");
    let chain = |id| folder.draws(&format!("m-fit/chain_{id}.csv"));
    assert!((1..=4).all(|id| chain(id).rows.len() == 1000));

    let mean = (1..=4).map(|id| chain(id).mean_and_sd("psi").0).sum::<f64>() / 4.0;
    let row = stdout.lines().find(|line| line.starts_with("psi ")).unwrap();
    assert_eq!(row.split_whitespace().nth(1).unwrap(), format!("{mean:.3}"));
}

#[test]
fn the_draws_are_those_of_run_at_full_precision() {
    let folder = Folder::new();
    folder
        .succeed(&format!("{SHORT} --seed 7 --chains 2 --adapt-delta 0.9 --thin 2 --save-warmup"));
    folder.succeed(
        "run m.stan sample num_warmup=100 num_samples=50 thin=2 save_warmup=1 adapt delta=0.9 \
         id=2 data file=d.json random seed=7 output sig_figs=17",
    );
    assert_eq!(folder.draws("m-fit/chain_2.csv"), folder.draws("output.csv"));
}

#[test]
fn an_earlier_fit_is_replaced_only_when_asked() {
    let folder = Folder::new();
    folder.succeed(SHORT);
    let first = folder.read("m-fit/chain_1.csv");
    assert_mentions(&folder.succeed(SHORT).0, &["m-fit-2"]);
    assert_mentions(&folder.fail(&format!("{SHORT} --output m-fit")), &["m-fit", "--overwrite"]);
    assert_eq!(folder.read("m-fit/chain_1.csv"), first);

    folder.write("m-fit/notes.txt", "mine");
    folder.succeed(&format!("{SHORT} --output m-fit --overwrite --chains 2"));
    assert_ne!(folder.read("m-fit/chain_1.csv"), first);
    assert!(!folder.path("m-fit/chain_3.csv").exists());
    assert_eq!(folder.read("m-fit/notes.txt"), "mine");
}

#[test]
fn an_overwritten_fit_goes_whole_and_only_at_the_first_draw() {
    let folder = Folder::new();
    folder.succeed(&format!("{SHORT} --save-metric"));
    let again = format!("{SHORT} --output m-fit --overwrite --threads 1");
    folder.write("m.stan", "parameters { real x; } model { }");
    folder.fail(&again);
    folder.write("m.stan", super::PROGRAM);
    folder.succeed("resume m-fit --draws 60");

    folder.write("m.stan", "generated quantities { if (normal_rng(0, 1) > 2) fatal_error(1); }");
    folder.fail(&format!("{again} --seed 1").replace("--draws 50", "--draws 5000"));
    assert!(folder.path("m-fit/chain_1.csv").exists());
    assert!(!folder.path("m-fit/chain_2.csv").exists());
    assert!(!folder.path("m-fit/chain_1_metric.json").exists());
}

#[test]
fn a_fit_that_fails_leaves_no_empty_folder() {
    let folder = Folder::with_program("parameters { real x; } model { }");
    assert_mentions(&folder.fail("sample m.stan"), &["improper"]);
    assert!(!folder.path("m-fit").exists());
}

#[test]
fn the_table_stays_short_unless_variables_are_named() {
    let folder = Folder::with_program(
        "generated quantities { array[300] real z = normal_rng(rep_vector(0, 300), 1); int k = 3; }",
    );
    let (stdout, _) = folder.succeed("sample m.stan --draws 20");
    assert_mentions(&stdout, &["\nz[1] ", "\nk ", "30 of 302 columns"]);
    assert_mentions(&folder.read("m-fit/chain_1.csv"), &["algorithm = fixed_param"]);
    let (stdout, _) = folder.succeed("sample m.stan --draws 20 --variables z");
    assert_eq!(stdout.lines().filter(|line| line.starts_with("z[")).count(), 300);
    assert_mentions(&folder.fail("sample m.stan --variables zz"), &["`zz`"]);
}

#[test]
fn poor_fits_are_flagged() {
    let funnel = Folder::with_program(
        "parameters { real v; vector[5] x; } model { v ~ normal(0, 3); x ~ normal(0, exp(v)); }",
    );
    assert_mentions(&funnel.succeed("sample m.stan --seed 1").1, &["diverged"]);
    let wide = Folder::with_program("parameters { real x; } model { x ~ normal(0, 10000); }");
    let (_, stderr) = wide.succeed("sample m.stan --seed 1 --warmup 0 --max-depth 2");
    assert_mentions(&stderr, &["tree depth of 2", "R-hat", "effective sample size"]);
}

#[test]
fn independent_draws_get_no_warning_about_mixing() {
    let folder = Folder::with_program("generated quantities { real x = normal_rng(0, 1); }");
    for command in ["sample m.stan --chains 1 --draws 20 --seed 1", "summary m-fit"] {
        assert_eq!(folder.succeed(command).1, "");
    }
}

#[test]
fn the_short_table_gives_its_room_to_the_parameters() {
    let folder = Folder::with_program(
        "parameters { vector[20] b; } model { b ~ std_normal(); }
         generated quantities { vector[40] log_lik = rep_vector(b[1], 40), y_rep = log_lik; }",
    );
    for method in ["sample --warmup 20 --draws 5 -o fit", "optimize"] {
        let (table, _) = folder.succeed(&format!("{method} m.stan --seed 1"));
        assert_mentions(&table, &["b[20]", "log_lik[1]", "y_rep[1]"]);
        assert!(!table.contains("log_lik[2]") && !table.contains("y_rep[2]"), "{table}");
    }
    assert_mentions(&folder.succeed("generate m.stan --fit fit").0, &["log_lik[15]", "y_rep[15]"]);
}
