//! Rows from the output tape are those of the evaluator, draw for draw.

use crate::support::{assert_close, model, try_rows};

/// A guard keeps a program's generated quantities off the tape.
const GUARD: &str = "{ real t = u; while (t > 100) t /= 2; }";

fn assert_same_rows(generated: &str) {
    let [taped, evaluated] = ["", GUARD].map(|guard| {
        let source = format!("parameters {{ real u; real<lower=0> s; }} generated quantities {{ {generated} {guard} }}");
        try_rows(&model(&source, ""), &[0.3, -0.2], 40).unwrap()
    });
    assert_ne!(taped[0], taped[1]);
    taped
        .concat()
        .into_iter()
        .zip(evaluated.concat())
        .for_each(|(got, wanted)| assert_close(got, wanted, 1e-12));
}

#[test]
fn independent_draws() {
    assert_same_rows(
        "vector[9] y; for (n in 1:9) y[n] = normal_rng(u * n, s); array[3] int k = poisson_rng([1, s, 2 * s]);",
    );
}

#[test]
fn runs_of_scalar_draws() {
    assert_same_rows(
        "array[6] int k; vector[6] y; for (n in 1:6) k[n] = binomial_rng(9 * n, inv_logit(u));
         for (n in 1:6) y[n] = student_t_rng(3, k[n], s); real a = student_t_rng(4, y[1], 1);
         real b = std_normal_rng() + std_normal_rng() + uniform_rng(u, 2) + uniform_rng(0, s);",
    );
}

#[test]
fn draws_that_need_earlier_draws() {
    assert_same_rows(
        "real a = gamma_rng(2, s); int k = categorical_rng(softmax([a, u, 0]'));
         vector[2] v = multi_normal_rng([[1, 2, 3][k], a]', identity_matrix(2)); real b = exp(v[1]) * (k > 1);",
    );
}

#[test]
fn a_long_chain_of_draws() {
    assert_same_rows("vector[30] y; y[1] = u; for (n in 2:30) y[n] = normal_rng(y[n - 1], s);");
}

#[test]
fn draws_that_are_only_sometimes_made() {
    assert_same_rows(
        "real y = 0; if (bernoulli_rng(0.5)) y = normal_rng(u, s); real z = std_normal_rng();",
    );
    assert_same_rows("real y = u > 5 ? normal_rng(u, s) : 0; real z = std_normal_rng();");
}

#[test]
fn a_check_on_a_draw_still_fails() {
    let source =
        "parameters { real u; } generated quantities { real<upper=2.5> y = normal_rng(u, 0.1); }";
    let message = try_rows(&model(source, ""), &[4.0], 1).unwrap_err();
    assert!(message.contains("2.5"), "{message}");
}
