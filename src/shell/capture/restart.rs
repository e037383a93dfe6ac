//! How to start a shell again just as it was started, for the proxy that takes its place.

use std::ffi::OsString;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::Command;

use crate::process::procfs;
use crate::shell::{LiveShell, RunningShell};
use crate::syntax::Dialect;
use crate::text::lists;
use crate::{fs, paths};

const VALUED_OPTIONS: &str =
    "--rcfile --init-file -o +o -O +O -C --init-command --features --debug";

pub struct Restart {
    program: PathBuf,
    /// Never empty. A login shell's first starts with a dash.
    arguments: Vec<OsString>,
}

impl Restart {
    pub fn plain(dialect: Dialect, is_login: bool) -> Self {
        let name = format!("{}{}", if is_login { "-" } else { "" }, dialect.name());
        Self { program: RunningShell::detect(Some(dialect)).path, arguments: vec![name.into()] }
    }

    /// `None` for a shell that was given work to do, as an editor's is, or that cannot be started again.
    pub fn of(pid: i32, dialect: Dialect, is_login: bool) -> Option<Self> {
        let restart = match procfs::executable(pid).zip(procfs::arguments(pid)) {
            Some((program, arguments)) => Self { program, arguments },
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

    fn path(shell: &LiveShell) -> PathBuf {
        shell.dir().join("restart")
    }

    pub fn save(&self, shell: &LiveShell) -> bool {
        let fields = [self.program.as_os_str()]
            .into_iter()
            .chain(self.arguments.iter().map(OsString::as_os_str));
        fs::write_state(
            &Self::path(shell),
            &fields.map(OsStrExt::as_bytes).collect::<Vec<_>>().join(&0),
        )
        .is_ok()
    }

    pub fn load(shell: &LiveShell) -> Option<Self> {
        let bytes = fs::read_if_present(&Self::path(shell), 1).ok()??;
        let mut fields =
            bytes.split(|byte| *byte == 0).map(|field| OsString::from_vec(field.to_vec()));
        Some(Self { program: fields.next()?.into(), arguments: fields.collect() })
            .filter(|it| !it.arguments.is_empty())
    }

    pub fn command(&self) -> Command {
        let mut command = Command::new(&self.program);
        command.arg0(&self.arguments[0]).args(&self.arguments[1..]);
        command
    }
}
