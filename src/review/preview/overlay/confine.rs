//! Taking from a thread, and so from the command that it starts, every way out of the preview.

use std::io;
use std::path::Path;

use landlock::{
    AccessFs, CompatLevel, Compatible, Ruleset, RulesetAttr, RulesetCreatedAttr, RulesetError,
    path_beneath_rules,
};
use nix::errno::Errno;
use nix::libc;
use nix::sys::resource::{Resource, getrlimit, setrlimit};
use nix::unistd::geteuid;

use super::notify::Listener;

/// For all of the command's processes together.
pub const MEMORY: u64 = 2_000_000_000;
/// CHOWN, DAC_OVERRIDE, FOWNER and FSETID: what makes root's work on files differ from anyone's.
const FILE_CAPABILITIES: u32 = 0b1_1011;
const CAPABILITY_FORMAT: u32 = 0x2008_0522;
/// These are made by bubblewrap, and lead nowhere.
pub const HARMLESS_DEVICES: [&str; 7] =
    ["/dev/null", "/dev/zero", "/dev/full", "/dev/random", "/dev/urandom", "/dev/ptmx", "/dev/pts"];

pub fn this_thread(writable: &[&Path]) -> io::Result<Listener> {
    // The watcher adds up what is used. This stops one process that outruns it.
    let (_, allowed) = getrlimit(Resource::RLIMIT_DATA)?;
    setrlimit(Resource::RLIMIT_DATA, allowed.min(2 * MEMORY), allowed.min(2 * MEMORY))?;
    setrlimit(Resource::RLIMIT_CORE, 0, 0)?;
    nix::sys::prctl::set_no_new_privs()?;
    // A second guard for FIFOs, which the watcher refuses also where the kernel lacks this.
    let _ = write_only_below(writable);
    keep_capabilities(if geteuid().is_root() { FILE_CAPABILITIES } else { 0 })?;
    Listener::install()
}

fn write_only_below(writable: &[&Path]) -> Result<(), RulesetError> {
    let access = AccessFs::WriteFile | AccessFs::Refer;
    Ruleset::default()
        .set_compatibility(CompatLevel::HardRequirement)
        .handle_access(access)?
        .create()?
        .add_rules(path_beneath_rules(writable, access))?
        .add_rules(path_beneath_rules(HARMLESS_DEVICES, AccessFs::WriteFile))?
        .restrict_self()
        .map(drop)
}

/// With no new privileges allowed, no program can gain the others back.
fn keep_capabilities(kept: u32) -> io::Result<()> {
    let header = [CAPABILITY_FORMAT, 0];
    // Effective, permitted and inheritable, for the low and then the high capabilities.
    let sets = [kept, kept, 0, 0, 0, 0];
    // SAFETY: both arrays have the layout that this format names, and outlive the call.
    Errno::result(unsafe { libc::syscall(libc::SYS_capset, header.as_ptr(), sets.as_ptr()) })?;
    Ok(())
}
