//! Functions that take a user's function.
//!
//! A solver calls that function thousands of times, so [`system`] traces it once, with its
//! Jacobian, to a tape of its own, and [`solver`] records the whole solve as one block.

mod differential;
mod integral;
mod laplace;
mod likelihood;
mod reduce;
mod root;
mod solver;
mod system;

use std::sync::Arc;

use crate::graph::Result;
use crate::library::domain::Domain;
use crate::value::{Callback, Value};

pub(super) const FAMILY: super::Family =
    &[differential::ROWS, root::ROWS, integral::ROWS, laplace::ROWS, reduce::ROWS];

fn callback(value: &Value) -> &Arc<dyn Callback> {
    match value {
        Value::Function(function) => function,
        _ => unreachable!("the signature has a function here"),
    }
}

/// The scalars and tensors of a value, through its tuples.
fn for_each_leaf<'a>(value: &'a Value, visit: &mut impl FnMut(&'a Value)) {
    match value {
        Value::Tuple(parts) | Value::List(parts) => {
            parts.iter().for_each(|part| for_each_leaf(part, visit));
        }
        _ => visit(value),
    }
}

/// A tolerance or the like, which must be known and lie in `domain`.
fn control(value: &Value, domain: Domain, what: &str) -> Result<f64> {
    domain.check(what, value.real())?;
    value.real().pin()
}

fn most_steps(value: &Value) -> Result<u64> {
    Ok(control(value, Domain::AT_LEAST_ONE, "the maximum number of steps")? as u64)
}
