//! Numerical routines on plain numbers: special functions, dense algebra and solvers.

mod elementary;
mod lanes;
mod wide;

pub use elementary::*;
pub use lanes::Lanes;
pub use wide::Wide;
