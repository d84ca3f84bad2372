//! Log cdfs, log ccdfs and their derivatives far in the tails, against mpmath.

use crate::support::{gradient, is_within, model};

/// Written by `tools/tail_values.py`.
const TABLE: &str = include_str!("tails.txt");

fn number(word: &str) -> f64 {
    word.parse().unwrap()
}

/// The value and the derivatives of a call whose real arguments are all parameters.
fn value_and_derivatives(call: &str) -> Vec<f64> {
    let (function, words) = call.split_once(' ').unwrap();
    let (mut arguments, mut point) = (Vec::new(), Vec::new());
    for word in words.split(' ') {
        if word.contains(['.', 'e']) {
            point.push(number(word));
            arguments.push(format!("x[{}]", point.len()));
        } else {
            arguments.push(word.to_string());
        }
    }
    let (size, arguments) = (point.len(), arguments.join(", ").replacen(',', " |", 1));
    let source = format!(
        "parameters {{ vector[{size}] x; }} model {{ target += {function}({arguments}); }}"
    );
    let (value, derivatives) = gradient(&model(&source, ""), &point);
    [vec![value], derivatives].concat()
}

#[test]
fn tails_and_their_derivatives_have_ten_digits() {
    let mut failures = Vec::new();
    for line in TABLE.lines() {
        let (call, wanted) = line.split_once(" : ").unwrap();
        let found = value_and_derivatives(call);
        let agrees = |(&found, wanted): (&f64, f64)| {
            is_within(found, wanted, 1e-10 * wanted.abs() + f64::MIN_POSITIVE)
        };
        if !found.iter().zip(wanted.split(' ').map(number)).all(agrees) {
            failures.push(format!("{line}\n    but found {found:?}"));
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}
