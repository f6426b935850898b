//! gzip as `gzip` itself reads it: any number of members, and zeros after each. With threads to spare, one member is
//! unpacked on many.
//!
//! A deflate block may copy from the 32 KiB before it, so a thread that starts in mid-stream lacks that *window*. Still
//! it can search for the start of a block, and work out how the window at the end of its piece follows from the one at
//! the start. The reader chains these rules, which is quick, and then each piece is unpacked with its true window.
//!
//! The reader itself goes through whatever no other thread has done. So it waits only for a thread that is at work,
//! and it alone reports damage.

mod frame;
mod inflater;
mod piece;
mod queue;
mod search;

use std::io::{self, BufRead, Cursor, Read};
use std::mem;

use self::frame::Sum;
use self::inflater::{Inflater, Window};
use self::queue::Queue;
use crate::padding::has_more;
use crate::{Bytes, Threads};

/// The bytes of all the members in a source.
pub(crate) struct Gzip<'a> {
    queue: Queue<'a>,
    place: Place,
    inflater: Inflater,
    /// What another thread has unpacked. It comes after the inflater's output.
    ready: Cursor<Vec<u8>>,
    sum: Sum,
}

enum Place {
    BetweenMembers,
    /// The inflater has had all that was taken from the queue.
    Inflating,
    /// At the first block that starts in the queue's first segment.
    AtBlock(Window),
    AtTrailer,
}

impl<'a> Gzip<'a> {
    pub fn new(source: Bytes<'a>, threads: Threads<'a>) -> Self {
        let (queue, inflater) = (Queue::new(source, threads), Inflater::new());
        Self { queue, place: Place::BetweenMembers, inflater, ready: Cursor::default(), sum: Sum::default() }
    }

    /// What another thread has unpacked, if that comes next.
    pub fn take_ready(&mut self) -> io::Result<Cursor<Vec<u8>>> {
        if !self.inflater.output().is_empty() {
            return Ok(Cursor::default());
        }
        if self.ready.fill_buf()?.is_empty() {
            self.ready = Cursor::default();
            if matches!(self.place, Place::AtBlock(_)) {
                self.step()?;
            }
        }
        Ok(mem::take(&mut self.ready))
    }

    /// Takes one step, which may give bytes. Says whether there was one to take.
    fn step(&mut self) -> io::Result<bool> {
        self.place = match &self.place {
            Place::BetweenMembers if !has_more(&mut self.queue)? => return Ok(false),
            Place::BetweenMembers => {
                frame::pass_header(&mut self.queue)?;
                self.inflater.restart();
                Place::Inflating
            }
            Place::Inflating => self.inflate()?,
            Place::AtBlock(window) => self.take_piece(window.clone())?,
            Place::AtTrailer => mem::take(&mut self.sum).check(&mut self.queue).map(|()| Place::BetweenMembers)?,
        };
        Ok(true)
    }

    fn inflate(&mut self) -> io::Result<Place> {
        let place = match self.queue.up_to_piece()? {
            ([], Some(start)) if !self.inflater.is_full() => match self.inflater.stopped_at(start) {
                Some((stopped, window)) => {
                    self.inflater = stopped;
                    Place::AtBlock(window)
                }
                None => {
                    self.queue.forget_piece();
                    Place::Inflating
                }
            },
            (input, start) => {
                let (used, is_done) = self.inflater.feed(input, input.is_empty() && start.is_none())?;
                self.queue.consume(used);
                if is_done { Place::AtTrailer } else { Place::Inflating }
            }
        };
        self.sum.add(self.inflater.output());
        Ok(place)
    }

    /// Unpacks straight into `out`, if that can be done, and gives the number of bytes that are done with there.
    fn inflate_into(&mut self, out: &mut [u8]) -> io::Result<usize> {
        if !matches!(self.place, Place::Inflating) || !self.inflater.goes_through(out) || !self.queue.has_bytes() {
            return Ok(0);
        }
        let (input, None) = self.queue.up_to_piece()? else { return Ok(0) };
        let (used, is_done, new) = self.inflater.feed_through(input, out)?;
        self.queue.consume(used);
        self.sum.add(new);
        if is_done {
            self.place = Place::AtTrailer;
        }
        Ok(new.len())
    }

    fn take_piece(&mut self, window: Window) -> io::Result<Place> {
        self.queue.hand_down(&window);
        if let Some(unpacked) = self.queue.take_unpacked() {
            self.sum.join(&unpacked.sum);
            self.ready = Cursor::new(unpacked.bytes);
            return Ok(Place::AtBlock(unpacked.window));
        }
        self.inflater.resume(&window, self.queue.enter_block())?;
        Ok(Place::Inflating)
    }
}

impl Read for Gzip<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            if let count @ 1.. = self.inflate_into(buffer)? {
                return Ok(count);
            }
            let count = (&mut self.inflater).chain(&mut self.ready).read(buffer)?;
            if count > 0 || buffer.is_empty() || !self.step()? {
                return Ok(count);
            }
        }
    }
}

#[cfg(test)]
mod tests;
