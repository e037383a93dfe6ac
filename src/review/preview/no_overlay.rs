//! Stands in for the overlay on systems that have none, where every preview is an estimate.

use std::io::Read;
use std::path::Path;
use std::time::Duration;

use super::{Report, Setting};
use crate::error::{Error, Result};
use crate::event::Observer;

const CAUSE: &str = "an overlay needs Linux on x86-64 or ARM64";

pub fn run(_: &str, _: &Path, _: &Setting, _: Duration, _: &dyn Observer) -> Result<Report> {
    Ok(Report::not_run(CAUSE))
}

pub fn serve(_input: impl Read) -> Result<String> {
    Err(Error::usage(CAUSE))
}
