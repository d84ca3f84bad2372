//! NUTS on Stan programs whose posteriors are known.

use super::Folder;

/// Checks each column's mean and standard deviation, to about five Monte Carlo errors.
#[track_caller]
fn expect(program: &str, moments: &[(&str, f64, f64)]) {
    let folder = Folder::with_program(program);
    folder.succeed("run m.stan sample num_samples=20000 random seed=1");
    let draws = folder.draws("output.csv");
    for &(name, mean, sd) in moments {
        let found = draws.mean_and_sd(name);
        let close = (found.0 - mean).abs() < 0.06 * sd && (found.1 - sd).abs() < 0.06 * sd;
        assert!(close, "{name} has {found:?}, not {:?}", (mean, sd));
    }
}

fn beta(name: &str, a: f64, b: f64) -> (&str, f64, f64) {
    (name, a / (a + b), (a * b / (a + b + 1.0)).sqrt() / (a + b))
}

#[test]
fn a_binomial_with_a_beta_prior() {
    let program = "parameters { real<lower=0, upper=1> p; }
                   model { p ~ beta(2, 3); 1 ~ binomial(6, p); }";
    expect(program, &[beta("p", 3.0, 8.0)]);
}

#[test]
fn counts_with_a_gamma_prior() {
    let program = "parameters { real<lower=0> rate; }
                   model { rate ~ gamma(2, 1); {0, 3, 1} ~ poisson(rate); }";
    expect(program, &[("rate", 6.0 / 4.0, 6.0_f64.sqrt() / 4.0)]);
}

#[test]
fn a_normal_mean_and_its_prediction() {
    let program = "parameters { real mu; }
                   model { mu ~ normal(0, 1); [1, 2, 5] ~ normal(mu, 1); }
                   generated quantities { real next = normal_rng(mu, 1); }";
    expect(program, &[("mu", 2.0, 0.5), ("next", 2.0, 1.25_f64.sqrt())]);
}

#[test]
fn a_simplex_with_counts() {
    let program = "parameters { simplex[3] p; } model { target += [1, 0, 4] * log(p); }";
    expect(program, &[beta("p.1", 2.0, 6.0), beta("p.2", 1.0, 7.0), beta("p.3", 5.0, 3.0)]);
}

#[test]
fn an_ordered_pair_of_normals() {
    let program = "parameters { ordered[2] x; } model { x ~ normal(0, 1); }";
    let mean = std::f64::consts::FRAC_1_PI.sqrt();
    let sd = (1.0 - mean * mean).sqrt();
    expect(program, &[("x.1", -mean, sd), ("x.2", mean, sd)]);
}

#[test]
fn the_example_models_recover_the_values_that_made_their_data() {
    let examples: [(&str, &[(&str, f64)]); 3] = [
        ("logistic", &[("intercept", -0.5), ("slopes.1", 1.2), ("slopes.2", -0.8)]),
        ("occupancy", &[("psi", 0.6), ("p", 0.35)]),
        ("edna", &[("psi", 0.7), ("theta", 0.5), ("p", 0.4)]),
    ];
    for (example, truths) in examples {
        let folder = Folder::with_example(example);
        folder.succeed("run m.stan sample data file=d.json random seed=1");
        let draws = folder.draws("output.csv");
        for &(name, truth) in truths {
            let (mean, sd) = draws.mean_and_sd(name);
            assert!((mean - truth).abs() < 3.0 * sd && sd < 0.3, "{example}: {name} {mean} {sd}");
        }
    }
}

/// The mode at -1.9 holds a share of 1e-22, but nearly a quarter of the random starts lie on its slopes.
#[test]
fn a_negligible_mode_catches_fewer_chains_than_under_stans_warmup() {
    let program = "parameters { real x; }
                   model { target += log_sum_exp(-50 - 200 * square(x + 1.9), -200 * square(x)); }";
    let caught = |metric: &str| {
        let folder = Folder::with_program(program);
        folder.succeed(&format!(
            "run m.stan sample num_samples=1 num_warmup=300 num_chains=100 {metric} random seed=1"
        ));
        (1..=100)
            .filter(|id| folder.draws(&format!("output_{id}.csv")).column("x")[0] < -1.0)
            .count()
    };
    let (stan, default) = (caught("algorithm=hmc metric=diag_e"), caught(""));
    assert!(stan >= 8 && default <= 3, "{stan} and {default}");
}
