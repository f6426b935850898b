//! The files that index pages link to, at or below a folder.

use std::collections::{BTreeMap, HashSet};
use std::io::{self, Read};

use html5gum::{Token, Tokenizer};
use percent_encoding::percent_decode_str;
use reqwest::Url;

use super::http::{Tries, causes};

/// A server may link to folders without end.
const MAX_DEPTH: usize = 16;
const MAX_PAGES: usize = 10_000;
const MAX_PAGE_BYTES: u64 = 64 << 20;

/// The URL of each file below `folder`, by its steps from there. It fails if any page does.
pub(super) fn crawl(folder: &Url) -> io::Result<BTreeMap<String, Url>> {
    let (mut files, mut seen, mut open) = (BTreeMap::new(), HashSet::new(), vec![(String::new(), folder.clone())]);
    while let Some((steps, url)) = open.pop() {
        let blame =
            |error: io::Error| if steps.is_empty() { error } else { io::Error::other(format!("{steps}: {error}")) };
        let (page, html) = fetch(&url).map_err(blame)?;
        for (name, spelt) in links(&page, &html) {
            // From the URL that was asked for, so that a password goes only where the user has sent it.
            let (steps, url) = (format!("{steps}{name}"), url.join(&format!("./{spelt}")).map_err(io::Error::other)?);
            if !steps.ends_with('/') {
                files.insert(steps, url);
            } else if seen.insert(steps.clone()) {
                if seen.len() > MAX_PAGES || steps.matches('/').count() > MAX_DEPTH {
                    let limit =
                        format!("past the limit of {MAX_PAGES} index pages, or of {MAX_DEPTH} levels, at {steps}");
                    return Err(io::Error::other(limit));
                }
                open.push((steps, url));
            }
        }
    }
    Ok(files)
}

/// A page, and where it is after any redirection.
fn fetch(url: &Url) -> io::Result<(Url, Vec<u8>)> {
    let mut tries = Tries::default();
    loop {
        let (response, mut html) = (tries.send(|client| client.get(url.clone()))?, Vec::new());
        let page = response.url().clone();
        match response.take(MAX_PAGE_BYTES + 1).read_to_end(&mut html) {
            Ok(len) if len as u64 > MAX_PAGE_BYTES => {
                return Err(io::Error::other(format!("past the limit of {MAX_PAGE_BYTES} bytes in an index page")));
            }
            Ok(_) => return Ok((page, html)),
            Err(error) => tries.again(io::Error::other(causes(&error)), None)?,
        }
    }
}

/// The steps to all that `page` links to below its folder, as they are meant and as they are spelt.
fn links(page: &Url, html: &[u8]) -> Vec<(String, String)> {
    let folder = &page.path()[..page.path().rfind('/').map_or(0, |at| at + 1)];
    let link = |token| {
        let Token::StartTag(tag) = token else { return None };
        let (_, href) = tag.attributes.iter().find(|(name, _)| *tag.name == b"a" && name.as_slice() == b"href")?;
        let url = page.join(str::from_utf8(href).ok()?).ok().filter(|url| url.origin() == page.origin())?;
        // A link with a query sorts the page anew.
        let spelt = url.path().strip_prefix(folder).filter(|_| url.query().is_none())?;
        let meant = percent_decode_str(spelt).decode_utf8_lossy();
        let is_below = meant.trim_end_matches('/').split('/').all(|step| !matches!(step, "" | "." | ".."));
        is_below.then(|| (meant.into_owned(), spelt.to_owned()))
    };
    Tokenizer::new(html).flatten().filter_map(link).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_links_below_the_folder_count() {
        let html = r##"<a href="../">up</a> <a href="?C=N;O=D">sort</a> <A HREF=a%20b.xml>a</A> <a href='R&amp;D/'>d</a>
            <a href="/data/2026/c.xml#top">c</a> <a href="/database/x.xml">x</a> <a href="//other.example/data/y.xml">y</a>
            <a href="%2E%2E%2Fz.xml">z</a> <a href="#">here</a> <!-- <a href="old.xml"> --> <link href="style.xml">"##;
        let found = links(&"https://example.org/data/".parse().unwrap(), html.as_bytes());
        assert_eq!(Vec::from_iter(found.iter().map(|(meant, _)| meant)), ["a b.xml", "R&D/", "2026/c.xml"]);
    }
}
