//! A look at the inputs before the load, as inference needs.

use std::io::{self, Read};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use xsdgen_storage::Inputs;

use crate::error::Error;
use crate::input::Input;
use crate::reader::{Deadline, Reader};
use crate::settings::Settings;
use crate::watch::Watch;

/// The inputs of a load, as they are now. No lock is held.
pub struct FirstPass {
    inputs: Vec<Input>,
    storage: Arc<dyn Inputs>,
    watch: Watch,
    timeout: Option<f64>,
}

impl FirstPass {
    /// Finds the inputs of every shard. With `--after-load` and a dataset that exists, there may be none.
    pub fn new(settings: &Settings, cancelled: Arc<AtomicBool>) -> Result<Self, Error> {
        let places = settings.places();
        let (inputs, watch) = (settings.find(&places)?.inputs, Watch { cancelled, ..Watch::default() });
        Ok(Self { inputs, storage: places.inputs, watch, timeout: settings.timeout })
    }

    /// The files, in path order.
    pub fn inputs(&self) -> &[Input] {
        &self.inputs
    }

    /// The bytes of `input` as stored. Reading fails once `--timeout` has passed from now, or the run is cancelled.
    pub fn open(&self, input: &Input) -> io::Result<impl Read + Send + use<'_>> {
        Reader::open(self.storage.clone(), input, Deadline::new(&self.watch, self.timeout))
    }

    /// Fails once the run is cancelled.
    pub fn check(&self) -> Result<(), Error> {
        self.watch.check()
    }
}
