//! Distributions of vectors and matrices.

pub(in crate::library) const FAMILY: crate::library::Family = &[];
