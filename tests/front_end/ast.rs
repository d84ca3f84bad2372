//! What the parser makes of valid text.

use insta::assert_snapshot;
use stannic::syntax::{Sources, parse};

fn tree(text: &str) -> String {
    let mut sources = Sources::from_text("test.stan", text);
    parse(&mut sources).unwrap_or_else(|error| panic!("{}", sources.render(&error))).to_string()
}

#[test]
fn operators_group_as_in_stan() {
    for (text, grouped) in [
        ("a - b - c", "(- (- a b) c)"),
        ("a + b * c .* d", "(+ a (.* (* b c) d))"),
        ("a * b %/% c", "(* a (%/% b c))"),
        ("-a \\ b", "(\\ (- a) b)"),
        ("-a ^ b", "(- (^ a b))"),
        ("a ^ b .^ c", "(^ a (.^ b c))"),
        ("a ^ -b * c", "(* (^ a (- b)) c)"),
        ("a ^ b'", "(^ a (' b))"),
        ("a || !b && c == d < e", "(|| a (&& (! b) (== c (< d e))))"),
        ("a ? b : c ? d : e", "(? a b (? c d e))"),
        ("a<-1", "(< a (- 1))"),
        ("2.*t.1.2", "(* 2. t.1.2)"),
        ("v[a ? 1 : 2 : 3, :, , :n]", "v[(? a 1 2):3, :, :, :n]"),
        ("1_000 + .5e-3i", "(+ 1_000 .5e-3i)"),
    ] {
        let printed = tree(&format!("model {{ x = {text}; }}"));
        assert_eq!(printed, format!("model\n  assign x = {grouped}\n"));
    }
}

#[test]
fn every_kind_of_declaration_and_statement() {
    assert_snapshot!(tree(
        r#"
        functions {
          void show(data array[,] real x);
          tuple(real, array[] int) split(complex_vector z) { return (get_real(z[1]), {1, 2}); }
        }
        data { int<lower=0> N, M; array[N] tuple(simplex[3], real<upper=N, lower=-N>) pairs; }
        parameters { matrix<multiplier=2>[N, M] effect; cholesky_factor_cov[N] factor; }
        transformed parameters { jacobian += effect[1, 1]; }
        model {
          /* neither ; nor } ends a comment */
          for (n in 1:N) for (x in effect) if (n > 1) continue; else if (x) break; else ;
          while (0) { reject("a // string; with } symbols", N); }
          profile("prior") { {1, 2} ~ normal(0, 1) T[, 3]; }
          (a, b.1[2]) = (1, [2, 3]');
          a ./= normal_lpdf(a | 0, 1) + target();
          target += (1,).1;
          show(x);
        }"#
    ));
}

#[test]
fn newly_reserved_words_are_still_names() {
    assert_snapshot!(tree(
        "model {
          real array[2];
          array[2] real offset;
          array[1] = offset[1];
          real tuple;
          tuple = 1;
          real<lower=lower> upper;
        }"
    ));
}
