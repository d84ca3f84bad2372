//! Arithmetic and comparison operators.

pub(super) const FAMILY: super::Family = &[];
