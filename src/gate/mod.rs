//! x

mod decide;
mod frontend;

pub use decide::{Gate, Origin, Verdict, surroundings};
pub use frontend::{Answer, Frontend, Question, Subject};
