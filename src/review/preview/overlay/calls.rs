//! The system calls that are watched, and how to read their arguments.

use std::ffi::OsStr;
use std::fs::{self, File};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::FileExt;
use std::path::{Component, Path, PathBuf};

use nix::libc::{self, c_long};

use Deed::*;
use Named::{At, Descriptor, Plain};

use super::notify::Call;

const MOST_SYMLINKS: usize = 40;
const FACCESSAT2: c_long = 439;
const FCHMODAT2: c_long = 452;

/// Which arguments name a file.
#[derive(Clone, Copy)]
pub enum Named {
    Plain(usize),
    /// A folder's descriptor, with the path in the next argument.
    At(usize),
    Descriptor,
}

/// Whether a symlink stands for what it leads to.
#[derive(Clone, Copy)]
pub enum Follows {
    Yes,
    No,
    /// Unless the flags in this argument say otherwise.
    Unless(usize),
}

#[derive(Clone, Copy)]
pub enum Deed {
    /// With the argument that holds the flags.
    Open(Named, usize),
    Create(Named),
    Remove(Named),
    /// Changes a file's size, mode, owner, times or attributes.
    Alter(Named, Follows),
    Rename(Named, Named),
    Link(Named, Named),
    /// Asks for leave. Held only if the mode, which is in this argument, includes writing.
    Access(Named, usize),
    /// Held only for the standard input.
    Read,
    Socket,
    Connect,
    Signal,
    /// Programs do without these, and they would get past the watcher.
    Absent,
    Privileged,
}

pub const CALLS: [&[(c_long, Deed)]; 2] = [COMMON, OLDER];

const COMMON: &[(c_long, Deed)] = &[
    (libc::SYS_read, Read),
    (libc::SYS_readv, Read),
    (libc::SYS_splice, Read),
    (libc::SYS_openat, Open(At(0), 2)),
    (libc::SYS_faccessat, Access(At(0), 2)),
    (FACCESSAT2, Access(At(0), 2)),
    (libc::SYS_mkdirat, Create(At(0))),
    (libc::SYS_mknodat, Create(At(0))),
    (libc::SYS_symlinkat, Create(At(1))),
    (libc::SYS_unlinkat, Remove(At(0))),
    (libc::SYS_renameat2, Rename(At(0), At(2))),
    (libc::SYS_linkat, Link(At(0), At(2))),
    (libc::SYS_truncate, Alter(Plain(0), Follows::Yes)),
    (libc::SYS_fchmod, Alter(Descriptor, Follows::Yes)),
    (libc::SYS_fchmodat, Alter(At(0), Follows::Yes)),
    (FCHMODAT2, Alter(At(0), Follows::Unless(3))),
    (libc::SYS_fchown, Alter(Descriptor, Follows::Yes)),
    (libc::SYS_fchownat, Alter(At(0), Follows::Unless(4))),
    (libc::SYS_utimensat, Alter(At(0), Follows::Unless(3))),
    (libc::SYS_setxattr, Alter(Plain(0), Follows::Yes)),
    (libc::SYS_lsetxattr, Alter(Plain(0), Follows::No)),
    (libc::SYS_fsetxattr, Alter(Descriptor, Follows::Yes)),
    (libc::SYS_removexattr, Alter(Plain(0), Follows::Yes)),
    (libc::SYS_lremovexattr, Alter(Plain(0), Follows::No)),
    (libc::SYS_fremovexattr, Alter(Descriptor, Follows::Yes)),
    (libc::SYS_socket, Socket),
    (libc::SYS_socketpair, Socket),
    (libc::SYS_connect, Connect),
    (libc::SYS_kill, Signal),
    (libc::SYS_tgkill, Signal),
    (libc::SYS_pidfd_open, Signal),
    (libc::SYS_openat2, Absent),
    (libc::SYS_io_uring_setup, Absent),
    (libc::SYS_keyctl, Absent),
    (libc::SYS_add_key, Privileged),
    (libc::SYS_request_key, Privileged),
    (libc::SYS_ptrace, Privileged),
    (libc::SYS_process_vm_writev, Privileged),
    (libc::SYS_open_by_handle_at, Privileged),
    (libc::SYS_mount, Privileged),
    (libc::SYS_umount2, Privileged),
    (libc::SYS_fsopen, Privileged),
    (libc::SYS_open_tree, Privileged),
    (libc::SYS_move_mount, Privileged),
    (libc::SYS_mount_setattr, Privileged),
    (libc::SYS_pivot_root, Privileged),
    (libc::SYS_chroot, Privileged),
    (libc::SYS_setns, Privileged),
    (libc::SYS_bpf, Privileged),
    (libc::SYS_reboot, Privileged),
];

#[cfg(target_arch = "x86_64")]
const OLDER: &[(c_long, Deed)] = &[
    (libc::SYS_open, Open(Plain(0), 1)),
    (libc::SYS_creat, Open(Plain(0), NO_FLAGS)),
    (libc::SYS_access, Access(Plain(0), 1)),
    (libc::SYS_mkdir, Create(Plain(0))),
    (libc::SYS_mknod, Create(Plain(0))),
    (libc::SYS_symlink, Create(Plain(1))),
    (libc::SYS_unlink, Remove(Plain(0))),
    (libc::SYS_rmdir, Remove(Plain(0))),
    (libc::SYS_rename, Rename(Plain(0), Plain(1))),
    (libc::SYS_renameat, Rename(At(0), At(2))),
    (libc::SYS_link, Link(Plain(0), Plain(1))),
    (libc::SYS_chmod, Alter(Plain(0), Follows::Yes)),
    (libc::SYS_chown, Alter(Plain(0), Follows::Yes)),
    (libc::SYS_lchown, Alter(Plain(0), Follows::No)),
    (libc::SYS_utime, Alter(Plain(0), Follows::Yes)),
    (libc::SYS_utimes, Alter(Plain(0), Follows::Yes)),
    (libc::SYS_futimesat, Alter(At(0), Follows::Yes)),
];
/// renameat, which libc does not name on every target.
#[cfg(target_arch = "aarch64")]
const OLDER: &[(c_long, Deed)] = &[(38, Rename(At(0), At(2)))];

/// Past the last argument: `creat` always writes.
#[cfg(target_arch = "x86_64")]
const NO_FLAGS: usize = 6;

pub fn deed_of(call: &Call) -> Option<Deed> {
    let mut known = CALLS.iter().copied().flatten();
    known.find(|(number, _)| *number == c_long::from(call.data.nr)).map(|(_, deed)| *deed)
}

/// An argument that C declares as an `int`.
pub fn number(call: &Call, at: usize) -> Option<i32> {
    call.data.args.get(at).map(|value| *value as i32)
}

/// The text at an address of the calling process, of at most `most` bytes.
pub fn text_at(call: &Call, address: u64, most: usize) -> Option<Vec<u8>> {
    let mut bytes = vec![0; most];
    let memory = File::open(format!("/proc/{}/mem", call.pid)).ok()?;
    let length = memory.read_at(&mut bytes, address).ok()?;
    bytes.truncate(memchr::memchr(0, &bytes[..length]).unwrap_or(length));
    Some(bytes)
}

/// The real path of a file that a call names. `None` if the kernel will fail it in any case.
pub fn path(call: &Call, named: Named, follows: Follows) -> Option<PathBuf> {
    let (descriptor, address) = match named {
        Plain(at) => (libc::AT_FDCWD, call.data.args[at]),
        At(at) => (number(call, at)?, call.data.args[at + 1]),
        Descriptor => (number(call, 0)?, 0),
    };
    let written = match address {
        0 => Vec::new(),
        _ => text_at(call, address, libc::PATH_MAX as usize)?,
    };
    let start = match descriptor {
        _ if written.starts_with(b"/") => PathBuf::new(),
        libc::AT_FDCWD => fs::read_link(format!("/proc/{}/cwd", call.pid)).ok()?,
        _ => fs::read_link(format!("/proc/{}/fd/{descriptor}", call.pid)).ok()?,
    };
    let follows = match follows {
        Follows::Yes => true,
        Follows::No => false,
        Follows::Unless(at) => number(call, at)? & libc::AT_SYMLINK_NOFOLLOW == 0,
    };
    resolve(start, Path::new(OsStr::from_bytes(&written)), follows, call.pid)
        .filter(|path| path.is_absolute())
}

/// Follows symlinks as the process `pid` would, to which `/proc/self` is not what it is to us.
fn resolve(mut resolved: PathBuf, written: &Path, follows: bool, pid: u32) -> Option<PathBuf> {
    let mut remaining = written.to_owned();
    for _ in 0..MOST_SYMLINKS {
        let mut parts = remaining.components();
        remaining = loop {
            match parts.next() {
                None => return Some(resolved),
                Some(Component::CurDir) => continue,
                Some(Component::ParentDir) => {
                    resolved.pop();
                    continue;
                }
                Some(part) => resolved.push(part),
            }
            let is_last = parts.as_path().as_os_str().is_empty();
            let Some(target) = fs::read_link(&resolved).ok().filter(|_| follows || !is_last) else {
                continue;
            };
            let is_self = ["/proc/self", "/proc/thread-self"].map(Path::new).contains(&&*resolved);
            resolved.pop();
            break if is_self { pid.to_string().into() } else { target }.join(parts.as_path());
        };
    }
    None
}
