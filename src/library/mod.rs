//! The table of Stan's functions, distributions and constraint transforms.
//!
//! A [`Row`] holds a name, its signatures and its meaning. The meaning is written once, over
//! [`Real`](crate::value::Real), and so both computes on data and traces on parameters. It uses
//! `select` where it would branch on a real.

pub mod algebra;
mod call;
pub mod constraints;
mod containers;
mod distributions;
pub mod domain;
mod elementwise;
mod higher_order;
mod operators;
mod scalar;
pub mod signature;

use std::sync::LazyLock;

pub use call::{Call, Meaning, Rng};
pub use operators::Operator;

/// A function's name, signatures and meaning. Several rows may share a name.
pub struct Row {
    pub name: &'static str,
    /// Its signatures, in the language of [`signature`].
    pub rules: &'static str,
    pub meaning: Meaning,
    /// The same meaning on integers and reals, which the evaluator applies without a [`Call`].
    pub operator: Option<Operator>,
}

const fn row(name: &'static str, rules: &'static str, meaning: Meaning) -> Row {
    Row { name, rules, meaning, operator: None }
}

/// The rows of a family of functions, one list for each file.
type Family = &'static [&'static [Row]];

static FAMILIES: [Family; 8] = [
    operators::FAMILY,
    scalar::FAMILY,
    containers::FAMILY,
    algebra::FAMILY,
    constraints::FAMILY,
    distributions::univariate::FAMILY,
    distributions::multivariate::FAMILY,
    higher_order::FAMILY,
];

static BY_NAME: LazyLock<Vec<&Row>> = LazyLock::new(|| {
    let mut rows: Vec<&Row> = FAMILIES.iter().copied().flatten().copied().flatten().collect();
    rows.sort_by_key(|row| row.name);
    rows
});

/// Every row of the table.
pub fn rows() -> impl Iterator<Item = &'static Row> {
    BY_NAME.iter().copied()
}

/// The rows with this name.
pub fn find(name: &str) -> impl Iterator<Item = &'static Row> {
    let first = BY_NAME.partition_point(|row| row.name < name);
    BY_NAME[first..].iter().copied().take_while(move |row| row.name == name)
}
