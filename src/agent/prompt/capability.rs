//! Capabilities: a prompt with its tools and request parameters, built in or in a file of the user's.

use std::path::{Path, PathBuf};

use serde_json::{Map, Value};

use crate::error::{Error, Result};
use crate::message::parse_parameter;
use crate::os::{fs, paths};
use crate::text;

const ENDING: &str = ".md";
const LARGEST_MB: u64 = 1;

const BUILT_IN: [(&str, &str); 6] = [
    ("chat", include_str!("capabilities/chat.md")),
    ("cmd", include_str!("capabilities/cmd.md")),
    ("explain", include_str!("capabilities/explain.md")),
    ("analyze", include_str!("capabilities/analyze.md")),
    ("git", include_str!("capabilities/git.md")),
    ("kubectl", include_str!("capabilities/kubectl.md")),
];

#[derive(Debug, Default)]
pub struct Capability {
    pub name: String,
    pub description: String,
    pub prompt: String,
    /// `None` leaves the tools as they would be without it.
    pub tools: Option<Vec<String>>,
    pub parameters: Map<String, Value>,
}

fn dir() -> Result<PathBuf> {
    Ok(paths::config_dir()?.join("capabilities"))
}

fn own_names() -> Vec<String> {
    dir().map(|dir| fs::names_in(&dir, ENDING)).unwrap_or_default()
}

/// Whether the user has a file of this name.
pub fn is_own(name: &str) -> bool {
    own_names().iter().any(|own| own == name)
}

pub fn names() -> Vec<String> {
    let mut names = BUILT_IN.map(|(name, _)| name.to_owned()).to_vec();
    let own: Vec<_> = own_names().into_iter().filter(|name| !names.contains(name)).collect();
    names.extend(own);
    names
}

impl Capability {
    pub fn find(name: &str) -> Result<Self> {
        if is_own(name) {
            let path = dir()?.join(format!("{name}{ENDING}"));
            return Self::parse(
                name,
                &path,
                &fs::read_text(&path, LARGEST_MB)?.unwrap_or_default(),
            );
        }
        let (_, file) = BUILT_IN.iter().find(|(known, _)| *known == name).ok_or_else(|| {
            Error::usage(format!("there is no capability `{name}`"))
                .hint(text::offer(name, &names()))
        })?;
        Self::parse(name, Path::new(name), file)
    }

    fn parse(name: &str, path: &Path, file: &str) -> Result<Self> {
        let mut capability = Self { name: name.to_owned(), ..Self::default() };
        let mut lines =
            (1..).zip(file.lines()).skip_while(|(_, line)| line.trim().is_empty()).peekable();
        let is_rule = |line: &str| line.trim() == "---";
        let mut is_in_header = lines.next_if(|(_, line)| is_rule(line)).is_some();
        while is_in_header {
            let Some((number, line)) = lines.next() else {
                return Err(Error::at_line(path, 1, "the header has no end")
                    .hint("Close it with a line of `---`."));
            };
            let fault = |cause: String| {
                Error::at_line(path, number, cause)
                    .hint("Each line between the two `---` is `key: value`.")
            };
            match line.split_once(':').map(|(key, value)| (key.trim(), value.trim())) {
                _ if is_rule(line) => is_in_header = false,
                _ if line.trim().is_empty() || line.trim_start().starts_with('#') => {}
                // Files that were written for other programs repeat their name.
                Some(("name", _)) => {}
                Some(("description", value)) => capability.description = value.to_owned(),
                Some(("tools", value)) => {
                    let names = text::split_names(value)
                        .map(|name| name.trim_matches(['[', ']', '"', '\'']));
                    capability.tools = Some(
                        names
                            .filter(|name| !name.is_empty() && *name != "none")
                            .map(String::from)
                            .collect(),
                    );
                }
                Some((key, value)) => {
                    capability.parameters.extend([parse_parameter(key, value).map_err(fault)?])
                }
                None => return Err(fault("this is no `key: value`".into())),
            }
        }
        capability.prompt =
            lines.map(|(_, line)| line).collect::<Vec<_>>().join("\n").trim().to_owned();
        Ok(capability)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(file: &str) -> Result<Capability> {
        Capability::parse("x", Path::new("x.md"), file)
    }

    #[test]
    fn the_header_is_optional_and_its_faults_have_a_line() {
        assert_eq!(parse("Be kind: always.\n---\n").unwrap().prompt, "Be kind: always.\n---");
        let full = parse("---\r\ntools: [grep, glob]\r\ntop_p: 0.5\r\n---\r\nHi\r\n").unwrap();
        assert_eq!(
            (full.prompt.as_str(), full.tools.unwrap().join(" ")),
            ("Hi", "grep glob".into())
        );
        assert_eq!(full.parameters["top_p"], 0.5);
        assert_eq!(
            parse("---\n\ntools grep\n---").unwrap_err().message,
            "x.md, line 3: this is no `key: value`"
        );
        assert!(parse("---\ntools: grep\n").is_err());
        assert!(BUILT_IN.iter().all(|(_, file)| !parse(file).unwrap().description.is_empty()));
    }
}
