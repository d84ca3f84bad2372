//! A declaration's sizes, evaluated, and the order in which CmdStan lists a variable's numbers.

use std::sync::Arc;

use super::Evaluator;
use super::constrain::structure;
use crate::graph::{Fault, Result};
use crate::ir::{Declaration, Element, Expression, SizedType};
use crate::library::constraints::{Constraint, Kind, Structure};
use crate::value::{Dims, Form, Real, Scalar, Value, claim_elements, element_count};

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
    if scalar == Scalar::Int { Real::new(f64::from(i32::MIN)) } else { Real::NAN }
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
                Shape::Numeric { scalar, form, dims, structure: structure(constraint) }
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

    /// The value whose numbers, in the order of [`flatten`], come next.
    pub fn unflatten(&self, next: &mut impl FnMut() -> Real) -> Result<Value> {
        match self {
            &Shape::Numeric { scalar, form, ref dims, .. } => {
                let (mut data, width) = (vec![Real::ZERO; self.count()?], scalar.width());
                offsets(form, dims, |offset| data[offset * width..][..width].fill_with(&mut *next));
                Ok(Value::shaped(scalar, form, dims, data))
            }
            Shape::Tuple { dims, parts } => {
                array_of_tuples(dims, || parts.iter().map(|part| part.unflatten(next)).collect())
            }
        }
    }
}

/// `count` copies, or a fault if the memory cannot be had.
pub fn filled<T: Clone>(count: usize, item: T) -> Result<Vec<T>> {
    claim_elements(count, size_of::<T>()).map(|()| vec![item; count])
}

/// Visits every list of indexes (from 0) within `dims`, the first running fastest.
pub fn first_fastest(dims: &[usize], mut visit: impl FnMut(&[usize])) {
    let mut indexes = Dims::from_elem(0, dims.len());
    while !dims.contains(&0) {
        visit(&indexes);
        let Some(k) = indexes.iter().zip(dims).position(|(index, size)| index + 1 < *size) else {
            return;
        };
        indexes[..k].fill(0);
        indexes[k] += 1;
    }
}

/// Visits the position of each element of a tensor, its first index running fastest.
fn offsets(form: Form, dims: &[usize], mut visit: impl FnMut(usize)) {
    if dims.contains(&0) {
        return;
    }
    if dims.len() <= form.rank().max(1) {
        return (0..dims.iter().product()).for_each(visit);
    }
    let mut strides: Dims = (0..dims.len()).map(|k| dims[k + 1..].iter().product()).collect();
    if let (Form::Matrix, [.., rows, _], [.., down, across]) = (form, dims, &mut strides[..]) {
        (*down, *across) = (1, *rows);
    }
    first_fastest(&dims[1..], |rest| {
        let start: usize = rest.iter().zip(&strides[1..]).map(|(index, by)| index * by).sum();
        (0..dims[0]).for_each(|i| visit(start + i * strides[0]));
    });
}

/// An array of tuples whose parts `next` gives, the first index running fastest.
pub(super) fn array_of_tuples(
    dims: &[usize],
    mut next: impl FnMut() -> Result<Vec<Value>>,
) -> Result<Value> {
    fn nest(dims: &[usize], tuples: &[Value], first: usize, stride: usize) -> Value {
        let Some((&size, rest)) = dims.split_first() else { return tuples[first].clone() };
        let item = |i: usize| nest(rest, tuples, first + i * stride, stride * size);
        Value::List(Arc::new((0..size).map(item).collect()))
    }
    let tuples = (0..element_count(dims)?).map(|_| next().map(Value::tuple));
    Ok(nest(dims, &tuples.collect::<Result<Vec<_>>>()?, 0, 1))
}

/// Visits the tuples of an array of them with their indexes, the first running fastest.
pub(super) fn each_tuple<'v>(array: &'v Value, mut visit: impl FnMut(&[usize], &'v [Value])) {
    let items = |value: &'v Value| if let Value::List(items) = value { &items[..] } else { &[] };
    let levels = std::iter::successors(Some(array), |&level| items(level).first());
    let dims: Dims =
        levels.filter(|x| matches!(x, Value::List(_))).map(|x| items(x).len()).collect();
    first_fastest(&dims, |indexes| {
        let tuple = indexes.iter().try_fold(array, |level, &i| items(level).get(i));
        visit(indexes, tuple.map_or(&[], Value::parts));
    });
}

/// Appends a value's numbers in the order of CmdStan's columns: the first index runs fastest.
pub fn flatten(value: &Value, numbers: &mut Vec<Real>) {
    match value {
        Value::Tensor(tensor) if tensor.dims.len() > tensor.form.rank().max(1) => {
            let width = tensor.scalar.width();
            offsets(tensor.form, &tensor.dims, |offset| {
                numbers.extend(tensor.data[offset * width..][..width].iter().copied());
            });
        }
        Value::Tuple(_) | Value::List(_) => {
            each_tuple(value, |_, parts| parts.iter().for_each(|part| flatten(part, numbers)));
        }
        _ => numbers.extend_from_slice(value.reals()),
    }
}
