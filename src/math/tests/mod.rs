//! The functions against mpmath, at every SIMD level this processor has, and at their edges.

use fearless_simd::{Level, Simd};

use super::*;

const INFINITY: f64 = f64::INFINITY;
const NAN: f64 = f64::NAN;
#[rustfmt::skip]
const EDGES: [f64; 22] = [
    NAN, INFINITY, -INFINITY, 0.0, -0.0, 5e-324, 1e-310, 1e-300, 0.3, 1.0, 2.0, 30.0, 709.7, 710.0,
    1e20, 1e300, -1e-300, -0.3, -1.0, -720.0, -800.0, -1e300,
];

/// Applies the named function to each point, in whole vectors.
type Evaluator = Box<dyn Fn(&str, &[[f64; 2]]) -> Vec<[f64; 3]>>;

macro_rules! lanes_functions {
    ($($unary:ident)*; $($binary:ident)*) => {
        const UNARY: &[&str] = &[$(stringify!($unary)),*];
        const BINARY: &[&str] = &[$(stringify!($binary)),*];

        #[inline(always)]
        fn call<L: Lanes>(name: &str, a: L, b: L) -> [L; 3] {
            match name {
                $(stringify!($unary) => {
                    let (value, slope) = $unary(a);
                    [value, slope, a.splat(0.0)]
                })*
                $(stringify!($binary) => $binary(a, b),)*
                _ => panic!("no function {name}"),
            }
        }
    };
}
lanes_functions! {
    exp ln log1p expm1 log1p_exp log1m_exp inv_logit tanh lgamma digamma phi log_phi erf erfc;
    log_sum_exp pow log_rising_factorial lbeta student_t_log_cdf
}

#[inline(always)]
fn evaluate<L: Lanes>(token: L, name: &str, points: &[[f64; 2]]) -> Vec<[f64; 3]> {
    let mut results = Vec::new();
    for chunk in points.chunks(L::WIDTH) {
        let column = |k: usize| std::array::from_fn::<_, 8, _>(|i| chunk[i % chunk.len()][k]);
        let mut columns = [[0.0; 8]; 3];
        let vectors = call(name, token.load(&column(0)), token.load(&column(1)));
        for (vector, column) in vectors.into_iter().zip(&mut columns) {
            vector.store(column);
        }
        results.extend((0..chunk.len()).map(|i| columns.map(|column| column[i])));
    }
    results
}

fn vectorised<S: Simd>(simd: S) -> Evaluator {
    Box::new(move |name, points| {
        simd.vectorize(
            #[inline(always)]
            || evaluate(Wide::new(simd, 0.0), name, points),
        )
    })
}

/// Scalar code first.
fn evaluators() -> Vec<Evaluator> {
    let mut all: Vec<Evaluator> = vec![Box::new(|name, points| evaluate(0.0, name, points))];
    let level = Level::new();
    #[cfg(target_arch = "x86_64")]
    {
        all.extend(level.as_sse2().map(vectorised));
        all.extend(level.as_sse4_2().map(vectorised));
        all.extend(level.as_avx2().map(vectorised));
        all.extend(level.as_avx512().map(vectorised));
    }
    #[cfg(target_arch = "aarch64")]
    all.extend(level.as_neon().map(vectorised));
    all
}

/// The value and every partial of a function that has no SIMD form.
fn scalar(name: &str, x: &[f64]) -> Vec<f64> {
    let unary = |(value, slope)| vec![value, slope];
    let ordered = |(value, slope)| vec![value, 0.0, slope];
    let series = |p: usize| {
        let (a, b, z) = (&x[..p], &x[p..x.len() - 1], x[x.len() - 1]);
        let partials = (0..x.len()).map(|k| hypergeometric_partial(a, b, z, k));
        [hypergeometric(a, b, z)].into_iter().chain(partials).collect()
    };
    match name {
        "trigamma" => vec![polygamma(1, x[0]), polygamma(2, x[0])],
        "log_inc_beta" => log_inc_beta(x[0], x[1], x[2], 1.0 - x[2], true).into(),
        "inv_inc_beta" => inv_inc_beta(x[0], x[1], x[2]).into(),
        "log_gamma_p" => log_inc_gamma(Side::Lower, x[0], x[1], true).into(),
        "log_gamma_q" => log_inc_gamma(Side::Upper, x[0], x[1], true).into(),
        "inv_phi" => unary(inv_phi(x[0])),
        "std_normal_log_qf" => unary(std_normal_log_qf(x[0])),
        "inv_erfc" => unary(inv_erfc(x[0])),
        "owens_t" => owens_t(x[0], x[1]).into(),
        "skew_normal_log_cdf" => skew_normal_log_cdf(x[0], x[1]).into(),
        "von_mises_log_cdf" => von_mises_log_cdf(x[0], x[1]).into(),
        "bessel_first_kind" => ordered(bessel_first_kind(x[0], x[1])),
        "bessel_second_kind" => ordered(bessel_second_kind(x[0], x[1])),
        "modified_bessel_first_kind" => ordered(modified_bessel_first_kind(x[0], x[1])),
        "modified_bessel_second_kind" => ordered(modified_bessel_second_kind(x[0], x[1])),
        "log_modified_bessel_first_kind" => log_modified_bessel_first_kind(x[0], x[1]).into(),
        "lambert_w0" => unary(lambert_w0(x[0])),
        "lambert_wm1" => unary(lambert_wm1(x[0])),
        "hypergeometric_1f1" => series(1),
        "hypergeometric_2f1" => series(2),
        "hypergeometric_3f2" => series(3),
        _ => panic!("no function {name}"),
    }
}

/// The relative and absolute error allowed.
fn tolerance(name: &str) -> (f64, f64) {
    match name {
        "exp" | "ln" | "log1p" => (3e-16, 1e-323),
        "lgamma" | "digamma" | "log_sum_exp" | "lbeta" | "log_rising_factorial" => (3e-15, 2e-15),
        "student_t_log_cdf" => (1e-11, 1e-21),
        "hypergeometric_2f1" | "hypergeometric_3f2" => (1e-11, 0.0),
        _ if UNARY.contains(&name) || name == "pow" => (1.5e-15, 1e-322),
        _ => (1e-12, 1e-310),
    }
}

#[track_caller]
fn assert_close(name: &str, point: &[f64], found: &[f64], expected: &[f64]) {
    let (relative, absolute) = tolerance(name);
    let close = |(&a, &b): (&f64, &f64)| {
        a == b
            || (a.is_nan() && b.is_nan())
            || (b.is_finite() && (a - b).abs() <= relative * b.abs() + absolute)
    };
    assert!(found.iter().zip(expected).all(close), "{name}{point:?}: {found:?}, not {expected:?}");
}

/// The rows that `tools/special_values.py` wrote.
fn reference() -> impl Iterator<Item = (&'static str, Vec<f64>, Vec<f64>)> {
    let numbers = |text: &str| text.split(' ').map(|word| word.parse().unwrap()).collect();
    include_str!("reference.txt").lines().map(move |line| {
        let (name, rest) = line.split_once(' ').unwrap();
        let (point, expected) = rest.split_once(" = ").unwrap();
        (name, numbers(point), numbers(expected))
    })
}

/// Checks the leading results at one point, by every means of computing them.
#[track_caller]
fn check(name: &str, point: &[f64], expected: &[f64]) {
    if !UNARY.contains(&name) && !BINARY.contains(&name) {
        return assert_close(name, point, &scalar(name, point), expected);
    }
    for evaluator in evaluators() {
        let found = evaluator(name, &[[point[0], point[point.len() - 1]]]);
        assert_close(name, point, &found[0], expected);
    }
}

#[test]
fn values_and_partials_agree_with_mpmath() {
    for (name, point, expected) in reference() {
        check(name, &point, &expected);
    }
}

#[test]
fn every_level_agrees_with_scalar_code_whatever_its_other_lanes_hold() {
    let sweep = (-40..=40).map(|k| f64::from(k) * 0.37);
    let values: Vec<f64> = EDGES.into_iter().chain(sweep).collect();
    let points: Vec<_> = EDGES.iter().flat_map(|&b| values.iter().map(move |&a| [a, b])).collect();
    let evaluators = evaluators();
    for name in UNARY.iter().chain(BINARY) {
        let points = if UNARY.contains(name) { &points[..values.len()] } else { &points };
        let expected = evaluators[0](name, points);
        for evaluator in &evaluators[1..] {
            for ((point, found), expected) in
                points.iter().zip(evaluator(name, points)).zip(&expected)
            {
                // A partial means nothing beside a NaN.
                let compared = if expected[0].is_nan() { 1 } else { 3 };
                assert_close(name, point, &found, &expected[..compared]);
                let alone = evaluator(name, &[*point])[0];
                assert_eq!(format!("{found:?}"), format!("{alone:?}"), "{name}{point:?}");
            }
        }
    }
}

#[test]
fn nan_gives_nan_and_no_edge_panics() {
    let mut functions: Vec<_> = reference().map(|(name, point, _)| (name, point)).collect();
    functions.dedup_by_key(|function| function.0);
    for (name, ordinary) in functions {
        for (k, edge) in (0..ordinary.len()).flat_map(|k| EDGES.map(|edge| (k, edge))) {
            let mut point = ordinary.clone();
            point[k] = edge;
            check(name, &point, if edge.is_nan() { &[NAN] } else { &[] });
        }
    }
}

#[test]
fn exact_values_are_exact() {
    let cases = [
        ("exp", 0.0, 1.0),
        ("ln", 1.0, 0.0),
        ("log1p", -0.0, -0.0),
        ("expm1", -0.0, -0.0),
        ("lgamma", 1.0, 0.0),
        ("lgamma", 2.0, 0.0),
        ("inv_logit", 0.0, 0.5),
        ("inv_logit", 40.0, 1.0),
        ("tanh", 20.0, 1.0),
        ("phi", 0.0, 0.5),
        ("erfc", 0.0, 1.0),
    ];
    for evaluator in evaluators() {
        for (name, x, expected) in cases {
            assert_eq!(
                evaluator(name, &[[x; 2]])[0][0].to_bits(),
                f64::to_bits(expected),
                "{name}"
            );
        }
    }
}

#[test]
fn limits_are_right() {
    check("exp", &[-745.0], &[5e-324]);
    check("log1p", &[-1.0], &[-INFINITY, INFINITY]);
    check("expm1", &[-INFINITY], &[-1.0, 0.0]);
    check("log1p_exp", &[-INFINITY], &[0.0, 0.0]);
    check("log1p_exp", &[INFINITY], &[INFINITY, 1.0]);
    check("log1p_exp", &[-720.0], &[(-720f64).exp(); 2]);
    check("log1m_exp", &[0.0], &[-INFINITY, -INFINITY]);
    check("log1m_exp", &[1e-9], &[NAN]);
    check("tanh", &[-INFINITY], &[-1.0, 0.0]);
    check("lgamma", &[0.0], &[INFINITY, NAN]);
    check("lgamma", &[INFINITY], &[INFINITY; 2]);
    check("log_phi", &[-INFINITY], &[-INFINITY, INFINITY]);
    check("log_phi", &[-1e100], &[-5e199, 1e100]);
    check("log_phi", &[INFINITY], &[0.0; 2]);
    check("log_sum_exp", &[-INFINITY; 2], &[-INFINITY, 0.0, 0.0]);
    check("log_sum_exp", &[-INFINITY, 2.0], &[2.0, 0.0, 1.0]);
    check("log_sum_exp", &[INFINITY; 2], &[INFINITY]);
    check("pow", &[0.0, 0.5], &[0.0; 3]);
    check("pow", &[-2.0, 3.0], &[-8.0, 12.0]);
    check("log_rising_factorial", &[1e300, 2.0], &[2.0 * 1e300f64.ln()]);
    check("log_rising_factorial", &[5.0, -2.0], &[-(12f64.ln()), -7.0 / 12.0]);
    check("lbeta", &[0.0, 2.0], &[INFINITY]);
    check("student_t_log_cdf", &[-3.0, INFINITY], &[log_phi(-3.0).0, log_phi(-3.0).1, 0.0]);
    check("student_t_log_cdf", &[-INFINITY, 3.0], &[-INFINITY]);
    check("student_t_log_cdf", &[0.0, 3.0], &[0.5f64.ln()]);
    check("log_inc_beta", &[2.0, 3.0, 0.0], &[-INFINITY]);
    check("log_inc_beta", &[2.0, 3.0, 1.0], &[0.0; 4]);
    check("log_gamma_q", &[2.0, 0.0], &[0.0; 3]);
    check("log_gamma_p", &[2.0, INFINITY], &[0.0; 3]);
    check("owens_t", &[0.0, INFINITY], &[0.25]);
    check("von_mises_log_cdf", &[-std::f64::consts::FRAC_PI_2, 0.0], &[0.25f64.ln()]);
    check("modified_bessel_first_kind", &[1.0, 0.0], &[0.0, 0.0, 0.5]);
    check("lambert_w0", &[-(-1f64).exp()], &[-1.0]);
    check("lambert_w0", &[-0.37], &[NAN]);
    check("hypergeometric_2f1", &[1.0, 1.0, 2.0, 1.0], &[NAN]);
    check("hypergeometric_2f1", &[1.0, 1.0, 2.0, -1e12], &[1e12f64.ln_1p() / 1e12]);
}
