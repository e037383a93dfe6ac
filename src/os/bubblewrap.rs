//! Which bubblewrap to run, and whether AppArmor is what keeps it from working.

use std::path::{Path, PathBuf};

use rust_i18n::t;

use super::{fs, paths};

pub const APPARMOR_SCRIPT: &str = include_str!("../../scripts/apparmor");
/// That script puts it there.
const ALLOWED_COPY: &str = "/usr/local/libexec/xchat/bwrap";
const RESTRICTION: &str = "/proc/sys/kernel/apparmor_restrict_unprivileged_userns";

pub fn find() -> Option<PathBuf> {
    Some(PathBuf::from(ALLOWED_COPY))
        .filter(|it| it.exists())
        .or_else(|| paths::find_program("bwrap"))
}

/// The cause and its remedy, if bubblewrap has failed with these words because of Ubuntu's AppArmor.
pub fn apparmor_fault(said: &str) -> Option<String> {
    let is_restricted = || fs::text_or_nothing(Path::new(RESTRICTION)).trim() == "1";
    let is_its_way =
        ["uid map: Permission denied", "RTM_NEWADDR"].iter().any(|it| said.contains(it));
    let is_denied = ["not permitted", "ermission"].iter().any(|it| said.contains(it));
    (is_its_way || (is_denied && is_restricted())).then(|| {
        t!("AppArmor stops bubblewrap; `xchat doctor --apparmor | sudo sh` allows it").into()
    })
}
