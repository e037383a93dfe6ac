//! `xchat model`: the models that run on this machine, in xchat's own engine.

use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

use rust_i18n::t;

use super::arguments::{ModelAction, Options};
use super::load;
use crate::agent::prompt::brief;
use crate::config::models::{self, Offer};
use crate::config::{Config, Flags};
use crate::error::{Error, Result};
use crate::event::Observer;
use crate::model::{self, engine};
use crate::os::{fs, paths};
use crate::terminal::Ui;
use crate::text;

pub fn run(options: &Options, action: ModelAction, ui: &Ui) -> Result<()> {
    match action {
        ModelAction::Install { model } => {
            install(model.as_deref(), options, ui)?;
            let other =
                load::config(options, ui)?.endpoint().ok().flatten().filter(|it| !it.is_local());
            ui.notice(&match other {
                Some(other) => t!("It answers when %{address} cannot be reached, and with `-p local`.", address = other.address()).into_owned(),
                None => t!("Type what you want and press Ctrl-G, or try: xchat cmd which process uses port 8080").into(),
            });
            Ok(())
        }
        ModelAction::List => list(ui),
        ModelAction::Remove { name } => remove(name.as_deref(), options.yes, ui),
        ModelAction::Stop => {
            ui.notice(&if engine::stop(ui)? {
                t!("The engine has stopped.")
            } else {
                t!("The engine is not running.")
            });
            Ok(())
        }
    }
}

/// Makes the model that `wanted` names, or else the default, the one in use.
pub fn install(wanted: Option<&str>, options: &Options, ui: &Ui) -> Result<()> {
    engine::program()?;
    let offers = models::offers();
    let offer =
        offers.iter().find(|offer| wanted.is_none_or(|name| name.eq_ignore_ascii_case(offer.name)));
    let wanted = offer.map_or(wanted.unwrap_or_default(), |offer| offer.name);
    let name = match (models::find(Some(wanted)), offer, paths::expand_home(wanted)) {
        (Ok(name), ..) if models::path(&name)?.exists() => name,
        (_, Some(offer), _) => download(offer, options, ui)?,
        (.., file) if file.exists() || wanted.contains('/') || wanted.ends_with(".gguf") => {
            return link(&file, ui);
        }
        _ => {
            let names: Vec<_> = offers.iter().map(|offer| offer.name).collect();
            return Err(Error::usage(t!(
                "`%{name}` is no model on offer, and no file",
                name = wanted
            ))
            .hint(text::offer(wanted, &names)));
        }
    };
    take_into_use(&name, ui)
}

fn download(offer: &Offer, options: &Options, ui: &Ui) -> Result<String> {
    let Offer { name, repository, gigabytes, licence, .. } = offer;
    if options.offline {
        return Err(Error::failed(t!("a download needs a connection, and --offline allows none"))
            .hint(t!("Give the path of a GGUF file that you have.")));
    }
    ui.notice(&t!("%{name} is a download of %{gigabytes} GB from %{repository} on Hugging Face, under the %{licence} licence. It takes a little more than that of memory while it runs.", name = name, gigabytes = gigabytes, repository = repository, licence = licence));
    if !options.yes && !ui.confirm(&t!("Download it?"))? {
        return Err(
            Error::declined(t!("nothing was downloaded")).hint(t!("--yes agrees beforehand."))
        );
    }
    model::download(offer, &models::path(name)?, ui).map(|()| (*name).to_owned())
}

/// A file that does not load leaves all as it was.
fn link(file: &Path, ui: &Ui) -> Result<()> {
    let file = fs::open_regular(file)
        .and_then(|_| std::path::absolute(file))
        .map_err(|error| Error::io("read", file, &error))?;
    let stem = file
        .file_stem()
        .unwrap_or_default()
        .to_string_lossy()
        .replace(|c: char| c.is_whitespace() || c.is_control(), "-");
    let stem = stem.trim_start_matches('.');
    let is_it = |path: &PathBuf| path.canonicalize().ok() == file.canonicalize().ok();
    for number in 1.. {
        let name = if number == 1 { stem.to_owned() } else { format!("{stem}-{number}") };
        let path = models::path(&name)?;
        if is_it(&path) {
            return take_into_use(&name, ui);
        } else if path.symlink_metadata().is_err() {
            let made =
                fs::create_private_dirs(&models::dir()?).and_then(|()| symlink(&file, &path));
            made.map_err(|error| Error::io("make", &path, &error))?;
            return take_into_use(&name, ui).inspect_err(|_| _ = std::fs::remove_file(&path));
        }
    }
    Ok(())
}

/// The trial has the engine read and save the prompt's start, so that the first real request need not.
fn take_into_use(name: &str, ui: &Ui) -> Result<()> {
    let flags =
        Flags { provider: Some("local".into()), model: Some(name.into()), ..Flags::default() };
    let mut config = Config::empty().under(flags);
    let mut client = model::connect(model::needed_endpoint(&config)?, &mut config)?;
    client.time(brief::trial(), ui)?;
    models::choose(name)?;
    ui.notice(&t!("%{name} is installed, and in use.", name = name));
    Ok(())
}

fn list(ui: &Ui) -> Result<()> {
    let (installed, mut rows) = (models::installed(), Vec::new());
    for (index, name) in installed.iter().enumerate() {
        let path = models::path(name)?;
        let size = path.metadata().map_or(t!("missing").into(), |found| text::size(found.len()));
        let state = match index {
            0 if engine::running().is_some() => t!("in use, and running"),
            0 => t!("in use"),
            _ => t!("installed"),
        };
        let place = path.read_link().unwrap_or(path);
        rows.push((
            name.clone(),
            t!("%{size}, %{state}: %{path}", size = size, state = state, path = place.display())
                .into_owned(),
        ));
    }
    for Offer { name, gigabytes, licence, about, .. } in models::offers() {
        if !installed.iter().any(|known| known == name) {
            rows.push((
                name.to_owned(),
                t!(
                    "%{gigabytes} GB to download, %{licence}: %{about}",
                    gigabytes = gigabytes,
                    licence = licence,
                    about = about
                )
                .into_owned(),
            ));
        }
    }
    ui.print_pairs(rows)
}

fn remove(name: Option<&str>, assumes_yes: bool, ui: &Ui) -> Result<()> {
    let name = models::find(name)?;
    let path = models::path(&name)?;
    let own = path.read_link().ok();
    if own.is_none()
        && !assumes_yes
        && !ui.confirm(&t!("Delete the downloaded %{name}?", name = name))?
    {
        return Err(Error::declined(t!("nothing was removed")).hint(t!("--yes agrees beforehand.")));
    }
    engine::stop(ui)?;
    std::fs::remove_file(&path).map_err(|error| Error::io("delete", &path, &error))?;
    ui.notice(&match own {
        Some(file) => {
            t!("Removed %{name}. Your file %{file} stays.", name = name, file = file.display())
                .into_owned()
        }
        None => t!("Removed %{name}.", name = name).into_owned(),
    });
    Ok(())
}
