//! What `setup` and `doctor` put on the screen: numbered choices, changes to files, and findings.

use std::io::{self, IsTerminal};
use std::path::Path;

use rust_i18n::t;

use super::Ui;
use super::listing::stdout_columns;
use super::style::{self, Palette, Tone};
use crate::error::{Error, Result};
use crate::gate::Frontend;
use crate::language;
use crate::text::{clip, escape};

const NAMES_SHOWN: usize = 20;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Health {
    Good,
    Absent,
    Broken,
}

impl Ui {
    pub fn show_paragraph(&self, text: &str) {
        self.line(Tone::Plain, &format!("\n{}", style::wrap(text, self.columns()).join("\n")));
    }

    /// A question to which Enter means yes. With no terminal the answer is no.
    pub fn offer(&self, question: &str) -> Result<bool> {
        let answer = self.ask_text(&format!("{question} [Y/n] "))?;
        Ok(answer.is_some_and(|typed| typed.is_empty() || language::is_a_yes(&typed)))
    }

    /// One of some names, each with a remark, by its number or by a part of it. Enter takes the first.
    /// The names in `all` can be typed too.
    pub fn choose(
        &self,
        question: &str,
        choices: &[(String, String)],
        all: &[String],
    ) -> Result<String> {
        self.line(Tone::Strong, &format!("\n{question}"));
        let width = choices.iter().map(|(name, _)| style::width(name)).max().unwrap_or(0);
        for (number, (name, about)) in (1..).zip(choices) {
            let padding = " ".repeat(width - style::width(name));
            self.line(Tone::Plain, format!("{number:>3}. {name}{padding}  {about}").trim_end());
        }
        let mut names: Vec<_> = choices.iter().map(|(name, _)| name).collect();
        let unlisted: Vec<_> = all.iter().filter(|name| !names.contains(name)).collect();
        if !unlisted.is_empty() {
            let more = t!("and %{n} more; type a part of a name to find it", n = unlisted.len());
            self.line(Tone::Dim, &format!("     {more}"));
        }
        names.extend(unlisted);
        loop {
            let typed = self
                .ask_text(&t!("A number or a name [1]: "))?
                .ok_or_else(|| Error::declined(t!("nothing was chosen")))?;
            let number = if typed.is_empty() { Some(1) } else { typed.parse::<usize>().ok() };
            let numbered =
                number.and_then(|number| choices.get(number.checked_sub(1)?)).map(|(name, _)| name);
            let holders: Vec<_> = names
                .iter()
                .filter(|name| name.to_lowercase().contains(&typed.to_lowercase()))
                .collect();
            let exact = names.iter().find(|name| name.eq_ignore_ascii_case(&typed));
            match (numbered.or(exact.copied()), holders.as_slice()) {
                (Some(name), _) => return Ok(name.clone()),
                (None, [only]) if number.is_none() => return Ok((**only).clone()),
                (None, []) => self.line(Tone::Dim, &t!("That is none of them.")),
                (None, several) => {
                    let shown: Vec<_> =
                        several.iter().take(NAMES_SHOWN).map(|name| name.as_str()).collect();
                    self.line(
                        Tone::Dim,
                        &t!(
                            "%{count} with that in it: %{names}",
                            count = language::count(several.len(), "name"),
                            names = shown.join(", ")
                        ),
                    );
                }
            }
        }
    }

    pub fn show_change(&self, path: &Path, diff: &str) {
        self.line(Tone::Strong, &format!("\n{}", t!("In %{file}:", file = path.display())));
        for line in diff.lines().filter(|line| !line.starts_with("@@")) {
            self.line(
                if line.starts_with('+') { Tone::Safe } else { Tone::Danger },
                &clip::line(line, 200),
            );
        }
    }

    pub fn print_finding(
        &self,
        health: Health,
        topic: &str,
        text: &str,
        remedy: Option<&str>,
    ) -> Result<()> {
        const BESIDE: usize = 15;
        let palette = Palette::new(io::stdout().is_terminal());
        let mark = match health {
            Health::Good => palette.paint(Tone::Safe, "ok  "),
            Health::Absent => palette.paint(Tone::Caution, "note"),
            Health::Broken => palette.paint(Tone::Danger, "FAIL"),
        };
        let columns = stdout_columns().unwrap_or(usize::MAX);
        let indent = if columns < 60 { 2 } else { BESIDE };
        let new_row = format!("\n{}", " ".repeat(indent));
        let rows = |text: &str| {
            style::wrap(
                &escape::visible(text).replace('\n', " "),
                columns.saturating_sub(indent).max(8),
            )
            .join(&new_row)
        };
        let remedy =
            remedy.map(|remedy| format!("{new_row}{}", palette.paint(Tone::Dim, &rows(remedy))));
        let gap = if indent == BESIDE { "" } else { &new_row };
        self.print(&format!("{mark} {topic:10}{gap}{}{}\n", rows(text), remedy.unwrap_or_default()))
    }
}
