//! Requests that are tried again while a server is busy or a line is bad.

use std::error::Error;
use std::hash::{BuildHasher, RandomState};
use std::io::{self, ErrorKind};
use std::sync::LazyLock;
use std::time::Duration;
use std::{iter, thread};

use chrono::{DateTime, Utc};
use reqwest::blocking::{Client, RequestBuilder, Response};
use reqwest::header::{self, HeaderName};
use reqwest::{StatusCode, Url};

use crate::cloud::listing::tag;
use crate::inputs::Stamp;

/// How often one thing is tried. The pauses double from the first, and add up to about half a minute.
const TRIES: u32 = 8;
const FIRST_PAUSE: Duration = Duration::from_millis(250);
/// A server that asks for a longer pause is not waited for.
const LONGEST_PAUSE: Duration = Duration::from_secs(300);
/// How long a server may be silent.
const SILENCE: Duration = Duration::from_secs(60);

fn client() -> io::Result<&'static Client> {
    const AGENT: &str = concat!("xsdgen/", env!("CARGO_PKG_VERSION"));
    static CLIENT: LazyLock<reqwest::Result<Client>> =
        LazyLock::new(|| Client::builder().user_agent(AGENT).timeout(SILENCE).build());
    CLIENT.as_ref().map_err(|error| io::Error::other(causes(error)))
}

/// An error with all that led to it. The last is what says most.
pub(super) fn causes(error: &(dyn Error + 'static)) -> String {
    let mut causes: Vec<_> =
        iter::successors(Some(error), |error| (*error).source()).map(ToString::to_string).collect();
    // The first may quote the URL, with its secrets.
    causes.retain(|cause| !cause.contains("://"));
    causes.dedup();
    causes.join(": ")
}

/// The failures in a row of one thing.
#[derive(Default)]
pub(super) struct Tries(u32);

impl Tries {
    /// Pauses before the next try, for as long as the server has `asked` if it has, or gives up with `error`.
    pub(super) fn again(&mut self, error: io::Error, asked: Option<Duration>) -> io::Result<()> {
        self.0 += 1;
        if self.0 == TRIES || asked.is_some_and(|asked| asked > LONGEST_PAUSE) {
            let later = asked.map_or(String::new(), |asked| format!("; it asks for a pause of {} s", asked.as_secs()));
            return Err(io::Error::other(format!("{error}, at try {}{later}", self.0)));
        }
        // Transfers that broke together must not come back together.
        let spread = 0.75 + f64::from(RandomState::new().hash_one(self.0) as u8) / 512.0;
        thread::sleep(asked.unwrap_or_default().max(FIRST_PAUSE.mul_f64(spread) * (1 << (self.0 - 1))));
        Ok(())
    }

    /// Sends a request until it has a final answer. A file that is not there is `NotFound`.
    pub(super) fn send(&mut self, request: impl Fn(&Client) -> RequestBuilder) -> io::Result<Response> {
        loop {
            let response = match request(client()?).send().map_err(reqwest::Error::without_url) {
                Err(error) if error.is_builder() || error.is_redirect() => {
                    return Err(io::Error::other(causes(&error)));
                }
                Err(error) => {
                    self.again(io::Error::other(causes(&error)), None)?;
                    continue;
                }
                Ok(response) => response,
            };
            let refusal = |kind| io::Error::new(kind, format!("the server answers {}", response.status()));
            match response.status().as_u16() {
                200..300 => return Ok(response),
                404 | 410 => return Err(refusal(ErrorKind::NotFound)),
                403 | 405 | 501 => return Err(refusal(ErrorKind::PermissionDenied)),
                408 | 425 | 429 | 500..600 => self.again(refusal(ErrorKind::Other), retry_after(&response))?,
                _ => return Err(refusal(ErrorKind::Other)),
            }
        }
    }
}

pub(super) fn text<'r>(response: &'r Response, name: &HeaderName) -> Option<&'r str> {
    response.headers().get(name)?.to_str().ok()
}

fn time(text: &str) -> Option<DateTime<Utc>> {
    DateTime::parse_from_rfc2822(text).ok().map(Into::into)
}

/// It is either seconds or a time.
fn retry_after(response: &Response) -> Option<Duration> {
    let asked = text(response, &header::RETRY_AFTER)?;
    asked.parse().map(Duration::from_secs).ok().or_else(|| (time(asked)? - Utc::now()).to_std().ok())
}

/// The headers of `url`. A signed URL, and some servers, allow no `HEAD`; the body of a `GET` is then left unread.
pub(super) fn head(url: &Url) -> io::Result<Response> {
    match Tries::default().send(|client| client.head(url.clone())) {
        Err(error) if error.kind() == ErrorKind::PermissionDenied => {
            Tries::default().send(|client| client.get(url.clone()))
        }
        answer => answer,
    }
}

/// What a server says of the version of a file, whether it sends all of it or a range.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) struct Version {
    pub size: Option<u64>,
    modified: Option<String>,
    etag: Option<String>,
}

impl Version {
    pub(super) fn of(response: &Response) -> Self {
        let size = match response.status() {
            StatusCode::PARTIAL_CONTENT => {
                text(response, &header::CONTENT_RANGE).and_then(|range| range.rsplit('/').next())
            }
            _ => text(response, &header::CONTENT_LENGTH),
        };
        let [modified, etag] =
            [header::LAST_MODIFIED, header::ETAG].map(|name| text(response, &name).map(str::to_owned));
        Self { size: size.and_then(|size| size.parse().ok()), modified, etag }
    }

    /// What `If-Range` may hold: a strong ETag, or else the time.
    pub(super) fn validator(&self) -> Option<&str> {
        self.etag.as_deref().filter(|etag| !etag.starts_with("W/")).or(self.modified.as_deref())
    }

    /// The servers behind one name often differ in their ETags, so the time is preferred. With neither, only the
    /// bytes can tell whether the file has changed, and it gets a stamp that it never had.
    pub(super) fn stamp(&self) -> Stamp {
        let modified = self.modified.as_deref().and_then(time);
        let tag = || self.etag.as_deref().map_or_else(|| RandomState::new().hash_one(()) as u32, tag);
        Stamp { size: self.size.unwrap_or_default(), modified, tag: modified.is_none().then(tag) }
    }
}
