//! The messages for programs that fail when they run.

use insta::assert_snapshot;
use stannic::infer::{Purpose, stream};

use crate::support::{self, failure, with_large_stack};

fn in_model(statements: &str) -> String {
    failure(&format!("parameters {{\n  real x;\n}}\nmodel {{\n  {statements}\n}}"), "", 0.5)
}

fn all_in_model(cases: &[&str]) -> String {
    cases.iter().map(|statements| in_model(statements)).collect::<Vec<_>>().join("\n\n")
}

#[test]
fn indexes_and_sizes() {
    assert_snapshot!(all_in_model(&[
        "vector[3] v;\n  target += v[4];",
        "matrix[2, 3] m;\n  m[1, 0] = x;",
        "vector[3] v;\n  int k;\n  target += v[k];",
        "vector[3] v;\n  target += v[2:5];",
        "vector[3] v = [x, x]';",
        "matrix[2, 3] m;\n  m[1] = [x, x];",
        "vector[2 - 3] v;",
        "matrix[2000000, 2000000] m;",
        "target += [[1, 2], [x]];",
        "target += [1, 2] + [x];",
    ]));
}

#[test]
fn arithmetic_and_rejections() {
    assert_snapshot!(all_in_model(&[
        "int n = 100000;\n  n *= n;",
        "int n = 0;\n  target += 1 + 12 %/% n;",
        "1 ~ normal(0, -x);",
        "reject(\"x is \", x, \" and not \", {1, 2});",
        "target += x;\n  target += log(x - 0.5);\n  target += x;",
        "3 ~ normal(x, 1) T[0, 2];",
    ]));
}

#[test]
fn a_fault_in_a_function_shows_the_outermost_call() {
    let source = "functions {
  real inner(real x) {
    fatal_error(\"gave up at \", x);
  }
  real outer(real x) {
    return inner(x + 1);
  }
}
transformed data {
  real y = outer(1);
}";
    assert_snapshot!(failure(source, "", 0.0));
}

#[test]
fn endless_recursion_names_the_function() {
    let source = "functions { int spin(int n) { return spin(n) + 1; } }
        transformed data { int n = spin(1); }";
    assert!(failure(source, "", 0.0).starts_with("error: `spin` is called"));
}

#[test]
fn constraints_are_checked_when_their_block_ends() {
    let blocks = [
        "transformed data {\n  array[2] tuple(int, real<upper=1>) t = {(1, 0.5), (2, 1.5)};\n}",
        "parameters {\n  real x;\n}\ntransformed parameters {\n  real<lower=x> y = 1;\n  y = 0;\n}",
        "generated quantities {\n  simplex[2] s = [0.5, 0.75]';\n}",
        "generated quantities {\n  vector[0] v = [1]';\n}",
    ];
    assert_snapshot!(blocks.map(|source| failure(source, "", 0.5)).join("\n\n"));
}

#[test]
fn a_model_with_no_usable_point_says_why() {
    let cause = |statement: &str| {
        let source = format!("parameters {{\n  vector[2] x;\n}}\nmodel {{\n  {statement}\n}}");
        let model = support::model(&source, "");
        with_large_stack(|| {
            let mut rng = stream(1, 1, Purpose::Inits);
            let mut density = model.density(true)?;
            model.initial_point(None, 2.0, &mut density, &mut rng)
        })
        .unwrap_err()
        .to_string()
    };
    let statements = [
        "target += x[1] + log(0);",
        "reject(\"above: \", x[1] > 5);",
        "target += 1e300 * fmod(1e30 * x[2], 1);",
    ];
    assert_snapshot!(statements.map(cause).join("\n\n"));
}
