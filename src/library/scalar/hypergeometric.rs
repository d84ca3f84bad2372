//! The hypergeometric functions.

use std::sync::Arc;

use super::{SECOND, checked};
use crate::graph::{Fault, Result, apply_block, require_within};
use crate::library::domain::Domain;
use crate::library::{Call, Row, row};
use crate::math;
use crate::ops::{Block, BlockState, special};
use crate::value::{Real, Value};

const SERIES: &str = "real[]|vector|row_vector, real[]|vector|row_vector, real -> real";
const INSIDE_ONE: Domain =
    Domain::new((-1f64).next_up(), 1f64.next_down(), "strictly between -1 and 1");

pub const ROWS: &[Row] = &[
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
