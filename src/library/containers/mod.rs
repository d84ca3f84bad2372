//! Building, reshaping and reducing containers.

pub(super) const FAMILY: super::Family = &[];
