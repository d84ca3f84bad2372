//! Each lint finds its mistake, and leaves alone the idioms that resemble it.

use stannic::check::lint::{self, Kind, lint};

use crate::valid;

/// A program with the usual data, and the given blocks.
fn with_data(blocks: &str) -> String {
    format!("data {{ int N; int K; vector[N] y; matrix[N, K] x; array[N] int g; }}\n{blocks}")
}

fn rendered(kind: Kind, programs: &[String]) -> String {
    let render = |text: &String| {
        let program = valid(text).program;
        let found = lint(&program).into_iter().filter(|lint| lint.kind == kind);
        let found: Vec<_> = found.map(|lint| lint.render(&program.sources)).collect();
        assert_eq!(found.len(), 1, "{text}\n{}", found.join("\n"));
        found.concat()
    };
    programs.iter().map(render).collect::<Vec<_>>().join("\n\n")
}

fn assert_silent(kind: Kind, programs: &[String]) {
    for text in programs {
        assert!(lint(&valid(text).program).iter().all(|lint| lint.kind != kind), "{text}");
    }
}

fn generating(statements: &str) -> String {
    with_data(&format!("generated quantities {{\n{statements}\n}}"))
}

fn modelling((parameters, model): (&str, &str)) -> String {
    with_data(&format!("parameters {{ {parameters} }}\nmodel {{\n{model}\n}}"))
}

#[test]
fn overwritten() {
    let faulty = [
        "real s = 0;\nfor (n in 1:N) {\n  if (g[n]) s += y[n];\n  else s = 2 * y[n];\n}",
        "real s = 0;\nfor (n in 1:N) { real d = y[n] - 1; s = d * d; }",
        "real s = 0;\nfor (n in 1:N) if (g[n]) s = y[n]; else s = -y[n];",
        "real s = 0;\nfor (n in 1:N) if (g[n]) s = std_normal_lpdf(y[n]);",
        "real s;\nfor (n in 1:N) { s = 0; s += y[n]; }",
        "vector[K] v;\nfor (k in 1:K) v[K] = x[1, k];",
        "vector[K] v;\nfor (n in 1:N)\n  for (k in 1:K) v[k] = x[n, k];",
        "vector[N] v;\nfor (n in 1:N) {\n  v[n] = y[n];\n  v[n] = x[n, 1];\n}",
        "vector[N] v = 2 * y;\nfor (n in 1:N) v[n] = x[n, 1];",
    ];
    insta::assert_snapshot!(rendered(Kind::Overwritten, &faulty.map(generating)));
    let sound = [
        "real s; real t = 0; for (n in 1:N) { s = y[n]; t += s; }",
        "real s = 0; for (n in 1:N) s = fmax(s, y[n]);",
        "real s; for (n in 1:N) if (g[n] == K) s = y[n];",
        "real s; for (n in 1:N) if (n == 1) s = y[n]; else s += y[n];",
        "real s; for (n in 1:N) { s = y[n]; if (g[n]) break; }",
        "real s = 0; for (n in 1:N) if (g[n]) s = 0; else s += y[n];",
        "vector[N] v; int at = 1; for (k in 1:K) { v[at] = k; at += 1; }",
        "vector[N] v; for (k in 1:K) for (n in g[k]:g[k + 1]) v[n] = k;",
        "vector[N] v; int at = 1; v[at] = y[1]; at += 1; v[at] = y[2];",
        "vector[N] v = rep_vector(0, N); for (n in 1:N) v[n] = y[n];",
        "vector[N] v = y; for (n in 1:K) v[n] = 0;",
        "vector[N] v = y; for (n in 1:N) { v[n] = 0; print(sum(v)); }",
    ];
    assert_silent(Kind::Overwritten, &sound.map(generating));
}

#[test]
fn unassigned() {
    let mut faulty = Vec::from(
        [
            "real s;\nfor (n in 1:N) if (g[n]) s += y[n];",
            "vector[N] v;\nfor (n in 1:N) v[n] = v[n] + 1;",
            "vector[N] v;\nfor (n in 2:N) v[n] = v[n - 1] + y[n];",
            "real a;\nreal b = 2 * a;\na = 1;",
            "real forgotten;",
        ]
        .map(generating),
    );
    faulty.push("functions { int f() { int k; return k; } }".into());
    insta::assert_snapshot!(rendered(Kind::Unassigned, &faulty));
    let sound = [
        "vector[N] v; for (n in 1:rows(v)) v[n] = 1;",
        "vector[N] v; for (n in 1:N) if (n > 1) v[n] = v[n - 1]; else v[n] = 0;",
        "vector[N] v; for (n in 1:N) v[n] = sum(v[1:n - 1]) + 1;",
        "vector[N] v; for (n in 1:N) { for (m in 1:n - 1) print(v[m]); v[n] = 1; }",
        "real s; for (n in 1:N) s = n == 1 ? 0 : s + 1;",
        "array[0] real none; real s = sum(none);",
        "real a; real b; (a, b) = (1, 2); a += b;",
    ];
    assert_silent(Kind::Unassigned, &sound.map(generating));
}

#[test]
fn integer_division() {
    let faulty =
        ["real a = 1 / 2 * y[1];", "real a = sqrt(1 + sum(g) / N);", "real a = ceil(N / K);"];
    insta::assert_snapshot!(rendered(Kind::IntegerDivision, &faulty.map(generating)));
    let sound = [
        "int half = N / 2; real a = y[N / 2] + half;",
        "real a = N %/% 2 + 1.0 * N / K + 6 / 3;",
        "real a = N * (N - 1) / 2;",
        "real a = floor(N / 2); real b = (N / K) * K;",
    ];
    assert_silent(Kind::IntegerDivision, &sound.map(generating));
}

#[test]
fn no_jacobian() {
    let faulty = [
        ("real<lower=0> s;", "log(s) ~ normal(0, 1);"),
        ("real a;", "real p = inv_logit(a);\nreal q = 1 - p;\nq ~ beta(2, 2);"),
        ("real m; real s; vector[N] z;", "m + s * z ~ normal(0, 1);"),
        ("real a, b;", "real c = a;\nc *= b;\nc ~ normal(0, 1);"),
        ("real m; real s;", "target += std_normal_lpdf((y - m) / s);"),
    ];
    insta::assert_snapshot!(rendered(Kind::NoJacobian, &faulty.map(modelling)));
    let sound = [
        ("real<lower=0> s;", "log(s) ~ normal(0, 1); target += -log(s);"),
        ("real a;", "real s = exp(a); s ~ gamma(2, 2); target += a;"),
        ("vector[K] b;", "(x * b - 1) / N ~ normal(0, 1); sum(b) ~ normal(0, 1);"),
        ("real a;", "real w = exp(y[1]); w * a ~ normal(0, 1); log(y) ~ normal(a, 1);"),
        ("real a; real b;", "real e = y[2] - a + a * b; e ~ normal(0, 1);"),
        ("real u;", "vector[N] v = y; v[1] *= u; v ~ normal(0, 1);"),
        ("vector[N] h; real r;", "h[2:N] - r * h[1:N - 1] ~ normal(0, 1);"),
    ];
    assert_silent(Kind::NoJacobian, &sound.map(modelling));
    let adjusted = "parameters { real a; }
        transformed parameters { real s = lower_bound_jacobian(a, 0); }
        model { s ~ gamma(2, 2); }";
    assert_silent(Kind::NoJacobian, &[adjusted.into()]);
}

#[test]
fn unbounded_scale() {
    let mut faulty = Vec::from(
        [
            ("real s;", "y ~ normal(0, s);\ny ~ cauchy(0, s);"),
            ("vector<upper=9>[2] v;", "real s = sqrt(v[2]);\ny ~ student_t(3, 0, s);"),
            ("real r;", "r ~ exponential(1);"),
            ("real s; vector<multiplier=s>[N] z;", "z ~ normal(0, 1);"),
        ]
        .map(modelling),
    );
    faulty.push(
        "functions { real wide_lpdf(real y, real s) { return normal_lpdf(y | 0, 2 * s); } }\n\
         parameters { real s; }\nmodel { 1 ~ wide(s); }"
            .into(),
    );
    insta::assert_snapshot!(rendered(Kind::UnboundedScale, &faulty));
    let sound = [
        ("real<lower=0> s; positive_ordered[2] t;", "y ~ normal(0, s); y ~ normal(0, t[1]);"),
        ("real a;", "y ~ normal(a, exp(a));"),
        ("real a;", "real s = a; s = exp(s); y ~ normal(0, s);"),
        ("real a;", "if (a > 0) y ~ normal(0, a);"),
    ];
    assert_silent(Kind::UnboundedScale, &sound.map(modelling));
}

#[test]
fn unused() {
    let faulty = [
        ("real a, b;", "y ~ normal(a, 1);"),
        ("real a, b;", "b ~ normal(0, 1); y ~ normal(a, 1);"),
        ("real a, b;", "real c = 2 * b; y ~ normal(a, 1);"),
    ];
    insta::assert_snapshot!(rendered(Kind::Unused, &faulty.map(modelling)));
    let sound = [
        ("real a;", "a ~ normal(0, 1);"),
        ("real<lower=0, upper=1> u;", ""),
        ("real a; real y_new;", "y ~ normal(a, 1); y_new ~ normal(a, 1);"),
        ("real a; real<lower=a> b;", "y ~ normal(b, 1);"),
    ];
    assert_silent(Kind::Unused, &sound.map(modelling));
}

#[test]
fn no_prior() {
    let faulty = [
        ("real a; real<lower=0> s;", "a ~ normal(0, 1); y ~ normal(a, s);"),
        ("cov_matrix[N] S;", "target += multi_normal_lpdf(y | y, S);"),
    ];
    insta::assert_snapshot!(rendered(Kind::NoPrior, &faulty.map(modelling)));
    let sound = [
        ("real<lower=0, upper=1> p; simplex[K] w;", "g ~ bernoulli(p); g ~ categorical(w);"),
        ("vector[K] b;", "vector[K] c = 2 * b; c ~ normal(0, 1); y ~ normal(x * b, 1);"),
        ("real a;", "target += -a ^ 2; y ~ normal(a, 1);"),
        ("real a;", "0 ~ normal(a, 1); y ~ normal(a, 1);"),
    ];
    assert_silent(Kind::NoPrior, &sound.map(modelling));
}

#[test]
fn the_flat_priors_of_brms_and_proper_ones_are_only_pedantic() {
    let blocks = ("vector[K] b; real s; real<lower=0, upper=1> p;", "y ~ normal(x * b + s, p);");
    let program = valid(&format!("// generated with brms 2\n{}", modelling(blocks))).program;
    let subjects =
        |lints: Vec<lint::Lint>| Vec::from_iter(lints.into_iter().map(|lint| lint.subject));
    assert_eq!(subjects(lint(&program)), ["s"]);
    assert_eq!(subjects(lint::pedantically(&program)), ["b", "s", "p"]);
}

#[test]
fn a_comment_allows_a_lint_in_its_statement_or_everywhere() {
    let count = |statements| lint(&valid(&generating(statements)).program).len();
    assert_eq!(count("real a = N / 2; // allow(integer-division)\nreal b = N / 2;"), 1);
    assert_eq!(
        count("real a = N / 2;\n// why: allow(unused, integer-division)\nreal b = N / 2;"),
        1
    );
    assert_eq!(count("real a = N / 2\n  + 1; /* allow(integer-division) */"), 0);
    assert_eq!(count("real a = N / 2; // allow(unused)"), 1);
    assert_eq!(count("real a = N / 2;\nreal b; // allow-everywhere(integer-division)"), 1);
}

#[test]
fn many_lints_are_shown_in_a_few_lines() {
    let blocks = ("real a, b, c, d, e;", "y ~ normal(a + b + c + d + e, 1);\nTERMS");
    let program =
        valid(&modelling(blocks).replace("TERMS", &"target += N / 2;\n".repeat(60))).program;
    let lints = lint(&program);
    insta::assert_snapshot!(lint::briefly(&lints, &program.sources).join("\n"));
    assert!(lint::in_full(&lints, &program.sources).concat().contains("15 more are not shown"));
}

#[test]
fn the_example_programs_are_clean() {
    let folder = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/stan_models")).unwrap();
    let paths = folder.map(|entry| entry.unwrap().path());
    for path in paths.filter(|path| path.extension().is_some_and(|end| end == "stan")) {
        let program = valid(&std::fs::read_to_string(&path).unwrap()).program;
        let lines = lint::briefly(&lint(&program), &program.sources);
        assert!(lines.is_empty(), "{}: {lines:#?}", path.display());
    }
}
