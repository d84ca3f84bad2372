//! Stand-ins for CmdStan's `bin/stansummary` and `bin/diagnose`, with their flags and layout.

mod diagnose;
mod layout;
mod stansummary;

use std::path::PathBuf;

pub use diagnose::Diagnose;
pub use stansummary::Stansummary;

use super::{Result, console};
use crate::io::draws::Fit;

/// CmdStan's tools take files whose settings differ, so that is only a warning here.
fn open(paths: &[PathBuf]) -> Result<Fit> {
    let fit = Fit::open(paths)?;
    fit.check_settings().unwrap_or_else(|fault| console::warning(&fault));
    Ok(fit)
}
