//! Work for the library in; its result, or a Python exception, out.
//!
//! Slow work has a thread of its own. The caller's waits without the GIL, and wakes now and then to
//! see to signals, progress and what the program printed. No other thread ever calls Python.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Mutex, PoisonError};
use std::thread;
use std::time::Duration;

use pyo3::exceptions::{PyFileExistsError, PyRuntimeError, PyValueError};
use pyo3::prelude::*;
use stannic::{Cancel, ErrorKind};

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
    watch(py, &Cancel::default(), || Ok(()), work)
}

/// Does work that heeds `cancel`, which is used if a signal's handler or `tick` raises.
pub fn watch<T: Send + 'static>(
    py: Python,
    cancel: &Cancel,
    tick: impl Fn() -> PyResult<()>,
    work: impl FnOnce() -> stannic::Result<T> + Send + 'static,
) -> PyResult<T> {
    let (sender, mut receiver) = mpsc::channel();
    thread::Builder::new().spawn(move || drop(sender.send(work())))?;
    let mut receive = |time| {
        let receiver = &mut receiver;
        py.detach(move || receiver.recv_timeout(time))
    };
    loop {
        match receive(TICK) {
            Ok(result) => return finish(py, result),
            Err(RecvTimeoutError::Disconnected) => {
                let message =
                    "stannic met a fault of its own, and wrote its place to standard error";
                return Err(PyRuntimeError::new_err(message));
            }
            Err(RecvTimeoutError::Timeout) => {}
        }
        if let Err(raised) = py.check_signals().and_then(|()| show_lines(py)).and_then(|()| tick())
        {
            cancel.cancel();
            let _ = receive(GRACE);
            let _ = show_lines(py);
            return Err(raised);
        }
    }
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
    let raised = py.import("stannic._errors")?.getattr(class)?.call1((message,))?;
    if let Some(fit) = error.into_fit() {
        raised
            .setattr("fit", py.import("stannic._fit")?.call_method1("wrap", (Fit::from(fit),))?)?;
    }
    Ok(PyErr::from_value(raised))
}
