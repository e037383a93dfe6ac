//! Repairs of a failed command that need no model, and run nothing.

use std::path::Path;

use crate::error::Result;
use crate::event::Observer;
use crate::inspect::Inspector;

pub struct Failure<'a> {
    pub line: &'a str,
    pub exit: Option<i32>,
    /// As the user saw it, if it was captured.
    pub output: Option<&'a str>,
    /// Where the repair would run.
    pub working_dir: &'a Path,
}

pub struct Repair {
    pub command: String,
    /// One sentence on what was wrong.
    pub reason: String,
}

/// The repair that a rule is sure of.
pub fn repair(
    _failure: &Failure<'_>,
    _inspector: &Inspector,
    _observer: &dyn Observer,
) -> Result<Option<Repair>> {
    Ok(None)
}
