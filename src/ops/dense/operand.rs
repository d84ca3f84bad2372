//! A matrix that a block works on: part of its input, or data that it holds.

use std::sync::Arc;

use super::{sized, zeroed};
use crate::math::dense::{
    Lower, Shape, View, add_lower_product, add_packed, add_product, packed_len, unpack,
};

/// Numbers that are shared with the program's data.
pub type Known = Arc<dyn AsRef<[f64]> + Send + Sync>;

#[derive(Clone)]
pub struct Operand {
    pub rows: usize,
    pub columns: usize,
    /// Whether it is square and zero above the diagonal. As an input, it is then packed.
    pub lower: bool,
    /// All its numbers, if it takes no input.
    pub known: Option<Known>,
}

impl Operand {
    pub fn inputs(&self) -> usize {
        match (&self.known, self.lower) {
            (Some(_), _) => 0,
            (None, true) => packed_len(self.rows),
            (None, false) => self.rows * self.columns,
        }
    }

    pub(super) fn is_traced(&self) -> bool {
        self.known.is_none()
    }

    /// Data is told apart by its address, which no other data can have while the block lives.
    pub(super) fn identity(&self) -> [usize; 4] {
        let address = self.known.as_ref().map_or(0, |_| self.numbers(&[]).as_ptr().addr());
        [self.rows, self.columns, self.lower.into(), address]
    }

    pub(super) fn numbers<'a>(&'a self, input: &'a [f64]) -> &'a [f64] {
        self.known.as_deref().map_or(input, AsRef::as_ref)
    }

    pub(super) fn triangle<'a>(&'a self, input: &'a [f64]) -> Lower<'a> {
        Lower::new(self.numbers(input), self.rows)
    }

    /// Spreads a packed input over `square`, for [`view`](Operand::view) to find.
    pub(super) fn unpack(&self, input: &[f64], square: &mut Vec<f64>) {
        if self.lower && self.is_traced() {
            unpack(input, self.rows, sized(square, self.rows * self.rows), self.rows);
        }
    }

    pub(super) fn view<'a>(&'a self, input: &'a [f64], square: &'a [f64]) -> View<'a> {
        let numbers = self.numbers(if self.lower { square } else { input });
        let shape = if self.lower { Shape::Lower } else { Shape::Full };
        View::new(numbers, self.rows, self.columns).shaped(shape)
    }

    /// Adds `scale A B` to the adjoint of this operand, if it has one.
    pub(super) fn add_adjoint(
        &self,
        adjoint: &mut [f64],
        scale: f64,
        [a, b]: [View; 2],
        scratch: &mut Vec<f64>,
    ) {
        let n = self.rows;
        match (self.is_traced(), self.lower) {
            (false, _) => {}
            (true, false) => add_product(adjoint, n, scale, a, b),
            (true, true) => {
                add_lower_product(zeroed(scratch, n * n), n, scale, a, b);
                add_packed(scratch, n, n, adjoint);
            }
        }
    }
}
