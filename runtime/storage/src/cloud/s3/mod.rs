//! S3, through `object_store`. Nothing there is renamed or locked: a put is atomic, and may be conditional.

mod blocks;
mod client;
mod inputs;
mod lease;
mod store;
mod upload;

pub use self::client::{object_store_at, plain_answer, runtime};
pub use self::inputs::Buckets;
pub use self::store::Bucket;
