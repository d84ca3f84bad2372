//! The table of Stan's functions, distributions and constraint transforms.

pub mod signature;
