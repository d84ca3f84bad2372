//! Densities, cdfs and generators.

mod draws;
pub(super) mod multivariate;
mod terms;
pub(super) mod univariate;
