//! Texts and attributes' values with their references resolved, as far as the version of XML and the options allow.

use std::borrow::Cow;

use super::{
    Cursor, QName,
    syntax::{self, References},
};
use crate::{Fault, Reason};

type Decoder = fn(&str, References) -> Result<Cow<'_, str>, Reason>;

impl Cursor<'_> {
    /// The characters that `raw` means, which is a part of the record at `step` below the open elements.
    #[inline]
    pub(super) fn decode<'t>(
        &self,
        raw: &'t str,
        decoder: Decoder,
        step: impl Fn() -> String,
    ) -> Result<Cow<'t, str>, Fault> {
        let allowed = self.scope.prolog.references;
        decoder(raw, allowed).or_else(|reason| {
            let start = self.offset_of(raw).unwrap_or(self.at);
            let fault = |references, reason| self.fault_at(start + syntax::flaw(raw, references), &step(), reason);
            match decoder(raw, References::Lenient) {
                Ok(text) => self.tolerate(fault(allowed, reason)).map(|()| text),
                Err(reason) => Err(fault(References::Lenient, reason)),
            }
        })
    }

    /// Decodes the values in the start tag of `element`, which is not open yet.
    pub(super) fn decode_attributes(&mut self, element: QName<'_>) -> Result<(), Fault> {
        for at in 0..self.attributes.len() {
            let attribute = &self.attributes[at];
            let step = || format!("{}/@{}", element.local, attribute.name.local);
            if let Cow::Owned(value) = self.decode(&attribute.value, syntax::decode_value, step)? {
                self.attributes[at].value = value.into();
            }
        }
        Ok(())
    }
}
