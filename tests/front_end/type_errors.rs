//! The wording and the place of the checker's errors.

use insta::assert_snapshot;

use crate::errors;

#[test]
fn names() {
    assert_snapshot!(errors(&[
        "parameters { real noise_sd; } model { noise_ds ~ normal(0, 1); }",
        "model { real x; } generated quantities { real y = x; }",
        "model { 1 ~ normal(beta, 1); }",
        "data { int n; } model { for (n in 1:3) { } }",
        "model { real x = inv_logt(1); }",
        "model { 1 ~ nromal(0, 1); }",
        "model { target += poisson_lpdf(1 | 2); }",
        "model { real x; x = x(1); }",
    ]));
}

#[test]
fn types() {
    assert_snapshot!(errors(&[
        "data { vector[2] a; vector[2] b; } model { target += a * b; }",
        "data { array[2] real a; } model { target += 2 * a; }",
        "model { int n = 1.5; }",
        "model { vector[2] v; v = [1, 2]; }",
        "model { int n; n *= 0.5; }",
        "model { vector[2] v; print(v[1, 1]); }",
        "model { vector[2] v; print(v[1.0]); }",
        "model { print({1, [2]}); }",
        "model { print((1, 2).3); }",
        "model { print(3000000000); }",
        "model { 0.5 ~ poisson(1); }",
        "model { 1 ~ poisson(1) T[0.5, ]; }",
        "model { 1 ~ normal(0); }",
        "model { target += normal_lpdf(1, 0, 1); }",
    ]));
}

#[test]
fn what_each_block_allows() {
    assert_snapshot!(errors(&[
        "data { int n = 3; }",
        "data { int n; } model { n = 1; }",
        "parameters { int n; }",
        "model { real<lower=0> x; }",
        "generated quantities { int n = 2; vector[n] v; }",
        "model { real x = normal_rng(0, 1); }",
        "generated quantities { 1 ~ normal(0, 1); }",
        "generated quantities { real x = normal_lupdf(1 | 0, 1); }",
        "functions { void f_jacobian() { jacobian += 1; } } model { f_jacobian(); }",
        "model { break; }",
        "model { array[2] int a; (a[1], a[2]) = (1, 2); }",
        "model { array[2] int a; int i; (i, a[i]) = (1, 2); }",
    ]));
}

#[test]
fn functions() {
    assert_snapshot!(errors(&[
        "functions { real outside(real x); }",
        "functions { real f(real x) { if (x > 0) return 1; } }",
        "functions { real f(real x) { x = 1; return x; } }",
        "functions { int f(real x) { return x; } }",
        "functions { void f(real x) { } int f(real y) { return 1; } }",
        "functions { int exp(int n) { return n; } }",
        "functions { real f_lpdf(int n) { return n; } }",
        "functions { void f(int a, real b) { } void f(real a, int b) { } } model { f(1, 1); }",
        "functions { void f(data real x) { } } model { real x = 1; f(x); }",
        "functions { real f() { return 1; } } model { f(); }",
    ]));
}
