//! Choosing a model from those on offer, trying it, and writing the config.

use rust_i18n::t;

use super::Wizard;
use super::service::Chosen;
use crate::config::edit::{self, Lines, Rewrite};
use crate::config::{Flags, Service, variable};
use crate::error::{Error, ErrorKind, Result};
use crate::event::Observer;
use crate::model::{Client, ollama};
use crate::os::paths;

const MODELS_LISTED: usize = 20;
/// Stands in until the model is known.
const UNCHOSEN: &str = "-";

fn is_ollama(service: &Service) -> bool {
    service.name == "ollama"
}

impl Wizard<'_> {
    pub(super) fn set_up_model(&mut self) -> Result<()> {
        let Some(Chosen { service, mut lines, unexported }) = self.choose_service()? else {
            return Ok(());
        };
        let (ui, options) = (self.ui, self.options);
        if service.is_local() {
            crate::cli::model::install(options.model.as_deref(), options, ui)?;
            // It answers by itself, unless another is configured.
            let is_in_use =
                self.config.endpoint().is_ok_and(|found| found.is_none_or(|it| it.is_local()));
            return if is_in_use { Ok(()) } else { self.make_default(&lines).map(drop) };
        } else if options.offline {
            return Err(Error::usage(t!("setup tries the model, and --offline allows none"))
                .hint(t!("--no-model sets up the shell alone.")));
        }
        // What the way to this address needs, it needs under the new section too.
        let mut provider = edit::provider(&lines)?;
        lines.extend(
            self.flags
                .ca_file
                .iter()
                .flat_map(std::path::absolute)
                .map(|file| ("ca_file", file.to_string_lossy().into_owned())),
        );
        provider.ca_file.clone_from(&self.flags.ca_file);
        let api_key = unexported.as_ref().map(|(_, key)| key.clone());
        let flags = Flags { model: Some(UNCHOSEN.into()), api_key, ..Flags::default() };
        let endpoint = self.config.endpoint_of(&provider, &flags)?;
        let mut endpoint = endpoint.ok_or_else(|| {
            Error::usage(t!("setup needs an address")).hint(t!("Give it with --base-url."))
        })?;
        unexported.iter().for_each(|_| endpoint.key_place = Some(t!("what you typed").into()));
        let mut client = crate::model::connect(endpoint, &mut self.config)?;
        // Only now is the key known, whatever its shape.
        if let Some((name, _)) =
            lines.iter().find(|(_, value)| self.config.secrets.masker.holds_key(value))
        {
            return Err(Error::usage(t!("%{name} would hold the key, and setup never writes one to disk", name = name))
                .hint(t!("Export the key and name its variable with --key-env, or keep it in a file or a password manager for --key-cmd.")));
        }

        let model = self.choose_model(service, provider.model(), &client)?;
        // A default that is not written down gives way to the next when it is retired.
        if self.options.model.is_some() || service.models().first() != Some(&&*model) {
            lines.push(("models", model.clone()));
        }
        edit::provider(&lines)?;
        client.set_model(&model);
        let time = client.try_out(ui)?;
        ui.show_aside(&t!(
            "%{model} at %{address} answers, in %{time}.",
            model = model,
            address = client.address(),
            time = format!("{time:.1?}")
        ));

        if !self.make_default(&lines)? {
            return Ok(());
        }
        unexported.inspect(|(name, _)| {
            ui.warn(&t!("the key is not saved: export %{name} before you use xchat", name = name))
        });
        variable("XML_CHAT_PROVIDER").inspect(|name| {
            ui.warn(&t!(
                "XML_CHAT_PROVIDER chooses `%{name}`, so unset it to use this",
                name = name
            ))
        });
        Ok(())
    }

    /// False if the user says no.
    fn make_default(&self, lines: &Lines) -> Result<bool> {
        let path = self.options.config.clone().or(self.config.path.clone());
        let Rewrite { path, old, new } =
            edit::with_default(path.unwrap_or(paths::config_dir()?.join("config.ini")), lines)?;
        if old == new {
            self.ui.notice(&t!("%{file} says so already.", file = path.display()));
        }
        Ok(old == new || self.change_file(&path, old.as_bytes(), new.as_bytes())?)
    }

    fn choose_model(
        &self,
        service: &Service,
        usual: Option<&str>,
        client: &Client,
    ) -> Result<String> {
        let (ui, named) = (self.ui, self.options.model.as_deref());
        // Azure lists models, and takes only the names of deployments.
        let mut listed = match (!service.name.starts_with("azure")).then(|| client.models(ui)) {
            Some(Err(error))
                if error.kind == ErrorKind::Unreachable
                    && is_ollama(service)
                    && paths::find_program("ollama").is_none() =>
            {
                return Err(error.hint(t!("Install Ollama from https://ollama.com/download, and start it. If it runs elsewhere, set OLLAMA_HOST.")));
            }
            Some(Err(error)) if error.ends_the_run() => return Err(error),
            Some(Err(error))
                if error.kind != ErrorKind::Failed && (named.is_none() || is_ollama(service)) =>
            {
                return Err(error);
            }
            // Not every service has a list. Whatever else is wrong, the test request will say.
            Some(Err(error))
                if named.is_none() && usual.is_none() && service.models().is_empty() =>
            {
                ui.report(&error);
                Vec::new()
            }
            listed => listed.and_then(Result::ok).unwrap_or_default(),
        };
        let suggested = ollama::suggestion(ollama::memory());
        let preferred = service.models();
        let preferred =
            preferred.iter().find(|it| listed.iter().any(|name| name == *it)).or(preferred.first());
        let usual =
            if is_ollama(service) { Some(suggested.model) } else { usual.or(preferred.copied()) };
        listed.sort_by_key(|name| Some(name.as_str()) != usual);
        let is_listed = |name: &str| {
            listed.iter().any(|one| one == name || one.strip_suffix(":latest") == Some(name))
        };
        let mut choices: Vec<_> =
            listed.iter().take(MODELS_LISTED).map(|name| (name.clone(), String::new())).collect();
        if is_ollama(service) && !is_listed(suggested.model) {
            let about =
                t!("Suits this machine's memory; a download of %{size}", size = suggested.download)
                    .into_owned();
            choices.insert(
                if self.flags.pull { 0 } else { choices.len() },
                (suggested.model.into(), about),
            );
        }
        let model = match (named, choices.first(), usual) {
            (Some(name), ..) | (None, None, Some(name)) => name.to_owned(),
            (None, Some(_), _) if self.may_ask => {
                ui.choose(&t!("Which model?"), &choices, &listed)?
            }
            // Among a hosted service's hundreds, the first is no better a guess than any.
            (None, Some((first, _)), _)
                if service.start.is_some() || usual == Some(first) || choices.len() == 1 =>
            {
                first.clone()
            }
            (None, Some(_), _) => {
                return Err(Error::usage(t!("setup needs the model's name"))
                    .hint(crate::model::on_offer(usual.unwrap_or_default(), &listed)));
            }
            (None, None, None) => self.ask(&t!("The model's name: "), "--model")?,
        };
        if is_ollama(service) && !is_listed(&model) {
            let is_wanted = self.flags.pull
                || (self.may_ask && ui.offer(&t!("Download %{model} now?", model = model))?);
            if !is_wanted {
                return Err(Error::failed(t!("Ollama does not have %{model} yet", model = model))
                    .hint(t!("--pull downloads it.")));
            }
            client.pull(&model, ui)?;
        }
        Ok(model)
    }
}
