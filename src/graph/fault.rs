//! Why an evaluation stops.

use std::fmt;

pub type Result<T> = std::result::Result<T, Fault>;

/// An error raised while a program runs. It is one pointer wide, to keep results cheap.
#[derive(Clone, Debug)]
pub struct Fault(Box<Details>);

#[derive(Clone, Debug)]
struct Details {
    kind: FaultKind,
    message: String,
    place: Option<Place>,
    caller: Option<Place>,
}

/// The first byte of a piece of the program, and the one after its last.
pub type Place = (u32, u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FaultKind {
    /// A value outside its domain, or `reject`: the sampler moves on to another point.
    Reject,
    /// A bad index or size, or `fatal_error`: the run ends.
    Fatal,
    /// A value is needed inside a branch that is traced both ways. It must pass up to
    /// [`record`](super::record), which starts again and traces only the branches taken.
    Restart,
    /// The trace has grown too large: the run ends. The same code might never end on known values,
    /// so it must not be run again for a message.
    Limit,
}

impl Fault {
    #[cold]
    pub fn new(kind: FaultKind, message: impl Into<String>) -> Fault {
        Fault(Box::new(Details { kind, message: message.into(), place: None, caller: None }))
    }

    pub fn reject(message: impl Into<String>) -> Fault {
        Fault::new(FaultKind::Reject, message)
    }

    pub fn fatal(message: impl Into<String>) -> Fault {
        Fault::new(FaultKind::Fatal, message)
    }

    pub fn kind(&self) -> FaultKind {
        self.0.kind
    }

    /// Whether it is about the trace itself, and so cannot become a check in the graph.
    pub fn ends_trace(&self) -> bool {
        matches!(self.kind(), FaultKind::Restart | FaultKind::Limit)
    }

    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// The innermost statement or expression that failed.
    pub fn place(&self) -> Option<Place> {
        self.0.place
    }

    /// The outermost call of a user's function that led to the [`place`](Fault::place).
    pub fn caller(&self) -> Option<Place> {
        self.0.caller
    }

    /// Gives the fault its place, unless it has one.
    #[cold]
    pub fn at(mut self, place: impl Into<Place>) -> Fault {
        self.0.place.get_or_insert(place.into());
        self
    }

    #[cold]
    pub fn called_from(mut self, caller: impl Into<Place>) -> Fault {
        self.0.caller = Some(caller.into());
        self
    }

    /// The same fault with `context: ` before its message.
    pub fn within(mut self, context: &str) -> Fault {
        self.0.message = format!("{context}: {}", self.0.message);
        self
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.message())
    }
}
