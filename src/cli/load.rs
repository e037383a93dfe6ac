//! The config for this run, and a model to go with it.

use super::arguments::Options;
use crate::config::{Config, Flags, FolderConfig, KeySource, Untrusted};
use crate::error::Result;
use crate::event::Observer;
use crate::model::{self, Client};
use crate::terminal::{self, Ui};

/// For whatever sends shell context, and so must not heed a folder that is not trusted.
pub fn config(options: &Options, ui: &Ui) -> Result<Config> {
    Ok(completed(Config::load(options.config.as_deref(), Untrusted::Ignore)?, options, ui))
}

/// Adds the flags, and says what of the files took no effect.
pub fn completed(config: Config, options: &Options, ui: &Ui) -> Config {
    config.warnings.iter().for_each(|warning| ui.warn(warning));
    match &config.folder {
            FolderConfig::Ignored => ui.notice("./xml_chat.ini is ignored until you run `xchat trust` here"),
            FolderConfig::Restricted { withheld, .. } if !withheld.is_empty() => ui.warn(&format!(
                "./xml_chat.ini is not trusted, so this has no effect until you run `xchat trust` here: {}",
                withheld.join(", ")
            )),
            _ => {}
        }
    config.under(flags(options))
}

pub fn flags(options: &Options) -> Flags {
    Flags {
        provider: options.provider.clone(),
        model: options.model.clone(),
        base_url: options.base_url.clone(),
        api_key: options.api_key.clone(),
        offline: options.offline,
        yes: options.yes,
        no_stream: options.no_stream,
        no_tokens: options.no_tokens,
        no_sandbox: options.no_sandbox,
    }
}

/// For a conversation, where a missing key is asked for on a terminal.
pub fn client(config: &mut Config, ui: &Ui) -> Result<Client> {
    let mut endpoint = model::needed_endpoint(config)?;
    if let KeySource::Missing(missing) = &endpoint.key
        && terminal::is_interactive()
    {
        ui.notice(&missing.message);
        let prompt = format!("API key for {} (for this run only): ", endpoint.host());
        endpoint.key = KeySource::Given(ui.ask_secret(&prompt)?.ok_or_else(|| missing.clone())?);
        endpoint.key_place = Some("what you typed".into());
    }
    model::connect(endpoint, config)
}
