//! Where the lines of a program's `print` statements go.

use std::io::Write;
use std::sync::OnceLock;

static PRINTER: OnceLock<fn(&str)> = OnceLock::new();

/// Sends each line that any Stan program prints to `printer`, in place of standard output. It is
/// called on the thread that runs the program. Only the first call of this function counts.
pub fn print_with(printer: fn(&str)) {
    let _ = PRINTER.set(printer);
}

pub(super) fn print(line: &str) {
    match PRINTER.get() {
        Some(printer) => printer(line),
        // A reader that has gone away is no reason to stop the run.
        None => drop(writeln!(std::io::stdout(), "{line}")),
    }
}
