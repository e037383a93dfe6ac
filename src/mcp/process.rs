//! A server's process, which has none of xchat's keys and does not outlive it.

use std::io;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use nix::sys::signal::{Signal, killpg};
use tokio::io::AsyncReadExt;
use tokio::process::{ChildStderr, ChildStdin, ChildStdout};

use crate::config::{McpServer, SERVICES, Secrets, Service};
use crate::os::paths;
use crate::os::process::{pid_of, withhold_keys};

/// Its input ends when xchat does, even by SIGKILL, and it then ends the whole group.
const WATCH: &str = "trap '' TERM; read -r _; kill -TERM 0; sleep 1; kill -KILL 0";
const KEPT_OF_STDERR: usize = 2000;
const MOMENT: Duration = Duration::from_millis(2);
const MOMENTS_TO_END: usize = 150;

pub struct Process {
    server: Child,
    /// It leads the group, which keeps the group's id from being reused and Ctrl-C from the server.
    watchdog: Child,
    said: Arc<Mutex<Vec<u8>>>,
}

impl Process {
    pub fn start(
        server: &McpServer,
        secrets: &Secrets,
    ) -> io::Result<(Self, ChildStdout, ChildStdin)> {
        let folder = server.folder.clone().map_or_else(paths::home, Ok);
        let folder = folder.map_err(|error| io::Error::other(error.message))?;
        if !folder.is_dir() {
            return Err(io::Error::other(format!("its cwd, {}, is no folder", folder.display())));
        }
        let mut watch = Command::new("/bin/sh");
        watch.args(["-c", WATCH]).env_clear().env("PATH", "/bin:/usr/bin").process_group(0);
        let mut watchdog =
            watch.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn()?;

        let mut command = Command::new(&server.command[0].text);
        command.current_dir(folder);
        withhold_keys(&mut command, &secrets.variables, &secrets.masker);
        SERVICES
            .iter()
            .filter_map(Service::key_variable)
            .for_each(|name| _ = command.env_remove(name));
        command.args(server.command[1..].iter().map(|word| &word.text));
        command.envs(server.env.iter().map(|(name, value)| (name, &value.text)));
        command.process_group(pid_of(&watchdog).as_raw());
        let child =
            command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn();
        let child = child.inspect_err(|_| _ = watchdog.kill().and_then(|()| watchdog.wait()))?;

        let mut process = Self { server: child, watchdog, said: Arc::default() };
        let Child { stdin, stdout, stderr, .. } = &mut process.server;
        let streams = stdin.take().zip(stdout.take()).zip(stderr.take());
        let ((stdin, stdout), stderr) = streams.ok_or(io::ErrorKind::BrokenPipe)?;
        tokio::spawn(keep_the_end(ChildStderr::from_std(stderr)?, Arc::clone(&process.said)));
        Ok((process, ChildStdout::from_std(stdout)?, ChildStdin::from_std(stdin)?))
    }

    /// The line of its stderr that is likeliest to tell what went wrong.
    pub async fn last_words(&self) -> Option<String> {
        tokio::time::sleep(MOMENT * 10).await;
        let said = String::from_utf8_lossy(&self.said.lock().ok()?).into_owned();
        // The first line may have lost its start, and with it the name of a secret.
        let lines = || said.lines().skip(usize::from(said.len() >= KEPT_OF_STDERR)).map(str::trim);
        let telling = lines().filter(|line| line.to_lowercase().contains("error")).last();
        telling.or(lines().filter(|line| !line.is_empty()).last()).map(String::from)
    }
}

async fn keep_the_end(mut stderr: ChildStderr, said: Arc<Mutex<Vec<u8>>>) {
    let mut buffer = [0; 8192];
    while let Ok(length @ 1..) = stderr.read(&mut buffer).await
        && let Ok(mut said) = said.lock()
    {
        said.extend(&buffer[..length]);
        let excess = said.len().saturating_sub(KEPT_OF_STDERR);
        said.drain(..excess);
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        let group = pid_of(&self.watchdog);
        let _ = killpg(group, Signal::SIGTERM);
        for _ in (0..MOMENTS_TO_END).take_while(|_| matches!(self.server.try_wait(), Ok(None))) {
            std::thread::sleep(MOMENT);
        }
        let _ = killpg(group, Signal::SIGKILL);
        // It may have left the group.
        let _ = (self.server.kill(), self.server.wait(), self.watchdog.wait());
    }
}
