//! The table of Stan's functions, distributions and constraint transforms.

pub mod signature;

/// A function's name and signatures.
pub struct Row {
    pub name: &'static str,
    /// In the language of [`signature`].
    pub rules: &'static str,
}

/// Every row of the table.
pub fn rows() -> impl Iterator<Item = &'static Row> {
    [].iter()
}

/// The rows with this name.
pub fn find(name: &str) -> impl Iterator<Item = &'static Row> {
    rows().filter(move |row| row.name == name)
}
