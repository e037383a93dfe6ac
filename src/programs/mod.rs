//! What programs' options and operands do, and the one reader of a command's arguments.
//!
//! The facts are data, in `spec/`, and `docs/contributing.md` has their format. [`Call::read`] goes by
//! them alone, so what it says is the same on every machine. What they leave open stays marked.

mod call;
mod reader;
mod shipped;
mod spec;
#[cfg(test)]
pub mod spelling;
mod vocabulary;

pub use call::{Argument, Call, Kind};
pub use reader::{Manual, Style};
pub use spec::{Spec, Takes};
pub use vocabulary::{Role, Trait};
