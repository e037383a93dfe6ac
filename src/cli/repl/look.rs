//! The slash commands that only show something.

use super::Repl;
use super::slash::{COMMANDS, KEYS};
use crate::agent::tools::Toolbox;
use crate::cli::session::turns;
use crate::error::{Error, Result};
use crate::message::Usage;
use crate::shell::LiveShell;
use crate::shell::capture::{recorder, this_terminal};
use crate::text;
use crate::transcript::story::{Happening, story};
use crate::transcript::{self, Choice, store};

impl Repl<'_, '_> {
    pub(super) fn help(&self) -> Result<()> {
        let commands = COMMANDS.iter().map(|command| {
            (format!("{} {}", command.name, command.arguments), command.about.to_owned())
        });
        let keys = KEYS.map(|(key, about)| (key.to_owned(), about.to_owned()));
        self.ui.print_pairs(commands.chain([Default::default()]).chain(keys))
    }

    pub(super) fn show(&self, which: &str) -> Result<()> {
        if which.is_empty() {
            return self.ui.print_lines(transcript::serialize(self.document()).trim_end());
        }
        let story = story(self.document());
        let results = story.iter().filter_map(|moment| match &moment.what {
            Happening::Tool { number, call, result, .. } => Some((*number, call.name(), *result)),
            _ => None,
        });
        let results: Vec<_> = results.collect();
        let is_it = |(number, name, _): &&(usize, &str, &str)| {
            which == "last"
                || which.trim_start_matches('#').parse() == Ok(*number)
                || name.eq_ignore_ascii_case(which)
        };
        match (results.iter().rfind(is_it), results.first().zip(results.last())) {
            (Some((.., text)), _) => self.ui.print_lines(text),
            (None, None) => Err(Error::failed("there is no tool result in this transcript yet")),
            (None, Some(((first, ..), (last, name, _)))) => Err(Error::failed(format!("there is no tool result `{which}`"))
                .hint(format!("The numbers go from {first} to {last}. A tool's name, such as {name}, gives its latest."))),
        }
    }

    pub(super) fn session(&self) -> Result<()> {
        let (conversation, count) = (&self.agent.conversation, turns(self.document()));
        let path = conversation.transcript.path();
        let id = conversation.is_stored().then(|| ("id", store::id_of(path)));
        let file = std::path::absolute(path).unwrap_or(path.to_owned()).display().to_string();
        let unsaved = if path.exists() { "" } else { " (made at the first message)" };
        self.ui.print_pairs(
            id.into_iter().chain([("file", file + unsaved), ("turns", count.to_string())]),
        )
    }

    pub(super) fn toolbox(&self) -> Result<Toolbox> {
        let conversation = &self.agent.conversation;
        conversation.toolbox(self.mode, &conversation.capabilities(self.mode, self.ui)?, self.ui)
    }

    pub(super) fn status(&self) -> Result<()> {
        let (config, toolbox, address) =
            (self.config(), self.toolbox()?, self.agent.client.address());
        let provider = config.provider()?;
        let sandbox = match toolbox.sandbox().bubblewrap(self.ui) {
            Ok(Some(_)) if config.settings.sandbox.network => {
                "bubblewrap, with the network".to_owned()
            }
            Ok(Some(_)) => "bubblewrap, with no network".to_owned(),
            Ok(None) => "off".to_owned(),
            Err(error) => error.message,
        };
        let capture = match config.settings.shell.capture {
            false => "off",
            true if LiveShell::hooked().is_some() && recorder::is_running(this_terminal()) => {
                "on, here and in your shell"
            }
            true => "on for commands run here, off in your shell",
        };
        let root = (!toolbox.specs().is_empty())
            .then(|| ("tools' root", toolbox.root().display().to_string()));
        let rows = [
            (
                "provider",
                provider
                    .map_or(address.clone(), |provider| format!("{} at {address}", provider.name)),
            ),
            ("model", self.agent.client.model().to_owned()),
            ("capability", listed(self.document().chosen(Choice::Capability))),
            ("tools", listed(toolbox.specs().iter().map(|spec| spec.name.clone()))),
        ];
        let servers = match &self.agent.conversation.servers {
            Some(servers) => (servers.started())
                .map(|(name, tools)| match tools {
                    Some(tools) => format!("{name}, with {}", text::count(tools, "tool")),
                    None => format!("{name}, which has ended"),
                })
                .chain(servers.faults.iter().map(|fault| fault.message.clone()))
                .collect(),
            None => Vec::from_iter(config.mcp_servers().into_iter().map(|server| {
                server.map_or_else(
                    |fault| fault.message,
                    |it| format!("{}, not started yet", it.name),
                )
            })),
        };
        self.ui.print_pairs(
            rows.into_iter()
                .chain(servers.into_iter().map(|it| ("MCP", it)))
                .chain(root)
                .chain([("sandbox", sandbox), ("capture", capture.into())]),
        )
    }

    pub(super) fn tokens(&self) -> Result<()> {
        let (Usage { input, output, cached }, requests) =
            (self.agent.conversation.tokens.total, self.agent.conversation.tokens.requests);
        let saved = |name| {
            self.document()
                .elements()
                .filter_map(|element| element.get(name)?.parse::<u64>().ok())
                .fold(0, u64::saturating_add)
        };
        let now = format!(
            "in={input} out={output} cache={cached} total={} in {}",
            input.saturating_add(output),
            text::count(requests, "request")
        );
        let ever = (saved("tokens_in") > input).then(|| {
            ("this session", format!("in={} out={}", saved("tokens_in"), saved("tokens_out")))
        });
        self.ui.print_pairs([("this run", now)].into_iter().chain(ever))
    }

    pub(super) fn references(&self) -> Result<()> {
        let row = |(label, choice)| {
            let names = self.document().chosen(choice).into_iter().map(|name| {
                let is_withheld = Choice::REFERENCES.contains(&choice)
                    && !self.agent.conversation.may_attach(choice, &name);
                name + if is_withheld { " (not sent until you run `xchat trust`)" } else { "" }
            });
            (label, listed(names))
        };
        let rows = [
            ("capability", Choice::Capability),
            ("language", Choice::Language),
            ("knowledge bases", Choice::KnowledgeBase),
            ("sessions", Choice::HistoryRef),
            ("notebooks", Choice::NotebookRef),
        ];
        self.ui.print_pairs(rows.map(row))
    }
}

pub(super) fn listed(names: impl IntoIterator<Item = String>) -> String {
    names.into_iter().reduce(|all, name| all + ", " + &name).unwrap_or("none".into())
}
