//! Building, reshaping and reducing containers.

mod construct;
mod order;
mod reduce;
mod reshape;
mod slice;

use crate::value::{Form, Real, Value};

pub(super) const FAMILY: super::Family =
    &[construct::ROWS, reshape::ROWS, slice::ROWS, reduce::ROWS, order::ROWS];

/// A container of the given form and size, of the numbers at these positions of `source`.
fn pick(
    source: &Value,
    form: Form,
    dims: &[usize],
    positions: impl Iterator<Item = usize>,
) -> Value {
    let (numbers, width) = (source.reals(), source.scalar().width());
    let mut data: Vec<Real> = Vec::with_capacity(dims.iter().product::<usize>() * width);
    if width == 1 {
        positions.for_each(|i| data.push(numbers[i]));
    } else {
        positions.for_each(|i| data.extend([numbers[2 * i], numbers[2 * i + 1]]));
    }
    Value::shaped(source.scalar(), form, dims, data)
}

/// The row and column of each entry of a matrix, in storage order.
fn entries(rows: usize, columns: usize) -> impl Iterator<Item = (usize, usize)> {
    let columns = if rows == 0 { 0 } else { columns };
    (0..columns).flat_map(move |column| (0..rows).map(move |row| (row, column)))
}

/// How many integers, reals or complex numbers a value holds.
fn count(value: &Value) -> usize {
    value.reals().len() / value.scalar().width()
}
