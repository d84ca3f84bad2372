//! Sorting, ranks and quantiles.
//!
//! Equal numbers keep their order. Traced numbers go through a sorting network, whose comparisons
//! are the same at every point, so that one tape serves whatever the order turns out to be.

use crate::graph::{Fault, FaultKind, Result, sum, trip};
use crate::library::domain::Domain;
use crate::library::elementwise::map;
use crate::library::{Call, Row, row};
use crate::value::{Real, Scalar, Value};

/// The most traced numbers for a network, which takes `n log2(n)^2 / 4` comparisons. More are
/// sorted as they stand at the point of the trace, with a guard on each comparison.
const LARGEST_NETWORK: usize = 2048;

const SORTED: &str = "int[]|real[]|vector|row_vector -> $1";
const INDEXES: &str = "int[]|real[]|vector|row_vector -> int[]";

pub const ROWS: &[Row] = &[
    row("sort_asc", SORTED, |call| sort(call, false)),
    row("sort_desc", SORTED, |call| sort(call, true)),
    row("sort_indices_asc", INDEXES, |call| sort_indices(call, 1.0)),
    row("sort_indices_desc", INDEXES, |call| sort_indices(call, -1.0)),
    row("rank", "int[]|real[]|vector|row_vector, int -> int", rank),
    row("quantile", "data real[]|vector|row_vector, data real|real[] -> $2", quantile),
];

/// Calls `compare(i, j)`, with `i < j`, for each comparator of Batcher's merge exchange.
fn network(size: usize, mut compare: impl FnMut(usize, usize)) {
    let top = size.next_power_of_two() / 2;
    let mut bit = top;
    while bit > 0 {
        let (mut span, mut wanted, mut distance) = (top, 0, bit);
        while distance > 0 {
            for i in (0..size - distance).filter(|i| i & bit == wanted) {
                compare(i, i + distance);
            }
            (span, wanted, distance) = (span / 2, bit, span - bit);
        }
        bit /= 2;
    }
}

fn suits_network(x: &[Real]) -> bool {
    x.len() <= LARGEST_NETWORK && Real::all_known(x).is_none()
}

/// The positions, from zero, of the keys in ascending order. A known NaN comes last.
fn decided_order(keys: &[Real]) -> Result<Vec<usize>> {
    let mut order: Vec<usize> = (0..keys.len()).collect();
    if let Some(keys) = Real::all_known(keys) {
        // Adding zero makes the two zeros equal.
        order.sort_by(|&i, &j| (keys[i] + 0.0).total_cmp(&(keys[j] + 0.0)));
        return Ok(order);
    }
    let mut length = 1;
    while length < keys.len() {
        let mut merged = Vec::with_capacity(keys.len());
        for runs in order.chunks(2 * length) {
            let (mut left, mut right) = runs.split_at(length.min(runs.len()));
            while let (&[i, ..], &[j, ..]) = (left, right) {
                let next = if keys[j].lt(keys[i]).decide()? { &mut right } else { &mut left };
                merged.extend(next.split_off_first());
            }
            merged.extend(left.iter().chain(right));
        }
        (order, length) = (merged, 2 * length);
    }
    Ok(order)
}

fn ascending(x: &Value) -> Result<Vec<Real>> {
    Domain::NOT_NAN.check_all("the container", x, x.scalar() == Scalar::Int)?;
    let x = x.reals();
    if !suits_network(x) {
        return Ok(decided_order(x)?.into_iter().map(|i| x[i]).collect());
    }
    let mut x = x.to_vec();
    // At a tie each extreme takes its first operand, so both numbers keep their derivatives.
    network(x.len(), |i, j| (x[i], x[j]) = (x[i].min(x[j]), x[j].max(x[i])));
    Ok(x)
}

fn sort(call: &Call, descending: bool) -> Result<Value> {
    let [x] = call.args();
    let mut sorted = ascending(x)?;
    if descending {
        sorted.reverse();
    }
    Ok(x.with_numbers(x.scalar(), sorted))
}

/// The positions of the numbers in the ascending order of `direction * x`.
fn sort_indices(call: &Call, direction: f64) -> Result<Value> {
    let mut keys: Vec<Real> = call.arguments[0].reals().iter().map(|&x| x * direction).collect();
    if !suits_network(&keys) {
        let order = decided_order(&keys)?;
        return Ok(Value::int_array(order.into_iter().map(|i| Real::from(i + 1)).collect()));
    }
    let mut order: Vec<Real> = (1..=keys.len()).map(Real::from).collect();
    network(keys.len(), |i, j| {
        let swap = keys[i].equals(keys[j]).select(order[j].lt(order[i]), keys[j].lt(keys[i]));
        (keys[i], keys[j]) = (keys[i].min(keys[j]), keys[j].max(keys[i]));
        (order[i], order[j]) = (swap.select(order[j], order[i]), swap.select(order[i], order[j]));
    });
    Ok(Value::int_array(order))
}

/// How many of the numbers are less than the one at a given index.
fn rank(call: &mut Call) -> Result<Value> {
    let [x, index] = call.args();
    let (x, index) = (x.reals(), index.real());
    let out_of_range = index.outside(1.0, x.len());
    if out_of_range.is(1.0) || x.is_empty() {
        return Err(Fault::fatal(format!(
            "index {index} is out of range for {} elements",
            x.len()
        )));
    }
    trip(FaultKind::Fatal, out_of_range);
    let chosen = match index.known() {
        Some(index) => x[index as usize - 1],
        None => sum(x.iter().zip(1usize..).map(|(&x, i)| index.equals(i).select(x, 0.0))),
    };
    Ok(Value::Int(sum(x.iter().map(|x| x.lt(chosen)))))
}

/// Interpolates between order statistics at position `(n - 1) p`, as R does by default.
fn quantile(call: &mut Call) -> Result<Value> {
    let [sample, probabilities] = call.args();
    Domain::PROBABILITY.check_all("the probability", probabilities, false)?;
    let sorted = ascending(sample)?;
    if sorted.is_empty() {
        let scalar = probabilities.is_scalar();
        return Ok(if scalar { Real::ZERO.into() } else { Value::real_array(Vec::new()) });
    }
    map(probabilities, Scalar::Real, |p| {
        let position = p * (sorted.len() - 1);
        let below = position.floor().pin()? as usize;
        let fraction = position - below;
        Ok(match sorted.get(below + 1) {
            Some(&above) if !fraction.is(0.0) => {
                (1.0 - fraction) * sorted[below] + fraction * above
            }
            _ => sorted[below],
        })
    })
}
