//! Whole values: promoting one, overwriting one, and choosing between two.

use std::sync::Arc;

use super::{Real, Scalar, Tensor, Type, Value};
use crate::graph::{Fault, FaultKind, Result};

impl Value {
    /// The same value with the elements of the type `to`, which are at least as wide.
    pub fn promoted(self, to: &Type) -> Value {
        match (self, to) {
            (Value::List(items), _) => {
                Value::List(Arc::new(items.iter().map(|item| item.clone().promoted(to)).collect()))
            }
            (Value::Tuple(parts), Type::Tuple { parts: types, .. }) => Value::tuple(
                parts.iter().zip(types).map(|(part, to)| part.clone().promoted(to)).collect(),
            ),
            (value, &Type::Numeric { scalar, .. }) if value.scalar() < scalar => {
                value.widened(scalar)
            }
            (value, _) => value,
        }
    }

    fn widened(self, scalar: Scalar) -> Value {
        match self {
            Value::Int(x) | Value::Real(x) => Value::number(scalar, &[x, Real::ZERO]),
            Value::Tensor(ref tensor) if scalar == Scalar::Complex => self
                .with_numbers(scalar, tensor.data.iter().flat_map(|&x| [x, Real::ZERO]).collect()),
            Value::Tensor(tensor) => {
                Value::Tensor(Arc::new(Tensor { scalar, ..Arc::unwrap_or_clone(tensor) }))
            }
            other => other,
        }
    }

    /// Becomes `new` where the truth value `when` holds. The sizes must agree, except that an empty
    /// container takes any size, as in CmdStan.
    pub fn overwrite(&mut self, new: Value, when: Real) -> Result<()> {
        match (&mut *self, &new) {
            (Value::Tuple(old), Value::Tuple(new)) | (Value::List(old), Value::List(new))
                if !old.is_empty() =>
            {
                same_dims(&[old.len()], &[new.len()])?;
                let mut pairs = Arc::make_mut(old).iter_mut().zip(new.iter());
                return pairs.try_for_each(|(old, new)| old.overwrite(new.clone(), when));
            }
            (Value::Tensor(old), _) if !old.data.is_empty() => same_dims(&old.dims, new.dims())?,
            // An array of no elements does not always know their size.
            (old, _) if [&*old, &new].iter().all(|x| x.array_dims().first() == Some(&0)) => {
                return Ok(());
            }
            _ => {}
        }
        *self = if when.is(1.0) { new } else { Value::select(when, &new, self)? };
        Ok(())
    }

    /// `when ? a : b` for each number. Sizes cannot depend on a traced condition, so if they
    /// differ the trace must start again.
    pub fn select(when: Real, a: &Value, b: &Value) -> Result<Value> {
        let each = |a: &[Value], b: &[Value]| -> Result<Arc<Vec<Value>>> {
            let chosen = a.iter().zip(b).map(|(a, b)| Value::select(when, a, b));
            Ok(Arc::new(chosen.collect::<Result<_>>()?))
        };
        match (a, b) {
            (Value::Tuple(a), Value::Tuple(b)) => Ok(Value::Tuple(each(a, b)?)),
            (Value::List(a), Value::List(b)) if a.len() == b.len() => Ok(Value::List(each(a, b)?)),
            _ if a.dims() == b.dims() && !matches!(a, Value::List(_)) => {
                let pairs = a.reals().iter().zip(b.reals());
                Ok(a.with_numbers(a.scalar(), pairs.map(|(&a, &b)| when.select(a, b)).collect()))
            }
            _ => Err(Fault::new(FaultKind::Restart, "a size depends on a traced condition")),
        }
    }
}

pub(super) fn same_dims(left: &[usize], right: &[usize]) -> Result<()> {
    if left == right {
        return Ok(());
    }
    Err(Fault::fatal(format!("the left side has size {left:?}, but the right side has {right:?}")))
}
