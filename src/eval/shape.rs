//! A declaration's sizes, evaluated, and the blank value that has them.

use std::sync::Arc;

use super::Evaluator;
use crate::graph::{Fault, Result};
use crate::ir::{Declaration, Element, Expression, SizedType};
use crate::library::constraints::{Constraint, Kind, Structure};
use crate::value::{Dims, Form, Real, Scalar, UNSET_INT, Value, claim_elements, element_count};

/// About what an element of an array of tuples takes once it is assigned to.
const BYTES_PER_TUPLE: usize = 128;

/// A type with its sizes.
#[derive(Clone)]
pub enum Shape {
    /// `dims` has the array dimensions, then those of the form.
    Numeric { scalar: Scalar, form: Form, dims: Dims, structure: Option<Structure> },
    /// A tuple, or an array of them.
    Tuple { dims: Dims, parts: Vec<Shape> },
}

/// What a variable holds before it is assigned to.
#[inline]
pub(super) fn unset(scalar: Scalar) -> Real {
    if scalar == Scalar::Int { Real::new(UNSET_INT) } else { Real::NAN }
}

impl Evaluator<'_> {
    /// The declaration's sizes, which may still be too large to allocate.
    pub fn shape(&mut self, declaration: &Declaration) -> Result<Shape> {
        self.sized_shape(&declaration.name, &declaration.sized)
    }

    fn sized_shape(&mut self, name: &str, sized: &SizedType) -> Result<Shape> {
        let mut dims = Dims::new();
        self.sizes(name, &sized.dimensions, &mut dims)?;
        Ok(match &sized.element {
            &Element::Numeric { form, scalar, ref sizes, ref constraint } => {
                self.sizes(name, sizes, &mut dims)?;
                Shape::Numeric { scalar, form, dims, structure: constraint.structure() }
            }
            Element::Tuple(parts) => {
                let parts = parts.iter().map(|part| self.sized_shape(name, part));
                Shape::Tuple { dims, parts: parts.collect::<Result<_>>()? }
            }
        })
    }

    fn sizes(&mut self, name: &str, sizes: &[Expression], dims: &mut Dims) -> Result<()> {
        for expression in sizes {
            let size = self.integer(expression).map_err(|fault| fault.at(expression.span))?;
            dims.push(usize::try_from(size).map_err(|_| {
                Fault::fatal(format!("a size of `{name}` is {size}, but must not be negative"))
                    .at(expression.span)
            })?);
        }
        Ok(())
    }
}

impl Shape {
    /// How many numbers a value has. A complex one counts twice.
    pub fn count(&self) -> Result<usize> {
        match self {
            Shape::Numeric { scalar, dims, .. } => Ok(element_count(dims)? * scalar.width()),
            Shape::Tuple { dims, parts } => {
                let each = parts.iter().map(Shape::count).sum::<Result<usize>>()?;
                element_count(&[element_count(dims)?, each])
            }
        }
    }

    /// The shape of the free values that a parameter of this shape is made from.
    pub fn free(&self) -> Result<Shape> {
        Ok(match *self {
            Shape::Numeric { scalar, form, ref dims, structure } => {
                let kind = structure.map_or(Kind::None, Kind::Structured);
                let (form, dims) =
                    Constraint { kind, scalar, form, dims: dims.clone() }.free_shape()?;
                Shape::Numeric { scalar, form, dims, structure: None }
            }
            Shape::Tuple { ref dims, ref parts } => Shape::Tuple {
                dims: dims.clone(),
                parts: parts.iter().map(Shape::free).collect::<Result<_>>()?,
            },
        })
    }

    /// A value of this shape, none of whose numbers is set.
    pub fn blank(&self) -> Result<Value> {
        let count = self.count()?;
        match self {
            Shape::Numeric { scalar, form, dims, .. } => {
                Ok(Value::shaped(*scalar, *form, dims, vec![unset(*scalar); count]))
            }
            Shape::Tuple { dims, parts } => {
                let tuple = Value::tuple(parts.iter().map(Shape::blank).collect::<Result<_>>()?);
                claim_elements(element_count(dims)?, BYTES_PER_TUPLE)?;
                let repeat = |item, &size| filled(size, item).map(Arc::new).map(Value::List);
                dims.iter().rev().try_fold(tuple, repeat)
            }
        }
    }

    /// Makes a variable [`blank`](Shape::blank), in the memory that it had if that fits.
    pub(super) fn reset(&self, variable: &mut Value) -> Result<()> {
        if let (Shape::Numeric { scalar, dims, .. }, Value::Tensor(tensor)) = (self, &mut *variable)
            && let Some(tensor) = Arc::get_mut(tensor)
            && tensor.dims == *dims
        {
            tensor.data.fill(unset(*scalar));
        } else {
            *variable = self.blank()?;
        }
        Ok(())
    }
}

/// `count` copies, or a fault if the memory cannot be had.
pub fn filled<T: Clone>(count: usize, item: T) -> Result<Vec<T>> {
    claim_elements(count, size_of::<T>()).map(|()| vec![item; count])
}
