//! Container functions: what they refuse, and the order of traced numbers.

use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use crate::support::{assert_close, evaluate, gradient, model, try_evaluate, try_gradient};

#[test]
fn bad_sizes_and_indexes_are_explained() {
    for (expression, words) in [
        ("sum(head([1, 2], 3))", "cannot take 3 of 2"),
        ("sum(tail({1, 2}, -1))", "cannot take -1 of 2"),
        ("sum(segment([1, 2], 2, 2))", "from position 2 of 2"),
        ("sum(col([[1, 2]], 3))", "out of range for 2 columns"),
        ("sum(row([[1, 2]], 0))", "out of range for 1 rows"),
        ("sum(block([[1, 2]], 1, 2, 1, 2))", "cannot take 2 columns"),
        ("sum(to_matrix([1, 2], -1, -2))", "do not make"),
        ("sum(append_row([1, 2], [3]))", "same number of columns"),
        ("sum(append_col([1, 2]', [3]'))", "same number of rows"),
        ("size(append_array({[1, 2]}, {[3]}))", "one size"),
        ("sum(add_diag([[1, 2]], [3, 4]))", "the diagonal has 1"),
        ("sum(symmetrize_from_lower_tri([[1, 2]]))", "must be square"),
        ("sum(rep_vector(1, -1))", "must not be negative"),
        ("sum(rep_matrix(1, 2000000000, 2000000000))", "over the limit"),
        ("sum(identity_matrix(2000000))", "over the limit"),
        ("sum(one_hot_vector(2, 3))", "between 1 and 2"),
        ("sum(uniform_simplex(0))", "must be positive"),
        ("sum(linspaced_vector(3, 2, 1))", "at least 2"),
        ("mean(zeros_vector(0))", "must not be empty"),
        ("max(zeros_int_array(0))", "must not be empty"),
        ("distance([1, 2], [3])", "one size"),
        ("rank([1, 2], 3)", "out of range"),
        ("sort_asc([1, not_a_number()])[1]", "must be a number"),
        ("quantile([1, 2], 1.5)", "between 0 and 1"),
        ("sum({2147483647, 1})", "too large for an int"),
        ("prod({65536, 65536})", "too large for an int"),
        ("cumulative_sum({2147483647, 1, -5})[3]", "too large for an int"),
    ] {
        let error = try_evaluate(expression).expect_err(expression);
        assert!(error.contains(words), "{expression}: {error}");
    }
}

#[test]
fn a_bad_segment_rejects_the_point_but_a_bad_head_ends_the_run() {
    let run = |call: &str| {
        let source = format!("parameters {{ real x; }} model {{ target += sum({call}); }}");
        try_gradient(&model(&source, ""), &[1.0]).map(|(log_density, _)| log_density.is_finite())
    };
    assert_eq!(run("segment([x, x], 1, 2 + (x > 0))"), Ok(false));
    assert!(run("head([x, x], 2 + (x > 0))").is_err());
}

#[test]
fn variance_keeps_its_digits_far_from_zero() {
    assert_eq!(evaluate("variance(1e12 + [1, 2, 3])"), 1.0);
}

/// Small sizes go through a network, and the last through guards. Ties are frequent.
#[test]
fn traced_numbers_are_ordered_as_known_ones_are() {
    let source = "
        data { int N; }
        transformed data { vector[N] w = linspaced_vector(N, 1, N); }
        parameters { vector[N] x; }
        model {
          target += dot_product(w, x[sort_indices_asc(x)]) + rank(x, 1 + (x[N] > 9));
          target += 1e-3 * dot_product(w, sort_desc(x));
        }";
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(1);
    for size in (1..=18).chain([31, 33, 70, 2100]) {
        let model = model(source, &format!("{{\"N\": {size}}}"));
        let x: Vec<f64> = (0..size).map(|_| f64::from(rng.random_range(-9..9))).collect();
        let mut order: Vec<usize> = (0..size).collect();
        order.sort_by(|&i, &j| x[i].total_cmp(&x[j]));
        let (log_density, slopes) = gradient(&model, &x);
        let mut wanted = x.iter().filter(|&&other| other < x[0]).count() as f64;
        for (place, &i) in order.iter().enumerate() {
            wanted += x[i] * ((place + 1) as f64 + 1e-3 * (size - place) as f64);
            // The second term of the slope is positive, and depends on how ties fall.
            let rest = slopes[i] - (place + 1) as f64;
            assert!(0.9e-3 < rest && rest < 1.1e-3 * size as f64, "size {size}, element {i}");
        }
        assert_close(log_density, wanted, 1e-10);
    }
}
