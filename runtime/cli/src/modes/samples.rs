//! The input of a load, as a first pass reads it.

use std::cell::RefCell;
use std::io::Read;

use xsdgen_columns::{Held, Memory};
use xsdgen_load::{FirstPass, Input};
use xsdgen_tables::infer;

use crate::{Error, Invocation};

pub(super) struct Samples {
    pass: FirstPass,
    /// For each input that has been opened, the number of documents up to its end.
    ends: RefCell<Vec<usize>>,
}

/// What `learn` makes of the input and of what the dataset holds.
///
/// No lock is held, so another shard may store its schema meanwhile and delete inputs. Then it starts again from that.
///
/// With a `key`, the files that the dataset has learnt from under it are not read again.
pub(super) fn first_pass<T>(
    invocation: &Invocation,
    key: Option<(&str, &infer::Options)>,
    learn: impl Fn(&Samples, Held) -> Result<T, Error>,
    memory: impl Fn(&T) -> Option<&Memory>,
) -> Result<T, Error> {
    let held = || Ok::<_, Error>(invocation.settings().catalog()?.map(|catalog| catalog.held()).unwrap_or_default());
    loop {
        let mut pass = FirstPass::new(invocation.settings(), &invocation.read_options(), invocation.cancelled.clone())?;
        if let Some((records, options)) = key {
            pass.skip_loaded(invocation.settings(), records, &options.read, &options.entities);
        }
        let (samples, before) = (Samples { pass, ends: RefCell::default() }, held()?);
        let learnt = samples.without_damaged_files(|| learn(&samples, before.clone()));
        samples.pass.check()?;
        let (learnt, held) = (learnt?, held()?);
        if memory(&learnt).is_none_or(|memory| memory.follows(held.learnt.get(&memory.records))) {
            return Ok(learnt);
        }
    }
}

impl Samples {
    /// What `learn` gives in a pass in which no file has proved to be damaged only after it was learnt from.
    fn without_damaged_files<T>(&self, learn: impl Fn() -> Result<T, Error>) -> Result<T, Error> {
        loop {
            let (damaged_before, learnt) = (self.pass.damaged_count(), learn());
            let opened = self.ends.take().len();
            if let Some(last) = self.pass.inputs()[..opened].last().filter(|_| learnt.is_err()) {
                self.pass.examine(last);
            }
            if self.pass.damaged_count() == damaged_before {
                return learnt;
            }
        }
    }

    /// The documents of the input, for a pass that the load can do without: none at all if one input is a pipe.
    pub fn files(&self) -> impl Iterator<Item = impl Read> {
        self.documents(!self.pass.inputs().iter().any(Input::is_stream))
    }

    /// The documents of the input. What is read of a pipe is kept for the load.
    pub fn files_and_pipes(&self, invocation: &Invocation) -> Result<impl Iterator<Item = impl Read>, Error> {
        self.pass.copy_streams(invocation.settings())?;
        Ok(self.documents(true))
    }

    /// An archive gives its members.
    fn documents(&self, are_wanted: bool) -> impl Iterator<Item = impl Read> {
        let inputs = self.pass.inputs().iter().take_while(move |_| are_wanted && self.pass.check().is_ok());
        inputs.enumerate().flat_map(move |(place, input)| {
            let before = self.ends.borrow().last().copied().unwrap_or(0);
            self.ends.borrow_mut().push(before);
            self.pass.documents(input).map(move |(_, bytes)| {
                self.ends.borrow_mut()[place] += 1;
                bytes
            })
        })
    }

    /// Names the file that `error` is about.
    pub fn blame(&self, error: infer::Error) -> Error {
        let ends = self.ends.borrow();
        let place = match error {
            infer::Error::Limit { .. } => ends.len().checked_sub(1),
            infer::Error::Unreadable { sample, .. } => Some(ends.partition_point(|&end| end <= sample)),
            _ => None,
        };
        match place.and_then(|place| self.pass.inputs().get(place)) {
            Some(input) => Error::refused(format!("{}: {error}", input.name())),
            None => Error::refused(error),
        }
    }
}
