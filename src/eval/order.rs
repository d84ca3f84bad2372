//! The order in which CmdStan lists a variable's numbers, which is not the order of storage: the
//! first index runs fastest, in arrays too.

use std::sync::Arc;

use super::Shape;
use crate::graph::Result;
use crate::value::{Dims, Form, Real, Value, element_count};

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

impl Shape {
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
