//! Multivariate distributions: generators against their moments, tails, and refusals.

use crate::support::{
    assert_close, draws, evaluate, failure, gradient, model, try_evaluate, try_gradient,
};

const CONSTANTS: &str = "
    vector[4] theta = [0.2, 0, 0.5, 0.3]';
    vector[3] alpha = [0.3, 2, 5]';
    vector[3] mu = [1, -2, 0.5]';
    matrix[3, 3] S = [[2, 0.8, -0.3], [0.8, 1, 0.2], [-0.3, 0.2, 1.5]];
    matrix[3, 3] L = cholesky_decompose(S);
    matrix[2, 3] log_omega = [[-1, -3, -0.5], [-2, -1, -1]];
    matrix[2, 2] Gamma = [[0.8, 0.2], [0.4, 0.6]];";

/// Every variable that `statements` declare at their top level, other than `draw`, must have mean
/// zero to within five standard errors.
#[track_caller]
fn assert_centred(statements: &str) {
    const COUNT: usize = 10_000;
    let source =
        format!("transformed data {{ {CONSTANTS} }} generated quantities {{ {statements} }}");
    for (name, sample) in
        draws(&source, COUNT).into_iter().filter(|(name, _)| !name.starts_with("draw"))
    {
        let mean = sample.iter().sum::<f64>() / COUNT as f64;
        let variance = sample.iter().map(|x| (x - mean).powi(2)).sum::<f64>() / COUNT as f64;
        let allowed = 5.0 * (variance / COUNT as f64).sqrt() + 1e-12;
        assert!(mean.abs() <= allowed, "{name} has mean {mean} in {statements}");
    }
}

#[test]
fn outcomes_come_with_their_chances() {
    let ordinal = |link: &str| {
        let chance = |y| format!("exp(ordered_{link}_lpmf({y} | 0.7, [-1, 0.5, 1]'))");
        let chances = format!("[{}]'", [1, 2, 3, 4].map(chance).join(", "));
        (format!("ordered_{link}_rng(0.7, [-1, 0.5, 1]')"), chances)
    };
    for (call, chances) in [
        ("categorical_rng(theta)".into(), "theta".into()),
        ("categorical_logit_rng(3 * theta + 900)".into(), "softmax(3 * theta)".into()),
        ordinal("logistic"),
        ordinal("probit"),
    ] {
        assert_centred(&format!("vector[4] error = one_hot_vector(4, {call}) - {chances};"));
    }
}

#[test]
fn counts_and_shares_have_their_moments() {
    // The covariance of each is `spread (diag(p) - p p')`.
    for (call, p, total, spread) in [
        ("multinomial_rng(theta[2 : 4] / 0.8, 20)", "theta[2 : 4] / 0.8", 20.0, 20.0),
        ("multinomial_logit_rng(mu, 300)", "softmax(mu)", 300.0, 300.0),
        ("dirichlet_multinomial_rng(alpha, 10)", "alpha / 7.3", 10.0, 10.0 * 17.3 / 8.3),
        ("dirichlet_rng(alpha)", "alpha / 7.3", 1.0, 1.0 / 8.3),
        ("dirichlet_rng(alpha / 7300)", "alpha / 7.3", 1.0, 1.0 / 1.001),
    ] {
        assert_centred(&format!(
            "vector[3] error = to_vector({call}) - {total} * {p};
             real excess = sum(error);
             matrix[3, 3] second = error * error' - {spread} * (diag_matrix({p}) - ({p}) * ({p})');"
        ));
    }
}

#[test]
fn vectors_have_their_moments() {
    for (call, spread) in [
        ("multi_normal_rng(mu, S)", 1.0),
        ("multi_normal_cholesky_rng({-mu', mu'}, L)[2]", 1.0),
        ("multi_student_t_rng(10, {-mu, mu}, S)[2]", 1.25),
        ("multi_student_t_cholesky_rng(10, mu', L)", 1.25),
    ] {
        assert_centred(&format!(
            "vector[3] error = {call} - mu; matrix[3, 3] second = error * error' - {spread} * S;"
        ));
    }
}

#[test]
fn correlations_have_their_moments() {
    // Each is 2 beta(η + K/2 - 1, η + K/2 - 1) - 1, with variance 1 / (2 η + K - 1).
    for call in ["lkj_corr_rng(4, 0.75)", "tcrossprod(lkj_corr_cholesky_rng(4, 0.75))"] {
        assert_centred(&format!(
            "corr_matrix[4] draw = {call};
             matrix[4, 4] error = add_diag(draw, -1);
             matrix[4, 4] second = add_diag(square(error) - 1 / 4.5, 1 / 4.5);"
        ));
    }
}

#[test]
fn covariances_have_their_moments() {
    for call in ["wishart_rng(4.5, S)", "tcrossprod(wishart_cholesky_rng(4.5, L))"] {
        assert_centred(&format!(
            "matrix[3, 3] error = {call} - 4.5 * S;
             matrix[3, 3] second = square(error) - 4.5 * (square(S) + diagonal(S) * diagonal(S)');"
        ));
    }
    for call in ["inv_wishart_rng(12, S)", "tcrossprod(inv_wishart_cholesky_rng(12, L))"] {
        assert_centred(&format!(
            "cov_matrix[3] draw = {call};
             matrix[3, 3] error = draw - S / 8;
             matrix[3, 3] inverted = inverse(draw) - 12 * inverse(S);"
        ));
    }
}

#[test]
fn hidden_paths_come_with_their_chances() {
    assert_centred(
        "array[3] int draw = hmm_latent_rng(log_omega, Gamma, [0.3, 0.7]');
         row_vector[3] error = to_row_vector(draw) - 1
                               - hmm_hidden_state_prob(log_omega, Gamma, [0.3, 0.7]')[2];
         real path = (draw[1] == 1 && draw[2] == 2 && draw[3] == 2)
                     - 0.3 * 0.2 * 0.6 * exp(-3 - hmm_marginal(log_omega, Gamma, [0.3, 0.7]'));",
    );
}

#[test]
fn unlikely_observations_do_not_underflow_a_hidden_markov_model() {
    let marginal = |shift: f64| {
        evaluate(&format!(
            "hmm_marginal([[-1, -3], [-2, -1]] - {shift}, [[0.8, 0.2], [0.4, 0.6]], [0.3, 0.7]')"
        ))
    };
    assert_close(marginal(2000.0), marginal(0.0) - 4000.0, 1e-14);
}

#[test]
fn ordinal_masses_are_accurate_in_both_tails() {
    // From mpmath. The cut points are symmetric, so both signs of the location give the same.
    for (link, eta, wanted, slope) in [
        ("probit", 40.0, -802.626881713128, -39.973140181501606),
        ("logistic", 800.0, -802.3021684610441, -1.0),
    ] {
        let source = format!(
            "parameters {{ real eta; }} model {{ 2 ~ ordered_{link}(eta, [-0.05, 0.05]'); }}"
        );
        for sign in [-1.0, 1.0] {
            let (log_mass, slopes) = gradient(&model(&source, ""), &[sign * eta]);
            assert_close(log_mass, wanted, 1e-12);
            assert_close(slopes[0], sign * slope, 1e-10);
        }
    }
}

#[test]
fn ordered_probit_counts_every_outcome_at_one_location() {
    let mass = |y: &str| evaluate(&format!("ordered_probit_lpmf({y} | 0.3, [-1, 1]')"));
    assert_close(mass("{1, 2, 3}"), mass("1") + mass("2") + mass("3"), 1e-14);
}

#[test]
fn many_variates_far_from_the_origin_keep_their_digits() {
    let source = |statement: &str| {
        format!(
            "transformed data {{
               {CONSTANTS}
               array[50] vector[3] y;
               for (n in 1 : 50) y[n] = 1e7 + [sin(n), cos(3 * n), sin(n)]';
             }}
             parameters {{ vector[3] shift; real<lower=0> scale; }}
             model {{ {statement} }}"
        )
    };
    let at = |statement| gradient(&model(&source(statement), ""), &[0.25, -0.5, 1.0, 0.3]);
    let together = at("y ~ multi_normal(1e7 + shift, scale * S);");
    let apart = at("for (each in y) each ~ multi_normal(1e7 + shift, scale * S);");
    assert_close(together.0, apart.0, 1e-7);
    together.1.into_iter().zip(apart.1).for_each(|(a, b)| assert_close(a, b, 1e-7));
}

#[test]
fn known_arguments_are_checked() {
    const UNIT: &str = "[[1, 0], [0, 1]]";
    for (call, expected) in [
        ("categorical_lpmf(3 | [0.5, 0.5]')", "an outcome is 3"),
        ("categorical_lpmf(1 | [0.5, 0.6]')", "simplex theta"),
        ("categorical_logit_lpmf(1 | [0, negative_infinity()]')", "must be finite"),
        ("categorical_logit_glm_lpmf({1, 2, 1} | UNIT, [0, 0]', UNIT)", "rows of x (2)"),
        ("categorical_logit_glm_lpmf(1 | UNIT, [0, not_a_number()]', UNIT)", "must be finite"),
        ("categorical_rng([-0.5, 1.5]')", "theta[1] is -0.5"),
        ("ordered_logistic_lpmf(1 | 0, [1, 1]')", "c[2] is 1"),
        ("ordered_logistic_lpmf({1, 2} | [0, 0, 0]', [1]')", "locations (3)"),
        ("ordered_logistic_glm_lpmf(3 | UNIT, [0, 0]', [1]')", "an outcome is 3"),
        ("ordered_probit_lpmf(1 | 0, [0, positive_infinity()]')", "a cut point is inf"),
        ("multinomial_lpmf({1, -1} | [0.5, 0.5]')", "the counts is -1"),
        ("multinomial_rng([0.5, 0.5]', -1)[1]", "trials is -1"),
        ("dirichlet_lpdf([0.5, 0.5]' | [1, 0]')", "alpha is 0"),
        ("dirichlet_multinomial_lpmf({1} | [1, 1]')", "counts (1)"),
        ("multi_normal_lpdf([0, 0]' | [0, 0]', [[1, 2], [2, 1]])", "not positive definite"),
        ("multi_normal_prec_lpdf([0, 0]' | [0, 0]', [[1, 0.1], [0, 1]])", "symmetric"),
        ("multi_normal_lpdf([0, 0]' | [0]', UNIT)", "elements of mu (1)"),
        ("multi_normal_cholesky_lpdf({[0, 0]'} | [0, 0]', [[1, 1], [0, 1]])", "lower triangular"),
        ("multi_normal_rng([0, 0, 0]', UNIT)[1]", "elements of mu (3)"),
        ("multi_student_t_lpdf([0, 0]' | 0, [0, 0]', UNIT)", "nu is 0"),
        ("multi_gp_lpdf(UNIT | UNIT, [1, 0]')", "w is 0"),
        ("lkj_corr_lpdf(2 * UNIT | 1)", "y[1, 1] is 2"),
        ("lkj_corr_cholesky_lpdf(UNIT | 0)", "eta is 0"),
        ("lkj_corr_rng(2000000000, 1)[1, 1]", "over the limit"),
        ("wishart_lpdf(UNIT | 1, UNIT)", "greater than 1"),
        ("inv_wishart_cholesky_lpdf(-UNIT | 3, UNIT)", "positive diagonal"),
        (
            "gaussian_dlm_obs_lpdf(UNIT | UNIT, UNIT, UNIT, -UNIT, [0, 0]', UNIT)",
            "W is not positive semi",
        ),
        ("hmm_marginal(UNIT, 2 * UNIT, [0.5, 0.5]')", "row 1 of Gamma"),
        ("wiener_lpdf(0.2 | 1, 0.3, 0.5, 0)", "greater than the non-decision time"),
        ("wiener_lcdf_unnorm(1, 1, 0.3, 0.2, 0, 0, 0.5, 0)", "reaches a boundary"),
    ] {
        let message = try_evaluate(&call.replace("UNIT", UNIT)).expect_err(call);
        assert!(message.contains(expected), "{call}: {message}");
    }
}

#[test]
fn traced_arguments_are_checked() {
    for (statement, expected) in [
        ("1 ~ categorical([0.5, x]');", "simplex theta"),
        ("1 + 2 * (x > 1) ~ categorical_logit([0, x]');", "an outcome is 3"),
        ("1 ~ ordered_logistic(0, [x, 1]');", "c[2] is 1"),
        ("[0, 0]' ~ multi_normal([0, 0]', [[1, x], [x, 1]]);", "not positive definite"),
        ("[[1, 0], [0, 1]] ~ wishart(2 - x, [[1, 0], [0, 1]]);", "nu is 0"),
        ("1 ~ wiener(1, x, 0.5, 0);", "non-decision time"),
    ] {
        let source = format!("parameters {{ real x; }} model {{ {statement} }}");
        let model = model(&source, "");
        assert!(gradient(&model, &[0.5]).0.is_finite(), "{statement}");
        assert!(!try_gradient(&model, &[2.0]).unwrap().0.is_finite(), "{statement}");
        let message = failure(&source, "", 2.0);
        assert!(message.contains(expected), "{statement}: {message}");
    }
}
