//! Products of matrices.

use std::sync::Arc;

use super::checks::check_conformable;
use super::{Matrix, expands};
use crate::graph::{Result, apply_block, dot};
use crate::math::dense::{self, Shape, add_lower_product, add_product};
use crate::ops::dense::{Product, SelfProduct};
use crate::value::{Real, element_count};

/// A data matrix up to this wide, times a few traced vectors, is a `dot` node for each row. The
/// planner merges equal rows, collapses regressions, and regroups the rest.
const WIDEST_DESIGN: usize = 256;
const FEW_VECTORS: usize = 4;
/// Sums this short cost less as vector instructions than the copying in and out of a block.
const SHORT_SUM: usize = 3;

/// The sum of the products of two slices of one length.
#[track_caller]
pub fn dot_product(a: &[Real], b: &[Real]) -> Real {
    // A node is a NaN, so any other total shows that all were known.
    if a.len() >= 16 && a[0].node().is_none() && b[0].node().is_none() {
        let total = dense::dot(bytemuck::cast_slice(a), bytemuck::cast_slice(b));
        if !total.is_nan() {
            return Real::new(total);
        }
    }
    dot(a.iter().copied().zip(b.iter().copied()))
}

impl Matrix {
    /// `self * other`.
    pub fn times(&self, other: &Matrix) -> Result<Matrix> {
        check_conformable(self.shape(), other.shape())?;
        let (rows, inner, columns) = (self.rows(), self.columns(), other.columns());
        let count = element_count(&[rows, columns])?;
        if count == 0 || inner == 0 {
            return Ok(Matrix::new(rows, columns, vec![Real::ZERO; count]));
        }
        if let Some(product) = self.known_product(other) {
            return Ok(product);
        }
        let (left_known, right_known) = (self.is_known(), other.is_known());
        let design = left_known && columns <= FEW_VECTORS || right_known && rows <= FEW_VECTORS;
        let (left_lower, right_lower) = (self.is_triangle(), other.is_triangle());
        if design && inner <= WIDEST_DESIGN
            || inner <= SHORT_SUM
            || count == 1
            || expands(count.saturating_mul(inner))
        {
            let skip = (left_lower && !left_known, right_lower && !right_known);
            return Ok(self.expanded_product(other, skip));
        }
        let mut input = Vec::new();
        let a = self.operand(left_lower, &mut input);
        let b = other.operand(right_lower, &mut input);
        Ok(Matrix::from_block((rows, columns), Product { a, b }, &input))
    }

    fn is_triangle(&self) -> bool {
        self.rows() == self.columns() && self.rows() > 1 && self.is_known_lower()
    }

    /// The product, if both are known. A node is a NaN and spoils the result, which spares a
    /// separate pass over a large operand.
    fn known_product(&self, other: &Matrix) -> Option<Matrix> {
        let smaller = if self.reals().len() < other.reals().len() { self } else { other };
        if self[(0, 0)].node().is_some() || other[(0, 0)].node().is_some() || !smaller.is_known() {
            return None;
        }
        let mut numbers = vec![0.0; self.rows() * other.columns()];
        add_product(&mut numbers, self.rows(), 1.0, self.view(), other.view());
        let spoiled = numbers.iter().fold(false, |any, x| any | x.is_nan());
        (!spoiled || self.is_known() && other.is_known()).then(|| {
            Matrix::new(self.rows(), other.columns(), numbers.into_iter().map(Real::new).collect())
        })
    }

    /// A `dot` node for each entry, leaving out the upper half of the operands that are so marked.
    fn expanded_product(&self, other: &Matrix, (left_lower, right_lower): (bool, bool)) -> Matrix {
        /// The rows that are turned at once, so that a tall matrix is read by whole cache lines.
        const BAND: usize = 32;
        let (rows, inner, columns) = (self.rows(), self.columns(), other.columns());
        let mut data = Vec::with_capacity(rows * columns);
        let mut band = vec![Real::ZERO; BAND.min(rows) * inner];
        for j in 0..columns {
            let first = if right_lower { j } else { 0 };
            for top in (0..rows).step_by(BAND) {
                let bottom = (top + BAND).min(rows);
                if j == 0 || rows > BAND {
                    let part = self.view().part(top..bottom, 0..inner);
                    part.transposed().copy_to(bytemuck::cast_slice_mut(&mut band));
                }
                for (i, row) in (top..bottom).zip(band.chunks_exact(inner)) {
                    let terms = first..if left_lower { (i + 1).max(first) } else { inner };
                    data.push(dot_product(&row[terms.clone()], &other.column(j)[terms]));
                }
            }
        }
        Matrix::new(rows, columns, data)
    }

    /// `self * self'`, whose mirrored entries are one node.
    pub fn times_own_transpose(&self) -> Result<Matrix> {
        let (n, inner) = self.shape();
        let count = element_count(&[n, n])?;
        let lower = self.is_triangle();
        if inner <= SHORT_SUM || n <= 1 || expands(count.saturating_mul(inner) / 2) {
            let rows = self.transpose();
            return Ok(Matrix::symmetric(n, |i, j| {
                let terms = if lower { j + 1 } else { inner };
                dot_product(&rows.column(i)[..terms], &rows.column(j)[..terms])
            }));
        }
        if self.is_known() {
            let a = self.view().shaped(if lower { Shape::Lower } else { Shape::Full });
            let mut numbers = vec![0.0; count];
            add_lower_product(&mut numbers, n, 1.0, a, a.transposed());
            return Ok(Matrix::symmetric(n, |i, j| Real::new(numbers[j * n + i])));
        }
        let mut input = Vec::new();
        let block = SelfProduct(self.operand(lower, &mut input));
        Ok(Matrix::symmetric_from_packed(n, &apply_block(Arc::new(block), &input)))
    }

    /// `self' * self`, whose mirrored entries are one node.
    pub fn transpose_times_self(&self) -> Result<Matrix> {
        self.transpose().times_own_transpose()
    }
}
