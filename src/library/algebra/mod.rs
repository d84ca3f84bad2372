//! Linear algebra: the [`Matrix`] that other families build on, and Stan's matrix functions.
//!
//! Behind each function lie three regimes. Known operands are computed on as plain numbers. Small
//! traced ones become scalar formulas, which the planner can merge and simplify. Large traced ones
//! become one block of [`ops::dense`](crate::ops::dense).

mod calls;
mod checks;
mod cholesky;
mod complex;
mod covariance;
mod decompositions;
mod matrix;
mod product;
mod product_rows;
mod solve;
mod solve_rows;
mod sparse;

pub(super) use checks::check_square;
pub use matrix::Matrix;
pub use product::dot_product;

use crate::graph::is_differentiable;

pub(super) const FAMILY: super::Family = &[
    product_rows::ROWS,
    solve_rows::ROWS,
    decompositions::ROWS,
    covariance::ROWS,
    sparse::ROWS,
    complex::ROWS,
];

/// Whether work of about this many multiplications is better as scalar formulas than as a block.
fn expands(multiplications: usize) -> bool {
    multiplications <= 512 || is_differentiable()
}
