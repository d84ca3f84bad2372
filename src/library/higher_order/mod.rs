//! Functions that take a user's function.

pub(super) const FAMILY: super::Family = &[];
