//! x

pub mod inspect;
pub mod preview;
pub mod risk;
