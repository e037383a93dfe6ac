//! The model's look-up of more of what a recorded command printed.

use regex::Regex;

use super::{Arguments, RESULT_LIMIT};
use crate::error::{Error, Result};
use crate::message::CommandRecord;
use crate::text::{self, clip};

const LONGEST_LINE: usize = 1000;

pub struct OutputQuery {
    /// 1 is the last command.
    back: usize,
    first_line: usize,
    last_line: usize,
    pattern: Option<Regex>,
}

impl OutputQuery {
    pub(super) fn new(arguments: &Arguments) -> Result<Self> {
        let pattern = arguments.optional_text("pattern").map(|pattern| Regex::new(&pattern));
        Ok(Self {
            back: arguments.line_number("commands_back")?.unwrap_or(1).max(1),
            first_line: arguments.line_number("start_line")?.unwrap_or(1),
            last_line: arguments
                .line_number("end_line")?
                .filter(|end| *end > 0)
                .unwrap_or(usize::MAX),
            pattern: pattern.transpose().map_err(|error| Error::failed(error.to_string()))?,
        })
    }

    /// `commands` come latest first, and are masked already.
    pub fn answer(&self, mut commands: impl Iterator<Item = CommandRecord>) -> Result<String> {
        let command = commands
            .nth(self.back - 1)
            .ok_or_else(|| Error::failed("no such command is recorded"))?;
        let missing =
            || Error::failed(format!("the output of `{}` was not captured", command.brief()));
        let output = command.output.as_ref().ok_or_else(missing)?.merged();
        let mut text = format!(
            "$ {}  ({} kept)\n",
            command.brief(),
            text::count(output.lines().count(), "line")
        );
        let is_wanted = |(number, line): &(usize, &str)| {
            (self.first_line..=self.last_line).contains(number)
                && self.pattern.as_ref().is_none_or(|pattern| pattern.is_match(line))
        };
        for (number, line) in (1..).zip(output.lines()).filter(is_wanted) {
            let row = format!("{number}: {}\n", clip::line(line, LONGEST_LINE));
            if text.len() + row.len() > RESULT_LIMIT - 100 {
                return Ok(format!("{text}[more from start_line {number}]"));
            }
            text += &row;
        }
        Ok(text)
    }
}
