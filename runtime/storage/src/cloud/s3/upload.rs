//! A staged object, which goes to the bucket while it is still being written.

use std::io::{self, Write};
use std::mem;

use object_store::path::Path;
use object_store::{MultipartUpload, ObjectStoreExt, PutPayloadMut};
use tokio::task::JoinHandle;

use super::client::{Client, plain, runtime, wait};
use crate::store::Draft;

/// S3 wants 5 MiB in each piece but the last, and takes 10,000 pieces. Some stores want them all of one size.
const PIECE_BYTES: usize = 8 << 20;

/// It holds the piece that is being filled, and the one that is on its way.
pub(super) struct Upload {
    client: Client,
    path: Path,
    piece: PutPayloadMut,
    size: u64,
    /// An object that fits into one piece needs none.
    multipart: Option<Box<dyn MultipartUpload>>,
    sending: Option<JoinHandle<object_store::Result<()>>>,
}

impl Upload {
    pub(super) fn new(client: Client, path: Path) -> Self {
        Self { client, path, piece: PutPayloadMut::new(), size: 0, multipart: None, sending: None }
    }

    fn join(&mut self) -> io::Result<()> {
        self.sending.take().map_or(Ok(()), |sending| runtime()?.block_on(sending)?.map_err(plain))
    }

    fn send(&mut self) -> io::Result<()> {
        self.join()?;
        let multipart = match &mut self.multipart {
            Some(multipart) => multipart,
            none => none.insert(wait(self.client.0.put_multipart(&self.path))?),
        };
        self.sending = Some(runtime()?.spawn(multipart.put_part(mem::take(&mut self.piece).freeze())));
        Ok(())
    }
}

impl Write for Upload {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.piece.content_length() == PIECE_BYTES {
            self.send()?;
        }
        let taken = bytes.len().min(PIECE_BYTES - self.piece.content_length());
        self.piece.extend_from_slice(&bytes[..taken]);
        self.size += taken as u64;
        Ok(taken)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Draft for Upload {
    fn finish(mut self: Box<Self>) -> io::Result<u64> {
        if self.multipart.is_none() {
            return wait(self.client.0.put(&self.path, mem::take(&mut self.piece).freeze())).map(|_| self.size);
        }
        self.send().and_then(|()| self.join())?;
        self.multipart.as_mut().map(|multipart| wait(multipart.complete())).transpose()?;
        self.multipart = None;
        Ok(self.size)
    }
}

/// The pieces of an upload that is never completed are kept, and charged for.
impl Drop for Upload {
    fn drop(&mut self) {
        self.join().ok();
        self.multipart.take().map(|mut multipart| wait(multipart.abort()));
    }
}
