//! Fits that must not pass for good ones, and awkward ones that must.

use super::{Folder, assert_mentions, texts};

const DATA: &str = "transformed data {
  vector[8] x = [-2, -1.5, -1, -0.5, 0.5, 1, 1.5, 2]';
  vector[8] group = [0, 0, 0, 0, 0, 0, 1, 1]';
  array[8] int split = {0, 0, 0, 0, 1, 1, 1, 1};
  array[8] int mixed = {0, 1, 0, 0, 1, 0, 1, 1};
}";

/// The command line for each warmup.
fn runs() -> [String; 2] {
    ["", "metric=diag_e"].map(|form| {
        format!(
            "run m.stan random seed=1 sample num_warmup=200 num_samples=100 algorithm=hmc {form} \
             engine=nuts max_depth=6"
        )
    })
}

fn program(parameters: &str, model: &str) -> Folder {
    Folder::with_program(&format!("{DATA}\nparameters {{ {parameters} }}\nmodel {{ {model} }}"))
}

#[test]
fn an_improper_posterior_is_an_error() {
    for (parameters, model) in [
        ("real a;", ""),
        ("real a; real b;", "a ~ normal(5000, 1);"),
        ("real a; real<lower=0> b;", "a ~ std_normal();"),
        ("real a; real b;", "split ~ bernoulli_logit(a + b * x);"),
        ("real a; real b;", "mixed ~ bernoulli_logit(a + b * group);"),
        ("real a; real b;", "mixed ~ bernoulli_logit(a + b * (1 - group));"),
        ("real a; real b; real<lower=0> s;", "x ~ normal(a + 0.3 * b, s); s ~ exponential(1);"),
        ("real a; vector[2] b;", "x ~ normal(a + b[1] * group + b[2] * (1 - group), 1);"),
        ("real a; real b;", "a ~ std_normal(); target += b;"),
        ("real<lower=0> a; real b;", "x ~ normal(a * b, 1); b ~ std_normal(); target += -log(a);"),
        ("real a; real b;", "a ~ std_normal(); target += -0.4 * log1p(b^2);"),
        ("real<lower=0> a; real<lower=0> b;", "x ~ normal(0, a * b); a * b ~ lognormal(0, 1);"),
    ] {
        let folder = program(parameters, model);
        for line in runs() {
            let output = folder.command(&line).output().unwrap();
            assert_eq!(output.status.code(), Some(1), "{model} {line}");
            assert_mentions(&texts(output, 1).1, &["improper"]);
        }
    }
}

#[test]
fn the_draws_of_an_improper_posterior_are_written_and_its_parameter_is_named() {
    let folder = program("real a; vector[2] b;", "a ~ std_normal(); b[1] ~ std_normal();");
    let (stdout, stderr) = texts(folder.command(&runs()[1]).output().unwrap(), 1);
    assert_mentions(&stderr, &["b.2", "m.stan:7", "draws are written"]);
    assert_eq!(folder.draws("output.csv").rows.len(), 100);
    assert!(stdout.contains("improper") && !stdout.contains("100%") && !stdout.contains("Elapsed"));
}

#[test]
fn wide_and_heavy_tailed_posteriors_are_not_taken_for_improper() {
    for (parameters, model) in [
        ("vector[3] a;", "a ~ cauchy(0, 1);"),
        ("real a; real b;", "a ~ student_t(0.2, 0, 1); b ~ std_normal();"),
        ("real<lower=0> a; real b;", "a ~ cauchy(0, 100); b ~ normal(0, a);"),
        (
            "real<lower=0> a; real<lower=0> b;",
            "a ~ gamma(0.001, 0.001); b ~ inv_gamma(0.001, 0.001);",
        ),
        ("real a; real b;", "a ~ std_normal(); b ~ normal(0, 1e12);"),
        ("real a; real<lower=0> b;", "a ~ uniform(-1e6, 1e6); b ~ uniform(0, 1e6);"),
        ("real a; real b;", "x ~ normal(a + b, 1); [a, b] ~ normal(0, 1e6);"),
        ("real a; real b;", "split ~ bernoulli_logit(a + b * x); [a, b] ~ cauchy(0, 2.5);"),
        ("simplex[5] a;", "a ~ dirichlet(rep_vector(0.001, 5));"),
        ("real<lower=0> a; real b;", "a ~ gamma(0.003, 1); b ~ normal(log(a), 1);"),
        ("vector<lower=0>[5] a;", "a ~ gamma(0.001, 0.001);"),
        ("ordered[2] a;", "a ~ normal(0, 1e4);"),
    ] {
        let folder = program(parameters, model);
        for line in runs() {
            let output = folder.command(&line).output().unwrap();
            let stderr = String::from_utf8_lossy(&output.stderr);
            assert!(output.status.success(), "{model} {line}\n{stderr}");
        }
    }
}

#[test]
fn a_chain_that_never_moves_in_a_hundred_draws_is_an_error() {
    let folder = program("real a;", "a ~ normal(0, 1e-6);");
    let line = "run m.stan random seed=1 sample num_chains=2 num_warmup=0 adapt engaged=0";
    folder.succeed(&format!("{line} num_samples=99"));
    let message = folder.fail(&format!("{line} num_samples=100"));
    assert_mentions(&message, &["chain 1 never moved in 100 draws", "step size"]);
    assert_eq!(folder.draws("output_2.csv").rows.len(), 100);

    // So far from the mode, rounding hides every prior.
    let folder = program("real<lower=0> a; real b;", "b ~ cauchy(0, 1); target += -a - 1e130 / a;");
    let output = folder.command(&runs()[1]).output().unwrap();
    assert!(!String::from_utf8_lossy(&output.stderr).contains("improper"));

    let folder = program("real a;", "if (a != 0) reject(\"only zero\");");
    let message = folder.fail("sample m.stan --init 0 --warmup 0");
    assert_mentions(&message, &["never moved", "only zero", "m.stan:8"]);
    assert_eq!(folder.draws("m-fit/chain_4.csv").rows.len(), 1000);
}

#[test]
fn failed_initialisation_names_the_line_and_the_value() {
    for (model, parts) in [
        ("\n x ~ normal(0, a - 2.5);", &["m.stan:9", "-2.5"][..]),
        ("a ~ std_normal();\n\n target += log(a);", &["m.stan:10", "-inf"]),
        ("target += cbrt(a);", &["m.stan:7", "gradient", "inf"]),
    ] {
        assert_mentions(&program("real a;", model).fail("sample m.stan --init 0"), parts);
    }
}
