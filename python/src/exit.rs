//! Gets other libraries' threads out of the interpreter before it ends.
//!
//! DuckDB and pyarrow read ahead, on threads that they join when the process exits. A thread that
//! asks for the GIL once the interpreter is ending never returns, so the process would hang.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::thread;
use std::time::{Duration, Instant};

use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;

/// A visitor may be blocked in a file object's `read` for good.
const PATIENCE: Duration = Duration::from_secs(5);

static ENDING: AtomicBool = AtomicBool::new(false);
static VISITORS: AtomicUsize = AtomicUsize::new(0);

/// Runs `work` with the GIL, from any thread, unless the interpreter is ending.
pub fn visit<T>(work: impl FnOnce(Python<'_>) -> T) -> Option<T> {
    VISITORS.fetch_add(1, SeqCst);
    let result = (!ENDING.load(SeqCst)).then(|| Python::attach(work));
    VISITORS.fetch_sub(1, SeqCst);
    result
}

/// Fails once the interpreter is ending.
pub fn check() -> PyResult<()> {
    if ENDING.load(SeqCst) { Err(PyRuntimeError::new_err("Python is shutting down")) } else { Ok(()) }
}

/// For `atexit`: turns new visitors away, and waits for the others to leave.
#[pyfunction]
pub fn end_streams(py: Python<'_>) {
    ENDING.store(true, SeqCst);
    let started = Instant::now();
    while VISITORS.load(SeqCst) > 0 && started.elapsed() < PATIENCE {
        py.detach(|| thread::sleep(Duration::from_millis(1)));
    }
}
