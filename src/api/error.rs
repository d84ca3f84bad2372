//! The one error of the library.

use std::fmt;

use super::Fit;
use crate::infer::Fatal;
use crate::model;

/// What the library's fallible functions return.
pub type Result<T> = std::result::Result<T, Error>;

/// Where the fault lies.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The program is not valid Stan.
    Program,
    /// The data or the initial values do not suit the program.
    Data,
    /// An option is out of range, or names something that does not exist.
    Argument,
    /// The program or the method failed while running.
    Run,
    /// A file or stored bytes cannot be read or written.
    File,
    /// Saving would replace an earlier fit.
    Exists,
    /// The run's [`Cancel`](super::Cancel) was used.
    Cancelled,
}

/// A fault, in the words that the command line has for it.
#[derive(Debug)]
pub struct Error {
    kind: ErrorKind,
    message: String,
    fit: Option<Box<Fit>>,
}

impl Error {
    pub(super) fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        let message: String = message.into();
        let message = message.strip_prefix("error: ").unwrap_or(&message).trim_end().into();
        Self { kind, message, fit: None }
    }

    pub(super) fn with_fit(self, fit: Fit) -> Self {
        Self { fit: Some(Box::new(fit)), ..self }
    }

    /// Where the fault lies.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// What a run drew that ended in this fault: the chains on an improper posterior, say, or the
    /// last point of an optimiser, which show what went wrong and are no estimate; or the draws of
    /// cancelled chains.
    pub fn into_fit(self) -> Option<Fit> {
        self.fit.map(|fit| *fit)
    }
}

impl ErrorKind {
    /// For `map_err`.
    pub(super) fn of(self) -> impl Fn(String) -> Error {
        move |message| Error::new(self, message)
    }
}

/// An error about an argument, unless it is `valid`.
pub(super) fn require(valid: bool, message: &str) -> Result<()> {
    if valid { Ok(()) } else { Err(Error::new(ErrorKind::Argument, message)) }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Error {}

#[doc(hidden)]
impl From<model::Error> for Error {
    fn from(error: model::Error) -> Self {
        Self::new(if error.is_about_input() { ErrorKind::Data } else { ErrorKind::Run }, error)
    }
}

#[doc(hidden)]
impl From<Fatal> for Error {
    fn from(fatal: Fatal) -> Self {
        Self::new(ErrorKind::Run, fatal.0)
    }
}
