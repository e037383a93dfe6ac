//! From the config to a client that has its key.

use std::io::{self, IsTerminal};
use std::process::Stdio;

use rust_i18n::t;

use super::Client;
use crate::config::{Config, Endpoint, KeySource};
use crate::error::{Error, Hint, Result};
use crate::os::interrupt;
use crate::os::process::{self, shell_command, tool_shell};
use crate::text::escape;

pub const HOW_TO_CONFIGURE: Hint = Hint(|| {
    t!(
        "`xchat model install` downloads one that runs on this machine. `xchat setup` connects a service."
    )
});

/// For work that cannot do without a model.
pub fn needed_endpoint(config: &Config) -> Result<Endpoint> {
    config.endpoint()?.ok_or_else(|| match config.flags.offline {
        true => Error::failed(t!("this needs a model, and --offline allows none")),
        false => {
            Error::failed(t!("no model is configured, so xchat is offline")).hint(HOW_TO_CONFIGURE)
        }
    })
}

/// The key is one of the config's secrets from now on.
pub fn connect(endpoint: Endpoint, config: &mut Config) -> Result<Client> {
    let key = match &endpoint.key {
        KeySource::NotNeeded => None,
        KeySource::Given(key) => Some(key.clone()),
        KeySource::Command(command) => Some(key_from_command(command)?),
        KeySource::Missing(missing) => return Err(missing.clone()),
    };
    key.iter().for_each(|key| config.secrets.masker.add_key(key));
    Client::new(endpoint, key.as_deref(), config.secrets.masker.clone())
}

/// The command keeps the terminal and stderr, since a password manager may need to ask something.
fn key_from_command(line: &str) -> Result<String> {
    let mut command = shell_command(&tool_shell(), line);
    let has_person = io::stdin().is_terminal() && io::stderr().is_terminal();
    let stdin = if has_person { Stdio::inherit() } else { Stdio::null() };
    let output = command.stdin(stdin).stderr(Stdio::inherit()).output();
    let output = output.map_err(|error| process::cannot_start(&command, &error))?;
    interrupt::check()?;
    let printed = escape::strip(&String::from_utf8_lossy(&output.stdout));
    match (
        process::exit_code(output.status),
        printed.lines().map(str::trim).find(|line| !line.is_empty()),
    ) {
        (0, Some(key)) => Ok(key.to_owned()),
        (0, None) => Err(Error::failed(t!("api_key_cmd printed no key"))),
        (code, _) => {
            Err(Error::failed(t!("api_key_cmd failed with exit status %{status}", status = code)))
        }
    }
    .map_err(|error| error.hint(t!("Run it by hand: its first line of output must be the key.")))
}
