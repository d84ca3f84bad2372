//! Matrices in compressed sparse rows: the values `w`, their columns `v`, and where in those each
//! row starts, `u`. The indexes count from one.

use std::ops::Range;

use super::Matrix;
use crate::graph::{Fault, Result, dot};
use crate::library::{Call, Row, row};
use crate::value::{Real, Value, element_count};

pub(super) const ROWS: &[Row] = &[
    row("csr_extract", "matrix -> tuple(vector, int[], int[])", |call| {
        Ok(Value::tuple(extract(call)?.into()))
    }),
    row("csr_extract_w", "matrix -> vector", |call| extract(call).map(|[w, _, _]| w)),
    row("csr_extract_v", "matrix -> int[]", |call| extract(call).map(|[_, v, _]| v)),
    row("csr_extract_u", "matrix -> int[]", |call| extract(call).map(|[_, _, u]| u)),
    row("csr_to_dense_matrix", "int, int, vector, int[], int[] -> matrix", |call| {
        let sparse = Sparse::of(call)?;
        let (rows, columns) = (sparse.rows.len(), sparse.width);
        let mut data = vec![Real::ZERO; element_count(&[rows, columns])?];
        for i in 0..rows {
            sparse.row(i).for_each(|(x, j)| data[j * rows + i] = x);
        }
        Ok(Value::matrix(rows, columns, data))
    }),
    row("csr_matrix_times_vector", "int, int, vector, int[], int[], vector -> vector", |call| {
        let (sparse, b) = (Sparse::of(call)?, call.arguments[5].reals());
        check_length("the vector", b.len(), sparse.width, "one for each column")?;
        let entry = |i| dot(sparse.row(i).map(|(x, j)| (x, b[j])));
        Ok(Value::vector((0..sparse.rows.len()).map(entry).collect()))
    }),
];

/// `w`, `v` and `u`. Their sizes depend on which entries are zero, so a traced entry leaves a guard.
fn extract(call: &Call) -> Result<[Value; 3]> {
    let a = Matrix::of(&call.arguments[0]);
    let (mut values, mut columns, mut starts) = (Vec::new(), Vec::new(), vec![Real::ONE]);
    for i in 0..a.rows() {
        for (j, x) in a.row(i).enumerate() {
            if !x.equals(0.0).decide()? {
                values.push(x);
                columns.push((j + 1).into());
            }
        }
        starts.push((values.len() + 1).into());
    }
    Ok([Value::vector(values), Value::int_array(columns), Value::int_array(starts)])
}

/// A matrix whose indexes have been checked, and count from zero.
struct Sparse<'a> {
    width: usize,
    values: &'a [Real],
    columns: Vec<usize>,
    rows: Vec<Range<usize>>,
}

impl<'a> Sparse<'a> {
    fn of(call: &Call<'a>) -> Result<Sparse<'a>> {
        let [height, width, w, v, u] = call.args();
        let positive = |what: &str, size: &Value| match size.integer()? {
            size @ 1.. => Ok(size as usize),
            size => {
                Err(Fault::reject(format!("the number of {what} is {size}, but must be positive")))
            }
        };
        let (height, width) = (positive("rows", height)?, positive("columns", width)?);
        let (values, count) = (w.reals(), w.reals().len());
        check_length("the array of columns", v.reals().len(), count, "one for each value")?;
        check_length(
            "the array of row starts",
            u.reals().len(),
            height + 1,
            "one more than the rows",
        )?;
        let columns = indexes("a column", v, width)?;
        let starts = indexes("a row start", u, count + 1)?;
        if !starts.is_sorted() || starts[height] != count {
            return Err(Fault::fatal(format!(
                "the row starts must never fall, and must end at {}, one past the last value",
                count + 1
            )));
        }
        let rows = starts.windows(2).map(|pair| pair[0]..pair[1]).collect();
        Ok(Sparse { width, values, columns, rows })
    }

    /// The values of a row, each with its column.
    fn row(&self, i: usize) -> impl Iterator<Item = (Real, usize)> {
        self.rows[i].clone().map(|k| (self.values[k], self.columns[k]))
    }
}

fn indexes(what: &str, array: &Value, last: usize) -> Result<Vec<usize>> {
    let from_zero = |index: &Real| match index.pin()? {
        index if (1.0..=last as f64).contains(&index) => Ok(index as usize - 1),
        index => Err(Fault::fatal(format!("{what} is {index}, but must be between 1 and {last}"))),
    };
    array.reals().iter().map(from_zero).collect()
}

fn check_length(what: &str, length: usize, wanted: usize, why: &str) -> Result<()> {
    if length == wanted {
        return Ok(());
    }
    Err(Fault::fatal(format!("{what} has {length} elements, but must have {wanted}: {why}")))
}
