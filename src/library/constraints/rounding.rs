//! A value that was rounded when it was written in; a neighbour that meets its constraint out.
//!
//! Only what rounding can explain is mended. Anything else is left for the checks to refuse.

use super::{Constraint, Kind, Structure};
use crate::library::algebra::Matrix;
use crate::value::{Real, Value};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Rounding {
    /// The most that a number can be off by, relative to its size.
    pub error: f64,
    /// Whether a value on the edge of its constraint is taken to have been rounded onto it.
    pub off_edges: bool,
}

impl Rounding {
    /// That of numbers written with this many significant figures.
    pub fn to_figures(figures: u8, off_edges: bool) -> Self {
        Self { error: 5.0 * 10f64.powi(-i32::from(figures)), off_edges }
    }

    /// Moves a number that is on a bound, or just past it, to the least distance within. `inward`
    /// is 1 for a lower bound and -1 for an upper.
    fn within(self, y: &mut f64, bound: f64, inward: f64) {
        // Rounding changes no sign. Any other bound may itself come from rounded numbers.
        let slack = if bound == 0.0 { 0.0 } else { self.error * (1.0 + 2.0 * bound.abs()) };
        if self.off_edges && bound.is_finite() && (0.0..=slack).contains(&(inward * (bound - *y))) {
            *y = bound + inward * least_step(bound);
        }
    }

    /// Scales the numbers at `places` so that their sum is one.
    fn unit_sum(self, y: &mut [f64], places: impl Iterator<Item = usize> + Clone) {
        let total: f64 = places.clone().map(|place| y[place]).sum();
        if (total - 1.0).abs() <= self.error {
            for place in places {
                y[place] /= total;
                self.within(&mut y[place], 0.0, 1.0);
            }
        }
    }

    /// Scales the numbers at `places` so that their length is one.
    fn unit_length(self, y: &mut [f64], places: impl Iterator<Item = usize> + Clone) {
        let length = places.clone().map(|place| y[place].powi(2)).sum::<f64>().sqrt();
        if (length - 1.0).abs() <= self.error {
            places.for_each(|place| y[place] /= length);
        }
    }

    /// Each number takes a share of the excess in proportion to its size, as its error is.
    fn zero_sum(self, y: &mut [f64]) {
        let share = y.iter().sum::<f64>() / y.iter().map(|x| x.abs()).sum::<f64>();
        if share.abs() <= self.error {
            y.iter_mut().for_each(|x| *x -= share * x.abs());
        }
    }

    /// Rounding can make neighbours equal, but cannot swap them.
    fn part_ties(self, y: &mut [f64], mut given_before: f64) {
        let mut before = given_before;
        for x in y.iter_mut().filter(|_| self.off_edges) {
            let given = *x;
            if given_before <= given && given <= before {
                *x = before + least_step(before);
            }
            (given_before, before) = (given, *x);
        }
    }

    /// Shrinks what is off the diagonal as little as makes the matrix positive definite.
    fn definite(self, y: &mut [f64], size: usize) {
        let shrunk = |share: f64| {
            let factor = 1.0 - share * self.error * size as f64;
            Matrix::symmetric(size, |i, j| {
                (y[i + j * size] * if i == j { 1.0 } else { factor }).into()
            })
        };
        let mut candidates =
            [0.0, 0.01, 0.1, 1.0, 2.0].into_iter().filter(|_| self.off_edges).map(shrunk);
        if let Some(matrix) = candidates.find(|matrix| matrix.cholesky("").is_ok()) {
            y.copy_from_slice(bytemuck::cast_slice(matrix.reals()));
        }
    }

    /// Mends one vector or matrix, which runs down its columns.
    fn structure(self, structure: Structure, y: &mut [f64], rows: usize) {
        /// Below this, the diagonal of a correlation's factor is lost beside the rest of its row.
        const LEAST_DIAGONAL: f64 = 1e-7;
        let size = y.len();
        let row = |i: usize| (i..size).step_by(rows);
        match structure {
            Structure::Ordered => self.part_ties(y, f64::NEG_INFINITY),
            Structure::PositiveOrdered => self.part_ties(y, 0.0),
            Structure::Simplex | Structure::ColumnStochastic => {
                y.chunks_exact_mut(rows).for_each(|column| self.unit_sum(column, 0..rows));
            }
            Structure::RowStochastic => (0..rows).for_each(|i| self.unit_sum(y, row(i))),
            Structure::UnitVector => self.unit_length(y, 0..size),
            Structure::SumToZero => self.zero_sum(y),
            Structure::CholeskyFactorCorr => (0..rows).for_each(|i| {
                let diagonal = &mut y[i + i * rows];
                if self.off_edges && (0.0..LEAST_DIAGONAL).contains(diagonal) {
                    *diagonal = LEAST_DIAGONAL;
                }
                self.unit_length(y, row(i));
            }),
            Structure::CorrMatrix | Structure::CovMatrix => self.definite(y, rows),
            Structure::CholeskyFactorCov => {}
        }
    }
}

/// A few units in the last place of `x`, which survive a trip to the unconstrained scale and back.
fn least_step(x: f64) -> f64 {
    (8.0 * f64::EPSILON * x.abs()).max(1e-300)
}

impl Constraint {
    /// `value`, which is known and has this variable's sizes, with its rounding undone.
    pub fn mended(&self, value: &Value, rounding: Rounding) -> Value {
        let mut numbers: Vec<Real> = value.reals().to_vec();
        let y: &mut [f64] = bytemuck::cast_slice_mut(&mut numbers);
        match &self.kind {
            _ if y.is_empty() => {}
            Kind::None | Kind::Affine { .. } => {}
            Kind::Bounds { lower, upper } => {
                for (bound, inward) in [(lower, 1.0), (upper, -1.0)] {
                    let bounds = bound.as_ref().and_then(|bound| Real::all_known(bound.reals()));
                    let each = y.iter_mut().zip(bounds.unwrap_or_default().iter().cycle());
                    each.for_each(|(y, &bound)| rounding.within(y, bound, inward));
                }
            }
            &Kind::Structured(structure) => {
                let (rows, columns) = value.shape();
                let cells = y.chunks_exact_mut(rows * columns);
                cells.for_each(|cell| rounding.structure(structure, cell, rows));
            }
        }
        value.with_numbers(self.scalar, numbers)
    }
}
