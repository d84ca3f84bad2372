//! Named values from outside a program (data, initial values), before they meet a declaration.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

/// What a data file gives for each name.
pub type Bindings = BTreeMap<String, Datum>;

// Stored data have these variants and fields by name, so every later release must read them.
/// One entry of a data file. It has no Stan type until it is matched with its declaration.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Datum {
    /// A rectangular block, last index fastest. A scalar has no `dims`; `[]` has `dims == [0]`.
    Numbers { dims: Vec<usize>, values: Vec<f64> },
    /// An object with the keys "1", "2", ...
    Tuple(Vec<Datum>),
    /// An array of tuples, or of such arrays.
    List(Vec<Datum>),
    /// Something Stan has no use for, which is a fault only if the program declares the name.
    /// The text completes "`name` ...", as in "has null at [2, 3]".
    Unusable(String),
}
