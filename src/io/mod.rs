//! File formats: Stan's JSON dialect in, Stan CSV out. `docs/formats.md` describes both.

pub mod json;
mod number;
mod output;
pub mod profile;
mod stan_csv;

pub use number::{Precision, format_real};
pub use output::{OutputFile, Outputs, same_file};
pub use stan_csv::CsvWriter;

/// The system's account of an error, without the number that `Display` appends.
pub fn reason(error: &std::io::Error) -> String {
    let text = error.to_string();
    text.split(" (os error").next().unwrap_or_default().to_lowercase()
}
