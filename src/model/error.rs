//! A fault, worded for the user with its place in the program.

use std::fmt;

use crate::graph::{Fault, FaultKind};
use crate::infer::Fatal;
use crate::ir::Program;
use crate::syntax::{Diagnostic, Span};

/// Displays as the message, then the file, the line and its text.
#[derive(Clone, Debug)]
pub struct Error {
    text: String,
    fatal: bool,
    about_input: bool,
}

impl Error {
    pub(super) fn new(program: &Program, fault: &Fault) -> Error {
        let span = |(start, end)| Span { start, end };
        let text = match fault.place().map(span) {
            None => format!("error: {fault}"),
            Some(place) => {
                let mut diagnostic = Diagnostic::error(place, fault.message());
                if let Some(caller) = fault.caller().map(span).filter(|&caller| caller != place) {
                    diagnostic = diagnostic.label(caller, "in this call");
                }
                program.sources.render(&diagnostic)
            }
        };
        Error { text, fatal: fault.kind() != FaultKind::Reject, about_input: false }
    }

    /// An error that ends the run, and has no place in the program.
    pub(super) fn plain(message: &str) -> Error {
        let message = message.strip_prefix("error: ").unwrap_or(message);
        Error { text: format!("error: {message}"), fatal: true, about_input: false }
    }

    /// Whether the run must end. Otherwise it concerns one point only.
    pub fn is_fatal(&self) -> bool {
        self.fatal
    }

    /// Whether the fault lies in the data or initial values, so that their file should be named.
    pub fn is_about_input(&self) -> bool {
        self.about_input
    }

    /// The first line, without the place.
    pub fn message(&self) -> &str {
        self.unlabelled().lines().next().unwrap_or_default()
    }

    /// The whole text, without its leading `error: `.
    pub fn unlabelled(&self) -> &str {
        self.text.strip_prefix("error: ").unwrap_or(&self.text)
    }

    pub(super) fn fatal(self) -> Error {
        Error { fatal: true, ..self }
    }

    pub(super) fn about_input(self) -> Error {
        Error { about_input: true, ..self }
    }

    /// Puts `context: ` before the message.
    pub(super) fn within(self, context: &str) -> Error {
        Error { text: format!("error: {context}: {}", self.unlabelled()), ..self }
    }

    /// Adds a line at the end.
    pub(super) fn note(self, note: &str) -> Error {
        Error { text: format!("{}\n{note}", self.text), ..self }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

impl From<Fatal> for Error {
    fn from(fatal: Fatal) -> Error {
        Error::plain(&fatal.0)
    }
}

impl From<Error> for String {
    fn from(error: Error) -> String {
        error.text
    }
}

impl std::error::Error for Error {}
