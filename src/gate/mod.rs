//! The one gate, through which every command and every change to a file passes.
//!
//! It decides, and changes nothing of the user's. What it lets through gets a [`Permit`], which
//! nothing else can make, and without which nothing is run or written.

mod decide;
mod frontend;
pub mod guard;
mod permit;

pub use decide::{Gate, Origin, Verdict};
#[cfg(test)]
pub use frontend::Scripted;
pub use frontend::{Answer, Aside, Frontend, Launch, Question, Ran, Subject};
pub use permit::Permit;
