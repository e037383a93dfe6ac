//! Judging the command's system calls: refusing what a read-only mount would let through, and
//! noting each reach outside, even one whose failure the command hides.

use std::collections::HashSet;
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{FileTypeExt, MetadataExt};
use std::path::{Path, PathBuf};

use nix::errno::Errno;
use nix::libc;
use nix::unistd::{getegid, geteuid};

use super::calls::{self, Deed, Follows, Named, number};
use super::confine::HARMLESS_DEVICES;
use super::layers::Layers;
use super::notify::Call;
use crate::review::preview::{Gap, Report};

/// The C library asks these for users' names, and reads the files if they do not answer.
const NAME_SERVICES: [&str; 5] =
    ["/var/run/nscd", "/run/nscd", "/run/systemd/userdb", "/var/lib/sss", "/run/nslcd"];
const SOCKET_TYPE_BITS: i32 = 0xf;
/// The size of `sun_path`, which follows two bytes of family.
const SOCKET_PATH: usize = 108;

type Verdict = Result<(), Errno>;

pub struct Watcher {
    pub layers: Layers,
    pub report: Report,
    input_inode: u64,
    has_own_users: bool,
    /// Paths whose owner has been looked at.
    vetted: HashSet<PathBuf>,
}

impl Watcher {
    pub fn new(layers: Layers, input_inode: u64, has_own_users: bool) -> Self {
        Self {
            layers,
            report: Report::default(),
            input_inode,
            has_own_users,
            vetted: HashSet::new(),
        }
    }

    pub fn judge(&mut self, call: &Call) -> Verdict {
        let entry = |named| calls::path(call, named, Follows::No);
        match calls::deed_of(call).unwrap_or(Deed::Absent) {
            Deed::Open(named, flags) => return self.open(call, named, flags),
            Deed::Create(named) => self.change_entry(entry(named).filter(|path| !exists(path))),
            Deed::Remove(named) => self.change_entry(entry(named).filter(|path| exists(path))),
            Deed::Alter(named, follows) => {
                let path = calls::path(call, named, follows);
                path.filter(|path| exists(path)).inspect(|path| self.change_in_place(path));
            }
            deed @ (Deed::Rename(from, to) | Deed::Link(from, to)) => {
                if let Some(from) = entry(from).filter(|path| exists(path)) {
                    let to = entry(to);
                    if to.as_deref().is_some_and(|to| self.is_in_overlay(to)) {
                        self.prepare_move(&from);
                    }
                    // A link leaves its source as it is, but the overlay cannot reach one outside.
                    let is_kept = matches!(deed, Deed::Link(..)) && self.is_in_overlay(&from);
                    self.change_entry((!is_kept).then_some(from));
                    self.change_entry(to);
                }
            }
            Deed::Access(named, _) => {
                let path = calls::path(call, named, Follows::Yes).filter(|path| exists(path));
                if let Some(path) = path.filter(|it| !self.is_in_overlay(it) && self.matters(it)) {
                    self.report.add_gap(Gap::TestsOutside(path));
                }
            }
            Deed::Read => {
                let input = std::fs::metadata(format!("/proc/{}/fd/0", call.pid));
                if input.is_ok_and(|it| it.file_type().is_fifo() && it.ino() == self.input_inode) {
                    self.report.add_gap(Gap::Input);
                }
            }
            Deed::Socket => return self.socket(call),
            Deed::Connect => return self.connect(call),
            Deed::Signal => {
                // The namespace hides every other process. Ours have all had a number by now.
                let target = number(call, 0).unwrap_or(0);
                if target.unsigned_abs() == 1 || target.unsigned_abs() > last_pid() {
                    return self.refuse(Gap::Processes, Errno::ESRCH);
                }
            }
            Deed::Absent => return Err(Errno::ENOSYS),
            Deed::Privileged => return self.refuse(Gap::Privileges, Errno::EPERM),
        }
        Ok(())
    }

    fn refuse(&mut self, gap: Gap, errno: Errno) -> Verdict {
        self.report.add_gap(gap);
        Err(errno)
    }

    fn is_in_overlay(&self, path: &Path) -> bool {
        path.starts_with(&self.layers.root)
    }

    fn open(&mut self, call: &Call, named: Named, flags: usize) -> Verdict {
        let flags = number(call, flags).unwrap_or(libc::O_WRONLY | libc::O_CREAT | libc::O_TRUNC);
        if flags & (libc::O_DIRECTORY | libc::O_PATH) != 0 {
            return Ok(());
        }
        let follows = if flags & libc::O_NOFOLLOW == 0 { Follows::Yes } else { Follows::No };
        let Some(path) = calls::path(call, named, follows) else { return Ok(()) };
        let found = path.symlink_metadata().ok();
        if found.as_ref().is_some_and(|found| found.file_type().is_fifo())
            && !path.starts_with(self.layers.temporary())
            && !self.layers.is_new(&path)
        {
            return self.refuse(Gap::Fifo(path), Errno::EACCES);
        } else if path == Path::new("/dev/tty") {
            // This is how bash and zsh try it at their start.
            let is_a_probe =
                flags & libc::O_RDWR != 0 && flags & (libc::O_NONBLOCK | libc::O_NOCTTY) != 0;
            return if is_a_probe {
                Err(Errno::ENXIO)
            } else {
                self.refuse(Gap::Input, Errno::ENXIO)
            };
        }
        let writes = flags & libc::O_ACCMODE != libc::O_RDONLY || flags & libc::O_TRUNC != 0;
        match found {
            Some(found) if writes && flags & libc::O_EXCL == 0 && !found.is_dir() => {
                self.layers.replaced.extend((flags & libc::O_TRUNC != 0).then(|| path.clone()));
                if flags & libc::O_TRUNC == 0 || !self.is_in_overlay(&path) || found.nlink() > 1 {
                    self.change_in_place(&path);
                } else {
                    self.vet_owners(&path);
                }
            }
            // A device that is missing here is there for the real command.
            None if flags & libc::O_CREAT != 0 || (writes && path.starts_with("/dev")) => {
                self.change_entry(Some(path));
            }
            _ => {}
        }
        Ok(())
    }

    /// A name comes or goes, which changes its folder.
    fn change_entry(&mut self, path: Option<PathBuf>) {
        let Some(path) = path else { return };
        self.layers.replaced.insert(path.clone());
        match path.parent() {
            Some(folder) if self.is_in_overlay(folder) => self.vet_owners(folder),
            Some(folder) if !folder.exists() && !folder.starts_with("/dev") => {}
            _ => self.note_outside(path),
        }
    }

    fn change_in_place(&mut self, path: &Path) {
        if self.is_in_overlay(path) {
            self.vet_owners(path);
            self.layers.prepare_write(path).unwrap_or_else(|gap| self.report.add_gap(gap));
        } else {
            self.note_outside(path.to_owned());
        }
    }

    fn prepare_move(&mut self, path: &Path) {
        if self.is_in_overlay(path) && path != self.layers.root {
            self.vet_owners(path);
            self.layers.prepare_move(path).unwrap_or_else(|gap| self.report.add_gap(gap));
        }
    }

    /// The read-only mounts fail the call itself.
    fn note_outside(&mut self, path: PathBuf) {
        if self.matters(&path) {
            self.report.add_gap(Gap::WritesOutside(path));
        }
    }

    /// Whether a write to this path outside the overlay would last.
    fn matters(&self, path: &Path) -> bool {
        // What is left of /dev/stdout or /dev/fd/63, where that is a pipe.
        let is_a_stream =
            path.starts_with("/proc") && path.parent().is_some_and(|p| p.ends_with("fd"));
        let is_harmless = HARMLESS_DEVICES.iter().any(|device| path.starts_with(device));
        !is_a_stream && !is_harmless && !path.starts_with(self.layers.temporary())
    }

    /// To change a file the overlay copies it and its folders, and cannot if they name a user who is unknown.
    fn vet_owners(&mut self, path: &Path) {
        let root = &self.layers.root;
        for path in path.ancestors().take_while(|path| self.has_own_users && path != root) {
            if !self.vetted.insert(path.to_owned()) {
                break;
            }
            let ours = (geteuid().as_raw(), getegid().as_raw());
            if path.symlink_metadata().is_ok_and(|found| (found.uid(), found.gid()) != ours)
                || names_a_stranger(path)
            {
                self.report.add_gap(Gap::Foreign(path.to_owned()));
            }
        }
    }

    /// A stream socket is harmless until it connects, while a datagram can be sent to any address.
    fn socket(&mut self, call: &Call) -> Verdict {
        let kind = number(call, 1).unwrap_or(0) & SOCKET_TYPE_BITS;
        match (number(call, 0).unwrap_or(0), kind) {
            (libc::AF_UNIX, libc::SOCK_STREAM | libc::SOCK_SEQPACKET) => Ok(()),
            (libc::AF_UNIX, _) => self.refuse(Gap::Processes, Errno::EACCES),
            (libc::AF_NETLINK, _) => Err(Errno::EACCES),
            _ => self.refuse(Gap::Network, Errno::ENETUNREACH),
        }
    }

    fn connect(&mut self, call: &Call) -> Verdict {
        let name = calls::text_at(call, call.data.args[1].saturating_add(2), SOCKET_PATH);
        let path = PathBuf::from(OsStr::from_bytes(&name.unwrap_or_default()));
        if NAME_SERVICES.iter().any(|service| path.starts_with(service)) {
            return Err(Errno::ENOENT);
        }
        let folder = crate::os::procfs::working_dir(call.pid.cast_signed()).unwrap_or_default();
        let is_abstract = path.as_os_str().is_empty();
        let gap = if is_abstract { Gap::Processes } else { Gap::Socket(folder.join(path)) };
        self.refuse(gap, Errno::EACCES)
    }
}

/// Whether an ACL of the file has an entry for a user or group that this namespace lacks.
fn names_a_stranger(path: &Path) -> bool {
    let acls = ["system.posix_acl_access", "system.posix_acl_default"];
    // After the version come eight bytes for each: its tag, its rights, and an id, which is then -1.
    acls.iter().filter_map(|name| xattr::get(path, name).ok()?).any(|acl| {
        let mut entries = acl.get(4..).unwrap_or_default().chunks(8);
        entries.any(|entry| matches!(entry, [2 | 8, _, _, _, 0xff, 0xff, 0xff, 0xff]))
    })
}

fn exists(path: &Path) -> bool {
    path.symlink_metadata().is_ok()
}

/// The latest process id of this namespace.
fn last_pid() -> u32 {
    let load = std::fs::read_to_string("/proc/loadavg").unwrap_or_default();
    load.split_whitespace().last().and_then(|pid| pid.parse().ok()).unwrap_or(0)
}
