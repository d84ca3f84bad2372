//! The native half of the Python package.

#[pyo3::pymodule]
mod _stannic {}
