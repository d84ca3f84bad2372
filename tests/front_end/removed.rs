//! Syntax that Stan has removed: its meaning, and its notes.

use insta::assert_snapshot;

use crate::valid;

pub const OLD: &str = "
functions {
  real total(real[] x) { return sum(x); }
  real wave_log(real y, real a) { return -fabs(y - a); }
  real wave_cdf_log(real y, real a) { return y; }
  real wave_ccdf_log(real y, real a) { return a; }
  real scale_jacobian(real x) { return 2 * x; }
}
data {
  int<lower=0> y[3];; # counts
  real offset[2, 2];
}
parameters { real mu; }
model {
  real jacobian;
  matrix[2, 2] m;
  jacobian <- if_else(y[1], fabs(y[2]), get_lp());
  jacobian += scale_jacobian(multiply_log(mu, 2));
  m[:][1] = [1, 2];
  if (mu) increment_log_prob(poisson_log(y, mu) + normal_ccdf_log(mu, 0, 1));
  mu ~ wave(normal_cdf(mu, 0, 1)) T[0, ];
}";

#[test]
fn old_forms_keep_their_meaning() {
    assert_snapshot!(valid(OLD).program);
}

#[test]
fn each_kind_gets_one_note() {
    assert_snapshot!(valid(OLD).notes.join("\n\n"));
}

#[test]
fn a_current_program_gets_none() {
    assert!(valid("data { array[2] int y; } model { y ~ poisson_log(0); }").notes.is_empty());
}

#[test]
fn a_users_function_wins_over_a_removed_or_a_newer_one() {
    let compiled = valid(
        "functions {
          real fabs(real x) { return 1; }
          vector simplex_constrain(vector x) { return x; }
        }
        transformed data { vector[1] v = simplex_constrain([fabs(-2.0)]'); }",
    );
    assert!(compiled.program.to_string().contains("[fabs(minus(2.0))]"));
    assert_eq!(compiled.notes.len(), 1);
}
