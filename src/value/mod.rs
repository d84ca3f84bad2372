//! Stan's values: reals, integers and containers, known or traced.

mod bindings;
mod types;

pub use bindings::{Bindings, Datum};
pub use types::{Form, Scalar, Type};
