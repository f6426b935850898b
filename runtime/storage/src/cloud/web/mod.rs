//! A publisher's web folder, or one file on the web, as input.

mod http;
mod index;
mod site;
mod transfer;

pub use self::site::Web;
