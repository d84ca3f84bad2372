//! The file of a report, which replaces an earlier report and nothing else.

use std::fs::OpenOptions;
use std::io::Write;
use std::path::Path;

use super::{OutputFile, replace_file, write_failure};
use crate::analysis::report::REPORT_OPENING;

/// Its name in a fit's folder.
pub const NAME: &str = "report.html";

/// Whether stannic wrote the file as a report.
pub fn is_report(path: &Path) -> bool {
    super::starts_with(path, REPORT_OPENING)
}

/// Checks that a report can be written at `path`, and that nothing else would be lost.
pub fn check(path: &Path) -> Result<(), String> {
    match path.metadata() {
        Ok(found) if found.is_file() && found.len() > 0 && !is_report(path) => Err(format!(
            "{} exists, and is not a report by stannic: move it, or write the report elsewhere",
            path.display()
        )),
        // To open a pipe and close it again would end it.
        Ok(found) if !found.is_file() && !found.is_dir() => Ok(()),
        _ => OutputFile::reserve(path).map(drop),
    }
}

/// A plain file is replaced whole or not at all.
pub fn write(path: &Path, page: &str) -> Result<(), String> {
    check(path)?;
    if path.symlink_metadata().is_ok_and(|found| !found.is_file()) {
        return OutputFile::reserve(path)?.write(page.as_bytes());
    }
    replace_file(path, &mut OpenOptions::new(), |file| file.write_all(page.as_bytes()))
        .map_err(|error| write_failure(path, &error))
}
