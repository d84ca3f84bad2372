//! Parts of a container: ends and segments, rows, columns, blocks and the diagonal.

use std::ops::Range;

use super::{entries, pick};
use crate::graph::{Fault, Result};
use crate::library::{Call, Row, row};
use crate::value::{Dims, Form, Value};

const END: &str = "vector|row_vector|complex_vector|complex_row_vector|any[+], int -> $1";

pub const ROWS: &[Row] = &[
    row("head", END, head),
    row("tail", END, tail),
    row(
        "segment",
        "vector|row_vector|complex_vector|complex_row_vector|any[+], int, int -> $1",
        segment,
    ),
    row("reverse", "vector|row_vector|complex_vector|complex_row_vector|any[+] -> $1", reverse),
    row("col", "matrix, int -> vector; complex_matrix, int -> complex_vector", column),
    row("row", "matrix, int -> row_vector; complex_matrix, int -> complex_row_vector", whole_row),
    row(
        "sub_col",
        "matrix, int, int, int -> vector; complex_matrix, int, int, int -> complex_vector",
        sub_col,
    ),
    row(
        "sub_row",
        "matrix, int, int, int -> row_vector; complex_matrix, int, int, int -> complex_row_vector",
        sub_row,
    ),
    row("block", "matrix|complex_matrix, int, int, int, int -> $1", block),
    row("diagonal", "matrix -> vector; complex_matrix -> complex_vector", diagonal),
];

/// The places that each element of a vector or an array takes.
fn stride(x: &Value) -> usize {
    x.reals().len().checked_div(x.dims()[0]).unwrap_or(0)
}

/// Some elements of a vector or an array.
fn elements(x: &Value, range: Range<usize>) -> Value {
    let mut dims = Dims::from(x.dims());
    dims[0] = range.len();
    let numbers = &x.reals()[range.start * stride(x)..range.end * stride(x)];
    Value::shaped(x.scalar(), x.form(), &dims, numbers.to_vec())
}

/// How many elements `head` or `tail` takes.
fn taken(x: &Value, count: &Value) -> Result<usize> {
    let (size, count) = (x.dims()[0], count.integer()?);
    if !(0..=size as i64).contains(&count) {
        return Err(Fault::fatal(format!("cannot take {count} of {size} elements")));
    }
    Ok(count as usize)
}

fn head(call: &mut Call) -> Result<Value> {
    let [x, count] = call.args();
    Ok(elements(x, 0..taken(x, count)?))
}

fn tail(call: &mut Call) -> Result<Value> {
    let [x, count] = call.args();
    let size = x.dims()[0];
    Ok(elements(x, size - taken(x, count)?..size))
}

/// The positions, from zero, of `length` things from `first` on. Even an empty run must start at
/// one of the `size` that there are.
fn run(things: &str, size: usize, first: &Value, length: i64) -> Result<Range<usize>> {
    let (first, size) = (first.integer()?, size as i64);
    let last = first + length - 1;
    if (1..=size).contains(&first) && length >= 0 && last <= size {
        return Ok(first as usize - 1..last as usize);
    }
    Err(Fault::fatal(match length {
        1 => format!("index {first} is out of range for {size} {things}"),
        _ => format!("cannot take {length} {things} from position {first} of {size}"),
    }))
}

/// Unlike the other slices, a bad segment rejects the point.
fn segment(call: &mut Call) -> Result<Value> {
    let [x, first, length] = call.args();
    let (first, length) = (Value::int(first.real().pin()?), length.integer()?);
    let range = run("elements", x.dims()[0], &first, length);
    Ok(elements(x, range.map_err(|fault| Fault::reject(fault.message()))?))
}

fn reverse(call: &mut Call) -> Result<Value> {
    let [x] = call.args();
    let mut data = x.reals().to_vec();
    data.reverse();
    if stride(x) > 1 {
        data.chunks_exact_mut(stride(x)).for_each(<[_]>::reverse);
    }
    Ok(x.with_numbers(x.scalar(), data))
}

fn row_run(matrix: &Value, first: &Value, length: i64) -> Result<Range<usize>> {
    run("rows", matrix.shape().0, first, length)
}

fn column_run(matrix: &Value, first: &Value, length: i64) -> Result<Range<usize>> {
    run("columns", matrix.shape().1, first, length)
}

fn part(matrix: &Value, form: Form, rows: Range<usize>, columns: Range<usize>) -> Value {
    let (height, dims) = (matrix.shape().0, [rows.len(), columns.len()]);
    let dims = match form {
        Form::Vector => &dims[..1],
        Form::RowVector => &dims[1..],
        Form::Matrix | Form::Scalar => &dims,
    };
    let positions = entries(rows.len(), columns.len())
        .map(|(row, column)| rows.start + row + (columns.start + column) * height);
    pick(matrix, form, dims, positions)
}

fn column(call: &mut Call) -> Result<Value> {
    let [matrix, j] = call.args();
    Ok(part(matrix, Form::Vector, 0..matrix.shape().0, column_run(matrix, j, 1)?))
}

fn whole_row(call: &mut Call) -> Result<Value> {
    let [matrix, i] = call.args();
    Ok(part(matrix, Form::RowVector, row_run(matrix, i, 1)?, 0..matrix.shape().1))
}

fn sub_col(call: &mut Call) -> Result<Value> {
    let [matrix, i, j, height] = call.args();
    let rows = row_run(matrix, i, height.integer()?)?;
    Ok(part(matrix, Form::Vector, rows, column_run(matrix, j, 1)?))
}

fn sub_row(call: &mut Call) -> Result<Value> {
    let [matrix, i, j, length] = call.args();
    let rows = row_run(matrix, i, 1)?;
    Ok(part(matrix, Form::RowVector, rows, column_run(matrix, j, length.integer()?)?))
}

fn block(call: &mut Call) -> Result<Value> {
    let [matrix, i, j, height, length] = call.args();
    let rows = row_run(matrix, i, height.integer()?)?;
    Ok(part(matrix, Form::Matrix, rows, column_run(matrix, j, length.integer()?)?))
}

fn diagonal(call: &mut Call) -> Result<Value> {
    let [matrix] = call.args();
    let (rows, columns) = matrix.shape();
    let length = rows.min(columns);
    Ok(pick(matrix, Form::Vector, &[length], (0..length).map(|i| i * (rows + 1))))
}
