//! Dense linear algebra on slices that run down the columns.
//!
//! Products, triangular solves and the Cholesky and LU factorisations all rest on one register
//! tile, and allocate nothing. They do a fixed amount of work whatever the numbers, NaN included.

/// Runs `$body` with `$lanes` as a token for the widest vector of this processor.
macro_rules! with_lanes {
    ($lanes:ident => $body:expr) => {
        fearless_simd::dispatch!(fearless_simd::Level::new(), simd => {
            let $lanes = crate::math::Wide::new(simd, 0.0);
            $body
        })
    };
}

mod cholesky;
pub mod decompose;
mod exponential;
mod lu;
mod product;
mod triangular;
mod vector;
mod view;

pub use cholesky::Cholesky;
pub use exponential::Exponential;
pub use lu::Lu;
pub use product::{add_lower_product, add_product};
pub use triangular::{
    Lower, add_packed, divide_right, packed_columns, packed_len, packed_start, unpack,
};
pub use vector::{add_scaled, dot, symmetric_times};
pub use view::{Shape, View};
