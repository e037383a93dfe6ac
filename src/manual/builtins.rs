//! What each shell does itself, and where that is documented.

use std::path::PathBuf;
use std::rc::Rc;

use super::{Manuals, Page, help, locate};
use crate::os::paths;
use crate::syntax::Dialect;
use crate::text::lists;

const ALL_SHELLS: &str = ". : [ alias bg break builtin cd command continue dirs disown echo eval exec exit \
    export false fg history jobs popd printf pushd pwd read return set source suspend test time trap true \
    type ulimit umask wait";
const BOURNE: &str = "[[ coproc declare fc getopts hash kill let local logout readonly shift times typeset \
    unalias unset";
const BASH: &str = "bind caller compgen complete compopt enable help mapfile readarray shopt";
const ZSH: &str = "- autoload bindkey bye chdir compadd compctl compdef disable echotc echoti emulate enable \
    float functions getln integer limit log nocorrect noglob print private pushln r rehash sched setopt \
    ttyctl unfunction unhash unlimit unsetopt vared whence where which zcompile zformat zle zmodload \
    zparseopts zstyle";
const FISH: &str = "_ abbr argparse bind block breakpoint cdh commandline complete contains count dirh emit \
    fish_add_path fish_config funced funcsave functions help isatty la ll math nextd open path prevd psub \
    random realpath set_color status string vared";

pub fn is_builtin(name: &str, dialect: Dialect) -> bool {
    let own = match dialect {
        Dialect::Bash => [BOURNE, BASH],
        Dialect::Zsh => [BOURNE, ZSH],
        Dialect::Fish => [FISH, ""],
    };
    lists(ALL_SHELLS, name) || own.iter().any(|names| lists(names, name))
}

fn fish_share() -> Option<PathBuf> {
    let fish = paths::find_program("fish")?.canonicalize().ok()?;
    Some(fish.parent()?.parent()?.join("share/fish"))
}

/// The file from which a shell would load a function unasked, and whether it came with the shell.
pub fn function_file(name: &str, dialect: Dialect) -> Option<(PathBuf, bool)> {
    let Dialect::Fish = dialect else { return None };
    let users = paths::config_dir().ok().map(|xchat| xchat.with_file_name("fish/functions"));
    let share = fish_share();
    let folders = [
        (users, false),
        (Some("/etc/fish/functions".into()), false),
        (share.as_ref().map(|share| share.join("vendor_functions.d")), false),
        (share.map(|share| share.join("functions")), true),
    ];
    let files = folders
        .into_iter()
        .filter_map(|(dir, is_stock)| Some((dir?.join(format!("{name}.fish")), is_stock)));
    files.into_iter().find(|(file, _)| file.is_file())
}

pub fn page(manuals: &Manuals, name: &str, dialect: Dialect) -> Option<Rc<Page>> {
    let part = |page: &str, section: &str, word| {
        manuals.page(page)?.part(word, |found| found.contains(section))
    };
    match (dialect, name) {
        (Dialect::Fish, _) => {
            let name = if name == "[" { "test" } else { name };
            manuals.read(locate::find_in(&fish_share()?.join("man"), name)?)
        }
        // The shells' own accounts of these only point to another section.
        (_, "[" | "[[" | "test") => manuals.page("test").or_else(|| bash_help("test").map(Rc::new)),
        (Dialect::Bash, _) => {
            bash_help(name).or_else(|| part("bash", "BUILTIN", name)).map(Rc::new)
        }
        (Dialect::Zsh, _) => {
            // zsh describes these by pointing to `typeset`.
            let name = if lists("declare export local readonly integer float", name) {
                "typeset"
            } else {
                name
            };
            let places =
                [("zshbuiltins", "BUILTIN"), ("zshzle", "BUILTIN"), ("zshmodules", "MODULE")];
            places.into_iter().find_map(|(page, section)| part(page, section, name)).map(Rc::new)
        }
    }
}

/// bash's `help` gives each option an entry, where its man page has prose.
fn bash_help(name: &str) -> Option<Page> {
    let bash = paths::find_program("bash").filter(|bash| help::is_the_systems(bash))?;
    let name = match name {
        "typeset" | "local" => "declare",
        "readarray" => "mapfile",
        _ => name,
    };
    let question = vec!["--norc", "--noprofile", "-c", "help -- \"$0\"", name];
    let mut page = help::printed_by(&bash, &[question], format!("bash: help {name}"))?;
    page.is_part = true;
    Some(page)
}
