//! Which config is in use and why, and whether its model answers.

use std::path::Path;

use super::Finding;
use crate::agent::prompt::brief;
use crate::cli::arguments::Options;
use crate::config::{Config, Endpoint, FOLDER_FILE, FolderConfig, own_files, variable};
use crate::error::Result;
use crate::model;
use crate::terminal::Ui;

pub fn config(options: &Options, config: &Config) -> Vec<Finding> {
    let present: Vec<_> = own_files().into_iter().flatten().filter(|path| path.exists()).collect();
    let Some(path) = &config.path else {
        return vec![Finding::good(
            "config",
            "There is no file, so the defaults and the environment apply.",
        )];
    };
    let why = match () {
        () if options.config.is_some() => "--config names it",
        () if path == Path::new(FOLDER_FILE) => "this folder is trusted",
        () => "it is the first of your own that exists",
    };
    let mut findings = vec![Finding::good("config", format!("{}, since {why}.", path.display()))];
    if let [first, second] = present.as_slice()
        && first == path
    {
        let text = format!("{} is not read, since the file above comes first.", second.display());
        findings.push(Finding::absent("config", text, "Join the two, or remove one."));
    }
    findings.extend(
        config
            .warnings
            .iter()
            .map(|warning| Finding::broken("config", warning, "Correct or remove that line.")),
    );
    findings
}

pub fn provider(config: &mut Config, ui: &Ui) -> Result<Vec<Finding>> {
    let mut findings = Vec::from_iter(matches!(config.folder, FolderConfig::Ignored).then(|| {
        Finding::absent(
            "config",
            format!("{FOLDER_FILE} is not trusted, and so not read."),
            "Read it, then run `xchat trust`.",
        )
    }));
    let outcome = try_model(config, ui, &mut findings);
    findings.extend(outcome.err().map(|error| Finding::from_error("model", error)).transpose()?);
    let is_in_use = config.endpoint().is_ok_and(|found| found.is_some_and(|it| it.is_local()));
    if let Some(stand_in) = config.local_endpoint().filter(|_| !is_in_use && !config.flags.offline)
    {
        let outcome = time_local(stand_in, config, ui, &mut findings);
        findings
            .extend(outcome.err().map(|error| Finding::from_error("model", error)).transpose()?);
    }
    Ok(findings)
}

fn try_model(config: &mut Config, ui: &Ui, findings: &mut Vec<Finding>) -> Result<()> {
    let Some(endpoint) = config.endpoint()? else {
        findings.push(match config.flags.offline {
            true => Finding::absent("model", "Not tried.", "Leave out --offline to try it."),
            false => Finding::absent(
                "model",
                "None is configured, so only the notebooks answer.",
                model::HOW_TO_CONFIGURE,
            ),
        });
        return Ok(());
    };
    let chosen = match config.provider()? {
        Some(provider) if config.flags.provider.is_some() => {
            format!("{}, from --provider", provider.name)
        }
        Some(provider) if variable("XML_CHAT_PROVIDER").is_some() => {
            format!("{}, from XML_CHAT_PROVIDER", provider.name)
        }
        Some(provider) => format!("[{}] in the config", provider.name),
        None if endpoint.is_local() => "local, since no other is configured".into(),
        None => "From the flags and the OPENAI_ variables".into(),
    };
    let key = endpoint
        .key_place
        .as_ref()
        .map_or("no key".into(), |place| format!("the key from {place}"));
    findings
        .push(Finding::good("provider", format!("{chosen}: {}, with {key}.", endpoint.address())));
    if endpoint.is_local() {
        return time_local(endpoint, config, ui, findings);
    }
    let mut client = model::connect(endpoint, config)?;
    let time = client.try_out(ui)?;
    findings.push(Finding::good("model", format!("{} answers, in {time:.1?}.", client.model())));
    let learnt = client.quirks().learnt().map(|quirk| format!("It {}.", quirk.explanation()));
    findings.extend(learnt.map(|text| {
        Finding::absent("model", text, "xchat works all the same. Another model may do more.")
    }));
    if client.is_small(ui)? {
        findings.push(Finding::good(
            "model",
            "It is small, so for a command it gets a short prompt and no tools.",
        ));
    }
    Ok(())
}

fn time_local(
    endpoint: Endpoint,
    config: &mut Config,
    ui: &Ui,
    findings: &mut Vec<Finding>,
) -> Result<()> {
    let (was_running, mut client) =
        (model::engine::running().is_some(), model::connect(endpoint, config)?);
    let (first, warm) = (client.time(brief::trial(), ui)?, client.time(brief::trial(), ui)?);
    let cold =
        if was_running { String::new() } else { format!(", and from a cold start in {first:.1?}") };
    findings.push(Finding::good(
        "model",
        format!("{} on this machine answers in {warm:.1?}{cold}.", client.model()),
    ));
    Ok(())
}
