//! Tests of the library that recordings of CmdStan cannot make.

mod algebra;
mod constraints;
mod containers;
mod higher_order;
mod multivariate;
mod scalar;
mod signatures;
#[path = "../support/mod.rs"]
mod support;
mod tails;
mod univariate;
