//! What a receiver asks about a request, and the one answer that it gets.

mod answer;
mod content;
mod events;
mod gate;
mod handshake;
pub mod ledger;
pub mod marks;
mod options;
mod route;
mod setup;

pub use answer::{Admission, Event, Screening, Verified};
pub use gate::Gate;
pub use ledger::{Keys as LedgerKeys, Ledger, State as LedgerState};
pub use marks::Marks;
pub use options::GateOptions;
pub use route::Route;
