//! Text in, standard output or standard error out. Nothing here panics on a closed pipe.
//!
//! Control characters are spelt out, since text from a file could otherwise drive the terminal.

use std::io::{self, IsTerminal, Write, stderr, stdout};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, PoisonError};

use anstream::stream::{AsLockedWrite, RawStream};
use anstream::{AutoStream, ColorChoice};

use super::colour;
use crate::syntax::printable;

static WARNINGS: Mutex<Vec<String>> = Mutex::new(Vec::new());

static FOR_CLIENTS: AtomicBool = AtomicBool::new(false);

/// From now on labels every line of a fault as CmdStan would, since cmdstanpy passes on only the
/// lines that start with `Error` or `Exception`.
pub fn label_for_clients() {
    FOR_CLIENTS.store(true, Ordering::Relaxed);
}

/// Whether this is a terminal that takes colour, and `NO_COLOR` is not set.
pub fn has_colour(stream: &impl RawStream) -> bool {
    stream.is_terminal()
        && !FOR_CLIENTS.load(Ordering::Relaxed)
        && AutoStream::choice(stream) != ColorChoice::Never
}

/// Writes the plain text, or where there is colour, what `paint` makes of it.
fn write(
    mut stream: impl RawStream + AsLockedWrite,
    text: &str,
    paint: impl FnOnce(&str) -> String,
) -> io::Result<()> {
    let text = printable(text);
    if has_colour(&stream) {
        let mut stream = AutoStream::always(stream);
        return stream.write_all(paint(&text).as_bytes()).and_then(|()| stream.flush());
    }
    stream.write_all(text.as_bytes()).and_then(|()| stream.flush())
}

fn lost(error: io::Error) -> String {
    format!("cannot write to standard output: {}", crate::io::reason(&error))
}

/// Prints what a command was asked for. Losing it is an error.
pub fn result(text: &str) -> super::Result {
    write(stdout(), text, colour::tables).map_err(lost)
}

/// Prints a result and then its warnings, which are given even if the result is lost.
pub fn conclude(text: &str, warnings: &[String]) -> super::Result {
    let shown = result(text);
    warnings.iter().for_each(|text| warning(text));
    shown
}

/// A result that is a file's text, which a pipe or another file gets exactly.
pub fn verbatim(text: &str) -> super::Result {
    let mut output = stdout().lock();
    let text = if output.is_terminal() { printable(text) } else { text.into() };
    output.write_all(text.as_bytes()).and_then(|()| output.flush()).map_err(lost)
}

/// Prints help, or a complaint about the arguments.
pub fn usage(message: &clap::Error) -> io::Result<()> {
    let text = message.render();
    let is_tame = |word: std::ffi::OsString| !word.to_string_lossy().contains(char::is_control);
    // The styled text repeats the arguments, which may be the names of files.
    let paint = |plain: &str| match std::env::args_os().all(is_tame) {
        true => text.ansi().to_string(),
        false => plain.into(),
    };
    let plain = text.to_string();
    if message.use_stderr() {
        write(stderr(), &plain, paint)
    } else {
        write(stdout(), &plain, paint)
    }
}

/// Prints a line about a run whose results go to files. The run goes on if nobody is reading.
pub fn status(text: &str) {
    let _ = writeln!(stdout().lock(), "{}", printable(text));
}

/// Prints a message that already carries its label.
pub fn note(text: &str) {
    let _ = write(stderr(), &format!("{}\n", text.trim_end()), colour::messages);
}

/// The warnings that have been given, for `--json`.
pub fn warnings() -> Vec<String> {
    WARNINGS.lock().unwrap_or_else(PoisonError::into_inner).clone()
}

fn remember(warning: &str) {
    WARNINGS.lock().unwrap_or_else(PoisonError::into_inner).push(warning.trim_end().into());
}

pub fn warning(text: &str) {
    remember(text);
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
    remember(text);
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
