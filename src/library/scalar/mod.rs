//! Functions of real and complex numbers.

pub(super) const FAMILY: super::Family = &[];
