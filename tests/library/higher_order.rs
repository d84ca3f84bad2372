//! The solvers against closed forms, on awkward functions, and when they must refuse.

use stannic::graph::{self, Real, Results};
use stannic::plan::{Compiled, Runner};

use crate::support::{self, assert_close};

const ODE_SOLVERS: [&str; 3] = ["ode_rk45_tol", "ode_ckrk_tol", "ode_bdf_tol"];

fn program(functions: &str, statements: &str) -> String {
    format!(
        "functions {{ {functions} }}
         transformed data {{ array[0] real x_r; array[0] int x_i; }}
         parameters {{ real a; real b; }}
         model {{ {statements} }}"
    )
}

/// Holds the target and its gradient to those of a formula in `a` and `b`.
#[track_caller]
fn assert_matches(functions: &str, statements: &str, formula: &str, tolerance: f64) {
    let exact = support::model(&program("", &format!("target += {formula};")), "");
    for optimise in [false, true] {
        let model = support::try_model(&program(functions, statements), "", optimise).unwrap();
        for point in [[0.7, 1.3], [1.6, 0.4]] {
            let (got, wanted) =
                (support::gradient(&model, &point), support::gradient(&exact, &point));
            let pairs = got.1.iter().zip(&wanted.1).chain([(&got.0, &wanted.0)]);
            for (&x, &y) in pairs {
                assert!(support::is_close(x, y, tolerance), "{statements}: {got:?}, {wanted:?}");
            }
        }
    }
}

/// The point `a = b = 2` must be rejected, by the tape too, and for this reason.
#[track_caller]
fn assert_rejects(functions: &str, expression: &str, reason: &str) {
    let source = program(functions, &format!("target += {expression};"));
    let message = support::failure(&source, "", 2.0);
    assert!(message.contains(reason), "{expression}: {message}");
    let (target, _) = support::gradient(&support::model(&source, ""), &[2.0, 2.0]);
    assert_eq!(target, f64::NEG_INFINITY, "{expression}");
}

#[test]
fn odes_have_derivatives_in_the_start_the_times_and_the_arguments() {
    for solver in ODE_SOLVERS {
        assert_matches(
            "vector f(real t, vector y, tuple(int, real) k) { return -k.1 * k.2 * t * y; }",
            &format!(
                "target += {solver}(f, [b]', -a, {{b, b, 2 * b}}, 1e-11, 1e-11, 9999, (2, a))[3, 1];"
            ),
            "b * exp(-a * (4 * b ^ 2 - a ^ 2))",
            1e-8,
        );
    }
}

#[test]
fn systems_may_branch_and_loop_on_time_and_state() {
    for solver in ODE_SOLVERS {
        let solve = |extra: &str| {
            format!(
                "target += sum({solver}(f, [1, 0]', 0, {{3}}, 1e-11, 1e-11, 99999, {extra})[1]);"
            )
        };
        assert_matches(
            "vector f(real t, vector y, real a, real b) {
               if (t < 1) return [0, a]';
               return [y[1] > 0 ? -b * y[1] : sqrt(-y[1]), 0]';
             }",
            &solve("a, b"),
            "exp(-2 * b) + a",
            1e-7,
        );
        // Each interval has a tape of its own, with other entries in the Jacobian.
        assert_matches(
            "vector f(real t, vector y, vector rates) {
               int i = 1;
               while (i < 3 && t > i) i += 1;
               return [rates[i] * y[1], 0]';
             }",
            &solve("[a, -b, a * b]'"),
            "exp(a - b + a * b)",
            1e-7,
        );
        assert_matches(
            "vector f(real t, vector y, real a) {
               real rate = a;
               while (rate > 0.5) rate /= 2;
               return -rate * y;
             }",
            &solve("a"),
            "exp(-3 * (a > 1 ? a / 4 : a / 2))",
            1e-8,
        );
    }
}

#[test]
fn subjects_share_a_tape_but_not_their_data() {
    assert_matches(
        "vector f(real t, vector y, real rate, real dose, int n) { return n * dose - rate * y; }",
        "for (dose in {0.0, 1.0, 2.5}) for (n in 1:2)
           target += ode_rk45_tol(f, [0]', 0, {1}, 1e-10, 1e-10, 999, a, dose, n)[1, 1];",
        "10.5 * (1 - exp(-a)) / a",
        1e-8,
    );
}

#[test]
fn the_implicit_solver_takes_large_systems() {
    assert_matches(
        "vector f(real t, vector y, real a) { return a * (append_row(0, y[1:19]) - y); }",
        "target += ode_bdf(f, b * one_hot_vector(20, 1), 0, {4}, a)[1, 4];",
        "b * exp(-4 * a) * (4 * a) ^ 3 / 6",
        1e-7,
    );
}

/// The first two are standard problems, whose solutions are known to many digits.
#[test]
fn stiff_problems_take_few_steps() {
    let row = support::outputs(
        "functions {
           vector robertson(real t, vector y) {
             real slow = 0.04 * y[1] - 1e4 * y[2] * y[3];
             return [-slow, slow - 3e7 * y[2] ^ 2, 3e7 * y[2] ^ 2]';
           }
           vector van_der_pol(real t, vector y) {
             return [y[2], 1e6 * ((1 - y[1] ^ 2) * y[2] - y[1])]';
           }
           vector root(real t, vector y) { return 3 * t - y .^ 0.5; }
         }
         generated quantities {
           vector[3] r = ode_bdf_tol(robertson, [1, 0, 0]', 0, {1e11}, 1e-10, 1e-20, 9000)[1];
           vector[2] v = ode_bdf_tol(van_der_pol, [2, 0]', 0, {2}, 1e-10, 1e-10, 9000)[1];
           real s = ode_bdf(root, [0]', 0, {2})[1, 1];
         }",
    );
    assert_close(row["r.1"] * 1e8, 2.083340149701255, 1e-6);
    assert_close(row["r.2"] * 1e14, 8.333360770334713, 1e-6);
    assert_close(row["v.1"], 1.706167732170483, 1e-6);
    assert_close(row["v.2"], -0.8928097010247975, 1e-6);
    assert_close(row["s"], 4.0, 1e-7);
}

#[test]
fn a_dae_has_derivatives_through_its_constraints() {
    assert_matches(
        "vector f(real t, vector y, vector slope, real a, real b) {
           return [b * slope[1] + y[2], y[2] - a * y[1]]';
         }",
        "target += dae(f, [1, a]', [-a / b, 0]', 0, {0.5, 1}, a, b)[2, 2];",
        "a * exp(-a / b)",
        1e-7,
    );
}

#[test]
fn roots_are_found_from_afar() {
    for solver in ["solve_newton", "solve_powell"] {
        assert_matches(
            "vector f(vector x, real a, real b) { return [atan(x[1] - a), 1e4 * (x[2] ^ 3 - b * x[1])]'; }",
            &format!("target += sum({solver}(f, [3, 2]', a, b));"),
            "a + cbrt(a * b)",
            1e-10,
        );
        assert_matches(
            "vector f(vector x, real a, real b) { return [10 * (x[2] - b * x[1] ^ 2), a - x[1]]'; }",
            &format!("target += {solver}(f, [-1.2, 1]', a, b)[2];"),
            "b * a ^ 2",
            1e-10,
        );
    }
}

fn integrand(name: &str, formula: &str) -> String {
    format!(
        "real {name}(real x, real xc, array[] real p, data array[] real x_r, data array[] int x_i) {{
           return {formula};
         }}"
    )
}

#[test]
fn integrals_match_closed_forms() {
    let infinity = "positive_infinity()";
    for (formula, limits, exact) in [
        ("x ^ (p[1] - 1) * exp(-p[2] * x)", format!("0, {infinity}"), "tgamma(a) / b ^ a"),
        ("p[2] / (p[1] ^ 2 + x ^ 2)", format!("-{infinity}, {infinity}"), "pi() * b / a"),
        ("exp(p[1] * x)", format!("-{infinity}, b"), "exp(a * b) / a"),
        ("(xc > 0 ? xc : 2 - x) ^ (p[1] / 4 - 1)", "1, 2".into(), "4 / a"),
        ("cos(p[1] * x)", "-b, 20".into(), "(sin(20 * a) + sin(a * b)) / a"),
        ("exp(normal_lpdf(x | 20 * p[1], p[2])) * x", format!("-1, {infinity}"), "20 * a"),
    ] {
        let statement = format!("target += integrate_1d(f, {limits}, {{a, b}}, x_r, x_i);");
        assert_matches(&integrand("f", formula), &statement, exact, 1e-8);
    }
}

#[test]
fn solvers_nest() {
    let inner = integrand("g", "p[1] * x");
    assert_matches(
        &(inner + &integrand("f", "integrate_1d(g, 0, x, p, x_r, x_i)")),
        "target += integrate_1d(f, 0, b, {a}, x_r, x_i);",
        "a * b ^ 3 / 6",
        1e-9,
    );
    for solver in ODE_SOLVERS {
        assert_matches(
            "vector g(vector x, vector y) { return x .^ 3 - y .^ 3; }
             vector f(real t, vector y, real a) { return -solve_newton(g, [1]', a * y); }",
            &format!("target += {solver}(f, [b]', 0, {{1}}, 1e-10, 1e-10, 9999, a)[1, 1];"),
            "b * exp(-a)",
            1e-7,
        );
    }
    let endless = integrand("f", "integrate_1d(f, 0, x, p, x_r, x_i)");
    let source = program(&endless, "target += integrate_1d(f, 0, 1, {a}, x_r, x_i);");
    assert!(support::failure(&source, "", 1.0).contains("nested more than"));
}

#[test]
fn a_solve_in_an_untaken_branch_has_no_effect() {
    assert_matches(
        "vector f(real t, vector y, real a) {
           real rate = a;
           while (rate < 1) rate *= 2;
           return -rate * y;
         }",
        "if (a > 1) target += ode_rk45_tol(f, [b]', 0, {1}, 1e-10, 1e-10, 999, a - 1)[1, 1];",
        "a > 1 ? b * exp(-2 * (a - 1)) : 0",
        1e-8,
    );
}

#[test]
fn failures_reject_the_point_and_say_why() {
    let functions = r#"
        vector grows(real t, vector y, real a) { return a * y .^ 2; }
        vector fussy(real t, vector y, real a) { if (t > a) reject("late for ", a); return -y; }
        vector rootless(vector x, real a) { return x .^ 2 + a; }"#;
    for solver in ODE_SOLVERS {
        for (arguments, reason) in [
            ("fussy, [1]', 0, {3}, 1e-6, 1e-6, 999, a", "late for 2"),
            ("fussy, [1]', 0, {1}, 1e-9, 1e-9, 2, a", "time 1 was not reached"),
            ("grows, [1]', 0, {1}, 1e-6, 1e-6, 99999, a", "no step from time 0."),
            ("grows, [1]', a, {1}, 1e-6, 1e-6, 9, a", "must be before the first time"),
            ("grows, [1]', 0, {a, 1}, 1e-6, 1e-6, 9, a", "1 follows 2"),
            ("grows, [1]', 0, {1}, 1e-6, 1e-6, 9, sqrt(-a)", "must be finite"),
        ] {
            assert_rejects(functions, &format!("{solver}({arguments})[1, 1]"), reason);
        }
    }
    for solver in ["solve_newton", "solve_powell"] {
        assert_rejects(functions, &format!("{solver}(rootless, [1]', a)[1]"), "residual of norm");
    }
    let divergent = integrand("f", "p[1] / x");
    assert_rejects(&divergent, "integrate_1d(f, 0, 1, {a}, x_r, x_i)", "relative error");
    assert_rejects(&divergent, "integrate_1d(f, a, 1, {a}, x_r, x_i)", "the lower limit is 2");
}

#[test]
fn mistakes_of_size_end_the_run() {
    let functions = "vector f(real t, vector y, real a) { return [a, a]'; }";
    let model =
        support::model(&program(functions, "target += ode_bdf(f, [1]', 0, {1}, a)[1, 1];"), "");
    let message = support::try_gradient(&model, &[1.0, 1.0]).unwrap_err();
    assert!(message.contains("`f` returns 2 values, but must return 1"), "{message}");
}

#[test]
fn reduce_sum_checks_its_grainsize() {
    let source = "functions { real f(array[] int x, int start, int end) { return sum(x); } }
                  generated quantities { real total = reduce_sum(f, {1, 2}, 0); }";
    assert!(support::failure(source, "", 0.0).contains("the grainsize is 0"));
}

const NORMAL_LATENT: &str = "
    real f(vector x, real scale) { return normal_lpdf([1, -2]' | [x[1], x[1] + x[2]]', scale); }
    matrix k(real height) { return height * [[2, 1], [1, 3]]; }";

#[test]
fn the_laplace_approximation_is_exact_for_a_normal_likelihood() {
    assert_matches(
        NORMAL_LATENT,
        "target += laplace_marginal(f, (a,), 2, k, (b,));",
        "multi_normal_lpdf([1, -2]' | [0, 0]', add_diag(b * [[2, 3], [3, 7]], a ^ 2))",
        1e-10,
    );
}

#[test]
fn the_built_in_likelihoods_take_several_counts_in_a_group() {
    let functions = "
        real p(vector x, vector m) { return poisson_log_lpmf({3, 0, 40} | (x + m)[{2, 1, 2}]); }
        real n(vector x, vector m, vector eta) {
          return neg_binomial_2_log_lpmf({3, 0, 40} | (x + m)[{2, 1, 2}], eta[{2, 1, 2}]);
        }
        matrix k(real height) { return height * [[2, 1], [1, 3]]; }";
    assert_matches(
        functions,
        "vector[2] m = [a, -1]';
         target += laplace_marginal_poisson_log_lpmf({3, 0, 40} | {2, 1, 2}, m, 1, k, (b,));
         target += laplace_marginal_neg_binomial_2_log_lpmf({3, 0, 40} | {2, 1, 2}, [b, a]', m, 1, k, (b,));
         target += -laplace_marginal(p, (m,), 1, k, (b,)) - laplace_marginal(n, (m, [b, a]'), 1, k, (b,));",
        "0",
        1e-9,
    );
}

#[test]
fn latent_draws_have_the_moments_of_the_approximation() {
    const COUNT: usize = 4000;
    let draws = support::draws(
        &format!(
            "functions {{ {NORMAL_LATENT} matrix one(int n) {{ return [[n]]; }} }}
             generated quantities {{
               vector[2] x = laplace_latent_rng(f, (1.0,), 2, k, (1.0,));
               real y = laplace_latent_tol_poisson_log_rng({{1}}, {{1}}, [0]', 1, one, (1,), generate_laplace_options([2]'))[1];
               real z = laplace_latent_bernoulli_logit_rng({{2}}, {{4}}, [0]', 1, one, (1,))[1];
               real w = laplace_latent_neg_binomial_2_log_rng({{1}}, {{1}}, [1]', [0]', 1, one, (1,))[1];
             }}"
        ),
        COUNT,
    );
    // For x the precision is inverse(K) + A' A = [2.6 0.8; 0.8 1.4], and A' y = (-1, -2).
    for (name, mean, variance) in [
        ("x.1", 0.2 / 3.0, 1.4 / 3.0),
        ("x.2", -4.4 / 3.0, 2.6 / 3.0),
        ("y", 0.0, 0.5),
        ("z", 0.0, 0.5),
        ("w", 0.0, 1.0 / 1.5),
    ] {
        let moment = |power| draws[name].iter().map(|x| (x - mean).powi(power)).sum::<f64>();
        assert_close(moment(1) / COUNT as f64, 0.0, 0.06);
        assert_close(moment(2) / COUNT as f64 / variance, 1.0, 0.1);
    }
}

#[test]
fn two_gradients_make_a_hessian() {
    let hessian = |x: &[Real]| {
        let value = (x[0] * x[1]).exp() + x[0].square() * x[1].log();
        let rows =
            graph::gradient(value, x).into_iter().flat_map(|slope| graph::gradient(slope, x));
        Ok(Results { target: Real::ZERO, outputs: rows.collect() })
    };
    let (x, y) = (0.7f64, 1.3f64);
    let compiled = Compiled::for_any_input(std::sync::Arc::new(hessian), &[x, y], true).unwrap();
    let mut got = [0.0; 4];
    assert!(Runner::new(&compiled).evaluate(&[x, y], &mut got).unwrap());
    let e = (x * y).exp();
    let mixed = e * (1.0 + x * y) + 2.0 * x / y;
    let wanted = [y * y * e + 2.0 * y.ln(), mixed, mixed, x * x * (e - 1.0 / (y * y))];
    got.into_iter().zip(wanted).for_each(|(got, wanted)| assert_close(got, wanted, 1e-13));
}
