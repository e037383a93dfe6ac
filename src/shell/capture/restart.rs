//! How to start a shell again just as it was started, for the proxy that takes its place.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::Command;

use base64::prelude::{BASE64_STANDARD, Engine};

use crate::os::{paths, procfs};
use crate::shell::RunningShell;
use crate::syntax::Dialect;
use crate::text::lists;

/// The variable in which a shell hands this to the proxy.
pub const RESTART: &str = "XCHAT_RESTART";
/// Linux starts no program with a variable of 128 KB.
const LARGEST_VARIABLE: usize = 100_000;

const VALUED_OPTIONS: &str =
    "--rcfile --init-file -o +o -O +O -C --init-command --features --debug";

pub struct Restart {
    program: PathBuf,
    /// Never empty. A login shell's first starts with a dash.
    arguments: Vec<OsString>,
    /// As it was before the start-up files changed it. Empty if that is not known.
    pub environment: Vec<OsString>,
}

impl Restart {
    pub fn plain(dialect: Dialect, is_login: bool) -> Self {
        let name = format!("{}{}", if is_login { "-" } else { "" }, dialect.name());
        Self {
            program: RunningShell::detect(Some(dialect)).path,
            arguments: vec![name.into()],
            environment: Vec::new(),
        }
    }

    /// `None` for a shell that was given work to do, as an editor's is, or that cannot be started again.
    pub fn of(pid: i32, dialect: Dialect, is_login: bool) -> Option<Self> {
        let restart = match procfs::executable(pid).zip(procfs::arguments(pid)) {
            Some((program, arguments)) => Self {
                program,
                arguments,
                environment: procfs::first_environment(pid).unwrap_or_default(),
            },
            None => Self::plain(dialect, is_login),
        };
        let texts: Vec<_> =
            restart.arguments.iter().map(|argument| argument.to_string_lossy()).collect();
        let stands_in_the_way = |pair: &[std::borrow::Cow<'_, str>]| match pair[1]
            .strip_prefix(['-', '+'])
        {
            // A pipe has been read by now.
            _ if lists(VALUED_OPTIONS, &pair[0]) => {
                pair[1].starts_with("/dev/") || pair[1].starts_with("/proc/")
            }
            Some(option) => {
                option.starts_with("-command") || (!option.starts_with('-') && option.contains('c'))
            }
            None => true,
        };
        (paths::is_executable(&restart.program) && !texts.windows(2).any(stands_in_the_way))
            .then_some(restart)
    }

    /// One word, which travels in a variable and never in a file, since the environment holds keys.
    pub fn encode(&self) -> String {
        let joined =
            |fields: &[OsString]| BASE64_STANDARD.encode(fields.join(OsStr::new("\0")).as_bytes());
        let environment =
            Some(joined(&self.environment)).filter(|text| text.len() < LARGEST_VARIABLE);
        [
            joined(&[self.program.clone().into()]),
            joined(&self.arguments),
            environment.unwrap_or_default(),
        ]
        .join(":")
    }

    pub fn decode(encoded: &str) -> Option<Self> {
        let mut lists = encoded.split(':').map(|list| {
            let bytes = BASE64_STANDARD.decode(list).ok()?;
            Some(
                bytes
                    .split(|byte| *byte == 0)
                    .map(|field| OsString::from_vec(field.to_vec()))
                    .collect::<Vec<_>>(),
            )
        });
        let (program, arguments, mut environment) =
            (lists.next()??.pop()?.into(), lists.next()??, lists.next()??);
        environment.retain(|variable| !variable.is_empty());
        Some(Self { program, arguments, environment })
    }

    pub fn command(&self) -> Command {
        let mut command = Command::new(&self.program);
        command.arg0(&self.arguments[0]).args(&self.arguments[1..]).env_remove(RESTART);
        if !self.environment.is_empty() {
            let variables = self.environment.iter().filter_map(|variable| {
                let (name, value) = variable
                    .as_bytes()
                    .split_at(variable.as_bytes().iter().position(|byte| *byte == b'=')?);
                Some((OsStr::from_bytes(name), OsStr::from_bytes(&value[1..])))
            });
            command.env_clear().envs(variables);
        }
        command
    }
}
