//! Text in, standard output or standard error out. Nothing here panics on a closed pipe.

use std::io::{Write, stderr, stdout};

/// Prints what a command was asked for. Losing it is an error.
pub fn result(text: &str) -> super::Result {
    let mut output = stdout().lock();
    let written = output.write_all(text.as_bytes()).and_then(|()| output.flush());
    written
        .map_err(|error| format!("cannot write to standard output: {}", crate::io::reason(&error)))
}

/// Prints a line about a run whose results go to files. The run goes on if nobody is reading.
pub fn status(text: &str) {
    let _ = writeln!(stdout().lock(), "{text}");
}

/// Prints a message that already carries its label.
pub fn note(text: &str) {
    let _ = writeln!(stderr().lock(), "{}", text.trim_end());
}

pub fn warning(text: &str) {
    note(&format!("warning: {text}"));
}

pub fn error(text: &str) {
    note(&format!("error: {}", unlabelled(text)));
}

/// A rendered diagnostic without its leading `error: `, so that it can be given a context.
pub fn unlabelled(text: &str) -> &str {
    text.strip_prefix("error: ").unwrap_or(text)
}
