//! A method that fails says why.

use super::*;

#[test]
fn a_proper_posterior_whose_density_has_no_bound_is_not_said_to_be_improper() {
    let folder = Folder::with_program(
        "parameters { real mu; real<lower=0> tau; vector[8] theta; }
         model {
           mu ~ normal(0, 5);
           tau ~ cauchy(0, 5);
           theta ~ normal(mu, tau);
           [28, 8, -3, 7, -1, 1, 18, 12] ~ normal(theta, [15, 10, 16, 11, 9, 11, 10, 18]);
         }",
    );
    // Whether a path ends in the funnel's neck, or stalls above it, turns on rounding.
    let run = |seed| folder.command(&format!("pathfinder m.stan --paths 1 --seed {seed}")).output();
    let failure = (1..20).map(|seed| run(seed).unwrap()).find(|output| !output.status.success());
    let message = crate::texts(failure.unwrap(), 1).1;
    assert_mentions(&message, &["without bound", "may have a scale that can shrink to zero"]);
}

#[test]
fn an_improper_density_is_named_by_every_method() {
    let folder = Folder::with_program(
        "parameters { real a; real b; } model { a ~ std_normal(); target += -b; }",
    );
    for (method, complaint) in [
        ("optimize", "grows without bound as `b` falls"),
        ("optimize --algorithm bfgs", "grows without bound as `b` falls"),
        ("variational", "improper"),
        ("laplace", "grows without bound"),
        ("pathfinder", "improper"),
    ] {
        assert_mentions(&folder.fail(&format!("{method} m.stan --seed 1")), &[complaint]);
    }
    folder.write("m.stan", "parameters { real a; real b; } model { a ~ std_normal(); }");
    for method in ["variational", "variational --algorithm fullrank", "pathfinder"] {
        assert_mentions(
            &folder.fail(&format!("{method} m.stan --seed 1")),
            &["improper", "however far b goes"],
        );
    }
    assert_mentions(&folder.fail("laplace m.stan --seed 1"), &["not positive definite", "`b`"]);
}

#[test]
fn a_failed_line_search_names_the_obstacle_and_keeps_the_last_point() {
    let folder = Folder::with_program("parameters { real s; }\nmodel { s ~ exponential(1); }");
    let output = folder.command("run m.stan optimize random seed=1").output().unwrap();
    let (console, error) = texts(output, 1);
    assert_mentions(&console, &["Optimization terminated with error: \n  Line search failed"]);
    assert_mentions(&error, &["the line search failed", "slope in `s`", "m.stan:2"]);
    assert_near(&folder.draws("output.csv").rows[0], &[0.0, -1.0, 0.0], 1e-6);
}

#[test]
fn the_neck_of_a_funnel_is_never_quietly_taken_for_a_mode() {
    let folder = Folder::with_program(
        "parameters { real<lower=0> tau; real mu; vector[4] theta; }
         model { theta ~ normal(mu, tau); [3, -1, 0.5, 2] ~ normal(theta, 10); }",
    );
    for seed in 1..=5 {
        let output = folder.command(&format!("optimize m.stan --seed {seed}")).output().unwrap();
        let complaint = String::from_utf8(output.stderr).unwrap();
        assert!(
            complaint.contains("as `tau` falls") || complaint.contains("the slope in"),
            "{seed}"
        );
    }
}

#[test]
fn advi_says_where_it_diverged() {
    let line = "variational m.stan --data d.json --seed 1 --eta 1e6";
    let folder = workshops();
    assert_mentions(&folder.fail(line), &["ADVI diverged at iteration", "eta = 1000000"]);
    assert!(!folder.path("m-fit").exists());
}

#[test]
fn bad_starts_and_requests_are_refused() {
    let folder = Folder::new();
    folder.write("start.json", r#"{"mu": 1, "sigma": -1}"#);
    folder.write("draws.csv", "mu,sigma\n1,1\n2,2\n");
    for (method, complaint) in [
        ("optimize init=start.json", "start.json: sigma is -1"),
        ("variational init=start.json", "start.json: sigma is -1"),
        ("pathfinder init=start.json", "start.json: sigma is -1"),
        ("diagnose init=start.json", "start.json: sigma is -1"),
        ("laplace mode=start.json", "start.json: sigma is -1"),
        ("laplace mode=draws.csv", "a mode is one point"),
        ("laplace", "needs `mode=`"),
        ("generate_quantities", "needs `fitted_params=`"),
    ] {
        assert_mentions(
            &folder.fail(&format!("run m.stan data file=d.json {method}")),
            &[complaint],
        );
    }
    folder.write("m.stan", "parameters { vector[20001] x; } model { x ~ std_normal(); }");
    assert_mentions(&folder.fail("optimize m.stan --algorithm bfgs"), &["at most 20000"]);
    assert_mentions(&folder.fail("generate m.stan --fit draws.csv"), &["no generated quantities"]);
    folder.write("m.stan", "generated quantities { real x = 1; }");
    assert_mentions(&folder.fail("pathfinder m.stan"), &["no parameters"]);
    assert!(!folder.path("output.csv").exists());
}
