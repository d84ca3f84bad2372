//! New containers: repeated values, ranges, and diagonal and symmetric matrices.

use super::{count, entries, pick};
use crate::graph::{Fault, Result, require_within};
use crate::library::algebra::check_square;
use crate::library::domain::Domain;
use crate::library::{Call, Row, row};
use crate::value::{Dims, Form, Real, Value, element_count};

pub const ROWS: &[Row] = &[
    row(
        "rep_array",
        "any[*], int -> $1[]; any[*], int, int -> $1[,]; any[*], int, int, int -> $1[,,]",
        repeat,
    ),
    row("rep_vector", "real, int -> vector; complex, int -> complex_vector", repeat),
    row("rep_row_vector", "real, int -> row_vector; complex, int -> complex_row_vector", repeat),
    row("rep_matrix", "real, int, int -> matrix; complex, int, int -> complex_matrix", repeat),
    row(
        "rep_matrix",
        "vector|row_vector, int -> matrix;
         complex_vector|complex_row_vector, int -> complex_matrix",
        repeat_vector,
    ),
    row("zeros_int_array", "int -> int[]", |call| filled(call, 0.0)),
    row("zeros_array", "int -> real[]", |call| filled(call, 0.0)),
    row("zeros_vector", "int -> vector", |call| filled(call, 0.0)),
    row("zeros_row_vector", "int -> row_vector", |call| filled(call, 0.0)),
    row("ones_int_array", "int -> int[]", |call| filled(call, 1.0)),
    row("ones_array", "int -> real[]", |call| filled(call, 1.0)),
    row("ones_vector", "int -> vector", |call| filled(call, 1.0)),
    row("ones_row_vector", "int -> row_vector", |call| filled(call, 1.0)),
    row("uniform_simplex", "int -> vector", uniform_simplex),
    row("one_hot_int_array", "int, int -> int[]", one_hot),
    row("one_hot_array", "int, int -> real[]", one_hot),
    row("one_hot_vector", "int, int -> vector", one_hot),
    row("one_hot_row_vector", "int, int -> row_vector", one_hot),
    row("linspaced_int_array", "data int, data int, data int -> int[]", spaced_integers),
    row("linspaced_array", "data int, data real, data real -> real[]", spaced),
    row("linspaced_vector", "data int, data real, data real -> vector", spaced),
    row("linspaced_row_vector", "data int, data real, data real -> row_vector", spaced),
    row("identity_matrix", "int -> matrix", identity),
    row("diag_matrix", "vector -> matrix; complex_vector -> complex_matrix", diag_matrix),
    row(
        "add_diag",
        "matrix, real|vector|row_vector -> $1;
         complex_matrix, complex|complex_vector|complex_row_vector -> $1",
        add_diag,
    ),
    row("symmetrize_from_lower_tri", "matrix|complex_matrix -> $1", symmetrize),
];

/// A container of the call's result type.
fn result(call: &Call, dims: &[usize], data: Vec<Real>) -> Value {
    Value::shaped(call.result_scalar(), call.result_form(), dims, data)
}

/// The container whose length is the first argument, and whose element `i` is `element(i)`.
fn sequence(call: &Call, element: impl Fn(usize) -> Real) -> Result<Value> {
    let length = element_count(&[call.arguments[0].size("the size")?])?;
    Ok(result(call, &[length], (0..length).map(element).collect()))
}

fn repeat(call: &mut Call) -> Result<Value> {
    let (element, sizes) = (&call.arguments[0], &call.arguments[1..]);
    let mut dims = sizes.iter().map(|size| size.size("a size")).collect::<Result<Dims>>()?;
    let copies = element_count(&dims)?;
    dims.extend_from_slice(element.dims());
    element_count(&dims)?;
    Ok(result(call, &dims, element.reals().repeat(copies)))
}

fn repeat_vector(call: &mut Call) -> Result<Value> {
    let [vector, copies] = call.args();
    let (length, copies) = (count(vector), copies.size("the number of copies")?);
    element_count(&[length, copies])?;
    Ok(if vector.form() == Form::Vector {
        result(call, &[length, copies], vector.reals().repeat(copies))
    } else {
        let positions = entries(copies, length).map(|(_, column)| column);
        pick(vector, Form::Matrix, &[copies, length], positions)
    })
}

fn filled(call: &Call, x: f64) -> Result<Value> {
    sequence(call, |_| Real::new(x))
}

fn uniform_simplex(call: &mut Call) -> Result<Value> {
    let size = call.arguments[0].integer()? as f64;
    Domain::POSITIVE.check("the size", size.into())?;
    filled(call, 1.0 / size)
}

fn one_hot(call: &mut Call) -> Result<Value> {
    let [size, position] = call.args().each_ref().map(Value::real);
    Domain::POSITIVE.check("the size", size)?;
    require_within(position, 1.0, size, || {
        format!("the position is {position}, but must be between 1 and {size}")
    })?;
    sequence(call, |i| position.equals(i + 1))
}

/// The size and the two ends of a range.
fn range(call: &Call) -> Result<(usize, Real, Real)> {
    let [size, low, high] = call.args();
    let (size, low, high) = (size.size("the size")?, low.real(), high.real());
    Domain::FINITE.check("the lower end", low)?;
    require_within(high, low, f64::MAX, || {
        format!("the upper end is {high}, but must be finite and at least {low}")
    })?;
    Ok((size, low, high))
}

/// Both ends are met exactly, and a single element is the upper end.
fn spaced(call: &mut Call) -> Result<Value> {
    let (size, low, high) = range(call)?;
    let last = size.saturating_sub(1);
    let step = (high - low) / last;
    // Steps are counted from the end that is nearer to zero, where the digits are finer.
    let from_above = high.abs().lt(low.abs());
    sequence(call, |i| match i {
        _ if i == last => high,
        0 => low,
        _ => from_above.select(high - step * (last - i), low + step * i),
    })
}

/// Equal whole steps from the lower end or, if the range has too few integers, equal repeats.
fn spaced_integers(call: &mut Call) -> Result<Value> {
    let (size, low, high) = range(call)?;
    let (low, high) = (low.pin()?, high.pin()?);
    let span = (high - low) as usize;
    sequence(call, |i| match size {
        1 => high.into(),
        _ if span + 1 < size => Real::from(i / size.div_ceil(span + 1)) + low,
        _ => Real::from(i * (span / (size - 1))) + low,
    })
}

fn identity(call: &mut Call) -> Result<Value> {
    let size = call.arguments[0].size("the size")?;
    let mut data = vec![Real::ZERO; element_count(&[size, size])?];
    data.iter_mut().step_by(size + 1).for_each(|entry| *entry = Real::ONE);
    Ok(Value::matrix(size, size, data))
}

fn diag_matrix(call: &mut Call) -> Result<Value> {
    let [diagonal] = call.args();
    let (size, width) = (count(diagonal), diagonal.scalar().width());
    let mut data = vec![Real::ZERO; element_count(&[size, size])? * width];
    let places = data.chunks_exact_mut(width).step_by(size + 1);
    for (place, number) in places.zip(diagonal.reals().chunks_exact(width)) {
        place.copy_from_slice(number);
    }
    Ok(result(call, &[size, size], data))
}

fn add_diag(call: &mut Call) -> Result<Value> {
    let [matrix, added] = call.args();
    let ((rows, columns), width) = (matrix.shape(), matrix.scalar().width());
    let length = rows.min(columns);
    if !added.is_scalar() && count(added) != length {
        return Err(Fault::fatal(format!(
            "the diagonal has {length} elements, but the vector has {}",
            count(added)
        )));
    }
    let mut data = matrix.reals().to_vec();
    for (part, i) in entries(width, length) {
        let source = if added.is_scalar() { part } else { i * width + part };
        data[i * (rows + 1) * width + part] += added.reals()[source];
    }
    Ok(matrix.with_numbers(matrix.scalar(), data))
}

/// A complex matrix becomes Hermitian off its diagonal.
fn symmetrize(call: &mut Call) -> Result<Value> {
    let [matrix] = call.args();
    let ((size, columns), width) = (matrix.shape(), matrix.scalar().width());
    check_square("the matrix", (size, columns))?;
    let mut data = matrix.reals().to_vec();
    for (row, column) in entries(size, size).filter(|(row, column)| row < column) {
        let (upper, lower) = ((row + column * size) * width, (column + row * size) * width);
        data[upper] = data[lower];
        if width == 2 {
            data[upper + 1] = -data[lower + 1];
        }
    }
    Ok(matrix.with_numbers(matrix.scalar(), data))
}
