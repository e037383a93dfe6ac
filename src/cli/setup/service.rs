//! Which service, where it is, and where its key comes from.

use rust_i18n::t;

use super::Wizard;
use crate::cli::arguments::Setup;
use crate::config::edit::Lines;
use crate::config::{SERVICES, Service, parse_url, variable};
use crate::error::{Error, Result};
use crate::event::Observer;
use crate::gate::Frontend;
use crate::os::paths;
use crate::text;

const NO_MODEL: &str = "none";

pub struct Chosen {
    pub service: &'static Service,
    pub lines: Lines,
    /// A variable that is not set yet, with the key that the user has typed for the test.
    pub unexported: Option<(String, String)>,
}

impl Wizard<'_> {
    pub(super) fn choose_service(&self) -> Result<Option<Chosen>> {
        let options = self.options;
        let name = match options.provider.clone() {
            _ if self.flags.no_model => return Ok(None),
            Some(name) => name,
            None if options.base_url.is_some() => "other".into(),
            None if self.may_ask => self.ask_service()?,
            None if self.is_about_a_model() => {
                return Err(Error::usage(t!("setup needs to know which service that is for"))
                    .hint(t!("Name it with -p, or give its address with --base-url.")));
            }
            None => NO_MODEL.into(),
        };
        if name == NO_MODEL {
            return Ok(None);
        }
        let service = Service::named(&name).ok_or_else(|| {
            Error::usage(t!("there is no preset `%{name}`", name = name))
                .hint(text::offer(&name, &Service::names()))
        })?;
        let mut chosen =
            Chosen { service, lines: vec![("preset", service.name.into())], unexported: None };
        if !service.is_local() {
            chosen.lines.push(("base_url", self.address(service)?));
            self.choose_key(&mut chosen)?;
        }
        Ok(Some(chosen))
    }

    fn is_about_a_model(&self) -> bool {
        let Setup { key_env, key_cmd, ca_file, pull, .. } = self.flags;
        self.options.model.is_some()
            || key_env.is_some()
            || key_cmd.is_some()
            || ca_file.is_some()
            || *pull
    }

    fn ask_service(&self) -> Result<String> {
        let has_key = |service: &Service| service.key_variable().and_then(variable).is_some();
        let is_installed = |service: &Service| {
            service.start.and_then(|start| paths::find_program(start.split(' ').next()?)).is_some()
        };
        let mut services: Vec<_> = SERVICES.iter().collect();
        services.sort_by_key(|service| {
            (
                !service.is_local(),
                !has_key(service) && !is_installed(service),
                service.name != "ollama",
            )
        });
        let about = |service: &Service| match service.key_variable() {
            _ if service.is_local() => {
                t!("xchat's own model: no account, and no network after one download").into_owned()
            }
            _ if service.name == "other" => t!("Any other service").into_owned(),
            Some(name) if has_key(service) => {
                t!("%{service}; $%{name} is set", service = service.title, name = name).into_owned()
            }
            _ if is_installed(service) => {
                t!("%{service}, on this machine; installed", service = service.title).into_owned()
            }
            _ if service.start.is_some() => {
                t!("%{service}, on this machine", service = service.title).into_owned()
            }
            _ => service.title.to_owned(),
        };
        let mut choices: Vec<_> =
            services.iter().map(|service| (service.name.to_owned(), about(service))).collect();
        let is_configured = !self.config.settings.providers.is_empty();
        let (place, about) = if is_configured {
            (0, t!("Keep what is configured"))
        } else {
            (choices.len(), t!("No model for now"))
        };
        choices.insert(place, (NO_MODEL.into(), about.into()));
        self.ui.choose(&t!("Which service?"), &choices, &[])
    }

    fn address(&self, service: &Service) -> Result<String> {
        let usual = service.url().filter(|url| url.unset.is_none()).map(|url| url.text);
        let address = match self.options.base_url.clone().or(usual) {
            Some(address) => address,
            None => self.ask(&t!("Its address: "), "--base-url")?,
        };
        let address = service.url_at(address.trim());
        let url = parse_url(&address)?;
        if url.password().is_some()
            || !url.username().is_empty()
            || self.config.secrets.masker.mask(&address) != address
        {
            return Err(Error::usage(t!(
                "that address holds a secret, and setup never writes one to disk"
            ))
            .hint(t!("Put it in the config yourself, with a ${VARIABLE} for the secret.")));
        }
        Ok(address)
    }

    fn choose_key(&self, chosen: &mut Chosen) -> Result<()> {
        let (ui, service) = (self.ui, chosen.service);
        let usual =
            service.key_variable().filter(|name| service.needs_key() || variable(name).is_some());
        let (mut name, mut command) =
            (self.flags.key_env.clone().or(usual.map(String::from)), self.flags.key_cmd.clone());
        let is_open =
            name.as_ref().map_or(service.start.is_none(), |name| variable(name).is_none());
        if self.may_ask && command.is_none() && self.flags.key_env.is_none() && is_open {
            let in_variable =
                name.as_ref().map_or(t!("In an environment variable").into(), |name| {
                    t!("In $%{name}, which I will export", name = name).into_owned()
                });
            let mut ways = vec![
                ("variable".to_owned(), in_variable),
                ("command".into(), t!("A command prints it, as `pass show NAME` does").into()),
            ];
            ways.extend(name.is_none().then(|| ("none".into(), t!("It needs no key").into())));
            match ui
                .choose(&t!("Where is the key? It is never written to disk."), &ways, &[])?
                .as_str()
            {
                "command" => command = Some(self.ask(&t!("The command: "), "--key-cmd")?),
                "variable" if name.is_none() => {
                    name = Some(self.ask(&t!("The variable's name: "), "--key-env")?)
                }
                _ => {}
            }
        }
        // What stands where a name or a command should may be the key itself, so it is not quoted back.
        let is_plain = |text: &str| self.config.secrets.masker.mask(text) == text;
        if let Some(command) = command {
            let program = command.split_whitespace().next().unwrap_or_default();
            if !is_plain(&command)
                || (paths::find_program(program).is_none()
                    && !paths::expand_home(program).is_file())
            {
                return Err(Error::usage(t!(
                    "that is no command that is installed, or it holds a secret"
                ))
                .hint(t!("Give one that prints the key, such as `pass show openai`.")));
            }
            chosen.lines.push(("api_key_cmd", command));
        } else if let Some(name) = name.as_deref().map(|name| name.trim_start_matches('$')) {
            let is_set = variable(name).is_some();
            if !text::is_variable_name(name)
                || !is_plain(name)
                || (!is_set && name.contains(char::is_lowercase))
            {
                return Err(Error::usage(t!("that is not the name of a variable"))
                    .hint(t!("Give its name, such as MY_API_KEY, and not the key.")));
            } else if !is_set {
                let missing = Error::failed(t!("$%{name} is not set", name = name))
                    .hint(t!("Export %{name}, or give a command with --key-cmd.", name = name));
                ui.notice(&t!("$%{name} is not set.", name = name));
                let typed = if self.may_ask {
                    ui.ask_secret(&t!("The key, for a test only (not shown): "))?
                } else {
                    None
                };
                chosen.unexported = Some((name.to_owned(), typed.ok_or(missing)?));
            }
            chosen.lines.push(("api_key", format!("${{{name}}}")));
        }
        Ok(())
    }

    /// An answer that there is no going on without.
    pub(super) fn ask(&self, prompt: &str, flag: &str) -> Result<String> {
        let typed = if self.may_ask { self.ui.ask_text(prompt)? } else { None };
        typed.filter(|typed| !typed.is_empty()).ok_or_else(|| {
            Error::usage(t!(
                "setup needs %{what}",
                what = prompt.trim_end_matches([':', '：', ' ']).to_lowercase()
            ))
            .hint(t!("Give it with %{flag}.", flag = flag))
        })
    }
}
