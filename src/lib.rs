//! A compiler and runtime for the Stan language.
//!
//! Each module imports only from those listed before it; `docs/architecture.md` has the map.

pub mod memory;

pub mod math;

pub mod ops;

pub mod tape;

pub mod graph;

pub mod plan;

pub mod value;

pub mod library;

pub mod syntax;

pub mod ir;

pub mod check;

pub mod eval;

pub mod infer;

pub mod model;

pub mod analysis;

pub mod io;

pub mod cli;
