//! File objects and remote file systems, as the engine reads them.

use std::io::{self, Cursor, Read};
use std::sync::Arc;

use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use xsdgen_runtime::internal::storage::{Location, Opened, Source};

use crate::worker::Caller;

/// On an object store each read is a request.
const BLOCK_BYTES: usize = 8 << 20;

/// A Python object whose methods run on the caller's thread.
pub struct Object<T> {
    object: Arc<Py<PyAny>>,
    caller: Arc<Caller<T>>,
}

impl<T> Object<T> {
    pub fn new(object: Py<PyAny>, caller: &Arc<Caller<T>>) -> Self {
        Self { object: Arc::new(object), caller: caller.clone() }
    }

    fn ask<A: Send + 'static>(
        &self,
        call: impl FnOnce(&Bound<'_, PyAny>) -> PyResult<A> + Send + 'static,
    ) -> io::Result<A> {
        let object = self.object.clone();
        // No one sees this error: the caller has its exception, or has gone.
        self.caller.ask(move |py| call(object.bind(py))).ok_or_else(|| io::ErrorKind::BrokenPipe.into())
    }
}

impl<T: Send + 'static> Source for Object<T> {
    fn has(&self, path: &Location) -> io::Result<bool> {
        let path = path.as_os_str().to_owned();
        self.ask(move |storage| storage.call_method1("has", (path,))?.extract())
    }

    fn open(&self, path: &Location) -> io::Result<Opened> {
        let path = path.as_os_str().to_owned();
        let file = self.ask(move |storage| Ok(storage.call_method1("open", (path,))?.unbind()))?;
        Ok(Opened::Stream(Box::new(FileObject { file: Self::new(file, &self.caller), block: Cursor::default() })))
    }
}

struct FileObject<T> {
    file: Object<T>,
    block: Cursor<Vec<u8>>,
}

impl<T> Read for FileObject<T> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.block.position() == self.block.get_ref().len() as u64 {
            let block = self
                .file
                .ask(|file| Ok(file.call_method1("read", (BLOCK_BYTES,))?.extract::<PyBackedBytes>()?.to_vec()))?;
            self.block = Cursor::new(block);
        }
        self.block.read(buffer)
    }
}
