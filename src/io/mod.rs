//! File formats: data and draws in; draws, metrics and checkpoints out.
//!
//! `docs/data.md` and `docs/formats.md` describe them.

mod binary;
pub mod checkpoint;
mod claim;
pub mod data;
pub mod draws;
mod earlier;
mod folder;
pub mod interrupt;
pub mod json;
mod mark;
pub mod metric;
mod number;
mod output;
pub mod profile;
pub mod r_dump;
mod replace;
pub mod report;
mod scanner;
mod stan_csv;
mod table;

pub use claim::Claim;
pub use earlier::Earlier;
pub use folder::Folder;
pub use mark::Mark;
pub use number::{Precision, format_real};
pub use output::{OutputFile, Outputs, remove, same_file, write_failure};
pub use replace::{replace_file, rewrite_file};
pub use stan_csv::{CsvWriter, STAN_VERSION, compiler_version, version_lines};

/// The system's account of an error, without the number that `Display` appends.
pub fn reason(error: &std::io::Error) -> String {
    let text = error.to_string();
    text.split(" (os error").next().unwrap_or_default().to_lowercase()
}

/// Opens a file to read. An error names it.
fn open(path: &std::path::Path) -> Result<std::fs::File, String> {
    let failure = |reason: &str| format!("cannot read {}: {reason}", path.display());
    if path.is_dir() {
        return Err(failure("it is a folder"));
    }
    std::fs::File::open(path).map_err(|error| failure(&reason(&error)))
}

/// Whether `path` is a plain file whose first bytes are `opening`.
fn starts_with(path: &std::path::Path, opening: &str) -> bool {
    let mut start = vec![0; opening.len()];
    let read = |mut file| std::io::Read::read_exact(&mut file, &mut start).is_ok();
    path.is_file() && open(path).is_ok_and(read) && start == opening.as_bytes()
}

/// Text from a file, made fit for a one-line message.
fn excerpt(text: &str) -> String {
    let shown: String = text.chars().take(60).flat_map(char::escape_debug).collect();
    if text.chars().nth(60).is_some() { shown + "..." } else { shown }
}
