//! x

pub mod extract;
