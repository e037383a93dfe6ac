//! What of the file system a confined command does not get to see.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};

use crate::os::paths;
use crate::os::private_files::is_private;
use crate::text::lists;

const MOST_LOOKED_AT: usize = 10_000;
/// Each is a mount.
const MOST_HIDDEN: usize = 300;
const SYSTEM_SECRETS: [&str; 5] =
    ["/etc/shadow", "/etc/shadow-", "/etc/gshadow", "/etc/gshadow-", "/etc/ssl/private"];
/// Dot-folders of the home folder that hold programs and libraries, and the settings that git needs.
const TOOLS: &str = ".asdf .bun .cargo/bin .cargo/git .cargo/registry .conda .config/git/config \
    .config/git/ignore .deno .ghcup .gitconfig .gitconfig.local .gitconfig-work .gitconfig-personal \
    .gitignore .gitignore_global .gitattributes .linuxbrew .local/bin .local/lib .local/pipx \
    .local/share/fnm .local/share/mise .local/share/pipx .local/share/pnpm .local/share/uv \
    .m2/repository .nix-profile .nvm .opam .pyenv .rbenv .rustup .sdkman .volta";

/// The private files and folders, by their real paths.
pub fn private_places(root: &Path) -> Vec<PathBuf> {
    let listed = |dir: PathBuf| dir.read_dir().into_iter().flatten().flatten().map(|it| it.path());
    let folders = paths::home().into_iter().chain(["/etc/ssh".into()]);
    let own =
        [paths::config_dir(), paths::data_dir(), Ok(paths::runtime_dir())].into_iter().flatten();
    let found = folders.flat_map(listed).filter(|path| is_private(path)).chain(own);
    let all = found.chain(further_down(root)).chain(SYSTEM_SECRETS.map(PathBuf::from));
    let real = all.filter_map(|path| path.canonicalize().ok());
    // A link such as ~/.tools may lead to a folder of the system, or to the home folder itself.
    let is_too_wide = |path: &Path| {
        path.components().count() < 3 || paths::home().is_ok_and(|home| home.starts_with(path))
    };
    let mut places: Vec<_> =
        real.filter(|path| (path.is_dir() || path.is_file()) && !is_too_wide(path)).collect();
    places.sort();
    places.dedup_by(|inner, outer| inner.starts_with(outer));
    places
}

/// Those in the home folder's other projects and backups, as far as a quick look finds them.
fn further_down(root: &Path) -> Vec<PathBuf> {
    let (mut found, mut open, mut seen) = (Vec::new(), VecDeque::from_iter(paths::home()), 0);
    while let Some(folder) =
        open.pop_front().filter(|_| seen < MOST_LOOKED_AT && found.len() < MOST_HIDDEN)
    {
        for entry in folder.read_dir().into_iter().flatten().flatten().take(MOST_LOOKED_AT) {
            let (path, name) = (entry.path(), entry.file_name());
            seen += 1;
            if is_private(&path) {
                found.push(path);
            } else if entry.file_type().is_ok_and(|kind| kind.is_dir())
                && path != root
                && !lists(".git node_modules site-packages target", &name.to_string_lossy())
            {
                open.push_back(path);
            }
        }
    }
    found
}

/// What stays readable inside those, by its real path.
pub fn tools() -> Vec<PathBuf> {
    let in_home = paths::home()
        .into_iter()
        .flat_map(|home| TOOLS.split_whitespace().map(move |it| home.join(it)));
    in_home.chain(paths::program_dirs()).filter_map(|path| path.canonicalize().ok()).collect()
}
