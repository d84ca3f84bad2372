//! Tests of the library that recordings of CmdStan cannot make.

mod algebra;
mod constraints;
mod multivariate;
mod higher_order;
mod signatures;
#[path = "../support/mod.rs"]
mod support;
mod tails;
mod univariate;
