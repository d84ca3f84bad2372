//! The constrained types.

pub(super) const FAMILY: super::Family = &[];
