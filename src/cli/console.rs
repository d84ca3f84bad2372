//! Text in, standard output or standard error out. Nothing here panics on a closed pipe.

use std::io::{IsTerminal, Write, stderr, stdout};
use std::sync::atomic::{AtomicBool, Ordering};

static FOR_CLIENTS: AtomicBool = AtomicBool::new(false);

/// From now on labels every line of a fault as CmdStan would, since cmdstanpy passes on only the
/// lines that start with `Error` or `Exception`.
pub fn label_for_clients() {
    FOR_CLIENTS.store(true, Ordering::Relaxed);
}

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
    let text = unlabelled(text);
    // brms hides standard error by default.
    if FOR_CLIENTS.load(Ordering::Relaxed) && !stdout().is_terminal() {
        status(&format!("Stopped: {}", text.lines().next().unwrap_or_default()));
    }
    fault("error", "Error", text);
}

/// Warns of an error in the program that the run went on from.
pub fn exception(text: &str) {
    fault("warning", "Exception", text);
}

fn fault(label: &str, label_for_clients: &str, text: &str) {
    if FOR_CLIENTS.load(Ordering::Relaxed) {
        let lines = text.lines().map(|line| format!("{label_for_clients}: {line}\n"));
        note(&lines.collect::<String>());
    } else {
        note(&format!("{label}: {text}"));
    }
}

/// A rendered diagnostic without its leading `error: `, so that it can be given a context.
pub fn unlabelled(text: &str) -> &str {
    text.strip_prefix("error: ").unwrap_or(text)
}
