//! Densities, cdfs and generators.

pub(super) mod multivariate;
mod terms;
pub(super) mod univariate;
