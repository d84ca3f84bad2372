//! Error, incomplete gamma and beta, quantile, Bessel and Lambert functions.

use std::f64::consts::E;

use super::{ARGUMENT, AT_LEAST_MINUS_ONE, FIRST, SECOND, checked, checked_or_nan};
use crate::graph::Result;
use crate::library::domain::Domain;
use crate::library::{Call, Row, row};
use crate::ops::special;
use crate::value::{Real, Value};

const THIRD: &str = "the third argument";
const LOG_PROBABILITY: Domain = Domain::new(f64::NEG_INFINITY, 0.0, "at most 0");
const UP_TO_TWO: Domain = Domain::new(0.0, 2.0, "between 0 and 2");
const UPPER_BRANCH: Domain = Domain::new(-1.0 / E, f64::INFINITY, "at least -1/e");
const LOWER_BRANCH: Domain = Domain::new(-1.0 / E, 0.0, "between -1/e and 0");

pub const ROWS: &[Row] = &[
    lifted!("erf", |x| x.erf()),
    lifted!("erfc", |x| x.erfc()),
    lifted!("inv_erfc", |y| Real::special(
        &special::INV_ERFC,
        &[checked_or_nan(UP_TO_TWO, ARGUMENT, y)?]
    )),
    lifted!("inv_Phi", |p| normal_quantile(p)?),
    lifted!("std_normal_qf", |p| normal_quantile(p)?),
    lifted!("std_normal_log_qf", |log_p| {
        Real::special(&special::STD_NORMAL_LOG_QF, &[checked(LOG_PROBABILITY, ARGUMENT, log_p)?])
    }),
    lifted!("owens_t", |h, a| Real::special(&special::OWENS_T, &[h, a])),
    lifted!("gamma_p", |a, x| Real::special(&special::LOG_GAMMA_P, &gamma_operands(a, x)?).exp()),
    lifted!("gamma_q", |a, x| Real::special(&special::LOG_GAMMA_Q, &gamma_operands(a, x)?).exp()),
    row("inc_beta", "real, real, real -> real", inc_beta),
    row("inv_inc_beta", "real, real, real -> real", inv_inc_beta),
    lifted!("bessel_first_kind", "binary_int_real", |order, x| {
        Real::special(&special::BESSEL_FIRST_KIND, &[order, checked(Domain::NOT_NAN, SECOND, x)?])
    }),
    lifted!("bessel_second_kind", "binary_int_real", |order, x| {
        let x = checked_or_nan(Domain::NON_NEGATIVE, SECOND, x)?;
        Real::special(&special::BESSEL_SECOND_KIND, &[order, x])
    }),
    lifted!("modified_bessel_first_kind", "binary_int_real", |order, x| {
        let x = checked(Domain::NOT_NAN, SECOND, x)?;
        Real::special(&special::MODIFIED_BESSEL_FIRST_KIND, &[order, x])
    }),
    lifted!("modified_bessel_second_kind", "binary_int_real", |order, x| {
        let x = checked_or_nan(Domain::NON_NEGATIVE, SECOND, x)?;
        Real::special(&special::MODIFIED_BESSEL_SECOND_KIND, &[order, x])
    }),
    lifted!("log_modified_bessel_first_kind", |order, x| {
        AT_LEAST_MINUS_ONE.check(FIRST, order)?;
        Domain::NON_NEGATIVE.check(SECOND, x)?;
        Real::special(&special::LOG_MODIFIED_BESSEL_FIRST_KIND, &[order, x])
    }),
    lifted!("lambert_w0", |x| {
        Real::special(&special::LAMBERT_W0, &[checked(UPPER_BRANCH, ARGUMENT, x)?])
    }),
    lifted!("lambert_wm1", |x| {
        Real::special(&special::LAMBERT_WM1, &[checked(LOWER_BRANCH, ARGUMENT, x)?])
    }),
];

fn normal_quantile(p: Real) -> Result<Real> {
    Ok(Real::special(&special::INV_PHI, &[checked(Domain::PROBABILITY, ARGUMENT, p)?]))
}

fn gamma_operands(shape: Real, x: Real) -> Result<[Real; 2]> {
    Ok([
        checked_or_nan(Domain::POSITIVE, FIRST, shape)?,
        checked_or_nan(Domain::NON_NEGATIVE, SECOND, x)?,
    ])
}

/// One shape may be zero, which puts all the mass at one end.
fn inc_beta(call: &mut Call) -> Result<Value> {
    let [a, b, x] = call.args().each_ref().map(Value::real);
    Domain::NON_NEGATIVE.check(FIRST, a)?;
    Domain::NON_NEGATIVE.check(SECOND, b)?;
    Domain::POSITIVE.check("the sum of the first two arguments", a + b)?;
    Domain::PROBABILITY.check(THIRD, x)?;
    let share = Real::special(&special::LOG_INC_BETA, &[a, b, x, 1.0 - x]).exp();
    Ok(a.equals(0.0).select(1.0, b.equals(0.0).select(0.0, share)).into())
}

fn inv_inc_beta(call: &mut Call) -> Result<Value> {
    let [a, b, p] = call.args().each_ref().map(Value::real);
    Domain::POSITIVE.check(FIRST, a)?;
    Domain::POSITIVE.check(SECOND, b)?;
    Domain::PROBABILITY.check(THIRD, p)?;
    Ok(Real::special(&special::INV_INC_BETA, &[a, b, p]).into())
}
