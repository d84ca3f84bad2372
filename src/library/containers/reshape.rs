//! Sizes, conversions between kinds of container, and joining.

use super::{count, entries, pick};
use crate::graph::{Fault, Result};
use crate::library::{Call, Row, row};
use crate::value::{Dims, Form, Real, Value, element_count};

const LINEAR_TO_INT: &str =
    "vector|row_vector|matrix|complex_vector|complex_row_vector|complex_matrix -> int";

pub const ROWS: &[Row] = &[
    row("rows", LINEAR_TO_INT, |call| Ok(Value::int(call.arguments[0].shape().0))),
    row("cols", LINEAR_TO_INT, |call| Ok(Value::int(call.arguments[0].shape().1))),
    row("size", "any[*] -> int", size),
    row(
        "num_elements",
        "vector|row_vector|matrix|complex_vector|complex_row_vector|complex_matrix|any[+] -> int",
        |call| Ok(Value::int(count(&call.arguments[0]))),
    ),
    row("dims", "int|real_form|complex|any[+] -> int[]", dims),
    row(
        "to_vector",
        "real[]|vector|row_vector|matrix -> vector;
         complex[]|complex_vector|complex_row_vector|complex_matrix -> complex_vector",
        |call| flatten(call, Form::Vector),
    ),
    row(
        "to_row_vector",
        "real[]|vector|row_vector|matrix -> row_vector;
         complex[]|complex_vector|complex_row_vector|complex_matrix -> complex_row_vector",
        |call| flatten(call, Form::RowVector),
    ),
    row(
        "to_array_1d",
        "int[+] -> int[]; real[+]|vector|row_vector|matrix -> real[];
         complex_vector|complex_row_vector|complex_matrix -> complex[]",
        |call| flatten(call, Form::Scalar),
    ),
    row("to_array_2d", "matrix -> real[,]; complex_matrix -> complex[,]", to_array_2d),
    row(
        "to_matrix",
        "vector|row_vector|matrix|row_vector[]|real[,] -> matrix;
         complex_vector|complex_row_vector|complex_matrix|complex_row_vector[]|complex[,]
             -> complex_matrix",
        to_matrix,
    ),
    row(
        "to_matrix",
        "real[]|vector|row_vector|matrix, int, int -> matrix;
         real[]|vector|row_vector|matrix, int, int, int -> matrix;
         complex[]|complex_vector|complex_row_vector|complex_matrix, int, int -> complex_matrix;
         complex[]|complex_vector|complex_row_vector|complex_matrix, int, int, int
             -> complex_matrix",
        to_matrix_of_size,
    ),
    row("append_array", "any[+], $1 -> $1", append_array),
    row(
        "append_row",
        "vector, real|vector -> vector; real, vector -> vector;
         row_vector|matrix, row_vector|matrix -> matrix;
         complex_vector, complex|complex_vector -> $1; complex, complex_vector -> $2;
         complex_row_vector|complex_matrix, complex_row_vector|complex_matrix -> complex_matrix",
        append_row,
    ),
    row(
        "append_col",
        "row_vector, real|row_vector -> row_vector; real, row_vector -> row_vector;
         vector|matrix, vector|matrix -> matrix;
         complex_row_vector, complex|complex_row_vector -> $1; complex, complex_row_vector -> $2;
         complex_vector|complex_matrix, complex_vector|complex_matrix -> complex_matrix",
        append_col,
    ),
];

/// The length of an array, or the number of elements of anything else.
fn size(call: &mut Call) -> Result<Value> {
    let [x] = call.args();
    Ok(Value::int(x.array_dims().first().copied().unwrap_or(count(x))))
}

/// A vector counts as a matrix, and nothing is listed past an empty array.
fn dims(call: &mut Call) -> Result<Value> {
    let [x] = call.args();
    let mut dims = x.array_dims().to_vec();
    if let Some(empty) = dims.iter().position(|&size| size == 0) {
        dims.truncate(empty + 1);
    } else if x.form() != Form::Scalar {
        dims.extend(<[usize; 2]>::from(x.shape()));
    }
    Ok(Value::int_array(dims.into_iter().map(Real::from).collect()))
}

/// The same numbers, in the same order, as another container.
fn recast(x: &Value, form: Form, dims: &[usize]) -> Value {
    if x.form() == form && x.dims() == dims {
        return x.clone();
    }
    Value::shaped(x.scalar(), form, dims, x.reals().to_vec())
}

fn flatten(call: &Call, form: Form) -> Result<Value> {
    let [x] = call.args();
    Ok(recast(x, form, &[count(x)]))
}

/// A matrix whose rows take the numbers of `x` in turn.
fn by_rows(x: &Value, rows: usize, columns: usize) -> Value {
    let positions = entries(rows, columns).map(|(row, column)| row * columns + column);
    pick(x, Form::Matrix, &[rows, columns], positions)
}

fn to_array_2d(call: &mut Call) -> Result<Value> {
    let [matrix] = call.args();
    let (rows, columns) = matrix.shape();
    let positions = entries(columns, rows).map(|(column, row)| row + column * rows);
    Ok(pick(matrix, Form::Scalar, &[rows, columns], positions))
}

fn to_matrix(call: &mut Call) -> Result<Value> {
    let [x] = call.args();
    Ok(match x.array_dims() {
        [] => recast(x, Form::Matrix, &<[usize; 2]>::from(x.shape())),
        [0, ..] => recast(x, Form::Matrix, &[0, 0]),
        _ => by_rows(x, x.dims()[0], x.dims()[1]),
    })
}

/// Fills the columns in turn, or the rows if there is a fourth argument and it is zero.
fn to_matrix_of_size(call: &mut Call) -> Result<Value> {
    let [x, rows, columns] = call.args();
    let (rows, columns) = (rows.integer()?, columns.integer()?);
    if rows.min(columns) < 0 || rows * columns != count(x) as i64 {
        return Err(Fault::fatal(format!(
            "{} elements do not make a {rows} by {columns} matrix",
            count(x)
        )));
    }
    let (rows, columns) = (rows as usize, columns as usize);
    Ok(match call.arguments.get(3).map(Value::integer).transpose()? {
        Some(0) => by_rows(x, rows, columns),
        _ => recast(x, Form::Matrix, &[rows, columns]),
    })
}

/// The numbers of `a` and then those of `b`.
fn concatenate(a: &Value, b: &Value, form: Form, dims: &[usize]) -> Result<Value> {
    element_count(dims)?;
    Ok(Value::shaped(a.scalar(), form, dims, [a.reals(), b.reals()].concat()))
}

fn append_array(call: &mut Call) -> Result<Value> {
    let [a, b] = call.args();
    let (first, second) = (a.dims(), b.dims());
    if first[0] > 0 && second[0] > 0 && first[1..] != second[1..] {
        return Err(Fault::fatal(format!(
            "the elements of the arrays must have one size, but have {:?} and {:?}",
            &first[1..],
            &second[1..]
        )));
    }
    let mut dims = Dims::from(if first[0] == 0 { second } else { first });
    dims[0] = first[0] + second[0];
    concatenate(a, b, a.form(), &dims)
}

fn same_count(what: &str, first: usize, second: usize) -> Result<()> {
    if first == second {
        return Ok(());
    }
    Err(Fault::fatal(format!(
        "the arguments must have the same number of {what}, but have {first} and {second}"
    )))
}

fn append_row(call: &mut Call) -> Result<Value> {
    let [top, bottom] = call.args();
    if matches!(top.form(), Form::Scalar | Form::Vector) {
        return concatenate(top, bottom, Form::Vector, &[count(top) + count(bottom)]);
    }
    let ((above, columns), (below, other_columns)) = (top.shape(), bottom.shape());
    same_count("columns", columns, other_columns)?;
    let (dims, width) = ([above + below, columns], top.scalar().width());
    let length = element_count(&dims)? * width;
    let mut data = Vec::with_capacity(length);
    for column in (0..columns).take(length) {
        data.extend_from_slice(&top.reals()[column * above * width..][..above * width]);
        data.extend_from_slice(&bottom.reals()[column * below * width..][..below * width]);
    }
    Ok(Value::shaped(top.scalar(), Form::Matrix, &dims, data))
}

fn append_col(call: &mut Call) -> Result<Value> {
    let [left, right] = call.args();
    if matches!(left.form(), Form::Scalar | Form::RowVector) {
        return concatenate(left, right, Form::RowVector, &[count(left) + count(right)]);
    }
    let ((rows, before), (other_rows, after)) = (left.shape(), right.shape());
    same_count("rows", rows, other_rows)?;
    concatenate(left, right, Form::Matrix, &[rows, before + after])
}
