//! The univariate distributions: their generators, their domains and the edges of their supports.

use crate::support::{
    assert_close, draws, evaluate, gradient, model, try_evaluate, try_gradient, try_row,
};

/// Parameters to draw with. Each draw is held to the distribution's own `_lcdf`.
const GENERATORS: &str = "
    normal(1, 2); std_normal(); student_t(0.7, 1, 2); student_t(40, 1, 2); cauchy(1, 2);
    double_exponential(1, 2); skew_double_exponential(1, 2, 0.2); logistic(1, 2); gumbel(1, 2);
    skew_normal(1, 2, -3); exp_mod_normal(1, 2, 0.4); lognormal(1, 2); exponential(3);
    gamma(0.05, 2); gamma(1e6, 2); inv_gamma(2.5, 3); chi_square(3); inv_chi_square(3);
    scaled_inv_chi_square(3, 2); weibull(0.6, 2); frechet(3, 2); rayleigh(2); pareto(2, 3);
    pareto_type_2(1, 2, 3); uniform(-1, 3); beta(2, 5); beta(0.03, 0.6); beta_proportion(0.2, 9);
    bernoulli(0.3); binomial(12, 0.8); binomial(2000000000, 0.3); beta_binomial(30, 0.4, 2);
    discrete_range(-3, 4); poisson(0.2); poisson(11.5); poisson(12.5); poisson(1e9);
    neg_binomial(2.5, 0.3); neg_binomial_2(40, 0.6); beta_neg_binomial(3, 4, 2); yule_simon(2.5)";

/// Draws whose log cdf at `y` goes by another name.
const OTHER_GENERATORS: &[(&str, &str, &str)] = &[
    ("real", "loglogistic_rng(2, 3)", "log(loglogistic_cdf(y | 2, 3))"),
    ("real", "von_mises_rng(1, 0.8) - 1", "von_mises_lcdf(y | 0, 0.8)"),
    ("real", "von_mises_rng(-1, 1e14) + 1 - 2 * pi()", "normal_lcdf(y | 0, 1e-7)"),
    ("real", "von_mises_rng(0, 0)", "uniform_lcdf(y | -pi(), pi())"),
    ("real", "normal_rng({0, 5}, [1, 2])[2]", "normal_lcdf(y | 5, 2)"),
    ("int", "beta_rng(1e-300, 3e-300) > 0.5", "bernoulli_lcdf(y | 0.25)"),
    ("int", "bernoulli_logit_rng(-1)", "bernoulli_lcdf(y | inv_logit(-1))"),
    ("int", "poisson_log_rng(1.5)", "poisson_lcdf(y | exp(1.5))"),
    ("int", "neg_binomial_2_log_rng(2, 3)", "neg_binomial_2_lcdf(y | exp(2), 3)"),
    (
        "int",
        "bernoulli_logit_glm_rng([[1, 2], [3, -1]], [0, 0.5]', [0.4, 0.3]')[2]",
        "bernoulli_lcdf(y | inv_logit(1.4))",
    ),
    ("int", "hypergeometric_rng(5, 7, 30)", "urn(y, 5, 7, 30)"),
    ("int", "hypergeometric_rng(80, 70, 25)", "urn(y, 80, 70, 25)"),
];

const URN: &str = "
    functions {
      real urn(int y, int n, int a, int b) {
        real total = negative_infinity();
        for (k in max(0, n - b):y) total = log_sum_exp(total, hypergeometric_lpmf(k | n, a, b));
        return total;
      }
    }";

/// Holds the draws to Kolmogorov's bound, which a right generator breaks one time in 100,000.
fn assert_follows(kind: &str, draw: &str, log_cdf: &str, count: usize) {
    let source =
        format!("{URN} generated quantities {{ {kind} y = {draw}; real p = exp({log_cdf}); }}");
    let mut levels = draws(&source, count).remove("p").unwrap();
    levels.sort_by(f64::total_cmp);
    let mut seen = 0;
    for ties in levels.chunk_by(|a, b| a == b) {
        seen += ties.len();
        let gap = (seen as f64 / count as f64 - ties[0]).abs();
        assert!(gap < 2.5 / (count as f64).sqrt(), "{draw} is {gap} off its cdf at {}", ties[0]);
    }
}

#[test]
fn generators_follow_their_cdfs() {
    for case in GENERATORS.split(';') {
        let (name, parameters) = case.trim().split_once('(').unwrap();
        let is_discrete = stannic::library::find(&format!("{name}_lpmf")).next().is_some();
        let bar = if parameters == ")" { "" } else { " | " };
        // The cdf of a huge count is slow near its mean.
        let count = if case.contains("000000") || case.contains("1e") { 2_000 } else { 20_000 };
        assert_follows(
            if is_discrete { "int" } else { "real" },
            &format!("{name}_rng({parameters}"),
            &format!("{name}_lcdf(y{bar}{parameters}"),
            count,
        );
    }
    for (kind, draw, log_cdf) in OTHER_GENERATORS {
        assert_follows(kind, draw, log_cdf, 10_000);
    }
}

/// Valid arguments of each density. A letter after one gives the domain that Stan checks: any
/// Number, Finite, Positive and finite, positive or infinite (Wide), at least Zero, at least zero
/// and finite (Closed), the Unit interval, or the Open one. `R` depends on the other arguments.
const DENSITIES: &str = "
    normal 0.3N 1F 2W; std_normal 0.3N; student_t 0.3N 3P 1F 2P; cauchy 0.3N 1F 2P;
    double_exponential 0.3F 1F 2P; skew_double_exponential 0.3N 1F 2P 0.4U; logistic 0.3F 1F 2P;
    gumbel 0.3N 1F 2W; skew_normal 0.3N 1F 2W 3F; exp_mod_normal 0.3N 1F 2P 3P;
    lognormal 0.3Z 1F 2P; exponential 0.3Z 2P; gamma 0.3P 2P 3P; gamma 0.3P 1P 3P;
    inv_gamma 0.3N 2P 3P; chi_square 0.3Z 2P; inv_chi_square 0.3N 3P;
    scaled_inv_chi_square 0.3N 3P 2P; weibull 0.3F 1P 3P; weibull 0F 1P 3P; frechet 0.3W 2P 3P;
    rayleigh 0.3W 2W; loglogistic 0.3P 2P 1P; pareto 2N 0.3P 3P; pareto_type_2 2R 0.3R 1P 3P;
    uniform 0.3N -1R 1R; beta 0.3U 2P 3P; beta 0.3U 1P 1P; beta_proportion 0.3U 0.5O 2P;
    von_mises 0.3F 1F 2C; von_mises 0.3F 1F 0C; bernoulli 0 0.3U; bernoulli 1 0.3U;
    bernoulli_logit 1 0.3N; binomial 0 0 0.3U; binomial 2 5 0.3U; binomial_logit 0 5 0.3F;
    binomial_logit 5 5 0.3F; beta_binomial 2 5 2P 3P; poisson 0 2Z; poisson 3 2Z; poisson_log 0 1N;
    neg_binomial 0 2P 3P; neg_binomial_2 0 2P 3P; neg_binomial_2_log 0 1F 3P;
    neg_binomial_2_log 4 1F 3P; beta_neg_binomial 2 1P 2P 3P; yule_simon 2 3P";

fn admits(domain: char, x: f64) -> Option<bool> {
    Some(match domain {
        'N' => !x.is_nan(),
        'F' => x.is_finite(),
        'P' => x > 0.0 && x.is_finite(),
        'W' => x > 0.0,
        'Z' => x >= 0.0,
        'C' => x >= 0.0 && x.is_finite(),
        'U' => (0.0..=1.0).contains(&x),
        'O' => x > 0.0 && x < 1.0,
        _ => return None,
    })
}

/// A `~` statement leaves out some checks, and must still reject each point that Stan does.
#[test]
fn densities_refuse_what_stan_refuses() {
    // Parameters are always finite, so each probe is a quotient of two.
    let finite = [-2.5, -0.5, 0.0, 0.5, 1.0, 2.5].map(|x| [x, 1.0]);
    let probes = [&finite[..], &[[-1.0, 0.0], [1.0, 0.0], [0.0, 0.0]]].concat();
    for case in DENSITIES.split(';') {
        let words: Vec<&str> = case.split_whitespace().collect();
        let (name, words) = (words[0], &words[1..]);
        let suffix = if words[0].ends_with(char::is_alphabetic) { "lpdf" } else { "lpmf" };
        for (k, word) in words.iter().enumerate() {
            let Some(domain) = word.chars().find(char::is_ascii_uppercase) else { continue };
            let mut arguments: Vec<&str> =
                words.iter().map(|word| word.trim_end_matches(char::is_alphabetic)).collect();
            arguments[k] = "x";
            let (y, rest) = (arguments[0], arguments[1..].join(", "));
            let bar = if rest.is_empty() { "" } else { "|" };
            let source = format!(
                "parameters {{ real a, b; }} transformed parameters {{ real x = a / b; }}
                 model {{ {y} ~ {name}({rest}); }}
                 generated quantities {{ real full = {name}_{suffix}({y} {bar} {rest}); }}"
            );
            let model = model(&source, "");
            for point in &probes {
                let x = point[0] / point[1];
                let full = try_row(&model, point).map(|row| row["full"]);
                let place = format!("{y} ~ {name}({rest}) at {x}, where the density is {full:?}");
                assert_eq!(admits(domain, x).unwrap_or(full.is_ok()), full.is_ok(), "{place}");
                let (sampled, _) = try_gradient(&model, point).unwrap();
                if sampled.is_finite() {
                    assert!(full.is_ok_and(f64::is_finite), "{place}, is not rejected");
                } else if x.is_finite() && x != 0.0 && x != 1.0 {
                    assert!(!full.is_ok_and(f64::is_finite), "{place}, is rejected");
                }
            }
        }
    }
}

#[test]
fn refusals_say_what_is_wrong() {
    let cases = [
        ("normal_lpdf([1, 2] | 0, [1, -3])", "element 2 of the scale is -3, but must be positive"),
        ("normal_lpdf([1, 2] | {0}, 1)", "the variate has size 2 and the location has size 1"),
        ("normal_lpdf(rep_vector(0, 0) | 0, -1)", "the scale is -1"),
        ("normal_rng({1, 2}, {1, 2, 3})[1]", "must have one size"),
        ("normal_rng(0, positive_infinity())", "must be positive and finite"),
        ("gamma_lcdf(-1 | 2, 3)", "the variate is -1, but must be at least 0"),
        ("von_mises_cdf(4 | 0, 1)", "between -pi and pi"),
        ("uniform_rng(2, 2)", "must be above the lower bound, 2"),
        ("pareto_type_2_lccdf(1 | 2, 1, 1)", "must be at least the location, 2"),
        ("bernoulli_lpmf(2 | 0.5)", "must be 0 or 1"),
        ("bernoulli_logit_rng(positive_infinity())", "must be finite"),
        ("binomial_lpmf(6 | 5, 0.5)", "must be between 0 and 5"),
        ("binomial_logit_lpmf(-1 | 5, 0.5)", "must be between 0 and 5"),
        ("binomial_rng(-1, 0.5)", "the number of trials is -1"),
        ("hypergeometric_lpmf(1 | 5, 4, 2)", "must be between 3 and 4"),
        ("hypergeometric_rng(9, 4, 2)", "must be between 0 and 6"),
        ("discrete_range_rng(3, 2)", "must be at least the lower bound, 3"),
        ("poisson_lpmf(-1 | 2)", "must be at least 0"),
        ("poisson_rng(2e9)", "below 2^30"),
        ("poisson_log_rng(21)", "below log(2^30)"),
        ("neg_binomial_2_rng(1e12, 100)", "the Poisson rate that was drawn"),
        ("neg_binomial_2_log_rng(800, 1)", "the mean over the precision is inf"),
        ("yule_simon_lpmf(0 | 2)", "must be at least 1"),
        ("poisson_log_glm_lpmf({1} | [[1, 2]], 0, [1]')", "must have one size"),
        ("poisson_log_glm_lpmf({1, 2} | [[1]], 0, [1]')", "must have one size"),
        ("poisson_log_glm_lpmf({1} | [[1]], [1, 2]', [1]')", "the intercept has size 2"),
    ];
    for (expression, wanted) in cases {
        let error = try_evaluate(expression).expect_err(expression);
        assert!(error.contains(wanted), "{expression} gives: {error}");
    }
}

#[test]
fn edges_of_the_support_have_their_limits() {
    let impossible = "
        lognormal_lpdf(0 | 0, 1); inv_gamma_lpdf({1, -1} | 2, 3); weibull_lpdf(-1 | 2, 3);
        uniform_lpdf(4 | 0, 3); pareto_lpdf(1 | 2, 3); poisson_lpmf(2 | 0);
        poisson_lpmf(2 | positive_infinity()); poisson_log_lpmf(2 | positive_infinity());
        beta_binomial_lpmf(6 | 5, 1, 1); discrete_range_lpmf(0 | 1, 3); gamma_lcdf(0 | 2, 3);
        normal_lccdf(positive_infinity() | 0, 1); binomial_lccdf(5 | 5, 0.5); poisson_lcdf(-1 | 2);
        uniform_lccdf(4 | 0, 3); yule_simon_lcdf(0 | 2); bernoulli_lccdf(1 | 0.5)";
    let certain = "
        poisson_lpmf(0 | 0); poisson_log_lpmf(0 | negative_infinity()); bernoulli_lpmf(1 | 1);
        binomial_lpmf(0 | 5, 0); beta_lpdf(0 | 1, 1); weibull_lpdf(0 | 1, 1); uniform_lcdf(4 | 0, 3);
        gamma_lcdf(positive_infinity() | 2, 3); pareto_lccdf(1 | 2, 3); poisson_lccdf(-1 | 2);
        poisson_lcdf(0 | 0); binomial_lcdf(7 | 5, 0.5); von_mises_lcdf(pi() | 1, 2);
        cauchy_lpdf(rep_vector(0, 0) | 0, -1); log(gamma_cdf(rep_vector(0, 0) | 2, 3))";
    for (cases, wanted) in [(impossible, f64::NEG_INFINITY), (certain, 0.0)] {
        for case in cases.split(';') {
            assert_eq!(evaluate(case), wanted, "{case}");
        }
    }
    // An element at an edge does not decide the others.
    assert_eq!(evaluate("gamma_lccdf({0, 1} | 2, 3)"), evaluate("gamma_lccdf(1 | 2, 3)"));
}

#[test]
fn a_parameter_outside_the_support_of_one_component_leaves_the_mixture_finite() {
    let source = "parameters { real x; } model {
        target += log_sum_exp(inv_gamma_lpdf(x | 2, 3), std_normal_lupdf(x)) + uniform_lccdf(x | 0, 1);
    }";
    let (value, slope) = gradient(&model(source, ""), &[-2.0]);
    assert_close(value, -2.0, 1e-15);
    assert_close(slope[0], 2.0, 1e-15);
}

#[test]
fn counts_may_depend_on_parameters() {
    let source = "parameters { real x; } model {
        (x > 0) ~ bernoulli(1);
        (x > 0) ~ bernoulli_logit(x);
        target += binomial_logit_lpmf(3 * (x > 0) | 4, x) + poisson_lcdf((x > 0) - 1 | 2);
    }";
    let wanted = evaluate("log_inv_logit(0.5) + binomial_logit_lpmf(3 | 4, 0.5) - 2");
    assert_close(gradient(&model(source, ""), &[0.5]).0, wanted, 1e-14);
}
