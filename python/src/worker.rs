//! Work for the library in; its result, or a Python exception, out.
//!
//! Slow work has a thread of its own. The caller's waits without the GIL, and wakes now and then to
//! see to signals, progress and what the program printed. No other thread ever calls Python.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::sync::{Mutex, PoisonError};
use std::thread;
use std::time::Duration;

use pyo3::exceptions::{PyFileExistsError, PyRuntimeError, PyValueError};
use pyo3::prelude::*;
use stannic::ErrorKind;

use crate::fit::Fit;

const TICK: Duration = Duration::from_millis(50);
/// How long cancelled work has to end. After that it is left to end by itself.
const GRACE: Duration = Duration::from_millis(500);

static PRINTED: Mutex<String> = Mutex::new(String::new());
static HAS_PRINTED: AtomicBool = AtomicBool::new(false);

/// Keeps a line of Stan's `print` for [`show_lines`].
pub fn hold_line(line: &str) {
    PRINTED.lock().unwrap_or_else(PoisonError::into_inner).extend([line, "\n"]);
    HAS_PRINTED.store(true, Ordering::Release);
}

/// Writes those lines to `sys.stdout`, which is what a notebook shows.
#[inline]
pub fn show_lines(py: Python) -> PyResult<()> {
    if !HAS_PRINTED.load(Ordering::Acquire) {
        return Ok(());
    }
    HAS_PRINTED.store(false, Ordering::Relaxed);
    let text = std::mem::take(&mut *PRINTED.lock().unwrap_or_else(PoisonError::into_inner));
    let output = py.import("sys")?.getattr("stdout")?;
    if !output.is_none() {
        output.call_method1("write", (text,))?;
        output.call_method0("flush")?;
    }
    Ok(())
}

/// The result of quick work that the calling thread did.
#[inline]
pub fn finish<T>(py: Python, result: stannic::Result<T>) -> PyResult<T> {
    show_lines(py)?;
    result.map_err(|error| exception(py, error).unwrap_or_else(|failure| failure))
}

/// Does work that cannot be cancelled, though waiting for it can be.
pub fn wait<T: Send + 'static>(
    py: Python,
    work: impl FnOnce() -> stannic::Result<T> + Send + 'static,
) -> PyResult<T> {
    finish(py, Worker::start(work)?.watch(py, || Ok(()))?)
}

/// Work under way. If this is dropped, the work is left to end by itself.
pub struct Worker<T>(Receiver<stannic::Result<T>>);

impl<T: Send + 'static> Worker<T> {
    pub fn start(work: impl FnOnce() -> stannic::Result<T> + Send + 'static) -> PyResult<Self> {
        let (sender, receiver) = mpsc::channel();
        thread::Builder::new().spawn(move || drop(sender.send(work())))?;
        Ok(Self(receiver))
    }

    /// Waits for the result, unless a signal's handler or `tick` raises first.
    pub fn watch(
        &mut self,
        py: Python,
        tick: impl Fn() -> PyResult<()>,
    ) -> PyResult<stannic::Result<T>> {
        loop {
            match self.receive(py, TICK) {
                Ok(result) => return Ok(result),
                Err(RecvTimeoutError::Disconnected) => {
                    let message =
                        "stannic met a fault of its own, and wrote its place to standard error";
                    return Err(PyRuntimeError::new_err(message));
                }
                Err(RecvTimeoutError::Timeout) => {}
            }
            py.check_signals().and_then(|()| show_lines(py)).and_then(|()| tick())?;
        }
    }

    /// Gives cancelled work a moment to end.
    pub fn dismiss(mut self, py: Python) {
        let _ = self.receive(py, GRACE);
        let _ = show_lines(py);
    }

    fn receive(
        &mut self,
        py: Python,
        time: Duration,
    ) -> Result<stannic::Result<T>, RecvTimeoutError> {
        let receiver = &mut self.0;
        py.detach(move || receiver.recv_timeout(time))
    }
}

/// What Ctrl-C raises if there are draws to keep.
pub fn interrupted(py: Python, fit: stannic::Fit) -> PyResult<PyErr> {
    let message = "The draws so far are in this exception's `fit` (at a prompt, \
                   `sys.last_value.fit`).";
    own_exception(py, "Interrupted", message, Some(fit))
}

#[cold]
fn exception(py: Python, error: stannic::Error) -> PyResult<PyErr> {
    let message = error.to_string();
    let class = match error.kind() {
        ErrorKind::Argument => return Ok(PyValueError::new_err(message)),
        ErrorKind::Exists => return Ok(PyFileExistsError::new_err(message)),
        ErrorKind::Program => "CompileError",
        ErrorKind::Data => "DataError",
        ErrorKind::File => "FileError",
        _ => "FitError",
    };
    own_exception(py, class, &message, error.into_fit())
}

fn own_exception(
    py: Python,
    class: &str,
    message: &str,
    fit: Option<stannic::Fit>,
) -> PyResult<PyErr> {
    let raised = py.import("stannic._errors")?.getattr(class)?.call1((message,))?;
    if let Some(fit) = fit {
        raised
            .setattr("fit", py.import("stannic._fit")?.call_method1("wrap", (Fit::from(fit),))?)?;
    }
    Ok(PyErr::from_value(raised))
}
