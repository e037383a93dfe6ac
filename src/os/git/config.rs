//! A git config file, and whether anything in it could make git run a program.

use std::path::Path;

use super::read;
use crate::text::wildcard::fits_listed;

/// Keys through which no command that only reads can be made to start a program. Any other might be one.
/// `core.fsmonitor` and `core.hookspath` are overridden, or else looked into.
const INERT: &str = "core.repositoryformatversion core.filemode core.bare core.logallrefupdates \
    core.ignorecase core.precomposeunicode core.symlinks core.autocrlf core.eol core.safecrlf \
    core.quotepath core.worktree core.sparsecheckout core.sparsecheckoutcone core.untrackedcache \
    core.commitgraph core.longpaths core.sharedrepository core.whitespace core.abbrev core.hookspath \
    core.fsmonitor core.trustctime core.checkstat core.preloadindex core.excludesfile core.sshcommand \
    core.editor index.sparse index.version feature.manyfiles \
    extensions.objectformat extensions.refstorage extensions.worktreeconfig \
    remote.*.url remote.*.pushurl remote.*.fetch remote.*.push remote.*.tagopt remote.*.prune \
    remote.*.gh-resolved remote.*.glab-resolved remote.pushdefault branch.* \
    submodule.*.url submodule.*.active submodule.*.branch submodule.active submodule.recurse \
    user.name user.email user.signingkey commit.gpgsign commit.template tag.gpgsign gpg.format \
    pull.rebase pull.ff push.default push.autosetupremote push.followtags fetch.prune \
    merge.conflictstyle merge.ff rebase.autostash rebase.autosquash rerere.enabled \
    init.defaultbranch status.showuntrackedfiles gc.auto maintenance.auto maintenance.strategy \
    receive.denycurrentbranch alias.* color.* advice.* gui.* gitflow.* http.* credential.* \
    lfs.repositoryformatversion lfs.http*.access lfs.http*.locksverify";

#[derive(Default)]
pub struct Config {
    /// Such as `branch.main.merge`, with its value.
    entries: Vec<(String, String)>,
    /// git may read some line otherwise than we do.
    is_doubtful: bool,
}

impl Config {
    pub fn read(file: &Path) -> Self {
        match read(file) {
            Some(text) => Self::parse(&text),
            None => Self { entries: Vec::new(), is_doubtful: file.symlink_metadata().is_ok() },
        }
    }

    fn parse(text: &str) -> Self {
        let (mut config, mut section) = (Self::default(), String::new());
        for mut line in text.lines().map(str::trim_ascii) {
            if let Some((name, rest)) = header(line) {
                (section, line) = (name, rest.trim_ascii());
            }
            if line.is_empty() || line.starts_with(['#', ';']) {
                continue;
            }
            let (key, value) = line.split_once('=').unwrap_or((line, ""));
            config.is_doubtful |= !is_name(key.trim_ascii()) || value.ends_with('\\');
            let key = format!("{section}.{}", key.trim_ascii().to_lowercase());
            config.entries.push((key, value.trim_ascii().to_owned()));
        }
        config
    }

    pub fn is_inert(&self) -> bool {
        !self.is_doubtful && self.entries.iter().all(|(key, _)| fits_listed(INERT, key))
    }

    pub fn keys_under(&self, prefix: &str) -> impl Iterator<Item = &str> {
        self.entries.iter().filter_map(move |(key, _)| key.strip_prefix(prefix))
    }

    pub fn aliases(&self) -> impl Iterator<Item = (String, String)> {
        self.entries.iter().filter_map(|(key, value)| {
            let parts: Vec<_> = value.split("\\\"").map(|part| part.replace('"', "")).collect();
            Some((key.strip_prefix("alias.")?.to_owned(), parts.join("\"")))
        })
    }

    /// The other files that it draws in, whatever their conditions.
    pub fn includes(&self) -> impl Iterator<Item = String> {
        let entries = self.entries.iter().filter(|(key, _)| fits_listed("include*.path", key));
        entries.map(|(_, path)| path.replace('"', ""))
    }

    pub fn has(&self, key: &str) -> bool {
        self.value(key).is_some()
    }

    /// As it is written, quotes and all.
    pub fn value(&self, key: &str) -> Option<&str> {
        self.entries.iter().rfind(|(known, _)| known == key).map(|(_, value)| value.as_str())
    }
}

fn is_name(text: &str) -> bool {
    !text.is_empty() && text.chars().all(|c| c.is_ascii_alphanumeric() || c == '-')
}

/// `[branch "main"]` as `branch.main`, and what follows it on its line.
fn header(line: &str) -> Option<(String, &str)> {
    let inside = line.strip_prefix('[')?;
    let (name, rest) = inside.split_at(inside.find([' ', ']'])?);
    let name = Some(name.to_lowercase()).filter(|name| is_name(name))?;
    match rest.strip_prefix(" \"") {
        Some(quoted) => {
            let (subsection, rest) = quoted.split_once('"').filter(|(it, _)| !it.contains('\\'))?;
            Some((format!("{name}.{subsection}"), rest.strip_prefix(']')?))
        }
        None => Some((name, rest.strip_prefix(']')?)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_keys_that_are_known_are_inert() {
        let cloned = "[core]\n\tfileMode = true\n; note\n[remote \"origin\"]\n\turl = a\n[branch \"a/b\"]\n\tremote = origin\n";
        assert!(Config::parse(cloned).is_inert());
        for added in [
            "[lfs \"extension.x\"]\nclean = x",
            "[lfs.extension.x]\nclean = x",
            "[core] pager = x",
            "[CORE]\nPager",
            "[includeIf \"gitdir:/\"]\npath = x",
            "[diff \"x\"]\ntextconv = x",
            "[core]\nbare = \\\n[alias]\npager = x",
            "[alias][core]\npager = x",
            "[remote \"a]#\"] uploadpack = x",
            "[some-new-tool]\nrun = x",
        ] {
            assert!(!Config::parse(&format!("{cloned}{added}\n")).is_inert(), "{added}");
        }
    }
}
