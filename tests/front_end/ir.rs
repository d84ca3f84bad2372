//! What the checker makes of valid programs.

use insta::assert_snapshot;
use stannic::ir::Level;

use crate::valid;

#[test]
fn the_program_can_be_shared_between_chains() {
    let program = valid("parameters { real x; } model { real y = x; }").program;
    assert_eq!(std::thread::spawn(move || program.frame.len()).join().unwrap(), 2);
}

#[test]
fn a_frame_mask_selects_the_arguments_that_are_parameters() {
    let frame = Level::frame([false, true]);
    assert!(!Level::DATA.is_parameter(frame) && !Level::argument(0).is_parameter(frame));
    assert!(Level::PARAMETER.is_parameter(frame) && Level::argument(1).is_parameter(frame));
}

#[test]
fn declarations_and_constraints() {
    assert_snapshot!(
        valid(
            "data { int<lower=1> K; vector[K] floor; array[K] int<lower=0, upper=K> count; }
            parameters {
              vector<lower=floor, upper=10>[K] height;
              real<offset=height[1], multiplier=K> shift;
              array[2] tuple(cov_matrix[K], sum_to_zero_matrix[2, K]) pair;
            }
            generated quantities { real<lower=0> a = 1, b = a; }"
        )
        .program
    );
}

#[test]
fn promotions_and_overloads() {
    assert_snapshot!(
        valid(
            "functions {
              real half(real x) { return x / 2; }
              int half(int n) { return n %/% 2; }
              complex half(complex z) { return half(get_real(z)); }
            }
            transformed data {
              int n = half(7);
              real x = half(n + 0.5);
              array[2] complex z = {n, 2i};
              tuple(real, array[1] complex) t = (n, {x});
              matrix[2, 2] m = [[1, n], [x, 0]];
              x += n > 0 && x < 1 ? n : x;
            }"
        )
        .program
    );
}

#[test]
fn indexes_and_assignments() {
    assert_snapshot!(
        valid(
            "transformed data {
              array[3] matrix[2, 2] m;
              array[2] tuple(int, vector[2]) t;
              vector[2] v = m[1][:, 2];
              row_vector[2] r = m[{1, 2}][1][2];
              m[1][2][:] = r;
              (t[1].1, t[1].2[1:]) = (1, v);
              for (x in v) { if (x > 0) break; print(\"x = \", x); }
            }"
        )
        .program
    );
}

/// Each level here is that of the C++ that stanc 2.39 writes for the same argument.
#[test]
fn levels_follow_declared_types() {
    assert_snapshot!(
        valid(
            "functions {
              real second(real a, real b) { return b; }
              real fixed(data real a, int n) { return a; }
              void priors_lp(real a, real b, data real c, int n) {
                real copy = c;
                a ~ normal(c, copy);
                c ~ normal(n ? a : a, n ? a : 1);
                c ~ normal({a}, (a, c).2);
              }
            }
            data { real s; vector[2] v; }
            parameters { real mu; }
            model {
              real held = s;
              s ~ normal(held, second(mu, s));
              s ~ normal(mu > 0, fixed(s, mu > 0));
              s ~ normal(v[1 + (mu > 0)], mu > 0 ? s : 2 * s);
              for (x in v) x ~ normal(rows(mu * v), 1);
              priors_lp(mu, s, s, 1);
              target += normal_lpdf(s | mu, 1) + normal_lupdf(s | mu, 1);
            }"
        )
        .program
    );
}

#[test]
fn truncation_resolves_its_cumulative_function() {
    assert_snapshot!(
        valid(
            "data { int k; vector[3] y; }
            parameters { real mu; vector[3] each; }
            model {
              k ~ poisson(mu) T[1, ];
              y ~ normal(mu, 1) T[, k];
              y ~ normal(each, 1) T[0, 2.5];
              y ~ normal(mu, 1) T[, ];
            }"
        )
        .program
    );
}
