//! Where a written path leads, worked out from its text alone.

use std::path::{Component, Path, PathBuf};

use super::Surroundings;
use crate::text::lists;

pub fn home(at: &Surroundings) -> PathBuf {
    at.home.clone().unwrap_or_else(|| "/home/user".into())
}

/// The path that `target` names for a command that runs in `folder`.
pub fn resolve(target: &str, folder: &Path, at: &Surroundings) -> PathBuf {
    let target = &target.replace("%/}", "}");
    let (first, rest) = target.split_once('/').unwrap_or((target, ""));
    let rest = rest.trim_start_matches('/');
    let variable = first.strip_prefix('$').map(|name| name.trim_matches(['{', '}']));
    let path = match (first, variable.map(|name| name.split(':').next().unwrap_or(name))) {
        ("~", _) | (_, Some("HOME" | "ZDOTDIR")) => home(at).join(rest),
        (_, Some("XDG_CONFIG_HOME")) => home(at).join(".config").join(rest),
        (_, Some("__fish_config_dir")) => home(at).join(".config/fish").join(rest),
        (_, Some("HISTFILE")) => home(at).join(".sh_history"),
        (_, Some("PWD" | "(pwd)")) => folder.join(rest),
        _ if first.starts_with('~') && home(at).ends_with(&first[1..]) => home(at).join(rest),
        _ if first.starts_with('~') => Path::new("/home").join(&first[1..]).join(rest),
        _ => folder.join(target),
    };
    normalize(&path)
}

/// The folder that `target` names or, as in `folder/*`, stands for the whole of.
pub fn place(target: &str, folder: &Path, at: &Surroundings) -> PathBuf {
    let mut path = resolve(target, folder, at);
    let is_everything = |name: &str| matches!(name, "*" | "**" | ".*");
    while path.file_name().and_then(|name| name.to_str()).is_some_and(is_everything) {
        path.pop();
    }
    path
}

/// A path as the rules spell it, with `~` for anyone's home folder.
pub fn abbreviated(path: &Path, at: &Surroundings) -> String {
    let in_a_home = path.strip_prefix(home(at)).or_else(|_| path.strip_prefix("/root")).ok();
    let in_a_home = in_a_home.filter(|_| home(at) != Path::new("/")).or_else(|| {
        let homes = path.strip_prefix("/home").or_else(|_| path.strip_prefix("/Users"));
        let mut parts = homes.ok()?.components();
        parts.next().map(|_| parts.as_path())
    });
    match in_a_home {
        Some(rest) if rest.as_os_str().is_empty() => "~".to_owned(),
        Some(rest) => format!("~/{}", rest.display()),
        None => as_on_linux(path),
    }
}

/// On macOS, `/etc` is a link to `/private/etc`, and `/ETC` is the same.
pub fn as_on_linux(path: &Path) -> String {
    let written = path.display().to_string();
    let mut parts: Vec<_> = written.split('/').map(String::from).collect();
    if parts.len() > 2 && parts[1].eq_ignore_ascii_case("private") {
        parts.remove(1);
    }
    if let Some(top) =
        parts.get_mut(1).filter(|it| lists("etc var usr bin sbin dev", &it.to_lowercase()))
    {
        top.make_ascii_lowercase();
    }
    parts.join("/")
}

/// `/{a,b}` as `/a` and `/b`.
pub fn brace_alternatives(target: &str) -> Vec<String> {
    let parts =
        target.rsplit_once('{').and_then(|(start, rest)| Some((start, rest.split_once('}')?)));
    match parts.filter(|(_, (choices, _))| choices.contains(',')) {
        Some((start, (choices, end))) => {
            choices.split(',').map(|choice| [start, choice, end].concat()).collect()
        }
        None => vec![target.to_owned()],
    }
}

pub fn normalize(path: &Path) -> PathBuf {
    path.components().fold(PathBuf::new(), |mut path, component| {
        if component == Component::ParentDir {
            path.pop();
        } else {
            path.push(component);
        }
        path
    })
}
