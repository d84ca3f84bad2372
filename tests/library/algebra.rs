//! Linear algebra where recordings do not reach: refusals, degenerate matrices, and the formulas
//! that stand in for blocks when a function must be differentiated again.

use stannic::graph::differentiable;
use stannic::library::algebra::Matrix;
use stannic::value::Real;

use crate::support::{assert_close, evaluate, failure, gradient, model, try_evaluate};

#[test]
fn bad_arguments_are_refused() {
    for (expression, words) in [
        ("[[1, 2]] * [[1, 2]]", "columns of the left must match"),
        ("cholesky_decompose([[1, 2]])", "must be square, but is 1 by 2"),
        ("cholesky_decompose([[1, 0.5], [0.4, 1]])", "0.5 at [1, 2] and 0.4 at [2, 1]"),
        ("cholesky_decompose([[1, 2], [2, 1]])", "not positive definite"),
        ("cholesky_decompose([[not_a_number()]])", "not positive definite"),
        ("cholesky_decompose(rep_matrix(1, 40, 40))", "not positive definite"),
        ("inverse_spd([[1, 0], [0, -1]])", "not positive definite"),
        ("mdivide_left_spd([[1, 0], [0, 0]], [1, 1]')", "not positive definite"),
        ("chol2inv([[1, 3], [0, 1]])", "lower triangular, but has 3 at [1, 2]"),
        ("eigenvalues_sym([[1, 2], [3, 4]])", "must be symmetric"),
        ("quad_form_sym([[1, 2], [3, 4]], [[1], [2]])", "must be symmetric"),
        ("matrix_power([[1]], -1)", "must not be negative"),
        ("matrix_power([[positive_infinity()]], 2)", "must be finite"),
        ("gp_exp_quad_cov({1.0}, 1, 0)", "length scale is 0"),
        ("gp_matern32_cov({[1, 2]'}, 1, {1.0})", "have 2 coordinates"),
        ("gp_dot_prod_cov({[1, 2]'}, {[1]'}, 1)", "have 2 coordinates"),
        ("csr_to_dense_matrix(1, 2, [1]', {3}, {1, 2})", "a column is 3"),
        ("csr_to_dense_matrix(3, 2, [1]', {1}, {1, 2, 1, 2})", "must never fall"),
        ("csr_matrix_times_vector(1, 2, [1]', {1}, {1, 2}, [1]')", "one for each column"),
        ("rep_vector(1, 100000) * rep_row_vector(1, 100000)", "over the limit"),
        ("qr_Q(rep_matrix(1, 100000, 1))", "over the limit"),
    ] {
        let message = try_evaluate(&format!("sum({expression})")).expect_err(expression);
        assert!(message.contains(words), "{expression}: {message}");
    }
}

#[test]
fn a_traced_matrix_that_is_not_positive_definite_rejects_only_that_point() {
    for n in [3, 20] {
        let source = format!(
            "parameters {{ real x; }}
             model {{ target += log_determinant_spd(add_diag(rep_matrix(1, {n}, {n}), x)); }}"
        );
        assert!(failure(&source, "", -0.5).contains("not positive definite"));
        let model = model(&source, "");
        assert_eq!(gradient(&model, &[-0.5]).0, f64::NEG_INFINITY);
        // The eigenvalues are n + x, and x for all the rest.
        let n = f64::from(n);
        assert_close(gradient(&model, &[2.0]).1[0], 1.0 / (n + 2.0) + (n - 1.0) / 2.0, 1e-12);
    }
}

#[test]
fn repeated_eigenvalues_and_coinciding_points_have_finite_slopes() {
    for (term, slope) in [
        ("sum(eigenvalues_sym(diag_matrix(rep_vector(x, 3))))", 3.0),
        ("sum(singular_values(diag_matrix(rep_vector(x, 3))))", 3.0),
        ("sum(gp_matern32_cov({[1, 2]', [1, 2]'}, 1, {x, x}))", 0.0),
    ] {
        let model = model(&format!("parameters {{ real x; }} model {{ target += {term}; }}"), "");
        assert_close(gradient(&model, &[2.0]).1[0], slope, 1e-12);
    }
}

#[test]
fn degenerate_matrices_have_their_exact_answers() {
    for (expression, wanted) in [
        ("determinant(rep_matrix(0, 0, 0))", 1.0),
        ("determinant(rep_matrix(1, 5, 5))", 0.0),
        ("log_determinant(rep_matrix(0, 2, 2))", f64::NEG_INFINITY),
        ("sum(rep_matrix(1, 3, 0) * rep_matrix(1, 0, 2))", 0.0),
        ("cols(qr_R(rep_matrix(0, 0, 4)))", 0.0),
        ("sum(generalized_inverse(rep_matrix(2, 3, 5)))", 0.5),
        ("sum(generalized_inverse(rep_matrix(0, 3, 5)))", 0.0),
        ("sum(singular_values(rep_matrix(1e200, 4, 4))) / 1e200", 4.0),
        ("sum(eigenvalues_sym(rep_matrix(positive_infinity(), 1, 1)))", f64::NAN),
        ("matrix_exp([[0, 1e6], [0, 0]])[1, 2]", 1e6),
        ("matrix_exp([[-300, 300], [100, -100]])[1, 1]", 0.25),
        ("get_real([to_complex(0, 1)] * [to_complex(0, 1)]')", -1.0),
    ] {
        assert_close(evaluate(expression), wanted, 1e-12);
    }
}

#[test]
fn formulas_agree_with_blocks() {
    let a = Matrix::from_fn(12, 12, |i, j| Real::from(i * i + 3 * i * j + 5 * j * j + 1).sin());
    let b = Matrix::from_fn(12, 5, |i, j| Real::from(i + 7 * j).cos());
    let results = || {
        let l = a.times_own_transpose().unwrap().cholesky("it").unwrap();
        let matrices =
            [a.solve(&b), a.inverse(), l.inverse_lower(), l.inverse_from_cholesky(), Ok(l)];
        let numbers = matrices.into_iter().flat_map(|matrix| matrix.unwrap().into_reals());
        let determinants = [a.determinant().unwrap(), a.log_determinant().unwrap()];
        numbers.chain(determinants).map(|x| x.known().unwrap()).collect::<Vec<f64>>()
    };
    for (formula, block) in differentiable(results).into_iter().zip(results()) {
        assert_close(formula, block, 1e-8);
    }
}
