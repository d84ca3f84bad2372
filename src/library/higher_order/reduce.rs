//! `reduce_sum` and `map_rect`, whose calls are traced in place, like a loop.

use super::callback;
use crate::graph::{Fault, Result};
use crate::library::domain::Domain;
use crate::library::{Call, Row, row};
use crate::value::{Real, Value};

const REDUCE_SUM: &str =
    "density fn($2, data int, data int, ...): real, (int|real_form)[+], int, ... -> real";

pub(super) const ROWS: &[Row] = &[
    row("reduce_sum", REDUCE_SUM, reduce_sum),
    row("reduce_sum_static", REDUCE_SUM, reduce_sum),
    row(
        "map_rect",
        "fn(vector, vector, data real[], data int[]): vector, \
         vector, vector[], data real[,], data int[,] -> vector",
        map_rect,
    ),
];

/// One slice holds everything, as in Stan without threads.
fn reduce_sum(call: &mut Call) -> Result<Value> {
    let [function, sliced, grainsize] = call.args();
    Domain::POSITIVE.check("the grainsize", grainsize.real())?;
    let count = sliced.dims()[0];
    if count == 0 {
        return Ok(Real::ZERO.into());
    }
    let slice = [sliced.clone(), Value::int(1.0), Value::int(count)];
    callback(function).call(slice.into_iter().chain(call.arguments[3..].iter().cloned()).collect())
}

fn map_rect(call: &mut Call) -> Result<Value> {
    let [function, shared, own, reals, integers] = call.args();
    let jobs = [own, reals, integers].map(|array| array.dims()[0]);
    if jobs != [jobs[0]; 3] {
        return Err(Fault::fatal(format!(
            "the three arrays must have one element for each job, but their sizes are {jobs:?}"
        )));
    }
    let mut results = Vec::new();
    let data = reals.elements().into_iter().zip(integers.elements());
    for (own, (reals, integers)) in own.elements().into_iter().zip(data) {
        let result = callback(function).call(vec![shared.clone(), own, reals, integers])?;
        results.extend_from_slice(result.reals());
    }
    Ok(Value::vector(results))
}
