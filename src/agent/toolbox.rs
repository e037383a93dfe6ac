//! Which tools a turn gets, and the folder that they may work in.

use std::path::{Path, PathBuf};

use super::conversation::{Conversation, Place};
use super::prompt::Mode;
use super::prompt::capability::Capability;
use super::sandbox::Sandbox;
use super::tools::{self, Toolbox, Use};
use crate::config::trust::{self, Pin};
use crate::error::{Error, Result};
use crate::event::{Observer, Silent};
use crate::mcp;
use crate::os::paths;
use crate::transcript::Choice;

/// A capability that lists its tools has those alone.
fn has_server_tools(mode: Mode, capabilities: &[Capability]) -> bool {
    mode == Mode::Ask && capabilities.iter().all(|capability| capability.tools.is_none())
}

impl Conversation {
    /// Starts the MCP servers, if this turn could call them and they are not running.
    pub(super) fn start_servers(&mut self, mode: Mode, observer: &dyn Observer) -> Result<()> {
        if self.servers.is_none() && has_server_tools(mode, &self.capabilities(mode, &Silent)?) {
            self.servers = mcp::Servers::start(&self.config, observer)?;
            let faults = self.servers.iter().flat_map(|servers| &servers.faults);
            faults.for_each(|fault| observer.warn(&fault.to_string()));
        }
        Ok(())
    }

    /// The tools for a turn. Made anew each time, since the file may have been edited.
    pub fn toolbox(
        &self,
        mode: Mode,
        capabilities: &[Capability],
        observer: &dyn Observer,
    ) -> Result<Toolbox> {
        let document = self.transcript.document();
        let mut usual = match capabilities.iter().find_map(|capability| capability.tools.clone()) {
            Some(tools) => tools,
            None if mode == Mode::PlainChat => Vec::new(),
            None => tools::built_in_names().into_iter().map(String::from).collect(),
        };
        let off = document.chosen(Choice::ToolOff);
        usual.retain(|name| !off.iter().any(|off| off.eq_ignore_ascii_case(name)));
        let wanted = usual.iter().map(String::as_str).chain(document.declared_tools());
        let (mut names, only_looks) = (Vec::new(), matches!(mode, Mode::Command | Mode::Analyze));
        // To explain a command, the model has no call to run one.
        for name in wanted.filter(|_| !matches!(mode, Mode::Explain | Mode::Brief)) {
            match tools::resolve_name(name, &self.config.settings) {
                Ok(name) if only_looks && tools::named(Use::Writes).any(|it| it == name) => {}
                Ok(name) if !names.contains(&name) => names.push(name),
                Ok(_) => {}
                Err(unknown) => observer.warn(&format!("a declared tool is left out: {unknown}")),
            }
        }
        let may_read_output = mode != Mode::Explain && self.config.settings.shell.send_output;
        let look_ups = tools::named(Use::ReadsManuals)
            .chain(tools::named(Use::ReadsOutput).filter(|_| may_read_output));
        for name in
            look_ups.filter(|_| !matches!(mode, Mode::PlainChat | Mode::Brief)).map(String::from)
        {
            names.extend((!names.contains(&name)).then_some(name));
        }
        let root = if names.is_empty() { PathBuf::new() } else { self.root()? };
        // These say what the sandbox is, so whatever runs inside it must not rewrite them.
        let own_files = [
            Some(self.transcript.path().to_owned()),
            self.config.path.clone(),
            paths::config_dir().ok(),
            paths::data_dir().ok(),
        ];
        let sandbox = Sandbox::new(
            self.config.settings.sandbox.clone(),
            root,
            own_files.into_iter().flatten(),
        );
        let servers = self.servers.iter().filter(|_| has_server_tools(mode, capabilities));
        let mut of_servers: Vec<_> = servers.flat_map(|it| it.tools.clone()).collect();
        of_servers
            .retain(|tool| !off.contains(&tool.spec.name) && !names.contains(&tool.spec.name));
        Ok(Toolbox::new(&names, of_servers, &self.config, sandbox))
    }

    fn root(&self) -> Result<PathBuf> {
        if let Some((dir, _)) = self.untrusted_sandbox()? {
            let cause =
                format!("./chat.xml is not trusted, so its tools cannot work in {}", dir.display());
            return Err(
                Error::failed(cause).hint("Run `xchat trust` here, or name the folder with -w.")
            );
        }
        let chosen = self.transcript.document().sandbox().map(paths::expand_home);
        match chosen.or(self.config.settings.sandbox.root.clone()) {
            Some(dir) => tools::existing_root(&dir),
            None => paths::working_dir(),
        }
    }

    /// The folder that `./chat.xml` asks for, and the pin that would grant it, if it needs one.
    pub fn untrusted_sandbox(&self) -> Result<Option<(PathBuf, Pin)>> {
        let wanted =
            self.transcript.document().sandbox().filter(|_| self.place == Place::FolderFile);
        let Some(wanted) = wanted.map(paths::expand_home) else { return Ok(None) };
        if trust::is_within(&wanted, Path::new(".")) {
            return Ok(None);
        }
        let dir = tools::existing_root(&wanted)?;
        let pin = Pin::sandbox(self.transcript.path(), &dir)?;
        Ok((!pin.is_set()).then_some((dir, pin)))
    }
}
