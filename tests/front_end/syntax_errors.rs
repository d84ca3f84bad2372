//! The wording and the place of syntax errors.

use insta::assert_snapshot;

use crate::errors;

#[test]
fn things_left_open() {
    assert_snapshot!(errors(&[
        "model {\n  real x = 1 // one\n\n  x ~ normal(0, 1);\n}",
        "model {\n  /* begun\n  real x;\n}",
        "model {\n  print(\"begun);\n}",
        "model {\n  real x = exp(1 + (2 * 3);\n}",
        "model {\n  for (n in 1:2) {\n    print(n);\n}",
        "parameters {\n  real x;\nmodel {\n}",
        "model { }\n}",
    ]));
}

#[test]
fn declarations() {
    assert_snapshot!(errors(&[
        "data { vectr[3] y; }",
        "data { double y; }",
        "data { reel<lower=0> y; }",
        "data { Vector<lower=0, upper=1>[2] y; }",
        "data { vector[3]<lower=0> y; }",
        "data { real<lowr=0> y; }",
        "data { real<lower=0, offset=1> y; }",
        "data { matrix[3] y; }",
        "data { array[3] y; }",
        "data { int a[2], b; }",
        "data { real my.value; }",
        "data { real for; }",
        "functions { real f(vector[3] x) { return 1; } }",
        "functions { real f(simplex x) { return 1; } }",
    ]));
}

#[test]
fn blocks_and_statements() {
    assert_snapshot!(errors(&[
        "paramters { }",
        "model { }\ndata { }",
        "model { if (1) print(1); print(2); else print(3); }",
        "model { for (int n = 1; n < 3; n += 1) { } }",
        "model { if (x = 1) { } }",
        "model { if (x & y) { } }",
        "model { x = y ** 2; }",
        "model { normal_lpdf(y | 0, 1); }",
        "model { y ~ normal(0 | 1); }",
        "model { lp__ = 1; }",
        "model { y \u{223c} normal(0, 1); }",
    ]));
}
