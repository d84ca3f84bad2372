//! A matrix of reals, known or traced, that shares its numbers with a [`Value`].

use std::ops::Index;
use std::sync::Arc;

use crate::graph::apply_block;
use crate::math::dense::{View, packed_columns, packed_len};
use crate::ops::Block;
use crate::ops::dense::{Known, Operand};
use crate::value::{Form, Real, Scalar, Tensor, Value};

/// Runs down its columns, is indexed by `(row, column)` from zero, and is cheap to clone.
#[derive(Clone, Debug)]
pub struct Matrix {
    tensor: Arc<Tensor>,
    start: usize,
    rows: usize,
    columns: usize,
}

impl Matrix {
    pub fn new(rows: usize, columns: usize, data: Vec<Real>) -> Matrix {
        debug_assert_eq!(data.len(), rows * columns);
        let dims = [rows, columns][..].into();
        let tensor = Arc::new(Tensor { scalar: Scalar::Real, form: Form::Matrix, dims, data });
        Matrix { tensor, start: 0, rows, columns }
    }

    /// A single column.
    pub fn vector(data: Vec<Real>) -> Matrix {
        Matrix::new(data.len(), 1, data)
    }

    /// Calls `entry(row, column)` down each column in turn.
    pub fn from_fn(
        rows: usize,
        columns: usize,
        mut entry: impl FnMut(usize, usize) -> Real,
    ) -> Matrix {
        let mut data = Vec::with_capacity(rows * columns);
        for j in 0..if rows == 0 { 0 } else { columns } {
            data.extend((0..rows).map(|i| entry(i, j)));
        }
        Matrix::new(rows, columns, data)
    }

    pub fn identity(n: usize) -> Matrix {
        Matrix::from_fn(n, n, |i, j| (i == j).into())
    }

    /// A real matrix, vector (one column) or row vector (one row), with no copy.
    pub fn of(value: &Value) -> Matrix {
        Matrix::cell(value, 0)
    }

    /// Vector or matrix number `index` of an array of them, with no copy.
    pub fn cell(value: &Value, index: usize) -> Matrix {
        let (rows, columns) = value.shape();
        match value {
            Value::Tensor(tensor) => {
                Matrix { tensor: tensor.clone(), start: index * rows * columns, rows, columns }
            }
            _ => Matrix::vector(vec![value.real()]),
        }
    }

    /// A vector or row vector as one column, or an array of them as a column each, with no copy.
    pub fn of_vectors(value: &Value) -> Matrix {
        let first = Matrix::of(value);
        let (rows, columns) = (first.rows * first.columns, value.array_dims().iter().product());
        Matrix { rows, columns, ..first }
    }

    /// The lower triangle whose columns, each from its diagonal down, follow one another.
    pub fn from_packed(n: usize, packed: &[Real]) -> Matrix {
        let mut data = vec![Real::ZERO; n * n];
        for (j, column) in packed_columns(n) {
            data[j * n..][j..n].copy_from_slice(&packed[column]);
        }
        Matrix::new(n, n, data)
    }

    /// The symmetric matrix with such a lower triangle.
    pub fn symmetric_from_packed(n: usize, packed: &[Real]) -> Matrix {
        let mut data = vec![Real::ZERO; n * n];
        for (j, column) in packed_columns(n) {
            for (i, &x) in (j..n).zip(&packed[column]) {
                data[j * n + i] = x;
                data[i * n + j] = x;
            }
        }
        Matrix::new(n, n, data)
    }

    /// The symmetric matrix with `entry(row, column)` on and below its diagonal.
    pub fn symmetric(n: usize, mut entry: impl FnMut(usize, usize) -> Real) -> Matrix {
        let mut packed = Vec::with_capacity(packed_len(n));
        (0..n).for_each(|j| packed.extend((j..n).map(|i| entry(i, j))));
        Matrix::symmetric_from_packed(n, &packed)
    }

    pub fn rows(&self) -> usize {
        self.rows
    }

    pub fn columns(&self) -> usize {
        self.columns
    }

    pub fn shape(&self) -> (usize, usize) {
        (self.rows(), self.columns())
    }

    #[inline]
    pub fn reals(&self) -> &[Real] {
        &self.tensor.data[self.start..][..self.rows * self.columns]
    }

    #[inline]
    pub fn column(&self, j: usize) -> &[Real] {
        &self.reals()[j * self.rows..][..self.rows]
    }

    pub fn row(&self, i: usize) -> impl Iterator<Item = Real> {
        (0..self.columns).map(move |j| self[(i, j)])
    }

    pub fn diagonal(&self) -> impl Iterator<Item = Real> {
        (0..self.rows.min(self.columns)).map(|j| self[(j, j)])
    }

    /// The lower triangle of a square matrix: each column from its diagonal down.
    pub fn packed(&self) -> Vec<Real> {
        let mut packed = Vec::with_capacity(packed_len(self.rows));
        (0..self.columns).for_each(|j| packed.extend_from_slice(&self.column(j)[j..]));
        packed
    }

    pub fn into_reals(self) -> Vec<Real> {
        if self.reals().len() < self.tensor.data.len() {
            return self.reals().to_vec();
        }
        Arc::unwrap_or_clone(self.tensor).data
    }

    /// As a value of this form, which must suit its size.
    pub fn into_value(self, form: Form) -> Value {
        match form {
            Form::Scalar => Value::Real(self[(0, 0)]),
            Form::Vector => Value::vector(self.into_reals()),
            Form::RowVector => Value::row_vector(self.into_reals()),
            Form::Matrix => Value::matrix(self.rows, self.columns, self.into_reals()),
        }
    }

    pub fn map(&self, function: impl FnMut(Real) -> Real) -> Matrix {
        Matrix::new(self.rows, self.columns, self.reals().iter().copied().map(function).collect())
    }

    pub fn transpose(&self) -> Matrix {
        let (rows, columns) = (self.columns, self.rows);
        if rows.min(columns) <= 1 {
            return Matrix { rows, columns, ..self.clone() };
        }
        // Copying leaves the bits of a node as they are.
        let mut data = vec![Real::ZERO; rows * columns];
        self.view().transposed().copy_to(bytemuck::cast_slice_mut(&mut data));
        Matrix::new(rows, columns, data)
    }

    /// `(self + self') / 2`, for a square matrix.
    pub fn symmetrised(&self) -> Matrix {
        Matrix::symmetric(self.rows(), |i, j| match (self[(i, j)], self[(j, i)]) {
            (below, above) if below == above => below,
            (below, above) => 0.5 * (below + above),
        })
    }

    /// The same with zeros above the diagonal.
    pub fn lower_triangle(&self) -> Matrix {
        if self.is_known_lower() {
            return self.clone();
        }
        Matrix::from_fn(self.rows, self.columns, |i, j| match i >= j {
            true => self[(i, j)],
            false => Real::ZERO,
        })
    }

    pub fn is_known(&self) -> bool {
        // Testing a run at a time, with no early exit inside it, vectorises.
        let known = |run: &[Real]| run.iter().fold(true, |all, x| all & x.node().is_none());
        self.reals().chunks(64).all(known)
    }

    /// Whether everything above the diagonal is known to be zero.
    pub(super) fn is_known_lower(&self) -> bool {
        self.rows == 0
            || (1..self.columns).all(|j| self.column(j).iter().take(j).all(|x| x.is(0.0)))
    }

    /// As plain numbers, among which a node is NaN.
    pub(super) fn view(&self) -> View<'_> {
        View::new(self.as_ref(), self.rows, self.columns)
    }

    /// As an operand of a block, whose input it joins unless it is known. With `lower`, only the
    /// triangle does.
    pub(super) fn operand(&self, lower: bool, input: &mut Vec<Real>) -> Operand {
        let known = self.is_known().then(|| Arc::new(self.clone()) as Known);
        match (&known, lower) {
            (Some(_), _) => {}
            (None, true) => input.extend(self.packed()),
            (None, false) => input.extend_from_slice(self.reals()),
        }
        Operand { rows: self.rows, columns: self.columns, lower, known }
    }

    /// The outputs of a block as a matrix of this size.
    pub(super) fn from_block(
        (rows, columns): (usize, usize),
        block: impl Block + 'static,
        input: &[Real],
    ) -> Matrix {
        Matrix::new(rows, columns, apply_block(Arc::new(block), input))
    }
}

impl AsRef<[f64]> for Matrix {
    fn as_ref(&self) -> &[f64] {
        bytemuck::cast_slice(self.reals())
    }
}

impl Index<(usize, usize)> for Matrix {
    type Output = Real;

    #[inline]
    fn index(&self, (row, column): (usize, usize)) -> &Real {
        &self.tensor.data[self.start + column * self.rows + row]
    }
}

impl From<Matrix> for Value {
    fn from(matrix: Matrix) -> Value {
        matrix.into_value(Form::Matrix)
    }
}
