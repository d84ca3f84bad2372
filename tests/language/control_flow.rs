//! Control flow on parameters: the tape must do at every point what the evaluator does on numbers.

use stannic::infer::LogDensity;
use stannic::model::Terms;

use crate::support::{self, is_close, with_large_stack};

const COORDINATES: [f64; 7] = [0.37, -2.6, 1.45, -0.81, 3.3, -1.7, 0.06];

#[derive(Debug, Default, PartialEq)]
struct Seen {
    guarded: bool,
    rejected: bool,
    fatal: bool,
}

/// Compares both tapes with the evaluator over a grid of the parameters `a` and `b`.
#[track_caller]
fn agreement(functions: &str, body: &str) -> Seen {
    let source =
        format!("functions {{ {functions} }} parameters {{ real a; real b; }} model {{ {body} }}");
    let terms = Terms { jacobian: true, drop_constants: true };
    let mut seen = Seen::default();
    for optimise in [false, true] {
        let model = support::try_model(&source, "", optimise).unwrap_or_else(|e| panic!("{e}"));
        with_large_stack(|| {
            seen.guarded = model.explain_graph().unwrap().contains("retrace");
            let mut density = model.density(true).unwrap();
            for point in COORDINATES.into_iter().flat_map(|a| COORDINATES.map(|b| [a, 0.9 * b])) {
                let mut gradient = [0.0; 2];
                let traced = density.gradient(&point, &mut gradient);
                let wanted = match model.log_density(&point, terms) {
                    Err(error) if error.is_fatal() => {
                        seen.fatal = true;
                        assert_eq!(traced.unwrap_err().0, error.to_string(), "at {point:?}");
                        continue;
                    }
                    outcome => outcome.unwrap_or(f64::NEG_INFINITY),
                };
                let got = traced.unwrap_or_else(|error| panic!("{error} at {point:?}"));
                assert!(is_close(got, wanted, 1e-12), "{got} is not {wanted} at {point:?}");
                seen.rejected |= !wanted.is_finite();
                for (i, got) in gradient.into_iter().enumerate().filter(|_| wanted.is_finite()) {
                    let at = |shift: f64| {
                        let mut moved = point;
                        moved[i] += shift;
                        model.log_density(&moved, terms).unwrap()
                    };
                    let slope = (at(1e-6) - at(-1e-6)) / 2e-6;
                    assert!(is_close(got, slope, 1e-6), "slope {got} is not {slope} at {point:?}");
                }
            }
        });
    }
    seen
}

const PLAIN: Seen = Seen { guarded: false, rejected: false, fatal: false };
const GUARDED: Seen = Seen { guarded: true, ..PLAIN };

#[test]
fn the_arm_not_taken_has_no_effect() {
    let body = "real x; vector[2] v = [a, b]';
        if (a > 0) { x = log(a); v[2] = sqrt(a); } else if (b > 0) { x = log(b); } else { x = 0; v = -v; }
        target += x * v[1] + v[2] + (b < 0 ? sqrt(-b) : log(b)) + (a > 0 && log(a) > 0) * b;
        if (b > 0) a ~ normal(0, b);";
    assert_eq!(agreement("", body), PLAIN);
}

#[test]
fn any_integer_but_zero_is_true() {
    let body = "int k = 2 * (a > 0) - 3 * (b > 0); if (k) target += a; target += (k && 5) * b + (k || 0) * a;";
    assert_eq!(agreement("", body), PLAIN);
}

#[test]
fn returns_are_merged() {
    let functions = "tuple(real, vector) f(real x) {
            for (i in 1:3) { for (j in 1:i) { if (x < i + j - 4) return (x * j, [i, x]'); } }
            if (x > 3) return (log(x), [0, 1]');
            return (-x, [x, x]');
        }
        void g_lp(real x) { if (x < 0) return; target += sqrt(x); }";
    let body = "target += f(a).1 * f(b).2[2]; g_lp(a); if (a < 1) g_lp(b); target += a * b;";
    assert_eq!(agreement(functions, body), PLAIN);
}

#[test]
fn break_and_continue_are_masked() {
    let body = "real s = 0;
        for (i in 1:4) {
            real t = i * a;
            if (t < -3) continue;
            for (j in 1:3) { if (j == 3) continue; if (j * b > 2) break; t += sin(j * b); }
            if (t > 4) break;
            s += t;
        }
        for (i in 1:3) { if (a > 0) break; else continue; s = not_a_number(); }
        target += s;";
    assert_eq!(agreement("", body), PLAIN);
}

#[test]
fn integers_stay_known_inside_a_branch() {
    let body = "int n = 0; vector[3] v = [a, b, 1]';
        if (a > b) { while (n < 2) { n += 1; target += sum(v[1:n]); } }
        target += n * b;";
    assert_eq!(agreement("", body), PLAIN);
}

#[test]
fn a_rejection_in_a_branch_is_a_check() {
    let functions = "real f(real x) { if (x > -2) return x; reject(\"low\"); }
        real never(real x) { if (x > 0) reject(\"up\"); else reject(\"down\"); }";
    let body = "if (a > 3) reject(\"high\"); target += f(b) + (a < -2 ? never(b) : a);
        for (i in 1:2) target += i * a;";
    assert_eq!(agreement(functions, body), Seen { rejected: true, ..PLAIN });
}

#[test]
fn a_rejection_comes_before_a_later_fatal_fault() {
    let body = "vector[2] v = [a, b]'; int k; if (a > 0) k = 1; else reject(\"no\");
        target += v[k + 2 * (b > 2)];";
    assert_eq!(agreement("", body), Seen { rejected: true, fatal: true, ..PLAIN });
}

#[test]
fn traced_integers_can_overflow_and_divide_by_zero() {
    assert!(agreement("", "target += (2000000000 * (1 + (a > 3))) * 1e-9 * b;").fatal);
    assert!(agreement("", "target += (7 %/% ((a > 0) + (b > 0))) * b;").fatal);
}

#[test]
fn traced_integer_division_is_exact() {
    let body = "int k = 49 * ((a > 0) - 2 * (b > 0)); int m = 49 + 49 * (a > 2);
        target += (k %/% 49 + k %/% m + k % 49 + (k + 1) % m + 98 %/% m) * a;";
    assert_eq!(agreement("", body), PLAIN);
}

#[test]
fn a_traced_index_is_a_select_unless_the_dimension_is_long() {
    let body = |size: usize| {
        format!(
            "matrix[{size}, 2] m = rep_matrix(linspaced_vector({size}, 1, 2), 2) * a;
            int i = 1 + (a > 0) + 2 * (b > 0);
            m[i, 1 + (a > b)] += b; m[{{i, 2}}, 2] = [a * b, b]';
            target += m[5 - i] * [1, 2]' + dot_self(m[:, 1]) + sum(m[:4, 2]);"
        )
    };
    assert_eq!(agreement("", &body(4)), PLAIN);
    assert_eq!(agreement("", &body(65)), GUARDED);
}

#[test]
fn lengths_and_sizes_that_depend_on_parameters_are_guarded() {
    for body in [
        "real x = abs(a) + 1; while (x < 20) x *= 2; target += x * b;",
        "real x = a; while (1) { x += 1; if (x > b) break; } target += x;",
        "target += sum(a > 0 ? [a, b] : [b]);",
        "if (b > 0) { vector[1 + (a > 0)] v = rep_vector(a, 1 + (a > 0)); target += v; }",
        "real x = a; for (i in 1:1000000000) { x /= 2; if (abs(x) < 0.1) break; } target += x;",
    ] {
        assert_eq!(agreement("", body), GUARDED, "{body}");
    }
}

#[test]
fn only_a_recursion_of_traced_depth_is_guarded() {
    let functions = "real down(real x) { return x < 0 ? x : sin(x) + down(x - 1); }
        real times(real x, int n) { return n == 0 ? 0 : x + times(x, n - 1); }";
    assert_eq!(agreement(functions, "target += down(a) * b;"), GUARDED);
    assert_eq!(agreement(functions, "if (a > 0) target += times(b, 3);"), PLAIN);
}

#[test]
fn a_truncated_parameter_is_rejected_outside_its_bounds() {
    let body = "a ~ logistic(b, 1) T[-1, 2]; if (b > 0) 0.5 ~ logistic(a, 1) T[b - 2, ];";
    assert_eq!(agreement("", body), Seen { rejected: true, ..PLAIN });
}

#[test]
fn a_callback_runs_under_the_callers_predicate() {
    let functions = "real part_lpmf(array[] int k, int first, int last, real rate) {
            if (rate > 2) return -rate;
            return poisson_lupmf(k | rate);
        }";
    let body = "if (a > 0) target += reduce_sum(part_lupmf, {3, 4}, 1, a) * b;";
    assert_eq!(agreement(functions, body), PLAIN);
}

#[test]
fn a_callback_drops_constants_as_its_call_says() {
    let log_density = |call: &str| {
        let source = format!(
            "functions {{ real part_lpmf(array[] int k, int first, int last, real rate) {{
                return poisson_lupmf(k | rate);
            }} }}
            parameters {{ real rate; }} model {{ target += reduce_sum({call}); }}"
        );
        support::gradient(&support::model(&source, ""), &[2.0]).0
    };
    let kernel = 3.0 * 2f64.ln() - 2.0;
    support::assert_close(log_density("part_lupmf, {3}, 1, rate"), kernel, 1e-14);
    support::assert_close(log_density("part_lpmf, {3}, 1, rate"), kernel - 6f64.ln(), 1e-14);
    assert_eq!(log_density("part_lupmf, {3}, 1, 2.0"), 0.0);
}

#[test]
fn recursion_may_be_deep() {
    let source = "functions { int depth(int n) { if (n == 0) return 0; return 1 + depth(n - 1); } }
        generated quantities { int n = depth(20000); }";
    assert_eq!(support::outputs(source)["n"], 20000.0);
}

#[test]
fn if_else_runs_both_arms() {
    let functions = "real added_lp(real x) { target += x; return x; }";
    let body = "target += 10 * if_else(a > 0, added_lp(a), 2);";
    let source = format!("functions {{ {functions} }} parameters {{ real a; }} model {{ {body} }}");
    let model = support::model(&source, "");
    assert_eq!(support::gradient(&model, &[-1.0]), (19.0, vec![1.0]));
    assert_eq!(support::gradient(&model, &[3.0]), (33.0, vec![11.0]));
}
