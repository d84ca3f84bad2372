//! Decompositions by reflections and rotations: QR, eigenvalues, singular values and Schur forms.
//!
//! These leave signs, phases and orders open, and a Stan program can see the choice. So each takes
//! the textbook algorithm with the conventions that Stan's results have. Each is written once over
//! [`Number`]: on `f64` for speed, and on [`Noted`] numbers, real or complex, for derivatives that
//! follow the same choices. All expect finite input, and give up after a bounded number of steps.

mod grid;
mod hermitian;
mod noted;
mod number;
mod qr;
mod schur;
mod singular;
mod transforms;

pub use grid::Grid;
pub use hermitian::hermitian_eigen;
pub use noted::{Noted, add_pullback};
pub use number::{Complex, Number, RealNumber};
pub use qr::{pseudo_inverse, qr};
pub use schur::{complex_eigen, complex_schur, real_eigen};
pub use singular::svd;
