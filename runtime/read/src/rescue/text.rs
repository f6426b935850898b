//! A text that its row does not give back as it was written. A long one that was only trimmed is not stored twice.

use crate::{RescueReason, Rescued};

/// A text up to this length is rescued whole, which is easier to query.
const SHORT_BYTES: usize = 100;

/// The piece at `path` for a text that was `written`, and for which the row has `stored`.
pub(crate) fn changed_text(path: String, written: &str, stored: &str) -> Rescued {
    let start = written.len() - written.trim_ascii_start().len();
    let is_trimmed = written.trim_ascii() == stored;
    if is_trimmed && stored.len() > SHORT_BYTES {
        let mut piece = Rescued::new(RescueReason::Padded, path);
        (piece.space_before, piece.value) = (written[..start].to_owned(), Some(written[start + stored.len()..].into()));
        return piece;
    }
    let reason = match () {
        _ if is_trimmed || written.split_ascii_whitespace().eq(stored.split_ascii_whitespace()) => {
            RescueReason::Trimmed
        }
        _ if stored.is_empty() => RescueReason::Undeclared,
        _ if start == written.len() => RescueReason::Empty,
        _ => RescueReason::Inexact,
    };
    let mut piece = Rescued::new(reason, path);
    piece.value = Some(written.to_owned());
    piece
}

/// The text that `piece` says was written, where the row has `stored`. It is `None` for an attribute that was absent.
pub fn written_text(piece: &Rescued, stored: &str) -> Option<String> {
    let value = piece.value.as_deref()?;
    Some(if piece.reason == RescueReason::Padded {
        [&piece.space_before, stored, value].concat()
    } else {
        value.into()
    })
}
