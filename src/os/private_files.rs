//! The files that no model reads without a yes: credentials, histories, and the home folder's dot-files.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use super::paths;
use crate::text::wildcard::{fits, fits_listed};

/// Of a file, in lower case.
const NAMES: &str = ".env .env.* .env-* *.env .envrc .dev.vars .pgpass pgpass.conf .pg_service.conf .my.cnf \
    .mylogin.cnf .netrc _netrc .authinfo* .npmrc .yarnrc.yml .pypirc .git-credentials .htpasswd htpasswd \
    .dockercfg .s3cfg .boto .vault-token .vault_pass* rclone.conf kubeconfig *.kubeconfig auth.json \
    credentials credentials.* *-credentials.json *_credentials.json client_secret*.json \
    service-account*.json service_account*.json secrets secrets.* .secrets *.secrets shadow gshadow \
    id_rsa* id_dsa* id_ecdsa* id_ed25519* ssh_host_*_key *.pem *.key *.p12 *.pfx *.ppk *.jks *.keystore \
    *.kdbx *.keytab *.ovpn *.tfstate *.tfstate.* *.tfvars cookies.txt xml_chat.ini \
    passwords passwords.* *password.txt *passwords.txt token.json tokens.json *deploy_key *.p8 admin.conf \
    wg*.conf env.local .env_* .flaskenv local.settings.json wp-config.php database.yml *accesskeys.csv \
    logins.json netrc pgpass .rhistory *sh_history consolehost_history.txt \
    .*_history .*-history .history .histfile .zhistory fish_history .dbshell .lesshst .viminfo";
/// What is made to be shared, and source code that only deals with secrets.
const OPEN_NAMES: &str =
    "*.example *.sample *.template *.dist *.pub *.md *.rs *.go *.py *.js *.ts *.java *.rb *.c *.h";
/// Wherever they are, as in a backup or in another user's home.
const FOLDERS: [&str; 7] =
    [".ssh", ".gnupg", ".aws", ".azure", ".kube", ".password-store", ".secrets"];

/// Whether the last part of `path` is the name of such a file.
pub fn has_private_name(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    // A backup is as private as its original.
    let endings = [".bak", ".old", ".orig", ".backup", "~"];
    let name = endings.iter().find_map(|ending| name.strip_suffix(ending)).unwrap_or(&name);
    // A search or a knowledge base asks this of every file.
    static PATTERNS: LazyLock<Vec<&str>> =
        LazyLock::new(|| NAMES.split_ascii_whitespace().collect());
    let agrees = |of_pattern: Option<&u8>, of_name: Option<&u8>| {
        of_pattern == Some(&b'*') || of_pattern == of_name
    };
    let may_fit = |pattern: &[u8]| {
        agrees(pattern.first(), name.as_bytes().first())
            && agrees(pattern.last(), name.as_bytes().last())
    };
    PATTERNS.iter().any(|it| may_fit(it.as_bytes()) && fits(it, name))
        && !fits_listed(OPEN_NAMES, name)
}

/// `path` is absolute. Symlinks in it are not followed.
pub fn is_private(path: &Path) -> bool {
    static PLACES: LazyLock<(Vec<PathBuf>, Vec<PathBuf>)> = LazyLock::new(|| {
        let both = |path: PathBuf| path.canonicalize().into_iter().chain([path]);
        let own = [paths::config_dir(), paths::data_dir(), Ok(paths::runtime_dir())];
        (
            paths::home().into_iter().flat_map(both).collect(),
            own.into_iter().flatten().flat_map(both).collect(),
        )
    });
    let (homes, own) = &*PLACES;
    let is_dot_file = |home: &PathBuf| {
        let first = path.strip_prefix(home).ok().and_then(|below| below.iter().next());
        first.is_some_and(|name| name.as_encoded_bytes().starts_with(b".") && name != "..")
    };
    homes.iter().any(is_dot_file)
        || own.iter().any(|folder| path.starts_with(folder))
        || path.iter().any(|part| FOLDERS.iter().any(|folder| part.eq_ignore_ascii_case(folder)))
        || (path.starts_with("/proc") && path.ends_with("environ"))
        || (has_private_name(path) && !path.is_dir())
}

/// Whether `path` is private as it is written, or by where it leads.
pub fn leads_to_private(path: &Path) -> bool {
    is_private(path) || path.canonicalize().is_ok_and(|real| is_private(&real))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn credentials_and_histories_are_told_from_their_look_alikes() {
        for name in [
            ".env",
            "prod.env",
            ".env.local",
            ".pgpass.bak",
            ".zsh_history",
            "bash_history.bak",
            "passwords.txt",
            "ID_RSA",
            "x/.ssh/any",
            "x/.AWS/any",
        ] {
            assert!(is_private(&Path::new("/no/work").join(name)), "{name}");
        }
        for name in
            [".env.example", "id_rsa.pub", "secrets.rs", "history.txt", ".gitignore", "environment"]
        {
            assert!(!is_private(&Path::new("/no/work").join(name)), "{name}");
        }
    }
}
