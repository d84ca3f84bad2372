//! Numerical routines on plain numbers: special functions, dense algebra and solvers.
