//! Incomplete gamma and beta, quantile, Bessel, Lambert and hypergeometric functions.

use std::f64::consts::E;
use std::sync::Arc;

use super::{ARGUMENT, AT_LEAST_MINUS_ONE, FIRST, SECOND, checked, inside};
use crate::graph::{Fault, Result, apply_block, require_within};
use crate::library::domain::Domain;
use crate::library::{Call, Row, row};
use crate::math;
use crate::ops::{Block, BlockState, special};
use crate::value::{Real, Value};

const THIRD: &str = "the third argument";
const SERIES: &str = "real[]|vector|row_vector, real[]|vector|row_vector, real -> real";

const LOG_PROBABILITY: Domain = Domain::new(f64::NEG_INFINITY, 0.0, "at most 0");
const UP_TO_TWO: Domain = Domain::new(0.0, 2.0, "between 0 and 2");
const UPPER_BRANCH: Domain = Domain::new(-1.0 / E, f64::INFINITY, "at least -1/e");
const LOWER_BRANCH: Domain = Domain::new(-1.0 / E, 0.0, "between -1/e and 0");
const INSIDE_ONE: Domain =
    Domain::new((-1f64).next_up(), 1f64.next_down(), "strictly between -1 and 1");

pub const ROWS: &[Row] = &[
    lifted!("erf", |x| x.erf()),
    lifted!("erfc", |x| x.erfc()),
    lifted!("inv_erfc", |y| Real::special(&special::INV_ERFC, &[inside(UP_TO_TWO, ARGUMENT, y)?])),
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
        let x = inside(Domain::NON_NEGATIVE, SECOND, x)?;
        Real::special(&special::BESSEL_SECOND_KIND, &[order, x])
    }),
    lifted!("modified_bessel_first_kind", "binary_int_real", |order, x| {
        let x = checked(Domain::NOT_NAN, SECOND, x)?;
        Real::special(&special::MODIFIED_BESSEL_FIRST_KIND, &[order, x])
    }),
    lifted!("modified_bessel_second_kind", "binary_int_real", |order, x| {
        let x = inside(Domain::NON_NEGATIVE, SECOND, x)?;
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
    lifted!("hypergeometric_1F0", "real, real -> real", |a, z| {
        Real::special(&special::HYPERGEOMETRIC_1F0, &[a, checked(INSIDE_ONE, SECOND, z)?])
    }),
    row("hypergeometric_2F1", "real, real, real, real -> real", |call| {
        let [a1, a2, b, z] = call.args().each_ref().map(Value::real);
        hypergeometric(&[a1, a2], &[b], z)
    }),
    row("hypergeometric_3F2", SERIES, hypergeometric_3f2),
    row("hypergeometric_pFq", SERIES, hypergeometric_pfq),
];

fn normal_quantile(p: Real) -> Result<Real> {
    Ok(Real::special(&special::INV_PHI, &[checked(Domain::PROBABILITY, ARGUMENT, p)?]))
}

fn gamma_operands(shape: Real, x: Real) -> Result<[Real; 2]> {
    Ok([inside(Domain::POSITIVE, FIRST, shape)?, inside(Domain::NON_NEGATIVE, SECOND, x)?])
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

fn hypergeometric_3f2(call: &mut Call) -> Result<Value> {
    match call.args().each_ref().map(|list| list.reals().len()) {
        [3, 2] => hypergeometric_pfq(call),
        [p, q] => Err(Fault::fatal(format!(
            "the first two arguments must have 3 and 2 elements, but have {p} and {q}"
        ))),
    }
}

fn hypergeometric_pfq(call: &mut Call) -> Result<Value> {
    let [a, b, z] = call.args();
    hypergeometric(a.reals(), b.reals(), z.real())
}

/// Rejects the point where the kernel finds no sum, which it reports as NaN.
fn hypergeometric(a: &[Real], b: &[Real], z: Real) -> Result<Value> {
    let operands = [a, b, &[z]].concat();
    let total = match special::hypergeometric_pfq(a.len(), b.len()) {
        Some(function) => Real::special(function, &operands),
        None => apply_block(Arc::new(LongSeries { numerators: a.len() }), &operands)[0],
    };
    require_within(total, f64::NEG_INFINITY, f64::INFINITY, || {
        format!("the series with {a:?} above and {b:?} below cannot be summed at {z}")
    })?;
    Ok(total.into())
}

/// A hypergeometric function with more operands than a primitive can take.
struct LongSeries {
    numerators: usize,
}

impl LongSeries {
    fn split<'a>(&self, input: &'a [f64]) -> (&'a [f64], &'a [f64], f64) {
        let last = input.len() - 1;
        (&input[..self.numerators], &input[self.numerators..last], input[last])
    }
}

impl Block for LongSeries {
    fn name(&self) -> &'static str {
        "hypergeometric_pFq"
    }

    fn identity(&self) -> Option<Vec<usize>> {
        Some(vec![self.numerators])
    }

    fn outputs(&self) -> usize {
        1
    }

    fn forward(&self, input: &[f64], output: &mut [f64], _: &mut BlockState) {
        let (a, b, z) = self.split(input);
        output[0] = math::hypergeometric(a, b, z);
    }

    fn reverse(
        &self,
        input: &[f64],
        _: &[f64],
        output_adjoint: &mut [f64],
        input_adjoint: &mut [f64],
        _: &mut BlockState,
    ) {
        let (a, b, z) = self.split(input);
        if output_adjoint[0] != 0.0 {
            for (k, adjoint) in input_adjoint.iter_mut().enumerate() {
                *adjoint += output_adjoint[0] * math::hypergeometric_partial(a, b, z, k);
            }
        }
    }
}
