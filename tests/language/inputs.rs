//! Data and initial values against their declarations.

use insta::assert_snapshot;

use crate::support::{self, assert_close, bindings, failure};

const PROGRAM: &str = "data {
  int<lower=0> N;
  matrix[N, 2] design;
  array[N] int<lower=1, upper=3> group;
  tuple(real, array[N] complex) extra;
}
generated quantities {
  real total = sum(design) + sum(group) + extra.1;
}";

fn total(data: &str) -> f64 {
    support::try_row(&support::model(PROGRAM, data), &[]).unwrap()["total"]
}

#[test]
fn data_whose_meaning_is_plain_are_accepted() {
    let whole_reals =
        r#"{"N": 1.0, "design": [[1, 2]], "group": 3e0, "extra": {"1": [4], "2": [[0, 1]]}}"#;
    assert_eq!(total(whole_reals), 10.0);
    assert_eq!(
        total(r#"{"N": 0, "design": [], "extra": {"1": 4, "2": []}, "other": "text"}"#),
        4.0
    );
}

/// CmdStan 2.39 reads such an array transposed, which is why the recorded one is symmetric.
#[test]
fn an_array_of_tuples_is_read_as_it_is_nested() {
    let source =
        "data { array[2, 2] tuple(int, int) t; } generated quantities { int k = t[2, 1].1; }";
    let row = |a: i32, b: i32| format!(r#"[{{"1": {a}, "2": 0}}, {{"1": {b}, "2": 0}}]"#);
    let model = support::model(source, &format!(r#"{{"t": [{}, {}]}}"#, row(11, 12), row(21, 22)));
    assert_eq!(support::try_row(&model, &[]).unwrap()["k"], 21.0);
}

#[test]
fn all_the_faults_of_the_data_are_reported() {
    let files = [
        r#"{"N": 3, "design": [[1, 2, 3], [4, 5, 6]], "group": [1, 2.5, 3], "Extra": 1}"#,
        r#"{"N": 2, "design": [[1, 2], [3, null]], "group": [1, 7], "extra": {"1": 1, "2": [1, 2]}}"#,
        r#"{"N": -1, "design": [], "group": [], "extra": 1}"#,
        r#"{"N": 3000000000}"#,
        r#"{"N": 2000000000, "design": [[1, 2]], "group": [1], "extra": {"1": 1}}"#,
    ];
    assert_snapshot!(files.map(|data| failure(PROGRAM, data, 0.0)).join("\n\n"));
}

const PARAMETERS: &str = "parameters {
  real floor_;
  vector<lower=floor_>[2] above;
  simplex[2] shares;
}";

#[test]
fn partial_initial_values_respect_the_other_coordinates() {
    let model = support::model(PARAMETERS, "");
    let mut point = [1.0, 0.0, 0.0, 0.25];
    assert!(!model.unconstrain(&bindings(r#"{"above": [2, 3]}"#), &mut point).unwrap());
    for (got, wanted) in point.into_iter().zip([1.0, 0.0, 2f64.ln(), 0.25]) {
        assert_close(got, wanted, 1e-15);
    }
    let all = bindings(r#"{"floor_": 0, "above": [2, 3], "shares": [0.5, 0.5]}"#);
    assert!(model.unconstrain(&all, &mut point).unwrap());
}

#[test]
fn bad_initial_values_name_the_parameter() {
    let model = support::model(PARAMETERS, "");
    let error = |inits: &str| model.unconstrain(&bindings(inits), &mut [0.0; 4]).unwrap_err();
    let files = [
        r#"{"above": [1, -0.7]}"#,
        r#"{"above": [1, 0]}"#,
        r#"{"above": [1, 2, 3]}"#,
        r#"{"floor_": "NaN"}"#,
        r#"{"shares": [1, 0]}"#,
    ];
    assert!(files.iter().all(|inits| error(inits).is_about_input()));
    assert_snapshot!(files.map(|inits| error(inits).to_string()).join("\n\n"));
}
