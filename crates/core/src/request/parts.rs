//! The parts of a request that the core reads.

use std::borrow::Cow;
use std::ops::Range;

use super::header;

const USUAL_METHOD: &str = "POST";

#[derive(Clone, Copy, Default)]
pub struct Request<'a> {
    /// The value under each of `Scheme::header_names`: empty, or left off the end, if absent.
    pub headers: &'a [&'a [u8]],
    pub body: &'a [u8],
    /// The whole address that the sender called. Only a scheme that signs it needs it.
    pub url: &'a str,
    /// POST if empty.
    pub method: &'a str,
}

impl<'a> Request<'a> {
    /// The headers that have one job, such as holding the id.
    #[inline]
    pub(crate) fn headers_at(&self, places: &Range<usize>) -> &'a [&'a [u8]] {
        header::at(self.headers, places)
    }

    /// The first value among those.
    pub(crate) fn header(&self, places: &Range<usize>) -> Option<&'a [u8]> {
        header::first(self.headers, places)
    }

    pub(crate) fn header_text(&self, places: &Range<usize>) -> Option<Cow<'a, str>> {
        let bytes = self.header(places)?;
        // The strict check reads a word at a time.
        Some(str::from_utf8(bytes).map_or_else(|_| String::from_utf8_lossy(bytes), Cow::Borrowed))
    }

    pub(crate) fn method(&self) -> Cow<'a, str> {
        match self.method.trim() {
            "" | USUAL_METHOD => USUAL_METHOD.into(),
            method => method.to_ascii_uppercase().into(),
        }
    }
}
