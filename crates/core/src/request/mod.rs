//! A request as it arrived, and what its parts claim.

mod envelope;
pub mod header;
mod message;
mod parts;
pub mod timestamp;
pub mod url;

pub use envelope::Envelope;
pub use header::is_writable as is_writable_header;
pub use message::any_message;
pub use parts::Request;
pub use timestamp::Clock;
