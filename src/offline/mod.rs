//! Answers that need no model: recipes for requests, rules for failures, and digests of output.

pub mod digest;
pub mod fix;
pub mod recipes;
pub mod tasks;
