//! `stannic run`: its files, its console lines, and what a seed fixes.

use super::{Folder, assert_mentions, texts};

const SHORT: &str =
    "run m.stan data file=d.json random seed=1 sample num_warmup=100 num_samples=20";

/// The text with each number that varies from run to run, or by processor, made `N`.
fn layout(text: &str) -> String {
    let varies = |line: &str| {
        let start = line.trim_start_matches(['#', ' ']);
        let labelled = ["Step size", "Elapsed", "start_datetime", "stanc_version"];
        start.starts_with(|first: char| first == '-' || first.is_ascii_digit())
            || labelled.iter().any(|label| start.starts_with(label))
    };
    let mask = |line: &str| {
        let mut masked = String::new();
        for character in line.replace("e-", "").chars() {
            if !(character.is_ascii_digit() || matches!(character, '.' | '-')) {
                masked.push(character);
            } else if !masked.ends_with('N') {
                masked.push('N');
            }
        }
        masked.replace("WarmNup", "Warm-up")
    };
    text.lines().map(|line| if varies(line) { mask(line) } else { line.into() } + "\n").collect()
}

#[test]
fn the_console_and_the_file_have_the_layout_that_clients_read() {
    let folder = Folder::new();
    let (stdout, _) = folder.succeed(&format!("{SHORT} thin=10 save_warmup=1 output refresh=60"));
    insta::assert_snapshot!("console", layout(&stdout));
    insta::assert_snapshot!("file", layout(&folder.read("output.csv")));
}

#[test]
fn a_chain_depends_on_its_seed_and_id_but_not_on_threads() {
    let folder = Folder::new();
    folder.succeed(&format!("{SHORT} num_chains=3 output file=a.csv"));
    folder.succeed(&format!("{SHORT} num_chains=3 num_threads=3 output file=x.csv,y.csv,z.csv"));
    folder.succeed(&format!("{SHORT} id=3 output file=alone.csv"));
    for (first, second) in [("a_1", "x"), ("a_2", "y"), ("a_3", "z"), ("a_3", "alone")] {
        assert_eq!(folder.draws(&format!("{first}.csv")), folder.draws(&format!("{second}.csv")));
    }
    assert_ne!(folder.draws("a_1.csv"), folder.draws("a_2.csv"));
    assert_mentions(&folder.read("a_2.csv"), &["\n# id = 2\n"]);
}

#[test]
fn the_default_seed_is_random_and_recorded() {
    let folder = Folder::new();
    let line = "run m.stan sample num_samples=5 data file=d.json output";
    folder.succeed(&format!("{line} file=a.csv"));
    folder.succeed(&format!("{line} file=b.csv"));
    assert_ne!(folder.draws("a.csv"), folder.draws("b.csv"));
    let text = folder.read("a.csv");
    let seed = text.lines().find_map(|line| line.strip_prefix("#   seed = ")).unwrap();
    folder.succeed(&format!("{line} file=b.csv random seed={seed}"));
    assert_eq!(folder.draws("a.csv"), folder.draws("b.csv"));
}

#[test]
fn transformed_data_is_shared_by_chains_and_generated_quantities_are_not() {
    let folder = Folder::with_program(
        "transformed data { real once = normal_rng(0, 1); }
         generated quantities { real shared = once; real own = normal_rng(0, 1); }",
    );
    folder.succeed("run m.stan sample num_samples=2 num_chains=2");
    let (first, second) = (folder.draws("output_1.csv"), folder.draws("output_2.csv"));
    assert_eq!(first.column("shared"), second.column("shared"));
    assert_ne!(first.column("own"), second.column("own"));
}

#[test]
fn thinning_and_saved_warmup_select_rows_of_the_same_chain() {
    let folder = Folder::new();
    folder.succeed(&format!("{SHORT} output file=all.csv"));
    folder.succeed(&format!("{SHORT} thin=3 output file=thin.csv"));
    folder.succeed(&format!("{SHORT} save_warmup=1 output file=warm.csv"));
    let all = folder.draws("all.csv");
    let every_third: Vec<f64> = all.column("mu").into_iter().step_by(3).collect();
    assert_eq!(folder.draws("thin.csv").column("mu"), every_third);
    assert_eq!(folder.draws("warm.csv").rows[100..], all.rows);
}

#[test]
fn sampler_arguments_take_effect() {
    let folder = Folder::new();
    let hmc = "adapt engaged=0 algorithm=hmc stepsize=0.001 engine=nuts max_depth=2";
    folder.succeed(&format!("{SHORT} {hmc}"));
    let draws = folder.draws("output.csv");
    assert_eq!(draws.column("stepsize__"), [0.001; 20]);
    assert_eq!(draws.column("treedepth__"), [2.0; 20]);

    folder.succeed(&format!("{SHORT} {hmc} stepsize_jitter=0.5"));
    assert!(folder.draws("output.csv").mean_and_sd("stepsize__").1 > 1e-4);

    let step_size = |delta| {
        folder.succeed(&format!("{SHORT} adapt delta={delta}"));
        folder.draws("output.csv").column("stepsize__")[0]
    };
    assert!(step_size(0.99) < step_size(0.5));
}

#[test]
fn fixed_param_writes_the_initial_values() {
    let folder = Folder::new();
    let fixed = format!("{SHORT} algorithm=fixed_param");
    folder.write("i.json", r#"{"mu": 1.23456, "sigma": 2}"#);
    folder.succeed(&format!("{fixed} init=i.json output sig_figs=3"));
    let lines = "\nlp__,accept_stat__,mu,sigma,next,large\n0,0,1.23,2,";
    assert_mentions(&folder.read("output.csv"), &[lines, ",1234567890\n"]);

    folder.succeed(&format!("{fixed} init=0"));
    assert_eq!(folder.draws("output.csv").rows[19][..4], [0.0, 0.0, 0.0, 1.0]);

    folder.write("i_4.json", r#"{"mu": 4}"#);
    folder.write("i_5.json", r#"{"mu": 5}"#);
    folder.succeed(&format!("{fixed} num_chains=2 id=4 init=i.json"));
    assert_eq!(folder.draws("output_4.csv").column("mu"), [4.0; 20]);
    assert_eq!(folder.draws("output_5.csv").column("mu"), [5.0; 20]);
}

#[test]
fn log_prob_matches_the_closed_form() {
    let folder = Folder::new();
    folder.write("u.json", r#"{"params_r": [[2, 0], [2, 0.6931471805599453]]}"#);
    folder.write("c.json", r#"{"mu": 2, "sigma": 2}"#);
    // lp = -sigma - 6 log(sigma) - 7 / (2 sigma^2), and the Jacobian adds log(sigma).
    let log_two = 2.0_f64.ln();
    let at_one = [-4.5, 3.0, 1.0];
    let at_two = [-2.875 - 5.0 * log_two, 0.75, -5.25];
    let without_jacobian = [-2.875 - 6.0 * log_two, 0.75, -6.25];
    for (arguments, expected) in [
        ("unconstrained_params=u.json", &[at_one, at_two][..]),
        ("unconstrained_params=u.json --no-optimise", &[at_one, at_two]),
        ("constrained_params=c.json jacobian=0", &[without_jacobian]),
    ] {
        folder.succeed(&format!(
            "run m.stan log_prob {arguments} data file=d.json output sig_figs=17"
        ));
        let draws = folder.draws("output.csv");
        assert_eq!(draws.names, ["lp__", "g_mu", "g_sigma"]);
        assert_eq!(draws.rows.len(), expected.len());
        for (found, expected) in draws.rows.concat().into_iter().zip(expected.concat()) {
            assert!((found - expected).abs() < 1e-12, "{arguments}: {found} is not {expected}");
        }
    }
}

#[test]
fn the_thread_count_may_come_from_the_environment() {
    let folder = Folder::new();
    let output = |value| folder.command(SHORT).env("STAN_NUM_THREADS", value).output().unwrap();
    assert_mentions(&texts(output("3"), 0).0, &["num_threads = 3"]);
    assert_mentions(&texts(output("many"), 1).1, &["STAN_NUM_THREADS", "many"]);
}

#[test]
fn help_lists_the_arguments() {
    insta::assert_snapshot!("help", Folder::new().succeed("run m.stan help").0);
}
