//! Distributions of one number.

pub(in crate::library) const FAMILY: crate::library::Family = &[];
