//! Linear algebra.

pub(super) const FAMILY: super::Family = &[];
