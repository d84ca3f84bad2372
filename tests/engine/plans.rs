//! What the planner promises: the shape of the graph and the tape, never their timing.

use std::sync::Arc;

use insta::assert_snapshot;
use stannic::graph::{self, Real, Results};
use stannic::model::Model;
use stannic::plan::{Compiled, Options, Runner, plan};
use stannic::tape::{Instruction, Tape};

use crate::support::{assert_close, gradient, model, try_model, with_large_stack};

const OCCUPANCY: &str = "
data { int sites; array[sites] int seen; vector[sites] cover; }
parameters { real level; real slope; real<lower=0, upper=1> p; }
model {
  for (i in 1:sites) {
    real logit_psi = level + slope * cover[i];
    real present = log_inv_logit(logit_psi) + binomial_lpmf(seen[i] | 3, p);
    target += seen[i] > 0 ? present : log_sum_exp(present, log1m_inv_logit(logit_psi));
  }
}";

/// A JSON list of `len` values.
fn list<T: ToString>(len: usize, item: impl Fn(usize) -> T) -> String {
    format!("[{}]", (0..len).map(|i| item(i).to_string()).collect::<Vec<_>>().join(","))
}

fn noise(i: usize) -> f64 {
    ((i * i) as f64 * 0.37 + 1.0).sin()
}

fn occupancy(sites: usize) -> Model {
    let (seen, cover) =
        (list(sites, |i| i % 2 * (1 + i % 3)), list(sites, |i| (i + 2) as f64 / 8.0));
    model(OCCUPANCY, &format!(r#"{{"sites": {sites}, "seen": {seen}, "cover": {cover}}}"#))
}

fn tape(model: &Model) -> Tape {
    with_large_stack(|| {
        plan(model.graph(&vec![0.1; model.dimension()]).unwrap(), Options::default()).unwrap()
    })
}

fn forward(tape: &Tape) -> impl Iterator<Item = &Instruction> {
    tape.stages().flat_map(|stage| &stage.forward)
}

fn scalar_steps(tape: &Tape) -> usize {
    forward(tape)
        .map(
            |instruction| if let Instruction::Steps(steps) = instruction { steps.len() } else { 0 },
        )
        .sum()
}

/// Scalar steps and constants: what a gradient must read.
fn size(tape: &Tape) -> usize {
    scalar_steps(tape) + tape.stages().map(|stage| stage.constants.len()).sum::<usize>()
}

#[test]
fn the_graph_of_an_occupancy_model() {
    assert_snapshot!(with_large_stack(|| occupancy(2).explain_graph().unwrap()));
}

#[test]
fn the_tape_of_an_occupancy_model() {
    assert_snapshot!(with_large_stack(|| occupancy(200).explain_tape().unwrap()));
}

#[test]
fn repeated_observations_become_weights() {
    let source =
        "data { int N; array[N] int y; } parameters { real<lower=0> mu; real<lower=0> phi; }
                  model { for (n in 1:N) y[n] ~ neg_binomial_2(mu, phi); }";
    let size_with =
        |n| size(&tape(&model(source, &format!(r#"{{"N": {n}, "y": {}}}"#, list(n, |i| i % 11)))));
    assert_eq!(size_with(2000), size_with(20));
}

fn regression(n: usize, likelihood: &str, level: f64, optimise: bool) -> Model {
    let source = format!(
        "data {{ int N; matrix[N, 3] X; array[N] int g; vector[N] y; }}
         parameters {{ vector[3] b; vector<offset={level:e}>[4] a; real<lower=0> s; }} model {{ {likelihood} }}"
    );
    let x = list(n, |i| list(3, |k| noise(3 * i + k)));
    let (g, y) = (list(n, |i| 1 + i % 4), list(n, |i| level + noise(i + 7)));
    try_model(&source, &format!(r#"{{"N": {n}, "X": {x}, "g": {g}, "y": {y}}}"#), optimise).unwrap()
}

const LIKELIHOODS: [&str; 4] = [
    "y ~ normal(a[g] + X * b, s);",
    "for (n in 1:N) y[n] ~ normal(a[g[n]] + X[n] * b, s);",
    "y ~ normal_id_glm(X, a[g], b, s);",
    "target += -0.5 * dot_self(y - a[g] - X * b) / square(s) - N * log(s);",
];

#[test]
fn a_normal_regression_does_not_grow_with_its_rows() {
    for likelihood in LIKELIHOODS {
        let size_with = |n| size(&tape(&regression(n, likelihood, 0.0, true)));
        assert!(size_with(4000) <= size_with(100) + 16, "{likelihood}");
    }
}

#[test]
fn a_collapsed_regression_keeps_its_digits_far_from_zero() {
    let point = [0.3, -0.2, 0.1, 0.5, -0.5, 0.25, 0.125, 0.2];
    let [fast, plain] = [true, false]
        .map(|optimise| gradient(&regression(200, LIKELIHOODS[3], 1e9, optimise), &point));
    assert_close(fast.0, plain.0, 1e-12);
    fast.1.into_iter().zip(plain.1).for_each(|(got, wanted)| assert_close(got, wanted, 1e-11));
}

fn series(statements: &str) -> Tape {
    let source = format!(
        "data {{ vector[400] y; }} parameters {{ real<lower=0> a; real<lower=0> b; vector[8] u; }} model {{ {statements} }}"
    );
    tape(&model(&source, &format!(r#"{{"y": {}}}"#, list(400, noise))))
}

#[test]
fn a_linear_recurrence_is_a_scan_with_its_functions_in_batches() {
    let tape = series(
        "vector[400] s; s[1] = 1; for (t in 2:400) s[t] = sqrt(a + square(y[t - 1] - u[1]) + b * square(s[t - 1])); y ~ normal(0, s);",
    );
    assert!(
        forward(&tape).any(|instruction| matches!(instruction, Instruction::Scan { len: 399, .. })),
        "{tape}"
    );
    assert!(scalar_steps(&tape) < 20, "{tape}");
}

#[test]
fn independent_recurrences_are_lanes() {
    let tape = series(
        "for (j in 1:8) { real x = u[j]; for (t in 1:50) x = tanh(a * x + y[50 * j - t + 1]); target += x; }",
    );
    assert_eq!(
        forward(&tape)
            .filter(|instruction| matches!(instruction, Instruction::Map { len: 8, .. }))
            .count(),
        50
    );
}

#[test]
fn checks_that_cannot_fail_are_left_out() {
    let flag = |bound: &str| {
        let source = format!(
            "parameters {{ real u; }} transformed parameters {{ real<lower=0, upper={bound}> p = square(inv_logit(u)); }} model {{ u ~ std_normal(); }}"
        );
        tape(&model(&source, "")).stages().any(|stage| stage.flags[0].is_some())
    };
    assert!(!flag("1"));
    assert!(flag("0.5"));
}

#[test]
fn no_rewrite_hides_a_nan_or_an_infinity() {
    let at_800 = |term: &str| {
        gradient(
            &model(&format!("parameters {{ real u; }} model {{ target += -1 + {term}; }}"), ""),
            &[800.0],
        )
        .0
    };
    for term in ["exp(u) - exp(u)", "0 * exp(u)", "sin(0 * exp(u))", "square(sqrt(-u))"] {
        assert!(at_800(term).is_nan(), "{term}");
    }
    assert_eq!(at_800("log(exp(u))"), f64::INFINITY);
    assert_eq!(at_800("log(exp(-u))"), f64::NEG_INFINITY);
    assert_eq!(at_800("(u - 800) / 49"), -1.0);
}

#[test]
fn a_long_loop_is_cut_into_tiles_that_share_their_slots() {
    let tape = tape(&model(
        "parameters { real u; } model { for (n in 1:200000) target += log1p_exp(u * sin(n) + 1); }",
        "",
    ));
    assert!(tape.stages().count() > 8);
    let last_slot = tape.stages().flat_map(|stage| stage.target).max().unwrap();
    assert!(last_slot < 100_000, "{last_slot}");
}

#[test]
fn derivatives_as_nodes_give_a_hessian() {
    let function = |x: &[Real]| {
        let value =
            (x[0] * x[1]).exp() + x[0].gt(0.0).select(x[0].log() * x[1].square(), (-x[0]).sqrt());
        let outputs = graph::gradient(value, x)
            .into_iter()
            .flat_map(|slope| graph::gradient(slope, x))
            .collect();
        Ok(Results { target: Real::ZERO, outputs })
    };
    let (x, y, mut hessian) = (0.7_f64, -0.4_f64, [0.0; 4]);
    let compiled = Compiled::new(Arc::new(function), &[x, y], true).unwrap();
    assert!(Runner::new(&compiled).evaluate(&[x, y], &mut hessian).unwrap());
    let e = (x * y).exp();
    let mixed = e * (1.0 + x * y) + 2.0 * y / x;
    let expected = [y * y * (e - 1.0 / (x * x)), mixed, mixed, x * x * e + 2.0 * x.ln()];
    hessian.into_iter().zip(expected).for_each(|(got, wanted)| assert_close(got, wanted, 1e-13));
}

#[test]
fn costs_are_charged_to_the_lines_and_profiles_that_do_the_work() {
    let source = "parameters { vector[100] u; }
        model {
          profile(\"outer\") {
            profile(\"inner\") { target += lgamma(2 + square(u)); }
          }
          profile(\"idle\") { real nothing = 1; }
          target += sin(u);
        }";
    let costs = with_large_stack(|| model(source, "").costs(&[0.3; 100]).unwrap());
    let mut lines: Vec<usize> =
        costs.lines.iter().filter_map(|line| Some(line.place.as_ref()?.1)).collect();
    lines.sort_unstable();
    assert_eq!(lines, [4, 7]);
    let [outer, inner, idle] = &costs.profiles[..] else { panic!("there are three profiles") };
    assert_eq!((&*outer.0, outer.1), ("outer", inner.1));
    assert_eq!((&*idle.0, idle.1), ("idle", [0.0; 2]));
}

/// Such a tape fetches its data ahead, and so runs its functions in short pieces.
#[test]
fn data_larger_than_the_cache_give_the_closed_form() {
    const ROWS: usize = 53_003;
    const COLUMNS: usize = 44;
    let source = format!(
        "transformed data {{
           matrix[{ROWS}, {COLUMNS}] X;
           for (k in 1:{COLUMNS}) X[, k] = sin(k * linspaced_vector({ROWS}, 1, {ROWS}));
         }}
         parameters {{ vector[{COLUMNS}] b; }}
         model {{ target += -exp(X * b); }}"
    );
    let (mut target, mut slopes) = (0.0, [0.0; COLUMNS]);
    for i in 1..=ROWS {
        let row: [f64; COLUMNS] = std::array::from_fn(|k| (((k + 1) * i) as f64).sin());
        let term = -(0.1 * row.iter().sum::<f64>()).exp();
        target += term;
        slopes.iter_mut().zip(row).for_each(|(slope, x)| *slope += term * x);
    }
    let (found, found_slopes) = gradient(&model(&source, "{}"), &[0.1; COLUMNS]);
    assert_close(found, target, 1e-9);
    found_slopes.iter().zip(slopes).for_each(|(&found, slope)| assert_close(found, slope, 1e-8));
}
