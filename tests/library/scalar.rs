//! Functions of numbers: what they refuse, and their accuracy where plain formulas cancel.

use crate::support::{assert_close, evaluate, gradient, model, try_evaluate, try_gradient};

/// A program whose log density is `expression`, of a parameter `x`.
fn of_parameter(expression: &str) -> String {
    format!("parameters {{ real x; }} model {{ target += {expression}; }}")
}

/// The wanted values are mpmath's.
#[test]
fn values_keep_their_digits_in_extreme_ranges() {
    for (expression, wanted) in [
        ("inv_cloglog(-50)", 1.9287498479639178e-22),
        ("log_inv_logit_diff(801, 800)", -800.4586751453871),
        ("log_diff_exp(1e-20, 0)", -46.051701859880914),
        ("log_mix(1e-300, 0, -800)", -690.7755278982137),
        ("lchoose(1e15, 2.5)", 85.14596738492963),
        ("beta(1e12, 2)", 9.99999999999e-25),
        ("log_falling_factorial(1e15, 3)", 103.61632918473205),
        ("log_rising_factorial(1e15, 0.5)", 17.269388197455342),
        ("gamma_q(2, 600)", 1.5928883283555908e-258),
        ("gamma_p(3, 1e-50)", 1.6666666666666667e-151),
        ("inc_beta(4, 2, 1e-40)", 4.9999999999999987e-160),
        ("get_real(sqrt(to_complex(-1, 1e-30)))", 5e-31),
        ("get_imag(asin(to_complex(0.5, 1e-30)))", 1.1547005383792516e-30),
        ("get_real(atanh(to_complex(-1, 1e-20)))", -23.37242452022043),
        ("get_imag(tanh(to_complex(40, 1)))", 3.282293445541193e-35),
        ("get_real(acos(to_complex(2, 1e-25)))", 5.773502691896258e-26),
    ] {
        let got = evaluate(expression);
        assert!((got / wanted - 1.0).abs() < 1e-12, "{expression} is {got:e}, not {wanted:e}");
    }
}

#[test]
fn an_argument_outside_the_domain_rejects_the_point() {
    for (call, inside, outside) in [
        ("log1p(x)", -0.5, -1.5),
        ("log1m(x)", 0.5, 1.5),
        ("acosh(x)", 1.5, 0.5),
        ("atanh(x)", 0.5, -1.5),
        ("Phi(sqrt(x))", 1.0, -1.0),
        ("tgamma(x)", -1.5, -2.0),
        ("lbeta(1, x)", 0.5, -0.5),
        ("lchoose(3, x)", 3.5, 4.5),
        ("lchoose(x, -0.75)", -0.5, -1.5),
        ("log_falling_factorial(x, 0.5)", 1.0, 0.0),
        ("log_rising_factorial(x, 2)", 1.0, -0.5),
        ("binary_log_loss(0, x)", 0.5, 1.5),
        ("log_mix(x, 1, 2)", 0.5, 1.5),
        ("log_mix([0.5, x], [1, 2])", 0.25, -0.25),
        ("inv_Phi(x)", 0.5, 1.5),
        ("std_normal_log_qf(x)", -0.5, 0.5),
        ("inv_erfc(x)", 1.5, 2.5),
        ("gamma_p(x, 1)", 1.0, 0.0),
        ("gamma_q(1, x)", 1.0, -1.0),
        ("inc_beta(1, 2, x)", 0.5, 1.5),
        ("inv_inc_beta(x, 2, 0.5)", 1.0, 0.0),
        ("bessel_second_kind(1, x)", 1.0, -1.0),
        ("modified_bessel_second_kind(1, x)", 1.0, -1.0),
        ("log_modified_bessel_first_kind(x, 1)", -0.5, -1.5),
        ("lambert_w0(x)", -0.3, -0.4),
        ("lambert_wm1(x)", -0.3, 0.1),
        ("hypergeometric_1F0(2, x)", 0.5, -1.0),
        ("hypergeometric_2F1(0.5, 1.5, 2.5, x)", -3.0, 1.5),
        ("hypergeometric_3F2([1, 2, 3], [4, 5], x)", 0.5, 1.5),
    ] {
        // The comparison is finite even on NaN, so that only a check can reject the point.
        let model = model(&of_parameter(&format!("x + ({call} > 0)")), "");
        assert!(gradient(&model, &[inside]).0.is_finite(), "{call} at {inside}");
        assert!(!gradient(&model, &[outside]).0.is_finite(), "{call} at {outside}");
        assert!(model.diagnose(&[outside], true).is_some(), "{call} at {outside} has no message");
    }
}

#[test]
fn integers_that_do_not_fit_are_errors() {
    for call in [
        "abs(-2147483647 - 1)",
        "choose(34, 17)",
        "to_int(3e9)",
        "to_int(not_a_number())",
        "falling_factorial(20, 15)",
        "rising_factorial(2, 2147483647)",
    ] {
        let error = try_evaluate(call).expect_err(call);
        assert!(error.contains("an int"), "{error}");
    }
    let model = model(&of_parameter("rising_factorial(1 + 5000 * (x > 0), 3)"), "");
    assert_eq!(gradient(&model, &[-1.0]).0, 6.0);
    assert!(try_gradient(&model, &[1.0]).is_err());
}

#[test]
fn binomial_coefficients_are_exact() {
    let mut pascal = vec![1.0];
    for n in 1..=33 {
        pascal = (0..=n).map(|k| pascal[k.max(1) - 1..n.min(k + 1)].iter().sum()).collect();
    }
    for (k, &wanted) in pascal.iter().enumerate() {
        assert_eq!(evaluate(&format!("choose(33, {k})")), wanted);
    }
    assert_eq!(evaluate("choose(65536, 2)"), 2_147_450_880.0);
}

#[test]
fn long_factorials_have_the_right_sign_or_are_zero() {
    assert_eq!(evaluate("falling_factorial(300.0, 2000000000)"), 0.0);
    assert_eq!(evaluate("rising_factorial(-900.0, 901)"), 0.0);
    assert_eq!(evaluate("rising_factorial(-900.0, 900)"), f64::INFINITY);
    assert_eq!(evaluate("falling_factorial(0.5, 2000000000)"), f64::NEG_INFINITY);
    assert_eq!(evaluate("falling_factorial(0.5, 2000000001)"), f64::INFINITY);
}

/// Stan's own derivatives of these are approximate, so they are held to differences.
#[test]
fn slopes_agree_with_differences() {
    for call in [
        "trigamma(x)",
        "inv_inc_beta(x, 2 * x, 0.3)",
        "hypergeometric_2F1(x, 2, 3 * x, -x)",
        "hypergeometric_3F2([x, 1, 2], [3, x + 1], x / 2)",
        "hypergeometric_pFq([x, 1, 2, 3], [4, x + 1, 5, 2, 1], 9 * x)",
        "get_imag(sqrt(to_complex(x - 0.75, 2)) + sqrt(to_complex(2, x - 0.75)))",
        "get_real(atanh(to_complex(x - 0.75, 2)) + 1 / to_complex(x, 0.75))",
    ] {
        let (model, x, step) = (model(&of_parameter(call), ""), 0.75, 1e-5);
        let rise = gradient(&model, &[x + step]).0 - gradient(&model, &[x - step]).0;
        assert_close(gradient(&model, &[x]).1[0], rise / (2.0 * step), 1e-7);
    }
}
